//! The submodules in which git needs Butai's drivers too, since each has its own configuration and attributes.

use butai_project::{Git, Result};

use super::attributes;

/// Each submodule that has Unity's files, with its work tree, and each that is not checked out and so may have them.
pub(super) fn with_unity_files(git: &Git) -> Result<Vec<(String, Option<Git>)>> {
    let mut found = Vec::new();
    for (path, git) in git.submodules()? {
        let files = git.as_ref().map(attributes::unity_files).transpose();
        if files.map_err(|error| error.in_file(&path, None))?.is_none_or(|files| !files.is_empty()) {
            found.push((path, git));
        }
    }
    Ok(found)
}
