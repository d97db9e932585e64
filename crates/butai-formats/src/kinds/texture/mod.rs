//! Images as pixels, with the way that they are to be sampled.

mod decode;
mod photoshop;

use std::fmt;

use butai_runtime::{Asset, Context, Error, Result};
use butai_scene::Wrap;

use super::content;
use super::objects::Settings;

/// An image file, decoded to 8 bits for each of red, green, blue and straight alpha.
pub struct Texture {
    width: u32,
    height: u32,
    pixels: Vec<u8>,
    is_srgb: bool,
    sampling: Sampling,
}

/// How a texture is read between its pixels and beyond its edges.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
#[non_exhaustive]
pub struct Sampling {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether pixels are shown as sharp squares.
    pub nearest: bool,
}

impl Texture {
    /// The most pixels along either side.
    pub const LONGEST_SIDE: u32 = 16_384;

    /// Decodes an image that is not an asset. Its `name` is needed only for TGA, which has no signature.
    pub fn decode(bytes: &[u8], name: &str) -> Result<Self> {
        let (width, height, pixels) = decode::decode(bytes, name)?;
        Ok(Self { width, height, pixels, is_srgb: true, sampling: Sampling::default() })
    }

    /// A texture of these [`pixels`](Self::pixels), which must be four bytes for each.
    pub fn from_pixels(width: u32, height: u32, pixels: Vec<u8>, is_srgb: bool) -> Result<Self> {
        let (most, bytes) = (Self::LONGEST_SIDE, pixels.len());
        if ![width, height].iter().all(|side| (1..=most).contains(side)) || bytes != 4 * (width * height) as usize {
            let error = Error::invalid(format_args!("{bytes} bytes are not a texture of {width} × {height} pixels"));
            return Err(error.with_hint(format!("give four bytes for each pixel, and 1 to {most} pixels a side")));
        }
        Ok(Self { width, height, pixels, is_srgb, sampling: Sampling::default() })
    }

    /// The number of pixels in a row. It is never 0.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows. It is never 0.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Four bytes for each pixel, top row first. Texture coordinates and sprites count from the bottom row.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// Whether the pixels are colours, unless the meta says that they are data, such as normals.
    pub fn is_srgb(&self) -> bool {
        self.is_srgb
    }

    /// How the meta wants it sampled.
    pub fn sampling(&self) -> Sampling {
        self.sampling
    }

    fn apply(&mut self, settings: &Settings) {
        const NORMAL_MAP: i64 = 1;
        let is_linear = settings.flag("mipmaps.linearTexture", false);
        self.is_srgb =
            settings.flag("mipmaps.sRGBTexture", !is_linear) && settings.number("textureType") != Some(NORMAL_MAP);
        self.sampling.nearest = settings.number("textureSettings.filterMode") == Some(0);
        self.sampling.wrap = ["textureSettings.wrapU", "textureSettings.wrapV"].map(|path| {
            match settings.number(path).or(settings.number("textureSettings.wrapMode")) {
                Some(1) => Wrap::Clamp,
                Some(2 | 3) => Wrap::Mirror,
                _ => Wrap::Repeat,
            }
        });
        let pixels = self.pixels.as_chunks_mut::<4>().0.iter_mut();
        match settings.number("alphaUsage") {
            Some(0) => pixels.for_each(|[.., alpha]| *alpha = 255),
            Some(2) => pixels.for_each(|[r, g, b, a]| *a = ((u16::from(*r) + u16::from(*g) + u16::from(*b)) / 3) as u8),
            _ => {}
        }
    }
}

impl Asset for Texture {
    const EXTENSIONS: &'static [&'static str] = &[
        "png", "jpg", "jpeg", "tga", "bmp", "gif", "tif", "tiff", "webp", "psd", "hdr", "ico", "qoi", "pbm", "pgm",
        "ppm",
    ];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let mut texture = Self::decode(&content(context.bytes()?)?, context.entry().path())?;
        texture.apply(&Settings::read(context, "TextureImporter")?);
        Ok(texture)
    }

    fn size(&self) -> usize {
        self.pixels.len()
    }
}

pub(super) fn unknown_format() -> Error {
    Error::invalid("the file is not an image of a known format").with_hint("save it as PNG, JPEG or TGA")
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({} × {})", self.width, self.height)
    }
}
