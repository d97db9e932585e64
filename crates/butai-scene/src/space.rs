//! The axes, handedness and unit of coordinates, and conversion between them.
//!
//! Every space has a right, an up and a forward. A conversion keeps those three, so it only permutes, negates and
//! scales coordinates, and loses nothing to rounding but for the unit.

use mint::{ColumnMatrix4, Quaternion, Vector3};

use crate::Transform;

/// A coordinate axis.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Axis {
    /// The x axis.
    X,
    /// The y axis.
    Y,
    /// The z axis.
    Z,
}

/// One way along an axis.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Direction {
    /// Towards greater x.
    PlusX,
    /// Towards smaller x.
    MinusX,
    /// Towards greater y.
    PlusY,
    /// Towards smaller y.
    MinusY,
    /// Towards greater z.
    PlusZ,
    /// Towards smaller z.
    MinusZ,
}

/// The conventions of a scene's coordinates.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Space {
    /// The axis that points up.
    pub up: Axis,
    /// Where an unturned model faces, and where an unturned camera or light looks.
    pub forward: Direction,
    /// Whether x, y and z follow the left hand.
    pub left_handed: bool,
    /// The length of one unit.
    pub metres_per_unit: f64,
}

/// An axis by its number, and 1 or -1.
type Signed = (usize, f32);

impl Direction {
    fn signed(self) -> Signed {
        (self as usize / 2, [1.0, -1.0][self as usize % 2])
    }
}

impl Space {
    /// Left-handed, y up, z forward, metres.
    pub const UNITY: Space = Space { up: Axis::Y, forward: Direction::PlusZ, left_handed: true, metres_per_unit: 1.0 };
    /// Right-handed, y up, z forward, metres. It is Unity's with x negated.
    pub const GLTF: Space = Space { left_handed: false, ..Self::UNITY };
    /// Right-handed, y up, -z forward, metres, as in Bevy and Godot. It is Unity's with z negated.
    pub const OPENGL: Space = Space { forward: Direction::MinusZ, ..Self::GLTF };
    /// Right-handed, y up, z forward, centimetres.
    pub const MAYA: Space = Space { metres_per_unit: 0.01, ..Self::GLTF };
    /// Right-handed, z up, -y forward, metres.
    pub const BLENDER: Space = Space { up: Axis::Z, forward: Direction::MinusY, ..Self::GLTF };
    /// Left-handed, z up, x forward, centimetres.
    pub const UNREAL: Space =
        Space { up: Axis::Z, forward: Direction::PlusX, left_handed: true, metres_per_unit: 0.01 };

    /// Any other space, unless `forward` lies along `up` or the unit is not a positive length.
    pub fn new(up: Axis, forward: Direction, left_handed: bool, metres_per_unit: f64) -> Option<Space> {
        let is_possible = forward.signed().0 != up as usize && metres_per_unit.is_normal() && metres_per_unit > 0.0;
        is_possible.then_some(Space { up, forward, left_handed, metres_per_unit })
    }

    /// The conversion from this space to `target`.
    pub fn to(self, target: Space) -> Conversion {
        let mut axes = [(0, 1.0); 3];
        for ((from, sign), (to, other_sign)) in self.basis().into_iter().zip(target.basis()) {
            axes[to] = (from, sign * other_sign);
        }
        let factor = self.metres_per_unit / target.metres_per_unit;
        Conversion { axes, factor, mirrors: self.left_handed != target.left_handed }
    }

    /// Right, up and forward.
    fn basis(self) -> [Signed; 3] {
        let (up, (mut forward, sign)) = (self.up as usize, self.forward.signed());
        // The fields are open, so they may have been set against each other.
        if forward == up {
            forward = (up + 1) % 3;
        }
        let is_cyclic = forward == (up + 1) % 3;
        [(3 - up - forward, if is_cyclic == self.left_handed { sign } else { -sign }), (up, 1.0), (forward, sign)]
    }
}

/// Takes coordinates from one [`Space`] to another. [`Space::to`] makes it.
///
/// ```
/// # use butai_scene::Space;
/// let ahead = Space::UNITY.to(Space::UNREAL).point([0.0, 0.0, 2.0].into());
/// assert_eq!(ahead, [200.0, 0.0, 0.0].into());
/// ```
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Conversion {
    /// Where each axis of the target comes from.
    axes: [Signed; 3],
    factor: f64,
    mirrors: bool,
}

impl Conversion {
    /// Whether the handedness changes. Then each triangle must have two corners exchanged, and each tangent its
    /// `w` negated, so that `(b - a) × (c - a)` still points out of the front.
    pub fn mirrors(&self) -> bool {
        self.mirrors
    }

    /// A distance.
    pub fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.factor) as f32
    }

    /// A position or an offset.
    pub fn point(&self, point: Vector3<f32>) -> Vector3<f32> {
        <[f32; 3]>::from(self.direction(point)).map(|part| self.length(part)).into()
    }

    /// A normal or any other vector that keeps its length.
    pub fn direction(&self, direction: Vector3<f32>) -> Vector3<f32> {
        let parts = <[f32; 3]>::from(direction);
        // Adding zero turns -0 into 0.
        self.axes.map(|(from, sign)| parts[from] * sign + 0.0).into()
    }

    /// A rotation.
    pub fn rotation(&self, rotation: Quaternion<f32>) -> Quaternion<f32> {
        let axis = <[f32; 3]>::from(self.direction(rotation.v));
        Quaternion { v: axis.map(|part| if self.mirrors { 0.0 - part } else { part }).into(), s: rotation.s }
    }

    /// Factors along each axis. Their signs stay, so what was mirrored still is.
    pub fn scale(&self, scale: Vector3<f32>) -> Vector3<f32> {
        let parts = <[f32; 3]>::from(scale);
        self.axes.map(|(from, _)| parts[from]).into()
    }

    /// A transform, which then places converted points.
    pub fn transform(&self, transform: Transform) -> Transform {
        Transform {
            position: self.point(transform.position),
            rotation: self.rotation(transform.rotation),
            scale: self.scale(transform.scale),
        }
    }

    /// An affine matrix, which then places converted points.
    pub fn matrix(&self, matrix: ColumnMatrix4<f32>) -> ColumnMatrix4<f32> {
        let columns = <[[f32; 4]; 4]>::from(matrix).map(|[x, y, z, _]| Vector3 { x, y, z });
        let [x, y, z] = self.axes.map(|(from, sign)| {
            let Vector3 { x, y, z } = self.direction(columns[from]);
            [x * sign, y * sign, z * sign, 0.0]
        });
        let position = self.point(columns[3]);
        [x, y, z, [position.x, position.y, position.z, 1.0]].into()
    }
}
