//! What sliders, scrollbars and scroll views set, as they are in the editor.

use butai_scene::ui::UiClass;
use glam::Vec2;

use super::{Frame, Solver};
use crate::Fields;

/// The visibility of a scrollbar that takes its room from the viewport.
const EXPANDS_VIEWPORT: u8 = 2;
/// The type of an Image that shows a share of itself.
const FILLED: u8 = 3;

impl Solver<'_> {
    pub(super) fn drive_controls(&mut self) {
        for at in 0..self.elements.len() {
            let is_control = |class| matches!(class, UiClass::Slider | UiClass::Scrollbar | UiClass::ScrollRect);
            match self.elements[at].component(is_control) {
                Some((UiClass::ScrollRect, view)) => self.drive_scroll_view(at, view),
                Some((class, control)) => self.drive_handle(at, control, class == UiClass::Slider),
                None => {}
            }
        }
    }

    /// The element whose component `key` names.
    fn named(&self, at: usize, fields: Fields<'_>, key: &str) -> Option<usize> {
        let node = self.elements[at].node.scene().get(fields.reference(key).local()?)?.node()?;
        self.elements.binary_search_by_key(&node.position(), |element| element.node.position()).ok()
    }

    fn drive_handle(&mut self, at: usize, control: Fields<'_>, is_slider: bool) {
        let direction = control.integer("m_Direction", 0_usize);
        let [least, most] = [control.number("m_MinValue", 0.0), control.number("m_MaxValue", 1.0)];
        let share = if least == most {
            0.0
        } else {
            ((control.number("m_Value", 0.0) - least) / (most - least)).clamp(0.0, 1.0)
        };
        let size = if is_slider { 0.0 } else { control.number("m_Size", 0.2).clamp(0.0, 1.0) };
        let start = share * (1.0 - size);
        for (key, [from, to]) in [("m_HandleRect", [start, start + size]), ("m_FillRect", [0.0, share])] {
            let Some(part) = self.named(at, control, key) else { continue };
            let image = self.elements[part].component(|class| class == UiClass::Image);
            let is_filled = key == "m_FillRect" && image.is_some_and(|(_, image)| image.integer("m_Type", 0) == FILLED);
            let (mut anchors, axis) = ([Vec2::ZERO, Vec2::ONE], usize::from(direction >= 2));
            if !is_filled {
                [anchors[0][axis], anchors[1][axis]] =
                    if direction % 2 == 1 { [1.0 - to, 1.0 - from] } else { [from, to] };
            }
            self.elements[part].frame.anchors = anchors;
        }
    }

    /// The editor takes both bars to be needed, whatever the content's size.
    fn drive_scroll_view(&mut self, at: usize, view: Fields<'_>) {
        let keys = ["m_HorizontalScrollbar", "m_VerticalScrollbar"];
        let (viewport, bars) = (self.named(at, view, "m_Viewport"), keys.map(|key| self.named(at, view, key)));
        let are_children = bars.iter().flatten().chain(&viewport).all(|&part| self.elements[part].parent == Some(at));
        let Some(viewport) = viewport.filter(|_| are_children) else { return };
        // The vertical bar takes width, and the horizontal one height.
        let taken = [0, 1].map(|axis| {
            let (bar, key) = (bars[1 - axis]?, keys[1 - axis]);
            let expands = view.integer(&format!("{key}Visibility"), 0) == EXPANDS_VIEWPORT;
            expands.then(|| self.elements[bar].frame.size_delta[axis] + view.number(&format!("{key}Spacing"), 0.0))
        });
        let stretch = |frame: &mut Frame, axis: usize| {
            (frame.anchors[0][axis], frame.anchors[1][axis], frame.position[axis]) = (0.0, 1.0, 0.0);
            frame.size_delta[axis] = -taken[axis].unwrap_or(0.0);
        };
        for axis in (0..2).filter(|_| taken != [None; 2]) {
            stretch(&mut self.elements[viewport].frame, axis);
            bars[axis].filter(|_| taken[axis].is_some()).inspect(|&bar| stretch(&mut self.elements[bar].frame, axis));
        }
    }
}
