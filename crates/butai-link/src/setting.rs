//! The parameters that an engine declares, and that the artist sets.

use std::ops::RangeInclusive;

use butai_scene::Color;
use serde_json::{Value, json};

/// A parameter for the artist's settings panel. Its value comes back in [`Mirror::setting`](crate::Mirror::setting).
#[derive(Clone, PartialEq, Debug)]
pub struct Setting {
    name: String,
    label: String,
    default: SettingValue,
    range: [f64; 2],
    choices: Vec<String>,
}

/// The value of a [`Setting`], always of the declared kind and within its range.
#[derive(Clone, PartialEq, Debug)]
#[non_exhaustive]
pub enum SettingValue {
    /// A switch.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// A number.
    Float(f32),
    /// An opaque colour.
    Color(Color),
    /// One of the declared choices.
    Choice(String),
}

impl Setting {
    fn new(name: &str, default: SettingValue, range: [f64; 2]) -> Self {
        Self { name: name.into(), label: name.into(), default, range, choices: Vec::new() }
    }

    /// A switch.
    pub fn bool(name: &str, default: bool) -> Self {
        Self::new(name, SettingValue::Bool(default), [0.0; 2])
    }

    /// A whole number.
    pub fn int(name: &str, default: i32, range: RangeInclusive<i32>) -> Self {
        Self::new(name, SettingValue::Int(default), [*range.start(), *range.end()].map(f64::from))
    }

    /// A number.
    pub fn float(name: &str, default: f32, range: RangeInclusive<f32>) -> Self {
        // JSON has no infinity.
        let range = [range.start().max(f32::MIN), range.end().min(f32::MAX)];
        Self::new(name, SettingValue::Float(default), range.map(f64::from))
    }

    /// A colour.
    pub fn color(name: &str, default: Color) -> Self {
        Self::new(name, SettingValue::Color(default), [0.0; 2])
    }

    /// One of several texts.
    pub fn choice(name: &str, default: &str, choices: &[&str]) -> Self {
        let choices = choices.iter().map(|&it| it.into()).collect();
        Self { choices, ..Self::new(name, SettingValue::Choice(default.into()), [0.0; 2]) }
    }

    /// The same setting, shown under other words than its name.
    pub fn with_label(self, label: &str) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Those that every engine has, then the `declared` ones. Of two with one name, the later counts.
    pub(crate) fn complete(declared: Vec<Self>) -> Vec<Self> {
        let exposure = Self::float("exposure", 0.0, -16.0..=16.0).with_label("Exposure");
        let mut all = vec![Self::bool("fxaa", true).with_label("FXAA"), exposure];
        for setting in declared {
            all.retain(|it| it.name != setting.name);
            all.push(setting);
        }
        all
    }

    pub(crate) fn declaration(&self) -> Value {
        let [min, max] = self.range;
        let mut declared = match &self.default {
            SettingValue::Bool(it) => json!({"kind": "bool", "default": it}),
            SettingValue::Int(it) => json!({"kind": "int", "default": it, "min": min as i32, "max": max as i32}),
            SettingValue::Float(it) => json!({"kind": "float", "default": it, "min": min, "max": max}),
            SettingValue::Color(it) => json!({"kind": "color", "default": it.to_linear()[..3]}),
            SettingValue::Choice(it) => json!({"kind": "choice", "default": it, "choices": self.choices}),
        };
        declared["name"] = self.name.as_str().into();
        declared["label"] = self.label.as_str().into();
        declared
    }

    /// The name, and the value among those that a client sent, or else the default.
    pub(crate) fn read(&self, sent: &serde_json::Map<String, Value>) -> (String, SettingValue) {
        let number = |value: &Value| Some(value.as_f64()?.max(self.range[0]).min(self.range[1]));
        let fitting = sent.get(&self.name).and_then(|value| match self.default {
            SettingValue::Bool(_) => value.as_bool().map(SettingValue::Bool),
            SettingValue::Int(_) => number(value).map(|it| SettingValue::Int(it.round() as i32)),
            SettingValue::Float(_) => number(value).map(|it| SettingValue::Float(it as f32)),
            SettingValue::Color(_) => {
                let part = |at: usize| Some(value.get(at)?.as_f64()? as f32).filter(|it| it.is_finite());
                Some(SettingValue::Color(Color::from_linear([part(0)?, part(1)?, part(2)?, 1.0])))
            }
            SettingValue::Choice(_) => self.choices.iter().find(|it| value == *it).cloned().map(SettingValue::Choice),
        });
        (self.name.clone(), fitting.unwrap_or_else(|| self.default.clone()))
    }
}
