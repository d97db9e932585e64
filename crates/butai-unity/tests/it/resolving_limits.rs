//! Scenes that are too large, or only nearly so.

use butai_testkit::yaml::{file, instance, node, object, script};
use butai_unity::{Limits, ReadError, ReadErrorKind, Resolver};

use crate::resolving_sources::holding;
use crate::sources::{Files, asset};

#[track_caller]
fn assert_refused(error: &ReadError, limit: &str) {
    assert!(error.kind() == ReadErrorKind::Limit && error.hint().contains(limit), "{error:?}");
}

/// Each prefab holds `width` instances of the one before, down to prefab 1.
fn chain(length: u32, width: usize) -> Files {
    (1..=length).fold(Files::default(), |files, n| holding(files, n, vec![n - 1; if n == 1 { 0 } else { width }]))
}

#[test]
fn prefabs_nest_64_levels_deep_whatever_was_resolved_before() {
    let files = chain(5000, 1);
    let shared = files.resolver();
    for levels in [65, 64, 5000, 65] {
        for resolver in [&shared, &files.resolver()] {
            match resolver.resolve("Main.unity", None, file(&[instance(5, levels, 0, &[], "")]).into()) {
                Ok(scene) => assert_eq!((levels, scene.scene().nodes().len()), (64, 64)),
                Err(error) => {
                    assert_refused(&error, "prefab-depth");
                    assert!(levels > 64 && error.line() == Some(8), "{error:?}");
                }
            }
        }
    }
}

#[test]
fn a_doubling_chain_is_refused_before_it_is_expanded() {
    let files = chain(64, 2);
    for levels in [23, 64] {
        let used = allocation_counter::measure(|| {
            assert_refused(&files.try_scene(&[instance(5, levels, 0, &[], "")]).unwrap_err(), "nodes");
        });
        assert!(used.bytes_total < 4 << 20, "{used:?}");
    }
    assert_eq!(files.scene(&[instance(5, 10, 0, &[], "")]).scene().nodes().len(), 1023);
}

#[test]
fn limits_are_adjustable_and_name_the_prefab_at_fault() {
    let mut limits = Limits::default();
    limits.nodes = 7;
    let files = chain(4, 2);
    assert!(files.open(&Resolver::new(&files, limits), asset(3)).is_ok());
    assert_refused(&files.open(&Resolver::new(&files, limits), asset(4)).unwrap_err(), "nodes");

    let deep = format!("a: {}{}", "[".repeat(300), "]".repeat(300));
    let files = Files::default().prefab(1, &[script(12, 10, 90, &deep)]);
    let error = files.try_scene(&[instance(5, 1, 0, &[], "")]).unwrap_err();
    assert!(error.to_string().starts_with("P1.prefab:8: values nest") && error.line() == Some(8), "{error:?}");
}

#[test]
fn overrides_cannot_ask_for_any_amount_of_memory() {
    let fields = format!("list: []\nhex: 01000000\nbig:\n{}", "- 1\n".repeat(10_000));
    let files = Files::default().prefab(1, &[node(10, "A", 0, &[], &[12]), script(12, 10, 90, &fields)]);
    for (path, value, limit) in [
        ("list.Array.size", "2000000000", "nodes"),
        ("hex.Array.size", "18446744073709551615", "nodes"),
        (&*["a"; 300].join("."), "1", "value-depth"),
    ] {
        let used = allocation_counter::measure(|| {
            let error = files.try_scene(&[instance(5, 1, 0, &[(12, path, value)], "")]).unwrap_err();
            assert_refused(&error, limit);
            assert_eq!(error.line(), Some(8));
        });
        assert!(used.bytes_max < 1 << 20, "{used:?}");
    }
    let mut limits = Limits::default();
    limits.file_bytes = 1 << 20;
    let copies: Vec<_> = (1..100).map(|id| instance(id, 1, 0, &[(12, "big.Array.data[0]", "2")], "")).collect();
    let result = Resolver::new(&files, limits).resolve("Main.unity", None, file(&copies).into());
    assert_refused(&result.unwrap_err(), "file-bytes");
}

#[test]
fn a_hierarchy_may_be_100_000_deep_or_wide() {
    const COUNT: i64 = 100_000;
    let link = |n: i64| node(2 * n, "N", if n == 1 { 0 } else { 2 * n - 1 }, &[2 * n + 3][..(n < COUNT).into()], &[]);
    let deep = Files::default().scene(&(1..=COUNT).rev().map(link).collect::<Vec<_>>());
    let children: Vec<_> = (2..=COUNT).map(|n| 2 * n + 1).collect();
    let leaves = (2..=COUNT).map(|n| node(2 * n, "N", 3, &[], &[]));
    let wide = Files::default().scene(&leaves.chain([node(2, "N", 0, &children, &[])]).collect::<Vec<_>>());
    for (file, path) in [(deep, ["N"; COUNT as usize].join("/")), (wide, "N/N[99999]".into())] {
        let last = file.scene().nodes().last().unwrap();
        assert_eq!((file.warnings().len(), file.scene().world_matrices().len()), (0, COUNT as usize));
        assert!(last.path() == path && file.find(&path).unwrap().object().id() == last.id());
        assert!(file.find(&format!("{path}x")).is_err());
    }
}

#[test]
fn memory_stays_under_five_times_the_file() {
    let fields = format!("next: {{fileID: 11}}\n{}", "setting: 0.5\n".repeat(200));
    let prefab = [node(10, "A", 0, &[21], &[12]), node(20, "B", 11, &[], &[]), script(12, 10, 90, &fields)];
    let files = Files::default().prefab(1, &prefab);
    let paths = ["x", "y", "z"].map(|axis| [format!("m_LocalPosition.{axis}"), format!("m_LocalRotation.{axis}")]);
    let changes: Vec<_> =
        paths.iter().flatten().map(|path| (11, &**path, "0.5")).chain([(10, "m_Name", "B")]).collect();
    for objects in [
        (1..5000).map(|n| node(2 * n, "Rock", 0, &[], &[])).collect(),
        (1..2000).map(|n| instance(n, 1, 0, &changes, "")).collect(),
        (1..2000).map(|n| instance(n, 404, 0, &changes, "")).collect(),
        vec![object(43, "Mesh", 1, &format!("m_Points:\n{}", "- {x: 0, y: 0, z: 0}\n".repeat(100_000)))],
    ] {
        let text = file(&objects);
        let used = allocation_counter::measure(|| {
            files.resolver().resolve("Main.unity", None, text.clone().into()).unwrap();
        });
        assert!(used.bytes_max < 5 * text.len() as u64, "{used:?} for {} bytes of {:.30}", text.len(), objects[0]);
    }
}
