//! Rigs are saved with their clips, and what time does is not saved.

use butai_formats::{AnimatedModel, Pose, Transparency};
use butai_testkit::Scratch;
use butai_testkit::link::{at, floats, indices};
use glam::{Mat4, Vec3};
use serde_json::json;

use crate::studio::{SCENE, Studio, saver};

const MODEL: &str = "Assets/Levels/Dock_linked/Models/Pier Rig.glb";

/// The crate's upper points follow a bone one unit up. That rises by two in a second, as a shape shifts all along x.
fn rig(studio: &mut Studio) {
    let up = |height| Mat4::from_translation(Vec3::Z * height).to_cols_array();
    let mut mesh = studio.scene["meshes"]["cube"].clone();
    mesh["tangent_uv_set"] = 0.into();
    let client = &mut studio.client;
    studio.scene["rigs"] = json!({"hero": {
        "name": "Pier",
        "joints": [
            {"name": "Pier", "node": "pier"},
            {"name": "Lid", "parent": 0, "matrix": up(1.0)},
            {"name": "Eye", "parent": 1, "node": "eye", "matrix": up(0.5)},
        ],
        "skins": [{
            "node": "crate", "mesh": mesh, "influences": 1,
            "binds": client.array(&floats([up(0.0), up(-1.0), up(0.0)].as_flattened())),
            "joints": client.array(&indices(&[1; 8])), "weights": client.array(&floats(&[0.0, 0.5].repeat(4))),
            "targets": [{"name": "Shift", "offsets": client.array(&floats(&[1.0, 0.0, 0.0].repeat(8)))}],
        }],
        "clips": [{
            "name": "Open", "rate": 1, "weights": client.array(&floats(&[0.0, 1.0])),
            "poses": client.array(&floats([0.0, 1.0, 0.5, 0.0, 3.0, 0.5].map(up).as_flattened())),
        }],
    }});
}

/// The corners of the box around the first mesh, in Unity's axes.
fn bounds(model: &AnimatedModel, pose: &Pose) -> [[f32; 3]; 2] {
    let mesh = &model.meshes()[0];
    let bounds = mesh.deformed(pose.joint_matrices(mesh), pose.morph_weights(mesh)).bounds().unwrap();
    bounds.map(|corner| corner.map(|part| (part * 1000.0).round() / 1000.0))
}

#[test]
fn a_rig_is_a_model_that_plays_and_the_scene_s_skin_is_on_the_scene_s_bones() {
    let mut studio = Studio::new(Scratch::sample());
    let image = std::fs::read(studio.scratch.path("Assets/Textures/OldSign.png")).unwrap();
    studio.scene["textures"] = json!({"sign": {"data": studio.client.array(&image)}});
    let tiled = json!({"texture": "sign", "transform": [[2, 0], [0, 3], [0.5, 0.25]]});
    studio.scene["materials"]["wood"]["maps"] = json!({"base": tiled, "roughness": tiled});
    studio.scene["materials"]["lid"] = json!({"name": "Lid", "emission": [0, 4, 0], "transparency": "cutout"});
    rig(&mut studio);
    let report = studio.save();
    assert!(report.warnings.is_empty() && !report.written.iter().any(|path| path.ends_with("Cube.glb")), "{report:?}");

    let assets = studio.assets();
    let [model, scene] = [MODEL, SCENE].map(|path| assets.load::<AnimatedModel>(path).wait().unwrap());
    let (mut pose, open) = (Pose::new(&model), model.clip("Open").unwrap());
    assert_eq!(bounds(&model, &pose), [[-1.0; 3], [1.0; 3]]);
    pose.sample(open, 0.5);
    assert_eq!((open.duration(), bounds(&model, &pose)), (1.0, [[-1.5, -1.0, -1.0], [0.5, 2.0, 1.0]]));
    let [wood, lid] = [0, 1].map(|slot| model.meshes()[0].materials[slot].clone().unwrap());
    assert_eq!(wood.base_map.as_ref().unwrap().transform, [[2.0, 0.0], [0.0, 3.0], [0.5, 0.25]]);
    assert!(wood.texture("pbrMetallicRoughness.metallicRoughnessTexture").unwrap().texture.get().is_ok());
    assert_eq!((lid.emission.to_linear()[1].round(), lid.transparency), (4.0, Transparency::Cutout(0.5)));

    let mut pose = Pose::new(&scene);
    pose.sample(open, 1.0);
    assert_eq!(bounds(&scene, &pose), [[-3.0, 2.0, -3.0], [-1.0, 6.0, -1.0]]);
    assert!(scene.scene().find("Pier/Lid/Eye:Camera").is_ok());
}

#[test]
fn a_rig_s_file_changes_only_with_the_rig_and_leaves_with_it() {
    let mut studio = Studio::new(Scratch::unity());
    rig(&mut studio);
    studio.save();
    studio.scene["meshes"]["cube"]["positions"] = studio.client.array(&floats(&[2.0; 24])).into();
    studio.scene["nodes"]["eye"]["matrix"] = at(7.0, 7.0, 7.0);
    studio.saver = saver(&studio.scratch, SCENE).unwrap();
    assert!(studio.save().written.is_empty());

    studio.scene["nodes"]["pier"]["matrix"] = at(7.0, 7.0, 7.0);
    assert_eq!(studio.save().written, [SCENE]);
    studio.scene["rigs"]["hero"]["clips"][0]["rate"] = 2.into();
    assert_eq!(studio.save().written, [MODEL]);
    studio.scene["nodes"]["crate"]["visible"] = false.into();
    assert_eq!(studio.save().written, [SCENE, MODEL]);

    studio.scene["rigs"]["hero"]["joints"][1]["matrix"][4] = 1.into();
    assert!(studio.save().warnings[0].cause().starts_with("the joint `Lid` is sheared"));
    studio.scene["rigs"] = json!({});
    assert_eq!(studio.save().removed, [MODEL]);
    assert!(!studio.scratch.read(SCENE).contains("Skinned"));
}

#[test]
fn rigs_that_do_not_fit_the_hierarchy_are_warnings() {
    let mut studio = Studio::new(Scratch::unity());
    rig(&mut studio);
    studio.scene["rigs"]["twin"] = studio.scene["rigs"]["hero"].clone();
    assert!(studio.save().warnings[0].cause().contains("shares a node"));
    studio.scene["nodes"]["pier"]["parent"] = "eye".into();
    assert!(studio.save().warnings.iter().any(|warning| warning.cause().contains("cycle")));
}

#[test]
fn what_time_changes_is_not_saved_and_an_edit_is() {
    let mut studio = Studio::new(Scratch::unity());
    studio.save();
    let first = studio.scene.clone();

    // The crate is hidden, so the client drops its mesh. Then it is back in another shape and colour, beside a spark.
    studio.scene["timed"] = json!({"nodes": ["crate", "pier", "spark"], "meshes": ["cube"], "materials": ["wood"]});
    studio.scene["nodes"]["crate"] = json!({"name": "Crate", "parent": "pier", "active": false});
    (studio.scene["meshes"], studio.scene["materials"]) = (json!({}), json!({}));
    assert!(studio.save().written.is_empty());
    studio.scene["nodes"]["crate"] = first["nodes"]["crate"].clone();
    studio.scene["meshes"] = json!({"cube": studio.client.cube()});
    studio.scene["meshes"]["cube"]["positions"] = studio.client.array(&floats(&[2.0; 24])).into();
    studio.scene["materials"] = json!({"wood": {"name": "Wood"}, "lid": first["materials"]["lid"]});
    studio.scene["nodes"]["pier"]["matrix"] = at(0.0, 0.0, 9.0);
    studio.scene["nodes"]["spark"] = json!({"name": "Spark", "parent": "pier"});
    assert!(studio.save().written.is_empty());

    studio.scene["timed"] = json!({});
    studio.scene["nodes"]["sun"]["name"] = "Moon".into();
    assert_eq!(studio.save().written, [SCENE]);
    let has = |studio: &Studio| ["Moon", "y: 9", "Spark"].map(|text| studio.scratch.read(SCENE).contains(text));
    assert_eq!(has(&studio), [true, false, false]);
    studio.scene["nodes"]["pier"]["matrix"] = at(1.0, 0.0, 9.0);
    studio.scene["materials"]["wood"]["metallic"] = 1.into();
    assert_eq!(studio.save().written, [SCENE, "Assets/Levels/Dock_linked/Materials/Wood.mat"]);
    assert_eq!(has(&studio), [true, true, false]);
}
