//! An editor without a window, and the gestures that the tests make in it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use butai_editor::egui::{Context, Event, Key, Modifiers, PointerButton, Pos2, Rect, Ui, Vec2, vec2};
use butai_editor::{Editor, Start, Welcome};
use butai_project::{Options, Project};
use butai_scene::{Node, Scene};
use butai_testkit::Scratch;
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use egui_system_font_provider::SystemFontProvider;

pub const SCENE: &str = "Assets/Scenes/Harbour.unity";
const PATIENCE: Duration = Duration::from_secs(180);

fn options(scratch: &Scratch) -> Options {
    let mut options = Options::default();
    options.cache = Some(scratch.cache());
    options
}

pub fn project(scratch: &Scratch) -> Project {
    Project::open_with(scratch.root(), options(scratch)).unwrap()
}

/// A scene or prefab as it is on disk.
pub fn saved(scratch: &Scratch, path: &str) -> Scene {
    project(scratch).find(path).unwrap().resolve().unwrap().into_scene()
}

#[track_caller]
pub fn node<'s>(scene: &'s Scene, path: &str) -> Node<'s> {
    scene.find(path).unwrap().node().unwrap()
}

/// The text of a property, as in `Door:Light` and `m_Type`.
#[track_caller]
pub fn value(scene: &Scene, object: &str, property: &str) -> String {
    scene.find(object).unwrap().object().properties().get(property).unwrap().text().unwrap().into()
}

pub enum Shown {
    Nothing,
    Editor(Box<Editor>),
    Welcome(Welcome),
}

pub struct Driver {
    pub harness: Harness<'static, Shown>,
    /// Those that are held down.
    keys: Modifiers,
}

impl Driver {
    fn new(first: impl FnOnce(&Context) -> Shown + 'static) -> Self {
        let mut first = Some(first);
        let builder = Harness::builder().with_size([1180.0, 760.0]).with_step_dt(0.05);
        let builder = builder.with_context_setup(|ctx| ctx.add_font_provider(Arc::new(SystemFontProvider::new())));
        let show = move |ui: &mut Ui, shown: &mut Shown| match shown {
            Shown::Nothing => *shown = first.take().unwrap()(ui.ctx()),
            Shown::Editor(editor) => editor.ui(ui),
            Shown::Welcome(welcome) => welcome.ui(ui),
        };
        Self { harness: builder.build_ui_state(show, Shown::Nothing), keys: Modifiers::NONE }
    }

    /// With the Problems in front, which spares drawing thumbnails.
    pub fn open(scratch: &Scratch, start: Start) -> Self {
        let project = project(scratch);
        let mut this = Self::new(|ctx| Shown::Editor(Editor::new(ctx, project, start).unwrap().into()));
        this.command(Key::Num2);
        this
    }

    /// With no project at all.
    pub fn alone(start: Start) -> Self {
        let mut this = Self::new(|ctx| Shown::Editor(Editor::alone(ctx, start).unwrap().into()));
        this.settle();
        this
    }

    /// In a folder that is no project.
    pub fn welcome(scratch: &Scratch) -> Self {
        let welcome = Welcome::new(scratch.root(), options(scratch));
        let mut this = Self::new(|_| Shown::Welcome(welcome));
        this.settle();
        this
    }

    /// Keeps a screenshot in the folder that `BUTAI_SCREENSHOTS` names, if it names one.
    pub fn screenshot(&mut self, name: &str) {
        if let Some(folder) = std::env::var_os("BUTAI_SCREENSHOTS") {
            self.harness.render().unwrap().save(std::path::Path::new(&folder).join(format!("{name}.png"))).unwrap();
        }
    }

    /// How many pixels of the viewport have about this colour.
    pub fn count_in_viewport(&mut self, color: [u8; 3]) -> usize {
        let view = self.place("Viewport");
        let (view, picture) = (view.with_min_y(view.top() + 40.0), self.harness.render().unwrap());
        let inside = picture.enumerate_pixels().filter(|(x, y, _)| view.contains(Pos2::new(*x as f32, *y as f32)));
        inside.filter(|(.., pixel)| (0..3).all(|at| pixel[at].abs_diff(color[at]) < 40)).count()
    }

    pub fn scene(scratch: &Scratch) -> Self {
        Self::open(scratch, Start::Asset(SCENE.into()))
    }

    pub fn is_busy(&self) -> bool {
        match self.harness.state() {
            Shown::Nothing => false,
            Shown::Editor(editor) => editor.is_busy(),
            Shown::Welcome(welcome) => welcome.is_busy(),
        }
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
            None => {
                let all = self
                    .harness
                    .query_all_by_label_contains("")
                    .filter_map(|it| it.accesskit_node().label().or(it.value()));
                panic!("nothing is called `{label}` among {:?}", all.collect::<Vec<_>>())
            }
        }
    }

    fn press(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.harness.event(Event::PointerMoved(pos));
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: self.keys });
        self.harness.step();
    }

    pub fn button(&mut self, pos: Pos2, pressed: bool) {
        self.press(PointerButton::Primary, pos, pressed);
    }

    pub fn holding(&mut self, keys: Modifiers, gesture: impl FnOnce(&mut Self)) {
        self.keys = keys;
        self.harness.event(Event::ModifiersChanged(keys));
        gesture(self);
        self.keys = Modifiers::NONE;
        self.send(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn right_click(&mut self, at: Pos2) {
        self.press(PointerButton::Secondary, at, true);
        self.press(PointerButton::Secondary, at, false);
        self.settle();
    }

    /// Opens the menu of a row, and clicks through it.
    #[track_caller]
    pub fn context(&mut self, label: &str, entries: &[&str]) {
        self.right_click(self.place(label).left_center() + vec2(70.0, 0.0));
        self.clicks(entries);
    }

    #[track_caller]
    pub fn clicks(&mut self, labels: &[&str]) {
        for label in labels {
            self.click(label);
        }
    }

    pub fn keys(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// Drags a handle of the gizmo.
    #[track_caller]
    pub fn pull(&mut self, label: &str, by: Vec2) {
        self.harness.remove_cursor();
        self.settle();
        let grip = self.place(label).center();
        self.drag(grip, grip + by);
    }

    /// Answers the picker, or a dialog that asks for a name.
    pub fn answer(&mut self, text: &str) {
        self.send(Event::Text(text.into()));
        self.key(Key::Enter);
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
        self.keys(Modifiers::COMMAND, key);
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
