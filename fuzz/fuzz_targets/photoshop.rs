//! A Photoshop file, after its signature. Other images are decoded by the crate `image`.
#![no_main]

extern crate butai_fuzz;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(texture) = butai_formats::Texture::decode(&[b"8BPS", input].concat(), "a.psd") {
        assert_eq!(texture.pixels().len(), 4 * texture.width() as usize * texture.height() as usize);
    }
});
