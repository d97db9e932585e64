//! All that one picture draws, in order.

use std::ops::Range;
use std::sync::Arc;

use super::pipelines::Variant;
use super::{FrameData, Gpu, GpuMaterial, GpuMesh, Pass, Placement};

/// What one draw call can show many times.
#[derive(Clone)]
pub(crate) struct Shape {
    pub mesh: Arc<GpuMesh>,
    pub indices: Range<u32>,
    pub material: Arc<GpuMaterial>,
}

impl Shape {
    /// Equal for the same shape. In its order, the costliest changes of state are the rarest.
    pub fn key(&self) -> impl Ord + use<> {
        let addresses = [Arc::as_ptr(&self.material) as usize, Arc::as_ptr(&self.mesh) as usize];
        (self.material.queue, self.material.style, addresses, self.indices.start, self.indices.end)
    }
}

/// One use of a shape.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a> {
    pub shape: &'a Shape,
    /// The number of its placement.
    pub slot: u32,
    /// The position of its node.
    pub node: u32,
    pub is_mirrored: bool,
    /// Whether its placement leads to the screen, and not to the world.
    pub is_on_screen: bool,
}

pub(crate) struct Batch {
    shape: Shape,
    variant: Variant,
    entries: Range<u32>,
}

pub(crate) struct Plan {
    pub frame: Box<FrameData>,
    /// Whether the view mirrors.
    pub is_mirrored: bool,
    /// The placements of particles and markers, which follow the lasting ones.
    pub fleeting: Vec<Placement>,
    /// A slot and a tag for each object of each batch.
    pub entries: Vec<[u32; 2]>,
    pub casters: Vec<Batch>,
    pub solid: Vec<Batch>,
    pub blended: Vec<Batch>,
    pub marked: Vec<Batch>,
    /// The side of the shadow map, in pixels.
    pub shadow_side: u32,
    pub has_grid: bool,
}

impl Plan {
    pub fn new(is_mirrored: bool, fleeting: Vec<Placement>) -> Self {
        Self {
            frame: bytemuck::zeroed_box(),
            is_mirrored,
            fleeting,
            entries: Vec::new(),
            casters: Vec::new(),
            solid: Vec::new(),
            blended: Vec::new(),
            marked: Vec::new(),
            shadow_side: 1,
            has_grid: false,
        }
    }

    /// Joins neighbours that are alike. Each item comes with its tag.
    pub fn batches<'a>(&mut self, pass: Pass, items: impl IntoIterator<Item = (Item<'a>, u32)>) -> Vec<Batch> {
        let mut batches = Vec::<Batch>::new();
        for (Item { shape, slot, is_mirrored, is_on_screen, .. }, tag) in items {
            let variant = Variant::new(pass, shape.material.style, is_mirrored != self.is_mirrored, is_on_screen);
            let at = self.entries.len() as u32;
            self.entries.push([slot, tag]);
            match batches.last_mut().filter(|last| last.variant == variant && last.shape.key() == shape.key()) {
                Some(last) => last.entries.end += 1,
                None => batches.push(Batch { shape: shape.clone(), variant, entries: at..at + 1 }),
            }
        }
        batches
    }
}

pub(super) fn record(gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, batches: &[Batch]) {
    let mut last: Option<&Batch> = None;
    for batch @ Batch { shape, variant, entries } in batches {
        if last.is_none_or(|last| last.variant != *variant) {
            pass.set_pipeline(&gpu.pipelines.surface(*variant));
        }
        if last.is_none_or(|last| !Arc::ptr_eq(&last.shape.material, &shape.material)) {
            pass.set_bind_group(1, &shape.material.group, &[]);
        }
        if last.is_none_or(|last| !Arc::ptr_eq(&last.shape.mesh, &shape.mesh)) {
            pass.set_vertex_buffer(0, shape.mesh.vertices.slice(..));
            pass.set_index_buffer(shape.mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
        }
        pass.draw_indexed(shape.indices.clone(), 0, entries.clone());
        last = Some(batch);
    }
}
