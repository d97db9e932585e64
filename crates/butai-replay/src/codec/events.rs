//! Events, and the ids in them. Names and GUIDs are spelt out once in a chunk.

use std::sync::Arc;

use butai_scene::{AssetId, Patch};
use foldhash::HashMap;

use super::bits::{Decoder, Encoder, Lengths};
use crate::{EventKind, Id, Input};

/// Codes each id as its difference from the one before.
#[derive(Default)]
pub struct Ids {
    last: Id,
    instance: Lengths,
    object: Lengths,
}

impl Ids {
    pub fn put(&mut self, out: &mut Encoder, id: Id) {
        out.signed(&mut self.instance, id.instance.wrapping_sub(self.last.instance));
        out.signed(&mut self.object, id.object.wrapping_sub(self.last.object));
        self.last = id;
    }

    pub fn get(&mut self, input: &mut Decoder<'_>) -> Id {
        self.last.instance = self.last.instance.wrapping_add(input.signed(&mut self.instance));
        self.last.object = self.last.object.wrapping_add(input.signed(&mut self.object));
        self.last
    }
}

/// Byte strings, numbered from 1 as they first appear.
#[derive(Default)]
struct Words {
    number: Lengths,
    length: Lengths,
    numbers: HashMap<Vec<u8>, usize>,
}

impl Words {
    /// Returns the word's position, from 0.
    fn put(&mut self, out: &mut Encoder, word: &[u8]) -> usize {
        if let Some(&at) = self.numbers.get(word) {
            out.number(&mut self.number, at as u64 + 1);
            return at;
        }
        out.number(&mut self.number, 0);
        out.bytes(&mut self.length, word);
        let at = self.numbers.len();
        self.numbers.insert(word.to_vec(), at);
        at
    }

    fn get<T>(
        &mut self,
        input: &mut Decoder<'_>,
        known: &mut Vec<T>,
        make: impl FnOnce(Vec<u8>) -> Option<T>,
    ) -> Option<usize> {
        match input.at_most(&mut self.number, known.len())? {
            0 => {
                known.push(make(input.bytes(&mut self.length)?)?);
                Some(known.len() - 1)
            }
            number => Some(number - 1),
        }
    }
}

#[derive(Default)]
pub struct Events {
    kind: Lengths,
    ids: Ids,
    asset_words: Words,
    name_words: Words,
    assets: Vec<AssetId>,
    names: Vec<Arc<str>>,
    /// The bits that each channel had last, by the position of its name.
    values: HashMap<usize, [u32; 3]>,
    value: Lengths,
    size: Lengths,
}

impl Events {
    pub fn put(&mut self, out: &mut Encoder, event: &EventKind) {
        let kind = match event {
            EventKind::Spawn(..) => 0,
            EventKind::Despawn(_) => 1,
            EventKind::Teleport(_) => 2,
            EventKind::Patch(_) => 3,
            EventKind::Input(_, Input::Button(is_down)) => 4 + u64::from(*is_down),
            EventKind::Input(_, value) => 5 + value.numbers().len() as u64,
            EventKind::Marker(_) => 9,
            EventKind::Pause => 10,
            EventKind::Resume => 11,
            EventKind::Dropped(..) => 12,
        };
        out.number(&mut self.kind, kind);
        match event {
            EventKind::Spawn(id, asset) => {
                self.ids.put(out, *id);
                self.asset_words.put(out, &asset.to_bytes());
            }
            EventKind::Despawn(id) | EventKind::Teleport(id) => self.ids.put(out, *id),
            EventKind::Patch(patch) => out.bytes(&mut self.size, &patch.encode()),
            EventKind::Input(name, Input::Button(_)) | EventKind::Marker(name) => {
                self.name_words.put(out, name.as_bytes());
            }
            EventKind::Input(name, value) => {
                let last = self.values.entry(self.name_words.put(out, name.as_bytes())).or_default();
                for (last, number) in last.iter_mut().zip(value.numbers()) {
                    out.signed(&mut self.value, (number.to_bits().wrapping_sub(*last) as i32).into());
                    *last = number.to_bits();
                }
            }
            EventKind::Pause | EventKind::Resume => {}
            EventKind::Dropped(frames, events) => {
                out.number(&mut self.size, *frames);
                out.number(&mut self.size, *events);
            }
        }
    }

    pub fn get(&mut self, input: &mut Decoder<'_>) -> Option<EventKind> {
        Some(match input.at_most(&mut self.kind, 12)? {
            0 => {
                let id = self.ids.get(input);
                let guid = |bytes: Vec<u8>| bytes.try_into().ok().map(AssetId::from_bytes);
                let at = self.asset_words.get(input, &mut self.assets, guid)?;
                EventKind::Spawn(id, self.assets[at])
            }
            1 => EventKind::Despawn(self.ids.get(input)),
            2 => EventKind::Teleport(self.ids.get(input)),
            3 => EventKind::Patch(Patch::decode(&input.bytes(&mut self.size)?).ok()?),
            kind @ 4..=9 => {
                let text = |bytes| String::from_utf8(bytes).ok().map(Arc::from);
                let at = self.name_words.get(input, &mut self.names, text)?;
                let name = self.names[at].clone();
                match kind {
                    4 | 5 => EventKind::Input(name, Input::Button(kind == 5)),
                    9 => EventKind::Marker(name),
                    _ => EventKind::Input(name, self.numbers(input, at, kind - 5)),
                }
            }
            10 => EventKind::Pause,
            11 => EventKind::Resume,
            _ => EventKind::Dropped(input.number(&mut self.size), input.number(&mut self.size)),
        })
    }

    fn numbers(&mut self, input: &mut Decoder<'_>, channel: usize, count: usize) -> Input {
        let last = self.values.entry(channel).or_default();
        last[..count].iter_mut().for_each(|bits| *bits = bits.wrapping_add(input.signed(&mut self.value) as u32));
        let [x, y, z] = last.map(f32::from_bits);
        [Input::Axis(x), Input::Vector2([x, y]), Input::Vector3([x, y, z])][count - 1]
    }
}
