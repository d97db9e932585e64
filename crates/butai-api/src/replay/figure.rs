//! The shapes that stand for recorded objects in a picture. All is in Unity's axes, and in metres.

use std::collections::BTreeMap;

use butai_replay::{Id, Role};
use glam::{Mat4, Vec3};

/// How long a trail is, in seconds.
pub const TRAIL_SECONDS: f64 = 0.6;

/// A box of a shape: its centre, half its size, and how bright it is.
pub type Part = ([f32; 3], [f32; 3], f32);

/// A face that looks towards the eye.
pub struct Face {
    /// In order around it.
    pub corners: [Vec3; 4],
    /// From 0 to 1.
    pub light: f32,
    /// From the eye to its box. Faces are drawn from the farthest.
    pub distance: f32,
}

/// A head has its visor in front, and a hand its thumb inward and a ray along which it points.
pub fn parts(role: Option<Role>) -> Vec<Part> {
    let hand = |thumb: f32| {
        vec![
            ([0.0; 3], [0.035, 0.025, 0.055], 1.0),
            ([thumb, 0.01, 0.0], [0.015, 0.012, 0.03], 1.0),
            ([0.0, 0.0, 0.195], [0.006, 0.006, 0.14], 1.0),
        ]
    };
    match role {
        Some(Role::Head) => {
            vec![([0.0, 0.0, -0.07], [0.08, 0.11, 0.09], 1.0), ([0.0, 0.01, 0.055], [0.095, 0.045, 0.035], 0.5)]
        }
        Some(Role::LeftHand) => hand(0.05),
        Some(Role::RightHand) => hand(-0.05),
        _ => vec![([0.0; 3], [0.03; 3], 1.0), ([0.0, 0.0, 0.05], [0.01, 0.01, 0.02], 0.7)],
    }
}

/// The faces of an object's shape that `eye` sees. The object's scale is left out. Where two recordings agree, the
/// second's shape lies behind the first's.
pub fn faces(role: Option<Role>, world: Mat4, eye: Vec3, is_second: bool) -> Vec<Face> {
    let axes = Vec3::AXES.map(|axis| world.transform_vector3(axis).normalize_or_zero());
    let mut faces = Vec::new();
    for (centre, half, light) in parts(role) {
        let centre = world.w_axis.truncate() + (0..3).map(|at| axes[at] * centre[at]).sum::<Vec3>();
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
            let [out, u, v] = [0, 1, 2].map(|next| axes[(axis + next) % 3] * half[(axis + next) % 3] * sign);
            let facing = out.normalize_or_zero().dot((eye - centre - out).normalize_or_zero());
            let corners = [u + v, u - v, -u - v, v - u].map(|corner| centre + out + corner);
            let light = light * (0.62 + 0.2 * facing + 0.18 * out.normalize_or_zero().y);
            faces.extend((facing > 0.0).then(|| Face {
                corners,
                light,
                distance: centre.distance(eye) + 0.1 * f32::from(is_second),
            }));
        }
    }
    faces
}

/// Lines that suggest a trunk and arms between a head and its hands. They are made up.
pub fn limbs(head: Mat4, [left, right]: [Vec3; 2]) -> [Vec<Vec3>; 2] {
    let side = head.transform_vector3(Vec3::X).with_y(0.0).normalize_or(Vec3::X);
    let neck = head.w_axis.truncate() - side.cross(Vec3::Y) * 0.08 - Vec3::Y * 0.2;
    let elbow = |shoulder: Vec3, hand: Vec3| {
        shoulder.midpoint(hand) - Vec3::Y * (0.09 - shoulder.distance_squared(hand) / 4.0).max(0.0).sqrt() * 0.8
    };
    let [near, far] = [neck - side * 0.18, neck + side * 0.18];
    [
        vec![left, elbow(near, left), near, far, elbow(far, right), right],
        vec![neck + Vec3::Y * 0.1, neck - Vec3::Y * 0.55],
    ]
}

/// The colour of an object of the first recording, or the paler one of the second, as red, green and blue.
pub fn color(role: Option<Role>, nth: usize, is_second: bool) -> [u8; 3] {
    let hue = match role {
        Some(Role::Head) => 0,
        Some(Role::LeftHand) => 1,
        Some(Role::RightHand) => 2,
        _ => nth % HUES.len(),
    };
    if is_second { SECOND } else { HUES[hue] }
}

pub(super) const HUES: [[u8; 3]; 5] =
    [[240, 185, 80], [95, 165, 250], [110, 205, 130], [185, 145, 245], [80, 205, 205]];
pub(super) const SECOND: [u8; 3] = [225, 225, 235];

/// The head, left hand and right hand, if there is just one of each.
pub fn body(roles: &BTreeMap<Id, Role>) -> Option<[Id; 3]> {
    let with = |role| roles.iter().find(|it| *it.1 == role).map(|it| *it.0).filter(|_| roles.len() == 3);
    Some([with(Role::Head)?, with(Role::LeftHand)?, with(Role::RightHand)?])
}
