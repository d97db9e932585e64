//! Pixels that have been read back.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

/// A picture in sRGB, with 8 bits for each of red, green, blue and straight alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<u8>,
}

impl Picture {
    pub(crate) fn from_premultiplied(size: [u32; 2], mut pixels: Vec<u8>) -> Self {
        for [colour @ .., alpha] in pixels.as_chunks_mut::<4>().0 {
            if let alpha @ 1..255 = u32::from(*alpha) {
                *colour = colour.map(|part| ((u32::from(part) * 255 + alpha / 2) / alpha).min(255) as u8);
            }
        }
        Self { size, pixels }
    }

    /// The width and the height. Neither is 0.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Four bytes for each pixel, top row first.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The pixel at a column and a row, counted from the top left.
    pub fn pixel(&self, [x, y]: [u32; 2]) -> Option<[u8; 4]> {
        let [width, height] = self.size;
        (x < width && y < height).then(|| self.pixels.as_chunks().0[y as usize * width as usize + x as usize])
    }

    /// The content of a PNG file. It has alpha only if some pixel needs it.
    pub fn to_png(&self) -> Vec<u8> {
        let (mut file, [width, height], pixels) = (Vec::new(), self.size, self.pixels.as_chunks::<4>().0);
        let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
        let written = if pixels.iter().all(|pixel| pixel[3] == 255) {
            let colours: Vec<_> = pixels.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
            encoder.write_image(&colours, width, height, ExtendedColorType::Rgb8)
        } else {
            encoder.write_image(&self.pixels, width, height, ExtendedColorType::Rgba8)
        };
        written.expect("the picture has a size, and memory takes any bytes");
        file
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Picture({} × {})", self.size[0], self.size[1])
    }
}
