//! The components that a native project declares in `butai-components.toml`, in place of scripts.
//!
//! Such a component is written as a script's object that has no script and states its class.

use std::io::ErrorKind::NotFound;

use butai_scene::{Change, Edit, ObjectType, Patch, Properties, Property, PropertyPath, Reference, Scene};
use butai_unity::edit::{Map, NewObject, Value, new_file};
use butai_unity::objects::CLASS_IDENTIFIER;
use butai_unity::schema::{Declared, Holds, UnityClass, field};
use butai_unity::{NoSources, Resolver, class};

use super::declarations;
use super::schema::split;
use crate::{Error, ErrorKind, Project, Result, encoding};

/// The name of the file, which lies beside `butai.toml`.
#[doc(hidden)]
pub const COMPONENTS_FILE: &str = "butai-components.toml";

#[derive(Debug)]
pub(crate) struct Component {
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub(crate) struct Field {
    /// For a list, that of each item.
    pub declared: Declared,
    pub is_list: bool,
    /// The first value, or that of a new item.
    pub default: Value<'static>,
}

impl Field {
    pub fn first_value(&self) -> Value<'static> {
        if self.is_list { Value::EMPTY_LIST } else { self.default.clone() }
    }

    /// Whether it takes a reference to such an object.
    pub fn takes(&self, object: &ObjectType) -> bool {
        let wanted = &*self.declared.type_name;
        wanted == "Object"
            || object.name() == wanted
            || UnityClass::named(object.class()).is_some_and(|it| it.is_a(wanted))
    }
}

impl Component {
    pub fn first_values(&self) -> Map<'static> {
        self.fields.iter().map(|field| (field.declared.name.clone(), field.first_value())).collect()
    }

    /// The field that `path` names as a whole, or by one item.
    pub fn field(&self, path: &str) -> Option<&Field> {
        let (step, rest) = split(path);
        self.fields.iter().find(|field| field.declared.name == step.key && rest.is_empty())
    }

    pub fn declared(&self, path: &str) -> Option<Declared> {
        let (field, is_item) = (self.field(path)?, path.ends_with(']'));
        let mut declared = Declared { is_list: field.is_list && !is_item, ..field.declared.clone() };
        // Only Unity's own lists of whole numbers are written in hex.
        if declared.is_list && declared.holds != Holds::Reference {
            declared.holds = Holds::Other;
        }
        Some(declared)
    }
}

/// Values as a resolved object has them. Their origins name no file.
pub(super) fn as_properties(values: Map<'_>) -> Option<Properties> {
    let object = NewObject::new(class::MONO_BEHAVIOUR, "MonoBehaviour", butai_scene::ObjectId(1), values);
    let resolved = Resolver::new(&NoSources, Default::default()).resolve("", None, new_file(&[object])).ok()?;
    resolved.scene().objects().next().map(|it| it.object().properties().clone())
}

/// The class that an object with no script states.
fn stated_class(object: &Properties) -> Option<&str> {
    let is_scriptless = object.field(field::SCRIPT)?.reference() == Some(Reference::Null);
    object.field(CLASS_IDENTIFIER).and_then(Property::text).filter(|name| is_scriptless && !name.is_empty())
}

impl Project {
    /// The content of the file, which a Unity project does not have.
    pub(crate) fn declarations(&self) -> Result<Option<Vec<u8>>> {
        match Some(self).filter(|it| !it.is_unity()).map(|it| it.read(COMPONENTS_FILE)) {
            Some(Err(error)) if error.kind() == NotFound => Ok(None),
            read => read.transpose().map_err(|error| Error::io(COMPONENTS_FILE, &error)),
        }
    }

    pub(crate) fn native_components(&self) -> Result<&[Component]> {
        let read = || match self.declarations()? {
            Some(bytes) => declarations::parse(&encoding::decode(COMPONENTS_FILE, &bytes)?),
            None => Ok(Vec::new()),
        };
        self.native_components.get_or_init(read).as_deref().map_err(Error::clone)
    }

    pub(crate) fn native_component(&self, name: &str) -> Option<&Component> {
        self.native_components().ok()?.iter().find(|component| component.name == name)
    }

    pub(super) fn native_component_of(&self, object: &Properties) -> Option<&Component> {
        self.native_component(stated_class(Some(object).filter(|_| !self.is_unity())?)?)
    }

    /// The names of the components that the project declares, or what is wrong with that file.
    #[doc(hidden)]
    pub fn declared_components(&self) -> Result<Vec<&str>> {
        Ok(self.native_components()?.iter().map(|component| &*component.name).collect())
    }

    /// A scene as a game gets it. A field that was declared after the file was saved has its default.
    pub(crate) fn encode_for_game(&self, scene: &Scene) -> Result<Vec<u8>> {
        let (mut changes, mut defaults) = (Vec::new(), foldhash::HashMap::default());
        for object in scene.objects().map(|it| it.object()).filter(|_| !self.is_unity()) {
            let values = object.properties();
            let Some(name) = object.object_type().class().eq("MonoBehaviour").then(|| stated_class(values)).flatten()
            else {
                continue;
            };
            let Some(component) = self.native_components()?.iter().find(|it| it.name == name) else { continue };
            let all = defaults.entry(name).or_insert_with(|| as_properties(component.first_values()));
            let lacking = all
                .iter()
                .flat_map(Properties::fields)
                .filter(|it| it.key().is_some_and(|key| values.field(key).is_none()));
            let insert = |(at, value): (_, Property<'_>)| Edit::Insert(PropertyPath::default(), at, value.into());
            changes.extend((values.fields().count()..).zip(lacking).map(|it| Change::Edit(object.id(), insert(it))));
        }
        if changes.is_empty() {
            return Ok(scene.encode());
        }
        let mut completed = scene.clone();
        let applied = completed.apply(&Patch::from_iter(changes));
        applied.map(|_| completed.encode()).map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
    }
}
