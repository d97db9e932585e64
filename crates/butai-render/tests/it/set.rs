//! Small projects, written as Unity writes them, and what they look like.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use butai_project::ProjectSource;
use butai_render::{Picture, Renderer, Settings, Stage, View};
use butai_runtime::{Assets, Options, Reload};
use butai_scene::{CameraView, Color, NodeId, Projection, Scene, Space};
use butai_testkit::{Scratch, yaml};
use glam::{Mat4, Vec3};

pub static RENDERER: LazyLock<Renderer> = LazyLock::new(|| Renderer::headless().unwrap_or_else(|it| panic!("{it}")));

/// The picture is 8 units wide and high, with the origin in its middle.
pub const SIZE: [u32; 2] = [64; 2];

pub type Rgb = [u8; 3];
pub const RED: Rgb = [255, 0, 0];
pub const GREEN: Rgb = [0, 255, 0];
pub const BLUE: Rgb = [0, 0, 255];
pub const WHITE: Rgb = [255; 3];
pub const BLACK: Rgb = [0; 3];

pub const CUBE: &str = "{fileID: 10202, guid: 0000000000000000e000000000000000, type: 0}";
pub const QUAD: &str = "{fileID: 10210, guid: 0000000000000000e000000000000000, type: 0}";
pub const STANDARD: &str = "{fileID: 46, guid: 0000000000000000f000000000000000, type: 0}";
pub const UNLIT: &str = "{fileID: 4800000, guid: 650dd9526735d5b46b79224bc6e94025, type: 3}";

pub struct Set {
    pub project: Scratch,
    nodes: Vec<Node>,
    /// Objects that belong to no node.
    pub loose: Vec<String>,
    assets: u32,
}

pub struct Node {
    name: String,
    parent: Option<String>,
    place: [String; 3],
    components: Vec<(u32, &'static str, String)>,
}

impl Node {
    pub fn at(&mut self, [x, y, z]: [f32; 3]) -> &mut Self {
        self.place[0] = format!("{{x: {x}, y: {y}, z: {z}}}");
        self
    }

    pub fn turned(&mut self, axis: Vec3, degrees: f32) -> &mut Self {
        let [x, y, z, w] = glam::Quat::from_axis_angle(axis, degrees.to_radians()).to_array();
        self.place[1] = format!("{{x: {x}, y: {y}, z: {z}, w: {w}}}");
        self
    }

    pub fn scaled(&mut self, [x, y, z]: [f32; 3]) -> &mut Self {
        self.place[2] = format!("{{x: {x}, y: {y}, z: {z}}}");
        self
    }

    pub fn under(&mut self, parent: &str) -> &mut Self {
        self.parent = Some(parent.into());
        self
    }

    pub fn with(&mut self, class_id: u32, class: &'static str, fields: &str) -> &mut Self {
        self.components.push((class_id, class, fields.into()));
        self
    }

    pub fn mesh(&mut self, mesh: &str, materials: &[&str]) -> &mut Self {
        let renderer = format!("m_Enabled: 1\nm_Materials: [{}]", materials.join(", "));
        self.with(33, "MeshFilter", &format!("m_Mesh: {mesh}")).with(23, "MeshRenderer", &renderer)
    }
}

impl Set {
    pub fn new() -> Self {
        Self { project: Scratch::unity(), nodes: Vec::new(), loose: Vec::new(), assets: 0 }
    }

    pub fn node(&mut self, name: &str) -> &mut Node {
        let place = ["{x: 0, y: 0, z: 0}", "{x: 0, y: 0, z: 0, w: 1}", "{x: 1, y: 1, z: 1}"].map(Into::into);
        self.nodes.push(Node { name: name.into(), parent: None, place, components: Vec::new() });
        self.nodes.last_mut().unwrap()
    }

    /// Writes a file, and gives the reference to its object `id`.
    pub fn asset(&mut self, name: &str, id: i64, content: impl AsRef<[u8]>) -> String {
        self.assets += 1;
        self.project.asset(&format!("Assets/{name}"), self.assets, content);
        yaml::external(self.assets, id)
    }

    /// `saved` is what stands under `m_SavedProperties`.
    pub fn material(&mut self, shader: &str, saved: &str) -> String {
        let fields = format!("m_Name: Paint\nm_Shader: {shader}\nm_SavedProperties: {{{saved}}}");
        self.asset(
            &format!("{}.mat", self.assets + 1),
            2100000,
            yaml::file(&[yaml::object(21, "Material", 2100000, &fields)]),
        )
    }

    pub fn unlit(&mut self, color: Rgb) -> String {
        self.material(UNLIT, &format!("m_Colors: [{{_BaseColor: {}}}]", written(color, 1.0)))
    }

    /// An image with sharp pixels, one to a unit. Its rows are given top first.
    pub fn image(&mut self, id: i64, width: u32, pixels: &[[u8; 4]], settings: &str) -> String {
        let (name, mut png) = (format!("{}.png", self.assets + 1), std::io::Cursor::new(Vec::new()));
        let image = image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
        image.write_to(&mut png, image::ImageFormat::Png).unwrap();
        let reference = self.asset(&name, id, png.into_inner());
        let importer =
            format!("TextureImporter: {{textureSettings: {{filterMode: 0}}, spritePixelsToUnits: 1, {settings}}}\n");
        self.project.write(&format!("Assets/{name}.meta"), yaml::meta(self.assets) + &importer);
        reference
    }

    /// Red and green above, blue and white below.
    pub fn flag(&mut self, id: i64) -> String {
        self.image(id, 2, &[RED, GREEN, BLUE, WHITE].map(opaque), "spriteMode: 1")
    }

    pub fn show(&self) -> Shown {
        self.show_in(Space::UNITY)
    }

    pub fn show_in(&self, space: Space) -> Shown {
        let id = |at: usize| 100 * (at as i64 + 1);
        let text = |(at, node): (usize, &Node)| {
            let father = self.nodes.iter().position(|it| Some(&it.name) == node.parent.as_ref());
            let children = self.nodes.iter().enumerate().filter(|(_, it)| it.parent.as_ref() == Some(&node.name));
            let children: Vec<_> = children.map(|(child, _)| id(child) + 1).collect();
            let ids: Vec<_> = (id(at) + 2..).take(node.components.len()).collect();
            let own = yaml::node(id(at), &node.name, father.map_or(0, |it| id(it) + 1), &children, &ids)
                .replace("Position: {x: 0, y: 0, z: 0}", &format!("Position: {}", node.place[0]))
                .replace("{x: 0, y: 0, z: 0, w: 1}", &node.place[1])
                .replace("Scale: {x: 1, y: 1, z: 1}", &format!("Scale: {}", node.place[2]));
            let component = |((class_id, class, fields), own): (&(u32, &str, String), i64)| {
                yaml::object(*class_id, class, own, &format!("m_GameObject: {{fileID: {}}}\n{fields}", id(at)))
            };
            own + &node.components.iter().zip(ids).map(component).collect::<String>()
        };
        let objects: Vec<_> = self.nodes.iter().enumerate().map(text).chain(self.loose.iter().cloned()).collect();
        self.project.asset("Assets/Set.unity", 9999, yaml::file(&objects));
        Shown::new(open(&self.project.root(), space), "Assets/Set.unity")
    }
}

pub fn open(root: &Path, space: Space) -> Assets {
    let (mut reading, mut options) = (butai_project::Options::default(), Options::default());
    (reading.cache, options.space, options.reload) = (None, space, Reload::OnRequest);
    Assets::with_options(Arc::new(ProjectSource::open_with(root, reading).unwrap()), options).unwrap()
}

pub fn written(color: Rgb, alpha: f32) -> String {
    let [r, g, b] = color.map(|part| f32::from(part) / 255.0);
    format!("{{r: {r}, g: {g}, b: {b}, a: {alpha}}}")
}

pub fn opaque([r, g, b]: Rgb) -> [u8; 4] {
    [r, g, b, 255]
}

pub fn color(color: Rgb) -> Color {
    Color::from_srgb(opaque(color).map(|part| f32::from(part) / 255.0))
}

/// The pixel at which a place is seen.
pub fn pixel([x, y]: [f32; 2]) -> [u32; 2] {
    [(32.0 + x * 8.0) as u32, (32.0 - y * 8.0) as u32]
}

pub fn is_near(seen: Rgb, wanted: Rgb) -> bool {
    seen.iter().zip(wanted).all(|(seen, wanted)| seen.abs_diff(wanted) <= 6)
}

pub struct Shown {
    pub assets: Assets,
    pub scene: Scene,
    pub stage: Stage,
    /// Orthographic, along the space's forward.
    pub view: View,
    /// With no smoothing, and no light but the scene's lights.
    pub settings: Settings,
}

impl Shown {
    pub fn new(assets: Assets, path: &str) -> Self {
        let scene = butai_render::preview(&assets, assets.source().catalog().find(path).unwrap().id()).unwrap();
        let (mut stage, mut settings) = (Stage::new(&RENDERER, Some(&assets)), Settings::default());
        stage.set_scene(&scene);
        stage.wait();
        (settings.fxaa, settings.background, settings.ambient) = (false, Some(Color::BLACK), Some(Color::BLACK));
        let conversion = Space::UNITY.to(scene.space());
        let mut camera = CameraView::new(Projection::Orthographic(conversion.length(4.0)));
        [camera.near, camera.far] = [0.0, 20.0].map(|it| conversion.length(it));
        let placed = conversion.matrix(Mat4::from_translation(Vec3::NEG_Z * 10.0).into());
        Self { view: View::new(scene.space(), placed, &camera, 1.0), assets, scene, stage, settings }
    }

    pub fn id(&self, path: &str) -> NodeId {
        self.scene.find(path).unwrap().object().id()
    }

    pub fn picture(&mut self) -> Picture {
        self.stage.capture(&self.view, SIZE, &self.settings).unwrap()
    }

    pub fn colors<const N: usize>(&mut self, places: [[f32; 2]; N]) -> [Rgb; N] {
        let picture = self.picture();
        places.map(|place| picture.pixel(pixel(place)).map(|[r, g, b, _]| [r, g, b]).unwrap())
    }

    #[track_caller]
    pub fn expect<const N: usize>(&mut self, wanted: [([f32; 2], Rgb); N]) {
        for (seen, (place, wanted)) in self.colors(wanted.map(|it| it.0)).into_iter().zip(wanted) {
            assert!(is_near(seen, wanted), "at {place:?} is {seen:?}, not {wanted:?}");
        }
    }

    /// The name of the node at a place, or nothing.
    pub fn picked(&mut self, place: [f32; 2]) -> &str {
        let node = self.stage.pick(&self.view, SIZE, pixel(place)).unwrap();
        node.map_or("", |id| self.scene.get(id).unwrap().object().name())
    }

    pub fn problems(&self) -> Vec<String> {
        self.stage.problems().iter().map(|it| it.in_scene(&self.scene).to_string()).collect()
    }
}
