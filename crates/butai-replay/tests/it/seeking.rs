//! The state after a seek equals the state after playing there, and both equal what the game had.

use std::collections::BTreeMap;

use butai_replay::{EventKind, Id, Input, Player, Precision, Recorder};
use butai_scene::{
    AssetId, Change, Holder, NodeId, Object, ObjectId, ObjectType, Patch, Place, PropertiesBuilder, Scene,
    SceneBuilder, Space,
};
use fastrand::Rng;

use crate::game::*;

fn node(number: i64) -> Object {
    let mut fields = PropertiesBuilder::new("Game.unity".into());
    fields.start(1);
    fields.text("health", 2, "100");
    fields.vector("aim", 3, &[0.0; 3]);
    Object::new(NodeId::own(ObjectId(number)), ObjectType::new("GameObject"), fields.finish())
}

fn first_scene() -> Scene {
    let mut scene = SceneBuilder::new(Space::UNITY);
    (1000..1003).for_each(|number| scene.add_node(0, node(number), Vec::new(), None));
    scene.finish()
}

/// A change that may or may not fit the scene.
fn any_patch(random: &mut Rng, scene: &Scene) -> Option<Patch> {
    let nodes: Vec<_> = scene.nodes().collect();
    let (chosen, other) = (*random.choice(&nodes)?, *random.choice(&nodes)?);
    let place = match random.u8(..4) {
        0 => Place { holder: Holder::Children(Some(other.id())), after: None },
        kind => {
            Place { holder: Holder::Children(other.parent().map(|it| it.id())), after: (kind > 1).then(|| other.id()) }
        }
    };
    match random.u8(..12) {
        0..4 => Some([Change::Add(node(random.i64(1000..1020)), place)].into_iter().collect()),
        4..6 if chosen.subtree().len() < nodes.len() => {
            Some(chosen.subtree().map(|it| Change::Remove(it.id())).collect())
        }
        6 => Some([Change::Move(chosen.id(), place)].into_iter().collect()),
        7 => Patch::set(chosen.object(), "aim", butai_scene::Value::from(node(0).properties().get("aim")?)).ok(),
        _ => Patch::set(chosen.object(), ["health", "aim.x"][random.usize(..2)], random.i32(..)).ok(),
    }
}

fn play_a_game(random: &mut Rng, recorder: &mut Recorder) {
    let (mut time, mut scene) = (random.f64() * 100.0, first_scene());
    for _ in 0..600 {
        time += [0.0, 0.0, 0.01, 0.1, random.f64() * 0.1][random.usize(..5)]
            + if random.u8(..100) == 0 { 5.0 } else { 0.0 };
        let id = Id::from(random.i64(0..6));
        match random.u8(..24) {
            0 => recorder.spawn(time, id, AssetId::from_bytes([random.u8(..3); 16])),
            1 => recorder.despawn(time, id),
            2 => recorder.teleport(time, id),
            3 => recorder.input(time, &id.to_string(), Input::Button(random.bool())),
            4 => recorder.input(time, &id.to_string(), Input::Vector2([random.f32(), random.f32()])),
            5 if random.u8(..4) == 0 => recorder.pause(time),
            6 => recorder.resume(time),
            7..15 => {
                if let Some(patch) = any_patch(random, &scene).filter(|patch| scene.apply(patch).is_ok()) {
                    recorder.patch(time, patch);
                }
            }
            _ => {
                let ids: Vec<_> = (0..6).filter(|_| random.u8(..5) > 0).map(Id::from).collect();
                let poses: Vec<_> = ids.iter().map(|_| at(random.f64())).collect();
                recorder.frame(time, &ids, &poses).unwrap();
            }
        }
    }
}

#[test]
fn seeking_equals_playing_and_following_every_event() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let bytes = bytes_of(every_frame(Precision::Fine), |recorder| play_a_game(random, recorder));
        let (mut player, mut wanderer) = (Player::new(open(bytes.clone())), Player::new(open(bytes.clone())));
        let (mut scene, mut spawned, mut inputs, mut passed) =
            (first_scene(), BTreeMap::new(), BTreeMap::new(), Vec::new());
        while !player.has_ended() {
            let events = if random.bool() { player.step(random.i64(1..9)) } else { player.advance(random.f64()) };
            for event in events.unwrap() {
                match &event.kind {
                    EventKind::Spawn(id, asset) => drop(spawned.insert(*id, *asset)),
                    EventKind::Despawn(id) => drop(spawned.remove(id)),
                    EventKind::Input(channel, value) => drop(inputs.insert(channel.to_string(), *value)),
                    EventKind::Patch(patch) => drop(scene.apply(patch).unwrap()),
                    _ => {}
                }
                passed.push(event);
            }
            let (played, time) = (player.state().unwrap(), player.time());
            wanderer.advance(random.f64() * 20.0 - 10.0).and_then(|_| wanderer.state()).unwrap();
            wanderer.seek(time).unwrap();
            let sought = open(bytes.clone()).state_at(time).unwrap();
            assert!(played == sought && wanderer.state().unwrap() == sought, "seed {seed} at {time}");
            assert!(sought.spawned().eq(spawned.clone()), "seed {seed} at {time}");
            assert!(sought.inputs().eq(inputs.iter().map(|(name, value)| (name.as_str(), *value))));
            let mut rebuilt = first_scene();
            rebuilt.apply(&sought.patch()).unwrap_or_else(|error| panic!("seed {seed} at {time}: {error}"));
            assert!(rebuilt.diff(&scene).is_empty(), "seed {seed} at {time}");
        }
        assert!(passed == events(&mut open(bytes)), "seed {seed}");
    }
}

#[test]
fn a_trimmed_part_has_the_states_of_the_whole() {
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let (mut whole, mut bytes) = (record(|recorder| play_a_game(random, recorder)), Vec::new());
        let all = times(&mut whole);
        let (from, to) = (all[all.len() / 3], all[all.len() * 2 / 3]);
        whole.trim(from, to, &mut bytes).unwrap();
        let mut part = open(bytes);
        assert_eq!((part.start(), part.end()), (from, to));
        for time in (0..50).map(|_| from + random.f64() * (to - from)) {
            let (ours, theirs) = (part.state_at(time).unwrap(), whole.state_at(time).unwrap());
            assert!(ours.poses() == theirs.poses() && ours.spawned().eq(theirs.spawned()), "seed {seed} at {time}");
            let [ours, theirs] = [ours, theirs].map(|state| {
                let mut scene = first_scene();
                scene.apply(&state.patch()).map(|_| scene).unwrap()
            });
            assert!(ours.diff(&theirs).is_empty(), "seed {seed} at {time}");
        }
    }
}

#[test]
fn endless_patches_do_not_pile_up() {
    let (mut scene, root) = (first_scene(), NodeId::own(ObjectId(1000)));
    let mut recording = record(|recorder| {
        for number in 1..500 {
            let before = (number > 1).then(|| NodeId::own(ObjectId(number - 1)));
            let bullet = Change::Add(node(number), Place { holder: Holder::Children(Some(root)), after: before });
            let hit = Patch::set(scene.get(root).unwrap().object(), "health", number).unwrap();
            let patch = hit.changes().iter().cloned().chain([bullet]).chain(before.map(Change::Remove)).collect();
            scene.apply(&patch).unwrap();
            recorder.patch(number as f64 / 10.0, patch);
        }
    });
    assert_eq!(recording.state_at(50.0).unwrap().patch().changes().len(), 2);
}
