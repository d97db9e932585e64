//! The passes of a picture: shadows, objects, outlines, bloom, and the way from light to a screen's colours.

use std::sync::Arc;

use wgpu::{BindingResource, BufferUsages, TextureView};

use super::pipelines::{DEPTH, Filter, SCREEN, TAG};
use super::plan::record;
use super::targets::{Targets, begin, size_of_view};
use super::{FrameData, Gpu, Placements, Plan, Renderer};
use crate::{Error, Picture};

/// The buffers and textures with which one stage is drawn.
pub(crate) struct Canvas {
    gpu: Arc<Gpu>,
    frame: wgpu::Buffer,
    /// The buffer of a plan's entries, and what it holds.
    entries: (wgpu::Buffer, Vec<[u32; 2]>),
    targets: Option<Targets>,
    shadows: Option<TextureView>,
    output: Option<TextureView>,
}

impl Canvas {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            frame: gpu.buffer(size_of::<FrameData>(), BufferUsages::UNIFORM),
            entries: (gpu.buffer(1024, BufferUsages::VERTEX), Vec::new()),
            targets: None,
            shadows: None,
            output: None,
        }
    }

    /// The samples along a pixel's side. Supersampling is given up where it would take too much memory.
    pub fn samples(&self, size: [u32; 2], supersampling: bool) -> Result<u32, Error> {
        let most = self.gpu.limits.max_texture_dimension_2d.min(8192);
        match size.iter().all(|side| (1..=most).contains(side)) {
            true if supersampling && size[0].max(size[1]) * 2 <= most && size[0] * size[1] <= 1 << 22 => Ok(2),
            true => Ok(1),
            false => Err(Error::Size { size, most }),
        }
    }

    pub fn draw(&mut self, plan: &Plan, placements: &mut Placements, size: [u32; 2]) -> Result<&TextureView, Error> {
        let gpu = &*self.gpu.clone();
        Renderer::checked(&gpu.device, || {
            let group = self.send(plan, placements);
            let sampled = size.map(|side| side * plan.frame.samples as u32);
            self.targets.take_if(|it| size_of_view(&it.light) != sampled);
            let targets = self.targets.take().unwrap_or_else(|| Targets::new(gpu, sampled));
            let output = gpu.kept(&mut self.output, size, SCREEN);
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            self.draw_objects(&mut encoder, plan, &group, &targets);
            self.finish(&mut encoder, plan, &targets, &output);
            gpu.queue.submit([encoder.finish()]);
            self.targets = Some(targets);
            Ok(())
        })?;
        Ok(self.output.as_ref().expect("it has just been drawn"))
    }

    /// The tag of what is foremost, for a plan whose clip matrix keeps one pixel.
    pub fn pick(&mut self, plan: &Plan, placements: &mut Placements) -> Result<u32, Error> {
        let gpu = &*self.gpu.clone();
        Renderer::checked(&gpu.device, || {
            let group = self.send(plan, placements);
            let [tag, depth] = [TAG, DEPTH].map(|format| gpu.target([1, 1], format));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            let mut pass = self.ready(begin(&mut encoder, Some(&tag), false, Some((&depth, 0.0))), &group);
            [&plan.solid, &plan.blended].into_iter().for_each(|batches| record(gpu, &mut pass, batches));
            drop(pass);
            gpu.queue.submit([encoder.finish()]);
            Ok(bytemuck::pod_read_unaligned(&gpu.read(&tag)?))
        })
    }

    /// What was last drawn.
    pub fn picture(&self) -> Result<Picture, Error> {
        let output = self.output.as_ref().expect("a picture has been drawn");
        let pixels = Renderer::checked(&self.gpu.device, || self.gpu.read(output))?;
        Ok(Picture::from_premultiplied(size_of_view(output), pixels))
    }

    /// Its depth, from 0 at the near plane to 1.
    pub fn depth(&self) -> Result<Vec<f32>, Error> {
        let (targets, output) = self.targets.as_ref().zip(self.output.as_ref()).expect("a picture has been drawn");
        let bytes = Renderer::checked(&self.gpu.device, || self.gpu.read(&targets.depth))?;
        let [sampled, width] = [&targets.depth, output].map(|view| view.texture().width() as usize);
        let rows = bytes.as_chunks().0.chunks(sampled).step_by(sampled / width);
        Ok(rows.flat_map(|row| row.iter().step_by(sampled / width)).map(|&it| 1.0 - f32::from_ne_bytes(it)).collect())
    }

    fn send(&mut self, plan: &Plan, placements: &mut Placements) -> wgpu::BindGroup {
        let (gpu, (buffer, sent)) = (&self.gpu, &mut self.entries);
        gpu.queue.write_buffer(&self.frame, 0, bytemuck::bytes_of(&*plan.frame));
        if !sent.starts_with(&plan.entries) {
            let bytes: &[u8] = bytemuck::cast_slice(&plan.entries);
            if buffer.size() < bytes.len() as u64 {
                *buffer = gpu.buffer(bytes.len().next_power_of_two(), BufferUsages::VERTEX);
            }
            gpu.queue.write_buffer(buffer, 0, bytes);
            sent.clone_from(&plan.entries);
        }
        let placements = placements.send(gpu, &plan.fleeting);
        gpu.bind(&gpu.pipelines.frame, [self.frame.as_entire_binding(), placements.as_entire_binding()])
    }

    fn ready<'a>(&self, mut pass: wgpu::RenderPass<'a>, group: &wgpu::BindGroup) -> wgpu::RenderPass<'a> {
        pass.set_bind_group(0, group, &[]);
        pass.set_vertex_buffer(1, self.entries.0.slice(..));
        pass
    }

    fn draw_objects(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan, group: &wgpu::BindGroup, to: &Targets) {
        let shadows = self.gpu.kept(&mut self.shadows, [plan.shadow_side; 2], DEPTH);
        let gpu = &*self.gpu;
        record(gpu, &mut self.ready(begin(encoder, None, false, Some((&shadows, 1.0))), group), &plan.casters);
        if !plan.marked.is_empty() {
            record(gpu, &mut self.ready(begin(encoder, Some(&to.marks), false, None), group), &plan.marked);
        }
        let shadows = [BindingResource::TextureView(&shadows), BindingResource::Sampler(&gpu.pipelines.comparing)];
        let mut pass = self.ready(begin(encoder, Some(&to.light), false, Some((&to.depth, 0.0))), group);
        pass.set_bind_group(2, &gpu.bind(&gpu.pipelines.shadow, shadows), &[]);
        record(gpu, &mut pass, &plan.solid);
        if plan.has_grid {
            pass.set_pipeline(&gpu.pipelines.filter(Filter::Grid));
            pass.draw(0..3, 0..1);
        }
        record(gpu, &mut pass, &plan.blended);
    }

    fn finish(&self, encoder: &mut wgpu::CommandEncoder, plan: &Plan, targets: &Targets, output: &TextureView) {
        let (gpu, Targets { light, marks, halos, resolved, .. }) = (&*self.gpu, targets);
        let mut run = |filter, source: &TextureView, target: &TextureView| {
            let halo = if filter == Filter::Resolve { &halos[0] } else { source };
            let [source, halo, marks] = [source, halo, marks].map(BindingResource::TextureView);
            let sampler = BindingResource::Sampler(&gpu.pipelines.smoothing);
            let group = gpu.bind(&gpu.pipelines.screen, [self.frame.as_entire_binding(), source, halo, marks, sampler]);
            let mut pass = begin(encoder, Some(target), matches!(filter, Filter::Spread | Filter::Outline), None);
            pass.set_pipeline(&gpu.pipelines.filter(filter));
            pass.set_bind_group(0, &group, &[]);
            pass.draw(0..3, 0..1);
        };
        if plan.frame.bloom > 0.0 {
            run(Filter::Excess, light, &halos[0]);
            halos.windows(2).for_each(|pair| run(Filter::Shrink, &pair[0], &pair[1]));
            halos.windows(2).rev().for_each(|pair| run(Filter::Spread, &pair[1], &pair[0]));
        }
        let is_smoothed = plan.frame.fxaa > 0.0 || plan.frame.samples > 1.0;
        let rough = if is_smoothed { resolved } else { output };
        run(Filter::Resolve, light, rough);
        if !plan.marked.is_empty() {
            run(Filter::Outline, light, rough);
        }
        if is_smoothed {
            run(Filter::Finish, rough, output);
        }
    }
}
