//! Where each piece of a scene is, in one buffer of which only the changed rows are sent again.

use bytemuck::{Zeroable, bytes_of, cast_slice};

use super::{Gpu, Placement};

const ROW: usize = size_of::<Placement>();
/// Changed rows that are this close go in one copy.
const GAP: u32 = 8;

#[derive(Default)]
pub(crate) struct Placements {
    /// Each row, and whether it is listed in `changed`.
    rows: Vec<Placement>,
    is_listed: Vec<bool>,
    changed: Vec<u32>,
    buffer: Option<wgpu::Buffer>,
}

impl Placements {
    pub fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    pub fn set(&mut self, slot: u32, placement: Placement) {
        let at = slot as usize;
        if self.rows.get(at).is_some_and(|old| bytes_of(old) == bytes_of(&placement)) {
            return;
        }
        if at >= self.rows.len() {
            self.rows.resize(at + 1, Placement::zeroed());
            self.is_listed.resize(at + 1, false);
        }
        self.rows[at] = placement;
        if !std::mem::replace(&mut self.is_listed[at], true) {
            self.changed.push(slot);
        }
    }

    /// The buffer, up to date, and with `fleeting` rows after the lasting ones.
    pub(super) fn send(&mut self, gpu: &Gpu, fleeting: &[Placement]) -> &wgpu::Buffer {
        let needed = (self.rows.len() + fleeting.len()).max(1) * ROW;
        if self.buffer.as_ref().is_none_or(|buffer| buffer.size() < needed as u64) {
            let most = gpu.limits.max_storage_buffer_binding_size as usize / ROW * ROW;
            let roomy = ((needed / ROW * 3 / 2 + 256) * ROW).min(most).max(needed);
            self.buffer = Some(gpu.buffer(roomy, wgpu::BufferUsages::STORAGE));
            self.changed = (0..self.len()).collect();
        }
        let buffer = self.buffer.as_ref().expect("it has just been made");
        self.changed.sort_unstable();
        for run in self.changed.chunk_by(|a, b| b - a <= GAP) {
            let rows = run[0] as usize..run[run.len() - 1] as usize + 1;
            gpu.queue.write_buffer(buffer, (rows.start * ROW) as u64, cast_slice(&self.rows[rows.clone()]));
            gpu.count(rows.len() * ROW);
            self.is_listed[rows].fill(false);
        }
        self.changed.clear();
        if !fleeting.is_empty() {
            gpu.queue.write_buffer(buffer, (self.rows.len() * ROW) as u64, cast_slice(fleeting));
        }
        buffer
    }
}
