//! Pieces of Unity text, from which tests put small scenes together.

/// A recognisable GUID for each number.
pub fn guid(number: u32) -> String {
    format!("abcdefabcdefabcdefabcdef{number:08x}")
}

/// The smallest meta, for [`guid`]`(number)`.
pub fn meta(number: u32) -> String {
    format!("fileFormatVersion: 2\nguid: {}\n", guid(number))
}

/// A reference to object `id` of the asset [`guid`]`(number)`.
pub fn external(number: u32, id: i64) -> String {
    format!("{{fileID: {id}, guid: {}, type: 3}}", guid(number))
}

/// A whole file made of `objects`.
pub fn file(objects: &[String]) -> String {
    format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n{}", objects.concat())
}

/// One object. `fields` is indented here.
pub fn object(class_id: u32, class: &str, id: i64, fields: &str) -> String {
    let body: String = fields.lines().map(|line| format!("  {line}\n")).collect();
    format!("--- !u!{class_id} &{id}\n{class}:\n{body}")
}

/// A GameObject `id` and its Transform `id + 1`. `father` and `children` are Transforms; `components` follow
/// the Transform.
pub fn node(id: i64, name: &str, father: i64, children: &[i64], components: &[i64]) -> String {
    let listed: String =
        [id + 1].iter().chain(components).map(|id| format!("- component: {{fileID: {id}}}\n")).collect();
    let children: String = children.iter().map(|id| format!("\n- {{fileID: {id}}}")).collect();
    let transform = format!(
        "m_GameObject: {{fileID: {id}}}\nm_LocalRotation: {{x: 0, y: 0, z: 0, w: 1}}\n\
         m_LocalPosition: {{x: 0, y: 0, z: 0}}\nm_LocalScale: {{x: 1, y: 1, z: 1}}\n\
         m_Children:{}\nm_Father: {{fileID: {father}}}",
        if children.is_empty() { " []" } else { &children },
    );
    object(1, "GameObject", id, &format!("m_Component:\n{listed}m_Name: {name}\nm_IsActive: 1"))
        + &object(4, "Transform", id + 1, &transform)
}

/// A script component `id` on the GameObject `owner`, run by the script [`guid`]`(script)`.
pub fn script(id: i64, owner: i64, script: u32, fields: &str) -> String {
    let head = format!("m_GameObject: {{fileID: {owner}}}\nm_Script: {}\nm_Name: ", external(script, 11500000));
    object(114, "MonoBehaviour", id, &format!("{head}\n{fields}"))
}

/// An instance of the prefab [`guid`]`(source)` under the Transform `parent`. An override is a target, a path
/// and a value or reference. `more` goes into `m_Modification`.
pub fn instance(id: i64, source: u32, parent: i64, overrides: &[(i64, &str, &str)], more: &str) -> String {
    let mut text = format!("m_Modification:\n  m_TransformParent: {{fileID: {parent}}}\n  m_Modifications:");
    text += if overrides.is_empty() { " []\n" } else { "\n" };
    for &(target, path, value) in overrides {
        let (value, reference) = if value.starts_with("{fileID") { ("", value) } else { (value, "{fileID: 0}") };
        let target = external(source, target);
        text += &format!("  - target: {target}\n    propertyPath: {path}\n    value: {value}\n");
        text += &format!("    objectReference: {reference}\n");
    }
    text.extend(more.lines().map(|line| format!("  {line}\n")));
    object(1001, "PrefabInstance", id, &format!("{text}m_SourcePrefab: {}", external(source, 100100000)))
}

/// A stub `id` for the object `source_id` of the prefab [`guid`]`(source)` in `instance`.
pub fn stub(class_id: u32, class: &str, id: i64, instance: i64, source: u32, source_id: i64) -> String {
    let source = external(source, source_id);
    let fields = format!("m_CorrespondingSourceObject: {source}\nm_PrefabInstance: {{fileID: {instance}}}");
    object(class_id, class, id, &fields).replacen('\n', " stripped\n", 1)
}
