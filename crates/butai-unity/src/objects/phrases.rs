//! Unity's structs that read best as one phrase: a listener as a call, a condition as a comparison, a curve as keys.
//!
//! A struct is known by its fields, since any class can hold one.

use butai_scene::{Properties, Property, Reference};

use super::events::{CALLS, METHOD, TARGET};
use crate::schema::is_blank;

/// A curve with more keys shows its first ones, and its last.
const MOST_KEYS: usize = 8;

/// A struct that has a phrase.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Phrase {
    /// `Door.Open(true)`
    Call,
    /// A list of those.
    Event,
    /// `Speed > 0.1`
    Condition,
    /// `Speed (float, 0)`
    Parameter,
    /// `3 at 0.5`
    Key,
    /// A list of those.
    Curve,
    /// The same, with what it drives.
    ClipCurve,
    /// `0.5 s: Step(2)`
    ClipEvent,
    /// `Walk at 0.5`
    Motion,
    /// `Walk at (0, 1)`, in a blend tree of two parameters.
    PlacedMotion,
    /// `Walk plays Limp`
    ClipOverride,
    /// `Wood, tiled (2, 2)`
    TextureSlot,
    /// A particle system's constant, range or curve.
    Amount,
    /// A particle system's colour or gradient.
    Shade,
    /// `0: (1, 1, 1), 1: (1, 0, 0); alpha 0: 1, 1: 0`
    Gradient,
    /// `#FF8000FF`
    PackedColor,
    /// The layers.
    Mask,
}

/// Puts the value under a key of the struct into words.
pub type Read<'r> = &'r dyn Fn(&str, Property<'_>) -> String;

fn text<'a>(value: Property<'a>, path: &str) -> &'a str {
    value.get(path).and_then(Property::text).unwrap_or("")
}

fn items<'a>(value: Property<'a>, path: &str) -> impl Iterator<Item = Property<'a>> + use<'a> {
    value.get(path).into_iter().flat_map(Property::children)
}

impl Phrase {
    /// That of a map, if it has one.
    pub fn of(value: Property<'_>) -> Option<Self> {
        let has = |key| value.field(key).is_some();
        let is_alone =
            || value.children().all(|part| matches!(part.key(), Some("serializedVersion" | "rgba" | "m_Bits")));
        value.children().take(7).find_map(|part| {
            Some(match part.key()? {
                METHOD if has("m_Arguments") => Self::Call,
                CALLS if value.children().all(|part| matches!(part.key(), Some(CALLS | "m_TypeName"))) => Self::Event,
                "m_ConditionEvent" => Self::Condition,
                "m_DefaultBool" if has("m_Controller") => Self::Parameter,
                "functionName" if has("messageOptions") => Self::ClipEvent,
                "inSlope" if has("time") => Self::Key,
                "value" if has("time") && part.reference().is_some() && value.children().count() == 2 => Self::Key,
                "m_Curve" if has("m_PreInfinity") => Self::Curve,
                "curve" if has("path") && (has("classID") || part.field("m_Curve").is_some()) => Self::ClipCurve,
                "m_Motion" if has("m_Threshold") => Self::Motion,
                "m_OriginalClip" => Self::ClipOverride,
                "m_Texture" if has("m_Scale") && has("m_Offset") => Self::TextureSlot,
                "minMaxState" if has("maxCurve") => Self::Amount,
                "minMaxState" if has("maxGradient") => Self::Shade,
                "key0" if has("m_NumColorKeys") => Self::Gradient,
                "rgba" if is_alone() => Self::PackedColor,
                "m_Bits" if is_alone() => Self::Mask,
                _ => return None,
            })
        })
    }

    /// The same, for a struct within `object`.
    pub fn within(value: Property<'_>, object: Option<&Properties>) -> Option<Self> {
        Self::of(value)
            .map(|it| if it == Self::Motion && object.is_some_and(is_planar) { Self::PlacedMotion } else { it })
    }

    /// Whether an edit within such a struct is told as one of the whole. In a longer one, it is told by its key.
    pub fn is_short(self) -> bool {
        !matches!(self, Self::Event | Self::Curve | Self::ClipCurve | Self::Amount | Self::Shade)
    }

    /// Whether the phrase tells of the field with this key, or the field says nothing more.
    pub fn tells(self, key: &str) -> bool {
        match self {
            Self::Key => matches!(key, "time" | "value"),
            Self::ClipEvent => key != "messageOptions",
            Self::Motion => matches!(key, "m_Motion" | "m_Threshold" | "m_TimeScale"),
            Self::PlacedMotion => matches!(key, "m_Motion" | "m_Position" | "m_TimeScale"),
            Self::Gradient => key != "m_Mode" && key != "m_ColorSpace",
            _ => true,
        }
    }

    /// The phrase for `value`.
    pub fn spell(self, value: Property<'_>, read: Read<'_>) -> String {
        let part = |path: &str| value.get(path).map_or(String::new(), |part| read(path, part));
        let unless = |path: &str, usual: &str, words: &str| match part(path) {
            own if own == usual || own.is_empty() => String::new(),
            own => format!("{words}{own}"),
        };
        match self {
            Self::Call => call(value, &part),
            Self::Event => {
                let calls =
                    items(value, "m_PersistentCalls.m_Calls").map(|call| read("m_PersistentCalls.m_Calls", call));
                format!("[{}]", calls.collect::<Vec<_>>().join("; "))
            }
            Self::Condition => condition(value).unwrap_or_default(),
            Self::Parameter => {
                let first = match text(value, "m_Type") {
                    "1" => text(value, "m_DefaultFloat"),
                    "3" => text(value, "m_DefaultInt"),
                    _ => ["false", "true"][usize::from(text(value, "m_DefaultBool") == "1")],
                };
                format!("{} ({}, {first})", text(value, "m_Name"), part("m_Type"))
            }
            Self::Key => format!("{} at {}", part("value"), seconds(value)),
            Self::Curve => keys(items(value, "m_Curve"), "m_Curve", read),
            Self::ClipCurve if value.get("curve.m_Curve").is_some() => part("curve"),
            Self::ClipCurve => keys(items(value, "curve"), "curve", read),
            Self::ClipEvent => {
                let given = [
                    ("data", "\"\""),
                    ("objectReferenceParameter", "None"),
                    ("floatParameter", "0"),
                    ("intParameter", "0"),
                ];
                let given = given.map(|(key, usual)| unless(key, usual, "")).into_iter().filter(|own| !own.is_empty());
                format!(
                    "{} s: {}({})",
                    seconds(value),
                    text(value, "functionName"),
                    given.collect::<Vec<_>>().join(", ")
                )
            }
            Self::Motion | Self::PlacedMotion => {
                let place = part(if self == Self::Motion { "m_Threshold" } else { "m_Position" });
                format!("{} at {place}{}", part("m_Motion"), unless("m_TimeScale", "1", ", speed "))
            }
            Self::ClipOverride => format!("{} plays {}", part("m_OriginalClip"), part("m_OverrideClip")),
            Self::TextureSlot => {
                part("m_Texture")
                    + &unless("m_Scale", "(1, 1)", ", tiled ")
                    + &unless("m_Offset", "(0, 0)", ", offset ")
            }
            Self::Amount => match text(value, "minMaxState") {
                "0" => part("scalar"),
                "1" => format!("{} × {}", part("scalar"), part("maxCurve")),
                "3" if value.field("minScalar").is_some() => format!("{} to {}", part("minScalar"), part("scalar")),
                _ => format!("{} × {} to {}", part("scalar"), part("minCurve"), part("maxCurve")),
            },
            Self::Shade => match text(value, "minMaxState") {
                "0" => part("maxColor"),
                "2" => format!("{} to {}", part("minColor"), part("maxColor")),
                "3" => format!("{} to {}", part("minGradient"), part("maxGradient")),
                "4" => format!("any of {}", part("maxGradient")),
                _ => part("maxGradient"),
            },
            Self::Gradient => gradient(value),
            Self::PackedColor => {
                text(value, "rgba").parse().map_or(part("rgba"), |rgba: u32| format!("#{:08X}", rgba.swap_bytes()))
            }
            Self::Mask => part("m_Bits"),
        }
    }

    /// The part that stands for a particle system's value, if that is a constant.
    pub fn constant(value: Property<'_>) -> Option<Property<'_>> {
        value.field("scalar").or(value.field("maxColor")).filter(|_| text(value, "minMaxState") == "0")
    }
}

/// Whether a blend tree goes by its children's positions, and not by their thresholds.
pub(crate) fn is_planar(tree: &Properties) -> bool {
    matches!(tree.field("m_BlendType").and_then(Property::text), Some("1" | "2" | "3"))
}

fn seconds(key: Property<'_>) -> f64 {
    (key.field("time").and_then(Property::number).unwrap_or(0.0) * 1e4).round() / 1e4
}

fn keys<'a>(keys: impl Iterator<Item = Property<'a>>, path: &str, read: Read<'_>) -> String {
    let keys: Vec<_> = keys.collect();
    let spell = |keys: &[Property<'_>]| keys.iter().map(|key| read(path, *key)).collect::<Vec<_>>().join(", ");
    let is_level = |key: &Property<'_>| ["inSlope", "outSlope"].iter().all(|it| key.field(it).is_some_and(is_blank));
    let is_flat = keys.iter().all(|key| key.field("value") == keys[0].field("value") && is_level(key));
    match keys.len() {
        2 if is_flat => format!("[{} to {}]", spell(&keys[..1]), seconds(keys[1])),
        ..=MOST_KEYS => format!("[{}]", spell(&keys)),
        count => format!("[{}, … {}] ({count} keys)", spell(&keys[..MOST_KEYS / 2]), spell(&keys[count - 1..])),
    }
}

fn call(listener: Property<'_>, part: &dyn Fn(&str) -> String) -> String {
    let argument = |key: &str| part(&format!("m_Arguments.{key}"));
    let given = match text(listener, "m_Mode") {
        "0" => "the event's value".into(),
        "2" => argument("m_ObjectArgument"),
        "3" => argument("m_IntArgument"),
        "4" => argument("m_FloatArgument"),
        "5" => format!("\"{}\"", text(listener, super::events::TEXT_ARGUMENT)),
        "6" => (text(listener, "m_Arguments.m_BoolArgument") == "1").to_string(),
        _ => String::new(),
    };
    let state = match text(listener, "m_CallState") {
        "0" => " (switched off)",
        "1" => " (in the editor too)",
        _ => "",
    };
    let is_set = listener.field(TARGET).and_then(Property::reference).is_some_and(|target| target != Reference::Null);
    let target = if is_set { part(TARGET) } else { "(no target)".into() };
    match text(listener, METHOD) {
        "" => format!("{target}, no method{state}"),
        method if let Some(property) = method.strip_prefix("set_") => format!("{target}.{property} = {given}{state}"),
        method => format!("{target}.{method}({given}){state}"),
    }
}

/// One condition of a transition.
pub(super) fn condition(row: Property<'_>) -> Option<String> {
    let (name, limit) = (row.field("m_ConditionEvent")?.text()?, text(row, "m_EventTreshold"));
    Some(match text(row, "m_ConditionMode") {
        "1" => name.into(),
        "2" => format!("not {name}"),
        "3" => format!("{name} > {limit}"),
        "4" => format!("{name} < {limit}"),
        "6" => format!("{name} = {limit}"),
        "7" => format!("{name} ≠ {limit}"),
        mode => format!("{name} (mode {mode}) {limit}"),
    })
}

fn gradient(value: Property<'_>) -> String {
    let stops = |count: &str, time: &str, spell: fn(Property<'_>) -> String| {
        let stop = |at: u8| {
            let time = value.field(&format!("{time}{at}"))?.number()? / 65535.0;
            Some(format!("{}: {}", (time * 1e3).round() / 1e3, spell(value.field(&format!("key{at}"))?)))
        };
        (0..text(value, count).parse().unwrap_or(0).min(8)).filter_map(stop).collect::<Vec<_>>().join(", ")
    };
    let colors = stops("m_NumColorKeys", "ctime", |key| match key.field("rgba").and_then(Property::text) {
        Some(packed) => packed.into(),
        None => format!("({})", ["r", "g", "b"].map(|part| text(key, part)).join(", ")),
    });
    format!("[{colors}; alpha {}]", stops("m_NumAlphaKeys", "atime", |key| text(key, "a").into()))
}

/// What a row of one of a clip's lists drives, such as `position of Arm/Hand`. `read` names its script.
pub fn curve_name(list: &str, row: Property<'_>, read: Read<'_>) -> String {
    let script = row.field("script").filter(|script| script.reference().is_some_and(|it| it != Reference::Null));
    let property = match list {
        "m_PositionCurves" => "position".into(),
        "m_RotationCurves" => "rotation".into(),
        "m_EulerCurves" => "angles".into(),
        "m_ScaleCurves" => "scale".into(),
        _ => script.map_or(String::new(), |script| read("script", script) + ".") + text(row, "attribute"),
    };
    match text(row, "path") {
        "" => property,
        path => format!("{property} of {path}"),
    }
}

/// Whether `key` is that of one of a clip's lists of curves.
pub fn is_curve_list(key: &str) -> bool {
    key.starts_with("m_") && key.ends_with("Curves")
}

/// Whether the value at `path` of a clip is a key's quaternion.
pub fn is_keyed_rotation(path: &str) -> bool {
    path.starts_with("m_RotationCurves") && path.ends_with(".value")
}

/// `path` without the keys that every event has, and with properties named as in the code.
pub fn short_path(path: &str) -> String {
    let path = path.replace(".m_PersistentCalls.m_Calls", "");
    if path.contains(">k__BackingField") { path.replace(">k__BackingField", "").replace('<', "") } else { path }
}
