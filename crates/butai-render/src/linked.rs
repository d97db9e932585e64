//! Drawing what the live link mirrors, and sending the pictures back.

use butai_link::{Frame, Link, Mirror, SettingValue, ViewRequest};
use butai_runtime::Assets;

use crate::{Renderer, Settings, Stage, View};

/// A [`Stage`] that follows a link's mirror.
pub struct LinkedStage {
    stage: Stage,
    shown: Option<Mirror>,
}

impl LinkedStage {
    /// The switches that this renderer heeds besides FXAA and exposure, for `butai_link::Options::settings`.
    pub fn declared_settings() -> Vec<butai_link::Setting> {
        let switch = |(name, label, default)| butai_link::Setting::bool(name, default).with_label(label);
        let defaults = Settings::default();
        [("shadows", "Shadows", defaults.shadows), ("bloom", "Bloom", defaults.bloom)].map(switch).into()
    }

    /// An empty stage. `assets` are needed only for materials that the game assigns.
    pub fn new(renderer: &Renderer, assets: Option<&Assets>) -> Self {
        Self { stage: Stage::new(renderer, assets), shown: None }
    }

    /// The stage, for drawing it elsewhere too.
    pub fn stage_mut(&mut self) -> &mut Stage {
        &mut self.stage
    }

    /// Shows this mirror. Only what differs from the last is uploaded, and any number may be skipped.
    pub fn update(&mut self, mirror: &Mirror) {
        let changes = self.shown.replace(mirror.clone()).map(|shown| mirror.changes_since(&shown));
        let (meshes, mut materials) = match &changes {
            Some(changes) => (changes.meshes.clone(), changes.materials.clone()),
            None => (mirror.meshes(), mirror.materials()),
        };
        if let Some(textures) = changes.as_ref().map(|it| &it.textures).filter(|it| !it.is_empty()) {
            let maps = |it| mirror.material(it).into_iter().flat_map(|it| it.maps.values());
            let is_touched = |it: &_| maps(*it).any(|map| textures.binary_search(&map.texture).is_ok());
            materials.extend(mirror.materials().into_iter().filter(is_touched));
        }
        meshes.into_iter().for_each(|it| self.stage.set_mesh(it, mirror.mesh(it).cloned()));
        materials.into_iter().for_each(|it| self.stage.set_material(it, mirror.decoded_material(it)));
        match changes {
            Some(changes) => self.stage.apply(mirror.scene(), &changes.patch),
            None => self.stage.set_scene(mirror.scene()),
        }
    }

    /// The settings that the artist has chosen.
    pub fn settings(&self) -> Settings {
        let mut settings =
            Settings { background: self.shown.as_ref().and_then(Mirror::ambient), ..Settings::default() };
        for setting in self.shown.iter().flat_map(Mirror::settings) {
            match setting {
                ("fxaa", &SettingValue::Bool(it)) => settings.fxaa = it,
                ("shadows", &SettingValue::Bool(it)) => settings.shadows = it,
                ("bloom", &SettingValue::Bool(it)) => settings.bloom = it,
                ("exposure", &SettingValue::Float(it)) => settings.exposure = it,
                _ => {}
            }
        }
        settings
    }

    /// Draws the link's mirror for a viewport and sends the picture, or else the reason. It waits for the GPU.
    pub fn answer(&mut self, link: &Link, request: &ViewRequest) {
        self.update(link.mirror());
        self.stage.wait();
        let (size, settings) = (request.size(), self.settings());
        let view = View::from_matrices(request.view_matrix(), request.projection_matrix());
        let drawn = match request.wants_depth() {
            true => self.stage.capture_depth(&view, size, &settings).map(|(picture, depth)| (picture, Some(depth))),
            false => self.stage.capture(&view, size, &settings).map(|picture| (picture, None)),
        };
        let sent = drawn.map_err(|it| it.to_string()).and_then(|(picture, depth)| {
            let mut frame = Frame::new(picture.pixels());
            frame.depth = depth.as_deref();
            link.answer(request, frame).map_err(|it| it.to_string())
        });
        if let Err(problem) = sent {
            link.decline(request, &problem);
        }
    }
}

impl std::fmt::Debug for LinkedStage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LinkedStage").field("stage", &self.stage).finish_non_exhaustive()
    }
}
