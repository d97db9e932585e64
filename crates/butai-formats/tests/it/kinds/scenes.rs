//! Scenes with their dependencies, on the sample project.

use butai_formats::SceneAsset;
use butai_scene::{Change, Reference, Space};
use butai_testkit::Scratch;

use super::{facing, has_true_tangents, open};

const HARBOUR: &str = "Assets/Scenes/Harbour.unity";

#[test]
fn all_that_the_sample_shows_and_plays_loads_with_it() {
    let project = Scratch::sample();
    let assets = open(&project.root(), Space::BLENDER);
    let harbour = assets.load::<SceneAsset>(HARBOUR).wait().unwrap();
    let scene = harbour.scene();
    assert_eq!((scene.space(), harbour.problems()), (Space::BLENDER, Vec::new()));
    let views: Vec<_> = scene.nodes().filter_map(|node| node.mesh()).collect();
    assert!(views.len() > 50);
    for view in &views {
        let mesh = harbour.mesh(view.mesh).unwrap();
        assert!(facing(&mesh) > 0.99 && mesh.parts.len() == view.materials.len());
        assert!((0..mesh.parts.len()).all(|slot| harbour.material_in(view, slot).is_ok()));
    }
    let sprite = harbour.sprite(scene.nodes().find_map(|node| node.sprite()).unwrap().sprite).unwrap();
    assert_eq!((&*sprite.name, sprite.rect), ("Walker_0", [0.0, 0.0, 16.0, 24.0]));
    let bell = scene.nodes().flat_map(|node| node.sounds()).next().unwrap();
    assert!(harbour.audio(bell.clip).unwrap().duration().as_millis() > 100);
    assert!(harbour.mesh(bell.clip).is_err() && harbour.material(Reference::Null).is_err());

    let boat = assets.load::<SceneAsset>("Assets/Models/Boat.fbx").wait().unwrap();
    let sail = boat.scene().nodes().find(|node| node.name() == "Sail").unwrap().mesh().unwrap();
    assert_eq!(boat.material(sail.materials[0]).unwrap().name, "Canvas");
    drop((harbour, boat, sprite));
    assert_eq!(assets.memory(), 0);
}

#[test]
fn an_edit_of_a_prefab_arrives_as_a_patch_in_the_game_s_axes() {
    let project = Scratch::sample();
    let assets = open(&project.root(), Space::UNREAL);
    let handle = assets.load::<SceneAsset>(HARBOUR);
    let mut mirror = handle.wait().unwrap().scene().clone();
    let mut follower = handle.follow();

    let lantern = project.read("Assets/Prefabs/提灯.prefab");
    let range = lantern.lines().find(|line| line.contains("m_Range:")).unwrap();
    project.replace("Assets/Prefabs/提灯.prefab", range, "  m_Range: 12.5");
    assets.refresh().unwrap();
    let patch = follower.patch().unwrap();
    assert!(
        patch.changes().iter().all(|it| matches!(it, Change::Edit(_, edit) if edit.path().to_string() == "m_Range"))
    );
    mirror.apply(&patch).unwrap();
    assert!(mirror.nodes().filter_map(|node| node.light()).filter(|light| light.range == 1250.0).count() > 5);

    // A texture that goes is a problem, but no change to the objects.
    std::fs::remove_file(project.path("Assets/Textures/Planks.png")).unwrap();
    let assets = open(&project.root(), Space::UNREAL);
    let handle = assets.load::<SceneAsset>(HARBOUR);
    assert_eq!(handle.wait().unwrap().problems().len(), 1);
    let mut follower = handle.follow();
    project.write("Assets/Textures/Planks.png", super::textures::picture("png"));
    assets.refresh().unwrap();
    assert!(follower.patch().is_none() && follower.current().unwrap().problems().is_empty());
}

#[test]
fn built_in_shapes_have_unity_s_sizes() {
    let sizes = [(10202, [1., 1., 1.]), (10206, [1., 2., 1.]), (10207, [1., 1., 1.]), (10208, [1., 2., 1.])];
    for (id, size) in sizes.into_iter().chain([(10209, [10., 0., 10.]), (10210, [1., 1., 0f32])]) {
        let project = Scratch::unity();
        let filter =
            format!("MeshFilter:\n  m_Mesh: {{fileID: {id}, guid: 0000000000000000e000000000000000, type: 0}}\n");
        project.asset(
            "Assets/a.asset",
            1,
            format!("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!33 &1\n{filter}"),
        );
        let assets = open(&project.root(), Space::OPENGL);
        let file = assets.load::<SceneAsset>("Assets/a.asset").wait().unwrap();
        let (asset, id) =
            file.scene().objects().next().unwrap().object().properties().asset_references().next().unwrap();
        let mesh = file.mesh(Reference::Asset(asset, id)).unwrap();
        let [low, high] = mesh.bounds().unwrap().map(glam::Vec3::from);
        assert!((high - low).abs_diff_eq(size.into(), 1e-5) && (high + low).length() < 1e-5, "{id}");
        assert!(facing(&mesh) == 1.0 && has_true_tangents(&mesh), "{id}");
    }
}
