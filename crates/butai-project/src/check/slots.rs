//! Whether a material's reference lies in a slot that its shader lacks, and so has no effect.

use butai_scene::AssetId;
use butai_unity::objects::shaders::{self, Slots};
use butai_unity::{Document, Field, FileRef, RawObject};
use foldhash::HashSet;

use crate::{Asset, Project, encoding, paths};

/// `offset` is where the reference is written. Where the shader cannot be read, every slot counts.
pub(super) fn is_unused(project: &Project, document: &Document, object: RawObject<'_>, offset: usize) -> bool {
    let lacks_slot = || {
        let tree = Some(object).filter(|object| object.class_id() == shaders::MATERIAL)?.parse().ok()?;
        let slot = shaders::slot_at(object, tree.root(), offset)?;
        Some(!slots_of(project, shader(project, document, tree.root(), MOST_PARENTS)?)?.contains(&slot))
    };
    lacks_slot().unwrap_or(false)
}

/// Ends a cycle of variants.
const MOST_PARENTS: u32 = 32;

fn shader(project: &Project, document: &Document, material: Field<'_>, parents_left: u32) -> Option<FileRef> {
    let Some(parent) = shaders::parent_of(material) else { return shaders::shader_of(material) };
    // A parent in a package or a model cannot be opened. Then the variant's last record of the shader is all there is.
    let other = parent.asset().map(|guid| project.asset(guid)?.document().ok());
    let holder = other.as_ref().map_or(Some(document), Option::as_ref);
    match holder.and_then(|holder| Some((holder, holder.object(parent.object())?.parse().ok()?))) {
        Some((holder, tree)) => shader(project, holder, tree.root(), parents_left.checked_sub(1)?),
        None => shaders::shader_of(material),
    }
}

fn slots_of(project: &Project, shader: FileRef) -> Option<Slots> {
    let Some(asset) = project.asset(shader.asset()?) else { return shaders::known_slots(shader) };
    if paths::has_extension(asset.name(), &["shader"]) {
        return shaders::shaderlab_slots(&text(asset)?);
    }
    let graph = Some(asset).filter(|asset| paths::has_extension(asset.name(), &["shadergraph"]))?;
    shaders::graph_slots(&text(graph)?).filter(|_| !gains_properties(graph))
}

/// Whether any sub-graph below `graph` promotes a property of its own to the shader.
fn gains_properties(graph: Asset<'_>) -> bool {
    let (mut pending, mut seen) = (vec![graph], HashSet::default());
    while let Some(user) = pending.pop() {
        let guids = user.links().iter().map(|link| AssetId::from_bytes(link.guid)).filter(|&guid| seen.insert(guid));
        let used = guids.filter_map(|guid| graph.project().asset(guid));
        for sub_graph in used.filter(|asset| paths::has_extension(asset.name(), &["shadersubgraph"])) {
            if text(sub_graph).is_none_or(|text| shaders::promotes_properties(&text)) {
                return true;
            }
            pending.push(sub_graph);
        }
    }
    false
}

/// Comments in old code pages are common, and do not matter here.
fn text(asset: Asset<'_>) -> Option<String> {
    let bytes = asset.read_within_limits().ok()?;
    Some(encoding::decode(asset.name(), &bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()))
}
