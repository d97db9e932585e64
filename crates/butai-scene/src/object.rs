//! Objects, their types, and the prefab instances that they come from.

use std::sync::Arc;

use crate::{AssetId, NodeId, ObjectId, Properties, Property};

/// The type of an object: an engine class and, for a script component, its script. Cloning is cheap.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct ObjectType(Arc<TypeData>);

#[derive(PartialEq, Eq, Debug)]
struct TypeData {
    class: Box<str>,
    script: Option<(AssetId, ObjectId)>,
    script_name: Option<Box<str>>,
    /// The name of the script's file, where that is not its class's.
    alias: Option<Box<str>>,
}

impl ObjectType {
    /// An engine class, such as `Rigidbody`.
    pub fn new(class: &str) -> Self {
        Self(Arc::new(TypeData { class: class.into(), script: None, script_name: None, alias: None }))
    }

    /// An object of `class` that is run by `script`, whose class name may be unknown.
    pub fn scripted(class: &str, script: Option<(AssetId, ObjectId)>, script_name: Option<&str>) -> Self {
        Self(Arc::new(TypeData { class: class.into(), script, script_name: script_name.map(Into::into), alias: None }))
    }

    /// The same, which also answers to the name of its script's file.
    #[doc(hidden)]
    pub fn with_alias(self, file_name: Option<&str>) -> Self {
        let Some(alias) = file_name.filter(|name| *name != self.name()) else { return self };
        let TypeData { class, script, script_name, .. } = &*self.0;
        Self(Arc::new(TypeData {
            class: class.clone(),
            script: *script,
            script_name: script_name.clone(),
            alias: Some(alias.into()),
        }))
    }

    /// Its name, and that of its script's file if that is another.
    #[doc(hidden)]
    pub fn names(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name()).chain(self.0.alias.as_deref())
    }

    /// The name that people know: the script's class where that is known, or else the engine class.
    pub fn name(&self) -> &str {
        self.0.script_name.as_deref().unwrap_or(&self.0.class)
    }

    /// The engine class; `MonoBehaviour` for a script component.
    pub fn class(&self) -> &str {
        &self.0.class
    }

    pub(crate) fn script_name(&self) -> Option<&str> {
        self.0.script_name.as_deref()
    }

    /// The script's asset, and its id within that asset.
    pub fn script(&self) -> Option<(AssetId, ObjectId)> {
        self.0.script
    }
}

/// Anything with an id and properties: a node, a component, or a loose object such as a material.
#[derive(Clone, PartialEq, Debug)]
pub struct Object {
    id: NodeId,
    object_type: ObjectType,
    properties: Properties,
}

impl Object {
    /// An object made of these parts.
    pub fn new(id: NodeId, object_type: ObjectType, properties: Properties) -> Self {
        Self { id, object_type, properties }
    }

    /// The id within the scene.
    pub fn id(&self) -> NodeId {
        self.id
    }

    /// The type.
    pub fn object_type(&self) -> &ObjectType {
        &self.object_type
    }

    /// The values. Links to parents, children, components and prefabs are the scene's structure instead.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// The same after an edit of `file`, where `shift` tells how far each of its lines has moved.
    #[doc(hidden)]
    #[must_use]
    pub fn shifted(&self, file: &str, shift: &impl Fn(u32) -> i32) -> Self {
        let mut object = self.clone();
        object.properties.shift_lines(file, shift);
        object
    }

    /// The object's own name, which is empty for most components.
    pub fn name(&self) -> &str {
        self.properties.field("m_Name").and_then(Property::text).unwrap_or("")
    }
}

/// What makes a node the root of a prefab or model instance. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Instance(Arc<InstanceData>);

#[derive(Clone, Debug)]
struct InstanceData {
    source: AssetId,
    file: Arc<str>,
    line: u32,
    base: Option<Instance>,
    problem: Option<Box<str>>,
}

impl Instance {
    /// An instance of `source` that is written at `line` of `file`. If the source is a variant, `base` is the
    /// instance at its root.
    pub fn new(source: AssetId, file: Arc<str>, line: u32, base: Option<Instance>) -> Self {
        Self(Arc::new(InstanceData { source, file, line, base, problem: None }))
    }

    /// An instance whose source could not be read, for the reason given.
    pub fn placeholder(source: AssetId, file: Arc<str>, line: u32, problem: &str) -> Self {
        Self(Arc::new(InstanceData { source, file, line, base: None, problem: Some(problem.into()) }))
    }

    /// The prefab or model.
    pub fn source(&self) -> AssetId {
        self.0.source
    }

    /// The file that holds the instance.
    pub fn file(&self) -> &str {
        &self.0.file
    }

    /// The line of that file which names the source.
    pub fn line(&self) -> u32 {
        self.0.line
    }

    pub(crate) fn shifted(&self, file: &str, shift: &impl Fn(u32) -> i32) -> Self {
        match shift(self.line()) {
            by if by == 0 || self.file() != file => self.clone(),
            by => Self(Arc::new(InstanceData { line: self.line().saturating_add_signed(by), ..(*self.0).clone() })),
        }
    }

    /// This instance, then for a variant the instance that it is based on, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Instance> {
        std::iter::successors(Some(self), |instance| instance.0.base.as_ref())
    }

    /// Why the node is only a placeholder for its source, if it is.
    pub fn problem(&self) -> Option<&str> {
        self.chain().find_map(|instance| instance.0.problem.as_deref())
    }
}
