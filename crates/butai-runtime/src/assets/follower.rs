//! Tells one user of an asset what has changed since it last looked.

use std::borrow::Borrow;

use butai_scene::{Patch, Scene, SceneBuilder};

use crate::{Asset, Data, Handle};

/// Holds the version of an asset that its user last took. Reloads in between count as one.
#[derive(Debug)]
pub struct Follower<T: Asset> {
    handle: Handle<T>,
    version: u64,
    data: Option<Data<T>>,
}

impl<T: Asset> Follower<T> {
    pub(super) fn new(handle: Handle<T>) -> Self {
        let mut follower = Self { handle, version: 0, data: None };
        follower.advance();
        follower
    }

    /// The version that was last taken.
    pub fn current(&self) -> Option<&Data<T>> {
        self.data.as_ref()
    }

    /// Takes the newest version if there is a newer one, and gives the one before it, if any, and that one.
    pub fn advance(&mut self) -> Option<(Option<Data<T>>, &Data<T>)> {
        let version = self.handle.version();
        if std::mem::replace(&mut self.version, version) == version {
            return None;
        }
        let new = self.handle.poll()?.ok()?;
        if self.data.as_ref().is_some_and(|old| Data::is_same(old, &new)) {
            return None;
        }
        Some((self.data.take(), self.data.insert(new)))
    }
}

impl<T: Asset + Borrow<Scene>> Follower<T> {
    /// Takes the newest version of a scene, and gives the patch that leads there from the last one. If the follower
    /// was made before the scene had loaded, its first patch starts from an empty scene.
    pub fn patch(&mut self) -> Option<Patch> {
        let (old, new) = self.advance()?;
        let new: &Scene = (**new).borrow();
        let patch = match old {
            Some(old) => (*old).borrow().diff(new),
            None => SceneBuilder::new(new.space()).finish().diff(new),
        };
        (!patch.is_empty()).then_some(patch)
    }
}
