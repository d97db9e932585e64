//! Which asset an address leads to, and changing addresses.

use std::borrow::Cow;

use butai_scene::AssetId;
use butai_unity::addressables;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::editor::Editor;
use super::groups::{self, Entry};
use super::{is_reserved, meta, record};
use crate::find::{same_path, same_text};
use crate::index::tables::NoteKind;
use crate::{Asset, Error, ErrorKind, Project, Result, paths};

impl Project {
    /// The profile that chooses the file behind an address, if one was asked for.
    pub fn profile(&self) -> Option<&str> {
        self.options.profile.as_deref()
    }

    /// Every profile: `debug`, `release`, and those that `butai.toml` names.
    pub fn profiles(&self) -> impl Iterator<Item = &str> {
        self.config.profiles.iter().map(String::as_str)
    }

    /// The assets that have this address under any profile.
    pub(crate) fn addressed(&self, address: &str) -> impl Iterator<Item = Asset<'_>> {
        self.assets().filter(move |asset| asset.address().is_some_and(|own| same_text(own, address)))
    }

    /// The asset that has the address under the active profile, or else under none.
    pub(crate) fn at_address(&self, address: &str) -> Option<Asset<'_>> {
        let mut fallback = None;
        for asset in self.addressed(address) {
            if asset.profiles().any(|profile| Some(profile) == self.profile()) {
                return Some(asset);
            }
            fallback = fallback.or(asset.profiles().next().is_none().then_some(asset));
        }
        fallback
    }

    /// Each set of assets that have one address under the same profile, or all under none. Sorted by address.
    pub(crate) fn duplicate_addresses(&self) -> Vec<Vec<Asset<'_>>> {
        let mut claims = Vec::new();
        for (asset, address) in self.assets().filter_map(|asset| Some((asset, composed(asset.address()?)))) {
            let profiles = asset.profiles().map(Some).chain(asset.profiles().next().is_none().then_some(None));
            claims.extend(profiles.map(|profile| ((address.clone(), profile), asset)));
        }
        claims.sort_by(|a, b| a.0.cmp(&b.0));
        let shared = claims.chunk_by(|a, b| a.0 == b.0).filter(|claims| claims.len() > 1);
        let mut sets: Vec<Vec<_>> = shared.map(|claims| claims.iter().map(|(_, asset)| *asset).collect()).collect();
        sets.dedup();
        sets
    }
}

/// Each of these edits gives the files that it changed. [`Project::reopen`] shows the result.
impl<'p> Asset<'p> {
    /// The profiles under which its address leads to it, sorted. With none, it serves every profile that has
    /// no file of its own for the address.
    pub fn profiles(self) -> impl Iterator<Item = &'p str> + Clone {
        let index = &self.project.index;
        let notes = index.notes_of(self.row().meta).iter();
        notes.filter(|note| note.kind() == NoteKind::Profile).map(|note| index.str(note.text))
    }

    /// Gives it an address, under `profile` or under none. If it has that address under other profiles, it
    /// keeps them. An address that another asset answers to is refused.
    pub fn set_address(self, address: &str, profile: Option<&str>) -> Result<Vec<String>> {
        let (assets, address) = (self.project.editable(&[self])?, &*composed(address));
        let profiles = self.profiles_with(address, profile)?;
        let changed = self.project.edit_naming(
            &assets,
            |_, entry| entry.address = address.into(),
            |_, file| meta::set_address(file, self.name(), Some(address), &profiles),
        );
        changed.map(files)
    }

    /// Fails as [`set_address`](Self::set_address) would for this address, and writes nothing.
    pub fn check_address(self, address: &str, profile: Option<&str>) -> Result<()> {
        self.profiles_with(&composed(address), profile).map(drop)
    }

    /// The profiles that it has once it is given the address, unless that is refused.
    fn profiles_with<'a>(self, address: &str, profile: Option<&'a str>) -> Result<Vec<&'a str>>
    where
        'p: 'a,
    {
        let project = self.project;
        check_address(project, self, address)?;
        if let Some(other) = project.files().find(|&it| it != self && is_path_of(it, address)) {
            return Err(shadows(address, other));
        }
        let keeps = profile.is_some() && self.address().is_some_and(|own| same_text(own, address));
        let mut profiles: Vec<_> =
            self.profiles().map(|it| -> &'a str { it }).filter(|_| keeps).chain(self.usable(profile)?).collect();
        profiles.sort_unstable();
        profiles.dedup();
        let clashes = |other: &Asset<'_>| match other.profiles().next() {
            None => profiles.is_empty(),
            Some(_) => other.profiles().any(|it| profiles.contains(&it)),
        };
        if let Some(holder) = project.addressed(address).filter(|&other| other != self).find(clashes) {
            let hint = match project.is_unity() {
                true => "choose another, or change the holder's first",
                false => "choose another, free it with `butai address --clear`, or give each file its own --profile",
            };
            return Err(taken(address, &holder.path()).with_hint(hint));
        }
        Ok(profiles)
    }

    /// Takes its address away, under one profile or under all.
    ///
    /// In a Unity project this removes its Addressables entry. An entry that has labels, or that an
    /// `AssetReference` leads to, stays, with the path as its address.
    pub fn clear_address(self, profile: Option<&str>) -> Result<Vec<String>> {
        let (assets, profile) = (self.project.editable(&[self])?, self.usable(profile)?);
        if self.address().is_none() || profile.is_some_and(|profile| self.profiles().all(|own| own != profile)) {
            return Ok(Vec::new());
        }
        if self.project.is_unity() && self.entries().is_empty() {
            let inherited = Error::new(ErrorKind::Refused, "its address comes from a folder above it");
            return Err(inherited.in_file(self.path(), None).with_hint("clear the address of that folder"));
        }
        let left: Vec<_> = self.profiles().filter(|own| profile.is_some_and(|profile| profile != *own)).collect();
        let address = self.address().filter(|_| !left.is_empty());
        let changed = self.project.edit_naming(
            &assets,
            |_, entry| entry.clear_address(self),
            |_, file| meta::set_address(file, self.name(), address, &left),
        );
        changed.map(files)
    }

    fn usable(self, profile: Option<&str>) -> Result<Option<&str>> {
        if profile.is_some() && self.project.is_unity() {
            return Err(Error::new(ErrorKind::Invalid, "Addressables has no address that differs by profile")
                .with_hint("leave --profile out in a Unity project"));
        }
        profile.map(|name| self.project.config.require_profile(name).map(|()| name)).transpose()
    }
}

/// The files that were changed for each asset.
pub(super) type Changed<'p> = HashMap<Asset<'p>, Vec<String>>;

/// The files that were changed for the only asset.
pub(super) fn files(changed: Changed<'_>) -> Vec<String> {
    changed.into_values().flatten().collect()
}

impl<'p> Project {
    /// Changes the addresses or labels of `assets`, all or none.
    pub(super) fn edit_naming(
        &'p self,
        assets: &[(AssetId, Asset<'p>)],
        in_unity: impl Fn(Asset<'p>, &mut Entry),
        in_meta: impl Fn(Asset<'p>, &mut Editor) -> Result<()>,
    ) -> Result<Changed<'p>> {
        let [(_, first), others @ ..] = assets else { return Ok(Changed::default()) };
        let (mut transaction, mut changed) = (self.transaction()?, Changed::default());
        if self.is_unity() {
            changed = groups::edit(self, &assets.iter().copied().collect(), &mut transaction, in_unity)?;
        } else {
            for &(_, asset) in assets {
                let mut file = Editor::open(self, asset.meta_path().unwrap_or_default())?;
                in_meta(asset, &mut file)?;
                changed.extend(file.save(&mut transaction)?.map(|path| (asset, vec![path])));
            }
        }
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        transaction.commit(&format!("change to the address or labels of {}{more}", first.path()))?;
        Ok(changed)
    }

    /// Each of `assets` with its GUID, unless one has none that can be relied on.
    pub(super) fn editable(&'p self, assets: &[Asset<'p>]) -> Result<Vec<(AssetId, Asset<'p>)>> {
        self.require_disk()?;
        let problems = self.file_problems();
        let with_guid = |&asset: &Asset<'p>| {
            let meta = asset.meta_path();
            if let Some(damage) = problems.iter().find(|problem| meta.is_some() && problem.path() == meta.as_deref()) {
                return Err(damage.clone());
            }
            let refused =
                |cause: String, hint| Error::new(ErrorKind::Refused, cause).in_file(asset.path(), None).with_hint(hint);
            let guid = asset.guid().ok_or_else(|| refused("it has no meta yet".into(), "run `butai sync`"))?;
            // An Addressables entry names its asset by GUID alone.
            match self.holders(guid).find(|&other| other != asset) {
                _ if !self.is_unity() => Ok((guid, asset)),
                _ if is_reserved(guid) => {
                    Err(refused(format!("its GUID {guid} is reserved"), "run `butai check --fix`"))
                }
                Some(other) => Err(refused(format!("{} has the same GUID", other.path()), "run `butai check --fix`")),
                None => Ok((guid, asset)),
            }
        };
        assets.iter().map(with_guid).collect()
    }
}

/// macOS hands out names decomposed, and keyboards compose them.
pub(crate) fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

/// Fails for an address that could not lead to `asset`, whoever else holds it.
pub(super) fn check_address(project: &Project, asset: Asset<'_>, address: &str) -> Result<()> {
    check_name(project, address, "an address")?;
    if address.parse::<AssetId>().is_ok() {
        return Err(Error::new(ErrorKind::Invalid, format!("`{address}` cannot be an address: it reads as a GUID"))
            .with_hint("choose another"));
    }
    let path = paths::tidy(address);
    match project.at_path(&project.layout.real_path(&path).unwrap_or(path)) {
        Some(other) if other != asset => Err(shadows(address, other)),
        _ => Ok(()),
    }
}

pub(super) fn check_name(project: &Project, name: &str, what: &str) -> Result<()> {
    let flaw = if name.is_empty() {
        "it is empty"
    } else if name.trim() != name {
        "it starts or ends with a space"
    } else if name.contains(char::is_control) {
        "it holds a control character"
    } else if project.is_unity() && addressables::rejects(name) {
        addressables::REJECTION
    } else if record::is_record(name) {
        "that form is reserved"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Invalid, format!("`{name}` cannot be {what}: {flaw}")).with_hint("choose another"))
}

/// Whether `address` is one of the loose spellings of the asset's path.
fn is_path_of(asset: Asset<'_>, address: &str) -> bool {
    let name = address.rsplit(['/', '\\']).next().unwrap_or_default();
    same_path(asset.name(), name) && same_path(&asset.path(), &paths::tidy(address))
}

fn shadows(address: &str, other: Asset<'_>) -> Error {
    Error::new(ErrorKind::Refused, format!("`{address}` already leads to {}, as its path", other.path()))
        .with_hint("choose another address")
}

pub(super) fn taken(address: &str, holder: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("the address `{address}` belongs to {holder}"))
}
