//! The textures that passes draw to.

use wgpu::{TextureFormat, TextureUsages, TextureView};

use super::Gpu;
use super::pipelines::{DEPTH, LIGHT, SCREEN, TAG};

pub(super) struct Targets {
    pub light: TextureView,
    pub depth: TextureView,
    pub marks: TextureView,
    /// Each is half as wide as the one before.
    pub halos: Vec<TextureView>,
    pub resolved: TextureView,
}

impl Targets {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        // The widest halo is the same share of any picture.
        let halvings = 1..=(size[1] / 16).max(2).ilog2();
        Self {
            light: gpu.target(size, LIGHT),
            depth: gpu.target(size, DEPTH),
            marks: gpu.target(size, TAG),
            halos: halvings.map(|times| gpu.target(size.map(|side| (side >> times).max(1)), LIGHT)).collect(),
            resolved: gpu.target(size, SCREEN),
        }
    }
}

pub(super) fn size_of_view(view: &TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

impl Gpu {
    pub(super) fn target(&self, size: [u32; 2], format: TextureFormat) -> TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        self.image(size, 1, format, usage).create_view(&Default::default())
    }

    /// The target that is `kept`, unless it has another size.
    pub(super) fn kept(&self, kept: &mut Option<TextureView>, size: [u32; 2], format: TextureFormat) -> TextureView {
        kept.take_if(|view| size_of_view(view) != size);
        kept.get_or_insert_with(|| self.target(size, format)).clone()
    }
}

/// Begins a pass. Depth is cleared to the given value, and colour to nothing unless it `is_kept`.
pub(super) fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<&TextureView>,
    is_kept: bool,
    depth: Option<(&TextureView, f32)>,
) -> wgpu::RenderPass<'a> {
    let (store, clear) = (wgpu::StoreOp::Store, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
    let ops = wgpu::Operations { load: if is_kept { wgpu::LoadOp::Load } else { clear }, store };
    let color =
        color.map(|view| Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }));
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|(view, far)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
