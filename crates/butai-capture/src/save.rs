//! Saving a mirror: first the ids, then each file after those that it refers to, and last what is left over.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use butai_link::Mirror;
use butai_project::{Error, ErrorKind, Options, Project, Result};
use butai_scene::{
    AssetId, Mesh, MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Reference, Scene, SceneBuilder, Space,
};
use foldhash::{HashMap, HashSet};
use glam::Mat3;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::files::{self, Files, Kind};
use crate::ledger::{self, Ledger, Matched, Row};
use crate::unshear::{self, Placement};
use crate::{material, model, texture};

const LEDGER: &str = "ledger.json";

/// Saves a linked scene into a project, again and again.
///
/// `Assets/Dock.unity` gets its models, materials and new textures in `Assets/Dock_linked`.
pub struct Saver {
    root: PathBuf,
    options: Options,
    path: String,
    folder: String,
    /// As of the last save, or of the start.
    ledger: Ledger,
    has_saved: bool,
    /// What each model was last made of.
    models: HashMap<AssetId, (Weak<Mesh>, Option<Mat3>)>,
}

/// What one save did. Paths are from the project's root, and sorted.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct SaveReport {
    /// The assets that are new, changed or renamed.
    pub written: Vec<String>,
    /// Those that nothing needed any more.
    pub removed: Vec<String>,
    /// What could not be saved as it is, and where changes collided.
    pub warnings: Vec<Error>,
}

/// A linked mesh, or its copy for one sheared node.
type Model = (Reference, Option<NodeId>);

/// The ids of one save.
struct Plan {
    scene: Scene,
    placements: Vec<Placement>,
    nodes: Vec<Matched>,
    models: Vec<(Model, Matched)>,
    materials: Vec<(Reference, Matched)>,
    textures: Vec<(Reference, Matched)>,
    saved: HashMap<Model, Reference>,
}

fn guid_of(id: &str) -> AssetId {
    id.parse().unwrap_or(AssetId::from_bytes([0; 16]))
}

impl Saver {
    /// Prepares to save at `scene`, which is a path as the user typed it. It writes nothing yet, and refuses a scene
    /// that no link has saved.
    pub fn new(project: &Project, options: Options, scene: &str) -> Result<Self> {
        let path = project.place_for(scene)?;
        let Some(stem) = path.strip_suffix(".unity") else {
            let error = Error::new(ErrorKind::Invalid, "a scene's name ends in .unity").in_file(scene, None);
            return Err(error.with_hint("name it as in Assets/Scenes/Dock.unity"));
        };
        let mut guid = [0; 16];
        getrandom::fill(&mut guid).map_err(|it| Error::new(ErrorKind::Io, format!("no random numbers: {it}")))?;
        let ledger = Ledger::new(AssetId::from_bytes(guid).to_string());
        let (root, folder, models) = (project.root().into(), format!("{stem}_linked"), HashMap::default());
        let mut saver = Self { root, options, path, folder, ledger, has_saved: false, models };
        saver.read_ledger(project)?;
        Ok(saver)
    }

    /// The scene's path from the project's root.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The ledger is read for every save, since version control may have changed it.
    fn read_ledger(&mut self, project: &Project) -> Result<()> {
        let file = format!("{}/{LEDGER}", files::records(&self.folder));
        if let Some(ledger) = Ledger::read(&self.root, &file)? {
            let mut assets = ledger.models.iter().chain(&ledger.materials).chain(&ledger.textures).map(|it| &it.id);
            let is_guid = |it: &String| !guid_of(it).is_zero();
            if !(is_guid(&ledger.scene) && assets.all(is_guid) && ledger.nodes.iter().all(|it| node_id(it).is_some())) {
                let error = Error::new(ErrorKind::Invalid, "the record of the last save has a damaged id");
                return Err(error.in_file(file, None).with_hint("restore it from version control"));
            }
            self.ledger = ledger;
        }
        let refusal = |cause: String, hint: String| {
            Error::new(ErrorKind::Refused, cause).in_file(&self.path, None).with_hint(hint)
        };
        match project.asset(guid_of(&self.ledger.scene)).map(|it| it.path()) {
            Some(path) if path == self.path => Ok(()),
            Some(path) => Err(refusal(
                format!("the scene that was saved here has moved to {path}"),
                format!("move {} along with it, and save there", self.folder),
            )),
            None if self.root.join(&self.path).symlink_metadata().is_ok() => Err(refusal(
                format!("this exists, and {} does not say that a link saved it", self.folder),
                "choose another name, or remove it first".into(),
            )),
            None => Ok(()),
        }
    }

    /// Writes what differs from the last save. Changes that were made to the saved scene and materials are kept; where
    /// the link has changed the same value, it wins, with a warning.
    pub fn save(&mut self, mirror: &Mirror) -> Result<SaveReport> {
        let project = Project::open_to_write(&self.root, self.options.clone())?;
        self.read_ledger(&project)?;
        let (mut plan, folder) = (self.plan(mirror), self.folder.clone());
        let mut files = Files::new(project, &folder);

        // The ids go first, so that after an interruption every file is still recognised.
        let rows = |all: &mut dyn Iterator<Item = &Matched>| all.map(|it| it.row.clone()).collect::<Vec<_>>();
        let mut ledger = self.ledger.clone();
        ledger.nodes = rows(&mut plan.nodes.iter());
        let mut left = Vec::new();
        for (list, now) in [
            (&mut ledger.models, rows(&mut plan.models.iter().map(|it| &it.1))),
            (&mut ledger.materials, rows(&mut plan.materials.iter().map(|it| &it.1))),
            (&mut ledger.textures, rows(&mut plan.textures.iter().map(|it| &it.1))),
        ] {
            let used: HashSet<_> = now.iter().map(|it| &it.id).collect();
            list.retain(|it| !used.contains(&it.id));
            left.push(list.clone());
            list.extend(now);
        }
        files.note(LEDGER, &ledger.text())?;

        write_textures(&mut plan, mirror, &mut files)?;
        write_materials(&plan, mirror, &mut files)?;
        self.write_models(&plan, mirror, &mut files)?;
        files.merge(&self.path, guid_of(&ledger.scene), &butai_unity::compose::scene(&plan.saved_scene(mirror)), "")?;

        for (list, left) in [&mut ledger.models, &mut ledger.materials, &mut ledger.textures].into_iter().zip(left) {
            list.drain(..left.len());
            list.extend(files.prune(left)?);
        }
        files.note(LEDGER, &ledger.text())?;
        (self.ledger, self.has_saved) = (ledger, true);
        let mut report = files.report;
        report.written.sort();
        report.written.dedup();
        report.removed.sort();
        Ok(report)
    }

    /// The scene that a save would now write, in the mirror's space.
    pub(crate) fn preview(&self, mirror: &Mirror) -> Scene {
        self.plan(mirror).saved_scene(mirror).into_space(mirror.scene().space())
    }

    /// Gives everything its id, and writes nothing.
    fn plan(&self, mirror: &Mirror) -> Plan {
        let scene = mirror.scene().clone().into_space(Space::UNITY);
        let placements = unshear::placements(&scene);
        let client = |of| mirror.client_id(of).unwrap_or_default().to_owned();
        let (mut paths, mut nodes) = (vec![0], Vec::new());
        let (mut models, mut materials) = (BTreeSet::new(), BTreeSet::new());
        for (node, Placement(_, rest)) in scene.nodes().zip(&placements) {
            paths.truncate(node.depth() + 1);
            paths.push(xxh3_64_with_seed(node.name().as_bytes(), paths[node.depth()]));
            nodes.push((client(Reference::Local(node.id())), format!("{:016x}", paths[node.depth() + 1])));
            if let Some(view) = node.mesh().filter(|it| mirror.mesh(it.mesh).is_some_and(|it| !it.indices.is_empty())) {
                models.insert((view.mesh, rest.map(|_| node.id())));
                materials.extend(view.materials.into_iter().filter(|&it| mirror.material(it).is_some()));
            }
        }
        let maps = materials.iter().filter_map(|&it| mirror.material(it));
        let maps = maps.flat_map(|it| material::roles().filter_map(|role| it.maps.get(role)));
        let textures: BTreeSet<_> = maps.map(|it| it.texture).collect();

        let model_names = models.iter().map(|&(mesh, node)| {
            let name = mirror.mesh_name(mesh).unwrap_or_default();
            match node.and_then(|it| scene.get(it)) {
                Some(node) => {
                    let own = client(Reference::Local(node.object().id()));
                    (format!("{}\n{own}", client(mesh)), format!("{name} ({})", node.object().name()))
                }
                None => (client(mesh), name.into()),
            }
        });
        let material_names = materials.iter().filter_map(|&it| Some((client(it), mirror.material(it)?.name.clone())));
        let texture_names = textures.iter().filter_map(|&it| Some((client(it), texture_name(mirror.texture(it)?))));
        let assign = |kind: &str, old: &[Row], now| {
            // Derived, so that what is deleted, saved and brought back by an undo has its GUID again.
            ledger::assign(old, now, self.has_saved, |client, attempt| {
                format!(
                    "{:032x}",
                    xxh3_128_with_seed(format!("{} {kind} {client}", self.ledger.scene).as_bytes(), attempt)
                )
            })
        };
        let model_rows = assign("model", &self.ledger.models, model_names.collect());
        let material_rows = assign("material", &self.ledger.materials, material_names.collect());
        let texture_rows = assign("texture", &self.ledger.textures, texture_names.collect());
        // As the link makes them, with room for the components, and below the id of the scene's roots.
        let nodes = ledger::assign(&self.ledger.nodes, nodes, self.has_saved, |client, attempt| {
            ((xxh3_64_with_seed(client.as_bytes(), attempt) >> 1) & !7).clamp(8, i64::MAX as u64 - 15).to_string()
        });

        let models: Vec<_> = models.into_iter().zip(model_rows).collect();
        let materials: Vec<_> = materials.into_iter().zip(material_rows).collect();
        let asset = |matched: &Matched, object| Reference::Asset(guid_of(&matched.row.id), object);
        let saved = models.iter().map(|(model, it)| (*model, asset(it, model::mesh_id())));
        let saved =
            saved.chain(materials.iter().map(|(own, it)| ((*own, None), asset(it, ObjectId(2_100_000))))).collect();
        Plan {
            scene,
            placements,
            nodes,
            models,
            materials,
            textures: textures.into_iter().zip(texture_rows).collect(),
            saved,
        }
    }

    fn write_models(&mut self, plan: &Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<()> {
        let mut made = HashMap::default();
        for ((mesh, node), matched) in &plan.models {
            let (Some(source), guid) = (mirror.mesh(*mesh), guid_of(&matched.row.id)) else { continue };
            let rest = node.and_then(|it| plan.placements[plan.scene.get(it)?.node()?.position()].1);
            let path = files.place(guid, matched, Kind("Models", "glb"))?;
            let is_same = self.models.get(&guid).is_some_and(|it| it.0.as_ptr() == Arc::as_ptr(source) && it.1 == rest);
            if !is_same || files.project.asset(guid).is_none() {
                let mut mesh = Mesh::clone(source);
                mesh.convert(&mirror.scene().space().to(Space::UNITY));
                rest.inspect(|&it| unshear::bake(&mut mesh, it));
                mesh.convert(&Space::UNITY.to(Space::GLTF));
                let too_large =
                    || Error::new(ErrorKind::Invalid, "the mesh is past glTF's 4 GiB").with_hint("split it");
                files.put(&path, guid, &model::file(mesh).ok_or_else(|| too_large().in_file(&path, None))?, "")?;
            }
            made.insert(guid, (Arc::downgrade(source), rest));
        }
        self.models = made;
        Ok(())
    }
}

fn node_id(row: &Row) -> Option<i64> {
    row.id.parse().ok().filter(|it| (8..i64::MAX - 7).contains(it) && it % 8 == 0)
}

/// The stem of the image's file, or else its own name.
fn texture_name(texture: &butai_link::Texture) -> String {
    let file = texture.path().rsplit(['/', '\\']).next().filter(|it| !it.is_empty()).unwrap_or(texture.name());
    file.rsplit_once('.').filter(|it| it.1.bytes().all(|it| it.is_ascii_alphabetic())).map_or(file, |it| it.0).into()
}

fn write_textures(plan: &mut Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<()> {
    let normal_maps = plan.materials.iter().filter_map(|it| Some(mirror.material(it.0)?.maps.get("normal")?.texture));
    let normal_maps: HashSet<_> = normal_maps.collect();
    for (own, matched) in &plan.textures {
        let (Some(texture), copy) = (mirror.texture(*own), guid_of(&matched.row.id)) else { continue };
        let guid = match (texture.asset().filter(|&it| files.project.asset(it).is_some()), texture::extension(texture))
        {
            (Some(guid), _) => guid,
            (None, Some(extension)) => {
                let path = files.place(copy, matched, Kind("Textures", extension))?;
                let importer = texture::importer(texture, normal_maps.contains(own));
                files.put(&path, copy, texture.bytes().unwrap_or_default(), &importer)?;
                let meta = format!("{path}.{}", files.project.meta_extension());
                files.merge(&meta, copy, &format!("fileFormatVersion: 2\nguid: {copy}\n{importer}"), "")?;
                copy
            }
            // What was saved before is better than nothing.
            (None, None) if files.project.asset(copy).is_some() => copy,
            (None, None) => {
                let problem = texture.bytes().err().unwrap_or("it is not an image of a known format");
                let (folder, cause) =
                    (files.folder, format!("the texture `{:.100}` is left out: {problem}", matched.row.name));
                files.warn(folder, cause, "put it into the project as PNG, JPEG or TGA");
                continue;
            }
        };
        plan.saved.insert((*own, None), Reference::Asset(guid, ObjectId(2_800_000)));
    }
    Ok(())
}

fn write_materials(plan: &Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<()> {
    let packages = files::read(files.project.root(), "Packages/manifest.json")?.unwrap_or_default();
    let is_universal = String::from_utf8_lossy(&packages).contains("\"com.unity.render-pipelines.universal\"");
    for (own, matched) in &plan.materials {
        let (Some(source), guid) = (mirror.material(*own), guid_of(&matched.row.id)) else { continue };
        let path = files.place(guid, matched, Kind("Materials", "mat"))?;
        // Unity wants a material to be named as its file is.
        let name = path.rsplit(['/']).next().and_then(|it| it.rsplit_once('.')).map_or("", |it| it.0);
        let text = material::text(source, name, is_universal, |it| {
            plan.saved.get(&(it, None)).copied().unwrap_or(Reference::Null)
        });
        let written = files.report.written.len();
        files.merge(&path, guid, &text, material::IMPORTER)?;
        let losses: Vec<_> = material::losses(source).collect();
        if !losses.is_empty() && files.report.written.len() > written {
            let cause = format!("Unity's own shaders have no place for {}", losses.join(", or for "));
            files.warn(&path, cause, "give the saved material another shader; later saves keep that");
        }
    }
    Ok(())
}

impl Plan {
    /// The view with the saved mesh and materials. `sheared` is its node, if that has a mesh of its own.
    fn view(&self, mirror: &Mirror, mut view: MeshView, sheared: Option<NodeId>) -> MeshView {
        let parts = mirror.mesh(view.mesh).map_or(&[][..], |it| &it.parts);
        let drawn = view.materials.iter().zip(parts).filter(|it| !it.1.is_empty());
        view.materials = drawn.map(|(&it, _)| self.saved.get(&(it, None)).copied().unwrap_or(it)).collect();
        view.mesh = self.saved.get(&(view.mesh, sheared)).copied().unwrap_or(Reference::Null);
        view
    }

    fn saved_scene(&self, mirror: &Mirror) -> Scene {
        let (mut scene, mut fields) = (SceneBuilder::new(Space::UNITY), PropertiesBuilder::new("".into()));
        for ((node, Placement(transform, rest)), matched) in self.scene.nodes().zip(&self.placements).zip(&self.nodes) {
            let first = node_id(&matched.row).unwrap_or_default();
            let id = |of: &Object| NodeId::own(ObjectId(first + (of.id().object().0 - node.id().object().0)));
            let renumbered = |it: &Object| Object::new(id(it), it.object_type().clone(), it.properties().clone());
            let mut components = vec![transform.to_component(id(&node.components()[0]), &mut fields)];
            match (node.mesh(), node.components()) {
                (Some(view), [_, filter, renderer]) => {
                    let mut view = self.view(mirror, view, rest.map(|_| node.id()));
                    // Isolating is a way of looking, and no part of the scene.
                    view.enabled = mirror.is_visible(node.id());
                    components.extend(view.to_components(id(filter), id(renderer), &mut fields));
                }
                (_, all) => components.extend(all[1..].iter().map(renumbered)),
            }
            scene.add_node(node.depth(), renumbered(node.object()), components, None);
        }
        scene.finish()
    }
}
