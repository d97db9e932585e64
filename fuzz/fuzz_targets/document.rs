//! A Unity text file or meta: parsing loses no byte, and an edit changes one value and can be undone.
#![no_main]

use butai_fuzz::edit::Edit;
use butai_unity::{Document, FieldKind};

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(document) = Document::parse(input) else { return };
    let start = document.objects().next().map_or(input.len(), |first| first.span().start);
    let objects: Vec<_> = document.objects().map(|it| it.raw()).collect();
    assert!(document.bytes() == input && objects.concat() == input[start..]);
    assert_eq!(document.validate().is_ok(), document.objects().all(|it| it.parse().is_ok()));
    let _ = butai_unity::listed_sub_assets(&document);
    for object in document.objects() {
        assert_eq!(document.line_at(object.span().start), object.line());
        let Ok(tree) = object.parse() else { continue };
        for field in tree.root().descendants() {
            assert!(object.span().start <= field.entry_span().start && field.span().end <= object.span().end);
            assert_eq!(field.text().is_some(), field.kind() == FieldKind::Scalar);
            std::hint::black_box((field.key(), field.reference()));
        }
    }

    let Some(mut edit) = Edit::any(&document) else { return };
    let mut expected = values(&document, edit.object);
    expected[edit.value].1 = Some(edit.text);
    assert_eq!(values(&edit.document, edit.object), expected);
    // Undoing checks the neighbours too, which may have been damaged from the start.
    assert!(edit.document.apply(edit.undo).is_err() || edit.document.bytes() == input);
});

/// The keys and texts of the object at this position.
fn values(document: &Document, object: usize) -> Vec<(Option<String>, Option<String>)> {
    let tree = document.objects().nth(object).unwrap().parse().unwrap();
    tree.root().descendants().map(|it| (it.key().map(Into::into), it.text().map(Into::into))).collect()
}
