//! From a client's raw arrays to indexed triangles, split by material, in the game's axes.

mod arrays;
mod normals;
mod tangents;
mod weld;

use std::ops::Range;
use std::sync::Arc;

pub use arrays::{Arrays, Shelf, check_range, floats, index};
use arrays::{Attribute, Topology, Word};
use butai_scene::Mesh;
use glam::{Mat3A, Vec3A};
use normals::smooth_normals;
use weld::Weld;

use crate::error::Refusal;
use crate::space::Axes;
use crate::wire::Geometry;

const MOST_SLOTS: u32 = 1 << 16;
const MOST_UV_SETS: usize = 8;
/// From here on, computing normals beside all the rest repays starting a thread.
const TRIANGLES_FOR_A_THREAD: usize = 20_000;

/// A mesh, and what spares its next deformation the welding.
pub struct Built {
    pub sent: Arc<Geometry>,
    pub mesh: Arc<Mesh>,
    pub points: usize,
    /// None if computing tangents has renumbered the vertices.
    weld: Option<Arc<Weld>>,
}

impl Built {
    /// `before` is what the same mesh was until now.
    pub fn new(sent: Geometry, before: Option<&Built>, shelf: &Shelf<'_>, axes: &Axes) -> Result<Self, Refusal> {
        let (tangent_uv_set, mut built) = (check_counts(&sent)?, Self::welded(sent, before, shelf, axes)?);
        if let Some(set) = tangent_uv_set {
            built.add_tangents(set);
        }
        Ok(built)
    }

    /// A mesh, and the point that each of its vertices comes from.
    pub fn with_sources(sent: Geometry, shelf: &Shelf<'_>, axes: &Axes) -> Result<(Self, Vec<usize>), Refusal> {
        let (tangent_uv_set, mut built) = (check_counts(&sent)?, Self::welded(sent, None, shelf, axes)?);
        let corners = shelf.words("corners", &built.sent.corners, 1)?;
        let points = built.weld.as_ref().map_or_else(Vec::new, |weld| weld.gather(|corner| index(corners[corner])));
        let split = tangent_uv_set.map(|set| built.add_tangents(set).into_iter().map(|at| points[at]).collect());
        Ok((built, split.unwrap_or(points)))
    }

    fn add_tangents(&mut self, uv_set: usize) -> Vec<usize> {
        self.weld = None;
        tangents::add(Arc::make_mut(&mut self.mesh), uv_set)
    }

    fn welded(sent: Geometry, before: Option<&Built>, shelf: &Shelf<'_>, axes: &Axes) -> Result<Self, Refusal> {
        let positions = shelf.floats::<3>("positions", &sent.positions)?;
        let before = before.filter(|it| it.points == positions.len() && is_deformation(&it.sent, &sent));
        let topology = Topology::read(&sent, positions.len(), shelf, before.is_some())?;
        let normals = sent.normals.as_ref().map(|it| Attribute::<3>::read("normals", it, &topology, shelf));
        let tangents = sent.tangents.as_ref().map(|it| Attribute::<4>::read("tangents", it, &topology, shelf));
        let (normals, tangents) = (normals.transpose()?, tangents.transpose()?);

        let directions = Mat3A::from(axes.directions.as_mat3());
        let points = directions * axes.factor as f32;
        let point = |corner: usize| index(topology.corners[corner]);
        let unit = |normal: Vec3A| (directions * normal).normalize_or(Vec3A::Y).to_array();
        let (low, high) = (Vec3A::splat(f32::MIN), Vec3A::splat(f32::MAX));
        let placed = |corner| (points * Vec3A::from(floats(&positions[point(corner)]))).clamp(low, high).to_array();

        let lay_out_and_place = || {
            let kept = before.and_then(|it| Some((it.weld.clone()?, &it.mesh)));
            let (weld, mut mesh) = match kept.filter(|(weld, _)| fits(weld, &normals) && fits(weld, &tangents)) {
                Some((weld, old)) => {
                    let mut mesh = Mesh::default();
                    (mesh.uv_sets, mesh.colors) = (old.uv_sets.clone(), old.colors.clone());
                    (mesh.indices, mesh.parts) = (old.indices.clone(), old.parts.clone());
                    (weld, mesh)
                }
                None => {
                    let points = topology.corners.iter().map(|&it| u32::from_le_bytes(it)).collect();
                    let mut weld = Weld::new(points, positions.len());
                    split(&mut weld, &normals);
                    split(&mut weld, &tangents);
                    let mesh = lay_out(&sent, &topology, &mut weld, shelf, axes.mirrors())?;
                    (Arc::new(weld), mesh)
                }
            };

            mesh.positions = weld.gather(placed);
            Ok::<_, Refusal>((weld, mesh))
        };
        let smooth = || if normals.is_none() { smooth_normals(&positions, &topology) } else { Vec::new() };
        let is_large = normals.is_none() && topology.triangles.len() > TRIANGLES_FOR_A_THREAD;
        let (laid_out, smooth) = std::thread::scope(|scope| {
            let thread = is_large.then(|| std::thread::Builder::new().spawn_scoped(scope, smooth).ok()).flatten();
            (lay_out_and_place(), thread.and_then(|it| it.join().ok()).unwrap_or_else(smooth))
        });
        let (weld, mut mesh) = laid_out?;
        mesh.normals = match normals.as_ref().map(Attribute::getter) {
            Some(normal) => weld.gather(|corner| unit(normal(corner).into())),
            None => weld.gather(|corner| unit(smooth[point(corner)])),
        };
        if let Some(tangent) = tangents.as_ref().map(Attribute::getter) {
            let convert = |([x, y, z, sign], &normal): ([f32; 4], _)| {
                let sign = if axes.mirrors() { -sign } else { sign };
                tangents::mend((directions * Vec3A::new(x, y, z)).extend(sign).into(), normal)
            };
            mesh.tangents = weld.gather(tangent).into_iter().zip(&mesh.normals).map(convert).collect();
        }
        Ok(Self { points: positions.len(), sent: Arc::new(sent), mesh: Arc::new(mesh), weld: Some(weld) })
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> u64 {
        let weld = self.weld.as_ref().map_or(0, |it| 4 * (it.vertices.len() + it.firsts.len()));
        (self.mesh.size() + 8 * self.mesh.parts.len() + weld) as u64
    }
}

/// Returns the set of coordinates for which tangents are to be computed.
fn check_counts(sent: &Geometry) -> Result<Option<usize>, Refusal> {
    let (sets, wanted) = (sent.uv_sets.len(), sent.tangent_uv_set.filter(|_| sent.tangents.is_none()));
    if sent.slots.is_some_and(|it| !(1..=MOST_SLOTS).contains(&it)) {
        Err(Refusal::invalid(format!("`slots` must be from 1 to {MOST_SLOTS}")))
    } else if sets > MOST_UV_SETS {
        Err(Refusal::too_large(format!("it has {sets} UV sets, and the most is {MOST_UV_SETS}")))
    } else if let Some(set) = wanted.filter(|&it| it >= sets) {
        Err(Refusal::invalid(format!("`tangent_uv_set` is {set}, but there are {sets} UV sets")))
    } else {
        Ok(wanted)
    }
}

/// Whether only positions, normals and tangents differ.
fn is_deformation(old: &Geometry, new: &Geometry) -> bool {
    let (positions, normals, tangents) = (old.positions.clone(), old.normals.clone(), old.tangents.clone());
    *old == Geometry { positions, normals, tangents, ..new.clone() }
}

fn fits<const N: usize>(weld: &Weld, attribute: &Option<Attribute<'_, N>>) -> bool {
    attribute.as_ref().is_none_or(|it| !it.splits || weld.fits(it.getter()))
}

fn split<const N: usize>(weld: &mut Weld, attribute: &Option<Attribute<'_, N>>) {
    attribute.iter().filter(|it| it.splits).for_each(|it| weld.split(it.getter()));
}

/// Finishes the weld, and makes all that a deformation leaves alone.
fn lay_out(
    sent: &Geometry,
    on: &Topology<'_>,
    weld: &mut Weld,
    shelf: &Shelf<'_>,
    mirrors: bool,
) -> Result<Mesh, Refusal> {
    let colors = sent.colors.as_ref().map(|it| Attribute::<4>::read("colors", it, on, shelf)).transpose()?;
    let uv_set = |(at, it)| Attribute::<2>::read(&format!("uv_sets[{at}]"), it, on, shelf);
    let uv_sets: Vec<_> = sent.uv_sets.iter().enumerate().map(uv_set).collect::<Result<_, _>>()?;
    split(weld, &colors);
    uv_sets.iter().filter(|it| it.splits).for_each(|it| weld.split(it.getter()));
    weld.finish();

    let mut mesh = Mesh::default();
    mesh.colors = colors.map_or_else(Vec::new, |it| weld.gather(it.getter()));
    mesh.uv_sets = uv_sets.iter().map(|it| weld.gather(it.getter())).collect();

    let slots = sent.slots.unwrap_or(1) as usize;
    let face_slots = sent.face_slots.as_ref().map(|it| shelf.words("face_slots", it, 1)).transpose()?;
    if let Some(face_slots) = face_slots {
        on.check_faces("face_slots", face_slots.len())?;
        check_range("face_slots", face_slots, slots, "slots", false)?;
    }
    let vertex = |corner: Word| weld.vertices[index(corner)];
    let triangles = on.triangles.iter().map(|&[a, b, c]| match mirrors {
        true => [vertex(a), vertex(c), vertex(b)],
        false => [vertex(a), vertex(b), vertex(c)],
    });
    let mut counts = vec![0; slots];
    let Some(face_slots) = face_slots.filter(|_| slots > 1) else {
        counts[0] = on.triangles.len() as u32;
        (mesh.indices, mesh.parts) = (triangles.collect::<Vec<_>>().into_flattened(), parts(&counts));
        return Ok(mesh);
    };
    let slot = |triangle: usize| index(face_slots[on.face(triangle)]);
    (0..on.triangles.len()).for_each(|triangle| counts[slot(triangle)] += 1);
    mesh.parts = parts(&counts);
    let mut next: Vec<_> = mesh.parts.iter().map(|it| it.start as usize / 3).collect();
    let mut sorted = vec![[0; 3]; on.triangles.len()];
    for (at, triangle) in triangles.enumerate() {
        let next = &mut next[slot(at)];
        sorted[*next] = triangle;
        *next += 1;
    }
    mesh.indices = sorted.into_flattened();
    Ok(mesh)
}

/// The ranges of indices for these numbers of triangles.
fn parts(counts: &[u32]) -> Vec<Range<u32>> {
    counts.iter().scan(0, |start, count| Some(std::mem::replace(start, *start + 3 * count)..*start)).collect()
}
