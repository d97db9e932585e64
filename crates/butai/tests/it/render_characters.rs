//! Skins in `butai render`: on a scene's bones and blend shapes, and posed by a clip.

use butai_testkit::fbx::Fbx;
use butai_testkit::{Scratch, yaml};
use insta::assert_snapshot;

use crate::run::butai;

/// A triangle on one bone, which rises by 2 in a second. A blend shape moves it 2 aside.
fn character() -> Scratch {
    let (mut fbx, scratch) = (Fbx::default(), Scratch::unity());
    let (bone, body) = (fbx.node("Hips", 0, &[]), fbx.mesh("Body", 0, &[0]));
    let skin = fbx.add("Deformer", "", "Skin", body, "");
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let all = "Indexes: *3 { a: 0,1,2 }";
    let weights = format!("{all}\nWeights: *3 {{ a: 1,1,1 }}\nTransform: {identity}\nTransformLink: {identity}");
    let cluster = fbx.add("Deformer", "", "Cluster", skin, &weights);
    fbx.link(bone, cluster);
    let shapes = fbx.add("Deformer", "Shapes", "BlendShape", body, "");
    let channel = fbx.add("Deformer", "Lean", "BlendShapeChannel", shapes, "FullWeights: *1 { a: 100 }");
    fbx.add("Geometry", "Lean", "Shape", channel, &format!("{all}\nVertices: *9 {{ a: 2,0,0,2,0,0,2,0,0 }}"));
    fbx.take(bone, "Lcl Translation", 0, "0,0,2");
    scratch.write("Assets/Hero.fbx", fbx.bytes());
    let importer = "ModelImporter:\n  meshes: {useFileScale: 0, fileIdsGeneration: 2}\n";
    scratch.write("Assets/Hero.fbx.meta", yaml::meta(1) + importer);

    let lens = "orthographic: 1\northographic size: 4\nnear clip plane: -9\nfar clip plane: 9\nm_ClearFlags: 2";
    let camera = yaml::object(20, "Camera", 12, &format!("m_GameObject: {{fileID: 10}}\n{lens}"));
    let eye = yaml::node(10, "Eye", 0, &[], &[12]).replace("{x: 0, y: 0, z: 0, w: 1}", "{x: 0, y: 1, z: 0, w: 0}");
    scratch.asset("Assets/Hero.prefab", 2, yaml::file(&[eye, camera, yaml::instance(100, 1, 0, &[], "")]));
    scratch
}

/// The triangle's right angle, in the camera's units.
fn corner(scratch: &Scratch, more: &[&str]) -> [i32; 2] {
    let args = ["render", "Hero.prefab", "--camera", "Eye", "--size", "64x64", "--background", "none", "-o", "a.png"];
    assert_eq!(butai(scratch, &[&args, more].concat()).ok().stderr, "");
    let picture = image::open(scratch.path("a.png")).unwrap().into_rgba8();
    let covered = || picture.enumerate_pixels().filter(|(.., pixel)| pixel[3] > 127);
    let [left, bottom] = [covered().map(|it| it.0).min().unwrap(), covered().map(|it| it.1).max().unwrap()];
    [left as f32 - 32.0, 31.0 - bottom as f32].map(|pixels| (pixels / 8.0).round() as i32)
}

#[test]
fn a_skin_follows_its_bones_and_shapes_and_not_its_own_node() {
    let scratch = character();
    let set = |object, property, value| _ = butai(&scratch, &["set", "Hero.prefab", object, property, value]).ok();
    assert_eq!(corner(&scratch, &[]), [0, 0]);
    set("Hero/Body:Transform", "m_LocalPosition.y", "3");
    assert_eq!(corner(&scratch, &[]), [0, 0]);
    set("Hero/Hips:Transform", "m_LocalPosition.y", "-2");
    assert_eq!(corner(&scratch, &[]), [0, -2]);
    set("Hero/Body:SkinnedMeshRenderer", "m_BlendShapeWeights[0]", "50");
    assert_eq!(corner(&scratch, &[]), [1, -2]);
}

#[test]
fn a_clip_poses_a_prefab_at_a_time() {
    let scratch = character();
    assert_eq!(
        ["0", "0.5", "1"].map(|time| corner(&scratch, &["--clip", "Take", "--time", time])),
        [[0, 0], [0, 1], [0, 2]]
    );
    assert_snapshot!(butai(&scratch, &["render", "Hero.prefab", "--clip", "Tak", "-o", "a.png"]), @"
    [stderr]
    error: Assets/Hero.prefab: there is no clip `Tak`
     hint: did you mean `Take`?
    [exit 1]
    ");
}
