//! Ids and poses, as plain data with the layout of C.

use std::fmt;
use std::str::FromStr;

use butai_scene::{NodeId, ObjectId, ParseIdError, Transform};
use glam::{DQuat, DVec4, Vec3, Vec4};

/// Names a recorded object: an integer of the game's choice, or a scene's [`NodeId`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
#[repr(C)]
pub struct Id {
    /// The prefab instance of a scene node. It is zero otherwise.
    pub instance: i64,
    /// The game's integer, or the node's fileID.
    pub object: i64,
}

impl From<i64> for Id {
    fn from(object: i64) -> Self {
        Self { instance: 0, object }
    }
}

impl From<NodeId> for Id {
    fn from(id: NodeId) -> Self {
        Self { instance: id.instance().map_or(0, |instance| instance.0), object: id.object().0 }
    }
}

impl From<Id> for NodeId {
    fn from(id: Id) -> Self {
        Self::in_instance(ObjectId(id.instance), ObjectId(id.object))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        NodeId::from(*self).fmt(f)
    }
}

impl FromStr for Id {
    type Err = ParseIdError;

    fn from_str(text: &str) -> Result<Self, ParseIdError> {
        text.parse::<NodeId>().map(Self::from)
    }
}

/// Where an object is. Any bits may be recorded, NaN and zero quaternions included.
#[derive(Clone, Copy, PartialEq, Debug)]
#[repr(C)]
pub struct Pose {
    /// x, y and z.
    pub position: [f32; 3],
    /// A quaternion: x, y, z and w.
    pub rotation: [f32; 4],
    /// The scale along each axis. A game with no use for it leaves it at 1, which takes no space.
    pub scale: [f32; 3],
}

impl Pose {
    /// At the origin, unturned and unscaled.
    pub const IDENTITY: Self = Self { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };

    pub(crate) fn has_bits_of(&self, other: &Self) -> bool {
        same_bits(&self.position, &other.position)
            && same_bits(&self.rotation, &other.rotation)
            && same_bits(&self.scale, &other.scale)
    }

    /// The pose part of the way to `next`. What has no in-between, such as NaN, keeps its earlier value.
    pub(crate) fn towards(&self, next: &Self, part: f64) -> Self {
        let mix = |from: [f32; 3], to: [f32; 3]| {
            let (start, end) = (Vec3::from(from).as_dvec3(), Vec3::from(to).as_dvec3());
            let moves = from != to && start.is_finite() && end.is_finite();
            if moves { (start + (end - start) * part).as_vec3().into() } else { from }
        };
        let rotation = match (unit(self.rotation), unit(next.rotation)) {
            (Some(from), Some(to)) if self.rotation != next.rotation => {
                DQuat::from_vec4(from).slerp(DQuat::from_vec4(to), part).normalize().as_quat().into()
            }
            _ => self.rotation,
        };
        Self { position: mix(self.position, next.position), rotation, scale: mix(self.scale, next.scale) }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Pose {
    fn from(it: Transform) -> Self {
        Self { position: it.position.into(), rotation: it.rotation.into(), scale: it.scale.into() }
    }
}

/// The numbers stay as they are, even if the rotation is not of unit length.
impl From<Pose> for Transform {
    fn from(it: Pose) -> Self {
        Self { position: it.position.into(), rotation: it.rotation.into(), scale: it.scale.into() }
    }
}

pub(crate) fn same_bits<const N: usize>(a: &[f32; N], b: &[f32; N]) -> bool {
    a.iter().zip(b).all(|(a, b)| a.to_bits() == b.to_bits())
}

/// The quaternion at unit length, if it stands for a rotation at all.
pub(crate) fn unit(rotation: [f32; 4]) -> Option<DVec4> {
    Vec4::from(rotation).as_dvec4().try_normalize()
}

/// The angle between two unit quaternions. The chord keeps its precision near zero, where `acos` has none.
pub(crate) fn degrees_between(a: DVec4, b: DVec4) -> f64 {
    4.0 * (a.distance(b).min(a.distance(-b)) / 2.0).asin().to_degrees()
}
