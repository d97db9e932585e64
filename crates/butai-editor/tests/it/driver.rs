//! An editor without a window, and the gestures that the tests make in it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use butai_editor::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect};
use butai_editor::{Editor, Start};
use butai_project::{Options, Project};
use butai_testkit::Scratch;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use egui_system_font_provider::SystemFontProvider;

pub const SCENE: &str = "Assets/Scenes/Harbour.unity";
const PATIENCE: Duration = Duration::from_secs(180);

pub fn project(scratch: &Scratch) -> Project {
    let mut options = Options::default();
    options.cache = Some(scratch.cache());
    Project::open_with(scratch.root(), options).unwrap()
}

pub struct Driver {
    pub harness: Harness<'static, Option<Editor>>,
}

impl Driver {
    /// With the Problems in front, which spares drawing thumbnails.
    pub fn open(scratch: &Scratch, start: Start) -> Self {
        let mut parts = Some((project(scratch), start));
        let builder = Harness::builder().with_size([1180.0, 760.0]).with_step_dt(0.05);
        let builder = builder.with_context_setup(|ctx| ctx.add_font_provider(Arc::new(SystemFontProvider::new())));
        let show = move |ui: &mut butai_editor::egui::Ui, editor: &mut Option<Editor>| match parts.take() {
            Some((project, start)) => *editor = Some(Editor::new(ui.ctx(), project, start).unwrap()),
            None => editor.as_mut().unwrap().ui(ui),
        };
        let mut this = Self { harness: builder.build_ui_state(show, None) };
        this.command(Key::Num2);
        this
    }

    pub fn scene(scratch: &Scratch) -> Self {
        Self::open(scratch, Start::Asset(SCENE.into()))
    }

    pub fn is_busy(&self) -> bool {
        self.harness.state().as_ref().is_some_and(Editor::is_busy)
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, mut is_so: impl FnMut(&Self) -> bool) {
        let start = Instant::now();
        loop {
            self.harness.step();
            if is_so(self) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
            std::thread::sleep(Duration::from_millis(if self.is_busy() { 40 } else { 2 }));
        }
    }

    /// Runs frames until no work is left, and none follows from its results.
    pub fn settle(&mut self) {
        let mut calm = 0;
        self.until("the work to end", |it| {
            calm = if it.is_busy() { 0 } else { calm + 1 };
            calm > 3
        });
    }

    pub fn has(&self, label: &str) -> bool {
        self.harness.query_all_by_label(label).next().is_some()
    }

    pub fn says(&self, part: &str) -> bool {
        self.harness.query_all_by_label_contains(part).next().is_some()
    }

    #[track_caller]
    pub fn place(&self, label: &str) -> Rect {
        match self.harness.query_all_by_label(label).last() {
            Some(node) => node.rect(),
            None => panic!("nothing is called `{label}` in {:#?}", self.harness),
        }
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.harness.step();
    }

    pub fn click_at(&mut self, at: Pos2) {
        self.button(at, true);
        self.button(at, false);
        self.settle();
        // The next click is not to count as a double one.
        self.harness.run_steps(4);
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.click_at(self.place(label).center());
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.button(from, true);
        for share in [0.5, 0.9, 1.0] {
            self.harness.hover_at(from.lerp(to, share));
            self.harness.step();
        }
        self.button(to, false);
        self.settle();
    }

    pub fn key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    pub fn command(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.settle();
    }

    pub fn send(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    /// Replaces the text of a field.
    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.into()));
    }

    #[track_caller]
    pub fn enter(&mut self, label: &str, text: &str) {
        self.fill(label, text);
        self.key(Key::Enter);
    }

    /// Finds a node by its name, and selects it.
    #[track_caller]
    pub fn select(&mut self, name: &str) {
        self.enter("Search the scene", name);
        self.click(name);
    }

    /// Makes an edit that is not saved yet.
    pub fn rename(&mut self, name: &str, to: &str) {
        self.select(name);
        self.key(Key::F2);
        self.send(Event::Text(to.into()));
        self.key(Key::Enter);
    }
}
