//! A game without a window. It runs the same from a project, a folder of packs or a URL:
//!
//! ```sh
//! cargo run -p example-game -- examples/game --watch
//! ```
//!
//! With `--watch` it then waits a minute for an edit to `Assets/greeting.txt`.
//!
//! With `--level SCENE [--record FILE]` it runs through a level of your own project instead: see `level.rs`.

mod level;

use std::ffi::OsStr;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use butai_formats::{Audio, Effect, Particles, Prefabs, SceneAsset, Sounds, Texture};
use butai_runtime::{Assets, Error, Group, Manager, Options, Priority, Reload, Result};

const FRAME: f64 = 1.0 / 60.0;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let outcome = match &arguments[..] {
        [location] => run(location, Reload::Never),
        [location, flag] if flag == "--watch" => run(location, Reload::OnChange),
        [location, flag, name] if flag == "--level" => visit(location, name, None),
        [location, flag, name, record, file] if flag == "--level" && record == "--record" => {
            visit(location, name, Some(Path::new(file)))
        }
        _ => Err(Error::invalid("usage: example-game LOCATION [--watch | --level SCENE [--record FILE]]")),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    error.hint().into_iter().for_each(|hint| eprintln!(" hint: {hint}"));
    ExitCode::FAILURE
}

fn visit(location: &OsStr, name: &OsStr, recording: Option<&Path>) -> Result<()> {
    level::run(&Assets::new(butai_project::open_source(location)?)?, &name.to_string_lossy(), recording)
}

fn run(location: &OsStr, reload: Reload) -> Result<()> {
    let mut options = Options::default();
    options.reload = reload;
    let assets = Assets::with_options(butai_project::open_source(location)?, options)?;

    let greeting = assets.load_with::<String>("greeting", Priority::High);
    let hero = assets.load::<Texture>("hero");
    let shown = greeting.wait()?;
    println!("greeting: {}", shown.trim());
    let texture = hero.wait()?;
    println!("hero: {} x {} pixels", texture.width(), texture.height());

    let _level = load_level(&assets)?;
    play(&assets)?;

    if reload == Reload::OnChange {
        println!("waiting for the greeting to change");
        let start = Instant::now();
        while *greeting.wait()? == *shown {
            if start.elapsed() > Duration::from_secs(60) {
                return Err(Error::invalid("the greeting did not change"));
            }
            std::thread::sleep(Duration::from_secs_f64(FRAME));
        }
        println!("greeting: {}", greeting.wait()?.trim());
    }
    Ok(())
}

/// The group keeps the level in memory. A loading screen would show its progress in each frame.
fn load_level(assets: &Assets) -> Result<Group> {
    let mut level = Group::default();
    level.extend(assets.load_label::<SceneAsset>("level1", Priority::Normal)?);
    level.add(assets.load::<Effect>("sparks"));
    level.add(assets.load::<Audio>("chime"));
    level.wait()?;
    println!("level1: {} assets", level.progress().total);
    Ok(level)
}

/// One second of play.
fn play(assets: &Assets) -> Result<()> {
    let mut props = Manager::new(assets, Prefabs::default());
    let mut effects = Manager::new(assets, Particles::default());
    // With speakers, `Sounds::on_device()` takes the place of the mixer.
    let (kind, mut mixer) = Sounds::with_mixer(48_000)?;
    let mut sounds = Manager::new(assets, kind);

    for x in [-2.0, 0.0, 2.0] {
        let placed = props.emit("crate")?;
        props.parameters_mut(placed)?.transform.position.x = x;
    }
    let sparks = effects.emit("sparks")?;
    let parameters = effects.parameters_mut(sparks)?;
    (parameters.transform.position.y, parameters.looping) = (1.0, true);
    let chime = sounds.emit_unique("chime")?;
    sounds.parameters_mut(chime)?.kind.volume = 0.5;

    let (mut frames, mut peak) = ([[0.0; 2]; 800], 0.0f32);
    for _ in 0..60 {
        props.update(FRAME);
        effects.update(FRAME);
        sounds.update(FRAME);
        // A real game does this in its audio callback.
        mixer.mix(&mut frames);
        peak = frames.as_flattened().iter().fold(peak, |most, sample| most.max(sample.abs()));
    }

    for (_, _, placement) in props.iter() {
        let meshes: Vec<_> = placement.meshes().collect();
        println!("crate: {} meshes at x = {}", meshes.len(), meshes.first().map_or(0.0, |it| it.matrix.w.x));
    }
    println!("sparks: {} particles", effects.state(sparks).map_or(0, |it| it.particles().count()));
    println!("chime: peak {:.0}%", peak * 100.0);
    Ok(())
}
