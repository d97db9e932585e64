//! The rules, one to a file: what each finds, why that matters, how to mend it, its messages and its detection.
//!
//! To add a rule, write its file with a [`Definition`] called `RULE`, register it here, and give it a folder in
//! `tests/rules/`. The manual's table and `butai check --explain` follow from the definition.

mod ambiguous_guid;
mod broken_hierarchy;
mod case_conflict;
mod conflict_markers;
mod duplicate_address;
mod duplicate_entry;
mod duplicate_file_id;
mod duplicate_guid;
mod invalid_address;
mod invalid_guid;
mod missing_address;
mod missing_asset;
mod missing_meta;
mod missing_object;
mod orphan_meta;
mod prefab_cycle;
mod stale_override;
mod stale_path;
mod stranded_addition;
mod unknown_asset;
mod unreadable_file;

use super::rule::{Definition, registry};

// Causes come before the findings that they lead to. New rules go last, since a variant's number can be seen.
registry! {
    ConflictMarkers "conflict-markers" conflict_markers,
    UnreadableFile "unreadable-file" unreadable_file,
    AmbiguousGuid "ambiguous-guid" ambiguous_guid,
    DuplicateGuid "duplicate-guid" duplicate_guid,
    DuplicateAddress "duplicate-address" duplicate_address,
    DuplicateFileId "duplicate-file-id" duplicate_file_id,
    MissingMeta "missing-meta" missing_meta,
    OrphanMeta "orphan-meta" orphan_meta,
    CaseConflict "case-conflict" case_conflict,
    PrefabCycle "prefab-cycle" prefab_cycle,
    BrokenHierarchy "broken-hierarchy" broken_hierarchy,
    MissingAsset "missing-asset" missing_asset,
    MissingObject "missing-object" missing_object,
    StrandedAddition "stranded-addition" stranded_addition,
    UnknownAsset "unknown-asset" unknown_asset,
    StalePath "stale-path" stale_path,
    StaleOverride "stale-override" stale_override,
    InvalidGuid "invalid-guid" invalid_guid,
    DuplicateEntry "duplicate-entry" duplicate_entry,
    InvalidAddress "invalid-address" invalid_address,
    MissingAddress "missing-address" missing_address,
}
