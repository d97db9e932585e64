//! From a resolved object to its part of the result.

use std::cell::OnceCell;
use std::collections::HashMap;

use butai_project::{Project, TargetNames};
use butai_scene::{Located, Node, NodeId, PropertyPath, Reference, Shape};
use butai_ui::Layout;
use butai_unity::schema::{Declared, Source};
use butai_unity::{Resolved, SkipReason};

use super::{Field, Object, Property, Show, Skipped, Value, as_node, rects};
use crate::names;

pub(super) struct Reader<'a> {
    project: &'a Project,
    resolved: &'a Resolved,
    request: &'a Show,
    targets: TargetNames<'a>,
    skipped: HashMap<NodeId, Vec<&'a butai_unity::Skipped>>,
    layout: OnceCell<Layout>,
}

/// The values of `object` with their paths, or those under `only`; `None` if it has no such property.
pub(super) fn rows<'a>(
    object: Located<'a>,
    only: Option<&str>,
    is_grouped: bool,
) -> Option<Vec<(String, butai_scene::Property<'a>)>> {
    let fields = object.object().properties().fields();
    let wanted = match only {
        Some(path) => PropertyPath::locate(path, fields.clone())?.0,
        None => PropertyPath::default(),
    };
    let mut rows = Vec::new();
    PropertyPath::walk(fields, |path, value| {
        let path = path();
        if !path.steps().starts_with(wanted.steps()) {
            return wanted.steps().starts_with(path.steps());
        }
        let is_part = |part: butai_scene::Property<'_>| part.text().is_some() && part.origin() == value.origin();
        let is_row = value.children().next().is_none()
            || (is_grouped && value.shape() == Shape::Map && value.children().all(is_part));
        rows.extend(is_row.then(|| (path.to_string(), value)));
        !is_row
    });
    Some(rows)
}

/// The object that an override without effect is shown under. One without a target goes to the instance's root.
fn owner(resolved: &Resolved, skipped: &butai_unity::Skipped) -> Option<NodeId> {
    let id = if matches!(skipped.reason, SkipReason::PastTheEnd | SkipReason::OtherShape) {
        resolved.lookup_in(skipped.instance, skipped.change.target().object()).found()?.object().id()
    } else {
        resolved.instance_root(skipped.instance)?.id()
    };
    (id.instance() == Some(skipped.instance)).then_some(id)
}

impl<'a> Reader<'a> {
    pub fn new(project: &'a Project, resolved: &'a Resolved, request: &'a Show) -> Self {
        let mut skipped = HashMap::<_, Vec<_>>::new();
        for change in resolved.skipped().iter().filter(|_| request.property.is_none()) {
            owner(resolved, change).into_iter().for_each(|id| skipped.entry(id).or_default().push(change));
        }
        Self { project, resolved, request, targets: project.target_names(), skipped, layout: OnceCell::new() }
    }

    /// `None` if it lacks the property that was asked for.
    pub fn object(&self, located: Located<'_>) -> Option<Object> {
        let (object, properties) = (located.object(), located.object().properties());
        let only = self.request.property.as_ref().map(|typed| match properties.get(typed) {
            Some(_) => typed.clone(),
            None => self.project.script_schema(properties).stored_path(typed),
        });
        let rows = rows(located, only.as_deref(), self.request.grouped)?;
        let placed = located.node().filter(|_| matches!(object.object_type().class(), "Transform" | "RectTransform"));
        let skipped = self.skipped.get(&object.id()).into_iter().flatten().map(|skipped| Skipped {
            property: skipped.change.short_path().to_string(),
            line: skipped.change.line(),
            reason: skipped.reason.to_string(),
        });
        let instances = as_node(located).and_then(Node::instance).into_iter().flat_map(|instance| instance.chain());
        let sources = instances.map(|instance| {
            (names::describe(self.project, instance.source()), instance.file().into(), instance.line())
        });
        let layout = || self.layout.get_or_init(|| rects::lay_out(self.project, self.resolved));
        Some(Object {
            id: self.resolved.display_id(object.id()),
            object: located.path(),
            type_name: object.object_type().name().into(),
            file: properties.origin().file().into(),
            line: properties.origin().line(),
            world: placed.map(|node| rects::world(node, layout).map(f64::from)),
            rect: placed
                .filter(|node| Layout::concerns(*node) && only.is_none())
                .and_then(|node| rects::in_parent(layout(), node)),
            properties: rows.into_iter().map(|(path, value)| self.property(located, path, value)).collect(),
            skipped: skipped.collect(),
            sources: sources.collect(),
        })
    }

    fn property(&self, owner: Located<'_>, path: String, value: butai_scene::Property<'_>) -> Property {
        let declared = self.project.script_schema(owner.object().properties()).declared(&path);
        let readable = declared.as_ref().zip(value.text()).and_then(|(declared, text)| declared.readable(text));
        let field = |Declared { name, type_name, place: (path, line), .. }| Field { name, type_name, path, line };
        let origin = value.origin();
        Property {
            property: path,
            value: value_of(self.project, self.resolved, &self.targets, value),
            is_override: origin.is_override(),
            file: origin.file().into(),
            line: origin.line(),
            field: declared.map(field),
            readable,
        }
    }
}

/// A value of `resolved`, with the name of what it points at.
pub(crate) fn value_of(
    project: &Project,
    resolved: &Resolved,
    targets: &TargetNames<'_>,
    value: butai_scene::Property<'_>,
) -> Value {
    let part = |part: butai_scene::Property<'_>| {
        (part.key().unwrap_or_default().into(), part.text().unwrap_or_default().into())
    };
    match value.shape() {
        Shape::Text(text) => Value::Text(text.into()),
        Shape::Reference(Reference::Local(id)) => {
            Value::Local { id: resolved.display_id(id), object: resolved.scene().get(id).map(Located::path) }
        }
        Shape::Reference(Reference::Asset(guid, object)) => Value::Asset {
            id: object.to_string(),
            object: targets.inner_name(guid, object),
            guid,
            path: project.asset(guid).map(|asset| asset.path()),
            description: names::describe(project, guid),
        },
        Shape::List => Value::EmptyList,
        Shape::Map => Value::Parts(value.children().map(part).collect()),
        _ => Value::None,
    }
}
