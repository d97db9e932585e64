//! A mesh's arrays, checked so that no later step can index past one.

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use foldhash::HashMap;

use crate::error::Refusal;
use crate::wire::{self, Per};

/// Arrays by name.
pub type Arrays = HashMap<String, Arc<Vec<u8>>>;

/// Four bytes as they came, which need not be aligned.
pub type Word = [u8; 4];

/// The index that picks zeros, and the end of a chain.
pub const NONE: u32 = u32::MAX;

#[inline(always)]
pub fn index(word: Word) -> usize {
    u32::from_le_bytes(word) as usize
}

/// Finds arrays among those that have just come, and those held from earlier updates.
pub struct Shelf<'a> {
    pub arrays: [&'a Arrays; 2],
    /// Whether a number was not finite.
    pub has_mended: Cell<bool>,
}

impl<'a> Shelf<'a> {
    pub fn bytes(&self, field: &str, name: &str) -> Result<&'a Arc<Vec<u8>>, Refusal> {
        let found = self.arrays.into_iter().find_map(|it| it.get(name));
        found.ok_or_else(|| {
            Refusal::invalid(format!("`{field}` names the array `{name}`, which the engine does not hold"))
        })
    }

    /// An array in which `width` words make one item.
    pub fn words(&self, field: &str, name: &str, width: usize) -> Result<&'a [Word], Refusal> {
        let (bytes, item) = (self.bytes(field, name)?, 4 * width);
        if bytes.len() % item != 0 {
            return Err(Refusal::invalid(format!(
                "`{field}` has {} bytes, which is no multiple of {item}",
                bytes.len()
            )));
        }
        Ok(bytes.as_chunks().0)
    }

    pub fn floats<const N: usize>(&self, field: &str, name: &str) -> Result<Cow<'a, [[Word; N]]>, Refusal> {
        let words = self.words(field, name, N)?;
        let is_finite = |word: &Word| f32::from_le_bytes(*word).is_finite();
        let mut items = Cow::Borrowed(words.as_chunks().0);
        // Without an early way out, this is vectorised.
        if !words.iter().fold(true, |all, word| all & is_finite(word)) {
            self.has_mended.set(true);
            items.to_mut().as_flattened_mut().iter_mut().filter(|it| !is_finite(it)).for_each(|it| *it = [0; 4]);
        }
        Ok(items)
    }
}

/// Refuses an index of `count` or more. With `allows_none`, [`NONE`] passes too.
pub fn check_range(field: &str, words: &[Word], count: usize, things: &str, allows_none: bool) -> Result<(), Refusal> {
    let limit = u32::try_from(count).unwrap_or(NONE);
    let is_beyond = |&word: &Word| (u32::from_le_bytes(word) >= limit) & !(allows_none & (word == [0xff; 4]));
    if !words.iter().fold(false, |any, word| any | is_beyond(word)) {
        return Ok(());
    }
    let at = words.iter().position(is_beyond).unwrap_or(0);
    Err(Refusal::invalid(format!("number {at} of `{field}` is {}, but there are {count} {things}", index(words[at]))))
}

/// What attributes are laid over.
pub struct Topology<'a> {
    pub points: usize,
    /// The point of each corner.
    pub corners: &'a [Word],
    pub triangles: &'a [[Word; 3]],
    /// The face of each triangle.
    pub faces: Option<&'a [Word]>,
    /// The face of each corner, if an attribute needs that.
    corner_faces: Vec<Word>,
}

impl<'a> Topology<'a> {
    /// With `is_known`, these arrays have passed the checks before.
    pub fn read(sent: &wire::Geometry, points: usize, shelf: &Shelf<'a>, is_known: bool) -> Result<Self, Refusal> {
        let corners = shelf.words("corners", &sent.corners, 1)?;
        let triangles = shelf.words("triangles", &sent.triangles, 3)?;
        if !is_known {
            check_range("corners", corners, points, "points", false)?;
            check_range("triangles", triangles, corners.len(), "corners", false)?;
        }
        let triangles: &[[Word; 3]] = triangles.as_chunks().0;
        let faces = sent.triangle_faces.as_ref().map(|it| shelf.words("triangle_faces", it, 1)).transpose()?;
        faces.map_or(Ok(()), |it| check_count("triangle_faces", it.len(), triangles.len(), "triangles"))?;
        let mut topology = Self { points, corners, triangles, faces, corner_faces: Vec::new() };
        if sent.attributes().any(|it| it.per == Per::Face) {
            topology.find_corner_faces()?;
        }
        Ok(topology)
    }

    #[inline]
    pub fn face(&self, triangle: usize) -> usize {
        self.faces.map_or(triangle, |faces| index(faces[triangle]))
    }

    fn find_corner_faces(&mut self) -> Result<(), Refusal> {
        let mut faces = vec![NONE.to_le_bytes(); self.corners.len()];
        for (at, triangle) in self.triangles.iter().enumerate() {
            let face = (self.face(at) as u32).to_le_bytes();
            for corner in triangle.map(index) {
                if ![NONE.to_le_bytes(), face].contains(&std::mem::replace(&mut faces[corner], face)) {
                    let problem = format!("corner {corner} belongs to two faces, so no attribute can be per face");
                    return Err(Refusal::invalid(problem));
                }
            }
        }
        self.corner_faces = faces;
        Ok(())
    }

    /// Refuses a list of `count` items that does not reach every triangle's face. It may be longer, since a face
    /// need not have a triangle.
    pub fn check_faces(&self, field: &str, count: usize) -> Result<(), Refusal> {
        match self.faces {
            Some(faces) => check_range("triangle_faces", faces, count, &format!("faces in `{field}`"), false),
            None => check_count(field, count, self.triangles.len(), "faces"),
        }
    }
}

fn check_count(field: &str, given: usize, needed: usize, things: &str) -> Result<(), Refusal> {
    match given == needed {
        true => Ok(()),
        false => Err(Refusal::invalid(format!("`{field}` has {given} items, but there are {needed} {things}"))),
    }
}

/// A value of `N` numbers for each corner.
pub struct Attribute<'a, const N: usize> {
    values: Cow<'a, [[Word; N]]>,
    /// From a corner to its point or face, unless the attribute is per corner.
    items: Option<&'a [Word]>,
    indices: Option<&'a [Word]>,
    /// Whether corners of one point can differ.
    pub splits: bool,
}

impl<'a, const N: usize> Attribute<'a, N> {
    pub fn read(field: &str, sent: &wire::Attribute, on: &'a Topology<'_>, shelf: &Shelf<'a>) -> Result<Self, Refusal> {
        let values = shelf.floats(field, &sent.values)?;
        let indices_field = format!("{field}.indices");
        let indices = sent.indices.as_ref().map(|it| shelf.words(&indices_field, it, 1)).transpose()?;
        indices.map_or(Ok(()), |it| check_range(&indices_field, it, values.len(), "values", true))?;
        let (field, count) = indices.map_or((field, values.len()), |it| (&indices_field, it.len()));
        let items = match sent.per {
            Per::Point => check_count(field, count, on.points, "points").map(|()| Some(on.corners)),
            Per::Corner => check_count(field, count, on.corners.len(), "corners").map(|()| None),
            Per::Face => on.check_faces(field, count).map(|()| Some(on.corner_faces.as_slice())),
        }?;
        Ok(Self { values, items, indices, splits: sent.per != Per::Point })
    }

    /// The value of a corner. What has none, being in no triangle or indexed by [`NONE`], gives zeros.
    #[inline]
    pub fn getter(&self) -> impl Fn(usize) -> [f32; N] + Copy {
        let (values, items, indices) = (&*self.values, self.items, self.indices);
        move |corner| {
            let item = items.map_or(corner, |items| index(items[corner]));
            let at = indices.map_or(item, |indices| indices.get(item).map_or(usize::MAX, |&it| index(it)));
            values.get(at).map_or([0.0; N], floats)
        }
    }
}

#[inline(always)]
pub fn floats<const N: usize>(words: &[Word; N]) -> [f32; N] {
    let mut numbers = [0.0; N];
    numbers.iter_mut().zip(words).for_each(|(number, word)| *number = f32::from_le_bytes(*word));
    numbers
}
