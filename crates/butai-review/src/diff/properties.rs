//! Putting the edits of one object into words.

use butai_scene::{Edit, ObjectType, Properties, Property, Shape, Step};
use butai_unity::noise::{Presence, Rules, Site, Versions};
use butai_unity::objects::graph::is_told_by_graph;
use butai_unity::objects::phrases::{Phrase, short_path};
use butai_unity::schema::{Rows, Schema, field};

use super::naming::Names;
use super::phrasing::Phrasing;
use super::readable::Reader;
use super::trail::{Level, Spelling, Trail};
use super::{Difference, Kind, Noise};
use crate::words::count;

/// Past this many moved items, a list is said to be reordered as a whole.
const MOST_MOVES: usize = 3;

/// The object that is edited.
pub(super) struct Edited<'a> {
    /// Its names, which every change starts from.
    pub subject: Difference,
    pub class: &'a str,
    pub type_name: &'a str,
    /// Whether it is a node, whose name is no mere property.
    pub is_node: bool,
    /// Whether it has another class or script, so that new fields are no upgrade.
    pub is_retyped: bool,
    pub names: [Names<'a>; 2],
    pub readers: [Reader<'a>; 2],
    /// Both sides of the object, where the scenes have them.
    pub versions: Option<Versions<'a>>,
}

/// The steps to the map or list whose entry an edit concerns.
fn container(edit: &Edit) -> &[Step] {
    let steps = edit.path().steps();
    &steps[..steps.len().saturating_sub(usize::from(matches!(edit, Edit::Set(..))))]
}

impl<'a> Edited<'a> {
    /// For an object of which only the type is known, if that is.
    pub fn new(subject: Difference, object_type: Option<&'a ObjectType>, names: [Names<'a>; 2]) -> Self {
        let (class, type_name) = object_type.map_or(("", ""), |known| (known.class(), known.name()));
        let readers = [0, 1].map(|side| Reader::new(names[side], names[1 - side].world, class, type_name));
        Self { subject, class, type_name, is_node: false, is_retyped: false, names, readers, versions: None }
    }

    /// `new` is what the edits lead to.
    pub fn describe(&self, new: &Properties, edits: &[&Edit], out: &mut Vec<Difference>) {
        let is_version = |step: &Step| matches!(step, Step::Key(key, _) if key == field::VERSION);
        let is_new_version = edits.iter().any(|edit| edit.path().steps().last().is_some_and(is_version));
        let (mut trail, mut phrasing) = (Trail::new(new), Phrasing::new(self, out.len()));
        for group in edits.chunk_by(|a, b| container(a) == container(b)) {
            if trail.enter(container(group[0])).is_none() {
                continue;
            }
            phrasing.enter(&trail, group, out);
            let level = trail.innermost();
            if let Some(whole) = self.vector(level, group) {
                out.push(whole);
                continue;
            }
            let is_plain = |item: Property<'_>| level.is_list && level.row_key(item).is_none();
            let adjoin = |a: &&Edit, b: &&Edit| match (a, b) {
                (Edit::Insert(_, first, a), Edit::Insert(_, second, b))
                | (Edit::Remove(_, second, b), Edit::Remove(_, first, a)) => {
                    first + 1 == *second && is_plain(a.get()) && is_plain(b.get())
                }
                _ => false,
            };
            for run in group.chunk_by(adjoin) {
                match run[0] {
                    Edit::Set(path, old, new) => {
                        let found = path.steps().last().and_then(|step| level.take(step));
                        out.extend(found.map(|(_, path)| self.set(path, old.get(), new.get())));
                    }
                    Edit::Reorder(_, moves) => self.reorder(level, moves, group, out),
                    _ => out.extend(self.one_sided(level, run, is_new_version)),
                }
            }
        }
        phrasing.finish(out);
    }

    pub fn rules(&self) -> Rules<'a> {
        self.names[1].world.rules()
    }

    pub fn site<'s>(&'s self, path: &'s Spelling) -> Site<'s> {
        Site { class: self.class, type_name: self.type_name, path: &path.keyed }
    }

    pub fn at(&self, kind: Kind, path: Spelling) -> Difference {
        let (noise, label) = (self.noise_at(&path), Some(short_path(&path.keyed)).filter(|short| *short != path.keyed));
        let label = label.map(|short| butai_unity::values::join(&self.subject.component, &short));
        let (property, property_path) = (Some(path.keyed), Some(path.exact));
        Difference { kind, noise, label, property, property_path, ..self.subject.clone() }
    }

    /// Noise whatever the values are.
    pub fn noise_at(&self, path: &Spelling) -> Option<Noise> {
        self.rules().at(self.site(path)).or_else(|| self.versions?.noise(&path.exact))
    }

    fn set(&self, path: Spelling, old: Property<'_>, new: Property<'_>) -> Difference {
        let [before, after] = self.names;
        let rounding =
            old.text().zip(new.text()).and_then(|(old, new)| self.rules().changed(self.site(&path), old, new));
        let kind = if self.is_node && path.exact == field::NAME { Kind::Renamed } else { Kind::Changed };
        let spell = |is_exact| [before.value(old, is_exact), after.value(new, is_exact)];
        let [old_text, new_text] = Some(spell(false)).filter(|[a, b]| a != b).unwrap_or_else(|| spell(true));
        let mut friendly = [self.readers[0].value(&path.exact, old), self.readers[1].value(&path.exact, new)];
        if friendly[0] == friendly[1] && old.reference().is_some() {
            friendly = match [old, new].map(|value| value.reference()?.asset()) {
                [Some(old), Some(new)] if old.0 == new.0 => [old, new].map(|(_, id)| format!("{} &{id}", friendly[0])),
                _ => [old_text.clone(), new_text.clone()],
            };
        }
        let friendly = Some(friendly).filter(|[old, new]| old != new && (*old != old_text || *new != new_text));
        let (sort, base) = (after.sort(new).or(before.sort(old)), Difference { friendly, ..self.at(kind, path) });
        let detail = match (old.origin().is_override(), new.origin().is_override()) {
            (false, true) => Some("new override".into()),
            (true, false) => Some("override reverted".into()),
            _ => base.detail.clone(),
        };
        Difference { old: Some(old_text), new: Some(new_text), sort, detail, noise: rounding.or(base.noise), ..base }
    }

    /// `run` is one insertion or removal, or several of neighbouring items.
    fn one_sided(&self, level: &Level<'_>, run: &[&Edit], is_new_version: bool) -> Option<Difference> {
        let side = usize::from(matches!(run[0], Edit::Insert(..)));
        let items = run.iter().filter_map(|edit| match edit {
            Edit::Insert(_, at, value) | Edit::Remove(_, at, value) => Some((*at, value.get())),
            _ => None,
        });
        let mut items: Vec<_> = items.collect();
        items.sort_unstable_by_key(|(at, _)| *at);
        let (at, mut value) = *items.first()?;
        let mut path = if level.is_list { level.item(at, value) } else { level.path.key(value.key()?) };

        let is_override = !level.is_list && value.origin().is_override();
        let is_field = !level.is_list && !is_override && !self.is_retyped && value.field("first").is_none();
        let presence = [Presence::Lost, Presence::Gained][side];
        let upgrade = self.rules().one_sided(self.site(&path), value, presence, is_new_version).filter(|_| is_field);
        while let [only] = value.children().take(2).collect::<Vec<_>>()[..]
            && let Some(key) = only.key().filter(|_| is_override || path.keyed == level.path.keyed)
        {
            (path, value) = (path.key(key), only);
        }
        let kind = match side {
            _ if is_override => Kind::Changed,
            0 => Kind::Removed,
            _ => Kind::Added,
        };
        let (names, reader, values) = (self.names[side], &self.readers[side], items.iter().map(|(_, item)| *item));
        let (text, readable) = match items.len() {
            1 => (names.value(value, false), reader.value(&path.exact, value)),
            _ => (names.list(values.clone()), reader.list(&level.path.exact, values.clone())),
        };
        let mut change = self.at(kind, path);
        change.noise = change.noise.or(upgrade);
        if readable != text {
            change.friendly.insert(Default::default())[side] = readable;
        }
        *[&mut change.old, &mut change.new][side] = Some(text);
        change.label = self.curve_label(side, &level.path.exact, value).or(change.label);
        change.is_folded = values.clone().all(|item| self.only_lists(side, &level.path.exact, item));
        change.sort = names.sort(value);
        if items.len() > 1 || (value.shape() == Shape::List && value.children().nth(1).is_some()) {
            change.detail = Some(count(if items.len() > 1 { items.len() } else { value.children().count() }, "item"));
        }
        Some(change)
    }

    /// Whether an item of `list` only registers a part of a controller that came or went, and is told of itself.
    fn only_lists(&self, side: usize, list: &str, item: Property<'_>) -> bool {
        let part = || std::iter::once(item).chain(item.children()).find_map(|value| value.reference()?.local());
        let is_one_sided = |id| self.names[1 - side].resolved.is_some_and(|other| other.scene().get(id).is_none());
        is_told_by_graph(self.class, list)
            && part().is_some_and(|id| self.names[side].graph_part(id).is_some() && is_one_sided(id))
    }

    fn reorder(&self, level: &Level<'_>, moves: &[(usize, usize)], group: &[&Edit], out: &mut Vec<Difference>) {
        let is_table = !level.is_list || Schema::of(self.class).rows(&level.path.exact) == Some(Rows::Table);
        if is_table || moves.len() > MOST_MOVES {
            let whole = self.at(Kind::Reordered, level.path.clone());
            let noise = whole.noise.or(is_table.then_some(Noise::Upgrade));
            let detail = Some(format!("{} moved", count(moves.len(), if level.is_list { "item" } else { "field" })));
            return out.push(Difference { noise, detail, ..whole });
        }
        for &(mut from, mut to) in moves {
            // A reorder counts only the items that both sides have.
            for edit in group.iter().rev() {
                from += usize::from(matches!(edit, Edit::Remove(_, at, _) if *at <= from));
            }
            for edit in group {
                to += usize::from(matches!(edit, Edit::Insert(_, at, _) if *at <= to));
            }
            let item = level.entries.get(to).copied();
            let detail =
                item.and_then(|it| level.row_key(it).or(it.reference().map(|_| self.names[1].value(it, false))));
            let phrase =
                item.filter(|item| Phrase::of(*item).is_some() || is_told_by_graph(self.class, &level.path.exact));
            let aside = phrase.map(|item| self.readers[1].value(&level.path.exact, item));
            let (old, new) = (Some(from.to_string()), Some(to.to_string()));
            out.push(Difference { old, new, detail, aside, ..self.at(Kind::Reordered, level.path.clone()) });
        }
    }
}
