//! An edited version of a file, and how it differs from the one before.
//!
//! Most edits change the values of one written object. Then only that object is inspected and resolved, and the
//! rest of the file is merely compared. After other edits, that is done for the vicinity of what has changed.

use std::ops::Range;
use std::sync::Arc;

use butai_project::{Asset, Project};
use butai_scene::{Node, ObjectId, Patch};
use butai_unity::{Document, ObjectChange, RawObject, Resolved, Splice, damage, sequence};
use foldhash::HashSet;

use super::{Attempt, Version, refuse_faults, require_sound, resolve};

pub(crate) struct Edited {
    pub document: Document,
    /// Absent if no byte has changed.
    pub resolved: Option<Arc<Resolved>>,
    pub step: Step,
}

/// How a version follows from the one before.
pub(crate) struct Step {
    /// The way to the version before.
    pub back: Vec<Splice>,
    reach: Reach,
}

/// What may have changed.
enum Reach {
    /// The values of the object at this position.
    Values(usize),
    /// These written objects, and the nodes at these positions before and after.
    Vicinity(HashSet<ObjectId>, [Vec<usize>; 2]),
    Anything,
}

impl Step {
    /// For versions that are any number of edits apart.
    pub fn between(before: &Document, after: &Document) -> Self {
        Self { back: way_back(before, after, &before.changes_to(after)), reach: Reach::Anything }
    }

    /// The nodes of the version before that may be otherwise now, or gone.
    pub fn affected<'r>(&self, before: &'r Resolved) -> Vec<Node<'r>> {
        match &self.reach {
            Reach::Vicinity(_, [old, _]) => old.iter().filter_map(|&at| before.scene().node_at(at)).collect(),
            _ => before.scene().nodes().collect(),
        }
    }

    pub fn patch(&self, before: &Resolved, after: &Resolved) -> Patch {
        match &self.reach {
            Reach::Vicinity(_, nodes) => before.scene().diff_at(after.scene(), nodes),
            _ => before.scene().diff(after.scene()),
        }
    }
}

impl Edited {
    pub fn new(project: &Project, before: Version<'_>, document: Document) -> Attempt<Self> {
        let [old, _] = differing(before.document.bytes(), document.bytes());
        let is_within = |object: &RawObject<'_>| object.span().end >= old.end;
        let sole = before.document.objects().find(is_within).filter(|object| object.span().start < old.start);
        Self::within(project, before, document, sole.map(RawObject::position))
    }

    /// Like [`new`](Self::new), where nothing outside the object at `position` has changed, if that is given.
    pub fn within(
        project: &Project,
        before: Version<'_>,
        document: Document,
        position: Option<usize>,
    ) -> Attempt<Self> {
        let (resolver, path) = (project.resolver(), before.resolved.path());
        let pair = position.and_then(|position| both_versions(before.document, &document, position));
        if let Some([old, new]) = pair.filter(|[old, new]| old.raw() != new.raw())
            && let Some(resolved) = resolver.revise(before.resolved, old, new)
        {
            let back = replacing(new.span().start, new.raw(), old.raw()).into_iter().collect();
            let step = Step { back, reach: Reach::Values(old.position()) };
            return Ok(Self { document, resolved: Some(resolved.into()), step });
        }
        let changes = before.document.changes_to(&document);
        let back = way_back(before.document, &document, &changes);
        if back.is_empty() {
            return Ok(Self { document, resolved: None, step: Step { back, reach: Reach::Anything } });
        }
        let guid = project.at_path(path).and_then(Asset::guid);
        let (resolved, reach) = match resolver.relink(before.resolved, guid, [before.document, &document], &changes) {
            Some(relinked) => (relinked.resolved, Reach::Vicinity(relinked.vicinity, relinked.nodes)),
            None => (resolve(project, path, &document)?, Reach::Anything),
        };
        Ok(Self { document, resolved: Some(resolved.into()), step: Step { back, reach } })
    }

    /// What the file resolves to now.
    pub fn after<'a>(&'a self, before: Version<'a>) -> &'a Resolved {
        self.resolved.as_deref().unwrap_or(before.resolved)
    }

    /// Refuses damage that `before` does not have.
    pub fn require_sound(&self, before: &Document, hint: &str) -> Attempt {
        match &self.step.reach {
            _ if self.resolved.is_none() => Ok(()),
            &Reach::Values(position)
                if let Some([old, new]) = both_versions(before, &self.document, position)
                    && damage::is_harmless(old, new, &self.document)? =>
            {
                Ok(())
            }
            Reach::Vicinity(ids, _) => refuse_faults(damage::new_faults_among(&self.document, before, ids)?, hint),
            _ => require_sound(&self.document, &[before], hint),
        }
    }
}

/// Both versions of an object, if as much stands before and after it in each file.
fn both_versions<'a>(before: &'a Document, after: &'a Document, position: usize) -> Option<[RawObject<'a>; 2]> {
    let (old, new) = (before.objects().nth(position)?, after.objects().nth(position)?);
    let around = |object: RawObject<'_>, file: &Document| (object.span().start, file.bytes().len() - object.span().end);
    (around(old, before) == around(new, after)).then_some([old, new])
}

/// The splice that turns `present`, which stands at `start`, into `wanted`.
pub(crate) fn replacing(start: usize, present: &[u8], wanted: &[u8]) -> Option<Splice> {
    let [gone, come] = (present != wanted).then(|| differing(present, wanted))?;
    Some(Splice::new(start + gone.start..start + gone.end, &wanted[come]))
}

/// The splices that turn `after` into `before`: one for each of the `changes` that led from that.
fn way_back(before: &Document, after: &Document, changes: &[ObjectChange<'_>]) -> Vec<Splice> {
    let mut splices = Vec::from_iter(replacing(0, after.preamble(), before.preamble()));
    let mut growth = after.preamble().len().wrapping_sub(before.preamble().len());
    for change in changes {
        let [old, new] = [change.old, change.new].map(|object| object.map_or(&[][..], RawObject::raw));
        splices.extend(replacing(before.start_of(change.position).wrapping_add(growth), new, old));
        growth = growth.wrapping_add(new.len()).wrapping_sub(old.len());
    }
    splices
}

/// The splices that turn `before` into `after`: one for each run of changed lines.
pub(crate) fn splices_between(before: &Document, after: &Document) -> Vec<Splice> {
    let [old, new] = differing(before.bytes(), after.bytes());
    line_splices(before.bytes(), old, &after.bytes()[new])
}

/// The splices that turn the lines at `span` of `file` into `wanted`.
fn line_splices(file: &[u8], span: Range<usize>, wanted: &[u8]) -> Vec<Splice> {
    let first = span.start;
    let [old, new] = [&file[span], wanted].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let ends = old.iter().scan(first, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<_> = std::iter::once(first).chain(ends).collect();
    let runs = sequence::differences(&old, &new).into_iter();
    runs.map(|(gone, come)| Splice::new(starts[gone.start]..starts[gone.end], new[come].concat())).collect()
}

/// A run of whole lines in each text, before and after which the two are the same.
fn differing(old: &[u8], new: &[u8]) -> [Range<usize>; 2] {
    // Slices are compared many times faster than single bytes.
    const STRIDES: [usize; 2] = [4096, 1];
    let same_length = |(a, b): (&[u8], &[u8])| (a == b).then_some(a.len());
    let head = STRIDES.into_iter().fold(0, |head, stride| {
        head + old[head..].chunks(stride).zip(new[head..].chunks(stride)).map_while(same_length).sum::<usize>()
    });
    let start = memchr::memrchr(b'\n', &old[..head]).map_or(0, |at| at + 1);
    let tail = STRIDES.into_iter().fold(0, |tail, stride| {
        let [old, new] = [old, new].map(|text| text[start..text.len() - tail].rchunks(stride));
        tail + old.zip(new).map_while(same_length).sum::<usize>()
    });
    let tail = memchr::memchr(b'\n', &old[old.len() - tail..]).map_or(0, |at| tail - at - 1);
    [old, new].map(|text| start..text.len() - tail)
}
