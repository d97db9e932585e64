//! Which differences are save noise. Everything that folds or restores noise asks here.
//!
//! When in doubt, a difference is real.

use std::fmt;

use butai_scene::{Nested, Property, Reference, Shape};

pub use crate::saves::{Versions, is_worked_out};
use crate::schema::{Meaning, Schema};
use crate::{Field, SkipReason};

/// Why a difference is not worth a reviewer's time. It prints as a few words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
#[non_exhaustive]
pub enum Noise {
    /// The same number, or the same rotation, written otherwise.
    Rounding,
    /// A field that the editor works out from others.
    Derived,
    /// A field that another version of the editor adds, drops, moves or renumbers, or a blank one that a script has lost.
    Upgrade,
    /// An override of something that the prefab no longer has.
    StaleOverride,
    /// An override that came or went, and left the value as it was.
    IdleOverride,
    /// The records that tie objects to prefabs or back to their holder, and the tables behind a tilemap's cells.
    Bookkeeping,
    /// A property that the project's `butai.toml` calls noise.
    ProjectRule,
    /// A value that the layout of a user interface sets.
    Layout,
    /// Where a node lies in the window of its graph.
    GraphPosition,
}

impl fmt::Display for Noise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Rounding => "rounding",
            Self::Derived => "derived",
            Self::Upgrade => "format upgrade",
            Self::StaleOverride => "stale override",
            Self::IdleOverride => "override without effect",
            Self::Bookkeeping => "bookkeeping",
            Self::ProjectRule => "project rule",
            Self::Layout => "layout",
            Self::GraphPosition => "graph position",
        })
    }
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The engine class; empty in a meta, and where an override's target is unknown.
    pub class: &'a str,
    /// The script's class if that is known, or else the engine class.
    pub type_name: &'a str,
    /// Such as `m_LocalPosition.x` or `m_Materials[0]`.
    pub path: &'a str,
}

impl<'a> Site<'a> {
    /// What is known of the object's fields.
    pub fn schema(self) -> Schema<'a> {
        Schema::of(self.class)
    }
}

/// How an entry of a map came to be on one side only.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Presence {
    /// Only the newer side has it.
    Gained,
    /// Only the older side has it.
    Lost,
}

/// The rules of a project's own.
pub trait ProjectRules: Sync {
    /// Whether any value at this site is noise.
    fn cover(&self, site: Site<'_>) -> bool;
}

/// The built-in rules, and a project's own.
#[derive(Clone, Copy, Default)]
pub struct Rules<'p> {
    project: Option<&'p dyn ProjectRules>,
}

impl<'p> Rules<'p> {
    /// With those of a project.
    pub fn new(project: &'p dyn ProjectRules) -> Self {
        Self { project: Some(project) }
    }

    /// Noise whatever the values are.
    pub fn at(self, site: Site<'_>) -> Option<Noise> {
        if site.schema().is_derived(site.path) {
            return Some(Noise::Derived);
        }
        if site.schema().is_bookkeeping(site.path) {
            return Some(Noise::Upgrade);
        }
        if site.schema().is_graph_position(site.path) {
            return Some(Noise::GraphPosition);
        }
        if site.class == "AnimatorController" && site.schema().meaning(site.path) == Some(Meaning::BackLink) {
            return Some(Noise::Bookkeeping);
        }
        self.project.is_some_and(|rules| rules.cover(site)).then_some(Noise::ProjectRule)
    }

    /// A scalar that has another text.
    pub fn changed(self, site: Site<'_>, old: &str, new: &str) -> Option<Noise> {
        self.at(site).or_else(|| site.schema().is_rounding(site.path, old, new).then_some(Noise::Rounding))
    }

    /// An entry of a map that only one side has, and that no override made. `is_new_version` says whether the
    /// object's `serializedVersion` differs too.
    pub fn one_sided<'a>(
        self,
        site: Site<'_>,
        value: impl Content<'a>,
        presence: Presence,
        is_new_version: bool,
    ) -> Option<Noise> {
        let is_upgrade = || match (site.class, value.weight()) {
            (_, Weight::Reference) => false,
            // Without its line a field has the value that the script gives it, so even a zero may have been set.
            ("MonoBehaviour", weight) => {
                weight == Weight::Blank
                    && (presence == Presence::Lost || site.schema().meaning(site.path) == Some(Meaning::Header))
            }
            ("", weight) => weight == Weight::Blank || is_new_version,
            // The engine writes every field that it knows. Deeper down, a map may be a table of the user's.
            (class, _) => {
                !site.path.contains('.') || last_key(site.path).starts_with("m_") || class == "ParticleSystem"
            }
        };
        self.at(site).or_else(|| is_upgrade().then_some(Noise::Upgrade))
    }
}

/// Whether an override that was skipped for this reason is known to do nothing.
pub fn is_stale(reason: SkipReason) -> bool {
    reason != SkipReason::Undecidable
}

/// Whether two quaternions, as `x`, `y`, `z` and `w`, are one rotation but for rounding and sign.
pub fn is_same_rotation(a: [f64; 4], b: [f64; 4]) -> bool {
    [1.0, -1.0].into_iter().any(|sign| a.iter().zip(b).all(|(a, b)| (a - sign * b).abs() <= 5e-5))
}

/// The most that a value holds anywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    /// Only zeros, nulls and empty texts, as a new field starts out.
    Blank,
    Text,
    Reference,
}

impl Weight {
    fn of_text(text: &str) -> Self {
        if text.bytes().all(|digit| digit == b'0') { Self::Blank } else { Self::Text }
    }
}

/// A value, as written or resolved.
pub trait Content<'a>: Nested<'a> {
    /// The weight of a scalar or reference.
    fn own_weight(self) -> Option<Weight>;

    fn weight(self) -> Weight {
        let inner = |it: Self| match it.nested_key() {
            Some(key) if key == "serializedVersion" => Weight::Blank,
            Some(_) => it.weight(),
            None => it.weight().max(Weight::Text),
        };
        self.own_weight().or_else(|| self.nested().map(inner).max()).unwrap_or(Weight::Blank)
    }
}

impl<'a> Content<'a> for Property<'a> {
    fn own_weight(self) -> Option<Weight> {
        match self.shape() {
            Shape::Reference(Reference::Null) => Some(Weight::Blank),
            Shape::Text(text) => Some(Weight::of_text(text)),
            Shape::Reference(_) => Some(Weight::Reference),
            _ => None,
        }
    }
}

#[doc(hidden)]
impl<'a> Content<'a> for Field<'a> {
    fn own_weight(self) -> Option<Weight> {
        let of_text = || self.text().map(|it| Weight::of_text(&it));
        self.reference().map(|it| if it.is_null() { Weight::Blank } else { Weight::Reference }).or_else(of_text)
    }
}

fn last_key(path: &str) -> &str {
    let key = path.rsplit('.').next().unwrap_or(path);
    key.split('[').next().unwrap_or(key)
}
