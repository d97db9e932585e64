//! Setting values, in made-up and in real files.

use butai_edit::draft::{Action, Buffer};
use butai_edit::set::{self, Options};
use butai_project::{Asset, AssetType};
use butai_scene::{Located, PropertyPath, Reference};
use butai_testkit::Scratch;
use butai_testkit::yaml::{file, guid, instance, node, script};
use fastrand::Rng;

use crate::open_file::{OpenFile, difference, project};

fn set_in(scratch: &Scratch, asset: &str, [object, property, value]: [&str; 3]) -> String {
    let project = project(&scratch.root());
    set::set(project.find(asset).unwrap(), object, property, value, &Options::default()).unwrap().edit.write().unwrap();
    scratch.read(asset)
}

fn with_boat(fields: &str) -> Scratch {
    let scratch = Scratch::unity();
    scratch.asset("Assets/Boat.prefab", 1, file(&[node(10, "Boat", 0, &[], &[15]), script(15, 10, 9, fields)]));
    scratch
}

#[test]
fn overrides_are_sorted_spelt_and_never_doubled() {
    let scratch = with_boat(
        "stops:\n- 1\n- 2\nplan:\n  rid: 7\nreferences:\n  version: 2\n  RefIds:\n  - rid: 7\n    type: {class: A, ns: , asm: B}\n    data:\n      legs: 1",
    );
    let (path, unfolded) = ("Assets/Town.unity", |text: String| text.replace(",\n        type", ", type"));
    scratch.asset(path, 2, file(&[instance(200, 1, 0, &[], "")]));
    let values = [
        ("stops[1]", "4"),
        ("m_LocalRotation", "0,180,0"),
        ("stops[1]", "-5"),
        ("m_Name", "a: b"),
        ("references.RefIds[0].data.legs", "3"),
    ];
    for (property, value) in values {
        set_in(&scratch, path, ["&200", property, value]);
    }
    let wanted = [
        (10, "m_Name", "'a: b'"),
        (11, "m_LocalRotation.w", "0"),
        (11, "m_LocalRotation.x", "0"),
        (11, "m_LocalRotation.y", "1"),
        (11, "m_LocalRotation.z", "0"),
        (15, "stops.Array.data[1]", "-5"),
        (15, "managedReferences[7].legs", "3"),
    ];
    assert_eq!(unfolded(scratch.read(path)), file(&[instance(200, 1, 0, &wanted, "")]));
}

#[test]
fn a_stub_in_a_prefab_has_the_derived_id_and_goes_with_its_last_use() {
    let (scratch, path) = (with_boat("speed: 1"), "Assets/Fleet.prefab");
    let own = node(100, "Fleet", 0, &[], &[105]) + &script(105, 100, 9, "lead: {fileID: 0}");
    let before = file(&[own, instance(1000, 1, 0, &[], "")]);
    scratch.asset(path, 2, &before);
    let after = set_in(&scratch, path, ["Fleet", "lead", "Boat:MonoBehaviour"]);
    assert!(after.contains("lead: {fileID: 999}\n") && after.contains("--- !u!114 &999 stripped\n"), "{after}");
    assert!(
        after.ends_with(&format!("guid: {}, type: 3}}\n  m_Name: \n  m_EditorClassIdentifier: \n", guid(9))),
        "{after}"
    );
    assert_eq!(set_in(&scratch, path, ["Fleet", "lead", "None"]), before);
}

#[test]
fn a_legacy_scene_gets_legacy_records_with_its_line_endings() {
    let (scratch, path) = (with_boat("owner: {fileID: 0}"), "Assets/Town.unity");
    let legacy =
        instance(200, 1, 0, &[], "").replace("PrefabInstance", "Prefab").replace("m_SourcePrefab", "m_ParentPrefab");
    scratch.asset(path, 2, file(&[legacy.replace("type: 3", "type: 2")]).replace('\n', "\r\n"));
    let after = set_in(&scratch, path, ["Boat", "owner", "Boat:Transform"]);
    let source = |id| format!("{{fileID: {id}, guid: {}, type: 2}}", guid(1));
    let change = format!(
        "    - target: {}\n      propertyPath: owner\n      value: \n      objectReference: {{fileID: 201}}\n",
        source(15)
    );
    let stub = format!(
        "&201 stripped\nTransform:\n  m_PrefabParentObject: {}\n  m_PrefabInternal: {{fileID: 200}}\n",
        source(11)
    );
    assert!([change, stub].iter().all(|it| after.contains(&it.replace('\n', "\r\n"))), "{after}");
}

#[test]
fn a_value_that_is_set_is_resolved_and_setting_it_back_gives_the_old_bytes() {
    let (mut random, sample) = (Rng::with_seed(6), Scratch::sample());
    let (mut plain, mut overridden) = (0, 0);
    for root in butai_testkit::projects().into_iter().map(|(_, root)| root).chain([sample.root()]) {
        let project = &project(&root);
        let is_fit =
            |it: &Asset<'_>| matches!(it.asset_type(), AssetType::Scene | AssetType::Prefab) && it.size() < 80_000;
        let mut assets: Vec<_> = project.assets().filter(is_fit).collect();
        random.shuffle(&mut assets);
        for asset in assets.into_iter().take(12) {
            let open = |draft: &Buffer| OpenFile::new(project, &asset.path(), draft.bytes()).unwrap();
            let Ok(original) = Buffer::open(asset) else { continue };
            let file = open(&original);
            let is_known = |it: &Located<'_>| {
                it.node().is_some_and(|node| node.instance().is_none_or(|it| it.problem().is_none()))
            };
            let objects: Vec<_> = file.resolved.scene().objects().filter(is_known).collect();
            for _ in 0..4 {
                let Some(&object) = random.choice(&objects) else { continue };
                let mut leaves = Vec::new();
                PropertyPath::walk(object.object().properties().fields(), |path, value| {
                    leaves.extend((value.text().is_some() || value.reference().is_some()).then(|| (path(), value)));
                    true
                });
                leaves.retain(|(path, _)| {
                    !["m_RootOrder", "m_Script", "references", "rid", "#", "serializedVersion", "EulerAnglesHint"]
                        .iter()
                        .any(|it| path.to_string().contains(it))
                });
                let Some((path, before)) = random.choice(leaves) else { continue };
                let target = random.choice(&objects).map(|it| it.object().id()).filter(|_| random.u8(..4) > 0);
                let typed = match before.reference() {
                    Some(_) => target.map_or("None".into(), |id| format!("&{id}")),
                    None => random.choice(["-7.25", "it's: 提灯", "", &"long words ".repeat(20)]).unwrap().into(),
                };
                let (id, mut draft, mut options) = (object.object().id(), original.clone(), Options::default());
                options.is_text = true;
                let mut change = |typed: &str| {
                    let action = Action::Set(id, path.clone(), typed.into(), options.clone());
                    draft.apply(project, &action).map(|_| open(&draft))
                };
                let after = match change(&typed) {
                    // The property holds a material or the like.
                    Err(error) if error.cause().contains("an object of the hierarchy") => continue,
                    after => after.unwrap(),
                };
                let held = path.follow(after.resolved.scene().get(id).unwrap().object().properties().fields()).unwrap();
                match before.reference() {
                    Some(_) => assert_eq!(held.reference(), Some(target.map_or(Reference::Null, Reference::Local))),
                    None => assert_eq!(held.text(), Some(&*typed)),
                }
                let is_kept = |it: Located<'_>| {
                    it.object().id() == id
                        || after.resolved.scene().get(it.object().id()).unwrap().object() == it.object()
                };
                assert!(file.resolved.scene().objects().all(is_kept), "{asset:?}: {path} changed another object");
                overridden += usize::from(id.instance().is_some());
                if let Some(text) = before.text().filter(|it| id.instance().is_none() && it.len() < 40) {
                    assert_eq!(difference(&change(text).unwrap().text(), &file.text()), None, "{asset:?}");
                    plain += 1;
                }
            }
        }
    }
    assert!(plain > 5 && overridden > 5, "only {plain} plain values and {overridden} overrides were tried");
}

#[test]
fn rows_go_by_key_numbers_are_spelt_plainly_and_versions_are_refused() {
    let scratch = with_boat(
        "serializedVersion: 1\nmask:\n  serializedVersion: 2\n  m_Bits: 0\nrows:\n- buildTarget: iOS\n  size: 1\n- buildTarget: Android\n  size: 2",
    );
    let text = set_in(&scratch, "Assets/Boat.prefab", ["Boat", "rows[Android].size", "+5."]);
    assert!(text.ends_with("size: 1\n  - buildTarget: Android\n    size: 5\n"), "{text}");
    let project = project(&scratch.root());
    let set = set::set(
        project.find("Assets/Boat.prefab").unwrap(),
        "&15",
        "mask.serializedVersion",
        "3",
        &Options::default(),
    );
    assert!(set.unwrap_err().cause().contains("how the other fields are written"));
    assert!(set_in(&scratch, "Assets/Boat.prefab", ["&15", "serializedVersion", "7"]).contains("Version: 7\n"));
}

#[test]
fn a_scripts_field_is_not_taken_for_the_engines_of_the_same_name() {
    let scratch =
        with_boat("m_RootOrder: 1\nm_Layer: 1\nrotors: {x: 2, y: 2, z: 2, w: 2}\nstartRot: {x: 0, y: 0, z: 0, w: 1}");
    for (property, value) in [("m_RootOrder", "4"), ("m_Layer", "40"), ("rotors", "1,2,3,4"), ("startRot", "0,180,0")] {
        set_in(&scratch, "Assets/Boat.prefab", ["&15", property, value]);
    }
    let wanted =
        "m_RootOrder: 4\n  m_Layer: 40\n  rotors: {x: 1, y: 2, z: 3, w: 4}\n  startRot: {x: 0, y: 1, z: 0, w: 0}\n";
    assert!(scratch.read("Assets/Boat.prefab").ends_with(wanted));
    let project = project(&scratch.root());
    for (property, value) in [("startRot", "1,2,3,4"), ("m_Layer", "high")] {
        assert!(
            set::set(project.find("Assets/Boat.prefab").unwrap(), "&15", property, value, &Options::default()).is_err()
        );
    }
}
