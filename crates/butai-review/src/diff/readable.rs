//! Values as the Inspector shows them: enums and layers by name, rotations as angles, listeners as calls.

use std::cell::RefCell;

use butai_project::{ScriptSchema, built_in_name};
use butai_scene::{AssetId, NodeId, Object, ObjectId, Properties, Property, Reference, Shape};
use butai_unity::objects::phrases::{Phrase, is_keyed_rotation};
use butai_unity::schema::{Declared, Schema, Source, engine_enum, field};
use butai_unity::values::join;
use butai_unity::{FileRef, Lookup, Resolved};
use foldhash::HashMap;

use super::naming::{MOST_SPELT, Names, World};
use super::vectors::{PARTS, angles};

/// Reads the values of one side of one object.
pub(crate) struct Reader<'a> {
    names: Names<'a>,
    /// That of the other side, which may know an asset that this one lacks.
    other: &'a World<'a>,
    class: &'a str,
    type_name: &'a str,
    object: Option<&'a Properties>,
    code: Option<ScriptSchema<'a>>,
    /// By path, with every position as 0, so that a long list asks the code once.
    declared: RefCell<HashMap<String, Option<Declared>>>,
}

impl<'a> Reader<'a> {
    pub fn new(names: Names<'a>, other: &'a World<'a>, class: &'a str, type_name: &'a str) -> Self {
        Self { names, other, class, type_name, object: None, code: None, declared: RefCell::default() }
    }

    pub fn of(names: Names<'a>, other: &'a World<'a>, object: &'a Object) -> Self {
        let mut reader = Self::new(names, other, object.object_type().class(), object.object_type().name());
        reader.follow_code_of(object);
        reader
    }

    /// Takes the names of enums from the object's script, if it has one.
    pub fn follow_code_of(&mut self, object: &'a Object) {
        let project = self.names.world.project.filter(|_| object.object_type().script().is_some());
        self.object = Some(object.properties());
        self.code = project.map(|project| project.script_schema(object.properties()));
    }

    pub fn phrase(&self, value: Property<'_>) -> Option<Phrase> {
        Phrase::within(value, self.object)
    }

    /// The value at `path`, on one line.
    pub fn value(&self, path: &str, value: Property<'_>) -> String {
        match value.shape() {
            Shape::Text(text) => self.named(path, text).unwrap_or_else(|| text.into()),
            Shape::Reference(reference) => self.reference(reference),
            Shape::List => self.list(path, value.children()),
            _ if let Some(phrase) = self.phrase(value) => {
                phrase.spell(value, &|key, part| self.quoted(&join(path, key), part))
            }
            _ => self.vector(path, value).unwrap_or_else(|| {
                let entries = value.children().filter(|entry| entry.key() != Some(field::VERSION));
                let keyed = entries.filter_map(|entry| Some((entry.key()?, entry)));
                spell(['{', '}'], keyed.map(|(key, entry)| format!("{key}: {}", self.quoted(&join(path, key), entry))))
            }),
        }
    }

    /// The same among other words, where a text needs quotes to show its ends.
    pub fn quoted(&self, path: &str, value: Property<'_>) -> String {
        let read = self.value(path, value);
        let is_open = value.text() == Some(&read) && (read.is_empty() || read.contains([' ', ',', '\n']));
        if is_open { format!("\"{read}\"") } else { read }
    }

    pub fn list<'v>(&self, path: &str, items: impl Iterator<Item = Property<'v>>) -> String {
        spell(['[', ']'], items.enumerate().map(|(at, item)| self.quoted(&format!("{path}[{at}]"), item)))
    }

    /// The name of a number, or the items in a run of hex digits.
    pub fn named(&self, path: &str, text: &str) -> Option<String> {
        // Nothing else has another reading, so other changes need no code.
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
            return None;
        }
        let in_code = self.code.and_then(|code| {
            let mut known = self.declared.borrow_mut();
            let declared = known.entry(at_first_items(path)).or_insert_with_key(|path| code.declared(path));
            Some(declared.as_ref()?.readable(text))
        });
        in_code.unwrap_or_else(|| engine_enum(self.type_name, path, || self.names.world.layers())?.readable(text))
    }

    fn vector(&self, path: &str, value: Property<'_>) -> Option<String> {
        let parts: Vec<_> = value.children().take(5).map(|part| part.key().zip(part.text())).collect::<Option<_>>()?;
        let (keys, texts): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let is_vector = keys.len() > 1 && PARTS.chunks(4).any(|whole| whole.starts_with(&keys));
        self.rotation(path, &keys, &texts).or_else(|| is_vector.then(|| format!("({})", texts.join(", "))))
    }

    /// The angles, if these are the parts of a rotation.
    pub fn rotation(&self, path: &str, keys: &[&str], texts: &[&str]) -> Option<String> {
        // Overrides have `w` first.
        let (keys, texts) = match keys {
            ["w", "x", "y", "z"] => (&PARTS[..4], &[&texts[1..], &texts[..1]].concat()[..]),
            _ => (keys, texts),
        };
        let is_rotation = keys == &PARTS[..4] && (Schema::of(self.class).is_rotation(path) || is_keyed_rotation(path));
        let parts: Vec<f64> = texts.iter().filter(|_| is_rotation).filter_map(|text| text.parse().ok()).collect();
        let is_unit = (parts.iter().map(|part| part * part).sum::<f64>() - 1.0).abs() < 0.01;
        Some(angles(parts.try_into().ok().filter(|_| is_unit)?))
    }

    pub fn reference(&self, reference: Reference) -> String {
        match reference {
            Reference::Local(id) if let Some(part) = self.names.graph_part(id) => part.name.clone(),
            Reference::Local(id) => {
                let is_gone = |file: &Resolved| {
                    let lookup =
                        id.instance().map_or_else(|| file.lookup(id.object()), |at| file.lookup_in(at, id.object()));
                    file.scene().get(id).is_none() && matches!(lookup, Lookup::Gone)
                };
                self.names.local(id) + if self.names.resolved.is_some_and(is_gone) { " (missing)" } else { "" }
            }
            Reference::Asset(guid, object) => self.asset(guid, object),
            _ => "None".into(),
        }
    }

    /// A reference as the file spells it.
    pub fn written(&self, target: FileRef) -> String {
        let local = target.local_target().map(|id| {
            let found = self.names.resolved.and_then(|file| file.lookup(id).found());
            Reference::Local(found.map_or(NodeId::own(id), |found| found.object().id()))
        });
        self.reference(
            target.asset().map(|asset| Reference::Asset(asset, target.object())).or(local).unwrap_or(Reference::Null),
        )
    }

    fn asset(&self, guid: AssetId, object: ObjectId) -> String {
        let world = self.names.world;
        let has = |world: &World<'_>| world.project.is_some_and(|project| project.asset(guid).is_some());
        match built_in_name(object).filter(|_| guid.is_built_in()) {
            Some(name) => format!("built-in {name}"),
            None if world.targets.as_ref().is_some_and(|targets| targets.is_gone(guid, object)) => {
                format!("&{object} (missing) in {}", world.asset_name(guid, object))
            }
            None if world.project.is_none() || has(world) || guid.is_built_in() => world.asset_name(guid, object),
            None if has(self.other) => format!("{} (missing)", self.other.asset_name(guid, object)),
            None if butai_unity::package_asset(guid).is_some() => world.asset_name(guid, object),
            // A package that is not on disk may have it.
            None => format!("{guid} (missing from the project)"),
        }
    }
}

/// A managed object's position says which class it has, so it stays.
fn at_first_items(path: &str) -> String {
    let kept = if path.starts_with(field::MANAGED_TABLE) { path.find(']').map_or(0, |end| end + 1) } else { 0 };
    let parts =
        path[kept..].split('[').map(|part| part.split_once(']').map_or(part.into(), |(_, rest)| format!("[0]{rest}")));
    path[..kept].to_owned() + &parts.collect::<String>()
}

fn spell([open, close]: [char; 2], parts: impl Iterator<Item = String>) -> String {
    let mut text = String::from(open);
    for (at, part) in parts.enumerate() {
        text += if at > 0 { ", " } else { "" };
        if text.len() > MOST_SPELT {
            text.push('…');
            break;
        }
        text += &part;
    }
    text.push(close);
    text
}
