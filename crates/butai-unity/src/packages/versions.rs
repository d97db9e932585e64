//! Which versions of each package the table of assets was made from.

/// Lines of name, oldest and newest version, and the packages with assets that any version depends on. The range is `*` to `*` for a tool
/// or library that has never had a component, prefab, material or shader for games to use.
const TABLE: &str = include_str!("versions.tsv");

/// A package whose assets are in the table.
#[derive(Clone, Copy, Debug)]
pub struct KnownPackage {
    row: &'static str,
}

/// Looks a package up by its name, in which a leading `.` stands for `com.unity.`.
pub fn known_package(name: &str) -> Option<KnownPackage> {
    let has_name = |package: &KnownPackage| match name.starts_with('.') {
        true => package.name().strip_prefix("com.unity") == Some(name),
        false => package.name() == name,
    };
    TABLE.lines().map(|row| KnownPackage { row }).find(has_name)
}

impl KnownPackage {
    /// Such as `com.unity.ugui`.
    pub fn name(self) -> &'static str {
        self.column(0)
    }

    /// Whether the table has the assets of `version`, which is written as in a manifest.
    pub fn covers(self, version: &str) -> bool {
        match (release(self.column(1)), release(self.column(2))) {
            (Some(oldest), Some(newest)) => release(version).is_some_and(|asked| (oldest..=newest).contains(&asked)),
            _ => true,
        }
    }

    /// The packages with assets that any of its versions depends on.
    pub fn dependencies(self) -> impl Iterator<Item = &'static str> {
        self.column(3).split_ascii_whitespace()
    }

    fn column(self, index: usize) -> &'static str {
        self.row.split('\t').nth(index).unwrap_or_default()
    }
}

/// The numbers of a version such as `1.2.3-pre.4`, or of the tag in a git address such as `https://…#v1.2.3`.
pub fn release(version: &str) -> Option<[u32; 3]> {
    let version = version.rsplit_once('#').map_or(version, |(_, tag)| tag.trim_start_matches('v'));
    let numbers: Option<Vec<_>> = version.split(['-', '+']).next()?.split('.').map(|part| part.parse().ok()).collect();
    numbers?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_range() {
        for package in TABLE.lines().map(|row| KnownPackage { row }) {
            let (oldest, newest) = (package.column(1), package.column(2));
            let is_range = release(oldest).is_some() && release(oldest) <= release(newest);
            assert!(is_range || (oldest, newest) == ("*", "*"), "{}", package.row);
        }
    }

    #[test]
    fn a_version_outside_the_range_is_not_covered() {
        let cinemachine = known_package("com.unity.cinemachine").unwrap();
        for version in ["2.9.7", "3.0.0-pre.9", "https://example.invalid/a.git?path=b#v3.1.2"] {
            assert!(cinemachine.covers(version), "{version}");
        }
        for version in ["99.0.0", "0.0.1", "https://example.invalid/a.git#main", "file:../3.1.2", "3.1", ""] {
            assert!(!cinemachine.covers(version), "{version}");
        }
        assert!(known_package("com.unity.ide.rider").unwrap().covers("99.0.0"));
        assert!(known_package("com.unity.cine").is_none());
    }
}
