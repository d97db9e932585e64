use butai_formats::{Effect, EffekseerEffect};
use butai_scene::Space;
use butai_testkit::{MemorySource, media};

use super::{assets, assets_in, game, reload};

#[test]
fn real_effects_load_with_their_textures_and_no_cut_of_them_does() {
    let Some(folder) = butai_testkit::data().map(|it| it.join("media/effects")) else { return };
    let read = |name: &str| std::fs::read(folder.join(name)).unwrap();
    for (name, count) in [("Laser01", 3), ("Simple_Ribbon_Sword", 1), ("Simple_Turbulence_Fireworks", 2)] {
        let whole = read(&format!("{name}.efkefc"));
        let source = MemorySource::with((0..=whole.len()).map(|cut| (format!("fx/{cut}"), &whole[..cut])));
        for texture in ["LaserMain01", "Particle01", "Particle02", "SwordLine01"] {
            source.write(&format!("fx/Texture/{texture}.png"), read(&format!("Texture/{texture}.png")));
        }
        let assets = assets(source.open(), Space::UNITY);
        let cuts: Vec<_> = (0..whole.len()).map(|cut| assets.load::<EffekseerEffect>(&format!("fx/{cut}"))).collect();
        assert!(cuts.iter().all(|cut| cut.wait().is_err_and(|error| error.hint().is_some())));

        let effect = assets.load::<EffekseerEffect>(&format!("fx/{}", whole.len())).wait().unwrap();
        assert_eq!((effect.bytes(), effect.files().len()), (&whole[..], count));
        effect.files().for_each(|(path, _)| assert_eq!(effect.file(path).unwrap()[..], read(path)));
    }
}

#[test]
fn files_are_found_as_windows_finds_them_and_follow_reloads() {
    let game = game();
    let listed = ["..\\Shared\\a.efkmodel", "GLOW.png", "gone.wav"];
    game.asset("Assets/fx/e.efkefc", 1, media::effect(1700, &listed));
    game.asset("Assets/Shared/a.efkmodel", 2, "model");
    game.asset("Assets/fx/glow.png", 3, "glow");
    let assets = assets_in(&game, Space::UNITY);
    let handle = assets.load::<EffekseerEffect>("Assets/fx/e.efkefc");
    let effect = handle.wait().unwrap();
    assert_eq!(effect.file(listed[0]).unwrap()[..], *b"model");
    assert_eq!(effect.file("./GLOW.png").unwrap()[..], *b"glow");
    assert_eq!(effect.file("gone.wav").unwrap_err().asset(), Some("Assets/fx/gone.wav"));
    assert!(effect.file("other.png").unwrap_err().cause().contains("lists no such file"));

    game.asset("Assets/fx/gone.wav", 4, "back");
    reload::<EffekseerEffect>(&assets, "Assets/fx/e.efkefc");
    assert_eq!(handle.wait().unwrap().file("gone.wav").unwrap()[..], *b"back");
}

#[test]
fn loading_one_as_a_particle_effect_names_the_right_kind() {
    let whole = media::effect(1700, &[]);
    let source = MemorySource::with([("a.efkefc", &whole[..]), ("b.efkefc", &b"EFKE\xff"[..])]);
    let assets = assets(source.open(), Space::UNITY);
    for name in ["a.efkefc", "b.efkefc"] {
        assert_eq!(assets.load::<Effect>(name).wait().unwrap_err().hint(), Some("load it as `EffekseerEffect`"));
    }
}
