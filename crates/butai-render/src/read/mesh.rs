//! A mesh that Unity has written as text, into a scene or an `.asset` file.

use butai_formats::{MorphTarget, Skin};
use butai_runtime::{Error, Result};
use butai_scene::{Mesh, Object, Property};

use super::{find, items, number, parse};

/// The channels of a skin.
const WEIGHTS: usize = 12;
const BONES: usize = 13;

/// Where one attribute of each vertex lies.
#[derive(Clone, Copy)]
struct Channel {
    stream: u8,
    offset: usize,
    format: u8,
    dimension: usize,
}

/// In Unity's space, and in its bind pose.
pub(crate) fn stored_mesh(object: &Object) -> Result<Mesh> {
    bound(object).map(|(mesh, _)| mesh)
}

/// The same with its bones and blend shapes.
pub(crate) fn stored_skin(object: &Object) -> Result<Skin> {
    let (mesh, mut weights) = bound(object)?;
    if weights.is_empty() {
        // Before Unity 2018 they were no part of the vertex data.
        let pair = |row: Property<'_>, at| {
            Some((parse(row.field(&format!("boneIndex[{at}]")))?, parse(row.field(&format!("weight[{at}]")))?))
        };
        weights = items(object, "m_Skin").map(|row| (0..4).filter_map(|at| pair(row, at)).collect()).collect();
    }
    let entry = |matrix: Property<'_>, at: usize| parse(matrix.field(&format!("e{}{}", at % 4, at / 4))).unwrap_or(0.0);
    let binds: Vec<_> =
        items(object, "m_BindPose").map(|it| std::array::from_fn::<f32, 16, _>(|at| entry(it, at)).into()).collect();
    weights.resize(if binds.is_empty() { 0 } else { mesh.positions.len() }, Vec::new());
    let shapes = blend_shapes(object, mesh.positions.len());
    Skin::new(mesh, weights, &binds, shapes).map_err(|error| error.in_asset(object.properties().origin().file()))
}

/// The frames of each shape. The file lists only the vertices that move.
fn blend_shapes(object: &Object, vertices: usize) -> Vec<Vec<(f32, MorphTarget)>> {
    let [moved, frames, stops] =
        ["vertices", "shapes", "fullWeights"].map(|list| Vec::from_iter(items(object, &format!("m_Shapes.{list}"))));
    let span = |row: Property<'_>, keys: [&str; 2]| {
        let [first, count] = keys.map(|key| parse::<u32>(row.field(key)).unwrap_or(0) as usize);
        first..first + count
    };
    let frame = |at: usize| {
        let (mut target, rows) =
            (MorphTarget::default(), moved.get(span(*frames.get(at)?, ["firstVertex", "vertexCount"]))?);
        (target.positions, target.normals) = (vec![[0.0; 3]; vertices], vec![[0.0; 3]; vertices]);
        for row in rows {
            let index = parse(row.field("index")).filter(|&index: &usize| index < vertices)?;
            let offset = |key| row.field(key).and_then(|it| it.numbers(["x", "y", "z"])).unwrap_or_default();
            (target.positions[index], target.normals[index]) = (offset("vertex"), offset("normal"));
        }
        Some((parse(stops.get(at).copied()).unwrap_or(100.0) / 100.0, target))
    };
    items(object, "m_Shapes.channels")
        .map(|it| span(it, ["frameIndex", "frameCount"]).map_while(frame).collect())
        .collect()
}

/// The bones of each vertex, each with its weight.
type Weights = Vec<Vec<(u32, f32)>>;

fn bound(object: &Object) -> Result<(Mesh, Weights)> {
    let (cause, hint) = match number(object, "m_MeshCompression", 0) {
        0 => ("its data cannot be read", "export it as FBX or glTF"),
        _ => ("it is compressed", "switch its Mesh Compression off"),
    };
    read(object).ok_or_else(|| {
        let (error, origin) = (format!("the mesh `{}` cannot be drawn: {cause}", object.name()), object.properties());
        Error::invalid(error).in_asset(origin.origin().file()).at_line(origin.origin().line()).with_hint(hint)
    })
}

fn read(object: &Object) -> Option<(Mesh, Weights)> {
    let channel = |row: Property<'_>| {
        let byte = |key| parse::<u8>(row.field(key));
        let (offset, dimension) = (byte("offset")?.into(), (byte("dimension")? & 7).into());
        Some(Channel { stream: byte("stream")?, offset, format: byte("format")?, dimension })
    };
    let channels: Vec<_> = items(object, "m_VertexData.m_Channels").map(channel).collect::<Option<_>>()?;
    let data = hex(find(object, "m_VertexData._typelessdata")?)?;
    let count = parse(find(object, "m_VertexData.m_VertexCount")).filter(|count| (1..data.len()).contains(count))?;
    // Unity 2018 moved the tangents, and 2019 dropped a format from the middle of the list.
    let [tangent, color, uv] = if channels.len() > 8 { [2, 3, 4] } else { [7, 2, 3] };
    let is_new = number(object, "serializedVersion", 0) >= 10;
    let width = |format: u8| match if is_new || format < 3 { format } else { format - 1 } {
        0 | 10.. => 4,
        1 | 4 | 5 | 8 | 9 => 2,
        _ => 1,
    };
    let stride = |stream: u8| -> usize {
        channels.iter().filter(|it| it.stream == stream).map(|it| it.dimension * width(it.format)).sum()
    };
    let values = |at: usize| -> Option<Vec<[f32; 4]>> {
        let it = channels.get(at).filter(|it| it.dimension > 0 && (it.format <= 2 || at >= WEIGHTS))?;
        let start: usize = (0..it.stream).map(|stream| (stride(stream) * count).next_multiple_of(16)).sum();
        let (stride, width) = (stride(it.stream), width(it.format));
        let vertex = |row: &[u8]| {
            let mut parts = [0.0; 4];
            let numbers = row.get(it.offset..it.offset + it.dimension * width)?.chunks(width);
            let numbers = numbers.map(|bytes| match at {
                BONES => whole(bytes) as f32,
                WEIGHTS if it.format > 2 => whole(bytes) as f32,
                _ => decode(bytes),
            });
            parts.iter_mut().zip(numbers).for_each(|(part, number)| *part = number);
            Some(parts)
        };
        data.get(start..start + stride * count)?.chunks(stride).map(vertex).collect()
    };
    let triples = |at| Some(values(at)?.into_iter().map(|[x, y, z, _]| [x, y, z]).collect());
    let mut mesh = Mesh::default();
    (mesh.positions, mesh.normals) = (triples(0)?, triples(1).unwrap_or_default());
    (mesh.tangents, mesh.colors) = (values(tangent).unwrap_or_default(), values(color).unwrap_or_default());
    mesh.uv_sets.extend(values(uv).map(|set| set.into_iter().map(|[u, v, ..]| [u, v]).collect()));

    let (indices, width) = (hex(find(object, "m_IndexBuffer")?)?, 2 << number(object, "m_IndexFormat", 0u8).min(1));
    for part in items(object, "m_SubMeshes") {
        let field = |key| parse::<u32>(part.field(key)).unwrap_or(0);
        // Lines and points are left out.
        let corners = if field("topology") == 0 { field("indexCount") as usize / 3 * 3 } else { 0 };
        let (bytes, base) = (indices.get(field("firstByte") as usize..)?.get(..corners * width)?, field("baseVertex"));
        let first = mesh.indices.len() as u32;
        mesh.indices.extend(bytes.chunks(width).map(|it| whole(it).saturating_add(base)));
        mesh.parts.push(first..mesh.indices.len() as u32);
        // Parts that overlap could make far more than the file holds.
        (mesh.indices.len() <= indices.len() * 2).then_some(())?;
    }
    // With one bone for each vertex, there are no weights.
    let shares = values(WEIGHTS).into_iter().flatten().chain(std::iter::repeat([1.0, 0.0, 0.0, 0.0]));
    let pairs = |(bones, shares): ([f32; 4], [f32; 4])| bones.map(|bone| bone as u32).into_iter().zip(shares).collect();
    Some((mesh, values(BONES).into_iter().flatten().zip(shares).map(pairs).collect()))
}

fn whole(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |sum, &byte| sum << 8 | u32::from(byte))
}

/// A float of 32 or 16 bits, or a byte that stands for 0 to 1.
fn decode(bytes: &[u8]) -> f32 {
    match *bytes {
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
        [low, high] => {
            let bits = u32::from(u16::from_le_bytes([low, high]));
            f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112)
        }
        _ => f32::from(bytes[0]) / 255.0,
    }
}

fn hex(value: Property<'_>) -> Option<Vec<u8>> {
    hex::decode(value.text()?).ok()
}
