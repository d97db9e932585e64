//! Adding, removing and copying whole objects, and writing new files.

use butai_scene::ObjectId;

use super::emit::Emitter;
use super::layout::adopted;
use super::split::HEADER_START;
use super::value::{Map, Value};
use super::{Document, RawObject, Splice};
use crate::class;
use crate::objects::PREFAB_ASSET;

/// An object that is about to be written.
#[derive(Clone, Debug)]
pub struct NewObject<'a> {
    class_id: u32,
    class: &'a str,
    id: ObjectId,
    /// For a stripped stub, the prefab instance that it belongs to.
    instance: Option<ObjectId>,
    fields: Value<'a>,
}

/// How Unity orders the objects of a file.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectOrder {
    /// By id, as in a scene.
    ById,
    /// The prefab's GameObjects by id, each followed by its components, and then its instances by id, each followed by its stubs by id.
    Prefab,
}

impl ObjectOrder {
    /// The order of the file at `path`.
    pub fn of(path: &str) -> Self {
        if path.to_ascii_lowercase().ends_with(".prefab") { Self::Prefab } else { Self::ById }
    }
}

impl<'a> NewObject<'a> {
    /// An object of the class that has this number and name.
    pub fn new(class_id: u32, class: &'a str, id: ObjectId, fields: Map<'a>) -> Self {
        Self { class_id, class, id, instance: None, fields: fields.into() }
    }

    /// The same as a stripped stub of the prefab instance `instance`.
    #[must_use]
    pub fn stripped(self, instance: ObjectId) -> Self {
        Self { instance: Some(instance), ..self }
    }

    /// The fileID.
    pub fn id(&self) -> ObjectId {
        self.id
    }

    /// Without the ending of its last line.
    fn emit(&self, emitter: &mut Emitter<'_>) {
        let stripped = if self.instance.is_some() { " stripped" } else { "" };
        emitter.push(&format!("{HEADER_START}{} &{}{stripped}", self.class_id, self.id));
        emitter.new_line(0);
        emitter.entry(Some(self.class), &self.fields);
    }
}

/// A whole file with these objects, in this order.
pub fn new_file(objects: &[NewObject<'_>]) -> Vec<u8> {
    let mut emitter = Emitter::new(b"", 0);
    emitter.push("%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n");
    for object in objects {
        object.emit(&mut emitter);
        emitter.new_line(0);
    }
    emitter.finish()
}

/// A whole meta with these entries.
pub fn new_meta(entries: Map<'_>) -> Vec<u8> {
    let mut emitter = Emitter::new(b"", 0);
    emitter.meta(&entries.into());
    emitter.new_line(0);
    emitter.finish()
}

#[doc(hidden)]
impl Document {
    /// The edit that adds `objects` together, where Unity would put the first of them.
    pub fn add_objects(&self, objects: &[NewObject<'_>], order: ObjectOrder) -> Splice {
        let next = objects.first().and_then(|first| self.successor(first, order));
        self.objects_at(next.map_or(self.bytes.len(), |next| next.span().start), objects)
    }

    fn objects_at(&self, at: usize, objects: &[NewObject<'_>]) -> Splice {
        // The file's last line may have no ending, and then stays so.
        let (mut emitter, is_open) = (Emitter::new(&self.bytes, at), !self.bytes[..at].ends_with(b"\n"));
        for object in objects {
            if is_open {
                emitter.new_line(0);
            }
            object.emit(&mut emitter);
            if !is_open {
                emitter.new_line(0);
            }
        }
        Splice::new(at..at, emitter.finish())
    }

    /// The edit that adds `object` directly after `previous`.
    pub fn add_after(&self, previous: RawObject<'_>, object: &NewObject<'_>) -> Splice {
        self.objects_at(previous.span().end, std::slice::from_ref(object))
    }

    /// The edit that adds copies of `objects`, which may be of another document, before the byte `at`.
    pub fn add_copies(&self, at: usize, objects: &[RawObject<'_>]) -> Splice {
        let (mut out, is_open) = (Vec::new(), !self.bytes[..at].ends_with(b"\n"));
        for object in objects {
            let text = adopted(object.raw(), &object.document.bytes, &self.bytes);
            let bare = text.strip_suffix(b"\n").map_or(&*text, |line| line.strip_suffix(b"\r").unwrap_or(line));
            let newline = self.newline().as_bytes();
            out.extend(if is_open { [newline, bare] } else { [bare, newline] }.concat());
        }
        Splice::new(at..at, out)
    }

    /// The byte at which Unity would put an object with this class and id. A stub names its instance.
    pub fn place_for(&self, class_id: u32, id: ObjectId, instance: Option<ObjectId>, order: ObjectOrder) -> usize {
        let new = NewObject { instance, ..NewObject::new(class_id, "", id, Map::new()) };
        self.successor(&new, order).map_or(self.bytes.len(), |next| next.span().start)
    }

    fn successor(&self, new: &NewObject<'_>, order: ObjectOrder) -> Option<RawObject<'_>> {
        // Before 2018.3, a prefab opens with a record of itself that has the class of an instance.
        let is_instance =
            |object: &RawObject<'_>| object.class_id() == class::PREFAB_INSTANCE && object.id() != PREFAB_ASSET;
        match (order, new.instance) {
            (ObjectOrder::ById, _) => self.objects().find(|object| object.id() > new.id),
            (ObjectOrder::Prefab, Some(instance)) => {
                let mut following = self.objects().skip(self.object(instance)?.position() + 1);
                following.find(|object| object.id() > new.id || !object.is_stripped())
            }
            (ObjectOrder::Prefab, None) => {
                let is_later = |object: &RawObject<'_>| match new.class_id {
                    class::PREFAB_INSTANCE => is_instance(object) && object.id() > new.id,
                    class::GAME_OBJECT if object.class_id() == class::GAME_OBJECT => object.id() > new.id,
                    _ => is_instance(object),
                };
                self.objects().find(is_later)
            }
        }
    }

    /// The edit that makes `objects`, which may be of this document or of others, all that it holds.
    pub fn set_objects<'o>(&self, objects: impl IntoIterator<Item = RawObject<'o>>) -> Splice {
        let objects: Vec<_> = objects.into_iter().collect();
        let stays = |(new, old): &(&RawObject<'_>, RawObject<'_>)| {
            std::ptr::eq(new.document, self) && new.at == old.at && old.raw().ends_with(b"\n")
        };
        let head = objects.iter().zip(self.objects()).take_while(stays).count();
        let tail = objects[head..].iter().rev().zip(self.objects().skip(head).rev()).take_while(stays).count();
        let span = self.start_of(head)..self.start_of(self.headers.len() - tail);

        let (mut out, mut is_open) = (Vec::new(), head == 0 && self.headers.is_empty() && !self.bytes.ends_with(b"\n"));
        for object in &objects[head..objects.len() - tail] {
            out.extend(self.newline().bytes().filter(|_| is_open));
            out.extend_from_slice(&adopted(object.raw(), &object.document.bytes, &self.bytes));
            is_open = !out.ends_with(b"\n");
        }
        out.extend(self.newline().bytes().filter(|_| is_open && tail > 0));
        Splice::new(span, out)
    }
}

#[doc(hidden)]
impl RawObject<'_> {
    /// The edit that removes this object.
    pub fn remove(self) -> Splice {
        Splice::new(self.span(), "")
    }

    /// The edit that gives this object another id. References to it stay as they are.
    pub fn set_id(self, id: ObjectId) -> Splice {
        let header = &self.document.bytes[self.span().start..self.header().body as usize];
        let start = memchr::memchr(b'&', header).map_or(header.len(), |anchor| anchor + 1);
        let digits = header[start..].iter().take_while(|byte| !byte.is_ascii_whitespace()).count();
        Splice::new(self.span().start + start..self.span().start + start + digits, id.to_string())
    }

    /// The edit that puts a copy of `source`, which may be of another document, in this object's place.
    pub fn set(self, source: RawObject<'_>) -> Splice {
        let mut bytes = adopted(source.raw(), &source.document.bytes, &self.document.bytes).into_owned();
        if !bytes.ends_with(b"\n") && self.span().end < self.document.bytes.len() {
            bytes.extend(self.document.newline().bytes());
        }
        Splice::new(self.span(), bytes)
    }
}
