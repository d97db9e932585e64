//! Sources that are not plain prefabs: models, files that cannot be read, and cycles.

use std::path::Path;

use butai_scene::ObjectId;
use butai_testkit::yaml::{external, instance, node, object, stub};
use butai_unity::{Lookup, SkipReason, WarningKind};

use crate::outline::{components, outline, property, skipped, value, warnings};
use crate::sources::{Files, asset};

/// The root GameObject and Transform of any model, by path and by name.
const ROOT: [i64; 2] = [919132149155446097, -8679921383154817045];
const OLD_ROOT: [i64; 2] = [-927199367670048503, -4216859302048453862];

fn sample() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("butai").join("sample")
}

#[test]
fn the_sample_resolves_without_a_flaw() {
    let files = Files::under(&sample());
    let resolver = files.resolver();
    for (guid, path) in files.ending_in(&[".unity", ".prefab"]) {
        let file = files.open(&resolver, guid).unwrap();
        assert_eq!((warnings(&file), skipped(&file)), (vec![], vec![]), "{path}");
    }
    let (boat, _) = files.ending_in(&["festivalboat.prefab"]).next().unwrap();
    assert!(outline(&resolver.prefab(boat).unwrap()).starts_with("FestivalBoat(Model(Hull(Cabin Mast(Sail)) Oar)"));
}

#[test]
fn a_model_takes_overrides_under_the_ids_of_either_generation_at_any_depth() {
    let model = std::fs::read(sample().join("Assets/Models/Boat.fbx")).unwrap();
    let files = Files::default().with(1, "Boat.FBX", model).prefab(2, &[instance(1000, 1, 0, &[], "")]);
    let renderer = files.resolver().prefab(asset(1)).unwrap().find("Boat/Oar:MeshRenderer").unwrap().object().id();
    for (source, [root, transform]) in [(1, ROOT), (1, OLD_ROOT), (2, ROOT), (2, OLD_ROOT)] {
        let id = |id| if source == 1 { id } else { ObjectId(id).within(ObjectId(1000)).0 };
        let changes = [
            (id(root), "m_Name", "Ferry"),
            (id(renderer.object().0), "m_Materials.Array.data[0]", &external(7, 21)),
            (id(renderer.object().0), "m_Unknown.Array.data[0]", "1"),
        ];
        let parent = stub(4, "Transform", 6, 5, source, id(transform));
        let scene = files.scene(&[instance(5, source, 0, &changes, ""), parent, node(50, "Gull", 6, &[], &[])]);
        assert_eq!(outline(&scene), "Ferry(Hull(Cabin Mast(Sail)) Oar Gull)");
        let material = property(&scene, "Ferry/Oar:MeshRenderer", "m_Materials[0]").reference().unwrap();
        assert_eq!(material.asset(), Some((asset(7), ObjectId(21))));
        assert_eq!(skipped(&scene), [("m_Unknown.Array.data[0]", SkipReason::Undecidable)]);
        assert_eq!(warnings(&scene), []);
    }
}

#[test]
fn a_placeholder_keeps_its_name_place_and_additions() {
    let objects = [
        instance(
            5,
            1,
            0,
            &[(10, "m_Name", "Ferry"), (11, "m_RootOrder", "0"), (11, "m_LocalPosition.x", "4"), (12, "a", "1")],
            "",
        ),
        stub(4, "Transform", 6, 5, 1, 21),
        stub(1, "GameObject", 7, 5, 1, 10),
        node(50, "Gull", 6, &[], &[]),
        object(108, "Light", 80, "m_GameObject: {fileID: 7}"),
    ];
    let with = |path, content: &str| Files::default().with(1, path, content);
    for (files, kind, cause) in [
        (Files::default(), WarningKind::MissingSource, "no asset has that GUID"),
        (with("Boat.fbx", "version https://git-lfs.github.com/spec/v1\n"), WarningKind::UnreadableSource, "LFS"),
        (with("Boat.fbx", "\0broken"), WarningKind::UnreadableSource, "Boat.fbx"),
        (with("Boat.blend", "BLENDER\0"), WarningKind::UnreadableSource, "binary"),
        (with("Boat.prefab", "--- !u!1 &1\n<<<<<<< ours\n"), WarningKind::UnreadableSource, "line 2"),
        (Files::default().prefab(1, &[]), WarningKind::UnreadableSource, "no GameObject"),
    ] {
        let scene = files.scene(&objects);
        assert_eq!(outline(&scene), "Ferry?(Gull)");
        assert_eq!(components(&scene, "Ferry"), ["Transform", "Light"]);
        assert_eq!(value(&scene, "Ferry:Transform", "m_LocalPosition.x"), "4");
        assert_eq!(skipped(&scene), [("a", SkipReason::Undecidable)]);
        assert!(matches!(scene.lookup_in(ObjectId(5), ObjectId(12)), Lookup::Unknown));
        assert!(matches!(warnings(&scene)[..], [(found, text)] if found == kind && text.contains(cause)), "{cause}");
    }
}

#[test]
fn a_placeholder_takes_no_name_that_may_be_a_childs() {
    let files = Files::default().with(1, "Models/Boat.blend", "\0");
    let named =
        |root| outline(&files.scene(&[instance(5, 1, 0, &[(20, "m_Name", "Mast"), (root, "m_Name", "Ferry")], "")]));
    assert_eq!([named(10), named(ROOT[0])], ["Boat?", "Ferry?"]);
}

#[test]
fn additions_find_a_nested_placeholder() {
    let files = Files::default().prefab(
        2,
        &[
            node(10, "Dock", 0, &[101, 201], &[]),
            instance(100, 8, 11, &[(30, "m_Name", "A"), (41, "m_LocalScale.x", "2")], ""),
            stub(4, "Transform", 101, 100, 8, 31),
            instance(200, 9, 11, &[(30, "m_Name", "B")], ""),
            stub(4, "Transform", 201, 200, 9, 31),
        ],
    );
    let under = |id| {
        files.scene(&[instance(5, 2, 0, &[], ""), stub(4, "Transform", 6, 5, 2, id), node(50, "Gull", 6, &[], &[])])
    };
    assert_eq!(outline(&under(31 ^ 200)), "Dock(A? B?(Gull))");
    assert_eq!(outline(&under(41 ^ 100)), "Dock(A?(Gull) B?)");
    assert_eq!(outline(&under(7777)), "Dock(A? B? Gull)");
    assert_eq!(under(7777).own_warnings()[0].kind(), WarningKind::UnplacedAddition);
}

/// Prefab `number` is a root `P<number>` that holds an instance of each of `held`.
pub fn holding(files: Files, number: u32, held: impl IntoIterator<Item = u32>) -> Files {
    let mut random = fastrand::Rng::with_seed(number.into());
    let (mut objects, mut children) = (Vec::new(), Vec::new());
    for source in held {
        let id = random.i64(1000..i64::MAX);
        objects.extend([instance(id, source, 11, &[], ""), stub(4, "Transform", id ^ 11, id, source, 11)]);
        children.push(id ^ 11);
    }
    objects.push(node(10, &format!("P{number}"), 0, &children, &[]));
    files.prefab(number, &objects)
}

#[test]
fn a_cycle_is_cut_in_the_same_places_from_any_entry_point() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let edges: Vec<Vec<u32>> = (0..7).map(|_| (0..random.usize(..3)).map(|_| random.u32(..7)).collect()).collect();
        let files = (0..7).fold(Files::default(), |files, n| holding(files, n, edges[n as usize].clone()));
        fn reaches(edges: &[Vec<u32>], from: u32, to: u32, steps: usize) -> bool {
            from == to || (steps > 0 && edges[from as usize].iter().any(|&next| reaches(edges, next, to, steps - 1)))
        }
        fn expected(edges: &[Vec<u32>], n: u32) -> String {
            let child = |&it: &u32| if reaches(edges, it, n, 7) { format!("P{it}?") } else { expected(edges, it) };
            let children: Vec<_> = edges[n as usize].iter().map(child).collect();
            format!("P{n}({})", children.join(" ")).replace("()", "")
        }
        let (shared, mut order) = (files.resolver(), Vec::from_iter(0..7));
        random.shuffle(&mut order);
        let agrees = |n| {
            let expected = expected(&edges, n);
            assert_eq!(outline(&files.open(&files.resolver(), asset(n)).unwrap()), expected, "seed {seed}");
            assert_eq!(outline(&shared.prefab(asset(n)).unwrap()), expected, "seed {seed}");
            assert_eq!(outline(&files.open(&shared, asset(n)).unwrap()), expected, "seed {seed}");
        };
        std::thread::scope(|scope| {
            scope.spawn(|| order.iter().copied().for_each(agrees));
            order.iter().rev().copied().for_each(agrees);
        });
    }
}

#[test]
fn dense_and_long_cycles_read_each_file_once() {
    let dense = (0..80).fold(Files::default(), |files, n| holding(files, n, 0..80));
    let ring = (0..5000).fold(Files::default(), |files, n| holding(files, n, [(n + 1) % 5000]));
    for (files, count, cut) in [(dense, 80, 80), (ring, 5000, 1)] {
        let resolver = files.resolver();
        for n in 0..count {
            let prefab = resolver.prefab(asset(n)).unwrap();
            assert_eq!(prefab.warnings().iter().filter(|it| it.kind() == WarningKind::PrefabCycle).count(), cut);
        }
        assert_eq!(files.reads(), count as usize);
    }
}
