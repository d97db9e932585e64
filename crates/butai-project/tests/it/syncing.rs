//! Writing metas, and following what moved without them.

use std::fs;

use butai_project::{Error, ErrorKind, InitOptions, Project, SyncChangeKind, SyncOptions, SyncReport};
use butai_testkit::{Scratch, files_under, yaml};

use crate::{open, options};

/// A native project without metas, in which each file holds its own path.
pub fn native(files: &[&str]) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "");
    files.iter().for_each(|file| scratch.write(file, file));
    scratch
}

/// Like [`native`], with metas.
pub fn synced(files: &[&str]) -> Scratch {
    let scratch = native(files);
    assert_eq!(sync(&scratch).problems, []);
    scratch
}

pub fn sync(scratch: &Scratch) -> SyncReport {
    sync_with(scratch, |_| {})
}

fn sync_with(scratch: &Scratch, set: impl FnOnce(&mut SyncOptions)) -> SyncReport {
    let mut options = SyncOptions::default();
    set(&mut options);
    open(scratch).sync(&options).unwrap()
}

fn rename(scratch: &Scratch, from: &str, to: &str) {
    fs::create_dir_all(scratch.path(to).parent().unwrap()).unwrap();
    fs::rename(scratch.path(from), scratch.path(to)).unwrap();
}

fn forget(scratch: &Scratch) {
    fs::remove_dir_all(scratch.cache()).unwrap();
}

fn meta(scratch: &Scratch, path: &str) -> String {
    scratch.read(&format!("{path}.meta"))
}

fn contents(scratch: &Scratch) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_under(&scratch.root()).into_iter().map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

/// Syncs, which must change nothing and doubt exactly `paths`.
#[track_caller]
fn assert_undecided(scratch: &Scratch, paths: &[&str]) {
    let before = contents(scratch);
    let report = sync_with(scratch, |options| options.prune = true);
    assert_eq!(report.problems.iter().filter_map(Error::path).collect::<Vec<_>>(), paths);
    assert!(report.problems.iter().all(|problem| problem.cause().starts_with("ambiguous")));
    assert_eq!(contents(scratch), before);
}

#[test]
fn a_name_gives_an_address_unless_it_is_a_scale() {
    for (name, address) in [
        ("hero@player.png", Some("player")),
        ("@bare", Some("bare")),
        ("a@ui.button.png", Some("ui.button")),
        ("a@2xl.png", Some("2xl")),
        ("a@2x@big.png", Some("big")),
        ("a@big@2x.png", Some("big@2x")),
        ("a@か\u{3099}.png", Some("が")),
        ("a@2x.png", None),
        ("a@3X.png", None),
        ("a@1.5x.png", None),
        ("a@1.5x", None),
        ("a@2x~ipad.png", None),
        ("a@.png", None),
        ("folder@name/a.png", None),
    ] {
        let scratch = synced(&[&format!("Assets/{name}")]);
        assert_eq!(open(&scratch).assets().find_map(|asset| asset.address()), address, "{name}");
    }
}

#[test]
fn an_address_that_is_taken_is_not_given() {
    let scratch = synced(&["Assets/z@one.txt"]);
    rename(&scratch, "Assets/z@one.txt", "Assets/moved.txt");
    ["Assets/a@one.txt", "Assets/b@two.txt", "Assets/c@two.txt"].iter().for_each(|file| scratch.write(file, file));
    let problems: Vec<_> = sync(&scratch).problems.iter().map(Error::to_string).collect();
    assert_eq!(
        problems,
        [
            "Assets/a@one.txt: the address `one` belongs to Assets/moved.txt",
            "Assets/c@two.txt: the address `two` belongs to Assets/b@two.txt"
        ]
    );
    assert_eq!(open(&scratch).assets().filter(|asset| asset.address().is_none()).count(), 2);
}

#[test]
fn sidecars_are_adopted_and_left_in_place() {
    let scratch = native(&["Assets/a@player.png", "Assets/b@other.png", "Assets/c.png"]);
    let sidecar = "\u{FEFF}{\"AddressableName\":\"player\",\"SourceFile\":\"b@other.png\"}\r\n";
    scratch.write("Assets/b@other.png.kdfwmeta", sidecar);
    scratch.write("Assets/c.png.kdfwmeta", "{\"AddressableName\":");
    let report = sync(&scratch);
    assert_eq!(
        report.problems.iter().filter_map(Error::path).collect::<Vec<_>>(),
        ["Assets/a@player.png", "Assets/c.png.kdfwmeta"]
    );
    assert_eq!(open(&scratch).find("player").unwrap().name(), "b@other.png");
    assert_eq!(scratch.read("Assets/b@other.png.kdfwmeta"), sidecar);
    scratch.write("Assets/c.png.kdfwmeta", "{\"addressableName\": \"late\"}");
    assert_eq!(sync(&scratch).changes[0].address.as_deref(), Some("late"));
}

#[test]
fn foreign_and_damaged_metas_are_left_alone() {
    let conflict = format!(
        "fileFormatVersion: 2\n<<<<<<< a\nguid: {}\n=======\nguid: {}\n>>>>>>> b\n",
        yaml::guid(1),
        yaml::guid(2)
    );
    for (text, hint) in [
        ("(\n    meta_format_version: \"1.0\",\n    asset: Ignore,\n)", "meta-extension"),
        (&conflict, "finish the merge"),
        ("fileFormatVersion: 2\nguid: 12", "restore"),
        ("", "restore"),
    ] {
        let scratch = native(&["Assets/a.png"]);
        scratch.write("Assets/a.png.meta", text);
        let report = sync_with(&scratch, |options| (options.prune, options.assume_new) = (true, true));
        assert!(report.problems[0].hint().unwrap().contains(hint), "{report:?}");
        assert_eq!((report.changes.len(), &*meta(&scratch, "Assets/a.png")), (0, text));
    }
}

#[test]
fn changing_the_meta_extension_keeps_every_guid() {
    let scratch = synced(&["Assets/in/a@one.png"]);
    scratch.write("Assets/b.png", "b");
    scratch.write("Assets/b.png.meta", "(asset: Ignore)");
    let guids = || ["one", "Assets/in"].map(|name| open(&scratch).find(name).unwrap().guid());
    let before = guids();
    for extension in ["butai", "id"] {
        scratch.write("butai.toml", format!("meta-extension = '{extension}'"));
        assert_eq!(sync(&scratch).problems, []);
        assert_eq!((guids(), open(&scratch).assets().count(), files_under(&scratch.root()).len()), (before, 3, 7));
    }
    assert_eq!(meta(&scratch, "Assets/b.png"), "(asset: Ignore)");
}

#[test]
fn a_move_is_followed_whatever_reads_the_project_in_between() {
    for looks in 0..3 {
        let scratch = synced(&["Assets/a@one.txt"]);
        let before = meta(&scratch, "Assets/a@one.txt");
        rename(&scratch, "Assets/a@one.txt", "Assets/new/b@two.md");
        (0..looks).for_each(|_| drop(open(&scratch)));
        sync(&scratch);
        rename(&scratch, "Assets/new/b@two.md", "Assets/c.txt");
        assert_eq!(sync(&scratch).orphans.len(), 0);
        assert_eq!(meta(&scratch, "Assets/c.txt"), before);
    }
}

#[test]
fn large_binaries_are_told_apart_by_all_their_content() {
    let scratch = native(&[]);
    let content = |last| [vec![0; 3 << 20], vec![last]].concat();
    scratch.write("Assets/a.bin", content(1));
    sync(&scratch);
    let before = meta(&scratch, "Assets/a.bin");
    fs::remove_file(scratch.path("Assets/a.bin")).unwrap();
    scratch.write("Assets/b.bin", content(2));
    scratch.write("Assets/c.bin", content(1));
    sync(&scratch);
    assert_eq!(meta(&scratch, "Assets/c.bin"), before);
}

#[test]
fn a_folder_is_known_by_what_it_holds() {
    for is_indexed in [false, true] {
        let scratch = synced(&["Assets/a/inner/x.txt", "Assets/b/y.txt", "Assets/b/z.txt"]);
        let before = ["Assets/a", "Assets/a/inner", "Assets/b"].map(|folder| meta(&scratch, folder));
        is_indexed.then(|| open(&scratch));
        rename(&scratch, "Assets/a", "Assets/d");
        rename(&scratch, "Assets/d/inner", "Assets/d/renamed");
        rename(&scratch, "Assets/b", "Assets/c");
        scratch.write("Assets/c/added.txt", "more");
        sync(&scratch);
        assert_eq!(["Assets/d", "Assets/d/renamed", "Assets/c"].map(|folder| meta(&scratch, folder)), before);
    }
}

#[test]
fn a_folder_that_was_split_is_undecided() {
    let scratch = synced(&["Assets/a/x.txt", "Assets/a/y.txt"]);
    rename(&scratch, "Assets/a", "Assets/b");
    rename(&scratch, "Assets/b/x.txt", "Assets/c/x.txt");
    rename(&scratch, "Assets/b/x.txt.meta", "Assets/c/x.txt.meta");
    assert_undecided(&scratch, &["Assets/b", "Assets/c"]);
}

#[test]
fn equal_content_on_either_side_is_undecided() {
    let setup = |old: &[&str], new: &[&str], content: &str| {
        let scratch = native(&[]);
        old.iter().for_each(|file| scratch.write(file, content));
        sync(&scratch);
        old.iter().for_each(|file| fs::remove_file(scratch.path(file)).unwrap());
        new.iter().for_each(|file| scratch.write(file, content));
        assert_undecided(&scratch, new);
        let report = sync_with(&scratch, |options| options.assume_new = true);
        assert_eq!((report.changes.len(), report.orphans.len(), report.problems.len()), (new.len(), old.len(), 0));
    };
    setup(&["Assets/a"], &["Assets/x", "Assets/y"], "same");
    setup(&["Assets/a", "Assets/b"], &["Assets/x"], "same");
    setup(&["Assets/a"], &["Assets/x"], "");
}

#[test]
fn a_file_that_moved_and_changed_is_undecided() {
    let scratch = synced(&["Assets/a/x.txt", "Assets/b/y.txt"]);
    rename(&scratch, "Assets/a/x.txt", "Assets/b/x.txt");
    scratch.write("Assets/b/x.txt", "edited");
    assert_undecided(&scratch, &["Assets/b/x.txt"]);
}

#[test]
fn without_any_knowledge_nothing_is_guessed() {
    let scratch = synced(&["Assets/a.png", "Assets/in/b.txt"]);
    forget(&scratch);
    rename(&scratch, "Assets/a.png", "Assets/z.png");
    rename(&scratch, "Assets/in", "Assets/out");
    assert_undecided(&scratch, &["Assets/out", "Assets/z.png"]);
    scratch.write("Assets/sound.wav", "no picture");
    assert_eq!(sync(&scratch).changes[0].path, "Assets/sound.wav");
}

#[test]
fn git_knows_what_the_cache_does_not() {
    for step in [&[][..], &["add", "--all"], &["commit", "--quiet", "--all", "--message", "move"]] {
        // The project lies below the top of the repository, and git converts its line ends.
        let scratch = Scratch::empty();
        scratch.write(".gitattributes", "*.txt text\n");
        scratch.write("game/butai.toml", "");
        scratch.write("game/Assets/a [1].txt", "one\r\ntwo\r\n");
        scratch.write("game/Assets/in/b.txt", "b");
        sync(&scratch);
        scratch.commit("start");
        let before = ["game/Assets/a [1].txt", "game/Assets/in"].map(|path| meta(&scratch, path));
        rename(&scratch, "game/Assets/a [1].txt", "game/Assets/z.txt");
        rename(&scratch, "game/Assets/in", "game/Assets/out");
        if !step.is_empty() {
            scratch.git(step);
        }
        forget(&scratch);
        assert_eq!(sync(&scratch).problems, [], "{step:?}");
        assert_eq!(["game/Assets/z.txt", "game/Assets/out"].map(|path| meta(&scratch, path)), before, "{step:?}");
    }
}

#[test]
fn replacing_a_deleted_meta_that_git_has_is_pointed_out() {
    let scratch = synced(&["Assets/a.txt"]);
    scratch.commit("start");
    fs::remove_file(scratch.path("Assets/a.txt.meta")).unwrap();
    scratch.write("Assets/b.txt", "b");
    assert_eq!(sync(&scratch).warnings.iter().filter_map(Error::path).collect::<Vec<_>>(), ["Assets/a.txt.meta"]);
}

#[test]
fn a_meta_follows_a_change_of_letter_case() {
    let scratch = synced(&["Assets/hero.png"]);
    rename(&scratch, "Assets/hero.png", "Assets/Hero.png");
    assert_eq!(sync(&scratch).changes[0].kind, SyncChangeKind::Moved);
    assert!(files_under(&scratch.root()).contains(&scratch.path("Assets/Hero.png.meta")));
}

#[test]
fn an_orphan_goes_only_when_pruned_and_a_dry_run_changes_nothing() {
    let scratch = synced(&["Assets/a.txt"]);
    fs::remove_file(scratch.path("Assets/a.txt")).unwrap();
    assert_eq!(sync(&scratch).orphans, ["Assets/a.txt.meta"]);
    scratch.write("Assets/b.txt", "unrelated");
    let before = contents(&scratch);
    assert_eq!(sync_with(&scratch, |options| (options.prune, options.dry_run) = (true, true)).changes.len(), 2);
    assert_eq!(contents(&scratch), before);
    sync_with(&scratch, |options| options.prune = true);
    assert!(!scratch.path("Assets/a.txt.meta").exists());
}

#[test]
fn a_meta_that_cannot_be_written_does_not_stop_the_rest() {
    let scratch = native(&["Assets/a", "Assets/a.meta/inside", "Assets/b"]);
    let report = sync(&scratch);
    assert_eq!((report.problems.len(), report.problems[0].kind()), (1, ErrorKind::Io));
    assert!(scratch.path("Assets/b.meta").is_file());
}

#[test]
fn random_moves_keep_every_guid() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut paths: Vec<_> = (0..12).map(|number| format!("Assets/f{}/n@{number}.txt", number % 3)).collect();
    let scratch = synced(&paths.iter().map(String::as_str).collect::<Vec<_>>());
    let metas: Vec<_> = paths.iter().map(|path| meta(&scratch, path)).collect();
    for round in 0..25 {
        for step in 0..random.usize(1..4) {
            let path = random.choice(&mut paths).unwrap();
            let to = format!("Assets/f{}/{round}-{step}.txt", random.usize(..6));
            rename(&scratch, &std::mem::replace(path, to.clone()), &to);
            random.bool().then(|| open(&scratch));
        }
        assert_eq!(sync(&scratch).problems, []);
        assert_eq!(paths.iter().map(|path| meta(&scratch, path)).collect::<Vec<_>>(), metas, "round {round}");
    }
}

/// A Unity project with packages inside it, outside it and downloaded. Only some files have metas.
fn unity_with_packages() -> Scratch {
    let scratch = Scratch::unity();
    scratch.write("Packages/manifest.json", r#"{"dependencies": {"com.shared": "file:../../shared"}}"#);
    scratch.write("Assets/Lib.bundle/Contents/x.plist", "x");
    scratch.write("Assets/Thumbs.db", "x");
    for (number, folder) in (1..).zip(["Assets", "Packages/com.own", "../shared", "Library/PackageCache/com.far@1"]) {
        scratch.asset(&format!("{folder}/package.json"), number, "{}");
        scratch.write(&format!("{folder}/Hero@Walk.txt"), folder);
    }
    scratch
}

#[test]
fn init_in_a_unity_project_only_writes_the_metas_that_unity_would() {
    let scratch = unity_with_packages();
    let report = Project::init(scratch.path("Assets"), &InitOptions::default(), options(&scratch)).unwrap();
    let created: Vec<_> = report.sync.changes.iter().map(|it| (&*it.path, it.address.as_deref())).collect();
    assert_eq!(
        created,
        [("Assets/Hero@Walk.txt", None), ("Assets/Lib.bundle", None), ("Packages/com.own/Hero@Walk.txt", None)]
    );
    assert!(report.is_unity && !report.is_new && !scratch.path("butai.toml").exists());
    assert!(meta(&scratch, "Assets/Lib.bundle").contains("\nfolderAsset: yes\nDefaultImporter:\n"));
}

#[test]
fn clearing_spares_foreign_metas_and_outside_packages() {
    let scratch = unity_with_packages();
    scratch.asset("Assets/User.txt", 9, [1, 2, 3, 77].map(|number| yaml::external(number, 1)).join("\n"));
    scratch.write("Assets/Hero@Walk.txt.meta", "(asset: Ignore)");
    let project = open(&scratch);
    let clearing = project.plan_meta_clearing().unwrap();
    assert_eq!(
        clearing.metas(),
        ["Assets/User.txt.meta", "Assets/package.json.meta", "Packages/com.own/package.json.meta"]
    );
    assert_eq!((clearing.references(), clearing.kept()), (2, 3));
    clearing.carry_out().unwrap();
    assert_eq!(open(&scratch).files().filter_map(|asset| asset.meta_path()).count(), 3);
}

#[test]
fn a_row_of_renames_is_undecided() {
    for first in [None, Some("an inserted frame")] {
        let scratch = synced(&["Assets/1.png", "Assets/2.png", "Assets/3.png"]);
        (1..=3).rev().for_each(|at| rename(&scratch, &format!("Assets/{at}.png"), &format!("Assets/{}.png", at + 1)));
        first.into_iter().for_each(|content| scratch.write("Assets/1.png", content));
        open(&scratch);
        assert_undecided(&scratch, &["Assets/4.png"]);
        assert_eq!(sync_with(&scratch, |options| options.assume_new = true).changes.len(), 1);
    }
}

#[test]
fn a_backup_of_an_edited_file_is_new() {
    let scratch = synced(&["Assets/hero.png"]);
    rename(&scratch, "Assets/hero.png", "Assets/old.png");
    scratch.write("Assets/hero.png", "repainted");
    let report = sync(&scratch);
    assert_eq!((report.changes[0].kind, report.problems), (SyncChangeKind::Created, vec![]));
}

#[test]
fn a_move_that_cuts_an_embedded_path_is_pointed_out() {
    let scratch = native(&["Assets/hull@hull.png", "Assets/other.png"]);
    scratch.write("Assets/ship.gltf", butai_testkit::media::gltf(&["hull@hull.png", "never.png"]));
    sync(&scratch);
    rename(&scratch, "Assets/hull@hull.png", "Assets/paint.png");
    let project = open(&scratch);
    assert!(project.find("hull").unwrap_err().hint().unwrap().ends_with("run `butai sync`"));
    assert!(project.check().findings.iter().any(|it| it.message().ends_with("the address `hull` leads nowhere")));
    assert_eq!(
        Vec::from_iter(sync(&scratch).warnings.iter().map(ToString::to_string)),
        [
            "Assets/ship.gltf:4: the embedded path `hull@hull.png` leads nowhere, now that Assets/hull@hull.png is Assets/paint.png"
        ]
    );
    rename(&scratch, "Assets/other.png", "Assets/another.png");
    assert_eq!(sync(&scratch).warnings, []);
}
