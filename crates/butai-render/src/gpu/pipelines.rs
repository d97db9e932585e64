//! Pipelines, each made when it is first needed: a driver takes long to compile one.

use butai_formats::{Sampling, Wrap};
use foldhash::HashMap;
use parking_lot::Mutex;
use wgpu::{BindingType, BlendState, CompareFunction, TextureFormat, TextureSampleType};

use super::material::Style;
use super::uniforms::Vertex;

pub(super) const LIGHT: TextureFormat = TextureFormat::Rgba16Float;
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const TAG: TextureFormat = TextureFormat::R32Uint;
/// It holds sRGB, encoded by the shader, because FXAA and egui both want those values as they are.
pub(super) const SCREEN: TextureFormat = TextureFormat::Rgba8Unorm;

/// What objects are drawn for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    Color,
    Shadow,
    Pick,
    /// With no test of depth, so that what is hidden is outlined too.
    Mark,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pass: Pass,
    style: Style,
    is_clockwise: bool,
    is_on_screen: bool,
}

impl Variant {
    /// Leaves out what makes no difference in the pass.
    pub fn new(pass: Pass, mut style: Style, is_clockwise: bool, is_on_screen: bool) -> Self {
        style.ignores_depth |= is_on_screen;
        style.is_lit &= pass == Pass::Color;
        style.is_detailed &= pass == Pass::Color;
        style.is_textured &= pass == Pass::Color || style.is_blended || style.is_cutout;
        style.is_two_sided |= matches!(pass, Pass::Shadow | Pass::Mark);
        Self { pass, style, is_clockwise: is_clockwise && (style.is_lit || !style.is_two_sided), is_on_screen }
    }
}

/// The entry points of `screen.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Filter {
    Grid,
    Excess,
    Shrink,
    Spread,
    Resolve,
    Outline,
    Finish,
}

pub(super) struct Pipelines {
    device: wgpu::Device,
    surface_shader: wgpu::ShaderModule,
    screen_shader: wgpu::ShaderModule,
    pub frame: wgpu::BindGroupLayout,
    pub material: wgpu::BindGroupLayout,
    pub shadow: wgpu::BindGroupLayout,
    pub screen: wgpu::BindGroupLayout,
    pub comparing: wgpu::Sampler,
    pub smoothing: wgpu::Sampler,
    surfaces: Mutex<HashMap<Variant, wgpu::RenderPipeline>>,
    filters: Mutex<HashMap<Filter, wgpu::RenderPipeline>>,
    samplers: Mutex<HashMap<Sampling, wgpu::Sampler>>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = |own: &str| {
            let source = wgpu::ShaderSource::Wgsl([include_str!("frame.wgsl"), own].concat().into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        };
        let layout = |types: &[BindingType]| {
            let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(types).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let view_dimension = wgpu::TextureViewDimension::D2;
        let texture = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let (uniform, map) = (buffer(wgpu::BufferBindingType::Uniform), texture(TextureSampleType::default()));
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        Self {
            device: device.clone(),
            surface_shader: shader(include_str!("surface.wgsl")),
            screen_shader: shader(include_str!("screen.wgsl")),
            frame: layout(&[uniform, buffer(wgpu::BufferBindingType::Storage { read_only: true })]),
            material: layout(&[uniform, map, sampler, map, sampler, map, sampler, map, sampler]),
            shadow: layout(&[
                texture(TextureSampleType::Depth),
                BindingType::Sampler(wgpu::SamplerBindingType::Comparison),
            ]),
            screen: layout(&[uniform, map, map, texture(TextureSampleType::Uint), sampler]),
            smoothing: device.create_sampler(&linear),
            comparing: device
                .create_sampler(&wgpu::SamplerDescriptor { compare: Some(CompareFunction::LessEqual), ..linear }),
            surfaces: Mutex::default(),
            filters: Mutex::default(),
            samplers: Mutex::default(),
        }
    }

    pub fn sampler(&self, sampling: Sampling) -> wgpu::Sampler {
        let [address_mode_u, address_mode_v] = sampling.wrap.map(|wrap| match wrap {
            Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
            Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
            _ => wgpu::AddressMode::Repeat,
        });
        let settings = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter: if sampling.nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        };
        self.samplers.lock().entry(sampling).or_insert_with(|| self.device.create_sampler(&settings)).clone()
    }

    pub fn surface(&self, variant: Variant) -> wgpu::RenderPipeline {
        self.surfaces.lock().entry(variant).or_insert_with(|| self.make_surface(variant)).clone()
    }

    pub fn filter(&self, filter: Filter) -> wgpu::RenderPipeline {
        self.filters.lock().entry(filter).or_insert_with(|| self.make_filter(filter)).clone()
    }

    fn make_surface(&self, Variant { pass, style, is_clockwise, is_on_screen }: Variant) -> wgpu::RenderPipeline {
        let switches = [
            ("LIT", style.is_lit),
            ("CUTOUT", style.is_cutout),
            ("BLENDED", style.is_blended),
            ("TEXTURED", style.is_textured),
            ("DETAILED", style.is_detailed),
            ("DISTANCE_FIELD", style.is_distance_field),
            ("ON_SCREEN", is_on_screen),
        ];
        let constants = switches.map(|(name, is_on)| (name, f64::from(is_on)));
        let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
        let corners =
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Unorm8x4];
        let entries = wgpu::vertex_attr_array![5 => Uint32x2];
        let buffer = |size: usize, step_mode, attributes| {
            Some(wgpu::VertexBufferLayout { array_stride: size as u64, step_mode, attributes })
        };
        let blend = style.is_blended.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let (fragment, targets) = match pass {
            Pass::Color => ("in_color", vec![target(LIGHT, blend)]),
            Pass::Shadow => ("as_shadow", Vec::new()),
            Pass::Pick | Pass::Mark => ("as_tag", vec![target(TAG, None)]),
        };
        let groups = [Some(&self.frame), Some(&self.material), Some(&self.shadow)];
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&self.layout(&groups[..if pass == Pass::Color { 3 } else { 2 }])),
            vertex: wgpu::VertexState {
                module: &self.surface_shader,
                entry_point: Some(if pass == Pass::Shadow { "from_light" } else { "from_eye" }),
                compilation_options: options.clone(),
                buffers: &[
                    buffer(size_of::<Vertex>(), wgpu::VertexStepMode::Vertex, &corners),
                    buffer(size_of::<[u32; 2]>(), wgpu::VertexStepMode::Instance, &entries),
                ],
            },
            primitive: wgpu::PrimitiveState {
                front_face: if is_clockwise { wgpu::FrontFace::Cw } else { wgpu::FrontFace::Ccw },
                cull_mode: (!style.is_two_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: match pass {
                Pass::Color | Pass::Pick if style.ignores_depth => {
                    Some(depth(style.writes_depth && !is_on_screen, CompareFunction::Always))
                }
                Pass::Color | Pass::Pick => Some(depth(style.writes_depth, CompareFunction::GreaterEqual)),
                Pass::Shadow => Some(wgpu::DepthStencilState {
                    bias: wgpu::DepthBiasState { constant: 2, slope_scale: 1.5, clamp: 0.0 },
                    ..depth(true, CompareFunction::LessEqual)
                }),
                Pass::Mark => None,
            },
            multisample: Default::default(),
            fragment: (pass != Pass::Shadow || style.is_cutout).then_some(wgpu::FragmentState {
                module: &self.surface_shader,
                entry_point: Some(fragment),
                compilation_options: options,
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    fn make_filter(&self, filter: Filter) -> wgpu::RenderPipeline {
        let target = match filter {
            // A halo has no alpha, so it is added.
            Filter::Grid | Filter::Spread => target(LIGHT, Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            Filter::Excess | Filter::Shrink => target(LIGHT, None),
            Filter::Outline => target(SCREEN, Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING)),
            Filter::Resolve | Filter::Finish => target(SCREEN, None),
        };
        let module = &self.screen_shader;
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            // The grid is drawn among the objects, with their bindings.
            layout: Some(&self.layout(&[Some(if filter == Filter::Grid { &self.frame } else { &self.screen })])),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("cover"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: (filter == Filter::Grid).then(|| depth(false, CompareFunction::Greater)),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&format!("{filter:?}").to_lowercase()),
                compilation_options: Default::default(),
                targets: &[target],
            }),
            multiview_mask: None,
            cache: None,
        })
    }

    fn layout(&self, bind_group_layouts: &[Option<&wgpu::BindGroupLayout>]) -> wgpu::PipelineLayout {
        let settings = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 0 };
        self.device.create_pipeline_layout(&settings)
    }
}

fn target(format: TextureFormat, blend: Option<BlendState>) -> Option<wgpu::ColorTargetState> {
    Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })
}

fn depth(is_written: bool, compare: CompareFunction) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format: DEPTH,
        depth_write_enabled: Some(is_written),
        depth_compare: Some(compare),
        stencil: Default::default(),
        bias: Default::default(),
    }
}
