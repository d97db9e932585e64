//! Masks. A mask is a set of convex polygons on its canvas, and a quad is cut down to the parts that lie in them.
//!
//! So what is masked is gone for picking, outlines and framing too, and no pass needs a stencil.

use butai_formats::Texture;
use glam::{Affine2, Mat4, Vec2, Vec4Swizzles};

use super::paint::Quad;

/// Its corners, in either direction.
pub(super) type Polygon = Vec<Vec2>;

pub(super) const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
/// The most rows and columns in which a mask's picture is looked at.
const FINEST: f32 = 128.0;

/// Polygons that do not overlap, each with the box around it.
#[derive(Clone)]
pub(super) struct Region(Vec<(Polygon, [Vec2; 2])>);

pub(super) enum Clipped {
    Whole,
    Gone,
    /// In the quad's own square.
    Parts(Vec<Polygon>),
}

/// Twice the area, which is negative if the corners go clockwise.
fn area(polygon: &[Vec2]) -> f32 {
    polygon.windows(2).map(|pair| (pair[0] - polygon[0]).perp_dot(pair[1] - polygon[0])).sum()
}

/// What lies of `polygon` within the convex `window`, by Sutherland and Hodgman's method.
pub(super) fn intersection(polygon: &[Vec2], window: &[Vec2]) -> Polygon {
    let (mut kept, turn) = (polygon.to_vec(), area(window).signum());
    for (&from, &to) in window.iter().zip(window.iter().cycle().skip(1)) {
        let (inside, mut next) = (|point: Vec2| (to - from).perp_dot(point - from) * turn, Vec::new());
        for (&start, &end) in kept.iter().zip(kept.iter().cycle().skip(1)) {
            let [a, b] = [start, end].map(inside);
            next.extend((a >= 0.0).then_some(start));
            next.extend((a * b < 0.0).then(|| start.lerp(end, a / (a - b))));
        }
        kept = next;
    }
    kept
}

fn flat(matrix: &Mat4) -> Affine2 {
    Affine2::from_cols(matrix.x_axis.xy(), matrix.y_axis.xy(), matrix.w_axis.xy())
}

fn moved(polygon: &[Vec2], by: Affine2) -> Polygon {
    polygon.iter().map(|&corner| by.transform_point2(corner)).collect()
}

impl FromIterator<Polygon> for Region {
    fn from_iter<I: IntoIterator<Item = Polygon>>(polygons: I) -> Self {
        let bounded = |polygon: Polygon| {
            let corners = polygon.iter().copied();
            let bounds = [corners.clone().reduce(Vec2::min)?, corners.reduce(Vec2::max)?];
            area(&polygon).is_normal().then_some((polygon, bounds))
        };
        Self(polygons.into_iter().filter_map(bounded).collect())
    }
}

impl Region {
    /// `matrix` takes the square to the canvas.
    pub fn of_square(matrix: &Mat4) -> Self {
        [moved(&SQUARE, flat(matrix))].into_iter().collect()
    }

    /// Where these quads of one texture are not wholly transparent.
    pub fn of_quads(quads: &[Quad], texture: Option<&Texture>, to_canvas: &Mat4) -> Self {
        let of_quad = |quad: &Quad| {
            let covered: Self =
                texture.map_or(vec![SQUARE.into()], |texture| covered(quad, texture)).into_iter().collect();
            let drawn = quad.outline.as_ref().map(|outline| covered.intersection(&outline.iter().cloned().collect()));
            let to_canvas = flat(&(*to_canvas * quad.matrix));
            drawn.unwrap_or(covered).0.into_iter().map(move |(polygon, _)| moved(&polygon, to_canvas))
        };
        quads.iter().flat_map(of_quad).collect()
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let pairs = self.0.iter().flat_map(|own| other.0.iter().map(move |other| (own, other)));
        let near = pairs.filter(|((_, own), (_, other))| own[0].cmplt(other[1]).all() && other[0].cmplt(own[1]).all());
        near.map(|((own, _), (other, _))| intersection(own, other)).collect()
    }

    pub fn clip(&self, quad: &Quad, to_canvas: &Mat4) -> Clipped {
        let (to_canvas, whole) = (flat(&(*to_canvas * quad.matrix)), [SQUARE.into()]);
        let own: Self =
            quad.outline.as_deref().unwrap_or(&whole).iter().map(|polygon| moved(polygon, to_canvas)).collect();
        let (kept, size) =
            (own.intersection(self), |region: &Self| region.0.iter().map(|(it, _)| area(it).abs()).sum::<f32>());
        match () {
            () if kept.0.is_empty() => Clipped::Gone,
            () if size(&kept) >= size(&own) * 0.9999 => Clipped::Whole,
            () => Clipped::Parts(kept.0.iter().map(|(polygon, _)| moved(polygon, to_canvas.inverse())).collect()),
        }
    }
}

/// The rectangles of the quad's square in which its texture has any opacity. Equal rows are one.
fn covered(quad: &Quad, texture: &Texture) -> Vec<Polygon> {
    let (size, pixels) = (glam::uvec2(texture.width(), texture.height()), texture.pixels().as_chunks::<4>().0);
    let cells = (quad.part.zw() * size.as_vec2()).round().clamp(Vec2::ONE, Vec2::splat(FINEST));
    let is_covered = |column: usize, row: usize| {
        let place = quad.part.xy() + quad.part.zw() * (Vec2::new(column as f32, row as f32) + 0.5) / cells;
        let pixel = (place.rem_euclid(Vec2::ONE) * size.as_vec2()).as_uvec2().min(size - 1);
        pixels[((size.y - 1 - pixel.y) * size.x + pixel.x) as usize][3] > 0
    };
    let rows: Vec<Vec<_>> =
        (0..cells.y as usize).map(|row| (0..cells.x as usize).map(|it| is_covered(it, row)).collect()).collect();
    let (mut polygons, mut bottom) = (Vec::new(), 0.0);
    for band in rows.chunk_by(PartialEq::eq) {
        let mut left = 0.0;
        for run in band[0].chunk_by(PartialEq::eq) {
            let (corner, extent) = (Vec2::new(left, bottom), Vec2::new(run.len() as f32, band.len() as f32));
            polygons.extend(run[0].then(|| SQUARE.map(|at| (corner + at * extent) / cells).into()));
            left += extent.x;
        }
        bottom += band.len() as f32;
    }
    polygons
}
