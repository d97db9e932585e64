//! What the game sees of the other program.

mod components;
mod held;
pub(crate) mod ids;
pub(crate) mod nodes;
pub(crate) mod state;
mod still;

use std::sync::Arc;

use butai_scene::{Change, Color, Mesh, NodeId, Patch, Reference, Scene};
use state::{State, Table};
pub use still::Still;

use crate::{Material, SettingValue, Texture};

/// The linked scene at one moment, in the game's axes. It never changes, and cloning is cheap.
///
/// The references in its scene, such as those of `Node::mesh`, lead to [`mesh`](Self::mesh) and
/// [`material`](Self::material) here.
#[derive(Clone)]
pub struct Mirror {
    pub(crate) state: Arc<State>,
    pub(crate) scene: Arc<Scene>,
}

/// Where the artist's time slider stands.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Time {
    /// In seconds.
    pub seconds: f64,
    /// In frames.
    pub frame: f64,
    /// Frames per second.
    pub rate: f64,
    /// Whether the animation is playing.
    pub playing: bool,
}

impl Default for Time {
    fn default() -> Self {
        Self { seconds: 0.0, frame: 0.0, rate: 24.0, playing: false }
    }
}

/// How one [`Mirror`] differs from an earlier one. The lists are sorted, and hold what was added, changed or
/// removed; the newer mirror has nothing under the reference of what was removed.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Changes {
    /// Turns the earlier scene into the newer.
    pub patch: Patch,
    /// The meshes whose data differs.
    pub meshes: Vec<Reference>,
    /// The materials that differ. A change to a texture alone does not list its materials.
    pub materials: Vec<Reference>,
    /// The textures whose image or sampling differs.
    pub textures: Vec<Reference>,
    /// Whether [`Mirror::time`] differs.
    pub time: bool,
    /// Whether any [`Mirror::setting`] differs.
    pub settings: bool,
    /// Whether any rig differs. Only a save has those.
    #[doc(hidden)]
    pub rigs: bool,
}

impl Changes {
    /// Whether the mirrors are alike, as after a reconnect.
    pub fn is_empty(&self) -> bool {
        let lists = [&self.meshes, &self.materials, &self.textures];
        self.patch.is_empty() && lists.iter().all(|it| it.is_empty()) && !self.time && !self.settings && !self.rigs
    }
}

impl Mirror {
    /// The nodes. What the artist has hidden or isolated away is inactive, or has its component switched off.
    ///
    /// Custom properties are components: `Door.speed` is the field `speed` of `node.component("Door")`.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The name of the artist's file. It is for people, and can be anything.
    pub fn document(&self) -> &str {
        &self.state.document
    }

    /// The time.
    pub fn time(&self) -> Time {
        self.state.time
    }

    /// The light that comes from everywhere and is seen behind everything, if the client has any.
    pub fn ambient(&self) -> Option<Color> {
        self.state.ambient
    }

    /// A mesh, with one part for each material slot. Instances share it, and a changed mesh is a new `Arc`.
    pub fn mesh(&self, mesh: Reference) -> Option<&Arc<Mesh>> {
        self.state.meshes.get(&mesh).map(|it| &it.value.built.mesh)
    }

    /// A mesh's name.
    pub fn mesh_name(&self, mesh: Reference) -> Option<&str> {
        self.state.meshes.get(&mesh).map(|it| it.value.name.as_str())
    }

    /// A material. One that the game has [assigned](crate::Link::assign_material) is the game's, and not here.
    pub fn material(&self, material: Reference) -> Option<&Material> {
        self.state.materials.get(&material).map(|it| &it.value)
    }

    /// A texture.
    pub fn texture(&self, texture: Reference) -> Option<&Texture> {
        self.state.textures.get(&texture).map(|it| &it.value)
    }

    /// Every mesh, sorted.
    pub fn meshes(&self) -> Vec<Reference> {
        sorted(self.state.meshes.keys())
    }

    /// Every material, sorted.
    pub fn materials(&self) -> Vec<Reference> {
        sorted(self.state.materials.keys())
    }

    /// Every texture, sorted.
    pub fn textures(&self) -> Vec<Reference> {
        sorted(self.state.textures.keys())
    }

    /// The value of `fxaa`, `exposure` or a [declared](crate::Options::settings) setting.
    pub fn setting(&self, name: &str) -> Option<&SettingValue> {
        self.settings().find(|it| it.0 == name).map(|it| it.1)
    }

    /// Every setting, by name.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &SettingValue)> {
        self.state.settings.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether the artist has left a node's own mesh, light or camera on, whatever is isolated at the moment.
    #[doc(hidden)]
    pub fn is_visible(&self, node: NodeId) -> bool {
        self.state.nodes.get(&node).is_some_and(|it| it.sent.visible != Some(false))
    }

    /// The id that the artist's component `name` has on a node.
    #[doc(hidden)]
    pub fn component_id(node: NodeId, name: &str) -> NodeId {
        ids::component(node, name)
    }

    /// The client's own id for a node (as `Reference::Local`), mesh, material or texture.
    pub fn client_id(&self, of: Reference) -> Option<&str> {
        let State { nodes, meshes, materials, textures, .. } = &*self.state;
        let node = of.local().and_then(|it| nodes.get(&it)).map(|it| &it.key);
        let key = node.or_else(|| Some(&meshes.get(&of)?.key)).or_else(|| Some(&materials.get(&of)?.key));
        key.or_else(|| Some(&textures.get(&of)?.key)).map(String::as_str)
    }

    /// How this differs from an `earlier` mirror of the same link.
    pub fn changes_since(&self, earlier: &Mirror) -> Changes {
        let (old, new) = (&*earlier.state, &*self.state);
        let edits = Arc::ptr_eq(&old.order, &new.order).then(|| edits(&earlier.scene, &self.scene)).flatten();
        Changes {
            patch: edits.unwrap_or_else(|| earlier.scene.diff(&self.scene)),
            meshes: differing(&old.meshes, &new.meshes, |old, new| !Arc::ptr_eq(&old.built.mesh, &new.built.mesh)),
            materials: differing(&old.materials, &new.materials, Material::ne),
            textures: differing(&old.textures, &new.textures, Texture::differs),
            time: old.time != new.time,
            settings: old.settings != new.settings,
            rigs: !differing(&old.rigs, &new.rigs, |old, new| !Arc::ptr_eq(old, new)).is_empty(),
        }
    }
}

impl std::fmt::Debug for Mirror {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let nodes = self.scene.nodes().len();
        f.debug_struct("Mirror").field("document", &self.document()).field("nodes", &nodes).finish_non_exhaustive()
    }
}

/// The patch between scenes of one hierarchy, found without looking up an id, unless components have come or gone.
fn edits(old: &Scene, new: &Scene) -> Option<Patch> {
    let mut changes = Vec::new();
    let (mut old, mut new) = (old.objects().map(|it| it.object()), new.objects().map(|it| it.object()));
    loop {
        match (old.next(), new.next()) {
            (None, None) => return Some(changes.into_iter().collect()),
            (Some(old), Some(new)) if old.id() == new.id() => {
                changes
                    .extend(old.properties().diff(new.properties()).into_iter().map(|it| Change::Edit(new.id(), it)));
            }
            _ => return None,
        }
    }
}

fn sorted<'a>(references: impl Iterator<Item = &'a Reference>) -> Vec<Reference> {
    let mut list: Vec<_> = references.copied().collect();
    list.sort_unstable();
    list
}

fn differing<T>(old: &Table<T>, new: &Table<T>, differ: impl Fn(&T, &T) -> bool) -> Vec<Reference> {
    if Arc::ptr_eq(old, new) {
        return Vec::new();
    }
    let changed = new.iter().filter(|(id, new)| old.get(id).is_none_or(|old| differ(&old.value, &new.value)));
    sorted(changed.map(|it| it.0).chain(old.keys().filter(|id| !new.contains_key(id))))
}
