//! Drawing the two sides of a conflict over a picture, each on a stage of its own.

use butai_render::{Bounds, Renderer, Settings, Stage, View};
use butai_runtime::Assets;
use butai_scene::{Color, NodeId, Scene};

use crate::look::SIDES;

/// How much a ghost hides of what is behind it, and how much of its own colour the side's replaces.
const OPACITY: f32 = 0.7;
const TINT: f32 = 0.4;

/// One side's version of a node.
pub(crate) struct Ghost {
    pub node: NodeId,
    pub scene: Scene,
}

/// Ours and theirs. A side that has deleted the node has none.
pub(crate) type Ghosts = [Option<Ghost>; 2];

#[derive(Default)]
pub(super) struct GhostStages([Option<(NodeId, Stage)>; 2]);

impl GhostStages {
    pub fn new(renderer: &Renderer, assets: &Assets, ghosts: &Ghosts) -> Self {
        Self([0, 1].map(|side| {
            let (ghost, mut stage) = (ghosts[side].as_ref()?, Stage::new(renderer, Some(assets)));
            stage.set_scene(&ghost.scene);
            stage.set_marks([(ghost.node, Color::from_srgb(SIDES[side].1.to_normalized_gamma_f32()))]);
            stage.wait();
            Some((ghost.node, stage))
        }))
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.0.iter().flatten().map(|(node, _)| *node)
    }

    pub fn bounds(&self) -> [Option<Bounds>; 2] {
        self.0.each_ref().map(|side| side.as_ref().and_then(|(node, stage)| stage.bounds(Some(*node))))
    }

    /// `pixels` are the picture's, in RGBA.
    pub fn draw_over(&mut self, pixels: &mut [u8], view: &View, size: [u32; 2]) {
        let mut settings = Settings::default();
        (settings.background, settings.shadows, settings.bloom) = (Some(Color::from_srgb([0.0; 4])), false, false);
        for (side, (_, tint)) in self.0.iter_mut().zip(SIDES) {
            let Some(ghost) = side.as_mut().and_then(|(_, stage)| stage.capture(view, size, &settings).ok()) else {
                continue;
            };
            for (below, above) in
                pixels.chunks_exact_mut(4).zip(ghost.pixels().chunks_exact(4)).filter(|(_, it)| it[3] > 0)
            {
                let cover = f32::from(above[3]) / 255.0 * OPACITY;
                for channel in 0..3 {
                    let own = f32::from(above[channel]) * (1.0 - TINT) + f32::from(tint[channel]) * TINT;
                    below[channel] = (f32::from(below[channel]) * (1.0 - cover) + own * cover) as u8;
                }
            }
        }
    }
}
