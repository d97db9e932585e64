//! Why a picture shows nothing.

use super::Stage;
use crate::read::Part;
use crate::view::Screens;
use crate::{Picture, Settings, View};

impl Stage {
    /// If `picture`, which was captured with this view and these settings, shows nothing, the reason in words.
    pub fn why_blank(&mut self, picture: &Picture, view: &View, settings: &Settings) -> Option<&'static str> {
        if self.gather(view, None).items().next().is_some() {
            let pixels = picture.pixels().as_chunks::<4>().0;
            let is_near = |a: &[u8; 4], b: &[u8; 4]| a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 2);
            if pixels.iter().all(|pixel| is_near(pixel, &pixels[0])) {
                return Some("all that is in sight has one colour, or is transparent");
            }
            // A sky is not of one colour, but has no edge along a row.
            let mut rows = pixels.chunks(picture.size()[0] as usize);
            rows.all(|row| row.windows(2).all(|pair| is_near(&pair[0], &pair[1]))).then_some(())?;
            let mut blind = *view;
            (blind.layers, blind.screens) = (0, Screens::Hidden);
            let empty = self.capture(&blind, picture.size(), settings).ok()?;
            let is_same = pixels.iter().zip(empty.pixels().as_chunks().0).all(|(a, b)| is_near(a, b));
            return is_same.then_some("all that is in sight is transparent, too small, or seen from behind");
        }
        let is_drawn = |part: &Part| !matches!(part, Part::Light(..) | Part::Camera(_));
        let has_hidden = self.nodes.iter().any(|node| !node.is_shown && node.parts.iter().any(is_drawn));
        Some(match () {
            () if !self.content(None).is_empty() => {
                "all that it shows is out of sight, or on layers that the camera does not see"
            }
            () if !self.problems().is_empty() => "nothing in it can be drawn, for the reasons in the warnings",
            () if has_hidden || self.interface.as_ref().is_some_and(|interface| interface.has_hidden) => {
                "all that it could show is switched off, transparent or on no canvas"
            }
            () => "it has no mesh, sprite, tile, particle, line, image or text that is switched on and has a size",
        })
    }
}
