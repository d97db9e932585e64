//! Pairing orphans, which are metas without a file, with the files and folders that lack a meta.
//!
//! A file is known by its content, and a folder by two GUIDs that lay in it. The index is asked first, then
//! git. Only a pair that is unique on both sides is followed. Whatever else might be a move is left undecided,
//! since a new GUID would cut the asset off from all that uses it.

use std::collections::BTreeMap;

use butai_scene::fold_name;
use foldhash::{HashMap, HashSet};

use super::history::{self, History};
use crate::index::landmarks::{self, Landmarks};
use crate::{Asset, Content, Error, ErrorKind, Project, paths};

#[derive(Default)]
pub(super) struct Followed<'p> {
    /// Each orphan with its file.
    pub moved: Vec<(Asset<'p>, Asset<'p>)>,
    /// The files that may have an orphan, with the doubt.
    pub undecided: Vec<(Asset<'p>, Error)>,
    /// The orphans that those may have.
    pub contested: HashSet<Asset<'p>>,
    pub new: Vec<Asset<'p>>,
}

struct Orphan<'p> {
    asset: Asset<'p>,
    /// What its file was like, unless nothing is known.
    trace: Option<[u64; 2]>,
    /// Whether git has told what its file held.
    is_in_git: bool,
}

pub(super) fn follow<'p>(project: &'p Project, orphans: &[Asset<'p>], bare: Vec<Asset<'p>>) -> Followed<'p> {
    // One whose GUID is in use elsewhere would only make a duplicate.
    let is_free = |orphan: &&Asset<'_>| orphan.guid().is_some_and(|guid| project.asset(guid).is_none());
    let orphan = |&asset: &Asset<'p>| {
        let trace = asset.meta_file().map(|meta| meta.fingerprint).filter(|trace| *trace != [0; 2]);
        Orphan { asset, trace, is_in_git: false }
    };
    let orphans = orphans.iter().filter(|_| !bare.is_empty()).filter(is_free).map(orphan);
    let (lost_folders, lost_files): (Vec<_>, Vec<_>) = orphans.partition(|it| describes_folder(it.asset));
    let (folders, files): (Vec<_>, Vec<_>) = bare.into_iter().partition(|asset| asset.content() == Content::Folder);
    let mut followed = Followed::default();
    let files = followed.shifted(project, &lost_files, files);
    followed.files(project, lost_files, files);
    followed.folders(project, lost_folders, folders);
    followed
}

fn describes_folder(orphan: Asset<'_>) -> bool {
    let meta = orphan.meta_path().and_then(|path| orphan.project.read(&path).ok());
    meta.is_some_and(|meta| memchr::memmem::find(&meta, b"\nfolderAsset: yes").is_some())
}

impl<'p> Followed<'p> {
    /// Takes out the files at the end of a row of renames, such as frames that were numbered anew. Such a file
    /// holds what another held, and that one now holds what a third did. Whether each identity belongs to the
    /// name or to the content, only the user knows.
    fn shifted(&mut self, project: &'p Project, orphans: &[Orphan<'p>], mut bare: Vec<Asset<'p>>) -> Vec<Asset<'p>> {
        if bare.is_empty() {
            return bare;
        }
        let lost = |asset: Asset<'p>| Some((project.index.former_content(asset.file()?)?, asset));
        let changed = project.files().filter_map(lost).filter(|(_, asset)| asset.guid().is_some());
        let mut held: HashMap<_, _> = changed.collect();
        held.extend(orphans.iter().filter_map(|orphan| Some((orphan.trace?, orphan.asset))));
        let source = |asset: Asset<'p>| held.get(&asset.file().filter(|file| file.size > 0)?.fingerprint).copied();
        bare.retain(|&file| {
            let Some((last, earlier)) = source(file).and_then(|last| Some((last, source(last)?))) else { return true };
            self.doubt(&[file], &[last], &format!("that now holds what {} held", earlier.path()));
            self.contested.extend(std::iter::successors(Some(earlier), |&it| source(it)).take(held.len()));
            false
        });
        bare
    }

    fn files(&mut self, project: &Project, mut orphans: Vec<Orphan<'p>>, mut bare: Vec<Asset<'p>>) {
        if orphans.is_empty() {
            return self.new.extend(bare);
        }
        let traces: Vec<_> = orphans.iter().map(|orphan| orphan.trace).collect();
        let fingerprints: Vec<_> = bare.iter().map(|asset| asset.file().map(|file| file.fingerprint)).collect();
        self.pair(&mut orphans, &traces, &mut bare, &fingerprints);
        if let Some(git) = (!orphans.is_empty() && !bare.is_empty()).then(|| History::of(project)).flatten() {
            let gone: Vec<_> = orphans.iter().map(|orphan| orphan.asset.path()).collect();
            let last = git.last_blobs(&gone);
            let old: Vec<_> = gone.iter().map(|path| last.get(path).cloned()).collect();
            if !last.is_empty() {
                let new = git.blobs_of(&bare.iter().map(|asset| asset.path()).collect::<Vec<_>>());
                let is_complete = new.iter().all(Option::is_some);
                orphans.iter_mut().zip(&old).for_each(|(it, blob)| it.is_in_git = is_complete && blob.is_some());
                self.pair(&mut orphans, &old, &mut bare, &new);
            }
        }
        let extension = |asset: Asset<'_>| fold_name(paths::split_extension(asset.name()).1);
        let unknown = group(orphans.iter().filter(|it| it.trace.is_none() && !it.is_in_git), extension);
        self.sort_out(&orphans, bare, |asset| Some((unknown.get(&extension(asset))?, UNKNOWN)));
    }

    /// Takes out the orphans and files that share a key.
    fn pair<K: Ord>(
        &mut self,
        orphans: &mut Vec<Orphan<'p>>,
        orphan_keys: &[Option<K>],
        bare: &mut Vec<Asset<'p>>,
        bare_keys: &[Option<K>],
    ) {
        let mut sides: BTreeMap<&K, (Vec<Asset<'p>>, Vec<Asset<'p>>)> = BTreeMap::new();
        for (orphan, key) in orphans.iter().zip(orphan_keys).filter_map(|(it, key)| Some((it, key.as_ref()?))) {
            sides.entry(key).or_default().0.push(orphan.asset);
        }
        for (asset, key) in bare.iter().zip(bare_keys) {
            key.as_ref().and_then(|key| sides.get_mut(key)).into_iter().for_each(|(_, files)| files.push(*asset));
        }
        let mut settled = HashSet::default();
        for (metas, files) in sides.into_values().filter(|(_, files)| !files.is_empty()) {
            match (&metas[..], &files[..]) {
                (_, [file, ..]) if file.size() == 0 && file.content() != Content::Folder => {
                    self.doubt(&files, &metas, EMPTY);
                }
                (&[meta], &[file]) => self.moved.push((meta, file)),
                ([_], _) => self.doubt(&files, &metas, "several files now have that content"),
                _ => self.doubt(&files, &metas, "those had the same content"),
            }
            settled.extend(metas.into_iter().chain(files));
        }
        orphans.retain(|orphan| !settled.contains(&orphan.asset));
        bare.retain(|asset| !settled.contains(asset));
    }

    fn folders(&mut self, project: &'p Project, mut orphans: Vec<Orphan<'p>>, mut bare: Vec<Asset<'p>>) {
        if orphans.is_empty() || bare.is_empty() {
            return self.new.extend(bare);
        }
        recall_folders(project, &mut orphans);
        let inside = |folder: Asset<'p>| landmarks::children(project, &folder.path());
        let mut homes: HashMap<u64, u32> = HashMap::default();
        for &folder in &bare {
            homes.extend(inside(folder).filter_map(Asset::guid).map(|guid| (landmarks::mark(guid), folder.at)));
        }
        // A meta that is followed can be a landmark of the folder around it in turn.
        let mut counted = 0;
        loop {
            for (meta, file) in &self.moved[counted..] {
                homes.extend(meta.guid().map(landmarks::mark).zip(project.at_path(file.folder()).map(|it| it.at)));
            }
            counted = self.moved.len();
            let home = |[a, b]: [u64; 2]| homes.get(&a).filter(|&home| homes.get(&b) == Some(home)).copied();
            let found: Vec<_> = orphans.iter().map(|orphan| orphan.trace.and_then(home)).collect();
            let rows: Vec<_> = bare.iter().map(|folder| Some(folder.at)).collect();
            self.pair(&mut orphans, &found, &mut bare, &rows);
            if counted == self.moved.len() {
                break;
            }
        }
        let with_trace = |trace| orphans.iter().filter(|it| it.trace == trace).map(|it| it.asset).collect::<Vec<_>>();
        let (unknown, empty) = (with_trace(None), with_trace(Some(Landmarks::default().trace())));
        let mut partial: HashMap<u32, Vec<_>> = HashMap::default();
        for orphan in &orphans {
            for home in orphan.trace.iter().flatten().filter_map(|mark| homes.get(mark)) {
                partial.entry(*home).or_default().push(orphan.asset);
            }
        }
        self.sort_out(&orphans, bare, |folder| {
            let suspects = match inside(folder).next() {
                _ if partial.contains_key(&folder.at) => (&partial[&folder.at], "it holds only part of what that held"),
                None if !empty.is_empty() => (&empty, EMPTY),
                // A folder that holds only new files is new itself.
                Some(_) if inside(folder).all(|asset| asset.guid().is_none()) => return None,
                _ => (&unknown, UNKNOWN),
            };
            Some(suspects).filter(|(orphans, _)| !orphans.is_empty())
        });
    }

    /// Divides what content did not settle into the undecided and the new.
    fn sort_out<'s>(
        &mut self,
        orphans: &[Orphan<'p>],
        bare: Vec<Asset<'p>>,
        suspects: impl Fn(Asset<'p>) -> Option<(&'s Vec<Asset<'p>>, &'static str)>,
    ) where
        'p: 's,
    {
        let named = group(orphans.iter(), |asset| fold_name(asset.name()));
        for asset in bare {
            match (named.get(&fold_name(asset.name())), suspects(asset)) {
                (Some(namesakes), suspects) => {
                    let reason = suspects.map_or("the name is the same, but not the content", |(_, reason)| reason);
                    self.doubt(&[asset], namesakes, reason);
                }
                (None, Some((suspects, reason))) => self.doubt(&[asset], suspects, reason),
                (None, None) => self.new.push(asset),
            }
        }
    }

    fn doubt(&mut self, files: &[Asset<'p>], orphans: &[Asset<'p>], reason: &str) {
        const NAMED: usize = 3;
        let mut names: Vec<_> = orphans.iter().take(NAMED).map(|orphan| orphan.path()).collect();
        names.extend((orphans.len() > NAMED).then(|| format!("one of {} more", orphans.len() - NAMED)));
        let doubt =
            Error::new(ErrorKind::Refused, format!("ambiguous: it may be {} moved; {reason}", names.join(" or ")))
                .with_hint("if it is, move that meta beside it; if it is new, run `butai sync --new`");
        self.undecided.extend(files.iter().map(|&file| (file, doubt.clone().in_file(file.path(), None))));
        self.contested.extend(orphans);
    }
}

const EMPTY: &str = "nothing tells one empty file or folder from another";
const UNKNOWN: &str = "neither the index nor git knows what that held";

fn group<'o, 'p: 'o>(
    orphans: impl Iterator<Item = &'o Orphan<'p>>,
    key: impl Fn(Asset<'p>) -> String,
) -> HashMap<String, Vec<Asset<'p>>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::default();
    orphans.for_each(|orphan| groups.entry(key(orphan.asset)).or_default().push(orphan.asset));
    groups
}

/// Takes the landmarks that the index lacks from git.
fn recall_folders(project: &Project, orphans: &mut [Orphan<'_>]) {
    let unknown: Vec<_> = orphans.iter_mut().filter(|orphan| orphan.trace.is_none()).collect();
    let Some(git) = (!unknown.is_empty()).then(|| History::of(project)).flatten() else { return };
    let gone: Vec<_> =
        unknown.iter().flat_map(|it| it.asset.meta_path().into_iter().chain([it.asset.path()])).collect();
    let last = git.last_blobs(&gone);
    for orphan in unknown {
        let folder = orphan.asset.path();
        let mut metas = history::at_or_below(&last, &folder)
            .filter(|(path, _)| paths::split(path).0 == folder && project.layout.asset_of_meta(path).is_some());
        let ends = [metas.next(), metas.next_back()].into_iter().flatten();
        // Git keeps no empty folder, but it does keep the meta of one.
        if orphan.asset.meta_path().is_some_and(|meta| last.contains_key(&meta)) {
            orphan.trace = Some(ends.filter_map(|(_, blob)| git.guid_in(blob)).collect::<Landmarks>().trace());
        }
    }
}
