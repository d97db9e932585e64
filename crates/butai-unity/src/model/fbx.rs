//! Opening an FBX file, with as little of its content as will do.

use ufbx::{AllocatorOpts, ErrorType, FileFormat, LoadOpts, SceneRoot};

use crate::{Limits, ReadErrorKind};

/// Ids are hashes of whole paths, so their cost grows with the depth.
const DEPTH: u32 = 1024;

/// The file's nodes, with faces only where materials depend on them, and curves only if it has a take.
pub(super) fn load(bytes: &[u8], limits: Limits) -> Result<SceneRoot, String> {
    if let Some(error) = crate::classify(bytes).err().filter(|error| error.kind() == ReadErrorKind::LfsPointer) {
        return Err(error.to_string());
    }
    limits.check_size(bytes.len() as u64).map_err(|error| error.to_string())?;
    let outline = open(bytes, Detail::default())?;
    if outline.nodes.len() > limits.nodes {
        return Err(format!("the model has {} nodes, past the limit of {}", outline.nodes.len(), limits.nodes));
    }
    // Before version 7, it is a mesh's layers that tie textures to materials.
    let has_layered_textures = outline.metadata.version < 7000 && !outline.textures.is_empty();
    let faces = has_layered_textures || outline.nodes.iter().any(|node| node.materials.len() > 1);
    let curves = outline.anim_layers.iter().any(|layer| !layer.anim_props.is_empty());
    if !faces && !curves {
        return Ok(outline);
    }
    drop(outline);
    open(bytes, Detail { faces, curves })
}

/// The takes that move something. Old exporters also write channels without keys.
pub(super) fn takes(file: &ufbx::Scene) -> impl Iterator<Item = &ufbx::AnimStack> {
    let has_keys = |property: &ufbx::AnimProp| {
        property.anim_value.curves.iter().flatten().any(|curve| !curve.keyframes.is_empty())
    };
    file.anim_stacks
        .into_iter()
        .filter(move |take| take.layers.iter().flat_map(|layer| &layer.anim_props).any(has_keys))
}

/// Which of the bulky parts of a file are read.
#[derive(Clone, Copy, Default)]
pub(super) struct Detail {
    pub faces: bool,
    pub curves: bool,
}

pub(super) fn open(bytes: &[u8], detail: Detail) -> Result<SceneRoot, String> {
    // Compressed arrays swell, but a small file that asks for gigabytes is damaged.
    let memory_limit = bytes.len().saturating_mul(128).saturating_add(256 << 20);
    let allocator = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: FileFormat::Fbx,
        ignore_geometry: !detail.faces,
        ignore_animation: !detail.curves,
        ignore_embedded: true,
        skip_skin_vertices: true,
        load_external_files: false,
        // Unity leaves out the nodes that hang from nothing.
        allow_nodes_out_of_root: true,
        node_depth_limit: DEPTH,
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        _ if bytes.is_empty() => "the file is empty".into(),
        ErrorType::TruncatedFile => "the FBX file is cut short".into(),
        ErrorType::UnrecognizedFileFormat => "the file is not in FBX format".into(),
        ErrorType::NodeDepthLimit => format!("the model's nodes nest too deeply, past the limit of {DEPTH}"),
        ErrorType::MemoryLimit => format!("the model needs more than {} MiB of memory", memory_limit >> 20),
        _ => format!("the FBX file cannot be read ({})", error.description.to_lowercase()),
    })
}
