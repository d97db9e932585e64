//! What lasts from picture to picture: shapes, each in a place.

use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::tree::Node;
use super::ui::OnCanvas;
use crate::bounds::Extent;
use crate::gpu::{GpuMesh, Item, Placement, Placements, Shape};
use crate::read::{Casting, Sorting};

/// One part of a mesh, or one sprite, slice, tile or letter.
#[derive(Clone)]
pub(super) struct Piece {
    pub shape: Shape,
    /// The position of its node.
    pub node: u32,
    /// From the shape to the node.
    pub local: Mat4,
    pub tint: [f32; 4],
    /// A sprite's part of its texture. It is zero for a mesh.
    pub rect: [f32; 4],
    pub casting: Casting,
    pub sorting: Sorting,
    /// The point in its node's space whose distance decides when it is blended.
    pub anchor: Vec3,
    /// Whether `local` and `anchor` are in the world instead, as for a skin on its bones.
    pub is_in_world: bool,
    pub canvas: Option<OnCanvas>,
}

impl Piece {
    /// One that shows all of its shape, untinted.
    pub fn new(shape: Shape, node: u32, local: Mat4, casting: Casting, sorting: Sorting) -> Self {
        let (anchor, tint, rect) = (local.transform_point3(shape.mesh.extent.centre()), [1.0; 4], [0.0; 4]);
        Self { shape, node, local, tint, rect, casting, sorting, anchor, is_in_world: false, canvas: None }
    }

    /// From the space of `local` to the world.
    pub fn outer(&self, node: &Node) -> Mat4 {
        if self.is_in_world { Mat4::IDENTITY } else { node.world }
    }
}

pub(super) struct Placed {
    pub piece: Piece,
    /// Its position among its node's pieces.
    pub sequence: u32,
    /// Its node's layer, or 0 while it is not shown.
    pub layer: u32,
    pub extent: Extent,
    is_mirrored: bool,
}

#[derive(Default)]
pub(super) struct Pieces {
    /// By slot, which is also the row of each one's placement.
    slots: Vec<Option<Placed>>,
    free: Vec<u32>,
    /// Every slot, with like shapes together. A picture is right in any order, but slower.
    order: Vec<u32>,
    is_unsorted: bool,
    pub placements: Placements,
}

impl Pieces {
    /// Gives a node these pieces, in its old slots as far as they go. They are not shown until they are placed.
    pub fn replace(&mut self, slots: &mut Vec<u32>, pieces: Vec<Piece>) {
        for slot in slots.drain(pieces.len().min(slots.len())..).rev() {
            self.slots[slot as usize] = None;
            self.free.push(slot);
        }
        for (at, piece) in pieces.into_iter().enumerate() {
            if at == slots.len() {
                slots.push(self.free.pop().unwrap_or_else(|| {
                    self.order.push(self.slots.len() as u32);
                    self.slots.push(None);
                    self.slots.len() as u32 - 1
                }));
            }
            let place = &mut self.slots[slots[at] as usize];
            // A mesh that deforms is replaced for all its users alike, who stay together.
            let is_like = |old: &Placed| Arc::ptr_eq(&old.piece.shape.material, &piece.shape.material);
            self.is_unsorted |= !place.as_ref().is_some_and(is_like);
            *place = Some(Placed { piece, sequence: at as u32, layer: 0, extent: Extent::EMPTY, is_mirrored: false });
        }
    }

    pub fn place(&mut self, slot: u32, node: &Node) {
        let Some(placed) = &mut self.slots[slot as usize] else { return };
        let (piece, world) = (&placed.piece, placed.piece.outer(node) * placed.piece.local);
        (placed.extent, placed.is_mirrored) = (piece.shape.mesh.extent.moved(&world), world.determinant() < 0.0);
        placed.layer = if node.is_shown && !placed.extent.is_empty() { node.layer } else { 0 };
        self.placements.set(slot, Placement::new(&world, piece.tint, piece.rect));
    }

    /// Makes the piece in a slot show its part of `mesh`, which `to_world` takes to the world.
    pub fn reshape(&mut self, slot: u32, mesh: &Arc<GpuMesh>, to_world: Mat4, node: &Node) {
        let Some(Placed { piece, .. }) = &mut self.slots[slot as usize] else { return };
        let part = piece.shape.mesh.parts.iter().position(|part| *part == piece.shape.indices);
        let Some(indices) = part.filter(|_| piece.rect[2] == 0.0).and_then(|part| mesh.parts.get(part)) else { return };
        let shape = Shape { mesh: mesh.clone(), indices: indices.clone(), material: piece.shape.material.clone() };
        *piece = Piece { is_in_world: true, ..Piece::new(shape, piece.node, to_world, piece.casting, piece.sorting) };
        self.place(slot, node);
    }

    pub fn sort(&mut self) {
        if std::mem::take(&mut self.is_unsorted) {
            // Ties go by node, so that surfaces in one plane look the same in every run.
            let key = |it: &Placed| (it.piece.shape.key(), it.is_mirrored, it.piece.node);
            self.order.sort_by_cached_key(|&slot| self.slots[slot as usize].as_ref().map(key));
        }
    }

    /// The piece in a slot, if it is shown on one of these layers.
    pub fn get(&self, slot: u32, layers: u32) -> Option<(&Placed, Item<'_>)> {
        let placed = self.slots[slot as usize].as_ref().filter(|it| it.layer & layers != 0)?;
        let Placed { piece: Piece { shape, node, .. }, is_mirrored, .. } = placed;
        Some((placed, Item { shape, slot, node: *node, is_mirrored: *is_mirrored, is_on_screen: false }))
    }

    pub fn shown(&self, layers: u32) -> impl Iterator<Item = (&Placed, Item<'_>)> + Clone {
        self.order.iter().filter_map(move |&slot| self.get(slot, layers))
    }
}
