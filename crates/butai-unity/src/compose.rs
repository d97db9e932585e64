//! New objects as Unity's text, for Butai's own crates. It promises nothing.

use butai_scene::{Node, NodeId, Object, Property, Reference, Scene, Shape};

use crate::{Document, FileRef, class};

/// The classes that can be written: Unity's number, and the version of the fields.
const CLASSES: [(&str, u32, Option<u8>); 5] = [
    ("Transform", class::TRANSFORM, Some(2)),
    ("MeshFilter", 33, None),
    ("MeshRenderer", 23, None),
    ("Light", 108, Some(10)),
    ("Camera", 20, Some(2)),
];

/// How every file starts.
pub const HEADER: &str = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n";

/// The start of an object that belongs to no prefab.
pub fn object(class_id: u32, id: i64, class: &str) -> String {
    format!(
        "--- !u!{class_id} &{id}\n{class}:\n  m_ObjectHideFlags: 0\n  m_CorrespondingSourceObject: {{fileID: 0}}\n  \
         m_PrefabInstance: {{fileID: 0}}\n  m_PrefabAsset: {{fileID: 0}}\n"
    )
}

/// The field `m_Name`, quoted and folded as Unity would.
pub fn name(name: &str) -> String {
    const START: &str = "--- !u!1 &1\nGameObject:\n";
    let is_bare = name.len() < 60 && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.".contains(&it));
    let quoted = || {
        let mut document = Document::parse(format!("{START}  m_Name: x\n")).ok()?;
        let splice = document.objects().next()?.parse().ok()?.root().field("m_Name")?.set_text(name);
        document.apply([splice]).ok()?;
        Some(String::from_utf8_lossy(&document.bytes()[START.len()..]).into_owned())
    };
    if is_bare { format!("  m_Name: {name}\n") } else { quoted().unwrap_or_else(|| "  m_Name: \n".into()) }
}

/// A reference to another asset.
pub fn reference(target: Reference) -> FileRef {
    const MATERIAL: i64 = 2_100_000;
    match target.asset() {
        Some((asset, object)) if asset.is_built_in() => FileRef::external(asset, object, 0),
        Some((asset, object)) => FileRef::external(asset, object, if object.0 == MATERIAL { 2 } else { 3 }),
        None => FileRef::NULL,
    }
}

/// A field whose value is a list of these items.
pub fn list(indent: &str, key: &str, items: impl IntoIterator<Item = String>) -> String {
    let lines: String = items.into_iter().map(|it| format!("{indent}- {it}\n")).collect();
    format!("{indent}{key}:{}{lines}", if lines.is_empty() { " []\n" } else { "\n" })
}

/// The whole file of a scene that [`nodes`] can write.
pub fn scene(scene: &Scene) -> String {
    let roots = format!("--- !u!{} &{}\nSceneRoots:\n  m_ObjectHideFlags: 0\n", class::SCENE_ROOTS, i64::MAX);
    [HEADER, &nodes(scene, FileRef::NULL, false), &roots, &list("  ", "m_Roots", scene.roots().map(transform))].concat()
}

/// The objects of nodes that have only transforms, meshes, lights and cameras, and no prefab instances. The roots get
/// `parent`. In a file from before 2022.2, which `is_numbered`, each transform has its position among its siblings.
pub fn nodes(scene: &Scene, parent: FileRef, is_numbered: bool) -> String {
    let (mut objects, mut positions) = (Vec::new(), Vec::<usize>::new());
    for node in scene.nodes() {
        let position = positions.get(node.depth()).map_or(0, |before| before + 1);
        positions.truncate(node.depth());
        positions.push(position);
        let components = node.components().iter().map(|it| format!("component: {}", local(it.id())));
        let own = [
            object(class::GAME_OBJECT, node.id().object().0, "GameObject"),
            "  serializedVersion: 6\n".into(),
            list("  ", "m_Component", components),
            format!("  m_Layer: 0\n{}  m_TagString: Untagged\n", name(node.name())),
            format!("  m_IsActive: {}\n", u8::from(node.is_active())),
        ];
        objects.push((node.id(), own.concat()));
        for component in node.components() {
            let is_transform = component.object_type().class() == "Transform";
            let mut text = self::component(component, node.id(), !(is_transform && is_numbered));
            if is_transform {
                text += &list("  ", "m_Children", node.children().map(transform));
                text += &format!("  m_Father: {}\n", node.parent().map_or(parent.to_string(), transform));
                text.extend(is_numbered.then(|| format!("  m_RootOrder: {position}\n")));
            }
            objects.push((component.id(), text));
        }
    }
    // By id, as Unity has them, so that an object keeps its place in the file wherever it goes in the hierarchy.
    objects.sort_unstable();
    objects.into_iter().map(|it| it.1).collect()
}

fn local(id: NodeId) -> String {
    format!("{{fileID: {}}}", id.object())
}

fn transform(node: Node<'_>) -> String {
    local(node.components()[0].id())
}

fn component(object: &Object, node: NodeId, has_version: bool) -> String {
    let class = object.object_type().class();
    let (_, class_id, version) = CLASSES.into_iter().find(|it| it.0 == class).unwrap_or(CLASSES[0]);
    let mut text =
        self::object(class_id, object.id().object().0, class) + &format!("  m_GameObject: {}\n", local(node));
    text.extend(version.filter(|_| has_version).map(|it| format!("  serializedVersion: {it}\n")));
    for field in object.properties().fields() {
        let key = field.key().unwrap_or_default();
        text += &match field.shape() {
            Shape::List => list("  ", key, field.children().map(inline)),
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
        (_, Some(target)) => reference(target).to_string(),
        _ => format!("{{{}}}", value.children().map(entry).collect::<Vec<_>>().join(", ")),
    }
}
