//! The sample, the real projects and the real models.

use std::collections::BTreeSet;

use butai_render::Settings;
use butai_scene::Space;
use butai_testkit::{Scratch, yaml};

use crate::set::*;

/// The paths of the nodes that the default view shows at a lattice of pixels.
fn sighted(shown: &mut Shown, side: u32) -> BTreeSet<String> {
    let view = shown.stage.default_view(1.0);
    let picks = (0..side * side).filter_map(|at| shown.stage.pick(&view, [side; 2], [at % side, at / side]).unwrap());
    picks.collect::<Vec<_>>().into_iter().map(|id| shown.scene.get(id).unwrap().path()).collect()
}

#[test]
fn the_sample_s_objects_are_where_its_camera_says() {
    let project = Scratch::sample();
    let mut shown = Shown::new(open(&project.root(), Space::UNITY), "harbour");
    let (view, size) = (shown.stage.default_view(16.0 / 9.0), [320, 180]);
    let picture = shown.stage.capture(&view, size, &Settings::default()).unwrap();
    assert_eq!(shown.problems(), [""; 0]);
    assert_eq!(picture.pixel([2, 2]), Some([69, 54, 95, 255]));
    let middle = shown.stage.bounds(Some(shown.id("Player"))).unwrap().centre();
    let at = view.project(middle, size.map(|it| it as f32)).unwrap().map(|it| it as u32);
    assert_eq!(shown.stage.pick(&view, size, at).unwrap(), Some(shown.id("Player/Body")));

    let sail = [165, 100];
    let [r, g, b, _] = picture.pixel(sail).unwrap();
    let node = shown.stage.pick(&view, size, sail).unwrap().unwrap();
    assert!(shown.scene.get(node).unwrap().path().contains("FestivalBoat") && r / 2 > g.max(b), "{r} {g} {b}");
}

#[test]
fn each_kind_of_asset_has_a_thumbnail() {
    let project = Scratch::sample();
    let assets = open(&project.root(), Space::UNITY);
    let thumbnail = |path: &str| {
        RENDERER.thumbnail(&assets, assets.source().catalog().find(&format!("Assets/{path}")).unwrap().id(), 48)
    };
    for path in ["Prefabs/Boat.prefab", "Models/Boat.fbx", "Effects/Petals.effect", "Materials/Vermilion.mat"] {
        let picture = thumbnail(path).unwrap();
        assert!(picture.pixels().chunks(4).filter(|it| it[3] > 60).count() > 10, "{path}");
        assert!(picture.pixel([0, 0]).unwrap()[3] < 10, "{path}");
    }
    let [r, g, b, alpha] = thumbnail("Materials/Vermilion.mat").unwrap().pixel([26, 28]).unwrap();
    assert!(r / 2 > g.max(b) && alpha == 255);
    assert!(thumbnail("Audio/Bell.wav").unwrap_err().to_string().ends_with("this kind of file cannot be drawn"));
}

#[test]
fn real_scenes_show_their_tiles_and_models() {
    for (project, scene, wanted) in [
        ("techdemos2d", "Assets/Tilemap/IsometricZAsY/Scenes/Scene_Biome_Desert_ZAsY.unity", ["Tilemap", "Tent"]),
        ("mrtk3", "Assets/Scenes/EyeGazeExample.unity", ["Cube", "Background"]),
    ] {
        let Some(root) = butai_testkit::project(project) else { return };
        let mut shown = Shown::new(open(&root, Space::UNITY), scene);
        let seen = sighted(&mut shown, 12);
        assert!(wanted.iter().all(|name| seen.iter().any(|path| path.contains(name))), "{scene}: {seen:?}");
        assert_eq!(shown.problems(), [""; 0], "{scene}");
    }
}

#[test]
fn a_skinned_gltf_model_stands_in_a_scene_with_its_texture() {
    let Some(data) = butai_testkit::data() else { return };
    let mut set = Set::new();
    set.asset("Fox.glb", 1, std::fs::read(data.join("media/gltf/Fox.glb")).unwrap());
    set.loose.push(yaml::instance(5, 1, 0, &[(1, "m_Name", "Fox")], ""));
    let mut shown = set.show();
    let picture = shown.stage.capture(&shown.stage.default_view(1.0), SIZE, &Settings::default()).unwrap();
    let orange = picture.pixels().chunks(4).filter(|it| it[0] > 150 && it[1] > 70 && it[2] < it[0] / 2).count();
    assert!(orange > 200, "{orange}");
    assert_eq!(sighted(&mut shown, 3), ["Fox".to_owned()].into());
}
