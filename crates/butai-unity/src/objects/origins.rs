//! Where the target of a reference came from, as far as the reference and the table of packages tell.

use butai_scene::ObjectId;

pub use crate::packages::{KnownPackage, known_package, release};
use crate::schema::field;
use crate::{Field, package_asset};

/// The assemblies into which Unity compiles the scripts under `Assets` that have no assembly definition.
pub const DEFAULT_ASSEMBLIES: [&str; 4] =
    ["Assembly-CSharp", "Assembly-CSharp-firstpass", "Assembly-CSharp-Editor", "Assembly-CSharp-Editor-firstpass"];

/// The assembly and the full class name that a script's object records among its `fields`. Older editors record them
/// only for a class that has no file of its own, and write `Assembly:Namespace:Class`.
pub fn script_class(fields: Field<'_>) -> Option<(String, String)> {
    let identifier = fields.field("m_EditorClassIdentifier")?.text()?;
    let (assembly, class) = identifier.split_once(':')?;
    Some((assembly.trim_end_matches(".dll").into(), class.trim_start_matches(':').replace(':', ".")))
}

/// Whether the object's script is a render pipeline's. The pipelines fill their assets with references to their own
/// files, and leave those behind when they change; Unity's project templates come with such dead references.
pub fn is_of_render_pipeline(fields: Field<'_>) -> bool {
    let script = fields.field(field::SCRIPT).and_then(|script| package_asset(script.reference()?.asset()?));
    script.is_some_and(|script| script.packages().any(|name| name.starts_with("com.unity.render-pipelines.")))
}

/// What the editor baked for one scene, if `object` is the main object of such a file. Its id is its class's number
/// times 100,000.
pub fn baked_data(object: ObjectId) -> Option<&'static str> {
    match object.0 {
        112_000_000 | 112_000_002 => Some("lighting data"),
        23_800_000 | 23_800_002 => Some("navigation mesh"),
        36_300_000 | 36_300_002 => Some("occlusion data"),
        _ => None,
    }
}
