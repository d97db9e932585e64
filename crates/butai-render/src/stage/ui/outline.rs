//! The distance field of a glyph's outline, so that it is drawn like one of TextMeshPro's at any size.

use butai_formats::{Linked, Texture};
use butai_ui::{AtlasGlyph, FontFile};
use glam::{Vec2, Vec4};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;

/// The pixels in an em.
const RESOLUTION: f32 = 56.0;
/// How many pixels the field reaches from the outline.
const REACH: f32 = 7.0;
/// No glyph is larger, in pixels.
const LARGEST: f32 = 512.0;
/// The straight pieces that stand for a curve.
const PIECES: u8 = 6;

#[derive(Default)]
struct Edges {
    all: Vec<[Vec2; 2]>,
    start: Vec2,
    pen: Vec2,
}

impl OutlinePen for Edges {
    fn move_to(&mut self, x: f32, y: f32) {
        [self.start, self.pen] = [Vec2::new(x, y); 2];
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let edge = [std::mem::replace(&mut self.pen, Vec2::new(x, y)), Vec2::new(x, y)];
        self.all.extend((edge[0] != edge[1]).then_some(edge));
    }

    fn quad_to(&mut self, handle_x: f32, handle_y: f32, x: f32, y: f32) {
        let [a, b] = [self.pen, Vec2::new(x, y)].map(|end| end.lerp(Vec2::new(handle_x, handle_y), 2.0 / 3.0));
        self.curve_to(a.x, a.y, b.x, b.y, x, y);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        let [a, b, c, d] = [self.pen, Vec2::new(first_x, first_y), Vec2::new(second_x, second_y), Vec2::new(x, y)];
        for t in (1..=PIECES).map(|piece| f32::from(piece) / f32::from(PIECES)) {
            let s = 1.0 - t;
            let point = s * s * (s * a + 3.0 * t * b) + t * t * (3.0 * s * c + t * d);
            self.line_to(point.x, point.y);
        }
    }

    fn close(&mut self) {
        self.line_to(self.start.x, self.start.y);
    }
}

/// Where the edges cross a height, each with its direction.
fn crossings(edges: &[[Vec2; 2]], y: f32) -> Vec<(f32, i32)> {
    let crossing = edges.iter().filter(|[from, to]| (from.y <= y) != (to.y <= y));
    crossing
        .map(|[from, to]| (from.lerp(*to, (y - from.y) / (to.y - from.y)).x, if to.y > from.y { 1 } else { -1 }))
        .collect()
}

fn is_inside(crossings: &[(f32, i32)], x: f32) -> bool {
    crossings.iter().filter(|(at, _)| *at < x).map(|(_, turn)| turn).sum::<i32>() != 0
}

/// `None` if the font lacks the letter. With `advance`, the glyph is fitted to that width.
pub(super) fn field(file: &FontFile, letter: char, advance: Option<f32>) -> Option<AtlasGlyph> {
    let (font, own_advance, mut edges) = (file.read()?, file.advance(letter)?, Edges::default());
    let glyph = font.outline_glyphs().get(font.charmap().map(letter)?)?;
    glyph.draw((Size::new(RESOLUTION), LocationRef::default()), &mut edges).ok()?;
    let advance = advance.unwrap_or(own_advance);
    let stretch = if own_advance > 0.0 { (advance / own_advance).clamp(0.6, 1.1) } else { 1.0 };
    let fitted = |point: Vec2| point.with_x(point.x * stretch + (advance - own_advance * stretch) * RESOLUTION / 2.0);
    let edges: Vec<_> = edges.all.into_iter().map(|edge| edge.map(fitted)).collect();
    let corners = edges.iter().flatten().copied();
    let low = (corners.clone().reduce(Vec2::min).unwrap_or_default() - REACH).floor();
    let size = ((corners.reduce(Vec2::max).unwrap_or_default() + REACH).ceil() - low).min(Vec2::splat(LARGEST));
    let (width, height) = (size.x as usize, size.y as usize);
    let centre = |x: usize, y: usize| low + Vec2::new(x as f32, y as f32) + 0.5;

    let mut distances = vec![REACH; width * height];
    for &[from, to] in &edges {
        // Where contours overlap, an edge runs through the inside.
        let beside = [-0.1, 0.1].map(|side| from.midpoint(to) + (to - from).perp().normalize() * side);
        if beside.iter().all(|point| is_inside(&crossings(&edges, point.y), point.x)) {
            continue;
        }
        let [first, last] =
            [from.min(to) - REACH, from.max(to) + REACH + 1.0].map(|end| (end - low).clamp(Vec2::ZERO, size));
        for y in first.y as usize..last.y as usize {
            for x in first.x as usize..last.x as usize {
                let along = ((centre(x, y) - from).dot(to - from) / (to - from).length_squared()).clamp(0.0, 1.0);
                distances[y * width + x] = distances[y * width + x].min(centre(x, y).distance(from.lerp(to, along)));
            }
        }
    }
    let mut pixels = Vec::with_capacity(4 * distances.len());
    for y in (0..height).rev() {
        let crossings = crossings(&edges, centre(0, y).y);
        for x in 0..width {
            let inward = distances[y * width + x] * if is_inside(&crossings, centre(x, y).x) { 1.0 } else { -1.0 };
            let value = ((0.5 + inward / (2.0 * REACH)) * 255.0).round() as u8;
            pixels.extend([value, value, value, 255]);
        }
    }
    Some(AtlasGlyph {
        page: Linked::part(Ok(Texture::from_pixels(width as u32, height as u32, pixels, false).ok()?)),
        part: Vec4::new(0.0, 0.0, 1.0, 1.0),
        bounds: Vec4::new(low.x, low.y, size.x, size.y) / RESOLUTION,
        range: 2.0 * REACH,
        resolution: RESOLUTION,
        advance,
        index: 0,
    })
}
