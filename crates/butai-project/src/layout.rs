//! Which folders of a project hold assets, and which files in them count.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::config::{CONFIG_FILE, Config, DEFAULT_ROOT, FileRules};
use crate::ignore::{self, Ignore};
use crate::{Error, ErrorKind, encoding, locate, paths};

/// The files that declare packages. The second has the last word.
pub(crate) const MANIFESTS: [&str; 2] = ["Packages/packages-lock.json", "Packages/manifest.json"];

/// The file that makes a folder a package.
pub(crate) const PACKAGE_FILE: &str = "package.json";

/// The sort of folder that an asset lies in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Area {
    /// `Assets`, an asset root of a native project, or the package that is the whole project.
    Assets,
    /// An embedded or `file:` package.
    Package,
    /// A package that Unity downloaded into `Library/PackageCache`.
    PackageCache,
    /// `ProjectSettings`, whose files have no metas.
    Settings,
}

#[derive(Clone, Hash, Debug)]
pub(crate) struct Root {
    pub path: String,
    pub area: Area,
    pub package: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub is_unity: bool,
    pub roots: Vec<Root>,
    /// Each package that the project depends on, with its version or address.
    pub declared: BTreeMap<String, String>,
    pub problems: Vec<Error>,
    /// In a Unity project, always the defaults.
    pub rules: FileRules,
    /// For a native project, what it ignores beyond Unity's rules.
    ignore: Option<Ignore>,
}

impl Layout {
    pub fn read(root: &Path, config: &Config) -> Self {
        let has_settings = root.join("ProjectSettings").is_dir();
        let package = locate::package_name(root).filter(|_| !has_settings);
        // In a package, butai.toml makes a native project only if it has assets of that sort.
        let is_native = config.exists
            && (package.is_none() || config.files != FileRules::default() || root.join(DEFAULT_ROOT).is_dir());
        let mut layout = Self {
            is_unity: has_settings || !is_native,
            roots: Vec::new(),
            declared: BTreeMap::new(),
            problems: Vec::new(),
            rules: FileRules::default(),
            ignore: None,
        };
        if !layout.is_unity {
            for path in &config.files.roots {
                // Here npm's package.json has a meta too, but its name is no reversed domain.
                let package = package.clone().filter(|name| path.is_empty() && name.contains('.'));
                layout.add(path.clone(), Area::Assets, package);
            }
            layout.problems.extend(config.files.roots.iter().filter_map(|path| misspelt_root(root, path)));
            return Self { rules: config.files.clone(), ignore: Some(Ignore::new(root, &config.files)), ..layout };
        }
        if config.files != layout.rules {
            let cause = "`roots`, `extensions`, `ignore` and `meta-extension` have no effect in a Unity project";
            let problem = Error::new(ErrorKind::Invalid, cause).in_file(CONFIG_FILE, None);
            layout.problems.push(problem.with_hint("remove them: Unity decides which files are assets"));
        }
        if package.is_some() {
            layout.declare(root, PACKAGE_FILE);
            layout.add(String::new(), Area::Assets, package);
            return layout;
        }
        layout.add("Assets".into(), Area::Assets, None);
        layout.add("ProjectSettings".into(), Area::Settings, None);
        layout.add_packages(root);
        layout
    }

    /// A folder that another root covers, or a package that is known already, is not added twice.
    fn add(&mut self, path: String, area: Area, package: Option<String>) {
        let clashes = |other: &Root| {
            paths::below(&path, &other.path).or(paths::below(&other.path, &path)).is_some()
                || (package.is_some() && other.package == package)
        };
        if !self.roots.iter().any(clashes) {
            self.roots.push(Root { path, area, package });
        }
    }

    /// Adds the dependencies that `file` names.
    fn declare(&mut self, root: &Path, file: &str) {
        let manifest = self.json(root, file).unwrap_or_default();
        self.declared.extend(dependencies(&manifest).map(|(name, version)| (name.into(), version.into())));
    }

    /// Adds the `file:` packages of an earlier manifest, each in the place of today's of that name. True if any is new.
    pub fn add_former_packages(
        &mut self,
        root: &Path,
        file: &str,
        bytes: &[u8],
        is_wanted: impl Fn(&str) -> bool,
    ) -> bool {
        // Unity could not read a damaged one either.
        let (manifest, mut has_more) = (encoding::json(file, bytes, "").unwrap_or_default(), false);
        for (name, version) in dependencies(&manifest) {
            let Some(path) =
                local_package(root, version).filter(|path| is_wanted(path) && self.root_of(path).is_none())
            else {
                continue;
            };
            self.roots.iter_mut().for_each(|other| drop(other.package.take_if(|known| known == name)));
            self.roots.retain(|other| other.package.is_some() || other.area != Area::PackageCache);
            self.add(path, Area::Package, Some(name.into()));
            has_more = true;
        }
        has_more
    }

    /// The folders of the declared `file:` packages, whether or not they are there.
    pub fn local_packages(&self, root: &Path) -> Vec<String> {
        self.declared.values().filter_map(|version| local_package(root, version)).collect()
    }

    /// In Unity's order of precedence: embedded, local, downloaded.
    fn add_packages(&mut self, root: &Path) {
        MANIFESTS.into_iter().for_each(|file| self.declare(root, file));
        for folder in folders_in(&root.join("Packages")) {
            let path = paths::join("Packages", &folder);
            if root.join(&path).join(PACKAGE_FILE).is_file() {
                let manifest = self.json(root, &paths::join(&path, PACKAGE_FILE)).unwrap_or_default();
                self.add(path, Area::Package, Some(manifest["name"].as_str().map_or(folder, Into::into)));
            }
        }
        for (name, version) in self.declared.clone() {
            if let Some(path) = local_package(root, &version).filter(|path| root.join(path).is_dir()) {
                self.add(path, Area::Package, Some(name));
            }
        }
        let mut cached = folders_in(&root.join("Library/PackageCache"));
        let is_current = |folder: &str| {
            folder
                .split_once('@')
                .is_some_and(|(name, version)| self.declared.get(name).is_some_and(|it| it == version))
        };
        cached.sort_by_key(|folder| !is_current(folder));
        for folder in cached {
            let name = folder.split('@').next().map(Into::into);
            self.add(paths::join("Library/PackageCache", &folder), Area::PackageCache, name);
        }
    }

    fn json(&mut self, root: &Path, file: &str) -> Option<Value> {
        let bytes = fs::read(root.join(file)).ok()?;
        let hint = "mend it; until then, the packages that it names are not indexed";
        encoding::json(file, &bytes, hint).map_err(|problem| self.problems.push(problem)).ok()
    }

    pub fn root_of(&self, path: &str) -> Option<&Root> {
        self.roots.iter().find(|root| paths::below(path, &root.path).is_some())
    }

    /// Turns Unity's `Packages/<name>/…` into the path where that package really lies.
    pub fn real_path(&self, path: &str) -> Option<String> {
        let rest = path.strip_prefix("Packages/")?;
        let (name, rest) = rest.split_once('/').unwrap_or((rest, ""));
        let root = self.roots.iter().find(|root| root.package.as_deref() == Some(name))?;
        Some(paths::tidy(&paths::join(&root.path, rest)))
    }

    /// The name of the asset, if `name` is that of a meta.
    pub fn asset_of_meta<'a>(&self, name: &'a str) -> Option<&'a str> {
        let (asset, extension) = paths::split_extension(name);
        extension.eq_ignore_ascii_case(&self.rules.meta_extension).then_some(asset)
    }

    /// The path that the meta of the asset at `path` should have.
    pub fn meta_of(&self, path: &str) -> String {
        format!("{path}.{}", self.rules.meta_extension)
    }

    /// Unity's own rules for what it does not import, and a native project's further ones. The meta of such a
    /// file is ignored with it.
    pub fn is_ignored(&self, folder: &str, name: &str, is_folder: bool) -> bool {
        let described = self.asset_of_meta(name).filter(|_| !is_folder);
        let name = described.unwrap_or(name);
        let is_streamed = || self.is_unity && ignore::is_streamed_despite_dot(folder, name);
        name.is_empty()
            || (name.starts_with('.') && !is_streamed())
            || name.ends_with('~')
            || name.eq_ignore_ascii_case("cvs")
            // The top of a package's repository also holds what its tools need.
            || (self.is_unity && folder.is_empty() && [CONFIG_FILE, "node_modules"].contains(&name))
            || (!is_folder && paths::has_extension(name, &["tmp"]))
            || self.ignore.as_ref().is_some_and(|ignore| match described {
                Some(_) => ignore.meta_of(folder, name),
                None if is_folder => ignore.folder(folder, name),
                None => ignore.file(folder, name),
            })
    }
}

/// The name of each package that a manifest or its lock file lists, with its version or address.
fn dependencies(manifest: &Value) -> impl Iterator<Item = (&str, &str)> {
    let entries = manifest["dependencies"].as_object().into_iter().flatten();
    entries.map(|(name, entry)| (name.as_str(), entry.as_str().or(entry["version"].as_str()).unwrap_or_default()))
}

/// The folder that a `file:` version names, from the project's root.
fn local_package(root: &Path, version: &str) -> Option<String> {
    let local = version.strip_prefix("file:")?.replace('\\', "/");
    let path = match Path::new(&local).is_absolute() {
        true => paths::relative(root, Path::new(&local)).unwrap_or(local),
        false => paths::tidy(&paths::join("Packages", &local)),
    };
    // A package may hold the project itself. Unless it hides it, as Unity needs, it would be walked without end.
    let mut way = root.iter().rev().take(path.split('/').count()).map(|name| name.as_encoded_bytes());
    let is_beside = path.split('/').any(|part| !matches!(part, ".." | ""));
    (is_beside || (!path.is_empty() && way.any(|name| name.starts_with(b".") || name.ends_with(b"~")))).then_some(path)
}

/// A root may be absent, since git keeps no empty folder. Beside a folder of nearly its name, it is a slip.
fn misspelt_root(root: &Path, path: &str) -> Option<Error> {
    let (above, name) = Some(path).filter(|path| !root.join(path).exists()).map(paths::split)?;
    let near = paths::join(above, &butai_scene::closest(name, folders_in(&root.join(above)))?);
    let missing = Error::new(ErrorKind::Invalid, format!("the root `{path}` does not exist"));
    Some(missing.in_file(CONFIG_FILE, None).with_hint(format!("did you mean `{near}`?")))
}

fn folders_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().filter(|entry| entry.path().is_dir());
    let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.retain(|name| !name.starts_with('.') && !name.ends_with('~'));
    names.sort();
    names
}
