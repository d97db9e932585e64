//! Changing one value.
//!
//! [`set`] and [`revert`] take names as people type them, and give an [`Edit`] of the project. An object of the
//! file itself is changed where it is written; an object inside a prefab instance gets an override. Either way the
//! result is resolved again, and must hold the value.

pub(crate) mod data;
mod importer;
pub(crate) mod list;
pub(crate) mod many;
pub(crate) mod overrides;
pub(crate) mod reference;
pub(crate) mod stub;
mod typed;
pub(crate) mod unwritten;

use butai_project::{Asset, Content, Error, ErrorKind, Project, Result};
use butai_scene::{Located, NodeId, Property, PropertyPath, Reference, Shape, Step};
use butai_unity::objects::Leaf;
use butai_unity::schema::{Source, field};
use butai_unity::{Document, FileRef, Resolved, addressables};
use reference::Targets;

use crate::edit::meta::Meta;
use crate::edit::naming::{self, Found, schema_of};
use crate::edit::{Attempt, Edited, apply, in_file, paths, refusal, resolve, stubs};
use crate::{Edit, Version};

/// A scalar or a reference.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Value {
    /// A text or number, in the spelling that it is to have.
    Text(String),
    /// An object of the same scene or prefab.
    Object(NodeId),
    /// An object of another asset, or [nothing](FileRef::NULL).
    Reference(FileRef),
}

impl Value {
    /// As `result`, an edited copy of `file`, writes it. That gets a stub if it needs one.
    fn leaf(&self, project: &Project, file: Version<'_>, result: &mut Document) -> Attempt<Leaf> {
        Ok(match self {
            Self::Text(text) => Leaf::Text(text.clone()),
            Self::Reference(reference) => Leaf::Reference(*reference),
            Self::Object(to) => Leaf::Reference(FileRef::local(stub::id_for(project, file, result, *to)?)),
        })
    }
}

/// How [`set`] reads a value.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Take any text, even where a number stands now. Files do not say which scalars are numbers.
    pub is_text: bool,
    /// The value stands for a reference, or a list of them, so a text must not take its spelling.
    pub is_reference: bool,
}

/// A checked change to one property.
#[derive(Debug)]
#[non_exhaustive]
pub struct Setting {
    /// The path of the object that has the property, or the name of the importer.
    pub object: String,
    /// The name of the property.
    pub property: String,
    /// The value before, as it is shown to people.
    pub old: String,
    /// The value afterwards.
    pub new: String,
    /// The old and new value as the Inspector would show them, where that differs: an enum's names, say.
    pub readable: [Option<String>; 2],
    /// Whether the object lies inside a prefab instance, so that the change is to an override.
    pub is_override: bool,
    /// What is to be written.
    pub edit: Edit,
}

/// Gives `property` of `object` in `asset` the typed `value`. The object `importer` is the import settings.
pub fn set(asset: Asset<'_>, object: &str, property: &str, value: &str, options: &Options) -> Result<Setting> {
    set_in(asset, None, object, property, value, options)
}

/// Like [`set`], on the `unsaved` content of the asset if it has any.
pub(crate) fn set_in(
    asset: Asset<'_>,
    unsaved: Option<&Document>,
    object: &str,
    property: &str,
    value: &str,
    options: &Options,
) -> Result<Setting> {
    if let Some(meta) = Meta::named(asset, object)? {
        return in_file(&meta.path, || importer::set(asset, &meta, property, value, options));
    }
    let setting = change(asset, unsaved, object, property, true, |file, found, notes| {
        assign_typed(asset, file, found.object, &found.path, value, options, notes)
    });
    let length = || {
        let resize =
            |file: Version<'_>, found: &Found<'_>, _: &mut _| list::resized(asset.project(), file, found, value);
        list::of_length(property).map(|list| change(asset, unsaved, object, list, true, resize))
    };
    let other = |error: Error| match error.kind() {
        ErrorKind::NotFound => {
            length().or_else(|| set_hex_item(asset, unsaved, object, property, value)).unwrap_or(Err(error))
        }
        _ => Err(error),
    };
    let setting = setting.or_else(other)?;
    // An address can also come from a folder's, which the value alone does not show.
    asset.require_accepted_addresses(|| setting.edit.to_transaction()).map(|()| setting)
}

/// An item of an array that is written in hex is no property of its own. `None` if `property` names no such item.
fn set_hex_item(
    asset: Asset<'_>,
    unsaved: Option<&Document>,
    object: &str,
    property: &str,
    value: &str,
) -> Option<Result<Setting>> {
    let (list, index) = property.strip_suffix(']')?.rsplit_once('[')?;
    let (index, mut is_item): (usize, _) = (index.parse().ok()?, false);
    let setting = change(asset, unsaved, object, list, false, |file, found, notes| {
        let declared =
            asset.project().script_schema(found.object.object().properties()).declared(&found.path.to_string());
        let items =
            declared.zip(found.value.text()).and_then(|(declared, hex)| declared.hex_items(hex)).unwrap_or_default();
        let mut items: Vec<_> = items.iter().map(ToString::to_string).collect();
        is_item = !items.is_empty();
        let past_the_end = refusal(format!("`{list}` has no item {index}"), format!("it has {}", items.len()));
        *items.get_mut(index).ok_or(past_the_end)? = value.replace(',', "|");
        assign_typed(
            asset,
            file,
            found.object,
            &found.path,
            &format!("[{}]", items.join(",")),
            &Options::default(),
            notes,
        )
    });
    is_item.then_some(setting)
}

/// Removes the file's overrides of `property`, so that the value comes from the prefab again.
pub fn revert(asset: Asset<'_>, object: &str, property: &str) -> Result<Setting> {
    change(asset, None, object, property, false, |file, found, _| {
        Edited::new(asset.project(), file, reverted(asset.project(), file, found.object, &found.path, &found.name)?)
    })
}

pub(crate) fn assign_typed(
    asset: Asset<'_>,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    value: &str,
    options: &Options,
    notes: &mut Vec<String>,
) -> Attempt<Edited> {
    let Some(present) = path.follow(object.object().properties().fields()) else {
        return Err(naming::no_property(&object.path(), &path.to_string(), &[], "choose another").into());
    };
    if let Some(items) = list::typed_items(value).filter(|_| present.shape() == Shape::List) {
        return list::assign_items(asset, file, object, path, &items, options, notes);
    }
    assigned(asset.project(), file, object, &read_typed(asset, file, object, path, value, options, notes)?)
}

/// The scalars and references that the typed `value` gives the property at `path`.
fn read_typed(
    asset: Asset<'_>,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    value: &str,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Vec<(PropertyPath, Value)>> {
    let properties = object.object().properties();
    let code = asset.project().script_schema(properties);
    let schema = schema_of(object).with(&code);
    let mut targets = Targets { asset, schema, code: Some(code), file: Some(file), notes };
    typed::read(schema, value, path, properties.fields(), options, |typed, path, present: Property<'_>| {
        targets.find(typed, path, present.reference().unwrap_or(Reference::Null))
    })
}

/// `name` is what messages call the property.
pub(crate) fn reverted(
    project: &Project,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    name: &str,
) -> Attempt<Document> {
    let fields = object.object().properties().fields();
    let rotation = paths::rotation_at(schema_of(object), path, fields.clone());
    let whole = overrides::path_of(object, rotation.as_ref().map_or(path, |(whole, _)| whole));
    overrides::remove(file, object, &project.script_schema(object.object().properties()).spellings(&whole))?.ok_or_else(
        || {
            let cause = format!("this file has no override of `{name}` on `{}`", object.path());
            let origin = path.follow(fields).map_or(object.object().properties().origin(), Property::origin);
            refusal(cause, format!("the value comes from {origin}")).into()
        },
    )
}

fn change(
    asset: Asset<'_>,
    unsaved: Option<&Document>,
    object: &str,
    property: &str,
    may_add: bool,
    make: impl FnOnce(Version<'_>, &Found<'_>, &mut Vec<String>) -> Attempt<Edited>,
) -> Result<Setting> {
    let (project, path) = (asset.project(), asset.path());
    let mut edit = Edit::new(project)?;
    in_file(&path, || {
        if matches!(asset.content(), Content::Binary | Content::Text) {
            let hint = "name `importer` to change its import settings, or change an instance of it";
            return Err(refusal("this is an imported file, whose objects cannot be changed", hint).into());
        }
        let document = unsaved.map_or_else(|| asset.document(), |unsaved| Ok(unsaved.clone()))?;
        let resolved = resolve(project, &path, &document)?;
        let object = resolved.find(object).map_err(|error| naming::no_object(&resolved, &error))?;
        let found = naming::property(project, object, property);
        let completed = (may_add && found.is_err())
            .then(|| unwritten::add(project, Version::new(&document, &resolved), object, property));
        let completed = completed.transpose()?.flatten();
        let again = completed.as_ref().map(|file| resolve(project, &path, file)).transpose()?;
        let same = again.as_ref().and_then(|again| again.scene().get(object.object().id()));
        let found = same.map_or(found, |object| naming::property(project, object, property))?;
        let resolved = again.as_ref().unwrap_or(&resolved);
        let result = make(Version::new(completed.as_ref().unwrap_or(&document), resolved), &found, &mut edit.notes)?;

        let (id, after) = (found.object.object().id(), result.resolved.as_deref().unwrap_or(resolved));
        let fields = after.scene().get(id).map(|found| found.object().properties().fields());
        let rotation =
            paths::rotation_at(schema_of(found.object), &found.path, found.object.object().properties().fields());
        let rotation = rotation.and_then(|(whole, _)| whole.follow(fields.clone()?));
        if rotation.is_some_and(|whole| !paths::is_unit(whole.children().filter_map(Property::number))) {
            edit.notes.push("the rotation's length is no longer 1; set its four numbers together".into());
        }
        let new = fields.and_then(|fields| found.path.follow(fields));
        let declared = project.script_schema(found.object.object().properties()).declared(&found.path.to_string());
        let readable = [Some(found.value).filter(|_| completed.is_none()), new]
            .map(|value| declared.as_ref()?.readable(value?.text()?));
        let new = new.map_or("(not set)".into(), |value| describe(project, after, value));
        let old = if completed.is_some() { "(not set)".into() } else { describe(project, resolved, found.value) };
        edit.add(path.clone(), Some(document.into_bytes()), result.document.into_bytes());
        let is_override = id.instance().is_some();
        Ok(Setting { object: found.object.path(), property: found.name, old, new, readable, is_override, edit })
    })
}

fn holds(property: Option<Property<'_>>, value: &Value) -> bool {
    match (property.map(Property::shape), value) {
        (Some(Shape::Text(text)), Value::Text(wanted)) => text == wanted,
        // An override of None leaves no trace of being a reference where the prefab has no such value.
        (Some(Shape::Text("")), Value::Reference(wanted)) => wanted.is_null(),
        (Some(Shape::Reference(held)), Value::Object(id)) => held.local() == Some(*id),
        (Some(Shape::Reference(held)), Value::Reference(wanted)) if wanted.is_null() => held == Reference::Null,
        (Some(Shape::Reference(held)), Value::Reference(wanted)) => {
            held.asset().is_some() && held.asset() == wanted.asset().map(|asset| (asset, wanted.object()))
        }
        _ => false,
    }
}

/// The file in which `object` has these values. Each path leads to a scalar or reference.
pub(crate) fn assign(
    project: &Project,
    file: Version<'_>,
    object: Located<'_>,
    values: &[(PropertyPath, Value)],
) -> Attempt<Document> {
    Ok(assigned(project, file, object, values)?.document)
}

/// Like [`assign`], with what was resolved to check it.
pub(crate) fn assigned(
    project: &Project,
    file: Version<'_>,
    object: Located<'_>,
    values: &[(PropertyPath, Value)],
) -> Attempt<Edited> {
    let fields = object.object().properties().fields();
    let changed = changes(object, values)?;
    let (mut result, mut leaves) = (file.document.clone(), Vec::new());
    for (path, value) in &changed {
        leaves.push((path.clone(), value.leaf(project, file, &mut result)?));
    }
    write_leaves(project, file.resolved, &mut result, object, &leaves)?;
    let former = changed.iter().filter_map(|(path, _)| path.follow(fields.clone())?.reference()?.local());
    stubs::drop_unused(&mut result, former.filter_map(|id| file.resolved.written_id(id)))?;

    let result = Edited::new(project, file, result)?;
    result.require_sound(file.document, "nothing was written; check the value")?;
    require_held(result.resolved.as_deref().unwrap_or(file.resolved), object, values).map(|()| result)
}

/// What must be written so that `object` has these values.
fn changes(object: Located<'_>, values: &[(PropertyPath, Value)]) -> Attempt<Vec<(PropertyPath, Value)>> {
    let (id, fields) = (object.object().id(), object.object().properties().fields());
    let mut changed: Vec<_> =
        values.iter().filter(|(path, value)| !holds(path.follow(fields.clone()), value)).cloned().collect();
    for (path, value) in changed.clone() {
        let key = path.to_string();
        if matches!(&value, Value::Text(text) if addressables::is_name(&path) && addressables::rejects(text)) {
            return Err(refusal(addressables::REJECTION, "choose another name").into());
        }
        if schema_of(object).is_sibling_index(&key) || (key == field::SCRIPT && id.instance().is_some()) {
            return Err(naming::structural(&key).into());
        }
        // Were only one part overridden, a change to the prefab would make nonsense of the rotation.
        let Some((whole, rotation)) = paths::rotation_at(schema_of(object), &path, fields.clone()) else { continue };
        for part in rotation.children() {
            let path = paths::below(&whole, Step::Key(part.key().unwrap_or_default().into(), 0));
            if changed.iter().all(|(other, _)| *other != path) {
                changed.push((path, Value::Text(part.text().unwrap_or_default().into())));
            }
        }
    }
    Ok(changed)
}

fn write_leaves(
    project: &Project,
    resolved: &Resolved,
    result: &mut Document,
    object: Located<'_>,
    leaves: &[(PropertyPath, Leaf)],
) -> Attempt {
    let id = object.object().id();
    let Some(written) = result.object(id.object()).filter(|_| id.instance().is_none()) else {
        return leaves.iter().try_for_each(|(path, leaf)| {
            overrides::write_value(project, result, resolved, object, &overrides::path_of(object, path), leaf)
        });
    };
    let tree = written.parse()?;
    let splices: Vec<_> =
        leaves.iter().filter_map(|(path, leaf)| leaf.write(path.follow(tree.root().children())?)).collect();
    apply(result, splices)
}

fn require_held(after: &Resolved, object: Located<'_>, values: &[(PropertyPath, Value)]) -> Attempt {
    let held =
        |path: &PropertyPath| path.follow(after.scene().get(object.object().id())?.object().properties().fields());
    let Some((path, _)) = values.iter().find(|(path, value)| !holds(held(path), value)) else { return Ok(()) };
    let cause = format!("`{path}` of `{}` would not have that value afterwards", object.path());
    Err(refusal(cause, "nothing was written; change it in the prefab itself, or in Unity").into())
}

fn describe(project: &Project, resolved: &Resolved, value: Property<'_>) -> String {
    match value.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(Reference::Local(id)) => {
            resolved.scene().get(id).map_or_else(|| format!("&{}", resolved.display_id(id)), Located::path)
        }
        Shape::Reference(Reference::Asset(guid, object)) => match project.asset(guid) {
            Some(asset) => {
                let inner = project.target_names().inner_name(guid, object);
                asset.path() + &inner.map_or(String::new(), |name| format!(":{name}"))
            }
            None => format!("{guid}:&{object}"),
        },
        Shape::Reference(_) => "None".into(),
        shape => {
            let key = |part: Property<'_>| part.key().map_or(String::new(), |key| format!("{key}: "));
            let parts: Vec<_> = value.children().map(|part| key(part) + &describe(project, resolved, part)).collect();
            if shape == Shape::List { format!("[{}]", parts.join(", ")) } else { format!("{{{}}}", parts.join(", ")) }
        }
    }
}
