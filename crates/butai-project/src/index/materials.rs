//! The files that Unity finds by name for an FBX model, and records nowhere: external materials, and textures that
//! were extracted from it.
//!
//! The model gives the names and its meta the search, whose rules are the importer's.

use butai_formats::{FbxNames, MaterialSlot};
use butai_scene::fold_name;
use butai_unity::Document;
use butai_unity::objects::MaterialSearch;
use foldhash::HashMap;
use memchr::memmem;

use super::facts::Facts;
use super::tables::{File, Index, Note, NoteKind};
use crate::paths;

pub(super) fn note_names(names: &FbxNames, facts: &mut Facts) {
    names.held.iter().for_each(|path| facts.note(NoteKind::HeldTexture, None, 0, path));
    for slot in &names.slots {
        let text = slot.as_ref().map(|MaterialSlot { name, texture }| format!("{name}\0{texture}"));
        facts.note(NoteKind::MaterialSlot, None, 0, text.unwrap_or_default());
    }
}

/// `asset` is the path of the file that the meta describes.
pub(super) fn read_meta(asset: &str, bytes: &[u8], facts: &mut Facts) {
    // Most models keep their materials within, and the meta of a rigged one is long.
    if paths::has_extension(asset, &["fbx"])
        && memmem::find(bytes, b" materialLocation: 1").is_none()
        && let Some(search) = Document::parse(bytes).ok().and_then(|meta| MaterialSearch::of_meta(&meta))
    {
        facts.note(NoteKind::MaterialSearch, None, 0, search.encode());
    }
}

/// How the model's meta has its materials looked for, unless it does not.
pub(crate) fn search_of(index: &Index, model: &File) -> Option<MaterialSearch> {
    let notes = index.notes_of(index.assets[model.asset as usize].meta);
    MaterialSearch::decode(index.str(notes.iter().find(|note| note.kind() == NoteKind::MaterialSearch)?.text))
}

/// The names that the file of a slot's material may have, the likeliest first. None if it is not looked for.
pub(crate) fn file_names(index: &Index, search: &MaterialSearch, model: &str, slot: &Note) -> Vec<String> {
    search.file_names(model, index.str(slot.text).split_once('\0'), |asset| !index.claims_to(asset).is_empty())
}

/// The path and the row of each material, by its folded name.
pub(crate) struct Materials(HashMap<String, Vec<(String, u32)>>);

impl Materials {
    /// `place` says where a file lies, which after a move is not where the index has it.
    pub fn new(index: &Index, place: impl Fn(String) -> Vec<String>) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::default();
        let files = index.assets.iter().filter_map(|asset| index.file(asset.file));
        for file in files.filter(|file| paths::has_extension(index.str(file.name), &["mat"])) {
            let places = place(index.path_of(file)).into_iter().filter(|_| index.guids_of(file.asset).next().is_some());
            for path in places.filter(|path| paths::has_extension(path, &["mat"])) {
                let name = fold_name(paths::split_extension(paths::split(&path).1).0);
                by_name.entry(name).or_default().push((path, file.asset));
            }
        }
        Self(by_name)
    }

    /// The material that the model at this path finds by the first of `names` that leads to one.
    pub fn find(&self, search: &MaterialSearch, model: &str, names: &[String]) -> Option<u32> {
        names.iter().find_map(|name| {
            let named = self.0.get(&fold_name(name))?.iter();
            let nearest = named.filter_map(|(path, row)| Some((search.distance(model, path)?, path, *row))).min();
            nearest.map(|(.., row)| row)
        })
    }
}
