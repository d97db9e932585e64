//! A project's loose files as a source.

use std::fs;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use butai_project::ProjectSource;
use butai_runtime::{Error, Part, Source};
use butai_scene::Scene;
use butai_testkit::{Scratch, yaml};

use crate::{open, options};

const HARBOUR: &str = "Assets/Scenes/Harbour.unity";
const BOAT: &str = "Assets/Prefabs/Boat.prefab";

fn source(scratch: &Scratch) -> Arc<dyn Source> {
    Arc::new(ProjectSource::new(open(scratch)))
}

pub fn native() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("butai.toml", "");
    scratch
}

pub fn file(source: &dyn Source, name: &str) -> Result<Vec<u8>, Error> {
    Ok(source.read(source.catalog().find(name)?, Part::File)?.unwrap().into_vec())
}

pub fn scene(source: &dyn Source, name: &str, part: Part) -> Result<Scene, Error> {
    Ok(Scene::decode(&source.read(source.catalog().find(name)?, part)?.unwrap()).unwrap())
}

fn stamp(source: &dyn Source, name: &str) -> u64 {
    source.catalog().find(name).unwrap().stamp()
}

#[test]
fn gives_files_objects_and_settings() {
    let scratch = Scratch::sample();
    let source = &*source(&scratch);
    assert_eq!(file(source, "harbour").unwrap(), scratch.read(HARBOUR).as_bytes());
    let harbour = scene(source, "harbour", Part::Objects).unwrap();
    let mass = harbour.find("Town/Dock/Boat:Rigidbody").unwrap().object().properties().get("m_Mass").unwrap();
    assert_eq!((mass.number(), mass.origin().file()), (Some(1.0), BOAT));
    assert!(scene(source, "Assets/Models/Boat.fbx", Part::Objects).unwrap().nodes().len() > 1);

    let settings = scene(source, "Assets/Sprites/Walker.png", Part::Settings).unwrap();
    let [importer] = &settings.objects().collect::<Vec<_>>()[..] else { panic!("one object") };
    assert_eq!(importer.object().object_type().name(), "TextureImporter");
    let sprite = importer.object().properties().get("spriteSheet.sprites[2].name").unwrap();
    assert_eq!(sprite.text(), Some("Walker_2"));

    let catalog = source.catalog();
    assert_eq!(source.read(catalog.find("Assets/Audio/Bell.wav").unwrap(), Part::Objects), Ok(None));
    let planks = catalog.find("Assets/Textures/Planks.png").unwrap().id();
    assert_eq!(catalog.find("Assets/Materials/Wood.mat").unwrap().dependencies(), [planks]);
    assert!(catalog.find("Assets/Textures").is_err());
}

#[test]
fn the_profile_chooses_the_file_behind_an_address() {
    let scratch = native();
    scratch.asset("Assets/a-box.png", 1, "box");
    scratch.asset("Assets/knight.png", 2, "knight");
    open(&scratch).find("Assets/knight.png").unwrap().set_address("player", None).unwrap();
    open(&scratch).find("Assets/a-box.png").unwrap().set_address("player", Some("debug")).unwrap();
    for (profile, expected) in [(None, "knight"), (Some("release"), "knight"), (Some("debug"), "box")] {
        let mut options = options(&scratch);
        options.profile = profile.map(Into::into);
        let source = ProjectSource::open_with(scratch.root(), options).unwrap();
        assert_eq!(file(&source, "player").unwrap(), expected.as_bytes());
        assert_eq!(source.catalog().entries().filter(|entry| entry.address().is_some()).count(), 1);
    }
}

#[test]
fn files_without_a_guid_of_their_own_load_by_path() {
    let scratch = native();
    scratch.write("Assets/new.txt", "new");
    scratch.asset("Assets/a.txt", 1, "a");
    scratch.asset("Assets/copy.txt", 1, "copy");
    let source = &*source(&scratch);
    for (name, expected) in [("Assets/new.txt", "new"), ("Assets/copy.txt", "copy"), (&yaml::guid(1), "a")] {
        let id = source.catalog().find(name).unwrap().id();
        assert_eq!(file(source, &id.to_string()).unwrap(), expected.as_bytes());
    }
}

#[test]
fn a_stamp_follows_prefabs_models_metas_and_script_names() {
    let scratch = Scratch::sample();
    let mut source = source(&scratch);
    let mut changes = |edit: &dyn Fn()| {
        let before = stamp(&*source, "harbour");
        edit();
        source = source.refresh().unwrap().expect("something changed");
        stamp(&*source, "harbour") != before
    };
    assert!(changes(&|| scratch.replace(BOAT, "m_Mass: 1", "m_Mass: 2")));
    assert!(changes(&|| scratch.replace("Assets/Models/Boat.fbx.meta", "globalScale: 1", "globalScale: 2")));
    assert!(changes(&|| scratch.replace("Assets/Prefabs/提灯.prefab", "m_IsActive: 1", "m_IsActive: 0")));
    assert!(changes(&|| for end in ["cs", "cs.meta"] {
        let script = |name| scratch.path(&format!("Assets/Scripts/{name}.{end}"));
        fs::rename(script("Ferry"), script("Barge")).unwrap();
    }));
    assert!(!changes(&|| scratch.write("Assets/Textures/Planks.png", "other")));
    assert!(!changes(&|| scratch.write("Assets/Scripts/Barge.cs", "// other")));
    assert!(!changes(&|| scratch.asset("Assets/A.prefab", 1, scratch.read(BOAT))));
}

#[test]
fn edits_in_quick_succession_show_and_a_save_without_change_does_not() {
    let scratch = Scratch::unity();
    // The index reads only the start of a large binary file.
    for (name, size) in [("Assets/small.bin", 10), ("Assets/large.bin", 2 << 20)] {
        let mut bytes = vec![0; size];
        scratch.asset(name, size as u32, &bytes);
        let mut source = source(&scratch);
        for round in 1..6 {
            let before = stamp(&*source, name);
            bytes[size - 1] = round;
            scratch.write(name, &bytes);
            source = source.refresh().unwrap().unwrap();
            assert_ne!(stamp(&*source, name), before);
        }
        if size < 100 {
            scratch.write(name, &bytes);
            assert!(source.refresh().unwrap().is_none());
        }
    }
}

#[test]
fn a_file_that_was_read_during_a_save_gets_a_new_stamp() {
    let scratch = native();
    scratch.asset("Assets/a.txt", 1, "whole");
    let source = source(&scratch);
    scratch.write("Assets/a.txt", "wh");
    assert_eq!(file(&*source, "Assets/a.txt").unwrap(), b"wh");
    scratch.write("Assets/a.txt", "whole");
    let later = source.refresh().unwrap().unwrap();
    assert_ne!(stamp(&*later, "Assets/a.txt"), stamp(&*source, "Assets/a.txt"));
    assert!(later.refresh().unwrap().is_none());
}

#[test]
fn a_half_written_prefab_fails_with_its_scene() {
    let scratch = Scratch::sample();
    let (first, whole) = (source(&scratch), scratch.read(BOAT));
    scene(&*first, "harbour", Part::Objects).unwrap();
    let last_object = whole.rfind("--- !u!").unwrap();
    for length in (0..last_object).step_by(173).chain([last_object, whole.len() - 2]) {
        scratch.write(BOAT, &whole.as_bytes()[..length]);
        let source = first.refresh().unwrap().unwrap();
        for name in ["boat", "harbour"] {
            let error = scene(&*source, name, Part::Objects).err().unwrap_or_else(|| panic!("{name} at {length}"));
            assert_eq!((error.asset(), error.line().is_some()), (Some(BOAT), true), "{error} at {length}");
        }
    }
}

#[test]
fn a_scene_that_is_cut_between_objects_fails_at_first_sight() {
    let scratch = native();
    let root = yaml::node(10, "Root", 0, &[21], &[]);
    scratch.asset("Assets/cut.unity", 1, yaml::file(&[root]));
    scratch.asset("Assets/bare.unity", 2, yaml::file(&[]));
    scratch.asset("Assets/short.unity", 3, yaml::file(&[yaml::node(10, "Root", 0, &[], &[])]).trim_end());
    let source = &*source(&scratch);
    let error = scene(source, "Assets/cut.unity", Part::Objects).unwrap_err();
    assert!(error.to_string().starts_with("Assets/cut.unity:9: `Root` lists the child &21"), "{error}");
    assert!(scene(source, "Assets/bare.unity", Part::Objects).is_err());
    assert_eq!(scene(source, "Assets/short.unity", Part::Objects).unwrap().nodes().len(), 1);
}

#[test]
fn the_watch_hears_renames_new_folders_and_a_replaced_root() {
    let scratch = native();
    scratch.asset("Assets/a.txt", 1, "0");
    let mut source = source(&scratch);
    let (sender, wakes) = mpsc::channel();
    let watch = source.watch(Arc::new(move || sender.send(()).unwrap_or(()))).unwrap().unwrap();
    let mut await_text = |name: &str, text: &str| {
        while file(&*source, name).ok().is_none_or(|bytes| bytes != text.as_bytes())
            || source.catalog().find(name).unwrap().size() != text.len() as u64
        {
            wakes.recv_timeout(Duration::from_secs(60)).unwrap();
            source = source.refresh().ok().flatten().unwrap_or(source.clone());
        }
    };
    for text in ["one", "three"] {
        scratch.write("Assets/a.tmp", text);
        fs::rename(scratch.path("Assets/a.tmp"), scratch.path("Assets/a.txt")).unwrap();
        await_text("Assets/a.txt", text);
    }
    scratch.write("Assets/new/deep/b.txt", "b");
    await_text("Assets/new/deep/b.txt", "b");
    fs::rename(scratch.path("Assets"), scratch.path("Old")).unwrap();
    scratch.write("Assets/c.txt", "c");
    await_text("Assets/c.txt", "c");
    scratch.write("Assets/c.txt", "cc");
    await_text("Assets/c.txt", "cc");
    drop(watch);
    while wakes.recv().is_ok() {}
}
