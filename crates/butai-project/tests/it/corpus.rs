//! The index and the uses of real projects, against a plain search of their text.

use std::collections::{BTreeSet, HashMap};

use butai_project::{Asset, Content, LinkKind, Options, Project, UseKind};

fn each_project(check: impl Fn(&str, &Project)) {
    for (name, root) in butai_testkit::projects() {
        let mut options = Options::default();
        options.cache = None;
        check(name, &Project::open_with(root, options).unwrap());
    }
}

/// The words of 32 hex digits in the asset's text and in its meta, but for the meta's own GUIDs.
fn hex_words(asset: Asset<'_>) -> BTreeSet<String> {
    let read = |path: String| std::fs::read(asset.project().root().join(path)).ok();
    let texts = [Some(asset.path()), asset.meta_path()].into_iter().flatten().filter_map(read);
    let mut words = BTreeSet::new();
    for text in texts.filter(|text| !text[..text.len().min(1024)].contains(&0)) {
        let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"guid:"));
        let runs = lines.flat_map(|line| line.split(|byte| !byte.is_ascii_hexdigit())).filter(|run| run.len() == 32);
        words.extend(runs.map(|run| String::from_utf8_lossy(run).to_lowercase()));
    }
    words
}

#[test]
fn the_users_of_every_asset_are_those_that_a_search_finds() {
    each_project(|name, project| {
        let mut holders: HashMap<String, BTreeSet<String>> = HashMap::new();
        for file in project.files() {
            hex_words(file).into_iter().for_each(|word| _ = holders.entry(word).or_default().insert(file.path()));
        }
        assert!(project.assets().count() > 100, "{name}");
        for asset in project.assets() {
            let mentions = asset.guids().filter_map(|guid| holders.get(&guid.to_string()));
            let mut expected: BTreeSet<_> = mentions.flatten().cloned().collect();
            expected.remove(&asset.path());
            for user in asset.users().into_iter().filter(|user| !expected.remove(&user.path())) {
                let link = user.dependencies().into_iter().find(|it| it.asset == Some(asset));
                let is_indirect = link.is_some_and(|it| matches!(it.kind, LinkKind::Name | LinkKind::Folder));
                let swapped = asset.guid().unwrap().to_bytes().map(|byte| byte.rotate_left(4));
                let is_in_table =
                    user.content() == Content::UnityBinary && user.read().unwrap().windows(16).any(|it| it == swapped);
                assert!(is_indirect || is_in_table, "{name}: {user:?} does not use {asset:?}");
            }
            assert_eq!(expected, BTreeSet::new(), "{name}: these use {asset:?}");
        }
    });
}

#[test]
fn every_user_has_a_place_that_can_be_looked_up() {
    each_project(|name, project| {
        let mut used: Vec<_> = project.assets().filter(|asset| !asset.users().is_empty()).collect();
        fastrand::Rng::with_seed(2).shuffle(&mut used);
        let resolver = project.resolver();
        for asset in used.into_iter().take(60) {
            let uses = asset.uses(&[]);
            let users: Vec<_> = uses.chunk_by(|a, b| a.user == b.user).collect();
            assert_eq!(users.len(), asset.users().len(), "{name}: {asset:?}");
            for places in users.into_iter().filter(|places| !places[0].object.is_empty()).take(5) {
                let resolved = places[0].user.resolve_with(&resolver).unwrap();
                for place in places.iter().filter(|it| !it.object.is_empty()) {
                    let found =
                        resolved.find(&place.object).unwrap_or_else(|error| panic!("{name}: {place:?}: {error}"));
                    if matches!(place.kind, UseKind::Reference | UseKind::Override) {
                        assert!(found.object().properties().get(&place.property).is_some(), "{name}: {place:?}");
                    }
                }
            }
        }
    });
}
