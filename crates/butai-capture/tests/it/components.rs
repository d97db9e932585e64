//! Custom properties as components of the saved scene.

use butai_capture::{MirrorRecorder, SaveReport};
use butai_replay::{Player, Recording};
use butai_scene::{Reference, Scene, SceneBuilder, Space};
use butai_testkit::Scratch;
use serde_json::json;

use crate::studio::{SCENE, Studio, saver};

const DOOR: &str = "using UnityEngine;
public class Door : MonoBehaviour {
    public enum Kind { Hinged, Sliding }
    [System.Serializable] public class Latch { public int turns = 2; public bool rusty; }
    public float speed = 1.5f;
    public int knocks = 3;
    public Kind kind;
    public int[] code;
    public Color tint;
    public Latch latch;
    public Transform hinge;
    public Door twin;
    public GameObject owner;
    public Light lamp;
}";

fn saved(studio: &Studio) -> Scene {
    studio.project().find(SCENE).unwrap().resolve().unwrap().into_scene()
}

#[track_caller]
fn texts<const N: usize>(scene: &Scene, component: &str, paths: [&str; N]) -> [String; N] {
    let fields = scene.find(component).unwrap().object().properties();
    paths.map(|path| fields.get(path).and_then(|field| field.text()).unwrap_or("absent").to_owned())
}

fn causes(report: &SaveReport) -> Vec<&str> {
    report.warnings.iter().map(|warning| warning.cause()).collect()
}

#[test]
fn without_a_class_every_kind_of_value_is_saved_under_the_component_s_name() {
    let mut studio = Studio::new(Scratch::unity());
    studio.scene["nodes"]["crate"]["components"] = json!({"Door": {
        "speed": 2.5, "locked": true, "sign": "Keep out:\n#1", "axis": {"vector": [0, 0, 1]},
        "tint": {"color": [1, 0, 0, 0.5]}, "key": {"node": "sun"}, "stops": [1, 2], "none": [],
        "latch": {"fields": {"turns": 2, "fileID": 7}}, "m_Script": 5, "m_GameObject": {"node": "sun"},
        "rows": [{"fields": {"to": {"node": "pier"}}}],
    }});
    let report = studio.save();
    assert_eq!(causes(&report).len(), 4, "{report:?}");
    assert!(causes(&report)[0].starts_with("Unity will show the component `Door` as a missing script"));
    assert!(causes(&report)[1..].iter().all(|cause| cause.ends_with("Unity keeps that name for itself")));
    let text = studio.scratch.read(SCENE);
    let wanted = "  m_Script: {fileID: 0}\n  m_Name: \n  m_EditorClassIdentifier: Door\n  speed: 2.5\n  locked: 1\n";
    assert!(
        text.contains(wanted) && text.contains("  axis: {x: 0, y: 0, z: 1}\n  tint: {r: 1, g: 0, b: 0, a: 0.5}\n"),
        "{text}"
    );

    let scene = saved(&studio);
    assert_eq!(texts(&scene, "Pier/Crate:Door", ["sign", "stops[1]", "latch.turns"]), ["Keep out:\n#1", "2", "2"]);
    let door = scene.find("Pier/Crate:Door").unwrap().object().properties();
    for (path, target) in [("key", "Sun"), ("rows[0].to", "Pier")] {
        assert_eq!(
            door.get(path).unwrap().reference(),
            Some(Reference::Local(scene.find(target).unwrap().object().id()))
        );
    }

    // Another day, with a client that has made up its ids anew.
    studio.saver = saver(&studio.scratch, SCENE).unwrap();
    let renamed = studio.scene.to_string().replace("\"sun\"", "\"sun 2\"").replace("\"crate\"", "\"crate 2\"");
    studio.scene = serde_json::from_str(&renamed).unwrap();
    assert!(studio.save().written.is_empty());
    assert!(studio.save().warnings.is_empty());
}

#[test]
fn a_native_project_needs_no_script() {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "");
    scratch.write("Assets/.keep", "");
    let mut studio = Studio::new(scratch);
    studio.scene["nodes"]["pier"]["components"] = json!({"Door": {"speed": 2}, "Light": {"flicker": 3}});
    assert_eq!(causes(&studio.save()), ["`Light` is saved as a component of your own, and not as Unity's"]);
    let scene = saved(&studio);
    assert_eq!(texts(&scene, "Pier:Door", ["speed"]), ["2"]);
    assert!(scene.find("Pier").unwrap().node().unwrap().light().is_none());
}

#[test]
fn a_component_that_a_native_project_declares_has_its_defaults_and_types() {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "");
    scratch.write("Assets/.keep", "");
    let fields = [
        "speed = 1.5",
        "knocks = 3",
        "kind = { options = ['Hinged', 'Sliding'] }",
        "axis = { type = 'vector3' }",
        "code = { type = 'int', list = true }",
        "key = { type = 'node' }",
        "look = { type = 'material' }",
    ];
    scratch.write("butai-components.toml", format!("[Door]\n{}\n", fields.join("\n")));
    let mut studio = Studio::new(scratch);
    studio.scene["nodes"]["pier"]["components"] = json!({"Door": {
        "speed": 2, "kind": "Sliding", "axis": {"vector": [0, 1, 0]}, "code": [4, 2], "key": {"node": "sun"},
        "look": {"node": "sun"},
    }});
    let report = studio.save();
    assert!(
        matches!(causes(&report)[..], [only] if only.starts_with("`Door.look` of Pier is not saved")),
        "{report:?}"
    );
    let scene = saved(&studio);
    assert_eq!(
        texts(&scene, "Pier:Door", ["speed", "knocks", "kind", "axis.y", "code[1]"]),
        ["2", "3", "Sliding", "1", "2"]
    );
    let key = scene.find("Pier:Door").unwrap().object().properties().field("key").unwrap().reference();
    assert_eq!(key, Some(Reference::Local(scene.find("Sun").unwrap().object().id())));
}

#[test]
fn a_class_gives_its_script_its_defaults_and_the_form_of_each_value() {
    let mut studio = Studio::new(Scratch::unity());
    studio.scratch.asset("Assets/Door.cs", 77, DOOR);
    studio.scene["nodes"]["pier"]["components"] = json!({"Door": {}});
    studio.scene["nodes"]["crate"]["components"] = json!({"Door": {
        "speed": 4, "kind": "Sliding", "code": [1, 2], "latch": {"fields": {"rusty": true}},
        "hinge": {"node": "pier"}, "twin": {"node": "pier"}, "owner": {"node": "pier"},
        "knocks": 2.5, "tint": {"vector": [1, 1, 1]}, "lamp": {"node": "eye"}, "sped": 1,
    }});
    assert_eq!(
        causes(&studio.save()),
        [
            "`Door.knocks` of Crate is not saved: the field takes a whole number from -2147483648 to 2147483647",
            "`Door.lamp` of Crate is not saved: the field takes `Light`",
            "`Door.sped` of Crate is not saved: the class has no such field",
            "`Door.tint` of Crate is not saved: the field takes `Color`",
        ]
    );
    let scene = saved(&studio);
    assert_eq!(
        texts(&scene, "Pier/Crate:Door", ["speed", "knocks", "kind", "code", "latch.turns", "latch.rusty", "sped"]),
        ["4", "3", "1", "0100000002000000", "2", "1", "absent"]
    );
    let door = scene.find("Pier/Crate:Door").unwrap().object();
    assert_eq!(door.object_type().script().unwrap().0.to_string(), butai_testkit::yaml::guid(77));
    for (field, target) in [("hinge", "Pier:Transform"), ("twin", "Pier:Door"), ("owner", "Pier")] {
        let target = Reference::Local(scene.find(target).unwrap().object().id());
        assert_eq!(door.properties().field(field).unwrap().reference(), Some(target), "{field}");
    }
}

#[test]
fn what_people_set_outlasts_the_artist_s_edits_and_the_class_s() {
    let mut studio = Studio::new(Scratch::unity());
    studio.scene["nodes"]["crate"]["components"] = json!({"Door": {"speed": 4, "kind": 0}});
    studio.save();
    let id = |studio: &Studio| saved(studio).find("Pier/Crate:Door").unwrap().object().id();
    let first = id(&studio);
    studio.scratch.replace(SCENE, "  speed: 4\n", "  speed: 9\n  knocks: 8\n");

    studio.scratch.asset("Assets/Door.cs", 77, DOOR);
    studio.scene["nodes"]["crate"]["components"]["Door"]["kind"] = 1.into();
    assert_eq!(causes(&studio.save()), [""; 0]);
    studio.scratch.replace("Assets/Door.cs", "knocks = 3", "knocks = 5");
    assert_eq!(causes(&studio.save()), [""; 0]);
    assert_eq!(
        texts(&saved(&studio), "Pier/Crate:Door", ["speed", "knocks", "kind", "latch.turns"]),
        ["9", "8", "1", "2"]
    );
    assert_eq!(id(&studio), first);

    studio.scene["nodes"]["crate"]["components"]["Door"]["speed"] = 6.into();
    assert!(causes(&studio.save())[0].starts_with("speed of Pier/Crate"));
    assert_eq!(texts(&saved(&studio), "Pier/Crate:Door", ["speed", "knocks"]), ["6", "8"]);
}

#[test]
fn a_replay_has_the_components_of_each_moment() {
    for is_saved in [false, true] {
        let mut studio = Studio::new(Scratch::unity());
        let file = studio.scratch.path("session.replay");
        let mut recorder = MirrorRecorder::create(&file, Space::UNITY).unwrap();
        let door = |speed| json!({"Door": {"m_LocalScale": speed, "key": {"node": "sun"}}});
        for (time, components) in [(1.0, door(2)), (2.0, door(3)), (3.0, json!({}))] {
            studio.scene["nodes"]["crate"]["components"] = components;
            let changes = studio.send();
            recorder.record(time, studio.link.mirror(), &changes, Some(&studio.saver).filter(|_| is_saved)).unwrap();
        }
        recorder.stop().unwrap();
        let mut player = Player::new(Recording::open(&file).unwrap());
        let speeds = [1.0, 2.0, 3.0].map(|time| {
            player.seek(time).unwrap();
            let mut scene = SceneBuilder::new(Space::UNITY).finish();
            scene.apply(&player.state().unwrap().patch()).unwrap();
            let door = scene.find("Pier/Crate:Door").ok()?.object().properties();
            assert_eq!(door.field("key")?.reference()?.local(), Some(scene.find("Sun").unwrap().object().id()));
            door.field("m_LocalScale")?.number()
        });
        assert_eq!(speeds, [Some(2.0), Some(3.0), None]);
    }
}
