//! Building packs, and reading them from a folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use butai_project::{ErrorKind, Options, PackReport, PackingOptions, Project, ProjectSource, Selection};
use butai_runtime::{PackOptions, Packs, Part, Source};
use butai_testkit::{Scratch, files_under, yaml};

use crate::loose::{file, native, scene};
use crate::{open, options};

pub fn output(scratch: &Scratch) -> PathBuf {
    scratch.path("Build")
}

pub fn pack(scratch: &Scratch) -> PackReport {
    pack_with(scratch, |_| {})
}

fn pack_with(scratch: &Scratch, change: impl FnOnce(&mut PackingOptions)) -> PackReport {
    let mut options = PackingOptions::default();
    change(&mut options);
    open(scratch).pack(output(scratch), &options).unwrap()
}

pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// A native project with this many files of 4 to 12 KB that cannot be compressed.
pub fn many(count: u32) -> Scratch {
    let scratch = native();
    for number in 0..count {
        scratch.asset(&name(number), number, noise(number.into(), 4000 + number as usize * 977 % 8000));
    }
    scratch
}

pub fn name(number: u32) -> String {
    format!("Assets/{}/{number:04}.bin", number / 100)
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    files_under(folder).into_iter().map(|it| (it.strip_prefix(folder).unwrap().into(), fs::read(it).unwrap())).collect()
}

fn paths(source: &dyn Source) -> Vec<&str> {
    source.catalog().entries().map(|entry| entry.path()).collect()
}

/// Each packed asset has the names and parts that it has in the project, and fails as it does there.
pub fn assert_same(packs: &dyn Source, loose: &dyn Source) {
    for entry in packs.catalog().entries() {
        let original = loose.catalog().get(entry.id()).unwrap();
        assert_eq!(
            (entry.path(), entry.address(), entry.size()),
            (original.path(), original.address(), original.size())
        );
        assert!(entry.labels().eq(original.labels()));
        let is_packed = |id: &&_| packs.catalog().get(**id).is_some();
        assert!(entry.dependencies().iter().eq(original.dependencies().iter().filter(is_packed)));
        for part in [Part::File, Part::Objects, Part::Settings] {
            assert_eq!(packs.read(entry, part), loose.read(original, part), "{entry:?} {part:?}");
        }
    }
}

pub fn reopened(scratch: &Scratch) -> Packs {
    let packs = Packs::open(output(scratch)).unwrap();
    assert_same(&packs, &ProjectSource::new(open(scratch)));
    packs
}

#[test]
fn packs_what_ships_of_a_unity_project() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/Resources/used.txt", 1, "a");
    scratch.asset("Assets/Editor/Resources/icon.png", 2, "b");
    scratch.asset("Assets/StreamingAssets/mod.js", 3, "c");
    scratch.asset("Assets/Gizmos/gizmo.png", 4, "d");
    assert_eq!(pack(&scratch).warnings, []);
    let packs = reopened(&scratch);
    let has = |end: &str| paths(&packs).iter().any(|path| path.ends_with(end));
    assert_eq!(["Planks.png", "提灯.prefab", "used.txt", "mod.js", "TagManager.asset"].map(has), [true; 5]);
    assert_eq!(["OldSign.png", ".cs", "icon.png", "gizmo.png", "EditorSettings.asset"].map(has), [false; 5]);
    assert!(scene(&packs, "harbour", Part::Objects).unwrap().find("Town/Dock/FestivalBoat:Ferry").is_ok());

    pack_with(&scratch, |options| options.selection = Selection::All);
    assert_eq!(paths(&reopened(&scratch)), paths(&ProjectSource::new(open(&scratch))));
}

#[test]
fn packs_all_of_a_native_project_or_what_the_profile_reaches() {
    let scratch = native();
    scratch.asset("Assets/box.json", 1, "{}");
    scratch.asset("Assets/knight.json", 2, format!("{{\"skin\": \"{}\"}}", yaml::guid(3)));
    scratch.asset("Assets/skin.png", 3, "skin");
    scratch.asset("Assets/spare.png", 4, "");
    open(&scratch).find("Assets/knight.json").unwrap().set_address("player", None).unwrap();
    open(&scratch).find("Assets/box.json").unwrap().set_address("player", Some("debug")).unwrap();
    assert_eq!(pack(&scratch).assets, 4);
    reopened(&scratch);

    let mut reachable = PackingOptions::default();
    reachable.selection = Selection::Reachable;
    let under = |profile: &str| {
        let mut options = options(&scratch);
        options.profile = Some(profile.into());
        options
    };
    let cases = [("debug", &["Assets/box.json"][..]), ("release", &["Assets/knight.json", "Assets/skin.png"])];
    for (profile, expected) in cases {
        Project::open_with(scratch.root(), under(profile)).unwrap().pack(output(&scratch), &reachable).unwrap();
        let packs = butai_project::open_source_with(output(&scratch), under(profile), &PackOptions::default()).unwrap();
        assert_eq!((&paths(&*packs)[..], packs.catalog().find("player").unwrap().path()), (expected, expected[0]));
    }
    let other = butai_project::open_source_with(output(&scratch), under("debug"), &PackOptions::default());
    assert_eq!(other.err().unwrap().cause(), "the packs were built under the profile `release`, and not `debug`");
}

#[test]
fn builds_are_the_same_anywhere_and_after_any_history() {
    let scratch = Scratch::sample();
    scratch.asset("Assets/Resources/large.bin", 1, noise(1, 3 << 19));
    let edits: [&dyn Fn(); 6] = [
        &|| {},
        &|| scratch.replace("Assets/Prefabs/Boat.prefab", "m_Mass: 1", "m_Mass: 2"),
        &|| scratch.replace("Assets/Models/Boat.fbx.meta", "globalScale: 1", "globalScale: 2"),
        &|| scratch.asset("Assets/Resources/a.txt", 2, "new"),
        &|| scratch.write("Assets/Resources/large.bin", [noise(1, 3 << 18), noise(2, 3 << 18)].concat()),
        &|| fs::remove_file(scratch.path("Assets/Prefabs/Garland.prefab")).unwrap(),
    ];
    for edit in edits {
        edit();
        let report = pack_with(&scratch, |options| options.prune = true);
        let elsewhere = Scratch::copy_of(&scratch.root());
        let mut uncached = Options::default();
        uncached.cache = None;
        let fresh = Project::open_with(elsewhere.root(), uncached).unwrap();
        let fresh = fresh.pack(elsewhere.path("Fresh"), &PackingOptions::default()).unwrap();
        assert!(contents(&output(&scratch)) == contents(&elsewhere.path("Fresh")));
        assert_eq!(report.warnings, fresh.warnings);
    }
    reopened(&scratch);
}

#[test]
fn a_small_change_reads_and_writes_little() {
    let scratch = many(1500);
    let whole = pack(&scratch);
    let again = pack(&scratch);
    assert_eq!((again.assets_read, again.bytes_written, again.bytes), (0, 0, whole.bytes));
    let edits: [&dyn Fn(); 3] = [
        &|| scratch.write(&name(700), noise(7, 20_000)),
        &|| scratch.asset("Assets/0/0000-first.bin", 9999, noise(9999, 9000)),
        &|| fs::remove_file(scratch.path(&name(300))).unwrap(),
    ];
    for edit in edits {
        edit();
        let report = pack(&scratch);
        assert!(report.assets_read <= 1 && report.packs_written <= 3, "{report:?}");
        assert!(report.bytes_written < whole.bytes / 4, "{report:?}");
    }
    reopened(&scratch);
}

#[test]
fn stores_equal_content_once_and_compresses_where_that_pays() {
    let (scratch, large) = (native(), noise(1, 4 << 20));
    scratch.asset("Assets/a.bin", 1, &large);
    scratch.asset("Assets/b.bin", 2, &large);
    scratch.asset("Assets/c.txt", 3, "the same line\n".repeat(200_000));
    scratch.asset("Assets/d.bin", 4, vec![0; 5 << 20]);
    (10..110).for_each(|number| scratch.asset(&name(number), number, noise(2, 3000)));
    let whole = pack(&scratch).bytes;
    assert!(whole < (4 << 20) + 20_000, "{whole}");
    scratch.write("Assets/b.bin", [b"inserted", &large[..]].concat());
    assert!(pack(&scratch).bytes < whole + (1 << 20));
    reopened(&scratch);

    let mut strict = PackOptions::default();
    strict.entry_bytes = 1 << 20;
    let error = file(&Packs::open_with(output(&scratch), &strict).unwrap(), "Assets/a.bin").unwrap_err();
    assert_eq!(error.to_string(), "Assets/a.bin: it has 4194304 bytes, past the limit of 1048576");
}

#[test]
fn source_text_lies_apart_and_can_be_left_out() {
    let scratch = Scratch::sample();
    pack(&scratch);
    let with_source = contents(&output(&scratch));
    let report = pack_with(&scratch, |options| (options.omit_source, options.prune) = (true, true));
    // The table changes, the text goes, and what a game loads stays.
    assert_eq!((report.packs_written, report.packs + 1), (1, with_source.len() - 1));
    let packs = Packs::open(output(&scratch)).unwrap();
    assert!(scene(&packs, "harbour", Part::Objects).is_ok() && file(&packs, "Assets/Models/Boat.fbx").is_ok());
    assert_eq!(file(&packs, "harbour").unwrap_err().cause(), "the packs hold this file resolved, and not its text");
}

#[test]
fn old_packs_serve_running_games_until_pruned_and_other_files_stay() {
    let scratch = native();
    scratch.asset("Assets/a.txt", 1, "old");
    pack(&scratch);
    let running = Packs::open(output(&scratch)).unwrap();
    let (sender, wakes) = mpsc::channel();
    let _watch = running.watch(Arc::new(move || sender.send(()).unwrap_or(()))).unwrap();
    assert!(running.refresh().unwrap().is_none());
    let foreign = ["Build/index.html", "Build/level.pack", "Build/0123456789abcdef0123456789abcdef.pack"];
    foreign.iter().for_each(|path| scratch.write(path, "somebody's file"));

    scratch.write("Assets/a.txt", "new");
    assert_eq!(pack(&scratch).packs_unused, 2);
    assert_eq!(file(&running, "Assets/a.txt").unwrap(), b"old");
    wakes.recv_timeout(Duration::from_secs(60)).unwrap();
    let later = running.refresh().unwrap().unwrap();
    assert_eq!(file(&*later, "Assets/a.txt").unwrap(), b"new");
    assert_ne!(later.catalog().entry(0).unwrap().stamp(), running.catalog().entry(0).unwrap().stamp());

    assert_eq!(pack_with(&scratch, |options| options.prune = true).packs_removed, 2);
    assert!(foreign.iter().all(|path| scratch.path(path).exists()));
    reopened(&scratch);
}

#[test]
fn a_damaged_scene_or_a_file_that_changes_leaves_the_last_build() {
    let scratch = Scratch::sample();
    pack(&scratch);
    let before = contents(&output(&scratch));
    let project = open(&scratch);
    scratch.replace("Assets/Prefabs/Boat.prefab", "m_Mass: 1", "m_Mass: 3");
    let error = project.pack(scratch.path("Other"), &PackingOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "Assets/Prefabs/Boat.prefab: the file changed while it was being packed");
    assert!(!scratch.path("Other/catalog.butai").exists());

    scratch.replace("Assets/Prefabs/Boat.prefab", "m_Mass: 3", "m_Mass: {");
    let error = open(&scratch).pack(output(&scratch), &PackingOptions::default()).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Refused, Some("Assets/Prefabs/Boat.prefab")));
    assert!(error.line().is_some() && contents(&output(&scratch)) == before);
}

#[test]
fn a_damaged_meta_is_a_warning_unless_it_shapes_a_model() {
    let scratch = Scratch::sample();
    scratch.replace("Assets/Textures/Planks.png.meta", "TextureImporter:", "TextureImporter: {");
    let report = pack(&scratch);
    assert_eq!(Vec::from_iter(report.warnings.iter().map(|it| it.path())), [Some("Assets/Textures/Planks.png.meta")]);
    assert!(scene(&reopened(&scratch), "Assets/Textures/Planks.png", Part::Settings).is_err());
    scratch.replace("Assets/Models/Boat.fbx.meta", "ModelImporter:", "ModelImporter: {");
    let error = open(&scratch).pack(output(&scratch), &PackingOptions::default()).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Refused, Some("Assets/Models/Boat.fbx.meta")));
}

#[test]
fn refuses_a_folder_among_the_assets() {
    let scratch = native();
    scratch.asset("Assets/a.txt", 1, "a");
    let into = |folder: &str| open(&scratch).pack(scratch.path(folder), &PackingOptions::default()).is_ok();
    assert_eq!(["Assets", "Assets/new/packs", "Assets/.packs", "butai.toml"].map(into), [false, false, true, false]);
    assert!(!scratch.path("Assets/new").exists());
    scratch.write("butai.toml", "roots = [\".\"]\nignore = [\"dist/\"]");
    assert_eq!(["out", "dist/packs", "../out"].map(into), [false, true, true]);
}

#[test]
fn opens_a_source_by_its_location() {
    let scratch = native();
    scratch.asset("Assets/a.txt", 1, "packed");
    pack(&scratch);
    scratch.write("Assets/a.txt", "loose");
    let at = |place: &str| butai_project::open_source_with(scratch.path(place), options(&scratch), &Default::default());
    for (place, expected) in [("", "loose"), ("Build", "packed"), ("Build/catalog.butai", "packed")] {
        assert_eq!(file(&*at(place).unwrap(), "Assets/a.txt").unwrap(), expected.as_bytes());
    }
    fs::remove_file(scratch.path("Build/catalog.butai")).unwrap();
    assert_eq!(at("Build").err().unwrap().cause(), "there is neither a project nor a catalog of packs");
}

#[test]
fn real_projects_read_back_as_they_are() {
    for (name, root) in butai_testkit::projects() {
        let scratch = Scratch::empty();
        let project = Project::open_with(root, options(&scratch)).unwrap();
        let report =
            project.pack(output(&scratch), &PackingOptions::default()).unwrap_or_else(|it| panic!("{name}: {it}"));
        let packs = Packs::open(output(&scratch)).unwrap();
        assert!(report.assets > 0 && report.assets == packs.catalog().entries().len(), "{name}");
        assert_same(&packs, &ProjectSource::new(project));
    }
}
