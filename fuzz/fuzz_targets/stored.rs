//! A stored scene, and a stored patch or a second scene for it.
#![no_main]

use butai_fuzz::{bundle, laws};
use butai_scene::{Patch, Scene};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let parts = bundle::split(input);
    let other = parts[parts.len() - 1];
    let patch = Patch::decode(other).ok();
    if let Some(stored) = patch.as_ref().map(Patch::encode) {
        assert!(Patch::decode(&stored).expect("what was encoded decodes").encode() == stored);
    }
    let Ok(scene) = Scene::decode(parts[0]) else { return };
    laws::scene(&scene);

    let mut changed = scene.clone();
    if let Some(patch) = patch {
        if let Ok(undo) = changed.apply(&patch) {
            laws::scene(&changed);
            changed.apply(&undo).expect("a patch can be undone");
            assert!(changed.diff(&scene).is_empty(), "a patch that was undone has left a trace");
        } else {
            // A scene that repeats an id refuses every patch, and a diff of it means nothing.
            assert!(changed.encode() == scene.encode(), "a patch that was refused has left a trace");
        }
    } else if let Ok(target) = Scene::decode(other)
        && changed.apply(&scene.diff(&target)).is_ok()
    {
        assert!(changed.diff(&target).is_empty(), "a diff does not reach its target");
    }
});
