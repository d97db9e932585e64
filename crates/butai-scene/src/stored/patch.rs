//! Writing and reading patches.

use super::decode::{Tables, decode};
use super::encode::Encoder;
use super::numbers::{Reader, UNKNOWN_TAG, Writer};
use super::{DecodeError, MOST_LEVELS, PATCH_MAGIC, Read};
use crate::{Change, Edit, Holder, Patch, Place, PropertyPath, Step, Value};

const ADD: u8 = 0;
const REMOVE: u8 = 1;
const MOVE: u8 = 2;
const SET_TYPE: u8 = 3;
const SET_INSTANCE: u8 = 4;
const SET: u8 = 5;
const INSERT_ENTRY: u8 = 6;
const REMOVE_ENTRY: u8 = 7;
const REORDER: u8 = 8;

const ROOTS: u8 = 0;
const CHILDREN: u8 = 1;
const COMPONENTS: u8 = 2;
const LOOSE: u8 = 3;

impl Patch {
    /// The patch as bytes, with the promises of [`Scene::encode`](crate::Scene::encode).
    pub fn encode(&self) -> Vec<u8> {
        let (mut encoder, mut out) = (Encoder::default(), Writer::default());
        out.size(self.changes().len());
        self.changes().iter().for_each(|change| encoder.change(&mut out, change));
        encoder.finish(PATCH_MAGIC, &out)
    }

    /// Reads what [`encode`](Self::encode) wrote, with the promises of [`Scene::decode`](crate::Scene::decode).
    /// Whether it fits a scene shows when it is applied.
    pub fn decode(bytes: &[u8]) -> Result<Patch, DecodeError> {
        decode(bytes, PATCH_MAGIC, "patch", |tables, input| {
            input.list(|input| tables.change(input)).map(Patch::from_iter)
        })
    }
}

impl<'a> Encoder<'a> {
    fn change(&mut self, out: &mut Writer, change: &'a Change) {
        out.byte(match change {
            Change::Add(..) => ADD,
            Change::Remove(_) => REMOVE,
            Change::Move(..) => MOVE,
            Change::SetType(..) => SET_TYPE,
            Change::SetInstance(..) => SET_INSTANCE,
            Change::Edit(_, Edit::Set(..)) => SET,
            Change::Edit(_, Edit::Insert(..)) => INSERT_ENTRY,
            Change::Edit(_, Edit::Remove(..)) => REMOVE_ENTRY,
            Change::Edit(_, Edit::Reorder(..)) => REORDER,
        });
        match change {
            Change::Add(object, _) => self.object(out, object),
            _ => self.id(out, change.id()),
        }
        match change {
            Change::Add(_, place) | Change::Move(_, place) => self.place(out, *place),
            Change::Remove(_) => {}
            Change::SetType(_, object_type) => self.object_type(out, object_type),
            Change::SetInstance(_, instance) => self.instance(out, instance.as_ref()),
            Change::Edit(_, edit) => self.edit(out, edit),
        }
    }

    fn place(&mut self, out: &mut Writer, place: Place) {
        let (tag, owner) = match place.holder {
            Holder::Children(None) => (ROOTS, None),
            Holder::Children(parent) => (CHILDREN, parent),
            Holder::Components(node) => (COMPONENTS, Some(node)),
            Holder::Loose => (LOOSE, None),
        };
        out.byte(tag);
        if let Some(owner) = owner {
            self.id(out, owner);
        }
        out.optional(place.after, |out, after| self.id(out, after));
    }

    fn edit(&mut self, out: &mut Writer, edit: &'a Edit) {
        out.size(edit.path().steps().len());
        for step in edit.path().steps() {
            let (key, number) = match step {
                Step::Key(key, nth) => (Some(key.as_str()), nth),
                Step::Index(index) => (None, index),
            };
            out.optional(key, Writer::text);
            out.size(*number);
        }
        match edit {
            Edit::Set(_, old, new) => [old, new].into_iter().for_each(|value| self.properties(out, value.holder())),
            Edit::Insert(_, at, value) | Edit::Remove(_, at, value) => {
                out.size(*at);
                self.properties(out, value.holder());
            }
            Edit::Reorder(_, moves) => {
                out.size(moves.len());
                moves.iter().flat_map(|&(from, to)| [from, to]).for_each(|position| out.size(position));
            }
        }
    }
}

impl Tables<'_> {
    fn change(&self, input: &mut Reader<'_>) -> Read<Change> {
        Ok(match input.byte()? {
            ADD => Change::Add(self.object(input)?, self.place(input)?),
            REMOVE => Change::Remove(self.id(input)?),
            MOVE => Change::Move(self.id(input)?, self.place(input)?),
            SET_TYPE => Change::SetType(self.id(input)?, input.entry(&self.types)?.clone()),
            SET_INSTANCE => Change::SetInstance(self.id(input)?, self.instance(input)?),
            tag @ SET..=REORDER => Change::Edit(self.id(input)?, self.edit(input, tag)?),
            _ => return Err(UNKNOWN_TAG),
        })
    }

    fn place(&self, input: &mut Reader<'_>) -> Read<Place> {
        let holder = match input.byte()? {
            ROOTS => Holder::Children(None),
            CHILDREN => Holder::Children(Some(self.id(input)?)),
            COMPONENTS => Holder::Components(self.id(input)?),
            LOOSE => Holder::Loose,
            _ => return Err(UNKNOWN_TAG),
        };
        Ok(Place { holder, after: input.optional(|input| self.id(input))? })
    }

    fn edit(&self, input: &mut Reader<'_>, tag: u8) -> Read<Edit> {
        let steps = input.list(|input| match input.optional(Reader::text)? {
            Some(key) => Ok(Step::Key(key.into(), input.number()?)),
            None => input.number().map(Step::Index),
        })?;
        let above = steps.len().saturating_sub(usize::from(tag == SET));
        let value = |input: &mut Reader<'_>| {
            let block = self.properties(input)?;
            // Otherwise a run of edits could nest values without end.
            if above + block.depth > MOST_LEVELS {
                return Err("an edit nests values too deeply");
            }
            Value::held_by(block.fields).ok_or("an edit does not hold exactly one value")
        };
        let path = PropertyPath::from_iter(steps);
        Ok(match tag {
            SET => Edit::Set(path, value(input)?, value(input)?),
            INSERT_ENTRY => Edit::Insert(path, input.number()?, value(input)?),
            REMOVE_ENTRY => Edit::Remove(path, input.number()?, value(input)?),
            _ => Edit::Reorder(path, input.list(|input| Ok((input.number()?, input.number()?)))?),
        })
    }
}
