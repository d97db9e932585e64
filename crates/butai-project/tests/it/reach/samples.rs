//! The samples of packages, which Unity ignores until they are imported.

use butai_testkit::Scratch;
use butai_testkit::yaml::external;

use super::{data, packed, removal, shipping, sorted_unused};

const KIT: &str = "Packages/com.example.kit";

fn with_package(folder: &str, sample: &str) -> Scratch {
    let scratch = shipping("");
    let manifest =
        format!(r#"{{"name": "com.example.kit", "samples": [{{"path": "{sample}"}}, {{"path": "../.."}}]}}"#);
    scratch.asset(&format!("{folder}/package.json"), 10, manifest);
    scratch.asset(&format!("{folder}/Knob.png"), 11, "x");
    scratch.asset(&format!("{folder}/Spare.png"), 12, "x");
    scratch
}

#[test]
fn what_a_sample_uses_is_not_removed() {
    // A sample need not be listed yet, nor lie in `Samples~`.
    for (listed, folder) in
        [("Samples~/Demo", "Samples~/Demo"), ("Gone", "Samples~/New"), ("Examples~/A", "Examples~/A")]
    {
        let scratch = with_package(KIT, listed);
        scratch.asset(&format!("{KIT}/{folder}/Demo.unity"), 20, data(&format!("knob: {}", external(11, 1))));
        assert_eq!(removal(&scratch, &format!("{KIT}/Knob.png")).0, [format!("{KIT}/{folder}/Demo.unity:5")]);
        assert_eq!(removal(&scratch, &format!("{KIT}/Spare.png")), (vec![], vec![]));
    }
}

#[test]
fn a_sample_uses_assemblies_by_name_and_includes_by_path() {
    let scratch = with_package(KIT, "Samples~/Demo");
    scratch.asset(&format!("{KIT}/Kit.asmdef"), 13, r#"{"name": "Kit"}"#);
    scratch.asset(&format!("{KIT}/Light.hlsl"), 14, "");
    scratch.write(&format!("{KIT}/Samples~/Demo/Demo.asmdef"), r#"{"name": "Demo", "references": ["Kit"]}"#);
    scratch.write(&format!("{KIT}/Samples~/Demo/Glow.shader"), format!("\n#include \"{KIT}/Light.hlsl\""));
    assert_eq!(removal(&scratch, &format!("{KIT}/Kit.asmdef")).0, [format!("{KIT}/Samples~/Demo/Demo.asmdef:1")]);
    assert_eq!(removal(&scratch, &format!("{KIT}/Light.hlsl")).0, [format!("{KIT}/Samples~/Demo/Glow.shader:2")]);
}

#[test]
fn an_imported_copy_is_not_used_by_its_original() {
    let scratch = with_package(KIT, "Samples~/Demo");
    scratch.asset(&format!("{KIT}/Samples~/Demo/Demo.unity"), 20, data(&format!("own: {}", external(21, 1))));
    scratch.asset(&format!("{KIT}/Samples~/Demo/Own.png"), 21, "x");
    scratch.asset("Assets/Samples/Own.png", 21, "x");
    assert_eq!(removal(&scratch, "Assets/Samples/Own.png"), (vec![], vec![]));
    assert_eq!(sorted_unused(&scratch), ["Own.png"]);
}

#[test]
fn a_package_in_assets_keeps_its_samples_and_what_they_use_out_of_the_packs() {
    for folder in ["Samples~", "Samples"] {
        let scratch = with_package("Assets/Kit", "Samples~/Demo");
        let demo = format!("Assets/Kit/{folder}/Demo/Demo.unity");
        scratch.asset(&demo, 20, data(&format!("knob: {}", external(11, 1))));
        assert_eq!(sorted_unused(&scratch), ["Spare.png"]);
        assert_eq!(packed(&scratch).0, ["Main.unity"]);
        assert_eq!(removal(&scratch, "Assets/Kit").0.len(), 0);
        scratch.write(&demo, "version https://git-lfs.github.com/spec/v1\n");
        assert!(sorted_unused(&scratch).iter().all(|line| line.contains('?')));
    }
}
