//! The artist's own components as Unity's text: on the project's class of that name, if it has one.

use std::collections::BTreeSet;

use butai_project::{NewComponent, Project, ScriptSchema};
use butai_scene::{Node, Object, ObjectId, ObjectType, Properties, Property, Reference, Scene, Shape};
use butai_unity::edit::{Map, Value};
use butai_unity::objects::script_header;
use butai_unity::schema::defaults::EditorVersion;
use butai_unity::schema::{Declared, Holds, Source};
use butai_unity::{FileRef, compose};
use foldhash::HashMap;

/// The first editor whose scenes list their roots, as the saved one does.
const OLDEST: EditorVersion = [2022, 2];

/// Whether this is one of the artist's own components.
pub fn is_own(component: &Object) -> bool {
    component.object_type().class() == "MonoBehaviour"
}

/// For each component, the paths that the artist has set. Its other values are only its class's defaults.
#[derive(Default)]
pub struct SetPaths(HashMap<ObjectId, Vec<String>>);

impl SetPaths {
    /// Whether the link has no say in this property of an object.
    pub fn is_default(&self, object: ObjectId, property: &str) -> bool {
        let is_within = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let is_apart = |path: &String| !is_within(property, path) && !is_within(path, property);
        !property.is_empty() && self.0.get(&object).is_some_and(|paths| paths.iter().all(is_apart))
    }
}

/// The components of one scene.
#[derive(Default)]
pub struct Written {
    /// The fields of each, after its GameObject.
    pub fields: HashMap<ObjectId, Map<'static>>,
    pub set: SetPaths,
    /// Each a cause and a hint.
    pub warnings: BTreeSet<(String, &'static str)>,
}

/// A class of the project's, and an object that makes its schema answer.
struct Class(NewComponent, Properties);

fn class(project: &Project, name: &str, warnings: &mut BTreeSet<(String, &'static str)>) -> Option<Class> {
    let class = project.exact_class(name);
    let made = class.new_component(project.editor().unwrap_or(OLDEST).max(OLDEST));
    // An artist who types `Light.flicker` or `Button.id` is not asking for a second light, or for uGUI.
    let is_projects = |made: &NewComponent| {
        let script = made.object_type.script();
        made.object_type.class() == "MonoBehaviour" && script.is_none_or(|(guid, _)| project.asset(guid).is_some())
    };
    let (cause, hint) = match made {
        Ok(made) if is_projects(&made) => {
            let needed = project.required_by(&made.object_type).join(", ");
            if !needed.is_empty() {
                let cause = format!("`{name}` requires {needed}, and the link adds no such component by itself");
                warnings.insert((cause, "add it to the saved scene; later saves keep it"));
            }
            let probe = compose::script_probe(&made.object_type);
            return Some(Class(made, probe));
        }
        Ok(_) => (format!("`{name}` is saved as a component of your own, and not as Unity's"), "give it another name"),
        Err(_) if !project.is_unity() => return None,
        Err(error) => (
            format!("Unity will show the component `{name}` as a missing script: {}", error.cause()),
            "write a MonoBehaviour of that name; the next save then uses it",
        ),
    };
    warnings.insert((cause, hint));
    None
}

pub fn write(project: &Project, scene: &Scene) -> Written {
    let (mut written, mut classes) = (Written::default(), HashMap::default());
    let own = || {
        scene
            .nodes()
            .flat_map(|node| node.components().iter().filter(|part| is_own(part)).map(move |part| (node, part)))
    };
    for name in own().map(|(_, component)| component.object_type().name()) {
        classes.entry(name).or_insert_with(|| class(project, name, &mut written.warnings));
    }
    for (node, component) in own() {
        let name = component.object_type().name();
        let class = classes[name].as_ref();
        let schema = class.map(|class| project.script_schema(&class.1));
        let mut overlay = Overlay { scene, classes: &classes, schema, set: compose::script_keys(), losses: Vec::new() };
        let start = class.map_or_else(|| script_header(FileRef::NULL, name), |class| class.0.fields.clone());
        let fields = overlay.map(start, component.properties().fields(), "");
        for (path, reason) in overlay.losses {
            let cause = format!("`{name}.{path}` of {:.100} is not saved: {reason}", node.name());
            written.warnings.insert((cause, "change the property, or the class"));
        }
        written.fields.insert(component.id().object(), fields);
        written.set.0.insert(component.id().object(), overlay.set);
    }
    written
}

/// Lays one component's values over its class's.
struct Overlay<'a> {
    scene: &'a Scene,
    classes: &'a HashMap<&'a str, Option<Class>>,
    /// Without a class, any field can have any value.
    schema: Option<ScriptSchema<'a>>,
    set: Vec<String>,
    /// Each a path and a reason.
    losses: Vec<(String, String)>,
}

fn takes(declared: Option<&Declared>, default: Option<&Value<'_>>) -> String {
    let kind = match (declared, default) {
        (Some(declared), _) => format!("`{}`", declared.type_name),
        (_, Some(Value::Reference(_))) => "an object".into(),
        (_, Some(Value::List(_))) => "a list".into(),
        (_, Some(Value::Map(map) | Value::Inline(map))) => Vec::from_iter(map.keys()).join(", "),
        _ => "a single value".into(),
    };
    format!("the field takes {kind}")
}

impl Overlay<'_> {
    fn map<'p>(&mut self, start: Map<'static>, sent: impl Iterator<Item = Property<'p>>, above: &str) -> Map<'static> {
        let mut entries: Vec<_> = start.entries().map(|(key, value)| (key.to_owned(), value.clone())).collect();
        let places: HashMap<_, _> = start.keys().zip(0..).collect();
        for (key, field) in sent.filter_map(|field| Some((field.key()?, field))) {
            let (path, place) = (format!("{above}{key}"), places.get(key).copied());
            let value = match compose::is_reserved(key, above.is_empty()) {
                true => Err("Unity keeps that name for itself".into()),
                false => self.value(place.map(|at: usize| &entries[at].1), field, &path),
            };
            match (value, place) {
                (Ok(value), Some(at)) => entries[at].1 = value,
                (Ok(value), None) => entries.push((key.into(), value)),
                (Err(reason), _) => self.losses.push((path, reason)),
            }
        }
        entries.into_iter().collect()
    }

    fn value(
        &mut self,
        default: Option<&Value<'static>>,
        sent: Property<'_>,
        path: &str,
    ) -> Result<Value<'static>, String> {
        let declared = self.schema.and_then(|schema| schema.declared(path));
        let unwritten = self.schema.filter(|_| default.is_none() && !path.contains(['.', '[']));
        let unwritten = unwritten.and_then(|schema| schema.unwritten(path)).map(|(_, value, _)| value);
        let (declared, default) = (declared.as_ref(), default.or(unwritten.as_ref()));
        let (is_list, holds) = (declared.map(|field| field.is_list), declared.map(|field| &field.holds));
        let is_free = default.is_none() && declared.is_none();
        if is_free && self.schema.is_some() && !path.contains('[') {
            return Err("the class has no such field".into());
        }
        let spelt = |text: &str| match declared {
            Some(field) if field.holds == Holds::Real && text.parse::<f64>().is_err() => Err(takes(declared, default)),
            Some(field) => field.read(text).map(Value::from).map_err(|wanted| format!("the field takes {wanted}")),
            None => Ok(text.to_owned().into()),
        };
        let is_scalar = !matches!(holds, Some(Holds::Reference)) && (default.is_some() || holds != Some(&Holds::Other));
        let value = match (sent.shape(), default) {
            (Shape::List, _) if declared.is_some_and(|field| field.hex_width().is_some()) => {
                let items: Option<Vec<_>> = sent.children().map(Property::text).collect();
                spelt(&format!("[{}]", items.ok_or_else(|| takes(declared, default))?.join(", ")))?
            }
            (Shape::List, None | Some(Value::List(_))) if is_list != Some(false) => {
                let blank = self.schema.and_then(|schema| schema.new_item(path));
                let item = |(at, item)| self.value(blank.as_ref(), item, &format!("{path}[{at}]"));
                Value::List(sent.children().enumerate().map(item).collect::<Result<_, _>>()?)
            }
            _ if is_list == Some(true) => return Err(takes(declared, default)),
            (Shape::Text(text), None | Some(Value::Text(_) | Value::Quoted(_))) if is_scalar => spelt(text)?,
            (Shape::Reference(target), None | Some(Value::Reference(_)))
                if holds.is_none_or(|holds| *holds == Holds::Reference) =>
            {
                self.reference(target, path).ok_or_else(|| takes(declared, default))?.into()
            }
            // A vector is no colour, and half of one would be a wrong value.
            (Shape::Map, Some(Value::Inline(parts)))
                if sent.children().all(|part| parts.keys().any(|key| part.key() == Some(key))) =>
            {
                self.map(parts.clone(), sent.children(), &format!("{path}.")).inline()
            }
            (Shape::Map, Some(Value::Map(fields))) => {
                return Ok(self.map(fields.clone(), sent.children(), &format!("{path}.")).into());
            }
            (Shape::Map, None) if holds.is_none_or(|holds| *holds == Holds::Other) => {
                compose::nested(self.map(Map::new(), sent.children(), &format!("{path}.")))
            }
            _ => return Err(takes(declared, default)),
        };
        self.set.push(path.into());
        Ok(value)
    }

    /// The node's GameObject, or else that component of it which the field takes.
    fn reference(&self, target: Reference, path: &str) -> Option<FileRef> {
        let node = target.local().and_then(|id| self.scene.get(id)?.node());
        let Some(node): Option<Node<'_>> = node else { return Some(FileRef::NULL) };
        let takes = |object: &Object| self.schema?.takes(path, self.saved_type(object));
        let whole = Some(node.object()).filter(|object| takes(object) != Some(false));
        let chosen = whole.or_else(|| node.components().iter().find(|component| takes(component) == Some(true)))?;
        Some(FileRef::local(chosen.id().object()))
    }

    fn saved_type<'o>(&'o self, object: &'o Object) -> &'o ObjectType {
        let class = self.classes.get(object.object_type().name()).and_then(Option::as_ref).filter(|_| is_own(object));
        class.map_or(object.object_type(), |class| &class.0.object_type)
    }
}
