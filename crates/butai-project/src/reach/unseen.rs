//! The parts of a project that the index lacks, any of which may use any asset.

use crate::layout::MANIFESTS;
use crate::{Asset, Content, Error, ErrorKind, Project, paths};

impl Project {
    /// One error for each reason why files are not seen. Its cause names the place.
    pub(crate) fn unseen(&self) -> &[Error] {
        let absent = || self.not_checked_out("so some uses cannot be seen");
        self.unseen.get_or_init(|| absent().into_iter().chain(self.unlisted()).collect())
    }

    /// Those of the [`unseen`](Self::unseen) that are not on disk, each ending in `consequence`.
    pub(crate) fn not_checked_out(&self, consequence: &str) -> Vec<Error> {
        let gaps = self.absence_warnings(consequence);
        // A local package is mostly absent because it lies in one of those.
        if gaps.is_empty() { self.absent_packages(consequence) } else { gaps }
    }

    /// Unlike a download, a local package is written for the project, and may use its assets.
    fn absent_packages(&self, consequence: &str) -> Vec<Error> {
        let absent = self.layout.declared.iter().filter_map(|(name, version)| {
            let path = version.strip_prefix("file:").filter(|path| !paths::has_extension(path, &["tgz", "gz"]))?;
            let folder = self.root().join("Packages").join(path.replace('\\', "/"));
            let is_root = self.layout.roots.iter().any(|root| root.package.as_ref() == Some(name));
            if !is_root && dunce::canonicalize(&folder).is_ok_and(|folder| self.root().starts_with(folder)) {
                let cause = format!("the local package {name} holds the project and is not indexed, {consequence}");
                return Some(gap(cause, "end the name of the project's folder in `~`, so that the package hides it"));
            }
            let is_here = is_root || folder.is_dir();
            let hint = "put it there, or correct Packages/manifest.json";
            (!is_here).then(|| gap(format!("the local package {name} is not at {path}, {consequence}"), hint))
        });
        absent.collect()
    }

    /// Folders that could not be listed, broken links, and manifests whose packages are not known.
    fn unlisted(&self) -> impl Iterator<Item = Error> {
        self.open_problems().filter_map(|problem| {
            let path = problem.path().filter(|path| MANIFESTS.contains(path) || self.layout.root_of(path).is_some())?;
            Some(gap(
                format!("{path} is not indexed, so some uses cannot be seen: {}", problem.cause()),
                problem.hint().unwrap_or("mend it"),
            ))
        })
    }
}

fn gap(cause: String, hint: &str) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}

/// Whether none of the uses that the file or its meta may have are seen. A binary file at least lists its own.
pub(super) fn is_unread(asset: Asset<'_>) -> bool {
    (asset.is_opaque() && asset.content() != Content::UnityBinary) || has_unread_meta(asset)
}

/// Whether the file is a build profile or an Addressables group in Unity's binary serialisation, which names the
/// fields of its classes first.
pub(super) fn is_binary_root(asset: Asset<'_>) -> bool {
    let bytes = (asset.content() == Content::UnityBinary).then(|| asset.read_within_limits().unwrap_or_default());
    let holds = |bytes: &[u8], field: &str| memchr::memmem::find(bytes, field.as_bytes()).is_some();
    bytes.is_some_and(|bytes| holds(&bytes, "m_PlatformBuildProfile\0") || holds(&bytes, "m_SerializeEntries\0"))
}

pub(crate) fn has_unread_meta(asset: Asset<'_>) -> bool {
    let is_read = |content| matches!(content, Content::UnityText | Content::Conflicted | Content::Text);
    asset.meta_file().is_some_and(|meta| !is_read(meta.content()))
}
