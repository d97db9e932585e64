//! Files whose links are broken.

use std::collections::HashSet;
use std::path::Path;

use butai_testkit::yaml::{file, instance, node, object, stub};
use butai_unity::{Sources, WarningKind};

use crate::outline::{components, outline, warnings};
use crate::sources::Files;

#[track_caller]
fn check(objects: &[String], expected: &str, messages: &[&str]) {
    let scene = Files::default().prefab(1, &[node(10, "Boat", 0, &[], &[])]).scene(objects);
    assert_eq!(outline(&scene), expected);
    assert_eq!(warnings(&scene), messages.iter().map(|&it| (WarningKind::BrokenHierarchy, it)).collect::<Vec<_>>());
}

#[test]
fn where_parent_and_child_disagree_the_child_counts() {
    let (a, b) = (|children| node(10, "A", 0, children, &[]), |father| node(20, "B", father, &[], &[]));
    check(&[a(&[]), b(11)], "A(B)", &["`B` has the parent `A`, which does not list it"]);
    check(&[a(&[21]), b(0)], "A(B)", &["`B` is listed by `A` but does not name it as its parent"]);
    check(&[a(&[21, 21]), b(11)], "A(B)", &["`A` lists the child `B`, which is listed already"]);
    check(&[a(&[99])], "A", &["`A` lists the child &99, which is not in the file"]);
    check(&[b(99)], "B", &["`B` has the parent &99, which is not in the file"]);
    check(
        &[a(&[21]), b(31), node(30, "C", 0, &[], &[])],
        "A C(B)",
        &["`B` has the parent `C`, which does not list it"],
    );
}

#[test]
fn a_cycle_of_parents_loses_no_node() {
    let cut = "`A` is its own ancestor, and is shown as a root";
    check(&[node(10, "A", 21, &[21], &[]), node(20, "B", 11, &[11], &[])], "A(B)", &[cut]);
    check(&[node(10, "A", 11, &[11], &[])], "A", &[cut]);
    let inside_itself = [instance(5, 1, 6, &[], ""), stub(4, "Transform", 6, 5, 1, 11)];
    check(&inside_itself, "Boat", &["`Boat` is its own ancestor, and is shown as a root"]);
}

#[test]
fn broken_components_stubs_and_roots_are_reported() {
    let light = |owner| object(108, "Light", 12, &format!("m_GameObject: {{fileID: {owner}}}"));
    let a = |components| node(10, "A", 0, &[], components);
    check(&[a(&[12])], "A", &["`A` lists the component &12, which is not in the file"]);
    check(&[a(&[]), light(10)], "A", &["the Light &12 belongs to `A`, which does not list it"]);
    check(&[a(&[12]), light(0)], "A", &["the Light &12 is listed by `A` but does not name it"]);
    check(&[light(99)], "", &["the Light &12 belongs to &99, which is not in the file"]);
    check(&[object(1, "GameObject", 10, "m_Name: A")], "A", &["`A` has no Transform"]);
    check(&[stub(4, "Transform", 6, 5, 1, 11)], "", &["the stub &6 belongs to no instance in this file"]);
    let roots = object(1660057539, "SceneRoots", 9, "m_Roots:\n- {fileID: 99}");
    check(
        &[a(&[]), roots],
        "A",
        &["the scene's roots do not list `A`", "the scene's roots list &99, which is not in the file"],
    );
}

#[test]
fn of_two_objects_with_one_id_the_first_counts() {
    let scene = Files::default().scene(&[node(10, "A", 0, &[], &[]), object(108, "Light", 11, "m_Range: 1")]);
    assert_eq!(components(&scene, "A"), ["Transform"]);
    let expected = "Main.unity:17: the id &11 is already used on line 9; this object is left out";
    assert_eq!(scene.warnings()[0].to_string(), expected);
}

#[test]
fn a_syntax_error_names_its_line() {
    let text = file(&[node(10, "A", 0, &[], &[])]).replace("m_Father: {fileID: 0}", "m_Father: {fileID: 0");
    let error = Files::default().resolver().resolve("Main.unity", None, text.into()).unwrap_err();
    assert_eq!(error.line(), Some(16));
}

/// Damage that mostly leaves the syntax whole, so that it reaches the resolver.
fn damage(text: &str, random: &mut fastrand::Rng) -> String {
    const ENDS: [&str; 8] = [".Array.size", ".Array.data[0]", ".Array.data[1].x", ".x", ".rid", "", ".", ".Array"];
    const VALUES: [&str; 8] = ["", "0", "3", "-2", "Game Fx.Tint", "0100", "99999999999", "海"];
    let mut lines: Vec<String> = text.lines().map(Into::into).collect();
    let ids: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("--- ")?.split([' ', '&']).nth(2)).collect();
    for _ in 0..random.usize(1..40) {
        let at = random.usize(2..lines.len());
        let (line, id) = (lines[at].clone(), if random.u8(..8) == 0 { "0" } else { ids[random.usize(..ids.len())] });
        lines[at] = if let Some((head, tail)) = line.split_once("fileID: ").or(line.split_once('&')) {
            let glue = &line[head.len()..line.len() - tail.len()];
            format!("{head}{glue}{id}{}", tail.trim_start_matches(|c: char| c == '-' || c.is_ascii_digit()))
        } else if let Some((head, _)) = line.split_once("propertyPath: ") {
            let first = random.choice(["m_Materials", "m_Name", "m_LocalScale", "managedReferences[0]", "references"]);
            format!("{head}propertyPath: {}{}", first.unwrap(), random.choice(ENDS).unwrap())
        } else if let Some((head, _)) = line.split_once(": ").filter(|_| random.u8(..30) > 0) {
            format!("{head}: {}", random.choice(VALUES).unwrap())
        } else if random.u8(..10) == 0 {
            lines[random.usize(..lines.len())].clone()
        } else {
            line
        };
    }
    lines.join("\n")
}

#[test]
fn damaged_files_never_panic_and_stay_consistent() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("butai").join("sample");
    let sample = Files::under(&folder);
    let texts: Vec<_> = sample.ending_in(&[".unity", ".prefab"]).collect();
    let mut resolved = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut files = sample.clone_assets();
        for &(guid, _) in &texts {
            if random.bool() {
                files.replace(guid, damage(str::from_utf8(&sample.read(guid).unwrap()).unwrap(), &mut random));
            }
        }
        let resolver = files.resolver();
        for file in texts.iter().filter_map(|&(guid, _)| files.open(&resolver, guid).ok()) {
            let scene = file.scene();
            assert_eq!(scene.world_matrices().len(), scene.nodes().len());
            assert_eq!(scene.roots().map(|root| root.subtree().len()).sum::<usize>(), scene.nodes().len());
            for object in scene.objects() {
                assert!(scene.get(object.object().id()).is_some(), "seed {seed}");
                file.display_id(object.object().id());
            }
            assert_eq!(scene.nodes().map(|node| node.path()).collect::<HashSet<_>>().len(), scene.nodes().len());
            assert!(file.warnings().iter().all(|warning| warning.line() > 0), "seed {seed}");
            resolved += 1;
        }
    }
    assert!(resolved > 1500, "only {resolved} files got past the parser");
}
