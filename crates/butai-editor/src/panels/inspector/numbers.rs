//! Dragging and typing numbers, vectors, angles and colours.

use butai_scene::{Patch, Value};
use eframe::egui::{DragValue, Rect, Slider, SliderClamping, Ui, vec2};
use glam::{EulerRot, Quat};

use super::LINE;
use super::widget::Numbers;
use crate::look::{self, AXES, BAR, DIM};

/// Whether any number has changed.
pub(super) fn numbers_ui(ui: &mut Ui, sort: &Numbers, numbers: &mut [f64], name: &str) -> bool {
    if *sort == Numbers::Color {
        return color_ui(ui, numbers, name);
    }
    ui.spacing_mut().item_spacing.x = 3.0;
    if let (&Numbers::One { is_whole, range: [least, most] }, [number]) = (sort, &mut *numbers)
        && (most - least).is_finite()
    {
        // A value that is out of range stays so until it is touched.
        let mut value = *number;
        ui.spacing_mut().slider_width = (ui.available_width() - 64.0).max(20.0);
        let slider = Slider::new(&mut value, least..=most).clamping(SliderClamping::Edits).update_while_editing(false);
        let response = ui.add(if is_whole { slider.integer() } else { slider.max_decimals(3) }).accessible_name(name);
        return response.changed() && std::mem::replace(number, value) != value;
    }
    ui.spacing_mut().button_padding.x = 3.0;
    let (count, mut is_changed) = (numbers.len() as f32, false);
    let width = (ui.available_width() - 3.0 * (count - 1.0)) / count;
    ui.spacing_mut().interact_size.x = width;
    ui.visuals_mut().widgets.inactive.weak_bg_fill = BAR;
    for (at, number) in numbers.iter_mut().enumerate() {
        let (part, speed) = match sort {
            Numbers::Parts(keys) => (format!(".{}", keys[at]), 0.02),
            Numbers::Angles => (format!(".{}", ["x", "y", "z"][at]), 0.5),
            _ => (String::new(), 0.02),
        };
        let mut value = *number;
        let drag = DragValue::new(&mut value).speed(speed).update_while_editing(false).max_decimals(3).clip_text(true);
        // Entering a field and leaving it must not write the shortened number.
        let (room, full) = ((width / 8.0) as usize, (*number as f32).to_string());
        let untouched = shortened(*number, room);
        let drag = drag
            .custom_formatter(|it, _| shortened(it, room))
            .custom_parser(|text| text.trim().parse().ok().filter(|_| text != untouched));
        let rect =
            Rect::from_min_size(ui.max_rect().min + vec2(at as f32 * (width + 3.0), 2.0), vec2(width, LINE - 4.0));
        let response = ui.put(rect, drag).accessible_name(format!("{name}{part}"));
        if full != untouched {
            response.clone().on_hover_text(full);
        }
        if count > 1.0 {
            ui.painter().vline(
                rect.left() + 1.0,
                rect.y_range().shrink(3.0),
                (2.0, AXES.get(at).copied().unwrap_or(DIM)),
            );
        }
        // What is whole may be an enum, so only typing gives it a fraction.
        if let Numbers::One { is_whole, range: [least, most] } = *sort {
            value = if is_whole && response.dragged() { value.round() } else { value }.clamp(least, most);
        }
        if response.changed() && value.is_finite() && value as f32 != *number as f32 {
            (*number, is_changed) = (value, true);
        }
    }
    is_changed
}

/// A swatch that opens a picker, and the same in hex.
fn color_ui(ui: &mut Ui, numbers: &mut [f64], name: &str) -> bool {
    let before: [u8; 4] = std::array::from_fn(|at| (numbers[at] * 255.0).round() as u8);
    let mut picked = before;
    ui.spacing_mut().interact_size.x = (ui.available_width() - 90.0).max(20.0);
    // Merely showing a transparent colour changes what the widget holds.
    let is_picked = ui.name_inputs(name, |ui| ui.color_edit_button_srgba_unmultiplied(&mut picked)).changed();
    let hex = format!("#{:08x}", u32::from_be_bytes(before));
    let typed = look::field(
        ui,
        ui.scope_id().with("hex"),
        &hex[..if before[3] == 255 { 7 } else { 9 }],
        &format!("{name} in hex"),
    )
    .1;
    let read = |typed: String| {
        let digits = typed.trim().trim_start_matches('#');
        let digits = if digits.len() == 6 { format!("{digits}ff") } else { digits.into() };
        u32::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 8).map(u32::to_be_bytes)
    };
    let color = typed.and_then(read).unwrap_or(if is_picked { picked } else { before });
    (0..4).filter(|&at| color[at] != before[at]).for_each(|at| numbers[at] = f64::from(color[at]) / 255.0);
    color != before
}

/// The number with as many decimals as `room` characters hold.
fn shortened(number: f64, room: usize) -> String {
    let full = (number as f32).to_string();
    match full.find('.').filter(|_| full.len() > room) {
        Some(point) => format!("{number:.*}", room.saturating_sub(point + 1)),
        None => full,
    }
}

/// The numbers as an edit takes them, with only the parts that differ from `before`.
pub(super) fn typed(sort: &Numbers, numbers: &[f64], before: &[f64]) -> String {
    let text = |at: usize| (numbers[at] as f32).to_string();
    let keys: Vec<&str> = match sort {
        Numbers::One { .. } | Numbers::Angles => return (0..numbers.len()).map(text).collect::<Vec<_>>().join(","),
        Numbers::Parts(keys) => keys.iter().map(String::as_str).collect(),
        Numbers::Color => vec!["r", "g", "b", "a"],
    };
    let changed = (0..keys.len()).filter(|&at| numbers[at] != before[at] || numbers == before);
    changed.map(|at| format!("{}: {}", keys[at], text(at))).collect::<Vec<_>>().join(", ")
}

/// The change as the viewport shows it while the pointer is still down.
pub(super) fn trial(
    object: &butai_scene::Object,
    path: &str,
    sort: &Numbers,
    numbers: &[f64],
    before: &[f64],
) -> Option<Patch> {
    let set = |path: &str, value: Value| Patch::set(object, path, value).ok();
    let keys = match sort {
        Numbers::One { .. } => return set(path, numbers[0].into()),
        Numbers::Angles => return set(path, mint::Quaternion::from(rotation(numbers)).into()),
        _ => object.properties().get(path)?.children().filter_map(|it| it.key()),
    };
    let parts: Option<Vec<_>> = keys
        .zip(numbers)
        .zip(before)
        .filter(|((_, now), was)| now != was)
        .map(|((key, number), _)| set(&format!("{path}.{key}"), (*number).into()))
        .collect();
    Some(parts?.iter().flat_map(|it| it.changes().iter().cloned()).collect())
}

fn rotation(angles: &[f64]) -> Quat {
    let [x, y, z] = [0, 1, 2].map(|at| angles[at].to_radians() as f32);
    Quat::from_euler(EulerRot::YXZ, y, x, z)
}

pub(super) fn is_same_rotation(a: &[f64], b: &[f64]) -> bool {
    let (a, b) = (rotation(a), rotation(b));
    a.abs_diff_eq(b, 5e-5) || a.abs_diff_eq(-b, 5e-5)
}
