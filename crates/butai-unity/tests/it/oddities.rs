//! One small file for each quirk of the format, with the right values in `expected.json`.

use std::fs;
use std::path::{Path, PathBuf};

use butai_scene::ObjectId;
use butai_unity::{Document, Field, ReadErrorKind, claimed_guids};
use serde_json::Value;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/oddities")
}

/// Those of the files that can be read.
pub fn documents() -> Vec<Document> {
    let files = butai_testkit::files_under(&folder());
    files.iter().filter_map(|file| Document::parse(fs::read(file).unwrap()).ok()).collect()
}

fn step<'a>(field: Field<'a>, step: &Value) -> Option<Field<'a>> {
    let position = |value: &Value| value.as_u64().unwrap() as usize;
    match step {
        Value::String(key) => field.field(key),
        Value::Number(_) => field.children().nth(position(step)).filter(|item| item.key().is_none()),
        _ => field.children().filter(|it| it.key().as_deref() == step["key"].as_str()).nth(position(&step["nth"])),
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[test]
fn every_expectation_holds() {
    let expected: Value = serde_json::from_slice(&fs::read(folder().join("expected.json")).unwrap()).unwrap();
    let files = expected["files"].as_object().unwrap();
    assert_eq!(files.len(), 25);
    for (name, expected) in files {
        let bytes = fs::read(folder().join(name)).unwrap();
        if expected["guids"].is_array() {
            let claimed = claimed_guids(&bytes).into_iter().map(|(guid, _)| Value::from(guid.to_string()));
            assert_eq!(claimed.collect::<Value>(), expected["guids"], "{name}");
        }
        let parsed = Document::parse(bytes.clone());
        let status = match parsed.as_ref().map_err(|error| error.kind()) {
            Ok(_) => "text",
            Err(ReadErrorKind::Conflict) => "conflict",
            Err(ReadErrorKind::LfsPointer) => "lfs-pointer",
            Err(ReadErrorKind::Binary) => "binary",
            Err(ReadErrorKind::NotYaml) => "not-yaml",
            Err(_) => panic!("{name}: {parsed:?}"),
        };
        assert_eq!(status, expected["status"], "{name}");
        let Ok(document) = parsed else { continue };
        document.validate().expect(name);
        assert_eq!(document.bytes(), bytes, "{name}");
        let stripped = document.objects().filter(|it| it.is_stripped()).map(|it| it.id().to_string());
        assert!(stripped.eq(list(&expected["stripped"]).map(|id| id.as_str().unwrap())), "{name}");
        for value in list(&expected["values"]) {
            let id = ObjectId(value["fileID"].as_str().map_or(0, |id| id.parse().unwrap()));
            let tree = document.object(id).expect(name).parse().unwrap();
            let found = list(&value["path"]).try_fold(tree.root(), step).and_then(Field::text);
            assert_eq!(found.as_deref(), value["value"].as_str(), "{name}: {}", value["path"]);
        }
    }
}
