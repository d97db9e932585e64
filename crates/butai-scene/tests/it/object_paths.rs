//! Finding objects by their readable paths.

use butai_scene::{FindError, Scene};

use crate::made_up::{object, scene};

fn town() -> Scene {
    let parts = |classes: &[&str]| classes.iter().map(|class| object(class, "", &[])).collect();
    let nodes = vec![
        (0, "Town", parts(&["RectTransform"])),
        (1, "Boat", parts(&["Transform", "BoxCollider", "BoxCollider"])),
        (2, "Mast", vec![]),
        (1, "Boat", vec![]),
        (2, "Mast", vec![]),
        (1, "In/Out", vec![]),
        (2, "rig:Hips", parts(&["Transform"])),
        (1, "", vec![]),
        (1, "か\u{3099}き", vec![]),
        (0, "Town", vec![]),
    ];
    scene(
        nodes,
        vec![object("RenderSettings", "", &[]), object("Material", "Sea", &[]), object("Material", "Sea", &[])],
    )
}

#[test]
fn every_object_is_found_by_its_own_path() {
    let town = town();
    for object in town.objects() {
        assert!(std::ptr::eq(town.find(&object.path()).unwrap().object(), object.object()), "{object:?}");
    }
    let paths: Vec<_> = town.objects().map(|it| it.path()).collect();
    for path in ["Town/Boat[2]/Mast", "Town/Boat:BoxCollider[2]", "Town/In/Out/rig:Hips:Transform", "Sea:Material[2]"] {
        assert!(paths.iter().any(|it| it == path), "{path}");
    }
}

#[test]
fn other_spellings_lead_to_the_same_object() {
    for (typed, path) in [
        ("Town[1]/Boat[1]", "Town/Boat"),
        ("Town\\Boat\\Mast", "Town/Boat/Mast"),
        ("Town:Transform", "Town:RectTransform"),
        ("Town:GameObject", "Town"),
        ("Town/がき", "Town/か\u{3099}き"),
    ] {
        assert_eq!(town().find(typed).unwrap().path(), path);
    }
}

#[test]
fn a_path_that_fits_two_objects_is_refused() {
    let nodes = [(0, "A/B"), (0, "A"), (1, "B"), (0, "A"), (0, "A[2]")].map(|(depth, name)| (depth, name, vec![]));
    let scene = scene(nodes.into(), vec![]);
    for path in ["A/B", "A[2]"] {
        assert!(matches!(scene.find(path), Err(FindError::Ambiguous { candidates, .. }) if candidates.len() == 2));
    }
}

#[test]
fn a_miss_suggests_what_was_probably_meant() {
    for (typed, meant) in [
        ("town/baot/mast", Some("Town/Boat/Mast")),
        ("Mast", Some("Town/Boat/Mast")),
        ("Town/Boat:BoxColider", Some("Town/Boat:BoxCollider")),
        ("Town/Boat[3]", Some("Town/Boat[2]")),
        ("RenderSetings", Some("RenderSettings")),
        ("Lighthouse", None),
    ] {
        let Err(FindError::NotFound { path, suggestion, .. }) = town().find(typed) else { panic!("{typed} is found") };
        assert_eq!((path.as_str(), suggestion.as_deref()), (typed, meant));
    }
}
