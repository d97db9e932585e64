//! Each rule of the merge, on a small made-up file.

use butai_review::merge::{ConflictKind, Options, Side, Versions, merge};
use butai_testkit::yaml::{self, external, file, instance, node, object, script, stub};

use crate::merging::{Open, clean, conflicted, files, keep, swapped};

pub fn asset(fields: &str) -> String {
    file(&[object(114, "MonoBehaviour", 11400000, fields)])
}

#[track_caller]
pub fn merges(base: &str, ours: &str, theirs: &str, expected: &str) {
    assert_eq!(clean(files(&asset(base), &asset(ours), &asset(theirs))), asset(expected));
}

#[track_caller]
pub fn conflicts(base: &str, ours: &str, theirs: &str) -> Open {
    let [base, ours, theirs] = [base, ours, theirs].map(asset);
    conflicted(swapped(files(&base, &ours, &theirs)));
    conflicted(files(&base, &ours, &theirs))
}

pub fn list(key: &str, items: &str) -> String {
    let items: String =
        items.split_whitespace().map(|item| format!("\n- {}", item.replace(',', "\n  ").replace('=', ": "))).collect();
    format!("{key}:{}", if items.is_empty() { " []" } else { &items })
}

/// A root 10 with the children A (20) and B (30), a child Leaf (40) of A, and a script on the root.
fn town(target: i64) -> String {
    let script = script(15, 10, 1, &format!("target: {{fileID: {target}}}\nspeed: 1"));
    file(&[
        node(10, "Root", 0, &[21, 31], &[15]),
        script,
        node(20, "A", 11, &[41], &[]),
        node(30, "B", 11, &[], &[]),
        node(40, "Leaf", 21, &[], &[]),
    ])
}

fn town_without_a() -> String {
    file(&[
        node(10, "Root", 0, &[31], &[15]),
        script(15, 10, 1, "target: {fileID: 0}\nspeed: 1"),
        node(30, "B", 11, &[], &[]),
    ])
}

pub fn overridden(overrides: &[(&str, &str)]) -> String {
    file(&[instance(100, 2, 0, &overrides.iter().map(|&(path, value)| (7, path, value)).collect::<Vec<_>>(), "")])
}

#[test]
fn the_cases_in_merge_rules_hold() {
    let bases = butai_testkit::files_under(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/merge-rules").as_ref());
    let bases: Vec<_> = bases.iter().filter(|path| path.ends_with("base.prefab")).collect();
    for base in &bases {
        println!("{}", base.display());
        let read = |name: &str| std::fs::read_to_string(base.with_file_name(format!("{name}.prefab")));
        let texts = Versions { base: "base", ours: "ours", theirs: "theirs" }.map(|name| read(name).unwrap());
        let files = texts.as_ref().map(String::as_str);
        match read("expected") {
            Ok(expected) => assert_eq!(clean(files), expected),
            Err(_) => assert!(conflicted(files).conflicts.iter().all(|it| it.kind != ConflictKind::File)),
        }
    }
    assert!(bases.len() >= 16);
}

#[test]
fn a_conflict_is_one_line_and_other_changes_stay_outside_it() {
    let open = conflicts("a: 1\nb: 1\nc: 1", "a: 2\nb: 2\nc: 1", "a: 1\nb: 3\nc: 3");
    assert!(open.marked.ends_with("  a: 2\n<<<<<<< ours\n  b: 2\n=======\n  b: 3\n>>>>>>> theirs\n  c: 3\n"));
    assert_eq!(open.names(), ["value MonoBehaviour b"]);
    assert_eq!(
        open.conflicts[0].values.clone().map(Option::unwrap),
        Versions { base: "1", ours: "2", theirs: "3" }.map(String::from)
    );
}

#[test]
fn a_vector_merges_by_part_but_a_rotation_or_reference_does_not() {
    merges("p: {x: 0, y: 0, z: 0}", "p: {x: 1, y: 0, z: 0}", "p: {x: 0, y: 0, z: 2}", "p: {x: 1, y: 0, z: 2}");
    conflicts("q: {x: 0, y: 0, z: 0, w: 1}", "q: {x: 0.6, y: 0, z: 0, w: 0.8}", "q: {x: 0, y: 0.6, z: 0, w: 0.8}");
    let [base, ours, theirs] = [(1, 5), (1, 6), (2, 5)].map(|(asset, id)| format!("r: {}", external(asset, id)));
    conflicts(&base, &ours, &theirs);
    merges(&base, &base.replace("type: 3", "type: 2"), &theirs, &theirs);
}

#[test]
fn rounding_and_derived_fields_do_not_conflict() {
    merges("v: 0.3", "v: 0.30000001", "v: 0.5", "v: 0.5");
    merges("v: 0.3", "v: 0.5", "v: 0.29999998", "v: 0.5");
    merges("p: {x: 0, y: 1}", "p: {x: -0, y: 1}", "p: {x: 0.000001, y: 2}", "p: {x: 0.000001, y: 2}");
    let orders = [1, 2, 3].map(|order| format!("m_RootOrder: {order}"));
    let [base, ours, theirs] = orders.each_ref().map(|order| file(&[object(4, "Transform", 4, order)]));
    assert_eq!(clean(files(&base, &ours, &theirs)), ours);
    // In a script it is a field like any other.
    conflicts(&orders[0], &orders[1], &orders[2]);
    let versions = [1, 2, 3].map(|version| format!("serializedVersion: {version}"));
    let [base, ours, theirs] = versions.each_ref().map(|version| file(&[object(54, "Rigidbody", 4, version)]));
    assert_eq!(clean(files(&base, &ours, &theirs)), theirs);
    conflicts(&versions[0], &versions[1], &versions[2]);
    let [base, ours, theirs] = versions.map(|version| format!("save:\n  {version}\n  slot: 1"));
    conflicts(&base, &ours, &theirs);
    conflicts("bias: 0.00001", "bias: 0.00002", "bias: 0.00003");
    conflicts("bundleVersion: 1.1", "bundleVersion: 1.10", "bundleVersion: 1.2");
    conflicts("seed: 16777216", "seed: 16777217", "seed: 16777218");
}

#[test]
fn quoting_and_wrapping_are_no_change() {
    merges("t: one two\nn: 1", "t: 'one\n  two'\nn: 2", "t: three\nn: 1", "t: three\nn: 2");
}

#[test]
fn our_line_endings_and_byte_order_mark_stay() {
    let windows = |text: &str| format!("\u{FEFF}{}", asset(text).replace('\n', "\r\n"));
    let (base, theirs) = (asset("a: 1\nl: []"), asset("a: 1\nl:\n- x\nb: 3"));
    assert_eq!(clean(files(&base, &windows("a: 2\nl: []"), &theirs)), windows("a: 2\nl:\n- x\nb: 3"));
    assert_eq!(clean(files(&base, &asset("a: 2\nl: []"), &windows("a: 1\nl:\n- x"))), asset("a: 2\nl:\n- x"));
    let open = conflicted(files(&base, &windows("a: 2\nl: []"), &asset("a: 3\nl: []")));
    assert!(!open.marked.replace("\r\n", "").contains('\n'));

    let mixed = asset("a: 2\nb: 1\nc: 1").replace("a: 2\n", "a: 2\r\n");
    assert_eq!(
        clean(files(&asset("a: 1\nb: 1\nc: 1"), &mixed, &asset("a: 1\nb: 1\nc: 3"))),
        mixed.replace("c: 1", "c: 3")
    );
}

#[test]
fn a_removed_field_conflicts_with_its_edit() {
    merges("a: 1\nb: 1", "b: 1", "a: 1\nb: 2\nc: 3", "b: 2\nc: 3");
    conflicts("a: 1\nb: 1", "b: 1", "a: 2\nb: 1");
    conflicts("b: 1", "b: 1\nnew: 0", "b: 1\nnew: 5");
}

#[test]
fn plain_lists_are_aligned_by_content() {
    let merges = |lists: [&str; 4]| {
        let [base, ours, theirs, expected] = lists.map(|items| list("l", items));
        merges(&base, &ours, &theirs, &expected);
    };
    merges(["a b", "a b c", "a b d", "a b c d"]);
    merges(["", "c", "d", "c d"]);
    merges(["a b", "a b c", "a b c d", "a b c d"]);
    merges(["a b c", "x a b c", "a c", "x a c"]);
    merges(["a b", "a", "b", ""]);
    merges(["0 0 0 0", "1 0 0 0", "0 0 0 2", "1 0 0 2"]);
    merges(["n=a,v=1 n=b,v=2", "n=z,v=9 n=a,v=1 n=b,v=2", "n=a,v=1 n=b,v=3", "n=z,v=9 n=a,v=1 n=b,v=3"]);
    merges(["name=a,x=1,y=1", "name=a,x=2,y=1", "name=a,x=1,y=3", "name=a,x=2,y=3"]);

    let conflicts = |lists: [&str; 3]| {
        let [base, ours, theirs] = lists.map(|items| list("l", items));
        conflicts(&base, &ours, &theirs);
    };
    conflicts(["a b c", "a x c", "a y c"]);
    conflicts(["a b c", "a c", "a y c"]);
    conflicts(["a b c", "b c a", "b c"]);
    conflicts(["a b c", "x a b c", "a b c x"]);
    conflicts(["7 7 7", "7 7", "1 7 7"]);
    conflicts(["name=a,v=1", "name=a,v=1 name=b,v=2", "name=a,v=1 name=b,v=3"]);
    merges(["time=0 time=1", "time=0 time=0.7 time=1", "time=0 time=0.2 time=1", "time=0 time=0.2 time=0.7 time=1"]);
    conflicts(["time=0,v=0", "time=0,v=0 time=0.5,v=1", "time=0,v=0 time=0.5,v=2"]);
}

#[test]
fn material_slots_go_by_position() {
    let slots = |items| file(&[object(23, "MeshRenderer", 5, &list("m_Materials", items))]);
    assert_eq!(clean(files(&slots("a a"), &slots("b a"), &slots("a c d"))), slots("b c d"));
    assert_eq!(clean(files(&slots("a b"), &slots("c b"), &slots("a c"))), slots("c c"));
    let open = conflicted(files(&slots("a"), &slots("a b"), &slots("a c")));
    assert_eq!(open.names(), ["both-added MeshRenderer m_Materials[1]"]);
    conflicted(files(&slots("a b"), &slots("a"), &slots("a b c")));
}

#[test]
fn rows_and_dictionaries_go_by_key() {
    let rows = |items| list("m_TableData", items);
    merges(
        &rows("m_Id=1,t=a m_Id=2,t=b"),
        &rows("m_Id=2,t=b m_Id=1,t=a"),
        &rows("m_Id=1,t=x m_Id=2,t=b m_Id=3,t=c"),
        &rows("m_Id=2,t=b m_Id=1,t=x m_Id=3,t=c"),
    );
    conflicts(&rows("m_Id=1,t=a"), &rows("m_Id=1,t=a m_Id=2,t=b"), &rows("m_Id=2,t=c m_Id=1,t=a"));
    let floats = |items| list("m_Floats", items);
    merges(&floats("_A=1 _C=1"), &floats("_A=2 _C=1"), &floats("_A=1 _B=5 _C=3"), &floats("_A=2 _B=5 _C=3"));

    let old = |pairs: &[(&str, u32)]| {
        pairs.iter().fold("m_Floats:".to_owned(), |all, (name, value)| {
            format!("{all}\n  data:\n    first:\n      name: {name}\n    second: {value}")
        })
    };
    merges(&old(&[("_A", 1), ("_B", 1)]), &old(&[("_B", 1)]), &old(&[("_A", 1), ("_B", 2)]), &old(&[("_B", 2)]));
}

#[test]
fn managed_references_go_by_rid() {
    let managed = |slots: &[u32], rows: &[(u32, u32)]| {
        let slots: String = slots.iter().map(|rid| format!(" rid={rid}")).collect();
        let rows: String =
            rows.iter().map(|(rid, power)| format!("\n  - rid: {rid}\n    data:\n      power: {power}")).collect();
        format!("{}\nreferences:\n  version: 2\n  RefIds:{rows}", list("rules", &slots))
    };
    let base = managed(&[1], &[(1, 1)]);
    merges(
        &base,
        &managed(&[1, 2], &[(1, 1), (2, 2)]),
        &managed(&[1, 3], &[(1, 9), (3, 3)]),
        &managed(&[1, 2, 3], &[(1, 9), (2, 2), (3, 3)]),
    );
    conflicts(&base, &managed(&[1, 2], &[(1, 1), (2, 2)]), &managed(&[1, 2], &[(1, 1), (2, 3)]));

    let base = managed(&[1, 2], &[(1, 1), (2, 2)]);
    let open = conflicts(&base, &managed(&[1], &[(1, 1)]), &format!("favourite:\n  rid: 2\n{base}"));
    assert_eq!(open.names(), ["object MonoBehaviour"]);
}

#[test]
fn lists_that_index_each_other_are_not_mixed() {
    let pairs = |keys, values| format!("{}\n{}", list("keys", keys), list("values", values));
    merges(&pairs("a", "1"), &pairs("a b", "1 2"), &pairs("a c", "1 3"), &pairs("a b c", "1 2 3"));
    merges(&pairs("a", "1"), &pairs("a b", "1 2"), &pairs("a c", "1 2"), &pairs("a b c", "1 2 2"));
    let open = conflicts(&pairs("a", "1"), &pairs("a b", "1 2"), &pairs("a b", "5 3"));
    assert_eq!(open.conflicts[0].values.theirs.as_deref(), Some("b: 3"));
    assert_eq!((open.ours, open.theirs), (asset(&pairs("a b", "5 2")), asset(&pairs("a b", "5 3"))));

    let tiles = |tiles, assets| {
        file(&[object(
            1839735485,
            "Tilemap",
            5,
            &format!("{}\n{}", list("m_Tiles", tiles), list("m_TileAssetArray", assets)),
        )])
    };
    let (ours, theirs) =
        (tiles("first=0,i=0 first=1,i=1", "grass sand"), tiles("first=0,i=0 first=2,i=1", "grass rock"));
    let open = conflicted(files(&tiles("first=0,i=0", "grass"), &ours, &theirs));
    assert_eq!((open.ours, open.theirs), (ours, theirs));
}

#[test]
fn a_move_and_an_edit_both_survive() {
    let moved = town(0)
        .replace(&node(20, "A", 11, &[41], &[]), &node(20, "A", 11, &[], &[]))
        .replace(&node(30, "B", 11, &[], &[]), &node(30, "B", 11, &[41], &[]));
    let moved = moved.replace("m_Father: {fileID: 21}", "m_Father: {fileID: 31}");
    assert_eq!(clean(files(&town(0), &moved, &town(0).replace("Leaf", "Twig"))), moved.replace("Leaf", "Twig"));

    let elsewhere = town(0)
        .replace(&node(20, "A", 11, &[41], &[]), &node(20, "A", 11, &[], &[]))
        .replace("m_Father: {fileID: 21}", "m_Father: {fileID: 11}");
    let elsewhere = elsewhere.replace("  - {fileID: 31}\n", "  - {fileID: 31}\n  - {fileID: 41}\n");
    let open = conflicted(files(&town(0), &moved, &elsewhere));
    assert_eq!((&open.ours, &open.theirs), (&moved, &elsewhere));
    assert_eq!(open.conflicts[0].values.base.as_deref(), Some("Root/A:Transform"));
}

#[test]
fn a_deletion_conflicts_with_an_edit_a_new_child_or_a_new_reference() {
    let faster = |text: &str| text.replace("speed: 1", "speed: 2");
    let with_child = town(0)
        .replace(&node(40, "Leaf", 21, &[], &[]), &(node(40, "Leaf", 21, &[51], &[]) + &node(50, "New", 41, &[], &[])));
    for theirs in [town(0).replace("Leaf", "Twig"), with_child, town(40)] {
        let open = conflicted(files(&town(0), &town_without_a(), &faster(&theirs)));
        assert_eq!(open.names(), ["deleted Root/A"]);
        assert_eq!((open.ours, open.theirs), (faster(&town_without_a()), faster(&theirs)));
    }
    // Keeping the object brings back the reference that its deletion cleared.
    let renamed = town(40).replace("Leaf", "Twig");
    assert_eq!(conflicted(files(&town(40), &town_without_a(), &renamed)).theirs, renamed);
}

#[test]
fn changes_that_no_rule_can_mix_conflict_together_and_leave_the_rest_merged() {
    // One side made a prefab of A, whose Transform lives on as a stub, while the other added a child to it.
    let prefab_of_a = [stub(4, "Transform", 21, 100, 2, 5), instance(100, 2, 11, &[], "")].concat();
    let ours =
        town(0).replace(&node(20, "A", 11, &[41], &[]), &prefab_of_a).replace(&node(40, "Leaf", 21, &[], &[]), "");
    let theirs = town(0)
        .replace(&node(20, "A", 11, &[41], &[]), &(node(20, "A", 11, &[41, 51], &[]) + &node(50, "New", 21, &[], &[])));
    let open =
        conflicted(files(&town(0), &ours.replace("m_Name: B", "m_Name: C"), &theirs.replace("speed: 1", "speed: 2")));
    assert_eq!(open.conflicts.iter().map(|it| it.kind).collect::<Vec<_>>(), [ConflictKind::Object]);
    for result in [&open.ours, &open.theirs] {
        assert!(result.contains("m_Name: C") && result.contains("speed: 2"));
    }
    assert!(
        open.ours.contains("PrefabInstance:")
            && !open.theirs.contains("PrefabInstance:")
            && open.theirs.contains("New")
    );
}

#[test]
fn a_deletion_beats_a_format_upgrade() {
    let upgrade = |text: &str| {
        text.replace("\nTransform:\n", "\nTransform:\n  serializedVersion: 2\n  m_ConstrainProportionsScale: 0\n")
            .replace("z: 0}", "z: -0}")
    };
    assert_eq!(clean(files(&town(0), &town_without_a(), &upgrade(&town(0)))), upgrade(&town_without_a()));
}

#[test]
fn independent_reorderings_merge_and_contradicting_ones_conflict() {
    let parent = |order: [i64; 5]| {
        let children = (2..7).map(|n| node(n * 10, &format!("C{n}"), 11, &[], &[]));
        file(&std::iter::once(node(10, "Root", 0, &order.map(|n| n * 10 + 1), &[])).chain(children).collect::<Vec<_>>())
    };
    let base = parent([2, 3, 4, 5, 6]);
    assert_eq!(clean(files(&base, &parent([3, 2, 4, 5, 6]), &parent([2, 3, 4, 6, 5]))), parent([3, 2, 4, 6, 5]));
    let open = conflicted(files(&base, &parent([3, 4, 2, 5, 6]), &parent([3, 4, 5, 6, 2])));
    assert_eq!(open.names(), ["order Root:Transform m_Children"]);
}

#[test]
fn two_colliders_may_be_added_but_not_two_renderers_or_one_script_twice() {
    let with = |id, component: String| file(&[node(10, "Root", 0, &[], &[id]), component]);
    let built_in = |id, class_id, class| with(id, object(class_id, class, id, "m_GameObject: {fileID: 10}"));
    let base = file(&[node(10, "Root", 0, &[], &[])]);
    assert_eq!(
        clean(files(&base, &built_in(15, 65, "BoxCollider"), &built_in(16, 65, "BoxCollider")))
            .matches("BoxCollider")
            .count(),
        2
    );
    conflicted(files(&base, &built_in(15, 23, "MeshRenderer"), &built_in(16, 212, "SpriteRenderer")));
    let [ours, theirs] = [15, 16].map(|id| with(id, script(id, 10, 1, "")));
    let open = conflicted(files(&base, &ours, &theirs));
    assert_eq!((open.ours, open.theirs), (ours, theirs));
}

#[test]
fn an_overridden_array_merges_only_where_indices_keep_their_meaning() {
    let array = |size: &str, items: &[(usize, &str)]| {
        let paths: Vec<_> = items.iter().map(|(index, _)| format!("l.Array.data[{index}]")).collect();
        overridden(
            &std::iter::once(("l.Array.size", size))
                .chain(paths.iter().zip(items).map(|(path, (_, value))| (&**path, *value)))
                .collect::<Vec<_>>(),
        )
    };
    let base = array("2", &[(0, "a"), (1, "b")]);
    let grown = array("3", &[(0, "a"), (1, "b"), (2, "c")]);
    assert_eq!(
        clean(files(&base, &grown, &array("2", &[(0, "x"), (1, "b")]))),
        array("3", &[(0, "x"), (1, "b"), (2, "c")])
    );
    for theirs in [array("3", &[(0, "a"), (1, "b"), (2, "d")]), array("1", &[(0, "a")])] {
        let open = conflicted(files(&base, &grown, &theirs));
        assert_eq!((&open.ours, &open.theirs, open.conflicts.len()), (&grown, &theirs, 1));
    }
}

#[test]
fn a_reverted_override_conflicts_with_its_edit() {
    let base = overridden(&[("a", "1"), ("b", "1")]);
    assert_eq!(clean(files(&base, &overridden(&[("b", "1")]), &overridden(&[("a", "1")]))), overridden(&[]));
    conflicted(files(&base, &overridden(&[("b", "1")]), &overridden(&[("a", "2"), ("b", "1")])));
}

#[test]
fn removing_part_of_an_instance_conflicts_with_overriding_it() {
    let scene = |overrides: &[_], removed: &str| {
        file(&[instance(100, 2, 0, overrides, &format!("m_RemovedComponents:{removed}"))])
    };
    let (removed, edited) = (scene(&[], &format!("\n- {}", external(2, 7))), scene(&[(7, "m_Mass", "5")], " []"));
    assert_eq!(conflicted(files(&scene(&[], " []"), &removed, &edited)).theirs, edited);
}

#[test]
fn two_stubs_for_one_object_become_one() {
    let scene = |stub_id: i64, fields: &str| {
        let stubs = (stub_id > 0).then(|| stub(1, "GameObject", stub_id, 100, 2, 7));
        let own = [
            object(104, "RenderSettings", 2, "m_Fog: 0"),
            node(10, "Root", 0, &[], &[15]),
            script(15, 10, 1, fields),
            instance(100, 2, 0, &[], ""),
        ];
        file(&own.into_iter().chain(stubs).collect::<Vec<_>>())
    };
    let fields = |a, b| format!("a: {{fileID: {a}}}\nb: {{fileID: {b}}}");
    let open = conflicted(files(&scene(0, &fields(0, 0)), &scene(101, &fields(101, 0)), &scene(102, &fields(0, 102))));
    assert_eq!((open.ours, open.theirs), (scene(101, &fields(101, 101)), scene(102, &fields(102, 102))));
}

#[test]
fn a_new_list_of_roots_is_mended_or_left_out() {
    let roots = |ids: &str| object(1660057539, "SceneRoots", i64::MAX, &list("m_Roots", ids).replace(":_", ": "));
    let scene = |more: &[String]| {
        file(&[&[object(104, "RenderSettings", 2, "m_Fog: 0"), node(10, "A", 0, &[], &[])], more].concat())
    };
    let added = node(20, "B", 0, &[], &[]);
    let open = conflicted(files(&scene(&[]), &scene(&[roots("{fileID:_11}")]), &scene(std::slice::from_ref(&added))));
    assert_eq!(open.theirs, scene(std::slice::from_ref(&added)));
    assert_eq!(open.ours, scene(&[added, roots("{fileID:_11} {fileID:_21}")]));
}

#[test]
fn metas_merge_unless_their_guids_differ() {
    let meta =
        |number, size, mips| format!("{}TextureImporter:\n  maxSize: {size}\n  mipmaps: {mips}", yaml::meta(number));
    assert_eq!(clean(files(&meta(1, 512, 0), &meta(1, 1024, 0), &meta(1, 512, 1))), meta(1, 1024, 1));
    let merged =
        merge(files(&meta(1, 512, 0), &meta(1, 1024, 0), &meta(2, 512, 0)).map(str::as_bytes), &Options::default());
    assert!(merged.conflicts[0].property.contains(&yaml::guid(2)));
    assert!(String::from_utf8(merged.bytes).unwrap().contains("<<<<<<<"));
}

#[test]
fn unreadable_input_leaves_markers_and_loses_neither_side() {
    let (base, ours) = (asset("a: 1\nb: 1"), asset("a: 2\nb: 1"));
    let marked = asset("a: 1\nb: 1") + "<<<<<<<<< x\n";
    for theirs in [
        "",
        "{\"json\": 1}\n",
        &asset("a: 1\nb: {x: 1"),
        &(base.clone() + &object(114, "MonoBehaviour", 11400000, "a: 3")),
        &marked,
    ] {
        for ours in [&ours, &base] {
            let merged = merge(files(&base, ours, theirs).map(str::as_bytes), &Options::default());
            assert!(
                merged.conflicts[0].kind == ConflictKind::File && merged.conflicts[0].property.starts_with("theirs"),
                "{:?}",
                merged.conflicts
            );
            let text = String::from_utf8(merged.bytes).unwrap();
            assert!(text.contains("<<<<<<< ours"));
            assert!(theirs == marked || (keep(&text, Side::Ours) == **ours && keep(&text, Side::Theirs) == theirs));
        }
    }
}

#[test]
fn binary_files_and_lfs_pointers_are_left_whole() {
    let pointer =
        |digit: &str| format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", digit.repeat(64));
    for [base, ours, theirs] in [
        ["\0a", "\0b", "\0c"].map(String::from),
        ["a", "b", "c"].map(pointer),
        [asset("a: 1"), asset("a: 2"), pointer("c")],
    ] {
        let merged = merge(files(&base, &ours, &theirs).map(str::as_bytes), &Options::default());
        assert_eq!((merged.bytes, merged.conflicts.len()), (ours.into_bytes(), 1));
    }
    assert_eq!(clean(files("\0a", "\0a", "\0c")), "\0c");
}

#[test]
fn an_id_that_means_another_object_on_each_side_is_never_mixed() {
    // The stub &101 stands for the object `source` of the instance, unless that is 0.
    let scene = |source: i64, a: i64, b: i64, fog: u8| {
        let own = [
            object(104, "RenderSettings", 2, &format!("m_Fog: {fog}")),
            node(10, "Root", 0, &[], &[15, 16]),
            script(15, 10, 1, &format!("a: {{fileID: {a}}}")),
            script(16, 10, 3, &format!("b: {{fileID: {b}}}")),
            instance(100, 2, 0, &[], ""),
        ];
        let stub = (source > 0).then(|| stub(1, "GameObject", 101, 100, 2, source));
        file(&own.into_iter().chain(stub).collect::<Vec<_>>())
    };
    // Both sides hand the id out.
    let open = conflicted(files(&scene(0, 0, 0, 0), &scene(7, 101, 0, 0), &scene(8, 0, 101, 1)));
    assert_eq!((open.ours, open.theirs), (scene(7, 101, 0, 1), scene(8, 0, 101, 1)));

    // They free it and hand it out again, while we begin to use it for the old object.
    let (base, ours, theirs) = (scene(7, 101, 0, 0), scene(7, 101, 101, 0), scene(8, 101, 0, 1));
    conflicted(files(&base, &theirs, &ours));
    let open = conflicted(files(&base, &ours, &theirs));
    assert_eq!((open.ours, open.theirs), (scene(7, 101, 101, 1), theirs));
    assert_eq!(clean(files(&base, &scene(7, 101, 0, 1), &scene(8, 101, 0, 0))), scene(8, 101, 0, 1));
}

#[test]
fn a_colour_is_one_value_apart_from_its_alpha() {
    let colour = |[r, g, b, a]: [u8; 4]| format!("tint: {{r: {r}, g: {g}, b: {b}, a: {a}}}");
    let [white, red, blue, clear, clear_red] =
        [[1, 1, 1, 1], [1, 0, 0, 1], [0, 0, 1, 1], [1, 1, 1, 0], [1, 0, 0, 0]].map(colour);
    let open = conflicts(&white, &red, &blue);
    assert_eq!(open.names(), ["value MonoBehaviour tint"]);
    assert_eq!((open.ours, open.theirs), (asset(&red), asset(&blue)));
    merges(&white, &red, &clear, &clear_red);
    merges(&white, &red, &clear_red, &clear_red);

    let [white, red, blue, clear] = [&[][..], &["c.g", "c.b"], &["c.r", "c.g"], &["c.a"]].map(|zeroed| {
        overridden(&Vec::from_iter([("m_Name", "Boat")].into_iter().chain(zeroed.iter().map(|&path| (path, "0")))))
    });
    let open = conflicted(files(&white, &red, &blue));
    assert_eq!((open.conflicts.len(), &open.ours, &open.theirs), (1, &red, &blue));
    assert_eq!(clean(files(&white, &red, &clear)).matches("propertyPath: c.").count(), 3);
}

#[test]
fn a_gradient_is_one_value_once_its_keys_shift() {
    let gradient = |keys: [u8; 3], count: u8| {
        format!("g:\n  key0: {}\n  key1: {}\n  key2: {}\n  m_NumColorKeys: {count}", keys[0], keys[1], keys[2])
    };
    let base = gradient([1, 2, 0], 2);
    merges(&base, &gradient([5, 2, 0], 2), &gradient([1, 6, 0], 2), &gradient([5, 6, 0], 2));
    conflicts(&base, &gradient([1, 2, 2], 3), &gradient([1, 6, 0], 2));
}

#[test]
fn a_double_is_not_rounded_like_a_float() {
    conflicts("latitude: 37.774929512345", "latitude: 37.774959512345", "latitude: 38.5");
    merges("start: 1.2", "start: 1.2000000000000002", "start: 3", "start: 3");
    merges("v: 0.1", "v: 0.10000000149011612", "v: 3", "v: 3");
}

#[test]
fn long_values_are_shown_where_they_differ() {
    let data = |first: char, second: char| format!("data: {0}{first}{0}{second}{0}", "é".repeat(300));
    let open = conflicts(&data('a', 'a'), &data('b', 'a'), &data('a', 'c'));
    let shown = open.conflicts[0].values.clone().map(|it| it.unwrap());
    assert!(shown.ours.len() < 200, "{shown:?}");
    assert_eq!(shown.map(|it| it.replace('é', "")), files("…a…a…", "…b…a…", "…a…c…").map(String::from));
}

#[test]
fn json_merges_by_line_if_the_result_means_both_changes() {
    let json = |entries: &str| format!("{{\n  {}\n}}\n", entries.replace('\'', "\"").replace(' ', ",\n  "));
    let run = |ours: &str, theirs: &str| {
        let texts = files("'a':1 'b':1 'c':1", ours, theirs).map(json);
        let merged = merge(texts.as_ref().map(String::as_bytes), &Options::default());
        (String::from_utf8(merged.bytes).unwrap(), merged.conflicts.iter().map(|it| it.kind).collect::<Vec<_>>())
    };
    assert_eq!(run("'new':0 'a':2 'b':1 'c':1", "'a':1 'b':3 'c':4"), (json("'new':0 'a':2 'b':3 'c':4"), vec![]));

    let (marked, kinds) = run("'a':2 'b':1 'c':1", "'a':3 'b':1 'c':4");
    assert_eq!(kinds, [ConflictKind::Value]);
    assert_eq!(keep(&marked, Side::Ours), json("'a':2 'b':1 'c':4"));
    assert_eq!(keep(&marked, Side::Theirs), json("'a':3 'b':1 'c':4"));
    // Git would keep both keys.
    assert_eq!(run("'x':1 'a':1 'b':1 'c':1", "'a':1 'b':1 'x':2 'c':1").1, [ConflictKind::File]);
}

#[test]
fn an_object_that_both_sides_replaced_is_not_doubled() {
    let town = |id: i64, name: &str, speed: u8| {
        file(&[
            node(10, "Root", 0, &[id + 1], &[15]),
            script(15, 10, 1, &format!("speed: {speed}")),
            node(id, name, 11, &[id + 3], &[]),
            node(id + 2, "Lens", id + 1, &[], &[]),
        ])
    };
    let (base, ours) = (town(20, "Camera", 1), town(30, "Camera", 1));
    let open = conflicted(files(&base, &ours, &town(40, "Camera", 2)));
    assert_eq!(open.names(), ["both-added Root/Camera:Transform"]);
    assert_eq!((open.ours, open.theirs), (town(30, "Camera", 2), town(40, "Camera", 2)));
    let apart = clean(files(&base, &ours, &town(40, "Drone", 2)));
    assert!(apart.contains("Camera") && apart.contains("Drone"));
}
