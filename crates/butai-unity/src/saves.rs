//! Save noise that only the rest of an object, or its place, tells from an edit.

use butai_scene::ui::{self, UiClass};
use butai_scene::{Located, Properties, Property};

use crate::noise::Noise;
use crate::schema::{Usual, defaults::Defaults};

/// What TextMeshPro keeps of its last layout, or copies from another field.
const TEXT_STATE: [&str; 15] = [
    "m_textInfo",
    "m_fontColor32",
    "m_havePropertiesChanged",
    "m_hasFontAssetChanged",
    "m_isInputParsingRequired",
    "m_inputSource",
    "m_firstOverflowCharacterIndex",
    "m_isTextTruncated",
    "checkPaddingRequired",
    "m_isAlignmentEnumConverted",
    "m_subTextObjects",
    "m_spriteAnimator",
    "m_renderer",
    "m_baseMaterial",
    "m_TextStyleHashCode",
];
/// The hash of the name of the style `Normal`, which a text with no style is given.
const NORMAL_STYLE: &str = "-1183493901";
/// In `m_textAlignment`, it says that two other fields have the alignment now.
const CONVERTED: i64 = 65535;
/// The tag `kern`, as a list of font features holds it.
const KERNING: &str = "6e72656b";

/// The lists that a clip is played from. The others repeat them, for the editor or as hashes.
const PLAYED_CURVES: [&str; 6] =
    ["m_RotationCurves", "m_EulerCurves", "m_PositionCurves", "m_ScaleCurves", "m_FloatCurves", "m_PPtrCurves"];

const REPEATED_CURVES: [&str; 3] = ["m_EditorCurves", "m_EulerEditorCurves", "m_ClipBindingConstant"];

/// Judges the differences between two versions of one object.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    sides: [Located<'a>; 2],
    is_text: bool,
    is_replayed: bool,
}

impl<'a> Versions<'a> {
    /// The older, then the newer.
    pub fn new(sides: [Located<'a>; 2]) -> Self {
        let [old, new] = sides.map(|side| side.object().properties());
        let is_clip = sides[1].object().object_type().class() == "AnimationClip";
        Self {
            sides,
            is_text: UiClass::of(sides[1].object()) == Some(UiClass::TextMeshPro),
            is_replayed: is_clip && PLAYED_CURVES.iter().any(|list| old.field(list) != new.field(list)),
        }
    }

    /// Why a difference at `path` is noise, if it is.
    pub fn noise(self, path: &str) -> Option<Noise> {
        let (object_type, key) = (self.sides[1].object().object_type(), path.split(['.', '[']).next()?);
        let [old, new] = self.sides.map(|side| side.object().properties());
        // Up to 2018.2, a prefab hides from the Project window all that lies below its root's children.
        let is_folded = key == "m_ObjectHideFlags"
            && self.sides[1].node().is_some()
            && new.origin().file().ends_with(".prefab")
            && [old, new].iter().all(|side| matches!(number(side, key), Some(0 | 1)));
        match () {
            () if ui::is_driven(self.sides[1], path) => Some(Noise::Layout),
            () if self.is_replayed && REPEATED_CURVES.contains(&key) => Some(Noise::Derived),
            () if object_type.class() == "BlendTree" && is_threshold_unused(new, path) => Some(Noise::Derived),
            () if path.ends_with(".m_TargetAssemblyTypeName") && old.get(path).is_none() => Some(Noise::Upgrade),
            () if self.sides[0].object().object_type().script() != object_type.script() => None,
            () if is_folded => Some(Noise::Bookkeeping),
            () if self.is_text
                && let Some(noise) = text_noise(old, new, key) =>
            {
                Some(noise)
            }
            () if object_type.script().is_some_and(|(script, _)| crate::package_asset(script).is_some()) => {
                is_package_upgrade(object_type.name(), old, new, path).then_some(Noise::Upgrade)
            }
            () => None,
        }
    }
}

/// Whether the editor works out the value at `path` of an object, or keeps it for itself, so that nobody has set it.
pub fn is_worked_out(object: Located<'_>, path: &str) -> bool {
    let (own, key) = (object.object(), path.split(['.', '[']).next().unwrap_or(path));
    let is_text_state =
        || matches!(text_noise(own.properties(), own.properties(), key), Some(Noise::Derived | Noise::Layout));
    let of_class: &[&str] = match own.object_type().class() {
        "AnimationClip" => &[REPEATED_CURVES[0], REPEATED_CURVES[1], REPEATED_CURVES[2], "m_Bounds"],
        "SkinnedMeshRenderer" => &["m_AABB", "m_DirtyAABB"],
        "Tilemap" => &["m_Origin", "m_Size", "m_AnimatedTiles"],
        "PolygonCollider2D" | "BoxCollider2D" => &["m_SpriteTilingProperty"],
        "CompositeCollider2D" => &["m_ColliderPaths", "m_CompositePaths"],
        _ => &[],
    };
    of_class.contains(&key)
        || ui::is_driven(object, path)
        || (own.object_type().script().is_some() && is_text_state() && UiClass::of(own) == Some(UiClass::TextMeshPro))
}

/// The editor spreads out the thresholds of a tree of two parameters, which has no use for them.
fn is_threshold_unused(tree: &Properties, path: &str) -> bool {
    path.ends_with("Threshold") && !path.starts_with("m_Use") && crate::objects::phrases::is_planar(tree)
}

fn number(fields: &Properties, key: &str) -> Option<i64> {
    fields.field(key)?.text()?.parse().ok()
}

/// A field of a package's class that comes or goes with the value that a new object has.
fn is_package_upgrade(class: &str, old: &Properties, new: &Properties, path: &str) -> bool {
    let is_known = class == "TextMeshPro" || Defaults::named(class).is_some();
    let only = || old.get(path).xor(new.get(path));
    is_known && !path.contains('[') && only().is_some_and(|value| Usual::of(class).has(path, value) == Some(true))
}

fn text_noise(old: &Properties, new: &Properties, key: &str) -> Option<Noise> {
    let is_same = |read: fn(&Properties) -> Option<i64>| read(old) == read(new);
    let texts = |key| [old, new].map(|side| side.field(key).and_then(Property::text));
    let is_auto_sized = number(new, "m_enableAutoSizing") == Some(1);
    let is_upgrade = match key {
        "m_TextStyleHashCode" => texts(key).iter().all(|hash| matches!(*hash, None | Some("0" | NORMAL_STYLE))),
        "m_fontSize" if is_auto_sized => return Some(Noise::Layout),
        "m_fontSizeBase" if !is_auto_sized => return Some(Noise::Derived),
        _ if TEXT_STATE.contains(&key) => return Some(Noise::Derived),
        "m_textAlignment" | "m_HorizontalAlignment" | "m_VerticalAlignment" => is_same(alignment),
        "m_enableWordWrapping" | "m_TextWrappingMode" => {
            is_same(|text| number(text, "m_TextWrappingMode").or(number(text, "m_enableWordWrapping")))
        }
        "m_enableKerning" | "m_ActiveFontFeatures" if old.field("m_ActiveFontFeatures").is_none() => is_same(kerning),
        _ => false,
    };
    is_upgrade.then_some(Noise::Upgrade)
}

fn alignment(text: &Properties) -> Option<i64> {
    let whole = number(text, "m_textAlignment").filter(|&whole| whole != CONVERTED);
    whole.or_else(|| Some(number(text, "m_HorizontalAlignment")? | number(text, "m_VerticalAlignment")?))
}

fn kerning(text: &Properties) -> Option<i64> {
    let features = text.field("m_ActiveFontFeatures").and_then(Property::text);
    features.map(|tags| tags.contains(KERNING).into()).or(number(text, "m_enableKerning"))
}
