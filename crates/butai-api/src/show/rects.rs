//! The rectangles of a user interface, which files hold as zeros wherever layout sets them.

use std::cell::LazyCell;
use std::sync::Arc;

use butai_project::{AssetType, Project, ProjectSource};
use butai_runtime::{Assets, Options};
use butai_scene::Node;
use butai_ui::Layout;
use butai_unity::Resolved;

use super::Rect;

pub(super) fn lay_out(project: &Project, resolved: &Resolved) -> Layout {
    // Only a size that follows from a sprite or a font needs them.
    let assets = LazyCell::new(|| {
        let mut options = Options::default();
        options.budget = 256 << 20;
        Assets::with_options(Arc::new(ProjectSource::new(project.reopen().ok()?)), options).ok()
    });
    let is_prefab = AssetType::of_name(resolved.path()) == AssetType::Prefab;
    Layout::new(resolved.scene(), Layout::USUAL_SCREEN, is_prefab, |node| node.is_active(), &mut || (*assets).clone())
}

/// The node's world matrix, with each RectTransform on the way where layout puts it.
pub(super) fn world<'l>(node: Node<'_>, layout: impl Fn() -> &'l Layout) -> [f32; 16] {
    let is_laid_out = std::iter::successors(Some(node), |node| node.parent()).any(Layout::concerns);
    if is_laid_out { layout().world(node).to_cols_array() } else { node.world_matrix().into() }
}

pub(super) fn in_parent(layout: &Layout, node: Node<'_>) -> Option<Rect> {
    let placed = layout.get(node.position())?;
    let origin = node.parent().and_then(|parent| layout.get(parent.position())).map(|parent| parent.rect.min);
    let corner = match origin {
        _ if node.parent().is_none() => Default::default(),
        _ if layout.screen_canvases().iter().any(|canvas| canvas.node == node.position()) => Default::default(),
        origin => placed.matrix.w_axis.truncate().truncate() + placed.rect.min - origin.unwrap_or_default(),
    };
    // Adding zero turns -0 into 0.
    let [x, y, width, height] =
        [corner.x, corner.y, placed.rect.size.x, placed.rect.size.y].map(|it| (it * 1e4).round() / 1e4 + 0.0);
    Some(Rect { x, y, width, height })
}
