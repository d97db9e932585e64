//! What a reference can lead to, and which components a node can get.

use butai_project::{Asset, AssetType, Class, Content, Result};
use butai_scene::{Located, Node, NodeId, ObjectType, Reference};
use butai_unity::objects::Preset;
use eframe::egui::Color32;

use super::sheet::{Place, gltf_model};
use crate::look::{DIM, GREEN, Icon};
use crate::session::{self, OpenFile, Snapshot};

/// Listing what is inside an asset means opening it. Those beyond this many are offered as a whole.
const MOST_OPENED: usize = 400;

pub(super) struct Candidate {
    pub name: String,
    pub place: String,
    pub icon: (Icon, Color32),
    /// As an edit takes it.
    pub typed: String,
}

pub(super) fn components(state: &Snapshot) -> Result<Vec<Candidate>> {
    let [own, engines] = state.project().addable_components()?;
    let offer = |place: &'static str, icon| {
        move |name: String| Candidate { typed: name.clone(), name, place: place.into(), icon }
    };
    let own = own.into_iter().map(offer("of this project", (Icon::Script, GREEN)));
    Ok(own.chain(engines.into_iter().map(offer("", (Icon::Component, DIM)))).collect())
}

/// What is known of the type of a reference: the class that its field takes, or else that of its present target.
pub(super) struct Wanted<'a> {
    state: &'a Snapshot,
    file: &'a OpenFile,
    place: &'a Place,
    class: Option<Class<'a>>,
    /// That of the present target, where no class is known.
    sort: Option<AssetType>,
}

impl<'a> Wanted<'a> {
    pub fn new(
        state: &'a Snapshot,
        file: &'a OpenFile,
        place: &'a Place,
        class: Option<&str>,
        present: Reference,
    ) -> Self {
        let project = state.project();
        let held =
            present.local().and_then(|id| file.content.scene().get(id)).map(|it| it.object().object_type().name());
        let class = class.or(held).filter(|name| *name != "Object").map(|name| project.class(name));
        let sort = present
            .asset()
            .filter(|_| class.is_none())
            .and_then(|(guid, _)| project.asset(guid))
            .map(Asset::asset_type);
        Self { state, file, place, class, sort }
    }

    fn takes(&self, object: &ObjectType) -> bool {
        let holder = self.file.content.scene().get(self.place.0).map(|it| it.object().properties());
        let declared = || self.state.project().script_schema(holder?).takes(&self.place.1.to_string(), object);
        self.class.as_ref().is_none_or(|class| declared().unwrap_or_else(|| class.covers(object)))
    }

    fn takes_class(&self, class: &str) -> bool {
        self.takes(&ObjectType::new(class))
    }

    fn local(&self, object: Located<'_>) -> Option<Candidate> {
        let session::Content::Resolved(resolved) = &self.file.content else { return None };
        let owner = object.node().map_or(object.object().name(), |it| it.name());
        (self.sort.is_none() && !owner.is_empty() && self.takes(object.object().object_type())).then(|| Candidate {
            name: object.component_label().map_or(owner.to_owned(), |label| format!("{owner}:{label}")),
            place: object.node().and_then(Node::parent).map(|it| it.name().to_owned()).unwrap_or_default(),
            icon: object
                .node()
                .filter(|_| object.component_index().is_none())
                .map_or((Icon::Component, DIM), Icon::of_node),
            typed: format!("&{}", resolved.display_id(object.object().id())),
        })
    }

    /// The node, or the first of its components that fits.
    pub fn in_node(&self, node: NodeId) -> Option<Candidate> {
        self.file.content.scene().get(node)?.node()?.objects().find_map(|object| self.local(object))
    }

    /// The asset, or what fits inside it. `opened` counts the files that were read for that.
    pub fn in_asset(&self, asset: Asset<'_>, opened: &mut usize) -> Vec<Candidate> {
        let (sort, path, icon) = (asset.asset_type(), asset.path(), Icon::of_asset(asset.asset_type()));
        let whole = || vec![Candidate { name: asset.name().into(), place: path.clone(), icon, typed: path.clone() }];
        let inner = |(id, name): (butai_scene::ObjectId, String)| Candidate {
            name: if name.is_empty() { format!("&{id}") } else { name },
            place: format!("in {}", asset.name()),
            icon,
            typed: format!("{path}:&{id}"),
        };
        let mut may_open = || {
            *opened += 1;
            *opened <= MOST_OPENED
        };
        let own_class = match sort {
            AssetType::Folder => return Vec::new(),
            _ if self.class.is_none() => {
                return if self.sort.is_none_or(|it| it == sort) { whole() } else { Vec::new() };
            }
            AssetType::Texture if !self.takes_class("Texture2D") && self.takes_class("Sprite") => {
                let sprites = may_open().then(|| asset.sub_assets().unwrap_or_default());
                return sprites.map_or_else(whole, |all| all.into_iter().map(|it| inner((it.id, it.name))).collect());
            }
            AssetType::Texture => "Texture2D",
            AssetType::Material => "Material",
            AssetType::Audio => "AudioClip",
            AssetType::Video => "VideoClip",
            AssetType::Font => "Font",
            AssetType::Shader => "Shader",
            AssetType::Text => "TextAsset",
            AssetType::Animation => "AnimationClip",
            AssetType::Controller => "AnimatorController",
            AssetType::Scene => "SceneAsset",
            AssetType::Prefab if self.takes_class("GameObject") => "GameObject",
            AssetType::Model
                if !["Mesh", "Material", "AnimationClip", "Avatar"].iter().any(|it| self.takes_class(it)) =>
            {
                "Model"
            }
            AssetType::Model if !may_open() => "Mesh",
            AssetType::Model if let Some(model) = gltf_model(&self.state.assets, asset) => {
                let meshes =
                    model.meshes().iter().filter(|_| self.takes_class("Mesh")).map(|it| (it.id, it.name.clone()));
                let slots = model.scene().nodes().filter_map(|node| node.mesh()).flat_map(|mesh| mesh.materials);
                let named = |slot: Reference| Some((slot.asset()?.1, model.material(slot)?.get().ok()?.name.clone()));
                let mut materials: Vec<_> = slots.filter(|_| self.takes_class("Material")).filter_map(named).collect();
                materials.sort();
                materials.dedup();
                return meshes.chain(materials).map(inner).collect();
            }
            AssetType::Prefab if !self.class.as_ref().is_some_and(Class::may_be_component) => return Vec::new(),
            _ if sort == AssetType::Model || asset.content() == Content::UnityText => {
                let Ok(file) = asset.resolve() else { return Vec::new() };
                let of_root =
                    file.scene().roots().take(1).flat_map(Node::objects).filter(|_| sort == AssetType::Prefab);
                let fitting = of_root
                    .chain(file.scene().loose_objects())
                    .map(Located::object)
                    .filter(|it| self.takes(it.object_type()));
                let name = |own: &str| if own.is_empty() { asset.name().into() } else { own.to_owned() };
                return fitting.map(|it| inner((it.id().flatten(), name(it.name())))).collect();
            }
            _ => "DefaultAsset",
        };
        if self.takes_class(own_class) { whole() } else { Vec::new() }
    }

    pub fn all(&self) -> Vec<Candidate> {
        let mut found = vec![Candidate {
            name: "None".into(),
            place: String::new(),
            icon: (Icon::Close, DIM),
            typed: "None".into(),
        }];
        found.extend(self.file.content.scene().objects().filter_map(|object| self.local(object)));
        let shapes = Preset::SHAPES.into_iter().filter(|_| self.class.is_some() && self.takes_class("Mesh"));
        found.extend(shapes.filter_map(|shape| {
            Some(Candidate {
                name: shape.name().into(),
                place: "built in".into(),
                icon: (Icon::Mesh, DIM),
                typed: shape.mesh()?.to_string(),
            })
        }));
        let mut opened = 0;
        found.extend(self.state.project().assets().flat_map(|asset| self.in_asset(asset, &mut opened)));
        found
    }
}
