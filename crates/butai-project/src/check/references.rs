//! References to other assets that lead nowhere.
//!
//! The index lists what each file points at, so only the mentions that may be dead are looked for and named.

use butai_scene::{AssetId, ObjectId};
use butai_unity::{Document, Mention, MentionKind, RawObject, Resolved, class};
use foldhash::{HashMap, HashSet};

use super::contents::Reader;
use super::verdict::Verdict;
use super::{Finding, Rule, Severity};
use crate::index::tables::{File, NoteKind};
use crate::uses::direct::{Site, find_sites, name_sites};
use crate::{Asset, LinkKind, UseKind, paths};

/// The file that is being read: an asset's own, or its meta.
#[derive(Clone, Copy)]
pub(super) struct Open<'a> {
    pub asset: Asset<'a>,
    pub file: &'a File,
    pub path: &'a str,
}

#[derive(Clone, Copy)]
enum Fault<'a> {
    Asset(&'a Verdict),
    Object(Asset<'a>, Severity),
}

type Faults<'a> = HashMap<(AssetId, ObjectId), Fault<'a>>;

const GRAPHS: [&str; 2] = ["shadergraph", "shadersubgraph"];
/// Unity skips an assembly that is absent, and finds a style sheet's assets by their paths too.
const FORGIVING: [&str; 5] = ["asmdef", "asmref", "uxml", "uss", "tss"];

/// In other text, such as code or a manual, what looks like a reference need not be one.
pub(super) fn in_text(reader: &Reader<'_>, open: Open<'_>, bytes: &[u8]) -> Vec<Finding> {
    let is_forgiving = paths::has_extension(open.path, &FORGIVING);
    let is_effect = paths::has_extension(open.path, &["effect"]);
    if !is_forgiving && !is_effect && !paths::has_extension(open.path, &GRAPHS) {
        return Vec::new();
    }
    let faults = faults(reader, open);
    let most = if is_forgiving { Severity::Warning } else { Severity::Error };
    // No `#` but a comment's can stand before an effect's texture on its line.
    let is_comment =
        |it: &Mention| bytes[..it.span.start].iter().rev().take_while(|&&byte| byte != b'\n').any(|&byte| byte == b'#');
    let sites = sites(bytes, &faults, |it| !(is_effect && is_comment(it)));
    sites.iter().filter_map(|site| finding(&faults, site, ObjectId(0), most)).collect()
}

/// The table of a binary file gives no places, and also lists the prefabs that objects were disconnected from.
/// So it proves no error.
pub(super) fn in_binary(reader: &Reader<'_>, file: &File) -> Vec<Finding> {
    let guids = reader.project.index.mentions[file.mentions.rows()].iter().map(|it| AssetId::from_bytes(it.guid));
    let finding = |guid| {
        let verdict: &Verdict = reader.verdicts.get(&guid)?;
        let noun = if verdict.is_script { "script" } else { "asset" };
        Some(verdict.finding(noun, Severity::Warning).keyed(guid).about(Some(guid)))
    };
    guids.filter_map(finding).collect()
}

pub(super) fn in_document<'r>(
    reader: &Reader<'_>,
    open: Open<'_>,
    document: &Document,
    resolved: &dyn Fn() -> Option<&'r Resolved>,
    findings: &mut Vec<Finding>,
) {
    let faults = faults(reader, open);
    if faults.is_empty() {
        return;
    }
    let objects: Vec<_> = document.objects().collect();
    let holder =
        |it: &Mention| objects[..objects.partition_point(|object| object.span().start <= it.span.start)].last();
    let mut sites =
        sites(document.bytes(), &faults, |it| holder(it).is_some_and(|&object| !is_bookkeeping(object, it)));
    if sites.is_empty() {
        return;
    }
    name_sites(document, resolved(), &mut sites);
    let index = &reader.project.index;
    let is_group = index.notes[open.file.notes.rows()].iter().any(|note| note.kind() == NoteKind::Address);
    for site in &sites {
        let Some(object) = holder(&site.mention) else { continue };
        // The record of a legacy prefab has overrides that apply to nothing.
        let is_leftover = || resolved().is_some_and(|it| it.instance_root(object.id()).is_none());
        let most = match site.kind {
            Some(UseKind::Undecidable) => Severity::Warning,
            Some(UseKind::Override) if is_leftover() => continue,
            // Render pipelines put a version object into materials, which work without its script.
            _ if site.property == "m_Script" && paths::has_extension(open.asset.name(), &["mat"]) => Severity::Note,
            Some(kind) if kind.is_live() => Severity::Error,
            _ => continue,
        };
        // Any script may have a field called `m_GUID`.
        let is_surely_asset = site.mention.kind == MentionKind::Reference
            || is_group
            || site.property.ends_with("m_AssetGUID")
            || matches!(fault_of(&faults, &site.mention), Some(Fault::Asset(verdict)) if verdict.was_asset);
        findings.extend(finding(&faults, site, object.id(), most).filter(|_| is_surely_asset));
    }
}

fn faults<'a>(reader: &'a Reader<'_>, open: Open<'_>) -> Faults<'a> {
    let mentions = reader.project.index.mentions[open.file.mentions.rows()].iter();
    let fault = |guid, object| match reader.verdicts.get(&guid) {
        Some(verdict) => Some(Fault::Asset(verdict)),
        None => {
            // Where several assets have the GUID, any of them may be meant.
            let mut holders = reader.project.holders(guid);
            let asset = holders.next().filter(|_| holders.next().is_none())?;
            Some(Fault::Object(asset, reader.targets.lacks(asset, object)?))
        }
    };
    mentions
        .filter(|it| it.kind == LinkKind::Guid as u64 || (it.kind == LinkKind::Reference as u64 && it.object != 0))
        .map(|it| (AssetId::from_bytes(it.guid), ObjectId(it.object)))
        .filter_map(|(guid, object)| Some(((guid, object), fault(guid, object)?)))
        .collect()
}

fn fault_of<'a>(faults: &Faults<'a>, mention: &Mention) -> Option<Fault<'a>> {
    let is_use = mention.kind == MentionKind::Guid || (mention.kind == MentionKind::Reference && mention.object.0 != 0);
    faults.get(&(mention.asset, mention.object)).copied().filter(|_| is_use)
}

/// Every place of a proven fault, and the first place of each unknown GUID.
fn sites(bytes: &[u8], faults: &Faults<'_>, counts: impl Fn(&Mention) -> bool) -> Vec<Site> {
    if faults.is_empty() {
        return Vec::new();
    }
    let mut seen = HashSet::default();
    find_sites(bytes, |mention| match fault_of(faults, mention) {
        Some(Fault::Asset(verdict)) if verdict.severity < Severity::Error => {
            counts(mention) && seen.insert(mention.asset)
        }
        fault => fault.is_some() && counts(mention),
    })
}

/// Stubs repeat what their prefab says, and the targets of overrides are judged as overrides.
fn is_bookkeeping(object: RawObject<'_>, mention: &Mention) -> bool {
    let is_target = || {
        let before = &object.raw()[..mention.span.start - object.span().start];
        memchr::memrchr(b'{', before).is_some_and(|at| before[..at].ends_with(b"- target: "))
    };
    object.is_stripped() || (object.class_id() == class::PREFAB_INSTANCE && is_target())
}

/// `holder` is the object in which the site lies, and `most` the highest severity that fits the place.
fn finding(faults: &Faults<'_>, site: &Site, holder: ObjectId, most: Severity) -> Option<Finding> {
    let (guid, id) = (site.mention.asset, site.mention.object);
    let place = format!("{guid} {id} {holder} {}", without_indices(&site.property));
    let finding = match fault_of(faults, &site.mention)? {
        Fault::Asset(verdict) => {
            let noun = match site.kind {
                Some(UseKind::Instance) => "prefab",
                _ if verdict.is_script || site.property == "m_Script" => "script",
                _ => "asset",
            };
            verdict.finding(noun, most).keyed(if verdict.severity == Severity::Error {
                place
            } else {
                guid.to_string()
            })
        }
        Fault::Object(asset, severity) => {
            let doubt = if severity < Severity::Error { ", unless the import of a model adds it" } else { "" };
            let message = format!("{} has no object &{id}{doubt}", asset.path());
            let hint = "restore the object, or assign the field again";
            Finding::new(Rule::MissingObject, severity.min(most), message, hint).keyed(place)
        }
    };
    Some(finding.on_line(site.line).at(&site.object, &site.property).about(Some(guid)))
}

/// A fault stays the same when the elements before it change.
pub(super) fn without_indices(property: &str) -> String {
    property.split('[').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}
