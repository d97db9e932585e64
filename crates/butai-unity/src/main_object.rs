//! The object of a file that has the file's name.
//!
//! Unity keeps the two names equal in prefabs and in native assets, which are those that `NativeFormatImporter` reads.
//! Scenes have no such object, and other importers, such as that of `.spriteatlasv2`, make theirs at each import.

use butai_scene::ObjectId;

use crate::objects::{Instance, Leaf};
use crate::schema::field;
use crate::{Document, Field, Override, RawObject, ReadError, Resolved, Splice, WarningKind, class};

/// The extensions of native assets. Those that often hold other objects too have the class of the main one.
const NATIVE: [(&str, Option<&str>); 24] = [
    ("anim", Some("AnimationClip")),
    ("asset", None),
    ("brush", None),
    ("controller", Some("AnimatorController")),
    ("cubemap", None),
    ("flare", None),
    ("fontsettings", Some("Font")),
    ("giparams", None),
    ("guiskin", None),
    ("lighting", None),
    ("mask", None),
    ("mat", Some("Material")),
    ("mesh", None),
    ("mixer", Some("AudioMixerController")),
    ("overrideController", None),
    ("physicMaterial", None),
    ("physicsMaterial2D", None),
    ("playable", None),
    ("preset", None),
    ("renderTexture", None),
    ("shadervariants", None),
    ("signal", None),
    ("spriteatlas", None),
    ("terrainlayer", None),
];

/// What makes a placeholder of an instance.
const UNREAD: [WarningKind; 3] = [WarningKind::MissingSource, WarningKind::UnreadableSource, WarningKind::PrefabCycle];

/// An edit of a name.
pub struct Renaming {
    /// The name as it is now.
    pub old: String,
    /// The line of the name, or else that of its object.
    pub line: u32,
    /// The edit.
    pub splice: Splice,
}

/// Whether a file with this extension and meta is a native asset.
pub fn is_native(extension: &str, meta: Option<&Document>) -> bool {
    NATIVE.iter().any(|(known, _)| known.eq_ignore_ascii_case(extension)) || importer(meta, |_| Some(())).is_some()
}

fn importer<T>(meta: Option<&Document>, read: impl FnOnce(Field<'_>) -> Option<T>) -> Option<T> {
    read(meta?.objects().next()?.parse().ok()?.get("NativeFormatImporter")?)
}

/// The main object of a native asset, if that can be told. Many metas do not name it.
pub fn of_native<'d>(file: &'d Document, extension: &str, meta: Option<&Document>) -> Option<RawObject<'d>> {
    let only = |fits: &dyn Fn(RawObject<'_>) -> bool| {
        let mut fitting = file.objects().filter(|&object| fits(object));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let usual_class = NATIVE.iter().find(|(known, _)| known.eq_ignore_ascii_case(extension)).and_then(|row| row.1);
    // The first object of each class gets this id. A font's script thus stands beside its material and texture.
    let is_first = |object: RawObject<'_>| object.id().0 == i64::from(object.class_id()) * 100_000;
    importer(meta, |importer| file.object(ObjectId(importer.field("mainObjectFileID")?.parse()?)))
        .or_else(|| only(&|_| true))
        .or_else(|| only(&|object| usual_class == Some(&object.class())))
        .or_else(|| only(&|object| is_first(object) && object.class_id() == class::MONO_BEHAVIOUR))
        .or_else(|| only(&is_first))
}

/// The edit that gives `object` this name. `None` if it has that name, or no field for one.
pub fn rename(object: RawObject<'_>, name: &str) -> Result<Option<Renaming>, ReadError> {
    Ok(object.parse()?.root().field(field::NAME).and_then(|field| set(field, name)))
}

fn set(field: Field<'_>, name: &str) -> Option<Renaming> {
    let old = field.text().unwrap_or_default();
    (old != name).then(|| Renaming { old: old.into(), line: field.line(), splice: field.set_text(name) })
}

/// Like [`rename`], for the root of a prefab. In a variant the name is an override. `former` is the name that
/// the file had, by which that override is known where the base cannot be read.
pub fn rename_root(
    file: &Document,
    resolved: &Resolved,
    former: &str,
    name: &str,
) -> Result<Option<Renaming>, ReadError> {
    let mut roots = resolved.scene().roots();
    let unclear = |line| ReadError::syntax(line, "the prefab's root cannot be told");
    let root = roots.next().filter(|_| roots.next().is_none()).ok_or_else(|| unclear(1))?;
    let (instance, target) = (root.id().instance(), root.id().object());
    let object = file.object(instance.unwrap_or(target)).ok_or_else(|| unclear(1))?;
    if instance.is_none() {
        return rename(object, name);
    }
    let tree = object.parse()?;
    let instance = Instance::of(tree.root());
    let lines = object.line()..=file.line_at(object.span().end - 1);
    let is_unread = resolved
        .own_warnings()
        .iter()
        .any(|warning| UNREAD.contains(&warning.kind()) && lines.contains(&warning.line()));
    let source = instance.source().filter(|_| !is_unread);
    let is_name = |change: &Override| {
        change.path() == field::NAME
            && if is_unread { change.value() == former } else { change.target().object() == target }
    };
    let unread = || ReadError::syntax(object.line(), "the variant's base cannot be read");
    if is_unread && instance.overrides().filter(is_name).count() != 1 {
        return Err(unread());
    }
    if let Some(value) = instance.find_override(is_name).and_then(|item| item.field(field::OVERRIDE_VALUE)) {
        return Ok(set(value, name));
    }
    let added =
        instance.add_override(source.ok_or_else(unread)?.with_object(target), field::NAME, &Leaf::Text(name.into()));
    let splice = added.ok_or_else(|| unclear(object.line()))??;
    Ok(Some(Renaming { old: root.name().into(), line: object.line(), splice }))
}
