//! A material's `metallic` and `roughness` maps as the one texture that renderers take, in glTF's layout.

use std::sync::Arc;

use butai_formats::{Linked, Texture as Image};
use butai_scene::Color;
use parking_lot::Mutex;

use crate::{Map, Material, Mirror, Texture};

/// glTF's name for that texture.
pub const PROPERTY: &str = "pbrMetallicRoughness.metallicRoughnessTexture";
/// The roles that it has in green and in blue.
const ROLES: [&str; 2] = ["roughness", "metallic"];

/// The revision of each role's image, and whether that is sRGB.
type Sources = [Option<(u64, bool)>; 2];
/// What a texture was last packed into, so that dragging a material's slider packs and uploads nothing.
pub type Packed = Arc<Mutex<Option<(Sources, Linked<Image>)>>>;

/// The texture, and the map whose coordinates and sampling it takes. None if neither role has a sound image.
pub fn of<'a>(mirror: &Mirror, material: &'a Material) -> Option<(&'a Map, Linked<Image>)> {
    let found = ROLES.map(|role| {
        let map = material.maps.get(role)?;
        mirror.texture(map.texture).filter(|it| it.decoded().get().is_ok()).map(|it| (map, it))
    });
    let ((map, first), textures) = (found[0].or(found[1])?, found.map(|it| it.map(|it| it.1)));
    let sources = textures.map(|it| it.map(|it| (it.revision(), it.is_srgb())));
    if sources[0] == sources[1] && !first.is_srgb() {
        return Some((map, first.decoded()));
    }
    let mut packed = first.packed.lock();
    if packed.as_ref().is_none_or(|it| it.0 != sources) {
        *packed = Some((sources, pack(textures)?));
    }
    packed.as_ref().map(|it| (map, it.1.clone()))
}

/// It has the size of the larger image. A role without one is white, which leaves the material's factor as it is.
fn pack(textures: [Option<&Texture>; 2]) -> Option<Linked<Image>> {
    let images = textures.map(|it| it?.decoded().get().ok());
    let largest = images.iter().flatten().max_by_key(|it| it.pixels().len())?;
    let (width, height) = (largest.width() as usize, largest.height() as usize);
    let mut pixels = vec![[255; 4]; width * height];
    for (channel, image) in (1..).zip(&images) {
        let Some(image) = image else { continue };
        let levels: [u8; 256] = std::array::from_fn(|level| match image.is_srgb() {
            true => (Color::from_srgb([level as f32 / 255.0; 4]).to_linear()[0] * 255.0).round() as u8,
            false => level as u8,
        });
        let (own_width, own_height) = (image.width() as usize, image.height() as usize);
        for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
            let source = &image.pixels().as_chunks::<4>().0[y * own_height / height * own_width..];
            for (x, pixel) in row.iter_mut().enumerate() {
                pixel[channel] = levels[usize::from(source[x * own_width / width][channel])];
            }
        }
    }
    Some(Linked::part(Image::from_pixels(largest.width(), largest.height(), pixels.into_flattened(), false)))
}
