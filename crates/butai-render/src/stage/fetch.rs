//! Finding what one reference leads to, without ever waiting for it.

use std::any::{Any, TypeId};
use std::sync::Arc;

use butai_formats::{AnimatedModel, Material, Model, Skin, TextureSlot, built_in_mesh};
use butai_runtime::{Asset, Data, Error, ErrorKind, Handle};
use butai_scene::{AssetId, NodeId, Object, ObjectId, Reference, Scene, Space};
use glam::Mat4;

use super::library::{AnyHandle, Key, Library, Thing, Watch};
use super::stock;
use crate::gpu::{Finish, GpuMaterial};
use crate::preview::is_kind;
use crate::read::{Part, Reader, Shader, stored_mesh, stored_skin};
use crate::view::between;

pub(super) struct Errand<'a> {
    pub library: &'a mut Library,
    pub needs: Vec<AssetId>,
    pub problems: Vec<Error>,
}

pub(super) enum Lack {
    Loading,
    Failed(Error),
}

impl From<Error> for Lack {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub(super) type Found<T> = Result<T, Lack>;

pub(super) fn not_found(cause: impl std::fmt::Display, hint: &str) -> Error {
    Error::new(ErrorKind::NotFound, cause).with_hint(hint)
}

pub(super) fn gone(path: &str, what: &str, id: ObjectId) -> Error {
    not_found(format_args!("it has no {what} &{id}"), "point the reference at one that it has").in_asset(path)
}

impl Errand<'_> {
    pub fn run(&mut self, key: Key) -> Thing {
        let found = match key {
            Key::Mesh(reference) => self.mesh(reference),
            Key::Material(reference) => self.material(reference).map(|it| self.surface(it)),
            Key::Imported(mesh, slot) => self.imported(mesh, slot).map(|it| self.surface(it)),
            Key::Sprite(sprite, material) => self.sprite(sprite, material),
            Key::Particle(material) => self.particle(material),
            Key::Effect(effect) => self.effect(effect),
            Key::Whole(asset) => self.whole(asset),
            Key::Skin(mesh, bones) => self.skin(mesh, bones),
            Key::Texture(texture, material) => self.texture(texture, material),
            Key::AbsentSprite => self.absent_sprite(),
            Key::Font(font) => self.font(font).map(Thing::Font),
            Key::Glyph(font, letter) => self.glyph(font, letter),
            Key::Face(material) => self.optional(material).map(|(material, _)| Thing::Face((&material).into())),
            Key::Undrawn(warning) => Err(Error::invalid(warning).with_hint("look at it in Unity").into()),
        };
        found.unwrap_or_else(|lack| {
            let thing = if let Lack::Failed(error) = lack {
                self.problems.push(error);
                Thing::Missing
            } else {
                Thing::Loading
            };
            match key {
                Key::Material(_) | Key::Imported(..) => self.surface(stock::plain()),
                _ => thing,
            }
        })
    }

    /// The asset that a reference names, the id within it, and its path.
    pub(super) fn locate(&mut self, reference: Reference, what: &str) -> Result<(AssetId, ObjectId, String), Error> {
        let Some((asset, id)) = reference.asset() else {
            let id = reference.local().map_or(String::new(), |id| format!(" &{id}"));
            return Err(not_found(
                format_args!("no {what}{id} can be read from the scene"),
                "make it a file of its own",
            ));
        };
        if asset.is_built_in() {
            return Err(not_found(
                format_args!("the {what} &{id} is built into Unity"),
                "use one that is in the project",
            ));
        }
        self.needs.push(asset);
        let source = self.library.assets.as_ref().map(|assets| assets.source());
        let path = source.and_then(|source| Some(source.catalog().get(asset)?.path().to_owned()));
        path.map(|path| (asset, id, path)).ok_or_else(|| {
            self.library.absent.insert(asset);
            let hint = "bring back its file and meta, or replace it with another; `butai check --all` tells more";
            not_found(format_args!("the {what} {asset} is missing"), hint)
        })
    }

    /// For an asset that has been located.
    pub(super) fn load<T: Asset>(&mut self, asset: AssetId) -> Found<Data<T>> {
        let assets = self.library.assets.clone().ok_or(Lack::Loading)?;
        self.watch(asset, || assets.load::<T>(asset))
    }

    fn watch<T: Asset>(&mut self, asset: AssetId, begin: impl FnOnce() -> Handle<T>) -> Found<Data<T>> {
        let watch = self.library.watches.entry((asset, TypeId::of::<T>())).or_insert_with(|| {
            let handle = begin();
            Watch { version: handle.settled_version(), handle: Box::new(handle) }
        });
        let handle = (&*watch.handle as &dyn Any).downcast_ref::<Handle<T>>().expect("it is filed under its type");
        Ok(handle.poll().ok_or(Lack::Loading)??)
    }

    /// A mesh or material in Unity's syntax, in the scene or in another file.
    fn object(&mut self, reference: Reference, class: &str) -> Found<Object> {
        let is_wanted = |it: &&Object| it.object_type().class() == class;
        if let Some(object) = reference.local().and_then(|id| self.library.locals.get(&id)).filter(is_wanted) {
            return Ok(object.clone());
        }
        let what = class.to_lowercase();
        let (asset, id, path) = self.locate(reference, &what)?;
        if !(is_kind::<Scene>(&path) || path.ends_with(".asset")) {
            let cause = format!("no {what} can be read from this kind of file");
            return Err(not_found(cause, "export it as FBX or glTF").in_asset(path).into());
        }
        let file = self.load::<Scene>(asset)?;
        let object = file.get(NodeId::own(id)).map(|it| it.object()).filter(is_wanted);
        Ok(object.cloned().ok_or_else(|| gone(&path, &what, id))?)
    }

    fn model(&mut self, reference: Reference) -> Found<Option<Data<Model>>> {
        let located = self.locate(reference, "model").ok().filter(|(.., path)| is_kind::<Model>(path));
        located.map(|(asset, ..)| self.load(asset)).transpose()
    }

    fn mesh(&mut self, reference: Reference) -> Found<Thing> {
        let scene = self.library.space;
        let given = self.library.meshes.get(&reference).cloned();
        let (mesh, space) = if let Some(mesh) = given.or_else(|| built_in_mesh(reference, scene).map(Arc::new)) {
            (mesh, scene)
        } else if let Some(model) = self.model(reference)? {
            let found = model.mesh(reference).ok_or_else(|| part_gone(&model, "mesh", reference))?;
            (found.mesh.clone(), self.library.asset_space())
        } else {
            (stored_mesh(&self.object(reference, "Mesh")?)?.into(), Space::UNITY)
        };
        Ok(Thing::Mesh(self.library.gpu.mesh(&mesh)?, between(space, scene)))
    }

    fn skin(&mut self, reference: Reference, bones: usize) -> Found<Thing> {
        let (skin, space) = match self.model(reference)? {
            Some(model) => {
                let (mesh, asset) = (model.mesh(reference).map(|mesh| mesh.id), Data::handle(&model).id());
                let animated = asset.map(|asset| self.load::<AnimatedModel>(asset)).transpose()?;
                (animated.zip(mesh).and_then(|(animated, mesh)| Skin::of(&animated, mesh)), self.library.asset_space())
            }
            // A mesh from memory is deformed by whoever gives it.
            None if self.library.meshes.contains_key(&reference)
                || built_in_mesh(reference, Space::UNITY).is_some() =>
            {
                (None, Space::UNITY)
            }
            None => (Some(stored_skin(&self.object(reference, "Mesh")?)?), Space::UNITY),
        };
        match skin {
            Some(skin) if skin.bone_count() == bones => {
                Ok(Thing::Skin(skin.into(), between(space, self.library.space)))
            }
            Some(skin) if skin.bone_count() > 0 && bones > 0 => {
                let cause = format!(
                    "a renderer has {bones} bones and its mesh {}, so the skin does not follow them",
                    skin.bone_count()
                );
                Err(Error::invalid(cause).with_hint("give it the bones of its model again").into())
            }
            _ => Ok(Thing::Missing),
        }
    }

    pub(super) fn material(&mut self, reference: Reference) -> Found<Material> {
        if let Some(material) = self.library.materials.get(&reference).cloned().or(Material::built_in(reference)) {
            return Ok(material);
        }
        if let Some(model) = self.model(reference)? {
            let found = model.material(reference).ok_or_else(|| part_gone(&model, "material", reference))?;
            return Ok((*found.get()?).clone());
        }
        match self.locate(reference, "material") {
            Ok((asset, _, path)) if is_kind::<Material>(&path) => Ok((*self.load::<Material>(asset)?).clone()),
            _ => {
                let object = self.object(reference, "Material")?;
                let Some(assets) = &self.library.assets else { return Ok(stock::plain()) };
                Ok(Material::from_object(&object, assets)?)
            }
        }
    }

    fn imported(&mut self, mesh: Reference, slot: usize) -> Found<Material> {
        let model = self.model(mesh)?;
        let material = model.and_then(|model| Some(model.mesh(mesh)?.materials.get(slot)?.get())).transpose()?;
        Ok(material.map_or_else(stock::plain, |it| (*it).clone()))
    }

    /// What the material's shader says of it, if the project has that. A shader that cannot be read says nothing.
    pub(super) fn shaded(&mut self, mut material: Material) -> (Material, Finish) {
        let located = self.locate(material.shader, "shader").ok().filter(|(.., path)| is_kind::<Shader>(path));
        let shader = located.and_then(|(asset, ..)| self.load::<Shader>(asset).ok());
        if shader.as_ref().is_some_and(|shader| shader.is_unread) {
            let error = not_found("its shader cannot be read, so how it blends is a guess", "open the shader in Unity");
            self.problems.push(error.in_asset(&material.name));
        }
        let finish = shader.map(|shader| shader.apply(&mut material)).unwrap_or_default();
        (material, finish)
    }

    fn surface(&mut self, material: Material) -> Thing {
        let (material, finish) = self.shaded(material);
        Thing::Material(self.upload(&material, finish))
    }

    /// Notes what the material's textures wait for, or why they failed.
    pub(super) fn upload(&mut self, material: &Material, finish: Finish) -> Arc<GpuMaterial> {
        for TextureSlot { texture, .. } in GpuMaterial::maps(material).into_iter().flatten() {
            let problem = match texture.handle().and_then(|handle| Some((handle.id()?, handle))) {
                Some((asset, handle)) => {
                    self.needs.push(asset);
                    self.watch(asset, || handle.clone()).err()
                }
                None => match texture.handle().and_then(|handle| handle.path().parse().ok()) {
                    Some(absent) => self.locate(Reference::Asset(absent, ObjectId(0)), "texture").err(),
                    None => texture.get().err(),
                }
                .map(Lack::Failed),
            };
            if let Some(Lack::Failed(error)) = problem {
                self.problems.push(if error.asset().is_some() || material.name.is_empty() {
                    error
                } else {
                    error.in_asset(&material.name)
                });
            }
        }
        self.library.gpu.material(material, finish)
    }

    fn whole(&mut self, asset: AssetId) -> Found<Thing> {
        let (_, _, path) = self.locate(Reference::Asset(asset, ObjectId(0)), "prefab or model")?;
        let parts = if is_kind::<Model>(&path) {
            flatten(self.load::<Model>(asset)?.scene(), self.library.space)
        } else if is_kind::<Scene>(&path) {
            let mut parts = flatten(&*self.load::<Scene>(asset)?, self.library.space);
            // A prefab is only a placeholder if it cannot be read, and it may be this very one.
            parts.retain(|(_, part)| match part {
                Part::Whole(inner) => {
                    let located = self.locate(Reference::Asset(*inner, ObjectId(0)), "model");
                    located.is_ok_and(|(.., path)| is_kind::<Model>(&path))
                }
                _ => true,
            });
            parts
        } else {
            let error = not_found("no model can be read from this kind of file", "export it as FBX or glTF");
            return Err(error.in_asset(path).into());
        };
        Ok(Thing::Whole(parts.into()))
    }
}

fn part_gone(model: &Data<Model>, what: &str, reference: Reference) -> Error {
    gone(Data::handle(model).path(), what, reference.asset().map_or(ObjectId(0), |(_, id)| id))
}

/// What a prefab or model shows, but for its cameras. An instance gives the root its place, so its own does not count.
fn flatten(scene: &Scene, space: Space) -> Vec<(Mat4, Part)> {
    let scene = scene.clone().into_space(space);
    let (mut reader, mut placed, mut parts) = (Reader::new(&scene), Vec::<Option<Mat4>>::new(), Vec::new());
    reader.is_prefab = false;
    for (node, local) in scene.nodes().zip(scene.local_matrices()) {
        let matrix = match node.parent() {
            Some(parent) => placed[parent.position()].filter(|_| node.is_active()).map(|it| it * Mat4::from(local)),
            None => Some(Mat4::IDENTITY),
        };
        placed.push(matrix);
        let own = matrix.into_iter().flat_map(|at| reader.parts(node).into_iter().map(move |part| (at, part)));
        parts.extend(own.filter_map(|(at, part)| match part {
            Part::Camera(_) => None,
            // Its bones are no nodes of the stage's.
            Part::Mesh(view, casting, sorting, _) => Some((at, Part::Mesh(view, casting, sorting, None))),
            part => Some((at, part)),
        }));
    }
    parts
}
