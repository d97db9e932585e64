//! The importer's rules, on small made-up files.

use std::fmt::Write;

use butai_scene::{Located, Reference};
use butai_testkit::fbx::{Fbx, block};
use glam::{Quat, Vec3};

use super::*;
use crate::NoSources;

const ASSET: AssetId = AssetId::from_bytes([7; 16]);

trait Import {
    fn import(&self, settings: &str) -> Scene;
}

impl Import for Fbx {
    fn import(&self, settings: &str) -> Scene {
        imported(&self.bytes(), settings).scene
    }
}

/// A recent editor's meta, in which `settings` come first. They are parted by `;`, and may start with a section.
fn meta(settings: &str) -> Document {
    let all = format!(
        "{settings};meshes.fileIdsGeneration: 2;meshes.useFileScale: 1;materials.materialLocation: 1;avatarSetup: 0"
    );
    let mut text = String::from("fileFormatVersion: 2\nModelImporter:\n");
    let sections = ["meshes.", "materials.", "animations."];
    for section in sections {
        let entries: Vec<_> = all.split(';').filter_map(|entry| entry.strip_prefix(section)).collect();
        let _ = writeln!(text, "  {}: {{{}}}", section.trim_end_matches('.'), entries.join(", "));
    }
    for entry in all.split(';').filter(|entry| !sections.iter().any(|section| entry.starts_with(section))) {
        let _ = writeln!(text, "  {entry}");
    }
    Document::parse(text).unwrap()
}

pub(super) fn imported(bytes: &[u8], settings: &str) -> Imported {
    import(ASSET, &"Assets/Ship.v2.FBX".into(), bytes, Some(&meta(settings)), &NoSources, Limits::default()).unwrap()
}

fn paths(scene: &Scene) -> Vec<String> {
    let names = |node| std::iter::successors(Some(node), |node: &butai_scene::Node| node.parent()).map(|it| it.name());
    let path = |node| names(node).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join("/");
    scene.nodes().map(path).collect()
}

fn node<'a>(scene: &'a Scene, name: &str) -> butai_scene::Node<'a> {
    scene.nodes().find(|node| node.name() == name).unwrap()
}

fn classes<'a>(scene: &'a Scene, name: &str) -> Vec<&'a str> {
    node(scene, name).components().iter().map(|it| it.object_type().class()).collect()
}

/// A value as text; a reference as the name of its target, where that is in the model.
fn value(scene: &Scene, name: &str, class: &str, path: &str) -> String {
    let property = node(scene, name).component(class).unwrap().properties().get(path).unwrap();
    let named = |it: Located<'_>| it.node().map_or(it.object().name(), |node| node.name()).to_owned();
    match property.reference() {
        Some(Reference::Local(id)) => named(scene.get(id).unwrap()),
        Some(Reference::Asset(ASSET, id)) => named(scene.get(butai_scene::NodeId::own(id)).unwrap()),
        Some(Reference::Asset(_, id)) => id.to_string(),
        _ => property.text().unwrap().to_owned(),
    }
}

fn ship() -> Fbx {
    let mut fbx = Fbx::default();
    let hull = fbx.node("Hull", 0, &[("Lcl Translation", "100,200,300")]);
    fbx.mesh("Mast", hull, &[0]);
    fbx.node("Anchor", hull, &[]);
    fbx
}

#[test]
fn ids_are_the_known_hashes() {
    let model = imported(&ship().bytes(), "");
    let ids: Vec<_> =
        model.scene.roots().flat_map(|root| root.objects()).map(|it| it.object().id().object().0).collect();
    assert_eq!(ids, [919132149155446097, -8679921383154817045]);
    assert_eq!(model.aliases[&ObjectId(-927199367670048503)].0, ids[0]);
    assert_eq!(model.aliases[&ObjectId(-4216859302048453862)].0, ids[1]);
    let mesh = model.scene.loose_objects().find(|it| it.object().name() == "Mast").unwrap();
    assert_eq!(mesh.object().id().object(), ObjectId(-3618603373481831765));
    assert_eq!(root_ids(None)[1], [-8679921383154817045, -4216859302048453862].map(ObjectId));
}

#[test]
fn the_table_comes_before_the_hashes() {
    let settings = "meshes.fileIdsGeneration: 1;fileIDToRecycleName: {100000: //RootNode, 100002: Mast}";
    let model = imported(&ship().bytes(), settings);
    assert_eq!(node(&model.scene, "Mast").id().object(), ObjectId(100002));
    for name in ["Mast", "//RootNode/root/Mast"] {
        assert_eq!(model.aliases[&ids::hash(ids::GAME_OBJECT, name, 0)], ObjectId(100002));
    }
    let [objects, transforms] = root_ids(Some(&meta(settings)));
    assert_eq!((objects[0], objects.len(), transforms[0]), (ObjectId(100000), 3, ObjectId(-4216859302048453862)));
}

#[test]
fn a_sole_top_node_becomes_the_root() {
    assert_eq!(paths(&ship().import("")), ["Ship.v2", "Ship.v2/Anchor", "Ship.v2/Mast"]);
    let kept = ship().import("meshes.preserveHierarchy: 1;meshes.sortHierarchyByName: 0");
    assert_eq!(paths(&kept), ["Ship.v2", "Ship.v2/Hull", "Ship.v2/Hull/Mast", "Ship.v2/Hull/Anchor"]);
    let mut two = ship();
    two.node("Wake", 0, &[]);
    assert_eq!(paths(&two.import(""))[..2], ["Ship.v2", "Ship.v2/Hull"]);
}

#[test]
fn equal_names_are_numbered() {
    let mut fbx = Fbx::default();
    let first = fbx.node("Oar", 0, &[]);
    fbx.node("Oar", 0, &[]);
    fbx.node("Oar", first, &[]);
    assert_eq!(paths(&fbx.import(""))[1..], ["Ship.v2/Oar", "Ship.v2/Oar/Oar", "Ship.v2/Oar 1"]);
    let old = fbx.import("meshes.fileIdsGeneration: 1");
    assert_eq!(paths(&old)[1..], ["Ship.v2/Oar", "Ship.v2/Oar/Oar 2", "Ship.v2/Oar 1"]);
}

#[test]
fn a_sole_top_bone_stays_under_the_root_without_a_skin() {
    let mut fbx = Fbx::default();
    let hips = fbx.node("Hips", 0, &[]);
    fbx.add("NodeAttribute", "", "LimbNode", hips, "TypeFlags: \"Skeleton\"");
    fbx.node("Spine", hips, &[]);
    assert_eq!(paths(&fbx.import("")), ["Ship.v2", "Ship.v2/Hips", "Ship.v2/Hips/Spine"]);
}

#[test]
fn a_root_that_an_avatar_has_stays_and_former_ids_lead_below_it() {
    let model = imported(&ship().bytes(), "humanDescription: {hasExtraRoot: 1}");
    assert_eq!(paths(&model.scene)[..3], ["Ship.v2", "Ship.v2/Hull", "Ship.v2/Hull/Anchor"]);
    let [former, now] =
        ["Mast", "Hull/Mast"].map(|path| ids::hash(ids::GAME_OBJECT, &format!("//RootNode/root/{path}"), 0));
    assert_eq!(model.aliases[&former], now);
}

#[test]
fn a_legacy_rig_can_be_told_to_make_no_clips() {
    let mut fbx = ship();
    fbx.take(1, "Lcl Translation", 0, "1,2,3");
    for (mode, count) in [(0, 0), (4, 1)] {
        let scene = fbx.import(&format!("animationType: 1;animations.legacyGenerateAnimations: {mode}"));
        let animation = node(&scene, "Ship.v2").component("Animation").unwrap();
        assert_eq!(animation.properties().field("m_Animations").unwrap().children().count(), count);
    }
}

#[test]
fn a_take_that_starts_between_frames_rests_between_their_poses() {
    let mut fbx = ship();
    fbx.settings = block(&[("TimeMode", "14"), ("CustomFrameRate", "0.5")]);
    // The frames lie at seconds 0 and 2, and miss the key between them.
    fbx.take(1, "Lcl Translation", 1, "100,400,800");
    assert_eq!(value(&fbx.import(""), "Ship.v2", "Transform", "m_LocalPosition.y"), "4.5");
}

#[test]
fn a_take_without_keys_is_no_clip() {
    let mut fbx = ship();
    let take = fbx.add("AnimationStack", "Still", "", 0, "");
    let layer = fbx.add("AnimationLayer", "Base", "", take, "");
    let channels = fbx.add("AnimationCurveNode", "T", "", layer, "");
    fbx.link_property(channels, 1, "Lcl Translation");
    assert!(fbx.import("").loose_objects().all(|loose| loose.object().object_type().class() != "AnimationClip"));
}

#[test]
fn siblings_sort_in_lower_case_and_by_number() {
    let sorted =
        ["axle_1", "AXLES", "Door", "Door 3", "Door2", "door03", "Door12", "Door99999999999999999999", "DoorA"];
    let mut fbx = Fbx::default();
    sorted.iter().rev().for_each(|name| _ = fbx.node(name, 0, &[]));
    assert_eq!(fbx.import("").nodes().skip(1).map(|node| node.name()).collect::<Vec<_>>(), sorted);
}

#[test]
fn meshes_keep_equal_names() {
    let mut fbx = Fbx::default();
    fbx.mesh("Post", 0, &[0]);
    fbx.mesh("Post", 0, &[0]);
    let scene = fbx.import("");
    assert_eq!(value(&scene, "Post 1", "MeshFilter", "m_Mesh"), "Post");
    let meshes = ["Post", "Post 1"].map(|name| node(&scene, name).mesh().unwrap().mesh);
    assert_eq!(meshes, [0, 1].map(|repeat| Reference::Asset(ASSET, ids::hash(ids::MESH, "Post", repeat))));
}

#[test]
fn an_animated_node_rests_at_the_start_of_the_first_take() {
    let mut fbx = ship();
    fbx.take(1, "Lcl Translation", 1, "100,400,800");
    fbx.take(1, "Lcl Translation", 0, "900,900,900");
    assert_eq!(value(&fbx.import(""), "Ship.v2", "Transform", "m_LocalPosition.y"), "4");

    let mut early = ship();
    early.take(1, "Lcl Translation", -1, "700,300,800");
    assert_eq!(value(&early.import(""), "Ship.v2", "Transform", "m_LocalPosition.y"), "3", "never before time 0");
}

#[test]
fn the_origin_is_the_rotation_pivot_whatever_the_scaling() {
    let pivots = [
        ("Lcl Translation", "0,0,1000"),
        ("RotationOffset", "0,0,200"),
        ("RotationPivot", "0,0,-100"),
        ("ScalingOffset", "0,0,-200"),
        ("ScalingPivot", "0,0,300"),
        ("Lcl Scaling", "0,1,-2"),
    ];
    let mut fbx = Fbx::default();
    let wing = fbx.node("Wing", 0, &pivots);
    fbx.node("Tip", wing, &[]);
    let scene = fbx.import("");
    let place = |name| glam::Mat4::from(node(&scene, name).world_matrix()).w_axis.truncate();
    assert_eq!(place("Ship.v2"), Vec3::Z * 11.0);
    // The tip lies where FBX's own formula puts it: 1000 + 200 - 200 + 300 + 2 * 300.
    assert!(place("Tip").abs_diff_eq(Vec3::Z * 19.0, 1e-5), "{}", place("Tip"));
}

#[test]
fn only_an_avatar_of_its_own_gives_an_animator() {
    for (settings, expected) in [("avatarSetup: 1", 2), ("avatarSetup: 2", 1), ("avatarSetup: ;copyAvatar: 1", 1)] {
        assert_eq!(classes(&ship().import(settings), "Ship.v2"), ["Transform", "Animator"][..expected], "{settings}");
    }
}

#[test]
fn a_camera_sees_its_whole_film_whatever_the_picture() {
    let film =
        [("AspectWidth", "1920"), ("AspectHeight", "1080"), ("FilmWidth", "2"), ("FilmHeight", "2"), ("GateFit", "2")];
    for lens in [[("ApertureMode", "3"), ("FocalLength", "25.4")], [("ApertureMode", "1"), ("FieldOfView", "90")]] {
        let mut fbx = ship();
        fbx.add("NodeAttribute", "", "Camera", 1, &block(&[&film[..], &lens].concat()));
        assert_eq!(value(&fbx.import("meshes.importCameras: 1"), "Ship.v2", "Camera", "field of view"), "90");
    }
}

#[test]
fn a_mesh_without_a_material_gets_the_default_unless_the_mode_is_legacy() {
    let slot = |settings| value(&ship().import(settings), "Mast", "MeshRenderer", "m_Materials[0]");
    assert_eq!(
        [slot("materials.materialImportMode: 2"), slot("materials.materialImportMode: 1")],
        ["10303", "No Name"]
    );
    let scene = ship().import("materials.materialImportMode: 2");
    assert!(scene.loose_objects().all(|loose| loose.object().object_type().class() == "Mesh"));
}

#[test]
fn positions_are_mirrored_and_scaled() {
    let position = |settings| Vec3::from(node(&ship().import(settings), "Ship.v2").local_transform().position);
    assert_eq!(position(""), Vec3::new(-1.0, 2.0, 3.0));
    assert_eq!(position("meshes.globalScale: .5;meshes.useFileScale: 0"), Vec3::new(-50.0, 100.0, 150.0));
    assert_eq!(value(&ship().import(""), "Mast", "Transform", "m_LocalPosition.x"), "0");
}

#[test]
fn another_up_axis_turns_the_top_nodes_unless_it_is_baked() {
    let axes = [("UpAxis", "2"), ("UpAxisSign", "1"), ("FrontAxis", "1"), ("FrontAxisSign", "-1"), ("CoordAxis", "0")];
    let mut fbx = ship();
    fbx.settings = block(&axes);
    for (settings, position, degrees) in
        [("", [-1.0, 3.0, -2.0], -90f32), ("meshes.bakeAxisConversion: 1", [1.0, 3.0, 2.0], 0.0)]
    {
        let root = node(&fbx.import(settings), "Ship.v2").local_transform();
        assert!(Vec3::from(root.position).abs_diff_eq(position.into(), 1e-6), "{root:?}");
        assert!(Quat::from(root.rotation).abs_diff_eq(Quat::from_rotation_x(degrees.to_radians()), 1e-6), "{root:?}");
    }
}

#[test]
fn materials_follow_the_faces_and_the_remaps() {
    let mut fbx = ship();
    let sail = fbx.mesh("Sail", 1, &[2, 0, 2]) - 1;
    for name in ["Rig:Rope", "Unused", "Canvas"] {
        fbx.add("Material", name, "", sail, "");
    }
    let slots = |settings: &str| {
        [0, 1].map(|slot| value(&fbx.import(settings), "Sail", "MeshRenderer", &format!("m_Materials[{slot}]")))
    };
    assert_eq!(slots(""), ["Canvas", "Rig_Rope"]);
    assert_eq!(slots("materials.materialImportMode: 0"), ["10303", "10303"]);
    let target = butai_testkit::yaml::external(1, 2100000);
    let remap = format!("externalObjects: [{{first: {{type: UnityEngine:Material, name: Canvas}}, second: {target}}}]");
    assert_eq!(slots(&remap), ["2100000", "Rig_Rope"]);
    assert_eq!(slots(&format!("{remap};materials.importMaterials: 0")), ["10303", "10303"], "the file is gone");
    let searched = fbx.import("materials.materialLocation: 0");
    assert!(searched.loose_objects().all(|it| it.object().object_type().class() == "Mesh"));
}

#[test]
fn a_skin_needs_a_rig_and_shapes_need_their_setting() {
    let mut fbx = Fbx::default();
    let hips = fbx.node("Hips", 0, &[("Lcl Translation", "0,100,0")]);
    let hand = fbx.node("Hand", hips, &[("Lcl Translation", "0,50,0")]);
    let finger = fbx.node("Finger", hand, &[("Lcl Translation", "0,25,0")]);
    let body = fbx.mesh("Body", hips, &[0]);
    let skin = fbx.add("Deformer", "", "Skin", body, "");
    for bone in [finger, hips] {
        let cluster = fbx.add("Deformer", "", "Cluster", skin, "");
        fbx.link(bone, cluster);
    }
    let face = fbx.mesh("Face", hips, &[0]);
    let shapes = fbx.add("Deformer", "", "BlendShape", face, "");
    fbx.add("Deformer", "Smile", "BlendShapeChannel", shapes, "");

    let scene = fbx.import("avatarSetup: 1");
    assert_eq!(paths(&scene)[1], "Ship.v2/Hips", "a bone does not become the root");
    let bones =
        ["m_Bones[0]", "m_Bones[1]", "m_RootBone"].map(|path| value(&scene, "Body", "SkinnedMeshRenderer", path));
    assert_eq!(bones, ["Finger", "Hips", "Hips"]);
    assert_eq!(classes(&scene, "Face"), ["Transform", "SkinnedMeshRenderer"]);
    assert_eq!(value(&scene, "Ship.v2", "Animator", "m_Avatar"), "Ship.v2Avatar");

    let rigid = fbx.import("animationType: 0;meshes.importBlendShapes: 0;meshes.addColliders: 1");
    assert_eq!(classes(&rigid, "Face"), ["Transform", "MeshFilter", "MeshRenderer", "MeshCollider"]);
    assert_eq!(classes(&rigid, "Body"), classes(&rigid, "Face"));

    let flat = fbx.import(
        "avatarSetup: 1;animations.optimizeGameObjects: 1;animations.extraExposedTransformPaths: [Hips/Hand/Finger]",
    );
    assert_eq!(paths(&flat), ["Ship.v2", "Ship.v2/Body", "Ship.v2/Face", "Ship.v2/Finger"]);
    assert_eq!(value(&flat, "Finger", "Transform", "m_LocalPosition.y"), "1.75");
}

#[test]
fn the_root_bone_has_the_most_bones_below_it_and_places_an_optimised_skin() {
    let mut fbx = Fbx::default();
    let [spine, left, right] = ["Spine", "Left", "Right"].map(|name| fbx.node(name, 0, &[]));
    let ribs = fbx.node("Ribs", spine, &[("Lcl Translation", "0,100,0")]);
    let head = fbx.node("Head", ribs, &[]);
    for (name, bones) in [("Body", &[head, ribs, left, right][..]), ("Boots", &[right, left])] {
        let mesh = fbx.mesh(name, 0, &[0]);
        let skin = fbx.add("Deformer", "", "Skin", mesh, "");
        for &bone in bones {
            let cluster = fbx.add("Deformer", "", "Cluster", skin, "");
            fbx.link(bone, cluster);
        }
    }
    let scene = fbx.import("");
    assert_eq!(
        ["Body", "Boots"].map(|name| value(&scene, name, "SkinnedMeshRenderer", "m_RootBone")),
        ["Ribs", "Left"]
    );
    let optimised = fbx.import("avatarSetup: 1;animations.optimizeGameObjects: 1");
    assert_eq!([&scene, &optimised].map(|scene| value(scene, "Body", "Transform", "m_LocalPosition.y")), ["0", "1"]);
}

#[test]
fn an_animated_node_is_mirrored_along_all_axes_or_none() {
    for (stored, expected) in [("-1,2,3", Vec3::new(-1.0, -2.0, -3.0)), ("-1,-2,3", Vec3::new(1.0, 2.0, 3.0))] {
        let mut fbx = Fbx::default();
        let hat =
            fbx.node("Hat", 0, &[("Lcl Scaling", stored), ("Lcl Rotation", "10,20,30"), ("Lcl Translation", "0,0,0")]);
        let still = fbx.import("");
        fbx.take(hat, "Lcl Translation", 0, "1,0,2");
        let animated = fbx.import("");
        assert_eq!(Vec3::from(node(&animated, "Ship.v2").local_transform().scale), expected);
        let [still, animated] =
            [&still, &animated].map(|scene| glam::Mat4::from(node(scene, "Ship.v2").world_matrix()));
        assert!(animated.abs_diff_eq(still, 1e-5));
    }
}

#[test]
fn clips_come_from_the_meta() {
    let scene =
        ship().import("animationType: 1;animations.clipAnimations: [{name: Rock, takeName: All, internalID: 5}]");
    assert_eq!(value(&scene, "Ship.v2", "Animation", "m_Animations[0]"), "Rock");
    assert_eq!(scene.loose_objects().next().unwrap().object().id().object(), ObjectId(5));
}

#[test]
fn a_hidden_parent_switches_renderers_off() {
    let mut fbx = Fbx::default();
    let hull = fbx.node("Hull", 0, &[("Visibility", "0")]);
    fbx.mesh("Mast", hull, &[0]);
    let enabled = |settings| value(&fbx.import(settings), "Mast", "MeshRenderer", "m_Enabled");
    assert_eq!([enabled("meshes.importVisibility: 1"), enabled("meshes.importVisibility: 0")], ["0", "1"]);
}

#[test]
fn cameras_and_lights_keep_their_aim_and_their_children_their_place() {
    let mut fbx = ship();
    for kind in ["Camera", "Light"] {
        let holder = fbx.node(kind, 1, &[]);
        fbx.add("NodeAttribute", "", kind, holder, "");
        fbx.node(&format!("On{kind}"), holder, &[("Lcl Translation", "10,20,30")]);
    }
    let (with, without) = (fbx.import("meshes.importCameras: 1;meshes.importLights: 1"), fbx.import(""));
    for (kind, aim) in [("Camera", Vec3::NEG_X), ("Light", Vec3::NEG_Y)] {
        assert_eq!((classes(&with, kind), classes(&without, kind)), (vec!["Transform", kind], vec!["Transform"]));
        assert!((Quat::from(node(&with, kind).local_transform().rotation) * Vec3::Z).abs_diff_eq(aim, 1e-6));
        let child = |scene| glam::Mat4::from(node(scene, &format!("On{kind}")).world_matrix());
        assert!(child(&with).abs_diff_eq(child(&without), 1e-6));
    }
}

#[test]
fn lod_names_make_a_group() {
    let mut fbx = Fbx::default();
    fbx.node("Keel", 0, &[]);
    fbx.mesh("Hull_LOD0", 0, &[0]);
    assert_eq!(classes(&fbx.import(""), "Ship.v2"), ["Transform"]);
    fbx.mesh("Hull_LOD1", 0, &[0]);
    fbx.mesh("Deck_LOD1", 0, &[0]);
    let scene = fbx.import("meshes.lODScreenPercentages: [0.25, 0.01]");
    assert_eq!(value(&scene, "Ship.v2", "LODGroup", "m_LODs[1].renderers[0].renderer"), "Hull_LOD1");
    assert_eq!(value(&scene, "Ship.v2", "LODGroup", "m_LODs[0].screenRelativeHeight"), "0.25");
}

fn attempt(bytes: &[u8], limits: Limits) -> Result<Imported, String> {
    import(ASSET, &"Ship.fbx".into(), bytes, None, &NoSources, limits)
}

#[test]
fn what_cannot_be_read_gives_its_cause() {
    let cause = |bytes: &[u8]| attempt(bytes, Limits::default()).err().unwrap();
    assert_eq!(cause(b""), "the file is empty");
    assert!(cause(b"version https://git-lfs.github.com/spec/v1\n").contains("LFS"));
    assert!(cause(b"v 0 0 0\nv 1 0 0\n").contains("FBX"));
    assert!(attempt(&ship().bytes(), Limits { nodes: 2, ..Limits::default() }).err().unwrap().contains("limit of 2"));

    let mut deep = Fbx::default();
    (0..1000).for_each(|parent| _ = deep.node("Link", parent, &[]));
    assert_eq!(deep.import("").nodes().last().unwrap().depth(), 999);
    (1000..1100).for_each(|parent| _ = deep.node("Link", parent, &[]));
    assert!(cause(&deep.bytes()).contains("too deeply"));
}

#[test]
fn damage_never_panics() {
    let boat =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("butai").join("sample/Assets/Models/Boat.fbx");
    let mut random = fastrand::Rng::with_seed(7400);
    for sound in [ship().bytes(), std::fs::read(boat).unwrap()] {
        for round in 0..300 {
            let mut bytes = sound.clone();
            let at = random.usize(..bytes.len());
            if round % 4 == 0 {
                bytes.truncate(at)
            } else {
                bytes[at] = random.u8(..)
            }
            assert!(
                attempt(&bytes, Limits::default())
                    .map_or_else(|cause| !cause.is_empty(), |it| it.scene.roots().count() == 1)
            );
        }
    }
}
