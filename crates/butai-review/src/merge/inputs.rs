//! The three files, opened, and what is known of each object in them.

use butai_scene::ObjectId;
use butai_unity::edit::{adopted, newline_of};
use butai_unity::objects::Links;
use butai_unity::{Document, Limits, RawObject, ReadError};
use foldhash::{HashMap, HashSet};

use super::{Side, Versions};

pub(super) struct Inputs {
    /// Each ends in a line break, and all break lines as ours does.
    pub files: Versions<Document>,
    /// Whether the result is to end in a line break.
    ends_whole: bool,
    /// The objects that either side has added, changed or deleted, in file order.
    pub touched: Vec<ObjectId>,
    /// Sets of objects that come from one side together. They no longer count as touched.
    pub regions: Vec<Vec<ObjectId>>,
    /// The links of all those objects.
    links: Versions<HashMap<ObjectId, Links>>,
}

/// An input that cannot be merged, and why.
pub(super) struct Unreadable {
    pub version: &'static str,
    pub error: ReadError,
}

pub(super) const NAMES: Versions<&str> = Versions { base: "base", ours: "ours", theirs: "theirs" };

impl Inputs {
    pub fn open(texts: Versions<&[u8]>, limits: Limits) -> Result<Self, Unreadable> {
        let newline = newline_of(texts.ours);
        let ends = texts.map(|text| text.ends_with(b"\n"));
        let open = |(text, version): (&[u8], &'static str)| {
            let failed = |error| Unreadable { version, error };
            butai_unity::classify(text).map_err(failed)?;
            let mut text = adopted(text, text, texts.ours).into_owned();
            if !text.ends_with(b"\n") {
                text.extend_from_slice(newline.as_bytes());
            }
            Document::parse_with(text, limits).map_err(failed)
        };
        let files = texts.zip(NAMES).map(open).transpose()?;

        let mut seen = HashSet::default();
        let is_touched = |id: &ObjectId| {
            let raw = files.as_ref().map(|file| file.object(*id).map(RawObject::raw));
            (raw.ours != raw.base || raw.theirs != raw.base) && seen.insert(*id)
        };
        let others = [&files.theirs, &files.base].into_iter().flat_map(Document::objects).map(RawObject::id);
        let ids = files.ours.objects().map(RawObject::id).chain(others.filter(|&id| files.ours.object(id).is_none()));
        let touched: Vec<_> = ids.filter(is_touched).collect();

        // Parsing here also finds damaged syntax in what the result will leave out.
        let read = |(file, version): (&Document, _), of_base: &HashMap<ObjectId, Links>| {
            let links = |object: RawObject<'_>| {
                let is_as_in_base = || files.base.object(object.id()).is_some_and(|old| old.raw() == object.raw());
                match of_base.get(&object.id()).filter(|_| is_as_in_base()) {
                    Some(links) => Ok((object.id(), links.clone())),
                    None => Ok((object.id(), Links::read(object, object.parse()?.root()))),
                }
            };
            let all: Result<HashMap<_, _>, _> = touched.iter().filter_map(|&id| file.object(id)).map(links).collect();
            all.map_err(|error| Unreadable { version, error })
        };
        let named = files.as_ref().zip(NAMES);
        let base = read(named.base, &HashMap::default())?;
        let links = Versions { ours: read(named.ours, &base)?, theirs: read(named.theirs, &base)?, base };
        Ok(Self {
            files,
            ends_whole: ends[ends.agreed(bool::eq).unwrap_or(Side::Ours)],
            touched,
            regions: Vec::new(),
            links,
        })
    }

    pub fn set_aside(&mut self, regions: Vec<Vec<ObjectId>>) {
        let members: HashSet<_> = regions.iter().flatten().collect();
        self.touched.retain(|id| !members.contains(id));
        self.regions.extend(regions);
    }

    pub fn newline(&self) -> &'static str {
        self.files.ours.newline()
    }

    pub fn objects(&self, id: ObjectId) -> Versions<Option<RawObject<'_>>> {
        self.files.as_ref().map(|file| file.object(id))
    }

    /// The links of a touched object.
    pub fn links(&self, id: ObjectId) -> Versions<Option<&Links>> {
        self.links.as_ref().map(|links| links.get(&id))
    }

    /// The links of any object of one side.
    pub fn links_in(&self, side: Side, id: ObjectId) -> Option<Links> {
        let read =
            || self.files[side].object(id).and_then(|object| Some(Links::read(object, object.parse().ok()?.root())));
        self.links[side].get(&id).cloned().or_else(read)
    }

    /// The objects that only `side` has, with their links.
    pub fn added(&self, side: Side) -> impl Iterator<Item = (ObjectId, &Links)> {
        self.touched.iter().filter_map(move |&id| {
            let links = self.links(id);
            Some((id, links[side].filter(|_| links.base.is_none() && links[side.other()].is_none())?))
        })
    }

    /// The objects that `side` has deleted and the other still has.
    pub fn deleted(&self, side: Side) -> impl Iterator<Item = ObjectId> {
        self.touched.iter().copied().filter(move |&id| {
            let links = self.links(id);
            links.base.is_some() && links[side].is_none() && links[side.other()].is_some()
        })
    }

    /// Takes back the final line break, if that was only added here.
    pub fn finish(&self, mut text: Vec<u8>) -> Vec<u8> {
        if !self.ends_whole && text.ends_with(b"\n") {
            text.truncate(text.len() - if text.ends_with(b"\r\n") { 2 } else { 1 });
        }
        text
    }
}
