//! A claim on one asset of any kind.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use butai_runtime::{Asset, Error, Group, Handle, Priority};
use butai_scene::AssetId;

use super::{butai_assets, butai_kind, kind_of};
use crate::boundary::{Failure, Out, Result, Text, butai_result, call, handle, refuse_in_loader};
use crate::data::butai_data;
use crate::values::{butai_guid, butai_string};

pub const BUTAI_PRIORITY_LOW: i32 = -1;
pub const BUTAI_PRIORITY_NORMAL: i32 = 0;
pub const BUTAI_PRIORITY_HIGH: i32 = 1;

pub const BUTAI_ASSET_LOADING: i32 = 0;
pub const BUTAI_ASSET_READY: i32 = 1;
pub const BUTAI_ASSET_FAILED: i32 = 2;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_asset {
    id: u64,
}
handle!(butai_asset, Claim);

#[repr(C)]
pub struct butai_asset_info {
    state: i32,
    guid: butai_guid,
    version: u64,
    path: butai_string,
}

#[derive(Clone)]
pub(crate) struct Claim(Arc<dyn AnyHandle>);

pub(crate) trait AnyHandle: Any + Send + Sync {
    fn identity(&self) -> (Option<AssetId>, &str);
    fn version(&self) -> u64;
    fn outcome(&self) -> Option<Result<(), Error>>;
    fn wait(&self) -> Result<(), Error>;
    /// A new handle to the newest data, or zero if there is none.
    fn data(&self) -> butai_data;
    fn hasten(&self, priority: Priority);
    fn join(&self, group: &mut Group);
}

impl<T: Asset> AnyHandle for Handle<T> {
    fn identity(&self) -> (Option<AssetId>, &str) {
        (self.id(), self.path())
    }

    fn version(&self) -> u64 {
        self.version()
    }

    fn outcome(&self) -> Option<Result<(), Error>> {
        Handle::poll(self).map(|outcome| outcome.map(drop))
    }

    fn wait(&self) -> Result<(), Error> {
        self.wait().map(drop)
    }

    fn data(&self) -> butai_data {
        Handle::poll(self).and_then(Result::ok).map(butai_data::of).unwrap_or_default()
    }

    fn hasten(&self, priority: Priority) {
        self.hasten(priority);
    }

    fn join(&self, group: &mut Group) {
        group.add(self.clone());
    }
}

impl Claim {
    pub fn new<T: Asset>(handle: Handle<T>) -> Self {
        Self(Arc::new(handle))
    }

    pub fn typed<T: Asset>(&self) -> Option<&Handle<T>> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl Deref for Claim {
    type Target = dyn AnyHandle;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

pub(super) fn priority_of(priority: i32) -> Result<Priority> {
    match priority {
        BUTAI_PRIORITY_LOW => Ok(Priority::Low),
        BUTAI_PRIORITY_NORMAL => Ok(Priority::Normal),
        BUTAI_PRIORITY_HIGH => Ok(Priority::High),
        other => Err(Failure::unknown("BUTAI_PRIORITY_", other)),
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_assets_load(
    assets: butai_assets,
    kind: butai_kind,
    name: Text,
    priority: i32,
    asset: Out<butai_asset>,
) -> butai_result {
    asset.fill(|| {
        Ok(butai_asset::new(kind_of(kind)?.load(assets.get()?.assets(), name.get("name")?, priority_of(priority)?)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_asset_describe(asset: butai_asset, info: Out<butai_asset_info>) -> butai_result {
    info.fill(|| {
        let claim = asset.get()?;
        // Read before the outcome, so that whoever acts on this version gets data that is no older.
        let (version, (id, path)) = (claim.version(), claim.identity());
        let state =
            claim.outcome().map_or(BUTAI_ASSET_LOADING, |it| it.map_or(BUTAI_ASSET_FAILED, |()| BUTAI_ASSET_READY));
        let version = if state == BUTAI_ASSET_LOADING { version } else { version.max(1) };
        Ok(butai_asset_info { state, guid: id.map(Into::into).unwrap_or_default(), version, path: path.into() })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_asset_poll(asset: butai_asset, data: Out<butai_data>) -> butai_result {
    data.fill(|| {
        let claim = asset.get()?;
        claim.outcome().transpose()?;
        Ok(claim.data())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_asset_wait(asset: butai_asset, data: Out<butai_data>) -> butai_result {
    data.fill(|| {
        let claim = asset.get()?;
        match claim.outcome() {
            Some(outcome) => outcome?,
            None => refuse_in_loader().and_then(|()| Ok(claim.wait()?))?,
        }
        Ok(claim.data())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_asset_hasten(asset: butai_asset, priority: i32) -> butai_result {
    call(|| {
        asset.get()?.hasten(priority_of(priority)?);
        Ok(())
    })
}
