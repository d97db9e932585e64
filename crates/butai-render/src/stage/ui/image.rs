//! The quads of an Image in each of its types, of a RawImage, and of a graphic whose shape is not known.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use butai_scene::Reference;
use butai_scene::ui::UiClass;
use butai_ui::{Fields, Placed, Rect};
use glam::{Vec2, Vec4};

use super::clip::{Polygon, SQUARE, intersection};
use super::paint::Quad;
use crate::read::{Slice, slices};
use crate::stage::library::{Cut, Key, Library, Thing};

const SLICED: u8 = 1;
const TILED: u8 = 2;
const FILLED: u8 = 3;

/// With the sprite that they show.
pub(super) fn quads(
    class: UiClass,
    graphic: Fields<'_>,
    placed: &Placed,
    user: u32,
    library: &mut Library,
) -> (Vec<Quad>, Option<Box<Cut>>) {
    let material = graphic.reference("m_Material");
    let key = match (class, graphic.reference("m_Sprite")) {
        (UiClass::RawImage, _) => Key::Texture(graphic.reference("m_Texture"), material),
        // Many such only catch the pointer. One with a material of its own is surely meant to be seen.
        (UiClass::Graphic, _) if material == Reference::Null => {
            library.note_undrawn("a script makes the shape of a graphic, which is not drawn", user);
            return (Vec::new(), None);
        }
        (_, Reference::Null) => Key::Texture(Reference::Null, material),
        (_, sprite) => Key::Sprite(sprite, material),
    };
    if class == UiClass::Graphic {
        library.note_undrawn("a script makes the shape of a graphic, which is drawn as its rectangle", user);
    }
    let (cut, is_absent) = match library.get(key, user) {
        Thing::Sprite(cut) => (Some(cut), false),
        Thing::Missing => (library.cut(Key::AbsentSprite, user), true),
        _ => (None, false),
    };
    let Some(cut) = cut.filter(|_| placed.rect.size.cmpgt(Vec2::ZERO).all()) else { return (Vec::new(), None) };
    let quad = |rect, [corner, size]: [Vec2; 2]| {
        let [corner, size] = [cut.corner + corner, size].map(|pixels| pixels / cut.texture_size);
        let (part, tint) = (Vec4::new(corner.x, corner.y, size.x, size.y), graphic.color("m_Color"));
        Quad { shape: cut.shape.clone(), matrix: Quad::placing(rect), part, tint, outline: None }
    };
    let (is_sprite, kind) = (matches!(key, Key::Sprite(..)), graphic.integer("m_Type", 0));
    let quads = match class {
        _ if is_absent && kind != FILLED => {
            sliced(&cut, placed.rect, 2.0, false, true).map(|(rect, source)| quad(rect, source)).collect()
        }
        UiClass::RawImage => {
            let part = graphic.parts("m_UVRect", ["x", "y", "width", "height"], Vec4::new(0.0, 0.0, 1.0, 1.0));
            let (corner, size) = (Vec2::new(part.x, part.y), Vec2::new(part.z, part.w));
            // A part that runs backwards is the same part on a mirrored quad.
            let turned = Vec2::select(size.cmplt(Vec2::ZERO), Vec2::ONE, Vec2::ZERO);
            let rect =
                Rect { min: placed.rect.min + placed.rect.size * turned, size: placed.rect.size * size.signum() };
            vec![quad(rect, [(corner + size * turned) * cut.size, size.abs().max(Vec2::splat(1e-6)) * cut.size])]
        }
        _ if is_sprite && (kind == TILED || (kind == SLICED && cut.border != [0.0; 4])) => {
            let density = cut.pixels_per_metre / placed.reference_pixels
                * graphic.number("m_PixelsPerUnitMultiplier", 1.0).max(0.01);
            let has_middle = graphic.flag("m_FillCenter", true) || cut.border == [0.0; 4];
            sliced(&cut, placed.rect, density, kind == TILED, has_middle)
                .map(|(rect, source)| quad(rect, source))
                .collect()
        }
        _ => {
            let mut rect = placed.rect;
            if is_sprite && kind != SLICED && graphic.flag("m_PreserveAspect", false) {
                // The pivot stays at the origin.
                let shrink = cut.size * (rect.size / cut.size).min_element() / rect.size;
                rect = Rect { min: rect.min * shrink, size: rect.size * shrink };
            }
            let outline = (is_sprite && kind == FILLED).then(|| filled(graphic)).flatten();
            vec![Quad { outline, ..quad(rect, [Vec2::ZERO, cut.size]) }]
        }
    };
    (quads, Some(cut).filter(|_| !is_absent))
}

/// Each rectangle with its part of the sprite. `density` is the sprite's pixels in a unit.
fn sliced(
    cut: &Cut,
    rect: Rect,
    density: f32,
    is_tiled: bool,
    has_middle: bool,
) -> impl Iterator<Item = (Rect, [Vec2; 2])> {
    let along = |axis: usize| {
        let (border, own) = ([cut.border[axis], cut.border[axis + 2]], cut.size[axis]);
        let is_inner = move |slice: &Slice| {
            slice.source[0] >= border[0] && (slice.source[0] < own - border[1] || slice.source[1] < border[1])
        };
        slices(own, border, rect.size[axis] * density, is_tiled).into_iter().map(move |slice| (is_inner(&slice), slice))
    };
    let pairs: Vec<_> = along(1).flat_map(|y| along(0).map(move |x| (x, y))).collect();
    pairs.into_iter().filter(move |(x, y)| has_middle || !(x.0 && y.0)).map(move |((_, x), (_, y))| {
        let [min, size] = [0, 1].map(|at| Vec2::new(x.drawn[at], y.drawn[at]) / density);
        (Rect { min: rect.min + min, size }, [0, 1].map(|at| Vec2::new(x.source[at], y.source[at])))
    })
}

/// The part of its square that a filled image shows, unless that is all.
fn filled(image: Fields<'_>) -> Option<Vec<Polygon>> {
    let amount = Some(image.number("m_FillAmount", 1.0).max(0.0)).filter(|&amount| amount < 1.0)?;
    let origin = image.integer("m_FillOrigin", 0_usize) % 4;
    let [left, bottom, right, top] =
        [Vec2::new(0.0, 0.5), Vec2::new(0.5, 0.0), Vec2::new(1.0, 0.5), Vec2::new(0.5, 1.0)];
    // The centre, how far each axis reaches from it, the angle at which a clockwise sweep starts, and its whole turn.
    let (centre, reach, start, turn) = match image.integer("m_FillMethod", 4_usize) {
        axis @ (0 | 1) => {
            let (mut corner, mut size) = (Vec2::ZERO, Vec2::ONE);
            (corner[axis], size[axis]) = (if origin == 1 { 1.0 - amount } else { 0.0 }, amount);
            return Some(vec![SQUARE.map(|at| corner + at * size).into()]);
        }
        2 => {
            ([Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X][origin], Vec2::ONE, FRAC_PI_2 * (1.0 - origin as f32), FRAC_PI_2)
        }
        3 => {
            let reach = if origin.is_multiple_of(2) { Vec2::new(0.5, 1.0) } else { Vec2::new(1.0, 0.5) };
            ([bottom, left, top, right][origin], reach, PI - FRAC_PI_2 * origin as f32, PI)
        }
        _ => (Vec2::splat(0.5), Vec2::ONE, FRAC_PI_2 * (origin as f32 - 1.0), TAU),
    };
    let (start, sweep) =
        if image.flag("m_FillClockwise", true) { (start, -turn * amount) } else { (start - turn, turn * amount) };
    // Four wedges, so that each is convex.
    let ray = |quarter: u8| centre + Vec2::from_angle(start + sweep * f32::from(quarter) / 4.0) * reach * 4.0;
    Some((0..4).filter(|_| amount > 0.0).map(|at| intersection(&[centre, ray(at), ray(at + 1)], &SQUARE)).collect())
}
