//! Random moves, copies and removals, killed at every step.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use butai_scene::AssetId;
use butai_testkit::{Scratch, media, yaml};
use fastrand::Rng;

use super::*;
use crate::transaction::tests::{kill_after, kill_recovery_after, restore, state, writer};
use crate::{Content, ErrorKind, Options};

/// What must hold of one GUID wherever its file goes.
#[derive(Clone, PartialEq, Debug)]
struct Identity {
    /// The content, with what a change may rewrite left out. `None` for a folder.
    content: Option<String>,
    address: Option<String>,
    uses: Vec<AssetId>,
}

type Identities = BTreeMap<AssetId, Identity>;

fn identities(project: &Project) -> Identities {
    let identity = |asset: Asset<'_>| {
        let text = (asset.content() != Content::Folder).then(|| String::from_utf8(asset.read().unwrap()).unwrap());
        let is_fixed = |line: &&str| ["uri", "guid", "m_Name"].iter().all(|key| !line.contains(key));
        let mut uses: Vec<_> = asset.dependencies().iter().map(|used| used.guid).collect();
        uses.sort();
        let address = asset.address().inspect(|&address| assert_eq!(project.find(address).unwrap(), asset));
        assert_eq!(project.holders(asset.guid().unwrap()).count(), 1, "{asset:?}");
        let content = text.map(|text| text.lines().filter(is_fixed).collect());
        (asset.guid().unwrap(), Identity { content, address: address.map(Into::into), uses })
    };
    project.files().filter(|asset| asset.area() == crate::Area::Assets).map(identity).collect()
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
    let assets: Vec<_> = project.assets().filter(|asset| asset.name() != "group.asset").collect();
    let source = assets[random.usize(..assets.len())];
    let folders: Vec<_> =
        assets.iter().filter(|asset| asset.content() == Content::Folder).map(|asset| asset.path()).collect();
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
    let several = [source, assets[random.usize(..assets.len())], assets[random.usize(..assets.len())]];
    match random.u8(..11) {
        0 if assets.len() > 12 => source.plan_removal(),
        1 if assets.len() > 12 => {
            // Nothing uses a material.
            let materials = assets.iter().copied().filter(|asset| asset.name().ends_with(".mat"));
            project.plan_removal_of(&Vec::from_iter(materials.take(2).chain([source])))
        }
        2 | 3 if assets.len() < 24 => source.plan_copy(&destination),
        4 if assets.len() < 24 => project.plan_copy_into(&several, &format!("{destination}/")),
        5..8 => project.plan_move_into(&several, &format!("{destination}/")),
        _ => source.plan_move(&destination),
    }
}

/// The identities that there must be once `plan` is carried out, apart from those of new folders.
fn outcome(plan: &Plan<'_>, mut expected: Identities) -> Identities {
    let old = |planned: &PlannedAsset| plan.project.at_path(&planned.from).unwrap().guid().unwrap();
    let renewed: BTreeMap<_, _> = plan.assets.iter().map(|planned| (old(planned), planned.guid.unwrap())).collect();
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

/// Before any recovery, a reader is warned, writes nothing, and finds each GUID and address at its content. Those that
/// the change adds or takes away need not be there.
fn assert_readable(scratch: &Scratch, old: &Identities, new: &Identities) {
    let before = state(scratch);
    let reader = Project::open_with(scratch.root(), Options { cache: None, ..Options::default() }).unwrap();
    assert_eq!(reader.notices().len(), 1);
    let found = identities(&reader);
    assert!(old.keys().all(|guid| found.contains_key(guid) || !new.contains_key(guid)));
    for (guid, identity) in old.iter().chain(new).filter(|(guid, _)| found.contains_key(guid)) {
        assert_eq!((&found[guid].content, &found[guid].address), (&identity.content, &identity.address));
    }
    assert!(state(scratch) == before);
}

fn assert_settled(scratch: &Scratch, project: &Project, expected: &Identities) {
    let mut found = identities(project);
    found.retain(|guid, identity| identity.content.is_some() || expected.contains_key(guid));
    assert_eq!(found, *expected);
    assert!(project.rows().all(|asset| asset.file().is_some()), "a meta has lost its file");
    let mut pending = vec![scratch.root()];
    while let Some(path) = pending.pop() {
        assert!(!path.to_string_lossy().contains(".butai-") || path.ends_with(".butai-lock"), "{path:?} is left");
        pending.extend(fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
}

#[test]
fn every_guid_and_address_outlives_random_changes_and_kills() {
    let mut made = BTreeSet::new();
    for seed in 0..8 {
        let (scratch, mut random) = (fixture(seed % 2 == 0), Rng::with_seed(seed));
        for _ in 0..14 {
            let (choice, untouched) = (random.fork(), state(&scratch));
            // The same change again and again, killed one step later each time, until it gets through.
            for steps in 0.. {
                restore(&scratch, &untouched);
                let project = writer(&scratch);
                let plan = match random_plan(&project, &mut choice.clone()) {
                    Ok(plan) if plan.breakages.is_empty() => plan,
                    Ok(plan) if plan.operation == Operation::Remove => break,
                    Err(error) if error.kind() == ErrorKind::Refused => break,
                    other => panic!("seed {seed}: {other:?}"),
                };
                let (old, kind) = (identities(&project), (plan.operation as usize, plan.sources.len() > 1));
                let new = outcome(&plan, old.clone());
                let gets_through = kill_after(&plan.transaction, steps);
                drop(project);
                assert_readable(&scratch, &old, &new);

                // Recovery is killed too, and does not need the cache.
                kill_recovery_after(&scratch.root(), steps + random.usize(..3));
                assert_readable(&scratch, &old, &new);
                if random.bool() {
                    fs::remove_dir_all(scratch.cache()).unwrap();
                }
                assert_settled(&scratch, &writer(&scratch), &new);
                if gets_through {
                    made.insert(kind);
                    break;
                }
            }
        }
    }
    assert_eq!(made.len(), 6, "each operation is made with one source and with several: {made:?}");
}
