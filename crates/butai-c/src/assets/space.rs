//! Axes and units, which loading, recording and the link all take.

use butai_scene::{Axis, Direction, Space};

use crate::boundary::{Failure, Result};
use crate::values::butai_bool;

pub const BUTAI_AXES_UNITY: i32 = 0;
pub const BUTAI_AXES_GLTF: i32 = 1;
pub const BUTAI_AXES_OPENGL: i32 = 2;
pub const BUTAI_AXES_MAYA: i32 = 3;
pub const BUTAI_AXES_BLENDER: i32 = 4;
pub const BUTAI_AXES_UNREAL: i32 = 5;
pub const BUTAI_AXES_CUSTOM: i32 = 6;

#[repr(C)]
pub struct butai_space {
    axes: i32,
    up: i32,
    forward: i32,
    left_handed: butai_bool,
    metres_per_unit: f64,
}

impl butai_space {
    pub(crate) fn checked(&self) -> Result<Space> {
        let named = match self.axes {
            BUTAI_AXES_UNITY => Space::UNITY,
            BUTAI_AXES_GLTF => Space::GLTF,
            BUTAI_AXES_OPENGL => Space::OPENGL,
            BUTAI_AXES_MAYA => Space::MAYA,
            BUTAI_AXES_BLENDER => Space::BLENDER,
            BUTAI_AXES_UNREAL => Space::UNREAL,
            BUTAI_AXES_CUSTOM => self.custom().ok_or_else(|| {
                Failure::argument(format_args!("up {} and forward {} make no space", self.up, self.forward))
                    .hint("x, y and z are 1, 2 and 3; `forward` may be negative, and must lie across `up`")
            })?,
            other => return Err(Failure::unknown("BUTAI_AXES_", other)),
        };
        let unit = if self.metres_per_unit == 0.0 { named.metres_per_unit } else { self.metres_per_unit };
        Space::new(named.up, named.forward, named.left_handed, unit)
            .ok_or_else(|| Failure::argument(format_args!("a unit cannot be {unit} metres long")))
    }

    fn custom(&self) -> Option<Space> {
        use Direction::{MinusX, MinusY, MinusZ, PlusX, PlusY, PlusZ};
        let (_, up) = [(1, Axis::X), (2, Axis::Y), (3, Axis::Z)].into_iter().find(|it| it.0 == self.up)?;
        let directions = [(1, PlusX), (2, PlusY), (3, PlusZ), (-1, MinusX), (-2, MinusY), (-3, MinusZ)];
        let (_, forward) = directions.into_iter().find(|it| it.0 == self.forward)?;
        Space::new(up, forward, self.left_handed != 0, 1.0)
    }
}

impl From<Space> for butai_space {
    fn from(space: Space) -> Self {
        let up = match space.up {
            Axis::X => 1,
            Axis::Y => 2,
            Axis::Z => 3,
        };
        let forward = match space.forward {
            Direction::PlusX => 1,
            Direction::PlusY => 2,
            Direction::PlusZ => 3,
            Direction::MinusX => -1,
            Direction::MinusY => -2,
            Direction::MinusZ => -3,
        };
        let (left_handed, metres_per_unit) = (space.left_handed.into(), space.metres_per_unit);
        Self { axes: BUTAI_AXES_CUSTOM, up, forward, left_handed, metres_per_unit }
    }
}
