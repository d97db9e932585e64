//! A glTF or GLB file, and the files that it names.
#![no_main]

use butai_formats::Model;
use butai_fuzz::{bundle, laws};
use butai_runtime::Assets;
use butai_testkit::MemorySource;

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let assets = Assets::new(MemorySource::with(bundle::files(input)).open()).unwrap();
    let Ok(model) = assets.load::<Model>("a.gltf").wait() else { return };
    laws::scene(model.scene());
    model.meshes().iter().for_each(|it| laws::mesh(&it.mesh));
});
