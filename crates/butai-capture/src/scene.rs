//! A scene as Unity's text.

use butai_scene::{Node, NodeId, Object, Property, Scene, Shape};
use butai_unity::class;

use crate::yaml;

/// The classes of a linked node's components: Unity's number, and the version of the fields that are written.
const CLASSES: [(&str, u32, Option<u8>); 5] = [
    ("Transform", class::TRANSFORM, Some(2)),
    ("MeshFilter", 33, None),
    ("MeshRenderer", 23, None),
    ("Light", 108, Some(10)),
    ("Camera", 20, Some(2)),
];

/// The text of a scene that has only those classes, and no prefab instances.
pub fn text(scene: &Scene) -> String {
    let local = |id: NodeId| format!("{{fileID: {}}}", id.object());
    let transform = |node: Node<'_>| local(node.components()[0].id());
    let mut objects = Vec::new();
    for node in scene.nodes() {
        let components = node.components().iter().map(|it| format!("component: {}", local(it.id())));
        let own = [
            yaml::object(class::GAME_OBJECT, node.id().object().0, "GameObject"),
            "  serializedVersion: 6\n".into(),
            yaml::list("  ", "m_Component", components),
            format!("  m_Layer: 0\n{}  m_TagString: Untagged\n", yaml::name(node.name())),
            format!("  m_IsActive: {}\n", u8::from(node.is_active())),
        ];
        objects.push((node.id(), own.concat()));
        for component in node.components() {
            let mut text = self::component(component, &local(node.id()));
            if component.object_type().class() == "Transform" {
                text += &yaml::list("  ", "m_Children", node.children().map(transform));
                text += &format!("  m_Father: {}\n", node.parent().map_or("{fileID: 0}".into(), transform));
            }
            objects.push((component.id(), text));
        }
    }
    // By id, as Unity has them, so that an object keeps its place in the file wherever it goes in the hierarchy.
    objects.sort_unstable();
    let mut text = String::from(yaml::HEADER);
    text.extend(objects.into_iter().map(|it| it.1));
    text += &format!("--- !u!{} &{}\nSceneRoots:\n  m_ObjectHideFlags: 0\n", class::SCENE_ROOTS, i64::MAX);
    text + &yaml::list("  ", "m_Roots", scene.roots().map(transform))
}

fn component(object: &Object, node: &str) -> String {
    let class = object.object_type().class();
    let (_, class_id, version) = CLASSES.into_iter().find(|it| it.0 == class).unwrap_or(CLASSES[0]);
    let mut text = yaml::object(class_id, object.id().object().0, class) + &format!("  m_GameObject: {node}\n");
    text.extend(version.map(|it| format!("  serializedVersion: {it}\n")));
    for field in object.properties().fields() {
        let key = field.key().unwrap_or_default();
        text += &match field.shape() {
            Shape::List => yaml::list("  ", key, field.children().map(inline)),
            Shape::Map if field.field("serializedVersion").is_some() => {
                format!("  {key}:\n{}", field.children().map(|it| format!("    {}\n", entry(it))).collect::<String>())
            }
            _ => format!("  {}\n", entry(field)),
        };
    }
    text
}

fn entry(value: Property<'_>) -> String {
    format!("{}: {}", value.key().unwrap_or_default(), inline(value))
}

/// The scalars of these components are all numbers, and need no quotes.
fn inline(value: Property<'_>) -> String {
    match (value.text(), value.reference()) {
        (Some(number), _) => number.into(),
        (_, Some(target)) => yaml::reference(target).to_string(),
        _ => format!("{{{}}}", value.children().map(entry).collect::<Vec<_>>().join(", ")),
    }
}
