//! A dead reference in a material matters only if the shader has that slot.

use butai_project::Severity::{self, Error, Note, Warning};
use butai_testkit::Scratch;
use butai_testkit::yaml::{external, file, object};

use super::{check, declaring, since};
use crate::open;

const STANDARD: &str = "{fileID: 46, guid: 0000000000000000f000000000000000, type: 0}";
const UNLIT: &str = "{fileID: 10752, guid: 0000000000000000f000000000000000, type: 0}";

/// A material whose `_BumpMap` and `_MainTex` both have a texture that is nowhere.
fn material(shader: &str, parent: &str) -> String {
    let texture = external(5, 2800000);
    let slot = |name| format!("  - {name}:\n      m_Texture: {texture}\n      m_Offset: {{x: 0, y: 0}}\n");
    let slots = ["_BumpMap", "_MainTex"].map(slot).concat();
    let fields =
        format!("m_Name: Wood\nm_Shader: {shader}\nm_Parent: {parent}\nm_SavedProperties:\n  m_TexEnvs:\n{slots}");
    file(&[object(21, "Material", 2100000, fields.trim_end())])
}

fn severities(scratch: &Scratch, content: String) -> Vec<Severity> {
    scratch.asset("Assets/Wood.mat", 1, content);
    let findings = open(scratch).check().findings.into_iter();
    findings.filter(|found| found.path() == "Assets/Wood.mat").map(|found| found.severity()).collect()
}

#[test]
fn each_sort_of_shader_says_which_slots_count() {
    let scratch = declaring(&["com.unity.render-pipelines.universal"]);
    scratch.asset("Assets/Gone.png", 5, "");
    std::fs::remove_file(scratch.path("Assets/Gone.png")).unwrap();
    scratch.asset("Assets/Bumpy.shader", 2, "Shader \"A\" { Properties { _BumpMap (\"\", 2D) = \"bump\" {} } }");
    let graph = r#"{"m_DefaultReferenceName": "_BumpMap", "m_OverrideReferenceName": "_MainTex"}"#;
    scratch.asset("Assets/Flat.shadergraph", 3, graph);
    scratch.asset("Assets/Damaged.shader", 4, "Shader \"A\" { Properties {");
    let universal_unlit = "{fileID: 4800000, guid: 650dd9526735d5b46b79224bc6e94025, type: 3}";
    for (shader, expected) in [
        (STANDARD, [Error, Error]),
        (UNLIT, [Note, Error]),
        (universal_unlit, [Note, Error]),
        (&external(2, 4800000), [Error, Note]),
        (&external(3, -6465566751694194690), [Note, Error]),
        (&external(4, 4800000), [Error, Error]),
        ("{fileID: 0}", [Error, Error]),
    ] {
        assert_eq!(severities(&scratch, material(shader, "{fileID: 0}")), expected, "{shader}");
    }
}

#[test]
fn a_variant_has_the_shader_of_its_parent() {
    let scratch = declaring(&[]);
    scratch.asset("Assets/Base.mat", 2, material(UNLIT, "{fileID: 0}"));
    assert_eq!(severities(&scratch, material(STANDARD, &external(2, 2100000))), [Note, Error]);
    scratch.write("Assets/Base.mat", material(UNLIT, &external(1, 2100000)));
    assert_eq!(severities(&scratch, material(UNLIT, &external(2, 2100000))), [Error, Error]);
}

#[test]
fn an_unused_slot_hides_no_used_one() {
    let scratch = declaring(&["com.unity.ugui"]);
    assert_eq!(severities(&scratch, material(UNLIT, "{fileID: 0}")), [Warning]);
    assert!(check(&scratch).contains("_MainTex"));
}

#[test]
fn a_slot_that_comes_into_use_is_a_new_fault() {
    let scratch = declaring(&[]);
    scratch.asset("Assets/Wood.mat", 1, material(UNLIT, "{fileID: 0}"));
    assert!(check(&scratch).lines().next().unwrap().ends_with("; the material's shader does not have this slot"));
    scratch.commit("Start");
    scratch.write("Assets/Wood.mat", material(STANDARD, "{fileID: 0}"));
    let found = since(&scratch, "HEAD");
    assert!(found.starts_with("error") && found.contains("_BumpMap") && found.lines().count() == 1, "{found}");
}
