//! Editing packed properties: what an edit touches is unpacked, and the whole is packed again.

use super::Edit;
use crate::{Properties, PropertiesBuilder, Property, PropertyPath, Shape, Step};

struct Entry<'a> {
    value: Property<'a>,
    /// What a map or list holds now, once it has been opened.
    opened: Option<Vec<Entry<'a>>>,
}

/// An object's fields while they are edited.
pub(super) struct Unpacked<'a> {
    before: &'a Properties,
    fields: Vec<Entry<'a>>,
}

const OTHER_VALUE: &str = "holds another value than the patch expects";
const NO_SUCH_PLACE: &str = "has no such property";

impl<'a> Entry<'a> {
    fn new(value: Property<'a>) -> Self {
        Self { value, opened: None }
    }

    fn holds(&self, value: Property<'_>) -> bool {
        let Some(entries) = &self.opened else { return self.value == value };
        let mut others = value.children();
        let is_next =
            |it: &Self| others.next().is_some_and(|other| it.key() == other.key().unwrap_or("") && it.holds(other));
        self.value.shape() == value.shape() && entries.iter().all(is_next) && others.next().is_none()
    }

    fn key(&self) -> &'a str {
        self.value.key().unwrap_or("")
    }

    fn pack(&self, builder: &mut PropertiesBuilder) {
        let Some(entries) = &self.opened else { return builder.copy(self.key(), self.value) };
        let origin = self.value.origin();
        builder.set_origin(&origin.shared_file(), origin.is_override());
        match self.value.shape() {
            Shape::List => builder.open_list(self.key(), origin.line()),
            _ => builder.open_map(self.key(), origin.line()),
        }
        entries.iter().for_each(|entry| entry.pack(builder));
        builder.close();
    }
}

impl<'a> Unpacked<'a> {
    pub fn new(before: &'a Properties) -> Self {
        Self { before, fields: before.fields().map(Entry::new).collect() }
    }

    pub fn apply(&mut self, edit: &'a Edit) -> Result<(), &'static str> {
        match edit {
            Edit::Set(path, old, new) => {
                let (last, parents) = path.steps().split_last().ok_or(NO_SUCH_PLACE)?;
                let entry = take(self.entries(parents).ok_or(NO_SUCH_PLACE)?, last).ok_or(NO_SUCH_PLACE)?;
                if !entry.holds(old.get()) || entry.key() != new.get().key().unwrap_or("") {
                    return Err(OTHER_VALUE);
                }
                *entry = Entry::new(new.get());
            }
            Edit::Insert(path, at, value) => self.at_least(path, *at)?.insert(*at, Entry::new(value.get())),
            Edit::Remove(path, at, value) => {
                let gone = self.at_least(path, at.saturating_add(1))?.remove(*at);
                if !gone.holds(value.get()) || Some(gone.key()) != value.get().key() {
                    return Err(OTHER_VALUE);
                }
            }
            Edit::Reorder(path, moves) => reorder(self.at_least(path, 0)?, moves).ok_or(NO_SUCH_PLACE)?,
        }
        Ok(())
    }

    pub fn pack(&self) -> Properties {
        let origin = self.before.origin();
        let mut builder = PropertiesBuilder::new(origin.shared_file());
        builder.start(origin.line());
        self.fields.iter().for_each(|field| field.pack(&mut builder));
        builder.finish()
    }

    fn at_least(&mut self, path: &PropertyPath, length: usize) -> Result<&mut Vec<Entry<'a>>, &'static str> {
        self.entries(path.steps()).filter(|entries| entries.len() >= length).ok_or(NO_SUCH_PLACE)
    }

    fn entries(&mut self, steps: &[Step]) -> Option<&mut Vec<Entry<'a>>> {
        steps.iter().try_fold(&mut self.fields, |entries, step| {
            let Entry { value, opened } = take(entries, step)?;
            let is_container = matches!(value.shape(), Shape::Map | Shape::List);
            is_container.then(|| opened.get_or_insert_with(|| value.children().map(Entry::new).collect()))
        })
    }
}

fn take<'e, 'a>(entries: &'e mut [Entry<'a>], step: &Step) -> Option<&'e mut Entry<'a>> {
    match step {
        Step::Key(key, nth) => entries.iter_mut().filter(|it| it.key() == key).nth(*nth),
        Step::Index(index) => entries.get_mut(*index),
    }
}

fn reorder<T>(entries: &mut Vec<T>, moves: &[(usize, usize)]) -> Option<()> {
    let mut before: Vec<_> = entries.drain(..).map(Some).collect();
    let mut after: Vec<_> = before.iter().map(|_| None).collect();
    for &(from, to) in moves {
        after.get_mut(to).filter(|slot| slot.is_none())?.replace(before.get_mut(from)?.take()?);
    }
    let mut others = before.into_iter().flatten();
    entries.extend(after.into_iter().filter_map(|moved| moved.or_else(|| others.next())));
    Some(())
}
