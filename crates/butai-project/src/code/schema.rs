//! What a script's code tells the schema about the fields of one object.

use butai_csharp::{Code, Field, Initial, ManagedType, Shape, Type};
use butai_scene::{Properties, Property};
use butai_unity::edit::{Map, Value};
use butai_unity::objects::managed_objects;
use butai_unity::schema::defaults::Defaults;
use butai_unity::schema::{Declared, Holds, Integer, Meaning, Source, field};

use super::Scripts;
use super::first_values::FirstValues;
use crate::Project;

/// The fields of one script object. The code is read only when a question needs it.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct ScriptSchema<'a> {
    project: &'a Project,
    object: &'a Properties,
}

/// One key of a path, with the positions after it.
pub(super) struct Step<'t> {
    pub key: &'t str,
    /// As it is written: `[2]`, `.Array.data[2]`, `.Array.size` or nothing.
    rest: &'t str,
}

/// A step that a field takes.
struct Followed<'t, 'a> {
    step: Step<'t>,
    layout: std::sync::Arc<butai_csharp::Layout>,
    /// The map that the field is in, if the data has it.
    holder: Option<Vec<Property<'a>>>,
}

impl Followed<'_, '_> {
    fn field(&self) -> &Field {
        self.layout.field(self.step.key).expect("only a key of the layout is followed")
    }

    fn stored(&self) -> Option<Property<'_>> {
        let values = self.holder.as_ref()?;
        self.field().keys().find_map(|key| values.iter().find(|value| value.key() == Some(key)).copied())
    }
}

/// The first step of a path, and what follows its dot.
pub(super) fn split(path: &str) -> (Step<'_>, &str) {
    let (key, mut after) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
    if let Some(index) = after.strip_prefix('[').or_else(|| after.strip_prefix(".Array.data[")) {
        after = index.split_once(']').map_or("", |(_, after)| after);
    }
    after = after.strip_prefix(".Array.size").unwrap_or(after);
    (Step { key, rest: &path[key.len()..path.len() - after.len()] }, after.trim_start_matches('.'))
}

impl Step<'_> {
    fn index(&self) -> Option<usize> {
        self.rest.rsplit_once('[')?.1.strip_suffix(']')?.parse().ok()
    }
}

impl Project {
    /// What the code says of the fields of an object. It says nothing of one that is no script of the project's.
    #[doc(hidden)]
    pub fn script_schema<'a>(&'a self, object: &'a Properties) -> ScriptSchema<'a> {
        ScriptSchema { project: self, object }
    }
}

impl<'a> ScriptSchema<'a> {
    fn native(self) -> Option<&'a super::NativeComponent> {
        self.project.native_component_of(self.object)
    }

    fn class(self) -> Option<(&'a Scripts, Type)> {
        let (guid, _) = self.object.field(field::SCRIPT)?.reference()?.asset()?;
        let script = self.project.asset(guid).filter(|script| script.is_script() && script.size() > 0)?;
        let scripts = self.project.scripts();
        Some((scripts, scripts.class_of_script(script.guid()?)))
    }

    /// The steps of `path` as far as the code declares them, between the text before and after them.
    fn follow<'t>(self, path: &'t str) -> Option<(&'t str, Vec<Followed<'t, 'a>>, &'t str)> {
        let (scripts, mut class) = self.class()?;
        let (mut rest, mut holder) = (path, Some(self.object.fields().collect::<Vec<_>>()));
        for managed in managed_objects(self.object).filter(|_| path.starts_with(field::MANAGED_TABLE)) {
            if let Some(inner) = path.strip_prefix(&managed.path).and_then(|rest| rest.strip_prefix(".data.")) {
                let ManagedType::Found(id) = scripts.managed_type(managed.type_name) else { return None };
                (class, rest, holder) = (Type::of(id), inner, managed.data.map(|data| data.children().collect()));
            }
        }
        let (before, mut steps) = (&path[..path.len() - rest.len()], Vec::new());
        while !rest.is_empty() {
            let ((step, after), layout) = (split(rest), scripts.code.layout(&class));
            let Some(field) = layout.field(step.key) else { break };
            let values = holder.take();
            let value = values.iter().flatten().find(|value| field.keys().any(|key| value.key() == Some(key)));
            let value = value.and_then(|value| step.index().map_or(Some(*value), |at| value.children().nth(at)));
            class = if field.shape == Shape::Struct { field.value_type().clone() } else { Type::Unknown };
            (holder, rest) = (value.map(|value| value.children().collect()), after);
            steps.push(Followed { step, layout, holder: values });
        }
        Some((before, steps, rest))
    }

    fn respelt(self, path: &str, key_of: impl Fn(&Followed<'_, 'a>) -> Vec<String>) -> Vec<String> {
        let Some((before, steps, after)) = self.follow(path).filter(|(_, steps, _)| !steps.is_empty()) else {
            return vec![path.into()];
        };
        let mut spellings = vec![before.to_owned()];
        for followed in &steps {
            let longer = |start: &String| {
                let keys = key_of(followed).into_iter();
                keys.map(|key| format!("{start}{key}{}.", followed.step.rest)).collect::<Vec<_>>()
            };
            spellings = spellings.iter().flat_map(longer).take(64).collect();
        }
        spellings.into_iter().map(|start| (start + after).trim_end_matches('.').into()).collect()
    }

    /// `path` with the keys that the data has for its fields, which may be former ones or a backing field's.
    pub fn stored_path(self, path: &str) -> String {
        let backing = format!("<{}>k__BackingField{}", split(path).0.key, &path[split(path).0.key.len()..]);
        let path = if self.object.get(path).is_none() && self.declared(&backing).is_some() { &backing } else { path };
        let key = |it: &Followed<'_, 'a>| vec![it.stored().and_then(Property::key).unwrap_or(&it.field().key).into()];
        self.respelt(path, key).remove(0)
    }

    /// Each way in which an override can spell `path`. The one that Unity would write now is first.
    pub fn spellings(self, path: &str) -> Vec<String> {
        self.respelt(path, |followed| followed.field().keys().map(String::from).collect())
    }

    /// Whether the index allows that `path` differs from what the data has by a former name. It reads no code.
    pub(crate) fn may_be_renamed(self, mut path: &str) -> bool {
        let former = self.project.former_keys();
        let mut holder: Option<Property<'_>> = None;
        while !former.is_empty() && !path.is_empty() {
            let (step, after) = split(path);
            let Some(value) = holder.map_or_else(|| self.object.field(step.key), |map| map.field(step.key)) else {
                let keys = holder.into_iter().flat_map(Property::children);
                let keys = keys.chain(self.object.fields().filter(|_| holder.is_none())).filter_map(Property::key);
                return keys.chain([step.key, ""]).any(|key| former.contains(key));
            };
            (holder, path) = (Some(step.index().and_then(|at| value.children().nth(at)).unwrap_or(value)), after);
        }
        false
    }

    /// The key and first value of the field that `path` starts with, if the script declares it and the data lacks it;
    /// and the keys of the fields that come after it.
    pub fn unwritten(self, path: &str) -> Option<(String, Value<'static>, Vec<String>)> {
        if let Some(component) = self.native() {
            let key = Some(split(path).0.key).filter(|key| self.object.field(key).is_none())?;
            let mut fields = component.fields.iter().skip_while(|field| field.declared.name != key);
            return Some((
                key.into(),
                fields.next()?.first_value(),
                fields.map(|it| it.declared.name.clone()).collect(),
            ));
        }
        let (key, (scripts, class)) = (self.stored_path(split(path).0.key), self.class()?);
        let layout = scripts.code.layout(&class);
        let field = layout.field(&key).filter(|_| self.object.field(&key).is_none())?;
        let mut values = FirstValues::new(&scripts.code);
        // A value that is about to be replaced as a whole need not be known.
        let is_replaced = split(path).1.is_empty() && split(path).0.rest.is_empty() && !field.is_list();
        let value =
            values.of_field(field, 0).or_else(|| values.item(field, &Initial::Default, 0).filter(|_| is_replaced))?;
        Some((key, value, layout.fields[field.position + 1..].iter().map(|later| later.key.clone()).collect()))
    }

    /// The values that the code gives to a new object, as far as they are understood.
    pub fn first_values(self) -> Option<Map<'static>> {
        if let Some(component) = self.native() {
            return Some(component.first_values());
        }
        let (scripts, class) = self.class().filter(|(_, class)| class.id().is_some())?;
        let base = scripts.code.unity_base(&class).and_then(|base| Defaults::named(base.name()));
        let inherited = base.zip(self.project.editor()).map(|(base, version)| base.fields(version));
        Some(inherited.unwrap_or_default().and(FirstValues::new(&scripts.code).of_class(&class, 0)))
    }

    /// The same, as a resolved object has them.
    pub fn defaults(self) -> Option<Properties> {
        super::native::as_properties(self.first_values()?)
    }

    /// A new item for the list at `path`, if the script says what that is.
    pub fn new_item(self, path: &str) -> Option<Value<'static>> {
        if let Some(component) = self.native() {
            return component.field(path).filter(|field| field.is_list).map(|field| field.default.clone());
        }
        let (_, steps, _) = self.follow(path).filter(|(.., after)| after.is_empty())?;
        let field = Some(steps.last()?.field()).filter(|field| field.is_list())?;
        FirstValues::new(&self.project.scripts().code).item(field, &Initial::Default, 0)
    }

    /// Whether the field at `path` takes an object of this type, where that is known.
    pub fn takes(self, path: &str, object: &butai_scene::ObjectType) -> Option<bool> {
        if let Some(component) = self.native() {
            return Some(component.field(path)?.takes(object));
        }
        let (_, steps, _) = self.follow(path).filter(|(.., after)| after.is_empty())?;
        let scripts = self.project.scripts();
        scripts.code.is_a(&scripts.class_of(object), steps.last()?.field().value_type())
    }
}

impl Source for ScriptSchema<'_> {
    fn meaning(&self, path: &str) -> Option<Meaning> {
        (self.declared(path)?.type_name == "Quaternion").then_some(Meaning::Rotation)
    }

    fn declared(&self, path: &str) -> Option<Declared> {
        if let Some(component) = self.native() {
            return component.declared(path);
        }
        let (_, steps, _) = self.follow(path).filter(|(.., after)| after.is_empty())?;
        let last = steps.last()?;
        Some(declared(&self.project.scripts().code, last.field(), last.step.index().is_some()))
    }
}

/// What is known of a field, or of each of its items.
pub(super) fn declared(code: &Code, field: &Field, is_item: bool) -> Declared {
    let integer = |(bytes, is_signed)| Integer { bytes, is_signed };
    let holds = match (field.shape, field.value_type()) {
        (Shape::Reference, _) => Holds::Reference,
        (Shape::Enum, &Type::Declared(id, _)) => {
            let (number, is_flags) = code.enum_kind(id);
            let number = integer(number);
            code.enum_values(id).map_or(Holds::Integer(number), |members| Holds::Enum { number, members, is_flags })
        }
        (Shape::Primitive, Type::Primitive(primitive)) => match primitive.keyword() {
            "bool" => Holds::Switch,
            "string" => Holds::Text,
            _ => primitive.integer().map_or(Holds::Real, |number| Holds::Integer(integer(number))),
        },
        _ => Holds::Other,
    };
    let is_list = field.is_list() && !is_item;
    Declared {
        name: field.name.clone(),
        type_name: code.spell(if is_list { &field.declared } else { field.value_type() }),
        holds,
        is_list,
        range: field.range,
        place: (code.path(field.place.script).into(), field.place.line),
    }
}
