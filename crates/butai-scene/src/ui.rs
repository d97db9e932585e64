//! Which of uGUI's classes a component is, and which values of a RectTransform those classes set.
//!
//! This is part of the schema. It lies here because the renderer needs it, and has no reader of Unity's files.

use crate::{Located, Node, Object, Property, Reference};

/// A class of uGUI or TextMeshPro, with all that derive from it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs, reason = "most bear Unity's names")]
pub enum UiClass {
    Image,
    RawImage,
    Text,
    /// On a canvas or in 3D.
    TextMeshPro,
    /// Any other, whose shape only its code knows.
    Graphic,
    Mask,
    RectMask2D,
    Shadow,
    Outline,
    CanvasScaler,
    HorizontalGroup,
    VerticalGroup,
    GridGroup,
    LayoutElement,
    SizeFitter,
    AspectFitter,
    ScrollRect,
    Slider,
    Scrollbar,
    Toggle,
    /// Any other, such as a button.
    Selectable,
}

impl UiClass {
    /// It goes by fields, since a project's subclass has a name of its own, and its own `Slider` is none of uGUI's.
    pub fn of(component: &Object) -> Option<Self> {
        let (name, fields) = (component.object_type().name(), component.properties());
        if component.object_type().class() != "MonoBehaviour" {
            return None;
        }
        let mut base = None;
        for key in fields.fields().filter_map(Property::key) {
            return Some(match key {
                "m_RaycastTarget" | "m_TargetGraphic" => {
                    base = Some(if key == "m_RaycastTarget" { Self::Graphic } else { Self::Selectable });
                    continue;
                }
                "m_FillMethod" => Self::Image,
                "m_Sprite" if name == "Image" => Self::Image,
                "m_UVRect" => Self::RawImage,
                "m_Texture" if name == "RawImage" => Self::RawImage,
                "m_FontData" => Self::Text,
                "m_text" if name.starts_with("TextMeshPro") || fields.field("m_fontAsset").is_some() => {
                    Self::TextMeshPro
                }
                "m_ShowMaskGraphic" => Self::Mask,
                "m_Softness" if fields.field("m_Padding").is_some() => Self::RectMask2D,
                "m_EffectDistance" if name.contains("Outline") => Self::Outline,
                "m_EffectDistance" => Self::Shadow,
                "m_UiScaleMode" => Self::CanvasScaler,
                "m_ChildAlignment" if name.contains("Horizontal") => Self::HorizontalGroup,
                "m_ChildAlignment" if name.contains("Vertical") => Self::VerticalGroup,
                "m_CellSize" if fields.field("m_ChildAlignment").is_some() => Self::GridGroup,
                "m_IgnoreLayout" => Self::LayoutElement,
                "m_HorizontalFit" => Self::SizeFitter,
                "m_AspectMode" => Self::AspectFitter,
                "m_HorizontalScrollbar" => Self::ScrollRect,
                "m_FillRect" => Self::Slider,
                "m_NumberOfSteps" => Self::Scrollbar,
                "toggleTransition" => Self::Toggle,
                _ => continue,
            });
        }
        base.or((name == "RectMask2D").then_some(Self::RectMask2D))
    }

    /// Whether it draws.
    pub fn is_graphic(self) -> bool {
        matches!(self, Self::Image | Self::RawImage | Self::Text | Self::TextMeshPro | Self::Graphic)
    }

    /// Whether it places its node's children.
    pub fn is_group(self) -> bool {
        matches!(self, Self::HorizontalGroup | Self::VerticalGroup | Self::GridGroup)
    }
}

/// The node's components of these classes that are switched on.
pub fn components(node: Node<'_>) -> impl Iterator<Item = (UiClass, &Object)> {
    let enabled = node.components().iter().filter(|component| number(component, "m_Enabled") != Some(0));
    enabled.filter_map(|component| Some((UiClass::of(component)?, component)))
}

fn number(component: &Object, key: &str) -> Option<i32> {
    component.properties().field(key)?.text()?.parse().ok()
}

/// Whether layout sets the value at `path` of a RectTransform, such as `m_SizeDelta.x`. Unity saves such a value as
/// zero or as it last was, and works it out again.
pub fn is_driven(transform: Located<'_>, path: &str) -> bool {
    let Some(node) = transform.node().filter(|_| transform.object().object_type().class() == "RectTransform") else {
        return false;
    };
    let (field, axis) = match path.split_once('.') {
        Some((field, "x")) => (field, 0),
        Some((field, "y")) => (field, 1),
        Some(("m_LocalScale", _)) => return fills_screen(node),
        _ => return false,
    };
    let (is_size, is_anchor) = (field == "m_SizeDelta", matches!(field, "m_AnchorMin" | "m_AnchorMax"));
    match field {
        "m_LocalPosition" => return true,
        "m_Pivot" | "m_LocalScale" => return fills_screen(node),
        _ if !(is_size || is_anchor || field == "m_AnchoredPosition") => return false,
        _ => {}
    }
    let by_own = |(class, fitter): (UiClass, &Object)| match (class, number(fitter, "m_AspectMode")) {
        (UiClass::SizeFitter, _) => is_size && number(fitter, ["m_HorizontalFit", "m_VerticalFit"][axis]) > Some(0),
        (UiClass::AspectFitter, Some(mode @ (1 | 2))) => is_size && mode == 2 - axis as i32,
        (UiClass::AspectFitter, mode) => mode > Some(2),
        _ => false,
    };
    let is_it = |owner: &Object, key| {
        owner.properties().field(key).and_then(Property::reference) == Some(Reference::Local(transform.object().id()))
    };
    let expands = |view: &Object, axis: usize| {
        let bar = ["m_HorizontalScrollbar", "m_VerticalScrollbar"][axis];
        view.properties().field(bar).and_then(Property::reference).is_some_and(|bar| bar != Reference::Null)
            && number(view, &format!("{bar}Visibility")) == Some(2)
    };
    let by_parent = |(class, owner): (UiClass, &Object)| match class {
        UiClass::ScrollRect if is_it(owner, "m_Viewport") => expands(owner, 0) || expands(owner, 1),
        UiClass::ScrollRect => {
            let bar = owner.properties().field(["m_HorizontalScrollbar", "m_VerticalScrollbar"][axis]);
            let bar = bar.and_then(Property::reference).and_then(Reference::local);
            expands(owner, 1 - axis) && node.components().iter().any(|component| Some(component.id()) == bar)
        }
        _ if !class.is_group() || ignores_layout(node) => false,
        UiClass::GridGroup => true,
        _ => !is_size || number(owner, ["m_ChildControlWidth", "m_ChildControlHeight"][axis]) != Some(0),
    };
    let by_control = |(class, control): (UiClass, &Object)| {
        matches!(class, UiClass::Slider | UiClass::Scrollbar)
            && (is_it(control, "m_HandleRect") || is_it(control, "m_FillRect"))
    };
    fills_screen(node)
        || components(node).any(by_own)
        || node.parent().into_iter().flat_map(components).any(by_parent)
        || (is_anchor && ancestors(node).flat_map(components).any(by_control))
}

fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), |node| node.parent())
}

/// Whether its parent's layout group passes the node over. A LayoutElement says so even while it is switched off.
pub fn ignores_layout(node: Node<'_>) -> bool {
    let mut wishes = node.components().iter().filter_map(|component| number(component, "m_IgnoreLayout"));
    wishes.next().is_some_and(|first| first != 0 && wishes.all(|wish| wish != 0))
}

/// Whether the node is the outermost canvas, and in screen space.
pub fn fills_screen(node: Node<'_>) -> bool {
    let Some(canvas) = node.component("Canvas") else { return false };
    // A prefab that is meant to lie within a canvas may have one of its own, whose mode then says nothing.
    let is_outermost = || {
        let scale = node.components().first().and_then(|transform| transform.properties().get("m_LocalScale.x"));
        !node.object().properties().origin().file().ends_with(".prefab")
            || scale.and_then(Property::number) == Some(0.0)
            || node.components().iter().any(|component| UiClass::of(component) == Some(UiClass::CanvasScaler))
    };
    number(canvas, "m_RenderMode") != Some(2)
        && ancestors(node).all(|outer| outer.component("Canvas").is_none())
        && is_outermost()
}
