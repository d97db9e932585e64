//! An editor's edits alone, with nothing drawn, beside opening the same scene.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use butai_edit::draft::{Action, Buffer, Slot};
use butai_project::{Options, Project};
use butai_scene::{Node, NodeId, PropertyPath, Transform};
use butai_testkit::Scratch;

use super::editor::{SCENE, add_crowd};
use crate::bench::Bench;
use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

/// Every so many of the added nodes are selected, and as many instances again.
const STRIDE: usize = 500;
const INSTANCES: usize = 100;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    let mut level = None;
    let mut job = |name: &str, share: f64, action: fn(&Level) -> Result<Action>| {
        bench.job(name, || {
            let level = match &mut level {
                Some(level) => level,
                none => none.insert(Level::new()?),
            };
            let action = action(level)?;
            let medians = compare(|| level.edit(&action), || level.open().map(|(_, seconds)| seconds))?;
            Ok(Row::new(medians, Unit::Seconds, "opening it", AtMost(share)))
        });
    };
    job("Setting a value in a scene of 50,000 nodes", 0.05, |level| level.set(level.selection[INSTANCES + 50]));
    job("Setting one inside a prefab instance, which adds an override", 0.05, |level| {
        level.set(level.id("Island/Quay")?)
    });
    job("Moving a selection of 100 nodes and 100 instances", 1.0, |level| {
        let place = Transform { position: [1.0, 2.0, 3.0].into(), ..Transform::IDENTITY };
        Ok(Action::Place(level.selection.iter().map(|&id| (id, place)).collect()))
    });
    job("Giving that selection another parent", 1.0, |level| {
        Ok(Action::ReparentAll(level.selection.clone(), Slot { parent: Some(level.id("Shrine")?), before: None }))
    });
    job("Duplicating it", 1.0, |level| Ok(Action::Duplicate(level.selection.clone())));
    job("Deleting it", 1.0, |level| Ok(Action::DeleteAll(level.selection.clone())));
}

struct Level {
    project: Project,
    file: Buffer,
    selection: Vec<NodeId>,
    _scratch: Scratch,
}

impl Level {
    fn new() -> Result<Self> {
        let (scratch, mut options) = (Scratch::sample(), Options::default());
        add_crowd(&scratch)?;
        options.cache = None;
        let project = Project::open_with(scratch.root(), options)?;
        let (mut file, mut selection) = (Buffer::open(project.find(SCENE)?)?, Vec::new());
        let prefab = project.find("Assets/Prefabs/Crate.prefab")?.guid().context("the crate has no GUID")?;
        let slot = Slot { parent: Some(file.resolved().find("Town")?.object().id()), before: None };
        for _ in 0..INSTANCES {
            selection.extend(file.apply(&project, &Action::Instantiate(prefab, slot, None))?.added);
        }
        file.save(&project)?;
        let crowd = file.resolved().find("Crowd")?.node().context("the crowd is no node")?;
        selection.extend(crowd.children().step_by(STRIDE).map(Node::id));
        let mut level = Self { project: project.reopen()?, file, selection, _scratch: scratch };
        level.file = level.open()?.0;
        Ok(level)
    }

    /// Until a node can be found by its id, as it can after an edit.
    fn open(&self) -> Result<(Buffer, f64)> {
        let start = Instant::now();
        let file = Buffer::open(self.project.find(SCENE)?)?;
        ensure!(file.resolved().scene().get(self.selection[0]).is_some(), "the scene lacks its instances");
        let seconds = start.elapsed().as_secs_f64();
        Ok((file, seconds))
    }

    /// Until the new scene and the patch to it are there. The editor frees the version before on another thread.
    fn edit(&self, action: &Action) -> Result<f64> {
        let (mut file, start) = (self.file.clone(), Instant::now());
        let applied = file.apply(&self.project, action)?;
        let seconds = start.elapsed().as_secs_f64();
        file.undo(&self.project)?;
        ensure!(!applied.patch.is_empty() && !file.is_unsaved(), "the edit changed nothing, or was not undone");
        Ok(seconds)
    }

    fn id(&self, path: &str) -> Result<NodeId> {
        Ok(self.file.resolved().find(path)?.object().id())
    }

    fn set(&self, node: NodeId) -> Result<Action> {
        let node = self.file.resolved().scene().get(node).and_then(|it| it.node()).context("there is no such node")?;
        let transform = &node.components()[0];
        let (path, _) =
            PropertyPath::locate("m_LocalPosition.x", transform.properties().fields()).context("it has no place")?;
        Ok(Action::Set(transform.id(), path, "1.25".into(), Default::default()))
    }
}
