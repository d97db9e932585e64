//! Instances in each generation of the format: their ids, additions, removals and order.

use butai_scene::{NodeId, ObjectId};
use butai_testkit::yaml::{self, external, instance, node, object, script, stub};
use butai_unity::{Lookup, SkipReason, WarningKind};

use crate::outline::{components, outline, property, skipped, target, value, warnings};
use crate::sources::{Files, asset};

/// Prefab 1 is `Boat(Mast(Flag) Oar)`, with ids 10, 20, 30 and 40. Its script 12 points at the mast.
fn boat() -> Files {
    let objects = [
        node(20, "Mast", 11, &[31], &[]),
        node(10, "Boat", 0, &[21, 41], &[12, 13]),
        node(30, "Flag", 21, &[], &[]),
        node(40, "Oar", 11, &[], &[]),
        script(12, 10, 90, "mast: {fileID: 21}\nspeed: 1"),
        object(54, "Rigidbody", 13, "m_GameObject: {fileID: 10}\nm_Mass: 1"),
    ];
    Files::default().prefab(1, &objects).with(90, "Sailor.cs", "")
}

fn named(id: i64, name: &str, parent: i64) -> String {
    instance(id, 1, parent, &[(10, "m_Name", name)], "")
}

fn ordered(node: String, order: i32) -> String {
    format!("{node}  m_RootOrder: {order}\n")
}

fn added(list: &str, entries: &[(i64, i32, i64)]) -> String {
    let entry = |&(to, index, id): &(i64, i32, i64)| {
        let to = external(1, to);
        format!("- targetCorrespondingSourceObject: {to}\n  insertIndex: {index}\n  addedObject: {{fileID: {id}}}\n")
    };
    format!("{list}:\n{}", entries.iter().map(entry).collect::<String>())
}

#[test]
fn a_root_instance_needs_no_stub() {
    let scene = boat().scene(&[instance(5, 1, 0, &[(40, "m_IsActive", "0"), (10, "m_Name", "Ferry")], "")]);
    assert_eq!(outline(&scene), "Ferry(Mast(Flag) Oar)");
    assert_eq!(components(&scene, "Ferry"), ["Transform", "Sailor", "Rigidbody"]);
    assert!(!scene.find("Ferry/Oar").unwrap().node().unwrap().is_active());
    assert_eq!(scene.instance_root(ObjectId(5)).unwrap().instance().unwrap().source(), asset(1));
    assert_eq!(warnings(&scene), []);
}

#[test]
fn legacy_hybrid_and_unity_5_prefabs_resolve_alike() {
    for (flag, source_key, item) in [
        ("m_IsPrefabParent", "m_PrefabParentObject", "- 4: "),
        ("m_IsPrefabParent", "m_PrefabParentObject", "- component: "),
        ("m_IsPrefabAsset", "m_CorrespondingSourceObject", "- component: "),
    ] {
        let old = |text: String| {
            (text.replace("m_PrefabInstance", "m_PrefabInternal").replace("PrefabInstance:", "Prefab:"))
                .replace("m_CorrespondingSourceObject", source_key)
                .replace("- component: ", item)
                .replace("m_SourcePrefab", if flag == "m_IsPrefabParent" { "m_ParentPrefab" } else { "m_SourcePrefab" })
        };
        let owned = |text: String| text.replace("  m_Name:", "  m_PrefabInternal: {fileID: 100100000}\n  m_Name:");
        let leftover = "m_Modification:\n  m_Modifications:\n  - target: {fileID: 0}\n    propertyPath: m_Name\n";
        let record =
            object(1001, "Prefab", 100100000, &format!("{leftover}m_RootGameObject: {{fileID: 10}}\n{flag}: 1"));
        let prefab = [record, owned(node(20, "Mast", 11, &[], &[])), owned(node(10, "Boat", 0, &[21], &[]))];
        let files = Files::default().prefab(1, &prefab.map(old));
        let held = named(5, "Ferry", 0) + &format!("  {flag}: 0\n");
        let scene = files.scene(&[held, stub(4, "Transform", 6, 5, 1, 21), node(50, "Gull", 6, &[], &[])].map(old));
        assert_eq!(outline(&scene), "Ferry(Mast(Gull))");
        assert_eq!(warnings(&scene), []);
        assert_eq!(skipped(scene.instance_source(ObjectId(5)).unwrap()), []);
    }
}

#[test]
fn a_variant_of_a_variant_is_one_object_and_the_outermost_override_wins() {
    let (speed, mass) = (12 ^ 1000, 13 ^ 1000);
    let files = boat()
        .prefab(2, &[instance(1000, 1, 0, &[(10, "m_Name", "Red"), (12, "speed", "2"), (13, "m_Mass", "2")], "")])
        .prefab(3, &[instance(5000, 2, 0, &[(speed, "speed", "3"), (mass, "m_Mass", "3")], "")]);
    let scene = files.scene(&[instance(7, 3, 0, &[(4204, "speed", "4")], "")]);
    assert_eq!(outline(&scene), "Red(Mast(Flag) Oar)");
    let origin = |object, path| property(&scene, object, path).origin().to_string();
    assert_eq!((&*value(&scene, "Red:Sailor", "speed"), &*origin("Red:Sailor", "speed")), ("4", "Main.unity:10"));
    assert_eq!(
        (&*value(&scene, "Red:Rigidbody", "m_Mass"), &*origin("Red:Rigidbody", "m_Mass")),
        ("3", "P3.prefab:14")
    );
    assert_eq!(origin("Red", "m_Name"), "P2.prefab:10");
    assert_eq!(origin("Red/Mast", "m_Name"), "P1.prefab:7");
    let chain = scene.instance_root(ObjectId(7)).unwrap().instance().unwrap().chain();
    assert_eq!(chain.map(|it| it.source()).collect::<Vec<_>>(), [asset(3), asset(2), asset(1)]);
    assert_eq!(target(&scene, "Red:Sailor", "mast").unwrap(), "Red/Mast:Transform");
}

#[test]
fn ids_are_derived_without_their_sign_and_references_stay_within_each_copy() {
    let files = boat().prefab(
        2,
        &[
            node(100, "Dock", 0, &[(-77 ^ 11) & i64::MAX, 2000 ^ 11], &[]),
            named(-77, "A", 101),
            stub(4, "Transform", (-77 ^ 11) & i64::MAX, -77, 1, 11),
            instance(2000, 1, 101, &[(10, "m_Name", "B")], ""),
            stub(4, "Transform", 2000 ^ 11, 2000, 1, 11),
        ],
    );
    let flag = (-77 ^ 30) & i64::MAX;
    let dock = files.resolver().prefab(asset(2)).unwrap();
    assert_eq!(dock.lookup(ObjectId(flag)).found().unwrap().path(), "Dock/A/Mast/Flag");
    assert!(matches!(dock.lookup(ObjectId(30)), Lookup::Gone));

    let scene = files.scene(&[instance(5, 2, 0, &[(flag, "m_Name", "Jack")], ""), instance(6, 2, 0, &[], "")]);
    assert_eq!(outline(&scene), "Dock(A(Mast(Jack) Oar) B(Mast(Flag) Oar)) Dock(A(Mast(Flag) Oar) B(Mast(Flag) Oar))");
    for boat in ["Dock/A", "Dock/B", "Dock[2]/A", "Dock[2]/B"] {
        assert_eq!(target(&scene, &format!("{boat}:Sailor"), "mast").unwrap(), format!("{boat}/Mast:Transform"));
    }
    for object in scene.scene().objects() {
        let found = scene.find(&format!("&{}", scene.display_id(object.object().id()))).unwrap();
        assert_eq!(found.path(), object.path());
    }
}

#[test]
fn a_stub_in_a_scene_may_have_any_id() {
    let scene = boat().scene(&[
        named(5, "A", 0),
        instance(6, 1, 0, &[(10, "m_Name", "B"), (12, "mast", "{fileID: 777}")], ""),
        stub(4, "Transform", 777, 5, 1, 41),
        node(50, "Camera", 0, &[], &[52]),
        script(52, 50, 90, "follows: {fileID: 777}"),
    ]);
    assert_eq!(target(&scene, "Camera:Sailor", "follows").unwrap(), "A/Oar:Transform");
    assert_eq!(target(&scene, "B:Sailor", "mast").unwrap(), "A/Oar:Transform");
    assert_eq!(scene.find("&777").unwrap().path(), "A/Oar:Transform");
    assert_eq!(scene.written_id(NodeId::in_instance(ObjectId(5), ObjectId(41))), Some(ObjectId(777)));
}

/// A GameObject and Transform written in full that name objects of prefab 1, and `instance`.
fn full_copy(id: i64, name: &str, instance: i64) -> String {
    let links = |source| {
        format!("  m_CorrespondingSourceObject: {}\n  m_PrefabInstance: {{fileID: {instance}}}\n", external(1, source))
    };
    node(id, name, 0, &[], &[]).replace("  m_Name", &(links(10) + "  m_Name")) + &links(11)
}

#[test]
fn a_disconnected_object_is_a_plain_one() {
    let scene = Files::default().scene(&[full_copy(50, "Wreck", 0)]);
    assert_eq!((&*outline(&scene), warnings(&scene)), ("Wreck", vec![]));
}

#[test]
fn full_objects_that_name_an_instance_are_not_made_twice() {
    let objects = [named(5, "Ferry", 0), full_copy(50, "Copy", 5)];
    let scene = boat().scene(&objects);
    assert_eq!((&*outline(&scene), warnings(&scene)), ("Ferry(Mast(Flag) Oar)", vec![]));
    assert_eq!(scene.find("&50").unwrap().path(), "Ferry");

    let without_source = Files::default().scene(&objects);
    assert_eq!(outline(&without_source), "Copy");
    assert_eq!(warnings(&without_source)[0].0, WarningKind::MissingSource);
}

#[test]
fn removals_take_subtrees_and_stale_ones_are_skipped() {
    let [body, gone, mast] = [13, 99, 20].map(|id| external(1, id));
    let removals = format!("m_RemovedComponents:\n- {body}\n- {gone}\nm_RemovedGameObjects:\n- {mast}");
    let files = boat().prefab(2, &[instance(1000, 1, 0, &[], &removals)]);
    let variant = files.resolver().prefab(asset(2)).unwrap();
    assert_eq!(outline(&variant), "Boat(Oar)");
    assert_eq!(components(&variant, "Boat"), ["Transform", "Sailor"]);
    assert_eq!(skipped(&variant), [("m_RemovedComponents", SkipReason::TargetGone)]);
    let scene = files.scene(&[instance(5, 2, 0, &[(30 ^ 1000, "m_Name", "Jack")], "")]);
    assert_eq!(skipped(&scene), [("m_Name", SkipReason::TargetGone)]);
}

#[test]
fn additions_follow_their_list_and_insert_index() {
    let lists = added("m_AddedGameObjects", &[(11, 1, 61), (11, -1, 71), (11, -1, 51), (11, 99, 9)])
        + &added("m_AddedComponents", &[(10, -1, 81), (10, 1, 82), (10, -1, 80)]);
    let scene = boat().scene(&[
        instance(5, 1, 0, &[], &lists),
        stub(4, "Transform", 6, 5, 1, 11),
        stub(1, "GameObject", 7, 5, 1, 10),
        instance(8, 1, 6, &[(10, "m_Name", "Dinghy")], ""),
        stub(4, "Transform", 9, 8, 1, 11),
        node(50, "C", 6, &[], &[]),
        node(60, "A", 6, &[], &[]),
        node(70, "B", 6, &[], &[]),
        object(108, "Light", 80, "m_GameObject: {fileID: 7}"),
        object(20, "Camera", 81, "m_GameObject: {fileID: 7}"),
        object(65, "BoxCollider", 82, "m_GameObject: {fileID: 7}"),
    ]);
    assert_eq!(outline(&scene), "Boat(Mast(Flag) A Oar B C Dinghy(Mast(Flag) Oar))");
    assert_eq!(components(&scene, "Boat"), ["Transform", "BoxCollider", "Sailor", "Rigidbody", "Camera", "Light"]);
    assert_eq!(warnings(&scene), []);
}

#[test]
fn additions_to_what_is_gone_or_removed_are_reported() {
    let scene = boat().scene(&[
        instance(5, 1, 0, &[], &format!("m_RemovedGameObjects:\n- {}", external(1, 20))),
        stub(4, "Transform", 6, 5, 1, 99),
        stub(1, "GameObject", 7, 5, 1, 30),
        node(50, "Gull", 6, &[], &[]),
        object(108, "Light", 80, "m_GameObject: {fileID: 7}"),
    ]);
    assert_eq!(outline(&scene), "Boat(Oar Gull)");
    assert_eq!(
        warnings(&scene),
        [
            (
                WarningKind::StrandedAddition,
                "`Gull` was added to a vanished part of `Boat`, and is shown under its root"
            ),
            (WarningKind::StrandedAddition, "the Light &80 was added to `Flag`, which is removed"),
        ]
    );
}

#[test]
fn old_files_order_roots_and_additions_by_root_order_but_trust_children() {
    let scene = boat().scene(&[
        ordered(node(50, "Last", 0, &[71, 61], &[]), 2),
        ordered(node(60, "Second", 51, &[], &[]), 0),
        ordered(node(70, "First", 51, &[], &[]), 1),
        instance(5, 1, 0, &[(11, "m_RootOrder", "1")], ""),
        stub(4, "Transform", 6, 5, 1, 11),
        ordered(node(80, "Y", 6, &[], &[]), 3),
        ordered(node(90, "X", 6, &[], &[]), 2),
        ordered(node(100, "Sun", 0, &[], &[]), 0),
    ]);
    assert_eq!(outline(&scene), "Sun Boat(Mast(Flag) Oar X Y) Last(First Second)");
}

#[test]
fn scene_roots_name_transforms_and_instances() {
    let roots = object(1660057539, "SceneRoots", i64::MAX, "m_Roots:\n- {fileID: 61}\n- {fileID: 5}\n- {fileID: 51}");
    let scene = boat().scene(&[named(5, "B", 0), node(50, "C", 0, &[], &[]), node(60, "A", 0, &[], &[]), roots]);
    assert_eq!((&*outline(&scene), warnings(&scene)), ("A B(Mast(Flag) Oar) C", vec![]));
}

#[test]
fn world_transforms_run_through_overrides() {
    let turn = std::f32::consts::FRAC_1_SQRT_2.to_string();
    let changes = [
        (11, "m_LocalPosition.x", "10"),
        (11, "m_LocalRotation.y", &turn),
        (11, "m_LocalRotation.w", &turn),
        (11, "m_LocalScale.z", "2"),
        (31, "m_LocalPosition.z", "3"),
    ];
    let scene = boat().scene(&[instance(5, 1, 0, &changes, "")]);
    let place = scene.find("Boat/Mast/Flag").unwrap().node().unwrap().world_matrix().w;
    assert!((place.x - 16.0).abs() < 1e-5 && place.z.abs() < 1e-5, "{place:?}");
}

#[test]
fn a_script_is_named_by_its_file_its_package_or_its_own_word() {
    let image = script(53, 50, 91, "").replace(&yaml::guid(91), "fe87c0e1cc204ed48ad3b37840f39efc");
    let stated = script(54, 50, 92, "m_EditorClassIdentifier: Game::Sea.Buoy");
    let objects =
        [node(50, "A", 0, &[], &[52, 53, 54, 55]), script(52, 50, 90, ""), image, stated, script(55, 50, 92, "")];
    assert_eq!(components(&boat().scene(&objects), "A"), ["Transform", "Sailor", "Image", "Buoy", "MonoBehaviour"]);

    let replaced = instance(5, 1, 0, &[(12, "m_Script", &external(93, 11500000))], "");
    assert_eq!(components(&boat().with(93, "Pirate.cs", "").scene(&[replaced]), "Boat")[1], "Pirate");
}

fn added_to_boat(class_id: u32, class: &str, id: i64) -> String {
    object(class_id, class, id, "m_GameObject: {fileID: 6}\nm_Mass: 40")
}

#[test]
fn added_components_come_class_by_class_unless_a_list_orders_them() {
    let types = |list: &str| {
        let scene = boat().with(91, "Cook.cs", "").scene(&[
            instance(5, 1, 0, &[], list),
            stub(1, "GameObject", 6, 5, 1, 10),
            script(7, 6, 91, ""),
            added_to_boat(20, "Camera", 9),
            added_to_boat(198, "ParticleSystem", 3),
            added_to_boat(65, "BoxCollider", 8),
            added_to_boat(50, "Rigidbody2D", 4),
        ]);
        components(&scene, "Boat")[3..].join(" ")
    };
    assert_eq!(types(""), "Rigidbody2D BoxCollider ParticleSystem Camera Cook");
    let list = added("m_AddedComponents", &[(10, -1, 7), (10, -1, 9), (10, -1, 8), (10, -1, 4), (10, -1, 3)]);
    assert_eq!(types(&list), "Cook Camera BoxCollider Rigidbody2D ParticleSystem");
}

#[test]
fn an_added_component_replaces_the_prefabs_where_only_one_is_allowed() {
    let owner = stub(1, "GameObject", 6, 5, 1, 10);
    let files = boat().prefab(2, &[instance(5, 1, 0, &[], ""), owner, added_to_boat(65, "BoxCollider", 64)]);
    let scene = files.scene(&[
        instance(100, 2, 0, &[(13 ^ 5, "m_Mass", "2")], ""),
        stub(1, "GameObject", 6, 100, 2, 10 ^ 5),
        added_to_boat(54, "Rigidbody", 7),
        added_to_boat(65, "BoxCollider", 8),
        script(9, 6, 90, ""),
    ]);
    let expected = ["Transform", "Sailor", "BoxCollider", "Rigidbody", "BoxCollider", "Sailor"];
    assert_eq!(components(&scene, "Boat"), expected);
    assert_eq!(value(&scene, "Boat:Rigidbody", "m_Mass"), "40");
    assert_eq!(warnings(&scene), []);
}

#[test]
fn a_component_under_the_name_of_its_base_class_is_known_by_its_number() {
    let mut objects = vec![node(10, "Eye", 0, &[], &[12, 13, 14, 15])];
    let written = [(124, "Behaviour"), (92, "Behaviour"), (23, "Renderer"), (9999, "Behaviour")];
    let component = |((class_id, class), id)| object(class_id, class, id, "m_GameObject: {fileID: 10}");
    objects.extend(written.into_iter().zip(12..).map(component));
    let scene = Files::default().scene(&objects);
    assert_eq!(components(&scene, "Eye"), ["Transform", "FlareLayer", "GUILayer", "MeshRenderer", "Behaviour"]);
}
