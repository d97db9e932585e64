//! Reading and extending the text of `butai-components.toml`. Each table is a component, and each key a field.

use butai_unity::FileRef;
use butai_unity::edit::{Map, Value};
use butai_unity::schema::{Declared, Holds, Integer, Schema, UnityClass};
use toml::de::DeValue;

use super::native::{COMPONENTS_FILE, Component, Field};
use crate::config::{Setting, Source, Table, unknown_name_hint};
use crate::{Project, Result, Transaction, encoding};

/// The types of values, besides the names of components.
#[doc(hidden)]
pub const FIELD_TYPES: [&str; 14] = [
    "bool", "int", "float", "text", "choice", "vector2", "vector3", "color", "node", "mesh", "material", "texture",
    "audio", "asset",
];
const FIELD_KEYS: [&str; 6] = ["type", "default", "min", "max", "options", "list"];

pub(super) fn parse(text: &str) -> Result<Vec<Component>> {
    let source = Source::new(COMPONENTS_FILE, text);
    let document = source.parse()?;
    let tables = Table::top(source, &document).settings();
    let names: Vec<_> = tables.iter().map(|table| table.key).collect();
    let component = |table: &Setting<'_>| {
        require_name(*table, "a component")?;
        if UnityClass::named(table.key).is_some() {
            return Err(table.invalid(format!("`{}` is a built-in class", table.key), "choose another name"));
        }
        let fields = table.open_table().ok_or_else(|| {
            table.invalid(format!("`{}` belongs to no component", table.key), "write [Name] above its fields")
        })?;
        let fields = fields.settings().into_iter().map(|setting| field(setting, &names)).collect::<Result<_>>()?;
        Ok(Component { name: table.key.into(), fields })
    };
    tables.iter().map(component).collect()
}

fn require_name(setting: Setting<'_>, what: &str) -> Result<()> {
    let is_word = setting.key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_word && setting.key.starts_with(|first: char| !first.is_ascii_digit()) {
        return Ok(());
    }
    Err(setting.invalid(format!("`{}` cannot be the name of {what}", setting.key), "use ASCII letters, digits and `_`"))
}

/// `setting` is a default alone, or a table of [`FIELD_KEYS`].
fn field(setting: Setting<'_>, components: &[&str]) -> Result<Field> {
    require_name(setting, "a field")?;
    if Schema::is_script_header(setting.key) || setting.key == butai_unity::objects::CLASS_IDENTIFIER {
        return Err(setting.invalid(format!("every component has a `{}`", setting.key), "choose another name"));
    }
    let table = setting.open_table();
    if let Some(unknown) = table.iter().flat_map(|it| it.settings()).find(|it| !FIELD_KEYS.contains(&it.key)) {
        return Err(
            unknown.invalid(format!("a field has no `{}`", unknown.key), unknown_name_hint(unknown.key, &FIELD_KEYS))
        );
    }
    let part = |key| table.and_then(|table| table.get(key));
    let default = if table.is_some() { part("default") } else { Some(setting) };
    let options = part("options").map(Setting::texts).transpose()?.unwrap_or_default();
    let options: Vec<_> = options.into_iter().map(toml::Spanned::into_inner).collect();
    let stated = part("type").map(Setting::text).transpose()?.map(toml::Spanned::into_inner);
    let inferred = match default.map(Setting::value) {
        _ if !options.is_empty() => Some("choice"),
        Some(DeValue::Boolean(_)) => Some("bool"),
        Some(DeValue::Integer(_)) => Some("int"),
        Some(DeValue::Float(_)) => Some("float"),
        Some(DeValue::String(_)) => Some("text"),
        _ => None,
    };
    let sort = stated.as_deref().or(inferred).ok_or_else(|| {
        let hint = format!("write `{} = {{ type = \"…\" }}` with one of {}", setting.key, FIELD_TYPES.join(", "));
        setting.invalid(format!("the type of `{}` is not clear", setting.key), hint)
    })?;
    let bound = |key, open| part(key).map_or(Ok(open), Setting::number);
    let range = [bound("min", f64::NEG_INFINITY)?, bound("max", f64::INFINITY)?];
    let is_bounded = range.iter().any(|end| end.is_finite());
    if range[0] > range[1] || (is_bounded && !matches!(sort, "int" | "float")) {
        return Err(
            setting.invalid("`min` and `max` do not fit this field", "give them to a number, the smaller first")
        );
    }
    if options.is_empty() == (sort == "choice") {
        return Err(setting.invalid("a choice has options, and nothing else has", "write `options = [\"A\", \"B\"]`"));
    }
    let (holds, type_name, default) = value(setting, sort, default, options, range, components)?;
    let (name, place) = (setting.key.into(), (COMPONENTS_FILE.into(), setting.line()));
    let declared = Declared { name, type_name, holds, is_list: false, range: is_bounded.then_some(range), place };
    Ok(Field { declared, is_list: part("list").map_or(Ok(false), Setting::flag)?, default })
}

/// What a field of this `sort` holds, the name of its type, and its first value.
fn value(
    field: Setting<'_>,
    sort: &str,
    default: Option<Setting<'_>>,
    options: Vec<String>,
    [least, most]: [f64; 2],
    components: &[&str],
) -> Result<(Holds, String, Value<'static>)> {
    let number = |is_whole: bool| {
        let number = default.map_or(Ok(0f64.clamp(least, most)), Setting::number)?;
        let fits = if is_whole { f64::from(number as i32) == number } else { (number as f32).is_finite() };
        match fits && (least..=most).contains(&number) {
            true => Ok(Value::from(if is_whole { number.to_string() } else { (number as f32).to_string() })),
            false => {
                Err(field.invalid(format!("`{}` cannot be {number}", field.key), "mend its default, type or range"))
            }
        }
    };
    let vector = |keys: &[&'static str], rest: f64| {
        let mut parts = default.map_or(Ok(vec![rest; keys.len()]), Setting::numbers)?;
        parts.extend((keys.len() == 4 && parts.len() == 3).then_some(1.0));
        if parts.len() != keys.len() {
            return Err(
                field.invalid(format!("a {sort} has {} numbers", keys.len()), format!("write [{}]", keys.join(", ")))
            );
        }
        Ok(keys.iter().copied().zip(parts).map(|(key, part)| (key, part as f32)).collect::<Map<'_>>().inline())
    };
    let text = || default.map(|it| it.text().map(toml::Spanned::into_inner)).transpose();
    let (holds, first) = match sort {
        "bool" => (Holds::Switch, default.map_or(Ok(false), Setting::flag)?.into()),
        "int" => (Holds::Integer(Integer { bytes: 4, is_signed: true }), number(true)?),
        "float" => (Holds::Real, number(false)?),
        "text" => (Holds::Text, text()?.unwrap_or_default().into()),
        "choice" => {
            let first = text()?.unwrap_or_else(|| options[0].clone());
            if !options.contains(&first) {
                return Err(field.invalid(format!("`{first}` is none of the options"), "add it to them"));
            }
            (Holds::Choice(options), first.into())
        }
        "vector2" => (Holds::Other, vector(&["x", "y"], 0.0)?),
        "vector3" => (Holds::Other, vector(&["x", "y", "z"], 0.0)?),
        "color" => (Holds::Other, vector(&["r", "g", "b", "a"], 1.0)?),
        _ => {
            return Ok((Holds::Reference, class_of(field, sort, default.is_some(), components)?, FileRef::NULL.into()));
        }
    };
    Ok((holds, sort.into(), first))
}

/// The class that a reference of this `sort` takes.
fn class_of(field: Setting<'_>, sort: &str, has_default: bool, components: &[&str]) -> Result<String> {
    let class = match sort {
        "node" => "GameObject",
        "mesh" => "Mesh",
        "material" => "Material",
        "texture" => "Texture",
        "audio" => "AudioClip",
        "asset" => "Object",
        _ if components.contains(&sort) || UnityClass::named(sort).is_some_and(|it| it.is_a("Component")) => sort,
        _ => {
            let hint = unknown_name_hint(sort, &[&FIELD_TYPES[..], components].concat());
            return Err(field.invalid(format!("there is no type `{sort}`"), hint));
        }
    };
    match has_default {
        true => Err(field.invalid("a reference has no default", "leave it out; it starts as None")),
        false => Ok(class.into()),
    }
}

/// A field that is about to be declared.
#[derive(Clone, Default, Debug)]
#[doc(hidden)]
pub struct NewField {
    /// Its key.
    pub name: String,
    /// One of [`FIELD_TYPES`], or a component's name.
    pub sort: String,
    /// Its default as it was typed; for a choice, its options between commas.
    pub typed: String,
    /// Whether it holds any number of such values.
    pub is_list: bool,
}

impl NewField {
    fn line(&self) -> String {
        // A JSON string is a TOML string too.
        let quoted = |text: &str| serde_json::Value::from(text.trim()).to_string();
        let default = match (&*self.sort, self.typed.trim()) {
            (_, "") => String::new(),
            ("choice", typed) => {
                format!(", options = [{}]", typed.split(',').map(quoted).collect::<Vec<_>>().join(", "))
            }
            ("text", typed) => format!(", default = {}", quoted(typed)),
            ("vector2" | "vector3" | "color", typed) => format!(", default = [{typed}]"),
            (_, typed) => format!(", default = {typed}"),
        };
        let list = if self.is_list { ", list = true" } else { "" };
        format!("{} = {{ type = {}{default}{list} }}\n", key(&self.name), quoted(&self.sort))
    }
}

/// In quotes unless it is a word, so that a bad name is refused as one.
fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if is_bare { name.into() } else { serde_json::Value::from(name).to_string() }
}

impl Project {
    /// Adds a component to the end of the project's declarations.
    #[doc(hidden)]
    pub fn declare_component(&self, transaction: &mut Transaction, name: &str, fields: &[NewField]) -> Result<()> {
        let refusal = |cause: String, hint| Err(crate::Error::new(crate::ErrorKind::Refused, cause).with_hint(hint));
        if self.is_unity() {
            return refusal("a Unity project's components are its scripts".into(), "write a MonoBehaviour");
        }
        if self.declared_components()?.contains(&name) {
            return refusal(format!("`{name}` is declared already"), "choose another name");
        }
        let before = transaction.read(COMPONENTS_FILE)?;
        let present = before.as_ref().map(|bytes| encoding::decode(COMPONENTS_FILE, bytes)).transpose()?;
        let present = present.unwrap_or_else(|| "# The project's own components. Commit this file.\n".into());
        let lines: String = fields.iter().map(NewField::line).collect();
        let mut text = format!("{}\n\n[{}]\n{lines}", present.trim_end(), key(name));
        // The place of the mistake is in no file yet.
        parse(&text).map_err(|it| crate::Error::new(it.kind(), it.cause()).with_hint(it.hint().unwrap_or_default()))?;
        if before.as_ref().is_some_and(|bytes| bytes.contains(&b'\r')) {
            text = text.replace('\n', "\r\n");
        }
        transaction.replace(COMPONENTS_FILE, before.as_deref(), text)
    }
}
