//! `butai dump`

use std::path::Path;

use butai_testkit::{Scratch, yaml};
use insta::assert_snapshot;
use serde_json::Value;

use crate::run::butai;

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn step<'v>(value: &'v Value, step: &Value) -> &'v Value {
    match step {
        Value::String(key) => &value[key],
        Value::Number(index) => &value[index.as_u64().unwrap() as usize],
        _ if step["nth"] == 0 => &value[step["key"].as_str().unwrap()],
        _ => &value[format!("{}#{}", step["key"].as_str().unwrap(), step["nth"])],
    }
}

#[test]
fn every_oddity_has_its_expected_values() {
    let scratch = Scratch::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../butai-unity/tests/oddities"));
    let expected: Value = serde_json::from_str(&scratch.read("expected.json")).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert_eq!(files.len(), 25);
    for (name, expected) in files {
        let dump = butai(&scratch, &["dump", "--json", name]).ok().json();
        assert_eq!(dump["status"], expected["status"], "{name}");
        let stripped = list(&dump["objects"]).filter(|it| it["stripped"] == true).map(|it| &it["id"]);
        assert!(stripped.eq(list(&expected["stripped"])), "{name}");
        assert!(expected["guids"].is_null() || expected["guids"] == dump["guids"], "{name}");
        for value in list(&expected["values"]) {
            let object = list(&dump["objects"]).find(|it| it["id"] == value["fileID"]).expect(name);
            assert_eq!(
                list(&value["path"]).fold(&object["fields"], step),
                &value["value"],
                "{name}: {}",
                value["path"]
            );
        }
    }
}

#[test]
fn values_keep_their_spelling_and_lose_their_folds() {
    let scratch = Scratch::empty();
    let fields = "tiny: 0.000000001\nzero: -0\nname: two\n  lines\ntext: 'a\n\n  b'\nto: {fileID: 1,\n  type: 2}\nrows:\n- \"\\e[31m\"";
    scratch.write("Folder/A.asset", yaml::file(&[yaml::object(114, "MonoBehaviour", 1, fields)]));
    assert_snapshot!(butai(&scratch, &["dump", "Folder\\A.asset"]), @r"
    MonoBehaviour &1  line 3
      tiny: 0.000000001
      zero: -0
      name: two lines
      text: a\nb
      to: {fileID: 1, type: 2}
      rows:
        [0]: \u{1b}[31m
    ");
}

#[test]
fn what_cannot_be_dumped() {
    let scratch = Scratch::empty();
    scratch.write("Folder/Cut.asset", yaml::file(&[yaml::object(114, "MonoBehaviour", 1, "to: {fileID: 1,")]));
    assert_snapshot!(butai(&scratch, &["dump", "Folder/Cut.asset"]), @"
    [stderr]
    error: Folder/Cut.asset:5: expected `,` or `}`
     hint: mend that line, or restore the file from version control
    [exit 2]
    ");
    assert_snapshot!(butai(&scratch, &["dump", "Folder"]), @"
    [stderr]
    error: Folder: this is a folder
     hint: name a file
    [exit 2]
    ");
    assert_eq!(butai(&scratch, &["dump", "Absent.asset"]).status, 2);
}

#[test]
fn json_spells_out_what_would_steer_a_terminal() {
    let scratch = Scratch::empty();
    scratch.write("a.prefab", "--- !u!1 &1\nGameObject:\n  m_Name: \"\\x9B\\u202E\\u821F\"\n");
    let run = butai(&scratch, &["dump", "--json", "a.prefab"]).ok();
    assert!(run.stdout.contains(r#""\u009b\u202e舟""#), "{run}");
    assert_eq!(run.json()["objects"][0]["fields"]["m_Name"], "\u{9B}\u{202E}舟");
}
