//! A scene's sky, ambient light and fog.

use butai_scene::{Color, Object, Property, Reference, Scene};

use super::{find, number};

/// Amounts of light above, around and below.
type Gradient = [[f32; 4]; 3];

/// Near to Unity's default skybox, which stands in for any.
const SKY: Gradient = [[0.1, 0.18, 0.4, 1.0], [0.62, 0.76, 0.85, 1.0], [0.14, 0.125, 0.11, 1.0]];
const SKY_LIGHT: Gradient = [[0.2, 0.26, 0.38, 1.0], [0.2, 0.23, 0.28, 1.0], [0.14, 0.13, 0.12, 1.0]];
/// For a prefab or model, which has no surroundings.
const STUDIO_LIGHT: Gradient = [[0.42, 0.44, 0.48, 1.0], [0.26, 0.26, 0.27, 1.0], [0.13, 0.12, 0.11, 1.0]];
const STUDIO: Gradient = [[0.9, 0.93, 1.0, 1.0], [0.6, 0.6, 0.6, 1.0], [0.12, 0.11, 0.1, 1.0]];

#[derive(Clone, Copy)]
pub(crate) struct Environment {
    pub sky: Option<Gradient>,
    pub ambient: Gradient,
    /// What a mirror shows.
    pub reflected: Gradient,
    pub fog_color: [f32; 4],
    /// Unity's mode or 0, the density, the start and the end, in the scene's unit.
    pub fog: [f32; 4],
}

impl Environment {
    pub const STUDIO: Self =
        Self { sky: None, ambient: STUDIO_LIGHT, reflected: STUDIO, fog_color: [0.0; 4], fog: [0.0; 4] };

    pub fn read(scene: &Scene) -> Self {
        Self::settings(scene).map_or(Self::STUDIO, |it| Self::of(it, scene.space().metres_per_unit as f32))
    }

    pub(super) fn settings(scene: &Scene) -> Option<&Object> {
        scene.loose_objects().map(|it| it.object()).find(|it| it.object_type().class() == "RenderSettings")
    }

    fn of(settings: &Object, unit: f32) -> Self {
        let color = |key| find(settings, key).and_then(Property::color).unwrap_or(Color::BLACK).to_linear();
        let skybox = find(settings, "m_SkyboxMaterial").and_then(Property::reference);
        let sky = skybox.filter(|&it| it != Reference::Null).map(|_| SKY);
        let ambient = match number(settings, "m_AmbientMode", 0) {
            0 if sky.is_some() => SKY_LIGHT.map(|it| it.map(|part| part * number(settings, "m_AmbientIntensity", 1.0))),
            1 => ["m_AmbientSkyColor", "m_AmbientEquatorColor", "m_AmbientGroundColor"].map(color),
            _ => [color("m_AmbientSkyColor"); 3],
        };
        let fog = [
            number(settings, "m_FogMode", 3.0) * f32::from(number(settings, "m_Fog", 0) != 0),
            number(settings, "m_FogDensity", 0.01) * unit,
            number(settings, "m_LinearFogStart", 0.0) / unit,
            number(settings, "m_LinearFogEnd", 300.0) / unit,
        ];
        Self { sky, ambient, reflected: sky.unwrap_or(ambient), fog_color: color("m_FogColor"), fog }
    }
}
