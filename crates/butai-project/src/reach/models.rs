//! The textures and materials that a model may find by name, beyond those that the index links it to.

use butai_formats::Format;
use butai_scene::fold_name;
use butai_unity::objects::MaterialSearch;
use foldhash::HashMap;

use super::Doubt;
use crate::index::links::Names;
use crate::index::tables::{Note, NoteKind};
use crate::index::{by_path, materials};
use crate::{Asset, AssetType, paths};

/// Unity imports these, itself or through another program or a package, and they name their textures.
const UNREAD: [&str; 17] = [
    "3ds", "blend", "c4d", "dxf", "jas", "lxo", "ma", "max", "mb", "skp", "spm", "st", "st9", "usd", "usda", "usdc",
    "pmx",
];

fn notes(model: Asset<'_>, kind: NoteKind) -> impl Iterator<Item = &Note> {
    model.project().index.notes_of(model.row().file).iter().filter(move |note| note.kind() == kind)
}

/// Whether the model may bind any texture.
fn is_unread(model: Asset<'_>) -> bool {
    let has_materials = || model.meta().ok().flatten().is_none_or(|meta| MaterialSearch::imports_materials(&meta));
    (paths::has_extension(model.name(), &UNREAD) || notes(model, NoteKind::UnreadModel).next().is_some())
        && has_materials()
}

/// The search of a model whose names for its materials are not known.
fn blind_search(model: Asset<'_>) -> Option<MaterialSearch> {
    let is_known = Format::of_name(model.name()) == Some(Format::Fbx) && !is_unread(model);
    let is_model = model.asset_type() == AssetType::Model || paths::has_extension(model.name(), &UNREAD);
    (is_model && !is_known).then(|| MaterialSearch::of_meta(&model.meta().ok()??))?
}

/// Whether the model may use files that the index does not link it to.
pub(crate) fn hides_uses(model: Asset<'_>) -> bool {
    is_unread(model) || blind_search(model).is_some()
}

/// Those of the `candidates` that one of the `users` may find.
pub(super) fn suspects<'p>(users: &[Asset<'p>], candidates: &[Asset<'p>]) -> Vec<(Asset<'p>, Doubt<'p>)> {
    let Some(project) = users.first().map(|user| user.project()) else { return Vec::new() };
    let (index, names) = (&project.index, Names::new(&project.index, &project.layout));
    let (mut stems, mut unread, mut searches) = (HashMap::default(), None, Vec::new());
    for &model in users {
        unread = unread.or_else(|| is_unread(model).then_some(model));
        searches.extend(blind_search(model).map(|search| (model, search, None)));
        let Some(file) = model.file().filter(|_| by_path::is_searched(&project.layout, model.name())) else { continue };
        let path = model.path();
        // An importer may settle for a texture of another type, or for one that was extracted to anywhere.
        for note in notes(model, NoteKind::Embedded).chain(notes(model, NoteKind::HeldTexture)) {
            let name = paths::split(index.str(note.text)).1;
            if !names.targets(file, note).is_empty() {
                continue;
            } else if name.contains(char::REPLACEMENT_CHARACTER) {
                unread = unread.or(Some(model));
            }
            stems.entry(stem(name)).or_insert(model);
        }
        if let Some(search) = materials::search_of(index, file) {
            let slots =
                notes(model, NoteKind::MaterialSlot).map(|slot| materials::file_names(index, &search, &path, slot));
            let slots: Vec<_> = slots.filter(|wanted| !wanted.is_empty()).collect();
            // Unity makes the file that it does not find, so a slot without one may have a name that is not foreseen.
            let are_found = slots.iter().all(|wanted| names.materials().find(&search, &path, wanted).is_some());
            let wanted = are_found.then(|| slots.iter().flatten().map(|name| fold_name(name)).collect::<Vec<_>>());
            searches.push((model, search, wanted));
        }
    }
    let searches: Vec<_> =
        searches.into_iter().map(|(model, search, wanted)| (model, model.path(), search, wanted)).collect();
    let doubt = |asset: Asset<'p>| match asset.asset_type() {
        AssetType::Texture => {
            stems.get(&stem(asset.name())).copied().map(Doubt::TextureOf).or(unread.map(Doubt::UnreadModel))
        }
        AssetType::Material if paths::has_extension(asset.name(), &["mat"]) => {
            let (path, name) = (asset.path(), stem(asset.name()));
            let finder = searches.iter().find(|(_, model, search, wanted)| {
                wanted.as_ref().is_none_or(|wanted| wanted.contains(&name)) && search.distance(model, &path).is_some()
            });
            finder.map(|(model, ..)| Doubt::MaterialOf(*model))
        }
        _ => None,
    };
    candidates.iter().filter_map(|&asset| Some((asset, doubt(asset)?))).collect()
}

fn stem(name: &str) -> String {
    fold_name(paths::split_extension(name).0)
}
