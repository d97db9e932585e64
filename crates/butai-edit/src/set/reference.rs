//! Finding the target of a typed reference: `None`, an object's path, `ASSET` or `ASSET:sub-asset`.

use butai_project::{Asset, AssetType, Content, Error, ErrorKind, Result, ScriptSchema};
use butai_scene::{AssetId, FindError, Located, ObjectId, ObjectType, PropertyPath, Reference, closest};
use butai_unity::FileRef;
use butai_unity::objects::Generation;
use butai_unity::schema::{Declared, Holds, Input, Schema};

use super::Value;
use crate::Version;
use crate::edit::refusal;

/// The id of a file that has no importer of its own.
const WHOLE_FILE: ObjectId = ObjectId(102_900_000);
const TEXTURE: ObjectId = ObjectId(2_800_000);
const CUBEMAP: ObjectId = ObjectId(8_900_000);

/// What a reference in `asset` can lead to.
pub(super) struct Targets<'a> {
    pub asset: Asset<'a>,
    /// That of the object which has the reference.
    pub schema: Schema<'a>,
    /// What that object's script declares.
    pub code: Option<ScriptSchema<'a>>,
    /// Absent for a meta, which cannot point into its asset.
    pub file: Option<Version<'a>>,
    pub notes: &'a mut Vec<String>,
}

/// What is known of a field's type: from its declaration, its name, or what it points at now.
struct Wanted<'a> {
    /// The script, the field's path and its type's name.
    declared: Option<(ScriptSchema<'a>, String, String)>,
    object_type: Option<ObjectType>,
    asset_type: Option<AssetType>,
}

impl Wanted<'_> {
    fn is(&self, class: &str) -> bool {
        self.object_type.as_ref().is_some_and(|wanted| wanted.class() == class)
    }

    fn takes(&self, object: &ObjectType) -> Option<bool> {
        self.declared.as_ref().and_then(|(code, path, _)| code.takes(path, object))
    }

    fn fits(&self, object: Located<'_>) -> bool {
        let own = object.object().object_type();
        if let Some(takes) = self.takes(own) {
            return takes;
        }
        self.object_type.as_ref().is_none_or(|wanted| wanted == own)
            || (self.is("Transform") && own.class() == "RectTransform")
    }

    /// A node stands for its component of the wanted type.
    fn within<'a>(&self, object: Located<'a>, is_exact: bool) -> Result<Located<'a>> {
        let node = object.node().filter(|_| !is_exact && object.component_index().is_none());
        let (Some(node), Some(wanted)) = (node, &self.object_type) else {
            return match self.declared.as_ref().filter(|_| self.takes(object.object().object_type()) == Some(false)) {
                Some((_, path, wanted)) => {
                    let cause = format!("`{path}` takes a {wanted}, and `{}` is none", object.path());
                    Err(refusal(cause, "name an object of that type"))
                }
                None => Ok(object),
            };
        };
        // A field of the type `Object` takes the node itself.
        if self.takes(object.object().object_type()) == Some(true) {
            return Ok(object);
        }
        let mut fitting = node.objects().filter(|object| self.fits(*object));
        fitting.next().filter(|_| fitting.next().is_none()).ok_or_else(|| {
            let cause = format!("the property holds a {}, and `{}` has not exactly one", wanted.name(), node.path());
            refusal(cause, format!("name the target in full, as in `{}:GameObject`", node.path()))
        })
    }
}

impl<'a> Targets<'a> {
    pub fn find(&mut self, typed: &str, path: &PropertyPath, present: Reference) -> Result<Value> {
        if typed == "None" {
            return Ok(Value::Reference(FileRef::NULL));
        }
        // A built-in asset has no other name than a reference as files write it.
        if let Some(written) = FileRef::from_text(typed) {
            let is_known = |guid: &AssetId| guid.is_built_in() || self.asset.project().asset(*guid).is_some();
            let unknown = written.asset().filter(|guid| !is_known(guid));
            self.notes.extend(unknown.map(|guid| format!("no asset of this project has the GUID {guid}")));
            return Ok(Value::Reference(written));
        }
        let (project, wanted) = (self.asset.project(), self.wanted(path, present));
        let local = self.file.map(|file| file.resolved.find(typed));
        let mut cuts = typed.match_indices(':').map(|(at, _)| (&typed[..at], Some(&typed[at + 1..])));
        // A file's bare name never takes a name away from an object.
        let find = |name| if matches!(local, Some(Ok(_))) { project.find(name) } else { project.find_or_named(name) };
        let asset = find(typed)
            .map(|asset| (asset, None))
            .or_else(|error| cuts.find_map(|(name, inner)| Some((find(name).ok()?, inner))).ok_or(error));
        match (local, asset) {
            (Some(Ok(object)), Ok((asset, _))) if wanted.asset_type.is_none() && asset != self.asset => {
                let id = self.file.map(|file| file.resolved.display_id(object.object().id())).unwrap_or_default();
                Err(refusal(
                    format!("`{typed}` is both an object and an asset"),
                    format!("write &{id} or {}", asset.path()),
                ))
            }
            (Some(Ok(object)), asset) if asset.is_err() || wanted.asset_type.is_none() => {
                if let Some(held) = wanted.asset_type.filter(|_| object.node().is_some()) {
                    return Err(mismatch(path, held, "an object of the hierarchy"));
                }
                Ok(Value::Object(self.chosen(&wanted, object, typed)?.object().id()))
            }
            (_, Ok((asset, inner))) => {
                if let Some(held) =
                    wanted.asset_type.filter(|&wanted| is_distinct(asset.asset_type()) && wanted != asset.asset_type())
                {
                    return Err(mismatch(path, held, &asset.path()));
                }
                if wanted.is("Mesh") && is_distinct(asset.asset_type()) {
                    return Err(mismatch(path, AssetType::Model, &asset.path()));
                }
                self.in_asset(asset, inner, &wanted)
            }
            (local, Err(error)) => {
                let near = match local {
                    Some(Err(FindError::NotFound { suggestion, .. })) => {
                        suggestion.filter(|_| wanted.asset_type.is_none())
                    }
                    _ => None,
                };
                let hint = near.map(|near| format!("did you mean `{near}`?")).or(error.hint().map(Into::into));
                let cause = format!("no single object or asset is named `{typed}`");
                Err(Error::new(ErrorKind::NotFound, cause).with_hint(hint.unwrap_or_default()))
            }
        }
    }

    fn chosen<'r>(&mut self, wanted: &Wanted<'_>, object: Located<'r>, typed: &str) -> Result<Located<'r>> {
        let is_exact = typed.ends_with(":GameObject") || typed.starts_with('&');
        if !is_exact && wanted.object_type.is_none() && object.node().is_some() && object.component_index().is_none() {
            let path = object.path();
            self.notes.push(format!("it points at the GameObject; for a component, write `{path}:Component`"));
        }
        wanted.within(object, is_exact)
    }

    fn wanted(&self, path: &PropertyPath, present: Reference) -> Wanted<'a> {
        let declared = self.schema.declared(&path.to_string()).filter(|declared| declared.holds == Holds::Reference);
        if let Some((code, Declared { type_name, .. })) = self.code.zip(declared) {
            let asset_type = match &*type_name {
                "Sprite" => Some(AssetType::Texture),
                "Material" => Some(AssetType::Material),
                "AudioClip" => Some(AssetType::Audio),
                _ => None,
            };
            let object_type = Some(ObjectType::new(&type_name));
            return Wanted { declared: Some((code, path.to_string(), type_name)), object_type, asset_type };
        }
        let held = present.asset().and_then(|(guid, id)| Some((self.asset.project().asset(guid)?, id)));
        let type_of = |object: Located<'_>| object.object().object_type().clone();
        let (class, asset_type) = match self.schema.input(&path.to_string()) {
            // Textures have several classes.
            Some(Input::Object("Texture")) => (None, Some(AssetType::Texture)),
            Some(Input::Object(class @ "Sprite")) => (Some(class), Some(AssetType::Texture)),
            Some(Input::Object(class @ "Material")) => (Some(class), Some(AssetType::Material)),
            Some(Input::Object(class)) => (Some(class), None),
            _ => (None, None),
        };
        let object_type = class.map(ObjectType::new).or_else(|| match held {
            Some((asset, id)) if asset.asset_type() == AssetType::Texture => {
                (id != TEXTURE && id != CUBEMAP).then(|| ObjectType::new("Sprite"))
            }
            Some((asset, id)) => asset.resolve().ok()?.lookup(id).found().map(type_of),
            None => self.file?.resolved.scene().get(present.local()?).map(type_of),
        });
        let held_type =
            held.map(|(asset, _)| asset.asset_type()).filter(|&held| is_distinct(held) && held != AssetType::Prefab);
        Wanted { declared: None, object_type, asset_type: asset_type.or(held_type) }
    }

    fn in_asset(&mut self, asset: Asset<'_>, inner: Option<&str>, wanted: &Wanted<'_>) -> Result<Value> {
        let guid = asset.guid().ok_or_else(|| refusal(format!("{} has no GUID", asset.path()), "run `butai sync`"))?;
        let import_type = import_type(asset, self.file.map(|file| Generation::of_file(file.document)));
        let point = |id| Value::Reference(FileRef::external(guid, id, import_type));
        if asset.asset_type() == AssetType::Scene && inner.is_some() {
            return Err(refusal("nothing can point into a scene from outside", "name an object by its path alone"));
        }
        let contents = asset.resolve().ok().filter(|_| asset.asset_type() != AssetType::Scene);
        let is_sprite = wanted.is("Sprite") && contents.is_none();
        if let Some(id) = fixed_id(asset).filter(|_| inner.is_none() && contents.is_none() && !is_sprite) {
            let takes = |class: &&str| wanted.takes(&ObjectType::new(class)) != Some(false);
            return match (&wanted.declared, imported_classes(asset.asset_type())) {
                (Some((_, path, class)), Some(own)) if !own.iter().any(takes) => Err(refusal(
                    format!("`{path}` takes a {class}, and {} is none", asset.path()),
                    "name an asset of that type",
                )),
                _ => Ok(point(id)),
            };
        }
        let typed_id = inner.and_then(|name| name.strip_prefix('&')?.parse().ok()).map(ObjectId);
        let Some(contents) = &contents else {
            let all = asset.sub_assets()?;
            let meant: Vec<_> = all.iter().filter(|part| inner.map_or(is_sprite, |name| part.name == name)).collect();
            return match (typed_id, &meant[..]) {
                (Some(id), _) => Ok(point(id)),
                (None, [only]) => Ok(point(only.id)),
                // A game takes a file of its own kind by the GUID alone.
                (None, []) if inner.is_none() && wanted.is("Object") && !asset.project().is_unity() => {
                    Ok(point(WHOLE_FILE))
                }
                _ => Err(unclear(asset, inner, all.iter().map(|part| part.name.clone()))),
            };
        };
        let scene = contents.scene();
        let fitting: Vec<_> =
            scene.loose_objects().filter(|object| wanted.object_type.is_some() && wanted.fits(*object)).collect();
        let named = fitting.iter().copied().filter(|object| inner.is_none_or(|name| object.object().name() == name));
        let found = match (&named.collect::<Vec<_>>()[..], inner) {
            ([only], _) => Some(*only),
            (_, Some(name)) => contents.find(name).ok(),
            ([], None) if scene.nodes().len() > 0 => scene.roots().next().map(Into::into),
            (_, None) => {
                let only = scene.loose_objects().next().filter(|_| scene.loose_objects().len() == 1);
                only.or_else(|| contents.lookup(main_id(asset)?).found())
            }
        };
        let names = || scene.loose_objects().map(Located::path).chain(scene.nodes().map(|node| node.path()));
        let found = found.ok_or_else(|| unclear(asset, inner, names()))?;
        let id = self.chosen(wanted, found, inner.unwrap_or_default())?.object().id();
        Ok(if asset == self.asset && self.file.is_some() {
            Value::Object(id)
        } else {
            point(typed_id.unwrap_or(id.flatten()))
        })
    }
}

/// The `type` in a reference to `asset`, from a file of this generation or from a meta.
pub(crate) fn import_type(asset: Asset<'_>, from: Option<Generation>) -> u8 {
    match asset.asset_type() {
        AssetType::Prefab => from.map_or(3, Generation::prefab_import_type),
        AssetType::Scene => 3,
        _ if matches!(asset.content(), Content::UnityText | Content::UnityBinary) => 2,
        _ if matches!(asset.content(), Content::Text | Content::Binary | Content::Folder) => 3,
        // The content of an LFS pointer, say, does not tell.
        _ => {
            let extension = asset.name().rsplit('.').next().unwrap_or_default();
            3 - u8::from(butai_unity::main_object::is_native(extension, asset.meta().ok().flatten().as_ref()))
        }
    }
}

/// The classes that an imported file of this type can be as a whole.
fn imported_classes(asset_type: AssetType) -> Option<&'static [&'static str]> {
    Some(match asset_type {
        AssetType::Texture => &["Texture2D", "Cubemap", "Texture3D", "Texture2DArray"],
        AssetType::Audio => &["AudioClip"],
        AssetType::Text => &["TextAsset"],
        AssetType::Script => &["MonoScript"],
        AssetType::Shader => &["Shader", "ComputeShader"],
        AssetType::Font => &["Font"],
        AssetType::Video => &["VideoClip"],
        AssetType::Scene => &["SceneAsset"],
        _ => return None,
    })
}

/// Whether an asset of this type can stand only where one of the same type stood.
pub(crate) fn is_distinct(asset_type: AssetType) -> bool {
    use AssetType::{Animation, Audio, Controller, Material, Prefab, Scene, Script, Shader, Texture};
    matches!(asset_type, Material | Texture | Audio | Shader | Script | Animation | Controller | Scene | Prefab)
}

/// The id of the main object, where the importer always gives the same.
pub(crate) fn fixed_id(asset: Asset<'_>) -> Option<ObjectId> {
    let extension = asset.name().rsplit('.').next()?.to_ascii_lowercase();
    Some(match (asset.asset_type(), extension.as_str()) {
        (AssetType::Scene | AssetType::Folder, _) => WHOLE_FILE,
        (
            AssetType::Texture,
            "png" | "jpg" | "jpeg" | "tga" | "tif" | "tiff" | "psd" | "exr" | "hdr" | "bmp" | "gif",
        ) => match meta_number(asset, "TextureImporter.textureShape") {
            None | Some(1) => TEXTURE,
            Some(2) => CUBEMAP,
            Some(_) => return None,
        },
        (AssetType::Audio, "wav" | "mp3" | "ogg" | "aif" | "aiff" | "flac") => ObjectId(8_300_000),
        (_, "ttf" | "otf") => ObjectId(12_800_000),
        (_, "shader") => ObjectId(4_800_000),
        (_, "shadergraph") => ObjectId(-6_465_566_751_694_194_690),
        (_, "cs") => butai_unity::objects::SCRIPT,
        (_, "txt" | "json" | "xml" | "csv" | "bytes" | "html" | "yaml") => ObjectId(4_900_000),
        _ => return main_id(asset),
    })
}

fn meta_number(asset: Asset<'_>, path: &str) -> Option<i64> {
    asset.meta().ok()??.objects().next()?.parse().ok()?.get(path)?.parse()
}

fn main_id(asset: Asset<'_>) -> Option<ObjectId> {
    meta_number(asset, "NativeFormatImporter.mainObjectFileID").filter(|&id| id != 0).map(ObjectId)
}

fn mismatch(path: &PropertyPath, held: AssetType, given: &str) -> Error {
    let hint = "if the property takes both, write the reference as files do: {fileID: N, guid: G, type: T}";
    refusal(format!("`{path}` holds an asset of the type {held}, and {given} is none"), hint)
}

fn unclear(asset: Asset<'_>, inner: Option<&str>, mut names: impl Iterator<Item = String>) -> Error {
    let path = asset.path();
    let (cause, near) = match inner {
        Some(name) => (format!("{path} holds no single object named `{name}`"), closest(name, names)),
        None => (format!("it is not clear which object of {path} is meant"), names.next()),
    };
    let hint = format!("name one, as in `{path}:{}`", near.as_deref().unwrap_or("&fileID"));
    Error::new(ErrorKind::NotFound, cause).with_hint(hint + "; `butai which --inside` lists them")
}
