//! Normals for a mesh that came without.

use glam::{Mat3A, Vec3A, Vec3Swizzles};

use super::arrays::{Topology, Word, floats, index};

/// For each point, the sum of its triangles' normals, each weighted by its angle there, as in Blender and Maya.
pub fn smooth_normals(positions: &[[Word; 3]], on: &Topology<'_>) -> Vec<Vec3A> {
    let mut sums = vec![Vec3A::ZERO; positions.len()];
    let point = |corner: Word| index(on.corners[index(corner)]);
    let position = |point: usize| Vec3A::from(floats(&positions[point]));
    for &[a, b, c] in on.triangles {
        let (a, b, c) = (point(a), point(b), point(c));
        let (ab, bc, ca) = (position(b) - position(a), position(c) - position(b), position(a) - position(c));
        let Some(normal) = ab.cross(bc).try_normalize() else { continue };
        // One lane for each corner, with the edge that leaves it.
        let edges = Mat3A::from_cols(ab, bc, ca).transpose();
        let (x, y, z) = (edges.x_axis, edges.y_axis, edges.z_axis);
        let lengths = (x * x + y * y + z * z).sqrt();
        let angles = arc_cosines(-(x * x.zxy() + y * y.zxy() + z * z.zxy()) / (lengths * lengths.zxy()));
        sums[a] += normal * angles.xxx();
        sums[b] += normal * angles.yyy();
        sums[c] += normal * angles.zzz();
    }
    sums
}

/// Within 0.0001, by Abramowitz and Stegun's 4.4.45. The exact function would take most of a deformation's time.
#[inline(always)]
fn arc_cosines(cosines: Vec3A) -> Vec3A {
    let x = cosines.abs().min(Vec3A::ONE);
    let acute = (1.0 - x).sqrt() * (1.570_728_8 + x * (-0.212_114_4 + x * (0.074_261 - 0.018_729_3 * x)));
    Vec3A::select(cosines.cmplt(Vec3A::ZERO), std::f32::consts::PI - acute, acute)
}
