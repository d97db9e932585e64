//! Wavefront OBJ files, which the reader of FBX also reads.

use std::sync::Arc;

use butai_runtime::{Context, Part, Result};
use butai_scene::{
    MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Property, Reference, Scene, SceneBuilder, Space, Transform,
};
use foldhash::HashMap;
use glam::DAffine3;
use ufbx::{BlobOpt, FileFormat, LoadOpts};

use super::material::Materials;
use super::mesh::{self, Form};
use crate::Format;
use crate::kinds::damaged;
use crate::kinds::model::{ModelMesh, Parts, hashed_id, paths};
use crate::kinds::objects::{Settings, parse, stem};

/// The id of the first mesh, from before ids were hashed.
const FIRST_MESH: i64 = 4_300_000;

/// The file states no axes and no unit. It is taken as Unity takes it: y up, right-handed, in metres.
pub(in crate::kinds::model) fn load(context: &mut Context<'_>, bytes: &[u8]) -> Result<(Scene, Parts)> {
    let (path, libraries) = (context.entry().path(), libraries(context, bytes)?);
    let options = LoadOpts {
        file_format: FileFormat::Obj,
        obj_mtl_data: if libraries.is_empty() { BlobOpt::Unset } else { BlobOpt::Ref(&libraries) },
        // Blender writes objects, and Maya and 3ds Max write groups.
        obj_split_groups: true,
        ..super::options(bytes)
    };
    let file = ufbx::load_memory(bytes, options)
        .map_err(|error| damaged(format_args!("the OBJ file cannot be read ({})", error.description.to_lowercase())))?;
    let settings = Settings::read(context, "ModelImporter")?;
    let scale = DAffine3::from_scale(glam::DVec3::splat(parse(settings.get("meshes.globalScale")).unwrap_or(1.0)));
    let (mut parts, mut materials, mut scene) =
        (Parts::new(context.entry().id()), Materials::default(), SceneBuilder::new(Space::GLTF));
    let (fields, mut repeats) = (&mut PropertiesBuilder::new(path.into()), HashMap::<_, usize>::default());
    let mut add = |depth, name: &str, key: &str, view: Option<MeshView>| {
        let id = |class| NodeId::own(hashed_id(class, &format!("//RootNode{key}"), 0));
        let mut components = vec![Transform::IDENTITY.to_component(id("Transform"), fields)];
        components
            .extend(view.into_iter().flat_map(|view| view.to_components(id("MeshFilter"), id("MeshRenderer"), fields)));
        scene.add_node(depth, Object::for_node(id("GameObject"), name, true, fields), components, None);
    };
    add(0, stem(path), "", None);
    for node in file.nodes.iter().filter(|node| node.mesh.as_ref().is_some_and(|mesh| mesh.num_triangles > 0)) {
        let name = if node.element.name.is_empty() { "default" } else { &node.element.name };
        let repeat = *repeats.entry(name).and_modify(|count| *count += 1).or_insert(0);
        let (slots, mut references, mut linked) = (mesh::slots(node), Vec::new(), Vec::new());
        for own in slots.iter().map(|&slot| node.materials.get(slot).map(|material| &**material)) {
            let material = materials.own(context, own, node);
            let id = hashed_id("Material", own.map_or("defaultMat", |own| &own.element.name), 0);
            parts.materials.insert(Reference::Asset(parts.asset, id), material.clone());
            references.push(Reference::Asset(parts.asset, id));
            linked.push(material);
        }
        let (mut mesh, _) = mesh::build(node, (scale, Vec::new()), &slots, &settings, Form::AtRest)?;
        mesh.convert(&Space::GLTF.to(context.space()));
        let id = hashed_id("Mesh", name, repeat);
        parts.add(ModelMesh { name: name.into(), id, mesh: Arc::new(mesh), materials: linked, extras: None });
        add(1, name, &format!("/{name}/{repeat}"), Some(MeshView::new(Reference::Asset(parts.asset, id), references)));
    }
    if parts.meshes.is_empty() && file.meshes.is_empty() {
        return Err(damaged("the file is no OBJ model, or has no faces"));
    }
    for (id, name) in listed_meshes(&settings) {
        let found = parts.meshes.iter().position(|mesh| mesh.name == name).or((parts.meshes.len() == 1).then_some(0));
        parts.positions.extend(found.map(|at| (id, at)));
    }
    if let [_] = parts.meshes[..] {
        // Unity passes over the names of objects, so a file without groups has this one mesh.
        parts.positions.extend([hashed_id("Mesh", "default", 0), ObjectId(FIRST_MESH)].map(|id| (id, 0)));
    }
    parts.texture_bytes = materials.texture_bytes();
    Ok((scene.finish(), parts))
}

/// The ids that the meta gives to meshes, with their names.
fn listed_meshes(settings: &Settings) -> Vec<(ObjectId, &str)> {
    let rows = |table| settings.get(table).into_iter().flat_map(Property::children);
    let old = rows("fileIDToRecycleName").filter_map(|row| Some((row.key()?.parse().ok()?, row.text()?)));
    let old = old.filter(|(id, _)| (FIRST_MESH..FIRST_MESH + 100_000).contains(id));
    let new = rows("internalIDToNameTable")
        .filter_map(|row| Some((parse(row.get("first.43"))?, row.field("second")?.text()?)));
    old.chain(new).map(|(id, name)| (ObjectId(id), name)).collect()
}

/// The MTL files as one, with their paths made to start at the model's folder. Without one, materials are only names.
fn libraries(context: &mut Context<'_>, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    for named in Format::Obj.embedded_paths(bytes).unwrap_or_default() {
        let Ok(library) = paths::find(context, named.path()) else { continue };
        let text = context.read_other(library.path(), Part::File)?.unwrap_or_default();
        let folder = named.path().rsplit_once(['/', '\\']).map(|(folder, _)| folder);
        let moved = Format::Mtl.rewrite_paths(&text, |path| Some(format!("{}/{path}", folder?)));
        all.extend(crate::embedded::without_bom(moved.as_deref().unwrap_or(&text)).iter().chain(b"\n"));
    }
    Ok(all)
}
