//! Loads that are watched together.

use butai_runtime::Group;

use super::asset::{Claim, priority_of};
use super::{butai_asset, butai_assets, butai_kind, kind_of};
use crate::boundary::{Exclusive, Out, Text, butai_result, call, handle, list, refuse_in_loader};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_group {
    id: u64,
}
handle!(butai_group, Exclusive<Members>);

#[repr(C)]
pub struct butai_progress {
    done: usize,
    failed: usize,
    total: usize,
    fraction: f32,
}

#[derive(Default)]
pub(crate) struct Members {
    group: Group,
    claims: Vec<Claim>,
}

impl Members {
    fn add(&mut self, claim: Claim) {
        claim.join(&mut self.group);
        self.claims.push(claim);
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_create(group: Out<butai_group>) -> butai_result {
    group.fill(|| Ok(butai_group::new(Exclusive::new(Members::default()))))
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_add(group: butai_group, asset: butai_asset) -> butai_result {
    call(|| {
        let claim = Claim::clone(&*asset.get()?);
        group.get()?.lock().map(|mut members| members.add(claim))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_assets_load_label(
    assets: butai_assets,
    kind: butai_kind,
    label: Text,
    priority: i32,
    group: butai_group,
) -> butai_result {
    call(|| {
        let (opened, group) = (assets.get()?, group.get()?);
        let claims = kind_of(kind)?.load_label(opened.assets(), label.get("label")?, priority_of(priority)?)?;
        group.lock().map(|mut members| claims.into_iter().for_each(|claim| members.add(claim)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_assets(
    group: butai_group,
    assets: Out<butai_asset>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(assets, capacity, count, |items| {
        items.extend(&group.get()?.lock()?.claims, |claim| butai_asset::new(claim.clone()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_progress(group: butai_group, progress: Out<butai_progress>) -> butai_result {
    progress.fill(|| {
        let it = group.get()?.lock()?.group.progress();
        Ok(butai_progress { done: it.done, failed: it.failed, total: it.total, fraction: it.fraction })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_wait(group: butai_group) -> butai_result {
    call(|| {
        refuse_in_loader()?;
        // A copy, so that another thread can show the progress meanwhile.
        let mut copy = Group::default();
        group.get()?.lock()?.claims.iter().for_each(|claim| claim.join(&mut copy));
        Ok(copy.wait()?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_group_failure(group: butai_group, index: usize) -> butai_result {
    call(|| group.get()?.lock()?.group.errors().into_iter().nth(index).map_or(Ok(()), |error| Err(error.into())))
}
