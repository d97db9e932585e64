//! Assets that are dropped into the picture: a prefab or model lands on what is under the pointer, and a material
//! colours it.

use butai_project::AssetType;
use butai_review::draft::{Action, Slot};
use butai_scene::{AssetId, NodeId, PropertyPath};
use eframe::egui::{Pos2, Response, Ui};
use glam::Vec3;

use super::{Lens, Viewport, ground, tidy};
use crate::picture::{Question, Surfaces};
use crate::ui_state::{Dragged, UiState};

/// A drop that waits for the picture to say what is there.
pub(super) enum Dropped {
    Thing(AssetId, Pos2),
    Material(String),
}

impl Viewport {
    pub(super) fn accept_drop(&mut self, ui: &Ui, ui_state: &mut UiState, response: &Response, lens: &Lens) {
        let dragged = response.dnd_release_payload::<Dragged>();
        let (Some(Dragged::Asset { guid: Some(guid), path }), Some(at)) = (dragged.as_deref(), ui.pointer_latest_pos())
        else {
            return;
        };
        let sort = ui_state.snapshot.project().asset(*guid).map(|it| it.asset_type());
        if !matches!(sort, Some(AssetType::Material | AssetType::Model | AssetType::Prefab)) {
            // This says why not.
            ui_state.edit("Add to scene", Action::Instantiate(*guid, Slot::default(), None));
            return;
        } else if sort == Some(AssetType::Material) {
            self.dropped = Some(Dropped::Material(path.clone()));
            return self.render_handle.ask(Question::Pick(lens.share(at)));
        }
        self.dropped = Some(Dropped::Thing(*guid, at));
        self.render_handle.ask(Question::Surfaces(Vec::new(), Some(*guid)));
    }

    /// In a flat view it lands on the plane of the scene, and is not lifted.
    pub(super) fn land(&self, ui: &Ui, ui_state: &mut UiState, (guid, at): (AssetId, Pos2), surfaces: &Surfaces) {
        let (Some(lens), Some(target)) = (self.lens, self.target(ui_state)) else { return };
        let is_flat =
            lens.ray(lens.rect.center()).1.y.abs() < 0.05 && self.orbit(ui_state).is_some_and(|it| it.orthographic);
        let point = surfaces.at(lens.share(at)).filter(|_| !is_flat).or_else(|| ground(&lens, at, target));
        let lift = if is_flat { 0.0 } else { -surfaces.bottom.unwrap_or(0.0) };
        let point = point.map(|it| tidy(it, ui, &ui_state.layout) + Vec3::Y * (lift * 1e3).round() / 1e3);
        ui_state.edit("Add to scene", Action::Instantiate(guid, Slot::default(), point.map(Into::into)));
    }
}

pub(super) fn assign_material(ui_state: &mut UiState, node: Option<NodeId>, material: String) {
    let Some((file, node)) = ui_state.file().zip(node) else { return };
    let components =
        file.content.scene().get(node).and_then(|it| it.node()).map(|it| it.components()).unwrap_or_default();
    let slot = components
        .iter()
        .find_map(|it| Some((it.id(), PropertyPath::locate("m_Materials[0]", it.properties().fields())?.0)));
    if let Some((renderer, path)) = slot {
        ui_state.edit("Set material", Action::Set(renderer, path, material, Default::default()));
    }
}
