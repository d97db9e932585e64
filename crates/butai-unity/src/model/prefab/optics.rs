//! The fields of cameras and lights.

use crate::model::value::{Fields, flag, number, numbers, text};

pub(super) fn camera(camera: &ufbx::Camera, metres: f64) -> Fields {
    vec![
        ("near clip plane", number(camera.near_plane * metres)),
        ("far clip plane", number(camera.far_plane * metres)),
        ("field of view", number(field_of_view(camera))),
        ("orthographic", flag(camera.projection_mode == ufbx::ProjectionMode::Orthographic)),
    ]
}

/// The vertical angle in degrees. It is that of the whole film, where ufbx cuts the film to the picture's shape.
fn field_of_view(camera: &ufbx::Camera) -> f64 {
    const MM_PER_INCH: f64 = 25.4;
    let film = camera.film_size_inch;
    let tangent = match camera.aperture_mode {
        ufbx::ApertureMode::FocalLength => film.y * MM_PER_INCH / 2.0 / camera.focal_length_mm,
        ufbx::ApertureMode::Horizontal => camera.field_of_view_tan.x * film.y / film.x,
        _ => return camera.field_of_view_deg.y,
    };
    if tangent.is_normal() { 2.0 * tangent.atan().to_degrees() } else { camera.field_of_view_deg.y }
}

pub(super) fn light(light: &ufbx::Light, has_intensity: bool) -> Fields {
    let kind = match light.type_ {
        ufbx::LightType::Spot => 0,
        ufbx::LightType::Directional => 1,
        ufbx::LightType::Area => 3,
        _ => 2,
    };
    let color = numbers(["r", "g", "b", "a"], &[light.color.x, light.color.y, light.color.z, 1.0]);
    let intensity = has_intensity.then(|| ("m_Intensity", number(light.intensity)));
    [("m_Type", text(kind)), ("m_Color", color)].into_iter().chain(intensity).collect()
}
