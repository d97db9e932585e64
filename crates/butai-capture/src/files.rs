//! Putting files into the project without losing what people have done there.
//!
//! Of each text that it writes, the saver keeps a copy. That is the base of a three-way merge with the next.

use butai_project::{Asset, Error, ErrorKind, Project, Result, Transaction};
use butai_review::merge::{self, ConflictKind, Side, Versions};
use butai_scene::{AssetId, fold_name, is_windows_device_name};
use butai_unity::compose;
use butai_unity::edit::Map;
use foldhash::{HashMap, HashSet};

use crate::components::SetPaths;
use crate::ledger::{Matched, Row};
use crate::{SaveReport, leavers};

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
    match name {
        "" => "Unnamed".into(),
        _ if is_windows_device_name(name) => format!("_{name}"),
        _ => name.into(),
    }
}

/// A folder for one kind of file, and the extension of the file at hand.
#[derive(Clone, Copy)]
pub struct Kind<'a>(pub &'a str, pub &'a str);

/// One save's changes to the project, none of which is written before [`commit`](Self::commit).
pub struct Files<'a> {
    /// It is brought up to date only to plan a rename, and to prune.
    pub project: Project,
    pub transaction: Transaction,
    /// Where the scene's own assets go.
    pub folder: &'a str,
    pub report: SaveReport,
    /// Which values of the scene's components are the link's.
    pub set_paths: SetPaths,
    /// Paths with their case folded, since Windows and macOS do not tell them apart.
    taken: HashSet<String>,
    /// For each name that has been numbered, the next number to try. Otherwise equal names would take quadratic time.
    numbers: HashMap<String, usize>,
}

impl<'a> Files<'a> {
    pub fn new(project: Project, folder: &'a str) -> Result<Self> {
        let transaction = project.transaction()?;
        let paths = project.files().map(Asset::path).filter(|it| it.starts_with(folder));
        let report = SaveReport { warnings: project.notices().to_vec(), ..SaveReport::default() };
        let (taken, numbers) = (paths.map(|path| fold_name(&path)).collect(), HashMap::default());
        Ok(Self { taken, numbers, project, transaction, folder, report, set_paths: SetPaths::default() })
    }

    /// Writes the save of the scene at `path`.
    pub fn commit(self, path: &str) -> Result<SaveReport> {
        let mut report = self.report;
        report.warnings.extend(self.transaction.commit(&format!("save of {path}"))?);
        report.written.sort();
        report.written.dedup();
        report.removed.sort();
        Ok(report)
    }

    pub fn warn(&mut self, path: &str, cause: impl Into<String>, hint: &str) {
        self.report.warnings.push(Error::new(ErrorKind::Invalid, cause).in_file(path, None).with_hint(hint));
    }

    fn own<'p>(&self, asset: Asset<'p>) -> Option<Asset<'p>> {
        asset.path().strip_prefix(self.folder)?.starts_with('/').then_some(asset)
    }

    fn free_path(&mut self, Kind(folder, extension): Kind<'_>, name: &str, guid: AssetId) -> String {
        let stem = format!("{}/{folder}/{}", self.folder, portable(name));
        let next = self.numbers.entry(fold_name(&format!("{stem}.{extension}"))).or_insert(2);
        let numbered = std::iter::repeat_with(|| format!("{stem} {}.{extension}", std::mem::replace(next, *next + 1)));
        let mut paths = std::iter::once(format!("{stem}.{extension}")).chain(numbered);
        let (files, meta_extension) = (&self.transaction, self.project.meta_extension());
        // A file that was deleted without its meta goes back to that.
        let is_own = |meta: Vec<u8>| butai_unity::claimed_guids(&meta).iter().any(|it| it.0 == guid);
        let is_free = |path: &String| {
            !files.exists(path) && files.read(&format!("{path}.{meta_extension}")).ok().flatten().is_none_or(is_own)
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
        self.project = self.project.with_changes(&self.transaction)?;
        if let Some(asset) = self.project.asset(guid) {
            self.transaction = asset.plan_move(&new)?.into_transaction()?;
        }
        self.report.written.push(new.clone());
        Ok(new)
    }

    /// Creates the asset, with a meta that ends in `importer`, or replaces its content.
    pub fn put(&mut self, path: &str, guid: AssetId, bytes: &[u8], importer: &str) -> Result<()> {
        match self.transaction.read(path)? {
            Some(old) if old == bytes => return Ok(()),
            Some(old) => self.transaction.replace(path, Some(&old), bytes)?,
            None => self.project.create_asset(&mut self.transaction, path, guid, bytes, importer)?,
        }
        self.report.written.push(path.into());
        Ok(())
    }

    /// Writes one of the saver's own records.
    pub fn note(&mut self, name: &str, text: &str) -> Result<()> {
        self.project.create_folder(&mut self.transaction, self.folder)?;
        self.transaction.write(&format!("{}/{name}", records(self.folder)), text)
    }

    fn base(&self, guid: AssetId) -> Result<Option<Vec<u8>>> {
        self.transaction.read(&format!("{}/{guid}", records(self.folder)))
    }

    /// Like [`put`](Self::put), but keeps the changes that were made to the file since the last save.
    pub fn merge(&mut self, path: &str, guid: AssetId, text: &str, importer: &str) -> Result<()> {
        match self.transaction.read(path)?.zip(self.base(guid)?) {
            Some((_, base)) if base == text.as_bytes() => {}
            Some((ours, base)) if ours != base => {
                let (name, theirs) = (format!("{guid}.leavers"), text.as_bytes());
                let left = self.transaction.read(&format!("{}/{name}", records(self.folder)))?.unwrap_or_default();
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
        let start = compose::meta(Map::new().with("fileFormatVersion", 2).with("guid", guid));
        self.merge(&meta, guid, &(start + importer), "")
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
            // A class has gained a field or changed a default, and someone has already chosen a value.
            if conflict.id().is_some_and(|id| self.set_paths.is_default(id, &conflict.property)) {
                options.choices.choose(conflict, Side::Ours);
                continue;
            }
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

    /// The metas among the scene's own assets whose files are gone.
    fn stray_metas(&self) -> HashMap<AssetId, String> {
        let (files, ending) = (&self.transaction, format!(".{}", self.project.meta_extension()));
        let mut strays = HashMap::default();
        for folder in ["Models", "Materials", "Textures"].map(|name| format!("{}/{name}", self.folder)) {
            for path in files.list(&folder).into_iter().flatten().map(|name| format!("{folder}/{name}")) {
                if path.strip_suffix(&ending).is_some_and(|asset| !files.exists(asset)) {
                    let guids = butai_unity::claimed_guids(&files.read(&path).ok().flatten().unwrap_or_default());
                    strays.extend(guids.first().map(|(guid, _)| (*guid, path)));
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
        self.project = self.project.with_changes(&self.transaction)?;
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
            doomed.iter().try_for_each(|path| self.transaction.remove(path))?;
        }
        Ok(kept)
    }
}
