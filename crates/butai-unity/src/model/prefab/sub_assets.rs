//! The meshes, materials and clips that a model holds, and the outside materials that take their place.

use butai_scene::{ObjectId, Reference};

use super::{NO_NAME, Prefab};
use crate::model::hierarchy::Part;
use crate::model::ids::{self, Class};
use crate::model::placement::mesh_offset;
use crate::model::settings::Materials;
use crate::model::value::{Value, text};
use crate::model::{fbx, materials, pipeline, search};

/// Tells a loader by which rules to build the meshes of a stored hierarchy. Those of release 0.1 have no version.
const IMPORT_VERSION: u32 = 2;

impl Prefab<'_> {
    pub(super) fn add_loose(&mut self, class: Class, name: &str, preferred: Option<ObjectId>) -> Reference {
        let id = self.ids.of_loose(class, name, preferred);
        let object = self.object(class, id, &vec![("m_Name", text(name))]);
        self.scene.add_loose(object);
        Reference::Asset(self.asset, id)
    }

    /// A mesh is named after the first node that shows it, without the number that sets equal names apart. The
    /// pivot is worked into the vertices, so nodes whose pivots differ cannot share one.
    pub(super) fn mesh(&mut self, part: &Part) -> Value {
        let (node, name) = (part.node, &*part.node.element.name);
        let geometry = node.mesh.as_ref().map_or(0, |mesh| mesh.element.element_id);
        let key = (geometry, mesh_offset(node, self.conversion.pivot(node)));
        if let Some(&made) = self.made.get(&key) {
            return Value::Reference(made);
        }
        // Equal names trade ids when their order changes, so a model that Unity never saw keeps those that it had.
        let former = self.former_meshes.get(&node.element.typed_id).copied();
        let id = self.ids.of_loose(ids::MESH, name, former.filter(|_| !self.settings.is_from_unity));
        let mut fields = vec![("m_Name", text(name)), ("importVersion", text(IMPORT_VERSION))];
        if let Some(former) = former.filter(|&former| former != id) {
            self.ids.add_alias(former, id);
            fields.push(("formerID", text(former)));
        }
        // A loader pairs renderers with the file's meshes in order, which this one has left.
        let at = self.positions[&node.element.typed_id];
        if self.is_moved(at) {
            let earlier = self.parts[..at].iter().filter(|part| part.node.mesh.is_some());
            fields.push(("movedFrom", text(earlier.count())));
        }
        let mesh = self.object(ids::MESH, id, &fields);
        self.scene.add_loose(mesh);
        Value::Reference(*self.made.entry(key).or_insert(Reference::Asset(self.asset, id)))
    }

    /// One for each material that a face uses, in the order of first use.
    pub(super) fn materials(&mut self, node: &ufbx::Node) -> Value {
        let order = node.mesh.iter().filter(|_| node.materials.len() > 1).flat_map(|mesh| {
            let is_used = |&slot: &usize| mesh.material_parts.get(slot).is_some_and(|part| part.num_faces > 0);
            mesh.material_part_usage_order.iter().map(|&slot| slot as usize).filter(is_used)
        });
        let mut slots: Vec<_> = order.collect();
        if slots.is_empty() {
            slots.push(0);
        }
        Value::List(slots.into_iter().map(|slot| self.material(node.materials.get(slot).map(|it| &**it))).collect())
    }

    /// Those that the meta cuts, or else one for each take that moves something.
    pub(super) fn clips(&mut self) -> Vec<Reference> {
        let (settings, file) = (self.settings, self.file);
        if !settings.animation || !settings.has_clips {
            return Vec::new();
        }
        let cut = settings.clips.iter().map(|clip| (&*clip.name, &*clip.take, clip.id));
        let takes: Vec<&str> =
            fbx::takes(file).filter(|_| settings.clips.is_empty()).map(|take| &*take.element.name).collect();
        // The sole take of `Hero@Walk.fbx` is called Walk.
        let suffix = self.stem.split_once('@').map(|(_, name)| name).filter(|_| takes.len() == 1);
        let whole = takes.iter().map(|&take| (suffix.unwrap_or(take), take, None));
        let add = |(name, take, id): (&str, &str, Option<ObjectId>)| {
            let by_take = (name != take).then(|| self.ids.next_hash(ids::CLIP, take));
            let clip = self.add_loose(ids::CLIP, name, id.or(by_take.filter(|_| settings.clips.is_empty())));
            by_take.into_iter().for_each(|alias| self.add_alias(alias, clip));
            clip
        };
        cut.chain(whole).map(add).collect()
    }

    fn add_alias(&mut self, alias: ObjectId, loose: Reference) {
        if let Some((_, id)) = loose.asset() {
            self.ids.add_alias(alias, id);
        }
    }

    /// A material inside the model. `key` is the file's id for it.
    fn embedded(&mut self, key: u32, name: &str) -> Reference {
        let key = (key, [0; 12]);
        let reference = self.made.get(&key).copied().unwrap_or_else(|| self.add_loose(ids::MATERIAL, name, None));
        self.made.insert(key, reference);
        reference
    }

    fn material(&mut self, material: Option<&ufbx::Material>) -> Value {
        let (key, written) = material.map_or((u32::MAX, NO_NAME), |it| (it.element.element_id, &*it.element.name));
        let (name, settings) = (materials::file_name(written), self.settings);
        let remaps = &settings.remapped_materials;
        Value::Reference(match (settings.materials, remaps.get(&name).or(remaps.get(written))) {
            (Materials::None, Some(&remapped)) if !self.is_gone(remapped) => remapped,
            (Materials::None, _) => self.default_material(),
            _ if material.is_none() && !settings.invents_material => {
                // Release 0.1 made one up, and its scenes may name it.
                if !settings.is_from_unity {
                    self.embedded(key, NO_NAME);
                }
                self.default_material()
            }
            (Materials::Searched(..), remapped) => {
                let found =
                    self.search.as_ref().and_then(|search| materials::find(self.sources, search, self.path, material));
                match found.or(remapped.copied()) {
                    Some(found) => found,
                    // Unity would make the file, so a null would wrongly claim that the slot is empty.
                    None => return text(name),
                }
            }
            (_, Some(remapped)) => *remapped,
            (Materials::Embedded, None) => {
                let material = self.embedded(key, &name);
                self.add_alias(ids::hash(ids::MATERIAL, written, 0), material);
                material
            }
        })
    }

    fn is_gone(&self, material: Reference) -> bool {
        material.asset().is_some_and(|(file, _)| search::is_gone(file, |file| self.sources.path(file).is_some()))
    }

    fn default_material(&mut self) -> Reference {
        *self.default_material.get_or_insert_with(|| pipeline::default_material(self.sources))
    }
}
