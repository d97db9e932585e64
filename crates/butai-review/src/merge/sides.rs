//! The three versions of anything.

use std::ops::Index;

/// One of the two versions that are merged.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Side {
    /// The version that is being merged into.
    Ours,
    /// The version that is being merged in.
    Theirs,
}

impl Side {
    pub(super) const BOTH: [Side; 2] = [Side::Ours, Side::Theirs];

    pub(crate) fn other(self) -> Side {
        if self == Side::Ours { Side::Theirs } else { Side::Ours }
    }
}

/// Something as it was in the common ancestor, and as each side has it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Versions<T> {
    /// The common ancestor's.
    pub base: T,
    /// Ours.
    pub ours: T,
    /// Theirs.
    pub theirs: T,
}

impl<T> Versions<T> {
    /// Applies `change` to each.
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Versions<U> {
        Versions { base: change(self.base), ours: change(self.ours), theirs: change(self.theirs) }
    }

    /// Borrows each.
    pub fn as_ref(&self) -> Versions<&T> {
        Versions { base: &self.base, ours: &self.ours, theirs: &self.theirs }
    }

    pub(super) fn as_mut(&mut self) -> Versions<&mut T> {
        Versions { base: &mut self.base, ours: &mut self.ours, theirs: &mut self.theirs }
    }

    pub(super) fn zip<U>(self, other: Versions<U>) -> Versions<(T, U)> {
        Versions { base: (self.base, other.base), ours: (self.ours, other.ours), theirs: (self.theirs, other.theirs) }
    }

    pub(super) fn all(self) -> [T; 3] {
        [self.base, self.ours, self.theirs]
    }

    /// The side to take if at most one has changed, or both alike, as `same` sees it.
    pub(super) fn agreed(&self, same: impl Fn(&T, &T) -> bool) -> Option<Side> {
        if same(&self.ours, &self.theirs) {
            Some(Side::Ours)
        } else if same(&self.ours, &self.base) {
            Some(Side::Theirs)
        } else {
            same(&self.theirs, &self.base).then_some(Side::Ours)
        }
    }
}

impl Versions<usize> {
    /// Where each version stands in [`all`](Self::all), for comparing many rows at once.
    pub(super) const POSITIONS: Self = Self { base: 0, ours: 1, theirs: 2 };
}

impl<T> Versions<Option<T>> {
    /// `base`, with `value` on one side and nothing on the other.
    pub(super) fn one_sided(base: Option<T>, side: Side, value: T) -> Self {
        let (ours, theirs) = if side == Side::Ours { (Some(value), None) } else { (None, Some(value)) };
        Self { base, ours, theirs }
    }
}

impl<T, E> Versions<Result<T, E>> {
    /// All three, or the first failure.
    pub fn transpose(self) -> Result<Versions<T>, E> {
        Ok(Versions { base: self.base?, ours: self.ours?, theirs: self.theirs? })
    }
}

impl<T> Index<Side> for Versions<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Ours { &self.ours } else { &self.theirs }
    }
}

/// Compares two values that may be absent.
pub(super) fn both<T: Copy>(same: impl Fn(T, T) -> bool) -> impl Fn(&Option<T>, &Option<T>) -> bool {
    move |a, b| a.zip(*b).map_or(a.is_none() && b.is_none(), |(a, b)| same(a, b))
}
