//! Decoding an image within limits.

use std::io::Cursor;

use butai_runtime::{Error, Result};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};

use super::{Texture, photoshop, unknown_format};
use crate::kinds::damaged;

pub(super) const CUT: &str = "the image is cut short";

/// The width, the height and the pixels.
pub(super) fn decode(bytes: &[u8], name: &str) -> Result<(u32, u32, Vec<u8>)> {
    if bytes.starts_with(b"8BPS") {
        return photoshop::decode(bytes);
    }
    // A TGA file can begin like an icon.
    let by_name = ImageFormat::from_path(name).ok().filter(|&format| format == ImageFormat::Tga);
    let by_content = image::guess_format(bytes).ok().filter(|&format| by_name.is_none() || format != ImageFormat::Ico);
    let format = by_content.or(by_name).filter(ImageFormat::reading_enabled).ok_or_else(unknown_format)?;
    if format == ImageFormat::Jpeg && jpeg_end(bytes).is_none() {
        return Err(damaged(CUT));
    }
    let mut limits = Limits::default();
    limits.max_alloc = Some(2 << 30);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(explain)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height, bytes.len())?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(explain)?;
    if let DynamicImage::ImageRgb32F(light) = &mut image {
        light.iter_mut().for_each(|it| *it = butai_scene::Color::from_linear([*it, 0.0, 0.0, 0.0]).to_srgb()[0]);
    }
    Ok((width, height, image.into_rgba8().into_raw()))
}

pub(super) fn check_size(width: u32, height: u32, file_bytes: usize) -> Result<()> {
    let most = Texture::LONGEST_SIDE;
    if width.max(height) > most {
        let cause = format!("the image is {width} × {height} pixels, past the limit of {most} a side");
        return Err(Error::invalid(cause).with_hint("make it smaller"));
    }
    // Deflate shrinks by at most 1,032 to 1, and a pixel takes at least a bit.
    let pixels = width as usize * height as usize;
    if pixels == 0 || pixels > file_bytes.saturating_mul(8 * 1032).max(2048 * 2048) {
        return Err(damaged(format_args!("a file of {file_bytes} bytes cannot hold {width} × {height} pixels")));
    }
    Ok(())
}

/// Where the marker is that ends the picture. The decoder would fill a missing part with grey.
fn jpeg_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 2;
    loop {
        // Segments are stepped over, since one may hold a thumbnail with an end of its own.
        at += match *bytes.get(at..)? {
            [0xff, 0xda, ..] => return memchr::memmem::find(&bytes[at..], b"\xff\xd9"),
            [0xff, 0xc0..=0xfe, high, low, ..] => 2 + usize::from(u16::from_be_bytes([high, low])),
            _ => 1,
        };
    }
}

fn explain(error: ImageError) -> Error {
    match error {
        ImageError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => damaged(CUT),
        other => damaged(format_args!("the image cannot be decoded ({})", other.to_string().trim())),
    }
}
