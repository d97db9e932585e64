//! The heads of a client's messages, as `docs/link-protocol.md` describes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

/// A number that stays finite as an `f32`, even when it is squared.
#[derive(Clone, Copy, PartialEq, Default, Debug, Deserialize)]
#[serde(try_from = "f64")]
pub struct Number(pub f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        if number.abs() <= 1e18 { Ok(Self(number)) } else { Err(format!("the number {number:e} is beyond 1e18")) }
    }
}

impl Number {
    pub fn get(self) -> f32 {
        self.0 as f32
    }
}

#[derive(Deserialize)]
pub struct Kind {
    #[serde(rename = "type")]
    pub name: String,
}

#[derive(Deserialize)]
pub struct Hello {
    #[serde(default)]
    pub client: String,
    pub token: Option<String>,
}

#[derive(Deserialize)]
pub struct Array {
    pub name: String,
}

/// Sorted, so that the first fault of an update is always the same one.
pub type Records<T> = BTreeMap<String, Option<T>>;

#[derive(Deserialize)]
pub struct Update {
    pub number: u64,
    #[serde(default)]
    pub complete: bool,
    pub space: Option<Space>,
    pub document: Option<String>,
    #[serde(default)]
    pub nodes: Records<Node>,
    #[serde(default)]
    pub meshes: Records<Mesh>,
    #[serde(default)]
    pub materials: Records<Material>,
    #[serde(default)]
    pub textures: Records<Texture>,
    #[serde(default)]
    pub rigs: Records<Rig>,
    #[serde(default)]
    pub timed: Timed,
    pub time: Option<Time>,
    pub settings: Option<serde_json::Map<String, serde_json::Value>>,
    #[serde(default, deserialize_with = "present")]
    pub isolate: Option<Option<Vec<String>>>,
    #[serde(default, deserialize_with = "present")]
    pub ambient: Option<Option<[Number; 3]>>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

/// The ids of the records that differ only because time has moved.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Timed {
    pub nodes: Vec<String>,
    pub meshes: Vec<String>,
    pub materials: Vec<String>,
    pub textures: Vec<String>,
}

/// Tells a field that is `null` from one that is absent.
fn present<'a, D: Deserializer<'a>, T: Deserialize<'a>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

#[derive(Deserialize)]
pub struct Space {
    pub up: String,
    pub forward: String,
    pub left_handed: bool,
    pub metres_per_unit: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Time {
    pub seconds: f64,
    pub frame: f64,
    pub rate: Option<f64>,
    pub playing: bool,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Node {
    pub name: String,
    pub parent: Option<String>,
    pub order: i64,
    pub matrix: Option<[Number; 16]>,
    pub active: Option<bool>,
    pub visible: Option<bool>,
    pub mesh: Option<String>,
    pub materials: Vec<Option<String>>,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
    pub components: Option<Box<serde_json::Map<String, serde_json::Value>>>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Light {
    pub shape: LightShape,
    pub color: Option<[Number; 3]>,
    pub intensity: Option<Number>,
    pub range: Option<Number>,
    pub spot_angle: Option<Number>,
    pub inner_spot_angle: Option<Number>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LightShape {
    Point,
    Spot,
    Directional,
    Area,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Camera {
    pub field_of_view: Option<Number>,
    pub orthographic_size: Option<Number>,
    pub near: Option<Number>,
    pub far: Option<Number>,
}

#[derive(Deserialize)]
pub struct Mesh {
    #[serde(default)]
    pub name: String,
    #[serde(flatten)]
    pub geometry: Geometry,
}

/// All that a mesh is made of. Arrays are named by their content, so equal records give equal meshes.
#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Geometry {
    pub positions: String,
    pub corners: String,
    pub triangles: String,
    pub triangle_faces: Option<String>,
    pub slots: Option<u32>,
    pub face_slots: Option<String>,
    pub normals: Option<Attribute>,
    #[serde(default)]
    pub uv_sets: Vec<Attribute>,
    pub colors: Option<Attribute>,
    pub tangents: Option<Attribute>,
    pub tangent_uv_set: Option<usize>,
}

impl Geometry {
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.normals.iter().chain(&self.uv_sets).chain(&self.colors).chain(&self.tangents)
    }

    /// The names of its arrays.
    pub fn arrays(&self) -> impl Iterator<Item = &String> {
        let own = [&self.positions, &self.corners, &self.triangles].into_iter();
        let of_attributes = self.attributes().flat_map(|it| it.indices.iter().chain([&it.values]));
        own.chain(&self.triangle_faces).chain(&self.face_slots).chain(of_attributes)
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct Attribute {
    pub values: String,
    pub per: Per,
    pub indices: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Per {
    Point,
    Corner,
    Face,
}

#[derive(PartialEq, Deserialize)]
pub struct Rig {
    #[serde(default)]
    pub name: String,
    pub joints: Vec<Joint>,
    #[serde(default)]
    pub skins: Vec<Skin>,
    #[serde(default)]
    pub clips: Vec<Clip>,
}

impl Rig {
    /// The names of its arrays.
    pub fn arrays(&self) -> impl Iterator<Item = &String> {
        let of_skins = self.skins.iter().flat_map(|skin| {
            let offsets = skin.targets.iter().map(|target| &target.offsets);
            skin.mesh.arrays().chain([&skin.binds, &skin.joints, &skin.weights]).chain(offsets)
        });
        of_skins.chain(self.clips.iter().flat_map(|clip| clip.weights.iter().chain([&clip.poses])))
    }
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub node: Option<String>,
    pub matrix: Option<[Number; 16]>,
}

#[derive(PartialEq, Deserialize)]
pub struct Skin {
    pub node: String,
    pub mesh: Geometry,
    pub matrix: Option<[Number; 16]>,
    pub binds: String,
    pub influences: usize,
    pub joints: String,
    pub weights: String,
    #[serde(default)]
    pub targets: Vec<Target>,
}

#[derive(PartialEq, Deserialize)]
pub struct Target {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub weight: Number,
    pub offsets: String,
}

#[derive(PartialEq, Deserialize)]
pub struct Clip {
    #[serde(default)]
    pub name: String,
    pub rate: f64,
    pub poses: String,
    pub weights: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Material {
    pub name: String,
    pub base_color: Option<[Number; 4]>,
    pub metallic: Number,
    pub roughness: Option<Number>,
    pub emission: [Number; 3],
    pub normal_scale: Option<Number>,
    pub transparency: Transparency,
    pub cutoff: Option<Number>,
    pub double_sided: bool,
    pub unlit: bool,
    pub maps: BTreeMap<String, Map>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transparency {
    #[default]
    Opaque,
    Cutout,
    Blend,
    Additive,
}

#[derive(Deserialize)]
pub struct Map {
    pub texture: String,
    #[serde(default)]
    pub uv_set: u8,
    pub transform: Option<[[Number; 2]; 3]>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Texture {
    pub name: String,
    pub path: String,
    pub data: Option<String>,
    pub srgb: Option<bool>,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

#[derive(Deserialize)]
pub struct View {
    #[serde(default)]
    pub viewport: String,
    #[serde(default)]
    pub number: u64,
    pub width: u32,
    pub height: u32,
    pub matrix: [f64; 16],
    #[serde(default)]
    pub orthographic: bool,
    pub left: f64,
    pub right: f64,
    pub bottom: f64,
    pub top: f64,
    pub near: f64,
    pub far: f64,
    #[serde(default)]
    pub depth: bool,
    #[serde(default)]
    pub bottom_up: bool,
}
