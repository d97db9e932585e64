//! A file of the project that has the GUID of one in a package which cannot be changed.
//!
//! Only the project's file can get a new GUID, though it is the one that the GUID leads to. So the project's
//! references follow it, unless git shows that they are older than the file and meant the package's.

use std::collections::BTreeMap;

use butai_scene::AssetId;
use foldhash::{HashMap, HashSet};

use super::Fixer;
use super::copies::kept;
use super::original::Ages;
use super::seniority::was_seen_before;
use crate::check::finding::listed;
use crate::check::metas::{shared_guids, users_of};
use crate::identity::new_guid;
use crate::moves::copy::remapped;
use crate::reach::Samples;
use crate::{Area, Asset, Content, Error, ErrorKind, Result, Rule};

struct Clash<'p> {
    guid: AssetId,
    own: Asset<'p>,
    theirs: Asset<'p>,
    /// Whether `--keep` says that references mean the project's file.
    is_chosen: bool,
}

impl<'p> Fixer<'p> {
    /// It comes after the copies within the project have their GUIDs, so that one holder is left there.
    pub(super) fn yield_to_packages(&mut self, keep: &[String]) -> Result<()> {
        let clashes = self.clashes(keep);
        let holders: Vec<_> = clashes.iter().map(|clash| clash.own).collect();
        if clashes.is_empty() {
            return Ok(());
        }
        if let Some(absent) = self.project.not_checked_out("so not all references could follow it").first() {
            let cause = format!("it has the GUID of {}, and {}", clashes[0].theirs.path(), absent.cause());
            self.leave(holders[0].path(), cause, absent.hint().unwrap_or("check out all files"));
            return Ok(());
        }
        let (git, history, losses) = (self.git.clone(), self.history.clone(), self.losses());
        let ages = git.as_ref().map(|git| Ages::read(git, &history, &holders));
        if !self.trusts_git(ages.as_ref(), keep, holders[0]) {
            return Ok(());
        }
        let rivals: HashMap<_, _> = clashes.iter().map(|clash| (clash.own, clash.theirs)).collect();
        let mut renewed = BTreeMap::<_, HashMap<_, _>>::new();
        // What a binary file uses is in the index.
        let unread = self.opaque_files().find(|file| file.content() != Content::UnityBinary);
        let mut actions = HashMap::default();
        let in_samples: Vec<_> = Samples::all(self.project).iter().flat_map(Samples::uses).collect();
        for clash in &clashes {
            if let Some(used) = in_samples.iter().find(|used| used.target == clash.own) {
                let cause =
                    format!("it has the GUID of {}, and the sample {} uses it", clash.theirs.path(), used.file());
                self.leave(clash.own.path(), cause, "change its GUID in Unity, and assign it again where it is used");
                continue;
            }
            let files = match self.files_to_change(clash, ages.as_ref(), &rivals, unread) {
                Ok(files) => files,
                Err(error) => {
                    self.report.left.push(error);
                    continue;
                }
            };
            let (new, which) = match self.former_guid(clash.own, &losses) {
                Some(former) => (former, format!("its former GUID {former}")),
                None => (new_guid()?, "a new GUID".into()),
            };
            actions.insert(files[0].clone(), format!("give it {which}; {} keeps {}", clash.theirs.path(), clash.guid));
            for path in files {
                renewed.entry(path).or_default().insert(clash.guid, new);
            }
        }
        for (path, guids) in renewed {
            let before = self.read(&path)?;
            let after = remapped(&before, |guid| guids.get(&guid).copied());
            let action = actions.remove(&path).unwrap_or_else(|| "keep its references on the project's files".into());
            if after != before {
                self.write(Rule::DuplicateGuid, &path, Some(&before), after, action);
            }
        }
        Ok(())
    }

    fn clashes(&self, keep: &[String]) -> Vec<Clash<'p>> {
        let clash = |(guid, holders): (AssetId, Vec<Asset<'p>>)| {
            let theirs = *holders.iter().find(|&&holder| self.is_foreign(holder))?;
            let still_claims = |&holder: &Asset<'p>| {
                let claims = butai_unity::claimed_guids(&self.read(&holder.meta_path()?).ok()?);
                claims.iter().any(|(claimed, _)| *claimed == guid).then_some((holder, claims))
            };
            let mut left = holders.iter().filter(|&&holder| !self.is_foreign(holder)).filter_map(still_claims);
            let (own, claims) = left.next().filter(|_| left.next().is_none())?;
            let chosen = kept(&holders, keep);
            // Where the package's file is chosen, the project's is a copy like any other.
            let is_open = claims.len() == 1 && chosen != [theirs] && self.may_mend(Rule::DuplicateGuid, &own.path());
            is_open.then(|| Clash { guid, own, theirs, is_chosen: chosen == [own] })
        };
        shared_guids(self.project).filter_map(clash).collect()
    }

    /// The meta of the project's file, and then the files whose references follow it. `rivals` has the package's
    /// file for each of the project's that clashes, and `unread` is a file that may use any of them.
    fn files_to_change(
        &mut self,
        clash: &Clash<'p>,
        ages: Option<&Ages<'_>>,
        rivals: &HashMap<Asset<'p>, Asset<'p>>,
        unread: Option<Asset<'p>>,
    ) -> Result<Vec<String>> {
        let Clash { guid, own, theirs, is_chosen } = *clash;
        let refusal = |cause: String| {
            let hint = "name the file that references mean, with `butai check --fix --keep PATH`";
            let cause = format!("it has the GUID of {}, and {cause}", theirs.path());
            Error::new(ErrorKind::Refused, cause).in_file(own.path(), None).with_hint(hint)
        };
        let mut users = self.project.users_of([guid]);
        let named: HashSet<_> = users_of(guid, own).collect();
        let is_theirs = |user: &Asset<'_>| user.area() == Area::PackageCache || user.package() == theirs.package();
        users.retain(|user| named.contains(user) && !is_theirs(user));
        // Files that came out of the package together refer to each other, as they do in it.
        let is_fellow = |user: &Asset<'p>| rivals.get(user).is_some_and(|rival| named.contains(rival));
        let (mut followers, others): (Vec<_>, Vec<_>) = users.into_iter().partition(is_fellow);
        // For each side, whether git shows that all references mean it.
        let by_git = ages.filter(|_| !is_chosen).and_then(|ages| {
            let earlier = ages.earlier_users(guid, own, &others)?;
            let is_own = (earlier.wholly.is_empty() && !earlier.is_unclear)
                || theirs.package().is_some_and(|package| ages.came_later(package, own));
            // A file that was moved looks as new as a copy.
            Some([is_own, earlier.wholly.len() == others.len() && !ages.may_have_moved(guid)])
        });
        let is_older = |user: &Asset<'_>| was_seen_before(*user, own) && was_seen_before(theirs, own);
        let paths = || listed(others.iter().map(|user| user.path()));
        match by_git {
            Some([true, _]) => followers.extend(&others),
            Some([_, true]) => {}
            // The index knows when a file came, and not when it began to use the GUID.
            None if is_chosen || !others.iter().any(is_older) => followers.extend(&others),
            _ => return Err(refusal(format!("{} may mean either", paths()))),
        }

        let mut files = Vec::from_iter(own.meta_path());
        for user in followers.into_iter().chain(unread) {
            let is_own = self.own.hold(&user.path()) || user.area() == Area::Settings;
            if user.is_opaque() || !is_own {
                let cause = format!("the references in {} cannot be made to follow it", user.path());
                return Err(refusal(cause).with_hint("change its GUID in Unity, and assign it again where it is used"));
            }
            let rows = user.links().iter().filter(|link| link.guid == guid.to_bytes());
            files.extend(
                rows.filter_map(|link| self.project.index.file(link.file)).map(|file| self.project.index.path_of(file)),
            );
        }
        // What a file says of itself is in no link.
        if matches!(own.content(), Content::UnityText | Content::Text) {
            let mut names_itself = false;
            butai_unity::scan_mentions(&self.read(&own.path())?, |mention| names_itself |= mention.asset == guid);
            files.extend(names_itself.then(|| own.path()));
        }
        for path in &files {
            self.require_access(path)?;
            self.transaction.require_writable(path)?;
        }
        Ok(files)
    }
}
