//! Cameras.

use super::{Draft, Fields};
use crate::{Color, Node, NodeId, Object, PropertiesBuilder};

/// How much a camera sees, from the bottom of its picture to the top.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Projection {
    /// The whole angle, in degrees.
    Perspective(f32),
    /// Half the height, in the scene's unit.
    Orthographic(f32),
}

/// A camera, which looks along its node's [forward](crate::Space::forward), with the node's up at the top.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct CameraView {
    /// Whether it is switched on.
    pub enabled: bool,
    /// How much it sees.
    pub projection: Projection,
    /// The nearest distance that it draws, in the scene's unit.
    pub near: f32,
    /// The farthest.
    pub far: f32,
    /// The plain colour behind everything; `None` for the sky, or for what earlier cameras drew.
    pub background: Option<Color>,
    /// Cameras draw in rising order of this.
    pub order: f32,
    /// A bit for each layer that it sees.
    pub layers: u32,
}

/// The value of `m_ClearFlags` for a plain colour.
const SOLID: u8 = 2;

impl Node<'_> {
    /// The node's camera.
    pub fn camera(self) -> Option<CameraView> {
        let camera = Fields::first(self, "Camera")?;
        let layers = camera.get("m_CullingMask").and_then(|mask| mask.field("m_Bits")?.text()?.parse().ok());
        Some(CameraView {
            enabled: camera.is_enabled(),
            projection: match camera.flag("orthographic", false) {
                true => Projection::Orthographic(camera.length("orthographic size", 5.0)),
                false => Projection::Perspective(camera.parse("field of view", 60.0)),
            },
            near: camera.length("near clip plane", 0.3),
            far: camera.length("far clip plane", 1000.0),
            background: (camera.parse("m_ClearFlags", 1) == SOLID)
                .then(|| camera.color("m_BackGroundColor", Color::BLACK)),
            order: camera.parse("m_Depth", 0.0),
            layers: layers.unwrap_or(u32::MAX),
        })
    }
}

impl CameraView {
    /// A camera that sees every layer from 0.3 to 1,000 units away, against the sky.
    pub fn new(projection: Projection) -> Self {
        Self { enabled: true, projection, near: 0.3, far: 1000.0, background: None, order: 0.0, layers: u32::MAX }
    }

    /// The component from which [`Node::camera`] reads this.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        let (is_orthographic, angle, size) = match self.projection {
            Projection::Perspective(angle) => (false, angle, 5.0),
            Projection::Orthographic(size) => (true, 60.0, size),
        };
        let draft = Draft::new(builder)
            .flag("m_Enabled", self.enabled)
            .text("m_ClearFlags", self.background.map_or(1, |_| SOLID))
            .color("m_BackGroundColor", self.background.unwrap_or(Color::BLACK))
            .text("near clip plane", self.near)
            .text("far clip plane", self.far)
            .text("field of view", angle)
            .flag("orthographic", is_orthographic)
            .text("orthographic size", size)
            .text("m_Depth", self.order);
        draft.0.open_map("m_CullingMask", 0);
        draft.text("serializedVersion", 2).text("m_Bits", self.layers).finish(id, "Camera")
    }
}
