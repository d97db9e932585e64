//! A node's own components: the artist's custom properties, in the form that a project's components have.
//!
//! People type these names and values, so what is unfit costs a warning and not the connection.

use butai_scene::{Color, NodeId, Object, ObjectType, PropertiesBuilder, Reference};
use serde_json::{Map, Value};

use super::ids;

/// Unity reads no deeper than this.
const MOST_DEPTH: usize = 7;
const MOST_NAME_BYTES: usize = 255;

enum Field {
    Text(String),
    Node(Option<NodeId>),
    List(Vec<Field>),
    Map(Vec<(String, Field)>),
}

/// The components of one node.
#[derive(Default)]
pub struct Components {
    all: Vec<(String, Vec<(String, Field)>)>,
    /// Each node that a field refers to, with the path of that field.
    pub targets: Vec<(NodeId, String)>,
    /// Why each thing that is not here was left out.
    pub problems: Vec<String>,
}

/// Whether a class could have this name.
fn is_identifier(name: &str) -> bool {
    name.len() <= MOST_NAME_BYTES
        && name.starts_with(|first: char| !first.is_numeric())
        && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Whether a file can have this key, and a path can name it.
fn is_key(name: &str) -> bool {
    name.len() <= MOST_NAME_BYTES
        && name.split([' ', '-']).all(|word| !word.is_empty() && is_identifier(&format!("_{word}")))
}

/// Modelling programs widen their floats, and 0.1 should not become 0.10000000149011612.
fn spell(number: f64) -> String {
    if f64::from(number as f32) == number { (number as f32).to_string() } else { number.to_string() }
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    value.as_array()?.iter().map(|part| part.as_f64().filter(|number| number.abs() <= 1e18)).collect()
}

fn parts(keys: [&str; 4], parts: impl IntoIterator<Item = f64>) -> Field {
    Field::Map(keys.into_iter().zip(parts).map(|(key, part)| (key.into(), Field::Text(spell(part)))).collect())
}

impl Components {
    pub fn read(sent: &Map<String, Value>) -> Self {
        let mut made = Self::default();
        for (name, fields) in sent {
            match fields.as_object() {
                _ if !is_identifier(name) => made.leave_out(name, "a component's name is one word, as a class's is"),
                None => made.leave_out(name, "a component is a map of fields"),
                Some(fields) => {
                    let fields = made.fields(name, fields, 0);
                    made.all.push((name.clone(), fields));
                }
            }
        }
        made.all.sort_by(|a, b| a.0.cmp(&b.0));
        made
    }

    fn leave_out(&mut self, path: &str, reason: &str) {
        self.problems.push(format!("`{path:.300}` is left out: {reason}"));
    }

    fn fields(&mut self, above: &str, sent: &Map<String, Value>, depth: usize) -> Vec<(String, Field)> {
        let mut fields = Vec::new();
        for (key, value) in sent {
            let path = format!("{above}.{key:.300}");
            let unfit = Err("a field's name has only letters, digits and `_`, with single spaces or `-` between");
            match if is_key(key) { self.field(&path, value, depth + 1) } else { unfit } {
                Ok(field) => fields.push((key.clone(), field)),
                Err(reason) => self.leave_out(&path, reason),
            }
        }
        fields
    }

    fn field(&mut self, path: &str, value: &Value, depth: usize) -> Result<Field, &'static str> {
        let unknown = "the engine does not know this kind of value";
        Ok(match value {
            _ if depth > MOST_DEPTH => return Err("it lies more than 7 levels deep"),
            Value::Bool(is_set) => Field::Text(u8::from(*is_set).to_string()),
            Value::Number(number) if number.is_f64() => Field::Text(spell(number.as_f64().unwrap_or_default())),
            Value::Number(whole) => Field::Text(whole.to_string()),
            Value::String(text) => Field::Text(text.clone()),
            Value::Array(items) if items.iter().any(Value::is_array) => return Err("a list cannot hold lists"),
            Value::Array(items) => {
                Field::List(items.iter().map(|item| self.field(path, item, depth + 1)).collect::<Result<_, _>>()?)
            }
            Value::Null => return Err(unknown),
            Value::Object(tagged) => match tagged.iter().next().map(|(tag, inner)| (tag.as_str(), inner)) {
                Some(("fields", Value::Object(fields))) => Field::Map(self.fields(path, fields, depth)),
                Some(("node", Value::Null)) => Field::Node(None),
                Some(("node", Value::String(key))) => {
                    self.targets.push((ids::node(key), path.into()));
                    Field::Node(Some(ids::node(key)))
                }
                Some(("vector", vector)) => {
                    let vector = numbers(vector).filter(|vector| (2..=4).contains(&vector.len()));
                    parts(["x", "y", "z", "w"], vector.ok_or("a vector has 2 to 4 numbers")?)
                }
                Some(("color", color)) => {
                    let color = numbers(color).and_then(|color| <[f64; 4]>::try_from(color).ok());
                    let color = Color::from_linear(color.ok_or("a colour has 4 numbers")?.map(|part| part as f32));
                    parts(["r", "g", "b", "a"], color.to_srgb().map(f64::from))
                }
                _ => return Err(unknown),
            },
        })
    }

    /// The objects for the node `owner`. A reference to one of the `absent` nodes is null.
    pub fn objects(&self, owner: NodeId, absent: &[NodeId], builder: &mut PropertiesBuilder) -> Vec<Object> {
        let object = |(name, fields): &(String, Vec<(String, Field)>)| {
            builder.start(0);
            fields.iter().for_each(|(key, field)| write(key, field, absent, builder));
            let object_type = ObjectType::scripted("MonoBehaviour", None, Some(name));
            Object::new(ids::component(owner, name), object_type, builder.finish())
        };
        self.all.iter().map(object).collect()
    }
}

/// `absent` is sorted.
fn write(key: &str, field: &Field, absent: &[NodeId], builder: &mut PropertiesBuilder) {
    match field {
        Field::Text(text) => builder.text(key, 0, text),
        Field::Node(target) => {
            let target = target.filter(|target| absent.binary_search(target).is_err());
            builder.reference(key, 0, target.map_or(Reference::Null, Reference::Local));
        }
        Field::List(items) => {
            builder.open_list(key, 0);
            items.iter().for_each(|item| write("", item, absent, builder));
            builder.close();
        }
        Field::Map(fields) => {
            builder.open_map(key, 0);
            fields.iter().for_each(|(key, field)| write(key, field, absent, builder));
            builder.close();
        }
    }
}
