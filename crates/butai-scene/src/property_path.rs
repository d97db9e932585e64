//! Paths to values inside an object, such as `m_Materials[0]` or `m_LocalPosition.x`.

use std::borrow::Cow;
use std::fmt;

/// One step of a [`PropertyPath`].
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Step {
    /// A key, and which of its repeats is meant, from 0. Old Unity files repeat keys.
    Key(String, usize),
    /// A position in a list, from 0.
    Index(usize),
}

/// An unambiguous path to a value. It prints as `a.b[2].c`, with `key#1` for the second of two equal keys.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct PropertyPath(Vec<Step>);

/// A tree of maps and lists in which paths can be followed.
pub trait Nested<'a>: Copy {
    /// What a map or list holds, in order.
    fn nested(self) -> impl Iterator<Item = Self>;

    /// The key under which this stands, or `None` for an item of a list.
    fn nested_key(self) -> Option<Cow<'a, str>>;
}

impl PropertyPath {
    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    /// Goes one step deeper.
    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    /// Takes the last step back.
    pub fn pop(&mut self) -> Option<Step> {
        self.0.pop()
    }

    /// The value at this path among `fields`.
    pub fn follow<'a, T: Nested<'a>>(&self, fields: impl Iterator<Item = T>) -> Option<T> {
        fn take<'a, T: Nested<'a>>(step: &Step, mut among: impl Iterator<Item = T>) -> Option<T> {
            match step {
                Step::Key(key, nth) => among.filter(|child| child.nested_key().as_deref() == Some(key)).nth(*nth),
                Step::Index(index) => among.nth(*index).filter(|child| child.nested_key().is_none()),
            }
        }
        let (first, rest) = self.0.split_first()?;
        rest.iter().try_fold(take(first, fields)?, |value, step| take(step, value.nested()))
    }

    /// Reads a typed path and finds its value among `fields`.
    ///
    /// Keys may hold dots and brackets themselves, so the text is matched against the keys that exist. A
    /// list item is `list[2]` or, as Unity writes it, `list.Array.data[2]`.
    pub fn locate<'a, T: Nested<'a>>(text: &str, fields: impl Iterator<Item = T>) -> Option<(Self, T)> {
        let mut steps = Vec::new();
        let value = locate_key(text, fields, &mut |step| steps.push(step()))?;
        steps.reverse();
        Some((Self(steps), value))
    }

    /// Like [`locate`](Self::locate), without building the path.
    pub fn lookup<'a, T: Nested<'a>>(text: &str, fields: impl Iterator<Item = T>) -> Option<T> {
        locate_key(text, fields, &mut |_| ())
    }

    /// Calls `visit` for every value among `fields` and below, parents first. It descends where `visit`
    /// returns true. The first argument builds the value's path, which costs nothing unless it is called.
    pub fn walk<'a, T: Nested<'a>>(
        fields: impl Iterator<Item = T> + Clone,
        mut visit: impl FnMut(&dyn Fn() -> PropertyPath, T) -> bool,
    ) {
        let top = |index| step_to(fields.clone(), index);
        let mut trail = Vec::new();
        for (index, field) in fields.clone().enumerate() {
            walk_below(&|| top(index), &mut trail, field, &mut visit);
        }
    }
}

fn step_to<'a, T: Nested<'a>>(siblings: impl Iterator<Item = T>, index: usize) -> Step {
    let mut keys: Vec<_> = siblings.take(index + 1).map(Nested::nested_key).collect();
    match keys.pop().flatten() {
        Some(key) => Step::Key(key.to_string(), keys.iter().filter(|other| other.as_ref() == Some(&key)).count()),
        None => Step::Index(index),
    }
}

/// `trail` holds each parent, the position taken in it, and the child there.
fn walk_below<'a, T: Nested<'a>>(
    first: &dyn Fn() -> Step,
    trail: &mut Vec<(T, usize, T)>,
    value: T,
    visit: &mut impl FnMut(&dyn Fn() -> PropertyPath, T) -> bool,
) {
    let step = |&(parent, index, child): &(T, usize, T)| match child.nested_key() {
        Some(_) => step_to(parent.nested(), index),
        None => Step::Index(index),
    };
    if visit(&|| PropertyPath(std::iter::once(first()).chain(trail.iter().map(step)).collect()), value) {
        for (index, child) in value.nested().enumerate() {
            trail.push((value, index, child));
            walk_below(first, trail, child, visit);
            trail.pop();
        }
    }
}

/// Receives the steps of a match, innermost first.
type Found<'f> = &'f mut dyn FnMut(&dyn Fn() -> Step);

fn locate_key<'a, T: Nested<'a>>(text: &str, among: impl Iterator<Item = T>, found: Found<'_>) -> Option<T> {
    // Only keys that start the text matter, and those differ in length.
    let mut seen: Vec<usize> = Vec::new();
    for child in among {
        let key = child.nested_key()?;
        let Some(rest) = text.strip_prefix(&*key) else { continue };
        let nth = seen.iter().filter(|&&length| length == key.len()).count();
        let rest = if nth == 0 { Some(rest) } else { rest.strip_prefix(&format!("#{nth}")) };
        if let Some(value) = rest.and_then(|rest| locate_rest(rest, child, found)) {
            found(&|| Step::Key(key.to_string(), nth));
            return Some(value);
        }
        seen.push(key.len());
    }
    None
}

fn locate_rest<'a, T: Nested<'a>>(text: &str, value: T, found: Found<'_>) -> Option<T> {
    if text.is_empty() {
        return Some(value);
    }
    if let Some(bracketed) = text.strip_prefix(".Array.data[").or_else(|| text.strip_prefix('[')) {
        let (index, rest) = bracketed.split_once(']')?;
        let index = index.parse().ok()?;
        let item = value.nested().nth(index).filter(|item| item.nested_key().is_none())?;
        let value = locate_rest(rest, item, found)?;
        found(&|| Step::Index(index));
        return Some(value);
    }
    locate_key(text.strip_prefix('.')?, value.nested(), found)
}

impl FromIterator<Step> for PropertyPath {
    fn from_iter<I: IntoIterator<Item = Step>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            match step {
                Step::Key(key, 0) => write!(f, "{dot}{key}")?,
                Step::Key(key, nth) => write!(f, "{dot}{key}#{nth}")?,
                Step::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
