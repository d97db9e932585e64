//! A saved scene is the mirror, and the next save disturbs as little as it can.

use butai_formats::{SceneAsset, Transparency, Wrap};
use butai_project::ErrorKind;
use butai_scene::{Mesh, Node};
use butai_testkit::link::{at, floats, indices};
use butai_testkit::{Scratch, files_under, yaml};
use glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::studio::{SCENE, Studio, saver};

const WOOD: &str = "Assets/Levels/Dock_linked/Materials/Wood.mat";

fn world_corners(node: Node<'_>, mesh: &Mesh) -> Vec<Vec3> {
    let world = Mat4::from(node.world_matrix());
    mesh.indices.iter().map(|&it| world.transform_point3(mesh.positions[it as usize].into())).collect()
}

fn remove(studio: &mut Studio, table: &str, id: &str) -> Value {
    studio.scene[table].as_object_mut().unwrap().remove(id).unwrap()
}

#[test]
fn the_runtime_loads_the_mirrors_hierarchy_and_vertices_even_under_shear() {
    let mut studio = Studio::new(Scratch::unity());
    let (none, mut top) = (studio.client.array(&[]), studio.scene["meshes"]["cube"].clone());
    (top["face_slots"], top["tangent_uv_set"]) = (studio.client.array(&indices(&[1; 6])).into(), 0.into());
    studio.scene["meshes"]["top"] = top;
    studio.scene["meshes"]["empty"] = json!({"positions": none, "corners": none, "triangles": none});
    let sheared = [1.0, 0.0, 0.0, 0.0, 0.7, 2.0, 0.0, 0.0, 0.0, 0.3, -1.0, 0.0, 4.0, 5.0, 6.0, 1.0];
    let flat = [1.0, 0.0, 0.0, 0.0, 0.7, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 4.0, 5.0, 6.0, 1.0];
    let turned = Mat4::from_rotation_y(0.5).to_cols_array();
    let nodes = json!({
        "1": {"name": "木箱: \"odd\"\n#1", "mesh": "cube", "matrix": sheared},
        "2": {"name": "", "mesh": "cube", "matrix": turned, "parent": "1", "visible": false},
        "3": {"name": "Flat", "mesh": "cube", "matrix": flat, "active": false},
        "4": {"name": "Top", "mesh": "top", "materials": ["wood", "lid"]},
        "5": {"name": "Top", "mesh": "empty"},
    });
    studio.scene["nodes"].as_object_mut().unwrap().extend(nodes.as_object().unwrap().clone());
    studio.scene["isolate"] = json!(["4"]);
    assert!(studio.save().warnings.is_empty());

    let assets = studio.assets();
    let (saved, mirror) = (assets.load::<SceneAsset>(SCENE).wait().unwrap(), studio.link.mirror());
    assert_eq!(saved.scene().nodes().len(), 9);
    for (node, linked) in saved.scene().nodes().zip(mirror.scene().nodes()) {
        let facts = |it: Node<'_>| (it.id(), it.name().to_owned(), it.depth(), it.is_active(), it.light(), it.camera());
        assert_eq!(facts(node), facts(linked));
        assert!(node.components()[0].properties().field("shear").is_none());
        let Some(expected) = linked.mesh().and_then(|it| mirror.mesh(it.mesh)).filter(|it| !it.indices.is_empty())
        else {
            continue;
        };
        let mesh = saved.mesh(node.mesh().unwrap().mesh).unwrap();
        let (actual, wanted) = (world_corners(node, &mesh), world_corners(linked, expected));
        assert!(actual.len() == 36 && actual.iter().zip(&wanted).all(|(a, b)| a.abs_diff_eq(*b, 1e-4)), "{node:?}");
        assert_eq!(node.mesh().unwrap().enabled, !node.name().is_empty());
        for (&own, &other) in mesh.indices.iter().zip(&expected.indices) {
            assert_eq!(mesh.uv_sets[0][own as usize], expected.uv_sets[0][other as usize]);
            assert_eq!(mesh.tangents.get(own as usize), expected.tangents.get(other as usize));
        }
    }
    let name = |path, slot| {
        saved
            .material_in(&saved.scene().find(path).unwrap().node().unwrap().mesh().unwrap(), slot)
            .unwrap()
            .name
            .clone()
    };
    assert_eq!([name("Pier/Crate", 0), name("Pier/Crate", 1), name("Top[1]", 0)], ["Wood", "Lid", "Lid"]);
}

#[test]
fn materials_and_textures_load_as_they_were_linked_under_either_pipeline() {
    for manifest in ["{}", r#"{"dependencies": {"com.unity.render-pipelines.universal": "17.0.3"}}"#] {
        let mut studio = Studio::new(Scratch::sample());
        studio.scratch.write("Packages/manifest.json", manifest);
        let image = std::fs::read(studio.scratch.path("Assets/Textures/OldSign.png")).unwrap();
        studio.scene["textures"] = json!({
            "own": {"path": "Assets/Textures/Planks.png"},
            "new": {"path": "C:\\art\\bumps.png", "data": studio.client.array(&image), "srgb": false,
                "wrap": ["clamp", "mirror"]},
            "code": {"path": "Evil.cs", "data": studio.client.array(b"class Evil {}")},
        });
        let tiled = json!({"texture": "own", "transform": [[2, 0], [0, 3], [0.5, 0]]});
        studio.scene["materials"]["wood"] = json!({
            "name": "Wood", "base_color": [0.5, 0.25, 0, 0.5], "emission": [0, 2, 0], "metallic": 1, "roughness": 0.25,
            "transparency": "cutout", "cutoff": 0.75, "double_sided": true,
            "maps": {"base": tiled, "normal": {"texture": "new"}, "emission": {"texture": "code"},
                "sheen": {"texture": "own"}},
        });
        studio.scene["materials"]["lid"] = json!({"name": "Lid", "unlit": true, "transparency": "additive"});
        let report = studio.save();
        let warnings = format!("{:?}", report.warnings);
        assert!(warnings.contains("`Evil` is left out") && warnings.contains("or for its `sheen` map"), "{warnings}");
        assert_eq!(
            report.written.iter().filter(|it| it.contains("Textures")).collect::<Vec<_>>(),
            ["Assets/Levels/Dock_linked/Textures/bumps.png"]
        );

        let assets = studio.assets();
        let load = |path: &str| assets.load::<butai_formats::Material>(path).wait().unwrap();
        let (wood, lid) = (load(WOOD), load(&WOOD.replace("Wood", "Lid")));
        let near =
            |color: butai_scene::Color, to: [f32; 4]| glam::Vec4::from(color.to_linear()).abs_diff_eq(to.into(), 1e-5);
        assert!(
            near(wood.base_color, [0.5, 0.25, 0.0, 0.5]) && near(wood.emission, [0.0, 2.0, 0.0, 1.0]),
            "{:?}",
            *wood
        );
        assert_eq!(
            (wood.metallic, wood.roughness, wood.transparency, wood.double_sided),
            (1.0, 0.25, Transparency::Cutout(0.75), true)
        );
        assert_eq!((lid.unlit, lid.transparency, wood.unlit), (true, Transparency::Additive, false));
        let (base, normal) =
            (wood.base_map.as_ref().unwrap(), wood.normal_map.as_ref().unwrap().texture.get().unwrap());
        assert_eq!(
            (base.texture.handle().unwrap().path(), base.transform),
            ("Assets/Textures/Planks.png", [[2.0, 0.0], [0.0, 3.0], [0.5, 0.0]])
        );
        assert_eq!((normal.is_srgb(), normal.sampling().wrap), (false, [Wrap::Clamp, Wrap::Mirror]));

        studio.scene["textures"]["new"]["wrap"] = json!(["repeat", "repeat"]);
        assert_eq!(studio.save().written, ["Assets/Levels/Dock_linked/Textures/bumps.png.meta"]);
    }
}

#[test]
fn maps_for_metal_and_roughness_become_the_one_texture_that_unity_takes() {
    const PACKED: &str = "Assets/Levels/Dock_linked/Textures/Wood MetallicSmoothness.png";
    let universal = r#"{"dependencies": {"com.unity.render-pipelines.universal": "17.0.3"}}"#;
    for (manifest, keyword, factor) in
        [("{}", "_METALLICGLOSSMAP", "_GlossMapScale"), (universal, "_METALLICSPECGLOSSMAP", "_Smoothness")]
    {
        let mut studio = Studio::new(Scratch::unity());
        studio.scratch.write("Packages/manifest.json", manifest);
        let mut grey = |levels: &[u8]| {
            let mut file = std::io::Cursor::new(Vec::new());
            let image = image::GrayImage::from_raw(levels.len() as u32, 1, levels.into()).unwrap();
            image.write_to(&mut file, image::ImageFormat::Png).unwrap();
            studio.client.array(file.get_ref())
        };
        // 188 in sRGB is half of the light.
        let textures =
            json!({"r": {"data": grey(&[0, 100, 200, 250]), "srgb": false}, "m": {"data": grey(&[255, 188])}});
        studio.scene["textures"] = textures;
        studio.scene["materials"]["wood"] = json!({
            "name": "Wood", "metallic": 1, "roughness": 0.5,
            "maps": {"roughness": {"texture": "r"}, "metallic": {"texture": "m"}},
        });
        let metal_and_smoothness = |studio: &Studio| {
            let assets = studio.assets();
            let wood = assets.load::<butai_formats::Material>(WOOD).wait().unwrap();
            assert!(wood.keywords.iter().any(|it| it == keyword) && wood.number(factor) == Some(1.0));
            let map = wood.texture("_MetallicGlossMap").unwrap().texture.get().unwrap();
            assert!(!map.is_srgb());
            map.pixels().chunks(4).map(|it| (it[0], it[3])).collect::<Vec<_>>()
        };
        assert!(studio.save().warnings.is_empty());
        assert_eq!(metal_and_smoothness(&studio), [(255, 255), (255, 205), (128, 155), (128, 130)]);
        assert!(studio.save().written.is_empty());

        studio.scene["materials"]["wood"]["metallic"] = 0.2.into();
        studio.scene["materials"]["wood"]["maps"] = json!({"roughness": {"texture": "r"}});
        assert_eq!(studio.save().written, [WOOD, PACKED]);
        assert_eq!(metal_and_smoothness(&studio), [(51, 255), (51, 205), (51, 155), (51, 130)]);

        studio.scene["textures"]["r"]["data"] = studio.client.array(b"half an image").into();
        let report = studio.save();
        assert!(report.written.is_empty() && report.warnings[0].cause().contains("`Wood`"), "{report:?}");

        studio.scene["materials"]["wood"]["maps"] = json!({});
        assert_eq!(studio.save().removed, [PACKED]);
        assert!(!studio.scratch.read(WOOD).contains(keyword));
    }
}

#[test]
fn a_later_save_changes_only_what_the_artist_did() {
    let mut studio = Studio::new(Scratch::unity());
    studio.save();
    let first = studio.scratch.read(SCENE);
    assert!(studio.save().written.is_empty());

    studio.scene["nodes"]["pier"] = json!({"name": "Quay", "matrix": at(1.0, 2.0, 4.0)});
    assert_eq!(studio.save().written, [SCENE]);
    let second = studio.scratch.read(SCENE);
    let mut changed: Vec<_> = second.lines().filter(|line| !first.lines().any(|it| it == *line)).collect();
    changed.sort();
    assert_eq!(changed, ["  m_LocalPosition: {x: -1, y: 4, z: -2}", "  m_Name: Quay"]);

    // Another day, with a client that has made up all of its ids anew.
    studio.saver = saver(&studio.scratch, SCENE).unwrap();
    let renamed = ["pier", "crate", "sun", "eye", "cube", "wood", "lid"].iter();
    let text =
        renamed.fold(studio.scene.to_string(), |text, id| text.replace(&format!("\"{id}\""), &format!("\"{id} 2\"")));
    studio.scene = serde_json::from_str(&text).unwrap();
    assert!(studio.save().written.is_empty());

    studio.scene["meshes"]["cube 2"]["positions"] = studio.client.array(&floats(&[2.0; 24])).into();
    studio.scene["materials"]["wood 2"]["name"] = "Oak".into();
    let folder = "Assets/Levels/Dock_linked";
    assert_eq!(studio.save().written, [format!("{folder}/Materials/Oak.mat"), format!("{folder}/Models/Cube.glb")]);
    assert!(!studio.scratch.path(WOOD).exists() && studio.scratch.read(SCENE) == second);
}

#[test]
fn what_is_deleted_leaves_no_file_and_comes_back_as_it_was() {
    let mut studio = Studio::new(Scratch::unity());
    studio.save();
    let root = studio.scratch.root();
    let all = || {
        files_under(&root.join("Assets"))
            .into_iter()
            .map(|it| (std::fs::read(root.join("Assets").join(&it)).unwrap(), it))
    };
    let before: Vec<_> = all().collect();
    let node = remove(&mut studio, "nodes", "crate");
    assert_eq!(studio.save().removed.len(), 3);
    studio.scene["nodes"]["crate"] = node;
    studio.save();
    assert!(all().eq(before.clone()));

    [SCENE, WOOD].iter().for_each(|it| std::fs::remove_file(root.join(it)).unwrap());
    assert_eq!(studio.save().written, [SCENE, WOOD]);
    assert!(all().eq(before));
}

#[test]
fn a_save_that_fails_changes_nothing_and_the_next_catches_up() {
    let mut studio = Studio::new(Scratch::unity());
    studio.save();
    let folder = studio.scratch.path("Assets/Levels/Dock_linked");
    let whole = studio.scratch.read(WOOD);
    studio.scratch.write(WOOD, "<<<<<<< half a merge");
    studio.scene["materials"]["wood"]["roughness"] = 1.into();
    studio.scene["meshes"]["cube"]["name"] = "Box".into();
    studio.send();
    let contents = |studio: &Studio| {
        let files = butai_testkit::files_under(&studio.scratch.root());
        Vec::from_iter(files.into_iter().map(|file| (std::fs::read(&file).unwrap(), file)))
    };
    let before = contents(&studio);
    studio.saver.save(studio.link.mirror()).unwrap_err();
    assert!(contents(&studio) == before);
    studio.scratch.write(WOOD, whole);

    // The scene comes last, after the material is merged and the model is renamed.
    let writable = std::fs::metadata(studio.scratch.path(SCENE)).unwrap().permissions();
    let (mut read_only, before) = (writable.clone(), contents(&studio));
    read_only.set_readonly(true);
    std::fs::set_permissions(studio.scratch.path(SCENE), read_only).unwrap();
    studio.scene["nodes"]["crate"]["name"] = "Chest".into();
    studio.send();
    assert_eq!(studio.saver.save(studio.link.mirror()).unwrap_err().cause(), "the file is read-only");
    assert!(contents(&studio) == before);
    std::fs::set_permissions(studio.scratch.path(SCENE), writable).unwrap();
    studio.save();
    assert!(folder.join("Models/Box.glb").exists());

    std::fs::remove_file(folder.join("Models/Box.glb")).unwrap();
    remove(&mut studio, "nodes", "crate");
    studio.save();
    assert!(!folder.join("Models/Box.glb.meta").exists());
}

#[test]
fn what_people_did_to_the_saved_files_is_kept() {
    let mut studio = Studio::new(Scratch::sample());
    studio.save();
    let guid = |path| studio.project().find(path).unwrap().guid().unwrap().to_string();
    let (wood, steel) = (guid(WOOD), guid("Assets/Materials/Steel.mat"));
    studio.scratch.replace(SCENE, &wood, &steel);
    studio.scratch.replace(SCENE, "m_Intensity: 2", "m_Intensity: 7");
    studio.scratch.replace(WOOD, "_Metallic: 0", "_Metallic: 0.9");

    studio.scene["nodes"]["crate"]["matrix"] = at(0.0, 0.0, 9.0);
    studio.scene["nodes"]["sun"]["light"]["intensity"] = 3.into();
    studio.scene["materials"]["wood"]["roughness"] = 1.into();
    let report = studio.save();
    let (scene, material) = (studio.scratch.read(SCENE), studio.scratch.read(WOOD));
    assert!(
        scene.contains(&steel) && !scene.contains(&wood) && scene.contains("y: 9") && scene.contains("m_Intensity: 3")
    );
    assert!(material.contains("_Metallic: 0.9") && material.contains("_Glossiness: 0\n"));
    assert!(matches!(&report.warnings[..], [it] if it.cause().contains("m_Intensity of Sun")), "{:?}", report.warnings);

    // The edited object stays, and so does all that it uses.
    remove(&mut studio, "nodes", "crate");
    let report = studio.save();
    assert!(report.removed.is_empty() && report.warnings[0].cause().contains("deleted on one side"), "{report:?}");
    assert!(studio.project().find(SCENE).unwrap().resolve().unwrap().find("Pier/Crate:MeshRenderer").is_ok());

    studio.scratch.write(SCENE, "<<<<<<< half a merge");
    studio.scene["nodes"]["pier"]["name"] = "Quay".into();
    studio.send();
    assert_eq!(studio.saver.save(studio.link.mirror()).unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!(studio.scratch.read(SCENE), "<<<<<<< half a merge");
}

#[test]
fn what_people_did_to_an_object_outlasts_its_leaving_the_link_for_a_while() {
    let hidden = json!({"name": "Crate", "parent": "pier"});
    for away in [None, Some(hidden)] {
        let mut studio = Studio::new(Scratch::sample());
        studio.save();
        let guid = |path| studio.project().find(path).unwrap().guid().unwrap().to_string();
        let (wood, steel) = (guid(WOOD), guid("Assets/Materials/Steel.mat"));
        studio.scratch.replace(SCENE, &wood, &steel);

        let node = remove(&mut studio, "nodes", "crate");
        if let Some(away) = away {
            studio.scene["nodes"]["crate"] = away;
        }
        studio.save();
        studio.scene["nodes"]["pier"]["name"] = "Quay".into();
        studio.save();

        studio.scene["nodes"]["crate"] = node;
        studio.scene["nodes"]["crate"]["matrix"] = at(0.0, 0.0, 9.0);
        let report = studio.save();
        assert!(report.warnings.is_empty(), "{report:?}");
        let scene = studio.scratch.read(SCENE);
        assert!(scene.contains(&steel) && !scene.contains(&wood) && scene.contains("y: 9"), "{scene}");
        let resolved = studio.project().find(SCENE).unwrap().resolve().unwrap();
        assert!(resolved.warnings().is_empty() && resolved.find("Quay/Crate:MeshFilter").is_ok());
    }
}

#[test]
fn no_name_leads_out_of_the_folder_and_no_other_scene_is_overwritten() {
    let mut studio = Studio::new(Scratch::sample());
    let names =
        ["../../../Escape", "/tmp/x", "NUL", "com1.a", ".hidden", "", "wood", "Wood", "a\0b~", &"長".repeat(200)];
    for (at, name) in names.into_iter().enumerate() {
        studio.scene["materials"][at.to_string()] = json!({"name": name});
        studio.scene["nodes"][at.to_string()] = json!({"mesh": "cube", "materials": [at.to_string()]});
    }
    let written = studio.save().written;
    let materials: Vec<_> =
        written.iter().filter_map(|it| it.strip_prefix("Assets/Levels/Dock_linked/Materials/")).collect();
    let distinct: std::collections::BTreeSet<_> = materials.iter().map(|it| it.to_lowercase()).collect();
    assert_eq!((written.len(), distinct.len()), (14, 12), "{written:?}");
    assert!(materials.contains(&"_NUL.mat") && !materials.concat().contains('/'));

    for (scene, words) in [
        ("Assets/Scenes/Harbour.unity", "does not say that a link saved it"),
        ("../Dock.unity", "outside the asset folders"),
        ("Assets/.hidden/Dock.unity", "ignores"),
        ("Assets/Dock.prefab", "ends in .unity"),
    ] {
        assert!(saver(&studio.scratch, scene).err().unwrap().cause().contains(words), "{scene}");
    }
}

#[test]
fn the_world_s_colour_is_saved_as_ambient_light_and_behind_cameras() {
    let mut studio = Studio::new(Scratch::unity());
    studio.scene["ambient"] = json!([1, 0, 0]);
    studio.save();
    let saved = studio.scratch.read(SCENE);
    assert!(saved.contains("  m_AmbientSkyColor: {r: 1, g: 0, b: 0, a: 1}\n  m_AmbientMode: 3\n"), "{saved}");
    assert!(saved.contains("  m_ClearFlags: 2\n  m_BackGroundColor: {r: 1, g: 0, b: 0, a: 1}\n"), "{saved}");
    studio.scene["ambient"] = json!(null);
    studio.save();
    assert!(!studio.scratch.read(SCENE).contains("RenderSettings"));
}

#[test]
fn lights_are_saved_for_urp_s_falloff_unless_the_scene_was_first_saved_without() {
    let use_urp = |scratch: &Scratch| {
        let script = "m_Script: {fileID: 11500000, guid: bf2edee5c58d82540a51f03df9d42094, type: 3}\n";
        scratch.asset(
            "Assets/Pipeline.asset",
            5,
            yaml::file(&[yaml::object(114, "MonoBehaviour", 11_400_000, script)]),
        );
        let chosen = format!("m_CustomRenderPipeline: {}\n", yaml::external(5, 11_400_000));
        scratch.write(
            "ProjectSettings/GraphicsSettings.asset",
            yaml::file(&[yaml::object(30, "GraphicsSettings", 1, &chosen)]),
        );
    };
    for (has_urp_at_first, expected) in [(true, 7.85), (false, 1.0)] {
        let scratch = Scratch::unity();
        if has_urp_at_first {
            use_urp(&scratch);
        }
        let mut studio = Studio::new(scratch);
        studio.scene["nodes"]["lamp"] = json!({"name": "Lamp", "light": {"shape": "point"}});
        studio.save();
        use_urp(&studio.scratch);
        studio.saver = saver(&studio.scratch, SCENE).unwrap();
        assert!(!studio.save().written.contains(&SCENE.into()));
        let scene = studio.project().find(SCENE).unwrap().resolve().unwrap();
        let [lamp, sun] =
            ["Lamp", "Sun"].map(|name| scene.find(name).unwrap().node().unwrap().light().unwrap().intensity);
        assert!((lamp - expected).abs() < 0.01 && sun == 2.0, "{lamp} {sun}");
    }
}
