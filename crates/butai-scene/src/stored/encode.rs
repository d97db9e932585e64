//! Writing the tables, objects and scenes.

use std::hash::Hash;

use foldhash::HashMap;

use super::numbers::Writer;
use super::{AXES, DIRECTIONS, SCENE_MAGIC, VERSION};
use crate::properties::Part;
use crate::{AssetId, Instance, NodeId, Object, ObjectId, ObjectType, Properties, Scene};

impl Scene {
    /// The scene as bytes that [`decode`](Self::decode) reads in this and every later release.
    ///
    /// The same scene always gives the same bytes. Origins are kept, except that an absolute path is cut down to
    /// its file name.
    pub fn encode(&self) -> Vec<u8> {
        let (mut encoder, mut out) = (Encoder::default(), Writer::default());
        let space = self.space();
        out.size(AXES.iter().take_while(|axis| **axis != space.up).count());
        out.size(DIRECTIONS.iter().take_while(|direction| **direction != space.forward).count());
        out.byte(space.left_handed.into());
        out.raw(&space.metres_per_unit.to_le_bytes());
        out.size(self.nodes().len());
        for node in self.nodes() {
            out.size(node.depth());
            encoder.object(&mut out, node.object());
            out.size(node.components().len());
            node.components().iter().for_each(|component| encoder.object(&mut out, component));
            encoder.instance(&mut out, node.instance());
        }
        out.size(self.loose_objects().len());
        self.loose_objects().for_each(|loose| encoder.object(&mut out, loose.object()));
        encoder.finish(SCENE_MAGIC, &out)
    }
}

/// Distinct entries, numbered in the order of their first use.
pub(super) struct Table<T>(HashMap<T, usize>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<T: Hash + Eq> Table<T> {
    pub fn index(&mut self, entry: T) -> usize {
        let next = self.0.len();
        *self.0.entry(entry).or_insert(next)
    }

    fn write(self, out: &mut Writer, mut write: impl FnMut(&mut Writer, T)) {
        let mut entries: Vec<_> = self.0.into_iter().collect();
        entries.sort_unstable_by_key(|(_, index)| *index);
        out.size(entries.len());
        entries.into_iter().for_each(|(entry, _)| write(out, entry));
    }
}

type TypeParts<'a> = (&'a str, Option<(AssetId, ObjectId)>, Option<&'a str>);

#[derive(Default)]
pub(super) struct Encoder<'a> {
    files: Table<&'a str>,
    pub keys: Table<&'a str>,
    pub assets: Table<AssetId>,
    instances: Table<ObjectId>,
    types: Table<TypeParts<'a>>,
    blocks: Table<Box<[u8]>>,
    /// By address, so that a block which many objects share is encoded once.
    seen: HashMap<usize, usize>,
    scratch: Writer,
}

impl<'a> Encoder<'a> {
    pub fn finish(self, magic: &[u8; 8], body: &Writer) -> Vec<u8> {
        let mut out = Writer(magic.to_vec());
        out.unsigned(VERSION);
        self.files.write(&mut out, Writer::text);
        self.keys.write(&mut out, Writer::text);
        self.assets.write(&mut out, |out, asset| out.raw(&asset.to_bytes()));
        self.instances.write(&mut out, |out, instance| out.signed(instance.0));
        self.types.write(&mut out, |out, (class, script, name)| {
            out.text(class);
            out.optional(script, |out, (asset, object)| {
                out.raw(&asset.to_bytes());
                out.signed(object.0);
            });
            out.optional(name, Writer::text);
        });
        self.blocks.write(&mut out, |out, block| out.raw(&block));
        out.raw(&body.0);
        out.0
    }

    pub fn file(&mut self, path: &'a str) -> usize {
        let is_absolute = matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]);
        self.files.index(path.rsplit(['/', '\\']).next().filter(|_| is_absolute).unwrap_or(path))
    }

    pub fn id(&mut self, out: &mut Writer, id: NodeId) {
        out.size(self.instances.index(id.instance().unwrap_or(ObjectId(0))));
        out.signed(id.object().0);
    }

    pub fn object_type(&mut self, out: &mut Writer, object_type: &'a ObjectType) {
        out.size(self.types.index((object_type.class(), object_type.script(), object_type.script_name())));
    }

    pub fn object(&mut self, out: &mut Writer, object: &'a Object) {
        self.id(out, object.id());
        self.object_type(out, object.object_type());
        self.properties(out, object.properties());
    }

    pub fn properties(&mut self, out: &mut Writer, properties: &'a Properties) {
        let (base, replaced) = properties.parts();
        self.part(out, base);
        out.optional(replaced, |out, part| self.part(out, part));
    }

    fn part(&mut self, out: &mut Writer, part: Part<'a>) {
        let index = self.seen.get(&part.address).copied().unwrap_or_else(|| {
            let mut block = std::mem::take(&mut self.scratch);
            block.0.clear();
            self.block(&mut block, part.root);
            let index = self.blocks.index(block.0[..].into());
            self.seen.insert(part.address, index);
            self.scratch = block;
            index
        });
        out.size(index);
        out.size(part.instances.iter().flatten().count());
        part.instances.into_iter().flatten().for_each(|instance| out.size(self.instances.index(instance)));
    }

    pub fn instance(&mut self, out: &mut Writer, instance: Option<&'a Instance>) {
        let chain: Vec<_> = instance.into_iter().flat_map(Instance::chain).collect();
        out.size(chain.len());
        if let Some(instance) = instance {
            out.optional(instance.problem(), Writer::text);
        }
        for link in chain.into_iter().rev() {
            out.size(self.assets.index(link.source()));
            out.size(self.file(link.file()));
            out.unsigned(link.line().into());
        }
    }
}
