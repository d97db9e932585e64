//! From a client's nodes to a hierarchy, and from that to a `Scene`.
//!
//! Hierarchies can be arbitrarily deep, so nothing here recurses.

use std::sync::Arc;

use butai_scene::{
    CameraView, Color, LightShape, LightView, MeshView, NodeId, Object, Projection, PropertiesBuilder, Reference,
    Scene, SceneBuilder, Space,
};
use foldhash::{HashMap, HashSet};
use glam::DMat4;

use super::components::Components;
use super::ids::{self, Part};
use super::state::{Applying, State};
use crate::error::Refusal;
use crate::material::opaque;
use crate::space::{Axes, is_affine};
use crate::wire::{self, Number, Records};

/// The memory that a node's material slot takes.
const SLOT_BYTES: u64 = 64;

/// The most warnings about components in one update.
const MOST_WARNINGS: usize = 200;

/// A node's record, with its ids hashed.
pub struct Entry {
    pub key: String,
    pub sent: wire::Node,
    pub parent: Option<NodeId>,
    mesh: Option<Reference>,
    materials: Vec<Reference>,
    components: Components,
}

impl Entry {
    pub fn new(key: String, sent: wire::Node) -> Result<Self, Refusal> {
        let (parent, mesh) = (sent.parent.as_deref().map(ids::node), sent.mesh.as_deref().map(ids::mesh));
        let materials = sent.materials.iter().map(|it| it.as_deref().map_or(Reference::Null, ids::material)).collect();
        let components = sent.components.as_deref().map(Components::read).unwrap_or_default();
        let entry = Self { key, sent, parent, mesh, materials, components };
        ids::check(&entry.key).map_err(|it| entry.refuse(it.message))?;
        if [mesh.is_some(), entry.sent.light.is_some(), entry.sent.camera.is_some()].map(u8::from).iter().sum::<u8>()
            > 1
        {
            return Err(entry.refuse("it has more than one of `mesh`, `light` and `camera`".into()));
        }
        if !is_affine(entry.matrix()) {
            return Err(entry.refuse("its matrix is not affine; the translation belongs at 12, 13 and 14".into()));
        }
        Ok(entry)
    }

    /// Its mesh and materials.
    pub fn uses(&self) -> impl Iterator<Item = Reference> {
        self.mesh.into_iter().chain(self.materials.iter().copied())
    }

    /// The nodes that its components refer to and that do not exist, each with the field.
    fn absent_targets(&self, state: &State) -> impl Iterator<Item = &(NodeId, String)> {
        self.components.targets.iter().filter(|(target, _)| !state.nodes.contains_key(target))
    }

    /// What its components lose.
    fn warnings(&self, state: &State) -> Vec<String> {
        let absent = self.absent_targets(state).map(|(_, field)| format!("`{field}` is empty: its object is not sent"));
        let all = self.components.problems.iter().cloned().chain(absent);
        all.map(|problem| format!("{:.100}: {problem}", self.sent.name)).take(MOST_WARNINGS).collect()
    }

    fn refuse(&self, problem: String) -> Refusal {
        Refusal::invalid(problem).of("node", &self.sent.name, &self.key)
    }

    fn matrix(&self) -> DMat4 {
        self.sent.matrix.map_or(DMat4::IDENTITY, |it| DMat4::from_cols_array(&it.map(|part| part.0)))
    }

    /// All that decides where it stands in the hierarchy.
    fn rank(&self) -> (Option<NodeId>, i64, &str, &str) {
        (self.parent, self.sent.order, &self.sent.name, &self.key)
    }

    /// Whether the client has it look along z, where the scene has it look forward.
    fn is_turned(&self) -> bool {
        self.sent.light.is_some() || self.sent.camera.is_some()
    }

    /// What it names that does not exist.
    fn missing(&self, state: &State) -> Option<(&str, &String)> {
        let parent = self.parent.filter(|it| !state.nodes.contains_key(it)).and(self.sent.parent.as_ref());
        let mesh = self.mesh.filter(|it| !state.meshes.contains_key(it)).and(self.sent.mesh.as_ref());
        let mut materials = self.sent.materials.iter().zip(&self.materials);
        let material = materials.find_map(|(key, id)| key.as_ref().filter(|_| !state.materials.contains_key(id)));
        [("parent", parent), ("mesh", mesh), ("material", material)]
            .into_iter()
            .find_map(|(kind, key)| Some((kind, key?)))
    }

    fn slots(&self, state: &State) -> usize {
        self.mesh.and_then(|it| state.meshes.get(&it)).map_or(0, |it| it.value.built.mesh.parts.len())
    }
}

/// Applies the records to `state`, whose meshes and materials are up to date, and checks all of its nodes.
pub fn put(
    state: &mut State,
    records: Records<wire::Node>,
    before: &State,
    with: &mut Applying<'_>,
) -> Result<(), Refusal> {
    let (options, mut is_rearranged, mut with_components) = (with.options, false, Vec::new());
    for (key, record) in records {
        let (id, nodes) = (ids::node(&key), Arc::make_mut(&mut state.nodes));
        if let Some(other) = nodes.get(&id).filter(|it| it.key != key) {
            return Err(other.refuse(format!("its id has the same hash as `{key}`; give either another")));
        }
        let old = before.nodes.get(&id);
        let new = match (record, old) {
            (Some(sent), Some(old)) if old.sent == sent && old.key == key => Some(old.clone()),
            (record, _) => record.map(|sent| Entry::new(key, sent).map(Arc::new)).transpose()?,
        };
        is_rearranged |= old.map(|it| it.rank()) != new.as_ref().map(|it| it.rank());
        with_components.extend(new.clone().filter(|new| new.sent.components.is_some()).map(|new| (old, new)));
        match new {
            Some(new) => nodes.insert(id, new),
            None => nodes.remove(&id),
        };
    }
    let (count, limit) = (state.nodes.len(), options.node_limit);
    if count > limit {
        return Err(Refusal::too_large(format!("the scene has {count} nodes, and the engine's limit is {limit}")));
    }
    let dangling = state.nodes.values().filter_map(|it| Some((it, it.missing(state)?)));
    if let Some((entry, (kind, key))) = dangling.min_by_key(|(it, _)| &it.key) {
        return Err(entry.refuse(format!("its {kind} `{key}` does not exist")));
    }
    if state.nodes.values().map(|it| it.slots(state) as u64 * SLOT_BYTES).sum::<u64>() > options.memory_limit {
        return Err(Refusal::too_large("the nodes have more material slots than the engine's memory limit allows"));
    }
    // Each is given once, and not in every frame of playback.
    let news = with_components.into_iter().flat_map(|(old, new)| {
        let known = old.map(|old| old.warnings(before)).unwrap_or_default();
        new.warnings(state).into_iter().filter(move |warning| !known.contains(warning))
    });
    with.warnings.extend(news.take(MOST_WARNINGS));
    state.order =
        if is_rearranged || count != before.nodes.len() { Arc::new(arrange(state)?) } else { before.order.clone() };
    Ok(())
}

pub fn arrange(state: &State) -> Result<Vec<(NodeId, u32)>, Refusal> {
    let mut sorted: Vec<_> = state.nodes.iter().collect();
    sorted.sort_unstable_by(|a, b| a.1.rank().cmp(&b.1.rank()));
    let families: HashMap<_, _> =
        sorted.chunk_by(|a, b| a.1.parent == b.1.parent).map(|it| (it[0].1.parent, it)).collect();
    let children = |parent| families.get(&parent).copied().unwrap_or_default().iter();
    let (mut order, mut open) = (Vec::with_capacity(sorted.len()), vec![children(None)]);
    while let Some(siblings) = open.last_mut() {
        match siblings.next() {
            Some(&(&id, _)) => {
                order.push((id, open.len() as u32 - 1));
                open.push(children(Some(id)));
            }
            None => drop(open.pop()),
        }
    }
    if order.len() == sorted.len() {
        return Ok(order);
    }
    // What no root reaches hangs on a cycle, so climbing from there comes round.
    let mut seen: HashSet<_> = order.iter().map(|it| it.0).collect();
    let start = sorted.iter().map(|it| *it.0).find(|it| !seen.contains(it));
    let mut ancestors = std::iter::successors(start, |it| state.nodes[it].parent);
    let problem = "it is its own ancestor: its parents form a cycle";
    Err(ancestors
        .find(|&it| !seen.insert(it))
        .map_or_else(|| Refusal::invalid(problem), |it| state.nodes[&it].refuse(problem.into())))
}

/// The game's own materials, by node and slot.
pub type Assigned = HashMap<NodeId, Vec<(usize, Reference)>>;

/// What a node's objects depend on, besides its own record.
#[derive(PartialEq)]
struct Surroundings {
    is_parent_turned: bool,
    is_isolated_away: bool,
    slots: usize,
    assigned: Vec<(usize, Reference)>,
    /// Sorted.
    absent_targets: Vec<NodeId>,
    /// For a camera.
    background: Option<Color>,
}

struct Made {
    entry: Arc<Entry>,
    surroundings: Surroundings,
    object: Object,
    components: Vec<Object>,
}

/// Makes scenes, and keeps each node's objects for as long as they hold.
#[derive(Default)]
pub struct Composer {
    axes: Option<Axes>,
    made: HashMap<NodeId, Made>,
}

impl Composer {
    pub fn scene(&mut self, state: &State, space: Space) -> Scene {
        if self.axes.replace(state.axes) != Some(state.axes) {
            self.made.clear();
        }
        let (mut scene, mut fields) = (SceneBuilder::new(space), PropertiesBuilder::new("link".into()));
        scene.reserve(state.order.len());
        // For each ancestor, whether it is turned and whether it is isolated away.
        let mut ancestors = vec![(false, state.isolated.is_some())];
        for &(id, depth) in state.order.iter() {
            let (entry, depth) = (&state.nodes[&id], depth as usize);
            ancestors.truncate(depth + 1);
            let (is_parent_turned, is_parent_away) = ancestors[depth];
            let is_isolated_away = is_parent_away && !state.isolated.as_ref().is_some_and(|it| it.contains(&id));
            ancestors.push((entry.is_turned(), is_isolated_away));
            let assigned = state.assigned.get(&id).cloned().unwrap_or_default();
            let (slots, background) = (entry.slots(state), state.ambient.filter(|_| entry.sent.camera.is_some()));
            let mut absent_targets: Vec<_> = entry.absent_targets(state).map(|(target, _)| *target).collect();
            absent_targets.sort_unstable();
            let surroundings =
                Surroundings { is_parent_turned, is_isolated_away, slots, assigned, absent_targets, background };
            if !self.made.get(&id).is_some_and(|it| Arc::ptr_eq(&it.entry, entry) && it.surroundings == surroundings) {
                let object = Object::for_node(id, &entry.sent.name, entry.sent.active != Some(false), &mut fields);
                let components = components(id, entry, &surroundings, &state.axes, &mut fields);
                self.made.insert(id, Made { entry: entry.clone(), surroundings, object, components });
            }
            let made = &self.made[&id];
            scene.add_node(depth, made.object.clone(), made.components.clone(), None);
        }
        if self.made.len() > state.nodes.len() {
            self.made.retain(|id, _| state.nodes.contains_key(id));
        }
        state.ambient.inspect(|&color| scene.add_loose(Object::for_ambient(ids::SETTINGS, color, &mut fields)));
        scene.finish()
    }
}

fn components(
    id: NodeId,
    entry: &Entry,
    around: &Surroundings,
    axes: &Axes,
    fields: &mut PropertiesBuilder,
) -> Vec<Object> {
    let turn = |is_turned| if is_turned { axes.turn } else { DMat4::IDENTITY };
    let matrix = axes.matrix(turn(around.is_parent_turned).transpose() * entry.matrix() * turn(entry.is_turned()));
    let mut components = vec![Object::for_matrix(ids::part(id, Part::Transform), matrix.into(), fields)];

    let is_visible = entry.sent.visible != Some(false);
    let length =
        |sent: Option<Number>, metres: f64| sent.map_or(metres / axes.metres_per_unit, |it| it.0 * axes.factor) as f32;
    if let Some(mesh) = entry.mesh {
        let mut view = MeshView::new(mesh, entry.materials.clone());
        view.materials.resize(around.slots, Reference::Null);
        around.assigned.iter().filter(|it| it.0 < around.slots).for_each(|&(slot, own)| view.materials[slot] = own);
        view.enabled = is_visible && !around.is_isolated_away;
        components.extend(view.to_components(ids::part(id, Part::Filter), ids::part(id, Part::Renderer), fields));
    }
    if let Some(light) = &entry.sent.light {
        let mut view = LightView::new(match light.shape {
            wire::LightShape::Point => LightShape::Point,
            wire::LightShape::Spot => LightShape::Spot,
            wire::LightShape::Directional => LightShape::Directional,
            wire::LightShape::Area => LightShape::Area,
        });
        (view.enabled, view.color) = (is_visible, light.color.map_or(Color::WHITE, opaque));
        (view.intensity, view.range) = (light.intensity.map_or(1.0, Number::get), length(light.range, 10.0));
        view.spot_angle = light.spot_angle.map_or(30.0, Number::get);
        view.inner_spot_angle = light.inner_spot_angle.map_or(0.0, Number::get);
        components.push(view.to_component(ids::part(id, Part::Light), fields));
    }
    if let Some(camera) = &entry.sent.camera {
        let mut view = CameraView::new(match camera.orthographic_size {
            Some(size) => Projection::Orthographic(length(Some(size), 0.0)),
            None => Projection::Perspective(camera.field_of_view.map_or(60.0, Number::get)),
        });
        (view.enabled, view.near, view.far) = (is_visible, length(camera.near, 0.3), length(camera.far, 1000.0));
        view.background = around.background;
        components.push(view.to_component(ids::part(id, Part::Camera), fields));
    }
    components.extend(entry.components.objects(id, &around.absent_targets, fields));
    components
}
