//! The loose files of a project, as a source for the runtime.
//!
//! The [`inventory`] turns the index into a catalog, with [`stamps`] that follow content and not time. A
//! [`reader`] makes an asset's parts when they are asked for, and [`objects`] refuses what is half written.
//! Packs are built from the same two, so both give the same answers.

pub(crate) mod inventory;
pub(crate) mod objects;
pub(crate) mod reader;
pub(crate) mod settings;
mod stamps;
mod watch;

use std::path::Path;
use std::sync::Arc;

use butai_runtime::{Bytes, Catalog, Entry, Part, Source, Stream, Wake, Watch};
use inventory::Inventory;
use reader::{Reader, Sightings};

use crate::{Options, Project, Result, process};

/// A project's files as a game loads them in development, under the project's [`profile`](Project::profile).
///
/// A file without a GUID of its own is loaded by its path.
///
/// ```
/// use butai_project::ProjectSource;
/// use butai_runtime::{Part, Source};
///
/// # let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../butai/sample");
/// # let mut options = butai_project::Options::default();
/// # options.cache = None;
/// let source = ProjectSource::open_with(folder, options)?;
/// let boat = source.catalog().find("boat")?;
/// assert!(source.read(boat, Part::File)?.unwrap().starts_with(b"%YAML"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ProjectSource {
    project: Project,
    inventory: Inventory,
    /// Shared with the earlier and later states of this source.
    sightings: Arc<Sightings>,
}

impl ProjectSource {
    /// Opens the project at or above `folder`, or else the only one below it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Project::open(folder).map(Self::new)
    }

    /// Like [`open`](Self::open), with a profile or other options.
    pub fn open_with(folder: impl AsRef<Path>, options: Options) -> Result<Self> {
        Project::open_with(folder, options).map(Self::new)
    }

    /// The source of a project that is open already.
    pub fn new(project: Project) -> Self {
        Self::with_sightings(project, Arc::default())
    }

    /// The project, as it was when this source was made.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The source of the project as it is on disk now, unless a game could not tell the two apart.
    pub fn changed(&self) -> Result<Option<Self>> {
        let now = Self::with_sightings(self.project.reopen_in_place()?, self.sightings.clone());
        Ok((!now.inventory.is_like(&self.inventory)).then_some(now))
    }

    fn with_sightings(project: Project, sightings: Arc<Sightings>) -> Self {
        Self { inventory: Inventory::new(&project, &sightings, |_| true), project, sightings }
    }
}

impl Source for ProjectSource {
    fn catalog(&self) -> &Catalog {
        &self.inventory.catalog
    }

    fn read(&self, entry: Entry<'_>, part: Part) -> butai_runtime::Result<Option<Bytes>> {
        let asset = self.inventory.asset(&self.project, entry)?;
        let reader = Reader { project: &self.project, sightings: &self.sightings };
        let bytes = match part {
            Part::File => Some(reader.file(asset, entry.path())?),
            Part::Objects if objects::are_in(asset) => {
                // A resolver that was kept would hold every prefab in memory, beside the game's own copy.
                let resolved = objects::resolve(reader, &reader.resolver(), asset).map_err(|flaw| flaw.error)?;
                resolved.map(|resolved| self.project.encode_for_game(resolved.scene())).transpose()?
            }
            Part::Settings => settings::encode(reader, asset)?,
            Part::Processed => process::part(reader, asset, entry.path())?,
            _ => None,
        };
        Ok(bytes.map(Into::into))
    }

    fn stream(&self, entry: Entry<'_>) -> butai_runtime::Result<Option<Stream>> {
        self.inventory.asset(&self.project, entry)?;
        if self.project.require_disk().is_err() {
            return Ok(self.read(entry, Part::File)?.map(Stream::from));
        }
        Stream::of_file(&self.project.root().join(entry.path()), entry.path()).map(Some)
    }

    fn refresh(&self) -> butai_runtime::Result<Option<Arc<dyn Source>>> {
        if self.project.require_disk().is_err() {
            return Ok(None);
        }
        Ok(self.changed()?.map(|now| Arc::new(now) as _))
    }

    fn watch(&self, wake: Wake) -> butai_runtime::Result<Option<Watch>> {
        Ok(Some(Box::new(watch::start(&self.project, wake)?)))
    }
}

impl Project {
    /// Like [`reopen`](Self::reopen), but never looks for another project if this one is away for a moment.
    fn reopen_in_place(&self) -> Result<Self> {
        let now = self.reopen()?;
        if now.root() != self.root() {
            let gone = crate::Error::new(crate::ErrorKind::NoProject, "the folder is no longer a project");
            return Err(gone.in_file(self.root().display(), None).with_hint("restore its butai.toml or its folders"));
        }
        Ok(now)
    }
}

impl std::fmt::Debug for ProjectSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ProjectSource").field(&self.project.root()).finish()
    }
}
