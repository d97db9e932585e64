//! The peer bevy_asset, on its own thread pool and without looking for its metas.

use anyhow::{Result, ensure};
use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetMetaCheck, AssetPlugin, AssetServer, Assets, Handle, LoadContext};
use bevy_reflect::TypePath;

use super::{Files, Library};

/// A burst of more loads than this can run out of file descriptors.
const IN_FLIGHT: usize = 500;

#[derive(Asset, TypePath)]
struct Blob(Vec<u8>);

#[derive(TypePath)]
struct BlobLoader;

impl AssetLoader for BlobLoader {
    type Asset = Blob;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> std::io::Result<Blob> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(Blob(bytes))
    }

    fn extensions(&self) -> &[&str] {
        &["dat"]
    }
}

pub struct Bevy {
    app: App,
    handles: Vec<Handle<Blob>>,
}

impl Library for Bevy {
    fn name(stem: &str) -> String {
        format!("{stem}.dat")
    }

    fn load(files: &Files, names: &[String]) -> Result<Self> {
        let file_path = files.root.join("Assets").to_string_lossy().into_owned();
        let plugin = AssetPlugin { file_path, meta_check: AssetMetaCheck::Never, ..AssetPlugin::default() };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), plugin)).init_asset::<Blob>().register_asset_loader(BlobLoader);
        let server = app.world().resource::<AssetServer>().clone();
        let (mut handles, mut done) = (Vec::<Handle<Blob>>::new(), 0);
        while done < names.len() {
            let more = &names[handles.len()..names.len().min(done + IN_FLIGHT)];
            handles.extend(more.iter().map(|name| server.load(name.clone())));
            app.update();
            let blobs = app.world().resource::<Assets<Blob>>();
            done += handles[done..].iter().take_while(|handle| blobs.contains(*handle)).count();
            ensure!(!handles.get(done).is_some_and(|next| server.load_state(next).is_failed()), "a load failed");
            std::thread::yield_now();
        }
        Ok(Self { app, handles })
    }

    fn get_by_name(&self, names: &[String]) -> usize {
        let (server, blobs) = (self.app.world().resource::<AssetServer>(), self.app.world().resource::<Assets<Blob>>());
        names.iter().filter_map(|name| Some(blobs.get(&server.get_handle::<Blob>(name)?)?.0.len())).sum()
    }

    fn get_by_handle(&self) -> usize {
        let blobs = self.app.world().resource::<Assets<Blob>>();
        self.handles.iter().filter_map(|handle| Some(blobs.get(handle)?.0.len())).sum()
    }
}
