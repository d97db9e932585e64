//! What the samples of the project's own packages use.
//!
//! Unity ignores `Samples~` until somebody imports a sample, so the index lacks it. These folders get an index of
//! their own, for the one question.

use butai_scene::AssetId;

use crate::files::Files;
use crate::index::facts::Reader;
use crate::index::links::Names;
use crate::index::tables::NoteKind;
use crate::index::{self, Index};
use crate::uses::direct;
use crate::{Area, Asset, Breakage, LinkKind, Project, encoding, layout, paths};

/// The samples of one package.
pub(crate) struct Samples<'p> {
    /// Its `package.json`.
    pub manifest: Asset<'p>,
    /// The folders of those that are ordinary assets.
    pub visible: Vec<Asset<'p>>,
    /// A project of the others.
    hidden: Project,
}

/// A sample's use of an asset of the project.
pub(crate) struct SampleUse<'p> {
    pub target: Asset<'p>,
    file: String,
    /// Known for a path or a name. That of a GUID costs a look at the file.
    line: Option<u32>,
}

impl<'p> Samples<'p> {
    pub fn all(project: &'p Project) -> Vec<Self> {
        let is_manifest = |file: &Asset<'_>| file.name() == "package.json" && file.area() != Area::PackageCache;
        project.files().filter(|_| project.is_unity()).filter(is_manifest).map(Self::of).collect()
    }

    fn of(manifest: Asset<'p>) -> Self {
        let project = manifest.project();
        let json = manifest.read().ok().and_then(|bytes| encoding::json("", &bytes, "").ok()).unwrap_or_default();
        let listed = json["samples"].as_array().into_iter().flatten().filter_map(|sample| sample["path"].as_str());
        // A package in development may have `Samples`, and get the tilde when it is published.
        let spellings = listed.flat_map(|path| [path.replace('\\', "/"), path.replacen('~', "", 1)]);
        let mut folders: Vec<_> = spellings
            .chain(["Samples~".into()])
            .map(|path| paths::tidy(&paths::join(manifest.folder(), &path)))
            .collect();
        let is_inner = |rest: &str| !matches!(rest.split('/').next(), Some("" | ".."));
        folders.retain(|path| paths::below(path, manifest.folder()).is_some_and(is_inner));
        folders.sort();
        let (mut layout, mut visible) = (project.layout.clone(), Vec::new());
        layout.roots.clear();
        for path in folders {
            match project.at_path(&path) {
                Some(folder) => visible.push(folder),
                None if layout.root_of(&path).is_some() => {}
                None => layout.roots.push(layout::Root { path, area: Area::Package, package: None }),
            }
        }
        let (root, reader) = (project.root(), Reader { layout: &layout, limits: project.limits() });
        let read = |path: &str, size, buffer: &mut _| reader.read(root, path, size, buffer);
        let (index, _) = index::update(&Index::default(), &index::walk(root, &layout).listings, &layout, read);
        Self { manifest, visible, hidden: project.with_files(Files::Disk, index, 0) }
    }

    /// Whether a hidden one has a file that was not fetched or cannot be read.
    pub fn are_unread(&self) -> bool {
        self.hidden.files().any(super::unseen::is_unread)
    }

    /// The uses that the hidden ones make of anything but their own files, which an imported copy has the GUIDs of.
    pub fn uses(&self) -> Vec<SampleUse<'p>> {
        let (project, own) = (self.manifest.project(), &self.hidden.index);
        let (names, own_names) = (Names::new(&project.index, &project.layout), Names::new(own, &project.layout));
        let mut uses = Vec::new();
        for file in &own.files {
            let path = own.path_of(file);
            let mentions = own.mentions[file.mentions.rows()].iter();
            let live = mentions.filter(|mention| mention.kind != LinkKind::Provenance as u64);
            let mut guids: Vec<_> = live.map(|mention| AssetId::from_bytes(mention.guid)).collect();
            guids.dedup();
            let outer = guids.into_iter().filter(|&guid| own.claims_to(guid).is_empty());
            let targets = outer.flat_map(|guid| project.holders(guid));
            uses.extend(targets.map(|target| SampleUse { target, file: path.clone(), line: None }));
            for note in &own.notes[file.notes.rows()] {
                if note.kind() != NoteKind::HeldTexture && own_names.targets(file, note).is_empty() {
                    let targets = names.named(&path, note.kind(), own.str(note.text)).into_iter();
                    let (targets, line) = (targets.map(|row| Asset::new(project, row)), Some(note.line));
                    uses.extend(targets.map(|target| SampleUse { target, file: path.clone(), line }));
                }
            }
        }
        uses
    }
}

impl SampleUse<'_> {
    /// The file of the sample.
    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn breakage(&self) -> Breakage {
        let line = self.line.or_else(|| {
            let bytes = self.target.project().read(&self.file).ok()?;
            let sites = direct::find_sites(&bytes, |mention| self.target.guids().any(|guid| guid == mention.asset));
            sites.first().map(|site| site.line)
        });
        let (file, target) = (self.file.clone(), self.target.path());
        Breakage { file, line: line.filter(|&line| line > 0), target, detail: "a sample of the package".into() }
    }
}
