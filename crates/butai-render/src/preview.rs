//! Showing one asset by itself.

use butai_formats::{Effect, Material, Model};
use butai_runtime::{Asset, Assets};
use butai_scene::{
    AssetId, Color, EffectView, MeshView, NodeId, Object, ObjectId, PropertiesBuilder, Reference, Scene, SceneBuilder,
};

use crate::{Error, Picture, Renderer, Settings, Stage};

/// Unity's built-in sphere.
const SPHERE: Reference =
    Reference::Asset(AssetId::from_bytes([0, 0, 0, 0, 0, 0, 0, 0, 0xe0, 0, 0, 0, 0, 0, 0, 0]), ObjectId(10207));

/// Whether a file's extension is one of a kind's.
pub(crate) fn is_kind<T: Asset>(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| T::EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// A scene that shows an asset: a scene, prefab or model as it is, a material on a sphere, or an effect in a loop.
/// It blocks until that file has loaded.
pub fn preview(assets: &Assets, asset: AssetId) -> Result<Scene, Error> {
    let path = assets.source().catalog().find(&asset.to_string())?.path().to_owned();
    let (id, mut fields) = (|number| NodeId::own(ObjectId(number)), PropertiesBuilder::new(path.as_str().into()));
    let components = if is_kind::<Scene>(&path) {
        return Ok((*assets.load::<Scene>(asset).wait()?).clone());
    } else if is_kind::<Model>(&path) {
        return Ok(assets.load::<Model>(asset).wait()?.scene().clone());
    } else if is_kind::<Material>(&path) {
        assets.load::<Material>(asset).wait()?;
        let material = Reference::Asset(asset, ObjectId(2_100_000));
        MeshView::new(SPHERE, vec![material]).to_components(id(2), id(3), &mut fields)
    } else if is_kind::<Effect>(&path) {
        assets.load::<Effect>(asset).wait()?;
        let mut effect = EffectView::new(Reference::Asset(asset, ObjectId(0)));
        effect.looping = true;
        vec![effect.to_component(id(2), &mut fields)]
    } else {
        let error = butai_runtime::Error::invalid("this kind of file cannot be drawn").in_asset(path);
        return Err(error
            .with_hint("name a scene, a prefab, an FBX, glTF or OBJ model, a material or an effect")
            .into());
    };
    let mut scene = SceneBuilder::new(assets.options().space);
    scene.add_node(0, Object::for_node(id(1), "Preview", true, &mut fields), components, None);
    Ok(scene.finish())
}

impl Renderer {
    /// A square picture of what [`preview`] shows, on a transparent background. It blocks until all has loaded.
    pub fn thumbnail(&self, assets: &Assets, asset: AssetId, side: u32) -> Result<Picture, Error> {
        // So that the stage finds what the preview has loaded.
        let path = assets.source().catalog().get(asset).map(|entry| entry.path().to_owned()).unwrap_or_default();
        let _model = is_kind::<Model>(&path).then(|| assets.load::<Model>(asset));
        let mut stage = Stage::new(self, Some(assets));
        stage.set_scene(&preview(assets, asset)?);
        stage.wait();
        let background = Some(Color::from_srgb([0.0; 4]));
        let settings = Settings { supersampling: true, background, fog: false, ..Settings::default() };
        stage.capture(&stage.overview(1.0).view(1.0), [side; 2], &settings)
    }
}
