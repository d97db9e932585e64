//! The assets that are kept whether or not anything uses them.

use std::fmt;

use memchr::memmem;
use rayon::prelude::*;
use serde_json::Value;

use super::code::{self, Literals};
use super::survey::{Survey, names_build_inputs, used_by};
use super::{build_files, groups};
use crate::identity::is_in_bundle;
use crate::{Area, Asset, AssetType, Content, LinkKind, ignore, paths};

/// Why an asset is kept by itself. It prints as a clause.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Root<'p> {
    /// It is an enabled scene of the build.
    BuildScene,
    /// It has an address or a label, and not only in Addressables groups that are left out of the build.
    Addressed,
    /// It lies below a folder of this name, such as `Resources`.
    Folder(&'static str),
    /// Its meta, or that of a folder above, puts it into an asset bundle.
    AssetBundle,
    /// It is one of the project's settings, or a build profile.
    Settings,
    /// It is code or a plug-in, or tells the build how to treat those.
    Code,
    /// It matches `keep` in `butai.toml`.
    Kept,
    /// It is a shader whose name stands in this script.
    NamedShader(Asset<'p>),
    /// It is an enabled scene of this build profile.
    ProfileScene(Asset<'p>),
    /// The compiler or a build step finds it without a reference.
    BuildFile,
    /// The player settings or this response file of the compiler has its path.
    InputOf(Asset<'p>),
    /// It belongs to a sample of the package with this manifest, or such a sample uses it.
    Sample(Asset<'p>),
}

/// Where a root ends up, with what it uses.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Fate {
    /// In the game's content, and so in packs.
    Content,
    /// In the player that Unity builds around the content.
    Player,
    /// Nowhere: the editor, the build or the users of a package need it.
    Project,
}

impl Root<'_> {
    /// Whether it is only likely that the asset is used.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::NamedShader(_))
    }

    pub(super) fn fate(self, asset: Asset<'_>) -> Fate {
        match self {
            Self::Folder(RESOURCES) | Self::Code if is_below(asset, "Editor") => Fate::Project,
            Self::Folder(name) if PLAYER_FOLDERS.contains(&name) => Fate::Player,
            Self::Folder(name) if EDITOR_FOLDERS.contains(&name) => Fate::Project,
            Self::Code => Fate::Player,
            Self::BuildFile | Self::InputOf(_) | Self::Sample(_) => Fate::Project,
            _ => Fate::Content,
        }
    }
}

impl fmt::Display for Root<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuildScene => f.write_str("it is a scene of the build"),
            Self::Addressed => f.write_str("it has an address or a label"),
            Self::Folder(name) => write!(f, "it lies below {name}"),
            Self::AssetBundle => f.write_str("it is in an asset bundle"),
            Self::Settings => f.write_str("it holds settings of the project"),
            Self::Code => f.write_str("it is part of the code"),
            Self::Kept => f.write_str("`keep` in butai.toml names it"),
            Self::NamedShader(script) => write!(f, "{} holds the shader's name", script.path()),
            Self::ProfileScene(profile) => write!(f, "it is a scene of the build profile {}", profile.path()),
            Self::BuildFile => f.write_str("the compiler or a build step reads it"),
            Self::InputOf(file) => write!(f, "{} names it for the build", file.path()),
            Self::Sample(manifest) => write!(f, "a sample of {} needs it", manifest.path()),
        }
    }
}

const RESOURCES: &str = "Resources";
pub(super) const STREAMING: &str = "StreamingAssets";
/// A build for the platform takes whatever lies below these.
const PLAYER_FOLDERS: [&str; 6] =
    ["WebGLTemplates", "Plugins/Android", "Plugins/iOS", "Plugins/tvOS", "Plugins/VisionOS", "Plugins/WSA"];
/// The editor loads by name what lies below these.
const EDITOR_FOLDERS: [&str; 3] = ["Editor Default Resources", "Gizmos", "ScriptTemplates"];

/// The roots but for those of samples, with those that explain most to a reader first.
pub(super) fn find<'p>(survey: &Survey<'p>) -> Vec<(Asset<'p>, Root<'p>)> {
    let project = survey.project;
    let mut roots = Vec::new();
    for scene in survey.scenes.iter().filter(|scene| scene.is_enabled) {
        let root = if scene.list.is_build_profile() { Root::ProfileScene(scene.list) } else { Root::BuildScene };
        roots.extend(scene.asset.map(|asset| (asset, root)));
    }
    let files: Vec<_> = project.files().collect();
    let own_root = |&asset: &Asset<'p>| {
        let is_addressed = asset.address().is_some() || asset.labels().next().is_some();
        let addressed = (is_addressed && !survey.left_out.contains_key(&asset)).then_some(Root::Addressed);
        Some((asset, addressed.or_else(|| without_address(asset, &survey.literals))?))
    };
    let mut others: Vec<_> = files.par_iter().filter_map(own_root).collect();
    for &file in files.iter().filter(|&&file| names_build_inputs(file)) {
        let inputs = used_by(file).filter(|&(_, kind)| kind == LinkKind::Name);
        others.extend(inputs.map(|(input, _)| (input, Root::InputOf(file))));
    }
    for (asset, root) in others {
        roots.push((asset, root));
        if matches!(root, Root::AssetBundle | Root::Addressed | Root::InputOf(_)) {
            let inside = inside(asset).filter(|inner| root != Root::Addressed || !survey.left_out.contains_key(inner));
            roots.extend(inside.map(|inner| (inner, root)));
        }
    }
    roots.sort_by_key(|(_, root)| matches!(root, Root::Settings | Root::Code));
    roots
}

/// The files and folders anywhere below, if it is a folder.
pub(super) fn inside(folder: Asset<'_>) -> impl Iterator<Item = Asset<'_>> {
    let project = folder.project();
    let rows =
        (folder.content() == Content::Folder).then(|| project.index.assets_below(&folder.path()).collect::<Vec<_>>());
    rows.into_iter().flatten().map(move |row| Asset::new(project, row)).filter(|asset| asset.file().is_some())
}

fn without_address<'p>(asset: Asset<'p>, literals: &Literals<'p>) -> Option<Root<'p>> {
    let project = asset.project();
    if project.config.keep.cover(&asset.path()) {
        return Some(Root::Kept);
    }
    if !project.is_unity() || asset.area() == Area::PackageCache {
        return None;
    }
    if is_streamed(asset) {
        return Some(Root::Folder(STREAMING));
    }
    // A bundle of macOS has a `Resources` of its own.
    if is_in_bundle(asset) {
        return Some(Root::Code);
    }
    if is_below(asset, RESOURCES) && !is_below(asset, "Editor") {
        return Some(Root::Folder(RESOURCES));
    }
    if matches!(asset.asset_type(), AssetType::Script | AssetType::Plugin) {
        return Some(Root::Code);
    }
    if asset.area() == Area::Settings || asset.is_build_profile() {
        return Some(Root::Settings);
    }
    let meta = meta_of(asset);
    let after = |key: &str| memmem::find(&meta, key.as_bytes()).map(|at| &meta[at + key.len()..]);
    let bundle = after(" assetBundleName:").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    if bundle.is_some_and(|name| !matches!(name.trim_ascii(), b"" | b"''" | b"\"\"")) {
        return Some(Root::AssetBundle);
    }
    let mut folders = PLAYER_FOLDERS.into_iter().chain(EDITOR_FOLDERS).chain([RESOURCES]);
    // The Input System writes a class from such a file whenever it is imported.
    let is_read = || {
        build_files::is_found_by_name(asset) || groups::is_group(asset) || after(" generateWrapperCode: 1").is_some()
    };
    (folders.find(|name| is_below(asset, name)).map(Root::Folder))
        .or_else(|| after("\nPluginImporter:").map(|_| Root::Code))
        .or_else(|| is_read().then_some(Root::BuildFile))
        .or_else(|| named_shader(asset, literals).map(Root::NamedShader))
}

/// Whether Unity copies the file into a build as it is.
pub(crate) fn is_streamed(asset: Asset<'_>) -> bool {
    asset.project().is_unity() && ignore::is_streamed(asset.folder())
}

/// Whether a folder above the asset has this name, or several in a row this path, in any letter case.
pub(super) fn is_below(asset: Asset<'_>, name: &str) -> bool {
    paths::ancestors(asset.folder()).any(|above| {
        let own = above.len().checked_sub(name.len()).and_then(|at| above.split_at_checked(at));
        own.is_some_and(|(before, own)| own.eq_ignore_ascii_case(name) && (before.is_empty() || before.ends_with('/')))
    })
}

pub(super) fn meta_of(asset: Asset<'_>) -> Vec<u8> {
    asset.meta_path().and_then(|path| asset.project().read(&path).ok()).unwrap_or_default()
}

fn named_shader<'p>(asset: Asset<'p>, literals: &Literals<'p>) -> Option<Asset<'p>> {
    let source = paths::has_extension(asset.name(), &["shader", "shadergraph"]).then(|| asset.read().ok())??;
    if paths::has_extension(asset.name(), &["shader"]) {
        let mut lines = source.split(|&byte| byte == b'\n').filter(|line| memmem::find(line, b"Shader").is_some());
        return literals.holding(&lines.find_map(|line| code::quoted(line).into_iter().next())?);
    }
    // A graph is named by its folder in the menu, and by its file.
    let graph: Value = serde_json::Deserializer::from_slice(&source).into_iter().next()?.ok()?;
    literals.holding(&paths::join(graph["m_Path"].as_str()?, paths::split_extension(asset.name()).0))
}
