//! The rectangles that a sliced or tiled sprite is drawn as.

/// Past this many along a side, a tiled sprite's repeats are stretched.
const MOST_REPEATS: f32 = 256.0;

/// One stretch along a side of a sprite, in its pixels.
#[derive(Clone, Copy)]
pub(crate) struct Slice {
    /// Where it starts and how long it is, as it is drawn.
    pub drawn: [f32; 2],
    /// The same in the sprite's picture.
    pub source: [f32; 2],
}

/// Fills a side that is `wanted` pixels long with a picture of `own` pixels, whose borders keep their size.
pub(crate) fn slices(own: f32, [low, high]: [f32; 2], wanted: f32, is_tiled: bool) -> Vec<Slice> {
    let squeeze = (wanted / (low + high)).min(1.0);
    let (start, end, middle) = (low * squeeze, wanted - high * squeeze, own - low - high);
    let mut all = vec![Slice { drawn: [0.0, start], source: [0.0, low] }];
    if is_tiled && middle > 0.0 {
        let step = middle.max((end - start) / MOST_REPEATS);
        let places = (0..MOST_REPEATS as u16).map(|at| start + f32::from(at) * step).take_while(|&at| at < end);
        all.extend(places.map(|at| {
            let length = step.min(end - at);
            Slice { drawn: [at, length], source: [low, middle * length / step] }
        }));
    } else {
        all.push(Slice { drawn: [start, end - start], source: [low, middle.max(0.01)] });
    }
    all.push(Slice { drawn: [end, wanted - end], source: [own - high, high] });
    all.retain(|slice| slice.drawn[1] > 0.0);
    all
}
