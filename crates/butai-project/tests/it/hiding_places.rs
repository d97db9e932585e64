//! Every shape in which one asset names another gives a reference in both directions.

use butai_project::UseKind;
use butai_testkit::Scratch;
use butai_testkit::yaml::{self, external, guid};

use crate::open;

const TARGET: &str = "Assets/UI/Resources/Sea Wall.png";

fn project() -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset(TARGET, 1, "");
    scratch.write("Assets/UI.meta", yaml::meta(9));
    scratch
}

/// Checks both directions, and gives the one use's line, property and kind.
#[track_caller]
fn only_use(scratch: &Scratch, user: &str, target: &str) -> (u32, String, UseKind) {
    let project = open(scratch);
    let (user, target) = (project.find(user).unwrap(), project.find(target).unwrap());
    assert_eq!(target.users(), [user]);
    assert!(user.dependencies().iter().any(|it| it.asset == Some(target)));
    let uses = target.uses(&[]);
    let [only] = &uses[..] else { panic!("{uses:#?}") };
    (only.line, only.property.clone(), only.kind)
}

/// The line and property at which a file with this text uses the target.
#[track_caller]
fn in_text(name: &str, text: &str) -> (u32, String) {
    let (scratch, path) = (project(), format!("Assets/UI/{name}"));
    scratch.asset(&path, 2, text.replace("$G", &guid(1)));
    let (line, property, _) = only_use(&scratch, &path, TARGET);
    (line, property)
}

fn asset_with(fields: &str) -> String {
    yaml::file(&[yaml::object(114, "MonoBehaviour", 11400000, fields)])
}

#[test]
fn fields_of_unity_text() {
    let cases = [
        ("icon: {fileID: 21300000, guid: $G, type: 3}", "icon"),
        ("icon: {fileID: 21300000, guid: $G, type: 2}", "icon"),
        ("icon: {fileID: -4216859302048453862,\n  guid: $G,\n  type: 3}", "icon"),
        ("rows:\n- a: 1\n- deep:\n    icon: {fileID: 1, guid: $G, type: 3}", "rows[1].deep.icon"),
        ("icon: {fileID: 0}\nicon: {fileID: 1, guid: $G, type: 3}", "icon#1"),
        ("level:\n  m_AssetGUID: $G\n  m_SubObjectName: ", "level.m_AssetGUID"),
        ("m_SerializeEntries:\n- m_GUID: $G\n  m_Address: wall", "m_SerializeEntries[0].m_GUID"),
        ("table:\n  m_TableCollectionName: GUID:$G", "table.m_TableCollectionName"),
        ("m_SourceFontFileGUID: $G", "m_SourceFontFileGUID"),
        ("m_CreationSettings:\n  referencedFontAssetGUID: $G", "m_CreationSettings.referencedFontAssetGUID"),
        ("m_PackedSpriteRenderDataKeys:\n- $G: 21300000", "m_PackedSpriteRenderDataKeys[0].$G"),
        ("byGuid:\n  $G:\n    count: 1", "byGuid.$G"),
        ("json: '{\"texture\":{\"fileID\":2800000,\"guid\":\"$G\",\"type\":3}}'", "json"),
    ];
    for (fields, property) in cases {
        assert_eq!(in_text("User.asset", &asset_with(fields)).1, property.replace("$G", &guid(1)), "{fields}");
    }
    let capitals = asset_with(&format!("m_AssetGUID: {}", guid(1).to_uppercase()));
    assert_eq!(in_text("User.asset", &capitals), (5, "m_AssetGUID".into()));
}

#[test]
fn a_subscene_as_four_numbers() {
    let digits = guid(1);
    let number =
        |nth: usize| u32::from_str_radix(&digits[nth * 8..][..8].chars().rev().collect::<String>(), 16).unwrap();
    let [x, y, z, w] = [0, 1, 2, 3].map(number);
    let fields = format!("_SceneGUID:\n  Value:\n    x: {x}\n    y: {y}\n    z: {z}\n    w: {w}");
    assert_eq!(in_text("User.unity", &asset_with(&fields)), (6, "_SceneGUID.Value".into()));
}

#[test]
fn other_text() {
    let cases = [
        ("A.asmdef", "{\"name\": \"A\",\n\"references\": [\"GUID:$G\"]}"),
        ("A.asmref", "{\n\"reference\": \"GUID:$G\"}"),
        (
            "A.shadergraph",
            "{\n\"m_SerializedTexture\": \"{\\\"texture\\\":{\\\"fileID\\\":2800000,\\\"guid\\\":\\\"$G\\\",\\\"type\\\":3}}\"}",
        ),
        (
            "A.shadergraph",
            "{\n\"JSONnodeData\": \"{\\n \\\"t\\\": \\\"{\\\\\\\"fileID\\\\\\\":1,\\\\\\\"guid\\\\\\\":\\\\\\\"$G\\\\\\\"}\\\"}\"}",
        ),
        ("A.shadersubgraph", "{\n\"m_FunctionSource\": \"$G\"}"),
        (
            "A.uxml",
            "<UXML>\n<Style src=\"project://database/Assets/Old%20Name.png?fileID=2800000&amp;guid=$G&amp;type=3#a\"/>",
        ),
        ("A.uxml", "<UXML>\n<Image src=\"project://database/Assets/UI/Resources/Sea%20Wall.png\"/>"),
        ("A.uxml", "<UXML>\n<A style=\"background-image: url(&apos;/Assets/UI/Resources/Sea Wall.png&apos;);\"/>"),
        ("A.uss", ".a {\nbackground-image: url('project://database/Assets/X.png?fileID=2800000&guid=$G&type=3#X'); }"),
        ("A.uss", ".a {\nbackground-image: url(Resources/Sea%20Wall.png); }"),
        ("A.USS", ".a {\r\nbackground-image: resource(\"Sea Wall\"); }"),
        ("A.shader", "Shader {\n#include \"Resources/Sea Wall.png\"\n}"),
        ("A.hlsl", "\n#include_with_pragmas\t\"Assets/UI/Resources/Sea Wall.png\""),
        ("A.cs", "class A {\nconst string Wall = \"$G\"; }"),
    ];
    for (name, text) in cases {
        assert_eq!(in_text(name, text), (2, String::new()), "{text}");
    }
}

#[test]
fn an_assembly_by_name() {
    let scratch = project();
    scratch.asset("Assets/Core/Anything.asmdef", 2, "\u{feff}{\"name\": \"Game.Core\"}");
    scratch.asset("Assets/Game.asmdef", 3, "{\"name\": \"Game\",\n\"references\": [\n\"Game.Core\", \"Unity.Other\"]}");
    assert_eq!(only_use(&scratch, "Assets/Game.asmdef", "Assets/Core/Anything.asmdef").0, 3);
}

#[test]
fn metas() {
    let remap = "ModelImporter:\n  externalObjects:\n  - first:\n      name: Wall\n    second: $R\n";
    let default = "MonoImporter:\n  defaultReferences:\n  - icon: $R\n";
    for (text, property) in
        [(remap, "ModelImporter.externalObjects[0].second"), (default, "MonoImporter.defaultReferences[0].icon")]
    {
        let scratch = project();
        scratch.write("Assets/User.bytes", "");
        scratch.write("Assets/User.bytes.meta", yaml::meta(2) + &text.replace("$R", &external(1, 2800000)));
        assert_eq!(only_use(&scratch, "Assets/User.bytes", TARGET).1, property);
    }
}

#[test]
fn overrides() {
    for (value, path) in [(format!("GUID:{}", guid(1)), "table"), (external(1, 21300000), "icon")] {
        let scratch = project();
        let script = yaml::script(3, 1, 7, "table: \nicon: {fileID: 0}");
        scratch.asset("Assets/Sign.prefab", 2, yaml::file(&[yaml::node(1, "Sign", 0, &[], &[3]), script]));
        scratch.asset("Assets/Town.unity", 3, yaml::file(&[yaml::instance(10, 2, 0, &[(3, path, &value)], "")]));
        let (_, property, kind) = only_use(&scratch, "Assets/Town.unity", TARGET);
        assert_eq!((property.as_str(), kind), (path, UseKind::Override));
    }
}

#[test]
fn build_scenes_by_guid_or_else_by_path() {
    let (moved, zero, dead) = ("Assets/Moved.unity", "0".repeat(32), guid(77));
    let entry = |path: &str, guid: &str| format!("path: {path}\n  guid: {guid}");
    for (entry, property) in [
        (entry(moved, &guid(2)), "m_Scenes[0].guid"),
        (entry("Assets/Town.unity", &guid(2)), "m_Scenes[0].guid"),
        (entry("Assets/Town.unity", &zero), ""),
        (entry("Assets/Town.unity", &dead), ""),
        ("path: Assets/Town.unity".into(), ""),
    ] {
        let (scratch, settings) = (project(), "ProjectSettings/EditorBuildSettings.asset");
        scratch.asset("Assets/Town.unity", 2, yaml::file(&[]));
        let scenes = format!("m_Scenes:\n- enabled: 1\n  {entry}");
        scratch.write(settings, yaml::file(&[yaml::object(1045, "EditorBuildSettings", 1, &scenes)]));
        assert_eq!(only_use(&scratch, settings, "Assets/Town.unity").1, property, "{entry}");
    }
}

#[test]
fn an_atlas_that_packs_a_folder() {
    for name in ["Assets/All.spriteatlas", "Assets/All.spriteatlasv2"] {
        let scratch = project();
        scratch.asset("Assets/UI/Notes.txt", 3, "not a picture");
        scratch.asset(name, 2, asset_with(&format!("packables:\n- {}", external(9, 102900000))));
        assert_eq!(only_use(&scratch, name, TARGET), (6, "packables[0]".into(), UseKind::Folder));
        assert_eq!(open(&scratch).find("Assets/UI/Notes.txt").unwrap().users(), []);
    }
}

#[test]
fn an_addressable_folder() {
    let scratch = project();
    let entry = format!("m_SerializeEntries:\n- m_GUID: {}\n  m_Address: ui\n  m_SerializedLabels:\n  - hud", guid(9));
    scratch.asset("Assets/Group.asset", 2, asset_with(&entry));
    assert_eq!(only_use(&scratch, "Assets/Group.asset", TARGET).2, UseKind::Folder);
    let project = open(&scratch);
    let wall = project.find("ui/Resources/Sea Wall.png").unwrap();
    assert_eq!((wall.path(), wall.labels().collect::<Vec<_>>()), (TARGET.into(), vec!["hud"]));
}

#[test]
fn hashes_and_built_in_assets_are_no_references() {
    let scratch = project();
    let fields = format!(
        "hash: {}\nlonger: {}00\nmesh: {{fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}}",
        guid(55),
        guid(1)
    );
    scratch.asset("Assets/User.asset", 2, asset_with(&fields));
    assert_eq!(open(&scratch).reference_count(), 0);
}
