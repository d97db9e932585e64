//! Assets, packs and instances.

use std::sync::Arc;
use std::time::Duration;

use butai_formats::{Audio, Effect, Particles, Prefabs, SceneAsset, Texture};
use butai_manual::example;
use butai_project::{PackingOptions, Project};
use butai_runtime::{Asset, Assets, Context, Error, Event, Group, Handle, Manager, Options, Packs, Priority, Result};
use butai_scene::{Patch, Space};

use crate::in_folder;

fn open(location: &str) -> Result<Assets> {
    Assets::new(butai_project::open_source(location)?)
}

#[test]
fn the_readmes_load_a_texture() {
    in_folder(|_| {
        let location = "game";
        example!("README.md", 1);
        assert!(hero.width() > 0);
        example!("README.ja.md", 1);
        assert!(hero.width() > 0);
        Ok(())
    });
}

#[test]
fn a_load_returns_at_once() {
    in_folder(|_| {
        let draw = |texture: &Texture| assert!(texture.width() > 0);
        example!("docs/loading.md", 1);
        draw(&*hero.wait()?);
        Ok(())
    });
}

#[test]
fn a_group_gives_progress() {
    in_folder(|_| {
        let assets = open("harbour")?;
        let draw_bar = |fraction| {
            assert!((0.0..=1.0).contains(&fraction));
            std::thread::sleep(Duration::from_millis(1));
        };
        example!("docs/loading.md", 2);
        assert_eq!((level.errors().len(), level.progress().fraction), (0, 1.0));
        assert!(assets.load::<Audio>("bell").get().is_some());
        Ok(())
    });
}

#[test]
fn a_changed_scene_arrives_as_a_patch() {
    in_folder(|scratch| {
        let mut options = Options::default();
        options.reload = butai_runtime::Reload::OnChange;
        let assets = Assets::with_options(butai_project::open_source("harbour")?, options)?;
        let harbour = assets.load::<SceneAsset>("harbour");
        harbour.wait()?;
        let mut follower = harbour.follow();
        follower.patch();
        scratch.replace("harbour/Assets/Scenes/Harbour.unity", "m_Name: Dock\n", "m_Name: Pier\n");
        let mut changes = 0;
        for _ in 0..6000 {
            let mut apply_to_world = |patch: &Patch| changes += patch.changes().len();
            example!("docs/loading.md", 3);
            if changes > 0 {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        assert_eq!(changes, 1);
        Ok(())
    });
}

#[test]
fn a_game_adds_a_kind() {
    example!("docs/loading.md", 4);
    in_folder(|scratch| {
        scratch.asset("game/Assets/intro.txt", 1, "hero\nGood evening.\n");
        let dialogue = open("game")?.load::<Dialogue>("Assets/intro.txt").wait()?;
        assert_eq!(dialogue.lines, ["Good evening."]);
        assert!(dialogue.portrait.get().is_some());
        Ok(())
    });
}

#[test]
fn packs_open_in_both_ways() {
    in_folder(|_| {
        let location = "packs";
        Project::open("game")?.pack(location, &PackingOptions::default())?;
        example!("docs/packs.md", 1);
        assert_eq!(*assets.load::<String>("greeting").wait()?, "Hello, stage!\n");
        Ok(())
    });
}

#[test]
fn a_scenes_meshes_are_drawn() {
    in_folder(|_| {
        let (source, mut parts) = (butai_project::open_source("harbour")?, 0);
        let mut draw = |_, _: &_, _: &_, _: &_| parts += 1;
        example!("docs/kinds.md", 1);
        assert!(parts > 50, "{parts}");
        Ok(())
    });
}

#[test]
fn particles_and_prefabs_are_emitted() {
    in_folder(|_| {
        let (assets, dt) = (open("game")?, 0.1);
        let loaded = (assets.load::<Effect>("sparks"), assets.load::<SceneAsset>("crate"));
        loaded.0.wait()?;
        loaded.1.wait()?;

        let mut particles = 0;
        let mut draw = |_, _, _| particles += 1;
        example!("docs/instances.md", 1);
        assert!(particles >= 12, "{particles}");

        let (mut props, mut meshes) = (Manager::new(&assets, Prefabs::default()), 0);
        let mut draw = |_: &_, _: &_, _| meshes += 1;
        example!("docs/instances.md", 2);
        props.update(dt);
        assert_eq!((meshes, props.state(placed).unwrap().meshes().count()), (2, 1));
        Ok(())
    });
}

#[test]
fn the_effect_file_loads() {
    in_folder(|scratch| {
        let examples = butai_testkit::manual::examples(&["toml"]);
        let example = examples.iter().find(|it| it.page == "docs/instances.md").unwrap();
        scratch.write("game/Assets/sparks.effect", &example.code);
        assert_eq!(open("game")?.load::<Effect>("sparks").wait()?.duration(), 0.5);
        Ok(())
    });
}

#[test]
fn a_game_reads_a_declared_component() {
    in_folder(|scratch| {
        scratch.write("game/butai-components.toml", "[Door]\nspeed = 1.5\n");
        scratch.write("game/Assets/meadow.unity", MEADOW);
        scratch
            .write("game/Assets/meadow.unity.meta", "fileFormatVersion: 2\nguid: 7e0c1d5a9b3f4e62a8c47d10f5b2e963\n");
        let (assets, mut speeds) = (open("game")?, Vec::new());
        let mut add_door = |speed| speeds.push(speed);
        example!("docs/components.md", 1);
        assert_eq!(speeds, [Some(1.5)]);
        Ok(())
    });
}

const MEADOW: &str = "%YAML 1.1
%TAG !u! tag:unity3d.com,2011:
--- !u!1 &1
GameObject:
  m_Component:
  - component: {fileID: 2}
  - component: {fileID: 3}
  m_Name: Gate
--- !u!4 &2
Transform:
  m_GameObject: {fileID: 1}
  m_Father: {fileID: 0}
--- !u!114 &3
MonoBehaviour:
  m_GameObject: {fileID: 1}
  m_Script: {fileID: 0}
  m_EditorClassIdentifier: Door
";
