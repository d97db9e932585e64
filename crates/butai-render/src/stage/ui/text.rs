//! The quads of a text.

use butai_formats::TextureSlot;
use butai_scene::{Color, Node};
use butai_ui::{Letter, Rect, Resources, Text};
use glam::{Mat4, Vec2, Vec4, Vec4Swizzles};

use super::paint::Quad;
use super::{Face, FieldGlyph, user_of};
use crate::gpu::{DistanceField, Finish};
use crate::stage::library::{Key, Library, Thing};
use crate::stage::stock;

/// By how many ems the strokes of bold letters grow on each side.
const BOLD: f32 = 0.022;
/// How far an italic letter leans for each unit of its height.
const SLANT: f32 = 0.25;
/// Stands in a text for one of TextMeshPro's sprites.
const SPRITE: char = '\u{FFFC}';

pub(super) fn quads(text: &Text, rect: Rect, node: Node<'_>, library: &mut Library) -> Vec<Quad> {
    let (user, font) = (user_of(node), library.font(node, text.font));
    let face = if let Thing::Face(face) = library.get(Key::Face(text.material), user) { face } else { Face::default() };
    let (mut behind, mut quads) = (Vec::new(), Vec::new());
    for letter in text.letters(&font, rect) {
        let alpha = letter.style.alpha.map_or(text.color.w, |alpha| alpha.min(text.color.w));
        let tint = letter.style.color.unwrap_or(text.color.xyz()).extend(alpha) * face.color;
        for (_, height) in
            [(letter.style.is_underlined, -0.14), (letter.style.is_struck, 0.25)].into_iter().filter(|it| it.0)
        {
            let rect = Rect {
                min: letter.origin + Vec2::Y * height * letter.size,
                size: Vec2::new(letter.advance, 0.06 * letter.size),
            };
            let part = Vec4::new(0.0, 0.0, 1.0, 1.0);
            quads.extend(library.white(user).map(|shape| Quad {
                shape,
                matrix: Quad::placing(rect),
                part,
                tint,
                outline: None,
            }));
        }
        if letter.letter == SPRITE {
            library.note_undrawn("a sprite within a text is not drawn", user);
        } else if letter.advance > 0.0
            && !letter.letter.is_whitespace()
            && let Thing::Glyph(glyph) = library.get(Key::Glyph(text.font, letter.letter), user)
        {
            let growth = face.growth + if letter.style.is_bold { BOLD } else { 0.0 };
            if let Some((width, color)) = face.outline {
                behind.push(quad(&glyph, &letter, growth + width, color.with_w(color.w * alpha), library));
            }
            quads.push(quad(&glyph, &letter, growth - face.outline.map_or(0.0, |(width, _)| width), tint, library));
        }
    }
    behind.append(&mut quads);
    behind
}

/// `growth` is in ems.
fn quad(glyph: &FieldGlyph, letter: &Letter, growth: f32, tint: Vec4, library: &Library) -> Quad {
    let (field, slant) = (&glyph.field, if letter.style.is_italic { SLANT } else { 0.0 });
    let edge = (0.5 - (growth + glyph.growth) * field.resolution / field.range).clamp(0.1, 0.9);
    let finish = Finish { distance_field: Some(DistanceField { edge, range: field.range }), ..Finish::default() };
    let material =
        library.gpu.material(&stock::flat(Some(TextureSlot::new(field.page.clone())), Color::WHITE, false), finish);
    let pen = Mat4::from_cols(
        Vec4::X * letter.size,
        Vec4::new(slant, 1.0, 0.0, 0.0) * letter.size,
        Vec4::Z,
        letter.origin.extend(0.0).extend(1.0),
    );
    let matrix = pen * Quad::placing(Rect { min: field.bounds.xy(), size: field.bounds.zw() });
    Quad { shape: library.quad(material), matrix, part: field.part, tint, outline: None }
}
