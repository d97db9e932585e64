//! What the panels share: the newest snapshot, the selection, and the way to the session.

use std::path::PathBuf;
use std::sync::Arc;

use butai_project::{Error, Result};
use butai_review::draft::{Action, Clip};
use butai_review::merge::{Conflict, ConflictKind};
use butai_scene::{AssetId, NodeId, ObjectId, Patch};
use foldhash::{HashMap, HashSet};

use crate::commands::Command;
use crate::dialogs::Dialog;
use crate::layout::{Layout, Tab};
use crate::panels::search::Question;
use crate::picture::Thumbnails;
use crate::session::{Event, FileId, Notice, OpenFile, Remote, Session, Snapshot};
use crate::work::{self, Work};

/// What is being dragged.
pub(crate) enum Dragged {
    Nodes { ids: Vec<NodeId>, name: String },
    Asset { path: String, guid: Option<AssetId> },
}

/// What one part of the window asks of another, which takes it when its turn comes.
#[derive(Default)]
pub(crate) struct Requests {
    pub reveal_node: bool,
    /// The selection is new, and the parts of its instances would only crowd the Hierarchy.
    pub fold_instances: bool,
    pub reveal_asset: bool,
    pub rename: bool,
    pub search: bool,
    pub frame: bool,
    pub add_component: bool,
    pub close_file: Option<FileId>,
    pub recordings: Vec<PathBuf>,
}

/// What tells a conflict from the others of its file.
#[derive(Clone, PartialEq)]
pub(crate) struct ConflictKey(ConflictKind, Option<ObjectId>, [String; 2]);

impl ConflictKey {
    pub fn of(conflict: &Conflict) -> Self {
        Self(conflict.kind, conflict.id(), [conflict.object.clone(), conflict.property.clone()])
    }
}

pub(crate) struct UiState {
    pub work: Work,
    pub remote: Remote,
    pub snapshot: Arc<Snapshot>,
    pub thumbnails: Thumbnails,
    pub layout: Layout,
    pub active: Option<FileId>,
    /// Those of each file, with the one that was selected last at the end. All exist.
    nodes: HashMap<FileId, Arc<[NodeId]>>,
    /// Grows whenever the selection changes.
    pub selections: u64,
    pub clip: Option<Clip>,
    /// Without one that is still open, the active file's first counts.
    pub chosen_conflict: Option<ConflictKey>,
    /// The folder that the Assets show, with a final `/`, or empty for all.
    pub shown_folder: String,
    pub commands: Vec<Command>,
    pub dialog: Option<Dialog>,
    pub question: Option<Question>,
    pub has_recording: bool,
    /// Set outside any project, where an empty one stands in. It is removed with this.
    pub stand_in: Option<tempfile::TempDir>,
    /// The selected asset. While there is one, the Inspector and the keys are its and not the node's.
    pub asset: Option<String>,
    pub requests: Requests,
    /// A value that is being dragged in the Inspector, for the viewport to show before it is written.
    pub trial: Option<Arc<Patch>>,
    pub status: String,
    /// Failures and notes, which stay until they are dismissed or the next command is given.
    pub alerts: Vec<Notice>,
}

impl UiState {
    pub fn new(work: Work, remote: Remote, snapshot: Arc<Snapshot>) -> Self {
        Self {
            thumbnails: Thumbnails::new(&work),
            layout: Layout::load(&work.ctx),
            work,
            remote,
            snapshot,
            active: None,
            nodes: HashMap::default(),
            selections: 0,
            clip: None,
            chosen_conflict: None,
            shown_folder: String::new(),
            commands: Vec::new(),
            dialog: None,
            question: None,
            has_recording: false,
            stand_in: None,
            asset: None,
            requests: Requests::default(),
            trial: None,
            status: String::new(),
            alerts: Vec::new(),
        }
    }

    /// Takes what the session has sent since the last frame.
    pub fn receive(&mut self) {
        while let Ok(event) = self.remote.events.try_recv() {
            match event {
                Event::State(snapshot) => {
                    let former = std::mem::replace(&mut self.snapshot, snapshot);
                    self.drop_vanished(&former);
                    work::spawn(move || drop(former));
                }
                Event::Show(file, nodes) => {
                    self.active = Some(file);
                    if !nodes.is_empty() {
                        self.select_all(nodes);
                        (self.requests.reveal_node, self.requests.fold_instances) = (true, true);
                    }
                }
                Event::ShowConflicts => {
                    self.layout.show(Tab::Changes);
                    self.requests.frame = true;
                }
                Event::ShowAsset(path) => self.show_asset(path),
                Event::Notice(Notice::Done(text)) => self.status = text,
                Event::Notice(alert) => self.alerts.push(alert),
            }
        }
        if self.file().is_none() {
            self.active = self.snapshot.files.last().map(|it| it.id);
        }
    }

    pub fn file(&self) -> Option<Arc<OpenFile>> {
        self.snapshot.file(self.active?).cloned()
    }

    fn drop_vanished(&mut self, former: &Snapshot) {
        self.nodes.retain(|id, nodes| {
            let Some(file) = self.snapshot.file(*id) else { return false };
            let exists = |id: &NodeId| file.content.scene().get(*id).is_some();
            if former.file(*id).is_none_or(|it| it.version != file.version) && !nodes.iter().all(exists) {
                (*nodes, self.selections) = (nodes.iter().copied().filter(exists).collect(), self.selections + 1);
            }
            true
        });
    }

    /// The selected nodes, or the one loose object, of the active file.
    pub fn selection(&self) -> Arc<[NodeId]> {
        self.active.and_then(|file| self.nodes.get(&file)).cloned().unwrap_or_default()
    }

    /// The one that was selected last.
    pub fn node(&self) -> Option<NodeId> {
        self.nodes.get(&self.active?)?.last().copied()
    }

    /// Whether it is selected, or lies below a node that is.
    pub fn is_within_selection(&self, id: NodeId) -> bool {
        let (file, selection) = (self.file(), self.selection());
        let node = file.as_ref().and_then(|file| file.content.scene().get(id)?.node());
        std::iter::successors(node, |it| it.parent()).any(|it| selection.contains(&it.id()))
    }

    pub fn select(&mut self, node: Option<NodeId>) {
        self.select_all(node.into_iter().collect());
    }

    pub fn select_all(&mut self, mut nodes: Vec<NodeId>) {
        (self.asset, self.selections) = (None, self.selections + 1);
        if let Some(file) = self.file() {
            let mut seen = HashSet::default();
            nodes.retain(|id| file.content.scene().get(*id).is_some() && seen.insert(*id));
            self.nodes.insert(file.id, nodes.into());
        }
        self.work.ctx.request_repaint();
    }

    /// Adds a node to the selection, or takes it out.
    pub fn toggle(&mut self, node: NodeId) {
        let before = self.selection();
        let others = before.iter().copied().filter(|id| *id != node);
        self.select_all(others.chain(Some(node).filter(|node| !before.contains(node))).collect());
    }

    /// The conflict of the active file whose sides the viewport shows.
    pub fn conflict(&self) -> Option<Conflict> {
        let file = self.snapshot.file(self.active?)?;
        let open = file.draft.as_ref()?.clash()?.conflicts();
        open.iter().find(|it| Some(ConflictKey::of(it)) == self.chosen_conflict).or(open.first()).cloned()
    }

    /// Where new assets go, with a final `/` unless it is the project's own folder.
    pub fn folder(&self) -> String {
        let root =
            Some(self.snapshot.project().first_root()).filter(|root| self.shown_folder.is_empty() && !root.is_empty());
        root.map_or_else(|| self.shown_folder.clone(), |root| format!("{root}/"))
    }

    pub fn ask(&mut self, question: Question) {
        self.question = Some(question);
        self.layout.show(Tab::Search);
        self.work.ctx.request_repaint();
    }

    pub fn show_asset(&mut self, path: String) {
        (self.asset, self.requests.reveal_asset) = (Some(path), true);
        self.work.ctx.request_repaint();
    }

    pub fn run(&mut self, label: &str, command: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) -> u64 {
        self.alerts.clear();
        self.status.clear();
        self.remote.run(label, command)
    }

    /// Edits the active file. `label` names the step to undo.
    pub fn edit(&mut self, label: &str, action: Action) -> u64 {
        self.edit_in(self.active.unwrap_or_default(), label, action)
    }

    pub fn edit_in(&mut self, file: FileId, label: &str, action: Action) -> u64 {
        let name = label.to_owned();
        self.run(label, move |session| session.edit(file, &name, &action))
    }

    /// What a typed path starts from.
    pub fn base_folder(&self) -> PathBuf {
        if self.stand_in.is_some() { PathBuf::new() } else { self.snapshot.project().root().into() }
    }

    pub fn open(&mut self, path: &str, object: Option<&str>) {
        if path.to_ascii_lowercase().ends_with(".replay") {
            self.requests.recordings.push(self.snapshot.project().root().join(path));
            return self.work.ctx.request_repaint();
        }
        let (path, object) = (path.to_owned(), object.map(str::to_owned));
        self.run(&format!("Opening {path}"), move |session| session.open(&path, object.as_deref()));
    }

    pub fn fail(&mut self, error: Error) {
        self.alerts.push(Notice::Failed(error));
        self.work.ctx.request_repaint();
    }

    pub fn is_settled(&self) -> bool {
        self.snapshot.done == self.remote.sent
    }
}
