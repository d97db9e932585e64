//! The sizes that an element asks for.

use butai_scene::Reference;
use butai_scene::ui::UiClass;

use super::Solver;
use crate::{Fields, Text};

/// Along one axis. A negative number asks for nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Wish {
    pub least: f32,
    pub preferred: f32,
    /// Its share of the room that is left over.
    pub flexible: f32,
}

impl Solver<'_> {
    /// For each part of the wish, the components of the highest priority that ask for it decide, and of those the
    /// greediest.
    pub(super) fn wish(&mut self, at: usize, axis: usize) -> Wish {
        let mut best = [(i32::MIN, 0.0_f32); 3];
        for (class, fields) in self.elements[at].components.clone() {
            let (priority, parts) = match class {
                UiClass::LayoutElement => {
                    let part = |name| fields.number(&format!("m_{name}{}", ["Width", "Height"][axis]), -1.0);
                    (fields.integer("m_LayoutPriority", 1), ["Min", "Preferred", "Flexible"].map(part))
                }
                _ if class.is_group() => {
                    let Wish { least, preferred, flexible } = self.elements[at].group_wish;
                    (0, [least, preferred, flexible])
                }
                UiClass::Image => (0, [0.0, self.image_size(at, fields, axis), -1.0]),
                UiClass::Text | UiClass::TextMeshPro => {
                    let (Some(text), element) = (Text::read(fields.0, Some(class)), &self.elements[at]) else {
                        continue;
                    };
                    let font = self.resources.font(element.node, text.font);
                    (0, [0.0, text.preferred_size(&font, (axis == 1).then_some(element.frame.size.x))[axis], -1.0])
                }
                _ => continue,
            };
            for (best, part) in best.iter_mut().zip(parts).filter(|(_, part)| *part >= 0.0) {
                if (priority, part) > *best {
                    *best = (priority, part);
                }
            }
        }
        let [least, preferred, flexible] = best.map(|(_, part)| part);
        Wish { least, preferred: preferred.max(least), flexible }
    }

    fn image_size(&mut self, at: usize, image: Fields<'_>, axis: usize) -> f32 {
        let (element, sprite) =
            (&self.elements[at], Some(image.reference("m_Sprite")).filter(|it| *it != Reference::Null));
        sprite.and_then(|sprite| self.resources.sprite(element.node, sprite)).map_or(0.0, |sprite| {
            // A sliced or tiled image needs only its borders.
            let is_sliced = matches!(image.integer("m_Type", 0), 1 | 2);
            let pixels = if is_sliced { sprite.border[axis] + sprite.border[axis + 2] } else { sprite.size[axis] };
            pixels * element.reference_pixels / sprite.pixels_per_unit
        })
    }
}
