//! A manager's update, beside a loop that does the same sums over a vector. A test of the runtime shows that it
//! allocates nothing.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use butai_runtime::{Assets, Data, Flow, Kind, Manager, Parameters, Span, Step};
use butai_testkit::MemorySource;

use crate::measure::compare;
use crate::report::Target::AtMost;
use crate::report::{Row, Unit};

const INSTANCES: u32 = 100_000;
const FRAMES: u32 = 60;
const DT: f64 = 1.0 / 60.0;

/// Counts the distance that each instance has gone.
struct Walking;

impl Kind for Walking {
    type Data = String;
    type Parameters = ();
    type State = f32;

    fn start(&mut self, _: &Data<String>, _: &Parameters) -> butai_runtime::Result<f32> {
        Ok(0.0)
    }

    fn advance(&mut self, distance: &mut f32, _: &Parameters, step: Step) -> Flow {
        *distance += step.delta as f32;
        Flow::Running
    }
}

struct Plain {
    time: f64,
    speed: f64,
    duration: f64,
    distance: f32,
}

pub fn update() -> Result<Row> {
    let assets = Assets::new(MemorySource::with([("walker", "")]).open())?;
    let _data = assets.load::<String>("walker").wait()?;
    let (mut manager, mut plain) = (Manager::new(&assets, Walking), Vec::new());
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..INSTANCES {
        let (speed, duration) = (0.5 + random.f32(), 1.0 + 4.0 * random.f64());
        let instance = manager.emit("walker")?;
        let parameters = manager.parameters_mut(instance)?;
        (parameters.speed, parameters.looping, parameters.duration) = (speed, true, Some(Span::Seconds(duration)));
        plain.push(Plain { time: 0.0, speed: speed.into(), duration, distance: 0.0 });
    }
    let ours = || {
        let seconds = time(|| manager.update(DT));
        ensure!(manager.len() == INSTANCES as usize, "instances were lost");
        Ok(seconds)
    };
    let peer = || {
        Ok(time(|| {
            for it in black_box(&mut plain) {
                let delta = DT * it.speed;
                it.time += delta;
                if it.time >= it.duration {
                    it.time -= it.duration;
                } else {
                    it.distance += delta as f32;
                }
            }
        }))
    };
    Ok(Row::new(compare(ours, peer)?, Unit::Nanoseconds, "a loop over a `Vec`", AtMost(3.0)).about("for each"))
}

fn time(mut frame: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..FRAMES).for_each(|_| frame());
    start.elapsed().as_secs_f64() / f64::from(FRAMES * INSTANCES)
}
