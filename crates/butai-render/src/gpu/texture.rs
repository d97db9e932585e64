//! Textures on the device, with their smaller copies.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use butai_formats::{Shared, Texture};
use butai_scene::Color;

use super::Gpu;

/// How a texture's bytes are to be read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Role {
    pub is_srgb: bool,
    pub is_premultiplied: bool,
}

pub(super) struct GpuTexture {
    pub view: wgpu::TextureView,
    _source: Shared<Texture>,
}

type Pixel = [u8; 4];

/// Between stored bytes and 16-bit amounts of light, in which pixels are mixed.
struct Curve {
    light: [u32; 256],
    bytes: Vec<u8>,
}

static PLAIN: LazyLock<Curve> = LazyLock::new(|| Curve::new(|it| it, |it| it));
static SRGB: LazyLock<Curve> = LazyLock::new(|| {
    Curve::new(|it| Color::from_srgb([it; 4]).to_linear()[0], |it| Color::from_linear([it; 4]).to_srgb()[0])
});

impl Curve {
    fn new(decode: fn(f32) -> f32, encode: fn(f32) -> f32) -> Self {
        Self {
            light: std::array::from_fn(|byte| (decode(byte as f32 / 255.0) * 65535.0).round() as u32),
            bytes: (0..4096).map(|light| (encode((light as f32 + 0.5) / 4096.0) * 255.0).round() as u8).collect(),
        }
    }

    fn byte(&self, light: u32) -> u8 {
        self.bytes[light as usize >> 4]
    }

    fn premultiplied(&self, pixel @ [r, g, b, alpha]: Pixel) -> Pixel {
        let scaled = |part: u8| self.byte(self.light[usize::from(part)] * u32::from(alpha) / 255);
        if alpha == 255 { pixel } else { [scaled(r), scaled(g), scaled(b), alpha] }
    }

    fn halved(&self, pixels: &[Pixel], size: [usize; 2]) -> (Vec<Pixel>, [usize; 2]) {
        let half = size.map(|side| (side / 2).max(1));
        // The middle of each new pixel, so that an odd side does not shift the picture.
        let pair = |at: usize, axis: usize| {
            let first = ((2 * at + 1) * size[axis] / half[axis]).saturating_sub(1) / 2;
            [first, (first + 1).min(size[axis] - 1)]
        };
        let columns: Vec<_> = (0..half[0]).map(|x| pair(x, 0)).collect();
        let mut smaller = Vec::with_capacity(half[0] * half[1]);
        for y in 0..half[1] {
            let [upper, lower] = pair(y, 1).map(|row| &pixels[row * size[0]..][..size[0]]);
            smaller.extend(columns.iter().map(|&[left, right]| {
                let (a, b, c, d) = (upper[left], upper[right], lower[left], lower[right]);
                let light = |byte: u8| self.light[usize::from(byte)];
                let mean = |at: usize| self.byte((light(a[at]) + light(b[at]) + light(c[at]) + light(d[at])) / 4);
                let alpha = (u32::from(a[3]) + u32::from(b[3]) + u32::from(c[3]) + u32::from(d[3]) + 2) / 4;
                [mean(0), mean(1), mean(2), alpha as u8]
            }));
        }
        (smaller, half)
    }
}

impl Gpu {
    pub(super) fn texture(&self, texture: &Shared<Texture>, role: Role) -> Arc<GpuTexture> {
        let key = (std::ptr::from_ref::<Texture>(texture) as usize, role);
        self.textures.get_or_make(key, || GpuTexture { view: self.upload(texture, role), _source: texture.clone() })
    }

    fn upload(&self, texture: &Texture, role: Role) -> wgpu::TextureView {
        let (curve, format) = match role.is_srgb {
            true => (&*SRGB, wgpu::TextureFormat::Rgba8UnormSrgb),
            false => (&*PLAIN, wgpu::TextureFormat::Rgba8Unorm),
        };
        let mut pixels = Cow::Borrowed(texture.pixels().as_chunks().0);
        let mut size = [texture.width(), texture.height()].map(|side| side as usize);
        if role.is_premultiplied && pixels.iter().any(|pixel| pixel[3] < 255) {
            pixels = pixels.iter().map(|&pixel| curve.premultiplied(pixel)).collect();
        }
        let halve = |pixels: &mut Cow<'_, [Pixel]>, size: &mut [usize; 2]| {
            let (smaller, half) = curve.halved(pixels, *size);
            (*pixels, *size) = (smaller.into(), half);
        };
        while size[0].max(size[1]) > self.limits.max_texture_dimension_2d as usize {
            halve(&mut pixels, &mut size);
        }
        let levels = size[0].max(size[1]).ilog2() + 1;
        let image = self.image(size.map(|side| side as u32), levels, format, wgpu::TextureUsages::COPY_DST);
        for mip_level in 0..levels {
            let [width, height] = size.map(|side| side as u32);
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, ..image.as_image_copy() },
                pixels.as_flattened(),
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(width * 4), rows_per_image: None },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            self.count(pixels.len() * 4);
            halve(&mut pixels, &mut size);
        }
        // Otherwise the copies on their way would pile up until the first picture.
        self.queue.submit([]);
        image.create_view(&Default::default())
    }
}
