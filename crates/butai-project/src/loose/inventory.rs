//! A project's files as a catalog.

use butai_runtime::{Catalog, CatalogBuilder, Entry};
use butai_scene::AssetId;
use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::reader::Sightings;
use super::stamps;
use crate::identity::composed;
use crate::{Asset, Content, Error, ErrorKind, LinkKind, Project, Result};

pub(crate) struct Inventory {
    pub catalog: Catalog,
    /// For each entry, its row in the index.
    rows: Vec<u32>,
}

impl Inventory {
    /// The files that `is_listed` accepts, folder by folder.
    pub fn new(project: &Project, sightings: &Sightings, is_listed: impl Fn(Asset<'_>) -> bool) -> Self {
        Self::with_names(project, sightings, is_listed, |_| true)
    }

    /// Like [`new`](Self::new), with the addresses and labels of only those files that `is_named` accepts.
    pub fn with_names<'p>(
        project: &'p Project,
        sightings: &Sightings,
        is_listed: impl Fn(Asset<'_>) -> bool,
        is_named: impl Fn(Asset<'p>) -> bool,
    ) -> Self {
        let is_listed = |asset: Asset<'_>| asset.content() != Content::Folder && is_listed(asset);
        let (stamps, owns_guid) = (stamps::of(project, sightings), guid_owners(project));
        let addresses = Addresses::of(project);
        let (mut catalog, mut rows) = (CatalogBuilder::default(), Vec::with_capacity(stamps.len()));
        catalog.reserve(stamps.len());
        let (mut path, mut used) = (String::new(), Vec::new());
        for asset in project.files().filter(|&asset| is_listed(asset)) {
            path.clear();
            path.extend([asset.folder(), if asset.folder().is_empty() { "" } else { "/" }, asset.name()]);
            let guid = asset.guid().filter(|_| owns_guid[asset.at as usize]);
            let id = guid.unwrap_or_else(|| AssetId::from_bytes(xxh3_128(path.as_bytes()).to_be_bytes()));
            catalog.add(id, &path, asset.size(), stamps[asset.at as usize]);
            if let Some(address) = addresses.active(asset).filter(|_| is_named(asset)) {
                catalog.address(&composed(address));
            }
            for label in asset.labels().filter(|_| is_named(asset)) {
                catalog.label(label);
            }
            let links = asset.links().iter().filter(|link| link.kind() != LinkKind::Provenance);
            used.extend(links.map(|link| AssetId::from_bytes(link.guid)).filter(|&other| other != id));
            used.sort_unstable();
            used.dedup();
            for other in used.drain(..).filter(|&other| project.asset(other).is_some_and(is_listed)) {
                catalog.dependency(other);
            }
            rows.push(asset.at);
        }
        Self { catalog: catalog.finish(), rows }
    }

    /// The file of an entry of this catalog.
    pub fn asset<'p>(&self, project: &'p Project, entry: Entry<'_>) -> Result<Asset<'p>> {
        let own = self.catalog.entry(entry.position()).filter(|own| own.id() == entry.id());
        own.map(|own| Asset::new(project, self.rows[own.position()])).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, "the entry is of another catalog").in_file(entry.path(), None)
        })
    }

    /// Whether a game could not tell the two apart.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |(a, b): (Entry<'_>, Entry<'_>)| {
            (a.id(), a.stamp(), a.path(), a.address()) == (b.id(), b.stamp(), b.path(), b.address())
                && a.dependencies() == b.dependencies()
                && a.labels().eq(b.labels())
        };
        self.rows.len() == other.rows.len() && self.catalog.entries().zip(other.catalog.entries()).all(is_same)
    }
}

/// For each row, whether it answers to its GUID. One pass over the claims spares a search for each asset.
fn guid_owners(project: &Project) -> Vec<bool> {
    let mut owners = vec![false; project.index.assets.len()];
    for claims in project.index.claims.chunk_by(|a, b| a.guid == b.guid) {
        let first = Asset::new(project, claims[0].asset);
        owners[first.at as usize] |= first.guid() == Some(AssetId::from_bytes(claims[0].guid));
    }
    owners
}

/// Which file each address leads to under the project's profile.
pub(crate) struct Addresses<'p> {
    /// Those for which the profile has a file of its own.
    chosen: HashSet<std::borrow::Cow<'p, str>>,
}

impl<'p> Addresses<'p> {
    pub fn of(project: &'p Project) -> Self {
        let files = project.profile().into_iter().flat_map(|_| project.files());
        Self { chosen: files.filter(|&it| is_chosen(it)).filter_map(Asset::address).map(composed).collect() }
    }

    /// The asset's address, unless that leads to another file under this profile, or to none.
    pub fn active(&self, asset: Asset<'p>) -> Option<&'p str> {
        asset.address().filter(|address| match asset.profiles().next() {
            Some(_) => is_chosen(asset),
            None => self.chosen.is_empty() || !self.chosen.contains(&composed(address)),
        })
    }
}

fn is_chosen(asset: Asset<'_>) -> bool {
    asset.profiles().any(|profile| Some(profile) == asset.project().profile())
}
