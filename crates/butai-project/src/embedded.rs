//! The paths in models, maps, shaders and the like that do not lead where they should.

use unicode_normalization::UnicodeNormalization;

use crate::index::by_path::{self, Route};
use crate::index::includes;
use crate::index::links::Names;
use crate::index::tables::{File, NoteKind};
use crate::{Asset, Project, paths};

/// The other files that a model, effect or map names, as it spells them. `name` tells its format.
#[doc(hidden)]
pub fn named_files(name: &str, bytes: &[u8]) -> Vec<String> {
    let named = butai_formats::Format::of_name(name).and_then(|format| format.embedded_paths(bytes).ok());
    named.into_iter().flatten().map(|it| it.path().into()).collect()
}

/// An embedded path that leads nowhere, or to a file only where letter case is ignored.
#[derive(Debug)]
pub(crate) struct StrayPath<'p> {
    /// The file that holds it.
    pub user: Asset<'p>,
    pub path: &'p str,
    /// `None` in a binary file.
    pub line: Option<u32>,
    /// The file that it leads to where case is ignored.
    pub other_case: Option<Asset<'p>>,
    /// The importer goes on without the file. Healthy projects have many such paths: an FBX file keeps those of
    /// its artist's machine, and the materials are assigned in the engine.
    pub is_optional: bool,
}

impl StrayPath<'_> {
    /// Where it points, from the root.
    pub fn place(&self) -> String {
        paths::tidy(&paths::join(self.user.folder(), self.path))
    }
}

impl Project {
    /// Each stray path once for each file that has it, folder by folder.
    pub(crate) fn stray_paths(&self) -> Vec<StrayPath<'_>> {
        let (index, names) = (&self.index, Names::new(&self.index, &self.layout));
        let mut strays = Vec::new();
        for file in &index.files {
            let mut seen = foldhash::HashSet::default();
            for note in index.notes[file.notes.rows()].iter().filter(|note| note.kind() == NoteKind::Embedded) {
                let (holder, path) = (index.path_of(file), index.str(note.text));
                let other_case = match names.follow(&holder, NoteKind::Embedded, path) {
                    Some(found) if found.route != Route::Relative => continue,
                    Some(found) if index.path_of(found.files[0]).nfc().eq(found.place.nfc()) => continue,
                    Some(found) => Some(Asset::new(self, found.files[0].asset)),
                    None if self.unlisted_target(&holder, path).is_some() => continue,
                    None => None,
                };
                let is_optional = by_path::is_searched(&self.layout, &holder)
                    || (self.is_unity() && paths::has_extension(&holder, &["obj"]));
                let (user, line) = (Asset::new(self, file.asset), Some(note.line).filter(|&line| line > 0));
                strays.extend(seen.insert(path).then_some(StrayPath { user, path, line, other_case, is_optional }));
            }
            strays.extend(self.stray_includes(&names, file));
        }
        strays
    }

    /// The compiler may search folders that are not known here, so a namesake anywhere will do. Unity also has files of
    /// its own, so there only a path that starts at the shader or at `Assets` counts.
    fn stray_includes<'p>(&'p self, names: &Names<'p>, file: &File) -> Vec<StrayPath<'p>> {
        let (index, user) = (&self.index, Asset::new(self, file.asset));
        let notes = index.notes[file.notes.rows()].iter().filter(|note| note.kind() == NoteKind::Path);
        let is_stray = |&(_, path): &(u32, &str)| {
            let (holder, plain) = (index.path_of(file), path.replace('\\', "/"));
            let is_placed = ["./", "../", "Assets/"].iter().any(|start| plain.starts_with(start));
            let has_namesake = || self.files().any(|other| other.name() == paths::split(&plain).1);
            names.follow(&holder, NoteKind::Path, path).is_none()
                && self.unlisted_target(&holder, path).is_none()
                && (is_placed || !(self.is_unity() || has_namesake()))
        };
        let notes = notes.filter(|_| includes::is_shader(index.str(file.name)));
        let strays: Vec<_> = notes.map(|note| (note.line, index.str(note.text))).filter(is_stray).collect();
        let bytes = if strays.is_empty() { Vec::new() } else { user.read().unwrap_or_default() };
        let needed: Vec<_> = includes::read(&bytes).iter().filter(|it| it.is_needed).map(|it| it.line).collect();
        let strays = strays.into_iter().filter(|(line, _)| needed.contains(line));
        strays
            .map(|(line, path)| StrayPath { user, path, line: Some(line), other_case: None, is_optional: true })
            .collect()
    }

    /// The file that a relative path in `holder` leads to, if it is on disk but ignored or outside the asset folders.
    pub(crate) fn unlisted_target(&self, holder: &str, text: &str) -> Option<String> {
        let (place, _) = by_path::places(&self.layout, holder, NoteKind::Embedded, text)
            .into_iter()
            .find(|(_, route)| *route == Route::Relative)?;
        (self.index.file_at(&place).is_none() && self.is_file(&place)).then_some(place)
    }
}

#[cfg(test)]
mod tests {
    use butai_testkit::{Scratch, media};

    use crate::{Options, Project};

    #[test]
    fn only_paths_that_miss_or_differ_in_case_are_stray() {
        let scratch = Scratch::unity();
        scratch.write("Assets/a.gltf", media::gltf(&["t.png", "T.png", "Art~/u.png", "gone.png", "gone.png"]));
        scratch.write("Assets/b.fbx", media::ascii_fbx("C:/art/t.png", None));
        scratch.write("Assets/c.fbx", media::ascii_fbx("gone.png", None));
        scratch.write("Assets/t.png", "t");
        scratch.write("Assets/Art~/u.png", "ignored");
        let project = Project::open_with(scratch.root(), Options { cache: None, ..Options::default() }).unwrap();
        let strays = project.stray_paths().into_iter();
        let found = strays.map(|it| (it.user.name(), it.path, it.other_case.is_some(), it.is_optional));
        let expected = [
            ("a.gltf", "T.png", true, false),
            ("a.gltf", "gone.png", false, false),
            ("c.fbx", "gone.png", false, true),
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
