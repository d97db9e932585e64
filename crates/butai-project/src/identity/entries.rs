//! What the index knows of a Unity project's Addressables: its settings, groups and entries.

use butai_scene::AssetId;
use butai_unity::addressables;
use foldhash::HashSet;

use crate::index::tables::NoteKind;
use crate::{Area, Asset, Error, ErrorKind, Project, Result, Transaction, paths};

/// The scripts of `AddressableAssetSettings`, of the object that says which settings are in use, and of a group.
pub(crate) const SETTINGS_SCRIPT: &str = "468a46d0ae32c3544b7d98094e6448a9";
pub(crate) const DEFAULT_OBJECT_SCRIPT: &str = "3a189bb168d8d90478a09ea08c2f3d72";
pub(crate) const GROUP_SCRIPT: &str = "bbb281ee3bf0b054c82ac2347e9e782c";

/// An entry of a group.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'p> {
    pub group: Asset<'p>,
    /// The line of the address.
    pub line: u32,
    pub guid: AssetId,
    pub address: &'p str,
}

/// The entries of all groups but those of downloaded packages, folder by folder.
pub(crate) fn all(project: &Project) -> impl Iterator<Item = Entry<'_>> {
    let index = &project.index;
    let entries = index.files.iter().filter(|_| project.is_unity()).flat_map(move |file| {
        index.notes[file.notes.rows()].iter().filter(|note| note.kind() == NoteKind::Address).map(move |note| Entry {
            group: Asset::new(project, file.asset),
            line: note.line,
            guid: AssetId::from_bytes(note.guid),
            address: index.str(note.text),
        })
    });
    entries.filter(|entry| entry.group.area() != Area::PackageCache)
}

/// Whether the asset is a group with entries.
pub(crate) fn is_group(asset: Asset<'_>) -> bool {
    asset.project.index.notes_of(asset.row().file).iter().any(|note| note.kind() == NoteKind::Address)
}

/// The project's own `.asset` files that use one of the scripts above.
pub(crate) fn with_script<'p>(project: &'p Project, script: &str) -> Vec<Asset<'p>> {
    let mut users = project.users_of(script.parse().ok());
    users.retain(|user| user.area() != Area::PackageCache && paths::has_extension(user.name(), &["asset"]));
    users
}

/// The path as Unity spells it, which is also the address that it gives a new entry.
pub(crate) fn unity_path(project: &Project, path: &str) -> String {
    let root = project.layout.root_of(path);
    let in_package =
        root.and_then(|root| Some(format!("Packages/{}/{}", root.package.as_ref()?, paths::below(path, &root.path)?)));
    in_package.unwrap_or_else(|| path.into())
}

/// What the file or folder at `path` is, if it can have no entry for that.
pub(crate) fn exclusion(project: &Project, path: &str) -> Option<&'static str> {
    let path = unity_path(project, path);
    let is_resource = path.split('/').any(|part| part.eq_ignore_ascii_case("Resources"));
    addressables::exclusion(&path).or(is_resource.then_some("what lies in a folder named Resources"))
}

/// An address that Addressables rejects.
pub(crate) struct Rejected<'p> {
    pub asset: Asset<'p>,
    pub address: &'p str,
    /// `None` if the address comes from a folder.
    pub entry: Option<Entry<'p>>,
}

pub(crate) fn rejected(project: &Project) -> Vec<Rejected<'_>> {
    let written = all(project).filter(|entry| addressables::rejects(entry.address)).filter_map(|entry| {
        Some(Rejected { asset: project.asset(entry.guid)?, address: entry.address, entry: Some(entry) })
    });
    let has_entry: HashSet<_> = all(project).map(|entry| entry.guid).collect();
    let inherited = project.assets().take_while(|_| !has_entry.is_empty()).filter_map(|asset| {
        let address = asset.address().filter(|address| addressables::rejects(address))?;
        (!has_entry.contains(&asset.guid()?)).then_some(Rejected { asset, address, entry: None })
    });
    written.chain(inherited).collect()
}

/// Fails if `transaction` gives an asset an address that Addressables rejects, be it only through a folder.
pub(crate) fn require_accepted(project: &Project, transaction: &Transaction) -> Result<()> {
    let key = |found: &Rejected<'_>| (found.asset.guid(), found.entry.map(|entry| entry.address.to_owned()));
    let known: HashSet<_> = rejected(project).iter().map(key).collect();
    let changed = project.with_changes(transaction)?;
    rejected(&changed).iter().find(|found| !known.contains(&key(found))).map_or(Ok(()), |new| {
        let hint = "give it an address of its own with `butai address`, or rename it with `butai mv`";
        Err(refusal(new.address).in_file(new.asset.path(), None).with_hint(hint))
    })
}

pub(crate) fn refusal(address: &str) -> Error {
    Error::new(ErrorKind::Refused, format!("it would get the address `{address}`, but {}", addressables::REJECTION))
}

impl<'p> Asset<'p> {
    /// If this is an Addressables group, fails if `transaction` leaves an asset with an address that is rejected.
    #[doc(hidden)]
    pub fn require_accepted_addresses(self, transaction: impl FnOnce() -> Result<Transaction>) -> Result<()> {
        if is_group(self) { require_accepted(self.project, &transaction()?) } else { Ok(()) }
    }

    /// The Addressables group and the address of each entry for it. A sound project has at most one.
    #[doc(hidden)]
    pub fn entries(self) -> Vec<(Asset<'p>, &'p str)> {
        let (index, guid) = (&self.project.index, self.guid());
        let in_group = |group: Asset<'p>| {
            let notes = index.notes_of(group.row().file).iter().filter(|note| note.kind() == NoteKind::Address);
            let own = notes.filter(move |note| guid == Some(AssetId::from_bytes(note.guid)));
            own.map(move |note| (group, index.str(note.text)))
        };
        self.users().into_iter().filter(|user| user.area() != Area::PackageCache).flat_map(in_group).collect()
    }
}
