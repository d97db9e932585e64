//! LineRenderers, as strips of flat pieces that each have one width and one colour.

use butai_scene::{Color, Object, Reference, Space};
use glam::{Mat4, Vec3};

use super::varying::{Amount, Shade};
use super::{Sorting, find, first_material, items, number, sorting};
use crate::view::between;

/// A line of fewer segments is cut into about this many, so that its width and colour change smoothly.
const LEAST_PIECES: usize = 48;

pub(crate) struct Line {
    pub material: Reference,
    pub sorting: Sorting,
    /// Whether its points are in the world, and not in its node's space.
    pub is_in_world: bool,
    /// Whether it faces the eye, and not along its node's z.
    pub faces_eye: bool,
    pub segments: Vec<Segment>,
}

pub(crate) struct Segment {
    pub ends: [Vec3; 2],
    pub width: f32,
    pub tint: [f32; 4],
    /// Its part of the texture, which is stretched along the line.
    pub rect: [f32; 4],
}

impl Line {
    pub(super) fn read(renderer: &Object, space: Space) -> Option<Self> {
        if number(renderer, "m_Enabled", 1) == 0 {
            return None;
        }
        let to_scene: Mat4 = between(Space::UNITY, space);
        let point =
            |point: butai_scene::Property<'_>| Some(to_scene.transform_point3(point.numbers(["x", "y", "z"])?.into()));
        let mut points: Vec<_> = items(renderer, "m_Positions").filter_map(point).collect();
        points.extend(points.first().copied().filter(|_| number(renderer, "m_Loop", 0) != 0));
        let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        let factor = number(renderer, "m_Parameters.widthMultiplier", 1.0) * to_scene.x_axis.length();
        let width = Amount::of_curve(find(renderer, "m_Parameters.widthCurve"), factor);
        let color = Shade::of_gradient(find(renderer, "m_Parameters.colorGradient"));
        let (mut segments, mut start) = (Vec::new(), 0.0);
        for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
            let share = pair[0].distance(pair[1]) / length;
            let pieces = (share * LEAST_PIECES as f32).ceil().max(1.0);
            segments.extend((0..pieces as u8).map(f32::from).map(|at| {
                let middle = start + share * (at + 0.5) / pieces;
                Segment {
                    ends: [at, at + 1.0].map(|end| pair[0].lerp(pair[1], end / pieces)),
                    width: width.at(middle, 0.0),
                    tint: Color::from_srgb(color.at(middle, 0.0).into()).to_linear(),
                    rect: [start + share * at / pieces, 0.0, share / pieces, 1.0],
                }
            }));
            start += share;
        }
        length.is_normal().then(|| Self {
            material: first_material(renderer),
            sorting: sorting(renderer),
            is_in_world: number(renderer, "m_UseWorldSpace", 1) != 0,
            faces_eye: number(renderer, "m_Parameters.alignment", 0) == 0,
            segments,
        })
    }

    /// The ends of a segment in the world, for a node with this world matrix.
    pub fn ends(&self, segment: &Segment, world: &Mat4) -> [Vec3; 2] {
        segment.ends.map(|end| if self.is_in_world { end } else { world.transform_point3(end) })
    }
}
