//! The law of patches, on real files: applying a diff reaches its target, and its inverse leads back.

use butai_review::diff::{self, Kind};
use butai_scene::Scene;
use butai_testkit::edits::{Edit, editable_files};
use butai_unity::{Limits, NoSources, Resolver};
use fastrand::Rng;

fn resolve(bytes: &[u8]) -> Option<Scene> {
    let resolved = Resolver::new(&NoSources, Limits::default()).resolve("File", None, bytes.into());
    Some(resolved.ok()?.into_scene())
}

/// Compares by walking both scenes, without the help of `diff`.
#[track_caller]
fn assert_same(a: &Scene, b: &Scene, case: &str) {
    let outline = |scene: &Scene| -> Vec<_> {
        scene.nodes().map(|it| (it.depth(), it.components().len(), it.instance().map(|it| it.source()))).collect()
    };
    assert!(outline(a) == outline(b), "{case}: the hierarchies differ");
    assert!(a.objects().map(|it| it.object()).eq(b.objects().map(|it| it.object())), "{case}: the objects differ");
}

#[track_caller]
fn assert_law(old: &Scene, new: &Scene, case: &str) {
    let mut scene = old.clone();
    let undo = scene.apply(&old.diff(new)).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_same(&scene, new, case);
    assert!(scene.diff(new).is_empty(), "{case}");
    let redo = scene.apply(&undo).unwrap_or_else(|error| panic!("{case}, undone: {error}"));
    assert_same(&scene, old, case);
    scene.apply(&redo).unwrap();
    assert_same(&scene, new, case);
}

#[test]
fn a_diff_of_random_edits_reaches_its_target() {
    let mut random = Rng::with_seed(4);
    for (path, file) in editable_files(60) {
        let old = resolve(file.text().as_bytes()).unwrap();
        for count in [1, 4, 20] {
            let edits = file.disjoint_edits(&mut random, count);
            let new = resolve(file.with(&edits).text().as_bytes()).unwrap();
            assert_law(&old, &new, &format!("{} with {edits:?}", path.display()));
        }
    }
}

#[test]
fn a_diff_of_real_commits_reaches_its_target() {
    let Some(root) = butai_testkit::unpacked("merges/real") else { return };
    let mut compared = 0;
    for base in butai_testkit::files_under(&root).iter().filter(|it| it.file_stem() == Some("base".as_ref())) {
        let side = |name| resolve(&std::fs::read(base.with_file_name(name).with_extension(base.extension()?)).ok()?);
        let sides: Vec<_> = ["base", "ours", "theirs"].into_iter().filter_map(side).collect();
        for pair in sides.windows(2) {
            assert_law(&pair[0], &pair[1], &base.display().to_string());
            compared += 1;
        }
    }
    assert!(compared > 500, "only {compared} pairs could be read");
}

#[test]
fn a_diff_of_shuffled_lists_reaches_its_target() {
    let mut random = Rng::with_seed(9);
    let mut object = || {
        let mut text = String::from("--- !u!114 &1\nMonoBehaviour:\n  m_Enabled: 1\n");
        for _ in 0..random.usize(..5) {
            text += &format!("  {}:\n", ["a", "b", "data"][random.usize(..3)]);
            for _ in 0..random.usize(..7) {
                let (key, value) = (random.u8(..4), random.u8(..3));
                text += &match random.u8(..4) {
                    0 => format!("  - _P{key}: {value}\n"),
                    1 => format!("  - name: n{key}\n    size: {value}\n"),
                    _ => format!("  - {value}\n"),
                };
            }
        }
        text
    };
    for _ in 0..2000 {
        let [old, new] = [object(), object()];
        assert_law(&resolve(old.as_bytes()).unwrap(), &resolve(new.as_bytes()).unwrap(), &format!("{old}{new}"));
    }
}

#[test]
fn one_edit_is_told_as_one_change() {
    let mut random = Rng::with_seed(5);
    for (path, file) in editable_files(60) {
        for edit in file.disjoint_edits(&mut random, 8) {
            let (old, new) = (file.text(), file.with(std::slice::from_ref(&edit)).text());
            let told = diff::files("File", old.clone().into(), new.clone().into(), None, Limits::default());
            let kinds: Vec<_> = told.shown(false).map(|change| change.kind).collect();
            let fits = match edit {
                _ if old == new => kinds.is_empty(),
                Edit::AddChild { .. } | Edit::AddComponent { .. } => kinds == [Kind::Added],
                Edit::Delete { .. } => kinds == [Kind::Removed],
                Edit::Reparent { .. } => kinds == [Kind::Moved],
                // Two children that are not neighbours both move.
                Edit::Swap { .. } => kinds == [Kind::Reordered] || kinds == [Kind::Reordered; 2],
                _ => matches!(told.changes[..], [ref only] if matches!(only.kind, Kind::Changed | Kind::Renamed)),
            };
            assert!(fits, "{} with {edit:?}: {told:#?}", path.display());
        }
    }
}
