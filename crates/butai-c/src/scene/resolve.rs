//! From a reference in a scene or a model to the data that loaded with it.

use std::sync::Arc;

use butai_formats::{Model, SceneAsset};
use butai_link::Mirror;
use butai_scene::Reference;

use crate::assets::*;
use crate::boundary::{Failure, In, Out, Result, butai_result};
use crate::data::butai_data;
use crate::values::{butai_id, butai_reference};

fn in_scene(scene: &SceneAsset, reference: Reference, kind: butai_kind) -> Result<butai_data> {
    Ok(match kind {
        BUTAI_KIND_MESH => butai_data::of(scene.mesh(reference)?),
        BUTAI_KIND_MATERIAL => butai_data::of(scene.material(reference)?),
        BUTAI_KIND_TEXTURE => butai_data::of(scene.texture(reference)?),
        BUTAI_KIND_SPRITES => butai_data::of(Arc::new(scene.sprite(reference)?)),
        BUTAI_KIND_AUDIO => butai_data::of(scene.audio(reference)?),
        BUTAI_KIND_MODEL => butai_data::of(scene.model(reference.asset().ok_or_else(|| lacks("model"))?.0)?),
        _ => return Err(not_held(kind)),
    })
}

fn in_model(model: &Model, reference: Reference, kind: butai_kind) -> Result<butai_data> {
    Ok(match kind {
        BUTAI_KIND_MESH => butai_data::of(model.mesh(reference).ok_or_else(|| lacks("mesh"))?.mesh.clone()),
        BUTAI_KIND_MATERIAL => butai_data::of(model.material(reference).ok_or_else(|| lacks("material"))?.get()?),
        _ => return Err(not_held(kind)),
    })
}

fn in_mirror(mirror: &Mirror, reference: Reference, kind: butai_kind) -> Result<butai_data> {
    Ok(match kind {
        BUTAI_KIND_MESH => butai_data::of(mirror.mesh(reference).ok_or_else(|| lacks("mesh"))?.clone()),
        BUTAI_KIND_MATERIAL => {
            butai_data::of(Arc::new(mirror.decoded_material(reference).ok_or_else(|| lacks("material"))?))
        }
        BUTAI_KIND_TEXTURE => {
            butai_data::of(mirror.texture(reference).ok_or_else(|| lacks("texture"))?.decoded().get()?)
        }
        _ => return Err(not_held(kind)),
    })
}

fn lacks(what: &str) -> Failure {
    Failure::not_found(format_args!("the reference names no {what} here"))
}

fn not_held(kind: butai_kind) -> Failure {
    Failure::argument(format_args!("data of kind {kind} does not load with its user"))
        .hint("load the reference's GUID with `butai_assets_load`")
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_resolve(
    scene: butai_data,
    reference: In<butai_reference>,
    kind: butai_kind,
    data: Out<butai_data>,
) -> butai_result {
    data.fill(|| {
        let (datum, reference) = (scene.get()?, reference.get("reference")?.checked()?);
        match (datum.find(), datum.find()) {
            (Some(model), _) => in_model(model, reference, kind),
            (_, Some(mirror)) => in_mirror(mirror, reference, kind),
            _ => in_scene(datum.get("a loaded scene or model")?, reference, kind),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_scene_material(
    scene: butai_data,
    node: butai_id,
    part: usize,
    material: Out<butai_data>,
) -> butai_result {
    material.fill(|| {
        let datum = scene.get()?;
        let view = datum.node(node)?.mesh().ok_or_else(|| Failure::not_found("the node shows no mesh"))?;
        if let Some(mirror) = datum.find() {
            return match view.materials.get(part) {
                Some(Reference::Null) => Ok(butai_data::of(Arc::new(butai_formats::Material::default()))),
                named => in_mirror(mirror, named.copied().unwrap_or(Reference::Null), BUTAI_KIND_MATERIAL),
            };
        }
        let Some(model) = datum.find::<Model>() else {
            return Ok(butai_data::of(datum.get::<SceneAsset>("a loaded scene or model")?.material_in(&view, part)?));
        };
        let named = view.materials.get(part).and_then(|&reference| model.material(reference));
        let linked = named.or_else(|| model.mesh(view.mesh)?.materials.get(part));
        let absent = || Failure::not_found(format_args!("the mesh has no material for part {part}"));
        Ok(butai_data::of(linked.ok_or_else(absent)?.get()?))
    })
}
