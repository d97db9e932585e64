//! Reading an asset for its parts.

use std::sync::{Arc, OnceLock};

use butai_runtime::{Entry, Part};
use butai_unity::Resolver;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{self, Lane};
use crate::asset_type::SERIALISED;
use crate::index::tables::NoteKind;
use crate::loose::inventory::Inventory;
use crate::loose::reader::Reader;
use crate::loose::{objects, settings};
use crate::process::{self, Job};
use crate::reach::is_streamed;
use crate::{Asset, AssetType, Content, Error, ErrorKind, Project, Result, paths};

/// The parts, in the order of their numbers in the format.
const PARTS: [Part; 4] = [Part::File, Part::Objects, Part::Settings, Part::Processed];

/// All that the layout and the pages need of an asset.
#[derive(Serialize, Deserialize)]
pub(super) struct Packed {
    /// Its [`version`](Contents::version) in the project.
    pub version: u64,
    /// A hash of its path, from which the boundaries around it follow.
    pub key: u64,
    pub parts: Vec<(u8, Stored)>,
    pub warnings: Vec<Remark>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Stored {
    /// The hash and length of each.
    Pieces(Lane, Vec<(u128, u32)>),
    /// A game gets the error that it would get from the project.
    Failure(Remark),
}

/// An [`Error`] that can be stored.
#[derive(Serialize, Deserialize)]
pub(super) struct Remark {
    pub file: String,
    pub line: u32,
    pub cause: String,
    pub hint: String,
}

/// The bytes of a part. Those of an unchanged asset are read only if they share a pack with a change.
pub(super) struct Blob {
    /// The position of the asset and the number of the part.
    origin: (usize, u8),
    bytes: OnceLock<Result<Vec<u8>>>,
}

pub(super) struct Contents<'a> {
    reader: Reader<'a>,
    resolver: Resolver<'a>,
    inventory: &'a Inventory,
    omit_source: bool,
}

fn version(entry: Entry<'_>, job: Option<&Job<'_>>) -> u64 {
    entry.stamp() ^ xxh3_64(&entry.id().to_bytes()) ^ job.map_or(0, |job| xxh3_64(job.recipe.as_bytes()))
}

impl Blob {
    pub fn of_page(bytes: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { origin: (0, 0), bytes: Ok(bytes).into() })
    }

    pub fn is_processed(&self) -> bool {
        PARTS[usize::from(self.origin.1)] == Part::Processed
    }
}

impl<'a> Contents<'a> {
    pub fn new(reader: &'a Reader<'a>, inventory: &'a Inventory, omit_source: bool) -> Self {
        Self { reader: *reader, resolver: reader.resolver(), inventory, omit_source }
    }

    /// Changes whenever what is stored of the asset does.
    pub fn version(&self, entry: Entry<'_>) -> u64 {
        let asset = self.inventory.asset(self.reader.project, entry).ok();
        version(entry, asset.and_then(|asset| Job::of(self.reader, asset, entry.path())).as_ref())
    }

    /// The asset, with a blob for each of its parts. One that is `known` is not read.
    pub fn of(&self, entry: Entry<'_>, known: Option<Packed>) -> Result<(Packed, Vec<Arc<Blob>>)> {
        let (packed, mut bytes) = known.map_or_else(|| self.read(entry), |known| Ok((known, Default::default())))?;
        let blob = |&(number, _): &(u8, Stored)| {
            let bytes = bytes[usize::from(number)].take().map_or_else(OnceLock::new, |bytes| Ok(bytes).into());
            Arc::new(Blob { origin: (entry.position(), number), bytes })
        };
        let blobs = packed.parts.iter().map(blob).collect();
        Ok((packed, blobs))
    }

    fn read(&self, entry: Entry<'_>) -> Result<(Packed, [Option<Vec<u8>>; PARTS.len()])> {
        let asset = self.inventory.asset(self.reader.project, entry)?;
        let file = self.reader.file(asset, entry.path())?;
        let mut warnings = Vec::from_iter(flaw_of_file(asset, &file).map(|it| it.in_file(entry.path(), None)));
        let objects = match objects::are_in(asset).then(|| objects::resolve(self.reader, &self.resolver, asset)) {
            None | Some(Ok(None)) => Ok(None),
            Some(Ok(Some(resolved))) => {
                warnings.extend(objects::placeholders(&resolved).map(|instance| {
                    Error::new(ErrorKind::Invalid, instance.problem().unwrap_or_default())
                        .in_file(instance.file(), Some(instance.line()))
                        .with_hint("the instance is packed as one empty node")
                }));
                Ok(Some(asset.project().encode_for_game(resolved.scene())?))
            }
            Some(Err(flaw))
                if flaw.is_damage && !is_streamed(asset) && !is_of_spare_model(asset.project(), &flaw.error) =>
            {
                return Err(refusal(flaw.error));
            }
            Some(Err(flaw)) => Err(flaw.error),
        };
        let is_source = matches!(objects, Ok(Some(_))) && asset.content() == Content::UnityText && !is_streamed(asset);
        // Real projects ship with conflicted metas, and few loaders need the settings.
        let settings = settings::encode(self.reader, asset);
        warnings.extend(objects.as_ref().err().filter(|_| warnings.is_empty() && !is_streamed(asset)).cloned());
        warnings.extend(settings.as_ref().err().cloned());
        let job = Job::of(self.reader, asset, entry.path());
        let processed = job.as_ref().map(|job| job.run(&file)).transpose();
        warnings.extend(processed.as_ref().err().filter(|_| warnings.is_empty()).cloned());
        // A game that loads what was made of a file seldom needs the file.
        let lane = if is_source || matches!(processed, Ok(Some(_))) { Lane::Source } else { Lane::Content };
        let file = if is_source && self.omit_source { Err(omitted(entry.path())) } else { Ok(Some(file)) };

        let lanes = [lane, Lane::Content, Lane::Settings, Lane::Content];
        let parts = [file, objects, settings, processed];
        // A failure of the disk may pass, and is no property of the file.
        if let Some(error) = parts.iter().filter_map(|it| it.as_ref().err()).find(|it| it.kind() == ErrorKind::Io) {
            return Err(error.clone());
        }
        let stored = parts.iter().zip(lanes).map(|(part, lane)| match part {
            Ok(bytes) => bytes.as_ref().map(|bytes| Stored::Pieces(lane, layout::pieces(bytes))),
            Err(error) => Some(Stored::Failure(error.into())),
        });
        warnings.dedup();
        let packed = Packed {
            version: version(entry, job.as_ref()),
            key: xxh3_64(entry.path().as_bytes()),
            parts: (0..).zip(stored).filter_map(|(number, stored)| Some((number, stored?))).collect(),
            warnings: warnings.iter().map(Into::into).collect(),
        };
        Ok((packed, parts.map(|part| part.ok().flatten())))
    }

    /// The bytes of a blob, which are read now if they were not yet.
    pub fn bytes<'b>(&self, blob: &'b Blob) -> Result<&'b [u8]> {
        let read = || {
            let entry = self.inventory.catalog.entry(blob.origin.0).ok_or_else(|| self.changed(blob))?;
            let asset = self.inventory.asset(self.reader.project, entry)?;
            let bytes = match PARTS[usize::from(blob.origin.1)] {
                Part::File => Some(self.reader.file(asset, entry.path())?),
                Part::Settings => settings::encode(self.reader, asset)?,
                Part::Processed => process::part(self.reader, asset, entry.path())?,
                _ => objects::resolve(self.reader, &self.resolver, asset)
                    .ok()
                    .flatten()
                    .and_then(|it| asset.project().encode_for_game(it.scene()).ok()),
            };
            bytes.ok_or_else(|| self.changed(blob))
        };
        blob.bytes.get_or_init(read).as_deref().map_err(Clone::clone)
    }

    /// The blob is not what it was a moment ago.
    pub fn changed(&self, blob: &Blob) -> Error {
        changed(self.inventory.catalog.entry(blob.origin.0).map_or("", Entry::path))
    }

    /// Fails if any file was read with other bytes than the index knows, since the packs would mix two states.
    pub fn require_unchanged(&self) -> Result<()> {
        self.reader.sightings.surprises().into_iter().min().map_or(Ok(()), |(path, _)| Err(changed(&path)))
    }
}

fn flaw_of_file(asset: Asset<'_>, bytes: &[u8]) -> Option<Error> {
    let (cause, hint) = match asset.content() {
        Content::LfsPointer => ("a Git LFS pointer is packed in place of the file", "run `git lfs pull`"),
        Content::UnityText if !bytes.ends_with(b"\n") && paths::has_extension(asset.name(), &SERIALISED) => {
            ("the file ends within a line, as if it were half written", "if it is whole, end it with a line break")
        }
        // Reading its objects tells more of an FBX file.
        Content::Text | Content::Binary if !objects::are_in(asset) => {
            let index = &asset.project().index;
            let problem = index.notes_of(asset.row().file).iter().find(|note| note.kind() == NoteKind::Problem)?;
            index.str(problem.text).split_once('\n')?
        }
        _ => return None,
    };
    Some(Error::new(ErrorKind::Invalid, cause).with_hint(hint))
}

/// Whether the error is about a model of a native project or its meta. Such a project is packed whole, so its game
/// may never load that model.
fn is_of_spare_model(project: &Project, error: &Error) -> bool {
    let file = error.path().map(|path| project.layout.asset_of_meta(path).unwrap_or(path));
    !project.is_unity() && file.is_some_and(|path| AssetType::of_name(path) == AssetType::Model)
}

fn omitted(path: &str) -> Error {
    Error::new(ErrorKind::Invalid, "the packs hold this file resolved, and not its text")
        .in_file(path, None)
        .with_hint("load it as a scene, or pack without --omit-source")
}

fn changed(path: &str) -> Error {
    Error::new(ErrorKind::Io, "the file changed while it was being packed").in_file(path, None).with_hint("pack again")
}

fn refusal(error: Error) -> Error {
    match (error.kind(), error.path()) {
        (ErrorKind::Invalid, Some(path)) => Error::new(ErrorKind::Refused, error.cause())
            .in_file(path, error.line())
            .with_hint(error.hint().unwrap_or("mend the file")),
        _ => error,
    }
}

impl From<&Error> for Remark {
    fn from(error: &Error) -> Self {
        let (file, hint) = (error.path().unwrap_or_default().into(), error.hint().unwrap_or_default().into());
        Self { file, line: error.line().unwrap_or(0), cause: error.cause().into(), hint }
    }
}

impl From<&Remark> for Error {
    fn from(remark: &Remark) -> Self {
        let line = Some(remark.line).filter(|&line| line > 0);
        Self::new(ErrorKind::Invalid, &remark.cause).in_file(&remark.file, line).with_hint(&remark.hint)
    }
}
