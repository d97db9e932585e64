//! Pose JSON: what is imported opens whole, and its export imports to the same frames.
#![no_main]

use butai_replay::{Precision, Recording, Settings, import_json};

butai_fuzz::mutate_lines!();

fn import(json: &[u8], precision: Precision) -> Option<Recording> {
    let (mut settings, mut bytes) = (Settings::default(), Vec::new());
    settings.precision = precision;
    let imported = import_json(json, &mut bytes, settings).ok()?;
    let mut recording = Recording::from_bytes(bytes).expect("what was written opens");
    assert_eq!(recording.items().map(Result::unwrap).count() as u64, imported.frames);
    assert!(recording.warnings().is_empty());
    Some(recording)
}

fn export(mut recording: Recording) -> Vec<u8> {
    let mut json = Vec::new();
    recording.export_json(&mut json).unwrap();
    json
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(exact) = import(input, Precision::Exact) else { return };
    import(input, [Precision::Fine, Precision::Coarse][input.len() % 2]).expect("the precision decides what is read");
    let json = export(exact);
    assert!(export(import(&json, Precision::Exact).expect("an export imports")) == json);
});
