//! The paths in glTF, FBX, OBJ, MTL, Collada and Effekseer files, and rewriting them.
#![no_main]

extern crate butai_fuzz;

use butai_formats::Format;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for format in [Format::Gltf, Format::Fbx, Format::Obj, Format::Mtl, Format::Effekseer, Format::Collada] {
        if format.embedded_paths(input).is_ok() {
            assert!(format.rewrite_paths(input, |_| None).unwrap() == input);
            if let Ok(moved) = format.rewrite_paths(input, |path| Some(format!("new/{path}"))) {
                assert!(format.embedded_paths(&moved).unwrap().iter().all(|it| it.path().starts_with("new/")));
            }
        }
    }
});
