//! How assets and objects appear in results.

use std::io::{self, Write};

use butai_project::{Asset, Error, ErrorKind, Project};
use butai_scene::{AssetId, FindError, Located};
use butai_unity::Resolved;
use serde_json::{Value, json};

use crate::output::{DIM, Output, PATH, Safe};

/// The JSON entry of `ls` and `which`.
pub fn entry(asset: Asset<'_>) -> Value {
    json!({
        "guid": asset.guid().map(|guid| guid.to_string()),
        "path": asset.path(),
        "address": asset.address(),
        "labels": asset.labels().collect::<Vec<_>>(),
        "profiles": asset.profiles().collect::<Vec<_>>(),
        "type": asset.asset_type().to_string(),
    })
}

/// The line of `ls`.
pub fn write_entry(out: &mut Output, asset: Asset<'_>) -> io::Result<()> {
    let guid = asset.guid().map_or_else(|| "-".repeat(32), |guid| guid.to_string());
    write!(out, "{}  {}", DIM.of(guid), Safe(asset.path()))?;
    if let Some(address) = asset.address() {
        write!(out, "  {}", PATH.of(format_args!("@{address}")))?;
    }
    asset.profiles().try_for_each(|profile| write!(out, " {}", DIM.of(format_args!("[{profile}]"))))?;
    asset.labels().try_for_each(|label| write!(out, " {}", DIM.of(format_args!("#{label}"))))?;
    writeln!(out)
}

/// The path of the asset with this GUID, or else all that is known of it.
pub fn describe(project: &Project, guid: AssetId) -> String {
    match (project.asset(guid), butai_unity::package_asset(guid)) {
        (Some(asset), _) => asset.path(),
        (None, Some(known)) => format!("{} (in {})", known.name(), known.packages().collect::<Vec<_>>().join(" or ")),
        (None, None) if guid.is_built_in() => "built-in".into(),
        (None, None) => format!("{guid} (not in this checkout)"),
    }
}

/// The object that `OBJECT` means.
pub fn object<'r>(resolved: &'r Resolved, typed: &str) -> Result<Located<'r>, Error> {
    resolved.find(typed).map_err(|error| {
        let hint = match &error {
            FindError::NotFound { suggestion: Some(near), .. } => format!("did you mean `{near}`?"),
            FindError::Ambiguous { candidates, .. } => {
                let ids: Vec<_> = candidates.iter().map(|&id| format!("&{}", resolved.display_id(id))).collect();
                format!("name one by its id: {}", ids.join(", "))
            }
            _ => "`butai tree` lists the objects of a file".into(),
        };
        Error::new(ErrorKind::NotFound, error.to_string()).in_file(resolved.path(), None).with_hint(hint)
    })
}
