use butai_formats::Effect;
use butai_project::Project;
use butai_runtime::{Data, Parameters, Result};
use butai_scene::Space;
use butai_testkit::{MemorySource, Scratch};

use super::{assets, assets_in, game, project_options};

fn load(bytes: impl AsRef<[u8]>) -> Result<Data<Effect>> {
    let source = MemorySource::with([("a.effect", bytes.as_ref()), ("dot.png", &[][..])]);
    assets(source.address("dot.png", "dot").open(), Space::UNITY).load("a.effect").wait()
}

#[test]
fn mistakes_are_named_with_their_line_and_a_next_step() {
    for (line, cause, hint) in [
        ("colour = '#ffffff'", "no key `colour`", "did you mean `color`?"),
        ("speed = { min = 1, mx = 2 }", "no key `mx`", "did you mean `max`?"),
        ("speed = { min = 1 }", "`max` is missing", "add it"),
        ("speed = { min = 2, max = 1 }", "`min` above its `max`", "exchange"),
        ("lifetime = [1, 2]", "cannot be a list", "{ min = 1, max = 2 }"),
        ("lifetime = 0", "`lifetime` cannot be 0", "0.001 to 3600"),
        ("drag = nan", "`drag` cannot be nan", "0 to 1000000"),
        ("duration = '2s'", "must be a number", "without quotes"),
        ("duration = 1,5", "", "a point in decimals"),
        ("rate = 2", "duplicate key", "TOML"),
        ("seed = 1.5", "whole number", "round"),
        ("gravity = -9.8", "three numbers", "[x, y, z]"),
        ("direction = [0, 0, 0]", "no length", "up is"),
        ("size = []", "has 0 items", "remove the key"),
        ("color = 'red'", "no colour", "#ff8020"),
        ("blend = 'aditive'", "cannot be 'aditive'", "did you mean `additive`?"),
        ("shape = { sphere = 1, disc = 1 }", "one shape", "{ sphere = 1 }"),
        ("bursts = [{ time = 1, count = 1 }]", "less than the duration", "longer"),
        ("texture = 'dot'", "must be \"GUID:\"", "write texture = \"GUID:8000"),
    ] {
        let error = load(format!("butai-effect = 1\nrate = 1\n{line}\n")).unwrap_err();
        assert_eq!((error.asset(), error.line()), (Some("a.effect"), Some(3)), "{error}");
        assert!(error.cause().contains(cause) && error.hint().unwrap().contains(hint), "{error:?}");
    }
    for (text, cause) in [
        ("", "not a Butai effect"),
        ("butai-effect = 2\nnew = 1", "is 2, and this Butai reads version 1"),
        ("butai-effect = 1", "emits nothing"),
        ("butai-effect = 1\nrate = 60_000\nlifetime = 2", "up to 120000 particles"),
    ] {
        assert!(load(text).unwrap_err().cause().contains(cause), "{text}");
    }
}

#[test]
fn reads_what_windows_saves_and_every_form_of_toml() {
    let plain = "butai-effect = 1\nbursts = [{ count = 16 }]\nspeed = { min = 1, max = 2 }\n";
    let long = "\u{feff}butai-effect = 1\r\n[[bursts]]\r\ncount = 0x10\r\n[speed]\r\nmin = +1\r\nmax = 2e0 # 速さ";
    let wide: Vec<_> = long.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let shown = |bytes: &[u8]| load(bytes).unwrap().particles_at(0.5, &Parameters::default()).collect::<Vec<_>>();
    assert_eq!(shown(plain.as_bytes()).len(), 16);
    assert_eq!(shown(long.as_bytes()), shown(plain.as_bytes()));
    assert_eq!(shown(&wide), shown(plain.as_bytes()));
}

#[test]
fn altered_files_give_errors_or_finite_particles() {
    let (text, mut random) = (game().read("Assets/sparks.effect"), fastrand::Rng::with_seed(5));
    for _ in 0..300 {
        let mut bytes = text.clone().into_bytes();
        bytes[random.usize(..text.len())] = *random.choice(b"019-e.[]{}\"#,\n \xff").unwrap();
        match load(bytes) {
            Ok(effect) => assert!(
                (effect.particles_at(0.3, &Parameters::default())).all(|it| glam::Vec3::from(it.position).is_finite())
            ),
            Err(error) => assert!(error.line().is_some() && error.hint().is_some(), "{error}"),
        }
    }
}

#[test]
fn the_texture_loads_with_the_effect_and_is_a_reference() {
    let game = game();
    let effect = assets_in(&game, Space::UNITY).load::<Effect>("sparks").wait().unwrap();
    assert_eq!(effect.texture().unwrap().get().unwrap().width(), 8);

    let source = assets_in(&game, Space::UNITY).source();
    let id = source.catalog().find("Assets/spark.png").unwrap().id();
    assert_eq!(source.catalog().find("sparks").unwrap().dependencies(), [id]);

    for file in ["Assets/spark.png", "Assets/spark.png.meta"] {
        std::fs::remove_file(game.path(file)).unwrap();
    }
    let findings = || Project::open_with(game.root(), project_options(&game)).unwrap().check().findings;
    let places: Vec<_> = findings().iter().map(|it| (it.path().to_owned(), it.line())).collect();
    assert_eq!(places, [("Assets/sparks.effect".to_owned(), Some(16))]);
    let effect = assets_in(&game, Space::UNITY).load::<Effect>("sparks").wait().unwrap();
    assert!(effect.texture().unwrap().get().is_err());

    game.replace("Assets/sparks.effect", "texture", "# texture");
    assert!(findings().is_empty());
}

#[test]
fn the_samples_petals_fall() {
    let effect = assets_in(&Scratch::sample(), Space::UNITY).load::<Effect>("petals").wait().unwrap();
    assert!(effect.particles_at(4.0, &Parameters::default()).any(|it| it.position.y < -1.0));
}
