//! Comparing recordings from two machines, where the right answer was planted.

use butai_replay::{Aligned, Alignment, Frame, Id, PairedBy, Pose, Precision, Recording, Settings, import_json};
use butai_testkit::motion;
use fastrand::Rng;

use crate::game::{bytes_of, every_frame, frames, open, record};

pub fn real(name: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    import_json(motion::json(name)?.as_bytes(), &mut bytes, Settings::default()).unwrap();
    Some(bytes)
}

fn aligned(first: &mut Recording, second: &mut Recording) -> Aligned {
    first.align(second, &Alignment::default()).unwrap().expect("they share motion")
}

/// What another machine would have recorded.
#[derive(Debug)]
struct Client {
    offset: f64,
    drift: f64,
    /// Every so many frames are kept. Without it, poses are blended at `rate`.
    every: Option<usize>,
    rate: f64,
    start: f64,
    grid: f32,
    precision: Precision,
    other_ids: bool,
}

impl Client {
    fn new(rng: &mut Rng, rate: f64) -> Self {
        Self {
            offset: [0.08, -0.31, 7.5, 86_400.0][rng.usize(..4)] + rng.f64() * 0.05,
            drift: [0.0, 3e-4, -1e-3][rng.usize(..3)],
            every: rng.bool().then(|| rng.usize(2..=3)),
            rate: rate * (0.3 + rng.f64() * 0.5),
            start: rng.f64() * 4.0,
            grid: [1e-4, 1e-3, 5e-3][rng.usize(..3)],
            precision: [Precision::Exact, Precision::Fine, Precision::Coarse][rng.usize(..3)],
            other_ids: rng.bool(),
        }
    }

    fn id(&self, id: Id) -> Id {
        if self.other_ids { (id.object ^ 1).into() } else { id }
    }

    fn record(&self, host: &mut Recording, own: &[Frame], glitch: Option<(Id, f64)>) -> Recording {
        let mut times: Vec<f64> = match self.every {
            Some(every) => own.iter().step_by(every).map(|it| it.time).collect(),
            None => (0..).map(|nth| f64::from(nth) / self.rate).take_while(|it| *it <= host.end()).collect(),
        };
        times.retain(|it| *it >= self.start);
        open(bytes_of(every_frame(self.precision), |recorder| {
            for time in times {
                let state = host.state_at(time).unwrap();
                let pose = |(id, pose): (&Id, &Pose)| {
                    let mut position = pose.position.map(|it| (it / self.grid).round() * self.grid);
                    if glitch.is_some_and(|it| it.0 == *id && (it.1..it.1 + 0.2).contains(&time)) {
                        position[1] += 0.3;
                    }
                    Pose { position, rotation: pose.rotation.map(|it| (it * 1e3).round() / 1e3), ..*pose }
                };
                let ids: Vec<_> = state.ids().iter().map(|id| self.id(*id)).collect();
                let poses: Vec<_> = state.ids().iter().zip(state.poses()).map(pose).collect();
                recorder.frame(time + self.offset + self.drift * (time - host.start()), &ids, &poses).unwrap();
            }
        }))
    }
}

#[test]
fn a_planted_offset_and_glitch_are_found_in_real_motion_and_nothing_else_is() {
    let rounds = std::env::var("ROUNDS").map_or(4, |it| it.parse().unwrap());
    for (name, _) in motion::RECORDINGS {
        let Some(bytes) = real(name) else { return };
        let (mut host, own) = (open(bytes.clone()), frames(&mut open(bytes)));
        let rate = own.len() as f64 / (host.end() - host.start());
        for seed in 0..rounds {
            let mut rng = Rng::with_seed(seed * 100 + name.len() as u64);
            let (client, time) = (Client::new(&mut rng, rate), 6.0 + rng.f64() * 20.0);
            let about = format!("{name}, seed {seed}: {client:?}");

            let mut clean = client.record(&mut host, &own, None);
            let found = aligned(&mut host, &mut clean);
            assert!((found.clock.offset - client.offset).abs() < 0.5 / rate, "{about}: {:?}", found.clock);
            assert!((found.clock.drift - client.drift).abs() < 2e-4, "{about}: {:?}", found.clock);
            assert!(
                found.spans.is_empty() && found.absences.is_empty(),
                "{about}: {:?} {:?} {:?}",
                found.thresholds,
                found.spans,
                found.absences
            );
            assert!(found.pairs.iter().all(|it| client.id(it.ids[0]) == it.ids[1]), "{about}: {:?}", found.pairs);
            assert!(found.pairs.len() >= 3 && found.seconds > 24.0 && !found.is_ambiguous, "{about}");

            let [before, after] = [time - 0.5, time + 0.7].map(|it| host.state_at(it).unwrap());
            let id = rng.choice(Vec::from_iter(before.ids().iter().filter(|id| after.pose(**id).is_some()))).unwrap();
            let mut broken = client.record(&mut host, &own, Some((*id, time)));
            let (forward, backward) = (aligned(&mut host, &mut broken), aligned(&mut broken, &mut host));
            let [span] = &forward.spans[..] else { panic!("{about}: {:?}", forward.spans) };
            assert_eq!(span.ids, [*id, client.id(*id)], "{about}");
            assert!(
                span.start > time - 0.01 && span.end < time + 0.21 && (span.metres - 0.3).abs() < 0.02,
                "{about}: {span:?}"
            );
            assert_eq!((backward.spans.len(), backward.spans[0].ids[1]), (1, *id), "{about}");
            assert!((backward.clock.forward(backward.spans[0].start) - span.start).abs() < 0.01, "{about}");
        }
    }
}

#[test]
fn unrelated_motion_has_no_clock_and_a_recording_matches_itself() {
    let all: Vec<_> = motion::RECORDINGS.iter().filter_map(|it| real(it.0)).collect();
    for (a, first) in all.iter().enumerate() {
        for (b, second) in all.iter().enumerate() {
            let found = open(first.clone()).align(&mut open(second.clone()), &Alignment::default()).unwrap();
            let outcome = found.map(|it| (it.clock.offset, it.clock.drift, it.spans.len(), it.absences.len()));
            assert_eq!(outcome, (a == b).then_some((0.0, 0.0, 0, 0)), "{a} and {b}");
        }
        // Another time of the same play is in the same places, with the same habits.
        let [mut early, mut late] = [(0.0, 13.0), (15.0, 28.0)].map(|(from, to)| {
            let mut part = Vec::new();
            open(first.clone()).trim(from, to, &mut part).unwrap();
            open(part)
        });
        assert_eq!(early.align(&mut late, &Alignment::default()).unwrap(), None, "{a}");
        assert_eq!(aligned(&mut late, &mut open(first.clone())).clock.offset, 0.0);
    }
}

fn wander(object: i64, time: f64) -> Pose {
    let wave = |lane: f64| ((time * (0.7 + lane * 0.37) + object as f64).sin() + (time * time / 40.0).cos()) as f32;
    Pose { position: [0.0, 1.0, 2.0].map(wave), ..Pose::IDENTITY }
}

fn play(offset: f64, poses: impl Fn(f64) -> Vec<(i64, Pose)>) -> Recording {
    record(|recorder| {
        for time in (0..600).map(|frame| f64::from(frame) / 30.0) {
            let (ids, poses): (Vec<_>, Vec<_>) = poses(time).into_iter().map(|it| (Id::from(it.0), it.1)).unzip();
            recorder.frame(time + offset, &ids, &poses).unwrap();
        }
    })
}

#[test]
fn every_way_to_part_is_listed_worst_first() {
    let mut host = play(0.0, |time| (0..6).map(|id| (id, wander(id, time))).collect());
    let mut client = play(100.0, |time| {
        let mut poses: Vec<_> = [0, 1, 2, 3, 4, 9].map(|id| (id, wander(id, time))).into();
        poses[0].1.position[0] += if (5.0..5.02).contains(&time) { 1.0 } else { 0.0 };
        poses[1].1.position[2] += 0.4;
        poses[2].1.rotation = if (8.0..9.0).contains(&time) { [0.0, 1.0, 0.0, 1.0] } else { [0.0, 0.0, 0.0, -1.0] };
        poses[3].1.position[1] += if (12.0..12.5).contains(&time) { f32::NAN } else { 0.0 };
        poses.retain(|it| it.0 != 4 || !(14.0..17.0).contains(&time));
        poses
    });
    let found = aligned(&mut host, &mut client);
    let spans: Vec<_> = found.spans.iter().map(|it| (it.ids[0].object, it.start.round(), it.degrees.round())).collect();
    assert_eq!(spans, [(3, 12.0, 0.0), (0, 5.0, 0.0), (1, 0.0, 0.0), (2, 8.0, 90.0)]);
    assert_eq!((found.clock.offset, &found.unpaired), (100.0, &[vec![5.into()], vec![9.into()]]));
    let [absence] = &found.absences[..] else { panic!("{:?}", found.absences) };
    assert_eq!((absence.ids[0], absence.is_in_first, absence.start, absence.end.round()), (4.into(), true, 14.0, 17.0));

    let mut given = Alignment::default();
    (given.metres, given.degrees, given.pairs) = (Some(0.5), Some(100.0), vec![[5.into(), 9.into()]]);
    let found = host.align(&mut client, &given).unwrap().unwrap();
    assert_eq!(found.pairs.last().map(|it| it.by), Some(PairedBy::Map));
    assert!(found.spans.iter().all(|it| [0, 3, 5].contains(&it.ids[0].object)) && found.spans.len() >= 3);
}

#[test]
fn names_pair_objects_that_do_not_move_alike() {
    let side = |ids: [i64; 2], height: f32| {
        record(|recorder| {
            recorder.set_name(ids[1].into(), "Door");
            for time in (0..300).map(|frame| f64::from(frame) / 30.0) {
                let door = Pose { position: [9.0, height, 0.0], ..Pose::IDENTITY };
                recorder.frame(time, &ids.map(Id::from), &[wander(0, time), door]).unwrap();
            }
        })
    };
    let found = aligned(&mut side([1, 2], 0.0), &mut side([2, 1], 3.0));
    assert_eq!(Vec::from_iter(found.pairs.iter().map(|it| it.by)), [PairedBy::Motion, PairedBy::Name]);
    assert_eq!(Vec::from_iter(found.spans.iter().map(|it| (it.ids[0].object, it.metres))), [(2, 3.0)]);
}

#[test]
fn circles_lines_and_turns_are_aligned_and_rest_is_not() {
    let moving = |lag: f64, pose: fn(f32) -> Pose| play(0.0, move |time| vec![(1, pose((time - lag) as f32))]);
    let circle = |time: f32| Pose { position: [(time * 3.0).cos(), 0.0, (time * 3.0).sin()], ..Pose::IDENTITY };
    let line = |time: f32| Pose { position: [time, 0.0, 0.0], ..Pose::IDENTITY };
    let turn = |time: f32| Pose {
        rotation: [0.0, (time * time / 50.0).sin(), 0.0, (time * time / 50.0).cos()],
        ..Pose::IDENTITY
    };
    for pose in [circle, line, turn] {
        let found = aligned(&mut moving(0.0, pose), &mut moving(0.08, pose));
        assert!((found.clock.offset - 0.08).abs() < 1e-3 && found.spans.is_empty(), "{found:?}");
    }
    let [mut first, mut second] = [0.0, 1.0].map(|lag| moving(lag, |_| Pose::IDENTITY));
    let mut given = Alignment::default();
    assert_eq!(first.align(&mut second, &given).unwrap(), None);
    for (offset, pairs) in [(0.0, 1), (500.0, 0)] {
        given.offset = Some(offset);
        assert_eq!(first.align(&mut second, &given).unwrap().unwrap().pairs.len(), pairs);
    }
}

#[test]
fn any_numbers_and_times_give_an_answer() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let mut wild = || {
            let (mut time, scale) =
                ([0.0, -5.0, 1e9, -1e300][rng.usize(..4)], [1e-9, 0.02, 0.02, 3.0, 1e299][rng.usize(..5)]);
            record(|recorder| {
                for frame in 0..rng.u32(..80) {
                    time += f64::from(rng.u8(..3)) * scale;
                    let ids: Vec<_> = (0..3).filter(|_| rng.u8(..20) > 0).map(Id::from).collect();
                    let mut poses: Vec<_> = ids.iter().map(|id| wander(id.object, f64::from(frame) / 9.0)).collect();
                    let odd = [f32::NAN, f32::INFINITY, f32::MAX, 0.0][rng.usize(..4)];
                    match (rng.u8(..24), poses.first_mut()) {
                        (0, Some(pose)) => pose.position[0] = odd,
                        (1, Some(pose)) => pose.rotation = [odd; 4],
                        (2, _) => recorder.teleport(time, 1.into()),
                        (3, _) => recorder.pause(time),
                        (4, _) => drop(recorder.flush()),
                        _ => recorder.resume(time),
                    }
                    recorder.frame(time, &ids, &poses).unwrap();
                }
            })
        };
        let (mut first, mut second, mut alignment) = (wild(), wild(), Alignment::default());
        assert!(first.stats().unwrap().objects.iter().all(|it| it.metres >= 0.0), "seed {seed}");
        for offset in [None, Some(second.start() - first.start())] {
            alignment.offset = offset;
            let spans = first.align(&mut second, &alignment).unwrap().map(|it| it.spans).unwrap_or_default();
            assert!(spans.iter().all(|it| it.start <= it.end && it.metres >= 0.0), "seed {seed}: {spans:?}");
        }
    }
}

#[test]
fn parting_for_most_of_the_time_is_no_noise() {
    for (from, shift) in [(4.0, 0.03), (4.0, 0.2)] {
        let side = |shift: f32| {
            let moved = move |id, time| Pose {
                position: wander(id, time).position.map(|it| it / 8.0 + if time >= from { shift } else { 0.0 }),
                ..Pose::IDENTITY
            };
            play(0.0, move |time| (0..3).map(|id| (id, moved(id, time))).collect())
        };
        let found = aligned(&mut side(0.0), &mut side(shift));
        assert!(found.spans.len() == 3 && found.spans.iter().all(|it| it.start == from && it.end > 19.9), "{found:?}");
    }
}

#[test]
fn taking_the_nearest_frames_or_every_other_gives_no_span() {
    for (name, _) in motion::RECORDINGS {
        let Some(bytes) = real(name) else { return };
        let (mut host, own) = (open(bytes.clone()), frames(&mut open(bytes)));
        let period = host.end() / own.len() as f64 / 0.75;
        let nearest = |time: f64| {
            let next = own.partition_point(|it| it.time < time).min(own.len() - 1);
            (
                time,
                if next > 0 && time - own[next - 1].time < own[next].time - time { &own[next - 1] } else { &own[next] },
            )
        };
        let resampled =
            (1..).map(|nth| f64::from(nth) * period).take_while(|it| *it < host.end()).map(nearest).collect();
        for (way, picked) in
            [resampled, Vec::from_iter(own.iter().step_by(2).map(|it| (it.time, it)))].iter().enumerate()
        {
            let mut client = record(|recorder| {
                picked.iter().for_each(|(time, it)| _ = recorder.frame(time + 5.0, &it.ids, &it.poses))
            });
            let found = aligned(&mut host, &mut client);
            assert!(
                found.spans.is_empty() && found.absences.is_empty(),
                "{name}, {way}: {:?} {:?}",
                found.spans,
                found.absences
            );
        }
    }
}
