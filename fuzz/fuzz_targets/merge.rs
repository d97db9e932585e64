//! Base, ours and theirs, and the laws of merging them.
#![no_main]

use butai_review::merge::{ConflictKind, Conflicted, Merged, Options, Side, Versions, merge};
use butai_unity::Document;

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let parts = butai_fuzz::bundle::split(input);
    let [base, ours, theirs, ..] = parts[..] else { return drop(settled(input, None, Side::Theirs)) };
    let files = Versions { base, ours, theirs };
    let merged = merge(files, &Options::default());
    if ![base, ours, theirs].into_iter().all(is_sound) {
        return;
    }
    let swapped = merge(Versions { base, ours: theirs, theirs: ours }, &Options::default());
    assert_eq!(merged.conflicts.is_empty(), swapped.conflicts.is_empty(), "the order of the sides decides");

    if merged.conflicts.is_empty() {
        assert!(is_sound(&merged.bytes), "a clean result cannot be read");
        let alone = merge(Versions { base, ours, theirs: base }, &Options::default());
        assert!(!alone.conflicts.is_empty() || alone.bytes == ours, "an unchanged side has changed the other");
    } else if merged.conflicts.iter().all(|it| it.kind != ConflictKind::File) {
        for side in [Side::Ours, Side::Theirs] {
            let chosen = merge(files, &choosing(side));
            assert!(chosen.conflicts.is_empty() && is_sound(&chosen.bytes), "choosing a side does not settle it");
            let by_markers = settled(&merged.bytes, Some(base), side).expect("the markers cannot be settled");
            assert!(!by_markers.conflicts.is_empty() || is_sound(&by_markers.bytes));
        }
    }
});

fn is_sound(file: &[u8]) -> bool {
    Document::parse(file).is_ok_and(|it| it.validate().is_ok())
}

fn choosing(side: Side) -> Options<'static> {
    let mut options = Options::default();
    options.choices.choose_rest(side);
    options
}

fn settled(marked: &[u8], base: Option<&[u8]>, side: Side) -> Option<Merged> {
    Conflicted::read("file", marked.into(), base.map(Into::into)).ok()?.settle(&choosing(side)).ok()
}
