//! What overrides do to values, arrays and managed references.

use butai_scene::{ObjectId, Reference};
use butai_testkit::yaml::{self, external, instance, node, script};
use butai_unity::SkipReason::{OtherShape, OtherSource, PastTheEnd, TargetGone};
use butai_unity::{Resolved, SkipReason};

use crate::outline::{property, skipped, value};
use crate::sources::{Files, asset};

const SCRIPT: &str = "A:MonoBehaviour";

fn prefab(fields: &str) -> Files {
    Files::default().prefab(1, &[script(12, 10, 90, fields), node(10, "A", 0, &[], &[12])])
}

/// A script with `fields`, under overrides of it. The value of the nth stands on line 10 + 4n.
fn overridden(fields: &str, changes: &[(&str, &str)]) -> Resolved {
    let changes: Vec<_> = changes.iter().map(|&(path, value)| (12, path, value)).collect();
    prefab(fields).scene(&[instance(5, 1, 0, &changes, "")])
}

#[track_caller]
fn check(fields: &str, changes: &[(&str, &str)], expected: &str, skips: &[SkipReason]) {
    let scene = overridden(fields, changes);
    assert_eq!(value(&scene, SCRIPT, "a"), expected);
    assert_eq!(skipped(&scene).into_iter().map(|(_, reason)| reason).collect::<Vec<_>>(), skips);
}

#[test]
fn each_value_knows_the_line_that_set_it() {
    let scene = overridden(
        "size: {x: 1, y: 2}\nskin: {fileID: 0}\nlist:\n- one\n- two",
        &[("size.y", "5"), ("skin", &external(7, 21)), ("list.Array.size", "3"), ("list.Array.data[0]", "uno")],
    );
    for (path, origin, is_override) in [
        ("size.x", "P1.prefab:8", false),
        ("size.y", "Main.unity:10", true),
        ("skin", "Main.unity:15", true),
        ("list[0]", "Main.unity:22", true),
        ("list[1]", "P1.prefab:12", false),
        ("list[2]", "Main.unity:18", true),
    ] {
        let found = property(&scene, SCRIPT, path).origin();
        assert_eq!((&*found.to_string(), found.is_override()), (origin, is_override), "{path}");
    }
    assert_eq!(property(&scene, SCRIPT, "skin").reference(), Some(Reference::Asset(asset(7), ObjectId(21))));
}

#[test]
fn values_are_set_cleared_and_added_and_the_last_wins() {
    check("a: 1", &[("a", "2"), ("a", "-0")], "-0", &[]);
    check("a: text", &[("a", "")], "", &[]);
    check("a: {fileID: 11}", &[("a", "")], "Null", &[]);
    check("b: 1", &[("a.x", "1"), ("a.y", "2")], "{x: 1, y: 2}", &[]);
    check("a: ", &[("a.x", "1")], "{x: 1}", &[]);
    check(
        "a:\n  <Is On>k__BackingField: 0",
        &[("'a.<Is On>k__BackingField'", "1")],
        "{<Is On>k__BackingField: 1}",
        &[],
    );
}

#[test]
fn an_override_of_another_shape_changes_nothing() {
    check("a: 1", &[("a.x", "2"), ("a", "{fileID: 3}"), ("a.Array.size", "2")], "1", &[OtherShape; 3]);
    check("a: {x: 1}", &[("a", "2"), ("a.Array.data[0]", "2")], "{x: 1}", &[OtherShape; 2]);
    check("a: {fileID: 0}", &[("a", "2"), ("m_GameObject", "{fileID: 3}")], "Null", &[OtherShape; 2]);
    check("a: []", &[("a.Array.size", "-1")], "[]", &[OtherShape]);
}

#[test]
fn only_a_size_grows_an_array() {
    let two = "a:\n- {x: 1, y: 2}\n- {x: 3, y: 4}";
    let grown = "[{x: 1, y: 2}, {x: 3, y: 4}, {x: 9, y: 0}]";
    check(two, &[("a.Array.size", "3"), ("a.Array.data[2].x", "9")], grown, &[]);
    check(two, &[("a.Array.data[2].x", "9"), ("a.Array.size", "3")], grown, &[]);
    check(two, &[("a.Array.size", "1"), ("a.Array.data[1].x", "9")], "[{x: 1, y: 2}]", &[PastTheEnd]);
    check("a: []", &[("a.Array.data[0]", "9")], "[]", &[PastTheEnd]);
    let nested =
        [("a.Array.size", "1"), ("a.Array.data[0].b.Array.size", "1"), ("a.Array.data[0].b.Array.data[0]", "z")];
    check("a: []", &nested, "[{b: [z]}]", &[]);
    let absent = overridden("b: 1", &[("a.Array.data[0]", "9")]);
    assert!(absent.find(SCRIPT).unwrap().object().properties().field("a").is_none());
}

#[test]
fn new_elements_are_zeroed() {
    let row = "a:\n- n: -2.5\n  name: Oak\n  to: {fileID: 11}\n  list:\n  - 1\n  hex: 01000000";
    let scene = overridden(row, &[("a.Array.size", "2")]);
    assert_eq!(value(&scene, SCRIPT, "a[1]"), "{n: 0, name: , to: Null, list: [], hex: }");
    check(VERSION_2, &[("a.Array.size", "2")], "[{rid: 7}, {rid: -2}]", &[]);
    check("a:\n- id: 7", &[("a.Array.size", "2")], "[{id: 7}, {id: 0}]", &[]);
}

#[test]
fn an_empty_element_among_references_is_null() {
    let changes = [("a.Array.size", "3"), ("a.Array.data[0]", &external(7, 21)), ("a.Array.data[1]", "")];
    check("a: []", &changes, &format!("[Asset({}, ObjectId(21)), Null, Null]", yaml::guid(7)), &[]);
}

#[test]
fn hex_arrays_are_indexed_and_resized() {
    check("a: 0300000007000000", &[("a.Array.data[1]", "-2")], "03000000feffffff", &[]);
    check("a: 03000000", &[("a.Array.size", "3"), ("a.Array.data[2]", "258")], "030000000000000002010000", &[]);
    check("a: ", &[("a.Array.size", "1"), ("a.Array.data[0]", "5")], "05000000", &[]);
    check("a: 03000000", &[("a.Array.data[1]", "1"), ("a.Array.data[0]", "x")], "03000000", &[PastTheEnd, OtherShape]);
    check("a: 010001", &[("a.Array.size", "4"), ("a.Array.data[1]", "1")], "01010100", &[]);
    check("a: 01010001", &[("a.Array.data[2]", "1")], "01010101", &[]);
    check("a: 010001", &[("a.Array.size", "1"), ("a", "海"), ("a.Array.data[0]", "1")], "海", &[OtherShape]);
}

#[test]
fn stale_overrides_are_kept_with_their_line_and_reason() {
    let text = instance(5, 1, 0, &[(99, "a", "2"), (0, "a", "3"), (12, "a", "4")], "");
    let (head, tail) = text.rsplit_once(&external(1, 12)).unwrap();
    let scene = prefab("a: 1").scene(&[format!("{head}{}{tail}", external(2, 12))]);
    let found: Vec<_> = scene.skipped().iter().map(|it| (it.change.line(), it.change.value(), it.reason)).collect();
    assert_eq!(found, [(8, "2", TargetGone), (12, "3", TargetGone), (16, "4", OtherSource)]);
    assert_eq!((&*value(&scene, SCRIPT, "a"), scene.warnings().len()), ("1", 0));
}

const VERSION_2: &str = "a:\n- rid: 7\nreferences:\n  version: 2\n  RefIds:
  - rid: -2\n    type: {class: , ns: , asm: }\n    data: 
  - rid: 7\n    type: {class: Fade, ns: Fx, asm: Game}\n    data:\n      speed: 1";
const VERSION_1: &str = "a:\n- id: 10\nreferences:\n  version: 1
  0000000A:\n    type: {class: Fade, ns: Fx, asm: Game}\n    data:\n      speed: 1";

/// The class and data of each managed object that `a` lists.
fn managed(fields: &str, changes: &[(&str, &str)]) -> Vec<String> {
    let scene = overridden(fields, changes);
    assert_eq!(skipped(&scene), []);
    let table = property(&scene, SCRIPT, "references");
    let describe = |item: butai_scene::Property<'_>| {
        let id = item.children().next().unwrap().text().unwrap();
        let row = match table.field("RefIds") {
            Some(rows) => rows.children().find(|row| row.field("rid").unwrap().text() == Some(id)),
            None => table.field(&format!("{:08X}", id.parse::<u32>().unwrap())),
        };
        format!("{:?} {:?}", row.unwrap().get("type.class").unwrap(), row.unwrap().get("data").unwrap())
            .replace('"', "")
    };
    property(&scene, SCRIPT, "a").children().map(describe).collect()
}

#[test]
fn managed_objects_are_reached_by_id_or_through_their_field() {
    for (fields, by_id) in [(VERSION_2, "managedReferences[7].speed"), (VERSION_1, "managedReferences[10].speed")] {
        assert_eq!(managed(fields, &[(by_id, "2")]), ["Fade {speed: 2}"]);
        assert_eq!(managed(fields, &[("a.Array.data[0].speed", "3")]), ["Fade {speed: 3}"]);
    }
    check(VERSION_2, &[("managedReferences[8].speed", "2")], "[{rid: 7}]", &[TargetGone]);
    check(VERSION_2, &[("a.Array.data[0]", "-2"), ("a.Array.data[0].speed", "2")], "[{rid: -2}]", &[TargetGone]);
}

#[test]
fn managed_objects_are_declared_in_either_style() {
    let by_id = [
        ("managedReferences[-2]", ""),
        ("managedReferences[8]", "Game Fx.Tint"),
        ("managedReferences[8].hue", "5"),
        ("a.Array.size", "2"),
        ("a.Array.data[1]", "8"),
    ];
    assert_eq!(managed(VERSION_2, &by_id), ["Fade {speed: 1}", "Tint {hue: 5}"]);
    assert_eq!(
        managed("a: []", &[by_id[1], by_id[2], ("a.Array.size", "1"), ("a.Array.data[0]", "8")]),
        ["Tint {hue: 5}"]
    );

    let inline = [
        ("a.Array.size", "3"),
        ("a.Array.data[1]", "Game Fx.Tint"),
        ("a.Array.data[2]", "Game Fx.Spin"),
        ("a.Array.data[1].hue", "5"),
    ];
    for fields in [VERSION_1, VERSION_2] {
        assert_eq!(managed(fields, &inline), ["Fade {speed: 1}", "Tint {hue: 5}", "Spin "]);
        assert_eq!(managed(fields, &[("a.Array.data[0]", "Game Fx.Fade")]), ["Fade {speed: 1}"]);
        assert_eq!(managed(fields, &[("a.Array.data[0]", "Game Fx.Spin")]), ["Spin "]);
    }
    let first = [("a.Array.size", "1"), ("a.Array.data[0]", "Game Fx.Tint"), ("a.Array.data[0].hue", "5")];
    assert_eq!(managed("a: []", &first), ["Tint {hue: 5}"]);
}

#[test]
fn a_stale_declaration_adds_no_object() {
    let scene = overridden(VERSION_2, &[("a.Array.data[1]", "Game Fx.Tint"), ("a.Array.data[1].hue", "5")]);
    assert_eq!((scene.skipped().len(), property(&scene, SCRIPT, "references.RefIds").children().count()), (2, 2));
}

#[test]
fn a_script_may_call_a_field_of_its_own_references() {
    let scene = overridden("references:\n  head: 1\na: {id: 1}", &[("references.head", "2"), ("a.id", "3")]);
    assert_eq!(value(&scene, SCRIPT, "references"), "{head: 2}");
    assert_eq!(value(&scene, SCRIPT, "a"), "{id: 3}");
}
