//! Typed views of written objects, the same in every generation of the format, and new records in each.

pub mod clips;
mod controller;
pub mod curves;
pub mod events;
mod generation;
pub mod graph;
mod instance;
mod links;
mod lists;
mod managed;
mod material;
pub mod numbered;
mod numbering;
pub mod origins;
pub(crate) mod overrides;
mod overriding;
pub mod phrases;
mod positions;
mod presets;
mod script;
pub mod shaders;
mod tags;
mod type_names;

pub use controller::{
    ControllerFault, Controllers, OverrideController, ParameterFault, parameter_names, transition_destination,
};
pub use generation::{Generation, StubTarget, has_sibling_indices};
pub use instance::{Instance, PREFAB_ASSET};
pub(crate) use links::Stub;
pub use links::{Links, list_key, listed_id, owner_field, parent_field, source_object};
pub use lists::{LinkList, new_addition, new_component_item};
pub use managed::{ManagedObject, managed_objects};
pub use material::{SLOT_TEXTURE, material_properties, slot_texture, table_row};
pub use numbering::Numbering;
pub use overriding::{
    Leaf, array_overrides, is_default_override, override_path, root_overrides, sibling_index_field, size_override,
};
pub use positions::{
    ManagedOverrides, has_numbered_references, holds_managed_reference, indexed_items, unused_managed_objects,
};
pub use presets::{Preset, new_importer, new_material, new_scene};
pub use script::{CLASS_IDENTIFIER, SCRIPT, script_header, type_of};
pub use tags::{LAYER, LAYER_BITS, TAG, TagManager, tag_fields};
pub use type_names::{TypeName, type_name_edits};

#[doc(hidden)]
pub use crate::model::{MaterialSearch, is_universal};
