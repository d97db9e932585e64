//! The thread behind a [`RenderHandle`](super::RenderHandle), which owns the stage.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use butai_formats::Material;
use butai_render::{LinkedStage, Problem, View};
use butai_runtime::Assets;
use butai_scene::{CameraView, Change, Color, NodeId, Patch, Projection, Reference, Scene};
use eframe::egui::ColorImage;
use foldhash::{HashMap, HashSet};
use glam::{Mat4, Vec3};

use super::ghosts::GhostStages;
use super::handle::{Eye, Placed, Replayed, Reply, Request, Shot, Shown, Subject, Trouble, is_same};
use super::questions::{Answer, first_orbit};
use crate::look::Icon;
use crate::session::{Content, OpenFile};
use crate::work::{Job, Work};

const OUTLINE: Color = Color::from_srgb([1.0, 0.62, 0.15, 1.0]);
/// While assets arrive, the picture is drawn again this often.
const REDRAW: Duration = Duration::from_millis(400);
const MOST_MARKERS: usize = 300;
const MOST_PROBLEMS: usize = 12;

pub(super) struct RenderWorker {
    pub renderer: butai_render::Renderer,
    pub assets: Assets,
    work: Work,
    replies: Sender<Reply>,
    /// It serves any scene; only a link's needs more than its plain stage.
    pub linked: LinkedStage,
    pub shot: Option<Shot>,
    pub content: Content,
    /// A copy of the scene with the overlay, and the patch that takes that off.
    overlaid: Option<(Scene, Patch)>,
    materials: Vec<Reference>,
    pub view: Option<View>,
    pub ghosts: GhostStages,
    /// The nodes that get an icon.
    pub markers: Vec<NodeId>,
    laid_out: Arc<HashMap<NodeId, Mat4>>,
    /// Why the subject cannot be shown at all.
    failure: Option<String>,
    /// The stage's problems, and their words. Naming a node takes time in a large scene.
    worded: (Vec<Problem>, Arc<[Trouble]>),
}

impl RenderWorker {
    pub fn new(renderer: &butai_render::Renderer, assets: Assets, work: Work, replies: Sender<Reply>) -> Self {
        Self {
            linked: LinkedStage::new(renderer, Some(&assets)),
            renderer: renderer.clone(),
            assets,
            work,
            replies,
            shot: None,
            content: Content::nothing(),
            overlaid: None,
            materials: Vec::new(),
            view: None,
            ghosts: GhostStages::default(),
            markers: Vec::new(),
            laid_out: Arc::default(),
            failure: None,
            worded: Default::default(),
        }
    }

    pub fn serve(mut self, first: (Request, Job), inbox: &Receiver<(Request, Job)>) {
        let (mut next, mut loading, mut drawn, mut is_stale) = (Some(first), None, Instant::now(), false);
        loop {
            let (mut jobs, mut newest, mut questions) = (Vec::new(), None, Vec::new());
            for (request, job) in next.take().into_iter().chain(inbox.try_iter()) {
                jobs.push(job);
                match request {
                    Request::Draw(shot) => newest = Some(*shot),
                    Request::Ask(question) => questions.push(question),
                }
            }
            let is_asked = newest.map(|shot| self.arrange(shot)).is_some();
            is_stale |= self.linked.stage_mut().refresh();
            let is_loading = self.linked.stage_mut().is_loading();
            if is_asked || (!is_loading && loading.is_some()) || (is_stale && (!is_loading || drawn.elapsed() > REDRAW))
            {
                self.draw(is_loading);
                self.work.ctx.request_repaint();
                (drawn, is_stale) = (Instant::now(), false);
            }
            for question in questions {
                let answer = self.answer(question).zip(self.shot.as_ref());
                answer
                    .into_iter()
                    .for_each(|(answer, shot)| drop(self.replies.send(Reply::Answer(shot.subject.identity(), answer))));
            }
            loading =
                is_loading.then(|| loading.take().unwrap_or_else(|| self.work.begin("Loading meshes and textures")));
            drop(jobs);
            next = match inbox.recv_timeout(if is_loading { Duration::from_millis(30) } else { Duration::MAX }) {
                Err(RecvTimeoutError::Disconnected) => return,
                received => received.ok(),
            };
        }
    }

    /// Tells the stage how `shot` differs from the one before.
    fn arrange(&mut self, shot: Shot) {
        let last = self.shot.take().filter(|it| it.subject.identity() == shot.subject.identity());
        if last.is_none() {
            (self.linked, self.overlaid) = (LinkedStage::new(&self.renderer, Some(&self.assets)), None);
        }
        let is_new = last.as_ref().is_none_or(|last| !last.has_subject_of(&shot));
        if is_new {
            self.set_subject(&shot.subject, last.as_ref().map(|it| it.subject.version()));
        }
        if is_new || last.as_ref().is_some_and(|last| !is_same(&last.overlay, &shot.overlay)) {
            self.set_overlay(shot.overlay.as_deref());
        }
        if last.as_ref().is_none_or(|last| !last.has_materials_of(&shot)) {
            self.set_materials(&shot.materials);
        }
        let before = last.as_ref().and_then(|it| it.replayed.clone());
        if !is_same(&before, &shot.replayed) {
            self.set_replayed(&before.unwrap_or_default(), &shot.replayed.clone().unwrap_or_default());
        }
        if let Some(Eye::Head(node, _)) = last.as_ref().map(|it| it.eye) {
            self.linked.stage_mut().set_visible(node, None);
        }
        if let Eye::Head(node, _) = shot.eye
            && self.content.scene().get(node).and_then(|it| it.node()?.camera()).is_none()
        {
            self.linked.stage_mut().set_visible(node, Some(false));
        }
        if last.as_ref().is_none_or(|last| !is_same(&last.ghosts, &shot.ghosts)) {
            // The ghosts stand in for the node.
            self.ghosts.nodes().for_each(|node| self.linked.stage_mut().set_visible(node, None));
            self.ghosts =
                shot.ghosts.as_ref().map(|it| GhostStages::new(&self.renderer, &self.assets, it)).unwrap_or_default();
            self.ghosts.nodes().for_each(|node| self.linked.stage_mut().set_visible(node, Some(false)));
        }
        if is_new || last.is_some_and(|last| !last.has_selection_of(&shot)) {
            self.linked.stage_mut().set_marks(shot.selected.iter().map(|&node| (node, OUTLINE)));
        }
        shot.time.into_iter().for_each(|time| self.linked.stage_mut().set_time(time));
        self.shot = Some(shot);
    }

    fn set_subject(&mut self, subject: &Subject, staged: Option<u64>) {
        (self.failure, self.worded) = Default::default();
        self.set_overlay(None);
        let mut patch = None;
        self.content = match subject {
            Subject::Nothing => Content::nothing(),
            Subject::Asset(guid) => match butai_render::preview(&self.assets, *guid) {
                Ok(scene) => Content::Plain(Arc::new(scene)),
                Err(error) => {
                    self.failure = Some(error.to_string());
                    Content::nothing()
                }
            },
            Subject::File(file) => file.preview.clone().map(Content::Plain).unwrap_or_else(|| {
                patch = file.patch.as_deref().filter(|_| staged.is_some_and(|it| it + 1 == file.version));
                file.content.clone()
            }),
        };
        self.overlaid = None;
        if !patch.is_some_and(|patch| patch.changes().iter().all(|change| matches!(change, Change::Edit(..)))) {
            let marked = self.content.scene().nodes().filter(|node| Icon::of_marker(*node).is_some());
            let is_preview = !matches!(subject, Subject::File(file) if file.preview.is_none());
            self.markers = marked.take(if is_preview { 0 } else { MOST_MARKERS }).map(|node| node.id()).collect();
        }
        if let Content::Linked(mirror) = &self.content {
            return self.linked.update(mirror);
        }
        match patch {
            Some(patch) => self.linked.stage_mut().apply(self.content.scene(), patch),
            None => self.linked.stage_mut().set_scene(self.content.scene()),
        }
    }

    fn set_overlay(&mut self, overlay: Option<&Patch>) {
        if let Some((scene, back)) = &mut self.overlaid
            && !back.is_empty()
            && scene.apply(back).is_ok()
        {
            self.linked.stage_mut().apply(scene, &std::mem::take(back));
        }
        let Some(overlay) = overlay.filter(|it| !it.is_empty()) else { return };
        let (scene, back) = self.overlaid.get_or_insert_with(|| (self.content.scene().clone(), Patch::default()));
        // One that no longer fits the scene is left out.
        if let Ok(inverse) = scene.apply(overlay) {
            *back = inverse;
            self.linked.stage_mut().apply(scene, overlay);
        }
    }

    fn set_materials(&mut self, files: &[Arc<OpenFile>]) {
        self.materials.drain(..).for_each(|reference| self.linked.stage_mut().set_material(reference, None));
        for (file, guid) in files.iter().filter_map(|it| Some((it, it.guid?))) {
            for object in file
                .content
                .scene()
                .loose_objects()
                .map(|it| it.object())
                .filter(|it| it.object_type().class() == "Material")
            {
                let reference = Reference::Asset(guid, object.id().object());
                self.linked.stage_mut().set_material(reference, Material::from_object(object, &self.assets).ok());
                self.materials.push(reference);
            }
        }
    }

    fn set_replayed(&mut self, before: &Replayed, now: &Replayed) {
        if before.spawned != now.spawned {
            let [old, new] = [before, now].map(|it| it.spawned.iter().copied().collect::<HashSet<_>>());
            old.difference(&new).for_each(|(node, _)| self.linked.stage_mut().spawn(*node, None));
            new.difference(&old).for_each(|(node, asset)| self.linked.stage_mut().spawn(*node, Some(*asset)));
        }
        let posed: HashSet<_> = now.poses.iter().map(|(node, _)| *node).collect();
        before
            .poses
            .iter()
            .filter(|(node, _)| !posed.contains(node))
            .for_each(|(node, _)| self.linked.stage_mut().pose(*node, None));
        for (node, placed) in &now.poses {
            match placed {
                Placed::Local(local) => self.linked.stage_mut().pose(*node, Some(*local)),
                Placed::World(world) => self.linked.stage_mut().pose_in_world(*node, (*world).into()),
            }
        }
    }

    fn draw(&mut self, is_loading: bool) {
        let Some(mut shot) = self.shot.clone() else { return };
        // A free eye keeps the backdrop that the scene was made for. A black one would hide what is dark.
        let main = self.linked.stage_mut().main_camera().and_then(|id| self.content.scene().get(id)?.node()?.camera());
        let backdrop = main.and_then(|it| it.background).map(|it| it.to_srgb()).filter(|it| it[..3] != [0.0; 3]);
        shot.settings.background =
            shot.settings.background.or(backdrop.map(|[r, g, b, _]| Color::from_srgb([r, g, b, 1.0])));

        let (subject, aspect) = (shot.subject.identity(), shot.size[0] as f32 / shot.size[1] as f32);
        let camera =
            self.linked.stage_mut().main_camera().and_then(|node| self.linked.stage_mut().camera_view(node, aspect));
        let view = match shot.eye {
            Eye::Orbit(orbit) => orbit.view(aspect),
            Eye::Camera => camera.unwrap_or_else(|| self.linked.stage_mut().default_orbit(aspect).view(aspect)),
            Eye::Head(node, world) => self.linked.stage_mut().camera_view(node, aspect).unwrap_or_else(|| {
                let mut lens = CameraView::new(Projection::Perspective(75.0));
                lens.near = 0.05;
                View::new(self.content.scene().space(), world.into(), &lens, aspect)
            }),
            Eye::Start => {
                let orbit = first_orbit(self.linked.stage_mut(), self.content.scene().space(), aspect);
                if !is_loading {
                    let _ = self.replies.send(Reply::Answer(subject, Answer::Start(orbit)));
                }
                orbit.view(aspect)
            }
        };
        self.view = Some(view);
        let reply = match self.linked.stage_mut().capture(&view, shot.size, &shot.settings) {
            Err(error) => Reply::Failed(error.to_string()),
            Ok(picture) => {
                let mut pixels = picture.pixels().to_vec();
                self.ghosts.draw_over(&mut pixels, &view, shot.size);
                let image = ColorImage::from_rgba_unmultiplied(shot.size.map(|it| it as usize), &pixels);
                Reply::Picture(image, Box::new(self.shown(&shot, view, camera.is_some())))
            }
        };
        let _ = self.replies.send(reply);
    }

    fn shown(&mut self, shot: &Shot, view: View, has_camera: bool) -> Shown {
        let problems = self.problems();
        let (stage, scene) = (&*self.linked.stage_mut(), self.content.scene());
        let world = |id| Some((id, Mat4::from(stage.world_matrix(id)?)));
        let elements = shot
            .selected
            .iter()
            .filter_map(|id| scene.get(*id)?.node())
            .filter(|it| it.component("RectTransform").is_some());
        let laid_out: HashMap<_, _> =
            elements.flat_map(|it| [Some(it), it.parent()]).filter_map(|it| world(it?.id())).collect();
        // A drag starts from these, so it must not move them.
        if shot.replayed.is_none() && *self.laid_out != laid_out {
            self.laid_out = laid_out.into();
        }
        let is_free = matches!(shot.eye, Eye::Orbit(orbit) if !orbit.sees_screens) || shot.eye == Eye::Start;
        let markers = self
            .markers
            .iter()
            .filter(|_| is_free)
            .filter_map(|&id| world(id))
            .map(|(id, it)| (id, it.w_axis.truncate()));
        let top = |bounds: butai_render::Bounds| Vec3::from(bounds.centre()).with_y(bounds.max.y);
        Shown {
            subject: shot.subject.identity(),
            view,
            has_effects: stage.has_effects(),
            has_camera,
            is_empty: !stage.has_effects() && stage.centres(true).next().is_none() && shot.ghosts.is_none(),
            has_screens: stage.screen_bounds().is_some(),
            markers: markers.collect(),
            laid_out: self.laid_out.clone(),
            ghosts: self.ghosts.bounds().map(|side| side.map(top)),
            problems,
        }
    }

    fn problems(&mut self) -> Arc<[Trouble]> {
        if let Some(failure) = &self.failure {
            return [Trouble { text: failure.clone(), hint: None, node: None }].into();
        }
        let mut problems = self.linked.stage_mut().problems();
        problems.truncate(MOST_PROBLEMS);
        if problems != self.worded.0 {
            let word = |it: &Problem| Trouble {
                text: it.in_scene(self.content.scene()).to_string(),
                hint: it.error().hint().map(Into::into),
                node: it.nodes().first().copied(),
            };
            let words = problems.iter().map(word).collect();
            self.worded = (problems, words);
        }
        self.worded.1.clone()
    }
}
