//! `[SerializeReference]` objects as Unity saved them before 2021.2: numbered in the order in which it met them. One
//! more object shifts the numbers of the others, so two such tables are compared by where each object is used.

use butai_scene::{Properties, PropertiesBuilder, Property, Shape};
use foldhash::HashMap;

use crate::schema::field::MANAGED_TABLE;

/// Deeper than this, an object stays a number.
const MOST_DEPTH: usize = 32;

fn rows(object: &Properties) -> impl Iterator<Item = (u32, Property<'_>)> {
    let rows = object.field(MANAGED_TABLE).into_iter().flat_map(Property::children);
    rows.filter_map(|row| Some((u32::from_str_radix(row.key()?, 16).ok()?, row)))
}

fn class_of(row: Property<'_>) -> &str {
    row.get("type.class").and_then(Property::text).unwrap_or_default()
}

/// The number, if `value` is a field that holds such an object.
pub fn number(value: Property<'_>) -> Option<u32> {
    value.field("id").filter(|_| value.children().count() == 1)?.text()?.parse().ok()
}

/// Whether a number may mean another object in `new` than in `old`.
pub fn is_renumbered(old: &Properties, new: &Properties) -> bool {
    let classes = |object| rows(object).map(|(number, row)| (number, class_of(row)));
    rows(old).next().is_some() && rows(new).next().is_some() && !classes(old).eq(classes(new))
}

/// The fields with each object's `class` and data where it is first used. The table keeps what is not used.
pub fn inlined(object: &Properties) -> Properties {
    fn copy(value: Property<'_>, depth: usize, left: &mut HashMap<u32, Property<'_>>, builder: &mut PropertiesBuilder) {
        let key = value.key().unwrap_or_default();
        let row = number(value).filter(|_| depth < MOST_DEPTH).and_then(|number| left.remove(&number));
        match value.shape() {
            Shape::Map => builder.open_map(key, 0),
            Shape::List => builder.open_list(key, 0),
            _ => return builder.copy(key, value),
        }
        row.inspect(|&row| builder.text("class", 0, class_of(row)));
        let inside = row.map_or(Some(value), |row| row.field("data")).into_iter().flat_map(Property::children);
        inside.for_each(|part| copy(part, depth + usize::from(row.is_some()), left, builder));
        builder.close();
    }
    let (mut left, mut builder) = (rows(object).collect(), PropertiesBuilder::new(object.origin().shared_file()));
    builder.start(0);
    object.fields().filter(|it| it.key() != Some(MANAGED_TABLE)).for_each(|it| copy(it, 0, &mut left, &mut builder));
    builder.open_map(MANAGED_TABLE, 0);
    for (_, row) in rows(object).filter(|(number, _)| left.contains_key(number)) {
        builder.copy(row.key().unwrap_or_default(), row);
    }
    builder.close();
    builder.finish()
}
