//! Unity writes many facts twice, so real projects can judge the resolver without Unity.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;

use butai_scene::{AssetId, Located, ObjectId};
use butai_testkit::{PROJECTS, unpacked};
use butai_unity::{
    Document, Field, FileRef, Lookup, Override, RawObject, ReadErrorKind, Resolved, Resolver, SkipReason, Sources,
    WarningKind, class,
};

use crate::sources::Files;

/// Each check, how many in a thousand must hold, and how many cases there must be at least.
const CHECKS: [(&str, usize, usize); 18] = [
    ("a stub's source exists", 998, 1000),
    ("a stub's source in a model exists", 1000, 300),
    ("a stub has its source's class", 1000, 1000),
    ("a stub in a prefab follows the XOR rule", 1000, 1000),
    ("a script stub has its source's script", 998, 100),
    ("a position or rotation override hits a Transform", 1000, 10_000),
    ("an m_IsActive override hits a GameObject", 1000, 500),
    ("a listed stub's instance has that parent", 1000, 1000),
    ("a listed stub is its instance's root", 1000, 1000),
    ("an addition is where its entry says", 1000, 20),
    ("SceneRoots lists the roots", 1000, 1),
    ("parents and owners are as both ends say", 1000, 10_000),
    ("the first component is the Transform", 1000, 10_000),
    ("a local reference has a document", 999, 10_000),
    ("an id in another text asset exists", 999, 1000),
    ("an override's target exists", 885, 50_000),
    ("an override's element exists", 975, 50_000),
    ("an override has its property's shape", 1000, 50_000),
];

struct Judge<'a> {
    files: &'a Files,
    /// The cases of each check, and where it failed.
    tally: &'a mut BTreeMap<&'static str, (usize, Vec<String>)>,
    /// Other assets that have been pointed into, if they are text.
    opened: HashMap<AssetId, Option<Document>>,
    place: String,
}

fn link(fields: Field<'_>, keys: &[&str]) -> FileRef {
    keys.iter().find_map(|key| fields.get(key)?.reference()).unwrap_or(FileRef::NULL)
}

fn stub_links(fields: Field<'_>) -> (ObjectId, FileRef) {
    let instance = link(fields, &["m_PrefabInstance", "m_PrefabInternal"]).object();
    (instance, link(fields, &["m_CorrespondingSourceObject", "m_PrefabParentObject"]))
}

fn items<'a>(fields: Field<'a>, path: &str) -> impl Iterator<Item = Field<'a>> + use<'a> {
    fields.get(path).into_iter().flat_map(Field::children)
}

fn class_of(object: Located<'_>) -> &str {
    object.object().object_type().class()
}

fn position(file: &Resolved, id: ObjectId) -> Option<usize> {
    let node = file.lookup(id).found().and_then(Located::node).or_else(|| file.instance_root(id));
    node.map(|node| node.position())
}

fn parent(file: &Resolved, id: ObjectId) -> Option<usize> {
    Some(file.lookup(id).found()?.node()?.parent()?.position())
}

impl Judge<'_> {
    fn note(&mut self, check: &'static str, holds: bool) {
        let (cases, failures) = self.tally.entry(check).or_default();
        *cases += 1;
        failures.extend((!holds).then(|| self.place.clone()));
    }

    fn file(&mut self, document: &Document, file: &Resolved) {
        let skipped: HashMap<_, _> = file.skipped().iter().map(|it| (it.change.line(), it.reason)).collect();
        for object in document.objects() {
            self.place = format!("{}:{}", file.path(), object.line());
            let tree = object.parse().unwrap();
            let fields = tree.root();
            match object.class_id() {
                _ if object.is_stripped() => self.stub(object, fields, file),
                class::PREFAB_INSTANCE if file.instance_source(object.id()).is_none() => {}
                class::PREFAB_INSTANCE => self.instance(object.id(), fields, file, &skipped),
                class::SCENE_ROOTS => {
                    let listed = items(fields, "m_Roots").map(|it| position(file, it.reference().unwrap().object()));
                    let roots = file.scene().roots().map(|root| Some(root.position()));
                    self.note("SceneRoots lists the roots", listed.eq(roots));
                }
                _ => self.full_object(object, fields, document, file),
            }
            fields.descendants().filter_map(Field::reference).for_each(|it| self.reference(it, document));
        }
        for node in file.scene().nodes() {
            let first = node.components().first().map(|it| it.object_type().class());
            self.note("the first component is the Transform", matches!(first, Some("Transform" | "RectTransform")));
        }
    }

    fn stub(&mut self, stub: RawObject<'_>, fields: Field<'_>, file: &Resolved) {
        let (instance, source) = stub_links(fields);
        if file.path().ends_with(".prefab") {
            self.note("a stub in a prefab follows the XOR rule", stub.id() == source.object().within(instance));
        }
        let Some(prefab) = file.instance_source(instance) else { return };
        let found = prefab.lookup(source.object());
        let is_placeholder = |object: Located<'_>| {
            file.instance_root(instance).and_then(|root| root.instance()?.problem()).is_some()
                || object.node().and_then(|node| node.instance()?.problem()).is_some()
        };
        if matches!(found, Lookup::Unknown) || found.found().is_some_and(is_placeholder) {
            return;
        }
        let is_model = prefab.path().to_lowercase().ends_with(".fbx");
        let check = if is_model { "a stub's source in a model exists" } else { "a stub's source exists" };
        self.note(check, found.found().is_some());
        let Some(found) = found.found() else { return };
        self.note("a stub has its source's class", class_of(found) == stub.class());
        if let Some(script) = fields.field("m_Script").and_then(Field::reference) {
            let written = script.asset().map(|asset| (asset, script.object()));
            self.note("a script stub has its source's script", found.object().object_type().script() == written);
        }
    }

    fn instance(&mut self, id: ObjectId, fields: Field<'_>, file: &Resolved, skipped: &HashMap<u32, SkipReason>) {
        for change in items(fields, "m_Modification.m_Modifications").map(|item| Override::read(item).unwrap()) {
            let reason = skipped.get(&change.line()).copied();
            self.note("an override's target exists", reason != Some(SkipReason::TargetGone));
            self.note("an override's element exists", reason != Some(SkipReason::PastTheEnd));
            self.note("an override has its property's shape", reason != Some(SkipReason::OtherShape));
            let target = file.lookup_in(id, change.target().object()).found().filter(|_| reason.is_none());
            match (change.path().split('.').next(), target.map(class_of)) {
                (Some("m_LocalPosition" | "m_LocalRotation"), Some(class)) => {
                    self.note("a position or rotation override hits a Transform", class.ends_with("Transform"));
                }
                (Some("m_IsActive"), Some(class)) => {
                    self.note("an m_IsActive override hits a GameObject", class == "GameObject");
                }
                _ => {}
            }
        }
        for list in ["m_AddedGameObjects", "m_AddedComponents"] {
            for entry in items(fields, &format!("m_Modification.{list}")) {
                let target = file.lookup_in(id, link(entry, &["targetCorrespondingSourceObject"]).object());
                let added = link(entry, &["addedObject"]).object();
                let holder = if list == "m_AddedComponents" { position(file, added) } else { parent(file, added) };
                if let Some(node) = target.found().and_then(Located::node) {
                    self.note("an addition is where its entry says", holder == Some(node.position()));
                }
            }
        }
    }

    fn full_object(&mut self, object: RawObject<'_>, fields: Field<'_>, document: &Document, file: &Resolved) {
        let here = position(file, object.id());
        let ids =
            |list| items(fields, list).map(|item| item.reference().or_else(|| item.children().next()?.reference()));
        let ids = |list| ids(list).map(|it| it.unwrap().object()).collect::<Vec<_>>();
        if object.class_id() == class::GAME_OBJECT {
            let node = file.lookup(object.id()).found().unwrap().node().unwrap();
            let components = node.components().iter().filter_map(|it| file.written_id(it.id()));
            self.note("parents and owners are as both ends say", components.eq(ids("m_Component")));
        } else if class::is_transform(object.class_id()) {
            let children = file.lookup(object.id()).found().unwrap().node().unwrap().children();
            let listed = ids("m_Children").into_iter().map(|child| position(file, child));
            self.note("parents and owners are as both ends say", listed.eq(children.map(|it| Some(it.position()))));
            for stub in ids("m_Children").into_iter().filter_map(|id| document.object(id)).filter(|it| it.is_stripped())
            {
                let (instance, _) = stub_links(stub.parse().unwrap().root());
                let record = document.object(instance).unwrap().parse().unwrap();
                let named = link(record.root(), &["m_Modification.m_TransformParent"]).object();
                self.note(
                    "a listed stub's instance has that parent",
                    named == object.id() && parent(file, stub.id()) == here,
                );
                self.note(
                    "a listed stub is its instance's root",
                    position(file, stub.id()) == position(file, instance),
                );
            }
        }
    }

    fn reference(&mut self, reference: FileRef, document: &Document) {
        if let Some(id) = reference.local_target() {
            self.note("a local reference has a document", document.object(id).is_some());
        }
        let Some(asset) = reference.asset() else { return };
        let other = self.opened.entry(asset).or_insert_with(|| {
            let path = self.files.path(asset).filter(|path| !path.ends_with(".prefab") && !path.ends_with(".unity"))?;
            Document::parse(fs::read(path).ok()?).ok()
        });
        if let Some(exists) = other.as_ref().map(|other| other.object(reference.object()).is_some()) {
            self.note("an id in another text asset exists", exists);
        }
    }

    fn project(&mut self, resolver: &Resolver<'_>, kinds: &mut BTreeSet<WarningKind>) {
        for (asset, path) in self.files.ending_in(&[".unity", ".prefab"]) {
            // A meta can outlive its file, and a folder can have any name.
            let Ok(bytes) = fs::read(path) else { continue };
            match Document::parse(bytes) {
                Ok(document) => {
                    let file = resolver.resolve_document(path, Some(asset), &document).expect(path);
                    kinds.extend(file.own_warnings().iter().map(|warning| warning.kind()));
                    self.file(&document, &file);
                }
                Err(error) => assert_eq!(error.kind(), ReadErrorKind::Binary, "{path}"),
            }
        }
    }
}

#[test]
fn every_real_scene_and_prefab_resolves_and_agrees_with_itself() {
    let (mut tally, mut kinds) = (BTreeMap::new(), BTreeSet::new());
    for (name, _) in PROJECTS {
        let Some(folder) = unpacked(&format!("projects/{name}")) else { return };
        let files = Files::under(&folder);
        let mut judge = Judge { files: &files, tally: &mut tally, opened: HashMap::new(), place: String::new() };
        judge.project(&files.resolver(), &mut kinds);
    }
    let mut broken = Vec::new();
    for (check, per_mille, least) in CHECKS {
        let (cases, failures) = tally.remove(check).unwrap_or_default();
        println!("{check}: {} of {cases}", cases - failures.len());
        if cases < least || (cases - failures.len()) * 1000 < cases * per_mille {
            broken.push((check, failures.into_iter().take(5).collect::<Vec<_>>()));
        }
    }
    assert!(broken.is_empty() && tally.is_empty(), "{broken:#?}");
    // The projects do lack some sources.
    let known = [WarningKind::MissingSource, WarningKind::UnreadableSource];
    assert_eq!(kinds, known.into());
}
