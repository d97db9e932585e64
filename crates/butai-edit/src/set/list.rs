//! Setting a list as a whole, and changing its length. As in the Inspector, a new item is a copy of the last.

use butai_project::{Asset, Project};
use butai_scene::{Located, Property, PropertyPath, Shape, Step};
use butai_unity::FileRef;
use butai_unity::objects::events;
use butai_unity::schema::defaults::{self, Defaults};
use butai_unity::schema::{Declared, Meaning, Source};

use super::data::{self, Data};
use super::{Options, Value, assigned, read_typed, typed};
use crate::Version;
use crate::edit::naming::{self, Found, schema_of};
use crate::edit::{Attempt, Edited, paths, refusal};

/// A mistyped length must not fill the disk.
const MOST_ITEMS: usize = 100_000;

/// The list whose length `property` names.
pub fn of_length(property: &str) -> Option<&str> {
    [".Array.size", ".size", ".length", ".Length", ".Count"].iter().find_map(|end| property.strip_suffix(end))
}

/// The items of `[a, (1, 2), "c, d"]`.
pub(super) fn typed_items(typed: &str) -> Option<Vec<String>> {
    let inner = typed.trim().strip_prefix('[')?.strip_suffix(']')?;
    let (mut items, mut depth, mut is_quoted) = (vec![String::new()], 0usize, false);
    let mut letters = inner.chars();
    while let Some(letter) = letters.next() {
        let item = items.last_mut()?;
        match letter {
            '\\' if is_quoted => item.extend([letter].into_iter().chain(letters.next())),
            ',' if depth == 0 && !is_quoted => items.push(String::new()),
            _ => {
                is_quoted ^= letter == '"';
                depth = match letter {
                    '(' | '[' | '{' if !is_quoted => depth + 1,
                    ')' | ']' | '}' if !is_quoted => depth.saturating_sub(1),
                    _ => depth,
                };
                item.push(letter);
            }
        }
    }
    let bare = |item: &String| match item.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => quoted.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\"),
        None => item.trim().into(),
    };
    Some(items.iter().filter(|_| !inner.trim().is_empty()).map(bare).collect())
}

/// A list of numbers that is written in hex, if `value` is one.
fn hex_list(project: &Project, found: &Found<'_>) -> Option<(Declared, Vec<i128>)> {
    let declared = project.script_schema(found.object.object().properties()).declared(&found.path.to_string())?;
    let items = declared.hex_items(found.value.text()?)?;
    Some((declared, items))
}

fn with_hex(
    project: &Project,
    file: Version<'_>,
    found: &Found<'_>,
    declared: &Declared,
    items: &[i128],
) -> Attempt<Edited> {
    assigned(project, file, found.object, &[(found.path.clone(), Value::Text(declared.hex(items).unwrap_or_default()))])
}

/// The items of a list that may be changed.
fn items(project: &Project, file: Version<'_>, object: Located<'_>, path: &PropertyPath) -> Attempt<Vec<Data>> {
    let Some(list) = path.follow(object.object().properties().fields()).filter(|list| list.shape() == Shape::List)
    else {
        let hint = "a list of whole numbers is written as one text, which only its script can explain";
        return Err(refusal(format!("`{path}` is not known to be a list"), hint).into());
    };
    if matches!(schema_of(object).meaning(&path.to_string()), Some(Meaning::Link(_))) {
        return Err(naming::structural(&path.to_string()).into());
    }
    Ok(list.children().map(|item| Data::of(project, file, item)).collect())
}

/// The first item of an empty list: the script's, the engine's, or one that another object of the class has there.
fn first_item(project: &Project, file: Version<'_>, object: Located<'_>, path: &PropertyPath) -> Attempt<Data> {
    let (own, spelt) = (object.object(), path.to_string());
    let code = project.script_schema(own.properties());
    let listener = || Defaults::listener(defaults::version_of(file.document, "", project.editor())).into();
    let known = code.new_item(&spelt).or_else(|| events::is_listener_list(&spelt).then(listener));
    let reference =
        || typed::holds_references(schema_of(object), path).then_some(Data::Leaf(Value::Reference(FileRef::NULL)));
    let alike =
        file.resolved.scene().objects().map(Located::object).filter(|other| other.object_type() == own.object_type());
    let example = || {
        let item = alike.into_iter().find_map(|other| path.follow(other.properties().fields())?.children().next());
        item.map(|item: Property<'_>| Data::of(project, file, item))
    };
    let unknown =
        || refusal(format!("`{path}` is empty, and what its items look like is not known"), "add the first in Unity");
    Ok(known.map(|value| Data::new(&value)).or_else(reference).or_else(example).ok_or_else(unknown)?)
}

fn with_length(
    project: &Project,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    length: usize,
) -> Attempt<Edited> {
    let mut items = items(project, file, object, path)?;
    if length > items.len() {
        let last = items.last().cloned().map_or_else(|| first_item(project, file, object, path), Ok)?;
        items.resize(length, last);
    }
    items.truncate(length);
    data::assigned(project, file, object, path, Data::List(items))
}

pub(super) fn resized(project: &Project, file: Version<'_>, found: &Found<'_>, typed: &str) -> Attempt<Edited> {
    let length = typed.parse().ok().filter(|&length| length <= MOST_ITEMS);
    let length = length
        .ok_or_else(|| refusal(format!("`{typed}` is no length"), format!("give a number from 0 to {MOST_ITEMS}")))?;
    let Some((declared, mut items)) = hex_list(project, found) else {
        return with_length(project, file, found.object, &found.path, length);
    };
    items.resize(length, items.last().copied().unwrap_or(0));
    with_hex(project, file, found, &declared, &items)
}

/// The file in which the list has one more item at its end.
pub(crate) fn with_item(project: &Project, file: Version<'_>, list: &Found<'_>) -> Attempt<Edited> {
    let length = hex_list(project, list).map_or(list.value.children().count(), |(_, items)| items.len());
    resized(project, file, list, &(length + 1).to_string())
}

/// The file in which the list has lost one item, and those after it have moved up.
pub(crate) fn without_item(project: &Project, file: Version<'_>, list: &Found<'_>, index: usize) -> Attempt<Edited> {
    let past_the_end =
        |length| Err(refusal(format!("`{}` has no item {index}", list.name), format!("it has {length}")).into());
    if let Some((declared, mut items)) = hex_list(project, list) {
        if index >= items.len() {
            return past_the_end(items.len());
        }
        items.remove(index);
        return with_hex(project, file, list, &declared, &items);
    }
    let (mut items, id) = (items(project, file, list.object, &list.path)?, list.object.object().id());
    if index >= items.len() {
        return past_the_end(items.len());
    }
    items.remove(index);
    let Some(written) = file.document.object(id.object()).filter(|_| id.instance().is_none()) else {
        return data::assigned(project, file, list.object, &list.path, Data::List(items));
    };
    // The other items keep their bytes, whatever their shapes.
    let (tree, mut result) = (written.parse()?, file.document.clone());
    result.apply(list.path.follow(tree.root().children()).map(|field| field.remove(index)).transpose()?)?;
    data::finish(project, file, result, &[(id, list.path.clone(), Data::List(items))])
}

pub(super) fn assign_items(
    asset: Asset<'_>,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    typed: &[String],
    options: &Options,
    notes: &mut Vec<String>,
) -> Attempt<Edited> {
    let project = asset.project();
    let sized = with_length(project, file, object, path, typed.len())?;
    let now = Version::new(&sized.document, sized.resolved.as_deref().unwrap_or(file.resolved));
    let (object, mut values) = (now.resolved.scene().get(object.object().id()).unwrap_or(object), Vec::new());
    for (at, item) in typed.iter().enumerate() {
        values.extend(read_typed(asset, now, object, &paths::below(path, Step::Index(at)), item, options, notes)?);
    }
    Edited::new(project, file, assigned(project, now, object, &values)?.document)
}
