//! The states, transitions and blend trees of a controller, by the names that its graph gives them.

use butai_scene::{NodeId, Object, Property, Scene};
use foldhash::HashMap;

use super::phrases::condition;

/// Where a part of a controller stands, and what it is.
#[derive(Clone, Debug)]
pub struct GraphPart {
    /// The machines and states above it, each followed by `/`.
    pub place: String,
    /// Such as `Run`, or `Idle → Run when Speed > 0.1`.
    pub name: String,
    /// Such as `state`.
    pub noun: &'static str,
    /// The part that lists it.
    pub owner: Option<NodeId>,
}

/// The parts of a file's controllers. One that nothing lists is never played, and has no place.
#[derive(Default, Debug)]
pub struct Graph {
    parts: HashMap<NodeId, GraphPart>,
    /// Each is followed by those that it lists.
    order: Vec<NodeId>,
}

fn items<'a>(object: &'a Object, list: &str) -> impl Iterator<Item = Property<'a>> + use<'a> {
    object.properties().field(list).into_iter().flat_map(Property::children)
}

impl Graph {
    /// Empty for a file without a controller.
    pub fn of(scene: &Scene) -> Self {
        let target = |value: Option<Property<'_>>| Some(scene.get(value?.reference()?.local()?)?.object());
        let loose = scene.loose_objects().map(|loose| loose.object());
        let controllers = loose.filter(|object| object.object_type().class() == "AnimatorController");
        let layers = controllers.flat_map(|controller| items(controller, "m_AnimatorLayers"));
        // Each with its place, the name of the state that it leaves, and its owner.
        let mut pending: Vec<_> = layers
            .filter_map(|layer| Some((target(layer.field("m_StateMachine"))?, String::new(), "", None)))
            .collect();
        pending.reverse();
        let mut graph = Self::default();
        while let Some((object, place, source, owner)) = pending.pop() {
            if graph.parts.contains_key(&object.id()) {
                continue;
            }
            let field = |key| object.properties().field(key);
            let (noun, name) = match object.object_type().class() {
                "AnimatorStateMachine" => (if owner.is_none() { "layer" } else { "machine" }, object.name().into()),
                "AnimatorState" => ("state", object.name().into()),
                "BlendTree" => ("blend tree", object.name().into()),
                "AnimatorStateTransition" | "AnimatorTransition" => {
                    let end = target(field("m_DstState")).or_else(|| target(field("m_DstStateMachine")));
                    let is_exit = field("m_IsExit").and_then(Property::text) == Some("1");
                    let end = end.map_or(if is_exit { "Exit" } else { "nowhere" }, Object::name);
                    let conditions: Vec<_> = items(object, "m_Conditions").filter_map(condition).collect();
                    let when = if conditions.is_empty() { "" } else { " when " };
                    ("transition", format!("{source} → {end}{when}{}", conditions.join(" and ")))
                }
                _ => ("behaviour", object.object_type().name().into()),
            };
            let (inside, start) = (format!("{place}{name}/"), pending.len());
            let mut list = |value, place: &String, source| {
                pending.extend(target(value).map(|part| (part, place.clone(), source, Some(object.id()))));
            };
            list(field("m_Motion"), &inside, "");
            items(object, "m_Childs").for_each(|child| list(child.field("m_Motion"), &inside, ""));
            items(object, "m_StateMachineBehaviours").for_each(|behaviour| list(Some(behaviour), &inside, ""));
            items(object, "m_Transitions").for_each(|transition| list(Some(transition), &place, object.name()));
            items(object, "m_EntryTransitions").for_each(|transition| list(Some(transition), &inside, "Entry"));
            items(object, "m_AnyStateTransitions").for_each(|transition| list(Some(transition), &inside, "Any State"));
            items(object, "m_ChildStates").for_each(|child| list(child.field("m_State"), &inside, ""));
            items(object, "m_ChildStateMachines").for_each(|child| list(child.field("m_StateMachine"), &inside, ""));
            for row in items(object, "m_StateMachineTransitions") {
                let source = target(row.field("first")).map_or("", Object::name);
                let transitions = row.field("second").into_iter().flat_map(Property::children);
                transitions.for_each(|transition| list(Some(transition), &inside, source));
            }
            pending[start..].reverse();
            graph.order.push(object.id());
            graph.parts.insert(object.id(), GraphPart { place, name, noun, owner });
        }
        graph
    }

    /// The part with this id.
    pub fn part(&self, id: NodeId) -> Option<&GraphPart> {
        self.parts.get(&id)
    }

    /// Every part, each before those that it lists.
    pub fn order(&self) -> &[NodeId] {
        &self.order
    }
}

/// Whether the top-level field of a controller's part only lists other parts, or is told by the part's name.
pub fn is_told_by_graph(class: &str, key: &str) -> bool {
    matches!(
        (class, key),
        ("AnimatorState", "m_Transitions" | "m_StateMachineBehaviours")
            | ("AnimatorStateMachine", "m_ChildStates" | "m_ChildStateMachines" | "m_StateMachineBehaviours")
            | ("AnimatorStateMachine", "m_AnyStateTransitions" | "m_EntryTransitions" | "m_StateMachineTransitions")
            | ("AnimatorStateTransition" | "AnimatorTransition", "m_Conditions" | "m_IsExit")
            | ("AnimatorStateTransition" | "AnimatorTransition", "m_DstState" | "m_DstStateMachine")
    )
}
