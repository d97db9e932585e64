//! Giving the main object of a renamed or copied file the file's new name, as Unity does.

use butai_unity::main_object::{self, Renaming};

use super::{Plan, Rewrite, Source};
use crate::{Asset, AssetType, Content, Error, ErrorKind, Result, paths};

impl Plan<'_> {
    /// It must come before other edits of the sources, since it works on them as they are indexed.
    pub(super) fn rename_main_objects(&mut self) -> Result<()> {
        for Source { asset, from, to, .. } in self.sources.clone() {
            let [(old, extension), (new, _)] = [&from, &to].map(|path| paths::split_extension(paths::split(path).1));
            // Unity imports nothing there.
            let is_streamed = |path: &str| self.project.is_unity() && path.starts_with("Assets/StreamingAssets/");
            if (old == new && !is_streamed(&from)) || is_streamed(&to) || !paths::has_extension(&to, &[extension]) {
                continue;
            }
            let outcome = match renamed(asset, new) {
                Ok(None) => continue,
                Ok(Some((old, line, bytes))) => self.edit(&from, |_| Ok(bytes))?.map(|()| (old, line)),
                Err(error) => Err(error.cause().into()),
            };
            match outcome {
                Ok((old, line)) => self.renamed.push(Rewrite { file: to.clone(), line, old, new: new.into() }),
                Err(why) => {
                    let cause = format!("its main object is not renamed to `{new}`: {why}");
                    self.warn(&to, cause, "rename the object in Unity, which warns of a name unlike the file's");
                }
            }
        }
        Ok(())
    }
}

/// The present name of the main object, its line, and the content with the new `name`, if that differs.
fn renamed(asset: Asset<'_>, name: &str) -> Result<Option<(String, u32, Vec<u8>)>> {
    let ((former, extension), is_prefab) =
        (paths::split_extension(asset.name()), asset.asset_type() == AssetType::Prefab);
    let meta = asset.meta().ok().flatten();
    // Other programs use some of these extensions too.
    let is_foreign = matches!(asset.content(), Content::Folder | Content::Empty | Content::Text | Content::Binary);
    if is_foreign || !(is_prefab || main_object::is_native(extension, meta.as_ref())) {
        return Ok(None);
    }
    let mut file = asset.document()?;
    let renaming = if is_prefab {
        main_object::rename_root(&file, &asset.resolve()?, former, name)
    } else {
        let unclear = || Error::new(ErrorKind::Invalid, "the meta does not say which object that is");
        main_object::rename(main_object::of_native(&file, extension, meta.as_ref()).ok_or_else(unclear)?, name)
    };
    let unreadable = |error| Error::unreadable(asset.path(), &error);
    let Some(Renaming { old, line, splice }) = renaming.map_err(unreadable)? else { return Ok(None) };
    file.apply([splice]).map_err(unreadable)?;
    Ok(Some((old, line, file.into_bytes())))
}
