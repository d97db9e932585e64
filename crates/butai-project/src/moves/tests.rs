//! Random changes, killed at every step. A kill is the same list of steps, cut short.

use std::collections::BTreeMap;
use std::fs;

use butai_scene::AssetId;
use butai_testkit::{Scratch, files_under, media, yaml};
use fastrand::Rng;

use super::action::Action;
use super::journal::{Journal, Operation};
use super::*;
use crate::{Content, ErrorKind, Options, Result};

/// What must hold of one GUID wherever its file goes.
#[derive(Clone, PartialEq, Debug)]
struct Identity {
    /// The content, with what a change may rewrite left out. `None` for a folder.
    content: Option<String>,
    address: Option<String>,
    uses: Vec<AssetId>,
}

type Identities = BTreeMap<AssetId, Identity>;

fn options(scratch: &Scratch) -> Options {
    Options { cache: Some(scratch.cache()), ..Options::default() }
}

fn writer(scratch: &Scratch) -> Project {
    Project::open_to_write(scratch.root(), options(scratch)).unwrap()
}

fn identities(project: &Project) -> Identities {
    let identity = |asset: Asset<'_>| {
        let text = (asset.content() != Content::Folder).then(|| String::from_utf8(asset.read().unwrap()).unwrap());
        let is_fixed = |line: &&str| !line.contains("uri") && !line.contains("guid");
        let mut uses: Vec<_> = asset.dependencies().iter().map(|it| it.guid).collect();
        uses.sort();
        let address = asset.address().inspect(|&it| assert_eq!(project.find(it).unwrap(), asset));
        assert_eq!(project.holders(asset.guid().unwrap()).count(), 1, "{asset:?}");
        let content = text.map(|text| text.lines().filter(is_fixed).collect());
        (asset.guid().unwrap(), Identity { content, address: address.map(Into::into), uses })
    };
    project.files().filter(|it| it.area() == crate::Area::Assets).map(identity).collect()
}

fn disk(scratch: &Scratch) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    files_under(&scratch.root()).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

/// Two folders, each with a picture, a model that names both pictures, and a material that uses the model.
fn fixture(is_unity: bool) -> Scratch {
    let scratch = if is_unity { Scratch::unity() } else { Scratch::empty() };
    let mut entries = String::from("m_SerializeEntries:");
    for (number, folder, other) in [(10, "A", "B"), (20, "B", "A")] {
        scratch.write(&format!("Assets/{folder}.meta"), yaml::meta(number));
        scratch.asset(&format!("Assets/{folder}/p.png"), number + 1, format!("picture {number}"));
        let model = media::gltf(&["p.png", &format!("../{other}/p.png")]).replace("2.0", &format!("2.{number}"));
        scratch.asset(&format!("Assets/{folder}/m.gltf"), number + 2, model);
        let fields = format!("m_Name: {folder}\nm_Model: {}", yaml::external(number + 2, 1));
        scratch.asset(
            &format!("Assets/{folder}/s.mat"),
            number + 3,
            yaml::file(&[yaml::object(21, "Material", 1, &fields)]),
        );
        for number in number + 1..number + 3 {
            entries += &format!("\n- m_GUID: {}\n  m_Address: at{number}", yaml::guid(number));
        }
    }
    if is_unity {
        scratch.asset("Assets/group.asset", 1, yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &entries)]));
    } else {
        scratch.write("butai.toml", "");
        for number in [11, 12, 21, 22] {
            let project = writer(&scratch);
            project.find(&yaml::guid(number)).unwrap().set_address(&format!("at{number}"), None).unwrap();
        }
    }
    scratch
}

fn random_plan<'p>(project: &'p Project, random: &mut Rng) -> Result<Plan<'p>> {
    let assets: Vec<_> = project.assets().filter(|it| it.name() != "group.asset").collect();
    let source = assets[random.usize(..assets.len())];
    let folders: Vec<_> = assets.iter().filter(|it| it.content() == Content::Folder).map(|it| it.path()).collect();
    let folder = random.choice(folders).filter(|_| random.u8(..4) > 0).unwrap_or("Assets".into());
    let (stem, extension) = source.name().split_at(source.name().find('.').unwrap_or(source.name().len()));
    let fresh = ["x", "y z", "木", "5%"][random.usize(..4)];
    let destination = match random.u8(..5) {
        0 => folder,
        1 => format!("{folder}/{fresh}/deeper/{}", source.name()),
        2 if stem == stem.to_lowercase() => format!("{}/{}{extension}", source.folder(), stem.to_uppercase()),
        2 => format!("{}/{}{extension}", source.folder(), stem.to_lowercase()),
        _ => format!("{folder}/{fresh}{extension}"),
    };
    match random.u8(..6) {
        0 if assets.len() > 12 => source.plan_removal(),
        1 | 2 if assets.len() < 24 => source.plan_copy(&destination),
        _ => source.plan_move(&destination),
    }
}

/// The identities that there must be once `plan` is carried out, apart from those of new folders.
fn outcome(plan: &Plan<'_>, mut expected: Identities) -> Identities {
    let old = |it: &PlannedAsset| plan.project.at_path(&it.from).unwrap().guid().unwrap();
    let renewed: BTreeMap<_, _> = plan.assets.iter().map(|it| (old(it), it.guid.unwrap())).collect();
    for (old, &new) in &renewed {
        match plan.operation {
            Operation::Move => assert_eq!(*old, new),
            Operation::Remove => drop(expected.remove(old)),
            Operation::Copy => {
                let mut copy = Identity { address: None, ..expected[old].clone() };
                copy.uses.iter_mut().for_each(|guid| *guid = *renewed.get(guid).unwrap_or(guid));
                copy.uses.sort();
                assert_eq!(expected.insert(new, copy), None);
            }
        }
    }
    expected
}

/// Runs the first `steps`. The kill may fall in the middle of a write.
fn run(scratch: &Scratch, actions: &[Action], steps: usize) {
    actions.iter().take(steps).for_each(|action| action.run(&scratch.root()).unwrap());
    if let Some(Action::Write { path, bytes, .. }) = actions.get(steps) {
        scratch.write(path, &bytes[..bytes.len() / 2]);
    }
}

/// Before any recovery, a reader is warned, writes nothing, and finds each GUID and address at its content.
fn assert_readable(scratch: &Scratch, expected: &Identities) {
    let before = disk(scratch);
    let reader = Project::open_with(scratch.root(), options(scratch)).unwrap();
    assert_eq!(reader.notices().len(), usize::from(scratch.path(journal::JOURNAL).exists()));
    let found = identities(&reader);
    for (guid, identity) in expected {
        assert_eq!((&found[guid].content, &found[guid].address), (&identity.content, &identity.address));
    }
    assert!(disk(scratch) == before);
}

fn assert_settled(scratch: &Scratch, project: &Project, expected: &Identities) {
    let mut found = identities(project);
    found.retain(|guid, identity| identity.content.is_some() || expected.contains_key(guid));
    assert_eq!(found, *expected);
    assert!(project.rows().all(|it| it.file().is_some()), "a meta has lost its file");
    let mut pending = vec![scratch.root()];
    while let Some(path) = pending.pop() {
        assert!(!path.to_string_lossy().contains(".butai-") || path.ends_with(".butai-lock"), "{path:?} is left");
        pending.extend(fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
}

#[test]
fn every_guid_and_address_outlives_random_changes_and_kills() {
    let mut made = [0; 3];
    for seed in 0..6 {
        let (scratch, mut random) = (fixture(seed % 2 == 0), Rng::with_seed(seed));
        for _ in 0..14 {
            let (choice, untouched) = (random.fork(), disk(&scratch));
            let before = identities(&writer(&scratch));
            // The same change again and again, killed one step later each time, until it gets through.
            for steps in 0.. {
                let project = writer(&scratch);
                let plan = match random_plan(&project, &mut choice.clone()) {
                    Ok(plan) if plan.breakages.is_empty() => plan,
                    Ok(plan) if plan.operation == Operation::Remove => break,
                    Err(error) if error.kind() == ErrorKind::Refused => break,
                    other => panic!("seed {seed}: {other:?}"),
                };
                let (journal, actions) = plan.actions().unwrap();
                let (gets_through, operation) = (steps == actions.len(), plan.operation);
                let expected = if gets_through { outcome(&plan, before.clone()) } else { before.clone() };
                drop(project);
                run(&scratch, &actions, steps);
                assert_readable(&scratch, &expected);
                assert_eq!(journal.has_happened(&scratch.root()), gets_through);

                // Recovery is killed too, and does not need the cache.
                for _ in 0..if gets_through { 4 } else { 1 } {
                    let Some(journal) = Journal::read(&scratch.root()).unwrap() else { break };
                    let settlement = journal.settlement(&scratch.root());
                    run(&scratch, &settlement, random.usize(..settlement.len()));
                    assert_readable(&scratch, &expected);
                }
                if random.bool() {
                    fs::remove_dir_all(scratch.cache()).unwrap();
                }
                assert_settled(&scratch, &writer(&scratch), &expected);
                if gets_through {
                    made[operation as usize] += 1;
                    break;
                }
                assert!(disk(&scratch) == untouched, "seed {seed}: {actions:?} was not undone after {steps}");
            }
        }
    }
    assert!(made.iter().all(|&count| count > 0), "{made:?}");
}

/// Runs all but the last `left` steps of a move that rewrites both models.
fn interrupt_move(scratch: &Scratch, left: usize) {
    let project = writer(scratch);
    let (_, actions) = project.find("at11").unwrap().plan_move("Assets/New/q.png").unwrap().actions().unwrap();
    run(scratch, &actions, actions.len() - left);
}

#[test]
fn recovery_keeps_what_was_done_since_the_kill() {
    let scratch = fixture(true);
    interrupt_move(&scratch, 1);
    scratch.write("Assets/A/m.gltf", "exported again");
    scratch.write("Assets/New/notes.txt", "mine");
    let notices = writer(&scratch).notices().to_vec();
    assert_eq!(notices[0].cause(), "the move of Assets/A/p.png to Assets/New/q.png was interrupted, and is now undone");
    assert_eq!(scratch.read("Assets/A/m.gltf"), "exported again");
    assert!(scratch.read("Assets/B/m.gltf").contains("../A/p.png"));
    assert!(scratch.path("Assets/New/notes.txt").exists() && scratch.path("Assets/New.meta").exists());
}

#[test]
fn recovery_never_removes_the_last_meta_of_a_guid() {
    for (left, cleaned, path) in
        [(0, "Assets/New/q.png.meta", "Assets/New/q.png"), (1, "Assets/A/p.png.meta", "Assets/New/q.png")]
    {
        let scratch = fixture(true);
        interrupt_move(&scratch, left);
        fs::remove_file(scratch.path(cleaned)).unwrap();
        let project = writer(&scratch);
        assert_eq!(project.claimants(yaml::guid(11).parse().unwrap()).next().unwrap().path(), path);
    }
}

#[test]
fn a_journal_that_reaches_outside_the_assets_is_not_obeyed() {
    let scratch = fixture(true);
    interrupt_move(&scratch, 1);
    scratch.replace(journal::JOURNAL, "\"Assets/A/m.gltf\"", "\"Assets/../../m.gltf\"");
    let before = disk(&scratch);
    assert_eq!(Project::open_to_write(scratch.root(), options(&scratch)).unwrap_err().path(), Some(journal::JOURNAL));
    assert!(disk(&scratch) == before);
}
