//! The assets that ship whether or not anything uses them.

use std::fmt;

use memchr::memmem;
use rayon::prelude::*;

use super::code::{self, Literals};
use crate::identity::is_in_bundle;
use crate::{Area, Asset, AssetType, Content, Project, paths};

/// Why an asset ships by itself. It prints as a clause.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Root<'p> {
    /// It is an enabled scene of the build.
    BuildScene,
    /// It has an address or a label.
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
}

impl Root<'_> {
    /// Whether it is only likely that the asset is used.
    pub fn is_guess(self) -> bool {
        matches!(self, Self::NamedShader(_))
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
        }
    }
}

/// Unity takes, or lets code load, whatever lies below these.
const FOLDERS: [&str; 7] = [
    "Resources",
    "StreamingAssets",
    "Editor Default Resources",
    "Gizmos",
    "WebGLTemplates",
    "Plugins/Android",
    "Plugins/iOS",
];
const BUILD_FILES: [&str; 3] = ["link.xml", "package.json", "androidmanifest.xml"];

/// The roots, with those that explain most to a reader first.
pub(super) fn find<'p>(project: &'p Project, literals: &Literals<'p>) -> Vec<(Asset<'p>, Root<'p>)> {
    let scenes = project.build_scenes().into_iter().flat_map(|(_, scenes)| scenes).filter(|scene| scene.is_enabled);
    let mut roots: Vec<_> = scenes.filter_map(|scene| Some((scene.asset?, Root::BuildScene))).collect();
    let files: Vec<_> = project.files().collect();
    let others: Vec<_> = files.par_iter().filter_map(|&asset| Some((asset, root(asset, literals)?))).collect();
    for (asset, root) in others {
        roots.push((asset, root));
        if asset.content() == Content::Folder && matches!(root, Root::AssetBundle | Root::Addressed) {
            roots.extend(project.index.assets_below(&asset.path()).map(|row| (Asset::new(project, row), root)));
        }
    }
    roots.retain(|(asset, _)| asset.file().is_some());
    roots.sort_by_key(|(_, root)| matches!(root, Root::Settings | Root::Code));
    roots
}

fn root<'p>(asset: Asset<'p>, literals: &Literals<'p>) -> Option<Root<'p>> {
    let project = asset.project();
    if asset.address().is_some() || asset.labels().next().is_some() {
        return Some(Root::Addressed);
    }
    if project.config.keep.cover(&asset.path()) {
        return Some(Root::Kept);
    }
    if !project.is_unity() || asset.area() == Area::PackageCache {
        return None;
    }
    let folder = format!("/{}/", asset.folder().to_ascii_lowercase());
    if let Some(name) = FOLDERS.into_iter().find(|name| folder.contains(&format!("/{}/", name.to_ascii_lowercase()))) {
        return Some(Root::Folder(name));
    }
    let is_code = matches!(asset.asset_type(), AssetType::Script | AssetType::Plugin)
        || is_in_bundle(asset)
        || BUILD_FILES.iter().any(|name| asset.name().eq_ignore_ascii_case(name));
    if is_code {
        return Some(Root::Code);
    }
    if asset.area() == Area::Settings || is_build_profile(asset) {
        return Some(Root::Settings);
    }
    let meta = asset.meta_path().and_then(|path| project.read(&path).ok()).unwrap_or_default();
    let after = |key: &str| memmem::find(&meta, key.as_bytes()).map(|at| &meta[at + key.len()..]);
    let bundle = after(" assetBundleName:").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    if bundle.is_some_and(|name| !matches!(name.trim_ascii(), b"" | b"''" | b"\"\"")) {
        return Some(Root::AssetBundle);
    }
    after("\nPluginImporter:").map(|_| Root::Code).or_else(|| named_shader(asset, literals).map(Root::NamedShader))
}

fn is_build_profile(asset: Asset<'_>) -> bool {
    let holds_profile = |text: Vec<u8>| memmem::find(&text, b"\n  m_PlatformBuildProfile:").is_some();
    asset.content() == Content::UnityText
        && paths::has_extension(asset.name(), &["asset"])
        && asset.read().is_ok_and(holds_profile)
}

fn named_shader<'p>(asset: Asset<'p>, literals: &Literals<'p>) -> Option<Asset<'p>> {
    let source = paths::has_extension(asset.name(), &["shader"]).then(|| asset.read().ok())??;
    let mut lines = source.split(|&byte| byte == b'\n').filter(|line| memmem::find(line, b"Shader").is_some());
    literals.holding(&lines.find_map(|line| code::quoted(line).into_iter().next())?)
}
