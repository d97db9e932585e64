//! New objects that belong to no prefab, and whole scenes of them, for Butai's own crates. It promises nothing.

use butai_scene::{
    Node, NodeId, Object, ObjectId, ObjectType, Properties, PropertiesBuilder, Property, Reference, Scene, Shape,
};

use crate::edit::{Map, NewObject, Value, new_file, new_meta};
use crate::objects::{CLASS_IDENTIFIER, script_header};
use crate::schema::{self, Schema, field};
use crate::{FileRef, class};

/// The id of the material in a file of its own.
pub const MATERIAL_ID: ObjectId = ObjectId(2_100_000);

/// The version of the fields that are written for a class, where it has one.
const VERSIONS: [(&str, u8); 4] = [("Transform", 2), ("Light", 10), ("Camera", 2), ("RenderSettings", 9)];

/// The fields with which an object starts.
pub fn common_fields() -> Map<'static> {
    let links = [field::SOURCE_OBJECT[0], field::OWNING_INSTANCE[0], field::PREFAB_ASSET];
    Map::new().with(field::HIDE_FLAGS, 0).and(links.map(|key| (key, FileRef::NULL)).into_iter().collect())
}

/// A GameObject, whose first component must be its Transform.
pub fn game_object(
    id: ObjectId,
    name: &str,
    is_active: bool,
    components: impl IntoIterator<Item = ObjectId>,
) -> NewObject<'_> {
    let components = components.into_iter().map(|id| Map::new().with(field::COMPONENT, FileRef::local(id)));
    let fields = common_fields()
        .with(field::VERSION, 6)
        .with(field::COMPONENTS, Value::list(components))
        .with("m_Layer", 0)
        .with(field::NAME, name)
        .with("m_TagString", "Untagged")
        .with("m_IsActive", is_active);
    NewObject::new(class::GAME_OBJECT, "GameObject", id, fields)
}

/// A component of the GameObject `owner`, with its own `fields`.
pub fn component<'a>(class_id: u32, class: &'a str, id: ObjectId, owner: ObjectId, fields: Map<'a>) -> NewObject<'a> {
    NewObject::new(class_id, class, id, common_fields().with(field::OWNER, FileRef::local(owner)).and(fields))
}

/// The fields with which a Transform ends. Only files from before 2022.2 have its `index` among its siblings.
pub fn place(children: impl IntoIterator<Item = ObjectId>, parent: FileRef, index: Option<usize>) -> Map<'static> {
    let children = Value::list(children.into_iter().map(FileRef::local));
    Map::new().with(field::CHILDREN, children).with(field::PARENT, parent).with_some(field::ROOT_ORDER, index)
}

/// A reference to another asset.
pub fn reference(target: Reference) -> FileRef {
    match target.asset() {
        Some((asset, object)) if asset.is_built_in() => FileRef::external(asset, object, 0),
        Some((asset, object)) => FileRef::external(asset, object, if object == MATERIAL_ID { 2 } else { 3 }),
        None => FileRef::NULL,
    }
}

/// The text of a file with these objects.
pub fn file(objects: &[NewObject<'_>]) -> String {
    String::from_utf8_lossy(&new_file(objects)).into_owned()
}

/// The text of a meta, or of a run of its entries.
pub fn meta(entries: Map<'_>) -> String {
    String::from_utf8_lossy(&new_meta(entries)).into_owned()
}

/// The whole file of a scene that [`nodes`] can write, with its settings. `scripts` gives the fields of each script's
/// component.
pub fn scene(scene: &Scene, scripts: impl FnMut(ObjectId) -> Option<Map<'static>>) -> String {
    let roots = Value::list(scene.roots().filter_map(transform_id).map(FileRef::local));
    let fields = Map::new().with(field::HIDE_FLAGS, 0).with(field::ROOTS, roots);
    let mut objects = nodes_with(scene, FileRef::NULL, false, scripts);
    let settings = scene.loose_objects().map(|it| it.object()).filter_map(|object| {
        let class = object.object_type().class();
        Some(NewObject::new(schema::class_id(class)?, class, object.id().object(), own_fields(object, true)))
    });
    objects.splice(..0, settings);
    objects.push(NewObject::new(class::SCENE_ROOTS, "SceneRoots", ObjectId(i64::MAX), fields));
    file(&objects)
}

/// The objects of nodes that have only transforms, meshes, lights and cameras, and no prefab instances. The roots get
/// `parent`. In a file from before 2022.2, which `is_numbered`, each transform has its position among its siblings.
pub fn nodes(scene: &Scene, parent: FileRef, is_numbered: bool) -> Vec<NewObject<'_>> {
    nodes_with(scene, parent, is_numbered, |_| None)
}

fn nodes_with(
    scene: &Scene,
    parent: FileRef,
    is_numbered: bool,
    mut scripts: impl FnMut(ObjectId) -> Option<Map<'static>>,
) -> Vec<NewObject<'_>> {
    let (mut objects, mut positions) = (Vec::new(), Vec::<usize>::new());
    for node in scene.nodes() {
        let position = positions.get(node.depth()).map_or(0, |before| before + 1);
        positions.truncate(node.depth());
        positions.push(position);
        let (id, components) = (node.id().object(), node.components().iter().map(|part| part.id().object()));
        objects.push(game_object(id, node.name(), node.is_active(), components));
        for part in node.components() {
            let class = part.object_type().class();
            let unlisted = if class == "MonoBehaviour" { class::MONO_BEHAVIOUR } else { class::TRANSFORM };
            let class_id = schema::class_id(class).unwrap_or(unlisted);
            let is_transform = class_id == class::TRANSFORM;
            let mut fields =
                scripts(part.id().object()).unwrap_or_else(|| own_fields(part, !(is_transform && is_numbered)));
            if is_transform {
                let above = node.parent().and_then(transform_id).map_or(parent, FileRef::local);
                fields =
                    fields.and(place(node.children().filter_map(transform_id), above, is_numbered.then_some(position)));
            }
            objects.push(component(class_id, class, part.id().object(), id, fields));
        }
    }
    // By id, as Unity has them, so that an object keeps its place in the file wherever it goes in the hierarchy.
    objects.sort_by_key(NewObject::id);
    objects
}

/// A SkinnedMeshRenderer that follows these Transforms, with blend shapes at these weights from 0 to 1.
pub fn with_bones(
    renderer: &Object,
    bones: &[NodeId],
    shapes: impl Iterator<Item = f32>,
    builder: &mut PropertiesBuilder,
) -> Object {
    builder.start(0);
    renderer.properties().fields().for_each(|field| builder.copy(field.key().unwrap_or_default(), field));
    // Unity then works out the bounds, which the file does not state.
    builder.text("m_UpdateWhenOffscreen", 0, "1");
    builder.open_list("m_Bones", 0);
    bones.iter().for_each(|&bone| builder.reference("", 0, Reference::Local(bone)));
    builder.close();
    builder.open_list("m_BlendShapeWeights", 0);
    shapes.for_each(|weight| builder.text("", 0, &(100.0 * weight).to_string()));
    builder.close();
    builder.reference("m_RootBone", 0, bones.first().map_or(Reference::Null, |&bone| Reference::Local(bone)));
    Object::new(renderer.id(), renderer.object_type().clone(), builder.finish())
}

/// The values by which an object of a script's type says what it is, and no others.
pub fn script_probe(script: &ObjectType) -> Properties {
    let mut builder = PropertiesBuilder::new("".into());
    builder.start(0);
    builder.reference(
        field::SCRIPT,
        0,
        script.script().map_or(Reference::Null, |(guid, id)| Reference::Asset(guid, id)),
    );
    builder.text(CLASS_IDENTIFIER, 0, script.name());
    builder.finish()
}

/// The keys that say which script a component is.
pub fn script_keys() -> Vec<String> {
    vec![field::SCRIPT.into(), CLASS_IDENTIFIER.into()]
}

/// Whether a script's component, or else a map within one, cannot have a value of its own under this key.
pub fn is_reserved(key: &str, is_outermost: bool) -> bool {
    let is_written = || common_fields().and(script_header(FileRef::NULL, "")).keys().any(|own| own == key);
    let is_header = || key != "m_Enabled" && (key == field::OWNER || Schema::is_script_header(key) || is_written());
    ["fileID", field::VERSION].contains(&key) || (is_outermost && is_header())
}

/// A map as a field's value. Unity puts a vector or a colour in braces, and gives any other lines of its own.
pub fn nested(map: Map<'_>) -> Value<'_> {
    let is_flat =
        map.entries().all(|(key, part)| key.len() == 1 && "xyzwrgba".contains(key) && matches!(part, Value::Text(_)));
    if is_flat { map.inline() } else { map.into() }
}

fn transform_id(node: Node<'_>) -> Option<ObjectId> {
    Some(node.components().first()?.id().object())
}

fn own_fields(component: &Object, has_version: bool) -> Map<'_> {
    let version = VERSIONS.iter().find(|(class, _)| has_version && *class == component.object_type().class());
    Map::new()
        .with_some(field::VERSION, version.map(|(_, version)| *version))
        .and(entries(component.properties().fields()))
}

fn entries<'a>(properties: impl Iterator<Item = Property<'a>>) -> Map<'a> {
    properties.map(|property| (property.key().unwrap_or_default(), value(property))).collect()
}

fn value(property: Property<'_>) -> Value<'_> {
    match property.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(Reference::Local(id)) => FileRef::local(id.object()).into(),
        Shape::Reference(target) => reference(target).into(),
        Shape::List => Value::list(property.children().map(value)),
        // A struct with a version gets lines of its own. The others here are vectors and colours.
        _ if property.field(field::VERSION).is_some() => entries(property.children()).into(),
        _ => entries(property.children()).inline(),
    }
}
