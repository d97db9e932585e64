//! Changing addresses and labels in a Unity project, where they are entries of its Addressables groups.

use std::collections::{BTreeMap, BTreeSet};

use butai_scene::AssetId;
use butai_unity::addressables::{ADDRESS, ENTRIES, GUID, LABEL_TABLE, LABELS};
use butai_unity::edit::{self, Map, Value};
use butai_unity::{Field, ReadError, Splice};
use foldhash::{HashMap, HashSet};

use super::editor::Editor;
use super::entries::{self, DEFAULT_OBJECT_SCRIPT, SETTINGS_SCRIPT};
use crate::find::same_text;
use crate::index::tables::NoteKind;
use crate::{Asset, Content, Error, ErrorKind, LinkKind, Project, Result, Transaction, paths};

const READ_ONLY: &str = "m_ReadOnly";

/// What an entry says.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub address: String,
    pub labels: Vec<String>,
    is_removed: bool,
}

impl Entry {
    fn read(entry: Field<'_>) -> Self {
        let address = entry.field(ADDRESS).and_then(Field::text).unwrap_or_default().into();
        let labels = entry.field(LABELS).into_iter().flat_map(Field::children);
        Self {
            address,
            labels: labels.map(|label| label.text().unwrap_or_default().into()).collect(),
            is_removed: false,
        }
    }

    /// A new one starts with what the asset has from its folder.
    fn new(asset: Asset<'_>) -> Self {
        let address = asset.address().map_or_else(|| entries::unity_path(asset.project, &asset.path()), Into::into);
        Self { address, labels: asset.labels().map(Into::into).collect(), is_removed: false }
    }

    /// Removing the entry takes the asset out of the build. So one that has labels, or that an
    /// `AssetReference` leads to or into, stays, under the address that Unity would give it.
    pub fn clear_address(&mut self, asset: Asset<'_>) {
        let project = asset.project;
        let inside: Vec<_> = project.index.assets_below(&asset.path()).map(|row| Asset::new(project, row)).collect();
        let served = inside.into_iter().filter(|inner| inner.entries().is_empty()).chain([asset]);
        let mut links = served.flat_map(|asset| asset.guids()).flat_map(|guid| project.index.links_to(guid));
        let is_referenced =
            links.any(|link| link.kind() == LinkKind::Guid && !entries::is_group(Asset::new(project, link.asset)));
        self.is_removed = !is_referenced && self.labels.is_empty();
        self.address = entries::unity_path(project, &asset.path());
    }

    pub fn add_label(&mut self, label: &str) {
        if !self.labels.iter().any(|own| same_text(own, label)) {
            self.labels.push(label.into());
        }
    }

    /// The edits that make the written `entry` say this.
    fn splices(&self, entry: Field<'_>) -> Result<Vec<Splice>, ReadError> {
        let mut splices = Vec::from_iter(entry.field(ADDRESS).map(|address| address.set_text(&self.address)));
        let items = self.labels.iter().map(|label| edit::Entry::item(label.as_str()));
        match entry.field(LABELS) {
            _ if Self::read(entry).labels == self.labels => {}
            Some(list) => {
                let written = |label: &String| list.children().find(|item| item.text().as_deref() == Some(label));
                let kept = self.labels.iter().zip(items).map(|(label, new)| written(label).map_or(new, Into::into));
                splices.extend(list.set_entries(kept)?);
            }
            None => return Ok(Vec::new()),
        }
        Ok(splices)
    }
}

/// Makes `change` to every entry of each asset, so that those of an asset in two groups agree in it. An asset without
/// one joins the default group. Gives the files that change for each asset.
pub(super) fn edit<'p>(
    project: &'p Project,
    assets: &HashMap<AssetId, Asset<'p>>,
    transaction: &mut Transaction,
    change: impl Fn(Asset<'p>, &mut Entry),
) -> Result<HashMap<Asset<'p>, Vec<String>>> {
    let mut settings = open_settings(project)?;
    let present: Vec<_> = entries::all(project).filter(|entry| assets.contains_key(&entry.guid)).collect();
    let mut groups = BTreeMap::new();
    let mut edits = Vec::new();
    for path in present.iter().map(|entry| entry.group.path()).collect::<BTreeSet<_>>() {
        let mut group = Editor::open(project, path.clone())?;
        edits.extend(change_entries(&mut group, assets, &change)?.into_iter().map(|edit| (path.clone(), edit)));
        groups.insert(path, group);
    }

    let (listed, mut new) = (HashSet::from_iter(present.iter().map(|entry| entry.guid)), Vec::new());
    let mut unlisted: Vec<_> = assets.iter().filter(|(guid, _)| !listed.contains(*guid)).collect();
    unlisted.sort_by_cached_key(|(_, asset)| asset.path());
    for (&guid, &asset) in unlisted {
        let mut entry = Entry::new(asset);
        change(asset, &mut entry);
        require_addressable(asset, &settings)?;
        new.push((guid, entry));
    }
    if !new.is_empty() {
        let default = open_default_group(project, &settings)?;
        let group = groups.entry(default.file().into()).or_insert(default);
        add_entries(group, &new)?;
        edits.extend(new.into_iter().map(|edit| (group.file().into(), edit)));
    }

    let (known, mut added) = (settings.texts(LABEL_TABLE), Vec::new());
    let mut changed = HashMap::<_, Vec<String>>::default();
    for (group, (guid, entry)) in &edits {
        let files = changed.entry(assets[guid]).or_default();
        for label in entry.labels.iter().filter(|label| !known.iter().any(|known| same_text(known, label))) {
            files.push(settings.file().into());
            if !added.contains(&label) {
                added.push(label);
            }
        }
        files.push(group.clone());
        files.dedup();
    }
    added.into_iter().try_for_each(|label| settings.push(LABEL_TABLE, edit::Entry::item(label.as_str())))?;
    [settings].into_iter().chain(groups.into_values()).try_for_each(|file| file.save(transaction).map(drop))?;
    entries::require_accepted(project, transaction).map(|()| changed)
}

/// Gives the entries that changed.
fn change_entries<'p>(
    group: &mut Editor,
    assets: &HashMap<AssetId, Asset<'p>>,
    change: impl Fn(Asset<'p>, &mut Entry),
) -> Result<Vec<(AssetId, Entry)>> {
    let (mut changed, mut removed, mut refusal) = (Vec::new(), HashSet::default(), None);
    group.edit(ENTRIES, |list| {
        let mut splices = Vec::new();
        for (at, written) in list.children().enumerate() {
            let guid = written.field(GUID).and_then(Field::parse::<AssetId>);
            let Some((&guid, &asset)) = guid.and_then(|guid| assets.get_key_value(&guid)) else { continue };
            let mut entry = Entry::read(written);
            change(asset, &mut entry);
            if entry == Entry::read(written) {
                continue;
            }
            let own = entry.splices(written)?;
            if written.field(READ_ONLY).is_some_and(|flag| flag.raw() == b"1") {
                refusal = Some((asset, written.line(), "is read-only", "change it in the tool that made it"));
            } else if own.is_empty() {
                refusal = Some((asset, written.line(), "is incomplete", "restore the file from version control"));
            }
            splices.extend(own);
            removed.extend(entry.is_removed.then_some(at));
            changed.push((guid, entry));
        }
        Ok(splices)
    })?;
    if let Some((asset, line, flaw, hint)) = refusal {
        let refused = Error::new(ErrorKind::Refused, format!("the entry of {} {flaw}", asset.path()));
        return Err(refused.in_file(group.file(), Some(line)).with_hint(hint));
    }
    let mut positions = 0..;
    group.edit(ENTRIES, |list| list.retain(|_| positions.next().is_some_and(|at| !removed.contains(&at))))?;
    Ok(changed)
}

fn add_entries(group: &mut Editor, new: &[(AssetId, Entry)]) -> Result<()> {
    const FLAG: &str = "FlaggedDuringContentUpdateRestriction";
    group.edit(ENTRIES, |list| {
        let has_flag = list.children().next().is_some_and(|first| first.field(FLAG).is_some());
        let guid_of = |entry: Field<'_>| entry.field(GUID).and_then(Field::text).unwrap_or_default().into_owned();
        let mut rows: Vec<_> = list.children().map(|entry| (guid_of(entry), edit::Entry::from(entry))).collect();
        // Some versions of Addressables keep a group sorted, and others append.
        let is_sorted = rows.is_sorted_by(|a, b| a.0 <= b.0);
        rows.extend(new.iter().map(|(guid, entry)| {
            let fields = Map::new()
                .with(GUID, *guid)
                .with(ADDRESS, entry.address.as_str())
                .with(READ_ONLY, false)
                .with(LABELS, Value::list(entry.labels.iter().map(String::as_str)))
                .with_some(FLAG, has_flag.then_some(false));
            (guid.to_string(), edit::Entry::item(fields))
        }));
        if is_sorted {
            rows.sort_by(|a, b| a.0.cmp(&b.0));
        }
        list.set_entries(rows.into_iter().map(|(_, entry)| entry))
    })
}

fn open_settings(project: &Project) -> Result<Editor> {
    let with_script = |script| entries::with_script(project, script).into_iter().next();
    let chosen = with_script(DEFAULT_OBJECT_SCRIPT).and_then(|object| {
        let guid = Editor::open(project, object.path()).ok()?.text("m_AddressableAssetSettingsGuid")?;
        project.asset(guid.parse().ok()?)
    });
    let settings = chosen.or_else(|| with_script(SETTINGS_SCRIPT)).ok_or_else(|| {
        Error::new(
            ErrorKind::Invalid,
            "the project has no Addressables settings, where Unity keeps addresses and labels",
        )
        .with_hint("install the Addressables package, then create its settings in Window > Asset Management")
    })?;
    let settings = Editor::open(project, settings.path())?;
    // A group that the index could not read may hold this entry, or the address that is asked for.
    let is_unread = |group: &Asset<'_>| {
        group.content() != Content::UnityText
            || project.index.notes_of(group.row().file).iter().any(|note| note.kind() == NoteKind::Problem)
    };
    groups(project, &settings)
        .into_iter()
        .filter(is_unread)
        .try_for_each(|it| Editor::open(project, it.path()).map(drop))?;
    Ok(settings)
}

fn groups<'p>(project: &'p Project, settings: &Editor) -> Vec<Asset<'p>> {
    let group = |item: Field<'_>| project.asset(item.field("guid")?.parse()?);
    settings.with("m_GroupAssets", |list| list.children().filter_map(group).collect()).unwrap_or_default()
}

/// The settings name it by a GUID of its own, which is not that of its file.
fn open_default_group(project: &Project, settings: &Editor) -> Result<Editor> {
    let wanted = settings.text("m_DefaultGroup").unwrap_or_default();
    let mut opened = groups(project, settings).into_iter().flat_map(|group| Editor::open(project, group.path()));
    opened.find(|group| group.text(GUID).as_ref() == Some(&wanted)).ok_or_else(|| {
        Error::new(ErrorKind::Invalid, "the default Addressables group is missing")
            .in_file(settings.file(), settings.with("m_DefaultGroup", |field| field.line()))
            .with_hint("in Unity's Addressables Groups window, set a group as the default")
    })
}

fn require_addressable(asset: Asset<'_>, settings: &Editor) -> Result<()> {
    let (path, own_folder) = (asset.path(), paths::split(settings.file()).0);
    let is_setting = own_folder.contains('/') && paths::below(&path, own_folder).is_some();
    let exclusion = entries::exclusion(asset.project, &path).or(is_setting.then_some("what lies in its own folder"));
    exclusion.map_or(Ok(()), |what| {
        let hint = if what.contains("folder") { "move it out first, with `butai mv`" } else { "name another asset" };
        let refused = Error::new(ErrorKind::Refused, format!("Addressables does not take {what}"));
        Err(refused.in_file(&path, None).with_hint(hint))
    })
}
