//! The address that a file of a native project gets with its meta: from its sidecar, or else from its name.

use std::{fs, io};

use foldhash::HashMap;
use rayon::prelude::*;
use serde_json::Value;

use super::address::{check_address, composed, taken};
use crate::ignore::SIDECAR;
use crate::{Asset, Content, Error, ErrorKind, Project, Result, encoding, paths};

const SIDECAR_KEY: &str = "AddressableName";

/// Gives each of `new` its address. `moved` are the metas that are about to have a file again, with that file.
///
/// A file whose sidecar cannot be read is left out, so that it is adopted once that is mended.
pub(super) fn assign<'p>(
    project: &'p Project,
    new: Vec<Asset<'p>>,
    moved: &[(Asset<'p>, Asset<'p>)],
    problems: &mut Vec<Error>,
) -> Vec<(Asset<'p>, Option<String>)> {
    let wish = |&asset: &Asset<'p>| match project.is_unity() || asset.content() == Content::Folder {
        true => Ok((true, asset, None)),
        false => from_sidecar(asset).map(|adopted| {
            let address = adopted.as_deref().or_else(|| from_name(asset.name()));
            (adopted.is_none(), asset, address.map(|address| composed(address).into_owned()))
        }),
    };
    let wishes: Vec<_> = new.par_iter().map(wish).collect();
    let mut wishes: Vec<_> =
        wishes.into_iter().filter_map(|it| it.map_err(|error| problems.push(error)).ok()).collect();
    // A game already loads by what a sidecar says.
    wishes.sort_by_key(|(is_by_name, ..)| *is_by_name);

    let mut holders: HashMap<String, Option<Asset<'_>>> =
        wishes.iter().filter_map(|(.., address)| Some((address.clone()?, None))).collect();
    if !holders.is_empty() {
        for (meta, file) in project.files().map(|asset| (asset, asset)).chain(moved.iter().copied()) {
            let wanted = meta.address().and_then(|address| holders.get_mut(&*composed(address)));
            if let Some(holder) = wanted.filter(|_| meta.profiles().next().is_none()) {
                holder.get_or_insert(file);
            }
        }
    }
    let mut grant = |asset: Asset<'p>, address: String| {
        check_address(project, asset, &address)?;
        match *holders.entry(address.clone()).or_default().get_or_insert(asset) {
            holder if holder == asset => Ok(address),
            holder => Err(taken(&address, &holder.path())),
        }
    };
    let settle = |(_, asset, address): (bool, Asset<'p>, Option<String>)| {
        let refuse = |error: Error| {
            let hint = "this file gets no address; give it one with `butai address`";
            problems.push(error.in_file(asset.path(), None).with_hint(hint));
        };
        (asset, address.and_then(|address| grant(asset, address).map_err(refuse).ok()))
    };
    wishes.into_iter().map(settle).collect()
}

/// The address that a copy of `original` asks for by its new `name`. It fails if that cannot be given.
pub(crate) fn of_copy(original: Asset<'_>, name: &str) -> Result<Option<String>> {
    let project = original.project;
    let has_rule = !project.is_unity() && original.content() != Content::Folder;
    let Some(address) = from_name(name).filter(|&it| has_rule && Some(it) != from_name(original.name())) else {
        return Ok(None);
    };
    check_address(project, original, address)?;
    match project.addressed(address).find(|holder| holder.profiles().next().is_none()) {
        Some(holder) => Err(taken(address, &holder.path())),
        None => Ok(Some(composed(address).into())),
    }
}

/// From the first `@` that starts no scale up to the extension.
fn from_name(name: &str) -> Option<&str> {
    let rest = name.match_indices('@').map(|(at, _)| &name[at + 1..]).find(|rest| !starts_with_scale(rest))?;
    Some(paths::split_extension(rest).0.trim()).filter(|address| !address.is_empty())
}

/// As in `2x`, `1.5x` and `2x~ipad`.
fn starts_with_scale(text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    text.starts_with(|c: char| c.is_ascii_digit())
        && after_number.strip_prefix(['x', 'X']).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn from_sidecar(asset: Asset<'_>) -> Result<Option<String>> {
    for extension in [SIDECAR.into(), SIDECAR.to_uppercase()] {
        let path = format!("{}.{extension}", asset.path());
        let full = asset.project.root().join(&path);
        // Opening a pipe would hang.
        match full.is_file().then(|| fs::read(&full)) {
            Some(Ok(bytes)) => return parse_sidecar(&path, &bytes),
            Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(Error::io(path, &error)),
            _ => {}
        }
    }
    Ok(None)
}

fn parse_sidecar(path: &str, bytes: &[u8]) -> Result<Option<String>> {
    let hint = "mend or delete it, and run `butai sync`; until then its asset gets no meta";
    let invalid = |cause: String| Error::new(ErrorKind::Invalid, cause).in_file(path, None).with_hint(hint);
    let json = encoding::json(path, bytes, hint)?;
    let mut entries = json.as_object().into_iter().flatten();
    match entries.find(|(key, _)| key.trim().eq_ignore_ascii_case(SIDECAR_KEY)).map(|(_, value)| value) {
        Some(Value::String(address)) => Ok(Some(address.trim().to_owned()).filter(|address| !address.is_empty())),
        Some(Value::Null) => Ok(None),
        _ => Err(invalid(format!("expected an object with a text under `{SIDECAR_KEY}`"))),
    }
}
