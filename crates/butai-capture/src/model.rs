//! A mesh as a GLB file.

use butai_scene::{Mesh, ObjectId};
use serde_json::{Value, json};

/// The id of the one mesh in each file. It follows from the mesh's name there, so that name is always `Mesh`.
pub fn mesh_id() -> ObjectId {
    ObjectId(xxhash_rust::xxh64::xxh64(b"Type:Mesh->meshes/Mesh0", 0) as i64)
}

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// Returns the number of the accessor.
    fn add(&mut self, width: usize, are_indices: bool, words: impl Iterator<Item = [u8; 4]>) -> usize {
        let (start, number) = (self.bytes.len(), self.views.len());
        self.bytes.extend(words.flatten());
        let (length, (target, component)) =
            (self.bytes.len() - start, if are_indices { (34963, 5125) } else { (34962, 5126) });
        self.views.push(json!({"buffer": 0, "byteOffset": start, "byteLength": length, "target": target}));
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1];
        self.accessors.push(
            json!({"bufferView": number, "componentType": component, "count": length / 4 / width, "type": shape}),
        );
        number
    }

    fn floats<const N: usize>(&mut self, items: &[[f32; N]]) -> Option<usize> {
        (!items.is_empty()).then(|| self.add(N, false, items.as_flattened().iter().map(|it| it.to_le_bytes())))
    }
}

/// The file of a mesh that has triangles and is in glTF's space, unless it would pass GLB's 4 GiB. A primitive cannot
/// be empty, so empty parts are left out.
pub fn file(mut mesh: Mesh) -> Option<Vec<u8>> {
    let (mut buffer, mut attributes) = (Buffer::default(), serde_json::Map::new());
    let mut name = |name: &str, accessor: Option<usize>| attributes.extend(accessor.map(|it| (name.into(), it.into())));
    name("POSITION", buffer.floats(&mesh.positions));
    name("NORMAL", buffer.floats(&mesh.normals));
    name("TANGENT", buffer.floats(&mesh.tangents));
    name("COLOR_0", buffer.floats(&mesh.colors));
    for (at, set) in mesh.uv_sets.iter_mut().enumerate() {
        set.iter_mut().for_each(|[_, v]| *v = 1.0 - *v);
        name(&format!("TEXCOORD_{at}"), buffer.floats(set));
    }
    let [low, high] = mesh.bounds()?;
    buffer.accessors[0]["min"] = json!(low);
    buffer.accessors[0]["max"] = json!(high);
    let primitives = mesh.parts.iter().filter(|it| !it.is_empty()).map(|part| {
        let indices = mesh.indices[part.start as usize..part.end as usize].iter().map(|it| it.to_le_bytes());
        json!({"attributes": attributes, "indices": buffer.add(1, true, indices)})
    });
    let primitives: Vec<_> = primitives.collect();
    let head = json!({
        "asset": {"version": "2.0", "generator": "Butai"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Mesh", "mesh": 0}],
        "meshes": [{"name": "Mesh", "primitives": primitives}],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.bytes.len()}],
    });
    let mut head = head.to_string().into_bytes();
    head.resize(head.len().next_multiple_of(4), b' ');
    let number = |it: usize| u32::try_from(it).ok().map(u32::to_le_bytes);
    let (whole, of_head, of_buffer) =
        (number(28 + head.len() + buffer.bytes.len())?, number(head.len())?, number(buffer.bytes.len())?);
    Some([b"glTF\x02\0\0\0", &whole[..], &of_head, b"JSON", &head, &of_buffer, b"BIN\0", &buffer.bytes].concat())
}
