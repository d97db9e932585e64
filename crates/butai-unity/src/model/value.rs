//! The values of a model's objects, before they are packed.

use butai_scene::{NodeId, ObjectId, PropertiesBuilder, Reference};

/// A value to be written. Models have no lines, so none has one.
pub(super) enum Value {
    Text(String),
    Reference(Reference),
    Map(Fields),
    List(Vec<Value>),
}

pub(super) type Fields = Vec<(&'static str, Value)>;

pub(super) fn text(text: impl ToString) -> Value {
    Value::Text(text.to_string())
}

pub(super) fn flag(on: bool) -> Value {
    text(u8::from(on))
}

/// Adding zero turns `-0`, which mirroring makes of most zeros, into `0`.
pub(super) fn number(number: f64) -> Value {
    text(number as f32 + 0.0)
}

pub(super) fn numbers(keys: [&'static str; 4], parts: &[f64]) -> Value {
    Value::Map(keys.into_iter().zip(parts.iter().copied().map(number)).collect())
}

pub(super) fn local(id: ObjectId) -> Value {
    Value::Reference(Reference::Local(NodeId::own(id)))
}

pub(super) fn write(builder: &mut PropertiesBuilder, key: &str, value: &Value) {
    match value {
        Value::Text(text) => builder.text(key, 0, text),
        Value::Reference(reference) => builder.reference(key, 0, *reference),
        Value::Map(fields) => {
            builder.open_map(key, 0);
            fields.iter().for_each(|(key, value)| write(builder, key, value));
            builder.close();
        }
        Value::List(items) => {
            builder.open_list(key, 0);
            items.iter().for_each(|item| write(builder, "", item));
            builder.close();
        }
    }
}
