//! Telling the formats apart.

/// A format whose files name other files by path.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Format {
    /// `.gltf` and `.glb`.
    Gltf,
    /// `.fbx`, binary or ASCII.
    Fbx,
    /// A Wavefront model, `.obj`.
    Obj,
    /// A Wavefront material library, `.mtl`.
    Mtl,
    /// An Effekseer effect, `.efkefc`.
    Effekseer,
    /// A Collada model, `.dae`.
    Collada,
}

const EXTENSIONS: [(&str, Format); 7] = [
    ("gltf", Format::Gltf),
    ("glb", Format::Gltf),
    ("fbx", Format::Fbx),
    ("obj", Format::Obj),
    ("mtl", Format::Mtl),
    ("efkefc", Format::Effekseer),
    ("dae", Format::Collada),
];

impl Format {
    /// The format that a file's extension stands for, in any letter case.
    pub fn of_name(name: &str) -> Option<Self> {
        let (_, own) = name.rsplit_once('.')?;
        EXTENSIONS.iter().find(|(extension, _)| own.eq_ignore_ascii_case(extension)).map(|&(_, format)| format)
    }
}
