//! The parts of a project that the index lacks, any of which may use any asset.

use crate::git::absent::Absence;
use crate::layout::MANIFESTS;
use crate::{Asset, Content, Error, ErrorKind, Project, paths};

impl Project {
    /// One error for each reason why files are not seen. Its cause names the place.
    pub(crate) fn unseen(&self) -> &[Error] {
        self.unseen.get_or_init(|| self.not_checked_out().into_iter().chain(self.unlisted()).collect())
    }

    /// Those of the [`unseen`](Self::unseen) that are not on disk.
    pub(crate) fn not_checked_out(&self) -> Vec<Error> {
        let absent = match self.absent() {
            Ok(absent) => absent,
            Err(error) => {
                let cause = format!("it is not known whether all files are checked out: {}", error.cause());
                return vec![gap(cause, error.hint().unwrap_or("run `git status`"))];
            }
        };
        let of_cause = |cause: Absence| {
            let mut places = absent.iter().filter(|absent| absent.cause == cause);
            let (first, more) = (&places.next()?.path, places.count());
            let others = if more == 0 { String::new() } else { format!(", like {more} more") };
            Some(gap(format!("{first} {cause}{others}"), cause.hint()))
        };
        let gaps: Vec<_> = [Absence::Submodule, Absence::Sparse].into_iter().filter_map(of_cause).collect();
        // A local package is mostly absent because it lies in one of those.
        if gaps.is_empty() { self.absent_packages().collect() } else { gaps }
    }

    /// Unlike a download, a local package is written for the project, and may use its assets.
    fn absent_packages(&self) -> impl Iterator<Item = Error> {
        self.layout.declared.iter().filter_map(|(name, version)| {
            let path = version.strip_prefix("file:").filter(|path| !paths::has_extension(path, &["tgz", "gz"]))?;
            let is_here = self.layout.roots.iter().any(|root| root.package.as_ref() == Some(name))
                || self.root().join("Packages").join(path.replace('\\', "/")).is_dir();
            let hint = "put it there, or correct Packages/manifest.json";
            (!is_here).then(|| gap(format!("the local package {name} is not at {path}"), hint))
        })
    }

    /// Folders that could not be listed, broken links, and manifests whose packages are not known.
    fn unlisted(&self) -> impl Iterator<Item = Error> {
        self.open_problems().filter_map(|problem| {
            let path = problem.path().filter(|path| MANIFESTS.contains(path) || self.layout.root_of(path).is_some())?;
            Some(gap(format!("{path} is not indexed: {}", problem.cause()), problem.hint().unwrap_or("mend it")))
        })
    }
}

fn gap(cause: String, hint: &str) -> Error {
    Error::new(ErrorKind::Invalid, cause).with_hint(hint)
}

/// Whether none of the uses that the file or its meta may have are seen. A binary file at least lists its own.
pub(super) fn is_unread(asset: Asset<'_>) -> bool {
    (asset.is_opaque() && asset.content() != Content::UnityBinary) || has_unread_meta(asset)
}

pub(crate) fn has_unread_meta(asset: Asset<'_>) -> bool {
    let is_read = |content| matches!(content, Content::UnityText | Content::Conflicted | Content::Text);
    asset.meta_file().is_some_and(|meta| !is_read(meta.content()))
}
