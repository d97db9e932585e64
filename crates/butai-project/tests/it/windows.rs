//! What only Windows asks of a writer: files that others hold open, long paths and forbidden names.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::thread;
use std::time::Duration;

use butai_project::{Error, Project, write_atomically};
use butai_testkit::Scratch;

use crate::options;

/// Opens a file as most programs do, so that others may read it but not replace it.
fn hold(scratch: &Scratch, path: &str) -> File {
    const SHARE_READ: u32 = 1;
    File::options().read(true).share_mode(SHARE_READ).open(scratch.path(path)).unwrap()
}

fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    fs::read_dir(scratch.path(folder)).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap()).collect()
}

#[test]
fn a_file_that_is_held_for_a_moment_is_replaced() {
    let scratch = Scratch::empty();
    scratch.write("a.txt", "old");
    let held = hold(&scratch, "a.txt");
    let scanner = thread::spawn(move || {
        thread::sleep(Duration::from_millis(100));
        drop(held);
    });
    write_atomically(&scratch.path("a.txt"), b"new").unwrap();
    scanner.join().unwrap();
    assert_eq!(fs::read(scratch.path("a.txt")).unwrap(), b"new");
}

#[test]
fn a_file_that_stays_held_is_kept_and_the_error_says_what_to_do() {
    let scratch = Scratch::empty();
    scratch.write("art/a.txt", "old");
    let _held = hold(&scratch, "art/a.txt");
    let error = write_atomically(&scratch.path("art/a.txt"), b"new").unwrap_err();
    assert!(Error::io("art/a.txt", &error).hint().unwrap().contains("close any program"));
    assert_eq!(fs::read(scratch.path("art/a.txt")).unwrap(), b"old");
    assert_eq!(names(&scratch, "art"), ["a.txt"]);
}

#[test]
fn paths_may_be_longer_than_260_characters() {
    let scratch = Scratch::sample();
    let folder = format!("Assets/{}", vec!["long".repeat(20); 4].join("/"));
    let project = Project::open_to_write(scratch.root(), options(&scratch)).unwrap();
    project.find("Assets/Materials/Wood.mat").unwrap().plan_move(&format!("{folder}/")).unwrap().carry_out().unwrap();
    write_atomically(&scratch.path(&format!("{folder}/Wood.mat")), b"new").unwrap();
    assert_eq!(names(&scratch, &folder), ["Wood.mat", "Wood.mat.meta"]);
}

#[test]
fn the_lock_leaves_no_file() {
    let scratch = Scratch::sample();
    let before = names(&scratch, "");
    drop(Project::open_to_write(scratch.root(), options(&scratch)).unwrap());
    assert_eq!(names(&scratch, ""), before);
}

#[test]
fn a_name_that_would_mean_something_else_is_refused() {
    let scratch = Scratch::sample();
    let project = Project::open_to_write(scratch.root(), options(&scratch)).unwrap();
    for name in ["Assets/Oak:old.mat", "Assets/nul.mat", "Assets/Woods./Oak.mat"] {
        let refused = project.find("Assets/Materials/Wood.mat").unwrap().plan_move(name).err().unwrap();
        assert!(refused.to_string().contains("Windows does not allow this name"), "{name}: {refused}");
    }
}
