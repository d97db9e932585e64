//! Playing a recording over its scene, or two over each other. Nothing of it reaches the scene's file.

mod figures;
mod lanes;
mod playback;
mod plots;
mod survey;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use butai_project::{AssetType, Project};
use butai_replay::Recording;
use butai_scene::Patch;
use eframe::egui::{Align, DragValue, Key, Label, Layout, RichText, TextEdit, Ui};
use glam::Mat4;
use playback::{Cue, Moment};
use survey::{Survey, Track, name_of};

use crate::layout::Tab;
use crate::look::{self, AMBER, Icon, TEXT};
use crate::picture::{Eye, Replayed};
use crate::session::{Content, FileId};
use crate::ui_state::UiState;
use crate::work::Query;

type Surveyed = Result<Arc<Survey>, String>;

#[derive(Default)]
pub(crate) struct Timeline {
    /// None, one or two.
    paths: Vec<PathBuf>,
    /// Counts the times that one was opened.
    opened: u64,
    typed: String,
    nearby: Query<u64, Vec<PathBuf>>,
    /// Whether its scene is still being looked for.
    is_seeking: bool,
    scene: Query<u64, Option<String>>,
    surveys: Query<(u64, Option<FileId>), Surveyed>,
    /// By the ticket of the last cue, and the version of the file.
    moments: Query<(u64, u64), (Arc<Survey>, Result<Arc<Moment>, String>)>,
    survey: Option<Surveyed>,
    moment: Option<Arc<Moment>>,
    /// Where the playhead is drawn.
    time: f64,
    /// The ticket of the last cue, and that of the last which a person gave.
    cued: u64,
    steered: u64,
    speed: f64,
    is_playing: bool,
    is_looping: bool,
    hides_trails: bool,
    shows_resting: bool,
    /// The times that are in sight.
    view: [f64; 2],
    /// Positions among the survey's tracks: the one in the Inspector, and the one that is looked through.
    chosen: Option<usize>,
    head: Option<usize>,
    /// By the survey's address, the track and the view.
    curves: Query<(usize, usize, [u64; 2]), (usize, usize, plots::Curves)>,
}

/// The recordings among the assets and in the project's own folder.
fn nearby(project: &Project) -> Vec<PathBuf> {
    let loose = std::fs::read_dir(project.root()).into_iter().flatten().flatten().map(|it| it.path());
    let assets = project.files().filter(|it| it.name().ends_with(".replay")).map(|it| project.root().join(it.path()));
    let found = loose.filter(|it| it.extension().is_some_and(|it| it == "replay")).chain(assets);
    found.collect::<std::collections::BTreeSet<_>>().into_iter().take(40).collect()
}

/// The path of the scene that a recording names, or else of one with its objects. Of equally likely ones, the `preferred`.
fn scene_for(path: &Path, project: &Project, preferred: Option<&str>) -> Option<String> {
    let mut recording = Recording::open(path).ok()?;
    if let Some(name) = recording.labels().ok()?.scene {
        let scenes = || project.assets().filter(|it| it.asset_type() == AssetType::Scene);
        let named =
            project.find(&name).ok().or_else(|| scenes().find(|it| it.name().strip_suffix(".unity") == Some(&name)));
        if let Some(scene) = named {
            return Some(scene.path());
        }
    }
    let first = recording.state_at(recording.start()).ok()?;
    let scenes = project.scenes_with(first.ids().iter().map(|&id| id.into()));
    scenes.into_iter().map(|it| it.path()).min_by_key(|it| Some(it.as_str()) != preferred)
}

fn explained(error: &butai_replay::Error) -> String {
    format!("{error}; {}", error.hint())
}

impl Timeline {
    pub fn is_open(&self) -> bool {
        !self.paths.is_empty()
    }

    fn survey(&self) -> Option<&Arc<Survey>> {
        self.survey.as_ref()?.as_ref().ok()
    }

    pub fn toggle(&mut self) {
        self.is_playing = !self.is_playing && matches!(self.survey, Some(Ok(_)));
        if self.is_playing {
            self.steer(Cue::Rewind(self.speed));
        }
    }

    fn cue(&mut self, cue: Cue) {
        if let Some(Ok(survey)) = &self.survey {
            self.cued += 1;
            survey.playback.cue(self.cued, cue);
        }
    }

    /// Gives a cue after which earlier moments say nothing of the clock.
    fn steer(&mut self, cue: Cue) {
        self.cue(cue);
        self.steered = self.cued;
    }

    /// The playhead goes there at once, and the picture follows.
    fn seek(&mut self, time: f64) {
        if let Some(Ok(survey)) = &self.survey {
            self.time = time.max(survey.span[0]).min(survey.span[1]);
            self.steer(Cue::Seek(self.time));
        }
    }

    /// Runs whether or not the panel is in sight, since the viewport shows the recording too.
    pub fn update(&mut self, ui: &Ui, ui_state: &mut UiState) {
        if !ui_state.requests.recordings.is_empty() {
            *self = Self {
                paths: ui_state.requests.recordings.drain(..).take(2).collect(),
                opened: self.opened + 1,
                is_seeking: true,
                speed: 1.0,
                time: f64::NEG_INFINITY,
                ..Self::default()
            };
            ui_state.layout.show(Tab::Timeline);
        }
        let (Some(path), state, file) = (self.paths.first().cloned(), ui_state.snapshot.clone(), ui_state.file())
        else {
            return;
        };
        if self.is_seeking {
            let found = self.scene.get(&ui_state.work, "Looking for the recording's scene", self.opened, move |_| {
                scene_for(&path, state.project(), file.as_ref().map(|it| it.path.as_str()))
            });
            if let Some((scene, _)) = found {
                scene.iter().for_each(|scene| ui_state.open(scene, None));
                (self.is_seeking, ui_state.requests.frame) = (false, scene.is_none());
                ui.request_repaint();
            }
            return;
        }
        if self.survey.is_none() && !ui_state.is_settled() {
            return;
        }
        let (version, content) = file.map_or_else(|| (0, Content::nothing()), |it| (it.version, it.content.clone()));
        let (over, paths) = (content.clone(), self.paths.clone());
        let surveyed =
            self.surveys.get(&ui_state.work, "Reading the recording", (self.opened, ui_state.active), move |job| {
                Survey::read(&paths, state.project(), over.scene(), job).map(Arc::new).map_err(|it| explained(&it))
            });
        let former = std::mem::replace(&mut self.survey, surveyed.map(|(it, _)| (*it).clone()));
        let Some(Ok(survey)) = self.survey.clone() else { return };
        if !matches!(&former, Some(Ok(former)) if Arc::ptr_eq(former, &survey)) {
            let worst = survey.spans.iter().find_map(|it| Some(it.tracks?[0]));
            let chosen = worst.or((ui_state.active.is_none() && survey.lanes > 0).then_some(0));
            (self.moment, self.chosen, self.head) = (None, chosen, None);
            self.look_at(if former.is_some() { self.view } else { survey.span });
            self.seek(self.time);
        }
        if self.is_playing {
            let seconds = f64::from(ui.input(|it| it.stable_dt).min(0.25));
            self.cue(Cue::Play { seconds, speed: self.speed, is_looping: self.is_looping });
        }
        self.follow(ui_state, survey, content, version);
    }

    /// Has the cues carried out, and takes in the newest moment. Its arrival asks for the next frame.
    fn follow(&mut self, ui_state: &mut UiState, survey: Arc<Survey>, content: Content, version: u64) {
        let (own, last) = (survey.clone(), self.moment.clone());
        let found = self.moments.get(&ui_state.work, "Playing", (self.cued, version), move |_| {
            let moment = Moment::next(&own, content.scene(), version, last.as_deref());
            (own, moment.map(Arc::new).map_err(|it| explained(&it)))
        });
        match found.as_ref().map(|(it, _)| &**it).filter(|it| Arc::ptr_eq(&it.0, &survey)).map(|it| &it.1) {
            Some(Ok(moment)) => {
                if moment.done >= self.steered {
                    self.time = moment.state.time();
                    if self.is_playing && !(self.view[0]..=self.view[1]).contains(&self.time) {
                        let width = self.view[1] - self.view[0];
                        let from = if self.speed < 0.0 { self.time - width } else { self.time };
                        self.look_at([from, from + width]);
                    }
                    // Only a moment that has been played can tell.
                    self.is_playing &= !(moment.has_ended && moment.done > self.steered);
                }
                self.moment = Some(moment.clone());
            }
            Some(Err(problem)) => {
                (self.moment, self.is_playing) = (None, false);
                ui_state.status.clone_from(problem);
            }
            None => {}
        }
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

    /// Those that have a pose now.
    fn tracks(&self) -> impl Iterator<Item = (usize, &Track, Mat4)> {
        let tracks = self.survey().into_iter().flat_map(|it| &it.tracks);
        let posed = tracks.zip(self.moment.iter().flat_map(|it| &it.worlds)).enumerate();
        posed.filter_map(|(at, (track, world))| Some((at, track, (*world)?)))
    }

    pub fn eye(&self) -> Option<Eye> {
        let (_, track, world) = self.tracks().find(|(at, ..)| Some(*at) == self.head)?;
        Some(Eye::Head(track.id.into(), world))
    }

    /// Stops looking through a head, and says whether it was.
    pub fn leave_head(&mut self) -> bool {
        self.head.take().is_some()
    }

    /// Whether the recording is open, but not yet read.
    pub fn is_loading(&self) -> bool {
        self.is_open() && self.survey.is_none()
    }

    pub fn ui(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        if !self.is_open() {
            return self.choose(ui, ui_state);
        }
        let (survey, cued) = (self.survey.clone(), self.cued);
        ui.horizontal(|ui| {
            if let Some(Ok(survey)) = &survey {
                self.controls(ui);
                self.view_controls(ui, survey);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if look::icon_button(ui, Icon::Close, TEXT, "Close the recording").clicked() {
                    *self = Self { opened: self.opened, ..Self::default() };
                }
                if let Some(Ok(survey)) = &survey {
                    if !survey.warnings.is_empty() {
                        look::icon_button(ui, Icon::Warning, AMBER, &survey.warnings.join("\n"));
                    }
                    let counts = [look::count(survey.objects, "object"), look::count(survey.frames, "frame")];
                    let about = Vec::from_iter(survey.about.iter().cloned().chain(counts)).join(", ");
                    ui.add(Label::new(RichText::new(about).weak()).truncate());
                }
            });
        });
        match survey {
            Some(Ok(survey)) => self.lanes(ui, ui_state, &survey, self.moment.clone().as_deref()),
            Some(Err(problem)) => look::vacant(ui, &problem),
            None => look::vacant(ui, "Reading…"),
        }
        if self.cued != cued {
            ui.request_repaint();
        }
    }

    fn controls(&mut self, ui: &mut Ui) {
        if look::icon_button(ui, Icon::Back, TEXT, "Frame before").clicked() {
            self.steer(Cue::Step(-1));
        }
        let (icon, name) = if self.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
        if look::icon_button(ui, icon, AMBER, name).clicked() {
            self.toggle();
        }
        if look::icon_button(ui, Icon::Forward, TEXT, "Frame after").clicked() {
            self.steer(Cue::Step(1));
        }
        let mut time = self.time;
        if ui
            .add_sized([76.0, 20.0], DragValue::new(&mut time).speed(0.01).fixed_decimals(3).suffix(" s"))
            .accessible_name("Seconds")
            .changed()
            && time.is_finite()
        {
            self.seek(time);
        }
        ui.add(DragValue::new(&mut self.speed).speed(0.02).range(-8.0..=8.0).max_decimals(2).suffix(" ×"))
            .accessible_name("Speed");
        ui.toggle_value(&mut self.is_looping, "Loop");
        self.hides_trails ^= ui.selectable_label(!self.hides_trails, "Trails").clicked();
    }

    fn choose(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let state = ui_state.snapshot.clone();
        ui.horizontal(|ui| {
            let field =
                ui.add(TextEdit::singleline(&mut self.typed).hint_text("Path of a recording").desired_width(360.0));
            let is_entered =
                field.accessible_name("Path of a recording").lost_focus() && ui.input(|it| it.key_pressed(Key::Enter));
            if (ui.button("Open recording").clicked() || is_entered) && !self.typed.trim().is_empty() {
                ui_state.requests.recordings = vec![ui_state.base_folder().join(self.typed.trim())];
            }
            ui.weak("or drop one or two on the window");
        });
        let found =
            self.nearby.get(&ui_state.work, "Looking for recordings", state.epoch, move |_| nearby(state.project()));
        ui.horizontal_wrapped(|ui| {
            for path in found.iter().flat_map(|(paths, _)| paths.iter()) {
                if ui.link(name_of(path)).clicked() {
                    ui_state.requests.recordings = vec![path.clone()];
                }
            }
        });
    }
}
