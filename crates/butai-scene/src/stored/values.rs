//! Blocks: the fields of one object, with their origins.

use std::sync::Arc;

use super::decode::Tables;
use super::encode::Encoder;
use super::numbers::{Reader, TOO_LARGE, UNKNOWN_TAG, Writer};
use super::{MOST_LEVELS, Read};
use crate::{ObjectId, Origin, Properties, PropertiesBuilder, Property, Reference, Shape};

const END: u8 = 0;
const TEXT: u8 = 1;
const MAP: u8 = 2;
const LIST: u8 = 3;
const NULL: u8 = 4;
const LOCAL: u8 = 5;
const ASSET: u8 = 6;
const KIND: u8 = 7;

const OVERRIDE: u8 = 8;
const NEW_FILE: u8 = 16;
const NEXT_LINE: u8 = 32;
const OTHER_LINE: u8 = 64;

/// Longer keys are written in place, so that a few bytes cannot stand for very many.
pub(super) const LONGEST_SHARED_KEY: usize = 64;

impl<'a> Encoder<'a> {
    pub fn block(&mut self, out: &mut Writer, root: Property<'a>) {
        let mut last = root.origin();
        out.size(self.file(last.file()));
        out.unsigned(last.line().into());
        self.children(out, root, &mut last);
    }

    fn children(&mut self, out: &mut Writer, parent: Property<'a>, last: &mut Origin<'a>) {
        for value in parent.children() {
            let (shape, origin) = (value.shape(), value.origin());
            let kind = match shape {
                Shape::Text(_) => TEXT,
                Shape::Map => MAP,
                Shape::List => LIST,
                Shape::Reference(Reference::Null) => NULL,
                Shape::Reference(Reference::Local(_)) => LOCAL,
                Shape::Reference(Reference::Asset(..)) => ASSET,
            };
            let is_same_file = std::ptr::eq(origin.file(), last.file()) || origin.file() == last.file();
            let file = (!is_same_file).then(|| self.file(origin.file()));
            let lines = i64::from(origin.line()) - i64::from(last.line());
            let line = match lines {
                0 => 0,
                1 => NEXT_LINE,
                _ => OTHER_LINE,
            };
            *last = origin;
            out.byte(kind | line | if origin.is_override() { OVERRIDE } else { 0 } | file.map_or(0, |_| NEW_FILE));
            if let Some(file) = file {
                out.size(file);
            }
            if line == OTHER_LINE {
                out.signed(lines);
            }
            match value.key() {
                Some(key) if key.len() <= LONGEST_SHARED_KEY => out.size(self.keys.index(key) * 2),
                Some(key) => {
                    out.size(key.len() * 2 + 1);
                    out.raw(key.as_bytes());
                }
                None => {}
            }
            match shape {
                Shape::Text(text) => out.text(text),
                Shape::Map | Shape::List => self.children(out, value, last),
                Shape::Reference(Reference::Null) => {}
                Shape::Reference(Reference::Local(id)) => self.id(out, id),
                Shape::Reference(Reference::Asset(asset, object)) => {
                    out.size(self.assets.index(asset));
                    out.signed(object.0);
                }
            }
        }
        out.byte(END);
    }
}

/// A decoded block.
pub(super) struct Block {
    pub fields: Properties,
    /// The length of the longest path into it.
    pub depth: usize,
}

impl<'a> Tables<'a> {
    /// `reused` is the builder of the previous block, and the file that it was made for.
    pub fn block(&self, input: &mut Reader<'a>, reused: &mut Option<(Arc<str>, PropertiesBuilder)>) -> Read<Block> {
        let mut file = input.entry(&self.files)?;
        reused.take_if(|(first, _)| !Arc::ptr_eq(first, file));
        let (_, builder) = reused.get_or_insert_with(|| (file.clone(), PropertiesBuilder::new(file.clone())));
        let mut line: u32 = input.number()?;
        builder.start(line);
        let (mut open, mut depth, mut flags) = (vec![MAP], 0, 0);
        while let Some(&parent) = open.last() {
            let tag = input.byte()?;
            if tag == END {
                open.pop();
                builder.close();
                continue;
            }
            if tag & NEW_FILE != 0 {
                file = input.entry(&self.files)?;
            }
            if tag & (NEW_FILE | OVERRIDE) != flags {
                flags = tag & OVERRIDE;
                builder.set_origin(file, flags != 0);
            }
            let lines = match tag & !(KIND | OVERRIDE | NEW_FILE) {
                0 => 0,
                NEXT_LINE => 1,
                OTHER_LINE => input.signed()?,
                _ => return Err(UNKNOWN_TAG),
            };
            line = lines.checked_add(line.into()).and_then(|line| line.try_into().ok()).ok_or(TOO_LARGE)?;
            let key = if parent == MAP { self.key(input)? } else { "" };
            depth = open.len().max(depth);
            match tag & KIND {
                TEXT => builder.text(key, line, input.text()?),
                MAP => {
                    builder.open_map(key, line);
                    open.push(MAP);
                }
                LIST => {
                    builder.open_list(key, line);
                    open.push(LIST);
                }
                NULL => builder.reference(key, line, Reference::Null),
                LOCAL => builder.reference(key, line, Reference::Local(self.id(input)?)),
                ASSET => {
                    let target = Reference::Asset(*input.entry(&self.assets)?, ObjectId(input.signed()?));
                    builder.reference(key, line, target);
                }
                _ => return Err(UNKNOWN_TAG),
            }
            let (bytes, files) = builder.extent();
            if depth > MOST_LEVELS || files > MOST_LEVELS || u32::try_from(bytes).is_err() {
                return Err("an object is too large, or its values nest too deeply");
            }
        }
        Ok(Block { fields: builder.finish(), depth })
    }

    #[inline]
    fn key(&self, input: &mut Reader<'a>) -> Read<&'a str> {
        let number: usize = input.number()?;
        match number % 2 {
            0 => self.keys.get(number / 2).copied().ok_or("a key is not in the table"),
            _ => input.text_of(number / 2),
        }
    }
}
