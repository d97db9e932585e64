//! Replacing a GUID that no asset can have. References with it never led to the file, so they stay as they are.

use butai_scene::AssetId;

use super::Fixer;
use crate::check::metas::{needs_meta, users_of};
use crate::identity::{is_reserved, new_guid};
use crate::moves::copy::reclaimed;
use crate::{Asset, Result, Rule};

impl Fixer<'_> {
    pub(super) fn replace_reserved(&mut self) -> Result<()> {
        let reserved = |asset: Asset<'_>| asset.guid().filter(|&guid| is_reserved(guid) && asset.guids().count() == 1);
        let mut found: Vec<(Asset<'_>, AssetId)> =
            self.project.files().filter_map(|asset| Some((asset, reserved(asset)?))).collect();
        found.retain(|&(asset, _)| needs_meta(asset) && self.may_mend(Rule::InvalidGuid, &asset.path()));
        if found.is_empty() {
            return Ok(());
        }
        let losses = self.losses();
        for (asset, old) in found {
            let path = asset.meta_path().unwrap_or_default();
            if let Some(failure) = self.history.failure.clone() {
                self.leave(path, format!("git could not tell whether it had another GUID: {failure}"), "try again");
                continue;
            }
            if let Some(user) = users_of(old, asset).next() {
                let cause = format!("{} has a reference with this GUID, which may mean it", user.path());
                self.leave(path, cause, "clear that reference, repair again, and then assign it");
                continue;
            }
            let (new, which) = match self.former_guid(asset, &losses) {
                Some(former) => (former, format!("its former GUID {former}")),
                None => (new_guid()?, "a new GUID".into()),
            };
            let before = self.read(&path)?;
            let after = reclaimed(&before, |guid| (guid == old).then_some(new));
            self.write(Rule::InvalidGuid, &path, Some(&before), after, format!("give it {which}"));
        }
        Ok(())
    }
}
