//! The textures of an FBX file, and the names of its materials.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use memchr::memmem;
use ufbx::{AllocatorOpts, ErrorType, FileFormat, LoadOpts, SceneRoot};

use super::{EmbeddedPath, fbx_outline, span_of, with_lines};
use crate::Error;

/// What stands before a texture's path in an ASCII file, in its `Texture` and again in its `Video`.
const KEYS: [&str; 7] = [
    "RelativeFilename:",
    "RelativeFileName:",
    "FileName:",
    "Filename:",
    "P: \"Path\"",
    "P: \"RelPath\"",
    "Property: \"Path\"",
];

const ESCAPES: [(&str, &str); 3] = [("\"", "&quot;"), ("\r", "&cr;"), ("\n", "&lf;")];

/// All by which an importer can find other files for an FBX file.
#[derive(PartialEq, Eq, Debug)]
pub struct FbxNames {
    /// As [`Format::embedded_paths`](crate::Format::embedded_paths) gives them.
    pub paths: Vec<EmbeddedPath>,
    /// The paths that the textures had which the file holds itself.
    pub held: BTreeSet<String>,
    /// The materials on its meshes; `None` for a mesh that has none.
    pub slots: BTreeSet<Option<MaterialSlot>>,
}

/// A material on a mesh.
#[derive(PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct MaterialSlot {
    /// Its name in the file.
    pub name: String,
    /// The path of its base texture, or nothing.
    pub texture: String,
}

impl FbxNames {
    /// Reads them from the file's content.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let outline = fbx_outline::materials_only(bytes).and_then(|outline| read(&outline, true).ok());
        outline.map_or_else(|| read(bytes, false), Ok)
    }
}

pub(super) fn paths(bytes: &[u8]) -> Result<Vec<EmbeddedPath>, Error> {
    // Most models name no texture, and keys are never compressed.
    if ["RelativeFile", "TextureVideoClip"].iter().all(|key| memmem::find(bytes, key.as_bytes()).is_none()) {
        return Ok(Vec::new());
    }
    FbxNames::read(bytes).map(|names| names.paths)
}

fn read(bytes: &[u8], is_outline: bool) -> Result<FbxNames, Error> {
    let scene = load(bytes)?;
    let textures = scene.textures.iter().map(|it| (&it.relative_filename, &it.absolute_filename, it.content.size));
    let videos = scene.videos.iter().map(|it| (&it.relative_filename, &it.absolute_filename, it.content.size));
    let (mut spellings, mut held) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
    for (relative, absolute, size) in textures.chain(videos) {
        let absolute = absolute.replace('\\', "/");
        let path = if relative.is_empty() { absolute.clone() } else { relative.replace('\\', "/") };
        if size > 0 {
            held.insert(path.clone());
        }
        spellings.entry(path).or_default().push(absolute);
    }
    spellings.retain(|path, _| !path.is_empty() && !held.contains(path));

    let mut written = if scene.metadata.ascii { written_paths(bytes) } else { BTreeMap::new() };
    let mut spans_of = |path: &String| written.remove(path).unwrap_or_default();
    let mut found: Vec<_> = spellings.keys().map(|path| EmbeddedPath::new(path, spans_of(path))).collect();
    // Autodesk's importer tries the absolute name first, so a rewrite must not leave that behind.
    for (path, absolute) in found.iter_mut().zip(spellings.values()) {
        path.spans.extend(absolute.iter().filter(|it| !it.is_empty()).flat_map(&mut spans_of));
    }
    Ok(FbxNames { paths: with_lines(found, bytes), held, slots: slots(&scene, is_outline) })
}

/// An outline has no meshes, and only the nodes that had one.
fn slots(scene: &ufbx::Scene, is_outline: bool) -> BTreeSet<Option<MaterialSlot>> {
    let mut slots = BTreeSet::new();
    for node in scene.nodes.iter().filter(|node| node.mesh.is_some() || (is_outline && !node.is_root)) {
        slots.extend(node.materials.is_empty().then_some(None));
        for material in &node.materials {
            let texture = material.fbx.diffuse_color.texture.iter();
            let mut paths = texture.flat_map(|texture| [&texture.absolute_filename, &texture.relative_filename]);
            let texture = paths.find(|path| !path.is_empty()).map(|path| path.to_string()).unwrap_or_default();
            slots.insert(Some(MaterialSlot { name: material.element.name.to_string(), texture }));
        }
    }
    slots
}

fn load(bytes: &[u8]) -> Result<SceneRoot, Error> {
    let outline = open(bytes, false)?;
    // Before version 7, it is a mesh's layers that tie textures to materials.
    if outline.metadata.version < 7000 && !outline.textures.is_empty() { open(bytes, true) } else { Ok(outline) }
}

fn open(bytes: &[u8], with_geometry: bool) -> Result<SceneRoot, Error> {
    // A small file that asks for gigabytes is damaged.
    let limited = || AllocatorOpts { memory_limit: bytes.len().saturating_mul(64) | (256 << 20), ..Default::default() };
    let options = LoadOpts {
        file_format: FileFormat::Fbx,
        ignore_geometry: !with_geometry,
        ignore_animation: true,
        skip_skin_vertices: true,
        temp_allocator: limited(),
        result_allocator: limited(),
        ..LoadOpts::default()
    };
    ufbx::load_memory(bytes, options).map_err(|error| match error.type_ {
        ErrorType::TruncatedFile => Error::new("the FBX file is cut short", None),
        _ => Error::new(format!("the FBX file cannot be read ({})", error.description.to_lowercase()), None),
    })
}

/// The last string of each line that has one of the [`KEYS`], decoded, and where it stands.
fn written_paths(bytes: &[u8]) -> BTreeMap<String, Vec<Range<usize>>> {
    let mut written = BTreeMap::<_, Vec<_>>::new();
    for line in bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
        let value = KEYS.iter().find_map(|key| line.strip_prefix(key.as_bytes()));
        if let Some(text) = value.and_then(|value| value.strip_suffix(b"\"")?.rsplit(|&byte| byte == b'"').next()) {
            let path = String::from_utf8_lossy(text).replace('\\', "/");
            let path = ESCAPES.iter().fold(path, |path, (plain, escape)| path.replace(escape, plain));
            written.entry(path).or_default().push(span_of(text, bytes));
        }
    }
    written
}

pub(super) fn spell(path: &str) -> String {
    ESCAPES.iter().fold(path.into(), |path, (plain, escape)| path.replace(plain, escape))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outline_of_a_real_model_names_what_the_whole_names() {
        let Some(data) = butai_testkit::data() else { return };
        let projects = ["decentraland", "mapbox", "mrtk3"].map(|it| butai_testkit::unpacked(&format!("projects/{it}")));
        let folders = projects.into_iter().flatten().chain([data.join("media")]);
        let files = folders.flat_map(|folder| butai_testkit::files_under(&folder));
        let mut named = 0;
        for path in files.filter(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("fbx"))) {
            let bytes = std::fs::read(&path).unwrap();
            if bytes.starts_with(b"Kaydara") {
                let whole = read(&bytes, false).unwrap();
                assert_eq!(read(&fbx_outline::materials_only(&bytes).unwrap(), true).unwrap(), whole, "{path:?}");
                assert_eq!(fbx_outline::materials_only(&bytes[..bytes.len() / 2]), None);
                named += whole.paths.len();
            }
        }
        assert!(named > 30, "{named}");
    }
}
