//! Putting files into the project without losing what people have done there.
//!
//! Of each text that it writes, the saver keeps a copy. That is the base of a three-way merge with the next.

use std::fs;
use std::io::ErrorKind::NotFound;
use std::path::Path;

use butai_project::{Asset, Error, ErrorKind, Project, Result, write_atomically};
use butai_review::merge::{self, ConflictKind, Side, Versions};
use butai_scene::{AssetId, fold_name};
use foldhash::{HashMap, HashSet};

use crate::ledger::{Matched, Row};
use crate::{SaveReport, leavers};

pub fn read(root: &Path, path: &str) -> Result<Option<Vec<u8>>> {
    match fs::read(root.join(path)) {
        Err(error) if error.kind() == NotFound => Ok(None),
        other => other.map(Some).map_err(|error| Error::io(path, &error)),
    }
}

/// The folder for the ledger and the bases. Unity and the index pass over names that begin with a dot.
pub fn records(folder: &str) -> String {
    format!("{folder}/.link")
}

/// A name that every system takes for a file's, whatever the client sent.
fn portable(name: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || " -_.()+".contains(it);
    let mut name: String = name.chars().map(|it| if is_plain(it) { it } else { '_' }).collect();
    name.truncate(name.floor_char_boundary(100));
    let name = name.trim_matches(['.', ' ']);
    let first = name.split('.').next().unwrap_or_default().trim_end().to_ascii_lowercase();
    let is_device = ["con", "prn", "aux", "nul", "com", "lpt"].contains(&first.trim_end_matches(char::is_numeric));
    match name {
        "" => "Unnamed".into(),
        _ if is_device => format!("_{name}"),
        _ => name.into(),
    }
}

/// A folder for one kind of file, and the extension of the file at hand.
#[derive(Clone, Copy)]
pub struct Kind<'a>(pub &'a str, pub &'a str);

/// One save's hold on the project.
pub struct Files<'a> {
    pub project: Project,
    /// Where the scene's own assets go.
    pub folder: &'a str,
    pub report: SaveReport,
    /// Paths with their case folded, since Windows and macOS do not tell them apart.
    taken: HashSet<String>,
}

impl<'a> Files<'a> {
    pub fn new(project: Project, folder: &'a str) -> Self {
        let paths = project.files().map(Asset::path).filter(|it| it.starts_with(folder));
        let report = SaveReport { warnings: project.notices().to_vec(), ..SaveReport::default() };
        Self { taken: paths.map(|it| fold_name(&it)).collect(), project, folder, report }
    }

    pub fn warn(&mut self, path: &str, cause: impl Into<String>, hint: &str) {
        self.report.warnings.push(Error::new(ErrorKind::Invalid, cause).in_file(path, None).with_hint(hint));
    }

    fn own<'p>(&self, asset: Asset<'p>) -> Option<Asset<'p>> {
        asset.path().strip_prefix(self.folder)?.starts_with('/').then_some(asset)
    }

    fn free_path(&mut self, Kind(folder, extension): Kind<'_>, name: &str, guid: AssetId) -> String {
        let stem = format!("{}/{folder}/{}", self.folder, portable(name));
        let numbered = (2..).map(|number| format!("{stem} {number}.{extension}"));
        let mut paths = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
        let (root, meta_extension) = (self.project.root(), self.project.meta_extension());
        // A file that was deleted without its meta goes back to that.
        let is_own = |meta: Vec<u8>| butai_unity::claimed_guids(&meta).iter().any(|it| it.0 == guid);
        let is_free = |it: &String| {
            root.join(it).symlink_metadata().is_err()
                && fs::read(root.join(format!("{it}.{meta_extension}"))).ok().is_none_or(is_own)
        };
        paths.find(|it| is_free(it) && self.taken.insert(fold_name(it))).unwrap_or_default()
    }

    /// Where the asset is to be written. It is renamed with its source, unless someone has moved it elsewhere.
    pub fn place(&mut self, guid: AssetId, matched: &Matched, kind: Kind<'_>) -> Result<String> {
        let Some(asset) = self.project.asset(guid) else { return Ok(self.free_path(kind, &matched.row.name, guid)) };
        let path = asset.path();
        let fits = path.rsplit_once('.').is_some_and(|it| it.1.eq_ignore_ascii_case(kind.1));
        let has_name = asset.name() == format!("{}.{}", portable(&matched.row.name), kind.1);
        if fits && (has_name || matched.old_name.is_none() || self.own(asset).is_none()) {
            return Ok(path);
        }
        self.taken.remove(&fold_name(&path));
        let new = self.free_path(kind, &matched.row.name, guid);
        self.project = self.project.reopen()?;
        if let Some(asset) = self.project.asset(guid) {
            let warnings = asset.plan_move(&new)?.carry_out()?;
            self.report.warnings.extend(warnings);
        }
        self.project = self.project.reopen()?;
        self.report.written.push(new.clone());
        Ok(new)
    }

    /// Creates the asset, with a meta that ends in `importer`, or replaces its content.
    pub fn put(&mut self, path: &str, guid: AssetId, bytes: &[u8], importer: &str) -> Result<()> {
        match read(self.project.root(), path)? {
            Some(old) if old == bytes => return Ok(()),
            Some(_) => self.write(path, bytes)?,
            None => self.project.create_asset(path, guid, bytes, importer)?,
        }
        self.report.written.push(path.into());
        Ok(())
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        write_atomically(&self.project.root().join(path), bytes).map_err(|error| Error::io(path, &error))
    }

    /// Writes one of the saver's own records, if it differs.
    pub fn note(&self, name: &str, text: &str) -> Result<()> {
        let folder = records(self.folder);
        let path = format!("{folder}/{name}");
        if read(self.project.root(), &path)?.is_some_and(|it| it == text.as_bytes()) {
            return Ok(());
        }
        self.project.create_folder(self.folder)?;
        fs::create_dir_all(self.project.root().join(&folder)).map_err(|error| Error::io(&folder, &error))?;
        self.write(&path, text.as_bytes())
    }

    fn base(&self, guid: AssetId) -> Result<Option<Vec<u8>>> {
        read(self.project.root(), &format!("{}/{guid}", records(self.folder)))
    }

    /// Like [`put`](Self::put), but keeps the changes that were made to the file since the last save.
    pub fn merge(&mut self, path: &str, guid: AssetId, text: &str, importer: &str) -> Result<()> {
        match read(self.project.root(), path)?.zip(self.base(guid)?) {
            Some((_, base)) if base == text.as_bytes() => {}
            Some((ours, base)) if ours != base => {
                let (name, theirs) = (format!("{guid}.leavers"), text.as_bytes());
                let left = read(self.project.root(), &format!("{}/{name}", records(self.folder)))?.unwrap_or_default();
                let whole = leavers::recall(&base, &left, &ours, theirs);
                let merged = self.merged(path, Versions { base: &whole, ours: &ours, theirs })?;
                self.put(path, guid, &merged, importer)?;
                let now = leavers::update(&base, &left, &merged, theirs);
                if now != left {
                    self.note(&name, &String::from_utf8_lossy(&now))?;
                }
            }
            _ => self.put(path, guid, text.as_bytes(), importer)?,
        }
        self.note(&guid.to_string(), text)
    }

    /// Merges the meta of the asset at `path`, which is to end in `importer`.
    pub fn merge_meta(&mut self, path: &str, guid: AssetId, importer: &str) -> Result<()> {
        let meta = format!("{path}.{}", self.project.meta_extension());
        self.merge(&meta, guid, &format!("fileFormatVersion: 2\nguid: {guid}\n{importer}"), "")
    }

    fn merged(&mut self, path: &str, files: Versions<&[u8]>) -> Result<Vec<u8>> {
        let mut options = merge::Options::default();
        options.limits = self.project.limits();
        let refusal = || {
            Error::new(
                ErrorKind::Refused,
                "the changes made to this file since the last save cannot be combined with the link's",
            )
            .in_file(path, None)
            .with_hint("`butai check` tells whether it is damaged; mend it, or delete it to have it written anew")
        };
        let first = merge::merge(files, &options);
        if first.conflicts.is_empty() {
            return Ok(first.bytes);
        }
        for conflict in &first.conflicts {
            let object = &conflict.object;
            let (side, cause) = match conflict.kind {
                ConflictKind::Deleted => (
                    Side::Ours,
                    format!("{object} was deleted on one side and changed on the other, and stays as it is here"),
                ),
                ConflictKind::Value | ConflictKind::Order | ConflictKind::Parent | ConflictKind::BothAdded => {
                    let what = if conflict.property.is_empty() {
                        conflict.kind.to_string()
                    } else {
                        conflict.property.clone()
                    };
                    (Side::Theirs, format!("{what} of {object} was changed here too, and now is as the link has it"))
                }
                _ => return Err(refusal()),
            };
            options.choices.choose(conflict, side);
            self.warn(path, cause, "`butai diff` shows the result");
        }
        let second = merge::merge(files, &options);
        if second.conflicts.is_empty() { Ok(second.bytes) } else { Err(refusal()) }
    }

    /// The metas among the scene's own assets whose files are gone, as after a save that was killed between the two.
    fn stray_metas(&self) -> HashMap<AssetId, String> {
        let (root, ending) = (self.project.root(), format!(".{}", self.project.meta_extension()));
        let mut strays = HashMap::default();
        for folder in ["Models", "Materials", "Textures"].map(|it| format!("{}/{it}", self.folder)) {
            for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten() {
                let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
                if path.strip_suffix(&ending).is_some_and(|it| root.join(it).symlink_metadata().is_err()) {
                    let guids = butai_unity::claimed_guids(&fs::read(entry.path()).unwrap_or_default());
                    strays.extend(guids.first().map(|it| (it.0, path)));
                }
            }
        }
        strays
    }

    /// Deletes the assets of these rows, but for those that are used, moved or edited. Returns the rows that stay.
    pub fn prune(&mut self, rows: Vec<Row>) -> Result<Vec<Row>> {
        if rows.is_empty() {
            return Ok(rows);
        }
        self.project = self.project.reopen()?;
        let (mut kept, strays) = (Vec::new(), self.stray_metas());
        for row in rows {
            let Ok(guid) = row.id.parse() else { continue };
            let mut doomed = vec![format!("{}/{guid}", records(self.folder))];
            if let Some(asset) = self.project.asset(guid) {
                let is_edited = asset.name().ends_with(".mat") && Some(asset.read()?) != self.base(guid)?;
                let is_named = asset.address().is_some() || asset.labels().next().is_some();
                if is_edited || is_named || self.own(asset).is_none() || !asset.users().is_empty() {
                    kept.push(row);
                    continue;
                }
                doomed.splice(..0, [asset.path()].into_iter().chain(asset.meta_path()));
                self.report.removed.push(asset.path());
            }
            doomed.extend(strays.get(&guid).cloned());
            for path in doomed {
                let removed = fs::remove_file(self.project.root().join(&path));
                removed.or_else(|it| if it.kind() == NotFound { Ok(()) } else { Err(Error::io(&path, &it)) })?;
            }
        }
        Ok(kept)
    }
}
