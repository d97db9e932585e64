//! An edited version of a file, and how it differs from the one before.
//!
//! Most edits change the values of one written object. Then only that object is inspected and resolved, and the
//! rest of the file is merely compared.

use std::ops::Range;
use std::sync::Arc;

use butai_project::Project;
use butai_unity::{Document, RawObject, Resolved, Splice, damage, sequence};

use super::{Attempt, Version, require_sound, resolve};

pub(crate) struct Edited {
    pub document: Document,
    /// Absent if no byte has changed.
    pub resolved: Option<Arc<Resolved>>,
    /// The way to the version before.
    pub back: Vec<Splice>,
    /// The position of the object, if nothing but the values of one have changed.
    revised: Option<usize>,
}

impl Edited {
    pub fn new(project: &Project, before: Version<'_>, document: Document) -> Attempt<Self> {
        let [old, new] = differing(before.document.bytes(), document.bytes());
        if old.is_empty() && new.is_empty() {
            return Ok(Self { document, resolved: None, back: Vec::new(), revised: None });
        }
        let revision = sole_object(before.document, &document, &old)
            .and_then(|[old, new]| Some((project.resolver().revise(before.resolved, old, new)?, old.position())));
        let Some((resolved, position)) = revision else {
            let resolved = resolve(project, before.resolved.path(), &document)?;
            return Ok(Self::of(before, document, resolved.into()));
        };
        let back = line_splices(document.bytes(), new, &before.document.bytes()[old]);
        Ok(Self { document, resolved: Some(resolved.into()), back, revised: Some(position) })
    }

    /// For a document that is resolved already.
    pub fn of(before: Version<'_>, document: Document, resolved: Arc<Resolved>) -> Self {
        let back = object_splices(&document, before.document);
        Self { document, resolved: (!back.is_empty()).then_some(resolved), back, revised: None }
    }

    /// Refuses damage that `before` does not have.
    pub fn require_sound(&self, before: &Document, hint: &str) -> Attempt {
        let pair = self.revised.and_then(|at| before.objects().nth(at).zip(self.document.objects().nth(at)));
        match pair {
            Some((old, new)) if damage::is_harmless(old, new, &self.document)? => Ok(()),
            _ if self.back.is_empty() => Ok(()),
            _ => require_sound(&self.document, &[before], hint),
        }
    }
}

/// Both versions of the object that holds `changed`, a span of `before` outside which the two files are the same.
fn sole_object<'a>(before: &'a Document, after: &'a Document, changed: &Range<usize>) -> Option<[RawObject<'a>; 2]> {
    let old = before
        .objects()
        .find(|object| object.span().end >= changed.end)
        .filter(|object| object.span().start < changed.start)?;
    let new = after.objects().nth(old.position())?;
    let around = |object: RawObject<'_>, file: &Document| (object.span().start, file.bytes().len() - object.span().end);
    (around(old, before) == around(new, after)).then_some([old, new])
}

/// The splices that turn `before` into `after`: one for each run of changed lines.
pub(crate) fn splices_between(before: &Document, after: &Document) -> Vec<Splice> {
    let [old, new] = differing(before.bytes(), after.bytes());
    line_splices(before.bytes(), old, &after.bytes()[new])
}

/// Like [`splices_between`], with one for each changed object. It takes no search, however far apart those are.
fn object_splices(before: &Document, after: &Document) -> Vec<Splice> {
    let replacing = |start: usize, old: &[u8], new: &[u8]| {
        let [gone, come] = (old != new).then(|| differing(old, new))?;
        Some(Splice::new(start + gone.start..start + gone.end, &new[come]))
    };
    let [old, new] = [before, after]
        .map(|file| &file.bytes()[..file.objects().next().map_or(file.bytes().len(), |first| first.span().start)]);
    let (mut splices, mut wanted) = (Vec::from_iter(replacing(0, old, new)), after.objects().peekable());
    for object in before.objects() {
        let start = object.span().start;
        let is_new = |new: &RawObject<'_>| {
            new.id() != object.id() && before.object(new.id()).is_none_or(|old| old.position() < object.position())
        };
        while let Some(new) = wanted.next_if(is_new) {
            splices.push(Splice::new(start..start, new.raw()));
        }
        match wanted.next_if(|new| new.id() == object.id()) {
            Some(new) => splices.extend(replacing(start, object.raw(), new.raw())),
            None => splices.push(object.remove()),
        }
    }
    let end = before.bytes().len();
    splices.extend(wanted.map(|new| Splice::new(end..end, new.raw())));
    splices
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
