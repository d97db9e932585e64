//! The fields that Unity serialises.

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

use crate::members::{Member, declared_in};
use crate::syntax::outline::Sort;
use crate::syntax::tree::{Kind, Node, PartId, Role};
use crate::{Code, Constant, Place, Type, TypeId, Usage};

/// Attributes that only change how the Inspector draws a field, or where it is stored. Any other may come from a
/// library that fills the field in, or shows it only in some cases.
#[rustfmt::skip]
const PLAIN_ATTRIBUTES: [&str; 20] = [
    "SerializeField", "SerializeReference", "FormerlySerializedAs", "Header", "Tooltip", "Space", "Range", "Min",
    "TextArea", "Multiline", "NonReorderable", "InspectorName", "NotNull", "Required", "UsedImplicitly", "Title",
    "BoxGroup", "FoldoutGroup", "Foldout", "SuppressMessage",
];

/// What Unity serialises of a type.
#[derive(Debug)]
pub struct Layout {
    /// Those of base classes first. One whose type is out of sight is listed, though Unity may skip it.
    pub fields: Vec<Field>,
    /// Whether these are all. A base class outside the checkout, or a generator, can add more.
    pub is_complete: bool,
    /// The class and those of its bases that the scripts declare, the base first.
    pub classes: Vec<TypeId>,
}

/// A serialised field, or the backing field of a property.
#[derive(Debug)]
pub struct Field {
    /// Its position in its layout.
    pub position: usize,
    /// As in C#.
    pub name: String,
    /// As in Unity's files.
    pub key: String,
    /// The keys that `FormerlySerializedAs` names.
    pub former_keys: Vec<String>,
    /// The type as it is declared.
    pub declared: Type,
    /// What it holds, or each of its items.
    pub shape: Shape,
    /// What it starts with, if it is given a constant.
    pub initial: Option<Constant>,
    /// Whether it is given any value but `null` or `default`.
    pub has_initial: bool,
    /// Whether its declaration says that it need not be set in the Inspector.
    pub is_optional: bool,
    /// The least and most that the Inspector offers, from `Range` or `Min`.
    pub range: Option<[f64; 2]>,
    /// The class that declares it.
    pub owner: TypeId,
    /// Where its name stands.
    pub place: Place,
    /// The first line of its declaration.
    pub start: Place,
    pub(crate) usage: OnceLock<Arc<Usage>>,
}

/// How a value is serialised.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// A number, a switch or a string.
    Primitive,
    /// The number of a member of one of the scripts' enums.
    Enum,
    /// A reference to one of Unity's objects.
    Reference,
    /// A `[SerializeReference]` object.
    Managed,
    /// The fields of a `[Serializable]` type of the scripts.
    Struct,
    /// A `UnityEvent`.
    Event,
    /// Anything else, such as a vector or a package's type.
    Opaque,
}

impl Field {
    /// The type of its value, or of each of its items.
    pub fn value_type(&self) -> &Type {
        self.declared.item().unwrap_or(&self.declared)
    }

    /// Whether it is an array or a list.
    pub fn is_list(&self) -> bool {
        self.declared.item().is_some()
    }

    /// Its key, and then its former ones.
    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        std::iter::once(&self.key).chain(&self.former_keys).map(String::as_str)
    }
}

impl Layout {
    /// The field that takes the value under `key`.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.position(key).map(|at| &self.fields[at])
    }

    /// Its position.
    pub fn position(&self, key: &str) -> Option<usize> {
        let former = || self.fields.iter().position(|field| field.former_keys.iter().any(|former| former == key));
        self.fields.iter().rposition(|field| field.key == key).or_else(former)
    }
}

/// The name in C# of the field or property that has this key.
pub fn member_name(key: &str) -> &str {
    key.strip_prefix('<').and_then(|rest| rest.strip_suffix(">k__BackingField")).unwrap_or(key)
}

impl Code {
    /// What Unity serialises of a class or struct.
    pub fn layout(&self, of: &Type) -> Arc<Layout> {
        self.layouts.get(of, || {
            let mut layout = Layout { fields: Vec::new(), is_complete: true, classes: Vec::new() };
            for class in self.lineage(of).collect::<Vec<_>>().into_iter().rev() {
                layout.is_complete &= match &class {
                    Type::Declared(id, _) => self.add_fields(*id, &class, &mut layout) && self.is_whole(*id),
                    Type::Unity(class) => class.is_bare(),
                    _ => false,
                };
            }
            let present: HashSet<_> = layout.fields.iter().map(|field| field.key.clone()).collect();
            for (position, field) in layout.fields.iter_mut().enumerate() {
                field.position = position;
                // A name that is in use again belongs to its new field.
                field.former_keys.retain(|key| !present.contains(key));
            }
            Arc::new(layout)
        })
    }

    /// Whether it is certain that no field takes `key`, in any build.
    pub fn lacks_field(&self, layout: &Layout, key: &str) -> bool {
        layout.is_complete
            && layout.field(key).is_none()
            && !layout.classes.iter().any(|&id| self.may_hide(id, member_name(key)))
    }

    /// Where the type or a base declares a member of this name, serialised or not.
    pub fn member_place(&self, of: &Type, name: &str) -> Option<Place> {
        Some(self.member(of, name)?.0.node.child(Role::Name)?.place())
    }

    /// Returns whether all could be read.
    fn add_fields(&self, owner: TypeId, class: &Type, layout: &mut Layout) -> bool {
        let mut is_read = true;
        layout.classes.push(owner);
        for &(script, at) in &self.types.get(owner).pieces {
            let parts = (0..).zip(&self.script(script).outline.parts);
            for (part, _) in parts.filter(|(_, part)| part.owner == at && part.may_be_serialised) {
                let root = self.parse(PartId { script, part });
                is_read &= root.is_some();
                let members = root.into_iter().flat_map(declared_in).map(|node| Member { owner, node });
                layout.fields.extend(members.filter_map(|member| self.field(member, class, self.key(member)?)));
            }
        }
        is_read
    }

    /// The field that `member` is, if Unity serialises it.
    pub(crate) fn serialised(&self, member: Member<'_>) -> Option<Field> {
        self.field(member, &Type::of(member.owner), self.key(member)?)
    }

    /// The key of a member that is marked to be serialised, whatever its type.
    pub(crate) fn key(&self, member: Member<'_>) -> Option<String> {
        let (declaration, name) = (member.declaration(), member.name());
        let is_marked = || ["SerializeField", "SerializeReference"].iter().any(|it| declaration.has_attribute(it));
        match member.kind() {
            _ if !self.part(member.node.part).may_be_serialised || declaration.has_attribute("NonSerialized") => None,
            Kind::Declarator if member.has_modifier("public") || is_marked() => Some(name.to_owned()),
            Kind::Property if is_marked() && !member.has_modifier("static") => Some(format!("<{name}>k__BackingField")),
            _ => None,
        }
    }

    /// The field of this name that the type has and does not serialise, as it would be if it did.
    pub fn unserialised_field(&self, of: &Type, name: &str) -> Option<Field> {
        let (member, holder) = self.member(of, name).filter(|(member, _)| member.kind() == Kind::Declarator)?;
        self.field(member, &holder, name.into()).filter(|_| self.key(member).is_none())
    }

    fn field(&self, member: Member<'_>, class: &Type, key: String) -> Option<Field> {
        let (declaration, name) = (member.declaration(), member.name());
        let is_managed = declaration.has_attribute("SerializeReference");
        let declared = self.type_of_member(member, class);
        let shape = if is_managed { Shape::Managed } else { self.shape(declared.item().unwrap_or(&declared))? };
        let former = declaration.attributes().filter(|(name, _)| *name == "FormerlySerializedAs");
        let initial = member.node.initial_value().map(Node::bare);
        let is_nullable = member.written_type()?.subtree().any(|node| node.kind() == Kind::NullableType);
        Some(Field {
            position: 0,
            name: name.into(),
            key,
            former_keys: former.filter_map(|(_, it)| Some(self.constant(it.argument(0)?)?.to_string())).collect(),
            declared,
            shape,
            initial: initial.and_then(|initial| self.constant(initial)),
            has_initial: initial.is_some_and(|initial| !matches!(initial.kind(), Kind::Null | Kind::Default)),
            is_optional: is_nullable || declaration.attributes().any(|(name, _)| !PLAIN_ATTRIBUTES.contains(&name)),
            range: declaration.attributes().find_map(|(name, it)| {
                let end = |at| self.constant(it.argument(at)?)?.number();
                let range = match name {
                    "Range" => [end(0)?, end(1)?],
                    "Min" => [end(0)?, f64::INFINITY],
                    _ => return None,
                };
                (range[0] < range[1]).then_some(range)
            }),
            owner: member.owner,
            place: member.node.child(Role::Name)?.place(),
            start: declaration.place(),
            usage: OnceLock::new(),
        })
    }

    /// `None` for a type that Unity is known to skip.
    fn shape(&self, of: &Type) -> Option<Shape> {
        let root = self.lineage(of).last()?;
        let is_marked = |id| self.headers(id).any(|header| header.has_attribute("Serializable")) || !self.is_whole(id);
        Some(match (of, &root) {
            _ if of.item().is_some() || self.is_interface(of) => return None,
            (Type::Primitive(_), _) if matches!(of.keyword(), "object" | "decimal") => return None,
            (Type::Primitive(_), _) => Shape::Primitive,
            (Type::Declared(id, _), _) if self.declaration(*id).sort == Sort::Enum => Shape::Enum,
            (_, Type::Unity(_)) => Shape::Reference,
            (_, Type::Outside(name, _)) if &**name == "UnityEvent" => Shape::Event,
            (Type::Outside(name, _), _) if matches!(&**name, "Dictionary" | "HashSet" | "Action" | "Func") => {
                return None;
            }
            (Type::Declared(id, _), Type::Declared(..)) => is_marked(*id).then_some(Shape::Struct)?,
            _ => Shape::Opaque,
        })
    }

    /// The arguments that a `UnityEvent` of this type gives to its listeners.
    pub fn event_arguments(&self, of: &Type) -> Option<Arc<[Type]>> {
        match self.lineage(of).last()? {
            Type::Outside(name, arguments) if &*name == "UnityEvent" => Some(arguments),
            _ => None,
        }
    }
}
