//! Threads load, drop and reload at random, over dependencies that change and sometimes form cycles.

use std::sync::Arc;

use butai_runtime::{Handle, Priority, Reload};
use butai_testkit::MemorySource;
use fastrand::Rng;

use crate::kinds::{Script, assets, eventually, trace};

const FILES: usize = 40;

fn script(random: &mut Rng, trace: &str, own: usize, edition: usize) -> String {
    let mut text = format!("trace {trace}\nheed\n");
    for _ in 0..random.usize(..3) {
        let other = if random.u8(..10) == 0 { random.usize(..FILES) } else { random.usize(own + 1..FILES + 1) };
        text += &format!("{} {other}\n", if other > own && random.bool() { "require" } else { "use" });
    }
    text + &format!("say [{own}.{edition}]")
}

#[test]
fn loading_dropping_and_reloading_at_once_leaks_nothing() {
    for (seed, threads, budget) in [(1, 1, 0), (2, 4, 0), (3, 2, 300), (4, 3, 1 << 30)] {
        let name = format!("stress{seed}");
        let mut random = Rng::with_seed(seed);
        let source = MemorySource::with((0..FILES).map(|at| (at.to_string(), script(&mut random, &name, at, 0))));
        source.write(&FILES.to_string(), "");
        let assets = assets(&source, |it| (it.threads, it.budget, it.reload) = (threads, budget, Reload::OnChange));

        let play = |mut random: Rng| {
            let mut held: Vec<Handle<Script>> = Vec::new();
            for _ in 0..4_000 {
                let priority = [Priority::Low, Priority::Normal, Priority::High][random.usize(..3)];
                let handle = assets.load_with(&random.usize(..FILES).to_string(), priority);
                match random.u8(..8) {
                    0 | 1 => drop(handle.wait()),
                    2 => held.truncate(random.usize(..=held.len())),
                    3 => held.push(handle),
                    _ => drop(handle.get()),
                }
            }
            held
        };
        let held: Vec<_> = std::thread::scope(|scope| {
            let players = [random.fork(), random.fork(), random.fork()].map(|it| scope.spawn(|| play(it)));
            for edition in 1..400 {
                let at = random.usize(..FILES);
                source.write(&at.to_string(), script(&mut random, &name, at, edition));
                assets.refresh().unwrap();
            }
            players.into_iter().flat_map(|player| player.join().unwrap()).collect()
        });

        (0..FILES).for_each(|at| _ = source.write(&at.to_string(), format!("trace {name}\nsay last")));
        assets.refresh().unwrap();
        assert!(held.iter().all(|handle| handle.wait().unwrap().text == "last"));
        drop(held);
        eventually(|| {
            assets.free_unused();
            trace(&name).alive() == 0 && assets.memory() == 0
        });
        let last_source = Arc::downgrade(&assets.source());
        drop(assets);
        assert_eq!(last_source.strong_count(), 0);
    }
}
