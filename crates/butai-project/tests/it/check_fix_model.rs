//! `check --fix` on generated projects in which it is known what each reference means. `ROUNDS` sets their number.

use std::collections::BTreeMap;

use butai_project::{FixOptions, Rule};
use butai_testkit::Scratch;
use butai_testkit::yaml::{external, file, guid, meta, object};
use fastrand::Rng;

use crate::open;

const EARLY: &str = "Library/PackageCache/early@1";

#[derive(Clone, Copy, PartialEq, Debug)]
enum Witness {
    Git,
    Index,
    Nobody,
}

struct Model {
    scratch: Scratch,
    random: Rng,
    /// The number of each file's GUID, and the files that its references mean, in order.
    files: BTreeMap<String, (u32, Vec<String>)>,
    packages: Vec<String>,
    last: u32,
    /// A change to the packages starts the index afresh, so it is no witness afterwards.
    needs_index: bool,
}

impl Model {
    fn fresh(&mut self) -> u32 {
        self.last += 1;
        self.last
    }

    fn add(&mut self, path: &str, number: u32, meant: Vec<String>) {
        let slots: String = meant.iter().map(|target| format!("\n- {}", external(self.files[target].0, 1))).collect();
        let fields = format!("origin: {path}\nslots:{slots}");
        self.scratch.asset(path, number, file(&[object(21, "Material", 1, &fields)]));
        self.files.insert(path.into(), (number, meant));
    }

    /// A new file with a GUID of its own, which uses `target`.
    fn add_user(&mut self, folder: &str, target: &str) {
        let number = self.fresh();
        self.add(&format!("{folder}/User{number}.mat"), number, vec![target.into()]);
    }

    fn declare(&mut self, entry: String) {
        self.packages.push(entry);
        self.scratch.write("Packages/manifest.json", format!("{{\"dependencies\": {{{}}}}}", self.packages.join(",")));
    }

    /// Copies a file or folder with its metas. References within it mean the copies.
    fn copy(&mut self, from: &str, to: &str, originals: &[String]) {
        let moved = |path: &String| path.replacen(from, to, 1);
        for path in originals.iter().filter(|path| path.starts_with(from)) {
            let (number, meant) = &self.files[path];
            let edit = if self.random.u8(..4) == 0 { "  edited: 1\n" } else { "" };
            self.scratch.asset(&moved(path), *number, self.scratch.read(path) + edit);
            self.files.insert(moved(path), (*number, meant.iter().map(moved).collect()));
        }
    }

    /// Adds a package in which a file has the GUID of `victim`.
    fn add_rival_package(&mut self, victim: &str) {
        let name = format!("rival{}", self.fresh());
        let (folder, version) = match self.random.u8(..3) {
            0 => (format!("../{name}"), format!("file:../../{name}")),
            _ => (format!("Library/PackageCache/{name}@1"), "1".into()),
        };
        self.declare(format!("\"{name}\": \"{version}\""));
        self.add(&format!("{folder}/Rival.mat"), self.files[victim].0, Vec::new());
        self.add_user(&folder, &format!("{folder}/Rival.mat"));
    }

    fn add_clash(&mut self, witness: Witness, originals: &[String], spare: &mut Vec<String>) {
        let (victim, serial) = (self.random.choice(originals).unwrap().clone(), self.fresh());
        // Either side of a clash may sort first.
        let place = format!("Assets/{}{serial}", self.random.choice(["A", "Z"]).unwrap());
        match self.random.u8(..9) {
            0 => self.copy(victim.rsplit_once('/').unwrap().0, &place, originals),
            1 => self.copy(&victim, &format!("{place}.mat"), originals),
            2 => {
                self.add(&format!("{place}/Stranger.mat"), self.files[&victim].0, Vec::new());
                if self.random.bool() {
                    self.add_user(&place, &format!("{place}/Stranger.mat"));
                }
            }
            3..=5 if self.needs_index => {}
            3 | 4 => self.add_rival_package(&victim),
            5 => self.add_rival_package(&format!("{EARLY}/Shared.mat")),
            // With no witness, the project's own file is all that a reference can be taken to mean.
            6 if witness == Witness::Git || (witness == Witness::Index && self.packages.len() == 1) => {
                self.needs_index = witness == Witness::Index;
                self.add(&format!("{place}/Late.mat"), self.files[&format!("{EARLY}/Tool.mat")].0, Vec::new());
                if self.random.bool() {
                    self.add_user(&place, &format!("{place}/Late.mat"));
                }
            }
            _ => {
                let Some(path) = spare.pop() else { return };
                let own = self.files[&path].0;
                let text = match self.random.u8(..3) {
                    0 if witness == Witness::Git => meta(self.files[&victim].0),
                    1 if witness == Witness::Git => meta(own).replace(&guid(own), &"0".repeat(32)),
                    _ => format!("{}guid: {}\n", meta(serial), guid(own)),
                };
                self.scratch.write(&format!("{path}.meta"), text);
            }
        }
    }

    fn generate(seed: u64) -> Self {
        let (scratch, random) = (Scratch::unity(), Rng::with_seed(seed));
        let mut model =
            Self { scratch, random, files: BTreeMap::new(), packages: Vec::new(), last: 10, needs_index: false };
        model.scratch.write(".gitignore", "Library");
        model.scratch.write("Packages/embedded/package.json", "{}");
        model.declare("\"early\": \"1\"".into());
        model.add(&format!("{EARLY}/Tool.mat"), 1, Vec::new());
        model.add(&format!("{EARLY}/Shared.mat"), 2, Vec::new());
        let (mut spare, mut originals) = (vec!["Assets/Spare1.mat".to_owned(), "Assets/Spare2.mat".into()], Vec::new());
        spare.iter().zip(3..).for_each(|(path, number)| model.add(path, number, Vec::new()));
        for _ in 0..7 {
            let (folder, number) =
                (model.random.choice(["Assets/M", "Assets/N", "Packages/embedded/P"]).unwrap(), model.fresh());
            let targets = model.files.keys().filter(|path| !path.ends_with("Shared.mat"));
            let meant = model.random.choose_multiple(targets.cloned(), 3);
            originals.push(format!("{folder}/{number}.mat"));
            model.add(&format!("{folder}/{number}.mat"), number, meant);
        }
        model.add_user("Assets", &format!("{EARLY}/Tool.mat"));
        let witness = model.random.choice([Witness::Git, Witness::Git, Witness::Index, Witness::Nobody]).unwrap();
        match witness {
            Witness::Git => drop(model.scratch.commit("Start")),
            Witness::Index => drop(open(&model.scratch)),
            Witness::Nobody => {}
        }
        for _ in 0..model.random.u8(1..5) {
            model.add_clash(witness, &originals, &mut spare);
            if witness == Witness::Git && model.random.bool() {
                model.scratch.commit("Clash");
            }
        }
        model
    }
}

#[test]
fn no_repair_takes_a_reference_away_from_the_file_that_it_means() {
    let rounds = std::env::var("ROUNDS").map_or(60, |rounds| rounds.parse().unwrap());
    let mut mended = 0;
    for seed in 0..rounds {
        let Model { scratch, files, .. } = Model::generate(seed);
        // What a first run leaves must not mislead a second.
        for _ in 0..2 {
            let report = open(&scratch).fix(&FixOptions::default()).unwrap();
            let project = open(&scratch);
            for (path, (_, meant)) in &files {
                let text = scratch.read(path);
                let written: Vec<_> = text.split("guid: ").skip(1).map(|rest| rest[..32].parse().unwrap()).collect();
                assert_eq!(written.len(), meant.len());
                for (guid, meant) in written.into_iter().zip(meant) {
                    let holders: Vec<_> = project.holders(guid).map(|holder| holder.path()).collect();
                    let is_still_lost = holders.is_empty() && meant.contains("Spare") && !report.left.is_empty();
                    assert!(
                        holders.contains(meant) || is_still_lost,
                        "seed {seed}: {path} means {meant}, not {holders:?}\n{report:#?}"
                    );
                }
            }
            let is_open = |finding: &butai_project::Finding| {
                matches!(finding.rule(), Rule::DuplicateGuid | Rule::AmbiguousGuid | Rule::InvalidGuid)
                    && finding.path().starts_with(['A', 'P'])
            };
            let is_mended = !project.check().findings.iter().any(is_open);
            assert!(is_mended || !report.left.is_empty(), "seed {seed}: a clash is left without a word");
            mended += u64::from(is_mended);
        }
    }
    assert!(mended > rounds, "only {mended} of {} runs left no clash", rounds * 2);
}
