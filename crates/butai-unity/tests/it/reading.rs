//! Reading sound files, damaged ones and those past a limit.

use butai_scene::ObjectId;
use butai_testkit::yaml;
use butai_unity::{Document, Limits, ReadError, ReadErrorKind, claimed_guids, listed_sub_assets};

use crate::oddities;

/// A file with one object, whose first field is on line 5.
pub fn file(fields: &str) -> String {
    yaml::file(&[yaml::object(114, "MonoBehaviour", 1, fields)])
}

/// The line, key and text of every value, parents first.
pub fn values(document: &Document) -> Vec<(u32, Option<String>, Option<String>)> {
    let mut values = Vec::new();
    for object in document.objects() {
        let tree = object.parse().unwrap();
        values.extend(
            tree.root().descendants().map(|it| (it.line(), it.key().map(Into::into), it.text().map(Into::into))),
        );
    }
    values
}

fn text(fields: &str, path: &str) -> String {
    let document = Document::parse(file(fields)).unwrap();
    document.object(ObjectId(1)).unwrap().parse().unwrap().get(path).unwrap().text().unwrap().into()
}

fn failure(bytes: impl Into<Vec<u8>>, limits: Limits) -> ReadError {
    Document::parse_with(bytes, limits).and_then(|document| document.validate()).unwrap_err()
}

#[test]
fn wrapped_references_and_names_are_read_whole() {
    let wrapped = yaml::external(3, -7).replace(", ", ",\n  ");
    let document = Document::parse(file(&format!("boat: {wrapped}\nm_Name: Evening\n  Ferry"))).unwrap();
    let tree = document.object(ObjectId(1)).unwrap().parse().unwrap();
    assert_eq!(tree.get("boat").unwrap().reference().unwrap().to_string(), yaml::external(3, -7));
    let name = tree.get("m_Name").unwrap();
    assert_eq!((name.text().unwrap().as_ref(), name.line()), ("Evening Ferry", 8));
}

#[test]
fn empty_keys_stubs_and_odd_continuations_are_accepted() {
    assert_eq!(text("first:\n  : Any", "first."), "Any");
    for rest in ["'tis so", "\"quoted\" words", "{0} coins", "[1] left", "- and more", "# one"] {
        assert_eq!(text(&format!("say: well\n  {rest}\nnext: 1"), "say"), format!("well {rest}"));
    }
    let document = Document::parse(yaml::file(&[yaml::stub(4, "Transform", 5, 6, 7, 8)])).unwrap();
    let stub = document.object(ObjectId(5)).unwrap();
    assert_eq!((stub.is_stripped(), stub.class_id(), stub.class().as_ref(), stub.line()), (true, 4, "Transform", 3));
}

#[test]
fn numbers_keep_their_spelling_and_ids_their_digits() {
    for number in ["-0", "0.000000001", "1E-10", "9007199254740993", "007"] {
        assert_eq!(text(&format!("v: {{x: {number}}}"), "v.x"), number);
    }
    for id in [i64::MIN, -9007199254740993, i64::MAX] {
        let document =
            Document::parse(yaml::file(&[yaml::object(1, "A", id, &format!("me: {{fileID: {id}}}"))])).unwrap();
        let tree = document.object(ObjectId(id)).unwrap().parse().unwrap();
        assert_eq!(tree.get("me").unwrap().reference().unwrap().object(), ObjectId(id));
    }
}

#[test]
fn blank_lines_and_spaces_before_a_fold_are_content() {
    assert_eq!(text("say: 'one\n\n\n  two \n  three'", "say"), "one\n\ntwo  three");
    assert_eq!(text("say: \"one  \n  two\"", "say"), "one   two");
    assert_eq!(text("say: one \n  two", "say"), "one  two");
}

#[test]
fn memory_is_a_small_multiple_of_the_file() {
    let nodes: Vec<_> = (1..5000).map(|id| yaml::node(2 * id, "Crate", 0, &[], &[])).collect();
    let overrides = vec![(4, "m_LocalPosition.x", "1"); 10_000];
    for text in [yaml::file(&nodes), yaml::file(&[yaml::instance(1, 1, 0, &overrides, "")])] {
        let used = allocation_counter::measure(|| {
            let document = Document::parse(text.as_str()).unwrap();
            let trees: Vec<_> = document.objects().map(|object| object.parse().unwrap()).collect();
            assert!(trees.iter().map(|tree| tree.root().descendants().count()).sum::<usize>() > 50_000);
        });
        assert!(used.bytes_max < 8 * text.len() as u64, "{} for {}", used.bytes_max, text.len());
    }
}

#[test]
fn both_of_two_guids_are_reported() {
    let meta = format!("{}guid: {}\n", yaml::meta(1), yaml::guid(2));
    let claims: Vec<_> =
        claimed_guids(meta.as_bytes()).into_iter().map(|(guid, line)| (guid.to_string(), line)).collect();
    assert_eq!(claims, [(yaml::guid(1), 2), (yaml::guid(2), 3)]);
}

#[test]
fn a_bom_crlf_and_trimmed_spaces_change_no_value() {
    for document in oddities::documents() {
        let text = str::from_utf8(document.bytes()).unwrap().trim_start_matches('\u{feff}').replace('\r', "");
        // Only after a colon or a dash, since a space before a fold is content.
        let trimmed = text.replace(": \n", ":\n").replace("- \n", "-\n");
        let all = format!("\u{feff}{}", trimmed.replace('\n', "\r\n"));
        for variant in [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.trim_end().into(), trimmed, all] {
            assert_eq!(values(&Document::parse(variant.as_str()).unwrap()), values(&document), "{variant}");
            assert_eq!(claimed_guids(variant.as_bytes()), claimed_guids(document.bytes()));
        }
    }
}

#[test]
fn damage_is_reported_at_its_line() {
    let sound = file("a: 1\nb: 2\nc: 3");
    for (line_six, kind) in [
        ("  b: 'open", ReadErrorKind::Syntax),
        ("  b: {x: 1", ReadErrorKind::Syntax),
        ("  b: 'shut' more", ReadErrorKind::Syntax),
        ("    b: 2", ReadErrorKind::Syntax),
        ("\tb: 2", ReadErrorKind::Syntax),
        ("  no key", ReadErrorKind::Syntax),
        ("--- !u!1 &many", ReadErrorKind::Syntax),
        ("--- !u!1 &9223372036854775808", ReadErrorKind::Syntax),
        ("<<<<<<< HEAD", ReadErrorKind::Conflict),
        (">>>>>>>>> theirs", ReadErrorKind::Conflict),
    ] {
        let error = failure(sound.replace("  b: 2", line_six), Limits::default());
        assert_eq!((error.kind(), error.line()), (kind, Some(6)), "{line_six}: {error}");
        assert!(!error.hint().is_empty());
    }
}

#[test]
fn one_damaged_object_leaves_the_others_readable() {
    let document = Document::parse(file("a: 'open") + &yaml::object(1, "GameObject", 2, "m_Name: It's fine")).unwrap();
    assert_eq!(document.objects().map(|object| object.parse().is_ok()).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn other_encodings_are_refused_and_stray_bytes_are_kept() {
    let wide: Vec<u8> = format!("\u{feff}{}", file("a: 1")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(failure(wide, Limits::default()).to_string().contains("UTF-16"));
    assert_eq!(failure("", Limits::default()).kind(), ReadErrorKind::NotYaml);
    assert!(failure(file("a: 1").replace('\n', "\r"), Limits::default()).to_string().contains("carriage return"));

    let latin = [file("").as_bytes(), b"  a: caf\xe9\n"].concat();
    let document = Document::parse(latin.clone()).unwrap();
    assert_eq!(values(&document)[0].2.as_deref(), Some("caf<E9>"));
    assert_eq!(document.bytes(), latin);
}

#[test]
fn each_limit_is_exact_and_named() {
    let mut limits = Limits::default();
    let text = file("a: 1");
    limits.file_bytes = text.len() as u64;
    assert!(Document::parse_with(text.as_str(), limits).is_ok());
    let error = failure(text + "\n", limits);
    assert!(error.kind() == ReadErrorKind::Limit && error.hint().contains("file-bytes"), "{error:?}");

    let depth = Limits::default().value_depth;
    let nestings: [fn(usize) -> String; 3] = [
        |levels| format!("a: {}{}", "[".repeat(levels), "]".repeat(levels)),
        |levels| format!("a:\n{}x", "- ".repeat(levels)),
        |levels| (0..=levels).map(|level| format!("{}a:\n", " ".repeat(level))).collect(),
    ];
    for nested in nestings {
        Document::parse(file(&nested(depth))).unwrap().validate().unwrap();
        let error = failure(file(&nested(depth + 1)), Limits::default());
        assert!(error.kind() == ReadErrorKind::Limit && error.hint().contains("value-depth"), "{error:?}");
    }
    assert_eq!(failure(file(&nestings[0](1_000_000)), Limits::default()).kind(), ReadErrorKind::Limit);
}

#[test]
fn a_blob_of_megabytes_is_one_value() {
    let blob = "00ff".repeat(1 << 20);
    assert_eq!(text(&format!("data: {blob}\nnext: 1"), "data").len(), blob.len());
}

/// Uses all that can be done with a file, as far as it can be read. Returns whether it was sound.
fn exercise(bytes: &[u8], random: &mut fastrand::Rng) -> bool {
    claimed_guids(bytes);
    let Ok(document) = Document::parse(bytes) else { return false };
    let _ = listed_sub_assets(&document);
    for object in document.objects() {
        let _ = object.class();
        let Ok(tree) = object.parse() else { continue };
        let fields: Vec<_> = [tree.root()].into_iter().chain(tree.root().descendants()).collect();
        for field in &fields {
            let _ = (field.key(), field.text(), field.reference(), field.get("a.b[0]"));
            assert!(field.span().end <= object.span().end);
            assert_eq!(document.line_at(field.entry_span().start), field.line(), "{}", bytes.escape_ascii());
        }
        let mut edited = document.clone();
        if let Ok(undo) = edited.apply([fields[random.usize(..fields.len())].set_text("new: text")]) {
            // An edit can mend an object, and then its undoing is refused.
            assert!(edited.apply(undo).is_err() || edited.bytes() == bytes);
        }
    }
    document.validate().is_ok()
}

#[test]
fn random_damage_never_panics() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(2011), [0; 2]);
    for document in oddities::documents() {
        for _ in 0..1500 {
            let mut bytes = document.bytes().to_vec();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..=bytes.len());
                let end = (at + random.usize(..12)).min(bytes.len());
                let sign = *random.choice(b" \n\r\t:-'\"\\{}[],&!u0").unwrap();
                match random.u8(..5) {
                    0 => bytes.truncate(at),
                    1 => drop(bytes.drain(at..end)),
                    2 => bytes.insert(at, sign),
                    3 => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte = sign),
                    _ => bytes[at..end].iter_mut().take(1).for_each(|byte| *byte = random.u8(..)),
                }
            }
            outcomes[usize::from(exercise(&bytes, &mut random))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
}
