use butai_formats::{Effect, Particle, ParticleParameters, Particles};
use butai_runtime::{Assets, Instance, Manager, Parameters, Span, Status};
use butai_scene::Space;
use butai_testkit::MemorySource;

use super::{assert_near, assets, reload, started};

/// Its particles outlive several runs.
const BUSY: &str = "duration = 0.25\nrate = 60\nbursts = [{ count = 5 }, { time = 0.1, count = 3 }]
lifetime = { min = 0.5, max = 0.9 }\nshape = { sphere = 1 }\nspread = 90\nspeed = { min = 1, max = 3 }
gravity = [0, -10, 0]\ndrag = 0.5\nsize = [1, 0]";

struct Rig {
    source: MemorySource,
    assets: Assets,
    manager: Manager<Particles>,
    instance: Instance<Particles>,
}

impl Rig {
    fn new(body: &str, space: Space, set: impl FnOnce(&mut Parameters<ParticleParameters>)) -> Self {
        let source = MemorySource::with([("a.effect", format!("butai-effect = 1\n{body}"))]);
        let assets = assets(source.open(), space);
        let mut manager = Manager::new(&assets, Particles::default());
        let instance = started(&assets, &mut manager, "a.effect", set);
        Self { source, assets, manager, instance }
    }

    fn looping(body: &str) -> Self {
        Self::new(body, Space::UNITY, |it| it.looping = true)
    }

    fn after(&mut self, dt: f64) -> Vec<Particle> {
        self.manager.update(dt);
        self.manager.state(self.instance).into_iter().flat_map(|it| it.particles()).collect()
    }
}

#[track_caller]
fn assert_same(found: &[Particle], wanted: &[Particle]) {
    assert_eq!(found.len(), wanted.len());
    found.iter().zip(wanted).for_each(|(a, b)| assert_near(a.position, b.position.into()));
}

#[test]
fn a_particle_flies_falls_shrinks_and_fades() {
    let body = "bursts = { count = 1 }\nlifetime = 2\ndirection = [2, 0, 0]\nspeed = 3\ngravity = [0, -10, 0]
        size = [1, 0.5, 0]\ncolor = ['#ff0000', '#0000ff00']\nspin = 180";
    let mut rig = Rig::new(body, Space::UNITY, |_| {});
    let [particle] = rig.after(0.5)[..] else { panic!() };
    assert_near(particle.position, [1.5, -1.25, 0.0]);
    assert_eq!((particle.size, particle.progress, particle.angle), (0.75, 0.25, std::f32::consts::FRAC_PI_2));
    assert_eq!(particle.color.to_srgb(), [0.75, 0.0, 0.25, 0.75]);
    assert_eq!(rig.after(1.49).len(), 1);
    rig.after(0.01);
    assert_eq!(rig.manager.status(rig.instance), Status::Ended);
}

#[test]
fn drag_agrees_with_small_steps() {
    for drag in [1e-9, 0.3, 20.0] {
        let body = format!("bursts = {{ count = 1 }}\nlifetime = 2\nspeed = 3\ngravity = [0, -10, 0]\ndrag = {drag}");
        let (mut height, mut speed) = (0.0f64, 3.0);
        for _ in 0..1_000_000 {
            speed += (-10.0 - drag * speed) * 1e-6;
            height += speed * 1e-6;
        }
        assert_near(Rig::new(&body, Space::UNITY, |_| {}).after(1.0)[0].position, [0.0, height as f32, 0.0]);
    }
}

#[test]
fn particles_come_in_the_games_axes_and_gravity_does_not_turn_with_them() {
    let body = "bursts = { count = 1 }\nlifetime = 2\ndirection = [0, 0, 1]\nspeed = 1\ngravity = [0, -2, 0]";
    let mut rig = Rig::new(body, Space::UNREAL, |it| {
        it.transform.position = [0.0, 7.0, 0.0].into();
        // Upside down, and facing backwards.
        it.transform.rotation = [0.0, 1.0, 0.0, 0.0].into();
        it.transform.scale = [2.0; 3].into();
    });
    let particle = rig.after(1.0)[0];
    assert_near(particle.position, [-200.0, 7.0, -200.0]);
    assert_eq!(particle.size, 20.0);
}

#[test]
fn shapes_and_cones_are_filled_and_never_left() {
    let points = |body: &str| {
        let found =
            Rig::looping(&format!("bursts = {{ count = 2000 }}\nduration = 2\nlifetime = 2\n{body}")).after(1.0);
        found.iter().map(|it| glam::Vec3::from(it.position)).collect::<Vec<_>>()
    };
    for (body, reach) in [
        ("shape = { sphere = 2 }", [2.0; 3]),
        ("shape = { disc = 2 }", [2.0, 0.0, 2.0]),
        ("shape = { box = [2, 4, 6] }", [1.0, 2.0, 3.0]),
        ("speed = 2\nspread = 30", [1.0, 2.0, 1.0]),
    ] {
        let found = points(body).iter().fold(glam::Vec3::ZERO, |most, it| most.max(it.abs())).to_array();
        assert!(found.iter().zip(reach).all(|(it, most)| (most * 0.9..=most * 1.001).contains(it)), "{body} {found:?}");
    }
    let inner = points("shape = { sphere = 2 }").iter().filter(|it| it.length() < 1.0).count();
    assert!((200..300).contains(&inner), "an eighth of the volume holds {inner}");
}

#[test]
fn the_frame_rate_changes_nothing() {
    for (looping, seconds) in [(false, 0.5), (true, 0.5), (true, 3.0), (true, 3.1)] {
        let new = || Rig::new(BUSY, Space::UNITY, |it| it.looping = looping);
        let mut rig = new();
        let wanted = rig.after(seconds);
        assert!(wanted.len() > 20);
        for steps in [3, 30, 186, 1000] {
            let mut rig = new();
            (0..steps).for_each(|_| rig.manager.update(seconds / f64::from(steps)));
            assert_same(&rig.after(0.0), &wanted);
        }
        let effect = rig.manager.state(rig.instance).unwrap().effect();
        let parameters = rig.manager.parameters(rig.instance).unwrap();
        assert_same(&effect.particles_at(seconds, parameters).collect::<Vec<_>>(), &wanted);
    }
}

#[test]
fn a_loop_has_no_seam() {
    // The rate does not divide the duration. Height tells age, so the gaps between births can be read off.
    let mut rig = Rig::looping("duration = 0.25\nrate = 42\nlifetime = 1\nspeed = 1");
    rig.after(1.0);
    for _ in 0..200 {
        let mut heights: Vec<_> = rig.after(1.0 / 60.0).iter().map(|it| it.position.y).collect();
        heights.sort_by(f32::total_cmp);
        assert_eq!(heights.len(), 44);
        assert!(heights.windows(2).all(|pair| (pair[1] - pair[0] - 1.0 / 44.0).abs() < 1e-5));
    }
    // Each particle is the same one on both sides of the seam.
    let mut rig = Rig::looping(BUSY);
    let (before, after) = (rig.after(0.5 - 1e-5), rig.after(2e-5));
    assert_same(&after[6..], &before);
}

#[test]
fn a_loop_that_is_let_go_dies_out() {
    let mut rig = Rig::looping(BUSY);
    let before = rig.after(2.1);
    rig.manager.parameters_mut(rig.instance).unwrap().looping = false;
    assert_same(&rig.after(0.0), &before);
    assert!(rig.after(0.5).iter().all(|it| it.progress > 0.35));
    assert!(rig.after(0.3).len() < 5);
    rig.after(0.3);
    assert!(rig.manager.is_empty());
}

#[test]
fn a_duration_cuts_a_one_shot_and_sets_the_period_of_a_loop() {
    let rig = |looping, seconds| {
        Rig::new("rate = 10\nlifetime = 10", Space::UNITY, |it| {
            (it.looping, it.duration) = (looping, Some(Span::Seconds(seconds)));
        })
    };
    assert_eq!(rig(false, 0.5).after(0.5), []);
    assert_eq!(rig(true, 2.0).after(3.95).len(), 20);
    assert_eq!(rig(true, 0.15).after(0.44).len(), 6);
    assert_eq!(rig(true, 1e-5).after(5.0).len(), Effect::MOST_PARTICLES);
}

#[test]
fn seeds_and_runs_differ() {
    let first = |body: &str, seed| Rig::new(body, Space::UNITY, |it| it.kind.seed = seed).after(0.0)[0].position;
    assert_eq!(first(BUSY, 0), first(BUSY, 0));
    assert_ne!(first(BUSY, 0), first(BUSY, 1));
    assert_ne!(first(BUSY, 0), first(&format!("seed = 1\n{BUSY}"), 0));
    assert_ne!(first(BUSY, 0), Rig::looping(BUSY).after(0.25)[0].position);
}

#[test]
fn a_reload_keeps_the_time_and_the_earlier_runs() {
    let mut rig = Rig::looping(BUSY);
    let before = rig.after(2.1);
    rig.source.write("a.effect", format!("butai-effect = 1\n{BUSY}\ncolor = '#000000'"));
    reload::<Effect>(&rig.assets, "a.effect");
    let after = rig.after(0.0);
    assert_same(&after, &before);
    assert_eq!(after[0].color.to_srgb()[0], 0.0);
}

#[test]
fn updating_and_reading_allocate_nothing() {
    let (mut rig, mut seen) = (Rig::looping(BUSY), 0);
    let counted = allocation_counter::measure(|| {
        for _ in 0..100 {
            rig.manager.parameters_mut(rig.instance).unwrap().transform.position.x += 1.0;
            rig.manager.update(1.0 / 60.0);
            seen += rig.manager.iter().flat_map(|(_, _, it)| it.particles()).count();
        }
    });
    assert_eq!((counted.count_total, seen > 1000), (0, true));
}
