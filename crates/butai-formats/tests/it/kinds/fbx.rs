//! FBX models, against what Maya exported beside them.

use butai_formats::{Model, SceneAsset};
use butai_project::ProjectSource;
use butai_runtime::{Data, Source};
use butai_scene::{AssetId, Reference, Space};
use butai_testkit::fbx::{Fbx, block};
use butai_testkit::{Scratch, yaml};
use glam::Vec3;

use super::{facing, has_true_tangents, open, project_of, world_vertices};

#[track_caller]
fn assert_same_points(ours: &[Vec3], theirs: &[Vec3], name: &str) {
    for (some, others) in [(ours, theirs), (theirs, ours)] {
        let stray = some.iter().find(|point| !others.iter().any(|other| point.distance(*other) < 1e-3));
        assert!(stray.is_none() && !some.is_empty(), "{name}: {stray:?} has no match");
    }
}

#[test]
fn world_vertices_are_maya_s_under_any_import_settings() {
    let Some(project) = project_of("maya-pivots") else { return };
    let files = butai_testkit::files_under(&project.path("Assets"));
    let models = files.iter().filter_map(|it| it.file_name()?.to_str()).filter(|name| name.ends_with(".fbx"));
    let models: Vec<_> =
        models.map(|name| (format!("Assets/{name}"), project.read(&format!("Assets/{name}.meta")))).collect();
    assert_eq!(models.len(), 11);
    for (settings, factor) in [
        ("{useFileScale: 1, fileIdsGeneration: 2}", Vec3::ONE),
        ("{useFileScale: 0, globalScale: 0.02, sortHierarchyByName: 0, preserveHierarchy: 1}", Vec3::splat(2.0)),
        ("{useFileScale: 1, bakeAxisConversion: 1}", Vec3::new(-1.0, 1.0, -1.0)),
    ] {
        for (path, meta) in &models {
            let head: Vec<_> = meta.lines().take(2).collect();
            project
                .write(&format!("{path}.meta"), format!("{}\nModelImporter:\n  meshes: {settings}\n", head.join("\n")));
        }
        let assets = open(&project.root(), Space::MAYA);
        for (path, _) in &models {
            let obj = project.read(&format!("{}.obj", &path[..path.len() - "_7700_ascii.fbx".len()]));
            let point = |line: &str| {
                Vec3::from_slice(&line.split_whitespace().map(|it| it.parse().unwrap()).collect::<Vec<_>>())
            };
            let theirs: Vec<_> =
                obj.lines().filter_map(|line| line.strip_prefix("v ")).map(|it| point(it) * factor).collect();
            let model = assets.load::<Model>(path).wait().unwrap();
            assert_same_points(&world_vertices(&model), &theirs, &format!("{path} with {settings}"));
            assert!(model.meshes().iter().all(|it| facing(&it.mesh) == 1.0), "{path}");
        }
    }
}

#[test]
fn a_textured_cube_is_welded_and_has_its_textures() {
    let Some(project) = project_of("media/fbx") else { return };
    let assets = open(&project.root(), Space::BLENDER);
    let model = assets.load::<Model>("Assets/maya_textured_cube_7500_binary.fbx").wait().unwrap();
    let [cube] = model.meshes() else { panic!("{:?}", model.meshes()) };
    assert_eq!((cube.mesh.positions.len(), cube.mesh.indices.len()), (24, 36));
    assert!(facing(&cube.mesh) == 1.0 && has_true_tangents(&cube.mesh));
    let view = model.scene().nodes().find_map(|node| node.mesh()).unwrap();
    let material = model.material(view.materials[0]).unwrap().get().unwrap();
    assert!(material.base_map.as_ref().unwrap().texture.get().unwrap().width() > 1);
    assert!(material.texture("DiffuseColor").is_some() && material.number("DiffuseFactor").is_some());
}

#[test]
fn a_skinned_mesh_is_in_the_pose_that_starts_its_first_take() {
    let Some(project) = project_of("media/fbx") else { return };
    let path = "Assets/maya_game_sausage_7500_binary_combined.fbx";
    let stored = ufbx::load_memory(&std::fs::read(project.path(path)).unwrap(), Default::default()).unwrap();
    let (take, options) =
        (&stored.anim_stacks[0], ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() });
    let file = ufbx::evaluate_scene(&stored, &take.anim, take.time_begin, options).unwrap();
    let theirs =
        file.meshes[0].skinned_position.values.iter().map(|it| Vec3::new(it.x as f32, it.y as f32, it.z as f32));
    let assets = open(&project.root(), Space::MAYA);
    let model = assets.load::<Model>(path).wait().unwrap();
    assert_same_points(&world_vertices(&model), &theirs.collect::<Vec<_>>(), path);
    assert!(model.scene().nodes().find_map(|node| node.mesh()).unwrap().skinned);

    let whole = std::fs::read(project.path(path)).unwrap();
    let cut = super::load::<Model>("cut.fbx", &whole[..whole.len() / 2]).unwrap_err();
    assert!(cut.to_string().starts_with("cut.fbx: the FBX file"), "{cut}");
}

/// Puts the model into `project`, with the lines of `settings` in its meta, and loads it.
fn imported(project: &Scratch, fbx: &Fbx, settings: &str) -> Data<Model> {
    let path = "Assets/Ships/Small/Boat.fbx";
    project.write(path, fbx.bytes());
    project.write(&format!("{path}.meta"), format!("{}ModelImporter:\n  {settings}\n", yaml::meta(1)));
    open(&project.root(), Space::UNITY).load::<Model>(path).wait().unwrap()
}

#[test]
fn equal_names_under_sorted_parents_keep_their_own_meshes() {
    let mut fbx = Fbx::default();
    for (name, triangles) in [("Door12", 1), ("Door2", 2), ("cabin", 3)] {
        let parent = fbx.node(name, 0, &[]);
        fbx.mesh("Glass", parent, &vec![0; triangles]);
    }
    for generation in [1, 2] {
        let model = imported(&Scratch::unity(), &fbx, &format!("meshes: {{fileIdsGeneration: {generation}}}"));
        let meshes = model.scene().nodes().filter_map(|node| model.mesh(node.mesh()?.mesh));
        let found: Vec<_> = meshes.map(|mesh| (&*mesh.name, mesh.mesh.indices.len() / 3)).collect();
        assert_eq!(found, [("Glass", 3), ("Glass", 2), ("Glass", 1)]);
    }
}

#[test]
fn a_mesh_keeps_its_place_when_its_pivots_differ() {
    let mut fbx = Fbx::default();
    let pivots = [("RotationPivot", "0,0,-1"), ("ScalingPivot", "0,0,3"), ("Lcl Scaling", "1,1,-2")];
    let wing = fbx.node("Wing", 0, &pivots);
    fbx.geometry(wing, &[0]);
    let model = imported(&Scratch::unity(), &fbx, "meshes: {useFileScale: 0}");
    let expected = [Vec3::ZERO, Vec3::NEG_X, Vec3::Y].map(|corner| corner + Vec3::Z * 9.0);
    assert_same_points(&world_vertices(&model), &expected, "Wing");
}

#[test]
fn a_skin_rests_where_its_bones_do() {
    let mut fbx = Fbx::default();
    let bone = fbx.node("Hips", 0, &[("Lcl Translation", "0,5,0")]);
    let body = fbx.mesh("Body", 0, &[0]);
    let skin = fbx.add("Deformer", "", "Skin", body, "");
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let weights = format!(
        "Indexes: *3 {{ a: 0,1,2 }}\nWeights: *3 {{ a: 1,1,1 }}\nTransform: {identity}\nTransformLink: {identity}"
    );
    let cluster = fbx.add("Deformer", "", "Cluster", skin, &weights);
    fbx.link(bone, cluster);
    fbx.take(bone, "Lcl Translation", 1, "1,2,8");
    let model = imported(&Scratch::unity(), &fbx, "meshes: {useFileScale: 0}");
    let hips = model.scene().nodes().find(|node| node.name() == "Hips").unwrap();
    assert_eq!(Vec3::from(hips.local_transform().position), Vec3::Y * 2.0);
    let expected = [Vec3::ZERO, Vec3::NEG_X, Vec3::Y].map(|corner| corner + Vec3::Y * 2.0);
    assert_same_points(&world_vertices(&model), &expected, "Body");
    let optimised = imported(&Scratch::unity(), &fbx, "animations: {optimizeGameObjects: 1}");
    assert_eq!(optimised.scene().nodes().count(), 2);
    assert_same_points(&world_vertices(&optimised), &expected, "the optimised Body");

    // "Store in Root" hands the renderer to the root bone, which puts it after the cap's.
    fbx.mesh("Cap", 0, &[0, 0]);
    let legacy = imported(&Scratch::unity(), &fbx, "animationType: 1\n  animations: {legacyGenerateAnimations: 3}");
    let shown = legacy.scene().nodes().filter_map(|node| Some((node.name(), legacy.mesh(node.mesh()?.mesh)?)));
    let shown = Vec::from_iter(shown.map(|(node, mesh)| (node, &*mesh.name, mesh.mesh.indices.len())));
    assert_eq!(shown, [("Cap", "Cap", 6), ("Hips", "Body", 3)]);
    let vertices = world_vertices(&legacy);
    assert_same_points(&vertices[vertices.len() - 3..], &expected, "the moved Body");
}

fn first_slot(model: &Model) -> Reference {
    model.scene().nodes().find_map(|node| node.mesh()).unwrap().materials[0]
}

#[test]
fn a_material_is_found_by_the_name_and_in_the_folders_that_the_meta_asks_for() {
    let mut fbx = Fbx::default();
    let plank = fbx.mesh("Plank", 0, &[0]) - 1;
    let oak = fbx.add("Material", "oak", "", plank, &block(&[]));
    let texture = fbx.add("Texture", "Grain", "", 0, "FileName: \"D:/art/Grain.png\"\nRelativeFilename: \"Grain.png\"");
    fbx.link_property(texture, oak, "DiffuseColor");
    let project = Scratch::unity();
    let files = ["Materials/Oak", "Ships/Materials/OAK", "Ships/Small/Materials/Grain", "Elsewhere/Boat-oak"];
    for (number, file) in (2..).zip(files) {
        let material = yaml::object(21, "Material", 2100000, &format!("m_Name: {file}\nm_Shader: {{fileID: 0}}"));
        project.asset(&format!("Assets/{file}.mat"), number, yaml::file(&[material]));
    }
    for (naming, search, expected) in [(0, 0, Some(2)), (1, 0, None), (1, 1, Some(1)), (2, 1, None), (2, 2, Some(3))] {
        let settings = format!("materials: {{materialLocation: 0, materialName: {naming}, materialSearch: {search}}}");
        let model = imported(&project, &fbx, &settings);
        let guid = expected.map(|at| yaml::guid(2 + at).parse().unwrap());
        assert_eq!(first_slot(&model).asset().map(|(asset, _)| asset), guid, "{settings}");
        let name = model.meshes()[0].materials[0].get().unwrap().name.clone();
        assert_eq!(name, expected.map_or("oak", |at| files[at as usize]), "{settings}");
    }
}

#[test]
fn a_remapped_material_that_is_gone_is_looked_for_by_name() {
    let mut fbx = Fbx::default();
    let plank = fbx.mesh("Plank", 0, &[0]) - 1;
    fbx.add("Material", "Oak", "", plank, &block(&[]));
    let (project, material) = (Scratch::unity(), yaml::file(&[yaml::object(21, "Material", 2100000, "m_Name: Oak")]));
    let remap = format!("{{first: {{type: UnityEngine:Material, name: Oak}}, second: {}}}", yaml::external(3, 2100000));
    let settings = format!("externalObjects: [{remap}]\n  materials: {{materialLocation: 0}}");
    for (file, number) in [("Materials/Oak", 2), ("Teak", 3)] {
        project.asset(&format!("Assets/{file}.mat"), number, &material);
        let model = imported(&project, &fbx, &settings);
        let (asset, _) = first_slot(&model).asset().unwrap();
        assert_eq!(asset.to_string(), yaml::guid(number));
        assert!(dependencies(&project, "Assets/Ships/Small/Boat.fbx").contains(&asset));
    }
    let bare = imported(&project, &fbx, &format!("externalObjects: [{remap}]\n  materials: {{importMaterials: 0}}"));
    assert_eq!(first_slot(&bare).asset().unwrap().0.to_string(), yaml::guid(3), "a remap holds without an import");
}

/// What a pack of the asset would have to hold.
fn dependencies(project: &Scratch, path: &str) -> Vec<AssetId> {
    source(project).catalog().find(path).unwrap().dependencies().to_vec()
}

fn source(project: &Scratch) -> ProjectSource {
    let mut options = butai_project::Options::default();
    options.cache = None;
    ProjectSource::open_with(project.root(), options).unwrap()
}

#[test]
fn the_default_material_is_the_render_pipeline_s_and_need_not_be_downloaded() {
    let mut fbx = Fbx::default();
    fbx.mesh("Plate", 0, &[0]);
    let (project, settings) = (Scratch::unity(), "materials: {materialImportMode: 2, materialLocation: 1}");
    assert_eq!(first_slot(&imported(&project, &fbx, settings)).asset().unwrap().1.0, 10303);

    let script = "m_Script: {fileID: 11500000, guid: bf2edee5c58d82540a51f03df9d42094, type: 3}";
    project.asset("Assets/Pipeline.asset", 2, yaml::file(&[yaml::object(114, "MonoBehaviour", 11400000, script)]));
    let pipeline = format!("m_CustomRenderPipeline: {}", yaml::external(2, 11400000));
    let graphics = yaml::file(&[yaml::object(30, "GraphicsSettings", 1, &pipeline)]);
    project.write("ProjectSettings/GraphicsSettings.asset", graphics);
    let model = imported(&project, &fbx, settings);
    assert_eq!(first_slot(&model).asset().unwrap().0.to_string(), "31321ba15b8f8eb4c954353edc038b1d");
    assert!(model.material(first_slot(&model)).unwrap().get().is_ok());

    project.asset("Assets/Dock.unity", 3, yaml::file(&[yaml::instance(5, 1, 0, &[], "")]));
    let dock = open(&project.root(), Space::UNITY).load::<SceneAsset>("Assets/Dock.unity").wait().unwrap();
    assert!(dock.material(first_slot(&model)).is_ok());
    assert_eq!(dock.problems(), []);
}

/// Makes the script `guid` that of the pipeline of the current quality level.
fn use_pipeline(project: &Scratch, guid: &str) {
    let script = format!("m_Script: {{fileID: 11500000, guid: {guid}, type: 3}}");
    project.asset("Assets/Pipeline.asset", 2, yaml::file(&[yaml::object(114, "MonoBehaviour", 11400000, &script)]));
    let levels = format!(
        "m_CurrentQuality: 1\nm_QualitySettings:\n- customRenderPipeline: {{fileID: 0}}\n- customRenderPipeline: {}",
        yaml::external(2, 11400000)
    );
    project
        .write("ProjectSettings/QualitySettings.asset", yaml::file(&[yaml::object(47, "QualitySettings", 1, &levels)]));
}

#[test]
fn render_pipelines_add_their_scripts_to_cameras_and_lights() {
    let mut fbx = Fbx::default();
    for kind in ["Camera", "Light"] {
        let holder = fbx.node(kind, 0, &[]);
        fbx.add("NodeAttribute", "", kind, holder, "");
    }
    fbx.mesh("Plate", 0, &[0]);
    let project = Scratch::unity();
    let import = |package: &str, version: &str| {
        let manifest = format!(r#"{{"dependencies": {{"com.unity.render-pipelines.{package}": "{version}"}}}}"#);
        project.write("Packages/manifest.json", manifest);
        let settings = "meshes: {importCameras: 1, importLights: 1, fileIdsGeneration: 2}\n  \
                        materials: {materialImportMode: 2, materialLocation: 1}";
        imported(&project, &fbx, settings)
    };
    let scripts = |model: &Model| {
        let components = model.scene().nodes().flat_map(|node| node.components());
        let scripts = components.filter(|component| component.object_type().class() == "MonoBehaviour");
        Vec::from_iter(scripts.map(|script| (script.object_type().name().to_owned(), script.id().object().0)))
    };
    assert_eq!(scripts(&import("universal", "10.3.2")), []);
    // The ids are those in Unity's own import of a file with these names.
    let universal = [
        ("UniversalAdditionalCameraData".to_owned(), -415136158766342463),
        ("UniversalAdditionalLightData".to_owned(), -5786060314825918683),
    ];
    assert_eq!(scripts(&import("universal", "10.4.0")), universal);
    assert_eq!(scripts(&import("high-definition", "17.0.3")), []);

    let stamp = || source(&project).catalog().find("Assets/Ships/Small/Boat.fbx").unwrap().stamp();
    let before = stamp();
    use_pipeline(&project, "0cf1dab834d4ec34195b920ea7bbf9ec");
    assert_ne!(stamp(), before, "the model must be loaded and packed again");
    let model = import("high-definition", "17.0.3");
    assert_eq!(
        Vec::from_iter(scripts(&model).into_iter().map(|(name, _)| name)),
        ["HDAdditionalCameraData", "HDAdditionalLightData"]
    );
    assert_eq!(first_slot(&model).asset().unwrap().0.to_string(), "73c176f402d2c2f4d929aa5da7585d17");
}

#[test]
fn a_texture_in_the_layers_of_an_old_file_names_its_material() {
    let text = "; FBX 6.1.0 project file\nFBXHeaderExtension: {\nFBXVersion: 6100\n}\nObjects: {\n\
        Model: \"Model::Plank\", \"Mesh\" {\nVertices: 0,0,0,1,0,0,0,1,0\nPolygonVertexIndex: 0,1,-3\n\
        LayerElementMaterial: 0 {\nMappingInformationType: \"AllSame\"\nMaterials: 0\n}\n\
        LayerElementTexture: 0 {\nMappingInformationType: \"AllSame\"\nTextureId: 0\n}\n}\n\
        Material: \"Material::oak\", \"\" {\n}\nTexture: \"Texture::Map\", \"\" {\nFileName: \"Grain.png\"\n}\n}\n\
        Connections: {\nConnect: \"OO\", \"Model::Plank\", \"Model::Scene\"\n\
        Connect: \"OO\", \"Material::oak\", \"Model::Plank\"\nConnect: \"OO\", \"Texture::Map\", \"Model::Plank\"\n}\n";
    let project = Scratch::unity();
    project.asset(
        "Assets/Materials/Grain.mat",
        2,
        yaml::file(&[yaml::object(21, "Material", 2100000, "m_Name: Grain")]),
    );
    project.write("Assets/Plank.fbx", text);
    project
        .write("Assets/Plank.fbx.meta", format!("{}ModelImporter:\n  materials: {{materialName: 0}}\n", yaml::meta(1)));
    let model = open(&project.root(), Space::UNITY).load::<Model>("Assets/Plank.fbx").wait().unwrap();
    assert_eq!(first_slot(&model).asset().unwrap().0.to_string(), yaml::guid(2));
    assert!(dependencies(&project, "Assets/Plank.fbx").contains(&yaml::guid(2).parse().unwrap()));
}
