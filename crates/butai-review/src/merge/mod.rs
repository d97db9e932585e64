//! Three-way merge of Unity's text files, by object and property.
//!
//! A pass first makes a plan for what reaches across objects (deletions, parents, rival additions), then
//! merges each object that both sides changed, value by value, from the bytes of the inputs. Wherever the
//! sides disagree it asks for a [`Side`], so a pass always ends in a whole file.
//!
//! If any conflict is open, there are two passes: one takes ours for all of them and one theirs. Both results
//! are checked for damage that no input had, and the markers go wherever the two differ. So taking either
//! side everywhere gives a valid file with all other changes in it. Damage widens the conflict, first to the
//! objects around it and then to the file.
//!
//! What a field means is the schema's to say. Where it leaves two readings of an edit that would merge differently,
//! there is a conflict: `align` judges that for the items of a list, `columns` for lists side by side, and `overrides`
//! for both inside an instance.
//!
//! ```
//! use butai_review::merge::{Options, Versions, merge};
//!
//! let file = |mass, drag| format!("--- !u!54 &7\nRigidbody:\n  m_Mass: {mass}\n  m_Drag: {drag}\n");
//! let files = Versions { base: file(1, 0), ours: file(5, 0), theirs: file(1, 2) };
//!
//! let merged = merge(files.as_ref().map(String::as_bytes), &Options::default());
//! assert!(merged.conflicts.is_empty());
//! assert_eq!(merged.bytes, file(5, 2).as_bytes());
//! ```

mod align;
mod columns;
mod conflict;
mod deletions;
mod dependants;
mod excerpts;
mod inputs;
mod json;
mod lines;
mod list;
mod map;
mod markers;
mod named_links;
mod names;
mod objects;
mod order;
mod overrides;
mod plan;
mod reading;
mod regions;
mod replacements;
mod reused;
mod rows;
mod settle;
mod sides;
mod text;
mod value;
mod virtual_base;

use std::collections::BTreeSet;

use butai_scene::ObjectId;
use butai_unity::damage::{Fault, Inspector};
use butai_unity::edit::adopted;
use butai_unity::{Document, Format, Limits, NoSources, ReadErrorKind, Sources};
use conflict::Referee;
pub use conflict::{Choices, Conflict, ConflictKind};
use inputs::Inputs;
#[doc(hidden)]
pub use reading::ConflictReader;
pub use settle::Conflicted;
pub use sides::{Side, Versions};

/// How files are merged.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options<'a> {
    /// The sides that have been chosen for conflicts.
    pub choices: Choices,
    /// The length of conflict markers; at least 7.
    pub marker_size: usize,
    /// Bounds on what is read.
    pub limits: Limits,
    /// Prefabs and scripts, which only improve the names of conflicts.
    pub sources: &'a dyn Sources,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { choices: Choices::default(), marker_size: 7, limits: Limits::default(), sources: &NoSources }
    }
}

/// The result of a merge.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// The file to write. While there are conflicts it holds markers; but if an input is binary or an LFS
    /// pointer, it is ours, whole.
    pub bytes: Vec<u8>,
    /// The conflicts that are still open.
    pub conflicts: Vec<Conflict>,
}

/// Merges two versions of a file with their common ancestor. It cannot fail: whatever cannot be merged
/// safely, unreadable input included, is a conflict.
pub fn merge(files: Versions<&[u8]>, options: &Options<'_>) -> Merged {
    let plain = |files: Versions<&[u8]>| json::merge(files, options).unwrap_or_else(|| by_object(files, options));
    let attempt =
        std::panic::AssertUnwindSafe(|| virtual_base::merge(files, options, plain).unwrap_or_else(|| plain(files)));
    // If a merge driver dies, git keeps ours without markers, and the other side's work is silently lost.
    let cause = match std::panic::catch_unwind(attempt) {
        Ok(Ok(merged)) => return merged,
        Ok(Err(cause)) => cause,
        Err(_) => "the merge failed unexpectedly; please report this".into(),
    };
    whole_file(files, cause, options)
}

/// The error is why the files cannot be combined.
fn by_object(files: Versions<&[u8]>, options: &Options<'_>) -> Result<Merged, String> {
    let mut inputs = Inputs::open(files, options.limits).map_err(|unreadable| {
        let line = unreadable.error.line().map_or(String::new(), |line| format!(", line {line}"));
        format!("{}{line}: {}", unreadable.version, unreadable.error)
    })?;
    check_identity(&inputs)?;
    let regions = regions::around(&inputs, reused::ids(&inputs).into_iter().map(|id| vec![id]).collect());
    inputs.set_aside(regions);
    // The conflicts that choices refer to are those of a merge without any.
    let (mut results, mut open) = passes(&mut inputs, &Choices::default(), options.limits)?;
    if !open.is_empty() && !options.choices.is_empty() {
        (results, open) = passes(&mut inputs, &options.choices, options.limits)?;
    }
    let mut conflicts = conflict::distinct(open);
    let mut results = results.into_iter();
    let bytes = match (results.next(), results.next()) {
        (Some(clean), None) => inputs.finish(clean.into_bytes()),
        (Some(ours), Some(theirs)) if ours.bytes() != theirs.bytes() => {
            markers::between_files(&ours, &theirs, options.marker_size.max(7))
        }
        _ => return Err("the sides disagree in a way that markers cannot show".into()),
    };
    names::name(&mut conflicts, inputs.files.as_ref(), options.sources, options.limits);
    Ok(Merged { bytes, conflicts })
}

/// One sound result; or, with the open conflicts, the results that take ours and theirs for them.
fn passes(inputs: &mut Inputs, choices: &Choices, limits: Limits) -> Result<(Vec<Document>, Vec<Conflict>), String> {
    let mut inspector = Inspector::default();
    loop {
        let (mut results, mut open, mut faults) = (Vec::new(), Vec::new(), BTreeSet::new());
        // Damage that only the base had is no excuse, and a virtual base may have any.
        let (mut breaches, sides) = (Vec::new(), [&inputs.files.ours, &inputs.files.theirs]);
        let mut undisputed = objects::Undisputed::default();
        for side in Side::BOTH {
            let mut referee = Referee::new(choices, side);
            let unreadable = |error: butai_unity::ReadError| format!("the result cannot be read: {error}");
            let result = objects::merge(inputs, &mut referee, &mut undisputed, limits).map_err(unreadable)?;
            faults.extend(inspector.new_faults(&result, &sides).map_err(unreadable)?);
            breaches.extend(named_links::breaches(inputs, &result));
            results.push(result);
            open.append(&mut referee.open);
            if open.is_empty() {
                break;
            }
        }
        let first = faults.first().map(Fault::to_string).or_else(|| Some(breaches.first()?.what.clone()));
        let Some(first) = first else { return Ok((results, open)) };
        let at_fault = faults.iter().map(|fault| fault.object().map_or_else(|| regions::roots(inputs), |id| vec![id]));
        let regions =
            regions::around(inputs, at_fault.chain(breaches.into_iter().map(|breach| breach.objects)).collect());
        if regions.is_empty() {
            return Err(format!("in the result, {first}"));
        }
        inputs.set_aside(regions);
    }
}

/// Objects are matched by id and metas by GUID, which must therefore be sound.
fn check_identity(inputs: &Inputs) -> Result<(), String> {
    let files = inputs.files.as_ref();
    if files.all().iter().any(|file| file.format() != files.ours.format()) {
        return Err("one version is a meta and another is not".into());
    }
    // Git's search for renames pairs up the metas of different files, since all metas look alike.
    let guids = |file: &Document| {
        butai_unity::claimed_guids(file.bytes())
            .iter()
            .map(|(guid, _)| guid.to_string())
            .collect::<Vec<_>>()
            .join(" and ")
    };
    if files.ours.format() == Format::Meta && guids(files.ours) != guids(files.theirs) {
        return Err(format!(
            "the metas have different GUIDs: ours {}, theirs {}",
            guids(files.ours),
            guids(files.theirs)
        ));
    }
    for (file, name) in files.zip(inputs::NAMES).all() {
        let repeat = file
            .objects()
            .find(|object| file.object(object.id()).is_some_and(|first| first.position() != object.position()));
        if let Some(repeat) = repeat {
            return Err(format!("{name}, line {}: two objects have the id &{}", repeat.line(), repeat.id()));
        }
    }
    Ok(())
}

fn whole_file(files: Versions<&[u8]>, cause: String, options: &Options<'_>) -> Merged {
    let kinds = files.map(|file| butai_unity::classify(file).err().map(|error| error.kind()));
    // What is not Unity's text in any version is not being damaged by being taken whole.
    let is_foreign = kinds.all().iter().all(|kind| kind.is_some() && *kind == kinds.base)
        && !files.all().iter().any(|file| file.is_empty());
    let agreed = files.agreed(PartialEq::eq).filter(|_| is_foreign && kinds.base != Some(ReadErrorKind::Conflict));
    let values = files.map(|file| Some(format!("{} bytes", file.len())));
    let is_opaque = |side| {
        matches!(kinds[side], Some(ReadErrorKind::Binary | ReadErrorKind::LfsPointer)) || files[side].contains(&0)
    };
    let is_opaque = Side::BOTH.into_iter().any(is_opaque);
    // A text could be merged by hand, so all of one side's work on it goes only if that very choice was made.
    let choices = if is_opaque { options.choices.clone() } else { options.choices.without_rest() };
    let mut referee = Referee::new(&choices, Side::Ours);
    let side = agreed.unwrap_or_else(|| referee.ask(Conflict::new(ConflictKind::File, ObjectId(0), cause, values)));
    let bytes = match referee.open.is_empty() || is_opaque {
        true => files[side].to_vec(),
        false => {
            let theirs = adopted(files.theirs, files.theirs, files.ours);
            markers::between_texts(files.ours, &theirs, options.marker_size.max(7))
        }
    };
    Merged { bytes, conflicts: referee.open }
}
