//! Choosing the values of a new object that someone has set.

use std::sync::Arc;

use butai_scene::{Located, Properties, Property, Reference, Shape};
use butai_unity::noise::{Rules, Site, is_worked_out};
use butai_unity::objects::graph::is_told_by_graph;
use butai_unity::objects::phrases::{Phrase, curve_name, is_curve_list, short_path};
use butai_unity::objects::{LAYER, SLOT_TEXTURE};
use butai_unity::schema::defaults::Defaults;
use butai_unity::schema::{Meaning, Schema, Usual, field, is_blank};
use butai_unity::values::join;

use super::super::materials;
use super::super::readable::Reader;
use super::super::vectors::PARTS;
use super::Content;
use crate::words::count;

/// The most values that one object lists.
const MOST_VALUES: usize = 200;
/// The most bytes of one value.
const LONGEST: usize = 1000;

pub(super) struct Values<'a> {
    pub object: Located<'a>,
    pub reader: Reader<'a>,
    pub rules: Rules<'a>,
    pub usual: Arc<Usual>,
    /// For an object of an instance, the file whose overrides are listed.
    pub overrider: Option<&'a str>,
}

#[derive(Default)]
struct Listed {
    content: Content,
    /// The blank values that are left out although their first value is not known.
    blanks: usize,
    more: usize,
}

impl Listed {
    fn push(&mut self, name: String, mut value: String) {
        if self.content.values.len() >= MOST_VALUES {
            return self.more += 1;
        }
        if value.len() > LONGEST {
            value.replace_range(value.floor_char_boundary(LONGEST).., "…");
        }
        self.content.values.push((name, value));
    }
}

fn is_vector(value: Property<'_>) -> bool {
    value.children().all(|part| part.key().is_some_and(|key| PARTS.contains(&key)))
}

impl Values<'_> {
    fn class(&self) -> &str {
        self.object.object().object_type().class()
    }

    /// Whether it is a script of which Unity's tables know nothing.
    fn is_foreign(&self) -> bool {
        let name = self.object.object().object_type().name();
        let is_packaged = |(script, _)| butai_unity::package_asset(script).is_some();
        let is_listed = Defaults::named(name).is_some() || name == "TextMeshPro";
        self.object.object().object_type().script().is_some_and(|script| !(is_listed && is_packaged(script)))
    }

    /// `original` is the object in its prefab.
    pub fn list(&self, original: Option<&Properties>) -> Content {
        let (own, mut listed) = (self.object.object().properties(), Listed::default());
        let modern = (self.class() == "Material").then(|| materials::modernised(own));
        for value in modern.as_ref().unwrap_or(own).fields() {
            let key = value.key().unwrap_or_default();
            let parent = self.object.node().and_then(|node| node.parent()).filter(|_| self.overrider.is_none());
            match key {
                field::NAME | field::SCRIPT | field::HIDE_FLAGS => {}
                _ if is_told_by_graph(self.class(), key) => {}
                // A new object takes the layer of its parent.
                LAYER if let Some(outer) = parent.and_then(|parent| parent.object().properties().field(key)) => {
                    if outer != value {
                        listed.push(key.into(), self.reader.value(key, value));
                    }
                }
                field::TILE_CELLS if self.class() == "Tilemap" => {
                    listed.push(key.into(), count(value.children().count(), "cell"))
                }
                _ if self.class() == "Tilemap" && field::TILE_TABLES.iter().any(|table| table[1] == key) => {
                    let tiles =
                        value.children().filter_map(|row| row.field(field::TILE_DATA)).filter(|tile| !is_blank(*tile));
                    if key == field::TILE_TABLES[0][1] && !is_blank(value) {
                        listed.push("tiles".into(), self.reader.list(key, tiles));
                    }
                }
                _ => self.walk(key, value, original.and_then(|original| original.field(key)), &mut listed),
            }
        }
        let Listed { mut content, blanks, more } = listed;
        content.remarks.extend((more > 0).then(|| count(more, "more value")));
        content.remarks.extend(
            (blanks > 0 && self.is_foreign() && !content.is_empty()).then(|| format!("{blanks} more at 0 or empty")),
        );
        content
    }

    fn is_left_out(&self, path: &str, value: Property<'_>) -> bool {
        let site = Site { class: self.class(), type_name: self.object.object().object_type().name(), path };
        let is_driven = |axis| is_worked_out(self.object, &join(path, axis));
        let is_off = |switch| {
            is_blank(switch) && self.overrider.is_none() && self.usual.has(&join(path, "enabled"), switch).is_none()
        };
        let is_flat = value.field("z").is_none_or(|z| is_blank(z) || is_driven("z"));
        self.rules.at(site).is_some()
            || matches!(site.schema().meaning(path), Some(Meaning::Header | Meaning::Version))
            || is_worked_out(self.object, path)
            || (site.class == "RectTransform" && is_driven("x") && is_driven("y") && is_flat)
            // The values of a module that is switched off do nothing.
            || (site.class == "ParticleSystem" && value.field("enabled").is_some_and(is_off))
    }

    fn is_overridden(&self, file: &str, value: Property<'_>, original: Option<Property<'_>>) -> bool {
        match value.shape() {
            Shape::Text(_) | Shape::Reference(_) => {
                let is_same = |original: Property<'_>| {
                    original == value || original.number().is_some_and(|it| value.number() == Some(it))
                };
                value.origin().is_override() && value.origin().file() == file && !original.is_some_and(is_same)
            }
            shape => {
                let mut originals = original.into_iter().flat_map(Property::children);
                let mut counterpart = |part: Property<'_>| match part.key() {
                    Some(key) => original?.field(key),
                    None => originals.next(),
                };
                value.children().any(|part| self.is_overridden(file, part, counterpart(part)))
                    || (shape == Shape::List && originals.next().is_some())
            }
        }
    }

    fn walk(&self, path: &str, value: Property<'_>, original: Option<Property<'_>>, listed: &mut Listed) {
        let usual = match self.overrider {
            Some(file) => Some(!self.is_overridden(file, value, original)),
            None => self.usual.has(path, Phrase::constant(value).unwrap_or(value)),
        };
        if value.reference() == Some(Reference::Null) && self.overrider.is_none() {
            let is_marked = self.is_foreign() || Schema::of(self.class()).is_needed(path);
            return listed
                .content
                .unset
                .extend((is_marked && !self.is_left_out(path, value)).then(|| short_path(path)));
        }
        let phrase = Phrase::of(value);
        let is_struct = value.shape() == Shape::Map && phrase.is_none() && !is_vector(value);
        // A script's struct may be as its code made it, and still have references that need setting.
        if (usual == Some(true) && !(is_struct && self.overrider.is_none())) || self.is_left_out(path, value) {
            return;
        }
        let is_idle = match phrase {
            Some(Phrase::TextureSlot) => value.field(SLOT_TEXTURE).is_some_and(is_blank),
            Some(Phrase::Event) => self.reader.value(path, value) == "[]",
            _ => false,
        };
        let first = value.children().next();
        match value.shape() {
            _ if is_idle && self.overrider.is_none() => {}
            _ if is_struct => value.children().for_each(|part| {
                let key = part.key().unwrap_or_default();
                self.walk(&join(path, key), part, original.and_then(|original| original.field(key)), listed);
            }),
            Shape::List if self.class() == "Material" && first.is_some_and(|row| row.shape() == Shape::Map) => {
                let rows = value.children().flat_map(Property::children);
                rows.for_each(|row| self.walk(&join(path, row.key().unwrap_or_default()), row, None, listed));
            }
            Shape::List if self.class() == "AnimationClip" && is_curve_list(path) => value.children().for_each(|row| {
                let name = curve_name(path, row, &|key, part| self.reader.value(key, part));
                listed.push(format!("curve {name}"), self.reader.value(path, row));
            }),
            Shape::List if first.is_some_and(|item| item.shape() == Shape::Map && !is_vector(item)) => {
                let mut originals = original.into_iter().flat_map(Property::children);
                for (at, item) in value.children().enumerate() {
                    let (path, original) = (format!("{path}[{at}]"), originals.next());
                    match Phrase::of(item) {
                        _ if listed.content.values.len() >= MOST_VALUES => listed.more += 1,
                        Some(_) if self.overrider.is_none() => {
                            listed.push(path.clone(), self.reader.value(&path, item))
                        }
                        _ => self.walk(&path, item, original, listed),
                    }
                }
                listed
                    .content
                    .remarks
                    .extend(originals.next().map(|_| format!("{path} cut to {}", value.children().count())));
            }
            _ if usual.is_none() && is_blank(Phrase::constant(value).unwrap_or(value)) => listed.blanks += 1,
            _ => {
                let name =
                    path.strip_prefix(field::MATERIAL_TABLES).and_then(|rest| rest.rsplit('.').next()).unwrap_or(path);
                listed.push(short_path(name), self.reader.quoted(path, value));
            }
        }
    }
}
