//! The uses that the index cannot see.

use std::fmt;

use foldhash::HashMap;

use super::code::Literals;
use super::{Reach, used_by};
use crate::{Area, Asset, AssetType, paths};

/// Why an asset that nothing reaches may be used all the same. It prints as a clause.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Doubt<'p> {
    /// The project is a native one, whose code may load any asset by its path.
    LoadedByPath,
    /// This script holds the file's name.
    NamedInCode(Asset<'p>),
    /// It is a shader, which code and other shaders can find by its name.
    Shader,
    /// It lies in an `Editor` folder, or holds the settings of a tool.
    Tool,
    /// It is a scene that the build lists and has switched off.
    DisabledScene,
    /// It is a material that this model may find by its name.
    MaterialOf(Asset<'p>),
    /// This asset uses it, and is in doubt itself.
    UsedBy(Asset<'p>),
    /// This file ships, and not all its references can be seen.
    Opaque(Asset<'p>),
    /// The build lists no scene, so a script probably chooses them.
    NoScenes,
}

impl fmt::Display for Doubt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LoadedByPath => f.write_str("code may load it by its path"),
            Self::NamedInCode(script) => write!(f, "{} holds its name", script.path()),
            Self::Shader => f.write_str("a shader can be found by its name"),
            Self::Tool => f.write_str("a tool of the editor may load it"),
            Self::DisabledScene => f.write_str("the build lists it, switched off"),
            Self::MaterialOf(model) => write!(f, "{} may find it by its name", model.path()),
            Self::UsedBy(user) => write!(f, "{} uses it, and may be used itself", user.path()),
            Self::Opaque(file) => write!(f, "{} ships, and is binary, an LFS pointer or unreadable", file.path()),
            Self::NoScenes => f.write_str("the build lists no scenes"),
        }
    }
}

/// A doubt or none for each asset. One of its own wins over one that all share.
pub(super) fn find<'p>(reach: &Reach<'p>, literals: &Literals<'p>) -> Vec<Option<Doubt<'p>>> {
    let project = reach.project;
    if !project.is_unity() {
        return project.rows().map(|_| Some(Doubt::LoadedByPath)).collect();
    }
    let kept = || project.files().filter(|&it| reach.is_kept(it) && it.area() != Area::PackageCache);
    let mut models = HashMap::default();
    for model in kept().filter(|it| it.asset_type() == AssetType::Model && searches_for_materials(*it)) {
        models.entry(model.folder()).or_insert(model);
    }
    let listed: Vec<_> = project.build_scenes().into_iter().flat_map(|it| it.1).filter_map(|it| it.asset).collect();
    let own = |asset: Asset<'p>| {
        let beside = || Some(paths::split(asset.folder())).filter(|(_, name)| *name == "Materials").map(|it| it.0);
        // Unity looks in each `Materials` folder from the model's upwards.
        let model =
            |top| models.iter().filter(|(it, _)| paths::below(it, top).is_some()).min_by_key(|it| it.0).map(|it| *it.1);
        literals.naming(asset.name()).map(Doubt::NamedInCode).or_else(|| match asset.asset_type() {
            AssetType::Shader => Some(Doubt::Shader),
            AssetType::Scene if listed.contains(&asset) => Some(Doubt::DisabledScene),
            _ if is_for_tools(asset) => Some(Doubt::Tool),
            AssetType::Material => beside().and_then(model).map(Doubt::MaterialOf),
            _ => None,
        })
    };
    let mut doubts: Vec<_> =
        project.rows().map(|it| (!reach.is_kept(it) && it.file().is_some()).then(|| own(it))?).collect();
    let mut pending: Vec<_> = project.rows().filter(|it| doubts[it.at as usize].is_some()).collect();
    while let Some(user) = pending.pop() {
        for (used, _) in used_by(user).filter(|(used, _)| !reach.is_kept(*used)) {
            if doubts[used.at as usize].is_none() {
                doubts[used.at as usize] = Some(Doubt::UsedBy(user));
                pending.push(used);
            }
        }
    }
    let has_scenes = kept().any(|it| it.asset_type() == AssetType::Scene);
    let shared = kept().find(|it| it.is_opaque()).map(Doubt::Opaque).or((!has_scenes).then_some(Doubt::NoScenes));
    doubts.into_iter().map(|own| own.or(shared)).collect()
}

fn is_for_tools(asset: Asset<'_>) -> bool {
    let (stem, extension) = paths::split_extension(asset.name());
    asset.folder().split('/').any(|folder| folder.eq_ignore_ascii_case("Editor"))
        || (extension == "asset" && stem.ends_with("Settings"))
}

/// Models of old, and those set to "Use External Materials", look their materials up by name.
fn searches_for_materials(model: Asset<'_>) -> bool {
    let meta = model.meta_path().and_then(|path| model.project().read(&path).ok()).unwrap_or_default();
    memchr::memmem::find(&meta, b"materialLocation: 1").is_none()
}
