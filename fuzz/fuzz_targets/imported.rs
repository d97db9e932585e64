//! FBX models, sprites, materials and prefabs with their metas, loaded from a project as a game does.
#![no_main]

use std::sync::Arc;

use butai_formats::{Material, Model, SceneAsset, Sprites};
use butai_fuzz::{bundle, laws};
use butai_project::{Options, ProjectSource};
use butai_runtime::Assets;

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = bundle::files(input);
    let scratch = bundle::project(&files);
    let mut options = Options::default();
    options.cache = None;
    let Ok(source) = ProjectSource::open_with(scratch.root(), options) else { return };
    let assets = Assets::new(Arc::new(source)).unwrap();
    for (name, _) in files {
        let path = &*format!("Assets/{name}");
        match name.rsplit('.').next() {
            Some("fbx") => {
                let Ok(model) = assets.load::<Model>(path).wait() else { continue };
                laws::scene(model.scene());
                model.meshes().iter().for_each(|it| laws::mesh(&it.mesh));
            }
            Some("png") => drop(assets.load::<Sprites>(path).wait()),
            Some("mat") => drop(assets.load::<Material>(path).wait()),
            Some("prefab") => drop(assets.load::<SceneAsset>(path).wait()),
            _ => {}
        }
    }
});
