//! The places where GUIDs hide, and what metas say.

use butai_scene::AssetId;
use butai_unity::MentionKind::{Bare, Guid, Provenance, Reference};
use butai_unity::{Document, MentionKind, claimed_guids, listed_sub_assets, scan_mentions};

const GUID: &str = "0123456789abcdeffedcba9876543210";

fn mentions(text: &str) -> Vec<(String, i64, MentionKind)> {
    let mut found = Vec::new();
    scan_mentions(text.as_bytes(), |it| found.push((it.asset.to_string(), it.object.0, it.kind)));
    found
}

#[test]
fn every_hiding_place_is_found_at_any_alignment() {
    for (text, object, kind) in [
        ("m_Sprite: {fileID: -5, guid: @, type: 3}", -5, Reference),
        ("- target: {fileID: 9223372036854775807,\r\n        guid: @,\r\n        type: 3}", i64::MAX, Reference),
        ("m_CorrespondingSourceObject: {fileID: 4, guid: @, type: 3}", 4, Provenance),
        ("m_PrefabParentObject: {fileID: 4, guid: @, type: 2}", 4, Provenance),
        ("- targetCorrespondingSourceObject: {fileID: 4, guid: @,\n    type: 3}", 4, Provenance),
        // Addressables, and an override of such a string.
        ("  icon:\n    m_AssetGUID: @\n    m_SubObjectName: ", 0, Guid),
        ("  m_SerializeEntries:\n  - m_GUID: @\n    m_Address: hero", 0, Guid),
        ("  - m_GUID: @\n    m_Score: 1", 0, Bare),
        ("      value: GUID:@\n", 0, Bare),
        ("  - enabled: 1\n    path: Assets/Main.unity\n    guid: @\n", 0, Bare),
        (r#""references": ["GUID:@"]"#, 0, Guid),
        (r#"{"GUID": "@"}"#, 0, Bare),
        // Shader graphs.
        (r#""m_SerializedTexture": "{\"texture\":{\"fileID\":28,\"guid\":\"@\",\"type\":3}}""#, 28, Reference),
        (r#"\"{\\\"texture\\\":{\\\"fileID\\\":28,\\\"guid\\\":\\\"@\\\",\\\"type\\\":3}}\""#, 28, Reference),
        (r#""{\n    \"subGraph\": {\n        \"fileID\": -54,\n        \"guid\": \"@\",\n"#, -54, Reference),
        (r#"{\\n        \\\"fileID\\\": -54,\\n        \\\"guid\\\": \\\"@\\\",\\n"#, -54, Reference),
        (r#""m_FunctionSource": "@","#, 0, Bare),
        // UXML and USS.
        (r#"<Style src="project://database/Assets/A%20B.uss?fileID=74&amp;guid=@&amp;type=3#A" />"#, 74, Reference),
        ("url('project://database/Assets/A.png?fileID=28&guid=@&type=3#A');", 28, Reference),
        // Sprite atlases, metas and font assets.
        ("    packables:\n    - {fileID: 102900000, guid: @, type: 3}", 102900000, Reference),
        ("  - first:\n      @: 21300000\n", 0, Bare),
        ("  externalObjects:\n  - first:\n      name: Hull\n    second: {fileID: 21, guid: @, type: 2}", 21, Reference),
        ("  defaultReferences:\n  - skin: {fileID: 21, guid: @, type: 2}", 21, Reference),
        ("  m_SourceFontFileGUID: @", 0, Bare),
        ("    referencedFontAssetGUID: @\n", 0, Bare),
        ("@", 0, Bare),
    ] {
        for (shift, guid) in (0..17).zip([GUID.to_owned(), GUID.to_uppercase()].iter().cycle()) {
            let text = " ".repeat(shift) + &text.replace('@', guid);
            assert_eq!(mentions(&text), [(GUID.into(), object, kind)], "{text}");
            scan_mentions(text.as_bytes(), |it| assert_eq!(text[it.span], **guid));
        }
    }
}

#[test]
fn a_subscene_spells_its_guid_as_four_numbers() {
    let text =
        "  _SceneGUID:\n    Value:\n      x: 1985229328\n      y: 4275878552\n      z: 2309737967\n      w: 19088743\n";
    assert_eq!(mentions(text), [(GUID.into(), 0, Bare)]);
    assert_eq!(mentions(&text.replace('\n', "\r\n")), mentions(text));
    assert_eq!(mentions(&text.replace("743", "7.3")), []);
    assert_eq!(mentions("    Value:\n      x: 0\n      y: 0\n      z: 0\n      w: 0\n"), []);
}

#[test]
fn only_runs_of_exactly_32_digits_count() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let run = |_| {
            let length = random.choice([0, 5, 16, 31, 32, 32, 33, 64]).unwrap();
            let digits: String = (0..length).map(|_| random.digit(16)).collect();
            digits + random.choice(["g", "G", "/", ":", "@", "`", "\n", "é"]).unwrap()
        };
        let text: String = (0..6).map(run).collect();
        let expected: Vec<_> = text.split(|c: char| !c.is_ascii_hexdigit()).filter(|run| run.len() == 32).collect();
        assert_eq!(mentions(&text).iter().map(|it| &*it.0).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_conflicted_meta_claims_both_guids_in_order() {
    let (ours, theirs) = ("f".repeat(32), GUID);
    let meta = format!("\u{feff}guid: {ours}\r\n=======\nguid: '{theirs}'\n>>>>>>> b\nguid: {ours}\n  guid: {:032}", 1);
    assert_eq!(claimed_guids(meta.as_bytes()), [(ours.parse::<AssetId>().unwrap(), 1), (theirs.parse().unwrap(), 3)]);
    assert_eq!(claimed_guids(b"fileFormatVersion: 2\nguid: 12"), []);
}

#[test]
fn sub_assets_come_from_every_table_and_the_freshest_name_wins() {
    let importer = "TextureImporter:\n  fileIDToRecycleName:\n    21300002: Old\n  internalIDToNameTable:
  - first:\n      213: -5\n    second: Stale\n  spriteSheet:\n    sprites:\n    - name: Run\n      internalID: -5
    nameFileIdTable:\n      Jump: 7\n";
    let meta = Document::parse(butai_testkit::yaml::meta(1) + importer).unwrap();
    let listed = listed_sub_assets(&meta).unwrap();
    let rows: Vec<_> = listed.iter().map(|it| (it.id.0, &*it.name, it.class_id)).collect();
    assert_eq!(rows, [(-5, "Run", Some(213)), (7, "Jump", Some(213)), (21300002, "Old", Some(213))]);
}
