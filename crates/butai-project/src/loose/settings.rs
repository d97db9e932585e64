//! The import settings in a meta, as a scene with one loose object.

use butai_scene::{NodeId, Object, ObjectId, ObjectType, PropertiesBuilder, Reference, SceneBuilder, Space};
use butai_unity::{Document, Field, FieldKind};

use super::reader::Reader;
use crate::identity::meta::importer;
use crate::{Asset, Content, Error, Result};

/// `None` for an asset whose meta names no importer, or is another tool's.
pub(crate) fn encode(reader: Reader<'_>, asset: Asset<'_>) -> Result<Option<Vec<u8>>> {
    if asset.meta_file().is_none_or(|meta| matches!(meta.content(), Content::Text | Content::Binary)) {
        return Ok(None);
    }
    let Some((path, bytes)) = reader.meta(asset)? else { return Ok(None) };
    let unreadable = |error| Error::unreadable(&path, &error);
    let meta = Document::parse_with(bytes, reader.project.limits()).map_err(unreadable)?;
    let Some(tree) = meta.objects().next().map(|it| it.parse()).transpose().map_err(unreadable)? else {
        return Ok(None);
    };
    let Some(settings) = importer(tree.root()) else { return Ok(None) };
    let mut properties = PropertiesBuilder::new(path.as_str().into());
    properties.start(settings.line());
    settings.children().for_each(|field| copy(field, &mut properties));
    let importer = ObjectType::new(&settings.key().unwrap_or_default());
    let mut scene = SceneBuilder::new(Space::UNITY);
    scene.add_loose(Object::new(NodeId::own(ObjectId(1)), importer, properties.finish()));
    Ok(Some(scene.finish().encode()))
}

/// The parser has bounded the depth.
fn copy(field: Field<'_>, into: &mut PropertiesBuilder) {
    let (key, line) = (field.key().unwrap_or_default(), field.line());
    if let Some(written) = field.reference() {
        let reference = match written.asset() {
            _ if written.is_null() => Reference::Null,
            Some(asset) => Reference::Asset(asset, written.object()),
            None => Reference::Local(NodeId::own(written.object())),
        };
        return into.reference(&key, line, reference);
    }
    match field.kind() {
        FieldKind::Scalar => return into.text(&key, line, &field.text().unwrap_or_default()),
        FieldKind::Map => into.open_map(&key, line),
        FieldKind::List => into.open_list(&key, line),
    }
    field.children().for_each(|child| copy(child, into));
    into.close();
}
