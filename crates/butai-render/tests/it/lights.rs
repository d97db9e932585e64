//! Lights, shadows and the settings of a picture.

use butai_scene::{Color, Space};
use butai_testkit::yaml;
use glam::Vec3;

use crate::set::*;

/// A dull white wall that fills the picture.
fn with_wall() -> (Set, String) {
    let mut set = Set::new();
    let white = set.material(STANDARD, "m_Floats: [{_Glossiness: 0}]");
    set.node("Wall").scaled([8.0; 3]).mesh(QUAD, &[&white]);
    (set, white)
}

#[test]
fn point_and_spot_lights_keep_to_their_range_and_cone() {
    let (mut set, _) = with_wall();
    let light = |kind, color| format!("m_Type: {kind}\nm_Color: {}\nm_Range: 2\nm_SpotAngle: 60", written(color, 1.0));
    set.node("Point").at([-2.0, 0.0, -0.5]).with(108, "Light", &light(2, RED));
    set.node("Spot").at([2.0, 2.0, -1.0]).with(108, "Light", &light(0, GREEN));
    set.node("Spot, turned away").at([2.0, -2.0, -1.0]).turned(Vec3::Y, 180.0).with(108, "Light", &light(0, GREEN));
    set.node("Off").with(108, "Light", "m_Type: 1\nm_Enabled: 0");
    for space in [Space::UNITY, Space::MAYA] {
        let mut shown = set.show_in(space);
        let [middle, aside, spot] = shown.colors([[-2.0, 0.0], [-2.0, 1.0], [2.0, 2.0]]);
        assert!(middle[0] > 200 && (40..140).contains(&aside[0]) && middle[1] == 0, "{middle:?} {aside:?}");
        assert!(spot[1] > 120 && spot[0] == 0, "{spot:?}");
        shown.expect([([-2.0, 2.2], BLACK), ([2.0, 2.8], BLACK), ([2.0, -2.0], BLACK)]);
    }
}

#[test]
fn the_sun_casts_shadows() {
    let (mut set, white) = with_wall();
    set.node("Block").at([-1.0, 0.0, -3.0]).mesh(CUBE, &[&white]);
    set.node("Sun").turned(Vec3::Y, 45.0).with(108, "Light", "m_Type: 1\nm_Shadows: {m_Type: 2, m_Strength: 1}");
    let (mut shown, lit) = (set.show(), [219; 3]);
    shown.expect([([2.0, 0.0], BLACK), ([2.0, 1.0], lit), ([-1.0, 0.0], lit), ([-3.0, 0.0], lit)]);
    shown.settings.shadows = false;
    shown.expect([([2.0, 0.0], lit)]);
}

#[test]
fn the_scene_gives_ambient_light_and_fog_unless_the_settings_do() {
    let (mut set, _) = with_wall();
    set.node("Dark").with(108, "Light", "m_Type: 1\nm_Intensity: 0");
    let settings = format!("m_AmbientMode: 3\nm_AmbientSkyColor: {}", written([0, 128, 0], 1.0));
    let fog = format!("m_Fog: 1\nm_FogMode: 1\nm_LinearFogEnd: 20\nm_FogColor: {}", written(RED, 1.0));
    set.loose.push(yaml::object(104, "RenderSettings", 2, &format!("{settings}\n{fog}")));
    let mut shown = set.show();
    (shown.settings.ambient, shown.settings.fog) = (None, false);
    shown.expect([([0.0, 0.0], [0, 128, 0])]);
    shown.settings.exposure = 1.0;
    shown.expect([([0.0, 0.0], [0, 176, 0])]);
    (shown.settings.exposure, shown.settings.ambient) = (0.0, Some(color(BLUE)));
    shown.expect([([0.0, 0.0], BLUE)]);
    shown.settings.fog = true;
    shown.expect([([0.0, 0.0], [188, 0, 188])]);
}

#[test]
fn smoothing_blends_edges_and_a_background_can_be_transparent() {
    let mut set = Set::new();
    let white = set.unlit(WHITE);
    set.node("Square").turned(Vec3::Z, 20.0).scaled([4.0; 3]).mesh(QUAD, &[&white]);
    let mut shown = set.show();
    shown.settings.background = Some(Color::from_srgb([0.0; 4]));
    for (fxaa, supersampling) in [(false, false), (true, false), (false, true)] {
        (shown.settings.fxaa, shown.settings.supersampling) = (fxaa, supersampling);
        let picture = shown.picture();
        let partial: Vec<_> = picture.pixels().chunks(4).filter(|it| (20..235).contains(&it[3])).collect();
        assert_eq!(partial.len() > 30, fxaa || supersampling, "{} with {:?}", partial.len(), shown.settings);
        assert!(partial.iter().all(|it| it[0] > 240), "an edge keeps its colour");
        assert_eq!([[32, 32], [1, 1]].map(|at| picture.pixel(at).unwrap()), [[255; 4], [0; 4]]);
        assert_eq!(image::load_from_memory(&picture.to_png()).unwrap().as_bytes(), picture.pixels());
    }
}

#[test]
fn what_gives_light_has_a_halo() {
    let mut set = Set::new();
    let lamp = set.material(STANDARD, "m_Colors: [{_EmissionColor: {r: 2, g: 0, b: 0, a: 1}}]");
    set.project.replace("Assets/1.mat", "m_Name: Paint", "m_Name: Paint\n  m_ShaderKeywords: _EMISSION");
    set.node("Lamp").scaled([2.0; 3]).mesh(QUAD, &[&lamp]);
    set.node("Dark").with(108, "Light", "m_Type: 1\nm_Intensity: 0");
    let mut shown = set.show();
    let [beside, far] = shown.colors([[1.3, 0.0], [3.8, 3.8]]);
    assert!(beside[0] > 60 && beside[1] == 0 && far[0] < 20, "{beside:?} {far:?}");
    shown.settings.bloom = false;
    shown.expect([([0.0, 0.0], RED), ([1.3, 0.0], BLACK)]);
}

#[test]
fn urp_s_light_falls_with_the_square_of_the_distance() {
    let seen = |distance: f32| {
        let (mut set, _) = with_wall();
        set.node("Lamp").at([0.0, 0.0, -distance]).with(108, "Light", "m_Type: 2\nm_Range: 100\nm_Intensity: 0.8");
        let mut shown = set.show();
        shown.settings.inverse_square_lights = true;
        color(shown.colors([[0.0; 2]])[0]).to_linear()[0]
    };
    assert!((seen(1.0) / seen(2.0) - 4.0).abs() < 0.2, "{} {}", seen(1.0), seen(2.0));
}
