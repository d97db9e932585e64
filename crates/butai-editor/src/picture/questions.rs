//! What only the stage knows: what is seen where, and how large things are.

use butai_render::{Bounds, Orbit, Stage, View};
use butai_scene::{AssetId, NodeId, Space};
use glam::{DVec3, Mat4, Vec3};

use super::worker::RenderWorker;

/// Places in the picture are shares of its width and height, from its top left.
pub(crate) enum Question {
    Pick([f32; 2]),
    /// The nodes whose middle lies between two corners.
    Within([[f32; 2]; 2]),
    /// This orbit when it frames these nodes, or else the ghosts, or else all.
    Frame(Orbit, Vec<NodeId>),
    Overview,
    /// The orbit that faces the canvases on the screen.
    Screen,
    /// What lies behind these nodes, for them or for an asset to be put on.
    Surfaces(Vec<NodeId>, Option<AssetId>),
}

pub(crate) enum Answer {
    Picked(Option<NodeId>),
    Within(Vec<NodeId>),
    Framed(Orbit),
    Surfaces(Box<Surfaces>),
    /// Where [`Eye::Start`](super::Eye::Start) has come to rest.
    Start(Orbit),
}

pub(crate) struct Surfaces {
    view: View,
    size: [u32; 2],
    depths: Vec<f32>,
    /// How low that reaches which is to be put on them.
    pub bottom: Option<f32>,
}

fn pixel(share: [f32; 2], size: [u32; 2]) -> [u32; 2] {
    [0, 1].map(|axis| ((share[axis] * size[axis] as f32) as u32).min(size[axis] - 1))
}

impl Surfaces {
    /// The point that is seen at a place, unless that is the sky.
    pub fn at(&self, share: [f32; 2]) -> Option<Vec3> {
        let ([x, y], [width, height]) = (pixel(share, self.size), self.size);
        let depth = self.depths.get((y * width + x) as usize).filter(|depth| **depth < 1.0)?;
        let across = |at: u32, side: u32| (f64::from(at) + 0.5) / f64::from(side) * 2.0 - 1.0;
        let [projection, view] =
            [self.view.projection_matrix(), self.view.view_matrix()].map(|it| Mat4::from(it).as_dmat4());
        let seen = DVec3::new(across(x, width), -across(y, height), f64::from(*depth) * 2.0 - 1.0);
        Some((projection * view).inverse().project_point3(seen).as_vec3())
    }
}

fn union(all: impl Iterator<Item = Bounds>) -> Option<Bounds> {
    all.reduce(|mut whole, part| {
        (whole.min, whole.max) =
            (Vec3::from(whole.min).min(part.min.into()).into(), Vec3::from(whole.max).max(part.max.into()).into());
        whole
    })
}

/// Where a person starts to look around. In a scene with nothing to show, that is the ground around the origin.
pub(super) fn first_orbit(stage: &Stage, space: Space, aspect: f32) -> Orbit {
    if stage.bounds(None).is_some_and(|it| it.min != it.max)
        && (stage.centres(true).next().is_some() || stage.has_effects())
    {
        return stage.default_orbit(aspect);
    }
    let mut orbit = Orbit::new(space);
    orbit.zoom(0.6);
    orbit
}

impl RenderWorker {
    pub(super) fn answer(&mut self, question: Question) -> Option<Answer> {
        let (shot, view, stage) = (self.shot.as_ref()?, self.view?, self.linked.stage_mut());
        let aspect = shot.size[0] as f32 / shot.size[1] as f32;
        Some(match question {
            Question::Pick(share) => Answer::Picked(stage.pick(&view, shot.size, pixel(share, shot.size)).ok()?),
            Question::Within([min, max]) => {
                let is_inside = |point: mint::Vector3<f32>| {
                    view.project(point, [1.0; 2])
                        .is_some_and(|at| (0..2).all(|axis| (min[axis]..=max[axis]).contains(&at[axis])))
                };
                let sees_screens = matches!(shot.eye, super::Eye::Orbit(orbit) if orbit.sees_screens);
                let markers = self
                    .markers
                    .iter()
                    .filter_map(|&id| Some((id, Mat4::from(stage.world_matrix(id)?).w_axis.truncate().into())));
                Answer::Within(
                    stage
                        .centres(sees_screens)
                        .chain(markers)
                        .filter(|(_, at)| is_inside(*at))
                        .map(|it| it.0)
                        .collect(),
                )
            }
            Question::Overview => Answer::Framed(first_orbit(stage, self.content.scene().space(), aspect)),
            Question::Screen => {
                let mut orbit = Orbit::new(self.content.scene().space());
                (orbit.yaw, orbit.pitch, orbit.orthographic, orbit.sees_screens) = (0.0, 0.0, true, true);
                orbit.frame(stage.screen_bounds()?, aspect);
                Answer::Framed(orbit)
            }
            Question::Frame(mut orbit, nodes) => {
                let ghosts = union(self.ghosts.bounds().into_iter().flatten());
                let bounds = ghosts.or_else(|| union(nodes.iter().filter_map(|&id| stage.bounds(Some(id)))));
                let is_on_screen = nodes.last().is_some_and(|&id| stage.is_on_screen(id));
                if is_on_screen {
                    (orbit.yaw, orbit.pitch, orbit.orthographic) = (0.0, 0.0, true);
                }
                orbit.sees_screens = if nodes.is_empty() { orbit.sees_screens } else { is_on_screen };
                orbit.frame(bounds.or_else(|| stage.bounds(None))?, aspect);
                // What is edited is seen with some of its surroundings.
                orbit.zoom(if bounds.is_some() && !is_on_screen { 0.6 } else { 1.0 });
                Answer::Framed(orbit)
            }
            Question::Surfaces(nodes, asset) => {
                let of_nodes = union(nodes.iter().filter_map(|&id| stage.content_bounds(id)));
                let of_asset = asset.and_then(|guid| {
                    let (scene, mut alone) = (
                        butai_render::preview(&self.assets, guid).ok()?,
                        Stage::new(&self.renderer, Some(&self.assets)),
                    );
                    alone.set_scene(&scene);
                    alone.wait();
                    // An instance is put by its root, wherever that stands in its prefab.
                    let root = scene.roots().next()?;
                    Some(alone.content_bounds(root.id())?.min.y - root.local_transform().position.y)
                });
                let mut settings = shot.settings.clone();
                (settings.grid, settings.shadows, settings.fxaa, settings.bloom) = Default::default();
                nodes.iter().for_each(|&id| stage.set_visible(id, Some(false)));
                let depths =
                    stage.capture_depth(&view, shot.size, &settings).map(|(_, depths)| depths).unwrap_or_default();
                nodes.iter().for_each(|&id| stage.set_visible(id, None));
                Answer::Surfaces(Box::new(Surfaces {
                    view,
                    size: shot.size,
                    depths,
                    bottom: of_nodes.map(|it| it.min.y).or(of_asset),
                }))
            }
        })
    }
}
