//! Playing a recording over its scene. Nothing of it reaches the scene's file.

mod lanes;
mod survey;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use butai_render::Bounds;
use butai_replay::{Id, State};
use butai_scene::Patch;
use eframe::egui::{Align, Align2, Color32, DragValue, Key, Layout, Painter, TextEdit, Ui, vec2};
use glam::{Mat4, Vec3};
use survey::{Placer, Survey};

use super::viewport::Lens;
use crate::desk::Desk;
use crate::layout::Tab;
use crate::look::{self, AMBER, AXES, BLUE, GREEN, Icon, RED, TEXT, VIOLET};
use crate::picture::{Eye, Replayed};
use crate::session::{FileId, OpenFile};
use crate::work::{Query, lock};

/// The recording at one time, placed in the scene.
struct Moment {
    state: State,
    replayed: Arc<Replayed>,
    /// The sum of the patches so far, and their number.
    patch: (usize, Arc<Patch>),
    /// Of each track that has a pose now.
    worlds: Vec<Option<Mat4>>,
}

type Surveyed = Result<Arc<Survey>, String>;

#[derive(Default)]
pub(crate) struct Timeline {
    path: Option<PathBuf>,
    /// Counts the times that one was opened.
    opened: u64,
    typed: String,
    nearby: Query<u64, Vec<PathBuf>>,
    /// Whether its scene is still being looked for.
    is_seeking: bool,
    scene: Query<u64, Option<String>>,
    surveys: Query<(u64, Option<FileId>), Surveyed>,
    moments: Query<(usize, u64), (usize, Option<Arc<Moment>>)>,
    survey: Option<Surveyed>,
    moment: Option<Arc<Moment>>,
    time: f64,
    speed: f64,
    is_playing: bool,
    is_looping: bool,
    hides_trails: bool,
    chosen: Option<Id>,
    head: Option<Id>,
}

fn track_color(nth: usize) -> Color32 {
    [AMBER, BLUE, GREEN, VIOLET, RED][nth % 5]
}

fn moment(survey: &Survey, file: Option<&OpenFile>, time: f64, last: Option<&Moment>) -> Option<Moment> {
    let state = lock(&survey.recording).state_at(time).ok()?;
    let placer = Placer { scene: file.map(|it| it.content.scene()), settings: &survey.settings };
    let poses =
        state.ids().iter().zip(state.poses()).filter_map(|(id, pose)| Some(((*id).into(), placer.placed(*pose)?)));
    let replayed =
        Replayed { poses: poses.collect(), spawned: state.spawned().map(|(id, asset)| (id.into(), asset)).collect() };
    let count = survey.patches.partition_point(|it| *it <= time);
    let patch =
        last.map(|it| it.patch.clone()).filter(|it| it.0 == count).unwrap_or_else(|| (count, Arc::new(state.patch())));
    let worlds = survey.tracks.iter().map(|track| placer.world(track.id, |id| state.pose(id))).collect();
    Some(Moment { state, replayed: Arc::new(replayed), patch, worlds })
}

/// The recordings among the assets and in the project's own folder.
fn nearby(project: &butai_project::Project) -> Vec<PathBuf> {
    let loose = std::fs::read_dir(project.root()).into_iter().flatten().flatten().map(|it| it.path());
    let assets = project.files().filter(|it| it.name().ends_with(".replay")).map(|it| project.root().join(it.path()));
    let found = loose.filter(|it| it.extension().is_some_and(|it| it == "replay")).chain(assets);
    found.collect::<std::collections::BTreeSet<_>>().into_iter().take(40).collect()
}

impl Timeline {
    pub fn is_open(&self) -> bool {
        self.path.is_some()
    }

    pub fn toggle(&mut self) {
        if let Some(Ok(survey)) = &self.survey {
            self.is_playing = !self.is_playing;
            if self.is_playing && self.time == survey.span[usize::from(self.speed > 0.0)] {
                self.time = survey.span[usize::from(self.speed <= 0.0)];
            }
        }
    }

    /// Runs whether or not the panel is in sight, since the viewport shows the recording too.
    pub fn update(&mut self, ui: &Ui, desk: &mut Desk) {
        if let Some(path) = desk.requests.recording.take() {
            *self = Self {
                path: Some(path),
                opened: self.opened + 1,
                is_seeking: true,
                speed: 1.0,
                time: f64::NEG_INFINITY,
                ..Self::default()
            };
            desk.layout.show(Tab::Timeline);
        }
        let (Some(path), state, file) = (self.path.clone(), desk.state.clone(), desk.file()) else { return };
        if self.is_seeking {
            let found = self.scene.get(&desk.work, "Looking for the recording's scene", self.opened, move |job| {
                survey::scene_of(&path, state.project(), file.as_ref().map(|it| it.path.as_str()), job)
            });
            if let Some((scene, _)) = found {
                scene.iter().for_each(|scene| desk.open(scene, None));
                (self.is_seeking, desk.requests.frame) = (false, scene.is_none());
                ui.request_repaint();
            }
            return;
        }
        if self.survey.is_none() && !desk.is_settled() {
            return;
        }
        let over = file.clone();
        let surveyed = self.surveys.get(&desk.work, "Reading the recording", (self.opened, desk.active), move |job| {
            let survey = Survey::read(&path, state.project(), over.as_ref().map(|it| it.content.scene()), job);
            survey.map(Arc::new).map_err(|error| format!("{error}; {}", error.hint()))
        });
        self.survey = surveyed.map(|(it, _)| (*it).clone());
        let Some(Ok(survey)) = self.survey.clone() else { return };
        self.advance(ui, survey.span);
        let (time, last, which) = (self.time, self.moment.clone(), Arc::as_ptr(&survey) as usize);
        let found = self.moments.get(&desk.work, "Playing", (which, time.to_bits()), move |_| {
            (which, moment(&survey, file.as_deref(), time, last.as_deref()).map(Arc::new))
        });
        self.moment = found.filter(|(it, _)| it.0 == which).and_then(|(it, _)| it.1.clone());
    }

    fn advance(&mut self, ui: &Ui, [start, end]: [f64; 2]) {
        if self.is_playing {
            self.time += f64::from(ui.input(|it| it.stable_dt).min(0.25)) * self.speed;
            if self.is_looping && end > start {
                self.time = start + (self.time - start).rem_euclid(end - start);
            }
            self.is_playing = (start..=end).contains(&self.time) && end > start;
            ui.request_repaint();
        }
        self.time = self.time.max(start).min(end);
    }

    pub fn replayed(&self) -> Option<Arc<Replayed>> {
        self.moment.as_ref().map(|it| it.replayed.clone())
    }

    pub fn patch(&self) -> Option<Arc<Patch>> {
        self.moment.as_ref().map(|it| it.patch.1.clone())
    }

    /// Effects run on the recording's clock, and are in full swing from its start.
    pub fn effect_time(&self) -> Option<f64> {
        self.moment.as_ref().map(|it| it.state.time() + 60.0)
    }

    fn tracks(&self) -> impl Iterator<Item = (&survey::Track, Option<Mat4>)> {
        let tracks = self.survey.iter().flatten().flat_map(|it| &it.tracks);
        tracks.zip(self.moment.iter().flat_map(|it| it.worlds.iter().copied()))
    }

    pub fn eye(&self) -> Option<Eye> {
        let (track, world) = self.tracks().find(|(track, _)| Some(track.id) == self.head)?;
        Some(Eye::Head(track.id.into(), world?))
    }

    /// Stops looking through a head, and says whether it was.
    pub fn leave_head(&mut self) -> bool {
        self.head.take().is_some()
    }

    /// The box around all trails.
    pub fn bounds(&self) -> Option<Bounds> {
        let points =
            self.survey.iter().flatten().flat_map(|it| &it.tracks).flat_map(|it| &it.trail).map(|it| (it.1, it.1));
        let (min, max) = points.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        Some(Bounds { min: (min - 0.2).into(), max: (max + 0.2).into() })
    }

    /// Whether the recording is open, but not yet read.
    pub fn is_loading(&self) -> bool {
        self.is_open() && self.survey.is_none()
    }

    /// Draws the trails over the viewport, and a mark for each object that the scene cannot show.
    pub fn paint(&self, painter: &Painter, lens: &Lens) {
        let count = self.tracks().count();
        for (nth, (track, world)) in self.tracks().enumerate().filter(|(_, (track, _))| Some(track.id) != self.head) {
            let (color, is_chosen) = (track_color(nth), self.chosen == Some(track.id));
            if !self.hides_trails {
                let now = track.trail.partition_point(|it| it.0 <= self.time);
                // Among many objects, whole trails would hide everything.
                let reach = if is_chosen || count <= 3 { track.trail.len() } else { (4_000 / count).min(120) };
                let (past, future) =
                    (&track.trail[now.saturating_sub(reach)..now], &track.trail[now.saturating_sub(1)..]);
                let whole = (reach == track.trail.len()).then_some((future, color.gamma_multiply(0.3)));
                for (points, color) in whole.into_iter().chain([(past, color)]) {
                    let points: Vec<_> = points.iter().map(|it| lens.project(it.1)).collect();
                    for run in points.split(Option::is_none) {
                        let mut run: Vec<_> = run.iter().flatten().copied().collect();
                        run.dedup_by(|a, b| a.distance(*b) < 1.5);
                        painter.line(run, (if is_chosen { 2.5 } else { 1.8 }, color));
                    }
                }
            }
            let Some((world, at)) = world.and_then(|it| Some((it, lens.project(it.w_axis.truncate())?))) else {
                continue;
            };
            for (axis, color) in Vec3::AXES.into_iter().zip(AXES).filter(|_| !track.is_in_scene) {
                let tip =
                    lens.project(world.w_axis.truncate() + world.transform_vector3(axis).normalize_or_zero() * 0.1);
                if let Some(tip) = tip {
                    painter.line_segment([at, tip], (1.5, color));
                }
            }
            painter.circle(at, 4.0, color, (1.0, Color32::BLACK));
            if is_chosen || count <= 8 {
                painter.text(
                    at + vec2(9.0, -5.0),
                    Align2::LEFT_BOTTOM,
                    &track.name,
                    look::small_font(),
                    Color32::BLACK,
                );
                painter.text(
                    at + vec2(8.0, -6.0),
                    Align2::LEFT_BOTTOM,
                    &track.name,
                    look::small_font(),
                    Color32::WHITE,
                );
            }
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let Some(path) = self.path.clone() else { return self.choose(ui, desk) };
        let survey = self.survey.clone();
        ui.horizontal(|ui| {
            if let Some(Ok(survey)) = &survey {
                self.controls(ui, survey);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if look::icon_button(ui, Icon::Close, TEXT, "Close the recording").clicked() {
                    *self = Self { opened: self.opened, ..Self::default() };
                }
                if let Some(Ok(survey)) = &survey {
                    ui.weak(format!(
                        "{}, {}",
                        look::count(survey.objects, "object"),
                        look::count(survey.frames.len(), "frame")
                    ));
                    if !survey.warnings.is_empty() {
                        look::icon_button(ui, Icon::Warning, AMBER, &survey.warnings.join("\n"));
                    }
                }
                ui.label(name_of(&path));
            });
        });
        match survey {
            Some(Ok(survey)) => self.lanes(ui, desk, &survey, self.moment.clone().as_deref()),
            Some(Err(problem)) => look::vacant(ui, &problem),
            None => look::vacant(ui, "Reading…"),
        }
    }

    fn controls(&mut self, ui: &mut Ui, survey: &Survey) {
        let frames = &survey.frames;
        if look::icon_button(ui, Icon::Back, TEXT, "Frame before").clicked() {
            self.time = frames[..frames.partition_point(|it| *it < self.time)].last().copied().unwrap_or(self.time);
        }
        let (icon, name) = if self.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
        if look::icon_button(ui, icon, AMBER, name).clicked() {
            self.toggle();
        }
        if look::icon_button(ui, Icon::Forward, TEXT, "Frame after").clicked() {
            self.time = frames.get(frames.partition_point(|it| *it <= self.time)).copied().unwrap_or(self.time);
        }
        let mut time = self.time;
        if ui
            .add_sized([76.0, 20.0], DragValue::new(&mut time).speed(0.01).fixed_decimals(3).suffix(" s"))
            .accessible_name("Seconds")
            .changed()
            && time.is_finite()
        {
            self.time = time;
        }
        ui.add(DragValue::new(&mut self.speed).speed(0.02).range(-8.0..=8.0).max_decimals(2).suffix(" ×"))
            .accessible_name("Speed");
        ui.toggle_value(&mut self.is_looping, "Loop");
        self.hides_trails ^= ui.selectable_label(!self.hides_trails, "Trails").clicked();
    }

    fn choose(&mut self, ui: &mut Ui, desk: &mut Desk) {
        let state = desk.state.clone();
        ui.horizontal(|ui| {
            let field =
                ui.add(TextEdit::singleline(&mut self.typed).hint_text("Path of a recording").desired_width(360.0));
            let is_entered =
                field.accessible_name("Path of a recording").lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
            if (ui.button("Open recording").clicked() || is_entered) && !self.typed.trim().is_empty() {
                desk.requests.recording = Some(state.project().root().join(self.typed.trim()));
            }
            ui.weak("or drop one on the window");
        });
        let found =
            self.nearby.get(&desk.work, "Looking for recordings", state.epoch, move |_| nearby(state.project()));
        ui.horizontal_wrapped(|ui| {
            for path in found.iter().flat_map(|(paths, _)| paths.iter()) {
                if ui.link(name_of(path)).clicked() {
                    desk.requests.recording = Some(path.clone());
                }
            }
        });
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}
