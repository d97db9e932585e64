//! FBX models in packs of release 0.1, and a scene that names their objects by the ids of that release.

use std::sync::Arc;

use butai_formats::{Model, SceneAsset};
use butai_project::ProjectSource;
use butai_runtime::{Assets, Options, Packs, Source};
use butai_scene::Space;
use butai_testkit::Scratch;

use super::{options, path};

fn open(source: impl Source + 'static) -> Assets {
    let mut options = Options::default();
    options.space = Space::UNITY;
    Assets::with_options(Arc::new(source), options).unwrap()
}

fn packed() -> Assets {
    open(Packs::open(path("0.1-models/packs")).unwrap())
}

/// Each node with its position, and its mesh with the highest corner.
fn shown(model: &Model) -> Vec<String> {
    let tidy = |point: [f32; 3]| point.map(|part| (part * 1000.0).round() / 1000.0 + 0.0);
    let nodes = model.scene().nodes().map(|node| {
        let mesh = node.mesh().map(|view| model.mesh(view.mesh).unwrap());
        let mesh = mesh.map(|mesh| format!(", {} {:?}", mesh.name, tidy(top(&mesh.mesh.positions))));
        format!("{} {:?}{}", node.name(), tidy(node.local_transform().position.into()), mesh.unwrap_or_default())
    });
    nodes.collect()
}

fn top(corners: &[[f32; 3]]) -> [f32; 3] {
    *corners.iter().max_by(|a, b| a[1].total_cmp(&b[1])).unwrap()
}

#[test]
fn packed_meshes_fit_the_hierarchy_that_was_packed_with_them() {
    let assets = packed();
    let shown = |name| shown(&assets.load::<Model>(&format!("Assets/{name}.fbx")).wait().unwrap());
    assert_eq!(shown("Wing"), ["Wing [0.0, 0.0, 11.0], Wing [0.0, 1.0, 1.0]"]);
    let body = "Body [0.0, 0.0, 0.0], Body [0.0, 6.0, 0.0]";
    assert_eq!(shown("Diver"), ["Diver [0.0, 0.0, 0.0]", body, "Hips [0.0, 5.0, 0.0]"]);
    assert_eq!(shown("OptimisedDiver"), ["OptimisedDiver [0.0, 0.0, 0.0]", body]);
    assert_eq!(shown("Crane"), ["Crane [0.0, 1.0, 0.0]", "Hook [0.0, 0.0, 0.0], Hook [0.0, 1.0, 0.0]"]);
    for (car, names) in
        [("Car", ["Glass", "Glass", "Glass 1", "Glass"]), ("OldCar", ["Glass 2", "Glass", "Glass 1", "Glass 3"])]
    {
        let panes = names
            .iter()
            .zip([3, 1, 2, 4])
            .map(|(name, size)| format!("{name} [0.0, 0.0, 0.0], {name} [0.0, {size}.0, 0.0]"));
        assert_eq!(
            Vec::from_iter(shown(car).into_iter().filter(|node| node.starts_with("Glass"))),
            Vec::from_iter(panes)
        );
    }
}

#[test]
fn a_scene_keeps_its_meshes_materials_and_overrides() {
    let scratch = Scratch::copy_of(&path("0.1-models/game"));
    let loose = open(ProjectSource::open_with(scratch.root(), options(&scratch)).unwrap());
    for assets in [packed(), loose] {
        let yard = assets.load::<SceneAsset>("Assets/Yard.unity").wait().unwrap();
        assert_eq!(yard.problems(), []);
        let meshes = yard.scene().nodes().filter_map(|node| node.mesh()).map(|view| yard.mesh(view.mesh).unwrap());
        let sizes = Vec::from_iter(meshes.map(|mesh| top(&mesh.positions)[1].round()));
        assert_eq!(sizes, [3.0, 1.0, 2.0, 4.0, 3.0, 1.0, 2.0, 4.0, 1.0]);
        let hook = yard.scene().nodes().find(|node| node.name() == "Hook").unwrap();
        assert_eq!(hook.local_transform().position.x, 7.0);
    }
}
