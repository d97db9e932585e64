//! The flattened picture that ends a Photoshop file, which Unity projects use as any other image.

use butai_runtime::{Error, Result};

use super::decode::{CUT, check_size};
use crate::kinds::damaged;

const GREY: usize = 1;
const RGB: usize = 3;

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| damaged(CUT))
    }

    fn number(&mut self, length: usize) -> Result<usize> {
        Ok(self.take(length)?.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn section(&mut self) -> Result<&'a [u8]> {
        let length = self.number(4)?;
        self.take(length)
    }

    /// Appends a row in PackBits.
    fn unpack(mut self, row: &mut Vec<u8>) -> Result<()> {
        while !self.0.is_empty() {
            match self.number(1)? {
                count @ ..128 => row.extend(self.take(count + 1)?),
                128 => {}
                count => row.extend(std::iter::repeat_n(self.take(1)?[0], 257 - count)),
            }
        }
        Ok(())
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<(u32, u32, Vec<u8>)> {
    let mut file = Reader(&bytes[4..]);
    let (version, _, channels) = (file.number(2)?, file.take(6)?, file.number(2)?);
    let (height, width, bits, mode) = (file.number(4)?, file.number(4)?, file.number(2)?, file.number(2)?);
    let unsupported = || {
        Error::invalid("of Photoshop's files, only RGB and grey ones of 8 or 16 bits can be read")
            .with_hint("save it so, or as PNG")
    };
    if version != 1 || !matches!((bits, mode), (8 | 16, GREY | RGB)) || channels < mode {
        return Err(unsupported());
    }
    check_size(width as u32, height as u32, bytes.len())?;
    let (_palette, _resources, layers) = (file.section()?, file.section()?, file.section()?);
    // A negative count of layers says that the first extra channel is their transparency.
    let is_transparent = layers.get(..4).is_some_and(|length| length != [0; 4]) && layers.get(4) >= Some(&0x80);
    let mut row_sizes = match file.number(2)? {
        0 => None,
        1 => Some(Reader(file.take(channels * height * 2)?)),
        _ => return Err(unsupported()),
    };

    let (mut pixels, mut row, step) = (Vec::new(), Vec::new(), bits / 8);
    for (channel, y) in (0..channels.min(mode + 1)).flat_map(|channel| (0..height).map(move |y| (channel, y))) {
        row.clear();
        match &mut row_sizes {
            Some(sizes) => Reader(file.take(sizes.number(2)?)?).unpack(&mut row)?,
            None => row.extend(file.take(width * step)?),
        }
        if row.len() != width * step {
            return Err(damaged("a row of the image has the wrong length"));
        }
        pixels.resize(pixels.len().max((y + 1) * width), [255; 4]);
        let parts = match (channel == mode, mode) {
            (true, _) => 3..4,
            (false, GREY) => 0..3,
            (false, _) => channel..channel + 1,
        };
        for (pixel, &value) in pixels[y * width..].iter_mut().zip(row.iter().step_by(step)) {
            pixel[parts.clone()].fill(value);
        }
    }
    if is_transparent {
        // The layers were flattened over white.
        for [r, g, b, alpha] in pixels.iter_mut().filter(|[.., alpha]| *alpha > 0) {
            for part in [r, g, b] {
                *part = 255 - ((255 - u32::from(*part)) * 255 / u32::from(*alpha)).min(255) as u8;
            }
        }
    }
    Ok((width as u32, height as u32, pixels.into_flattened()))
}
