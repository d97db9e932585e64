//! What a report lists, and in which order. A change that many objects or files share is listed once.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::wording::{self, visible};
use crate::diff::{Difference, FileDiff, Kind};
use crate::words::count;

/// In fewer places, a change is listed in each.
pub(super) const LEAST_PLACES: usize = 3;

/// The changes that one node has, or that each of several has.
pub(super) struct Group<'a> {
    /// The nodes, each with its file if the group spans files. That of a whole file is empty.
    pub places: Vec<String>,
    pub changes: Vec<&'a Difference>,
}

/// The part of a report that is about one file, or about the changes that several share.
pub(super) struct Section<'a> {
    pub title: String,
    pub file: Option<&'a FileDiff>,
    pub groups: Vec<Group<'a>>,
    pub affects: Vec<&'a str>,
    /// Whether all that it has to tell is told in the section of shared changes.
    pub is_told: bool,
}

/// A change, and the position of its file.
type Use<'a> = (usize, &'a Difference);

/// With `with_noise`, save noise is listed. With `is_whole`, each change is listed by itself.
pub(super) fn sections<'a>(files: &[&'a FileDiff], with_noise: bool, is_whole: bool) -> Vec<Section<'a>> {
    let listed = |file: &'a FileDiff| file.shown(with_noise).filter(move |change| is_whole || !change.is_folded);
    let uses: Vec<Use<'a>> =
        files.iter().enumerate().flat_map(|(at, file)| listed(file).map(move |it| (at, it))).collect();
    let mut alike = HashMap::<_, Vec<usize>>::default();
    // Whole files stand by themselves, but for the metas that come and go with folders.
    let is_lone_meta = |&(file, change): &Use<'_>| {
        files[file].path.ends_with(".meta")
            && change.property.is_none()
            && matches!(change.kind, Kind::Added | Kind::Removed)
    };
    let may_share =
        |used: &Use<'_>| !is_whole && used.1.noise.is_none() && (used.1.object.is_some() || is_lone_meta(used));
    for (at, (_, change)) in uses.iter().enumerate().filter(|(_, used)| may_share(used)) {
        alike.entry((change.kind as u8, wording::pieces(change, usize::MAX), &change.contents)).or_default().push(at);
    }
    let mut sets: Vec<Vec<usize>> = Vec::new();
    for same in alike.into_values().filter(|same| same.len() >= LEAST_PLACES) {
        let by_file = same.chunk_by(|&a, &b| uses[a].0 == uses[b].0);
        match by_file.clone().count() {
            LEAST_PLACES.. => sets.push(same),
            _ => sets.extend(by_file.map(Vec::from)),
        }
    }
    let place = |&at: &usize| (uses[at].0, uses[at].1.node.as_str());
    // Two equal items that one list gains are two changes.
    sets.retain(|set| set.len() >= LEAST_PLACES && set.iter().map(place).collect::<BTreeSet<_>>().len() == set.len());
    sets.sort_unstable();

    // Changes that the same places share stand together, where the first of them would.
    let (mut is_shared, mut shared, mut firsts) = (vec![false; uses.len()], HashMap::default(), HashMap::default());
    for set in &sets {
        set.iter().for_each(|&at| is_shared[at] = true);
        let first = *firsts.entry(set.iter().map(place).collect::<Vec<_>>()).or_insert(set[0]);
        shared.entry(first).or_insert_with(|| (set, Vec::new())).1.push(uses[set[0]].1);
    }
    let section = |file: &&'a FileDiff| Section {
        title: visible(&file.path),
        file: Some(file),
        groups: Vec::new(),
        affects: file.affects.iter().map(String::as_str).collect(),
        is_told: false,
    };
    let (mut sections, mut across, mut spanned): (Vec<_>, _, _) =
        (files.iter().map(section).collect(), Vec::new(), BTreeSet::new());
    for (at, &(file, change)) in uses.iter().enumerate() {
        let groups = &mut sections[file].groups;
        if let Some((set, changes)) = shared.remove(&at) {
            let is_across = set.iter().any(|&other| uses[other].0 != file);
            let name = |(file, node): (usize, &str)| match (is_across, node) {
                (false, _) => visible(node),
                (true, "") => visible(&files[file].path),
                (true, _) => visible(&format!("{}: {node}", files[file].path)),
            };
            spanned.extend(set.iter().filter(|_| is_across).map(|&at| uses[at].0));
            (if is_across { &mut across } else { groups })
                .push(Group { places: set.iter().map(place).map(name).collect(), changes });
        } else if !is_shared[at] {
            match groups.last_mut().filter(|last| last.places.len() == 1 && last.changes[0].node == change.node) {
                Some(last) => last.changes.push(change),
                None => groups.push(Group { places: vec![visible(&change.node)], changes: vec![change] }),
            }
        }
    }
    let mut affects = BTreeSet::new();
    for &at in &spanned {
        let (section, is_noise) =
            (&mut sections[at], |group: &Group<'_>| group.changes.iter().all(|it| it.noise.is_some()));
        section.is_told =
            section.groups.iter().all(is_noise) && files[at].notes.is_empty() && files[at].still_used_by.is_empty();
        affects.extend(section.affects.iter().filter(|_| section.is_told));
    }
    if !across.is_empty() {
        let title = format!("In {}", count(spanned.len(), "file"));
        sections.insert(
            0,
            Section { title, file: None, groups: across, affects: affects.into_iter().collect(), is_told: false },
        );
    }
    sections
}

impl Group<'_> {
    /// The folder or node that holds all places, with its `/`; and the places without it.
    pub fn shortened(&self) -> (&str, Vec<&str>) {
        let first = &self.places[0];
        let mut ends = first.rmatch_indices('/').map(|(at, _)| at + 1);
        let end = ends.find(|&end| self.places.iter().all(|place| place.starts_with(&first[..end]))).unwrap_or(0);
        (&first[..end], self.places.iter().map(|place| &place[end..]).collect())
    }

    /// Such as `12 objects in Town/Dock`, for one with several places.
    pub fn heading(&self) -> String {
        let places = count(self.places.len(), if self.changes[0].object.is_some() { "object" } else { "file" });
        match self.shortened().0.trim_end_matches('/') {
            "" => places,
            holder => format!("{places} in {holder}"),
        }
    }
}
