//! An `.effect` file, loaded and played.
#![no_main]

use butai_formats::Effect;
use butai_runtime::{Assets, Parameters};
use butai_testkit::MemorySource;

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let assets = Assets::new(MemorySource::with([("a.effect", input)]).open()).unwrap();
    let Ok(effect) = assets.load::<Effect>("a.effect").wait() else { return };
    let mut parameters = Parameters::default();
    for (looping, seconds) in [(false, 0.0), (false, effect.length() / 2.0), (true, 1.0), (true, 1e9)] {
        parameters.looping = looping;
        std::hint::black_box(effect.particles_at(seconds, &parameters).take(200).count());
    }
});
