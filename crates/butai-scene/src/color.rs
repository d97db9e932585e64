//! Colours that know their encoding.

use crate::Property;

/// A colour with straight alpha. Unity's files state colours in sRGB, and glTF's in linear light.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Color([f32; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Color = Color([1.0; 4]);
    /// Opaque black.
    pub const BLACK: Color = Color([0.0, 0.0, 0.0, 1.0]);

    /// Red, green and blue as a colour picker shows them, and alpha. 1 is full strength.
    pub const fn from_srgb(parts: [f32; 4]) -> Self {
        Self(parts)
    }

    /// Red, green and blue as amounts of light, and alpha.
    pub fn from_linear([r, g, b, a]: [f32; 4]) -> Self {
        let encode = |it: f32| if it <= 0.003_130_8 { it * 12.92 } else { 1.0 + 1.055 * (it.powf(1.0 / 2.4) - 1.0) };
        Self([encode(r), encode(g), encode(b), a])
    }

    /// The parts as a colour picker shows them.
    pub const fn to_srgb(self) -> [f32; 4] {
        self.0
    }

    /// The parts as amounts of light, which is what shaders work in.
    pub fn to_linear(self) -> [f32; 4] {
        let decode = |it: f32| if it <= 0.040_45 { it / 12.92 } else { (1.0 + (it - 1.0) / 1.055).powf(2.4) };
        let [r, g, b, a] = self.0;
        [decode(r), decode(g), decode(b), a]
    }
}

impl Property<'_> {
    /// The numbers under these keys, such as `["x", "y"]`, if this is a map that has them all.
    pub fn numbers<const N: usize>(self, keys: [&str; N]) -> Option<[f32; N]> {
        let mut numbers = [0.0; N];
        for (number, key) in numbers.iter_mut().zip(keys) {
            *number = self.field(key)?.text()?.parse().ok()?;
        }
        Some(numbers)
    }

    /// The colour, if this is a map of `r`, `g`, `b` and `a`.
    pub fn color(self) -> Option<Color> {
        self.numbers(["r", "g", "b", "a"]).map(Color)
    }
}
