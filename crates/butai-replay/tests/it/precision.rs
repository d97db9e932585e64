//! Sizes and error bounds, on real motion and on the worst numbers there are.

use butai_replay::{Id, Pose, Precision, import_json};
use butai_scene::Space;
use butai_testkit::motion;
use fastrand::Rng;
use glam::{Vec3, Vec4};

use crate::game::*;

const PRECISIONS: [Precision; 3] = [Precision::Exact, Precision::Fine, Precision::Coarse];

#[test]
fn real_motion_meets_its_size_and_keeps_its_bound_on_every_pose() {
    for (name, targets) in motion::RECORDINGS {
        let Some(json) = motion::json(name) else { return };
        for ((precision, (label, metres, degrees)), target) in
            PRECISIONS.into_iter().zip(motion::PRECISIONS).zip(targets)
        {
            let (mut file, mut copy) = (Vec::new(), Vec::new());
            import_json(json.as_bytes(), &mut file, every_frame(precision)).unwrap();
            let bytes = file.len();
            open(file).export_json(&mut copy).unwrap();
            let poses = motion::check(&json, str::from_utf8(&copy).unwrap(), metres, degrees).unwrap();
            let size = bytes as f64 / poses as f64;
            println!("{name}, {label}: {size:.2} bytes per pose");
            assert!(size <= target, "{name} takes {size:.2} bytes per pose when {label}");
        }
    }
}

fn odd_float(random: &mut Rng) -> f32 {
    let special = [0.0, -0.0, 1.0, f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, f32::MIN_POSITIVE, 1e-45, 16_777_216.0];
    match random.u8(..3) {
        0 => special[random.usize(..special.len())],
        1 => f32::from_bits(random.u32(..)),
        _ => (random.f32() - 0.5) * 10f32.powi(random.i32(-12..8)),
    }
}

/// A smooth path at some distance from the origin, with rests, sign flips and a share of odd numbers.
fn path(random: &mut Rng, frames: usize) -> Vec<Pose> {
    let (oddness, size) = ([0.0, 0.0, 0.02, 1.0][random.usize(..4)], 10f32.powi(random.i32(-3..7)));
    let mut pose = Pose { position: [size; 3], rotation: [0.5; 4], ..Pose::IDENTITY };
    let next = |_| {
        if random.u8(..8) > 0 {
            pose.position = pose.position.map(|part| part + (random.f32() - 0.5) * 0.01);
            pose.rotation = Vec4::from(pose.rotation.map(|part| part + (random.f32() - 0.5) * 0.3)).normalize().into();
        }
        let mut shown = pose;
        let factor = [1.0, 1.0, 1.0, -1.0, 1.0004, 2.0, 0.0][random.usize(..if oddness > 0.0 { 7 } else { 4 })];
        shown.rotation = pose.rotation.map(|part| part * factor);
        for part in shown.position.iter_mut().chain(&mut shown.rotation).chain(&mut shown.scale) {
            *part = if random.f32() < oddness { odd_float(random) } else { *part };
        }
        shown
    };
    (0..frames).map(next).collect()
}

#[test]
fn any_numbers_are_kept_bit_for_bit_or_within_the_bound() {
    for seed in 0..60 {
        let (random, precision) = (&mut Rng::with_seed(seed), PRECISIONS[seed as usize % 3]);
        let count = random.usize(1..200);
        let paths: Vec<_> = (0..12).map(|_| path(random, count)).collect();
        let ids: Vec<_> =
            (0..12).map(|at| Id { instance: i64::MIN + at * (1 << 59), object: random.i64(..) }).collect();
        let mut settings = every_frame(precision);
        settings.space = if seed % 2 == 0 { Space::UNITY } else { Space::UNREAL };
        let mut recording = open(bytes_of(settings, |recorder| {
            for frame in 0..count {
                let poses: Vec<_> = paths.iter().map(|path| path[frame]).collect();
                recorder.frame(frame as f64 / 60.0, &ids, &poses).unwrap();
            }
        }));
        let kept = frames(&mut recording);
        assert_eq!((kept.len(), recording.settings()), (count, &settings));
        for (number, frame) in kept.iter().enumerate() {
            assert_eq!(frame.ids, ids);
            for (new, old) in frame.poses.iter().zip(paths.iter().map(|path| &path[number])) {
                let moved = Vec3::from(new.position).as_dvec3() - Vec3::from(old.position).as_dvec3();
                let is_same = |at: usize| bits(new)[at] == bits(old)[at];
                let moved = (0..3).filter(|&at| !is_same(at)).map(|at| moved[at].powi(2)).sum::<f64>().sqrt();
                let [a, b] = [new, old].map(|pose| Vec4::from(pose.rotation).as_dvec4().normalize());
                let turned = 4.0 * (a.distance(b) / 2.0).asin().to_degrees();
                let is_within = moved * settings.space.metres_per_unit <= precision.metres()
                    && ((3..7).all(is_same) || turned <= precision.degrees());
                let fits = (0..10).all(is_same) || (precision != Precision::Exact && is_within && (7..10).all(is_same));
                assert!(fits, "seed {seed}: {old:?} became {new:?}");
            }
        }
        let mut part = Vec::new();
        recording.trim(kept[count / 3].time, f64::INFINITY, &mut part).unwrap();
        let numbers = |frames: &[butai_replay::Frame]| {
            frames.iter().flat_map(|it| it.poses.iter().flat_map(bits)).collect::<Vec<_>>()
        };
        assert!(numbers(&frames(&mut open(part))) == numbers(&kept[count / 3..]), "seed {seed}: a trim moved a pose");
    }
}

#[test]
fn timestamps_are_exact_from_any_origin() {
    for origin in [-3.0, 0.0, 86_400.0 * 400.0, 1.8e9] {
        let mut random = Rng::with_seed(1);
        let given: Vec<_> = (0..400).map(|frame| origin + (f64::from(frame) + random.f64()) / 90.0).collect();
        let play =
            |recorder: &mut butai_replay::Recorder| given.iter().for_each(|&time| drop(recorder.frame(time, &[], &[])));
        assert_eq!(times(&mut open(bytes_of(every_frame(Precision::Coarse), play))), given);
    }
}

#[test]
fn an_object_at_rest_costs_next_to_nothing() {
    let random = &mut Rng::with_seed(2);
    let ids: Vec<_> = (0..100).map(Id::from).collect();
    let place = |_| Pose { position: [random.f32(), random.f32(), random.f32()], ..turned(random.f64() * 360.0) };
    let poses: Vec<_> = (0..100).map(place).collect();
    let bytes = bytes_of(Default::default(), |recorder| {
        (0..600).for_each(|frame| assert!(recorder.frame(f64::from(frame) / 60.0, &ids, &poses).unwrap()));
    });
    assert!(bytes.len() < 60_000 / 4, "{} bytes for 60,000 poses", bytes.len());
}
