//! The index as flat tables, the same in memory and on disk.

use std::ops::Range;

use butai_scene::AssetId;
use bytemuck::{Pod, Zeroable};

use crate::paths;

/// No row.
pub(crate) const NONE: u32 = u32::MAX;

/// A run of rows, or of bytes of the text.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Run {
    start: u32,
    end: u32,
}

impl Run {
    pub fn new(rows: Range<usize>) -> Self {
        Self { start: rows.start as u32, end: rows.end as u32 }
    }

    pub fn rows(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Declares an enum that tables store as a number.
macro_rules! stored {
    ($(#[$doc:meta])* $vis:vis enum $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        $vis enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub(crate) fn from_stored(number: u32) -> Self {
                const ALL: &[$name] = &[$($name::$variant),*];
                ALL.get(number as usize).copied().unwrap_or(ALL[0])
            }
        }
    };
}

stored! {
    /// What a file holds, judged by its content.
    #[non_exhaustive]
    pub enum Content {
        /// The file could not be read, or is past a limit.
        Unreadable,
        /// It is a folder.
        Folder,
        /// Nothing.
        Empty,
        /// Unity's text format.
        UnityText,
        /// Unity's text format, with the markers of an unfinished merge.
        Conflicted,
        /// Unity's binary serialisation, of which only the list of used assets is read.
        UnityBinary,
        /// A Git LFS pointer in place of the content.
        LfsPointer,
        /// Other text.
        Text,
        /// Other binary data.
        Binary,
    }
}

stored! {
    /// How one asset uses another, from the weakest form to the strongest.
    #[non_exhaustive]
    pub enum LinkKind {
        /// It only records which prefab an object came from.
        Provenance,
        /// It uses a folder that holds the other: a sprite atlas or an Addressables group.
        Folder,
        /// It holds the other's GUID somewhere in its text.
        Bare,
        /// It names the other by path, resource name or assembly name.
        Name,
        /// It holds the GUID in a field that is known to name an asset, or in the table of a binary file.
        Guid,
        /// It holds a reference with a fileID.
        Reference,
    }
}

stored! {
    /// What a [`Note`] records.
    pub(crate) enum NoteKind {
        /// The text is the cause, then a line break and the hint.
        Problem,
        /// The meta claims the GUID.
        Claim,
        /// The asset with the GUID has this address, or this label.
        Address,
        Label,
        /// A native meta gives its own asset this address, under this profile, or this label. Each sort is sorted.
        OwnAddress,
        Profile,
        OwnLabel,
        /// A path relative to the file's folder or to the project's root. If the note has a GUID, the path
        /// counts only when no asset has that GUID.
        Path,
        /// A path below any `Resources` folder, without its extension.
        Resource,
        /// The file defines this assembly, or uses it.
        Assembly,
        UsesAssembly,
        /// A path in a model or effect. Its line is 0 in a binary file.
        Embedded,
        /// In place of a GUID, the fingerprint that the file had before its last change.
        FormerContent,
        /// The file is a build profile.
        BuildProfile,
        /// The path that a texture had which an FBX file holds itself.
        HeldTexture,
        /// The name of a material in an FBX file, a zero byte, and the path of its texture. It is empty for a mesh
        /// without a material.
        MaterialSlot,
        /// The materials of an FBX file are not known.
        UnreadModel,
        /// How the meta of an FBX file has its materials looked for.
        MaterialSearch,
        /// The [marks](super::scripts::mark_of) of a script's strings.
        Strings,
        /// A key that `FormerlySerializedAs` names in a script. It is empty where that is no plain string.
        FormerKey,
        /// A script has no class of its file's name, as far as a search for the words tells.
        OtherClass,
        /// A script has what starts a conflict marker.
        Marker,
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Folder {
    pub path: Run,
    pub files: Run,
}

/// A file, or a folder as an entry of its parent. Sorted by name within each folder.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct File {
    /// Changes whenever the file does; 0 if it cannot be trusted to.
    pub stamp: u64,
    pub size: u64,
    /// A hash of the content. A meta has that of its asset, or its folder's landmarks, and keeps it when
    /// the asset goes.
    pub fingerprint: [u64; 2],
    /// The [`digest`](super::facts::digest) of the file's own bytes, or 0 if not all of them were read.
    pub digest: u64,
    pub name: Run,
    pub mentions: Run,
    pub notes: Run,
    pub folder: u32,
    pub content: u32,
    pub asset: u32,
    /// For a meta, the generation of the index since which it has had its GUID.
    pub since: u32,
}

/// A GUID in a file. Each file has each combination once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mention {
    pub guid: [u8; 16],
    pub object: i64,
    pub kind: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Note {
    pub guid: [u8; 16],
    pub text: Run,
    pub kind: u32,
    pub line: u32,
}

/// A file with its meta. Either may be absent.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AssetRow {
    pub address: Run,
    pub labels: Run,
    pub links: Run,
    pub file: u32,
    pub meta: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Claim {
    pub guid: [u8; 16],
    pub asset: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Link {
    pub guid: [u8; 16],
    pub object: i64,
    pub kind: u32,
    /// The asset's own file, or its meta.
    pub file: u32,
    /// For a link by name, the note that makes it; for one through a folder, the folder's asset.
    pub via: u32,
    pub asset: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Index {
    /// Counts the updates of this cache.
    pub generation: u32,
    pub text: String,
    /// Sorted by path.
    pub folders: Vec<Folder>,
    pub files: Vec<File>,
    pub mentions: Vec<Mention>,
    pub notes: Vec<Note>,
    pub assets: Vec<AssetRow>,
    pub labels: Vec<Run>,
    /// Sorted by GUID; among equals, the asset that answers to it comes first.
    pub claims: Vec<Claim>,
    /// Grouped by the asset that has them.
    pub links: Vec<Link>,
    /// The rows of `links`, sorted by GUID.
    pub links_by_target: Vec<u32>,
}

impl File {
    pub fn content(&self) -> Content {
        Content::from_stored(self.content)
    }
}

impl Note {
    pub fn kind(&self) -> NoteKind {
        NoteKind::from_stored(self.kind)
    }
}

impl Link {
    pub fn kind(&self) -> LinkKind {
        LinkKind::from_stored(self.kind)
    }
}

impl AssetRow {
    /// The file that stands for the asset: its own, or else its meta.
    pub fn any_file(&self) -> u32 {
        if self.file == NONE { self.meta } else { self.file }
    }
}

impl Index {
    pub fn str(&self, run: Run) -> &str {
        &self.text[run.rows()]
    }

    pub fn intern(&mut self, text: &str) -> Run {
        self.text += text;
        Run::new(self.text.len() - text.len()..self.text.len())
    }

    pub fn file(&self, row: u32) -> Option<&File> {
        self.files.get(row as usize)
    }

    pub fn folder_of(&self, file: &File) -> &str {
        self.str(self.folders[file.folder as usize].path)
    }

    pub fn path_of(&self, file: &File) -> String {
        paths::join(self.folder_of(file), self.str(file.name))
    }

    pub fn folder(&self, path: &str) -> Option<&Folder> {
        self.folders.binary_search_by(|folder| self.str(folder.path).cmp(path)).ok().map(|row| &self.folders[row])
    }

    pub fn file_in(&self, folder: &Folder, name: &str) -> Option<&File> {
        let files = &self.files[folder.files.rows()];
        files.binary_search_by(|file| self.str(file.name).cmp(name)).ok().map(|row| &files[row])
    }

    pub fn file_at(&self, path: &str) -> Option<&File> {
        let (folder, name) = paths::split(path);
        self.file_in(self.folder(folder)?, name)
    }

    /// The assets anywhere below the folder `path`.
    pub fn assets_below(&self, path: &str) -> impl Iterator<Item = u32> {
        let first = self.folders.partition_point(|folder| self.str(folder.path) < path);
        let similar = self.folders[first..].iter().take_while(move |folder| self.str(folder.path).starts_with(path));
        let folders = similar.filter(move |folder| paths::below(self.str(folder.path), path).is_some());
        let rows = folders.flat_map(|folder| folder.files.rows());
        rows.map(|row| (row as u32, self.files[row].asset))
            .filter(|&(row, asset)| self.assets[asset as usize].any_file() == row)
            .map(|(_, asset)| asset)
    }

    pub fn notes_of(&self, file: u32) -> &[Note] {
        self.file(file).map_or(&[], |file| &self.notes[file.notes.rows()])
    }

    /// The GUIDs that the asset's meta claims. A sound meta has one.
    pub fn guids_of(&self, asset: u32) -> impl Iterator<Item = AssetId> {
        let notes = self.notes_of(self.assets[asset as usize].meta);
        notes.iter().filter(|note| note.kind() == NoteKind::Claim).map(|note| AssetId::from_bytes(note.guid))
    }

    pub fn claims_to(&self, guid: AssetId) -> &[Claim] {
        equal_run(&self.claims, guid, |claim| claim.guid)
    }

    pub fn links_to(&self, guid: AssetId) -> impl Iterator<Item = &Link> {
        let link = |row: &u32| &self.links[*row as usize];
        equal_run(&self.links_by_target, guid, |row| link(row).guid).iter().map(link)
    }
}

/// GUIDs compare fastest as numbers.
pub(super) fn order(guid: [u8; 16]) -> u128 {
    u128::from_be_bytes(guid)
}

fn equal_run<T>(sorted: &[T], guid: AssetId, guid_of: impl Fn(&T) -> [u8; 16]) -> &[T] {
    let wanted = order(guid.to_bytes());
    let rest = &sorted[sorted.partition_point(|row| order(guid_of(row)) < wanted)..];
    &rest[..rest.iter().take_while(|row| order(guid_of(row)) == wanted).count()]
}
