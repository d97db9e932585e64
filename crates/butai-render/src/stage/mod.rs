//! One scene, kept ready to draw.
//!
//! The [`tree`] mirrors the scene's nodes, and [`posing`] overrules it. When a node is first shown, [`dress`] turns its
//! parts into [`pieces`], with what the [`library`] has loaded. The library knows who used what, so a change dresses
//! only those nodes again. [`ui`] makes the pieces of canvases and texts, and [`skinning`] deforms those of skins.
//! For each picture, [`gather`] chooses and orders the pieces, and [`lighting`] fills in the rest.

mod blank;
mod dress;
mod fetch;
mod fetch_flat;
mod framing;
mod gather;
mod library;
mod lighting;
mod particles;
mod pieces;
mod posing;
mod skinning;
mod stock;
mod tree;
mod ui;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use butai_formats::Material;
use butai_runtime::Assets;
use butai_scene::{AssetId, Color, Mesh, NodeId, Reference, Space};
use foldhash::HashMap;
use glam::{DMat4, DVec4};

use self::dress::Extra;
use self::library::Library;
use self::pieces::Pieces;
use self::posing::Pose;
use self::skinning::Posed;
use self::tree::Node;
use self::ui::Interface;
use crate::gpu::{Canvas, Finish, Pass, Plan, Shape};
use crate::read::{Environment, Reader};
use crate::view::Screens;
use crate::{Error, Picture, Problem, Renderer, Settings, View};

/// One scene on a [`Renderer`], and the textures that it is drawn to.
///
/// It loads what the scene shows in the background: see [`refresh`](Self::refresh) and [`wait`](Self::wait). Only the
/// calls that say so block. All coordinates are in the scene's space.
pub struct Stage {
    canvas: Canvas,
    library: Library,
    space: Space,
    reader: Reader,
    environment: Environment,
    /// The scene's nodes in its order, then those that are spawned.
    nodes: Vec<Node>,
    own_nodes: usize,
    positions: HashMap<NodeId, u32>,
    /// The positions of spawned nodes that are gone.
    vacant: Vec<u32>,
    /// The positions of the nodes that have extras.
    special: BTreeSet<u32>,
    pieces: Pieces,
    marker: Shape,
    poses: HashMap<NodeId, Pose>,
    switches: HashMap<NodeId, bool>,
    spawned: BTreeMap<NodeId, AssetId>,
    marks: Vec<(NodeId, Color)>,
    time: Option<f64>,
    interface: Option<Interface>,
    /// The size that screen canvases are laid out for, if it is not the picture's.
    screen: Option<[u32; 2]>,
    posed: HashMap<NodeId, Posed>,
    have_bones_moved: bool,
}

impl Stage {
    /// An empty stage. With no `assets`, it has only Unity's built-in shapes and what it is given from memory.
    pub fn new(renderer: &Renderer, assets: Option<&Assets>) -> Self {
        let library = Library::new(&renderer.0, assets);
        Self {
            canvas: Canvas::new(&renderer.0),
            marker: library.quad(renderer.0.material(&stock::marker(), Finish::default())),
            library,
            space: Space::UNITY,
            reader: Reader::default(),
            environment: Environment::STUDIO,
            nodes: Vec::new(),
            own_nodes: 0,
            positions: HashMap::default(),
            vacant: Vec::new(),
            special: BTreeSet::new(),
            pieces: Pieces::default(),
            poses: HashMap::default(),
            switches: HashMap::default(),
            spawned: BTreeMap::new(),
            marks: Vec::new(),
            time: None,
            interface: None,
            screen: None,
            posed: HashMap::default(),
            have_bones_moved: false,
        }
    }

    /// Makes a reference mean this mesh, whatever the assets hold; `None` takes that back. For a mesh that deforms,
    /// call it with each new shape.
    pub fn set_mesh(&mut self, reference: Reference, mesh: Option<Arc<Mesh>>) {
        let users = self.library.give_mesh(reference, mesh);
        self.dress_again(users);
    }

    /// The same for a material in a mesh's slot. A texture is sent once, as long as its `Linked` is cloned.
    pub fn set_material(&mut self, reference: Reference, material: Option<Material>) {
        let users = self.library.give_material(reference, material);
        self.dress_again(users);
    }

    /// Shows particles as they are this long after their start. Until then, each effect is shown in full swing.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = Some(seconds).filter(|it| it.is_finite());
    }

    /// Whether [`set_time`](Self::set_time) can change the picture.
    pub fn has_effects(&self) -> bool {
        self.extras().any(|(.., extra)| matches!(extra, Extra::Emitter(_)))
    }

    /// Outlines these nodes, each with all that is below it, and no others. An outline shows through what hides it.
    pub fn set_marks(&mut self, marks: impl IntoIterator<Item = (NodeId, Color)>) {
        self.marks = marks.into_iter().collect();
    }

    /// Takes in the assets that have loaded or been reloaded, and tells whether the picture may have changed.
    pub fn refresh(&mut self) -> bool {
        let users = self.library.refresh();
        let is_changed = !users.is_empty();
        self.dress_again(users);
        is_changed
    }

    /// Whether something that is to be shown has not been taken in yet.
    pub fn is_loading(&self) -> bool {
        self.library.is_loading()
    }

    /// Blocks until all that is to be shown has loaded or failed, and takes it in.
    pub fn wait(&mut self) {
        self.refresh();
        while self.is_loading() {
            self.library.wait();
            self.refresh();
        }
    }

    /// What keeps the nodes that are shown from being drawn as they should be, sorted.
    pub fn problems(&self) -> Vec<Problem> {
        let problem = |(error, users): (_, BTreeSet<u32>)| {
            let shown = users.into_iter().map(|at| &self.nodes[at as usize]).filter(|node| node.is_shown);
            Problem { error, nodes: shown.map(|node| node.id).collect() }
        };
        self.library.problems().into_iter().map(problem).filter(|it| !it.nodes.is_empty()).collect()
    }

    /// Draws a picture of `size` pixels, and returns without waiting for the device.
    ///
    /// The texture is `Rgba8Unorm`, and holds sRGB with premultiplied alpha. It stays the same until the size changes.
    pub fn draw(&mut self, view: &View, size: [u32; 2], settings: &Settings) -> Result<&wgpu::TextureView, Error> {
        let samples = self.canvas.samples(size, settings.supersampling)?;
        self.prepare(view, size);
        self.pieces.sort();
        let plan = self.plan(view, size, samples, settings);
        self.canvas.draw(&plan, &mut self.pieces.placements, size)
    }

    /// Draws a picture, and blocks until it has been read back.
    pub fn capture(&mut self, view: &View, size: [u32; 2], settings: &Settings) -> Result<Picture, Error> {
        self.draw(view, size, settings)?;
        self.canvas.picture()
    }

    /// Also gives each pixel's depth, top row first, as OpenGL would: from 0 at the near plane to 1 at the far one,
    /// and where there is nothing but what blends.
    pub fn capture_depth(
        &mut self,
        view: &View,
        size: [u32; 2],
        settings: &Settings,
    ) -> Result<(Picture, Vec<f32>), Error> {
        Ok((self.capture(view, size, settings)?, self.canvas.depth()?))
    }

    /// The node that is seen at a pixel, counted from the top left. What is nearly transparent there does not count.
    /// It blocks until the device has answered.
    pub fn pick(&mut self, view: &View, size: [u32; 2], pixel: [u32; 2]) -> Result<Option<NodeId>, Error> {
        if pixel[0] >= size[0] || pixel[1] >= size[1] {
            return Ok(None);
        }
        let ([width, height], [x, y]) = (size.map(f64::from), pixel.map(|it| 2.0 * f64::from(it) + 1.0));
        let shift = DVec4::new(width - x, y - height, 0.0, 1.0);
        let zoom = DMat4::from_cols(DVec4::X * width, DVec4::Y * height, DVec4::Z, shift);
        self.prepare(view, size);
        let (mut seen, clip) = (self.gather(view, Some(zoom)), zoom * view.clip());
        let mut plan = Plan::new(view.mirrors(), std::mem::take(&mut seen.fleeting));
        plan.frame.clip = clip.as_mat4().to_cols_array_2d();
        plan.solid = plan.batches(Pass::Pick, seen.items().map(|item| (item, item.node + 1)));
        let tag = self.canvas.pick(&plan, &mut self.pieces.placements)?;
        Ok(tag.checked_sub(1).and_then(|at| self.nodes.get(at as usize)).map(|node| node.id))
    }

    /// Does what is put off until a picture needs it.
    fn prepare(&mut self, view: &View, size: [u32; 2]) {
        if matches!(view.screens, Screens::Over(_)) {
            self.fit_screen(size);
        }
        self.deform_skins();
    }

    /// What shown nodes have besides pieces, each with its node's position and its own world matrix.
    fn extras(&self) -> impl Iterator<Item = (u32, glam::Mat4, &Extra)> + Clone {
        let shown = self.special.iter().map(|&at| (at, &self.nodes[at as usize])).filter(|(_, node)| node.is_shown);
        shown.flat_map(|(at, node)| node.extras.iter().map(move |(local, extra)| (at, node.world * *local, extra)))
    }
}

impl std::fmt::Debug for Stage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stage").field("nodes", &self.positions.len()).finish_non_exhaustive()
    }
}
