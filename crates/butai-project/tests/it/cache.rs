//! The index is a cache: whatever happens to it or to the project, the answers are those of a fresh one.

use std::fs;
use std::time::{Duration, SystemTime};

use butai_project::Project;
use butai_testkit::{Scratch, files_under, yaml};
use fastrand::Rng;

use crate::{open, options};

/// All that the index knows, through the public interface.
fn knowledge(project: &Project) -> Vec<String> {
    let describe = |asset: butai_project::Asset<'_>| {
        let used: Vec<_> = asset.dependencies().iter().map(|it| (it.guid, it.asset, it.kind)).collect();
        let names = (asset.guid(), asset.meta_path(), asset.address(), asset.labels().collect::<Vec<_>>());
        format!("{asset:?} {names:?} {:?} {} {used:?} {:?}", asset.content(), asset.size(), asset.users())
    };
    let problems = project.problems().into_iter().map(|problem| problem.to_string());
    project.files().map(describe).chain(problems).chain([project.reference_count().to_string()]).collect()
}

fn fresh(scratch: &Scratch) -> Project {
    let mut options = options(scratch);
    options.cache = None;
    Project::open_with(scratch.root(), options).unwrap()
}

/// Waits until the index trusts every timestamp, which it does not for a file that has only just changed.
fn settle(scratch: &Scratch) {
    for _ in 0..2000 {
        if open(scratch).files_read() == 0 {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("an unchanged project is still being read");
}

fn pick<T: Clone>(random: &mut Rng, among: &[T]) -> T {
    among[random.usize(..among.len())].clone()
}

fn change_something(scratch: &Scratch, random: &mut Rng) {
    let project = fresh(scratch);
    let guids: Vec<_> = project.assets().filter_map(|it| it.guid()).map(|it| it.to_string()).collect();
    let files = files_under(&scratch.path("Assets"));
    let (file, other) = (pick(random, &files), pick(random, &files));
    let (folder, guid, number) = (other.parent().unwrap(), pick(random, &guids), random.u32(..));
    let meta_of = |path: &std::path::Path| std::path::PathBuf::from(format!("{}.meta", path.display()));
    let moved = folder.join(format!("{number}-{}", file.file_name().unwrap().display()));
    match random.u8(..10) {
        // Another GUID in the same place, with the size and the time kept.
        0..=2 => {
            let (mut bytes, time) = (fs::read(&file).unwrap(), fs::metadata(&file).unwrap().modified().unwrap());
            let places: Vec<_> =
                (0..bytes.len().saturating_sub(38)).filter(|&at| bytes[at..].starts_with(b"guid: ")).collect();
            if !places.is_empty() {
                bytes[pick(random, &places) + 6..][..32].copy_from_slice(guid.as_bytes());
                fs::write(&file, bytes).unwrap();
                // Windows lists no time that a program cannot set back.
                if cfg!(unix) {
                    fs::File::options().write(true).open(&file).unwrap().set_modified(time).unwrap();
                }
            }
        }
        3 => fs::remove_file(file).unwrap(),
        4 => {
            fs::rename(&file, &moved).unwrap();
            if random.bool() && meta_of(&file).exists() {
                fs::rename(meta_of(&file), meta_of(&moved)).unwrap();
            }
        }
        5 => {
            fs::copy(&file, &moved).unwrap();
            if meta_of(&file).exists() {
                fs::copy(meta_of(&file), meta_of(&moved)).unwrap();
            }
        }
        6 => fs::rename(file, other).unwrap(),
        7 if !folder.ends_with("Assets") => match random.u8(..4) {
            0 => fs::remove_dir_all(folder).unwrap(),
            _ => fs::rename(folder, scratch.path(&format!("Assets/{number}"))).unwrap(),
        },
        8 => {
            let bytes = fs::read(&file).unwrap();
            fs::write(&file, &bytes[..random.usize(..=bytes.len())]).unwrap();
        }
        _ => {
            let fields = format!("icon: {{fileID: 1, guid: {guid}, type: 2}}");
            let text = yaml::file(&[yaml::object(114, "MonoBehaviour", 1, &fields)]);
            scratch.asset(&format!("Assets/New/{number}.asset"), number, text);
        }
    }
}

#[test]
fn an_incremental_index_equals_a_fresh_one() {
    for seed in 0..6 {
        let (scratch, mut random) = (Scratch::sample(), Rng::with_seed(seed));
        for round in 0..20 {
            // Both ways matter: a trusted timestamp must change, and a recent one must not be trusted.
            if round % 2 == 0 {
                settle(&scratch);
            }
            (0..random.u8(1..4)).for_each(|_| change_something(&scratch, &mut random));
            assert_eq!(knowledge(&open(&scratch)), knowledge(&fresh(&scratch)), "seed {seed}, round {round}");
        }
    }
}

#[test]
fn only_what_changed_is_read() {
    let scratch = Scratch::sample();
    settle(&scratch);
    scratch.replace("Assets/Materials/Wood.mat", "m_Name: Wood", "m_Name: Teak");
    assert_eq!(open(&scratch).files_read(), 1);
}

#[test]
fn a_damaged_or_cut_cache_is_rebuilt_silently() {
    let scratch = Scratch::sample();
    settle(&scratch);
    let expected = fresh(&scratch);
    let is_index = |file: &std::path::PathBuf| file.extension().is_some_and(|it| it == "index");
    let stored = files_under(&scratch.cache()).into_iter().find(is_index).unwrap();
    let (sound, mut random) = (fs::read(&stored).unwrap(), Rng::with_seed(1));
    for round in 0..120 {
        let mut bytes = sound.clone();
        // The header holds the lengths, so it gets its share.
        let at = if round < 48 { round } else { random.usize(..bytes.len()) };
        match round % 4 {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, 0xff),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        fs::write(&stored, bytes).unwrap();
        let project = open(&scratch);
        assert_eq!(project.files_read(), expected.files_read(), "round {round}");
        assert_eq!(knowledge(&project), knowledge(&expected), "round {round}");
    }
    assert_eq!(open(&scratch).files_read(), 0);
}

#[test]
fn a_cache_whose_rows_lead_nowhere_is_rebuilt_though_its_checksum_holds() {
    let scratch = Scratch::unity();
    scratch.asset("Assets/a.txt", 1, "text");
    scratch.asset("Assets/b.asset", 2, yaml::file(&[yaml::script(1, 0, 1, "")]));
    settle(&scratch);
    let is_index = |file: &std::path::PathBuf| file.extension().is_some_and(|it| it == "index");
    let stored = files_under(&scratch.cache()).into_iter().find(is_index).unwrap();
    let (sound, expected) = (fs::read(&stored).unwrap(), knowledge(&fresh(&scratch)));
    let content = &sound[..sound.len() - 8];
    for end in (4..=content.len()).rev().step_by(4) {
        let mut bytes = content.to_vec();
        bytes[end - 4..end].fill(0x70);
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_ne_bytes());
        fs::write(&stored, bytes).unwrap();
        let project = open(&scratch);
        // A word may also be a size or a GUID, which any value fits.
        let known = knowledge(&project);
        // The last is the row of a link.
        assert!(end < content.len() || (project.files_read() > 0 && known == expected));
    }
}

#[test]
fn an_unwritable_cache_costs_only_time() {
    let scratch = Scratch::sample();
    // Permissions would not stop a test that runs as root.
    fs::write(scratch.cache(), "a file in place of the folder").unwrap();
    let project = open(&scratch);
    assert_eq!(project.find("boat").unwrap().path(), "Assets/Prefabs/Boat.prefab");
    let [problem] = &project.problems()[..] else { panic!("{:?}", project.problems()) };
    assert!(problem.hint().unwrap().contains("BUTAI_CACHE"));
}

#[test]
fn projects_share_a_cache_folder() {
    let (sample, bare) = (Scratch::sample(), Scratch::unity());
    settle(&sample);
    assert_eq!(Project::open_with(bare.root(), options(&sample)).unwrap().assets().count(), 0);
    assert_eq!(open(&sample).files_read(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "Windows lists no time that a program cannot set back")]
fn a_file_from_the_future_is_still_watched() {
    let scratch = Scratch::sample();
    let (path, later) = ("Assets/Audio/Bell.wav.meta", SystemTime::now() + Duration::from_secs(86_400));
    for number in 1..3 {
        scratch.write(path, yaml::meta(number));
        fs::File::options().write(true).open(scratch.path(path)).unwrap().set_modified(later).unwrap();
        assert_eq!(open(&scratch).find(&yaml::guid(number)).unwrap().path(), "Assets/Audio/Bell.wav");
    }
}
