//! A source of assets that lives in memory, and that a test can change.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use butai_runtime::{Bytes, Catalog, CatalogBuilder, Entry, Part, Result, Source, Wake, Watch};
use butai_scene::AssetId;

/// Files by path. Clones share them.
#[derive(Clone, Default)]
pub struct MemorySource(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    files: BTreeMap<String, File>,
    clock: u64,
    watchers: Vec<Wake>,
}

#[derive(Clone)]
struct File {
    id: AssetId,
    address: Option<String>,
    labels: Vec<String>,
    parts: Vec<(Part, Arc<[u8]>)>,
    stamp: u64,
}

struct Snapshot {
    of: MemorySource,
    clock: u64,
    catalog: Catalog,
    files: Vec<File>,
}

impl MemorySource {
    /// A source with these paths and contents.
    pub fn with<B: AsRef<[u8]>>(files: impl IntoIterator<Item = (impl AsRef<str>, B)>) -> Self {
        let source = Self::default();
        files.into_iter().for_each(|(path, bytes)| _ = source.write(path.as_ref(), bytes));
        source
    }

    /// Adds or replaces a file.
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        self.write_part(path, Part::File, bytes)
    }

    /// Adds or replaces one part of a file.
    pub fn write_part(&self, path: &str, part: Part, bytes: impl AsRef<[u8]>) -> &Self {
        self.edit(path, |file| file.parts.retain(|it| it.0 != part), Some((part, bytes.as_ref().into())))
    }

    /// Gives a file its GUID.
    pub fn id(&self, path: &str, id: AssetId) -> &Self {
        self.edit(path, |file| file.id = id, None)
    }

    /// Gives a file its address.
    pub fn address(&self, path: &str, address: &str) -> &Self {
        self.edit(path, |file| file.address = Some(address.into()), None)
    }

    /// Gives a file a label.
    pub fn label(&self, path: &str, label: &str) -> &Self {
        self.edit(path, |file| file.labels.push(label.into()), None)
    }

    /// Moves a file, which keeps its GUID.
    pub fn rename(&self, from: &str, to: &str) -> &Self {
        self.change(|all| _ = all.files.remove(from).map(|file| all.files.insert(to.into(), file)))
    }

    /// Removes a file.
    pub fn remove(&self, path: &str) -> &Self {
        self.change(|all| _ = all.files.remove(path))
    }

    /// The files as they are now. Refreshing it gives later changes.
    pub fn open(&self) -> Arc<dyn Source> {
        let all = self.0.lock().unwrap();
        let mut catalog = CatalogBuilder::default();
        for (path, file) in &all.files {
            let size = file.parts.iter().find(|it| it.0 == Part::File).map_or(0, |it| it.1.len());
            catalog.add(file.id, path, size as u64, file.stamp);
            file.address.iter().for_each(|address| _ = catalog.address(address));
            file.labels.iter().for_each(|label| _ = catalog.label(label));
        }
        let files = all.files.values().cloned().collect();
        Arc::new(Snapshot { of: self.clone(), clock: all.clock, catalog: catalog.finish(), files })
    }

    fn edit(&self, path: &str, edit: impl FnOnce(&mut File), part: Option<(Part, Arc<[u8]>)>) -> &Self {
        self.change(|all| {
            let id = AssetId::from_bytes((1 << 127 | u128::from(all.clock)).to_be_bytes());
            let new = File { id, address: None, labels: Vec::new(), parts: Vec::new(), stamp: 0 };
            let file = all.files.entry(path.into()).or_insert(new);
            edit(file);
            file.parts.extend(part);
            file.stamp = all.clock;
        })
    }

    fn change(&self, change: impl FnOnce(&mut Files)) -> &Self {
        let mut all = self.0.lock().unwrap();
        all.clock += 1;
        change(&mut all);
        all.watchers.iter().for_each(|wake| wake());
        self
    }
}

impl Source for Snapshot {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&self, entry: Entry<'_>, part: Part) -> Result<Option<Bytes>> {
        Ok(self.files[entry.position()].parts.iter().find(|it| it.0 == part).map(|it| it.1.to_vec().into()))
    }

    fn refresh(&self) -> Result<Option<Arc<dyn Source>>> {
        let has_changed = self.of.0.lock().unwrap().clock != self.clock;
        Ok(has_changed.then(|| self.of.open()))
    }

    fn watch(&self, wake: Wake) -> Result<Option<Watch>> {
        self.of.0.lock().unwrap().watchers.push(wake);
        Ok(Some(Box::new(())))
    }
}
