//! What Unity's classes and fields mean. Whatever needs to know asks here, and nowhere guesses by itself.
//!
//! A [`Schema`] answers for one class. Its own [`Source`], such as a script's code, is asked first, and then the
//! built-in table in `fields` and `ties`. Where neither knows, [`infer`] works from names and values, and what it says
//! is a guess, which its callers hedge: a merge conflicts where another reading is likely too.
//!
//! Paths are spelt as anywhere else, as `a.b[2].c` or `a.b.Array.data[2].c`. Only their keys count.

pub(crate) mod class_ids;
pub mod classes;
mod controls;
mod declared;
pub mod defaults;
mod enums;
pub mod field;
mod fields;
pub mod infer;
mod inputs;
mod lineage;
mod rounding;
pub mod structs;
mod ties;
mod usual;

pub use class_ids::id_of as class_id;
pub use controls::{Control, main_fields};
pub use declared::{Declared, Holds, Integer};
pub use enums::engine_enum;
pub(crate) use fields::node_link;
pub use inputs::{Input, is_link_key};
pub use lineage::{UnityClass, is_editor_message, is_message};
pub use ties::{IndexLink, Tie};
pub use usual::{Usual, is_blank};

use crate::{Field, FileRef, RawObject, package_asset};

/// What a field is for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Meaning {
    /// It ties objects together, and cannot be changed alone.
    Link(Link),
    /// The editor works it out again from other fields.
    Derived,
    /// A reference to the object that holds it, which a save may fill in or clear.
    BackLink,
    /// Where a node lies in the window of its graph.
    GraphPosition,
    /// The version of the format of the fields beside it.
    Version,
    /// A field that the engine writes into every script, and that is none of the script's.
    Header,
    /// A quaternion.
    Rotation,
    /// A position, size or angle that is the end of a chain of transforms, and so drifts even near zero.
    Coordinates,
    /// A vector of factors.
    Scale,
    /// A field of a list's items in which no two may agree.
    Unique,
    /// A list, and what its items are known by.
    List(Rows),
}

/// The sorts of [`Meaning::Link`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Link {
    /// A component's GameObject.
    Owner,
    /// The Transform above a Transform or instance.
    Parent,
    /// A GameObject's components, a Transform's children or a scene's roots.
    Members,
    /// The instance to which a stub belongs.
    Instance,
    /// The object of a prefab that a stub stands for.
    Source,
    /// The record of a prefab asset.
    Asset,
    /// An instance's overrides.
    Overrides,
    /// The components or objects that an instance removes.
    Removals,
    /// The components or objects that an instance adds.
    Additions,
}

impl Link {
    /// Whether it records where an object came from. Each generation of the format has other names for these.
    pub fn is_provenance(self) -> bool {
        matches!(self, Self::Instance | Self::Source | Self::Asset)
    }
}

/// What the items of a list are known by.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rows {
    /// Their position, which other data relies on.
    Slots,
    /// Their position; and no two have one name.
    NamedSlots,
    /// These fields together. No two items have the same.
    Keyed(&'static [&'static str]),
    /// The object of the same file that each names, and that belongs to the holder of the list.
    Parts,
    /// Their key in a dictionary, whose order means nothing.
    Table,
    /// Their time, by which they are sorted.
    Keyframes,
    /// Their content alone. No other list runs beside this one.
    Independent,
}

/// Further knowledge of the fields of one type.
pub trait Source: Sync {
    /// What the field at `path` is for, if this source knows.
    fn meaning(&self, path: &str) -> Option<Meaning>;

    /// How the field at `path` is declared, if this source knows.
    fn declared(&self, _path: &str) -> Option<Declared> {
        None
    }
}

/// What is known of the fields of one class.
#[derive(Clone, Copy, Default)]
pub struct Schema<'a> {
    class: &'a str,
    /// Whether the script is one of Unity's own packages'.
    is_packaged: bool,
    source: Option<&'a dyn Source>,
}

impl<'a> Schema<'a> {
    /// For a meta, or for the target of an override whose prefab is not at hand, which may be any component.
    pub const UNKNOWN: Schema<'static> = Schema::of("");

    /// For the engine class of this name, such as `Transform`. The empty name gives [`UNKNOWN`](Self::UNKNOWN).
    pub const fn of(class: &'a str) -> Self {
        Self { class, is_packaged: false, source: None }
    }

    /// For the class of a written object.
    pub fn of_object(object: RawObject<'a>) -> Self {
        match classes::name_of(object) {
            std::borrow::Cow::Borrowed(class) => Self::of(class),
            // The name is not UTF-8, and so none that the table has.
            std::borrow::Cow::Owned(_) => Self::of("?"),
        }
    }

    /// For the class and the script of a written object, whose parsed `fields` these are.
    pub fn of_fields(object: RawObject<'a>, fields: Field<'_>) -> Self {
        let script = fields.field(field::SCRIPT).and_then(Field::reference).and_then(FileRef::asset);
        Self { is_packaged: script.and_then(package_asset).is_some(), ..Self::of_object(object) }
    }

    /// The same, with `source` asked first.
    pub fn with(self, source: &'a dyn Source) -> Self {
        Self { source: Some(source), ..self }
    }

    /// The name of the engine class, or nothing.
    pub fn class(self) -> &'a str {
        self.class
    }

    /// Whether the fields are a script's.
    pub fn is_script(self) -> bool {
        self.class == "MonoBehaviour"
    }

    /// Whether the fields are the engine's or one of its packages', so that new ones come with an upgrade.
    pub fn comes_with_unity(self) -> bool {
        !self.is_script() || self.is_packaged
    }

    /// What the field at `path` is for, where that is known.
    pub fn meaning(self, path: &str) -> Option<Meaning> {
        self.source.and_then(|source| source.meaning(path)).or_else(|| fields::meaning(self.class, path))
    }

    /// How the code declares the field at `path`, where that is known.
    pub fn declared(self, path: &str) -> Option<Declared> {
        self.source?.declared(path)
    }

    /// Whether the engine writes this key into a script's object for itself.
    pub fn is_script_header(key: &str) -> bool {
        [field::NAME, field::SCRIPT, field::HIDE_FLAGS, field::MANAGED_TABLE, "m_Enabled"].contains(&key)
            || matches!(
                Self::of("MonoBehaviour").meaning(key),
                Some(Meaning::Header | Meaning::Derived | Meaning::Link(_))
            )
    }

    /// The link that the field at `path` is.
    pub fn link(self, path: &str) -> Option<Link> {
        if let Some(Meaning::Link(link)) = self.meaning(path) { Some(link) } else { None }
    }

    /// What the items of the list at `path` are known by.
    pub fn rows(self, path: &str) -> Option<Rows> {
        if let Some(Meaning::List(rows)) = self.meaning(path) { Some(rows) } else { None }
    }

    /// Whether the editor works out the value at `path`, or the field that it is part of, from others.
    pub fn is_derived(self, path: &str) -> bool {
        keys(path).next_back().is_some_and(|field| self.meaning(field) == Some(Meaning::Derived))
    }

    /// Whether the value at `path`, or the vector that it is part of, only places a node in the window of its graph.
    pub fn is_graph_position(self, path: &str) -> bool {
        let vector = path.strip_suffix(['x', 'y', 'z']).and_then(|rest| rest.strip_suffix('.')).unwrap_or(path);
        vector.ends_with("Position") && self.meaning(vector) == Some(Meaning::GraphPosition)
    }

    /// Whether a newer editor renames or renumbers the field at `path`.
    pub fn is_bookkeeping(self, path: &str) -> bool {
        match self.meaning(path) {
            Some(Meaning::Link(link)) => link.is_provenance(),
            // Within a script it may be a field of the user's struct. Of the engine's there, only keyframes were renumbered.
            Some(Meaning::Version) => !self.is_script() || is_at("*.m_Curve", keys(path).skip(1)),
            _ => false,
        }
    }

    /// Whether the value at `path`, which has the parts `x`, `y`, `z` and `w`, is a rotation. It may be a guess.
    pub fn is_rotation(self, path: &str) -> bool {
        match self.meaning(path) {
            Some(meaning) => meaning == Meaning::Rotation,
            None => self.declared(path).is_none() && keys(path).next().is_some_and(infer::names_rotation),
        }
    }

    /// Whether two texts at `path` are one number, rounded differently.
    pub fn is_rounding(self, path: &str, a: &str, b: &str) -> bool {
        rounding::is_rounding(self, path, a, b)
    }

    /// The sets of fields that only make sense together, in the map at `path` that has the keys for which `has` holds.
    pub fn ties(self, path: &str, has: impl Fn(&str) -> bool) -> impl Iterator<Item = &'static Tie> {
        ties::within(self.class, path, has)
    }

    /// The fields that name an item of a list of the same object by its position.
    pub fn index_links(self) -> impl Iterator<Item = &'static IndexLink> {
        ties::index_links(self.class)
    }
}

/// The keys in `path`, innermost first, without positions, row keys and the numbers of repeats.
fn keys(path: &str) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator + Clone {
    let mut rest = path;
    let mut keys = Vec::new();
    while !rest.is_empty() {
        let (key, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        keys.push(key.split_once('#').map_or(key, |(key, _)| key));
        rest = after;
        // A row's key may hold dots.
        while let Some(inside) = rest.strip_prefix('[').or_else(|| rest.strip_prefix(".Array.data[")) {
            rest = inside.split_once(']').map_or("", |(_, after)| after);
        }
        rest = rest.strip_prefix('.').unwrap_or(rest);
    }
    keys.into_iter().rev()
}

/// Whether a path with these `keys` is the table's `pattern`, in which a leading `*` stands for any keys or none.
fn is_at<'k>(pattern: &str, mut keys: impl Iterator<Item = &'k str>) -> bool {
    for wanted in pattern.rsplit('.').filter(|key| !key.is_empty()) {
        if wanted == "*" {
            return true;
        }
        if keys.next() != Some(wanted) {
            return false;
        }
    }
    keys.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_means_what_its_class_says() {
        assert_eq!(Schema::of("TagManager").rows("layers"), Some(Rows::NamedSlots));
        assert_eq!(Schema::of("MeshRenderer").rows("m_Materials"), Some(Rows::Slots));
        assert_eq!(Schema::of("Transform").link("m_Children"), Some(Link::Members));
        assert!(Schema::of("RectTransform").is_derived("m_LocalEulerAnglesHint.x"));
        let script = Schema::of("MonoBehaviour");
        for own in ["layers", "m_Materials", "m_Children", "m_RootOrder", "settings.m_GameObject"] {
            assert_eq!(script.meaning(own), None, "{own}");
        }
    }

    #[test]
    fn a_scripts_own_version_is_data() {
        let script = Schema::of("MonoBehaviour");
        assert_eq!(script.meaning("serializedVersion"), None);
        assert!(!script.is_bookkeeping("save.serializedVersion"));
        assert!(script.is_bookkeeping("fade.m_Curve[1].serializedVersion"));
        assert!(Schema::of("Camera").is_bookkeeping("m_CullingMask.serializedVersion"));
    }

    #[test]
    fn an_unknown_target_may_be_a_component_but_no_asset() {
        assert_eq!(Schema::UNKNOWN.rows("m_Materials"), Some(Rows::Slots));
        assert_eq!(Schema::UNKNOWN.rows("layers"), None);
    }

    #[test]
    fn only_the_keys_of_a_path_count() {
        let clip = Schema::of("AnimationClip");
        for path in ["m_FloatCurves[2].curve.m_Curve", "m_FloatCurves[Arm m_Size.x].curve.m_Curve"] {
            assert_eq!(clip.rows(path), Some(Rows::Keyframes), "{path}");
        }
        assert_eq!(keys("a.Array.data[1].b#1[2][3].c").collect::<Vec<_>>(), ["c", "b", "a"]);
    }

    #[test]
    fn a_further_source_is_asked_first() {
        struct Code;
        impl Source for Code {
            fn meaning(&self, path: &str) -> Option<Meaning> {
                (path == "rotor").then_some(Meaning::Scale)
            }
        }
        let script = Schema::of("MonoBehaviour");
        assert!(script.is_rotation("rotor") && !script.with(&Code).is_rotation("rotor"));
        assert_eq!(script.with(&Code).link("m_GameObject"), Some(Link::Owner));
    }
}
