//! Which widget shows a value. The schema decides where it knows; files name no types, so otherwise the value does.

use butai_scene::{Property, Reference, Shape};
use butai_unity::schema::{Control, Holds, Meaning, Schema};
use glam::{EulerRot, Quat};

const LONGEST_EDITED: usize = 4_000;
const ANY: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

pub(super) enum Widget {
    /// The head of a node, component or loose object.
    Object {
        is_open: bool,
        is_added: bool,
    },
    Group {
        is_open: bool,
        summary: String,
        is_list: bool,
    },
    /// The fold of an object's rarer fields.
    More {
        is_open: bool,
    },
    AddComponent,
    Text(String),
    /// A text of several lines.
    Lines(String),
    /// Too long to edit.
    Fixed(String),
    Switch(bool),
    Numbers(Numbers, Vec<f64>),
    /// What is shown, and each name with its spelling in the file.
    Choice(String, Vec<(String, String)>),
    Flags(Flags),
    /// With the class that it takes, if that is known.
    Reference {
        name: String,
        target: Reference,
        is_missing: bool,
        class: Option<String>,
    },
}

#[derive(Clone, PartialEq)]
pub(super) enum Numbers {
    One {
        is_whole: bool,
        range: [f64; 2],
    },
    Parts(Vec<String>),
    /// A rotation, in degrees about x, y and z.
    Angles,
    Color,
}

pub(super) struct Flags {
    pub shown: String,
    pub value: i64,
    pub members: Vec<(String, i64)>,
    /// The bits of a field that has no sign.
    pub mask: Option<i64>,
}

/// For a text or a number.
pub(super) fn scalar(text: &str, control: Option<Control>, schema: Schema<'_>, path: &str) -> Widget {
    let is_bit = matches!(text, "0" | "1");
    match (control, number(text)) {
        _ if text.len() > LONGEST_EDITED => Widget::Fixed(text.chars().take(200).collect()),
        _ if text.contains('\n') => Widget::Lines(text.into()),
        // A list of whole numbers is stored in hex, and typed as `[1, 2]`.
        _ if let Some(list) = schema.declared(path).filter(|it| it.is_list).and_then(|it| it.readable(text)) => {
            Widget::Text(list)
        }
        (Some(Control::Text), _) => Widget::Text(text.into()),
        (Some(Control::Switch), _) if is_bit => Widget::Switch(text == "1"),
        (Some(Control::Named(Holds::Choice(options))), _) => {
            Widget::Choice(text.into(), options.into_iter().map(|it| (it.clone(), it)).collect())
        }
        (Some(Control::Named(holds)), _) if let Ok(value) = text.parse::<i64>() => {
            let shown = holds.readable(text).unwrap_or_else(|| text.into());
            let Holds::Enum { mut members, is_flags, number } = holds else { return Widget::Text(text.into()) };
            // A layer with no name is offered only while it is in use.
            members.retain(|(name, own)| name.parse::<u8>().is_err() || (!is_flags && *own == value));
            if !is_flags {
                return Widget::Choice(shown, members.into_iter().map(|(name, own)| (name, own.to_string())).collect());
            }
            let is_unsigned = !number.is_signed || schema.declared(path).is_none();
            Widget::Flags(Flags {
                shown,
                value,
                members,
                mask: (is_unsigned && number.bytes < 8).then(|| (1 << (8 * number.bytes)) - 1),
            })
        }
        (Some(Control::Number { is_whole, range }), _) if let Some(value) = exact(text, is_whole) => {
            Widget::Numbers(Numbers::One { is_whole, range }, vec![value])
        }
        (None, _) if is_bit && Schema::may_be_switch(path) => Widget::Switch(text == "1"),
        (_, Some(value)) => {
            Widget::Numbers(Numbers::One { is_whole: text.parse::<i64>().is_ok(), range: ANY }, vec![value])
        }
        _ => Widget::Text(text.into()),
    }
}

/// For a vector, a rotation or a colour.
pub(super) fn numbers(value: Property<'_>, schema: Schema<'_>, path: &str) -> Option<Widget> {
    let parts = || value.children().take(5).filter(|_| value.shape() == Shape::Map);
    let keys: Vec<_> = parts().filter_map(Property::key).collect();
    let numbers: Vec<_> = parts().map(|it| exact(it.text()?, false)).collect::<Option<_>>()?;
    Some(match (&keys[..], &numbers[..]) {
        (["x", "y", "z", "w"], &[x, y, z, w]) if is_rotation(schema, path, [x, y, z, w]) => {
            let rotation =
                glam::DVec4::new(x, y, z, w).as_vec4().try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
            let rotation = rotation.as_dquat().normalize();
            let (mut y, x, mut z) = rotation.to_euler(EulerRot::YXZ);
            // Looking straight up or down, y and z are one axis. Like Unity, this gives all of the turn to y.
            if x.cos() < 1e-3 {
                let right = rotation * glam::DVec3::X;
                (y, z) = ((-right.z).atan2(right.x), 0.0);
            }
            Widget::Numbers(Numbers::Angles, [x, y, z].map(|it| (it.to_degrees() * 1e3).round() / 1e3 + 0.0).into())
        }
        (["r", "g", "b", "a"], _) if numbers.iter().all(|it| (0.0..=1.0).contains(it)) => {
            Widget::Numbers(Numbers::Color, numbers)
        }
        (["x", "y"] | ["x", "y", "z"] | ["x", "y", "z", "w"] | ["r", "g", "b", "a"], _) => {
            Widget::Numbers(Numbers::Parts(keys.into_iter().map(Into::into).collect()), numbers)
        }
        _ => return None,
    })
}

/// Editing angles writes a unit quaternion, so a guess from the name counts only where the value is one already.
fn is_rotation(schema: Schema<'_>, path: &str, parts: [f64; 4]) -> bool {
    let is_unit = (glam::DVec4::from(parts).length() - 1.0).abs() < 1e-3;
    schema.meaning(path) == Some(Meaning::Rotation) || (is_unit && schema.is_rotation(path))
}

/// A number that is known to be one. A whole one must pass through a float unchanged.
fn exact(text: &str, is_whole: bool) -> Option<f64> {
    text.parse().ok().filter(|it: &f64| it.is_finite() && (!is_whole || it.abs() < 1e7))
}

/// Long runs of digits are ids or arrays in hex, which must not pass through a float.
fn number(text: &str) -> Option<f64> {
    let is_digits = text.bytes().all(|it| it.is_ascii_digit() || it == b'-');
    exact(text, false).filter(|_| text.len() < 16 && !(is_digits && text.len() >= 8))
}
