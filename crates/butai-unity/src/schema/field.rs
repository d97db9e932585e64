//! The names of the fields that make up hierarchies and prefabs. Where generations differ, the newest is first.

/// A component's GameObject.
pub const OWNER: &str = "m_GameObject";
/// A GameObject's components.
pub const COMPONENTS: &str = "m_Component";
/// The key of each item of [`COMPONENTS`], since Unity 5.5.
pub const COMPONENT: &str = "component";
/// A Transform's parent.
pub const PARENT: &str = "m_Father";
/// A Transform's children.
pub const CHILDREN: &str = "m_Children";
/// A Transform's position among its siblings, before Unity 2022.2.
pub const ROOT_ORDER: &str = "m_RootOrder";
/// A scene's roots, since Unity 2022.2.
pub const ROOTS: &str = "m_Roots";

/// The object of a prefab that an object came from.
pub const SOURCE_OBJECT: [&str; 2] = ["m_CorrespondingSourceObject", "m_PrefabParentObject"];
/// The instance to which an object belongs.
pub const OWNING_INSTANCE: [&str; 2] = ["m_PrefabInstance", "m_PrefabInternal"];
/// The record of the prefab asset to which an object belongs.
pub const PREFAB_ASSET: &str = "m_PrefabAsset";
/// An instance's prefab.
pub const SOURCE_PREFAB: [&str; 2] = ["m_SourcePrefab", "m_ParentPrefab"];
/// Whether a legacy record stands for the prefab itself, and is no instance.
pub const IS_PREFAB_ASSET: [&str; 2] = ["m_IsPrefabAsset", "m_IsPrefabParent"];
/// The root of a legacy prefab.
pub const ROOT_OBJECT: &str = "m_RootGameObject";

/// All that an instance changes. The next fields lie in it.
pub const MODIFICATION: &str = "m_Modification";
/// The Transform above an instance.
pub const INSTANCE_PARENT: &str = "m_TransformParent";
/// An instance's overrides.
pub const OVERRIDES: &str = "m_Modifications";
/// The components that an instance removes.
pub const REMOVED_COMPONENTS: &str = "m_RemovedComponents";
/// The GameObjects that an instance removes, since Unity 2022.2.
pub const REMOVED_OBJECTS: &str = "m_RemovedGameObjects";
/// The components that an instance adds, since Unity 2022.2.
pub const ADDED_COMPONENTS: &str = "m_AddedComponents";
/// The children that an instance adds, since Unity 2022.2.
pub const ADDED_OBJECTS: &str = "m_AddedGameObjects";

/// The object that an override changes.
pub const OVERRIDE_TARGET: &str = "target";
/// The path of the value that an override changes.
pub const OVERRIDE_PATH: &str = "propertyPath";
/// An override's new text.
pub const OVERRIDE_VALUE: &str = "value";
/// An override's new reference.
pub const OVERRIDE_REFERENCE: &str = "objectReference";

/// The object of the prefab to which something is added.
pub const ADDITION_TARGET: &str = "targetCorrespondingSourceObject";
/// An addition's position among its siblings, or -1 for the end.
pub const ADDITION_INDEX: &str = "insertIndex";
/// What is added.
pub const ADDITION_OBJECT: &str = "addedObject";

/// How the editor hides an object.
pub const HIDE_FLAGS: &str = "m_ObjectHideFlags";
/// An object's name.
pub const NAME: &str = "m_Name";
/// A script component's script.
pub const SCRIPT: &str = "m_Script";
/// The version of the format of the fields beside it.
pub const VERSION: &str = "serializedVersion";
/// The layers of a `LayerMask`.
pub const BITS: &str = "m_Bits";
/// A Transform's position.
pub const POSITION: &str = "m_LocalPosition";
/// What stands for `x` and `y` of the position in a RectTransform.
pub const ANCHORED_POSITION: &str = "m_AnchoredPosition";
/// The point of a RectTransform that its children's positions start from.
pub const PIVOT: &str = "m_Pivot";
/// The corners of its parent to which a RectTransform is tied.
pub const ANCHORS: [&str; 2] = ["m_AnchorMin", "m_AnchorMax"];
/// A Transform's scale.
pub const SCALE: &str = "m_LocalScale";
/// A Transform's rotation.
pub const ROTATION: &str = "m_LocalRotation";
/// The tables of a material's properties.
pub const MATERIAL_TABLES: &str = "m_SavedProperties";
/// The table of a script's `[SerializeReference]` objects.
pub const MANAGED_TABLE: &str = "references";

/// A tilemap's cells, by position.
pub const TILE_CELLS: &str = "m_Tiles";
/// Each field of a cell that is a position in a table of the tilemap, that table, and a word for what is there.
pub const TILE_TABLES: [[&str; 3]; 5] = [
    ["m_TileIndex", "m_TileAssetArray", "tile"],
    ["m_TileSpriteIndex", "m_TileSpriteArray", "sprite"],
    ["m_TileMatrixIndex", "m_TileMatrixArray", "matrix"],
    ["m_TileColorIndex", "m_TileColorArray", "color"],
    ["m_TileObjectToInstantiateIndex", "m_TileObjectToInstantiateArray", "object"],
];
/// The value in a row of such a table, beside its count of uses.
pub const TILE_DATA: &str = "m_Data";
/// Whether a GameObject itself is switched on.
pub const IS_ACTIVE: &str = "m_IsActive";
