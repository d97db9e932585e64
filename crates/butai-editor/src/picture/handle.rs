//! Keeping one picture of a scene up to date.
//!
//! The window describes what it wants as a [`Shot`] in every frame. A shot that equals the last costs nothing, and
//! the thread draws only the newest, after telling its stage just what differs.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use butai_render::{Orbit, Settings, View};
use butai_runtime::Assets;
use butai_scene::{AssetId, NodeId, Patch, Transform};
use eframe::egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions, Ui, pos2};
use foldhash::HashMap;
use glam::{Mat4, Vec3};

use super::worker::RenderWorker;
use super::{Answer, Ghosts, Question};
use crate::session::OpenFile;
use crate::work::{self, Job, Work};

#[derive(Clone)]
pub(crate) enum Subject {
    Nothing,
    File(Arc<OpenFile>),
    Asset(AssetId),
}

impl Subject {
    /// Equal for versions of one thing.
    pub(super) fn identity(&self) -> (u64, Option<AssetId>) {
        match self {
            Self::Nothing => (0, None),
            Self::File(file) => (file.id, None),
            Self::Asset(guid) => (0, Some(*guid)),
        }
    }

    pub(super) fn version(&self) -> u64 {
        if let Self::File(file) = self { file.version } else { 0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Eye {
    /// Wherever shows the subject well. The picture tells where that was.
    Start,
    Orbit(Orbit),
    /// The scene's own camera.
    Camera,
    /// That of a recorded object, which is then not drawn itself.
    Head(NodeId, Mat4),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Placed {
    Local(Transform),
    World(Mat4),
}

/// What stands in for parts of the scene.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Replayed {
    pub poses: Vec<(NodeId, Placed)>,
    pub spawned: Vec<(NodeId, AssetId)>,
}

#[derive(Clone)]
pub(crate) struct Shot {
    pub subject: Subject,
    pub epoch: u64,
    pub eye: Eye,
    pub size: [u32; 2],
    pub settings: Settings,
    pub selected: Arc<[NodeId]>,
    pub ghosts: Option<Arc<Ghosts>>,
    pub replayed: Option<Arc<Replayed>>,
    /// Applies to the subject's scene, for this picture only.
    pub overlay: Option<Arc<Patch>>,
    /// Open materials, which show their unsaved values.
    pub materials: Vec<Arc<OpenFile>>,
    pub time: Option<f64>,
}

pub(super) fn is_same<T>(a: &Option<Arc<T>>, b: &Option<Arc<T>>) -> bool {
    a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr)
}

impl Shot {
    pub fn new(subject: Subject, epoch: u64, eye: Eye, ui: &Ui, rect: Rect) -> Self {
        let size =
            [rect.width(), rect.height()].map(|side| (side * ui.pixels_per_point()).round().clamp(1.0, 4096.0) as u32);
        let (settings, materials) = (Settings::default(), Vec::new());
        Self {
            subject,
            epoch,
            eye,
            size,
            settings,
            selected: Arc::default(),
            ghosts: None,
            replayed: None,
            overlay: None,
            materials,
            time: None,
        }
    }

    pub(super) fn has_subject_of(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (it.subject.identity(), it.subject.version(), matches!(it.subject, Subject::Asset(_)).then_some(it.epoch))
        };
        key(self) == key(other)
    }

    pub(super) fn has_materials_of(&self, other: &Self) -> bool {
        self.materials.iter().map(|it| (it.id, it.version)).eq(other.materials.iter().map(|it| (it.id, it.version)))
    }

    pub(super) fn has_selection_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.selected, &other.selected) || self.selected == other.selected
    }

    fn equals(&self, other: &Self) -> bool {
        let plain = |it: &Self| (it.epoch, it.eye, it.size, it.time);
        self.has_subject_of(other)
            && self.has_materials_of(other)
            && plain(self) == plain(other)
            && self.settings == other.settings
            && self.has_selection_of(other)
            && is_same(&self.ghosts, &other.ghosts)
            && is_same(&self.replayed, &other.replayed)
            && is_same(&self.overlay, &other.overlay)
    }
}

/// What is known of the picture that is shown.
pub(crate) struct Shown {
    pub(super) subject: (u64, Option<AssetId>),
    pub view: View,
    pub has_effects: bool,
    pub has_camera: bool,
    /// Whether no node shows anything.
    pub is_empty: bool,
    pub has_screens: bool,
    /// The lights, cameras and sounds, with their places.
    pub markers: Vec<(NodeId, Vec3)>,
    /// Where the layout has put the selected elements of an interface, and their parents.
    pub laid_out: Arc<HashMap<NodeId, Mat4>>,
    /// The top of each.
    pub ghosts: [Option<Vec3>; 2],
    pub problems: Arc<[Trouble]>,
}

/// Something that could not be drawn.
pub(crate) struct Trouble {
    pub text: String,
    pub hint: Option<String>,
    pub node: Option<NodeId>,
}

pub(super) enum Request {
    Draw(Box<Shot>),
    Ask(Question),
}

pub(super) enum Reply {
    Picture(ColorImage, Box<Shown>),
    Answer((u64, Option<AssetId>), Answer),
    Failed(String),
}

pub(crate) struct RenderHandle {
    work: Work,
    requests: Sender<(Request, Job)>,
    replies: Receiver<Reply>,
    last: Option<Shot>,
    texture: Option<TextureHandle>,
    pub shown: Option<Arc<Shown>>,
    pub failure: Option<String>,
}

impl RenderHandle {
    pub fn new(work: &Work, assets: &Assets) -> Self {
        let ((requests, inbox), (outbox, replies)) = (mpsc::channel::<(Request, Job)>(), mpsc::channel());
        let (assets, own) = (assets.clone(), work.clone());
        work::spawn(move || {
            let Ok(first) = inbox.recv() else { return };
            match super::renderer() {
                Ok(renderer) => RenderWorker::new(renderer, assets, own, outbox).serve(first, &inbox),
                Err(failure) => drop(outbox.send(Reply::Failed(failure))),
            }
        });
        Self { work: work.clone(), requests, replies, last: None, texture: None, shown: None, failure: None }
    }

    /// Takes in the newest picture, and gives the answers that concern the last shot's subject.
    pub fn receive(&mut self) -> Vec<Answer> {
        let (subject, mut answers, mut newest) = (self.last.as_ref().map(|it| it.subject.identity()), Vec::new(), None);
        for reply in self.replies.try_iter() {
            match reply {
                Reply::Picture(image, shown) => {
                    (newest, self.shown, self.failure) = (Some(image), Some(shown.into()), None)
                }
                Reply::Answer(about, answer) => answers.extend((Some(about) == subject).then_some(answer)),
                Reply::Failed(failure) => (self.shown, self.failure) = (None, Some(failure)),
            }
        }
        match (newest, &mut self.texture) {
            (Some(image), Some(texture)) => texture.set(image, TextureOptions::LINEAR),
            (Some(image), none) => *none = Some(self.work.ctx.load_texture("view", image, TextureOptions::LINEAR)),
            (None, _) => {}
        }
        answers
    }

    /// Asks for `shot`, and paints the newest picture of its subject.
    pub fn show(&mut self, ui: &Ui, rect: Rect, shot: Shot) {
        self.shown.take_if(|shown| shown.subject != shot.subject.identity());
        if let (Some(texture), Some(_)) = (&self.texture, &self.shown) {
            ui.painter().image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        if self.last.as_ref().is_none_or(|last| !last.equals(&shot)) {
            self.send(Request::Draw(Box::new(shot.clone())));
            self.last = Some(shot);
        }
    }

    /// Whether the last shot has ghosts.
    pub fn has_ghosts(&self) -> bool {
        self.last.as_ref().is_some_and(|shot| shot.ghosts.is_some())
    }

    pub fn ask(&self, question: Question) {
        self.send(Request::Ask(question));
    }

    fn send(&self, request: Request) {
        let _ = self.requests.send((request, self.work.begin("Drawing")));
    }
}
