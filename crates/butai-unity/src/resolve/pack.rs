//! Parsing an object straight into packed properties, with its links set aside.

use std::borrow::Cow;
use std::ops::Range;

use butai_scene::{NodeId, ObjectId, Properties, PropertiesBuilder, Reference};

use super::texts::Texts;
use crate::document::parser::{Place, Sink, Syntax};
use crate::prefab::{OWNING_INSTANCE, SOURCE_OBJECT};
use crate::{FileRef, RawObject, ReadError};

/// How an object is tied into the hierarchy and to a prefab.
#[derive(Default, PartialEq)]
pub(super) struct Links {
    /// A component's GameObject.
    pub owner: Option<ObjectId>,
    pub father: Option<ObjectId>,
    /// A GameObject's components, or a Transform's children.
    pub listed: Vec<ObjectId>,
    pub instance: Option<ObjectId>,
    pub source: Option<ObjectId>,
}

#[derive(Clone, Copy)]
enum Link {
    Owner,
    Father,
    Listed,
    Instance,
    Source,
    Other,
}

/// A script may have fields of its own called `m_Children` or `m_Component`, so those depend on the class.
#[inline]
fn link(class: &str, key: &str) -> Option<Link> {
    let is_transform = || matches!(class, "Transform" | "RectTransform");
    match key {
        "m_GameObject" => Some(Link::Owner),
        "m_Father" if is_transform() => Some(Link::Father),
        "m_Children" if is_transform() => Some(Link::Listed),
        "m_Component" if class == "GameObject" => Some(Link::Listed),
        "m_PrefabAsset" => Some(Link::Other),
        _ if OWNING_INSTANCE.contains(&key) => Some(Link::Instance),
        _ => SOURCE_OBJECT.contains(&key).then_some(Link::Source),
    }
}

/// Whether this field is structure, and so no property.
pub(super) fn is_link(class: &str, key: &str) -> bool {
    link(class, key).is_some()
}

/// The reference as a scene holds it, before stubs are replaced by what they stand for.
pub(super) fn lower(reference: FileRef) -> Reference {
    match reference.asset() {
        _ if reference.is_null() => Reference::Null,
        Some(asset) => Reference::Asset(asset, reference.object()),
        None => Reference::Local(NodeId::own(reference.object())),
    }
}

pub(super) fn pack(
    object: RawObject<'_>,
    class: &str,
    builder: &mut PropertiesBuilder,
) -> Result<(Properties, Links), ReadError> {
    builder.start(object.line());
    let mut packer =
        Packer { texts: Texts::of(object), class, builder, depth: 0, within: None, links: Links::default() };
    object.feed(&mut packer)?;
    Ok((packer.builder.finish(), packer.links))
}

struct Packer<'a> {
    texts: Texts<'a>,
    class: &'a str,
    builder: &'a mut PropertiesBuilder,
    /// The object's own map counts as 1.
    depth: usize,
    /// The link that the current top-level field is.
    within: Option<Link>,
    links: Links,
}

impl<'a> Packer<'a> {
    /// The key of the next value, unless that belongs to a link.
    #[inline(always)]
    fn enter(&mut self, place: Place) -> Option<Cow<'a, str>> {
        let key = self.texts.key(place);
        if self.depth == 1 {
            self.within = link(self.class, &key);
        }
        self.within.is_none().then_some(key)
    }
}

impl Sink for Packer<'_> {
    const REFERENCES: bool = true;

    #[inline]
    fn scalar(&mut self, place: Place, syntax: Syntax, span: Range<usize>) {
        if let Some(key) = self.enter(place) {
            self.builder.text(&key, place.line, &self.texts.scalar(syntax, span));
        }
    }

    #[inline]
    fn open(&mut self, place: Place, syntax: Syntax, _: usize) {
        if let Some(key) = self.enter(place).filter(|_| self.depth > 0) {
            match syntax {
                Syntax::BlockList | Syntax::FlowList => self.builder.open_list(&key, place.line),
                _ => self.builder.open_map(&key, place.line),
            }
        }
        self.depth += 1;
    }

    #[inline]
    fn close(&mut self, _: usize) {
        self.depth -= 1;
        if self.within.is_none() {
            self.builder.close();
        }
    }

    #[inline]
    fn reference(&mut self, place: Place, reference: FileRef) {
        if let Some(key) = self.enter(place) {
            self.builder.reference(&key, place.line, lower(reference));
        }
        let (links, target) = (&mut self.links, reference.local_target());
        match self.within {
            Some(Link::Owner) => links.owner = links.owner.or(target),
            Some(Link::Father) => links.father = target,
            Some(Link::Listed) => links.listed.extend(target),
            Some(Link::Instance) => links.instance = links.instance.or(target),
            Some(Link::Source) if !reference.is_null() => links.source = Some(reference.object()),
            _ => {}
        }
    }
}
