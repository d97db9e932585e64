//! Adding and removing labels, for one asset or many.

use foldhash::HashSet;

use super::address::{Changed, check_name, composed, files};
use super::meta;
use crate::find::{same_path, same_text};
use crate::{Asset, Error, ErrorKind, Project, Result, paths};

/// Each of these edits gives the files that it changed. [`Project::reopen`] shows the result.
impl Asset<'_> {
    /// Adds the labels that it lacks. In a Unity project, an asset that is in no Addressables group joins the
    /// default one.
    pub fn add_labels(self, labels: &[impl AsRef<str>]) -> Result<Vec<String>> {
        self.project.label(&[self], labels).map(files)
    }

    /// Removes labels. If it lacks one of them, nothing changes.
    pub fn remove_labels(self, labels: &[impl AsRef<str>]) -> Result<Vec<String>> {
        self.project.unlabel(&[self], labels).map(files)
    }

    fn has_label(self, label: &str) -> bool {
        self.labels().any(|own| same_text(own, label))
    }
}

impl<'p> Project {
    /// Like [`Asset::add_labels`] for several assets, all or none. Gives the files that changed for each, in order.
    #[doc(hidden)]
    pub fn add_labels(&'p self, assets: &[Asset<'p>], labels: &[impl AsRef<str>]) -> Result<Vec<Vec<String>>> {
        self.label(assets, labels).map(|changed| in_order(assets, changed))
    }

    /// Like [`add_labels`](Self::add_labels), to remove them. It fails for a label that none of the assets has.
    #[doc(hidden)]
    pub fn remove_labels(&'p self, assets: &[Asset<'p>], labels: &[impl AsRef<str>]) -> Result<Vec<Vec<String>>> {
        self.unlabel(assets, labels).map(|changed| in_order(assets, changed))
    }

    /// Like [`find`](Self::find), by path alone.
    #[doc(hidden)]
    pub fn find_by_path(&'p self, typed: &str) -> Option<Asset<'p>> {
        let spellings = self.spellings(typed);
        let is_meant = |asset: &Asset<'_>| {
            let fits = |path: &String| same_path(asset.name(), paths::split(path).1) && same_path(&asset.path(), path);
            spellings.iter().any(fits)
        };
        spellings.iter().find_map(|path| self.at_path(path)).or_else(|| self.files().find(is_meant))
    }

    /// Whether anything lies at the typed path, be it no asset.
    #[doc(hidden)]
    pub fn has_on_disk(&self, typed: &str) -> bool {
        self.spellings(typed).iter().any(|path| self.root().join(path).symlink_metadata().is_ok())
    }

    fn label(&'p self, assets: &[Asset<'p>], labels: &[impl AsRef<str>]) -> Result<Changed<'p>> {
        let (mut assets, mut seen) = (self.editable(assets)?, HashSet::default());
        let mut labels: Vec<_> = labels.iter().map(|label| composed(label.as_ref())).collect();
        labels.retain(|label| seen.insert(label.clone()));
        labels.iter().try_for_each(|label| check_name(self, label, "a label"))?;
        // Of two entries, one may lack what the other has.
        assets.retain(|(_, asset)| labels.iter().any(|label| !asset.has_label(label) || asset.entries().len() > 1));
        self.edit_naming(
            &assets,
            |_, entry| labels.iter().for_each(|label| entry.add_label(label)),
            |asset, file| {
                let mut lacking = labels.iter().filter(|label| !asset.has_label(label));
                lacking.try_for_each(|label| meta::add_label(file, label))
            },
        )
    }

    fn unlabel(&'p self, named: &[Asset<'p>], labels: &[impl AsRef<str>]) -> Result<Changed<'p>> {
        let mut assets = self.editable(named)?;
        if let Some(absent) =
            labels.iter().map(AsRef::as_ref).find(|label| !named.iter().any(|asset| asset.has_label(label)))
        {
            let near = butai_scene::closest(absent, named.iter().flat_map(|asset| asset.labels()));
            let error = match named {
                [only] => {
                    Error::new(ErrorKind::NotFound, format!("it has no label `{absent}`")).in_file(only.path(), None)
                }
                _ => Error::new(ErrorKind::NotFound, format!("none of these assets has the label `{absent}`")),
            };
            let hint = near.map(|near| format!("did you mean `{near}`?"));
            return Err(error.with_hint(hint.unwrap_or_else(|| "`butai label ASSET` lists its labels".into())));
        }
        let is_unwanted = |own: &str| labels.iter().any(|label| same_text(own, label.as_ref()));
        assets.retain(|(_, asset)| asset.labels().any(is_unwanted));
        self.edit_naming(
            &assets,
            |_, entry| entry.labels.retain(|own| !is_unwanted(own)),
            |_, file| meta::remove_labels(file, is_unwanted),
        )
    }
}

fn in_order<'p>(assets: &[Asset<'p>], mut changed: Changed<'p>) -> Vec<Vec<String>> {
    assets.iter().map(|asset| changed.remove(asset).unwrap_or_default()).collect()
}
