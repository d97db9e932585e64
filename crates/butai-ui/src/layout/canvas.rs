//! Canvases and their scalers.

use butai_scene::ui::{self, UiClass};
use butai_scene::{Node, NodeId, Projection};
use glam::{Mat4, Vec2, Vec3};

use super::{Element, Frame};
use crate::Fields;

/// A canvas in screen space.
#[derive(Clone, Copy, Debug)]
pub struct ScreenCanvas {
    /// The position of its node.
    pub node: usize,
    /// The screen's size in its units.
    pub size: Vec2,
    /// The node of the camera that it stands before. Without one, it is an overlay.
    pub camera: Option<NodeId>,
    /// From its space to the world's. An overlay stands at the origin, with a unit for each pixel.
    pub world: Mat4,
}

/// Applies the element's scaler, if it is a canvas, and makes it fill the screen if it should.
pub(super) fn prepare(element: &mut Element<'_>, screen: Vec2) -> Option<ScreenCanvas> {
    let canvas = Fields(element.node.component("Canvas")?);
    let scaler = element.component(|class| class == UiClass::CanvasScaler).map(|(_, scaler)| scaler);
    element.reference_pixels =
        scaler.map_or(element.reference_pixels, |it| it.number("m_ReferencePixelsPerUnit", 100.0));
    if !ui::fills_screen(element.node) {
        return None;
    }
    let factor = scaler.map_or(1.0, |scaler| scale_factor(scaler, screen, &mut element.reference_pixels));
    let factor = if factor.is_normal() && factor > 0.0 { factor } else { 1.0 };
    let (size, middle) = (screen / factor, Vec2::splat(0.5));
    element.frame = Frame { anchors: [middle; 2], position: Vec2::ZERO, size_delta: size, pivot: middle, size };
    element.components.retain(|(class, _)| !matches!(class, UiClass::SizeFitter | UiClass::AspectFitter));
    element.is_unsized = [false; 2];
    let camera = canvas.reference("m_Camera").local().filter(|_| canvas.integer("m_RenderMode", 0) == 1);
    let camera = camera.and_then(|id| element.node.scene().get(id)?.node());
    let before_camera = camera.and_then(|camera| before(camera, canvas.number("m_PlaneDistance", 100.0), size.y));
    let as_overlay = Mat4::from_translation((screen / 2.0).extend(0.0)) * Mat4::from_scale(Vec3::splat(factor));
    let camera = camera.filter(|_| before_camera.is_some()).map(Node::id);
    Some(ScreenCanvas { node: element.node.position(), size, camera, world: before_camera.unwrap_or(as_overlay) })
}

/// The place of a canvas that is `height` units high, and fills a camera's view at `distance`.
fn before(camera: Node<'_>, distance: f32, height: f32) -> Option<Mat4> {
    let view = camera.camera()?;
    // On the very planes, rounding would decide whether it is seen.
    let distance = if distance >= view.near { distance.max(view.near * 1.001).min(view.far * 0.999) } else { distance };
    let seen = match view.projection {
        Projection::Orthographic(half) => 2.0 * half,
        Projection::Perspective(angle) => 2.0 * distance * (angle.to_radians() / 2.0).tan(),
        _ => return None,
    };
    let (_, rotation, position) = Mat4::from(camera.world_matrix()).to_scale_rotation_translation();
    let world = Mat4::from_scale_rotation_translation(
        Vec3::splat(seen / height),
        rotation,
        position + rotation * Vec3::Z * distance,
    );
    (world.is_finite() && seen > 0.0).then_some(world)
}

/// The pixels in one unit of the canvas.
fn scale_factor(scaler: Fields<'_>, screen: Vec2, reference_pixels: &mut f32) -> f32 {
    let ratio =
        screen / scaler.vector("m_ReferenceResolution", glam::Vec4::new(800.0, 600.0, 0.0, 0.0)).truncate().truncate();
    match (scaler.integer("m_UiScaleMode", 0), scaler.integer("m_ScreenMatchMode", 0)) {
        (1, 1) => ratio.min_element(),
        (1, 2) => ratio.max_element(),
        (1, _) => {
            let share = scaler.number("m_MatchWidthOrHeight", 0.0).clamp(0.0, 1.0);
            ratio.x.powf(1.0 - share) * ratio.y.powf(share)
        }
        (2, _) => {
            // Centimetres, millimetres, inches, points and picas.
            let in_an_inch = [2.54, 25.4, 1.0, 72.0, 6.0][scaler.integer("m_PhysicalUnit", 3_usize).min(4)];
            *reference_pixels *= in_an_inch / scaler.number("m_DefaultSpriteDPI", 96.0);
            scaler.number("m_FallbackScreenDPI", 96.0) / in_an_inch
        }
        _ => scaler.number("m_ScaleFactor", 1.0),
    }
}
