//! Giving copies GUIDs of their own, and leading the references inside a copied folder to the copies.

use std::collections::BTreeMap;

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};

use super::Fixer;
use super::original::{self, Ages};
use super::renewals::{self, LEGACY_REPAIR, Renewal};
use super::seniority::was_seen_before;
use crate::check::finding::listed;
use crate::check::metas::{copied_folders, shared_guids, users_of};
use crate::identity::meta::readdressed;
use crate::identity::new_guid;
use crate::moves::copy::remapped;
use crate::{Asset, Content, Error, ErrorKind, LinkKind, Project, Result, Rule, paths};

#[derive(Clone)]
struct Copy<'p> {
    asset: Asset<'p>,
    original: Asset<'p>,
    old: AssetId,
    new: AssetId,
}

/// The new content of a file, and what is told of it.
struct Change {
    path: String,
    /// What the content was made from.
    before: Vec<u8>,
    bytes: Vec<u8>,
    action: String,
}

/// The holders that the narrowest fitting path of `keep` covers.
pub(super) fn kept<'p>(holders: &[Asset<'p>], keep: &[String]) -> Vec<Asset<'p>> {
    let fit =
        |it: &Asset<'_>| keep.iter().filter(|path| paths::below(&it.path(), path).is_some()).map(String::len).max();
    let best = holders.iter().filter_map(fit).max();
    holders.iter().copied().filter(|it| best.is_some() && fit(it) == best).collect()
}

/// Fails for a path that decides nothing, which must be a slip.
pub(super) fn check_keep(project: &Project, keep: &[String]) -> Result<()> {
    let decides =
        |path: &String| shared_guids(project).any(|(_, holders)| kept(&holders, std::slice::from_ref(path)).len() == 1);
    keep.iter().find(|path| !decides(path)).map_or(Ok(()), |path| {
        let error = Error::new(ErrorKind::Invalid, "this is not one side of any duplicate GUID").in_file(path, None);
        Err(error.with_hint("name the file or folder that keeps its GUIDs; `butai check` lists the duplicates"))
    })
}

impl<'p> Fixer<'p> {
    pub(super) fn renew_copies(&mut self, keep: &[String]) -> Result<()> {
        let mut folders: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for copy in [self.find_copies(keep)?, self.interrupted_copies()?].concat() {
            folders.entry(copied_folders(copy.original, copy.asset)).or_default().push(copy);
        }
        let mut is_complete = true;
        for copies in folders.into_values() {
            // Once a copy has its own GUID, nothing shows that references beside it should have followed.
            match self.changes_to(&copies) {
                Ok(changes) => {
                    for Change { path, before, bytes, action } in changes {
                        is_complete &= self.write(Rule::DuplicateGuid, &path, Some(&before), bytes, action);
                    }
                }
                Err(error) => {
                    self.report.left.push(error);
                    is_complete = false;
                }
            }
        }
        if is_complete { self.transaction.remove(LEGACY_REPAIR) } else { Ok(()) }
    }

    /// What gives the copies of one folder their GUIDs. It fails unless all of that can be written.
    fn changes_to(&mut self, copies: &[Copy<'p>]) -> Result<Vec<Change>> {
        // A file that has only been given another's meta is no copy, so nothing beside it means it.
        let renewed = copies.iter().filter(|copy| !self.restored.contains(&copy.new));
        let guids: HashMap<_, _> = renewed.map(|copy| (copy.old, copy.new)).collect();
        let mut changes = Vec::new();
        for copy in copies {
            let meta_path = copy.asset.meta_path().unwrap_or_default();
            let mut meta = self.read(&meta_path)?;
            if copy.asset.guid() != Some(copy.new) {
                let renewal = self.renewal(copy, meta_path.clone(), &meta);
                meta.clone_from(&renewal.bytes);
                changes.push(renewal);
            }
            if self.restored.contains(&copy.new) {
                continue;
            }
            if copy.asset.is_opaque() && guids.len() > 1 {
                let cause = "its references cannot be read, so they still lead to the originals";
                self.leave(copy.asset.path(), cause, "assign them again in Unity");
            }
            // Files that are no copies themselves meant the originals, even beside the copies, and are left alone.
            let mut files = vec![(meta_path, meta)];
            if matches!(copy.asset.content(), Content::UnityText | Content::Conflicted | Content::Text) {
                files.push((copy.asset.path(), self.read(&copy.asset.path())?));
            }
            // A variant that has its base's GUID would come to contain itself.
            let points_at_own = |asset: Asset<'_>| {
                asset.links().iter().any(|link| link.guid == copy.old.to_bytes() && link.kind() == LinkKind::Reference)
            };
            let means_original = points_at_own(copy.asset) && !points_at_own(copy.original);
            let new = |guid| guids.get(&guid).copied().filter(|_| guid != copy.old || !means_original);
            for (path, old) in files {
                let (bytes, action) = (remapped(&old, new), "lead its references to the copies");
                changes.extend((bytes != old).then(|| Change { path, before: old, bytes, action: action.into() }));
            }
        }
        for Change { path, .. } in &changes {
            self.require_access(path)?;
            self.transaction.require_writable(path)?;
        }
        Ok(changes)
    }

    /// The copies that an interrupted repair of release 0.1 has given their GUIDs.
    fn interrupted_copies(&self) -> Result<Vec<Copy<'p>>> {
        let copy = |renewal: Renewal| {
            let (old, new) = (renewal.old.parse().ok()?, renewal.new.parse().ok()?);
            Some(Copy { asset: self.project.asset(new)?, original: self.project.at_path(&renewal.original)?, old, new })
        };
        Ok(renewals::read(self.project.root())?.into_iter().filter_map(copy).collect())
    }

    fn find_copies(&mut self, keep: &[String]) -> Result<Vec<Copy<'p>>> {
        let mut shared: Vec<_> = shared_guids(self.project).collect();
        shared.retain_mut(|(guid, holders)| {
            holders.retain(|it| self.settled.get(it).is_none_or(|kept| kept == guid));
            // A clash with a package is settled later, unless its file is named as the original.
            if !matches!(kept(holders, keep)[..], [chosen] if self.is_foreign(chosen)) {
                holders.retain(|&holder| !self.is_foreign(holder));
            }
            holders.len() > 1
                && holders.iter().all(|it| it.guids().count() == 1)
                && holders.iter().any(|it| self.may_mend(Rule::DuplicateGuid, &it.path()))
        });
        if shared.is_empty() {
            return Ok(Vec::new());
        }
        let (all, losses) = (shared.iter().flat_map(|it| &it.1).copied().collect::<Vec<_>>(), self.losses());
        let (git, history) = (self.git.clone(), self.history.clone());
        let mut ages = git.as_ref().map(|git| Ages::read(git, &history, &all));
        if !self.trusts_git(ages.as_ref(), keep, all[0]) {
            return Ok(Vec::new());
        }
        let original = |(guid, holders): &(AssetId, Vec<Asset<'p>>)| match kept(holders, keep)[..] {
            [chosen] => Some(chosen),
            _ => original::find(*guid, holders, ages.as_mut()),
        };
        let originals: Vec<_> = shared.iter().map(original).collect();

        let (mut copies, mut undecided) = (Vec::new(), BTreeMap::<_, usize>::new());
        let mut unchosen = HashSet::default();
        for ((old, holders), original) in shared.into_iter().zip(originals) {
            unchosen.extend((kept(&holders, keep).len() != 1).then_some(old));
            let Some(original) = original else {
                let sides = listed(holders[1..].iter().flat_map(|&copy| copied_folders(holders[0], copy)));
                *undecided.entry((copied_folders(holders[0], holders[1]), sides)).or_default() += 1;
                continue;
            };
            for asset in holders.into_iter().filter(|&it| it != original) {
                if !self.may_mend(Rule::DuplicateGuid, &asset.path()) {
                    let cause = format!("it has the GUID of {}, and is ignored or not the project's", original.path());
                    self.leave(asset.path(), cause, "let it keep the GUID, with --keep");
                    continue;
                }
                let new = self.former_guid(asset, &losses).map_or_else(new_guid, Ok)?;
                copies.push(Copy { asset, original, old, new });
            }
        }
        for (([first, _], sides), count) in undecided {
            let what = if count == 1 { "a GUID".into() } else { format!("{count} GUIDs") };
            let cause = format!("{sides} share {what}, and neither git nor the index shows which is the original");
            self.leave(first, cause, "name the original with `butai check --fix --keep PATH`");
        }
        Ok(self.without_doubtful(copies, &unchosen, ages.as_ref()))
    }

    /// Leaves out each folder of copies in which a file differs from its original and has users that may mean it. Such
    /// a file may be no copy at all, and have come with its own users. `unchosen` are the GUIDs that `--keep` leaves open.
    fn without_doubtful(
        &mut self,
        mut copies: Vec<Copy<'p>>,
        unchosen: &HashSet<AssetId>,
        ages: Option<&Ages<'_>>,
    ) -> Vec<Copy<'p>> {
        let folders = |copy: &Copy<'_>| copied_folders(copy.original, copy.asset);
        let folders_of: HashMap<_, _> = copies.iter().map(|copy| (copy.asset, folders(copy))).collect();
        let followed: HashSet<_> = copies.iter().map(|copy| (copy.old, folders(copy))).collect();
        let content = |asset: Asset<'_>| asset.file().map(|file| file.fingerprint);
        let mut doubtful = HashSet::default();
        for copy in
            copies.iter().filter(|copy| unchosen.contains(&copy.old) && content(copy.asset) != content(copy.original))
        {
            let follows =
                |user: &Asset<'_>| folders_of.get(user).is_some_and(|own| followed.contains(&(copy.old, own.clone())));
            let users = users_of(copy.old, copy.asset).filter(|user| !follows(user) && *user != copy.original);
            let mut users: Vec<_> = users.filter(|&user| !self.is_foreign(user)).collect();
            users.dedup();
            match ages.and_then(|ages| ages.earlier_users(copy.old, copy.asset, &users)) {
                Some(earlier) => users.retain(|user| !earlier.wholly.contains(user)),
                None => users.retain(|&user| !was_seen_before(user, copy.asset)),
            }
            if !users.is_empty() && doubtful.insert(folders(copy)) {
                let (original, users) = (copy.original.path(), listed(users.into_iter().map(Asset::path)));
                let cause = format!("it has the GUID of {original} and other content, and {users} may mean either");
                let hint = "name the one that references mean with `butai check --fix --keep PATH`, and assign the other again where it is meant";
                self.leave(copy.asset.path(), cause, hint);
            }
        }
        copies.retain(|copy| !doubtful.contains(&folders(copy)));
        copies
    }

    /// The change to the copy's `meta`, which lies at `path`.
    fn renewal(&self, copy: &Copy<'p>, path: String, meta: &[u8]) -> Change {
        let mut bytes = remapped(meta, |guid| (guid == copy.old).then_some(copy.new));
        let mut action = match self.restored.contains(&copy.new) {
            true => format!("give it its former GUID {}; {} keeps {}", copy.new, copy.original.path(), copy.old),
            false => format!("give it a new GUID; {} keeps {}", copy.original.path(), copy.old),
        };
        let address =
            copy.asset.address().filter(|&it| !self.project.is_unity() && copy.original.address() == Some(it));
        if let Some(address) = address.filter(|_| copy.asset.profiles().eq(copy.original.profiles()))
            && let Ok(without) = readdressed(&path, bytes.clone(), None)
        {
            bytes = without;
            action += &format!(" and the address `{address}`");
        }
        Change { path, before: meta.into(), bytes, action }
    }
}
