//! Addressables groups that are left out of the build.

use butai_runtime::{Packs, Source};
use butai_testkit::Scratch;
use butai_testkit::yaml::{external, guid, meta};

use super::{data, packed, removal, shipping, sorted_unused};
use crate::packing::output;

/// Writes a group with these entries and own fields, and a schema for each of `schemas`.
fn group(scratch: &Scratch, name: &str, number: u32, entries: &[u32], fields: &str, schemas: &[&str]) {
    let entry =
        |&entry| format!("- m_GUID: {}\n  m_Address: a{entry}\n  m_SerializedLabels:\n  - b{entry}\n", guid(entry));
    let mut text = format!(
        "{fields}m_SerializeEntries:\n{}m_SchemaSet:\n  m_Schemas:",
        String::from_iter(entries.iter().map(entry))
    );
    for (number, schema) in (number + 1..).zip(schemas) {
        scratch.asset(&format!("Assets/Groups/{name}{number}.asset"), number, data(schema));
        text += &format!("\n  - {}", external(number, 11400000));
    }
    scratch.asset(&format!("Assets/Groups/{name}.asset"), number, data(&text));
}

const OFF: &str = "m_IncludeInBuild: 0";
const ON: &str = "m_IncludeInBuild: 1";

#[test]
fn the_flag_counts_where_the_version_of_addressables_keeps_it() {
    let cases: [(&str, &[&str], bool); 9] = [
        ("", &["m_StaticContent: 0", OFF], false),
        ("", &["m_includeInBuild: 0"], false),
        ("", &[ON], true),
        ("", &[], true),
        ("m_IncludeInBuild: 0\nm_IncludeInBuildMigrated: 1\n", &[ON], false),
        ("m_IncludeInBuild: 1\nm_IncludeInBuildMigrated: 1\n", &[OFF], true),
        ("m_IncludeInBuild: 1\nm_IncludeInBuildMigrated: 0\n", &[OFF], false),
        ("", &["m_SchemaIsEnabled: 0\nm_IncludeInBuild: 0", ON], true),
        ("", &["m_SchemaIsEnabled: 0\nm_IncludeInBuild: 1"], false),
    ];
    for (fields, schemas, ships) in cases {
        let scratch = shipping("");
        scratch.asset("Assets/Next.png", 3, "x");
        group(&scratch, "Later", 100, &[3], fields, schemas);
        assert_eq!(packed(&scratch).0.contains(&"Next.png".into()), ships, "{fields} {schemas:?}");
        let guess = "Next.png? its group Assets/Groups/Later.asset is left out of the build";
        assert_eq!(sorted_unused(&scratch), Vec::from_iter((!ships).then_some(guess)));
        assert_eq!(removal(&scratch, "Assets/Next.png").0.len(), 1);
    }
}

#[test]
fn the_nearest_entry_decides_although_the_settings_reach_every_group() {
    let scratch = shipping("");
    scratch.write(
        "ProjectSettings/Addressables.asset",
        data(&format!("groups:\n- {}\n- {}", external(100, 1), external(200, 1))),
    );
    for (number, name) in (10..).zip(["Now/A", "Now/B", "Later/C", "Later/D", "Both"]) {
        scratch.asset(&format!("Assets/{name}.png"), number, "x");
    }
    scratch.write("Assets/Now.meta", meta(20));
    scratch.write("Assets/Later.meta", meta(21));
    group(&scratch, "Now", 100, &[20, 13, 14], "", &[ON]);
    group(&scratch, "Later", 200, &[21, 11, 14], "", &[OFF]);
    let pictures: Vec<_> = packed(&scratch).0.into_iter().filter(|name| name.ends_with(".png")).collect();
    assert_eq!(pictures, ["A.png", "Both.png", "D.png"]);
}

#[test]
fn a_reference_takes_the_file_along_without_its_names_and_a_key_does_not() {
    let scratch = shipping(&format!("sprite: {}\nnext:\n  m_AssetGUID: {}", external(3, 1), guid(4)));
    scratch.asset("Assets/Used.png", 3, "x");
    scratch.asset("Assets/Keyed.png", 4, "x");
    group(&scratch, "Later", 100, &[3, 4], "", &[OFF]);
    let (names, warnings) = packed(&scratch);
    assert_eq!(names, ["Main.unity", "Used.png"]);
    let warning = "it loads Assets/Keyed.png, whose group Assets/Groups/Later.asset is left out of the build";
    assert_eq!(warnings, [format!("Assets/Main.unity: {warning}")]);
    let packs = Packs::open(output(&scratch)).unwrap();
    let used = packs.catalog().find("Assets/Used.png").unwrap();
    assert_eq!((used.address(), used.labels().count()), (None, 0));
}
