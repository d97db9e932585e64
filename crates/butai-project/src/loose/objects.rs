//! Resolving a file for a game, which must get all of a scene or none of it.
//!
//! The resolver makes the best of a damaged file, so that people can inspect it. Here that is an error.

use butai_scene::{AssetId, Instance};
use butai_unity::{Format, ReadErrorKind, Resolved, Resolver, Warning, WarningKind};
use foldhash::HashSet;

use super::reader::Reader;
use crate::asset_type::SERIALISED;
use crate::{Asset, AssetType, Content, Error, ErrorKind, Result, paths};

const HINT: &str = "if the file is not being saved just now, mend it or restore it; `butai check` says more";

/// Why a file gives no objects.
pub(crate) struct Flaw {
    pub error: Error,
    /// Whether it is broken, and not merely absent from this checkout or in a format that Butai cannot read.
    pub is_damage: bool,
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self { error, is_damage: true }
    }
}

/// Whether the file has objects, or should have by its name.
pub(crate) fn are_in(asset: Asset<'_>) -> bool {
    match asset.content() {
        Content::UnityText | Content::Conflicted | Content::UnityBinary => true,
        Content::Empty | Content::LfsPointer if paths::has_extension(asset.name(), &["asset"]) => true,
        _ => paths::has_extension(asset.name(), &SERIALISED) || paths::has_extension(asset.name(), &["fbx"]),
    }
}

/// The objects of a file of which [`are_in`] holds; none if it is other YAML that starts like a meta.
pub(crate) fn resolve(reader: Reader<'_>, resolver: &Resolver<'_>, asset: Asset<'_>) -> Result<Option<Resolved>, Flaw> {
    let Some(resolved) = resolve_leniently(reader, resolver, asset)? else { return Ok(None) };
    let warnings = resolved.warnings();
    if let Some(damage) = warnings.iter().find(|it| is_damage(it.kind())) {
        return Err(damaged(damage).into());
    }
    let unreadable = warnings.iter().any(|warning| warning.kind() == WarningKind::UnreadableSource);
    let mut seen = HashSet::default();
    for instance in placeholders(&resolved) {
        if instance.source().is_zero() {
            let error = Error::new(ErrorKind::Invalid, "the instance names no source");
            return Err(error.in_file(instance.file(), Some(instance.line())).with_hint(HINT).into());
        }
        if unreadable && seen.insert(instance.source()) {
            require_sound_source(reader, resolver, instance.source())?;
        }
    }
    Ok(Some(resolved))
}

/// The instances whose source is missing or cannot be read.
pub(crate) fn placeholders(resolved: &Resolved) -> impl Iterator<Item = &Instance> {
    let instances = resolved.scene().nodes().filter_map(|node| node.instance());
    instances.filter(|it| it.problem().is_some()).filter_map(|it| it.chain().last())
}

fn resolve_leniently(reader: Reader<'_>, resolver: &Resolver<'_>, asset: Asset<'_>) -> Result<Option<Resolved>, Flaw> {
    let path = asset.path();
    let bytes = reader.text(asset, &path)?;
    let format = butai_unity::classify(&bytes);
    if format == Ok(Format::Meta) {
        return Ok(None);
    }
    require_whole(reader, &path, &bytes)?;
    let is_fbx = paths::has_extension(&path, &["fbx"]) && !bytes.is_empty();
    if is_fbx && asset.content() != Content::LfsPointer {
        // The importer would fall back on its defaults, and give another hierarchy.
        super::settings::encode(reader, asset)?;
    }
    let lines = format.is_ok().then(|| last_line(&bytes));
    let resolved = resolver.resolve(&path, asset.own_guid(), bytes).map_err(|error| {
        let is_damage = match error.kind() {
            ReadErrorKind::Binary | ReadErrorKind::NotYaml => is_fbx,
            kind => kind != ReadErrorKind::LfsPointer,
        };
        Flaw { error: Error::unreadable(&path, &error), is_damage }
    })?;
    let is_bare = || resolved.scene().objects().next().is_none() && resolved.own_warnings().is_empty();
    if matches!(asset.asset_type(), AssetType::Scene | AssetType::Prefab | AssetType::Material) && is_bare() {
        let error = Error::new(ErrorKind::Invalid, "the file ends before its first object");
        return Err(error.in_file(path, lines).with_hint(HINT).into());
    }
    Ok(Some(resolved))
}

/// A model that only Unity imports, or one that was never fetched, stays a placeholder. A broken source does not.
fn require_sound_source(reader: Reader<'_>, resolver: &Resolver<'_>, source: AssetId) -> Result<(), Flaw> {
    let Some(source) = reader.project.asset(source).filter(|&it| are_in(it)) else { return Ok(()) };
    match resolve_leniently(reader, resolver, source) {
        // A prefab is empty for a moment whenever it is saved.
        Err(flaw) if flaw.is_damage || (source.asset_type() == AssetType::Prefab && source.size() == 0) => Err(flaw),
        Ok(Some(resolved)) if resolved.scene().roots().next().is_none() => {
            let error = Error::new(ErrorKind::Invalid, "the prefab holds no GameObject");
            Err(error.in_file(source.path(), Some(1)).with_hint(HINT).into())
        }
        _ => Ok(()),
    }
}

/// Fails for Unity's text that stops within a line, unless the file has always done so.
pub(super) fn require_whole(reader: Reader<'_>, path: &str, bytes: &[u8]) -> Result<()> {
    let is_text = bytes.is_empty() || bytes.starts_with(b"%") || butai_unity::classify(bytes).is_ok();
    if is_text && reader.sightings.is_cut(path, bytes) {
        let cut = Error::new(ErrorKind::Invalid, "the file ends within a line, as if it were half written");
        return Err(cut.in_file(path, Some(last_line(bytes))).with_hint("if it is whole, end it with a line break"));
    }
    Ok(())
}

fn last_line(text: &[u8]) -> u32 {
    1 + memchr::memchr_iter(b'\n', text.trim_ascii_end()).count() as u32
}

fn is_damage(kind: WarningKind) -> bool {
    matches!(kind, WarningKind::BrokenHierarchy | WarningKind::DuplicateId | WarningKind::PrefabCycle)
}

fn damaged(warning: &Warning) -> Error {
    Error::new(ErrorKind::Invalid, warning.message()).in_file(warning.file(), Some(warning.line())).with_hint(HINT)
}
