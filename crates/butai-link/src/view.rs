//! A viewport's wish for a picture, and the answer.

use glam::{DMat4, Mat4, Vec4};
use serde_json::json;

use crate::net::Message;
use crate::space::{Axes, is_affine};
use crate::{Error, wire};

const LONGEST_SIDE: u32 = 8192;

/// A viewport asks for a picture. Give it to [`Link::answer`](crate::Link::answer) or
/// [`Link::decline`](crate::Link::decline): until then that viewport asks for no other.
#[derive(Clone, Debug)]
pub struct ViewRequest {
    pub(crate) connection: u64,
    viewport: String,
    number: u64,
    size: [u32; 2],
    placed: Mat4,
    view: Mat4,
    frustum: Frustum,
    wants_depth: bool,
    is_bottom_up: bool,
}

/// What a viewport's camera sees, in the game's unit. It need not be centred.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct Frustum {
    /// Whether the sides are parallel. If not, they are given at the near plane.
    pub orthographic: bool,
    /// The left side, from the line of sight. It is usually negative.
    pub left: f32,
    /// The right side.
    pub right: f32,
    /// The lower side.
    pub bottom: f32,
    /// The upper side.
    pub top: f32,
    /// The nearest distance. It can be negative if the view is orthographic.
    pub near: f32,
    /// The farthest.
    pub far: f32,
}

/// The game's picture, of the size that was asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// Red, green and blue in sRGB, and alpha, for each pixel.
    pub color: &'a [u8],
    /// For each pixel, what a depth buffer holds under the request's projection: 0 near, and 1 far or for nothing.
    pub depth: Option<&'a [f32]>,
    /// Whether the bottom row comes first, as OpenGL reads it.
    pub bottom_up: bool,
}

impl<'a> Frame<'a> {
    /// A picture with its top row first, and no depth.
    pub fn new(color: &'a [u8]) -> Self {
        Self { color, depth: None, bottom_up: false }
    }
}

impl ViewRequest {
    /// Tells the client's viewports apart.
    pub fn viewport(&self) -> &str {
        &self.viewport
    }

    /// The width and height, in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The camera as the world matrix of a node, which looks along its forward.
    pub fn camera_matrix(&self) -> mint::ColumnMatrix4<f32> {
        self.placed.into()
    }

    /// What the camera sees.
    pub fn frustum(&self) -> Frustum {
        self.frustum
    }

    /// From the game's world to OpenGL's eye space, where x is right, y is up and the camera looks along -z.
    pub fn view_matrix(&self) -> mint::ColumnMatrix4<f32> {
        self.view.into()
    }

    /// From there to OpenGL's clip space, whose depth runs from -1 to 1.
    pub fn projection_matrix(&self) -> mint::ColumnMatrix4<f32> {
        let Frustum { orthographic, left, right, bottom, top, near, far } = self.frustum;
        let (width, height, depth) = (right - left, top - bottom, far - near);
        let centre = Vec4::new((right + left) / width, (top + bottom) / height, (far + near) / depth, 0.0);
        let (x, y) = (Vec4::X * 2.0 / width, Vec4::Y * 2.0 / height);
        match orthographic {
            true => Mat4::from_cols(x, y, Vec4::Z * -2.0 / depth, Vec4::W - centre),
            false => {
                let z = Vec4::new(centre.x, centre.y, -centre.z, -1.0);
                Mat4::from_cols(x * near, y * near, z, Vec4::Z * (-2.0 * near * (far / depth)))
            }
        }
        .into()
    }

    /// Whether the client can use depth, to hide its own overlays behind the game's surfaces.
    pub fn wants_depth(&self) -> bool {
        self.wants_depth
    }

    pub(crate) fn read(sent: wire::View, axes: &Axes, connection: u64) -> Self {
        let camera = DMat4::from_cols_array(&sent.matrix);
        let [left, right, bottom, top, near, far] =
            [sent.left, sent.right, sent.bottom, sent.top, sent.near, sent.far].map(|it| (it * axes.factor) as f32);
        Self {
            connection,
            viewport: sent.viewport,
            number: sent.number,
            size: [sent.width, sent.height],
            placed: axes.matrix(camera * axes.turn).as_mat4(),
            view: if is_affine(camera) { axes.view(camera).as_mat4() } else { Mat4::NAN },
            frustum: Frustum { orthographic: sent.orthographic, left, right, bottom, top, near, far },
            wants_depth: sent.depth,
            is_bottom_up: sent.bottom_up,
        }
    }

    /// Why no engine could draw it. An artist can cause these, so they do not end the connection.
    pub(crate) fn problem(&self) -> Option<&'static str> {
        let Frustum { orthographic, left, right, bottom, top, near, far } = self.frustum;
        let encloses = left < right && bottom < top && near < far && (orthographic || near > 0.0);
        if !self.size.iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            Some("a frame has from 1 to 8,192 pixels a side")
        } else if !self.view.is_finite() || !self.placed.is_finite() {
            Some("the camera's matrix cannot be inverted, or is not affine")
        } else if !encloses || !Mat4::from(self.projection_matrix()).is_finite() {
            Some("the camera's sides and clipping planes enclose nothing")
        } else {
            None
        }
    }

    fn reply(&self, depth: bool, body: Vec<u8>) -> Message {
        let [width, height] = self.size;
        let head = json!({
            "type": "frame", "viewport": self.viewport, "number": self.number,
            "width": width, "height": height, "depth": depth,
        });
        Message { head, body }
    }

    pub(crate) fn declined(&self, problem: &str) -> Message {
        let mut message = self.reply(false, Vec::new());
        message.head["problem"] = problem.into();
        message
    }

    pub(crate) fn answered(&self, frame: Frame<'_>) -> Result<Message, Error> {
        let [width, height] = self.size.map(|it| it as usize);
        let check =
            |what, given, needed| (given == needed).then_some(()).ok_or(Error::FrameSize { what, given, needed });
        check("colour", frame.color.len(), 4 * width * height)?;
        frame.depth.map_or(Ok(()), |depth| check("depth", depth.len(), width * height))?;

        let depth = frame.depth.filter(|_| self.wants_depth);
        let rows = (0..height).map(|row| if frame.bottom_up == self.is_bottom_up { row } else { height - 1 - row });
        let mut body = Vec::with_capacity(frame.color.len() * (1 + usize::from(depth.is_some())));
        rows.clone().for_each(|row| body.extend_from_slice(&frame.color[4 * width * row..][..4 * width]));
        if let Some(depth) = depth {
            rows.for_each(|row| body.extend(depth[width * row..][..width].iter().flat_map(|it| it.to_le_bytes())));
        }
        Ok(self.reply(depth.is_some(), body))
    }
}
