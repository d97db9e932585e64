//! How a model that is set to "Use External Materials" finds them: by names made from its own, in certain folders.
//!
//! The importer and a project's index both ask here, so a reference is in both or in neither.

use butai_scene::AssetId;

use super::materials::{file_name, stem};
use super::prefab::NO_NAME;
use super::settings::{Materials, Naming, Reach, Settings};
use crate::{Document, package_asset};

const NAMINGS: [Naming; 4] =
    [Naming::Texture, Naming::Material, Naming::ModelAndMaterial, Naming::TextureOrModelAndMaterial];
const REACHES: [Reach; 3] = [Reach::Local, Reach::Upward, Reach::Project];

/// What a model's meta says of the search for its materials.
#[derive(Clone)]
pub struct MaterialSearch {
    naming: Naming,
    reach: Reach,
    invents_material: bool,
    /// The names of the materials for which the meta gives a file, sorted, each with that file.
    remapped: Vec<(String, AssetId)>,
}

impl MaterialSearch {
    /// The search of the model with this meta, if it has one.
    pub fn of_meta(meta: &Document) -> Option<Self> {
        Self::of(&Settings::read(Some(meta)).ok()?)
    }

    pub(super) fn of(settings: &Settings) -> Option<Self> {
        let Materials::Searched(naming, reach) = settings.materials else { return None };
        let mut remapped: Vec<_> = settings
            .remapped_materials
            .iter()
            .filter_map(|(name, target)| Some((name.clone(), target.asset()?.0)))
            .collect();
        remapped.sort();
        Some(Self { naming, reach, invents_material: settings.invents_material, remapped })
    }

    /// Whether the model with this meta has any materials, and so textures, of its own.
    pub fn imports_materials(meta: &Document) -> bool {
        !Settings::read(Some(meta)).is_ok_and(|settings| settings.materials == Materials::None)
    }

    /// The names that the file of a slot's material may have, the likeliest first; none if it is not looked for.
    ///
    /// `model` is a path. `material` has the name in the model and the path of the base texture, which may be empty.
    /// Unity names the file after a texture only if it finds that texture. It also looks for a remapped material
    /// whose file is gone, as `is_present` tells.
    pub fn file_names(
        &self,
        model: &str,
        material: Option<(&str, &str)>,
        is_present: impl Fn(AssetId) -> bool,
    ) -> Vec<String> {
        let (written, texture) = material.unwrap_or((NO_NAME, ""));
        let name = file_name(written);
        let mut targets = self.remapped.iter().filter(|(remapped, _)| *remapped == name || remapped == written);
        let is_remapped = targets.any(|&(_, file)| !is_gone(file, &is_present));
        if is_remapped || (material.is_none() && !self.invents_material) {
            return Vec::new();
        }
        let texture = (!texture.is_empty()).then(|| file_name(stem(texture)));
        let with_model = format!("{}-{name}", stem(model));
        let (texture, other) = match self.naming {
            Naming::Texture => (texture, name),
            Naming::Material => (None, name),
            Naming::ModelAndMaterial => (None, with_model),
            Naming::TextureOrModelAndMaterial => (texture, with_model),
        };
        texture.into_iter().chain([other]).collect()
    }

    /// How late the search from the path `model` comes to the path `material`, if it does. Of several files with one
    /// name the nearest is taken, or else the first by path.
    pub fn distance(&self, model: &str, material: &str) -> Option<usize> {
        let (above, folder) = split(split(material).0);
        let mut folders = std::iter::successors(Some(split(model).0), |own| (!own.is_empty()).then(|| split(own).0));
        let distance = folders.position(|own| own == above).filter(|_| folder.eq_ignore_ascii_case("Materials"));
        match (self.reach, distance) {
            (Reach::Local, Some(1..) | None) | (Reach::Upward, None) => None,
            (_, distance) => Some(distance.unwrap_or(usize::MAX)),
        }
    }

    /// As a text that a cache can keep.
    pub fn encode(&self) -> String {
        let head = format!("{}{}{}", self.naming as u8, self.reach as u8, u8::from(self.invents_material));
        self.remapped.iter().fold(head, |text, (name, file)| format!("{text}\0{file} {name}"))
    }

    /// The reverse of [`encode`](Self::encode).
    pub fn decode(text: &str) -> Option<Self> {
        let mut parts = text.split('\0');
        let head = parts.next()?;
        let digit = |at: usize| head.get(at..=at)?.parse::<usize>().ok();
        let remap = |part: &str| part.split_once(' ').and_then(|(file, name)| Some((name.into(), file.parse().ok()?)));
        Some(Self {
            naming: NAMINGS.into_iter().find(|&naming| Some(naming as usize) == digit(0))?,
            reach: REACHES.into_iter().find(|&reach| Some(reach as usize) == digit(1))?,
            invents_material: digit(2)? == 1,
            remapped: parts.map(remap).collect::<Option<_>>()?,
        })
    }
}

/// Whether a file is neither in the project, nor known to be the engine's or a package's.
pub(super) fn is_gone(file: AssetId, is_present: impl Fn(AssetId) -> bool) -> bool {
    !is_present(file) && !file.is_built_in() && package_asset(file).is_none()
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
