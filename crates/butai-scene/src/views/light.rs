//! Lights.

use super::{Draft, Fields};
use crate::{Color, Node, NodeId, Object, PropertiesBuilder};

/// How a light spreads.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum LightShape {
    /// In a cone.
    Spot,
    /// In parallel, from far away.
    Directional,
    /// Every way.
    Point,
    /// From a surface.
    Area,
}

/// A light, which shines along its node's [forward](crate::Space::forward).
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct LightView {
    /// Whether it is switched on.
    pub enabled: bool,
    /// How it spreads.
    pub shape: LightShape,
    /// The colour.
    pub color: Color,
    /// The factor on the colour. At 1, a directional light shows a white surface that faces it as white.
    pub intensity: f32,
    /// How far a point or spot light reaches, in the scene's unit.
    pub range: f32,
    /// The whole angle of a spot's cone, in degrees.
    pub spot_angle: f32,
    /// The whole angle within which a spot has its full strength, in degrees.
    pub inner_spot_angle: f32,
}

impl Node<'_> {
    /// The node's light.
    pub fn light(self) -> Option<LightView> {
        let light = Fields::first(self, "Light")?;
        let spot_angle = light.parse("m_SpotAngle", 30.0);
        Some(LightView {
            enabled: light.is_enabled(),
            shape: match light.parse("m_Type", 2) {
                // 5 and 6 are the pyramid and the box, which are spots of another outline.
                0 | 5 | 6 => LightShape::Spot,
                1 => LightShape::Directional,
                2 => LightShape::Point,
                _ => LightShape::Area,
            },
            color: light.color("m_Color", Color::WHITE),
            intensity: light.parse("m_Intensity", 1.0),
            range: light.length("m_Range", 10.0),
            spot_angle,
            inner_spot_angle: light.parse("m_InnerSpotAngle", spot_angle * (INNER_ANGLE / 30.0)),
        })
    }
}

/// Unity's default, in a cone of 30 degrees.
const INNER_ANGLE: f32 = 21.80208;

impl LightView {
    /// A white light of intensity 1 and range 10.
    pub fn new(shape: LightShape) -> Self {
        let (color, inner_spot_angle) = (Color::WHITE, INNER_ANGLE);
        Self { enabled: true, shape, color, intensity: 1.0, range: 10.0, spot_angle: 30.0, inner_spot_angle }
    }

    /// The component from which [`Node::light`] reads this.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        Draft::new(builder)
            .flag("m_Enabled", self.enabled)
            .text("m_Type", self.shape as u8)
            .color("m_Color", self.color)
            .text("m_Intensity", self.intensity)
            .text("m_Range", self.range)
            .text("m_SpotAngle", self.spot_angle)
            .text("m_InnerSpotAngle", self.inner_spot_angle)
            .finish(id, "Light")
    }
}
