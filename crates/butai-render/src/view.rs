//! From where a scene is seen.

use butai_scene::{CameraView, Color, NodeId, Projection, Space};
use glam::{DMat4, DVec2, DVec3, DVec4, Mat3, Mat4, Vec3, Vec4, Vec4Swizzles};
use mint::{ColumnMatrix4, Vector3};

use crate::bounds::Extent;

/// An eye and a projection, in OpenGL's convention: the eye looks along -z, and depth is clipped from -1 to 1.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct View {
    // Single precision would lose the far plane when depth is reversed.
    view: DMat4,
    projection: DMat4,
    pub(crate) layers: u32,
    pub(crate) background: Option<Color>,
    pub(crate) screens: Screens,
}

/// What a view shows of the canvases in screen space.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Screens {
    Hidden,
    /// Each where Unity's Scene view has it.
    InWorld,
    /// Each over the whole picture, as in the game. One that stands before this camera has its depth.
    Over(Option<NodeId>),
}

/// The matrix that takes points from one space to another.
pub(crate) fn between(from: Space, to: Space) -> Mat4 {
    let [x, y, z] = Vec3::AXES.map(|axis| Vec3::from(from.to(to).point(axis.into())));
    Mat4::from_mat3(Mat3::from_cols(x, y, z))
}

/// Right, up and forward, as unit vectors.
pub(crate) fn axes(space: Space) -> [Vec3; 3] {
    Vec3::AXES.map(|axis| Space::UNITY.to(space).direction(axis.into()).into())
}

impl View {
    /// What a camera sees if its node has the world matrix `placed`. Its scale does not count. `aspect` is the
    /// picture's width divided by its height.
    pub fn new(space: Space, placed: ColumnMatrix4<f32>, camera: &CameraView, aspect: f32) -> Self {
        let (placed, [_, up, forward]) = (Mat4::from(placed).as_dmat4(), axes(space).map(|axis| axis.as_dvec3()));
        let turned = |axis| placed.transform_vector3(axis).normalize_or(axis);
        let (up, forward) = (turned(up), turned(forward));
        let up = up.reject_from(forward).normalize_or(forward.any_orthonormal_vector());
        let right = if space.left_handed { up.cross(forward) } else { forward.cross(up) };
        let [x, y, z] = [right, up, -forward].map(|axis| axis.extend(-axis.dot(placed.w_axis.xyz())));
        Self {
            view: DMat4::from_cols(x, y, z, DVec4::W).transpose(),
            projection: projection(camera, if aspect.is_normal() { aspect.abs().into() } else { 1.0 }),
            layers: camera.layers,
            background: camera.background,
            screens: Screens::Hidden,
        }
    }

    /// Any view, as Maya and Blender give theirs. The projection may be off centre.
    pub fn from_matrices(view: ColumnMatrix4<f32>, projection: ColumnMatrix4<f32>) -> Self {
        let [view, projection] = [view, projection].map(|it| Mat4::from(it).as_dmat4());
        Self { view, projection, layers: u32::MAX, background: None, screens: Screens::Hidden }
    }

    /// The matrix from the world to the eye.
    pub fn view_matrix(&self) -> ColumnMatrix4<f32> {
        self.view.as_mat4().into()
    }

    /// The matrix from the eye to clip space.
    pub fn projection_matrix(&self) -> ColumnMatrix4<f32> {
        self.projection.as_mat4().into()
    }

    /// Where a point is in a picture of this size, from its top left corner, unless it is behind the eye.
    pub fn project(&self, point: Vector3<f32>, size: [f32; 2]) -> Option<[f32; 2]> {
        let clip = self.projection * (self.view * Vec3::from(point).as_dvec3().extend(1.0));
        let [x, y] = [1.0 + clip.x / clip.w, 1.0 - clip.y / clip.w].map(|it| it as f32 / 2.0);
        (clip.w > 0.0).then_some([x * size[0], y * size[1]])
    }

    /// The line of sight through a place in a picture: where it crosses the near plane, and its unit direction.
    pub fn ray(&self, pixel: [f32; 2], size: [f32; 2]) -> (Vector3<f32>, Vector3<f32>) {
        let at = glam::vec2(2.0 * pixel[0] / size[0] - 1.0, 1.0 - 2.0 * pixel[1] / size[1]);
        let [start, step] = self.line(at.as_dvec2());
        (start.as_vec3().into(), step.normalize_or_zero().as_vec3().into())
    }

    /// The point on the near plane at a place from -1 to 1, and the step that leads one unit deeper.
    pub(crate) fn line(&self, at: DVec2) -> [DVec3; 2] {
        let (unproject, world) = (inverse(self.projection), inverse(self.view));
        let [near, middle] = [-1.0, 0.0].map(|depth| unproject.project_point3(at.extend(depth)));
        [world.transform_point3(near), world.transform_vector3((middle - near) / (near.z - middle.z))]
    }

    /// From the world to wgpu's clip space, with depth from 1 at the near plane to 0, where floats are densest.
    pub(crate) fn clip(&self) -> DMat4 {
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| self.projection.row(at));
        DMat4::from_cols(x, y, (w - z) / 2.0, w).transpose() * self.view
    }

    pub(crate) fn is_perspective(&self) -> bool {
        self.projection.z_axis.w != 0.0
    }

    /// Whether the fronts of triangles appear clockwise.
    pub(crate) fn mirrors(&self) -> bool {
        self.view.determinant() * self.projection.x_axis.x * self.projection.y_axis.y < 0.0
    }

    pub(crate) fn eye(&self) -> Vec3 {
        inverse(self.view).w_axis.xyz().as_vec3()
    }

    /// Right, up and forward.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let [right, up, back] = [0, 1, 2].map(|at| self.view.row(at).xyz().normalize_or_zero().as_vec3());
        [right, up, -back]
    }

    /// How high the picture is at a point, in the scene's unit.
    pub(crate) fn height_at(&self, point: Vec3) -> f32 {
        let clip = self.projection * (self.view * point.as_dvec3().extend(1.0));
        (2.0 * clip.w / self.projection.y_axis.y).abs() as f32
    }
}

fn inverse(matrix: DMat4) -> DMat4 {
    if matrix.determinant().is_normal() { matrix.inverse() } else { DMat4::IDENTITY }
}

/// A camera's numbers come from a file, so any must give some matrix.
fn projection(camera: &CameraView, aspect: f64) -> DMat4 {
    let beyond = |near: f64| f64::from(camera.far).max(near + 1e-3).min(1e30);
    let (scale, z, w) = match camera.projection {
        Projection::Orthographic(half) => {
            let (near, far) = (f64::from(camera.near), beyond(camera.near.into()));
            let scale = if half.is_normal() { 1.0 / f64::from(half) } else { 1.0 };
            (scale, [2.0 / (near - far), 0.0], [(far + near) / (near - far), 1.0])
        }
        other => {
            let angle = if let Projection::Perspective(angle) = other { f64::from(angle) } else { 60.0 };
            let near = f64::from(camera.near).max(1e-6);
            let (far, scale) = (beyond(near), 1.0 / (angle.clamp(0.01, 179.0).to_radians() / 2.0).tan());
            (scale, [(far + near) / (near - far), -1.0], [2.0 * far * near / (near - far), 0.0])
        }
    };
    let [z, w] = [z, w].map(|[z, w]| DVec4::new(0.0, 0.0, z, w));
    DMat4::from_cols(DVec4::X * scale / aspect, DVec4::Y * scale, z, w)
}

/// The planes around what a clip matrix keeps.
pub(crate) struct Frustum([Vec4; 6]);

impl Frustum {
    pub fn new(clip: DMat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|at| clip.row(at));
        Self([w + x, w - x, w + y, w - y, z, w - z].map(|plane| plane.as_vec4()))
    }

    /// It may say yes for a box that lies just beyond a corner.
    pub fn touches(&self, extent: Extent) -> bool {
        let (centre, half) = (extent.centre().extend(1.0), extent.half());
        self.0.iter().all(|plane| plane.dot(centre) + plane.xyz().abs().dot(half) >= 0.0)
    }
}
