//! Finding the files that a model names by path.

use butai_runtime::{Context, Entry, Error, Result};
use butai_scene::{fold_name, tidy_path};

/// The asset at `written`, from the model's folder. Exporters leave paths of the artist's machine, and other letter
/// case, so a dependency or a neighbour with the same file name will also do.
pub(super) fn find<'a>(context: &mut Context<'a>, written: &str) -> Result<Entry<'a>> {
    let (model, written) = (context.entry(), written.replace('\\', "/"));
    let name = file_name(&written);
    let folded = fold_name(name);
    let namesakes = model.dependencies().iter().filter_map(|&id| context.catalog().get(id));
    let namesakes = namesakes.map(Entry::path).filter(|path| fold_name(file_name(path)) == folded).map(Into::into);
    let near = [name.into(), format!("Textures/{name}"), format!("../Textures/{name}")];
    let beside = |relative: &String| tidy_path(&format!("{}/../{relative}", model.path()));
    let mut paths =
        [beside(&written)].into_iter().chain(namesakes.collect::<Vec<String>>()).chain(near.iter().map(beside));
    paths.find_map(|path| context.find(&path).ok()).ok_or_else(|| {
        Error::new(butai_runtime::ErrorKind::NotFound, format_args!("it needs `{written}`, which is not there"))
            .in_asset(model.path())
            .with_hint("put that file beside the model")
    })
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
