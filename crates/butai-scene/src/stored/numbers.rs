//! Numbers and texts of variable length.

use super::Read;

#[derive(Default)]
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn unsigned(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80);
            number >>= 7;
        }
        self.byte(number as u8);
    }

    pub fn signed(&mut self, number: i64) {
        self.unsigned((number << 1 ^ number >> 63) as u64);
    }

    pub fn size(&mut self, number: usize) {
        self.unsigned(number as u64);
    }

    pub fn text(&mut self, text: &str) {
        self.size(text.len());
        self.raw(text.as_bytes());
    }

    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.byte(value.is_some().into());
        if let Some(value) = value {
            write(self, value);
        }
    }
}

/// Holds what is still to be read.
pub(super) struct Reader<'a>(pub &'a [u8]);

const CUT: &str = "it ends too soon";
pub(super) const TOO_LARGE: &str = "a number is too large";
pub(super) const UNKNOWN_TAG: &str = "a tag is unknown";

impl<'a> Reader<'a> {
    #[inline]
    pub fn byte(&mut self) -> Read<u8> {
        self.0.split_off_first().copied().ok_or(CUT)
    }

    pub fn array<const N: usize>(&mut self) -> Read<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(CUT)?;
        self.0 = rest;
        Ok(*array)
    }

    #[inline]
    pub fn unsigned(&mut self) -> Read<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return if shift == 63 && byte > 1 { Err(TOO_LARGE) } else { Ok(number) };
            }
        }
        Err(TOO_LARGE)
    }

    pub fn signed(&mut self) -> Read<i64> {
        self.unsigned().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Read<T> {
        self.unsigned()?.try_into().map_err(|_| TOO_LARGE)
    }

    pub fn flag(&mut self) -> Read<bool> {
        self.entry(&[false, true]).copied()
    }

    #[inline]
    pub fn text(&mut self) -> Read<&'a str> {
        let length = self.number()?;
        self.text_of(length)
    }

    #[inline]
    pub fn text_of(&mut self, length: usize) -> Read<&'a str> {
        str::from_utf8(self.0.split_off(..length).ok_or(CUT)?).map_err(|_| "a text is not UTF-8")
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<Option<T>> {
        self.flag()?.then(|| read(self)).transpose()
    }

    pub fn entry<'t, T>(&mut self, table: &'t [T]) -> Read<&'t T> {
        table.get(self.number::<usize>()?).ok_or("an index is out of range")
    }

    /// A count, then the items. Each takes at least a byte, and room is made only for those that are there.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<Vec<T>> {
        (0..self.unsigned()?).map(|_| read(self)).collect()
    }
}
