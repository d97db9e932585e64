//! What `diff` and `resolve` say of added things, animators, events and settings, and what they leave out.

use butai_testkit::Scratch;
use butai_testkit::ui::Ui;
use butai_testkit::yaml::{external, file, node, object, script};
use insta::assert_snapshot;

use crate::merging::boat;
use crate::run::butai;

fn committed(name: &str, text: &str) -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset(&format!("Assets/{name}"), 1, text);
    scratch.commit("Start");
    scratch
}

fn diff(name: &str, old: &str, new: &str) -> String {
    let scratch = committed(name, old);
    scratch.write(&format!("Assets/{name}"), new);
    butai(&scratch, &["diff"]).ok().stdout
}

fn with_component(class_id: u32, class: &str, fields: &str) -> String {
    file(&[
        node(10, "Gate", 0, &[], &[12]),
        object(class_id, class, 12, &format!("m_GameObject: {{fileID: 10}}\n{fields}")),
    ])
}

fn with_script(fields: &str) -> String {
    file(&[node(10, "Gate", 0, &[], &[12]), script(12, 10, 5, fields)])
}

const GATE: &str = "using UnityEngine;\npublic class Gate : MonoBehaviour {\n\
    public float speed = 2; public int locks = 3; public Transform hinge; public Material paint; }\n";

#[test]
fn what_is_added_shows_the_values_that_someone_set() {
    let scratch = committed("Gate.prefab", &file(&[node(10, "Gate", 0, &[], &[])]));
    scratch.asset("Assets/Gate.cs", 5, GATE);
    scratch.commit("Script");
    let fields = format!("speed: 2\nlocks: 0\nhinge: {{fileID: 0}}\npaint: {}", external(9, 2100000));
    let body = object(
        54,
        "Rigidbody",
        22,
        "m_GameObject: {fileID: 20}\nm_Mass: 40\nm_Drag: 0\nm_UseGravity: 1\nm_Interpolate: 1",
    );
    let bar =
        node(20, "Bar", 11, &[], &[22]).replace("{x: 0, y: 0, z: 0, w: 1}", "{x: 0, y: 0.7071068, z: 0, w: 0.7071068}");
    let new = file(&[node(10, "Gate", 0, &[21], &[12]), script(12, 10, 5, &fields), bar, body]);
    scratch.write("Assets/Gate.prefab", new);
    scratch.asset("Assets/Boat.prefab", 2, boat(7, 0, 0));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Boat.prefab
      + added
          Boat
            Rigidbody: m_Mass 7, m_AngularDrag 0

    Assets/Gate.prefab
      + Gate: Gate added
          locks 0, paint abcdefabcdefabcdefabcdef00000009 (missing from the project), hinge unset
      + Gate/Bar: added (Rigidbody)
          Transform: m_LocalRotation (0°, 90°, 0°)
          Rigidbody: m_Mass 40, m_Interpolate Interpolate

    3 changes in 2 files
    ");
}

#[test]
fn a_removed_asset_names_its_users_and_a_report_opens_with_the_finding() {
    let scratch = committed(
        "Gate.prefab",
        &with_component(23, "MeshRenderer", &format!("m_Materials:\n- {}", external(2, 2100000))),
    );
    scratch.asset("Assets/Wood.mat", 2, file(&[object(21, "Material", 2100000, "m_Name: Wood")]));
    scratch.commit("Paint");
    scratch.git(&["rm", "--quiet", "Assets/Wood.mat", "Assets/Wood.mat.meta"]);
    assert_snapshot!(butai(&scratch, &["diff", "--markdown", "--html", "a.html", "--no-pictures"]).stdout, @"
    **1 change in 1 file**

    #### This change brings 1 error

    - **error** `Assets/Gate.prefab:22 Gate:MeshRenderer.m_Materials[0]`: `the asset Assets/Wood.mat (abcdefabcdefabcdefabcdef00000002) is deleted in the working tree` (missing-asset)

    #### `Assets/Wood.mat`

    - removed

    Warning: it is still used by `Assets/Gate.prefab`
    ");
    let page = scratch.read("a.html");
    assert!(page.find("missing-asset").unwrap() < page.find("still used by").unwrap());
    assert!(!butai(&scratch, &["diff", "--markdown", "--no-check"]).stdout.contains("missing-asset"));

    // The findings are those between the two revisions, whatever the disk holds.
    scratch.commit("Remove");
    scratch.git(&["checkout", "--quiet", "HEAD~1", "--", "Assets"]);
    assert!(butai(&scratch, &["diff", "HEAD~1", "HEAD", "--markdown"]).stdout.contains("missing-asset"));
}

fn controller(transitions: &[(i64, &str)]) -> String {
    let ids: Vec<_> = transitions.iter().map(|(id, _)| format!("{{fileID: {id}}}")).collect();
    let mut objects = vec![
        object(
            91,
            "AnimatorController",
            9100000,
            "m_Name: Hero\nm_AnimatorLayers:\n- m_Name: Base\n  m_StateMachine: {fileID: 1}",
        ),
        object(
            1107,
            "AnimatorStateMachine",
            1,
            "m_Name: Base\nm_ChildStates:\n- m_State: {fileID: 2}\n  m_Position: {x: 10, y: 0, z: 0}\n- m_State: {fileID: 3}\n  m_Position: {x: 90, y: 0, z: 0}",
        ),
        object(1102, "AnimatorState", 2, &format!("m_Name: Idle\nm_Transitions: [{}]", ids.join(", "))),
        object(1102, "AnimatorState", 3, "m_Name: Run\nm_Transitions: []"),
    ];
    objects.extend(transitions.iter().map(|(id, limit)| {
        let condition = format!("- m_ConditionMode: 3\n  m_ConditionEvent: Speed\n  m_EventTreshold: {limit}");
        object(1101, "AnimatorStateTransition", *id, &format!("m_Conditions:\n{condition}\nm_DstState: {{fileID: 3}}"))
    }));
    file(&objects)
}

#[test]
fn a_controller_reads_as_states_and_transitions() {
    let [none, slow, fast] = [controller(&[]), controller(&[(7, "0.1")]), controller(&[(7, "0.5")])];
    let runs = [diff("Hero.controller", &none, &slow), diff("Hero.controller", &slow, &fast.replace("x: 90", "x: 70"))];
    assert_snapshot!(runs.concat(), @"
    Assets/Hero.controller
      + Base/Idle → Run when Speed > 0.1: transition added

    1 change in 1 file
    Assets/Hero.controller
      ~ Base/Idle → Run when Speed > 0.5: transition.m_Conditions[0] Speed > 0.1 → Speed > 0.5
      save noise: graph position 1

    1 change in 1 file, and 1 of save noise (--all shows it)
    ");
}

#[test]
fn a_clip_reads_as_curves_and_keys() {
    let clip = |curves: &[(&str, [f32; 2])]| {
        let curve = |(name, [first, last]): &(&str, [f32; 2])| {
            let key = |time, value| {
                format!("    - time: {time}\n      value: {value}\n      inSlope: 0\n      outSlope: 0\n")
            };
            format!(
                "- curve:\n    m_Curve:\n{}{}    m_PreInfinity: 2\n  attribute: {name}\n  path: Lamp\n  classID: 108\n",
                key(0, first),
                key(2, last)
            )
        };
        file(&[object(
            74,
            "AnimationClip",
            7400000,
            &format!("m_Name: Glow\nm_FloatCurves:\n{}", curves.iter().map(curve).collect::<String>()),
        )])
    };
    let new = clip(&[("m_Range", [4.0, 4.0]), ("m_Intensity", [0.0, 3.0])]);
    assert_snapshot!(diff("Glow.anim", &clip(&[("m_Intensity", [0.0, 1.0])]), &new), @"
    Assets/Glow.anim
      + Glow: curve m_Range of Lamp added [4 at 0 to 2]
      ~ Glow: curve m_Intensity of Lamp, key 1 at 2 → 3 at 2

    2 changes in 1 file
    ");
}

#[test]
fn an_event_reads_as_calls() {
    let event = |calls: &str| with_script(&format!("opened:\n  m_PersistentCalls:\n    m_Calls: [{calls}]"));
    let call = "{m_Target: {fileID: 10}, m_MethodName: SetActive, m_Mode: 6, m_Arguments: {m_BoolArgument: 1}, m_CallState: 2}";
    assert_snapshot!(diff("Gate.prefab", &event(""), &event(call)), @"
    Assets/Gate.prefab
      + Gate: MonoBehaviour.opened[0] added Gate.SetActive(true)

    1 change in 1 file
    ");
}

#[test]
fn enums_layers_and_masks_have_names_but_json_keeps_its_numbers() {
    let light = |kind, layer, mask: u32| {
        let fields = format!("m_Type: {kind}\nm_CullingMask:\n  serializedVersion: 2\n  m_Bits: {mask}");
        with_component(108, "Light", &fields).replace("m_IsActive: 1", &format!("m_IsActive: 1\n  m_Layer: {layer}"))
    };
    let scratch = committed("Gate.prefab", &light(2, 0, u32::MAX));
    let layers = "layers: [Default, TransparentFX, Ignore Raycast, '', Water, UI, Boats]";
    scratch.write("ProjectSettings/TagManager.asset", file(&[object(78, "TagManager", 1, layers)]));
    scratch.commit("Layers");
    scratch.write("Assets/Gate.prefab", light(0, 6, 0b101_0000));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Gate.prefab
      Gate
        ~ m_Layer Default → Boats
        ~ Light.m_Type Point → Spot
        ~ Light.m_CullingMask Everything → Water | Boats

    3 changes in 1 file
    ");
    let changes = &butai(&scratch, &["diff", "--json"]).json()[0]["changes"];
    assert_eq!([0, 1, 2].map(|at| changes[at]["new"].as_str().unwrap()), ["6", "0", "80"]);
}

#[test]
fn equal_changes_are_one_entry() {
    let scratch = Scratch::unity();
    let write = |mass, folders| {
        for at in 1..=4 {
            let list = script(
                13,
                10,
                9,
                &format!("stops: [{{wait: {mass}, at: 1}}, {{wait: {mass}, at: 2}}, {{wait: {mass}, at: 3}}]"),
            );
            let more = if at == 4 { list } else { String::new() };
            let text = boat(mass, 0, 0).replace(
                "  m_Name: Boat",
                if at == 4 { "  - component: {fileID: 13}\n  m_Name: Boat" } else { "  m_Name: Boat" },
            );
            scratch.asset(&format!("Assets/Fleet/{at}.prefab"), at, text + &more);
        }
        (0..folders).for_each(|at| scratch.write(&format!("Assets/New{at}.meta"), butai_testkit::yaml::meta(20 + at)));
    };
    write(1, 0);
    scratch.commit("Start");
    write(2, 3);
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    In 7 files
      4 objects in Assets/Fleet: 1.prefab: Boat, 2.prefab: Boat, 3.prefab: Boat, 4.prefab: Boat
        ~ Rigidbody.m_Mass 1 → 2
      3 files in Assets: New0.meta, New1.meta, New2.meta
        + added

    Assets/Fleet/4.prefab
      ~ Boat: MonoBehaviour.stops[…].wait 1 → 2 (3 items: [0], [1], [2])

    10 changes in 7 files
    ");
    assert_eq!(butai(&scratch, &["diff", "--all"]).stdout.matches("1 → 2").count(), 7);
}

#[test]
fn what_layout_drives_is_noise_and_show_has_the_rectangle() {
    let menu = |position: [f32; 2], width| {
        let mut ui = Ui::default();
        let fields =
            "m_ChildControlWidth: 0; m_ChildControlHeight: 1; m_ChildForceExpandHeight: 1; m_Padding: {m_Left: 5}";
        ui.add("Menu").at([0.0; 2], [300.0, 40.0]).with("HorizontalLayoutGroup", fields);
        ui.add("Menu/Play").at(position, [width, -2.0 * position[1]]);
        ui.text()
    };
    let scratch = committed("Menu.prefab", &menu([55.0, -20.0], 100.0));
    scratch.write("Assets/Menu.prefab", menu([0.0; 2], 120.0));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Menu.prefab
      ~ Menu/Play: RectTransform.m_SizeDelta.x 100 → 120
      save noise: layout 2

    1 change in 1 file, and 2 of save noise (--all shows it)
    ");
    let shown = butai(&scratch, &["show", "Menu.prefab", "Menu/Play:RectTransform"]).ok().stdout;
    assert!(shown.contains("world position (-85, 0, 0)"), "{shown}");
    assert_snapshot!(shown.lines().rfind(|line| line.contains("laid out")).unwrap(), @"  laid out 120 × 40, at (5, 0) from its parent's lower left");
}

#[test]
fn a_package_that_has_since_moved_is_compared_where_it_was() {
    let scratch = Scratch::empty();
    let declare = |folder: &str| {
        let manifest = format!("{{\"dependencies\": {{\"com.team.kit\": \"file:../../{folder}\"}}}}");
        scratch.write("Game/Packages/manifest.json", manifest);
    };
    scratch.write("Game/ProjectSettings/ProjectVersion.txt", "m_EditorVersion: 2022.3.0f1\n");
    scratch.asset("Game/Assets/Main.unity", 2, file(&[butai_testkit::yaml::instance(100, 1, 0, &[], "")]));
    scratch.asset("old/Boat.prefab", 1, boat(1, 0, 0));
    declare("old");
    scratch.commit("Start");
    scratch.write("old/Boat.prefab", boat(5, 0, 0));
    scratch.commit("Heavier");
    scratch.git(&["mv", "old", "new"]);
    declare("new");
    scratch.commit("Move");
    let runs = [["HEAD~2", "HEAD~1"], ["HEAD~1", "HEAD"]]
        .map(|[a, b]| butai(&scratch, &["-C", "Game", "diff", a, b]).to_string());
    assert_snapshot!(runs.concat(), @"
    ../old/Boat.prefab
      ~ Boat: Rigidbody.m_Mass 1 → 5
      affects Assets/Main.unity

    1 change in 1 file
    ../new/Boat.prefab
      > moved from ../old/Boat.prefab

    Packages/manifest.json
      ~ changed (text; 1 line added, 1 removed)

    2 changes in 2 files
    ");
}

#[test]
fn resolve_names_each_side_and_its_author_and_warns_of_other_files() {
    let painted =
        |material| with_component(23, "MeshRenderer", &format!("m_Materials:\n- {}", external(material, 2100000)));
    let scratch = committed("Gate.prefab", &painted(2));
    for (name, number) in [("Wood", 2), ("Steel", 3), ("Brass", 4)] {
        scratch.asset(
            &format!("Assets/{name}.mat"),
            number,
            file(&[object(21, "Material", 2100000, &format!("m_Name: {name}"))]),
        );
    }
    scratch.write("Notes.txt", "wood\n");
    scratch.commit("Paints");
    for (branch, material, author) in [("theirs", 4, "Painter <p@example.com>"), ("ours", 3, "Smith <s@example.com>")] {
        scratch.git(&["checkout", "--quiet", "-b", branch, if branch == "ours" { "HEAD~1" } else { "HEAD" }]);
        scratch.write("Assets/Gate.prefab", painted(material));
        scratch.write("Notes.txt", format!("{branch}\n"));
        scratch.git(&["commit", "--quiet", "--all", "--author", author, "--message", "Repaint"]);
    }
    assert!(!scratch.try_git(&["merge", "theirs"]).status.success());
    let short = |branch| scratch.git(&["rev-parse", "--short=7", branch]).trim().to_owned();
    let runs = [&["resolve", "--list"][..], &["resolve", "--ours"]].map(|args| butai(&scratch, args).to_string());
    assert_snapshot!(runs.concat().replace(&short("ours"), "OURS").replace(&short("theirs"), "THEIRS"), @r#"
    Assets/Gate.prefab: 1 conflict
      1. Gate:MeshRenderer.m_Materials[0]
           base    Wood
           ours    Steel  by Smith in OURS, "Repaint"
           theirs  Brass  by Painter in THEIRS, "Repaint"
    Notes.txt: 1 conflict
      2. The whole file: base: the file is not in Unity's text format
           base    5 bytes
           ours    5 bytes  by Smith in OURS, "Repaint"
           theirs  7 bytes  by Painter in THEIRS, "Repaint"
    [stderr]
    note: choose with --ours or --theirs, for all or for some numbers or names
    [exit 1]
    Assets/Gate.prefab: no conflict is left; `git add` it, or use --stage
    Notes.txt: no conflict is left; `git add` it, or use --stage
    [stderr]
    warning: besides Unity's files, this takes our side in 1 other file: Notes.txt
      hint: to settle only some files, name each; `git checkout --merge FILE` brings a conflict back
    warning: Notes.txt is taken whole, without any change of the other side
    "#);
}

#[test]
fn rows_of_a_blend_tree_are_known_by_their_motions() {
    let tree = |motions: &[(u32, f32)]| {
        let child = |(at, (clip, x)): (usize, &(u32, f32))| {
            let (motion, threshold) = (external(*clip, 7400000), at as f32 / (motions.len() - 1) as f32);
            format!("- {{m_Motion: {motion}, m_Threshold: {threshold}, m_Position: {{x: {x}, y: 0}}}}\n")
        };
        let children: String = motions.iter().enumerate().map(child).collect();
        file(&[object(206, "BlendTree", 1, &format!("m_Name: Move\nm_BlendType: 1\nm_Childs:\n{children}"))])
    };
    let scratch = committed("Move.asset", &tree(&[(2, -1.0), (3, -0.5), (4, 0.0), (5, 1.0)]));
    for (name, number) in [("Left", 2), ("Veer", 3), ("Stand", 4), ("Right", 5)] {
        let clip = object(74, "AnimationClip", 7400000, &format!("m_Name: {name}"));
        scratch.asset(&format!("Assets/{name}.anim"), number, file(&[clip]));
    }
    scratch.commit("Clips");
    scratch.write("Assets/Move.asset", tree(&[(2, -1.0), (4, 0.0), (5, 2.0)]));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Move.asset
      - Move: BlendTree.m_Childs[1] removed Veer at (-0.5, 0)
      ~ Move: BlendTree.m_Childs[2] Right at (1, 0) → Right at (2, 0)
      save noise: derived 1

    2 changes in 1 file, and 1 of save noise (--all shows it)
    ");
}

#[test]
fn numbered_managed_objects_are_compared_where_they_are_used() {
    let gate = |fields: &str, classes: &[(&str, u8)]| {
        let row = |(at, (class, range)): (usize, &(&str, u8))| {
            format!("  {at:08}:\n    type: {{class: {class}, ns: , asm: Game}}\n    data:\n      range: {range}\n")
        };
        let rows: String = classes.iter().enumerate().map(row).collect();
        with_script(&format!("{fields}\nreferences:\n  version: 1\n{rows}"))
    };
    let old = gate("sight:\n  id: 0", &[("Cone", 5)]);
    let new = gate("hearing:\n  id: 0\nsight:\n  id: 1", &[("Ball", 9), ("Cone", 6)]);
    let scratch = committed("Gate.prefab", &old);
    let instance = |overrides: &[_]| file(&[butai_testkit::yaml::instance(100, 1, 0, overrides, "")]);
    scratch.asset("Assets/Yard.unity", 2, instance(&[(12, "sight.range", "7")]));
    scratch.commit("Yard");
    scratch.write("Assets/Gate.prefab", new);
    scratch.write("Assets/Yard.unity", instance(&[(12, "sight.range", "7"), (12, "hearing.range", "1")]));
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Gate.prefab
      + Gate: MonoBehaviour.hearing added {class: Ball, range: 9}
      ~ Gate: MonoBehaviour.sight.range 5 → 6
      affects Assets/Yard.unity

    Assets/Yard.unity
      ~ Gate: MonoBehaviour.hearing.range (not overridden) → 1

    3 changes in 2 files
    ");
}

#[test]
fn a_field_that_became_a_property_is_one_line() {
    let sides = ["hinge: {fileID: 11}", "<Hinge>k__BackingField: {fileID: 11}"].map(with_script);
    assert_snapshot!(diff("Gate.prefab", &sides[0], &sides[1]), @"
    Assets/Gate.prefab
      + Gate: MonoBehaviour.Hinge added Gate:Transform (in the place of hinge)

    1 change in 1 file
    ");
}

#[test]
fn what_would_only_repeat_is_left_to_all() {
    let scratch = committed("Boat.prefab", &boat(1, 0, 0));
    let scene = file(&[butai_testkit::yaml::instance(100, 1, 0, &[], "")]);
    (2..9).for_each(|at| scratch.asset(&format!("Assets/{at}.unity"), at, &scene));
    scratch.commit("Scenes");
    scratch.write("Assets/Boat.prefab", boat(2, 0, 0));
    scratch.write("Assets/Paints.meta", butai_testkit::yaml::meta(10));
    scratch.write("Assets/Dock_linked/.link/ledger.json", "{}");
    for (name, number) in [("Blue", 11), ("Red", 12)] {
        let floats: String = (1..10).map(|at| format!("\n  - _{at}: {at}")).collect();
        let fields = format!("m_Name: {name}\nm_SavedProperties:\n  m_Floats:\n  - _Hue: {number}{floats}");
        scratch.asset(&format!("Assets/Paints/{name}.mat"), number, file(&[object(21, "Material", 2100000, &fields)]));
    }
    assert_snapshot!(butai(&scratch, &["diff"]), @"
    Assets/Boat.prefab
      ~ Boat: Rigidbody.m_Mass 1 → 2
      affects 7 files (--all shows them): 2.unity, 3.unity, 4.unity, 5.unity, 6.unity and 2 more

    Assets/Paints/Blue.mat
      + added
          Blue:Material: _Hue 11, _1 1, _2 2, _3 3, _4 4, _5 5, _6 6, _7 7, _8 8, _9 9

    Assets/Paints/Red.mat
      + added
          Red:Material: _Hue 12 (otherwise as Assets/Paints/Blue.mat)

    4 changes in 4 files
    ");
    let all = butai(&scratch, &["diff", "--all"]).stdout;
    assert!(all.matches("affects").count() == 7 && all.contains("Paints.meta") && !all.contains("otherwise"), "{all}");
}
