//! The container of a GLB file: its buffer, with the views and accessors into that.

use butai_scene::Mesh;
use serde_json::{Map, Value, json};

const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

#[derive(Default)]
pub struct Glb {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Glb {
    /// Returns the number of the view.
    pub fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(bytes);
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start}));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// Returns the number of the accessor.
    fn accessor(&mut self, view: usize, component: u32, count: usize, width: usize) -> usize {
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(width - 1).unwrap_or(&"MAT4");
        self.accessors.push(json!({"bufferView": view, "componentType": component, "count": count, "type": shape}));
        self.accessors.len() - 1
    }

    fn aim(&mut self, accessor: usize, target: u32) -> usize {
        if let Some(view) = self.views.last_mut() {
            view["target"] = target.into();
        }
        accessor
    }

    pub fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let view = self.view(items.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        self.accessor(view, 5126, items.len(), N)
    }

    /// With the least and the most of each part, which glTF wants of positions and times.
    pub fn bounded<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let accessor = self.floats(items);
        for (key, pick) in [("min", f32::min as fn(_, _) -> _), ("max", f32::max)] {
            let bound = (0..N).map(|part| items.iter().map(|item| item[part]).reduce(pick));
            self.accessors[accessor][key] = bound.collect();
        }
        accessor
    }

    pub fn attribute<const N: usize>(&mut self, items: &[[f32; N]]) -> usize {
        let accessor = self.floats(items);
        self.aim(accessor, VERTICES)
    }

    pub fn positions(&mut self, items: &[[f32; 3]]) -> usize {
        let accessor = self.bounded(items);
        self.aim(accessor, VERTICES)
    }

    pub fn joints(&mut self, items: &[[u16; 4]]) -> usize {
        let view = self.view(items.as_flattened().iter().flat_map(|number| number.to_le_bytes()));
        let accessor = self.accessor(view, 5123, items.len(), 4);
        self.aim(accessor, VERTICES)
    }

    /// Those of a mesh that has triangles and is in glTF's space. A primitive cannot be empty, so empty parts are left
    /// out. Each is given with its slot.
    pub fn primitives(&mut self, mut mesh: Mesh, more: Map<String, Value>) -> Vec<(usize, Value)> {
        let mut attributes = Map::from_iter([("POSITION".into(), self.positions(&mesh.positions).into())]);
        if !mesh.normals.is_empty() {
            attributes.insert("NORMAL".into(), self.attribute(&mesh.normals).into());
        }
        for (name, items) in [("TANGENT", &mesh.tangents), ("COLOR_0", &mesh.colors)] {
            if !items.is_empty() {
                attributes.insert(name.into(), self.attribute(items).into());
            }
        }
        for (at, set) in mesh.uv_sets.iter_mut().enumerate() {
            set.iter_mut().for_each(|[_, v]| *v = 1.0 - *v);
            attributes.insert(format!("TEXCOORD_{at}"), self.attribute(set).into());
        }
        attributes.extend(more);
        let parts = mesh.parts.iter().enumerate().filter(|(_, part)| !part.is_empty());
        let primitives = parts.map(|(slot, part)| {
            let indices = &mesh.indices[part.start as usize..part.end as usize];
            let view = self.view(indices.iter().flat_map(|index| index.to_le_bytes()));
            let accessor = self.accessor(view, 5125, indices.len(), 1);
            (slot, json!({"attributes": attributes, "indices": self.aim(accessor, INDICES)}))
        });
        primitives.collect()
    }

    /// The file with these members, unless it would pass GLB's 4 GiB. glTF allows no empty list, so those are left out.
    pub fn finish(self, members: impl IntoIterator<Item = (&'static str, Vec<Value>)>) -> Option<Vec<u8>> {
        let mut head = json!({"asset": {"version": "2.0", "generator": "Butai"}, "scene": 0});
        let buffers = vec![json!({"byteLength": self.bytes.len()})];
        let own = [("accessors", self.accessors), ("bufferViews", self.views), ("buffers", buffers)];
        for (key, list) in members.into_iter().chain(own).filter(|(_, list)| !list.is_empty()) {
            head[key] = list.into();
        }
        let mut head = head.to_string().into_bytes();
        head.resize(head.len().next_multiple_of(4), b' ');
        let number = |size: usize| u32::try_from(size).ok().map(u32::to_le_bytes);
        let (whole, of_head, of_buffer) =
            (number(28 + head.len() + self.bytes.len())?, number(head.len())?, number(self.bytes.len())?);
        Some([b"glTF\x02\0\0\0", &whole[..], &of_head, b"JSON", &head, &of_buffer, b"BIN\0", &self.bytes].concat())
    }
}
