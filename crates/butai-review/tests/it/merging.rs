//! What every merge test does, and holds a conflicted result to.

use butai_review::merge::{Conflict, Conflicted, Options, Side, Versions, merge};
use butai_unity::{Document, NoSources, Resolver, WarningKind};

pub type Texts<'a> = Versions<&'a str>;

pub fn files<'a>(base: &'a str, ours: &'a str, theirs: &'a str) -> Texts<'a> {
    Versions { base, ours, theirs }
}

pub fn swapped(files: Texts<'_>) -> Texts<'_> {
    Versions { base: files.base, ours: files.theirs, theirs: files.ours }
}

#[track_caller]
pub fn clean(files: Texts<'_>) -> String {
    let merged = merge(files.map(str::as_bytes), &Options::default());
    assert!(merged.conflicts.is_empty(), "{:#?}", merged.conflicts);
    String::from_utf8(merged.bytes).unwrap()
}

/// The text with one side of every conflict kept, as a person would do it in an editor.
pub fn keep(marked: &str, side: Side) -> String {
    let mut within = None;
    let keeps = |line: &&str| {
        match line.get(..7) {
            Some("<<<<<<<") => within = Some(Side::Ours),
            Some("=======") => within = Some(Side::Theirs),
            Some(">>>>>>>") => within = None,
            _ => return within.is_none_or(|it| it == side),
        }
        false
    };
    marked.split_inclusive('\n').filter(keeps).collect()
}

/// What the resolver, which shares no code with the merge's own check, finds broken.
pub fn flaws(text: &str) -> usize {
    let file = Document::parse(text).unwrap();
    let resolved = Resolver::new(&NoSources, Default::default()).resolve_document("", None, &file).unwrap();
    let is_broken = |kind| matches!(kind, WarningKind::BrokenHierarchy | WarningKind::DuplicateId);
    let targets = text.split("{fileID: ").filter_map(|rest| rest.split_once('}')?.0.parse().ok()).filter(|&id| id != 0);
    let dangling: std::collections::BTreeSet<i64> =
        targets.filter(|&id| file.object(butai_scene::ObjectId(id)).is_none()).collect();
    resolved.own_warnings().iter().filter(|it| is_broken(it.kind())).count() + dangling.len()
}

pub struct Open {
    pub conflicts: Vec<Conflict>,
    pub marked: String,
    /// The result of taking that side everywhere.
    pub ours: String,
    pub theirs: String,
}

impl Open {
    pub fn names(&self) -> Vec<String> {
        self.conflicts.iter().map(|it| format!("{} {} {}", it.kind, it.object, it.property).trim().to_owned()).collect()
    }
}

/// Merges, expects conflicts, and checks that either side gives a valid file, by hand or by choosing.
#[track_caller]
pub fn conflicted(files: Texts<'_>) -> Open {
    let merged = merge(files.map(str::as_bytes), &Options::default());
    let marked = String::from_utf8(merged.bytes).unwrap();
    assert!(!merged.conflicts.is_empty() && marked.contains("<<<<<<< ours"), "{marked}");
    let allowed = flaws(files.ours) + flaws(files.theirs);
    let picked_up = Conflicted::read("file", marked.clone().into(), Some(files.base.into())).unwrap();
    // A mended list of roots is right for both sides, so that one conflict settles itself.
    let is_about_roots = merged.conflicts.iter().all(|it| it.object.starts_with("SceneRoots"));
    assert!(
        is_about_roots || !picked_up.settle(&Options::default()).unwrap().conflicts.is_empty(),
        "{:#?}",
        merged.conflicts
    );
    let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| {
        let by_hand = keep(&marked, side);
        assert!(flaws(&by_hand) <= allowed, "taking {side:?} does damage: {:#?}", merged.conflicts);
        let mut options = Options::default();
        options.choices.choose_rest(side);
        let chosen = merge(files.map(str::as_bytes), &options);
        assert!(chosen.conflicts.is_empty() && chosen.bytes == by_hand.as_bytes(), "{:#?}", merged.conflicts);
        let settled = String::from_utf8(picked_up.settle(&options).unwrap().bytes).unwrap();
        assert!(flaws(&settled) <= allowed);
        by_hand
    });
    Open { conflicts: merged.conflicts, marked, ours, theirs }
}
