//! Making and importing assets, as changes to whole files that can be taken back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use butai_project::{COMPONENTS_FILE, Error, NewField, Project, Result, Transaction, new_guid};
use butai_scene::AssetId;
use butai_unity::objects::{Preset, new_importer, new_material, new_scene};

use crate::EditedFile;
use crate::batch::open::Open;
use crate::draft::Slot;
use crate::edit::{in_file, refusal};

/// A file's content, or `None` where there is no file.
type Content = Option<Arc<[u8]>>;

/// Files with their contents before and after.
#[derive(Clone, Default, Debug)]
pub struct FileChanges {
    files: Vec<(String, [Content; 2])>,
    /// The folders that are made, outermost first, or with `removes_folders` removed.
    folders: Vec<String>,
    removes_folders: bool,
}

impl FileChanges {
    /// The change of one file that exists before and after.
    pub fn of_file(path: &str, before: Arc<[u8]>, after: Arc<[u8]>) -> Self {
        Self { files: vec![(path.into(), [Some(before), Some(after)])], ..Self::default() }
    }

    pub(crate) fn of_edited(files: Vec<&EditedFile>) -> Self {
        let change =
            |file: &EditedFile| (file.path().into(), [file.before().map(Into::into), Some(file.after().into())]);
        Self { files: files.into_iter().map(change).collect(), ..Self::default() }
    }

    /// What `transaction` does at these paths, to their metas, and to the folders above them.
    fn of(project: &Project, transaction: &Transaction, paths: &[String]) -> Result<Self> {
        let (before, mut changes) = (project.transaction()?, Self::default());
        for path in paths {
            let above = path.match_indices('/').map(|(end, _)| &path[..end]);
            let new: Vec<_> =
                above.filter(|it| !before.exists(it) && !changes.folders.iter().any(|own| own == it)).collect();
            changes.folders.extend(new.iter().map(|&folder| folder.to_owned()));
            let metas = new.into_iter().chain([&**path]).map(|it| format!("{it}.{}", project.meta_extension()));
            for path in metas.chain([path.clone()]) {
                let contents = [before.read(&path)?, transaction.read(&path)?].map(|it| it.map(Arc::from));
                changes.files.extend((contents[0] != contents[1]).then_some((path, contents)));
            }
        }
        Ok(changes)
    }

    /// The paths of the files.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(path, _)| &**path)
    }

    /// Those of the files that go.
    pub fn removed(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter(|(_, [_, after])| after.is_none()).map(|(path, _)| &**path)
    }

    /// The changes that take these back.
    #[must_use]
    pub fn reversed(&self) -> Self {
        let files = self.files.iter().map(|(path, [before, after])| (path.clone(), [after.clone(), before.clone()]));
        Self { files: files.collect(), folders: self.folders.clone(), removes_folders: !self.removes_folders }
    }

    pub(crate) fn to_transaction(&self, project: &Project) -> Result<Transaction> {
        let mut transaction = project.transaction()?;
        self.folders.iter().filter(|_| !self.removes_folders).try_for_each(|it| transaction.create_folder(it))?;
        for (path, [before, after]) in &self.files {
            if transaction.read(path)?.as_deref() != before.as_deref() {
                return Err(refusal("the file has changed meanwhile", "nothing was written").in_file(path, None));
            }
            match after {
                Some(after) => transaction.replace(path, before.as_deref(), &**after)?,
                None => transaction.remove(path)?,
            }
        }
        for folder in self.folders.iter().rev().filter(|_| self.removes_folders) {
            if !transaction.list(folder)?.is_empty() {
                return Err(refusal("the folder holds other files by now", "move them first").in_file(folder, None));
            }
            transaction.remove(folder)?;
        }
        Ok(transaction)
    }

    /// Writes all or none. It fails if a file is not as it was before.
    pub fn write(&self, project: &Project) -> Result<()> {
        let description = format!("change of {}", self.paths().last().unwrap_or("nothing"));
        self.to_transaction(project)?.commit(&description).map(drop)
    }
}

/// The place of an asset that is about to be made.
pub(crate) struct NewAsset {
    path: String,
    extension: &'static str,
    guid: AssetId,
}

impl NewAsset {
    /// `path` is from the project's root, and may lack the extension.
    pub fn at(project: &Project, path: &str, extension: &'static str) -> Result<Self> {
        let stem = path.trim().strip_suffix(extension).and_then(|it| it.strip_suffix('.')).unwrap_or(path.trim());
        if stem.is_empty() || stem.ends_with(['/', '\\']) {
            return Err(refusal("the file has no name", "give it one"));
        }
        Ok(Self { path: free_place(project, &format!("{stem}.{extension}"))?, extension, guid: new_guid()? })
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn guid(&self) -> AssetId {
        self.guid
    }

    /// Without the extension.
    pub fn name(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or(&self.path);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub fn with(&self, project: &Project, content: &[u8]) -> Result<FileChanges> {
        let mut transaction = project.transaction()?;
        project.create_asset(&mut transaction, &self.path, self.guid, content, &new_importer(self.extension))?;
        FileChanges::of(project, &transaction, std::slice::from_ref(&self.path))
    }
}

fn free_place(project: &Project, path: &str) -> Result<String> {
    let path = project.place_for(&project.root().join(path).to_string_lossy())?;
    match project.root().join(&path).exists() {
        true => Err(refusal("there is such a file already", "choose another name").in_file(path, None)),
        false => Ok(path),
    }
}

/// The sorts of assets that can be made from nothing.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Blank {
    /// With a camera and a sun.
    Scene,
    /// With an empty root.
    Prefab,
    /// White and lit.
    Material,
}

impl Blank {
    /// That of its files.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Scene => "unity",
            Self::Prefab => "prefab",
            Self::Material => "mat",
        }
    }
}

/// A new asset at `path` from the project's root, which may lack the extension; and its whole path.
pub fn create(project: &Project, blank: Blank, path: &str) -> Result<(FileChanges, String)> {
    let new = NewAsset::at(project, path, blank.extension())?;
    let content = in_file(new.path(), || {
        let mut file = match blank {
            Blank::Material => return Ok(new_material(new.name(), project)),
            Blank::Scene => Open::of_bytes(project, new.path(), new_scene(project.editor()))?,
            Blank::Prefab => Open::empty(project, new.path())?,
        };
        let nodes = match blank {
            Blank::Scene => &[
                ("Main Camera", Preset::Camera, [0.0, 1.0, -10.0]),
                ("Sun", Preset::DirectionalLight, [0.0, 3.0, 0.0]),
            ][..],
            _ => &[(new.name(), Preset::Empty, [0.0; 3])],
        };
        for &(name, preset, at) in nodes {
            file.create_node(name, Slot::default(), preset, Some(at.into()))?;
        }
        Ok(file.document.bytes().into())
    })?;
    Ok((new.with(project, &content)?, new.path))
}

/// Adds a component to those that a native project declares.
pub fn declare_component(project: &Project, name: &str, fields: &[NewField]) -> Result<FileChanges> {
    let mut transaction = project.transaction()?;
    project.declare_component(&mut transaction, name, fields)?;
    FileChanges::of(project, &transaction, &[COMPONENTS_FILE.into()])
}

/// What importing would do.
#[derive(Debug)]
pub struct Import {
    /// The new files.
    pub changes: FileChanges,
    /// The paths of the assets, in the order in which they were met.
    pub assets: Vec<String>,
    /// The files that are needed and were not brought along.
    pub notes: Vec<String>,
}

/// Copies files and folders from outside into `folder`, with the files that models and effects name. Each gets a GUID
/// of its own. A file that is there already with the same content is left alone.
pub fn import(project: &Project, sources: &[PathBuf], folder: &str) -> Result<Import> {
    let (mut transaction, mut assets, mut notes) = (project.transaction()?, Vec::new(), Vec::new());
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let within = |folder: &str, name: &str| format!("{folder}/{name}").trim_start_matches('/').to_owned();
    let mut pending: Vec<_> =
        sources.iter().rev().map(|it| (it.clone(), within(folder.trim_end_matches('/'), &name(it)))).collect();
    while let Some((source, path)) = pending.pop() {
        let failed = |error| Error::io(source.display(), &error);
        if source.is_dir() {
            let mut inside = Vec::new();
            for entry in fs::read_dir(&source).map_err(failed)? {
                let entry = entry.map_err(failed)?;
                let target = within(&path, &name(&entry.path()));
                // A link could lead in a circle. What the project ignores, such as metas, stays behind.
                let is_asset = !target.ends_with(".meta")
                    && project.place_for(&project.root().join(&target).to_string_lossy()).is_ok();
                let is_loop = entry.path().is_dir() && entry.file_type().map_err(failed)?.is_symlink();
                inside.extend(
                    (!is_loop && (is_asset || entry.path().is_dir() && !name(&entry.path()).starts_with('.')))
                        .then(|| (entry.path(), target)),
                );
            }
            inside.sort_by(|a, b| b.1.cmp(&a.1));
            pending.extend(inside);
            continue;
        }
        let (bytes, path) =
            (fs::read(&source).map_err(failed)?, project.place_for(&project.root().join(&path).to_string_lossy())?);
        match transaction.read(&path)? {
            Some(present) if present == bytes => continue,
            Some(_) => {
                return Err(
                    refusal("there is another file of this name", "import into another folder").in_file(path, None)
                );
            }
            None => project.create_asset(&mut transaction, &path, new_guid()?, &bytes, "")?,
        }
        for needed in butai_project::named_files(&path, &bytes) {
            let beside = source.parent().unwrap_or(Path::new("")).join(&needed);
            // Only what lies at or below the file's own folder is copied, so that a file cannot fetch any other.
            let is_below = Path::new(&needed)
                .components()
                .all(|it| matches!(it, std::path::Component::Normal(_) | std::path::Component::CurDir));
            match is_below && beside.is_file() {
                true => pending.push((beside, within(path.rsplit_once('/').map_or("", |(above, _)| above), &needed))),
                false => notes.push(format!("{} names `{needed}`, which was not imported with it", name(&source))),
            }
        }
        assets.push(path);
    }
    Ok(Import { changes: FileChanges::of(project, &transaction, &assets)?, assets, notes })
}
