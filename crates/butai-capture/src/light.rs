//! Lights for the Universal Render Pipeline, where they fall off otherwise than the link's do.

use butai_scene::{LightShape, LightView};

/// The two falloffs are made to agree at half the range, or at this many metres for a light that reaches further.
const FARTHEST_MATCH: f32 = 5.0;

/// The light that looks alike under the inverse square. Its range is in metres.
pub fn for_inverse_square(mut light: LightView) -> LightView {
    if light.shape != LightShape::Directional && light.range > 0.0 {
        let distance = (light.range / 2.0).min(FARTHEST_MATCH);
        let share = (distance / light.range).powi(2);
        let (linked, fade) = (2.0 / (1.0 + 25.0 * share), (1.0 - share * share).powi(2));
        light.intensity *= linked * distance * distance / fade;
    }
    light
}
