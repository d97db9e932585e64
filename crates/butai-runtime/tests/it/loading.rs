use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use butai_runtime::{Bytes, Data, ErrorKind, Group, Priority};
use butai_testkit::MemorySource;

use crate::kinds::{Script, assets, eventually, said, trace};

fn block_on<F: Future>(future: F) -> F::Output {
    struct Unpark(std::thread::Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, waker) = (pin!(future), Waker::from(Arc::new(Unpark(std::thread::current()))));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => return output,
            Poll::Pending => std::thread::park(),
        }
    }
}

#[test]
fn every_name_of_an_asset_gives_the_same_data() {
    let source = MemorySource::with([("Assets/\u{30ac}.txt", "hello")]);
    source.address("Assets/\u{30ac}.txt", "greeting");
    let assets = assets(&source, |_| {});
    assert!(assets.get::<String>("greeting").is_none());
    let first = assets.load::<String>("greeting").wait().unwrap();
    let id = Data::handle(&first).id().unwrap();
    for name in ["Assets/\u{30ac}.txt", ".\\Assets\\\u{30ab}\u{3099}.TXT", &id.to_string()] {
        assert!(Data::is_same(&first, &assets.load(name).wait().unwrap()), "{name}");
        assert_eq!(*assets.get::<String>(name).unwrap().get().unwrap(), "hello");
    }
    assert_eq!(&assets.load(id), Data::handle(&first));
    assert!(assets.get::<Bytes>(id).is_none());
    assert_eq!(&assets.load::<Bytes>(id).wait().unwrap()[..], b"hello");
}

#[test]
fn two_files_with_one_guid_keep_their_own_data() {
    let source = MemorySource::with([("a", "one"), ("b", "two")]);
    let id = "0123456789abcdef0123456789abcdef".parse().unwrap();
    source.id("a", id).id("b", id);
    let assets = assets(&source, |_| {});
    let both = ["b", "a"].map(|name| assets.load::<String>(name).wait().unwrap());
    assert_eq!([&*both[0], &*both[1]], ["two", "one"]);
}

#[test]
fn failures_name_the_asset_and_the_cause() {
    let source = MemorySource::with([("wrong", "say a\nleap"), ("wild", "panic oh no"), ("owner", "require wrong")]);
    let assets = assets(&source, |_| {});
    let failure = |name| assets.load::<Script>(name).wait().unwrap_err();
    assert_eq!(failure("wrong").to_string(), "wrong:2: no step is called `leap`");
    assert_eq!(failure("owner").to_string(), "wrong:2: no step is called `leap`");
    assert_eq!(failure("wild").to_string(), "wild: its loader panicked: oh no");
    let unknown = assets.load::<Script>("ownr").error().unwrap();
    assert_eq!((unknown.kind(), unknown.hint()), (ErrorKind::NotFound, Some("did you mean `owner`?")));
}

#[test]
fn a_file_name_suggests_its_path() {
    let source = MemorySource::with([("Assets/art/antihero.png", ""), ("Assets/art/hero.png", "")]);
    let assets = assets(&source, |_| {});
    for name in ["hero.png", "art/Hero.png", "some/other/folder/altogether/hero.png"] {
        let unknown = assets.load::<Bytes>(name).error().unwrap();
        assert_eq!(unknown.hint(), Some("did you mean `Assets/art/hero.png`?"), "{name}");
    }
}

#[test]
fn text_is_decoded_or_refused_with_its_line() {
    let files: [(_, &[u8]); 5] = [
        ("mark", b"\xef\xbb\xbfa\r\n"),
        ("little", b"\xff\xfea\0\r\0\n\0"),
        ("big", b"\xfe\xff\0a\0\r\0\n"),
        ("latin", b"a\ncaf\xe9"),
        ("cut", b"\xff\xfe\n\0a"),
    ];
    let assets = assets(&MemorySource::with(files), |_| {});
    for name in ["mark", "little", "big"] {
        assert_eq!(*assets.load::<String>(name).wait().unwrap(), "a\r\n");
    }
    for name in ["latin", "cut"] {
        assert_eq!(assets.load::<String>(name).wait().unwrap_err().line(), Some(2));
    }
}

#[test]
fn priorities_order_the_queue_and_dropping_cancels() {
    let source = MemorySource::with(["low", "first", "dropped", "raised", "high"].map(|name| (name, "trace order")));
    source.write("busy", "trace order\nhold");
    let (assets, trace) = (assets(&source, |_| {}), trace("order"));
    let busy = assets.load::<Script>("busy");
    eventually(|| trace.begun() == ["busy"]);
    let low = assets.load_with::<Script>("low", Priority::Low);
    let others = ["first", "raised"].map(|name| assets.load::<Script>(name));
    drop(assets.load::<Script>("dropped"));
    let high = assets.load_with::<Script>("high", Priority::High);
    others[1].hasten(Priority::High);
    assert!(busy.get().is_none() && high.poll().is_none());
    trace.open();
    block_on(low).unwrap();
    assert_eq!(trace.begun(), ["busy", "high", "raised", "first", "low"]);
}

#[test]
fn a_running_loader_learns_that_it_is_unwanted() {
    let source = MemorySource::with([("slow", "trace heed\nhold\nheed\nuse late"), ("late", "trace heed")]);
    let (assets, trace) = (assets(&source, |_| {}), trace("heed"));
    let slow = assets.load::<Script>("slow");
    eventually(|| trace.alive() == 1);
    drop(slow);
    trace.open();
    eventually(|| assets.get::<Script>("late").is_none() && trace.alive() == 0);
    assert_eq!(trace.begun(), ["slow"]);
    assert_eq!(assets.load::<Script>("slow").wait().unwrap().uses.len(), 1);
}

#[test]
fn an_owner_is_ready_only_with_its_dependencies_and_keeps_them() {
    let source = MemorySource::with([
        ("level", "trace owners\nuse tree\nuse absent\nuse tree"),
        ("tree", "trace owners\nuse bark"),
        ("bark", "trace owners\nhold\nsay rough"),
    ]);
    let (assets, trace) = (assets(&source, |_| {}), trace("owners"));
    let level = assets.load::<Script>("level");
    let mut group = Group::from_iter([level.clone()]);
    eventually(|| trace.alive() == 3);
    let progress = group.progress();
    assert_eq!((progress.done, progress.total, level.get().is_none()), (0, 3, true));
    trace.open();
    block_on(&mut group).unwrap();
    assert_eq!(group.progress().fraction, 1.0);
    let data = level.wait().unwrap();
    assert_eq!(data.uses[0].get().unwrap().uses[0].get().unwrap().text, "rough");
    assert_eq!(data.uses[1].error().unwrap().kind(), ErrorKind::NotFound);
    drop((level, group));
    assert_eq!(trace.alive(), 3);
    drop(data);
    eventually(|| trace.alive() == 0 && assets.memory() == 0);
}

#[test]
fn a_cycle_is_an_error_and_leaks_nothing() {
    let source = MemorySource::with([("a", "trace cycle\nuse b"), ("b", "trace cycle\nuse a"), ("c", "require c")]);
    let assets = assets(&source, |_| {});
    let back = assets.load::<Script>("a").wait().unwrap().uses[0].get().unwrap().uses[0].error().unwrap();
    assert_eq!(back.to_string(), "a: it depends on b, which depends on it");
    assert!(assets.load::<Script>("c").wait().is_err());
    eventually(|| trace("cycle").alive() == 0);
}

#[test]
fn long_chains_neither_overflow_nor_hang() {
    let chain = |verb: &str, length| {
        let source = MemorySource::with((0..length).map(|at| (at.to_string(), format!("{verb} {}", at + 1))));
        source.write(&length.to_string(), "say end");
        assets(&source, |_| {}).load::<Script>("0").wait()
    };
    assert!(chain("use", 20_000).is_ok());
    assert_eq!(chain("require", 40).unwrap().text, "end");
    assert!(chain("require", 5_000).unwrap_err().cause().contains("64 levels"));
}

#[test]
fn a_label_loads_the_files_of_one_kind() {
    let source = MemorySource::with([("a.script", "say a"), ("b.SCRIPT", "leap"), ("c.png", ""), ("d.script", "")]);
    source.label("a.script", "level1").label("b.SCRIPT", "level1").label("c.png", "level1");
    let assets = assets(&source, |_| {});
    let mut group = Group::from_iter(assets.load_label::<Script>("level1", Priority::Low).unwrap());
    assert_eq!(group.wait().unwrap_err().asset(), Some("b.SCRIPT"));
    let progress = group.progress();
    assert_eq!((progress.done, progress.failed, progress.total, group.errors().len()), (2, 1, 2, 1));
    assert_eq!(assets.load_label::<Bytes>("level1", Priority::Low).unwrap().len(), 3);
    let unknown = assets.load_label::<Bytes>("level2", Priority::Low).unwrap_err();
    assert_eq!(unknown.hint(), Some("did you mean `level1`?"));
}

#[test]
fn the_budget_keeps_the_most_recently_used() {
    let source = MemorySource::with(["a", "b", "c"].map(|name| (name, "trace budget\nsay 0123456789")));
    let (assets, trace) = (assets(&source, |options| options.budget = 25), trace("budget"));
    for name in ["a", "b", "a", "c", "a"] {
        assert_eq!(said(&assets.load(name)).len(), 10);
        eventually(|| assets.memory() <= 25);
    }
    assert_eq!(trace.begun(), ["a", "b", "c"]);
    let all = ["a", "b", "c"].map(|name| assets.load::<Script>(name).wait().unwrap());
    assert_eq!(assets.memory(), 30);
    drop(all);
    assets.free_unused();
    eventually(|| assets.memory() == 0 && trace.alive() == 0);
}

#[test]
fn a_failure_of_the_network_is_tried_again_on_request() {
    let assets = assets(&MemorySource::with([("far", "trace offline\noffline\nsay here")]), |_| {});
    let far = assets.load::<Script>("far");
    assert_eq!(far.wait().unwrap_err().kind(), ErrorKind::Io);
    trace("offline").open();
    assert_eq!(assets.load("far"), far);
    assert_eq!(said(&far), "here");
}

#[test]
fn handles_outlive_their_assets() {
    let source = MemorySource::with([("done", "say done"), ("busy", "trace closing\nhold\nuse next"), ("next", "")]);
    let (assets, trace) = (assets(&source, |_| {}), trace("closing"));
    let done = assets.load::<Script>("done").wait().unwrap();
    let busy = assets.load::<Script>("busy");
    eventually(|| trace.alive() == 1);
    let next = assets.load::<Script>("next");
    let closing = std::thread::spawn(|| drop(assets));
    trace.open();
    closing.join().unwrap();
    assert!(busy.poll().is_some());
    assert!(next.poll().unwrap().err().is_none_or(|error| error.kind() == ErrorKind::Cancelled));
    assert_eq!(done.text, "done");
}
