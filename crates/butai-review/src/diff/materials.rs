//! Materials whose tables an editor has rewritten in another form.

use std::borrow::Cow;

use butai_scene::{Properties, PropertiesBuilder, Property, Shape};
use butai_unity::objects::table_row;
pub(super) use butai_unity::schema::field::MATERIAL_TABLES as TABLES;

/// Both sides with their tables in today's form, if they have them in different forms.
pub(super) fn in_one_form(sides: [&Properties; 2]) -> Option<[Properties; 2]> {
    let form = |side: &Properties| {
        let row = side.field(TABLES)?.children().find_map(|table| table.children().next())?;
        Some((row.key().is_some(), old_row(row).is_some()))
    };
    (form(sides[0])? != form(sides[1])?).then(|| sides.map(modernised))
}

/// The name and value of a row that does not have its name as its key.
fn old_row(row: Property<'_>) -> Option<(Cow<'_, str>, Property<'_>)> {
    let (name, key) = table_row(row).filter(|(name, key)| name != key)?;
    Some((name, row.field(&key)?))
}

pub(super) fn modernised(material: &Properties) -> Properties {
    let mut builder = PropertiesBuilder::new(material.origin().shared_file());
    builder.start(0);
    builder.open_map(TABLES, 0);
    for table in material.field(TABLES).into_iter().flat_map(Property::children) {
        let key = table.key().unwrap_or("");
        if !matches!(table.shape(), Shape::Map | Shape::List) {
            builder.copy(key, table);
            continue;
        }
        builder.open_list(key, 0);
        for row in table.children() {
            match old_row(row) {
                Some((name, value)) => {
                    builder.open_map("", 0);
                    builder.copy(&name, value);
                    builder.close();
                }
                None => builder.copy("", row),
            }
        }
        builder.close();
    }
    material.with_fields(&builder.finish())
}
