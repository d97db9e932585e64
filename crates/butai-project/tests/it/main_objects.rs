//! A move or copy to another name renames the file's main object, where Unity would.

use butai_project::Project;
use butai_testkit::yaml::{self, file, instance, node, object};
use butai_testkit::{Scratch, media};

use crate::options;

fn named(class_id: u32, class: &str, id: i64, name: &str) -> String {
    object(class_id, class, id, &format!("m_Name: {name}"))
}

/// What `Assets/Old.EXTENSION` holds once it is `Assets/NEW`, and how many warnings there were. Its copy must agree.
fn after(extension: &str, content: impl AsRef<[u8]>, importer: &str, new: &str) -> (String, usize) {
    let [moved, copied] = [false, true].map(|is_copy| {
        let (scratch, from, to) = (Scratch::unity(), format!("Assets/Old.{extension}"), format!("Assets/{new}"));
        scratch.asset(
            "Assets/Base.prefab",
            2,
            file(&[node(20, "Part", 11, &[], &[]), node(10, "Base", 0, &[21], &[])]),
        );
        scratch.write(&from, &content);
        scratch.write(&format!("{from}.meta"), yaml::meta(1) + importer);
        let project = Project::open_to_write(scratch.root(), options(&scratch)).unwrap();
        let asset = project.find(&from).unwrap();
        let plan = if is_copy { asset.plan_copy(&to) } else { asset.plan_move(&to) }.unwrap();
        plan.carry_out().unwrap();
        assert!(!is_copy || std::fs::read(scratch.path(&from)).unwrap() == content.as_ref());
        let warnings = plan.warnings().iter().filter(|warning| warning.cause().contains("main object")).count();
        (String::from_utf8_lossy(&std::fs::read(scratch.path(&to)).unwrap()).into_owned(), warnings)
    });
    assert_eq!(moved, copied);
    moved
}

#[test]
fn only_the_main_object_of_a_native_asset_is_renamed() {
    let native = |id| format!("NativeFormatImporter:\n  mainObjectFileID: {id}\n");
    for (extension, other, main, importer) in [
        ("mat", named(114, "MonoBehaviour", 11400000, "Old"), (21, "Material", 7), String::new()),
        ("controller", named(1102, "AnimatorState", 5, "Old"), (91, "AnimatorController", 9100000), native(0)),
        ("asset", named(21, "Material", 2100000, "Old"), (114, "MonoBehaviour", 11400000), String::new()),
        ("asset", named(114, "MonoBehaviour", 11400000, "Old"), (43, "Mesh", -5), native(-5)),
        ("preset", String::new(), (181963792, "Preset", 2655988077585873504), String::new()),
        ("later", String::new(), (114, "MonoBehaviour", 11400000), native(11400000)),
    ] {
        let with = |name| file(&[other.clone(), named(main.0, main.1, main.2, name)]);
        assert_eq!(after(extension, with("Old"), &importer, &format!("New.v2.{extension}")), (with("New.v2"), 0));
    }
}

#[test]
fn a_name_is_quoted_as_it_must_be_and_line_ends_stay() {
    let with = |name| file(&[named(21, "Material", 2100000, name)]).replace('\n', "\r\n");
    assert_eq!(after("mat", with("Unlike"), "", "[New].mat").0, with("'[New]'"));
    assert_eq!(after("mat", with(""), "", "木.mat").0, with("\"\\u6728\""));
}

#[test]
fn a_prefabs_root_is_renamed_and_a_variants_by_an_override() {
    let prefab = |name| file(&[node(20, "Old", 11, &[], &[]), node(10, name, 0, &[21], &[])]);
    assert_eq!(after("prefab", prefab("Old"), "", "New.prefab"), (prefab("New"), 0));
    let variant = |source, overrides: &[_]| file(&[instance(5, source, 0, overrides, "")]);
    let both = |name| variant(2, &[(10, "m_Name", name), (20, "m_Name", "Old")]);
    assert_eq!(after("prefab", both("Old"), "", "New.prefab"), (both("New"), 0));
    assert_eq!(after("prefab", variant(2, &[]), "", "New.prefab").0, variant(2, &[(10, "m_Name", "New")]));

    let of_absent = |name| variant(9, &[(10, "m_Name", name), (20, "m_Name", "Part")]);
    assert_eq!(after("prefab", of_absent("Old"), "", "New.prefab"), (of_absent("New"), 0));
    assert_eq!(after("prefab", of_absent("Other"), "", "New.prefab"), (of_absent("Other"), 1));
}

#[test]
fn other_files_stay_as_they_are() {
    let material = file(&[named(21, "Material", 2100000, "Old")]);
    for (extension, content, new) in [
        ("unity", file(&[node(10, "Old", 0, &[], &[])]), "New.unity"),
        ("spriteatlasv2", file(&[named(612988286, "SpriteAtlasAsset", 1, "")]), "New.spriteatlasv2"),
        ("vfx", file(&[named(2058629511, "VisualEffectResource", 1, "Old")]), "New.vfx"),
        ("mat", "m_Name: Old".into(), "New.mat"),
        ("mat", material.clone(), "New.txt"),
        ("mat", material.clone(), "StreamingAssets/New.mat"),
        ("mat", material.replace("Old", "Unlike"), "Elsewhere/Old.mat"),
    ] {
        assert_eq!(after(extension, &content, "", new), (content, 0), "{new}");
    }
}

#[test]
fn a_name_that_cannot_be_set_is_warned_of() {
    let unclear = file(&[named(114, "MonoBehaviour", 1, "A"), named(114, "MonoBehaviour", 2, "B")]);
    assert_eq!(after("asset", &unclear, "", "New.asset"), (unclear, 1));
    assert_eq!(after("asset", media::unity_binary(&[]), "", "New.asset").1, 1);
}

#[test]
fn a_file_gets_its_name_when_it_leaves_streaming_assets() {
    let scratch = Scratch::unity();
    scratch.asset("Assets/StreamingAssets/New.mat", 1, file(&[named(21, "Material", 2100000, "Old")]));
    let project = butai_project::Project::open_to_write(scratch.root(), crate::options(&scratch)).unwrap();
    project.find("Assets/StreamingAssets/New.mat").unwrap().plan_move("Assets").unwrap().carry_out().unwrap();
    assert!(scratch.read("Assets/New.mat").contains("m_Name: New\n"));
}
