//! Boxes along the axes.

use glam::{BVec3, Mat4, Vec3};

/// A box along the world's axes.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Bounds {
    /// The lowest corner.
    pub min: mint::Vector3<f32>,
    /// The highest corner.
    pub max: mint::Vector3<f32>,
}

impl Bounds {
    /// The middle.
    pub fn centre(&self) -> mint::Vector3<f32> {
        Extent::from(*self).centre().into()
    }
}

/// Like [`Bounds`], but it may be empty.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) struct Extent {
    pub min: Vec3,
    pub max: Vec3,
}

impl Extent {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// It is empty unless the numbers are finite, so that one bad value in a file hides only its own object.
    pub fn around(centre: Vec3, half: Vec3) -> Self {
        let (min, max) = (centre - half, centre + half);
        if (max - min).is_finite() { Self { min, max } } else { Self::EMPTY }
    }

    pub fn is_empty(self) -> bool {
        !self.min.cmple(self.max).all()
    }

    pub fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn half(self) -> Vec3 {
        (self.max - self.min) / 2.0
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The box around this one under an affine matrix.
    pub fn moved(self, matrix: &Mat4) -> Self {
        Self::around(matrix.transform_point3(self.centre()), glam::Mat3::from_mat4(*matrix).abs() * self.half())
    }

    pub fn corners(self) -> impl Iterator<Item = Vec3> + Clone {
        (0..8).map(move |at| Vec3::select(BVec3::new(at & 1 > 0, at & 2 > 0, at & 4 > 0), self.max, self.min))
    }

    pub fn bounds(self) -> Option<Bounds> {
        (!self.is_empty()).then(|| Bounds { min: self.min.into(), max: self.max.into() })
    }
}

impl From<Bounds> for Extent {
    fn from(bounds: Bounds) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl FromIterator<Extent> for Extent {
    fn from_iter<I: IntoIterator<Item = Extent>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

impl FromIterator<Vec3> for Extent {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        points.into_iter().map(|point| Self::around(point, Vec3::ZERO)).collect()
    }
}
