//! The importer against what Unity and Maya wrote about real models.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use butai_scene::{Located, Node, NodeId, Property};
use butai_testkit::files_under;
use foldhash::HashSet;
use glam::{DMat4, DVec3, Mat4};

use super::tests::imported;
use super::*;
use crate::{Field, SubAsset, Tree, claimed_guids};

struct Model {
    path: Arc<str>,
    imported: Imported,
    table: Vec<SubAsset>,
}

impl Model {
    fn get(&self, id: ObjectId) -> Option<Located<'_>> {
        self.imported.scene.get(NodeId::own(*self.imported.aliases.get(&id).unwrap_or(&id)))
    }
}

/// The models of one project, and the files that mention them.
struct Project {
    models: HashMap<AssetId, Model>,
    users: Vec<Document>,
}

impl Project {
    fn read(folder: &Path) -> Self {
        let (mut models, mut users) = (HashMap::default(), Vec::new());
        for file in files_under(folder) {
            let (path, bytes): (Arc<str>, _) = (file.to_str().unwrap().into(), fs::read(&file).unwrap());
            if !path.to_lowercase().ends_with(".fbx") || bytes.is_empty() {
                users.extend(Document::parse(bytes));
                continue;
            }
            let meta = Document::parse(fs::read(format!("{path}.meta")).unwrap()).unwrap();
            let asset = claimed_guids(meta.bytes())[0].0;
            let imported =
                import(asset, &path, &bytes, Some(&meta), &crate::NoSources, Limits::default()).expect(&path);
            let root = imported.scene.roots().next().unwrap();
            assert_eq!(
                root_ids(Some(&meta)).map(|ids| ids[0]),
                [root.id(), root.components()[0].id()].map(NodeId::object)
            );
            models.insert(asset, Model { path, imported, table: listed_sub_assets(&meta).unwrap() });
        }
        users.retain(|user| {
            let guid = |at| AssetId::from_hex(user.bytes().get(at + 6..at + 38)?);
            memchr::memmem::find_iter(user.bytes(), b"guid: ").filter_map(guid).any(|guid| models.contains_key(&guid))
        });
        Self { models, users }
    }

    fn target(&self, field: Field<'_>) -> Option<(&Model, ObjectId)> {
        let reference = field.reference().filter(|reference| !reference.is_null())?;
        Some((self.models.get(&reference.asset()?)?, reference.object()))
    }
}

/// The whole archives, since packages lie beside the projects' roots.
static PROJECTS: LazyLock<Vec<Project>> = LazyLock::new(|| {
    let folders =
        butai_testkit::PROJECTS.iter().map_while(|(name, _)| butai_testkit::unpacked(&format!("projects/{name}")));
    folders.map(|folder| Project::read(&folder)).collect()
});

fn sample() -> Project {
    Project::read(&Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("butai").join("sample"))
}

/// The distinct ids by which files point at models, and how many of them name nothing.
fn explain(project: &Project) -> (usize, usize) {
    let (mut used, mut gone) = (HashSet::default(), HashSet::default());
    for object in project.users.iter().flat_map(Document::objects) {
        let tree = object.parse().unwrap();
        for field in tree.root().descendants() {
            let Some((model, id)) = project.target(field).filter(|(_, id)| id.0 != 100100000) else { continue };
            used.insert((&model.path, id));
            let Some(found) = model.get(id) else {
                // The table outlives the nodes that were removed from the file.
                assert!(model.table.iter().any(|row| row.id == id), "{} has no {id}", model.path);
                gone.insert((&model.path, id));
                continue;
            };
            let expected = match field.key().as_deref() {
                Some("m_CorrespondingSourceObject" | "m_PrefabParentObject") => object.class(),
                Some("m_Mesh") => "Mesh".into(),
                Some("m_Motion") => "AnimationClip".into(),
                Some("m_Avatar") => "Avatar".into(),
                _ => continue,
            };
            assert_eq!(found.object().object_type().class(), expected, "{id} of {}", model.path);
        }
    }
    (used.len(), gone.len())
}

#[test]
fn ids_in_use_name_objects_of_the_right_class() {
    let (used, gone) = PROJECTS.iter().map(explain).fold((0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
    println!("{} of {used} ids", used - gone);
    assert!(PROJECTS.is_empty() || (used > 200 && gone * 40 < used), "{gone} of {used} are gone");
}

#[test]
fn the_sample_uses_only_ids_that_its_models_have() {
    let sample = sample();
    assert!(matches!(explain(&sample), (1.., 0)));
    let boat = &sample.models.values().find(|model| model.path.ends_with("Boat.fbx")).unwrap().imported.scene;
    assert_eq!(boat.roots().next().unwrap().name(), "Boat");
    let slots = boat.nodes().filter_map(|node| node.component("MeshRenderer")?.properties().field("m_Materials"));
    let materials: Vec<_> = slots.flat_map(Property::children).filter_map(|it| it.reference()?.asset()).collect();
    assert!(!materials.is_empty() && materials.iter().all(|(asset, _)| !sample.models.contains_key(asset)));
}

#[test]
fn a_table_lists_the_objects_that_are_made() {
    let (mut made, mut unlisted) = (0, Vec::new());
    let models = PROJECTS.iter().flat_map(|project| project.models.values());
    for model in models.filter(|model| model.table.iter().any(|row| row.name == ids::ROOT_NAME)) {
        for object in model.imported.scene.objects().filter(|it| it.object().object_type().class() != "Avatar") {
            made += 1;
            if model.table.iter().all(|row| row.id != object.object().id().object()) {
                unlisted.push(format!("{object:?} of {}", model.path));
            }
        }
    }
    println!("{} of {made} objects", made - unlisted.len());
    // A few files were replaced after their table was last written.
    assert!(PROJECTS.is_empty() || (made > 500 && unlisted.len() * 100 < made), "{unlisted:#?}");
}

/// Counts the positions, rotations and scales that agree with a copy's. Those that are the identity in both tell
/// nothing.
#[derive(Default, Debug)]
struct Agreement {
    same: usize,
    different: usize,
}

impl Agreement {
    fn compare(&mut self, node: Node<'_>, copy: &Tree<'_>) {
        let fields = [
            ("m_LocalPosition", &[0.0; 3][..]),
            ("m_LocalScale", &[1.0; 3]),
            ("m_LocalRotation", &[0.0, 0.0, 0.0, 1.0]),
        ];
        for (key, identity) in fields {
            let ours = node.components()[0].properties().field(key).unwrap().children().filter_map(Property::number);
            let theirs: Vec<f64> = copy.get(key).unwrap().children().filter_map(Field::parse).collect();
            let is_near = |other: &[f64], sign: f64| {
                let size = other.iter().fold(0.0, |size: f64, part| size.max(part.abs()));
                ours.clone().zip(other).all(|(ours, other)| (ours - other * sign).abs() <= 1e-6 + 1e-3 * size)
            };
            match is_near(&theirs, 1.0) || (theirs.len() == 4 && is_near(&theirs, -1.0)) {
                true => self.same += usize::from(!is_near(identity, 1.0)),
                false => self.different += 1,
            }
        }
    }
}

/// Unpacking a model in Unity writes out what the importer made. People then change some of it.
#[test]
fn unpacked_copies_have_the_same_bones_places_and_material_slots() {
    let (mut bones, mut meshes, mut slots) = (Agreement::default(), Agreement::default(), 0);
    for (project, user) in PROJECTS.iter().flat_map(|project| project.users.iter().map(move |user| (project, user))) {
        let follow = |field: Field<'_>| user.object(field.reference()?.local_target()?)?.parse().ok();
        let owner = |component: &Tree<'_>| follow(component.get("m_GameObject")?);
        let name = |component: &Tree<'_>| Some(owner(component)?.get("m_Name")?.text()?.into_owned());
        for object in user.objects().filter(|it| matches!(it.class_id(), 33 | 137) && !it.is_stripped()) {
            let copy = object.parse().unwrap();
            let Some((model, _)) = copy.get("m_Mesh").and_then(|mesh| project.target(mesh)) else { continue };
            let copy_name = name(&copy);
            let Some(node) = model.imported.scene.nodes().find(|it| Some(it.name()) == copy_name.as_deref()) else {
                continue;
            };
            let owner = owner(&copy).unwrap();
            let listed = owner.get("m_Component").unwrap().children();
            let components: Vec<_> = listed.filter_map(|entry| follow(entry.children().next()?)).collect();
            if node.parent().is_some() {
                meshes.compare(node, &components[0]);
            }

            let ours = node.components().iter().filter_map(|it| it.properties().field("m_Materials"));
            let ours: Vec<_> = ours.flat_map(Property::children).filter_map(|it| it.reference()?.asset()).collect();
            let theirs = components.iter().filter_map(|it| it.get("m_Materials")).flat_map(Field::children);
            let theirs: Vec<_> =
                theirs.filter_map(Field::reference).filter_map(|it| Some((it.asset()?, it.object()))).collect();
            if ours.len() > 1 && ours.iter().all(|material| theirs.contains(material)) {
                assert_eq!(ours, theirs, "{}", model.path);
                slots += ours.len();
            }

            let Some(skin) = node.component("SkinnedMeshRenderer").map(|it| it.properties()) else { continue };
            let ours = skin.field("m_Bones").unwrap().children().chain(skin.field("m_RootBone"));
            for (ours, theirs) in ours.zip(copy.get("m_Bones").unwrap().children().chain(copy.get("m_RootBone"))) {
                let Some(theirs) = follow(theirs) else { continue };
                let ours = model.get(ours.reference().unwrap().local().unwrap().object()).unwrap().node().unwrap();
                assert_eq!(Some(ours.name()), name(&theirs).as_deref(), "{}", model.path);
                bones.compare(ours, &theirs);
            }
        }
    }
    println!("bones {bones:?}, meshes {meshes:?}, {slots} material slots");
    if !PROJECTS.is_empty() {
        assert!(bones.same > 150 && bones.different * 50 < bones.same, "{bones:?}");
        assert!(meshes.same > 15 && meshes.different * 2 < meshes.same, "{meshes:?}");
        assert!(slots > 10);
    }
}

/// Whatever the pivots and the order of rotation, each vertex must end up where Maya had it.
#[test]
fn meshes_stand_where_maya_put_them() {
    let Some(data) = butai_testkit::data() else { return };
    let to_unity = |point: DVec3| point * DVec3::new(-0.01, 0.01, 0.01);
    let mut checked = 0;
    for file in files_under(&data.join("maya-pivots")) {
        let Some((stem, _)) = file.to_str().unwrap().rsplit_once("_7").filter(|_| file.extension().unwrap() == "fbx")
        else {
            continue;
        };
        let point = |line: &str| {
            let parts: Vec<f64> = line.split_whitespace().map(|part| part.parse().unwrap()).collect();
            to_unity(DVec3::from_slice(&parts))
        };
        let obj = fs::read_to_string(format!("{stem}.obj")).unwrap();
        let expected: Vec<_> = obj.lines().filter_map(|line| line.strip_prefix("v ")).map(point).collect();

        let bytes = fs::read(&file).unwrap();
        let scene = imported(&bytes, "meshes.preserveHierarchy: 1").scene;
        let source = fbx::open(&bytes, fbx::Detail { faces: true, curves: true }).unwrap();
        let settings = Settings::read(None).map(|settings| Settings { preserve_hierarchy: true, ..settings }).unwrap();
        let conversion = placement::Conversion::new(&source, &settings);
        let parts = hierarchy::parts(&source, &settings, &conversion);
        for (part, world) in parts.iter().zip(scene.world_matrices()) {
            let world: DMat4 = Mat4::from(world).as_dmat4();
            for vertex in part.node.mesh.iter().flat_map(|mesh| &mesh.vertices) {
                let ufbx::Vec3 { x, y, z } = ufbx::transform_position(&part.node.geometry_to_node, *vertex);
                let found = world.transform_point3(to_unity(DVec3::new(x, y, z) - conversion.pivot(part.node)));
                assert!(expected.iter().any(|it| it.distance(found) < 1e-5), "{} of {stem}", part.name);
                checked += 1;
            }
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn a_rigged_export_has_its_skin_and_clips() {
    let Some(data) = butai_testkit::data() else { return };
    let bytes = fs::read(data.join("media/fbx/maya_game_sausage_7500_binary_combined.fbx")).unwrap();
    let scene = imported(&bytes, "").scene;
    let skin = scene.nodes().find_map(|node| node.component("SkinnedMeshRenderer")).unwrap().properties();
    assert_eq!(skin.field("m_Bones").unwrap().children().count(), 3);
    let clips = scene.loose_objects().map(Located::object).filter(|it| it.object_type().class() == "AnimationClip");
    assert_eq!(clips.map(|clip| clip.name()).collect::<Vec<_>>(), ["wiggle", "spin", "deform"]);
}
