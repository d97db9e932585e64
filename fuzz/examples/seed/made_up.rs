//! Small sound inputs of the kinds that the sample lacks.

use butai_fuzz::bundle;
use butai_replay::{Id, Input, Pose, Precision, Recorder, Settings};
use butai_scene::{AssetId, Patch};
use butai_testkit::Scratch;
use butai_testkit::link::{floats, indices};

pub const SETTINGS: &str = r#"version = 1
roots = ["Assets"]
ignore = ["*.bak", "Assets/{a,b}/**"]
meta-extension = "meta"
profiles = ["demo"]
[limits]
value-depth = 64
[diff]
noise = ["Light.m_*"]
[check]
ignore-guids = ["5f7201a12d95ffc409449d95f23cf332"]
severity = { orphan-meta = "error" }
[unused]
keep = ["Assets/Mods"]
"#;

pub const EFFECT: &str = "butai-effect = 1\nseed = 3\nduration = 0.25\nrate = 60
bursts = [{ count = 5 }, { time = 0.1, count = 3 }]\nlifetime = { min = 0.5, max = 0.9 }\nshape = { box = [1, 2, 3] }
direction = [2, 0, 0]\nspread = 90\nspeed = 3\ngravity = [0, -10, 0]\ndrag = 0.5\nsize = [1, 0]\nspin = 180
color = ['#ff0000', '#0000ff00']\n";

pub const POSES: &str = r#"{"frames": [
{"time": 0, "objectPoses": [
{"id": 2, "position": {"x": 1.5, "y": 0, "z": -2e3}, "rotation": {"x": 0, "y": 0.6, "z": 0, "w": 0.8}},
{"id": 1, "position": {"x": 0, "y": 0, "z": 0}, "rotation": {"x": 0, "y": 0, "z": 0, "w": 1}, "n": ["\u0041", null]}]},
{"time": 0.5, "objectPoses": [
{"id": 2, "position": {"x": 1.25, "y": NaN, "z": 7}, "rotation": {"x": 0.6, "y": 0, "z": 0, "w": -0.8},
"scale": {"x": 1, "y": 2, "z": 3}}]},
{"time": 3, "objectPoses": []}
]}"#;

pub const GLTF: &str = r#"{"asset": {"version": "2.0"},
"buffers": [{"uri": "a.bin", "byteLength": 128}],
"bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}, {"buffer": 0, "byteOffset": 80, "byteLength": 48}],
"accessors": [
{"bufferView": 0, "byteOffset": 0, "componentType": 5126, "type": "VEC3", "count": 4},
{"bufferView": 0, "byteOffset": 12, "componentType": 5126, "type": "VEC2", "count": 4},
{"bufferView": 1, "byteOffset": 12, "componentType": 5121, "type": "VEC4", "count": 4},
{"bufferView": 1, "byteOffset": 28, "componentType": 5121, "type": "VEC4", "count": 4, "normalized": true},
{"bufferView": 1, "byteOffset": 44, "componentType": 5121, "type": "SCALAR", "count": 3},
{"bufferView": 0, "componentType": 5126, "type": "MAT4", "count": 1},
{"componentType": 5126, "type": "VEC3", "count": 4, "sparse": {"count": 1, "values": {"bufferView": 1},
"indices": {"bufferView": 1, "byteOffset": 44, "componentType": 5121}}}],
"images": [{"bufferView": 1, "mimeType": "image/png"}], "textures": [{"source": 0, "sampler": 0}], "samplers": [{}],
"materials": [{"alphaMode": "MASK", "normalTexture": {"index": 0, "texCoord": 0}}],
"meshes": [{"primitives": [
{"attributes": {"POSITION": 0, "NORMAL": 0, "TANGENT": 3, "COLOR_0": 3}, "indices": 4, "mode": 4},
{"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "JOINTS_0": 2, "WEIGHTS_0": 3}, "mode": 5, "material": 0,
"targets": [{"POSITION": 6}]}]}],
"skins": [{"joints": [2], "inverseBindMatrices": 5}],
"cameras": [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.5}}],
"scenes": [{"nodes": [0, 2]}], "scene": 0,
"nodes": [
{"name": "Plain", "mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 9, 0, 0, 1], "children": [1]},
{"name": "Posed", "mesh": 0, "skin": 0, "weights": [0.5]},
{"name": "Joint", "translation": [0, 20, 0], "rotation": [0, 0, 0, 1], "camera": 0}]}"#;

pub fn gltf_buffer() -> Vec<u8> {
    let square = [0., 0., 0., 0., 1., 1., 0., 0., 1., 1., 0., 1., 0., 0., 0., 1., 1., 0., 1., 0., 0., 0., 4.];
    [floats(&square), vec![0; 16], [255, 0, 0, 0].repeat(4), vec![3, 0, 1, 2]].concat()
}

/// Two by two pixels, with transparency and packed rows.
pub fn photoshop() -> Vec<u8> {
    let head = b"\0\x01\0\0\0\0\0\0\0\x04\0\0\0\x02\0\0\0\x02\0\x08\0\x03\0\0\0\0\0\0\0\0";
    [&head[..], b"\0\0\0\x06\0\0\0\x02\xff\xff\0\x01", &[0, 2].repeat(8), &[255, 90].repeat(8)].concat()
}

/// One at each precision, of two chunks.
pub fn recordings(patch: &Patch) -> [Vec<u8>; 3] {
    [Precision::Exact, Precision::Fine, Precision::Coarse].map(|precision| {
        let (scratch, mut settings, ids) = (Scratch::empty(), Settings::default(), [1, 5].map(Id::from));
        settings.precision = precision;
        let mut recorder = Recorder::create(scratch.path("a.replay"), settings).unwrap();
        recorder.spawn(0.0, ids[0], AssetId::from_bytes([7; 16]));
        recorder.patch(0.0, patch.clone());
        recorder.input(0.0, "stick", Input::Vector2([0.5, 1.0]));
        for frame in 0..16 {
            let (time, count) = (f64::from(frame) / 6.0, if frame % 5 == 4 { 1 } else { 2 });
            let (sine, cosine) = (time as f32).sin_cos();
            let pose = Pose { position: [sine, 2.0, time as f32], rotation: [0.0, sine, 0.0, cosine], scale: [1.0; 3] };
            recorder.frame(time, &ids[..count], &[pose, Pose::IDENTITY][..count]).unwrap();
        }
        recorder.marker(2.6, "goal");
        recorder.despawn(2.7, ids[0]);
        recorder.stop().unwrap();
        std::fs::read(scratch.path("a.replay")).unwrap()
    })
}

/// A plain block, a compressed one, the table and the catalog, with the marks that the target fills in.
pub fn packs() -> Vec<u8> {
    let text = |text: &str| [&indices(&[text.len() as u32]), text.as_bytes()].concat();
    let asset = |id: u8, path, address| {
        let names = [vec![id; 16], vec![0; 16], text(path), text(address), indices(&[1]), text("level")];
        let stored = [indices(&[1]), vec![2; 16], indices(&[2]), vec![0, 0], indices(&[2, 0, 1, 4, 1, 0, 40])];
        let failed = [vec![1, 1], text(path), indices(&[3]), text("cause"), text("hint")];
        [names.concat(), stored.concat(), failed.concat()].concat()
    };
    let table = b"BUTAIPAK\x01\0\0\0<..><..>\x02\0\0\0<hash of part 0><hash of part 1>";
    let blocks = b"<hash of part 0><#0><hash of part 1><#1><hash of part 2><#2>";
    bundle::join([
        b"BUTAIPAK\x01\0\0\0<..>hello".to_vec(),
        b"BUTAIPAK\x01\0\x01\0\x28\0\0\0\x28\xb5\x2f\xfd\x20\x28\x43\x01\0x".to_vec(),
        [table.to_vec(), asset(1, "Assets/a.txt", "a"), asset(2, "Assets/e\u{301}.txt", "")].concat(),
        [&b"BUTAICAT\x01\0\0\0"[..], &text("demo"), &indices(&[1, 0, 0, 0, 0, 3]), blocks, &indices(&[1, 2])].concat(),
    ])
}

const LINK_HEADS: [&str; 3] = [
    r#"{"type":"update","number":1,"complete":true,"document":"a.blend","time":{"seconds":1,"frame":24,"rate":24},
"space":{"up":"z","forward":"-y","left_handed":false,"metres_per_unit":1},"settings":{"exposure":2,"fxaa":true},
"nodes":{"1":{"name":"Sail","order":1,"mesh":"1","materials":["1",null],"matrix":[1,0,0,0,0.5,1,0,0,0,0,1,0,1,2,3,1]},
"2":{"parent":"1","light":{"shape":"spot","color":[1,1,0],"intensity":2,"range":9,"spot_angle":40}},
"3":{"parent":"2","visible":false,"camera":{"field_of_view":50,"near":0.1,"far":90}}},
"meshes":{"1":{"positions":"0","corners":"1","triangles":"2","triangle_faces":"3","slots":2,"face_slots":"3",
"normals":{"values":"0","per":"point"},"uv_sets":[{"values":"4","per":"corner","indices":"1"}],"tangent_uv_set":0},
"2":{"positions":"0","corners":"1","triangles":"2","triangle_faces":"7","colors":{"values":"8","per":"face"}}},
"materials":{"1":{"base_color":[1,0,0,1],"transparency":"cutout","maps":{"normal":{"texture":"1","uv_set":0}}}},
"textures":{"1":{"name":"a.png","data":"4","wrap":["clamp","mirror"]}}}"#,
    r#"{"type":"update","number":2,"isolate":["2"],"nodes":{"3":null,"4":{"parent":"1","mesh":"2"}},
"meshes":{"2":{"positions":"5","corners":"1","triangles":"2","tangents":{"values":"4","per":"corner","indices":"6"}}}}"#,
    r#"{"type":"view","viewport":"1","width":64,"height":48,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,5,1],
"left":-1,"right":1,"bottom":-1,"top":1,"near":0.1,"far":100,"depth":true}"#,
];

/// A scene, a change to it and a request for a picture.
pub fn link() -> Vec<u8> {
    let square = floats(&[0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.5]);
    let uvs = floats(&[0., 0., 1., 0., 1., 1., 0., 1.]);
    let array =
        |name: u8, body: &[u8]| [format!("{{\"type\":\"array\",\"name\":\"{name}\"}}\n").as_bytes(), body].concat();
    let [first, second, view] = LINK_HEADS.map(|it| it.replace('\n', "").into_bytes());
    bundle::join([
        br#"{"type":"hello","client":"Seed"}"#.to_vec(),
        array(0, &square),
        array(1, &indices(&[0, 1, 2, 3])),
        array(2, &indices(&[0, 1, 2, 0, 2, 3])),
        array(3, &indices(&[0, 1])),
        array(4, &uvs),
        array(7, &indices(&[0, 0])),
        array(8, &uvs[..16]),
        first,
        array(5, &square),
        array(6, &indices(&[0, 1, 1, 0])),
        second,
        view,
    ])
}
