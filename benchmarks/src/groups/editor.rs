//! The editor's frames in a very large project, beside those in the sample.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use butai_editor::egui::{Event, Key, Modifiers, PointerButton, Pos2, Ui, vec2};
use butai_editor::{Editor, Start};
use butai_project::{Options, Project};
use butai_testkit::{Scratch, yaml};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use crate::bench::Bench;
use crate::inputs::let_files_age;
use crate::measure::{Medians, compare};
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

pub const SCENE: &str = "Assets/Scenes/Harbour.unity";
const ASSETS: u32 = 100_000;
const NODES: i64 = 50_000;

/// Runs the group.
pub fn jobs(bench: &Bench) {
    let mut pair = None;
    let mut job = |name: &str, measure: fn(&mut [Window; 2]) -> Result<Row>| {
        bench.job(name, || match &mut pair {
            Some(pair) => measure(pair),
            none => measure(none.insert([Window::open(large()?)?, Window::open(Scratch::sample())?])),
        });
    };
    job("A frame of the editor's panels, with 100,000 assets and 50,000 nodes", frames);
    job("Dragging a node among 50,000, from the pointer to the new picture", drags);
    job("Drawing in 20 idle seconds", rest);
}

fn frames([large, sample]: &mut [Window; 2]) -> Result<Row> {
    let medians = compare(|| Ok(large.frame()), || Ok(sample.frame()))?;
    Ok(Row::new(medians, Unit::Microseconds, "the sample", AtMost(2.0)))
}

/// The added nodes show nothing, so both pictures take as long to draw, and the rest is the cost of the move.
fn drags([large, sample]: &mut [Window; 2]) -> Result<Row> {
    let grips = [large.grab()?, sample.grab()?];
    let medians = compare(|| large.drag(grips[0]), || sample.drag(grips[1]))?;
    for window in [large, sample] {
        window.harness.key_press(Key::Escape);
        window.settle()?;
        window.harness.drop_at(Pos2::ZERO);
        window.settle()?;
    }
    Ok(Row::new(medians, Unit::Seconds, "the sample", AtMost(1.25)))
}

/// Long enough to take in a periodic look at the disk.
fn rest([large, _]: &mut [Window; 2]) -> Result<Row> {
    large.harness.remove_cursor();
    large.settle()?;
    large.harness.run_steps(20);
    let is_woken = Arc::new(AtomicBool::new(false));
    let woken = is_woken.clone();
    large.harness.ctx.set_repaint_observer(move |_| woken.store(true, Ordering::Relaxed));
    let (peer, mut ours, start) = (large.frame(), 0.0, Instant::now());
    while start.elapsed() < Duration::from_secs(20) {
        std::thread::sleep(Duration::from_millis(16));
        if is_woken.swap(false, Ordering::Relaxed) {
            ours += large.frame();
        }
    }
    Ok(Row::new(Medians { ours, peer, runs: 1 }, Unit::Microseconds, "one frame", AtMost(0.0)))
}

/// The sample, with more assets and nodes.
fn large() -> Result<Scratch> {
    let scratch = Scratch::sample();
    for number in 0..ASSETS {
        scratch.asset(
            &format!("Assets/Notes/set{}/item{number}.txt", number / 100),
            number + 1,
            format!("Item {number}\n"),
        );
    }
    add_crowd(&scratch)?;
    let_files_age();
    Ok(scratch)
}

/// Adds the nodes below one more root of the sample's scene.
pub fn add_crowd(scratch: &Scratch) -> Result<()> {
    const ROOT: i64 = 3_000_000_000;
    let ids: Vec<_> = (1..=NODES).map(|nth| ROOT + nth * 2).collect();
    let children: Vec<_> = ids.iter().map(|id| id + 1).collect();
    let mut nodes = yaml::node(ROOT, "Crowd", 0, &children, &[]);
    nodes.extend(ids.iter().map(|id| yaml::node(*id, &format!("Node {id}"), ROOT + 1, &[], &[])));
    let text = scratch.read(SCENE);
    let (objects, roots) = text.split_at(text.find("--- !u!1660057539").context("the sample lists no roots")?);
    fs::write(scratch.path(SCENE), format!("{objects}{nodes}{roots}  - {{fileID: {}}}\n", ROOT + 1))?;
    Ok(())
}

struct Window {
    harness: Harness<'static, Option<Editor>>,
    turns: f32,
    _scratch: Scratch,
}

impl Window {
    /// With a node selected, so that every panel has something to show.
    fn open(scratch: Scratch) -> Result<Self> {
        let mut options = Options::default();
        options.cache = Some(scratch.cache());
        let mut parts = Some(Project::open_with(scratch.root(), options)?);
        let show = move |ui: &mut Ui, editor: &mut Option<Editor>| {
            if let Some(project) = parts.take() {
                *editor = Editor::new(ui.ctx(), project, Start::Asset(SCENE.into())).ok();
            }
            editor.iter_mut().for_each(|editor| editor.ui(ui));
        };
        let harness = Harness::builder().with_size([1440.0, 900.0]).allow_missing_glyphs().build_ui_state(show, None);
        ensure!(harness.state().is_some(), "the editor did not start");
        let mut window = Self { harness, turns: 0.0, _scratch: scratch };
        window.settle()?;
        window.select("Lighthouse")?;
        Ok(window)
    }

    fn select(&mut self, name: &str) -> Result<()> {
        self.harness.query_by_label(name).context("the Hierarchy does not show the scene")?.click();
        self.settle()?;
        self.harness.key_press(Key::F);
        self.settle()
    }

    fn is_busy(&self) -> bool {
        self.harness.state().as_ref().is_some_and(Editor::is_busy)
    }

    fn wait(&self) -> Result<()> {
        let start = Instant::now();
        while self.is_busy() {
            ensure!(start.elapsed() < Duration::from_secs(600), "the editor's work does not end");
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<()> {
        let mut calm = 0;
        while calm < 4 {
            self.harness.step();
            calm = if self.is_busy() { 0 } else { calm + 1 };
            self.wait()?;
        }
        Ok(())
    }

    fn frame(&mut self) -> f64 {
        let start = Instant::now();
        self.harness.step();
        start.elapsed().as_secs_f64()
    }

    fn grab(&mut self) -> Result<Pos2> {
        let arrow =
            self.harness.query_by_label("Move along y").context("there is no gizmo; is there a graphics driver?")?;
        let pos = arrow.rect().center();
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed: true,
            modifiers: Modifiers::NONE,
        });
        self.settle().map(|()| pos)
    }

    fn drag(&mut self, grip: Pos2) -> Result<f64> {
        self.turns += 1.0;
        self.harness.hover_at(grip - vec2(0.0, 10.0 + self.turns % 20.0));
        let start = Instant::now();
        self.harness.run_steps(2);
        ensure!(self.is_busy(), "the drag asked for no picture");
        self.wait()?;
        self.harness.step();
        Ok(start.elapsed().as_secs_f64())
    }
}
