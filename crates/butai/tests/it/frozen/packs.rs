//! A catalog with its packs, and an `.effect` file.

use std::sync::Arc;

use butai_formats::{Effect, Sprites};
use butai_project::ProjectSource;
use butai_runtime::{Assets, Packs, Parameters, Part, Source};
use butai_scene::Scene;
use butai_testkit::Scratch;

use super::{options, path, read};

const SPARK: &str = "d33daf139a8959002d2a276b940a1dc3";

fn packs() -> Packs {
    Packs::open(path("0.1/packs")).unwrap()
}

#[test]
fn the_catalog_lists_every_asset_and_the_packs_hold_its_bytes() {
    let packs = packs();
    assert_eq!(packs.profile(), Some("demo"));
    let mut told = Vec::new();
    for it in packs.catalog().entries() {
        let bytes = packs.read(it, Part::File).unwrap().unwrap();
        assert!(*bytes == *read(&format!("0.1/game/{}", it.path())) && it.size() == bytes.len() as u64, "{it:?}");
        let (labels, used) =
            (Vec::from_iter(it.labels()), Vec::from_iter(it.dependencies().iter().map(|id| id.to_string())));
        told.push(format!("{} {} {:?} {labels:?} [{}]", it.id(), it.path(), it.address(), used.join(" ")));
    }
    told.sort();
    assert_eq!(
        told,
        [
            r#"21e62b4b883cab3bf03a9846e7feb9a4 Assets/greeting.txt None ["preload", "港"] []"#.to_owned(),
            format!(r#"39adf7a7d0a51572c3198238622d16a7 Assets/crate.prefab Some("crate") [] [{SPARK}]"#),
            format!(r#"524cb19f862a4f1d939d2ad38a254f22 Assets/sparks.effect None [] [{SPARK}]"#),
            r#"bc2cda97b4cd8edf44e354d993f86e6a Assets/下書き.txt Some("ui/greeting 1") [] []"#.to_owned(),
            format!(r#"{SPARK} Assets/spark.png Some("spark") [] []"#),
            r#"e576fbc2c80322c22ff7fd87ef47274a Assets/tale.txt None [] []"#.to_owned(),
        ]
    );
}

#[test]
fn packed_objects_and_import_settings_load() {
    let assets = Assets::new(Arc::new(packs())).unwrap();
    assert_eq!(*assets.load::<String>("ui/greeting 1").wait().unwrap(), "TODO\n");
    let scene = assets.load::<Scene>("crate").wait().unwrap();
    let node = scene.roots().next().unwrap();
    assert_eq!((node.name(), node.local_transform().position), ("Crate", [1.0, 2.0, 3.0].into()));
    let (image, id) = node.sprite().unwrap().sprite.asset().unwrap();
    assert_eq!(image.to_string(), SPARK);
    assert_eq!(assets.load::<Sprites>("spark").wait().unwrap().get(id).unwrap().pixels_per_unit, 50.0);
}

#[test]
fn an_effect_shows_the_same_particles() {
    let scratch = Scratch::copy_of(&path("0.1/game"));
    let loose = ProjectSource::open_with(scratch.root(), options(&scratch)).unwrap();
    for source in [Arc::new(loose) as Arc<dyn Source>, Arc::new(packs())] {
        let assets = Assets::new(source).unwrap();
        let effect = assets.load::<Effect>("Assets/sparks.effect").wait().unwrap();
        assert!(effect.duration() == 0.5 && effect.texture().unwrap().get().is_ok());
        let found = effect.particles_at(0.3, &Parameters::default()).map(|it| {
            let [red, _, blue, alpha] = it.color.to_srgb();
            [it.position.x, it.position.y, it.position.z, it.size, it.angle, red, blue, alpha]
        });
        let found: Vec<_> = found.flatten().collect();
        let wanted = [
            [0.669, 0.337, 0.475, 0.386, 0.471, 0.546, 0.454, 0.546],
            [0.443, 0.15, 0.342, 0.48, 0.079, 0.919, 0.081, 0.919],
            [0.786, 0.057, -0.35, 0.404, 0.471, 0.614, 0.386, 0.614],
            [0.505, 0.457, 0.393, 0.389, 0.471, 0.555, 0.445, 0.555],
        ];
        let is_near = found.iter().zip(wanted.as_flattened()).all(|(a, b)| (a - b).abs() < 0.001);
        assert!(is_near && found.len() == wanted.as_flattened().len(), "{found:?}");
    }
}
