//! Taking what a prefab has lost out of the files that use it.
//!
//! Unity leaves their overrides and references dangling. Here the overrides go, and the references become None.

use std::sync::{Mutex, PoisonError};

use butai_project::{Asset, AssetType, Result};
use butai_scene::{Node, ObjectId};
use butai_unity::objects::{Instance, LinkList, Links};
use butai_unity::schema::field;
use butai_unity::{Document, FileRef, Lookup, Override, Resolved, Resolver, class};
use foldhash::HashSet;

use super::open::Open;
use super::{Batch, edits_in, is_editable, rewrite_all};
use crate::draft::removal;
use crate::edit::{Attempt, apply, refusal, splices_between, stubs};
use crate::set::overrides;

impl Batch<'_> {
    /// Does `work`, which moves objects, and refuses if another file would lose one by that, as it does what comes to lie
    /// below a node that it removes.
    pub(super) fn moving<T>(
        &mut self,
        asset: &str,
        work: impl FnOnce(&mut Open<'_>, &mut Vec<String>) -> Attempt<T>,
    ) -> Result<T> {
        if self.view.find_or_named(asset)?.asset_type() != AssetType::Prefab {
            return self.change(asset, work);
        }
        let before = self.view()?;
        let result = self.change(asset, work)?;
        let removes = |user: &Asset<'_>| {
            is_editable(user) && user.read().is_ok_and(|bytes| super::has(&bytes, field::REMOVED_OBJECTS))
        };
        for user in before.find_or_named(asset)?.dependants().into_iter().filter(removes) {
            let Some(old) = Some(user.resolve()?).filter(Resolved::has_removals) else { continue };
            let new = self.view()?.find(&user.path())?.resolve()?;
            if let Some(lost) = old.scene().nodes().find(|node| new.scene().get(node.id()).is_none()) {
                let cause = format!("`{}` would go, since its new parent is removed here", lost.path());
                return Err(
                    refusal(cause, "revert that removal first, or choose another parent").in_file(user.path(), None)
                );
            }
        }
        Ok(result)
    }

    /// Does `work`, which removes objects, and cleans up after it in other files.
    pub(super) fn removing<T>(
        &mut self,
        asset: &str,
        work: impl FnOnce(&mut Open<'_>, &mut Vec<String>) -> Attempt<T>,
    ) -> Result<T> {
        let is_prefab = self.view.find_or_named(asset)?.asset_type() == AssetType::Prefab;
        let before = if is_prefab { self.view()? } else { self.view.clone() };
        let result = self.change(asset, work)?;
        let prefab = before.find_or_named(asset)?;
        if prefab.dependants().is_empty() || self.unseen.is_empty() {
            return Ok(result);
        }
        let after = self.view()?;
        let dependants: Vec<_> =
            prefab.dependants().into_iter().filter_map(|user| after.at_path(&user.path())).collect();
        self.note_unread(dependants.iter().copied());
        let (resolvers, notes) = ([before.resolver(), after.resolver()], Mutex::new(Vec::new()));
        let prefabs = dependants.iter().chain([&prefab]).filter(|user| user.asset_type() == AssetType::Prefab);
        let prefabs: HashSet<_> = prefabs.filter_map(|prefab| prefab.guid()).collect();
        let is_lost = |target: FileRef| {
            let guid = target.asset().filter(|guid| prefabs.contains(guid));
            let [old, new] = resolvers.each_ref().map(|resolver| resolver.prefab(guid?));
            old.zip(new).is_some_and(|(old, new)| is_gone(old.lookup(target.object()), new.lookup(target.object())))
        };
        let editable: Vec<_> = dependants.iter().copied().filter(is_editable).collect();
        let rewrites = rewrite_all(
            &editable,
            |_| true,
            |user, document| {
                let (cleaned, note) = cleaned(user, document, &resolvers, &is_lost)?;
                notes.lock().unwrap_or_else(PoisonError::into_inner).extend(note);
                Ok(splices_between(document, &cleaned))
            },
        )?;
        let mut notes = notes.into_inner().unwrap_or_else(PoisonError::into_inner);
        notes.sort();
        self.notes.extend(notes);
        self.take(rewrites);
        Ok(result)
    }
}

fn is_gone(before: Lookup<'_>, after: Lookup<'_>) -> bool {
    before.found().is_some() && after.found().is_none()
}

/// The file without what names a lost object, and a note if that was more than bookkeeping.
fn cleaned(
    user: Asset<'_>,
    file: &Document,
    resolvers: &[Resolver<'_>; 2],
    is_lost: &dyn Fn(FileRef) -> bool,
) -> Attempt<(Document, Option<String>)> {
    let mut result = file.clone();
    let lost_stubs = file.objects().filter(|object| object.is_stripped());
    let lost_stubs = lost_stubs.filter(|stub| {
        stub.parse().is_ok_and(|tree| butai_unity::objects::source_object(tree.root()).is_some_and(is_lost))
    });
    let lost_stubs: HashSet<_> = lost_stubs.map(|stub| stub.id()).collect();
    if !lost_stubs.is_empty() {
        require_nothing_added(file, &resolvers[0].resolve_document(&user.path(), user.guid(), file)?, &lost_stubs)?;
    }
    let mut dropped = 0;
    for instance in file.objects().filter(|object| object.class_id() == class::PREFAB_INSTANCE) {
        let tree = instance.parse()?;
        if Instance::read(instance, tree.root())
            .is_some_and(|record| record.overrides().any(|change| is_lost(change.target())))
        {
            dropped += overrides::drop_where(&mut result, instance.id(), |change: &Override| is_lost(change.target()))?;
        }
        if Instance::of(tree.root()).removals().any(is_lost) {
            dropped += Instance::of(tree.root()).removals().filter(|&removal| is_lost(removal)).count();
            drop_removals(&mut result, instance.id(), is_lost)?;
        }
    }
    let (splices, released, cleared) = if lost_stubs.is_empty() {
        Default::default()
    } else {
        removal::without(&result, &lost_stubs, result.mentioning(&lost_stubs))?
    };
    apply(&mut result, splices)?;
    stubs::drop_unused(&mut result, released)?;
    let outward = edits_in(
        &result,
        |object| !object.is_stripped(),
        |_, fields| {
            let lost = fields.descendants().filter(|field| field.reference().is_some_and(is_lost));
            Ok(lost.map(|field| field.set_reference(FileRef::NULL)).collect())
        },
    )?;
    let cleared = cleared.len() + outward.len();
    apply(&mut result, outward)?;
    let told = [(dropped, "overrides of what was removed were dropped"), (cleared, "references to it were cleared")];
    let told: Vec<_> =
        told.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what} ({count})")).collect();
    Ok((result, (!told.is_empty()).then(|| format!("in {}, {}", user.path(), told.join(", and ")))))
}

/// Takes the components and GameObjects for which `is_meant` holds off an instance's lists of what it removes.
pub(super) fn drop_removals(file: &mut Document, instance: ObjectId, is_meant: impl Fn(FileRef) -> bool) -> Attempt {
    let (tree, mut splices) = (overrides::record(file, instance)?, Vec::new());
    for list in [LinkList::RemovedComponents, LinkList::RemovedObjects].iter().filter_map(|list| list.find(tree.root()))
    {
        splices.extend(list.retain(|item| !item.reference().is_some_and(&is_meant))?);
    }
    apply(file, splices)
}

/// What a file has added to an object would be lost with it.
fn require_nothing_added(file: &Document, before: &Resolved, lost_stubs: &HashSet<ObjectId>) -> Attempt {
    let hangs_on_lost =
        |links: Links| !links.is_stub && [links.owner, links.parent].iter().flatten().any(|id| lost_stubs.contains(id));
    let Some(added) = file.objects().find(|&object| Links::parse(object).is_some_and(hangs_on_lost)) else {
        return Ok(());
    };
    let found = before.lookup(added.id()).found().map(|found| match found.component_index() {
        Some(0) => found.node().map_or_else(String::new, Node::path),
        _ => found.path(),
    });
    let name =
        found.or_else(|| Some(before.instance_root(added.id())?.path())).unwrap_or_else(|| format!("&{}", added.id()));
    let error = refusal(format!("`{name}` is added here to what would be removed"), "move or remove that first");
    Err(error.in_file(before.path(), Some(added.line())).into())
}
