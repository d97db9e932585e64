//! Letting the asset loader follow the session's view of the project, so that the disk is scanned only once.

use std::sync::{Arc, Mutex};

use butai_project::ProjectSource;
use butai_runtime::{Bytes, Catalog, Entry, Part, Result, Source};

use crate::work::lock;

#[derive(Clone)]
pub(super) struct Latest {
    own: Arc<ProjectSource>,
    newest: Arc<Mutex<Arc<ProjectSource>>>,
}

impl Latest {
    pub fn new(source: Arc<ProjectSource>) -> Self {
        Self { newest: Arc::new(Mutex::new(source.clone())), own: source }
    }

    pub fn set(&mut self, source: Arc<ProjectSource>) {
        *lock(&self.newest) = source.clone();
        self.own = source;
    }
}

impl Source for Latest {
    fn catalog(&self) -> &Catalog {
        self.own.catalog()
    }

    fn read(&self, entry: Entry<'_>, part: Part) -> Result<Option<Bytes>> {
        self.own.read(entry, part)
    }

    fn refresh(&self) -> Result<Option<Arc<dyn Source>>> {
        let own = lock(&self.newest).clone();
        Ok((!Arc::ptr_eq(&own, &self.own)).then(|| Arc::new(Self { own, newest: self.newest.clone() }) as _))
    }
}
