//! The data that the shaders read, laid out as they declare it. The fields are explained there.

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

type Row = [f32; 4];

/// The most lights in one picture.
pub(crate) const MOST_LIGHTS: usize = 128;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LightData {
    pub position: Row,
    pub direction: Row,
    pub color: Row,
    pub cone: Row,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameData {
    pub clip: [Row; 4],
    pub shadow_clip: [Row; 4],
    pub starts: [Row; 3],
    pub steps: [Row; 3],
    pub eye: Row,
    pub ahead: Row,
    pub up: [f32; 3],
    pub exposure: f32,
    pub ambient: [Row; 3],
    pub reflected: [Row; 3],
    pub background: [Row; 3],
    pub fog_color: Row,
    pub fog: Row,
    pub shadow: Row,
    pub grid: [Row; 2],
    pub bloom: f32,
    pub outline: f32,
    pub fxaa: f32,
    pub samples: f32,
    pub light_count: u32,
    pub is_inverse_square: u32,
    pub unused: [u32; 2],
    pub lights: [LightData; MOST_LIGHTS],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Placement {
    rows: [Row; 3],
    tint: Row,
    rect: Row,
}

impl Placement {
    pub fn new(world: &Mat4, tint: Row, rect: Row) -> Self {
        Self { rows: [0, 1, 2].map(|at| world.row(at).into()), tint, rect }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct MaterialData {
    pub color: Row,
    pub emission: Row,
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub cutoff: f32,
    pub covers: f32,
    pub vertex_colors: f32,
    pub surface_layout: f32,
    pub blending: f32,
    /// The base, normal, emission and surface maps.
    pub maps: [[Row; 2]; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub tangent: Row,
    pub uvs: [[f32; 2]; 2],
    pub color: [u8; 4],
}
