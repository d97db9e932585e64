//! Images that are not in the project yet.

use butai_link::{Texture, Wrap};
use butai_unity::compose;
use butai_unity::edit::Map;
use butai_unity::schema::field::VERSION;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

/// The extension that the bytes call for. Whatever is no image has none, and is never written: a client must not be
/// able to put a script into the project.
pub fn extension(texture: &Texture) -> Option<&'static str> {
    const SIGNATURES: [(&[u8], &str); 11] = [
        (b"\x89PNG", "png"),
        (b"\xff\xd8\xff", "jpg"),
        (b"BM", "bmp"),
        (b"GIF8", "gif"),
        (b"II*\0", "tif"),
        (b"MM\0*", "tif"),
        (b"8BPS", "psd"),
        (b"#?R", "hdr"),
        (b"v/1\x01", "exr"),
        (b"DDS ", "dds"),
        (b"RIFF", "webp"),
    ];
    let bytes = texture.bytes().ok()?;
    let known = SIGNATURES.into_iter().find(|it| bytes.starts_with(it.0)).map(|it| it.1);
    // TGA has no signature, but its second and third bytes can have only a few values.
    known.or(matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some("tga"))
}

/// The end of the image's meta.
pub fn importer(texture: &Texture, is_srgb: bool, is_normal_map: bool) -> String {
    let [u, v] = texture.wrap().map(|it| match it {
        Wrap::Clamp => 1,
        Wrap::Mirror => 2,
        _ => 0,
    });
    let sampling =
        Map::new().with(VERSION, 2).with("filterMode", !texture.is_nearest()).with("wrapU", u).with("wrapV", v);
    let settings = Map::new()
        .with(VERSION, 12)
        .with("mipmaps", Map::new().with("sRGBTexture", is_srgb))
        .with("textureSettings", sampling)
        .with("textureType", is_normal_map);
    compose::meta(Map::new().with("TextureImporter", settings))
}

/// The file for four bytes to a pixel.
pub fn png(pixels: &[u8], width: u32, height: u32) -> Option<Vec<u8>> {
    let mut file = Vec::new();
    PngEncoder::new(&mut file).write_image(pixels, width, height, ExtendedColorType::Rgba8).ok()?;
    Some(file)
}
