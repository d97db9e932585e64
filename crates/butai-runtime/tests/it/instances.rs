use butai_runtime::{Data, Error, ErrorKind, Flow, Instance, Kind, Manager, Parameters, Result, Span, Status, Step};
use butai_testkit::MemorySource;

use crate::kinds::{Script, assets, eventually, reloading, trace};

/// Its data says a length in seconds, `open` for none, or `brief` for one that finishes by itself.
#[derive(Default)]
struct Logged(Vec<String>);

impl Kind for Logged {
    type Data = Script;
    type Parameters = u32;
    type State = String;

    fn start(&mut self, data: &Data<Script>, parameters: &Parameters<u32>) -> Result<String> {
        if data.text == "unfit" {
            return Err(Error::invalid("it is unfit"));
        }
        self.0.push(format!("start {} with {}", data.text, parameters.kind));
        Ok(data.text.clone())
    }

    fn length(&self, state: &String) -> Option<f64> {
        state.parse().ok()
    }

    fn apply(&mut self, _: &mut String, parameters: &Parameters<u32>, is_paused: bool) {
        self.0.push(format!("apply {} paused {is_paused}", parameters.kind));
    }

    fn advance(&mut self, state: &mut String, _: &Parameters<u32>, step: Step) -> Flow {
        if state == "brief" && step.time >= 0.5 { Flow::Finished } else { Flow::Running }
    }

    fn restart(&mut self, _: &mut String, _: &Parameters<u32>, time: f64) {
        self.0.push(format!("restart at {time:.2}"));
    }

    fn stop(&mut self, state: String) {
        self.0.push(format!("stop {state}"));
    }
}

fn source() -> MemorySource {
    MemorySource::with(["1", "0", "open", "brief", "unfit"].map(|name| (name, format!("say {name}"))))
}

fn manager() -> Manager<Logged> {
    Manager::new(&assets(&source(), |_| {}), Logged::default())
}

fn started(manager: &mut Manager<Logged>, name: &str, set: impl FnOnce(&mut Parameters<u32>)) -> Instance<Logged> {
    let instance = manager.emit(name).unwrap();
    set(manager.parameters_mut(instance).unwrap());
    eventually(|| {
        manager.update(0.0);
        manager.status(instance) != Status::Waiting
    });
    instance
}

fn log(manager: &mut Manager<Logged>) -> Vec<String> {
    std::mem::take(&mut manager.kind_mut().0)
}

#[test]
fn a_one_shot_finishes_and_its_handle_goes_stale() {
    let mut manager = manager();
    let first = started(&mut manager, "1", |it| (it.speed, it.kind) = (2.0, 7));
    manager.update(0.25);
    assert_eq!((manager.time(first).unwrap(), manager.status(first)), (0.5, Status::Playing));
    manager.update(0.25);
    assert_eq!(log(&mut manager), ["start 1 with 7", "stop 1"]);
    let second = started(&mut manager, "open", |_| {});
    assert_eq!((manager.status(first), manager.stop(first).unwrap_err().kind()), (Status::Ended, ErrorKind::Stale));
    assert_eq!(Instance::from_bits(second.to_bits()), Some(second));
    let mut other = self::manager();
    started(&mut other, "open", |_| {});
    assert_eq!(other.status(second), Status::Ended);
}

#[test]
fn a_duration_in_frames_lasts_exactly_that_many() {
    for (frames, dt, updates) in [(30, 1.0 / 60.0, 30), (7, f64::from(1.0f32 / 60.0), 7), (60, f64::from(0.02f32), 50)]
    {
        let mut manager = manager();
        started(&mut manager, "open", |it| it.duration = Some(Span::Frames(frames)));
        let lasted = (1..).find(|_| {
            manager.update(dt);
            manager.is_empty()
        });
        assert_eq!(lasted, Some(updates));
    }
}

#[test]
fn loops_do_not_drift() {
    let mut manager = manager();
    let instance = started(&mut manager, "1", |it| (it.looping, it.duration) = (true, Some(Span::Seconds(0.7))));
    let (mut random, mut micros) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..500_000 {
        let step = if random.u16(..1000) == 0 { random.u64(..9_000_000) } else { random.u64(..40_000) };
        micros += step;
        manager.update(step as f64 / 1e6);
    }
    assert!((manager.time(instance).unwrap() - (micros % 700_000) as f64 / 1e6).abs() < 1e-9);
}

#[test]
fn a_kind_can_end_its_own_run() {
    let mut manager = manager();
    started(&mut manager, "brief", |_| {});
    let at_once = started(&mut manager, "brief", |it| it.looping = true);
    let timed = started(&mut manager, "brief", |it| (it.looping, it.duration) = (true, Some(Span::Seconds(1.0))));
    log(&mut manager);
    manager.update(0.75);
    assert_eq!(log(&mut manager), ["stop brief", "restart at 0.00"]);
    assert_eq!([at_once, timed].map(|it| manager.time(it).unwrap()), [0.0, 0.75]);
}

#[test]
fn odd_numbers_neither_hang_nor_run_backwards() {
    let mut manager = manager();
    let empty = started(&mut manager, "0", |it| it.looping = true);
    manager.update(0.1);
    assert_eq!(manager.status(empty), Status::Ended);
    let odd = [-1.0, f32::NAN, f32::INFINITY].map(|speed| started(&mut manager, "1", |it| it.speed = speed));
    let fast = started(&mut manager, "1", |it| (it.speed, it.looping) = (f32::MAX, true));
    [0.5, -3.0, f64::NAN, f64::MAX].into_iter().for_each(|dt| manager.update(dt));
    assert_eq!(odd.map(|it| manager.time(it).unwrap()), [0.0; 3]);
    assert!(manager.time(fast).unwrap() < 1.0);
}

#[test]
fn pausing_and_stopping_are_explicit() {
    let mut manager = manager();
    let instance = started(&mut manager, "1", |_| {});
    manager.pause(instance).unwrap();
    manager.update(5.0);
    assert_eq!((manager.status(instance), manager.time(instance).unwrap()), (Status::Paused, 0.0));
    manager.resume(instance).unwrap();
    manager.parameters_mut(instance).unwrap().kind = 3;
    manager.update(0.5);
    manager.stop(instance).unwrap();
    assert_eq!(log(&mut manager), ["start 1 with 0", "apply 0 paused true", "apply 3 paused false", "stop 1"]);
}

#[test]
fn an_instance_waits_for_its_data_and_failures_are_reported() {
    let source = source();
    source.write("slow", "trace emitted\nhold\nsay 1").write("wrong", "trace emitted\nhold\nleap");
    let mut manager = Manager::new(&assets(&source, |_| {}), Logged::default());
    assert_eq!(manager.emit("slo").unwrap_err().hint(), Some("did you mean `slow`?"));
    let [slow, wrong, unfit] = ["slow", "wrong", "unfit"].map(|name| manager.emit(name).unwrap());
    manager.update(9.0);
    assert_eq!((manager.status(slow), manager.emit_unique("slow").unwrap()), (Status::Waiting, slow));
    trace("emitted").open();
    eventually(|| {
        manager.update(0.0);
        manager.len() == 1
    });
    assert_eq!((manager.status(slow), manager.time(slow).unwrap()), (Status::Playing, 0.0));
    let mut failures: Vec<_> =
        std::iter::from_fn(|| manager.next_failure()).map(|it| (it.1.to_string(), it.0)).collect();
    failures.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(failures, [("unfit: it is unfit".into(), unfit), ("wrong:3: no step is called `leap`".into(), wrong)]);
    manager.stop(slow).unwrap();
    assert_ne!(manager.emit_unique("slow").unwrap(), slow);
}

#[test]
fn instances_follow_a_reload_or_keep_what_they_have() {
    let source = source();
    let assets = reloading(&source);
    let mut manager = Manager::new(&assets, Logged::default());
    let instance = started(&mut manager, "1", |_| {});
    manager.update(0.75);
    log(&mut manager);
    for text in ["say 2", "say unfit"] {
        source.write("1", text);
        assets.refresh().unwrap();
        manager.update(0.5);
    }
    assert_eq!(log(&mut manager)[..3], ["start 2 with 0", "restart at 0.75", "stop 1"]);
    assert_eq!((manager.time(instance).unwrap(), manager.next_failure().unwrap().0), (1.75, instance));
}

#[test]
fn handles_keep_naming_their_instance_as_others_end() {
    let (mut manager, mut random) = (manager(), fastrand::Rng::with_seed(2));
    let mut expected = vec![(started(&mut manager, "open", |_| {}), 0, u32::MAX)];
    for now in 0..300 {
        for tag in (0..random.u32(..6)).map(|at| now * 10 + at) {
            let (instance, frames) = (manager.emit("open").unwrap(), random.u32(1..40));
            let parameters = manager.parameters_mut(instance).unwrap();
            (parameters.kind, parameters.duration) = (tag, Some(Span::Frames(frames)));
            expected.push((instance, tag, now + frames));
        }
        manager.update(1.0 / 60.0);
        for &(instance, tag, end) in &expected {
            assert_eq!(manager.parameters(instance).ok().map(|it| it.kind), (now < end).then_some(tag));
        }
    }
}

#[test]
fn an_update_allocates_nothing() {
    struct Quiet;
    impl Kind for Quiet {
        type Data = String;
        type Parameters = ();
        type State = ();

        fn start(&mut self, _: &Data<String>, _: &Parameters) -> Result<()> {
            Ok(())
        }
    }
    let assets = assets(&source(), |options| options.budget = 1 << 20);
    let data = assets.load::<String>("1").wait().unwrap();
    let mut manager = Manager::new(&assets, Quiet);
    for at in 0..1_000 {
        let instance = manager.emit_handle(Data::handle(&data)).unwrap();
        let parameters = manager.parameters_mut(instance).unwrap();
        (parameters.looping, parameters.duration) = (at % 2 == 0, Some(Span::Frames(1 + at % 50)));
    }
    let counted = allocation_counter::measure(|| (0..100).for_each(|_| manager.update(1.0 / 60.0)));
    assert_eq!((counted.count_total, manager.len()), (0, 500));
}

#[test]
fn a_kind_can_count_runs_and_tell_an_end_from_a_stop() {
    #[derive(Default)]
    struct Counted(Vec<(&'static str, u64)>);

    impl Kind for Counted {
        type Data = String;
        type Parameters = ();
        type State = u64;

        fn start(&mut self, _: &Data<String>, _: &Parameters) -> Result<u64> {
            Ok(0)
        }

        fn count_runs(&mut self, runs: &mut u64, ended: u64) {
            *runs = ended;
        }

        fn finish(&mut self, runs: u64) {
            self.0.push(("finished", runs));
        }

        fn stop(&mut self, runs: u64) {
            self.0.push(("stopped", runs));
        }
    }

    let assets = assets(&source(), |_| {});
    let _held = assets.load::<String>("1").wait().unwrap();
    let mut manager = Manager::new(&assets, Counted::default());
    for looping in [false, true] {
        let instance = manager.emit("1").unwrap();
        let parameters = manager.parameters_mut(instance).unwrap();
        (parameters.looping, parameters.duration) = (looping, Some(Span::Seconds(0.1)));
    }
    [0.0, 0.15, 0.55].into_iter().for_each(|dt| manager.update(dt));
    manager.stop_all();
    assert_eq!(manager.kind().0, [("finished", 0), ("stopped", 7)]);
}
