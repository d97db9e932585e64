//! Random changes to real projects. Nothing is written: each change builds on a view of those before it.

use std::collections::BTreeMap;
use std::path::Path;

use butai_edit::Edit;
use butai_edit::batch::{Batch, Made, Placement};
use butai_project::{AssetType, Content, ErrorKind, Project, Result, Severity};
use butai_scene::{Located, Node, Property, Reference, Shape};
use butai_testkit::Scratch;
use butai_unity::Resolved;
use fastrand::Rng;

const COMPONENTS: [&str; 8] =
    ["Rigidbody", "BoxCollider", "AudioSource", "Light", "Animator", "CanvasGroup", "MeshCollider", "CircleCollider2D"];

pub fn rounds(usual: u64) -> u64 {
    std::env::var("ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

fn open(root: &Path, scratch: &Scratch) -> Project {
    let mut options = butai_project::Options::default();
    options.cache = Some(scratch.cache());
    Project::open_with(root, options).unwrap()
}

/// The sample, and the real projects that have many hierarchies.
pub fn each_project(test: impl Fn(&str, &Project) + Sync) {
    let sample = Scratch::sample();
    let real = ["techdemos2d", "vmagicmirror", "decentraland"]
        .into_iter()
        .filter_map(|name| Some((name, butai_testkit::project(name)?)));
    for (name, root) in [("sample", sample.root())].into_iter().chain(real) {
        test(name, &open(&root, &Scratch::empty()));
    }
}

pub fn hierarchies(project: &Project, types: &[AssetType]) -> Vec<String> {
    let files =
        project.assets().filter(|file| types.contains(&file.asset_type()) && file.content() == Content::UnityText);
    files.filter(|file| file.size() < 150_000 && file.users().len() < 8).map(|file| file.path()).collect()
}

fn name(file: &Resolved, object: Located<'_>) -> String {
    format!("&{}", file.display_id(object.object().id()))
}

fn made(made: &Made) -> String {
    format!("&{}", made.id)
}

fn batch<T>(project: &Project, work: impl FnOnce(&mut Batch<'_>) -> Result<T>) -> Result<(T, Edit)> {
    let mut batch = Batch::new(project);
    let result = work(&mut batch)?;
    Ok((result, batch.finish()?))
}

fn below(parent: &str) -> Placement<'_> {
    Placement { parent: Some(parent), before: None }
}

/// Counts refusals, which must be for a reason that Unity has too.
#[derive(Default)]
pub struct Tally {
    done: usize,
    refused: BTreeMap<String, usize>,
}

impl Tally {
    pub fn take<T>(&mut self, what: &str, result: Result<T>) -> Option<T> {
        const FAULTS: [&str; 4] =
            ["would damage", "would not have that value", "cannot be deleted alone", "cannot be copied"];
        result
            .inspect(|_| self.done += 1)
            .inspect_err(|error| {
                assert!(
                    error.kind() == ErrorKind::Refused && !FAULTS.iter().any(|it| error.cause().contains(it)),
                    "{what}: {error}"
                );
                *self.refused.entry(error.cause().split('`').step_by(2).collect()).or_default() += 1;
            })
            .ok()
    }

    pub fn finish(self, name: &str) {
        println!("{name}: {} done, refused: {:#?}", self.done, self.refused);
        assert!(self.done > self.refused.values().sum());
    }
}

fn first_difference(edit: &Edit) -> String {
    let file = &edit.files()[0];
    let [old, new] = [file.before().unwrap(), file.after()].map(String::from_utf8_lossy);
    format!("{}: {:?}", file.path(), old.lines().zip(new.lines()).enumerate().find(|(_, (old, new))| old != new))
}

#[test]
fn a_change_and_its_opposite_give_the_old_bytes() {
    each_project(|title, project| {
        let (files, mut tally) = (hierarchies(project, &[AssetType::Scene, AssetType::Prefab]), Tally::default());
        let prefabs = hierarchies(project, &[AssetType::Prefab]);
        for seed in 0..rounds(24) {
            let random = &mut Rng::with_seed(seed);
            let path = random.choice(&files).unwrap();
            let file = project.at_path(path).unwrap().resolve().unwrap();
            let Some(node) = random.choice(file.scene().nodes()) else { continue };
            let (object, kind) = (&name(&file, node.into()), seed % 5);
            let result = batch(project, |batch| {
                let new = match kind {
                    0 => batch.add_object(path, below(object), "新しい: thing")?,
                    1 => batch.add_instance(path, below(object), random.choice(&prefabs).unwrap())?,
                    2 => batch.add_component(path, Some(object), random.choice(&COMPONENTS[..6]).unwrap())?,
                    3 => batch.duplicate(path, object, None)?,
                    _ => {
                        batch.rename_object(path, object, "Renamed 名")?;
                        return batch.rename_object(path, object, node.name()).map(drop);
                    }
                };
                batch.remove(path, &made(&new)).map(drop)
            });
            let what = format!("{title}, seed {seed}: {path} {}", node.path());
            // As in Unity, an inherited name stays overridden.
            let is_inherited =
                node.object().properties().field("m_Name").is_none_or(|name| name.origin().file() != path);
            if let Some(((), edit)) = tally.take(&what, result).filter(|_| kind < 4 || !is_inherited) {
                assert!(edit.files().is_empty(), "{what}: {}", first_difference(&edit));
            }
        }
        tally.finish(title);
    });
}

/// A value in words, in which a reference into the subtree of `top` is a position there.
fn spelt(value: Property<'_>, top: Node<'_>) -> String {
    match value.shape() {
        Shape::Text(text) => text.into(),
        Shape::Reference(Reference::Null) => String::new(),
        Shape::Reference(Reference::Local(id)) => {
            let within = top.subtree().flat_map(Node::objects).position(|object| object.object().id() == id);
            within.map(|at| format!("#{at}")).or_else(|| top.scene().get(id).map(Located::path)).unwrap_or_default()
        }
        Shape::Reference(other) => format!("{other:?}"),
        _ => value
            .children()
            .filter(|part| part.key() != Some("serializedVersion"))
            .map(|part| spelt(part, top) + ",")
            .collect(),
    }
}

/// All that a subtree holds, but for the name of its top.
fn contents(top: Node<'_>) -> BTreeMap<String, String> {
    let mut all = BTreeMap::new();
    for (at, object) in top.subtree().flat_map(Node::objects).enumerate() {
        let place = format!(
            "{at} {} at depth {}",
            object.object().object_type().name(),
            object.node().unwrap().depth() - top.depth()
        );
        let is_compared = |key: &str| {
            !matches!(key, "m_RootOrder" | "m_ObjectHideFlags" | "serializedVersion") && (at, key) != (0, "m_Name")
        };
        let fields = object.object().properties().fields().filter(|field| is_compared(field.key().unwrap()));
        all.extend(fields.map(|field| (format!("{place} {}", field.key().unwrap()), spelt(field, top))));
        all.insert(place, String::new());
    }
    all
}

fn assert_holds(copy: &BTreeMap<String, String>, original: &BTreeMap<String, String>, what: &str) {
    let objects = |all: &BTreeMap<String, String>| all.keys().filter(|key| key.split(' ').count() == 5).count();
    assert_eq!(objects(copy), objects(original), "{what}");
    for (key, value) in original.iter().filter(|(key, _)| copy.contains_key(*key) || key.split(' ').count() == 5) {
        assert_eq!(copy.get(key), Some(value), "{what}: {key}");
    }
}

fn faults(project: &Project) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for finding in project.check().findings.iter().filter(|finding| finding.severity() > Severity::Note) {
        *counts
            .entry(format!("{} {}", finding.rule(), finding.guid().map(|it| it.to_string()).unwrap_or_default()))
            .or_default() += 1;
    }
    counts
}

/// Makes one random change, checks that it gives what was asked for, and answers with the project after it.
fn step(project: &Project, path: &str, random: &mut Rng, tally: &mut Tally, what: &str) -> Option<Project> {
    let before = project.at_path(path).unwrap().resolve().unwrap();
    let [node, other] = [random.choice(before.scene().nodes())?, random.choice(before.scene().nodes())?];
    let (object, parent, class) =
        (&name(&before, node.into()), &name(&before, other.into()), random.choice(COMPONENTS).unwrap());
    let roots = before
        .scene()
        .nodes()
        .filter(|node| node.id().instance().and_then(|it| before.instance_root(it)).map(Node::id) == Some(node.id()));
    let (root, kind) = (random.choice(roots.collect::<Vec<_>>()), random.usize(..8));
    let what = &format!("{what}, change {kind}: {path} {} {}", node.path(), other.path());
    let result = match kind {
        0 => batch(project, |batch| batch.add_object(path, below(parent), "New").map(Some)),
        1 => batch(project, |batch| batch.add_component(path, Some(object), class).map(Some)),
        2 | 3 => batch(project, |batch| batch.duplicate(path, object, None).map(Some)),
        4 => batch(project, |batch| batch.reparent(path, object, below(parent), false).map(Some)),
        5 => batch(project, |batch| batch.remove(path, object).map(|_| None)),
        6 => {
            root.map(|root| batch(project, |batch| batch.apply(path, &name(&before, root.into()), None).map(|_| None)))?
        }
        _ => batch(project, |batch| batch.prune(&|own| own == path).map(|_| None)),
    };
    let (new, edit) = tally.take(what, result)?;
    let changed = project.with_changes(&edit.to_transaction().unwrap()).unwrap();
    let after = changed.at_path(path).unwrap().resolve().unwrap();
    let (new, count) = (new.map(|new| after.find(&made(&new)).unwrap()), |file: &Resolved| file.scene().nodes().len());
    let parent_of = |new: Option<Located<'_>>| new.unwrap().node().unwrap().parent().map(Node::id);
    match kind {
        0 => assert_eq!((parent_of(new), count(&after)), (Some(other.id()), count(&before) + 1), "{what}"),
        1 => assert_eq!(
            (new.unwrap().node().unwrap().id(), new.unwrap().object().object_type().name()),
            (node.id(), class),
            "{what}"
        ),
        2 | 3 => {
            assert_eq!(parent_of(new), node.parent().map(Node::id), "{what}");
            assert_holds(&contents(new.unwrap().node().unwrap()), &contents(node), what);
            assert_eq!(contents(after.find(object).unwrap().node().unwrap()), contents(node), "{what}");
        }
        4 => assert_eq!((parent_of(new), count(&after)), (Some(other.id()), count(&before)), "{what}"),
        5 => assert_eq!(count(&after), count(&before) - node.subtree().len(), "{what}"),
        6 => {
            let root = root.unwrap();
            assert_holds(&contents(after.scene().get(root.id()).unwrap().node().unwrap()), &contents(root), what);
        }
        _ => assert!(after.skipped().iter().all(|it| it.reason == butai_unity::SkipReason::Undecidable), "{what}"),
    }
    Some(changed)
}

#[test]
fn changes_give_what_was_asked_for_and_no_new_fault() {
    each_project(|title, project| {
        let (files, mut tally) = (hierarchies(project, &[AssetType::Scene, AssetType::Prefab]), Tally::default());
        let before = faults(project);
        for seed in 0..rounds(24) / 8 {
            let (random, mut changed) = (&mut Rng::with_seed(seed), None::<Project>);
            let paths = random.choose_multiple(&files, 2);
            for turn in 0..8 {
                let what = format!("{title}, seed {seed}, turn {turn}");
                changed =
                    step(changed.as_ref().unwrap_or(project), paths[turn % 2], random, &mut tally, &what).or(changed);
            }
            // A copy has its original's faults, and what was removed or moved is missed by those who used it.
            let follows = ["unassigned-reference", "missing-target", "dead-binding"];
            let is_new =
                |kind: &String| !before.contains_key(kind) && !follows.iter().any(|rule| kind.starts_with(rule));
            let new: Vec<_> = changed.iter().flat_map(faults).filter(|(kind, _)| is_new(kind)).collect();
            assert!(new.is_empty(), "{title}, seed {seed}: {new:?} in {paths:?}");
        }
        tally.finish(title);
    });
}

#[test]
fn a_copy_of_an_asset_replaces_it_and_back() {
    each_project(|title, project| {
        let kinds = [AssetType::Prefab, AssetType::Material];
        let used: Vec<_> = project
            .assets()
            .filter(|it| kinds.contains(&it.asset_type()) && (1..8).contains(&it.users().len()))
            .collect();
        for seed in 0..rounds(24) / 8 {
            let old = *Rng::with_seed(seed).choice(&used).unwrap();
            let (path, mut transaction) =
                (old.path().replace(old.name(), &format!("Twin {}", old.name())), project.transaction().unwrap());
            transaction.create(&path, old.read().unwrap()).unwrap();
            let meta = String::from_utf8(old.meta().unwrap().unwrap().into_bytes()).unwrap();
            transaction
                .create(&format!("{path}.meta"), meta.replace(&old.guid().unwrap().to_string(), &"7".repeat(32)))
                .unwrap();
            let project = project.with_changes(&transaction).unwrap();
            let (_, edit) = batch(&project, |batch| {
                let count = batch.replace(&old.path(), &path, &|_| true)?;
                assert_eq!(batch.replace(&path, &old.path(), &|_| true)?, count, "{title}: {path}");
                Ok(())
            })
            .unwrap();
            // A prefab that an old editor referred to has another import type now.
            let is_same = |file: &butai_edit::EditedFile| {
                let [old, new] = [file.before().unwrap(), file.after()]
                    .map(|bytes| String::from_utf8_lossy(bytes).replace("type: 2", "type: 3"));
                old.split_whitespace().eq(new.split_whitespace())
            };
            assert!(edit.files().iter().all(is_same), "{title}: {path}: {}", first_difference(&edit));
        }
    });
}
