//! Settling a meta that a merge left with two GUIDs.

use butai_scene::AssetId;
use butai_unity::{Document, Field};

use super::Fixer;
use crate::identity::is_reserved;
use crate::{Asset, Content, Rule};

/// Unity writes these lines when it makes a meta, and never reads them again.
const STAMPS: [&str; 3] = ["guid:", "timeCreated:", "licenseType:"];

impl<'p> Fixer<'p> {
    pub(super) fn settle_two_guids(&mut self) {
        for asset in self.project.files().filter(|asset| asset.guids().count() > 1) {
            let is_conflicted = asset.meta_file().is_some_and(|meta| meta.content() == Content::Conflicted);
            let rule = if is_conflicted { Rule::ConflictMarkers } else { Rule::AmbiguousGuid };
            let Some(path) = asset.meta_path().filter(|path| self.may_mend(rule, path)) else { continue };
            let Some(guid) = self.choose(asset) else {
                self.leave(
                    path,
                    "more than one of its GUIDs may be needed",
                    "keep one, and change what uses the other",
                );
                continue;
            };
            let before = self.project.read(&path).unwrap_or_default();
            match str::from_utf8(&before).ok().filter(|text| !text.is_empty()).and_then(|text| keeping(text, guid)) {
                Some(text) => {
                    if self.write(rule, &path, Some(&before), text, format!("keep only the GUID {guid}")) {
                        self.settled.insert(asset, guid);
                    }
                }
                None => {
                    self.leave(path, "its sides differ in more than the GUID", format!("merge them, and keep {guid}"))
                }
            }
        }
    }

    /// A GUID that a sound meta has too is that one's: git paired the two files as a rename.
    fn choose(&self, asset: Asset<'p>) -> Option<AssetId> {
        let others = |guid| self.project.holders(guid).filter(move |&other| other != asset);
        // That cannot happen with a package from outside the repository.
        let is_rival = |other: Asset<'_>| other.guids().count() > 1 || self.is_foreign(other);
        let candidates = asset.guids().filter(|&guid| !is_reserved(guid) && others(guid).all(is_rival));
        let (used, unused): (Vec<_>, Vec<_>) = candidates.partition(|&guid| self.is_in_use(guid, asset));
        let possible = if used.is_empty() { unused } else { Some(used).filter(|used| used.len() == 1)? };
        possible.into_iter().find(|&guid| others(guid).next().is_none())
    }
}

/// The meta with `guid` alone, unless its conflicts hold anything that matters.
fn keeping(text: &str, guid: AssetId) -> Option<Vec<u8>> {
    let mut meta = Document::parse(without_conflicts(text, guid)?).ok()?;
    let tree = meta.objects().next()?.parse().ok()?;
    let is_rival = |entry: Field<'_>| {
        entry.key().as_deref() == Some("guid") && entry.parse::<AssetId>().is_some_and(|other| other != guid)
    };
    let splice = tree.root().retain(|entry| !is_rival(entry)).ok()?;
    meta.apply(splice).ok()?;
    matches!(butai_unity::claimed_guids(meta.bytes())[..], [(only, _)] if only == guid).then(|| meta.into_bytes())
}

/// The text with the side of each conflict that states `guid`, or else ours. A file with markers is no document yet.
fn without_conflicts(text: &str, guid: AssetId) -> Option<String> {
    let states = |line: &str| butai_unity::claimed_guids(line.as_bytes()).first().map(|(guid, _)| *guid);
    let (mut kept, mut sides) = (Vec::new(), None::<Vec<Vec<&str>>>);
    let mut is_base = false;
    for line in text.split_inclusive('\n') {
        let marker =
            ['<', '|', '=', '>'].into_iter().find(|&sign| line.chars().take_while(|&c| c == sign).count() >= 7);
        match (marker, &mut sides) {
            (None, None) => kept.push(line),
            (None, Some(sides)) => sides.last_mut()?.extend((!is_base).then_some(line)),
            (Some('<'), None) => sides = Some(vec![Vec::new()]),
            (Some('|'), Some(_)) => is_base = true,
            (Some('='), Some(sides)) => {
                is_base = false;
                sides.push(Vec::new());
            }
            (Some('>'), Some(both)) => {
                let rest = |side: &[&str]| -> Vec<String> {
                    side.iter()
                        .filter(|line| !STAMPS.iter().any(|it| line.starts_with(it)))
                        .map(|it| it.trim_end().into())
                        .collect()
                };
                let [ours, theirs] = &both[..] else { return None };
                (rest(ours) == rest(theirs)).then_some(())?;
                kept.extend(if theirs.iter().any(|line| states(line) == Some(guid)) { theirs } else { ours });
                sides = None;
            }
            _ => return None,
        }
    }
    sides.is_none().then(|| kept.concat())
}
