//! Applying the overrides of one object.

use std::sync::Arc;

use butai_scene::{Object, Properties, PropertiesBuilder, Reference};
use foldhash::HashMap;

use super::draft::{At, Body, Draft};
use super::{SkipReason, hex_array, managed, pack};
use crate::{FileRef, Limits, Override, ReadError};

#[derive(Clone, Copy, PartialEq)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
    Size,
}

enum Failure {
    Skip(SkipReason),
    Refuse(ReadError),
}

impl From<SkipReason> for Failure {
    fn from(reason: SkipReason) -> Self {
        Self::Skip(reason)
    }
}

/// What is left to do after walking a path as far as one value's tree goes.
enum Next<'s, 'a> {
    Done,
    /// The path runs on inside this managed object.
    Inside(i64, &'s [Step<'a>]),
}

/// Applies overrides to the objects of one file.
pub(super) struct Overrider<'r> {
    file: Arc<str>,
    builder: PropertiesBuilder,
    lower: &'r dyn Fn(FileRef) -> Reference,
    limits: Limits,
    /// The values that growing arrays have made, since a size costs the file only a few digits.
    grown: usize,
}

/// One override on its way into an object.
struct Change<'c, 'a> {
    written: &'a Override,
    reference: Reference,
    is_version_1: bool,
    /// The managed object that the value names or declares, if it does.
    names: Option<i64>,
    /// The element width of each hex array met, by its path, since resizing blurs it.
    widths: &'c mut HashMap<&'a str, usize>,
}

impl<'r> Overrider<'r> {
    pub fn new(file: Arc<str>, limits: Limits, lower: &'r dyn Fn(FileRef) -> Reference) -> Self {
        Self { builder: PropertiesBuilder::new(file.clone()), file, lower, limits, grown: 0 }
    }

    /// The object's properties after `changes`, which go in order so that the last wins.
    pub fn apply(
        &mut self,
        object: &Object,
        changes: &[&Override],
        mut skip: impl FnMut(&Override, SkipReason),
    ) -> Result<Properties, ReadError> {
        let mut root = Draft::set(0, Body::Map(Vec::new()));
        let mut widths = HashMap::default();
        let mut early = Vec::new();
        for (index, change) in changes.iter().enumerate() {
            match self.one(&mut root, object, change, changes.get(index + 1).copied(), &mut widths) {
                Ok(()) => {}
                Err(Failure::Skip(reason)) => early.push((index, reason)),
                Err(Failure::Refuse(error)) => return Err(error),
            }
        }
        // An element or field is sometimes written before the size or type that makes room for it.
        let mut last: HashMap<&str, usize> = HashMap::default();
        if !early.is_empty() {
            last.extend(changes.iter().enumerate().map(|(index, change)| (change.path(), index)));
        }
        for (index, reason) in early {
            let change = changes[index];
            if last.get(change.path()) != Some(&index)
                || self.one(&mut root, object, change, None, &mut widths).is_err()
            {
                skip(change, reason);
            }
        }
        Ok(object.properties().with_fields(&root.pack(&mut self.builder, &self.file)))
    }

    fn one<'a>(
        &mut self,
        root: &mut Draft<'a>,
        object: &'a Object,
        written: &'a Override,
        following: Option<&Override>,
        widths: &mut HashMap<&'a str, usize>,
    ) -> Result<(), Failure> {
        let (steps, line) = (steps(written.path()), written.value_line);
        let Some(&Step::Key(first)) = steps.first() else { return Err(SkipReason::OtherShape.into()) };
        if steps.len() > self.limits.value_depth {
            let (what, most) = ("a property path nests too deeply", self.limits.value_depth);
            return Err(Failure::Refuse(ReadError::limit(Some(written.line), "value-depth", what, most)));
        }
        if pack::is_link(object.object_type().class(), first) {
            return Err(SkipReason::OtherShape.into());
        }
        let is_scripted = object.object_type().class() == "MonoBehaviour";
        for key in std::iter::once(first).chain(is_scripted.then_some(managed::TABLE)) {
            if let (None, Some(field)) = (root.get(key), object.properties().field(key)) {
                *root.entry(key.into(), line)? = Draft::packed(field);
            }
        }

        let rid = first.strip_prefix("managedReferences[").and_then(|rest| rest.strip_suffix(']')?.parse().ok());
        let mut next = match (rid, &steps[1..]) {
            (Some(rid), []) => return Ok(managed::declare(root, rid, written.value(), line)?),
            (Some(rid), rest) => Some((Some(rid), rest)),
            (None, _) => Some((None, &steps[..])),
        };
        // Without a declared object to name, a type followed by fields of the same path declares one.
        let goes_on =
            following.and_then(|it| it.path().strip_prefix(written.path())).is_some_and(|it| it.starts_with('.'));
        let names = match written.value().parse() {
            Ok(rid) => managed::find(root, rid).map(|_| rid),
            Err(_) if goes_on && written.value().contains(' ') => Some(self.declare(root, written)?),
            Err(_) => None,
        };
        let (reference, is_version_1) = ((self.lower)(written.reference), managed::is_version_1(root));
        let mut change = Change { written, reference, is_version_1, names, widths };
        while let Some((rid, steps)) = next {
            let start = match rid {
                Some(rid) => managed::find(root, rid).ok_or(SkipReason::OtherShape)?.entry("data".into(), line)?,
                None => &mut *root,
            };
            next = match self.walk(start, steps, &mut change) {
                Ok(Next::Done) => None,
                Ok(Next::Inside(rid, [])) => return Ok(managed::declare(root, rid, written.value(), line)?),
                Ok(Next::Inside(rid, rest)) => Some((Some(rid), rest)),
                Err(failure) => return Err(failure),
            };
        }
        Ok(())
    }

    fn declare<'a>(&self, root: &mut Draft<'a>, written: &'a Override) -> Result<i64, SkipReason> {
        let rid = managed::unused_id(root, written.line);
        managed::declare(root, rid, written.value(), written.value_line).map(|()| rid)
    }

    fn walk<'s, 'a>(
        &mut self,
        mut value: &mut Draft<'a>,
        steps: &'s [Step<'a>],
        change: &mut Change<'_, 'a>,
    ) -> Result<Next<'s, 'a>, Failure> {
        let line = change.written.value_line;
        for (depth, &step) in steps.iter().enumerate() {
            value = match step {
                Step::Key(key) => {
                    // The start of a walk is never a reference itself, so each jump uses up a step.
                    let slot = managed::slot(value, change.is_version_1)
                        .filter(|_| depth > 0 && !["rid", "id"].contains(&key));
                    if let Some(rid) = slot.and_then(|id| id.as_text()?.parse().ok()) {
                        return Ok(Next::Inside(rid, &steps[depth..]));
                    }
                    // An array that the source lacks has no elements, and must not leave an empty field.
                    let is_element = |rest: &[Step<'_>]| rest.iter().any(|step| matches!(step, Step::Index(_)));
                    if value.get(key).is_none() && is_element(&steps[depth..]) {
                        return Err(SkipReason::PastTheEnd.into());
                    }
                    value.entry(key.into(), line)?
                }
                Step::Size => return self.resize(value, change).map(|()| Next::Done),
                Step::Index(index) if value.as_text().is_some() && depth + 1 == steps.len() => {
                    let (hex, width) = change.hex(value)?;
                    hex_array::set(hex, width, index, change.written.value())?;
                    value.at = At::Override(line);
                    return Ok(Next::Done);
                }
                Step::Index(index) => match value.open() {
                    Body::List(items) => items.get_mut(index).ok_or(SkipReason::PastTheEnd)?,
                    Body::Blank => return Err(SkipReason::PastTheEnd.into()),
                    _ => return Err(SkipReason::OtherShape.into()),
                },
            };
        }
        Ok(change.assign(value, matches!(steps.last(), Some(Step::Index(_))))?)
    }

    fn resize<'a>(&mut self, array: &mut Draft<'a>, change: &mut Change<'_, 'a>) -> Result<(), Failure> {
        let line = change.written.value_line;
        let length: usize = change.written.value().parse().map_err(|_| SkipReason::OtherShape)?;
        if matches!(array.open(), Body::Blank) {
            array.body = Body::List(Vec::new());
        }
        if let Body::List(items) = &mut array.body {
            let mut last =
                items.last().filter(|_| length > items.len()).cloned().unwrap_or(Draft::set(line, Body::Blank));
            self.grow(length.saturating_sub(items.len()).saturating_mul(last.restamp(line)), line)?;
            items.resize(length, last);
        } else {
            let (hex, width) = change.hex(array)?;
            self.grow(length.saturating_sub(hex.len() / width), line)?;
            hex_array::resize(hex, width, length);
        }
        array.at = At::Override(line);
        Ok(())
    }

    fn grow(&mut self, values: usize, line: u32) -> Result<(), Failure> {
        self.grown = self.grown.saturating_add(values);
        if self.grown > self.limits.nodes {
            let what = "overrides grow arrays by too many values";
            return Err(Failure::Refuse(ReadError::limit(Some(line), "nodes", what, self.limits.nodes)));
        }
        Ok(())
    }
}

impl<'a> Change<'_, 'a> {
    fn hex<'d>(&mut self, array: &'d mut Draft<'a>) -> Result<(&'d mut String, usize), SkipReason> {
        let Body::Text(hex) = array.open() else { return Err(SkipReason::OtherShape) };
        let path = self.written.path().rsplit_once(".Array.").map_or("", |(array, _)| array);
        let width = match self.widths.get(path) {
            Some(&width) if hex.is_ascii() => width,
            _ => hex_array::width(hex)?,
        };
        self.widths.insert(path, width);
        Ok((hex.to_mut(), width))
    }

    fn assign<'s>(&self, value: &mut Draft<'a>, is_element: bool) -> Result<Next<'s, 'a>, SkipReason> {
        let (text, line) = (self.written.value(), self.written.value_line);
        if let Some(id) = managed::slot(value, self.is_version_1) {
            let rid = match (self.names.or(text.parse().ok()), text) {
                (Some(rid), _) => rid,
                (None, "") => managed::NULL,
                (None, _) => {
                    return id
                        .as_text()
                        .and_then(|id| id.parse().ok())
                        .map(|rid| Next::Inside(rid, &[]))
                        .ok_or(SkipReason::OtherShape);
                }
            };
            *id = Draft::text(line, rid.to_string());
            return Ok(Next::Done);
        }
        *value = match (value.open(), self.reference, self.names) {
            (Body::Blank, Reference::Null, Some(rid)) if is_element || text.contains(' ') => {
                Draft::map(line, [(if self.is_version_1 { "id" } else { "rid" }, Draft::text(line, rid.to_string()))])
            }
            (Body::Text(_) | Body::Blank, Reference::Null, _) => Draft::text(line, text),
            (Body::Reference(_), Reference::Null, _) if !text.is_empty() => return Err(SkipReason::OtherShape),
            (Body::Reference(_) | Body::Blank, reference, _) => Draft::set(line, Body::Reference(reference)),
            _ => return Err(SkipReason::OtherShape),
        };
        Ok(Next::Done)
    }
}

fn steps(path: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    for name in path.split('.') {
        let index = || name.strip_prefix("data[")?.strip_suffix(']')?.parse().ok().map(Step::Index);
        match (steps.last_mut(), if name == "size" { Some(Step::Size) } else { index() }) {
            (Some(last @ Step::Key("Array")), Some(step)) => *last = step,
            _ => steps.push(Step::Key(name)),
        }
    }
    steps
}
