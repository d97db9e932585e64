//! What is resolved from the changed objects alone equals a fresh resolve of the file, down to each value's line.

use std::fmt::Write;

use butai_edit::draft::{Action, Buffer, Slot};
use butai_project::{Asset, AssetType, Project};
use butai_scene::{Located, PropertyPath, Scene};
use butai_testkit::Scratch;
use butai_testkit::yaml::{file, instance, node, object, script, stub};
use butai_unity::objects::Preset;
use butai_unity::{Document, Resolved, Splice};
use fastrand::Rng;

use crate::open_file::{OpenFile, difference, project};

fn describe_scene(scene: &Scene) -> String {
    let mut text = String::new();
    for (node, world) in scene.nodes().zip(scene.world_matrices()) {
        writeln!(text, "{} {:?} {world:?}", node.path(), node.instance()).unwrap();
    }
    for located in scene.objects() {
        let (object, fields) = (located.object(), located.object().properties());
        writeln!(text, "{} {} {:?} {:?}", located.path(), object.id(), object.object_type(), fields.origin()).unwrap();
        let mut pending: Vec<_> = fields.fields().collect();
        while let Some(value) = pending.pop() {
            let origin = value.origin();
            writeln!(text, "{:?} {:?} {origin} {}", value.key(), value.shape(), origin.is_override()).unwrap();
            pending.extend(value.children());
        }
    }
    text
}

fn describe(resolved: &Resolved) -> String {
    let mut text = describe_scene(resolved.scene());
    writeln!(text, "{:#?}\n{:#?}", resolved.warnings(), resolved.skipped()).unwrap();
    for root in resolved.scene().nodes().filter(|it| it.instance().is_some()) {
        let source = root.id().instance().and_then(|it| resolved.instance_source(it));
        let origin = source.and_then(|it| it.scene().roots().next()).map(|it| it.object().properties().origin());
        writeln!(text, "{} {origin:?}", resolved.display_id(root.id())).unwrap();
    }
    text
}

/// A whole resolve packs every value anew.
fn shares_values(before: &Scene, after: &Scene) -> bool {
    let address = |it: Located<'_>| Some(it.object().properties().fields().next()?.key()?.as_ptr());
    before.objects().zip(after.objects()).any(|(old, new)| address(old).is_some() && address(old) == address(new))
}

/// A scene with all that the resolver warns of or skips, with roots that go by their numbers.
fn flawed() -> Scratch {
    let scratch = Scratch::unity();
    let boat = [node(10, "Boat", 0, &[21], &[15]), script(15, 10, 9, "oar: {fileID: 21}\nstops:\n- 1\n- 2")];
    scratch.asset("Assets/Boat.prefab", 1, file(&[boat.concat(), node(20, "Oar", 11, &[], &[])]));
    let changes = [
        (10, "m_Name", "Ferry"),
        (11, "m_RootOrder", "2"),
        (15, "stops.Array.size", "3"),
        (15, "stops.Array.data[4]", "1"),
        (15, "oar", "{fileID: 301}"),
        (77, "m_Name", "Gone"),
    ];
    let removal = format!("m_RemovedGameObjects:\n- {}", butai_testkit::yaml::external(1, 20));
    let numbered = |id, name, order| node(id, name, 0, &[], &[]) + &format!("  m_RootOrder: {order}\n");
    let objects = [
        object(104, "RenderSettings", 1, "m_Fog: 0"),
        numbered(50, "First", 1),
        instance(100, 1, 0, &changes, ""),
        instance(200, 404, 0, &[(5, "m_Name", "Lost"), (6, "m_RootOrder", "4")], ""),
        instance(300, 1, 0, &changes[..4], &removal),
        stub(4, "Transform", 301, 300, 1, 11),
        stub(4, "Transform", 302, 300, 1, 21),
        node(400, "Stranded", 302, &[], &[]),
        node(500, "Orphan", 999, &[], &[505, 506]),
        script(505, 500, 9, "boat: {fileID: 301}\nnote: short"),
        numbered(600, "Last", 3),
    ];
    scratch.asset("Assets/Flawed.unity", 2, file(&objects));
    scratch.asset("Assets/Windows.unity", 3, file(&objects).trim_end().replace('\n', "\r\n"));
    scratch
}

/// Calls `test` with scenes and prefabs of each project, and with how many turns to give that file.
fn for_files(mut test: impl FnMut(&Project, Asset<'_>, usize, &mut Rng)) {
    let (mut random, made_up) =
        (Rng::with_seed(std::env::var("SEED").map_or(7, |seed| seed.parse().unwrap())), [Scratch::sample(), flawed()]);
    let real = butai_testkit::projects().into_iter().map(|(_, root)| (root, 10));
    for (root, turns) in real.chain([(made_up[0].root(), 30), (made_up[1].root(), 400)]) {
        let project = project(&root);
        for sort in [AssetType::Scene, AssetType::Prefab] {
            let fit = project.assets().filter(|it| it.asset_type() == sort && it.size() < 100_000);
            for asset in random.choose_multiple(fit, 3) {
                test(&project, asset, turns, &mut random);
            }
        }
    }
}

fn any_action(scene: &Scene, random: &mut Rng) -> Option<Action> {
    let node = random.choice(scene.nodes())?;
    let objects: Vec<_> = node.objects().chain(scene.loose_objects().take(1)).collect();
    let object = random.choice(objects)?.object();
    let mut leaves = Vec::new();
    PropertyPath::walk(object.properties().fields(), |path, value| {
        leaves.extend((value.text().is_some() || value.reference().is_some()).then(|| (path(), value)));
        true
    });
    let text = random.choice(["-7.25", "0", "it's: 提灯", "", "two\nlines", &"long words ".repeat(20)])?.to_owned();
    let mut options = butai_edit::set::Options::default();
    options.is_text = true;
    Some(match (random.u8(..6), random.choice(leaves)) {
        (0, _) => Action::Rename(node.id(), text),
        (1 | 2, _) | (_, None) => Action::Shift(node.id(), [random.f32(), 1.0, 0.0].into()),
        (3, Some((path, value))) if value.origin().is_override() => Action::Revert(object.id(), path),
        (_, Some((path, value))) if value.reference().is_some() => {
            let target = format!("&{}", random.choice(scene.nodes())?.id());
            Action::Set(object.id(), path, if random.bool() { target } else { "None".into() }, options)
        }
        (_, Some((path, _))) => Action::Set(object.id(), path, text, options),
    })
}

/// An edit of the hierarchy, on up to four nodes.
fn any_rearrangement(project: &Project, draft: &Buffer, random: &mut Rng) -> Option<Action> {
    let (scene, count) = (draft.resolved().scene(), random.usize(1..5));
    let nodes: Vec<_> = random.choose_multiple(scene.nodes(), count).into_iter().map(|node| node.id()).collect();
    let other = random.choice(scene.nodes())?;
    let slot = match random.u8(..3) {
        0 => Slot { parent: other.parent().map(|it| it.id()), before: Some(other.id()) },
        1 => Slot { parent: Some(other.id()), before: None },
        _ => Slot::default(),
    };
    let prefabs: Vec<_> =
        project.assets().filter(|it| it.asset_type() == AssetType::Prefab && it.size() < 20_000).collect();
    Some(match random.u8(..11) {
        0 | 1 => Action::ReparentAll(nodes, slot),
        2 => Action::DeleteAll(nodes),
        3 => Action::Duplicate(nodes),
        4 => Action::Paste(draft.copy(&nodes), slot),
        5 => Action::Group(nodes),
        6 => Action::Create(*random.choice(&Preset::SHAPES)?, slot, Some([1.0, 2.0, 3.0].into())),
        7 => Action::Instantiate(random.choice(prefabs)?.guid()?, slot, None),
        8 => Action::AddComponent(other.id(), "AudioSource".into()),
        9 => Action::RemoveComponent(other.components().last()?.id()),
        _ => Action::Place(nodes.into_iter().map(|id| (id, other.local_transform())).collect()),
    })
}

#[test]
fn a_draft_shows_what_its_bytes_resolve_to() {
    let [steps, shared, shifted] = follow_steps(|_, draft, random| any_action(draft.resolved().scene(), random));
    assert!(shared * 4 > steps * 3 && shifted > 100, "{steps} steps, {shared} revised, {shifted} with other lines");
}

#[test]
fn so_it_does_after_edits_of_the_hierarchy() {
    let [steps, shared, shifted] = follow_steps(|project, draft, random| {
        // Copies of copies would grow without end.
        any_rearrangement(project, draft, random).filter(|_| draft.bytes().len() < 120_000 && draft.steps() < 12)
    });
    assert!(shifted > 150, "{steps} steps, {shared} relinked, {shifted} with other lines");
}

/// Counts the steps, those that needed no whole resolve, and those of them that changed the number of lines.
fn follow_steps(choose: impl Fn(&Project, &Buffer, &mut Rng) -> Option<Action>) -> [usize; 3] {
    let (mut steps, mut shared, mut shifted) = (0, 0, 0);
    for_files(|project, asset, turns, random| {
        let Ok(mut draft) = Buffer::open(asset) else { return };
        let (original, mut first) = (draft.bytes().to_vec(), None);
        for _ in 0..turns {
            let (before, bytes) = (draft.resolved().clone(), draft.bytes().to_vec());
            first.get_or_insert_with(|| (before.clone(), describe(&before)));
            let action = choose(project, &draft, random).filter(|_| random.u8(..3) > 0);
            let applied = match &action {
                Some(action) => draft.apply(project, action).ok(),
                None if random.u8(..3) > 0 => Some(draft.undo(project).unwrap()),
                None => Some(draft.redo(project).unwrap()),
            };
            assert_eq!(draft.is_unsaved(), draft.bytes() != original);
            if draft.bytes() == bytes {
                continue;
            }
            let (now, fresh) = (draft.resolved(), OpenFile::new(project, draft.path(), draft.bytes()).unwrap());
            let had = Document::parse(&*bytes).unwrap();
            let faults = action.as_ref().map(|_| butai_unity::damage::new_faults(&fresh.document, &[&had]).unwrap());
            assert_eq!(faults.unwrap_or_default(), Default::default(), "{asset:?}: {action:?}");
            assert_eq!(difference(&describe(now), &describe(&fresh.resolved)), None, "{asset:?}: {action:?}");
            let mut patched = before.scene().clone();
            patched.apply(&applied.unwrap().patch).unwrap();
            assert!(patched.diff(fresh.resolved.scene()).is_empty(), "{asset:?}: {action:?}");

            let is_shared = shares_values(before.scene(), now.scene());
            let lines = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count();
            steps += 1;
            shared += usize::from(is_shared);
            shifted += usize::from(is_shared && lines(&bytes) != lines(draft.bytes()));
        }
        let stored = Scene::decode(&draft.resolved().scene().encode()).unwrap();
        assert_eq!(difference(&describe_scene(&stored), &describe_scene(draft.resolved().scene())), None);
        assert!(first.is_none_or(|(resolved, text)| describe(&resolved) == text), "an earlier version has changed");
        while draft.steps() > 0 {
            draft.undo(project).unwrap();
        }
        assert!(draft.bytes() == original, "{asset:?}");
    });
    [steps, shared, shifted]
}

#[test]
fn any_node_of_the_sample_moves_without_a_whole_resolve() {
    let scratch = Scratch::sample();
    let project = project(&scratch.root());
    let mut draft = Buffer::open(project.find("harbour").unwrap()).unwrap();
    for node in draft.resolved().clone().scene().nodes() {
        let before = draft.resolved().clone();
        draft.apply(&project, &Action::Shift(node.id(), [1.0, 2.0, 3.0].into())).unwrap();
        let moved = draft.resolved().clone();
        draft.undo(&project).unwrap();
        assert!(!before.scene().diff(moved.scene()).is_empty() && !draft.is_unsaved(), "{node:?}");
        assert!(shares_values(before.scene(), draft.resolved().scene()), "{node:?}");
    }
}

/// Nodes are kept in pages, which take up the shifts of many edits when they are next read.
#[test]
fn lines_of_a_large_scene_are_right_after_many_unseen_edits() {
    let scratch = flawed();
    let part = |nth: i64| match nth % 20 {
        0 => instance(nth * 10, 1, 0, &[(10, "m_Name", "Ferry")], ""),
        _ => node(nth * 10, "Rock", 0, &[], &[]),
    };
    scratch.asset("Assets/Large.unity", 4, file(&Vec::from_iter((1..1000).map(part))));
    let (project, mut random) = (project(&scratch.root()), Rng::with_seed(8));
    let mut draft = Buffer::open(project.find("Assets/Large.unity").unwrap()).unwrap();
    let ids: Vec<_> = draft.resolved().scene().nodes().map(|it| it.id()).collect();
    let mut patched = draft.resolved().scene().clone();
    for run in [1, 3, 10, 150, 30] {
        let near = random.usize(..ids.len() - 40);
        for _ in 0..run {
            let id = ids[near + random.usize(..40)];
            let applied = match random.u8(..4) {
                0 => draft.undo(&project),
                1 => draft.apply(&project, &Action::Shift(id, [1.0; 3].into())),
                _ => draft.apply(&project, &Action::Rename(id, "line\n".repeat(random.usize(..9)) + "end")),
            };
            patched.apply(&applied.unwrap().patch).unwrap();
        }
        let fresh = OpenFile::new(&project, draft.path(), draft.bytes()).unwrap().resolved;
        assert_eq!(difference(&describe(draft.resolved()), &describe(&fresh)), None);
        assert!(patched.diff(fresh.scene()).is_empty() && shares_values(&patched, draft.resolved().scene()));
    }
}

/// No action makes most of these changes, so they try what the resolver must notice by itself.
#[test]
fn any_change_to_one_object_is_revised_rightly_or_not_at_all() {
    let (mut revised, mut declined) = (0, 0);
    for_files(|project, asset, turns, random| {
        let Some(file) = OpenFile::new(project, &asset.path(), asset.read().unwrap()) else { return };
        let resolver = project.resolver();
        let instances: Vec<_> = file.document.objects().filter(|it| it.class() == "PrefabInstance").collect();
        for _ in 0..turns * 3 {
            let chosen = random.choice(&instances).copied().filter(|_| random.bool());
            let Some(old) = chosen.or_else(|| random.choice(file.document.objects())) else { return };
            let mut lines: Vec<_> = old.raw().split_inclusive(|&byte| byte == b'\n').map(<[u8]>::to_vec).collect();
            let at = random.usize(1..lines.len());
            let last_letter = lines[at].iter().rposition(u8::is_ascii_alphanumeric);
            match (random.u8(..6), last_letter) {
                (0, _) => drop(lines.drain(at..lines.len().min(at + random.usize(1..6)))),
                (1, _) => lines.insert(at, lines[at].clone()),
                (2, _) | (_, None) => lines.insert(at, b"\n".to_vec()),
                (_, Some(column)) => lines[at][column] = random.u8(b'0'..=b'9'),
            }
            let mut document = file.document.clone();
            if document.apply([Splice::new(old.span(), lines.concat())]).is_err() {
                continue;
            }
            let Some(new) = document.objects().nth(old.position()) else { continue };
            if document.objects().len() != file.document.objects().len() {
                continue;
            }
            let Some(result) = resolver.revise(&file.resolved, old, new) else {
                declined += 1;
                continue;
            };
            let fresh = Document::parse(document.bytes()).unwrap();
            let fresh = resolver.resolve_document(&asset.path(), asset.guid(), &fresh).unwrap();
            let text = String::from_utf8_lossy(new.raw());
            assert_eq!(difference(&describe(&result), &describe(&fresh)), None, "{asset:?}: {text}");
            revised += 1;
        }
    });
    assert!(revised > 300 && declined > 300, "{revised} revised, {declined} declined");
}
