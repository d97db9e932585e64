//! Laws of the merge, on real files with random edits and on real histories.

use std::collections::BTreeMap;

use butai_review::merge::{ConflictKind, Options, Side, Versions, merge};
use butai_testkit::edits::{Edit, Editable, editable_files};
use fastrand::Rng;

use crate::merging::{clean, conflicted, files, flaws, swapped};

fn sorted_lines(text: &str) -> BTreeMap<i64, Vec<String>> {
    let sorted = |object: String| {
        let mut lines: Vec<_> = object.lines().map(String::from).collect();
        lines.sort();
        lines
    };
    Editable::parse(text).unwrap().by_id().into_iter().map(|(id, object)| (id, sorted(object))).collect()
}

#[test]
fn disjoint_edits_all_survive_and_swapping_the_sides_changes_only_order() {
    let mut merged_edits = 0;
    for (seed, (path, base)) in (0..).zip(editable_files(250)) {
        let edits = base.disjoint_edits(&mut Rng::with_seed(seed), 12);
        let (ours, theirs) = edits.split_at(edits.len() / 2);
        let texts = [&base, &base.with(ours), &base.with(theirs)].map(Editable::text);
        let files = files(&texts[0], &texts[1], &texts[2]);
        println!("{} {edits:?}", path.display());

        let merged = clean(files);
        let (got, expected) = (Editable::parse(&merged).unwrap().by_id(), base.with(&edits).by_id());
        assert!(got.keys().eq(expected.keys()));
        got.values().zip(expected.values()).for_each(|(got, expected)| assert_eq!(got, expected));
        assert!(sorted_lines(&clean(swapped(files))) == sorted_lines(&merged));
        merged_edits += edits.len();
    }
    assert!(merged_edits > 50);
}

#[test]
fn a_side_without_changes_gives_the_other_sides_bytes() {
    for (seed, (_, base)) in (0..).zip(editable_files(100)) {
        let (edited, base) = (base.with(&base.disjoint_edits(&mut Rng::with_seed(seed), 8)).text(), base.text());
        for files in [files(&base, &edited, &base), files(&base, &base, &edited), files(&base, &edited, &edited)] {
            assert!(clean(files) == edited);
        }
    }
}

#[test]
fn colliding_edits_give_small_conflicts_that_any_choices_settle() {
    let (mut with_conflicts, mut kinds) = (0, std::collections::BTreeSet::new());
    for (seed, (path, base)) in (0..).zip(editable_files(250)) {
        let random = &mut Rng::with_seed(seed);
        let edits = [(); 2].map(|()| base.disjoint_edits(random, 14));
        let texts = [&base, &base.with(&edits[0]), &base.with(&edits[1])].map(Editable::text);
        let files = files(&texts[0], &texts[1], &texts[2]);
        println!("{} {edits:?}", path.display());
        let merged = merge(files.map(str::as_bytes), &Options::default());
        if merged.conflicts.is_empty() {
            assert!(flaws(&String::from_utf8(merged.bytes).unwrap()) <= flaws(files.ours) + flaws(files.theirs));
            continue;
        }
        let open = conflicted(files);
        assert!(open.conflicts.iter().all(|it| it.kind != ConflictKind::File), "{:#?}", open.conflicts);
        // An override is added at no place that another edit can take away.
        for edit in edits.iter().flatten() {
            if let Edit::AddOverride { path, .. } = edit {
                assert!(open.ours.contains(path) && open.theirs.contains(path));
            }
        }
        let mut options = Options::default();
        open.conflicts
            .iter()
            .for_each(|it| options.choices.choose(it, if random.bool() { Side::Ours } else { Side::Theirs }));
        options.choices.choose_rest(Side::Ours);
        let mixed = merge(files.map(str::as_bytes), &options);
        assert!(mixed.conflicts.is_empty(), "{:#?}", mixed.conflicts);
        assert!(flaws(&String::from_utf8(mixed.bytes).unwrap()) <= flaws(files.ours) + flaws(files.theirs));
        with_conflicts += 1;
        kinds.extend(open.conflicts.iter().map(|it| it.kind));
    }
    assert!(with_conflicts > 0 && kinds.contains(&ConflictKind::Value));
}

#[test]
fn real_merges_agree_when_swapped_and_their_conflicts_can_be_settled_either_way() {
    let Some(cases) = butai_testkit::unpacked("merges/real") else { return };
    let bases =
        butai_testkit::files_under(&cases).into_iter().filter(|path| path.file_stem().is_some_and(|it| it == "base"));
    let mut whole_files = Vec::new();
    for base in bases {
        println!("{}", base.display());
        let read = |name| {
            String::from_utf8_lossy(
                &std::fs::read(base.with_file_name(name).with_extension(base.extension().unwrap())).unwrap(),
            )
            .into_owned()
        };
        let texts = Versions { base: "base", ours: "ours", theirs: "theirs" }.map(read);
        let files = texts.as_ref().map(String::as_str);
        let [merged, mirrored] =
            [files, swapped(files)].map(|files| merge(files.map(str::as_bytes), &Options::default()));
        assert_eq!(merged.conflicts.is_empty(), mirrored.conflicts.is_empty());
        match merged.conflicts.first() {
            Some(first) if first.kind == ConflictKind::File => whole_files.push((base, first.property.clone())),
            Some(_) => drop(conflicted(files)),
            None => {}
        }
    }
    // Only an input that is itself damaged may cost the whole file.
    whole_files.retain(|(_, cause)| !["base", "ours", "theirs"].iter().any(|name| cause.starts_with(name)));
    assert!(whole_files.is_empty(), "{whole_files:#?}");
}

#[test]
fn damaged_input_never_merges_into_something_unreadable() {
    for (seed, (_, base)) in (0..).zip(editable_files(150)) {
        let random = &mut Rng::with_seed(seed);
        let mut texts = [0, 6, 6].map(|count| base.with(&base.disjoint_edits(random, count)).text().into_bytes());
        let victim = &mut texts[random.usize(0..3)];
        let at = random.usize(0..victim.len());
        match random.u32(0..3) {
            0 => victim.truncate(at),
            1 => victim[at] = *random.choice(b"{}'\"\n:- ").unwrap(),
            _ => drop(victim.drain(at..victim.len().min(at + random.usize(1..400)))),
        }
        let merged = merge(Versions { base: &texts[0], ours: &texts[1], theirs: &texts[2] }, &Options::default());
        assert!(merged.conflicts.iter().all(|it| !it.property.contains("unexpectedly")));
        match butai_unity::Document::parse(merged.bytes.clone()).and_then(|file| file.validate()) {
            Ok(()) => assert!(merged.conflicts.is_empty()),
            Err(_) => assert!(!merged.conflicts.is_empty() && merged.bytes.windows(7).any(|it| it == b"<<<<<<<")),
        }
    }
}
