//! Saving a mirror, as one transaction: each file after those that it refers to, and last what is left over.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use butai_link::{Mirror, Still};
use butai_project::{Error, ErrorKind, Options, Project, Result};
use butai_scene::{AssetId, Mesh, ObjectId, Reference, Scene, Space};
use foldhash::{HashMap, HashSet};
use glam::Mat3;

use crate::files::{self, Files, Kind};
use crate::finish::{self, Finish};
use crate::ledger::{Ledger, Matched};
use crate::plan::{Plan, guid_of, node_id};
use crate::rig::Character;
use crate::{components, material, model, texture, unshear};

const LEDGER: &str = "ledger.json";
/// The id of the texture within an image.
const TEXTURE: ObjectId = ObjectId(2_800_000);

/// From what is linked to what is saved for it.
type Saved = HashMap<Reference, Reference>;

/// What each model was last made of, and whether it got a material.
type Models = HashMap<AssetId, (Weak<Mesh>, Option<Mat3>, bool)>;
/// What each texture for metal and smoothness was last made of.
type Finishes = HashMap<AssetId, Finish>;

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
    models: Models,
    finishes: Finishes,
    /// What each rig's model was last made of.
    characters: HashMap<AssetId, Character>,
    /// The warnings of the last save that every save would repeat.
    told: HashSet<String>,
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

impl std::fmt::Debug for Saver {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Saver").field("root", &self.root).field("path", &self.path).finish_non_exhaustive()
    }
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
        let ledger = Ledger::new(AssetId::from_bytes(guid).to_string(), butai_unity::objects::is_universal(project));
        let (root, folder, models) = (project.root().into(), format!("{stem}_linked"), HashMap::default());
        let mut saver = Self {
            root,
            options,
            path,
            folder,
            ledger,
            has_saved: false,
            models,
            finishes: HashMap::default(),
            characters: HashMap::default(),
            told: HashSet::default(),
        };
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
        if let Some(ledger) = Ledger::read(project, &file)? {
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
    /// the link has changed the same value, it wins, with a warning. If the save fails, no file is changed.
    ///
    /// What only the time slider has changed is saved as it was before. Rigs are saved if the link's `Options::rigs` has
    /// asked for them.
    pub fn save(&mut self, mirror: &Mirror) -> Result<SaveReport> {
        let project = Project::open_to_write(&self.root, self.options.clone())?;
        self.read_ledger(&project)?;
        let still = mirror.still(false);
        let (mirror, mut plan, folder) = (&still.mirror, self.plan(&still), self.folder.clone());
        let mut files = Files::new(project, &folder)?;

        write_textures(&mut plan, mirror, &mut files)?;
        let (saved_finishes, finishes) = self.write_finishes(&plan, mirror, &mut files)?;
        write_materials(&plan, &saved_finishes, mirror, &mut files)?;
        let models = self.write_models(&plan, mirror, &mut files)?;
        self.write_characters(&plan, mirror, &mut files)?;
        let (told, mut ledger) = (self.write_scene(&plan, &still, &mut files)?, self.ledger.clone());
        let rig_rows = plan.characters.iter().map(|(_, matched)| matched);

        let rows = |all: &mut dyn Iterator<Item = &Matched>| Vec::from_iter(all.map(|matched| matched.row.clone()));
        ledger.nodes = rows(&mut plan.nodes.iter());
        for (list, now) in [
            (&mut ledger.models, rows(&mut plan.models.iter().map(|(_, matched)| matched).chain(rig_rows))),
            (&mut ledger.materials, rows(&mut plan.materials.iter().map(|(_, matched)| matched))),
            (&mut ledger.textures, rows(&mut plan.textures.iter().chain(&plan.finishes).map(|(_, matched)| matched))),
        ] {
            let used: HashSet<_> = now.iter().map(|row| &row.id).collect();
            list.retain(|row| !used.contains(&row.id));
            *list = [files.prune(std::mem::take(list))?, now].concat();
        }
        files.note(LEDGER, &ledger.text())?;
        let report = files.commit(&self.path)?;
        (self.ledger, self.models, self.finishes, self.has_saved) = (ledger, models, finishes, true);
        let characters = plan.characters.into_iter().map(|(character, matched)| (guid_of(&matched.row.id), character));
        (self.characters, self.told) = (characters.collect(), told);
        Ok(report)
    }

    /// The scene as it stands now, with the ids and assets of a save, in the mirror's space.
    pub(crate) fn preview(&self, mirror: &Mirror) -> Scene {
        let still = mirror.still(true);
        self.plan(&still).saved_scene(&still.mirror).into_space(mirror.scene().space())
    }

    fn plan(&self, still: &Still) -> Plan {
        Plan::new(still, &self.ledger, self.has_saved)
    }

    /// Returns the warnings that now stand. Each is given by the first save that has it.
    fn write_scene(&self, plan: &Plan, still: &Still, files: &mut Files<'_>) -> Result<HashSet<String>> {
        let scene = plan.saved_scene(&still.mirror);
        let components::Written { mut fields, set, mut warnings } = components::write(&files.project, &scene);
        warnings.extend(still.warnings.iter().map(|cause| (cause.clone(), "give each skeleton joints of its own")));
        for (cause, hint) in warnings.iter().filter(|(cause, _)| !self.told.contains(cause)) {
            files.warn(&self.path, cause, hint);
        }
        files.set_paths = set;
        let text = butai_unity::compose::scene(&scene, |id| fields.remove(&id));
        files.merge(&self.path, guid_of(&self.ledger.scene), &text, "")?;
        Ok(warnings.into_iter().map(|(cause, _)| cause).collect())
    }

    fn write_characters(&self, plan: &Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<()> {
        for (character, matched) in &plan.characters {
            let guid = guid_of(&matched.row.id);
            let path = files.place(guid, matched, Kind("Models", "glb"))?;
            if self.characters.get(&guid).is_some_and(|last| last.is_same(character))
                && files.project.asset(guid).is_some()
            {
                continue;
            }
            let too_large = || Error::new(ErrorKind::Invalid, "the rig is past glTF's 4 GiB").in_file(&path, None);
            let (bytes, sheared) =
                character.file(mirror).ok_or_else(|| too_large().with_hint("give it fewer clips"))?;
            files.put(&path, guid, &bytes, "")?;
            if let Some(joint) = sheared {
                let cause =
                    format!("the joint `{joint:.100}` is sheared, which glTF cannot hold, so it moves otherwise");
                files.warn(&path, cause, "scale the joints above it evenly, or let it inherit their scale");
            }
        }
        Ok(())
    }

    /// Returns the saved texture of each material that has one.
    fn write_finishes(&self, plan: &Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<(Saved, Finishes)> {
        let (mut made, mut saved) = (HashMap::default(), Saved::default());
        for (own, matched) in &plan.finishes {
            let Some(material) = mirror.material(*own) else { continue };
            let guid = guid_of(&matched.row.id);
            let leader = finish::leading_map(material).and_then(|it| mirror.texture(it.texture));
            let finish = Finish::of(mirror, *own).zip(leader);
            let maps = finish::ROLES.into_iter().filter_map(|role| mirror.texture(material.maps.get(role)?.texture));
            for problem in maps.filter_map(|it| it.decoded().get().err()) {
                let cause = format!("the material `{:.100}` has a map that cannot be read: {problem}", material.name);
                files.warn(files.folder, cause, "save that image as PNG, JPEG or TGA");
            }
            if let Some((finish, leader)) = finish {
                let path = files.place(guid, matched, Kind("Textures", "png"))?;
                let importer = texture::importer(leader, false, false);
                if !self.finishes.get(&guid).is_some_and(|it| it.is_same(&finish))
                    || files.project.asset(guid).is_none()
                {
                    let failed = || Error::new(ErrorKind::Invalid, "the image cannot be encoded").in_file(&path, None);
                    files.put(&path, guid, &finish.png().ok_or_else(failed)?, &importer)?;
                }
                files.merge_meta(&path, guid, &importer)?;
                made.insert(guid, finish);
            } else if files.project.asset(guid).is_none() {
                continue;
            }
            saved.insert(*own, Reference::Asset(guid, TEXTURE));
        }
        Ok((saved, made))
    }

    fn write_models(&self, plan: &Plan, mirror: &Mirror, files: &mut Files<'_>) -> Result<Models> {
        let mut made = HashMap::default();
        for ((mesh, node), matched) in &plan.models {
            let (Some(source), guid) = (mirror.mesh(*mesh), guid_of(&matched.row.id)) else { continue };
            let rest = node.and_then(|it| plan.placements[plan.scene.get(it)?.node()?.position()].1);
            let path = files.place(guid, matched, Kind("Models", "glb"))?;
            let is_unpainted = plan.unpainted.contains(mesh);
            let is_same = self
                .models
                .get(&guid)
                .is_some_and(|it| it.0.as_ptr() == Arc::as_ptr(source) && (it.1, it.2) == (rest, is_unpainted));
            if !is_same || files.project.asset(guid).is_none() {
                let mut mesh = Mesh::clone(source);
                mesh.convert(&mirror.scene().space().to(Space::UNITY));
                rest.inspect(|&it| unshear::bake(&mut mesh, it));
                mesh.convert(&Space::UNITY.to(Space::GLTF));
                let too_large =
                    || Error::new(ErrorKind::Invalid, "the mesh is past glTF's 4 GiB").with_hint("split it");
                files.put(
                    &path,
                    guid,
                    &model::file(mesh, is_unpainted).ok_or_else(|| too_large().in_file(&path, None))?,
                    "",
                )?;
            }
            made.insert(guid, (Arc::downgrade(source), rest, is_unpainted));
        }
        Ok(made)
    }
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
                let importer = texture::importer(texture, texture.is_srgb(), normal_maps.contains(own));
                files.put(&path, copy, texture.bytes().unwrap_or_default(), &importer)?;
                files.merge_meta(&path, copy, &importer)?;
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
        plan.saved.insert((*own, None), Reference::Asset(guid, TEXTURE));
    }
    Ok(())
}

fn write_materials(plan: &Plan, finishes: &Saved, mirror: &Mirror, files: &mut Files<'_>) -> Result<()> {
    let packages = files.transaction.read("Packages/manifest.json")?.unwrap_or_default();
    let packages = butai_scene::decode_text(&packages, butai_scene::Charset::MarkedOrAscii).text;
    let is_universal = packages.contains("\"com.unity.render-pipelines.universal\"");
    for (own, matched) in &plan.materials {
        let (Some(source), guid) = (mirror.material(*own), guid_of(&matched.row.id)) else { continue };
        let path = files.place(guid, matched, Kind("Materials", "mat"))?;
        // Unity wants a material to be named as its file is.
        let name = path.rsplit(['/']).next().and_then(|it| it.rsplit_once('.')).map_or("", |it| it.0);
        let texture = |it| plan.saved.get(&(it, None)).copied().unwrap_or(Reference::Null);
        let is_on_colors = plan.on_colors.contains(own);
        let text = material::text(source, name, is_universal, is_on_colors, texture, finishes.get(own).copied());
        let written = files.report.written.len();
        files.merge(&path, guid, &text, &material::importer())?;
        let colors = (is_on_colors && files.project.is_unity()).then(|| "its meshes' colours".to_owned());
        let losses: Vec<_> = material::losses(source).chain(colors).collect();
        if !losses.is_empty() && files.report.written.len() > written {
            let cause = format!("Unity's own shaders have no place for {}", losses.join(", or for "));
            files.warn(&path, cause, "give the saved material another shader; later saves keep that");
        }
    }
    Ok(())
}
