//! Giving a property a whole value, of any shape and length.

use butai_project::Project;
use butai_scene::{Located, NodeId, Property, PropertyPath, Reference, Shape, Step};
use butai_unity::edit::{Entry, Map, Value as NewValue};
use butai_unity::objects::{Generation, Leaf, size_override};
use butai_unity::schema::{field, structs};
use butai_unity::{Document, Field, FieldKind, FileRef, Splice, compose};

use super::reference::import_type;
use super::{Value, holds, overrides};
use crate::Version;
use crate::edit::{Attempt, Edited, apply, paths, refusal, stubs};

/// A value apart from any file. `L` is a scalar or a reference.
#[derive(Clone, PartialEq, Debug)]
pub(crate) enum Data<L = Value> {
    Leaf(L),
    List(Vec<Self>),
    Map(Vec<(String, Self)>),
}

/// Copies resolved values for one file.
pub(crate) struct Copier<'a> {
    pub project: &'a Project,
    pub generation: Generation,
    /// The object of that file which stands for each that a value points at, if any does.
    pub counterpart: &'a dyn Fn(NodeId) -> Option<Value>,
}

impl Copier<'_> {
    /// `None` if it points at an object that has no counterpart.
    pub fn copy(&self, value: Property<'_>) -> Option<Data> {
        let entry = |child: Property<'_>| Some((child.key().unwrap_or_default().into(), self.copy(child)?));
        Some(match value.shape() {
            Shape::Text(text) => Data::Leaf(Value::Text(text.into())),
            Shape::Reference(Reference::Local(id)) => Data::Leaf((self.counterpart)(id)?),
            Shape::Reference(target) => {
                let known = target.asset().and_then(|(guid, id)| {
                    Some(FileRef::external(guid, id, import_type(self.project.asset(guid)?, Some(self.generation))))
                });
                Data::Leaf(Value::Reference(known.unwrap_or_else(|| compose::reference(target))))
            }
            Shape::List => Data::List(value.children().map(|item| self.copy(item)).collect::<Option<_>>()?),
            _ => Data::Map(value.children().map(entry).collect::<Option<_>>()?),
        })
    }
}

impl Data {
    /// A value of `file`, for the same file.
    pub fn of(project: &Project, file: Version<'_>, value: Property<'_>) -> Self {
        let (generation, counterpart) = (Generation::of_file(file.document), |id| Some(Value::Object(id)));
        Copier { project, generation, counterpart: &counterpart }.copy(value).unwrap_or(Self::List(Vec::new()))
    }

    pub fn new(value: &NewValue<'_>) -> Self {
        match value {
            NewValue::Text(text) | NewValue::Quoted(text) => Self::Leaf(Value::Text(text.to_string())),
            NewValue::Reference(target) => Self::Leaf(Value::Reference(*target)),
            NewValue::Map(map) | NewValue::Inline(map) => {
                Self::Map(map.entries().map(|(key, value)| (key.into(), Self::new(value))).collect())
            }
            NewValue::List(items) => Self::List(items.iter().map(Self::new).collect()),
            NewValue::Copy(field) => Self::new(&NewValue::owned(*field)),
        }
    }

    /// Whether `value` is this. An override has no way to write an empty map or a struct's version.
    pub fn is(&self, value: Option<Property<'_>>) -> bool {
        let children = || value.into_iter().flat_map(Property::children);
        match self {
            Self::Leaf(leaf) => holds(value, leaf),
            Self::List(items) => {
                items.len() == children().count() && items.iter().zip(children()).all(|(item, own)| item.is(Some(own)))
            }
            Self::Map(entries) => keyed(entries).all(|(key, repeats, data)| {
                let own = children().filter(|child| child.key() == Some(key)).nth(repeats);
                data.is(own) || (own.is_none() && key == field::VERSION)
            }),
        }
    }

    /// As `result` writes it, where it differs from `present`. Only those parts may need stubs.
    fn written(
        &self,
        present: Option<Property<'_>>,
        leaf: &mut dyn FnMut(&Value) -> Attempt<Leaf>,
    ) -> Attempt<Data<Option<Leaf>>> {
        let mut children = present.into_iter().flat_map(Property::children);
        Ok(match self {
            Self::Leaf(value) => Data::Leaf((!holds(present, value)).then(|| leaf(value)).transpose()?),
            Self::List(items) => {
                Data::List(items.iter().map(|item| item.written(children.next(), leaf)).collect::<Attempt<_>>()?)
            }
            Self::Map(entries) => {
                let own = |key, repeats| children.clone().filter(|child| child.key() == Some(key)).nth(repeats);
                let entry = |(key, repeats, data): (_, _, &Self)| {
                    Ok((String::from(key), data.written(own(key, repeats), leaf)?))
                };
                Data::Map(keyed(entries).map(entry).collect::<Attempt<_>>()?)
            }
        })
    }
}

/// Each entry, with how many before it have its key.
fn keyed<L>(entries: &[(String, Data<L>)]) -> impl Iterator<Item = (&str, usize, &Data<L>)> {
    let repeats = |at: usize| entries[..at].iter().filter(|(key, _)| *key == entries[at].0).count();
    entries.iter().enumerate().map(move |(at, (key, data))| (key.as_str(), repeats(at), data))
}

/// The differences from a present value. A leaf that stays is `None`.
impl Data<Option<Leaf>> {
    fn whole(&self) -> NewValue<'_> {
        match self {
            Self::Leaf(Some(Leaf::Text(text))) => text.as_str().into(),
            Self::Leaf(Some(Leaf::Reference(target))) => (*target).into(),
            Self::Leaf(None) => "".into(),
            Self::List(items) => NewValue::list(items.iter().map(Self::whole)),
            Self::Map(entries) => {
                let map: Map<'_> = entries.iter().map(|(key, data)| (key.as_str(), data.whole())).collect();
                if structs::is_inline(map.keys()) { map.inline() } else { map.into() }
            }
        }
    }

    fn splice(&self, field: Field<'_>, splices: &mut Vec<Splice>) -> Attempt {
        let (mut entries, kept): (Vec<_>, _) = (field.children().map(Entry::from).collect(), field.children().count());
        match (self, field.kind()) {
            (Self::Leaf(leaf), _) => splices.extend(leaf.as_ref().and_then(|leaf| leaf.write(field))),
            (Self::List(items), FieldKind::List) if field.is_block() => {
                items.iter().zip(field.children()).try_for_each(|(item, own)| item.splice(own, splices))?;
                entries.truncate(items.len());
                entries.extend(items.iter().skip(kept).map(|item| Entry::item(item.whole())));
                splices.extend(field.set_entries(entries)?);
            }
            (Self::Map(wanted), FieldKind::Map) if kept > 0 && field.reference().is_none() => {
                for (key, repeats, data) in keyed(wanted) {
                    match field.children().filter(|own| own.key().as_deref() == Some(key)).nth(repeats) {
                        Some(own) => data.splice(own, splices)?,
                        None => entries.push(Entry::keyed(key, data.whole())),
                    }
                }
                splices.extend((entries.len() > kept).then(|| field.set_entries(entries)).transpose()?.flatten());
            }
            (Self::List(items), _) if items.is_empty() && kept == 0 => {}
            _ => splices.push(field.set(self.whole())),
        }
        Ok(())
    }

    fn override_at(&self, target: &mut Overriding<'_>, path: &PropertyPath) -> Attempt {
        let Overriding { project, file, object, .. } = *target;
        let (properties, spelt) = (object.object().properties(), || overrides::path_of(object, path));
        match self {
            Self::Leaf(None) => Ok(()),
            Self::Leaf(Some(leaf)) => {
                overrides::write_value(project, target.result, file.resolved, object, &spelt(), leaf)
            }
            Self::List(items) => {
                if path.follow(properties.fields()).is_none_or(|present| present.children().count() != items.len()) {
                    let (size, length) = size_override(&spelt(), items.len());
                    overrides::write_value(project, target.result, file.resolved, object, &size, &length)?;
                    let spellings = project.script_schema(properties).spellings(&spelt());
                    overrides::cut_off(target.result, file.resolved, object, &spellings, items.len())?;
                }
                (0..)
                    .zip(items)
                    .try_for_each(|(at, item)| item.override_at(target, &paths::below(path, Step::Index(at))))
            }
            Self::Map(entries) => {
                keyed(entries).filter(|(key, ..)| *key != field::VERSION).try_for_each(|(key, repeats, data)| {
                    data.override_at(target, &paths::below(path, Step::Key(key.into(), repeats)))
                })
            }
        }
    }
}

struct Overriding<'a> {
    project: &'a Project,
    file: Version<'a>,
    object: Located<'a>,
    result: &'a mut Document,
}

/// Gives values to `object` in `result`, an edited copy of `file`. An empty path stands for some of its own fields.
pub(crate) fn write(
    project: &Project,
    file: Version<'_>,
    result: &mut Document,
    object: Located<'_>,
    path: &PropertyPath,
    data: &Data,
) -> Attempt {
    let (id, fields) = (object.object().id(), object.object().properties().fields());
    let mut leaf = |value: &Value| value.leaf(project, file, result);
    let changes = match data {
        Data::Map(entries) if path.steps().is_empty() => {
            let present = |key: &str| fields.clone().find(|own| own.key() == Some(key));
            let entry = |(key, data): &(String, Data)| Ok((key.clone(), data.written(present(key), &mut leaf)?));
            Data::Map(entries.iter().map(entry).collect::<Attempt<_>>()?)
        }
        _ => data.written(path.follow(fields), &mut leaf)?,
    };
    let Some(written) = result.object(id.object()).filter(|_| id.instance().is_none()) else {
        return changes.override_at(&mut Overriding { project, file, object, result }, path);
    };
    let (tree, mut splices) = (written.parse()?, Vec::new());
    let field = if path.steps().is_empty() { Some(tree.root()) } else { path.follow(tree.root().children()) };
    field.map(|field| changes.splice(field, &mut splices)).transpose()?;
    apply(result, splices)
}

/// Checks that `result` has the values that were [written](write()), and drops the stubs that those have freed.
pub(crate) fn finish(
    project: &Project,
    file: Version<'_>,
    mut result: Document,
    written: &[(NodeId, PropertyPath, Data)],
) -> Attempt<Edited> {
    let objects = written.iter().filter_map(|(id, ..)| file.resolved.scene().get(*id));
    let former = objects.flat_map(|object| object.object().properties().local_references());
    stubs::drop_unused(&mut result, former.filter_map(|id| file.resolved.written_id(id)))?;
    let result = Edited::new(project, file, result)?;
    result.require_sound(file.document, "nothing was written; check the value")?;
    let after = result.resolved.as_deref().unwrap_or(file.resolved);
    for (id, path, data) in written {
        let object = after.scene().get(*id);
        let at = |path: &PropertyPath| path.follow(object?.object().properties().fields());
        let wrong = match data {
            Data::Map(entries) if path.steps().is_empty() => {
                let fields = entries.iter().map(|(key, data)| (paths::below(path, Step::Key(key.clone(), 0)), data));
                fields.filter(|(path, data)| !data.is(at(path))).map(|(path, _)| path).next()
            }
            _ => (!data.is(at(path))).then(|| path.clone()),
        };
        if let Some(path) = wrong {
            let cause = format!(
                "`{path}` of `{}` would not have that value afterwards",
                object.map_or_else(String::new, Located::path)
            );
            return Err(refusal(cause, "nothing was written; change it in the prefab itself, or in Unity").into());
        }
    }
    Ok(result)
}

/// The file in which the property at `path` is `data`.
pub(crate) fn assigned(
    project: &Project,
    file: Version<'_>,
    object: Located<'_>,
    path: &PropertyPath,
    data: Data,
) -> Attempt<Edited> {
    let mut result = file.document.clone();
    write(project, file, &mut result, object, path, &data)?;
    finish(project, file, result, &[(object.object().id(), path.clone(), data)])
}
