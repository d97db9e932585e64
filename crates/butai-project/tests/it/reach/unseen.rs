//! Users that are not on disk, or cannot be read.

use std::fs;

use butai_testkit::yaml::{external, meta};
use butai_testkit::{Scratch, media};

use super::{data, packed, removal, shipping, sorted_unused};

const POINTER: &str = "version https://git-lfs.github.com/spec/v1\n";

fn with_spare() -> Scratch {
    let scratch = shipping("");
    scratch.asset("Assets/Spare.png", 3, "x");
    scratch
}

/// `unused`, `rm` and `pack` all name the cause.
fn assert_unseen(scratch: &Scratch, cause: &str) {
    let answers = [sorted_unused(scratch), removal(scratch, "Assets/Spare.png").1, packed(scratch).1];
    assert!(answers.iter().all(|lines| lines.len() == 1 && lines[0].contains(cause)), "{answers:?}");
}

fn assert_certain(scratch: &Scratch) {
    assert_eq!((sorted_unused(scratch), removal(scratch, "Assets/Spare.png").1), (vec!["Spare.png".into()], vec![]));
}

fn add_submodule(scratch: &Scratch, origin: &Scratch, path: &str) {
    origin.commit("first");
    scratch.commit("first");
    scratch.git(&["-c", "protocol.file.allow=always", "submodule", "add", origin.root().to_str().unwrap(), path]);
    scratch.commit("second");
}

#[test]
fn a_submodule_counts_while_it_is_absent_and_if_it_lies_among_the_assets() {
    for (path, counts) in [("Assets/Kit", true), ("Packages/com.example.kit", true), ("Docs", false)] {
        let (scratch, kit) = (with_spare(), Scratch::empty());
        kit.asset("Kit.cs", 10, "");
        add_submodule(&scratch, &kit, path);
        assert_certain(&scratch);
        scratch.git(&["submodule", "deinit", "--force", path]);
        fs::create_dir(scratch.path(&format!("{path}/Leftover"))).unwrap();
        for _ in ["a clone", "an archive"] {
            match counts {
                true => assert_unseen(&scratch, &format!("{path} is a submodule that is not checked out")),
                false => assert_certain(&scratch),
            }
            let _ = fs::remove_dir_all(scratch.path(".git"));
        }
    }
}

#[test]
fn a_submodule_of_a_submodule_counts() {
    let (scratch, kit, inner) = (with_spare(), Scratch::empty(), Scratch::empty());
    add_submodule(&kit, &inner, "Inner");
    add_submodule(&scratch, &kit, "Assets/Kit");
    assert_unseen(&scratch, "Assets/Kit/Inner is a submodule that is not checked out");
}

#[test]
fn a_sparse_checkout_counts_and_a_file_that_git_only_overlooks_does_not() {
    let scratch = with_spare();
    scratch.asset("Assets/Kit/Kit.cs", 10, "");
    scratch.commit("first");
    scratch.git(&["update-index", "--skip-worktree", "Assets/Kit/Kit.cs"]);
    assert_certain(&scratch);
    scratch.git(&["sparse-checkout", "set", "--no-cone", "/*", "!/Assets/Kit/"]);
    assert_unseen(&scratch, "lies outside the sparse checkout");
}

#[test]
fn a_local_package_that_is_absent_counts_and_a_download_does_not() {
    let scratch = with_spare();
    scratch.write("Packages/manifest.json", r#"{"dependencies": {"a": "1.0.0", "b": "file:../b.tgz"}}"#);
    assert_certain(&scratch);
    scratch.write("Packages/manifest.json", r#"{"dependencies": {"kit": "file:../../kit"}}"#);
    assert_unseen(&scratch, "the local package kit is not at ../../kit");
}

#[cfg(unix)]
#[test]
fn a_broken_link_counts() {
    let scratch = with_spare();
    std::os::unix::fs::symlink("../../Shared", scratch.path("Assets/Shared")).unwrap();
    assert_unseen(&scratch, "Assets/Shared");
}

#[test]
fn a_pointer_counts_as_a_meta_and_as_a_file_that_may_be_used() {
    for path in ["Assets/Main.unity.meta", "Assets/Test.unity", "Assets/Unknown.asset"] {
        let scratch = with_spare();
        scratch.asset("Assets/Test.unity", 2, data(""));
        scratch.write(path, POINTER);
        let doubt = format!("what {} needs cannot be seen (LFS pointer or unreadable)", path.trim_end_matches(".meta"));
        assert_eq!(sorted_unused(&scratch)[0], format!("Spare.png? {doubt}"));
        // The command notes the other pointers, as it does for `refs`.
        assert_eq!(removal(&scratch, "Assets/Spare.png").1.len(), usize::from(path.ends_with(".meta")));
    }
}

#[test]
fn a_file_without_a_guid_is_reached_by_path_and_may_be_what_a_dead_reference_means() {
    let scratch = shipping(&format!("ship: {}", external(3, 1)));
    scratch.asset("Assets/Ship.gltf", 3, media::gltf(&["Hull.png"]));
    scratch.write("Assets/Hull.png", "x");
    scratch.write("Assets/Lost.png", "x");
    assert_eq!(sorted_unused(&scratch), ["Lost.png"]);
    assert_eq!(packed(&scratch).0, ["Hull.png", "Main.unity", "Ship.gltf"]);
    scratch.write("Assets/Ship.gltf.meta", meta(3) + &format!("icon: {}\n", external(4, 1)));
    assert_eq!(sorted_unused(&scratch), ["Lost.png? it has no GUID, and a reference that leads nowhere may mean it"]);
}
