//! An excerpt of a file gives its objects as the whole file does.

use butai_project::{AssetType, Options, Project};
use butai_scene::{Located, ObjectId};
use butai_unity::{Resolved, class};

fn found(resolved: &Resolved, id: ObjectId) -> Vec<Located<'_>> {
    let root = resolved.instance_root(id).into_iter().flat_map(|root| root.subtree());
    let inside = root.flat_map(|node| node.objects()).filter(|it| it.object().id().instance() == Some(id));
    inside.chain(resolved.lookup(id).found()).collect()
}

#[test]
fn paths_and_types_equal_those_of_the_whole_file() {
    let random = &mut fastrand::Rng::with_seed(1);
    let sample = butai_testkit::Scratch::sample();
    let (mut compared, mut smaller) = (0, 0);
    for root in butai_testkit::projects().into_iter().map(|(_, root)| root).chain([sample.root()]) {
        let mut options = Options::default();
        options.cache = None;
        let project = Project::open_with(root, options).unwrap();
        let resolver = project.resolver();
        for asset in project.assets().filter(|it| matches!(it.asset_type(), AssetType::Scene | AssetType::Prefab)) {
            let (Ok(file), Ok(whole)) = (asset.document(), asset.resolve_with(&resolver)) else { continue };
            let instances =
                random.choose_multiple(file.objects().filter(|it| it.class_id() == class::PREFAB_INSTANCE), 2);
            for id in random.choose_multiple(file.objects(), 6).into_iter().chain(instances).map(|it| it.id()) {
                let excerpt = resolver.resolve_excerpt(&asset.path(), asset.guid(), &file, &[id]).unwrap();
                let [expected, got] = [&whole, &excerpt].map(|it| found(it, id));
                let paths = |objects: &[Located<'_>]| objects.iter().map(|it| it.path()).collect::<Vec<_>>();
                assert_eq!(paths(&got), paths(&expected), "{asset:?} &{id}");
                assert!(got.iter().zip(&expected).all(|(a, b)| a.object().object_type() == b.object().object_type()));
                compared += 1;
                smaller += usize::from(excerpt.scene().nodes().len() < whole.scene().nodes().len());
            }
        }
    }
    assert!(smaller * 4 > compared, "{smaller} of {compared}");
}
