//! The choices that outlive a run. They lie in egui's memory, beside the sizes of the panels.

use std::collections::BTreeMap;
use std::path::PathBuf;

use eframe::egui::{Context, Id};
use serde::{Deserialize, Serialize};

/// The panels that share the bottom of the window.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tab {
    Assets,
    Problems,
    Changes,
    Timeline,
    Search,
}

impl Tab {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Assets, "Assets"),
        (Self::Problems, "Problems"),
        (Self::Changes, "Changes"),
        (Self::Timeline, "Timeline"),
        (Self::Search, "Search"),
    ];
}

/// What a drag with the left button does in the viewport.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tool {
    Look,
    Move,
    Rotate,
    Scale,
}

impl Tool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Look => "Look around",
            Self::Move => "Move",
            Self::Rotate => "Rotate",
            Self::Scale => "Scale",
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Layout {
    pub tab: Tab,
    pub shows_hierarchy: bool,
    pub shows_inspector: bool,
    pub shows_bottom: bool,
    pub shows_origins: bool,
    pub tile: f32,
    pub grid: bool,
    pub icons: bool,
    pub fxaa: bool,
    pub shadows: bool,
    pub exposure: f32,
    pub tool: Tool,
    /// Whether the gizmo has the selection's own axes.
    pub is_local: bool,
    /// Whether several nodes turn and grow around their middle, and not each around itself.
    pub is_centred: bool,
    pub snaps: bool,
    /// In metres, degrees and factors.
    pub steps: [f32; 3],
    pub imported_from: Option<PathBuf>,
    /// The file that was last shown, by project.
    pub recent: BTreeMap<PathBuf, String>,
    /// Part of the panels' ids, so that raising it forgets their sizes.
    pub generation: u32,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            tab: Tab::Assets,
            shows_hierarchy: true,
            shows_inspector: true,
            shows_bottom: true,
            shows_origins: false,
            tile: 72.0,
            grid: false,
            icons: true,
            fxaa: true,
            shadows: true,
            exposure: 0.0,
            tool: Tool::Move,
            is_local: false,
            is_centred: true,
            snaps: false,
            steps: [0.25, 15.0, 0.1],
            imported_from: None,
            recent: BTreeMap::new(),
            generation: 0,
        }
    }
}

impl Layout {
    fn id() -> Id {
        Id::unique("butai-layout")
    }

    pub fn load(ctx: &Context) -> Self {
        ctx.data_mut(|data| data.get_persisted(Self::id())).unwrap_or_default()
    }

    pub fn store(&self, ctx: &Context) {
        ctx.data_mut(|data| data.insert_persisted(Self::id(), self.clone()));
    }

    pub fn show(&mut self, tab: Tab) {
        (self.tab, self.shows_bottom) = (tab, true);
    }

    pub fn reset(&mut self) {
        *self = Self { generation: self.generation + 1, recent: std::mem::take(&mut self.recent), ..Self::default() };
    }
}
