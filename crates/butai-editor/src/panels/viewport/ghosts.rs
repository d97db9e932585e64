//! Both sides of the selected conflict, as the scenes that the picture shows as ghosts.

use std::sync::Arc;

use butai_review::merge::{Conflict, Side};
use butai_scene::{Node, Scene, SceneBuilder};
use butai_unity::Resolved;
use eframe::egui::{Align2, Color32, Painter, vec2};

use super::Lens;
use crate::look::{self, SIDES};
use crate::picture::{Ghost, Ghosts, Shown};
use crate::session::{OpenFile, Snapshot};

/// The node that a conflict is about. Its name may be what the sides disagree on, so its id comes first.
fn subject<'r>(file: &'r Resolved, conflict: &Conflict) -> Option<Node<'r>> {
    let written = conflict.id().and_then(|id| file.lookup(id).found()?.node());
    let named = || file.find(&conflict.object).ok()?.node().filter(|node| node.id().instance() == conflict.id());
    written.or_else(named).or_else(|| file.instance_root(conflict.id()?))
}

/// The node with all below it, under ancestors that have only their places.
fn alone(node: Node<'_>) -> Scene {
    let (mut scene, above) =
        (SceneBuilder::new(node.scene().space()), std::iter::successors(node.parent(), |it| it.parent()));
    for above in above.collect::<Vec<_>>().into_iter().rev() {
        scene.add_node(
            above.depth(),
            above.object().clone(),
            above.components().iter().take(1).cloned().collect(),
            None,
        );
    }
    node.subtree().for_each(|it| scene.add_node(it.depth(), it.object().clone(), it.components().into(), None));
    scene.finish()
}

pub(super) fn of(state: &Snapshot, file: &OpenFile, conflict: &Conflict) -> Arc<Ghosts> {
    Arc::new([Side::Ours, Side::Theirs].map(|side| {
        let resolved = file.draft.as_ref()?.preview(state.project(), Some(conflict), side).ok()?;
        subject(&resolved, conflict).map(|node| Ghost { node: node.id(), scene: alone(node) })
    }))
}

/// Names each ghost. One that is absent was deleted by its side.
pub(super) fn label(painter: &Painter, lens: &Lens, shown: &Shown) {
    let places = shown.ghosts.map(|top| lens.project(top?));
    let Some(any) = places.into_iter().flatten().next() else { return };
    let is_crowded = places[0].zip(places[1]).is_none_or(|(ours, theirs)| ours.distance(theirs) < 60.0);
    for (nth, (name, color)) in SIDES.into_iter().enumerate() {
        let text = if shown.ghosts[nth].is_some() { name.into() } else { format!("{name}: deleted") };
        let at = match places[nth].filter(|_| !is_crowded) {
            Some(own) => own - vec2(0.0, 16.0),
            None => any - vec2(0.0, 38.0 - 22.0 * nth as f32),
        };
        let words = painter.layout_no_wrap(text, look::font(), Color32::BLACK);
        let rect = Align2::CENTER_CENTER.anchor_size(at, words.size());
        painter.rect_filled(rect.expand2(vec2(6.0, 2.0)), 4, color);
        painter.galley(rect.min, words, Color32::BLACK);
    }
}
