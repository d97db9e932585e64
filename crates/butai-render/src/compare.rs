//! Two versions of a scene, side by side.

use butai_scene::{Color, NodeId};
use glam::Vec3;

use crate::bounds::Extent;
use crate::{Error, Picture, Settings, Stage, View};

/// Pictures of versions of one scene, in which the marked nodes are outlined.
///
/// Each is seen through its own camera if all that is marked is in sight of it. Otherwise they share one view, which
/// frames the marked nodes with their surroundings, or all content if there are no marks.
pub fn compare(
    stages: &mut [Stage],
    marks: &[(NodeId, Color)],
    size: [u32; 2],
    settings: &Settings,
) -> Result<Vec<Picture>, Error> {
    let views = comparing_views(stages, marks, size[0] as f32 / size[1] as f32);
    let draw = |(stage, view): (&mut Stage, View)| {
        stage.set_marks(marks.iter().copied());
        stage.capture(&view, size, settings)
    };
    stages.iter_mut().zip(views).map(draw).collect()
}

/// The view through which [`compare`] sees each stage.
#[doc(hidden)]
pub fn comparing_views(stages: &[Stage], marks: &[(NodeId, Color)], aspect: f32) -> Vec<View> {
    let through_camera = |stage: &Stage| {
        let has_mark_on_screen = marks.iter().any(|&(node, _)| stage.is_on_screen(node));
        let Some(camera) = stage.main_camera() else { return has_mark_on_screen.then(|| stage.default_view(aspect)) };
        let view = stage.camera_view(camera, aspect)?;
        let is_in_sight = |it: &Extent| {
            view.project(it.centre().into(), [1.0; 2]).is_some_and(|at| at.iter().all(|it| (0.0..=1.0).contains(it)))
        };
        marked(stage, marks).all(|it| is_in_sight(&it)).then_some(view)
    };
    match stages.iter().map(through_camera).collect::<Option<Vec<_>>>() {
        Some(views) => views,
        None => shared_view(stages, marks, aspect).map_or(Vec::new(), |view| {
            let has_screens =
                marks.is_empty() || stages.iter().any(|stage| marks.iter().any(|&(node, _)| stage.is_on_screen(node)));
            stages.iter().map(|stage| if has_screens { stage.with_screens(view) } else { view }).collect()
        }),
    }
}

/// The box of each marked node that shows something in the world.
fn marked<'a>(stage: &'a Stage, marks: &'a [(NodeId, Color)]) -> impl Iterator<Item = Extent> + 'a {
    marks
        .iter()
        .filter(|&&(node, _)| !stage.is_on_screen(node))
        .map(|&(node, _)| stage.content(Some(node)))
        .filter(|it| !it.is_empty())
}

fn shared_view(stages: &[Stage], marks: &[(NodeId, Color)], aspect: f32) -> Option<View> {
    let mut orbit = stages.last()?.overview(aspect);
    let all: Extent = stages.iter().map(|stage| stage.content(None)).collect();
    let changed: Extent = stages.iter().flat_map(|stage| marked(stage, marks)).collect();
    let near = Extent::around(changed.centre(), Vec3::splat(changed.half().max_element() * 4.0)).intersection(all);
    if !near.is_empty() && near != all {
        orbit.frame_points(near.corners(), aspect);
    } else {
        orbit.frame_points(stages.iter().flat_map(|stage| stage.outline(None)), aspect);
    }
    Some(orbit.view(aspect))
}
