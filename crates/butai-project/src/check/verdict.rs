//! What to make of a GUID that no asset has: it is in a package, it is missing, or that cannot be known.

use butai_scene::AssetId;
use butai_unity::PackageAsset;
use foldhash::{HashMap, HashSet};

use super::finding::listed;
use super::packages::{self, Packages};
use super::staged::Unstaged;
use super::{Finding, Rule, Severity, metas};
use crate::git::history::{History, Loss};
use crate::{Asset, AssetType, Content, Git, LinkKind, Project, paths};

pub(super) struct Verdict {
    /// An error means missing; anything less, unknown.
    pub severity: Severity,
    /// Whether an asset is known to have had the GUID, so that it cannot be some other number.
    pub was_asset: bool,
    pub is_script: bool,
    /// The rest of a sentence that starts "the asset".
    story: String,
    hint: String,
}

impl Verdict {
    /// A finding without a place, of at `most` that severity. `noun` says what the asset is.
    pub fn finding(&self, noun: &str, most: Severity) -> Finding {
        let rule = if self.severity == Severity::Error { Rule::MissingAsset } else { Rule::UnknownAsset };
        Finding::new(rule, self.severity.min(most), format!("the {noun} {}", self.story), &self.hint)
    }
}

/// The revision of `--since`.
pub(super) struct Base<'a> {
    pub name: &'a str,
    pub project: &'a Project,
    pub packages: &'a Packages,
}

/// The GUIDs that are used and that no asset has, without those that a declared package is known to provide.
pub(super) fn unresolved(project: &Project, packages: &Packages) -> Vec<AssetId> {
    let links = project.index.links.iter().filter(|link| link.kind() >= LinkKind::Guid);
    let guids: HashSet<_> = links.map(|link| AssetId::from_bytes(link.guid)).collect();
    let is_provided = |known: PackageAsset| {
        known.packages().any(|name| packages.declared.contains(name))
            || (packages.has_editor_libraries && paths::has_extension(known.name(), &["dll"]))
    };
    let is_found = |guid| project.claimants(guid).any(|it| it.file().is_some() || metas::is_folder(it));
    let is_unresolved = |&guid: &AssetId| !is_found(guid) && !butai_unity::package_asset(guid).is_some_and(is_provided);
    guids.into_iter().filter(is_unresolved).collect()
}

pub(super) struct Judge<'a> {
    pub project: &'a Project,
    pub packages: &'a Packages,
    pub git: Option<&'a Git>,
    pub history: &'a History,
    pub unstaged: &'a Unstaged,
    pub base: Option<Base<'a>>,
}

impl Judge<'_> {
    pub fn verdicts(&self, guids: &[AssetId]) -> HashMap<AssetId, Verdict> {
        let is_partial = || self.git.is_some_and(|git| packages::is_partial(self.project, git));
        let sees_all = !guids.is_empty() && self.packages.is_whole && !is_partial();
        guids.iter().map(|&guid| (guid, self.verdict(guid, sees_all))).collect()
    }

    fn verdict(&self, guid: AssetId, sees_all: bool) -> Verdict {
        if guid.is_zero() {
            let story = "is named by a fileID with an all-zero GUID, which is neither null nor built in";
            return verdict(Severity::Error, story.into(), "assign the field again, or clear it".into());
        }
        if let Some(path) = self.unstaged.get(&guid) {
            return gone(path, guid, "is on disk, but not in the commit", "`git add` it and its meta".into());
        }
        if let Some(orphan) = self.project.claimants(guid).next() {
            let hint = "restore the file; if it was moved, run `butai sync` to move its meta after it";
            return gone(&orphan.path(), guid, "is gone, and only its meta is left", hint.into());
        }
        if let Some(loss) = self.history.loss(guid) {
            return self
                .unless_in_package(self.lost(guid, loss), &loss.path, |name| loss.added_packages.contains(name));
        }
        if let Some((base, old)) = self.base.as_ref().and_then(|base| Some((base, base.project.asset(guid)?.path()))) {
            let hint = format!("restore it and its meta from {}, or change what uses it", base.name);
            let verdict = gone(&old, guid, &format!("exists at {} and is gone now", base.name), hint);
            return self.unless_in_package(verdict, &old, |name| !base.packages.declared.contains(name));
        }
        let is_missing = sees_all && !self.may_be_editor_library(guid);
        if let Some(known) = butai_unity::package_asset(guid) {
            let packages = known.packages().collect::<Vec<_>>().join(" or ");
            let story = format!("{} ({guid}) is in {packages}, which the project does not declare", known.name());
            let unsure = if self.packages.is_locked { Severity::Warning } else { Severity::Note };
            let hint = "add the package to Packages/manifest.json, or remove what uses it".into();
            return verdict(if is_missing { Severity::Error } else { unsure }, story, hint);
        }
        if is_missing {
            let story = format!("{guid} is not in the project or any of its packages");
            return verdict(Severity::Error, story, "restore it with its meta, or change what uses it".into());
        }
        let story = format!("{guid} is not in this checkout, and may be in a package");
        verdict(Severity::Note, story, "to be sure, check where Unity has filled Library/PackageCache".into())
    }

    fn lost(&self, guid: AssetId, loss: &Loss) -> Verdict {
        let (when, source) = match loss.commit.as_deref().map(|commit| &commit[..commit.len().min(10)]) {
            Some(commit) => (format!("in commit {commit}"), format!("before {commit}")),
            None => ("in the working tree".into(), "HEAD".into()),
        };
        let now = self.project.at_path(&loss.path);
        let (what, hint) = match now.map(Asset::guid) {
            Some(Some(new)) => {
                let hint = match now.and_then(|asset| metas::users_of(new, asset).next()) {
                    Some(_) => format!("its new GUID is in use too, so write that here: {new}"),
                    None => "put the old GUID back into its meta".into(),
                };
                (format!("was given another GUID {when}"), hint)
            }
            Some(None) => {
                (format!("had its meta deleted {when}"), "run `butai check --fix` to restore the meta".into())
            }
            None => {
                let verb = if loss.commit.is_some() { "was" } else { "is" };
                (
                    format!("{verb} deleted {when}"),
                    format!("restore it and its meta from {source}, or change what uses it"),
                )
            }
        };
        gone(&loss.path, guid, &what, hint)
    }

    /// Teams replace a library in `Assets` by its package, which has the same GUIDs. The signs are that the
    /// package came with the deletion, or that it is named like a folder of code that has gone.
    fn unless_in_package(&self, missing: Verdict, path: &str, came_with_it: impl Fn(&String) -> bool) -> Verdict {
        let is_code = matches!(AssetType::of_name(path), AssetType::Script | AssetType::Plugin | AssetType::Shader);
        let letters = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        let vanished: Vec<_> = folders
            .filter(|it| self.project.index.folder(it).is_none())
            .map(|it| letters(paths::split(it).1))
            .collect();
        let is_namesake = |name: &str| {
            vanished.contains(&letters(name))
                || (is_code && vanished.contains(&letters(paths::split_extension(name).1)))
        };
        let heirs = self.packages.absent.iter().filter(|name| came_with_it(name) || is_namesake(name));
        match listed(heirs.cloned()) {
            heirs if heirs.is_empty() || self.project.at_path(path).is_some() => missing,
            heirs => Verdict {
                severity: Severity::Warning,
                story: format!("{}, and may now be in {heirs}", missing.story),
                hint: "if the package has it, add the GUID to `ignore-guids` under [check] in butai.toml".into(),
                ..missing
            },
        }
    }

    /// A script in a library has a hash of 32 bits for its id.
    fn may_be_editor_library(&self, guid: AssetId) -> bool {
        let is_hash = |id: i64| i32::try_from(id).is_ok() && id % 100_000 != 0;
        let index = &self.project.index;
        let hides_ids = |row| index.file(row).is_some_and(|file| file.content() == Content::UnityBinary);
        self.packages.has_editor_libraries && index.links_to(guid).all(|it| is_hash(it.object) || hides_ids(it.file))
    }
}

fn verdict(severity: Severity, story: String, hint: String) -> Verdict {
    Verdict { severity, was_asset: false, is_script: false, story, hint }
}

fn gone(path: &str, guid: AssetId, what: &str, hint: String) -> Verdict {
    let (story, is_script) = (format!("{path} ({guid}) {what}"), paths::has_extension(path, &["cs"]));
    Verdict { was_asset: true, is_script, ..verdict(Severity::Error, story, hint) }
}
