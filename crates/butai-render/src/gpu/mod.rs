//! The device, and all that lives on it.
//!
//! Meshes, textures and materials are shared through [`pool`]s, and freed with their last user. A [`Canvas`] holds the
//! textures that one stage draws to, and runs the passes of a [`Plan`].

mod canvas;
mod material;
mod mesh;
mod pipelines;
mod placements;
mod plan;
mod pool;
mod readback;
mod targets;
mod texture;
mod uniforms;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub(crate) use canvas::Canvas;
pub(crate) use material::{Blending, DistanceField, Finish, GpuMaterial};
pub(crate) use mesh::GpuMesh;
pub(crate) use pipelines::Pass;
use pipelines::Pipelines;
pub(crate) use placements::Placements;
pub(crate) use plan::{Item, Plan, Shape};
use pool::Pool;
pub(crate) use uniforms::{FrameData, LightData, MOST_LIGHTS, Placement};
use wgpu::util::DeviceExt;

use crate::Error;

/// A graphics device, with the pipelines, meshes and textures that its [`Stage`](crate::Stage)s share. Clones share
/// them too, also between threads.
#[derive(Clone)]
pub struct Renderer(pub(crate) Arc<Gpu>);

pub(crate) struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    limits: wgpu::Limits,
    pipelines: Pipelines,
    /// By the address of what they were made of, which they keep alive.
    meshes: Pool<usize, GpuMesh>,
    textures: Pool<(usize, texture::Role), texture::GpuTexture>,
    materials: Pool<material::Key, GpuMaterial>,
    uploaded: AtomicU64,
}

impl Renderer {
    /// Opens a device of its own, with no window. wgpu's variables, such as `WGPU_BACKEND`, choose among adapters.
    pub fn headless() -> Result<Self, Error> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        // Another crate can switch OpenGL on. Merely looking for it is slow, and its clean-up can race with the exit.
        (settings.backends, settings.flags) = (wgpu::Backends::PRIMARY, wgpu::InstanceFlags::empty());
        let instance = wgpu::Instance::new(settings.with_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let wanted = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&wanted));
        let adapter = adapter.map_err(|error| Error::NoAdapter(error.to_string()))?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&wanted)).map_err(Error::device)?;
        // By default wgpu panics. What failed to be made fails the next picture, which reports it.
        device.on_uncaptured_error(Arc::new(drop));
        Self::checked(&device.clone(), || Ok(Self::new(device, queue)))
    }

    /// Draws with a device that is open already, such as a window's. wgpu's default limits are enough.
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self(Arc::new(Gpu {
            pipelines: Pipelines::new(&device),
            limits: device.limits(),
            meshes: Pool::default(),
            textures: Pool::default(),
            materials: Pool::default(),
            uploaded: AtomicU64::new(0),
            device,
            queue,
        }))
    }

    /// How many bytes of meshes, textures, materials and objects' places have been sent to the device. What each
    /// picture needs anew is not counted: its view, lights, particles and order of drawing.
    pub fn uploaded_bytes(&self) -> u64 {
        self.0.uploaded.load(Ordering::Relaxed)
    }

    /// Turns what the device reports during `work` into an error.
    fn checked<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
        let outcome = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        errors.first().map_or(outcome, |error| Err(Error::device(error)))
    }
}

impl Gpu {
    fn count(&self, bytes: usize) {
        self.uploaded.fetch_add(bytes as u64, Ordering::Relaxed);
    }

    fn filled(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.count(contents.len());
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    fn buffer(&self, size: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (size, usage) = (size as u64, usage | wgpu::BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn image(
        &self,
        [width, height]: [u32; 2],
        mip_level_count: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        })
    }

    fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        let entries: Vec<_> = entries.collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("uploaded_bytes", &self.uploaded_bytes()).finish_non_exhaustive()
    }
}
