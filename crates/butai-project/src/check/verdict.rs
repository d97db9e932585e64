//! What to make of a GUID that no asset has: it is in a package, it is missing, or that cannot be known.

use butai_scene::AssetId;
use butai_unity::PackageAsset;
use foldhash::{HashMap, HashSet};

use super::finding::listed;
use super::metas;
use super::packages::Packages;
use super::staged::Unstaged;
use super::unseen::Unseen;
use crate::git::absent::Absent;
use crate::git::history::{History, Loss};
use crate::{Asset, Content, LinkKind, Project, paths};

pub(super) enum Verdict {
    Missing(Proof),
    Unknown(Doubt),
}

/// What shows that an asset is missing.
pub(super) enum Proof {
    /// The GUID is all zeros.
    Zero,
    Gone(Gone),
    /// All packages were seen, and this one is not among them.
    Undeclared(PackageAsset),
    /// All packages were seen.
    Nowhere,
}

/// Why an asset is not proven to be missing.
pub(super) enum Doubt {
    /// It left the project, and what is listed here may have taken its place.
    Superseded(Gone, String),
    /// Its package is not declared in a version that has it, but not all were seen. It is suspect if no other
    /// package can have brought it, or none came with its first use.
    Undeclared {
        asset: PackageAsset,
        is_suspect: bool,
    },
    /// It is on disk at this path, and git ignores it. Teams do that to what each member installs.
    Ignored(String),
    /// Git has it at this path, outside the sparse checkout.
    Sparse(String),
    /// It may be in this part of the project, which is not on disk.
    Unread {
        absent: Absent,
        is_suspect: bool,
    },
    Nowhere(Nowhere),
}

/// What speaks against a package, for an asset that has left no trace.
pub(super) struct Nowhere {
    /// The revision at which nothing used it, if no package has changed since that could have brought it.
    pub new_since: Option<String>,
    /// Whether every package is on disk or in the table.
    pub is_ruled_out: bool,
}

/// An asset that the project had.
pub(super) struct Gone {
    pub path: String,
    /// The commit that lost it, if one did.
    pub commit: Option<String>,
    pub fate: Fate,
}

pub(super) enum Fate {
    /// It is on disk, and a commit would leave it out.
    Unstaged,
    /// The same, because git ignores its file or its meta.
    Ignored,
    OnlyMetaLeft,
    NewGuid {
        guid: AssetId,
        is_used: bool,
    },
    MetaDeleted,
    Deleted,
    /// The revision of `--since`, which is named here, has it.
    DeletedSince(String),
}

impl Verdict {
    /// The asset that had the GUID. If there is one, the GUID cannot be some other number.
    pub fn former_asset(&self) -> Option<&Gone> {
        match self {
            Self::Missing(Proof::Gone(gone)) | Self::Unknown(Doubt::Superseded(gone, _)) => Some(gone),
            _ => None,
        }
    }

    /// Whether a package is its likely home, whichever of a file's references is looked at.
    pub fn is_harmless(&self) -> bool {
        match self {
            Self::Unknown(Doubt::Nowhere(nowhere)) => nowhere.new_since.is_none() && !nowhere.is_ruled_out,
            Self::Unknown(Doubt::Undeclared { is_suspect, .. } | Doubt::Unread { is_suspect, .. }) => !is_suspect,
            Self::Unknown(Doubt::Sparse(_)) => true,
            Self::Unknown(Doubt::Superseded(..) | Doubt::Ignored(_)) | Self::Missing(_) => false,
        }
    }
}

/// The revision that a change is compared with.
#[derive(Clone, Copy)]
pub(super) struct Base<'a> {
    pub name: &'a str,
    pub project: &'a Project,
    pub packages: &'a Packages,
}

/// The GUIDs that are used and that no asset has, without those that a declared package is known to provide.
pub(super) fn unresolved(project: &Project, packages: &Packages) -> Vec<AssetId> {
    let links = project.index.links.iter().filter(|link| link.kind() >= LinkKind::Guid);
    let guids: HashSet<_> = links.map(|link| AssetId::from_bytes(link.guid)).collect();
    let is_provided = |known| packages.provide(known);
    let is_found = |guid| project.claimants(guid).any(|it| it.file().is_some() || metas::is_folder(it));
    let is_unresolved = |&guid: &AssetId| !is_found(guid) && !butai_unity::package_asset(guid).is_some_and(is_provided);
    guids.into_iter().filter(is_unresolved).collect()
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub project: &'a Project,
    pub packages: &'a Packages,
    pub history: &'a History,
    pub unseen: &'a Unseen<'a>,
    /// Where a commit is checked and not the disk: the project on disk, and what of it is not staged.
    pub disk: Option<(&'a Project, &'a Unstaged)>,
    pub base: Option<Base<'a>>,
}

impl Judge<'_> {
    pub fn verdicts(&self, guids: &[AssetId]) -> HashMap<AssetId, Verdict> {
        guids.iter().map(|&guid| (guid, self.verdict(guid))).collect()
    }

    fn verdict(&self, guid: AssetId) -> Verdict {
        let missing = |path, fate| Verdict::Missing(Proof::Gone(Gone { path, commit: None, fate }));
        if guid.is_zero() {
            return Verdict::Missing(Proof::Zero);
        }
        if let Some(path) = self.disk.and_then(|(_, unstaged)| unstaged.get(&guid)) {
            return missing(path.clone(), Fate::Unstaged);
        }
        let has_other_guid =
            |path: &str| self.project.at_path(path).and_then(Asset::guid).is_some_and(|old| old != guid);
        match (self.in_checkout(guid), self.disk.and_then(|(project, _)| project.asset(guid))) {
            (_, Some(changed)) if has_other_guid(&changed.path()) => missing(changed.path(), Fate::Unstaged),
            (Verdict::Missing(_), Some(ignored)) => missing(ignored.path(), Fate::Ignored),
            (Verdict::Unknown(_), Some(ignored)) => Verdict::Unknown(Doubt::Ignored(ignored.path())),
            (verdict, None) => verdict,
        }
    }

    fn in_checkout(&self, guid: AssetId) -> Verdict {
        let gone = |path, fate| Gone { path, commit: None, fate };
        // A commit holds what the sparse checkout lacks.
        if let Some(path) = self.unseen.path_of(guid).filter(|_| self.disk.is_none()) {
            return Verdict::Unknown(Doubt::Sparse(path.clone()));
        }
        if let Some(orphan) = self.project.claimants(guid).next() {
            return Verdict::Missing(Proof::Gone(gone(orphan.path(), Fate::OnlyMetaLeft)));
        }
        if let Some(loss) = self.history.loss(guid) {
            return self.unless_moved(guid, self.lost(loss), &loss.changed_packages);
        }
        if let Some((base, old)) = self.base.and_then(|base| Some((base, base.project.asset(guid)?.path()))) {
            return self.unless_moved(guid, gone(old, Fate::DeletedSince(base.name.into())), &[]);
        }
        if let Some(absent) = self.unseen.unread() {
            // Like a package that has not changed, such a submodule is no excuse.
            let is_suspect = self.base.is_some_and(|base| {
                self.is_new_since(&base, guid)
                    && !self.may_be_editor_library(guid)
                    && self
                        .unseen
                        .may_have_received(&gone(String::new(), Fate::DeletedSince(base.name.into())))
                        .is_empty()
            });
            return Verdict::Unknown(Doubt::Unread { absent: absent.clone(), is_suspect });
        }
        let packages = self.packages;
        let is_open = self.unseen.has_failed || self.may_be_editor_library(guid);
        let (is_missing, is_ruled_out) = (!is_open && packages.are_all_seen(), !is_open && packages.are_all_known());
        let new_since = self.base.filter(|base| !is_open && self.is_new_since(base, guid)).map(|base| base.name.into());
        match butai_unity::package_asset(guid) {
            Some(asset) if is_missing => Verdict::Missing(Proof::Undeclared(asset)),
            Some(asset) => {
                let is_suspect = new_since.is_some() || packages.rule_out(asset);
                Verdict::Unknown(Doubt::Undeclared { asset, is_suspect })
            }
            None if is_missing => Verdict::Missing(Proof::Nowhere),
            None => Verdict::Unknown(Doubt::Nowhere(Nowhere { new_since, is_ruled_out })),
        }
    }

    fn is_new_since(&self, base: &Base<'_>, guid: AssetId) -> bool {
        // A package whose folder would lie in the project, and is absent, is what was forgotten.
        let is_embedded = |name: &String| {
            let is_folder = |folder: &str| {
                let is_absolute = folder.starts_with(['/', '\\']) || folder.contains(':');
                !is_absolute
                    && !folder.ends_with(".tgz")
                    && !paths::tidy(&paths::join("Packages", folder)).starts_with("..")
            };
            self.packages.declared[name].iter().any(|asked| asked.version.strip_prefix("file:").is_some_and(is_folder))
        };
        base.project.index.links_to(guid).all(|link| link.kind() < LinkKind::Guid)
            && self.packages.changed_since(base.packages).all(is_embedded)
    }

    fn lost(&self, loss: &Loss) -> Gone {
        let fate = match self.project.at_path(&loss.path).map(|asset| (asset, asset.guid())) {
            Some((asset, Some(guid))) => Fate::NewGuid { guid, is_used: metas::users_of(guid, asset).next().is_some() },
            Some((_, None)) => Fate::MetaDeleted,
            None => Fate::Deleted,
        };
        Gone { path: loss.path.clone(), commit: loss.commit.clone(), fate }
    }

    fn unless_moved(&self, guid: AssetId, gone: Gone, changed_packages: &[String]) -> Verdict {
        let is_replaced = self.project.at_path(&gone.path).is_some();
        match listed(if is_replaced { Vec::new() } else { self.heirs(guid, &gone, changed_packages) }) {
            heirs if heirs.is_empty() => Verdict::Missing(Proof::Gone(gone)),
            heirs => Verdict::Unknown(Doubt::Superseded(gone, heirs)),
        }
    }

    /// A script in a library has a hash of 32 bits for its id.
    fn may_be_editor_library(&self, guid: AssetId) -> bool {
        let is_hash = |id: i64| i32::try_from(id).is_ok() && id % 100_000 != 0;
        let index = &self.project.index;
        let hides_ids = |row| index.file(row).is_some_and(|file| file.content() == Content::UnityBinary);
        self.packages.has_editor_libraries() && index.links_to(guid).all(|it| is_hash(it.object) || hides_ids(it.file))
    }
}
