//! Reading the numbers and texts of a catalog. `None` means that the bytes ran out or make no sense.

pub(super) struct Input<'a>(pub &'a [u8]);

impl<'a> Input<'a> {
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*first)
    }

    #[inline]
    pub fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    #[inline]
    pub fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    #[inline]
    pub fn hash(&mut self) -> Option<u128> {
        self.array().map(u128::from_be_bytes)
    }

    #[inline]
    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.u32()?;
        str::from_utf8(self.0.split_off(..length as usize)?).ok()
    }
}
