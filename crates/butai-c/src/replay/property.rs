//! The patch that sets one property, for a game that holds no scene of Butai's.

use butai_scene::{Object, ObjectType, Patch, PropertiesBuilder};

use crate::boundary::{Failure, Out, Text, butai_result};
use crate::scene::{Listed, butai_patch};
use crate::values::butai_id;

const MOST_NAMES: usize = 32;

#[unsafe(no_mangle)]
extern "C" fn butai_patch_set(
    object: butai_id,
    path: Text,
    before: Text,
    after: Text,
    patch: Out<butai_patch>,
) -> butai_result {
    patch.fill(|| {
        let path = path.get("path")?;
        let refusal = || {
            Failure::argument(format_args!("`{path}` is not the path of a field"))
                .hint(format!("join up to {MOST_NAMES} names with dots; for an item of a list, use `butai_scene_diff`"))
        };
        let names: Vec<_> = path.split('.').collect();
        if names.len() > MOST_NAMES || names.iter().any(|name| name.is_empty() || name.contains(['[', ']'])) {
            return Err(refusal());
        }
        // An object with nothing but that property stands in for the game's.
        let (field, maps) = names.split_last().ok_or_else(refusal)?;
        let mut fields = PropertiesBuilder::new("".into());
        fields.start(0);
        maps.iter().for_each(|name| fields.open_map(name, 0));
        fields.text(field, 0, before.optional("before")?.unwrap_or(""));
        maps.iter().for_each(|_| fields.close());
        let object = Object::new(object.into(), ObjectType::new("Object"), fields.finish());
        let made = Patch::set(&object, path, after.get("after")?).map_err(|_| refusal())?;
        Ok(butai_patch::new(Listed::from(made)))
    })
}
