//! The versions that a manifest, a lock file or a `package.json` asks for.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::encoding;
use crate::layout::{MANIFESTS, PACKAGE_FILE};

#[derive(Clone, PartialEq, Eq, Debug)]
pub(crate) struct Dependency {
    /// A number, a git address or a `file:` path.
    pub version: String,
    /// The commit that a git address is locked to.
    pub commit: Option<String>,
}

/// Whether the file at `path` from the project's root says which packages the project has.
pub(crate) fn declares_packages(path: &str) -> bool {
    MANIFESTS.contains(&path) || path == PACKAGE_FILE
}

/// `None` if the file is no JSON.
pub(crate) fn dependencies(bytes: &[u8]) -> Option<BTreeMap<String, Dependency>> {
    let json = encoding::json("", bytes, "").ok()?;
    let dependency = |(name, entry): (&String, &Value)| {
        let version = entry.as_str().or(entry["version"].as_str()).unwrap_or_default().into();
        (name.clone(), Dependency { version, commit: entry["hash"].as_str().map(Into::into) })
    };
    Some(json["dependencies"].as_object().into_iter().flatten().map(dependency).collect())
}
