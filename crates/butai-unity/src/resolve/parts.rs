//! One file's objects, sorted by their role, before any prefab is looked at.

use std::sync::Arc;

use butai_scene::{NodeId, Object, ObjectId, PropertiesBuilder};
use foldhash::{HashMap, HashMapExt};

use super::extent::Extent;
use super::record::{self, InstanceRecord, Record};
use super::report::{Report, WarningKind};
use super::{Sources, Types, pack};
use crate::objects::{Links, Stub};
use crate::schema::classes;
use crate::{Document, Field, ReadError, class};

/// An object that is written out in full.
pub(super) struct Plain {
    pub object: Object,
    pub class_id: u32,
    pub links: Links,
}

impl Plain {
    pub fn id(&self) -> ObjectId {
        self.object.id().object()
    }

    pub fn line(&self) -> u32 {
        self.object.properties().origin().line()
    }

    /// A full object can name an instance too. Unity then replaces it by the prefab's, as it does a stub.
    pub fn as_stub(&self) -> Option<Stub> {
        let (instance, source) = (Some(self.links.named_instance?), self.links.source?);
        Some(Stub { id: self.id(), class_id: self.class_id, line: self.line(), instance, source })
    }
}

pub(super) struct Parts {
    pub plain: Vec<Plain>,
    pub stubs: Vec<Stub>,
    pub instances: Vec<InstanceRecord>,
    /// The Transforms and instances that a scene lists as its roots, with the line of the list.
    pub scene_roots: Option<(Vec<ObjectId>, u32)>,
    /// The GameObject that a legacy prefab names as its root.
    pub prefab_root: Option<ObjectId>,
    pub report: Report,
}

impl Parts {
    /// `needed` says for each object whether to read it, unless all are.
    pub fn read(
        path: Arc<str>,
        file: &Document,
        needed: Option<&[bool]>,
        types: &Types,
        sources: &dyn Sources,
    ) -> Result<Self, ReadError> {
        let mut builder = PropertiesBuilder::new(path.clone());
        let objects = || file.objects().filter(|object| needed.is_none_or(|needed| needed[object.position()]));
        // Growing by doubling would leave much of the largest list unused.
        let full = objects().filter(|object| !object.is_stripped() && object.class_id() != class::PREFAB_INSTANCE);
        let mut parts = Parts {
            plain: Vec::with_capacity(full.count()),
            stubs: Vec::new(),
            instances: Vec::new(),
            scene_roots: None,
            prefab_root: None,
            report: Report::new(path),
        };
        let mut lines = HashMap::with_capacity(needed.map_or(file.objects().len(), |_| 0));
        for object in objects() {
            let (id, class_id) = (object.id(), object.class_id());
            let first = *lines.entry(id).or_insert(object.line());
            if first != object.line() {
                let message = format!("the id &{id} is already used on line {first}; this object is left out");
                parts.report.warn(WarningKind::DuplicateId, object.line(), message);
            } else if object.is_stripped() {
                parts.stubs.push(Stub::read(object, object.parse()?.root()));
            } else if class_id == class::PREFAB_INSTANCE {
                match record::read(object)? {
                    Record::Instance(record) => parts.instances.push(record),
                    Record::Asset(root) => parts.prefab_root = root,
                }
            } else if class_id == class::SCENE_ROOTS {
                let roots = |list: Field<'_>| (list.children().filter_map(local_target).collect(), list.line());
                parts.scene_roots = object.parse()?.get("m_Roots").map(roots);
            } else {
                let class = classes::name_of(object);
                let (properties, links) = pack::pack(object, &class, &mut builder)?;
                let object = Object::new(NodeId::own(id), types.of(&class, &properties, sources), properties);
                parts.plain.push(Plain { object, class_id, links });
            }
        }
        Ok(parts)
    }

    /// The size of the file's own objects.
    pub fn extent(&self) -> Extent {
        let nodes = self.plain.iter().filter(|plain| plain.class_id == class::GAME_OBJECT).count();
        Extent { depth: 0, nodes, objects: self.plain.len() }
    }
}

fn local_target(field: Field<'_>) -> Option<ObjectId> {
    field.reference()?.local_target()
}
