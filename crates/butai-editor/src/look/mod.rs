//! How the editor looks: its colours, its icons and the few widgets that the panels share.

mod icons;
mod widgets;

use butai_project::Error;
pub(crate) use butai_review::words::count;
use eframe::egui::{Color32, Context, CornerRadius, FontId, Stroke, TextStyle, Theme, vec2};
pub(crate) use icons::Icon;
pub(crate) use widgets::*;

pub(crate) const BAR: Color32 = Color32::from_rgb(0x17, 0x19, 0x1e);
pub(crate) const PANEL: Color32 = Color32::from_rgb(0x21, 0x24, 0x2b);
pub(crate) const RAISED: Color32 = Color32::from_rgb(0x2c, 0x30, 0x39);
pub(crate) const SELECTED: Color32 = Color32::from_rgb(0x2f, 0x4c, 0x78);
pub(crate) const TEXT: Color32 = Color32::from_rgb(0xdf, 0xe2, 0xe8);
pub(crate) const DIM: Color32 = Color32::from_rgb(0x93, 0x9a, 0xa8);
/// Prefab instances and their overrides.
pub(crate) const BLUE: Color32 = Color32::from_rgb(0x7d, 0xb8, 0xff);
pub(crate) const AMBER: Color32 = Color32::from_rgb(0xff, 0xb8, 0x4d);
pub(crate) const RED: Color32 = Color32::from_rgb(0xff, 0x6f, 0x66);
pub(crate) const GREEN: Color32 = Color32::from_rgb(0x7f, 0xd6, 0x8a);
pub(crate) const VIOLET: Color32 = Color32::from_rgb(0xc4, 0x9b, 0xff);
/// Those of x, y and z.
pub(crate) const AXES: [Color32; 3] = [RED, GREEN, BLUE];

/// Those of a conflict, with their names.
pub(crate) const SIDES: [(&str, Color32); 2] = [("Ours", AMBER), ("Theirs", VIOLET)];

pub(crate) const ROW: f32 = 22.0;

pub(crate) fn font() -> FontId {
    FontId::proportional(13.5)
}

pub(crate) fn small_font() -> FontId {
    FontId::proportional(11.5)
}

pub(crate) fn install(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    ctx.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Body, font()),
            (TextStyle::Button, font()),
            (TextStyle::Small, small_font()),
        ]);
        style.interaction.selectable_labels = false;
        (style.spacing.item_spacing, style.spacing.button_padding) = (vec2(6.0, 4.0), vec2(7.0, 2.0));
        style.spacing.interact_size.y = 20.0;
        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, RAISED, BAR);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (SELECTED, Color32::WHITE);
        (visuals.hyperlink_color, visuals.warn_fg_color, visuals.error_fg_color) = (BLUE, AMBER, RED);
        visuals.weak_text_color = Some(DIM);
        // A blinking cursor would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, Color32::from_rgb(0x36, 0x3b, 0x46));
        let fills = [Color32::from_rgb(0x38, 0x3d, 0x49), Color32::from_rgb(0x46, 0x4d, 0x5c), SELECTED];
        for (widget, fill) in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active].into_iter().zip(fills)
        {
            (widget.bg_fill, widget.weak_bg_fill, widget.corner_radius) = (fill, fill, CornerRadius::same(3));
            widget.expansion = 0.0;
        }
        (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) = (TEXT, TEXT);
    });
}

/// A failure with its next step.
pub(crate) fn explained(error: &Error) -> String {
    error.hint().and_then(hint_for_window).map_or_else(|| error.to_string(), |hint| format!("{error}; {hint}"))
}

/// The libraries word their hints for the command line. What has a place in the window is named by that, and the rest
/// is left out.
pub(crate) fn hint_for_window(hint: &str) -> Option<String> {
    let clause = |clause| match clause {
        _ if str::contains(clause, "`butai sync`") => Some("apply the safe fixes under Problems"),
        _ if clause.contains("`butai check") => Some("Problems tells more"),
        _ => (!clause.contains("`butai ") && !clause.contains(" --")).then_some(clause),
    };
    Some(hint.split("; ").filter_map(clause).collect::<Vec<_>>().join("; ")).filter(|it| !it.is_empty())
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
