//! glTF and GLB files.
//!
//! They have no ids, so ids are hashed from names, and stay as they are when a file is exported again in another
//! order. Those of meshes and materials are the ones that Unity gives under glTFast.

mod accessor;
pub(super) mod animation;
mod compression;
mod file;
mod json;
mod material;
mod mesh;
mod nodes;

use std::sync::Arc;

use butai_runtime::{Context, Result};
use butai_scene::{
    AssetId, Conversion, Mesh, MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Reference, Scene, SceneBuilder,
    Space, Transform,
};
use foldhash::HashMap;
use glam::Mat4;
use gltf_json::Index;

use self::accessor::List;
use self::file::File;
use self::material::Images;
use self::mesh::Pose;
use self::nodes::Hierarchy;
use super::{ModelMesh, Parts, hashed_id};
use crate::kinds::linked::Linked;
use crate::kinds::material::Material;
use crate::kinds::objects::stem;

struct Loader<'a> {
    file: &'a File<'a>,
    parts: Parts,
    conversion: Conversion,
    /// The last is the default.
    materials: Vec<Reference>,
    /// Each mesh as no node deforms it.
    plain: Vec<Option<MeshView>>,
    repeats: HashMap<ObjectId, usize>,
    /// Whether only the hierarchy is wanted, as the source of instances.
    is_outline: bool,
}

pub(super) fn load(context: &mut Context<'_>, bytes: &[u8]) -> Result<(Scene, Parts)> {
    let file = &File::open(context, bytes)?;
    let hierarchy = Hierarchy::read(file)?;
    let mut loader = Loader::new(file, context.entry().id(), context.space(), false);
    let mut images = Images::new(file);
    for source in file.json.materials.iter().chain([&gltf_json::Material::default()]) {
        loader.add_material(images.material(context, file, source)?);
    }
    loader.parts.texture_bytes = images.own_size();
    let scene = loader.scene(context.entry().path(), &hierarchy)?;
    Ok((scene, loader.parts))
}

/// The nodes that [`load`] gives, as an instance has them: skins are rigid, and cameras switched off.
pub(crate) fn hierarchy(asset: AssetId, path: &str, bytes: &[u8]) -> Result<Scene> {
    let file = &File::outline(bytes)?;
    let mut loader = Loader::new(file, asset, Space::UNITY, true);
    for source in file.json.materials.iter().chain([&gltf_json::Material::default()]) {
        loader.material_reference(source.name.as_deref().unwrap_or_default());
    }
    Ok(loader.scene(path, &Hierarchy::read(file)?)?.into_space(Space::UNITY))
}

impl<'a> Loader<'a> {
    fn new(file: &'a File<'a>, asset: AssetId, space: Space, is_outline: bool) -> Self {
        let (parts, conversion, plain) = (Parts::new(asset), Space::GLTF.to(space), vec![None; file.json.meshes.len()]);
        Self { file, parts, conversion, materials: Vec::new(), plain, repeats: HashMap::default(), is_outline }
    }

    fn id(&mut self, class: &str, name: &str) -> ObjectId {
        let repeats = self.repeats.entry(hashed_id(class, name, 0)).and_modify(|count| *count += 1).or_insert(0);
        // The space keeps the second `a1` apart from the twelfth `a`.
        if *repeats == 0 { hashed_id(class, name, 0) } else { hashed_id(class, &format!("{name} {repeats}"), 1) }
    }

    /// That of the next material.
    fn material_reference(&mut self, name: &str) -> Reference {
        let reference = Reference::Asset(self.parts.asset, self.id("Material", &format!("materials/{name}")));
        self.materials.push(reference);
        reference
    }

    fn add_material(&mut self, material: Material) {
        let reference = self.material_reference(&material.name);
        self.parts.materials.insert(reference, Linked::part(Ok(material)));
    }

    fn scene(&mut self, path: &str, hierarchy: &Hierarchy) -> Result<Scene> {
        let (file, mut scene) = (self.file, SceneBuilder::new(Space::GLTF));
        let fields = &mut PropertiesBuilder::new(path.into());
        let part = |node: ObjectId, class| NodeId::own(hashed_id(class, &node.to_string(), 0));
        let mut add =
            |depth, id, name: &str, transform: Transform, more: Vec<Object>, fields: &mut PropertiesBuilder| {
                let components =
                    [transform.to_component(part(id, "Transform"), fields)].into_iter().chain(more).collect();
                scene.add_node(depth, Object::for_node(NodeId::own(id), name, true, fields), components, None);
            };
        let mut ancestors = vec![self.id("GameObject", "//RootNode")];
        add(0, ancestors[0], stem(path), Transform::IDENTITY, Vec::new(), fields);
        let of_scene = nodes::scene(file)?.and_then(|scene| extras(&scene.extras));
        self.parts.extras.extend(of_scene.map(|json| (Some(NodeId::own(ancestors[0])), json)));
        self.parts
            .extras
            .extend(extras(&file.json.extras).or(extras(&file.json.asset.extras)).map(|json| (None, json)));
        for &(at, depth) in &hierarchy.shown {
            let node = &file.json.nodes[at];
            let name = nodes::name(file, at);
            ancestors.truncate(depth + 1);
            let id = self.id("GameObject", &format!("{}/{name}", ancestors[depth]));
            ancestors.push(id);
            self.parts.nodes.insert(at, NodeId::own(id));
            self.parts.extras.extend(extras(&node.extras).map(|json| (Some(NodeId::own(id)), json)));
            let view = self.view(at, hierarchy)?;
            let drawn = view.map(|it| it.to_components(part(id, "MeshFilter"), part(id, "MeshRenderer"), fields));
            add(depth + 1, id, &name, nodes::transform(node), drawn.unwrap_or_default(), fields);

            // These look along -z, against the way that a model faces, so they get a node that is turned round.
            let camera = nodes::camera(file, node)?.map(|mut camera| {
                camera.enabled &= !self.is_outline;
                camera.to_component(part(id, "Camera"), fields)
            });
            let light = nodes::light(file, node).map(|it| it.to_component(part(id, "Light"), fields));
            if camera.is_some() || light.is_some() {
                let turned = Transform { rotation: [0.0, 1.0, 0.0, 0.0].into(), ..Transform::IDENTITY };
                let name = if camera.is_some() { "Camera" } else { "Light" };
                add(
                    depth + 2,
                    part(id, "Orientation").object(),
                    name,
                    turned,
                    camera.into_iter().chain(light).collect(),
                    fields,
                );
            }
        }
        // A reference can name a mesh that the scene does not show.
        let mut is_shown = vec![false; self.plain.len()];
        hierarchy
            .shown
            .iter()
            .filter_map(|&(at, _)| file.json.nodes[at].mesh)
            .for_each(|it| is_shown[it.value()] = true);
        for at in (0..is_shown.len()).filter(|&at| !is_shown[at]) {
            self.add_mesh(&file.json.meshes[at], None, &[])?;
        }
        Ok(scene.finish())
    }

    fn view(&mut self, at: usize, hierarchy: &Hierarchy) -> Result<Option<MeshView>> {
        let (file, node) = (self.file, &self.file.json.nodes[at]);
        let Some(index) = node.mesh else { return Ok(None) };
        let source = file.get(index, "mesh")?;
        if node.skin.is_some() || node.weights.is_some() {
            let joints = node
                .skin
                .filter(|_| !self.is_outline)
                .map_or(Ok(Vec::new()), |skin| joints(file, skin, at, hierarchy))?;
            return self.add_mesh(source, node.weights.as_deref(), &joints).map(Some);
        }
        if self.plain[index.value()].is_none() {
            self.plain[index.value()] = Some(self.add_mesh(source, None, &[])?);
        }
        Ok(self.plain[index.value()].clone())
    }

    fn add_mesh(&mut self, source: &gltf_json::Mesh, weights: Option<&[f32]>, joints: &[Mat4]) -> Result<MeshView> {
        let pose = Pose { weights: weights.or(source.weights.as_deref()).unwrap_or_default(), joints };
        let (mut whole, mut references) = (Mesh::default(), Vec::new());
        for primitive in &source.primitives {
            let used = primitive.material.map(|it| self.file.get(it, "material").map(|_| it.value())).transpose()?;
            references.extend(
                mesh::has_triangles(primitive).then(|| self.materials[used.unwrap_or(self.materials.len() - 1)]),
            );
            if !self.is_outline
                && let Some(part) = mesh::read(self.file, primitive, Some(pose), normal_map_set(self.file, primitive))?
            {
                mesh::append(&mut whole, part.mesh);
            }
        }
        whole.convert(&self.conversion);
        let name = source.name.clone().unwrap_or_default();
        let id = self.id("Mesh", &format!("meshes/{name}"));
        if self.is_outline {
            return Ok(MeshView::new(Reference::Asset(self.parts.asset, id), references));
        }
        let materials = references.iter().map(|it| self.parts.materials[it].clone());
        let made = ModelMesh {
            name,
            id,
            mesh: Arc::new(whole),
            materials: materials.collect(),
            extras: extras(&source.extras),
        };
        self.parts.add(made);
        let mut view = MeshView::new(Reference::Asset(self.parts.asset, id), references);
        view.skinned = !joints.is_empty() || source.primitives.iter().any(|it| it.targets.is_some());
        Ok(view)
    }
}

fn extras(extras: &gltf_json::Extras) -> Option<String> {
    extras.as_ref().map(|json| json.get().into())
}

/// The set of coordinates for which a primitive needs tangents.
fn normal_map_set(file: &File, primitive: &gltf_json::mesh::Primitive) -> Option<usize> {
    let slot = file.json.materials.get(primitive.material?.value())?.normal_texture.as_ref()?;
    let moved = slot.extensions.as_ref().and_then(|all| all.others.get("KHR_texture_transform")?["texCoord"].as_u64());
    Some(moved.unwrap_or(slot.tex_coord.into()) as usize)
}

/// The node of each joint, and its inverse bind matrix.
fn binds(file: &File, skin: Index<gltf_json::Skin>) -> Result<Vec<(usize, Mat4)>> {
    let skin = file.get(skin, "skin")?;
    file.spend(skin.joints.len())?;
    let all: Vec<_> = (0..skin.joints.len() as u32).collect();
    let binds = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |list| List::new(file, list)?.pick(file, &all))?;
    let joint = |(at, &joint): (usize, &Index<gltf_json::Node>)| {
        file.get(joint, "node").map(|_| (joint.value(), binds.get(at).map_or(Mat4::IDENTITY, Mat4::from_cols_array)))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// A skinned mesh goes where its joints are, wherever its own node is.
fn joints(file: &File, skin: Index<gltf_json::Skin>, node: usize, hierarchy: &Hierarchy) -> Result<Vec<Mat4>> {
    let from_world = hierarchy.worlds[node].try_inverse().unwrap_or(Mat4::IDENTITY);
    Ok(binds(file, skin)?.into_iter().map(|(joint, bind)| from_world * hierarchy.worlds[joint] * bind).collect())
}
