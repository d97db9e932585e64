//! Scenes and prefabs that hold each other. Each part is named by its GUID, and the first is resolved, edited and
//! resolved again.
#![no_main]

use butai_fuzz::edit::Edit;
use butai_fuzz::{bundle, laws};
use butai_scene::{AssetId, ObjectId, PropertyPath};
use butai_unity::{Document, Limits, Resolved, Resolver, Sources};

struct Files<'a>(Vec<(AssetId, &'a [u8])>);

impl Sources for Files<'_> {
    fn path(&self, asset: AssetId) -> Option<String> {
        self.0.iter().position(|it| it.0 == asset).map(|at| format!("{at}.prefab"))
    }

    fn read(&self, asset: AssetId) -> std::io::Result<Vec<u8>> {
        self.0.iter().find(|it| it.0 == asset).map(|it| it.1.to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    }

    fn read_meta(&self, _: AssetId) -> Option<Vec<u8>> {
        None
    }

    fn script_name(&self, _: AssetId, _: ObjectId) -> Option<String> {
        None
    }
}

butai_fuzz::mutate_lines!();

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let files = bundle::files(input).into_iter().filter_map(|(name, content)| Some((name.parse().ok()?, content)));
    let files = Files(files.collect());
    let Some(&(asset, content)) = files.0.first() else { return };
    let mut limits = Limits::default();
    limits.nodes = 2000;
    let resolver = Resolver::new(&files, limits);
    let Ok(resolved) = resolver.resolve("0.prefab", Some(asset), content.to_vec()) else { return };
    laws::scene(resolved.scene());
    std::hint::black_box(resolved.warnings());
    for found in resolved.scene().objects() {
        std::hint::black_box(resolved.find(&resolved.display_id(found.object().id())).is_ok());
    }

    let document = Document::parse(content).unwrap();
    let ids: Vec<_> = document.objects().map(|it| it.id()).collect();
    std::hint::black_box(ids.iter().filter_map(|&id| resolved.lookup(id).found()).count());
    let _ = resolver.resolve_excerpt("0.prefab", Some(asset), &document, &ids[ids.len().saturating_sub(1)..]);

    let Some(edit) = Edit::any(&document) else { return };
    let [old, new] = [&document, &edit.document].map(|it| it.objects().nth(edit.object).unwrap());
    if let Some(revised) = resolver.revise(&resolved, old, new) {
        let whole = resolver.resolve_document("0.prefab", Some(asset), &edit.document).unwrap();
        assert!(revised.scene().diff(whole.scene()).is_empty(), "revising differs from resolving anew");
        assert_eq!(lines(&revised), lines(&whole));
    }
});

/// Those of each value, and of each warning.
fn lines(resolved: &Resolved) -> Vec<u32> {
    let mut lines = Vec::new();
    for found in resolved.scene().objects() {
        PropertyPath::walk(found.object().properties().fields(), |_, value| {
            lines.push(value.origin().line());
            true
        });
    }
    lines.extend(resolved.own_warnings().iter().map(|it| it.line()));
    lines
}
