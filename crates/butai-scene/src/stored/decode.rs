//! Reading the tables, objects and scenes.

use std::sync::Arc;

use super::numbers::{Reader, TOO_LARGE};
use super::values::{Block, LONGEST_SHARED_KEY};
use super::{AXES, DIRECTIONS, DecodeError, MOST_LEVELS, Read, SCENE_MAGIC, VERSION};
use crate::{AssetId, Instance, NodeId, Object, ObjectId, ObjectType, Properties, Scene, SceneBuilder, Space};

impl Scene {
    /// Reads what [`encode`](Self::encode) wrote. Any other bytes give an error or some well-formed scene, in
    /// memory that is proportional to their length: there is no checksum, which is the container's job.
    pub fn decode(bytes: &[u8]) -> Result<Scene, DecodeError> {
        decode(bytes, SCENE_MAGIC, "scene", |tables, input| {
            let (up, forward, left_handed) = (*input.entry(&AXES)?, *input.entry(&DIRECTIONS)?, input.flag()?);
            let space = Space::new(up, forward, left_handed, f64::from_le_bytes(input.array()?));
            let mut scene = SceneBuilder::new(space.ok_or("its axes or its unit are impossible")?);
            let mut deepest = 0;
            for _ in 0..input.number::<u32>()? {
                let depth = input.number()?;
                if depth > deepest {
                    return Err("a node has no parent");
                }
                deepest = depth + 1;
                let (object, components) = (tables.object(input)?, input.list(|input| tables.object(input))?);
                scene.add_node(depth, object, components, tables.instance(input)?);
            }
            for _ in 0..input.number::<u32>()? {
                scene.add_loose(tables.object(input)?);
            }
            Ok(scene.finish())
        })
    }
}

pub(super) fn decode<'a, T>(
    bytes: &'a [u8],
    magic: &[u8; 8],
    what: &'static str,
    body: impl FnOnce(&Tables<'a>, &mut Reader<'a>) -> Read<T>,
) -> Result<T, DecodeError> {
    let mut input = Reader(bytes);
    let whole = Tables::read(&mut input, magic).and_then(|tables| body(&tables, &mut input));
    let whole = whole.and_then(|value| if input.0.is_empty() { Ok(value) } else { Err("more follows its end") });
    whole.map_err(|problem| DecodeError { what, offset: bytes.len() - input.0.len(), problem })
}

pub(super) struct Tables<'a> {
    pub files: Vec<Arc<str>>,
    pub keys: Vec<&'a str>,
    pub assets: Vec<AssetId>,
    instances: Vec<ObjectId>,
    pub types: Vec<ObjectType>,
    blocks: Vec<Block>,
}

impl<'a> Tables<'a> {
    fn read(input: &mut Reader<'a>, magic: &[u8; 8]) -> Read<Self> {
        input.0 = input.0.strip_prefix(magic).ok_or("it does not begin as one")?;
        if input.unsigned()? != VERSION {
            return Err("its version is unknown; a newer Butai may read it");
        }
        let asset = |input: &mut Reader<'a>| input.array().map(AssetId::from_bytes);
        let mut tables = Self {
            files: input.list(|input| input.text().map(Into::into))?,
            keys: input.list(Reader::text)?,
            assets: input.list(asset)?,
            instances: input.list(|input| input.signed().map(ObjectId))?,
            types: input.list(|input| {
                let class = input.text()?;
                let script = input.optional(|input| Ok((asset(input)?, ObjectId(input.signed()?))))?;
                Ok(ObjectType::scripted(class, script, input.optional(Reader::text)?))
            })?,
            blocks: Vec::new(),
        };
        if tables.keys.iter().any(|key| key.len() > LONGEST_SHARED_KEY) {
            return Err("a key in the table is too long");
        }
        let mut builder = None;
        tables.blocks = input.list(|input| tables.block(input, &mut builder))?;
        Ok(tables)
    }

    pub fn id(&self, input: &mut Reader<'_>) -> Read<NodeId> {
        Ok(NodeId::in_instance(*input.entry(&self.instances)?, ObjectId(input.signed()?)))
    }

    pub fn object(&self, input: &mut Reader<'_>) -> Read<Object> {
        Ok(Object::new(self.id(input)?, input.entry(&self.types)?.clone(), self.properties(input)?.fields))
    }

    pub fn properties(&self, input: &mut Reader<'_>) -> Read<Block> {
        let (fields, depth) = self.part(input)?;
        Ok(match input.optional(|input| self.part(input))? {
            Some((replaced, below)) => Block { fields: fields.with_fields(&replaced), depth: depth.max(below) },
            None => Block { fields, depth },
        })
    }

    fn part(&self, input: &mut Reader<'_>) -> Read<(Properties, usize)> {
        let block = input.entry(&self.blocks)?;
        let mut fields = block.fields.clone();
        for _ in 0..input.unsigned()? {
            fields = fields.in_instance(*input.entry(&self.instances)?);
        }
        Ok((fields, block.depth))
    }

    pub fn instance(&self, input: &mut Reader<'_>) -> Read<Option<Instance>> {
        let length = match input.number()? {
            0 => return Ok(None),
            length @ 1..=MOST_LEVELS => length,
            _ => return Err(TOO_LARGE),
        };
        let (mut problem, mut base) = (input.optional(Reader::text)?, None);
        for _ in 0..length {
            let (source, file) = (*input.entry(&self.assets)?, input.entry(&self.files)?.clone());
            base = Some(match problem.take() {
                Some(problem) => Instance::placeholder(source, file, input.number()?, problem),
                None => Instance::new(source, file, input.number()?, base),
            });
        }
        Ok(base)
    }
}
