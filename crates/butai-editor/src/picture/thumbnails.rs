//! Small pictures of the assets that are in sight.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};

use butai_formats::Texture;
use butai_project::{Asset, AssetType};
use butai_runtime::{Assets, Source};
use butai_scene::AssetId;
use eframe::egui::{Color32, ColorImage, TextureHandle, TextureOptions};
use foldhash::HashMap;

use crate::session::Snapshot;
use crate::work::{self, Job, Work, lock};

const SIDE: u32 = 160;
const MOST_KEPT: usize = 1_000;
/// A picture of a larger scene or prefab would load much of the project.
const LARGEST_DRAWN: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
struct Wish {
    guid: AssetId,
    stamp: u64,
    is_image: bool,
}

struct Kept {
    stamp: u64,
    texture: Option<TextureHandle>,
    /// The frame in which it was last in sight.
    seen: u64,
}

#[derive(Default)]
struct Queue {
    /// The last is drawn first.
    wishes: Vec<Wish>,
    current: Option<Wish>,
    is_served: bool,
}

pub(crate) struct Thumbnails {
    work: Work,
    kept: HashMap<AssetId, Kept>,
    wishes: Vec<Wish>,
    queue: Arc<Mutex<Queue>>,
    finished: (Sender<Finished>, Receiver<Finished>),
    frame: u64,
}

type Finished = (Wish, Option<ColorImage>);

impl Thumbnails {
    pub fn new(work: &Work) -> Self {
        let (work, finished) = (work.clone(), mpsc::channel());
        Self { work, kept: HashMap::default(), wishes: Vec::new(), queue: Arc::default(), finished, frame: 0 }
    }

    /// The asset's picture as far as there is one. A new one is drawn if it is still asked for when its turn comes.
    pub fn get(&mut self, state: &Snapshot, asset: Asset<'_>) -> Option<&TextureHandle> {
        let (guid, is_image) = (asset.guid()?, asset.asset_type() == AssetType::Texture);
        let stamp = match asset.asset_type() {
            AssetType::Texture => state.source.catalog().get(guid)?.stamp(),
            AssetType::Scene | AssetType::Prefab if asset.size() > LARGEST_DRAWN => return None,
            // These show other assets too, so any change may count.
            AssetType::Scene | AssetType::Prefab | AssetType::Model | AssetType::Material | AssetType::Effect => {
                state.epoch
            }
            _ => return None,
        };
        if self.kept.get(&guid).is_none_or(|it| it.stamp != stamp) {
            self.wishes.push(Wish { guid, stamp, is_image });
        }
        let kept = self.kept.get_mut(&guid)?;
        kept.seen = self.frame;
        kept.texture.as_ref()
    }

    pub fn end_frame(&mut self, assets: &Assets) {
        let mut queue = lock(&self.queue);
        for (wish, image) in self.finished.1.try_iter() {
            let texture = image.map(|it| self.work.ctx.load_texture("thumbnail", it, TextureOptions::LINEAR));
            self.kept.insert(wish.guid, Kept { stamp: wish.stamp, texture, seen: self.frame });
            self.wishes.retain(|it| *it != wish);
            self.work.ctx.request_repaint();
        }
        if self.kept.len() > MOST_KEPT {
            self.kept.retain(|_, it| it.seen == self.frame);
        }
        self.frame += 1;
        queue.wishes = self.wishes.drain(..).rev().filter(|it| Some(*it) != queue.current).collect();
        if !queue.wishes.is_empty() && !std::mem::replace(&mut queue.is_served, true) {
            let (job, queue, finished) =
                (self.work.begin("Drawing thumbnails"), self.queue.clone(), self.finished.0.clone());
            let (assets, ctx) = (assets.clone(), self.work.ctx.clone());
            work::spawn(move || serve(&job, &queue, &finished, |wish| draw(wish, &assets), || ctx.request_repaint()));
        }
    }
}

fn serve(
    job: &Job,
    queue: &Mutex<Queue>,
    finished: &Sender<Finished>,
    draw: impl Fn(Wish) -> Option<ColorImage>,
    wake: impl Fn(),
) {
    let mut done = None;
    for count in 0.. {
        let mut queue = lock(queue);
        // Sent under the lock, so that the window sees a wish either as current or as finished.
        if let Some(it) = done.take() {
            let _ = finished.send(it);
        }
        queue.current = queue.wishes.pop();
        queue.is_served = queue.current.is_some();
        job.report(count as f32 / (count + queue.wishes.len() + 1) as f32);
        let Some(wish) = queue.current else { return };
        drop(queue);
        wake();
        done = Some((wish, std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| draw(wish))).ok().flatten()));
    }
}

fn draw(wish: Wish, assets: &Assets) -> Option<ColorImage> {
    if wish.is_image {
        return Some(resized(&*assets.load::<Texture>(wish.guid).wait().ok()?));
    }
    let picture = super::renderer().ok()?.thumbnail(assets, wish.guid, SIDE).ok()?;
    let is_blank = picture.pixels().chunks(4).all(|pixel| pixel[3] == 0);
    (!is_blank).then(|| ColorImage::from_rgba_unmultiplied(picture.size().map(|it| it as usize), picture.pixels()))
}

/// Nine samples for each pixel smooth a large image, and leave small pixel art sharp.
fn resized(texture: &Texture) -> ColorImage {
    let (width, height) = (texture.width() as usize, texture.height() as usize);
    let size = [width, height].map(|side| (side * SIDE as usize / width.max(height)).max(1));
    let pixel = |at: usize| {
        let mut sum = [0u32; 4];
        for sample in 0..9 {
            let x = (at % size[0] * 3 + sample % 3) * width / (size[0] * 3);
            let y = (at / size[0] * 3 + sample / 3) * height / (size[1] * 3);
            let bytes = &texture.pixels()[(y * width + x) * 4..];
            let color = Color32::from_rgba_unmultiplied(bytes[0], bytes[1], bytes[2], bytes[3]).to_array();
            sum = std::array::from_fn(|part| sum[part] + u32::from(color[part]));
        }
        let [r, g, b, a] = sum.map(|it| (it / 9) as u8);
        Color32::from_rgba_premultiplied(r, g, b, a)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(pixel).collect())
}
