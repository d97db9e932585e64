//! How assets and objects appear in results.

use std::io::{self, Write};

use butai_project::{Asset, AssetType, Content, Error, ErrorKind, Project};
use butai_scene::{AssetId, FindError, Located};
use butai_unity::Resolved;
use serde_json::{Value, json};

use crate::output::{self, DIM, Output, PATH, Safe};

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
        (None, None) if guid.is_zero() => format!("{guid} (broken: the GUID is all zeros)"),
        (None, None) => format!("{guid} (not in this checkout)"),
    }
}

/// The asset that `ASSET` means, with a warning if its GUID is not its alone.
pub fn asset<'p>(project: &'p Project, typed: &str) -> Result<Asset<'p>, Error> {
    let asset = project.find(typed).inspect_err(|_| crate::gaps::warn_of_absent(project, "so it was not searched"))?;
    let guid = typed.parse::<AssetId>().ok().or(asset.guid());
    for other in guid.into_iter().flat_map(|guid| project.holders(guid)).filter(|&other| other != asset) {
        output::warn(format_args!("{} has the same GUID as {}", other.path(), asset.path()));
    }
    Ok(asset)
}

/// Says why a list of assets, GUIDs, addresses or labels may have gaps.
pub fn warn_of_gaps(project: &Project) {
    let problems = project.naming_problems();
    problems.first().inspect(|it| output::warn_of(it));
    if problems.len() > 1 {
        output::note(format_args!("`butai index` lists {}", output::count(problems.len() - 1, "more problem")));
    }
}

/// The asset's objects. A file that has none is pointed to its import settings.
pub fn resolve(asset: Asset<'_>) -> Result<Resolved, Error> {
    let is_imported = matches!(asset.content(), Content::Binary | Content::Text)
        && !matches!(asset.asset_type(), AssetType::Scene | AssetType::Prefab | AssetType::Model);
    asset.encoding_problem().inspect(output::warn_of);
    asset.resolve().map_err(|error| match asset.meta_path().filter(|_| is_imported) {
        Some(meta) => {
            error.with_hint(format!("it has no objects to show; `butai dump` prints its settings, in {meta}"))
        }
        None => error,
    })
}

/// The object that `OBJECT` means.
pub fn object<'r>(resolved: &'r Resolved, typed: &str) -> Result<Located<'r>, Error> {
    resolved.find(typed).map_err(|error| {
        let owner = typed.rsplit_once(':').and_then(|(node, _)| resolved.find(node).ok()?.node());
        let hint = match &error {
            FindError::NotFound { suggestion, .. }
                if let Some(owner) = owner.filter(|it| suggestion.as_ref().is_none_or(|near| *near == it.path())) =>
            {
                let labels: Vec<_> = owner.objects().filter_map(Located::component_label).collect();
                format!("the components of `{}` are {}", owner.path(), labels.join(", "))
            }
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
