//! Merges that are clean by line or by key, and wrong by what the data means.

use butai_review::merge::{ConflictKind, Options, Versions, merge};
use butai_testkit::yaml::{file, node, object, script};

use crate::merge_rules::{asset, conflicts, list, merges, overridden};
use crate::merging::{Open, clean, conflicted, files, swapped};

#[track_caller]
fn both_ways(texts: &[String; 3]) -> Open {
    let files = files(&texts[0], &texts[1], &texts[2]);
    conflicted(swapped(files));
    conflicted(files)
}

/// Expects one conflict, in which each choice gives that side's file.
#[track_caller]
fn is_one_choice(texts: [String; 3]) {
    let open = both_ways(&texts);
    assert_eq!((&open.ours, &open.theirs, open.conflicts.len()), (&texts[1], &texts[2], 1));
    assert_ne!(open.conflicts[0].kind, ConflictKind::File);
}

fn rows(items: [&str; 3]) -> [String; 3] {
    items.map(|items| asset(&list("rows", items)))
}

/// An instance with the overrides `path=value`, in which `[n]` is an element and `#` the size of an array.
fn instance(overrides: &str) -> String {
    let spelt = format!("m_Name=A {overrides}").replace('[', ".Array.data[").replace('#', ".Array.size");
    overridden(&spelt.split_whitespace().map(|pair| pair.split_once('=').unwrap()).collect::<Vec<_>>())
}

#[test]
fn a_replaced_row_is_not_an_edited_row() {
    is_one_choice(rows([
        "e=Rat,n=3,t=1,b=0 e=Bat,n=5,t=1,b=0",
        "e=Rat,n=3,t=1,b=0 e=Orc,n=1,t=1,b=0",
        "e=Rat,n=3,t=1,b=0 e=Bat,n=5,t=9,b=0",
    ]));
    // Without any name to go by.
    is_one_choice(rows([
        "e=1,n=3,t=1,b=0 e=2,n=5,t=1,b=0",
        "e=1,n=3,t=1,b=0 e=7,n=1,t=1,b=0",
        "e=1,n=3,t=1,b=0 e=2,n=5,t=9,b=0",
    ]));
    // Under the same name, and under the same id.
    is_one_choice(rows(["name=A,e=Bat,n=5,t=1", "name=A,e=Orc,n=1,t=1", "name=A,e=Bat,n=5,t=9"]));
    is_one_choice(rows(["id=1,e=2,n=5,t=1", "id=1,e=7,n=1,t=1", "id=1,e=2,n=5,t=9"]));
    is_one_choice(rows(["Key=a,Value=1", "Key=b,Value=1", "Key=c,Value=1"]));
    is_one_choice(["", "l[1].e=Orc l[1].n=1", "l[1].t=9"].map(instance));

    let [base, renamed, edited] = rows(["name=A,n=5,t=1", "name=B,n=5,t=1", "name=A,n=5,t=9"]);
    assert_eq!(clean(files(&base, &renamed, &edited)), asset(&list("rows", "name=B,n=5,t=9")));
    assert_eq!(
        clean(files(&instance(""), &instance("l[1].n=1"), &instance("l[1].t=9"))),
        instance("l[1].n=1 l[1].t=9")
    );
}

#[test]
fn a_numbering_is_no_identity() {
    let [base, ours, theirs] =
        rows(["id=0,n=5,t=1 id=1,n=7,t=1", "id=0,n=2,t=1 id=1,n=5,t=1 id=2,n=7,t=1", "id=0,n=5,t=9 id=1,n=7,t=1"]);
    both_ways(&[base, ours, theirs]);
    both_ways(&rows([
        "name=W1,e=Bat,t=1 name=W2,e=Orc,t=1",
        "name=W1,e=Orc,t=1 name=W2,e=Bat,t=1",
        "name=W1,e=Bat,t=9 name=W2,e=Orc,t=1",
    ]));
}

#[test]
fn an_edit_among_equal_items_conflicts_if_it_could_land_on_either() {
    is_one_choice(rows(["1 1 2", "1 1 1 2", "7 1 2"]));
    is_one_choice(rows(["1 2", "2 1", "7 2"]));
    merges(&list("l", "1 1 2"), &list("l", "1 1 1 2"), &list("l", "1 1 7"), &list("l", "1 1 1 7"));
}

#[test]
fn lists_that_may_belong_together_merge_only_in_place() {
    let two = |[a, b]: [&str; 2]| format!("{}\n{}", list("names", a), list("prices", b));
    let base = two(["a b", "1 1"]);
    is_one_choice([&base, &two(["b a", "1 1"]), &two(["a b", "7 1"])].map(|fields| asset(fields)));
    is_one_choice([&base, &two(["c a b", "1 1 1"]), &two(["a b", "1 7"])].map(|fields| asset(fields)));
    merges(&base, &two(["x b", "1 1"]), &two(["a b", "1 7"]), &two(["x b", "1 7"]));
    // Another length shows that they do not.
    merges(&base, &two(["c a b", "1 1"]), &two(["a b", "1 7"]), &two(["c a b", "1 7"]));
    // A number is no array.
    let speed = |names, speed| format!("{}\nspeed: {speed}", list("names", names));
    merges(&speed("a b", 1000), &speed("b a", 1000), &speed("a b", 2000), &speed("b a", 2000));

    let hex = |[keys, values]: [&str; 2]| asset(&format!("m_Keys: {keys}\nm_Values: {values}"));
    is_one_choice([["0100000002000000", "0505"], ["0200000001000000", "0505"], ["0100000002000000", "0705"]].map(hex));
    is_one_choice(["", "names[0]=b names[1]=a", "prices[0]=7"].map(instance));
    is_one_choice(["", "names#=3 names[0]=c names[1]=a names[2]=b prices#=3 prices[2]=1", "prices[0]=7"].map(instance));
}

#[test]
fn a_dictionary_of_integer_keys_merges_as_rows_and_can_become_empty() {
    let table = |keys: &str, values| format!("m_Keys: {keys}\n{}", list("m_Values", values));
    let base = table("0100000002000000", "a b");
    merges(
        &base,
        &table("030000000100000002000000", "c a b"),
        &table("0100000002000000", "x b"),
        &table("030000000100000002000000", "c x b"),
    );
    merges(&base, &table("01000000", "a"), &table("02000000", "b"), &table("", ""));
}

#[test]
fn fields_that_mean_one_thing_are_one_value() {
    let call = |[target, method, state]: [&str; 3]| {
        let call =
            format!("m_Target: {target}\n      m_MethodName: {method}\n      m_Mode: 1\n      m_CallState: {state}");
        format!("click:\n  m_PersistentCalls:\n    m_Calls:\n    - {call}")
    };
    let base = call(["Door", "Open", "2"]);
    conflicts(&base, &call(["Chest", "Open", "2"]), &call(["Door", "Slam", "2"]));
    merges(&base, &call(["Door", "Slam", "2"]), &call(["Door", "Open", "0"]), &call(["Door", "Slam", "0"]));
    let at = |rest: &str| rest.replace('~', "click.m_PersistentCalls.m_Calls[0].");
    is_one_choice(["", "~m_MethodName=Slam", "~m_Arguments.m_IntArgument=3"].map(|own| instance(&at(own))));

    let sprite = |[guid, name]: [&str; 2]| asset(&format!("icon:\n  m_AssetGUID: {guid}\n  m_SubObjectName: {name}"));
    is_one_choice([["aa", "Left"], ["bb", "Left"], ["aa", "Right"]].map(sprite));
    let managed = |[class, amount]: [&str; 2]| {
        asset(&format!(
            "references:\n  version: 2\n  RefIds:\n  - rid: 1\n    type: {{class: {class}, ns: , asm: A}}\n    data:\n      amount: {amount}"
        ))
    };
    is_one_choice([["Heal", "1"], ["Burn", "1"], ["Heal", "5"]].map(managed));
    is_one_choice(
        ["", "m_Tiles[0].i=1 m_TileAssetArray[0].m_RefCount=4", "m_Tiles[3].i=1 m_TileAssetArray[0].m_RefCount=4"]
            .map(instance),
    );
}

#[test]
fn two_deletions_from_an_overridden_array_are_not_one() {
    is_one_choice(["", "l#=2", "l#=2 l[0]=Lamp l[1]=Ring"].map(instance));
    is_one_choice(["", "l[0].in[0]=b l[0].in[1]=a", "l[0].in[1]=c"].map(instance));
    is_one_choice(["", "l[0].name=X", "l[1].name=X"].map(instance));
}

#[test]
fn overridden_keyframes_stay_in_order() {
    let keys = |keys: &str| instance(&keys.replace('k', "c.m_Curve"));
    is_one_choice(["", "k[1].time=0.8", "k[2].time=0.6"].map(keys));
    is_one_choice(["", "k[1].time=0.7", "k[2].time=0.7"].map(keys));
    // Back at the prefab's time, which may be any.
    is_one_choice(["k[1].time=0.2", "", "k[1].time=0.2 k[2].time=0.3"].map(keys));
    let [base, ours, theirs] = ["", "k[1].time=0.6", "k[2].time=0.8"].map(keys);
    assert_eq!(clean(files(&base, &ours, &theirs)), keys("k[1].time=0.6 k[2].time=0.8"));
}

#[test]
fn an_overridden_managed_object_stays_with_its_user() {
    let [user, second, kind, power, stronger] = [
        ("first", "71"),
        ("second", "71"),
        ("managedReferences[71]", "Game Heal"),
        ("managedReferences[71].power", "1"),
        ("managedReferences[71].power", "9"),
    ];
    let with = |overrides: &[(&str, &str)]| overridden(&[&[("m_Name", "A")], overrides].concat());
    is_one_choice([&[user, kind, power][..], &[], &[user, kind, stronger]].map(with));
    is_one_choice([&[user, kind, power][..], &[], &[user, second, kind, power]].map(with));
    let [base, ours, theirs] = [&[user, kind, power][..], &[], &[user, kind, power, ("speed", "2")]].map(with);
    assert_eq!(clean(files(&base, &ours, &theirs)), with(&[("speed", "2")]));
}

#[test]
fn an_id_within_a_struct_stays_unique() {
    let items = |items: &[(u8, u8)]| {
        let item = |(id, price): &(u8, u8)| format!("\n- info:\n    tier: 1\n    id: {id}\n  price: {price}");
        asset(&format!("items:{}", items.iter().map(item).collect::<String>()))
    };
    is_one_choice([&[(1, 5)][..], &[(1, 5), (2, 6)], &[(1, 5), (2, 7)]].map(items));
    let [base, ours, theirs] = [&[(1, 5)][..], &[(1, 5), (2, 6)], &[(1, 5), (3, 7)]].map(items);
    assert_eq!(clean(files(&base, &ours, &theirs)), items(&[(1, 5), (2, 6), (3, 7)]));
    is_one_choice(["", "l[0].info.id=7", "l[1].info.id=7"].map(instance));
}

#[test]
fn names_and_ids_stay_unique() {
    let settings = |key| move |items| file(&[object(78, "TagManager", 1, &list(key, items).replace('_', ""))]);
    is_one_choice(["UI _ _", "UI Enemy _", "UI _ Enemy"].map(settings("layers")));
    let [base, ours, theirs] = ["UI _ _", "UI Enemy _", "UI _ Ally"].map(settings("layers"));
    assert_eq!(clean(files(&base, &ours, &theirs)), settings("layers")("UI Enemy Ally"));
    is_one_choice(["a b", "x b", "a b x"].map(settings("tags")));

    is_one_choice(rows(["name=a,uniqueID=1", "name=x,uniqueID=1", "name=a,uniqueID=1 name=x,uniqueID=2"]));
    is_one_choice(rows(["id=1,title=a", "id=1,title=a id=2,title=b", "id=1,title=a id=2,title=c"]));
    // An address is unique even in a group that already repeats one.
    let group =
        |more: &str| asset(&list("m_SerializeEntries", &format!("m_GUID=a,m_Address=x m_GUID=b,m_Address=x {more}")));
    is_one_choice(["", "m_GUID=c,m_Address=boat", "m_GUID=d,m_Address=boat"].map(group));
}

#[test]
fn a_position_keeps_naming_its_item() {
    let quality = |(names, current): (&str, u8)| {
        let levels: Vec<_> = names.split(' ').map(|name| format!("name={name},lights={}", name.len())).collect();
        file(&[object(
            47,
            "QualitySettings",
            1,
            &format!("m_CurrentQuality: {current}\n{}", list("m_QualitySettings", &levels.join(" "))),
        )])
    };
    is_one_choice([("Low High Ultra", 0), ("Low Medium High Ultra", 0), ("Low High Ultra", 1)].map(quality));
    is_one_choice([("Low", 0), ("Low High", 1), ("Low Ultra", 1)].map(quality));
    let [base, ours, theirs] = [("Low High", 0), ("Low High Ultra", 0), ("Low High", 1)].map(quality);
    assert_eq!(clean(files(&base, &ours, &theirs)), quality(("Low High Ultra", 1)));

    let layers = |rows: &str| {
        let rows = rows.replace('@', ",m_SyncedLayerIndex=").replace(' ', " m_Name=");
        file(&[object(91, "AnimatorController", 1, &list("m_AnimatorLayers", &format!("m_Name={rows}")))])
    };
    is_one_choice(["Base@-1 Arms@-1", "Base@-1 Face@-1 Arms@-1", "Base@-1 Arms@-1 Hurt@1"].map(layers));
}

#[test]
fn a_condition_keeps_a_parameter_of_its_type() {
    let controller = |(kind, conditions): (u8, &str)| {
        let parameters = list("m_AnimatorParameters", &format!("m_Name=Speed,m_Type={kind}"));
        file(&[
            object(91, "AnimatorController", 1, &parameters),
            object(1101, "AnimatorStateTransition", 2, &list("m_Conditions", conditions)),
        ])
    };
    is_one_choice([(1, ""), (4, ""), (1, "m_ConditionMode=3,m_ConditionEvent=Speed")].map(controller));
}

#[test]
fn a_scripts_new_field_is_an_edit_to_a_deletion() {
    let guard =
        |fields: &str| file(&[node(10, "Root", 0, &[], &[15]), script(15, 10, 1, &format!("health: 1\n{fields}"))]);
    let deleted = file(&[node(10, "Root", 0, &[], &[])]);
    is_one_choice([guard(""), deleted.clone(), guard("hostile: 0")]);
    assert_eq!(clean(files(&guard(""), &deleted, &guard("m_EditorHideFlags: 0"))), deleted);
    // The fields of uGUI's Image come with Unity.
    let image = |fields| guard(fields).replace(&butai_testkit::yaml::guid(1), "fe87c0e1cc204ed48ad3b37840f39efc");
    assert_eq!(clean(files(&image(""), &deleted, &image("m_Maskable: 1"))), deleted);
}

#[test]
fn a_small_value_is_not_rounded_away() {
    let scale = |x| file(&[object(4, "Transform", 4, &format!("m_LocalScale: {{x: {x}, y: 1, z: 1}}"))]);
    is_one_choice(["0.0001", "0.00014", "0.00007"].map(scale));
    is_one_choice(["m_LocalScale.x=0.0001", "m_LocalScale.x=0.00014", "m_LocalScale.x=0.00007"].map(instance));
}

/// The fields `a` to `e`, of which `b` and `d` were in conflict between the two common ancestors.
fn criss_cross(ours: [u8; 5], theirs: [u8; 5]) -> Versions<String> {
    let marked = |key| {
        format!(
            "<<<<<<<<< Temporary merge branch 1\n  {key}: 1\n=========\n  {key}: 2\n>>>>>>>>> Temporary merge branch 2\n"
        )
    };
    let base = five([0; 5]).replace("  b: 0\n", &marked("b")).replace("  d: 0\n", &marked("d"));
    Versions { base, ours: five(ours), theirs: five(theirs) }
}

fn five([a, b, c, d, e]: [u8; 5]) -> String {
    asset(&format!("a: {a}\nfirst: 0\nb: {b}\nc: {c}\nsecond: 0\nd: {d}\nthird: 0\ne: {e}"))
}

#[test]
fn a_base_with_markers_conflicts_only_where_the_sides_settled_them_differently() {
    let texts = criss_cross([7, 1, 7, 9, 0], [0, 1, 0, 9, 8]);
    assert_eq!(clean(texts.as_ref().map(String::as_str)), five([7, 1, 7, 9, 8]));

    let texts = criss_cross([7, 1, 0, 2, 3], [0, 2, 0, 1, 4]);
    let open = conflicted(texts.as_ref().map(String::as_str));
    assert_eq!(open.names(), ["b", "d", "e"].map(|key| format!("value MonoBehaviour {key}")));
    assert_eq!((open.ours, open.theirs), (five([7, 1, 0, 2, 3]), five([7, 2, 0, 1, 4])));

    let mut options = Options::default();
    options.choices.choose(&open.conflicts[0], butai_review::merge::Side::Theirs);
    options.choices.choose_rest(butai_review::merge::Side::Ours);
    assert_eq!(merge(texts.as_ref().map(String::as_bytes), &options).bytes, five([7, 2, 0, 2, 3]).as_bytes());
}

#[test]
fn an_object_that_only_one_ancestor_had_conflicts_if_only_one_side_kept_it() {
    let body = |mass| object(54, "Rigidbody", 7, &format!("m_Mass: {mass}"));
    let scene = |fog, middle: &str| {
        file(&[
            object(104, "RenderSettings", 2, &format!("m_Fog: {fog}\nm_Sun: 0")),
            middle.into(),
            object(108, "Light", 9, "m_Type: 1"),
        ])
    };
    let base = scene(0, &format!("<<<<<<<<< 1\n{}=========\n>>>>>>>>> 2\n", body(5)));
    assert_eq!(clean(files(&base, &scene(1, ""), &scene(0, ""))), scene(1, ""));
    let open = both_ways(&[base, scene(1, ""), scene(0, &body(5))]);
    assert_eq!((open.ours, open.theirs), (scene(1, ""), scene(1, &body(5))));
}

#[test]
fn an_edit_inside_or_beside_a_marked_place_is_merged() {
    let body = |mass| object(54, "Rigidbody", 7, &format!("m_Mass: {mass}\nm_Drag: 0\nm_UseGravity: 1"));
    let scene = |fog, middle: &str| {
        file(&[object(104, "RenderSettings", 2, &format!("m_Fog: {fog}\nm_Sun: 0")), middle.into()])
    };
    let base = scene(0, &format!("<<<<<<<<< 1\n=========\n{}>>>>>>>>> 2\n", body(5)));
    assert_eq!(clean(files(&base, &scene(0, &body(6)), &scene(1, &body(5)))), scene(1, &body(6)));

    let texts = criss_cross([0, 1, 7, 1, 0], [0, 2, 0, 1, 0]);
    let open = conflicted(texts.as_ref().map(String::as_str));
    assert_eq!((open.ours, open.theirs), (five([0, 1, 7, 1, 0]), five([0, 2, 7, 1, 0])));
    // A third value may be a settlement as well as a later edit.
    let texts = criss_cross([0, 1, 0, 9, 0], [0, 1, 0, 1, 0]);
    assert_eq!(conflicted(texts.as_ref().map(String::as_str)).names(), ["value MonoBehaviour d"]);
}

#[test]
fn a_choice_between_two_bearers_of_a_name_keeps_the_other_changes() {
    let open = both_ways(&rows([
        "m_Id=1,m_Key=a",
        "m_Id=1,m_Key=b m_Id=2,m_Key=x",
        "m_Id=1,m_Key=a m_Id=3,m_Key=x m_Id=4,m_Key=y",
    ]));
    let [_, ours, theirs] =
        rows(["", "m_Id=1,m_Key=b m_Id=2,m_Key=x m_Id=4,m_Key=y", "m_Id=1,m_Key=b m_Id=3,m_Key=x m_Id=4,m_Key=y"]);
    assert_eq!((open.ours, open.theirs), (ours, theirs));
}

#[test]
fn a_row_is_followed_through_structs_ids_and_renumbering() {
    let wave = |[name, health, delay]: [&str; 3]| {
        asset(&format!("waves:\n- enemy:\n    kind: {name}\n    health: {health}\n  delay: {delay}\n  boss: 0"))
    };
    is_one_choice([["Bat", "5", "1"], ["Orc", "500", "1"], ["Bat", "5", "9"]].map(wave));
    is_one_choice(["", "w[0].enemy.speed=3 w[0].enemy.health=500", "w[0].delay=9"].map(instance));
    is_one_choice(rows(["itemId=102,n=1,t=1", "itemId=307,n=1,t=1", "itemId=102,n=5,t=1"]));
    both_ways(&rows(["name=W1,n=3,t=1 name=W2,n=5,t=1", "name=W1,n=5,t=1", "name=W1,n=3,t=9 name=W2,n=5,t=1"]));
    let [base, ours, theirs] =
        rows(["id=a,title=A,icon=x,price=1", "id=a,title=B,icon=y,price=1", "id=a,title=A,icon=x,price=2"]);
    assert_eq!(clean(files(&base, &ours, &theirs)), ours.replace("price: 1", "price: 2"));

    let axes = |first: &str| {
        file(&[object(
            13,
            "InputManager",
            1,
            &list("m_Axes", &format!("m_Name=Jump,{first} m_Name=Jump,up=j,down=k,gravity=0")),
        )])
    };
    let [base, ours, theirs] = ["up=w,down=s,gravity=3", "up=i,down=m,gravity=3", "up=w,down=s,gravity=9"].map(axes);
    assert_eq!(clean(files(&base, &ours, &theirs)), axes("up=i,down=m,gravity=9"));
}

#[test]
fn a_retimed_curve_takes_no_keyframe_from_the_other_side() {
    let curve = |keys| asset(&list("m_Curve", keys));
    is_one_choice(
        [
            "time=0,v=0 time=1,v=1 time=2,v=2",
            "time=0,v=0 time=2,v=1 time=4,v=2",
            "time=0,v=0 time=1,v=1 time=1.5,v=9 time=2,v=2",
        ]
        .map(curve),
    );
}

#[test]
fn columns_are_found_in_any_order_width_and_wrapping() {
    let flags = |[on, ids]: [&str; 2]| asset(&format!("on: {on}\nitemID: {ids}"));
    is_one_choice(
        [["0101", "0100000002000000"], ["0101", "0200000001000000"], ["0001", "0100000002000000"]].map(flags),
    );
    let wrapped = |[keys, values]: [&str; 2]| {
        asset(&format!(
            "keys:\n  {}\nvalues:\n  {}",
            list("items", keys).replace('\n', "\n  "),
            list("items", values).replace('\n', "\n  ")
        ))
    };
    is_one_choice([["a b", "1 1"], ["b a", "1 1"], ["a b", "7 1"]].map(wrapped));
    merges("a:\n- x\nb:\n- y", "a:\n- p\nb:\n- y", "a:\n- x\nb:\n- q", "a:\n- p\nb:\n- q");
}

#[test]
fn keeping_an_edited_managed_object_keeps_its_place() {
    let potion = |effects: &[(u8, u8)]| {
        let pointers: Vec<_> = effects.iter().map(|(rid, _)| format!("rid={rid}")).collect();
        let table: String =
            effects.iter().map(|(rid, power)| format!("\n  - rid: {rid}\n    data:\n      power: {power}")).collect();
        asset(&format!("{}\nreferences:\n  version: 2\n  RefIds:{table}", list("effects", &pointers.join(" "))))
    };
    is_one_choice([&[(1, 1), (2, 2)][..], &[(1, 1)], &[(1, 1), (2, 9)]].map(potion));
}

#[test]
fn a_new_object_is_not_taken_for_one_that_the_ancestors_disputed() {
    let body = |id| object(54, "Rigidbody", id, "m_Mass: 1\nm_Drag: 0\nm_UseGravity: 1");
    let scene = |rest: &str| file(&[object(104, "RenderSettings", 2, "m_Fog: 0"), rest.into()]);
    let base = scene(&format!("<<<<<<<<< 1\n=========\n{}>>>>>>>>> 2\n", body(7)));
    let open = both_ways(&[base, scene(&body(8)), scene(&body(7))]);
    assert_eq!((open.ours, open.theirs), (scene(&body(8)), scene(&(body(7) + &body(8)))));
}
