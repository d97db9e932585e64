//! The built-in table of what fields mean, for Unity's classes and the structs of its common packages.

use super::Link::{Additions, Asset, Instance, Members, Overrides, Owner, Parent, Removals, Source};
use super::Meaning::{
    self, BackLink, Coordinates, Derived, GraphPosition, Header, Link, List, Rotation, Scale, Unique, Version,
};
use super::Rows::{Independent, Keyed, Keyframes, NamedSlots, Parts, Slots, Table};
use super::classes::Scope::{self, Any, Assets, Components, Importers, Renderers};
use super::{field, is_at, keys};

pub(super) const TRANSFORMS: Scope = Components(&["Transform", "RectTransform"]);
pub(super) const SCRIPTS: Scope = Components(&["MonoBehaviour"]);
const INSTANCES: Scope = Assets(&["PrefabInstance", "Prefab"]);
const CLIPS: Scope = Assets(&["AnimationClip"]);
const MATERIALS: Scope = Assets(&["Material", "ProceduralMaterial"]);
pub(super) const CONTROLLERS: Scope = Assets(&["AnimatorController"]);
const MACHINES: Scope = Assets(&["AnimatorStateMachine"]);
const CURVE_KEY: &[&str] = &["path", "attribute", "classID", "script"];

/// Classes, path and meaning. A path that starts with `*` holds at any depth.
#[rustfmt::skip]
const FIELDS: &[(Scope, &str, Meaning)] = &[
    (Any, "*.serializedVersion", Version),
    (Assets(&["SceneRoots"]), field::ROOTS, Link(Members)),
    (INSTANCES, "m_Modification.m_TransformParent", Link(Parent)),
    (INSTANCES, "m_Modification.m_Modifications", Link(Overrides)),
    (INSTANCES, "m_Modification.m_RemovedComponents", Link(Removals)),
    (INSTANCES, "m_Modification.m_RemovedGameObjects", Link(Removals)),
    (INSTANCES, "m_Modification.m_AddedComponents", Link(Additions)),
    (INSTANCES, "m_Modification.m_AddedGameObjects", Link(Additions)),

    (TRANSFORMS, field::ROOT_ORDER, Derived),
    (TRANSFORMS, "m_LocalEulerAnglesHint", Derived),
    (TRANSFORMS, field::ROTATION, Rotation),
    (TRANSFORMS, "m_LocalPosition", Coordinates),
    (TRANSFORMS, "m_AnchoredPosition", Coordinates),
    (TRANSFORMS, "m_SizeDelta", Coordinates),
    (TRANSFORMS, "m_LocalScale", Scale),
    (Assets(&["RenderSettings"]), "m_IndirectSpecularColor", Derived),

    (SCRIPTS, "m_EditorClassIdentifier", Derived),
    (SCRIPTS, "m_ObjectHideFlags", Header),
    (SCRIPTS, "m_EditorHideFlags", Header),
    (SCRIPTS, "references.RefIds", List(Table)),
    (SCRIPTS, "*.m_PersistentCalls.m_Calls", List(Independent)),
    // Addressables, Localization and the Input System.
    (SCRIPTS, "m_SerializeEntries", List(Keyed(&["m_GUID"]))),
    (SCRIPTS, "m_SerializeEntries.m_Address", Unique),
    (SCRIPTS, "m_Entries.m_Key", Unique),
    (SCRIPTS, "m_TableData", List(Keyed(&["m_Id"]))),
    (SCRIPTS, "*.m_SingletonActionBindings", List(Keyed(&["m_Id"]))),

    (Renderers, "m_Materials", List(Slots)),
    (Components(&["SkinnedMeshRenderer"]), "m_Bones", List(Slots)),
    (Components(&["SkinnedMeshRenderer"]), "m_BlendShapeWeights", List(Slots)),
    (Components(&["LODGroup"]), "m_LODs", List(Slots)),
    (Components(&["Tilemap"]), field::TILE_CELLS, List(Table)),
    (Assets(&["TerrainData"]), "m_SplatDatabase.m_TerrainLayers", List(Slots)),
    (Assets(&["LightmapSettings", "LightingDataAsset"]), "m_Lightmaps", List(Slots)),

    (MATERIALS, "m_SavedProperties.m_TexEnvs", List(Table)),
    (MATERIALS, "m_SavedProperties.m_Ints", List(Table)),
    (MATERIALS, "m_SavedProperties.m_Floats", List(Table)),
    (MATERIALS, "m_SavedProperties.m_Colors", List(Table)),
    (MATERIALS, "m_ValidKeywords", List(Independent)),
    (MATERIALS, "m_InvalidKeywords", List(Independent)),
    (MATERIALS, "disabledShaderPasses", List(Independent)),

    (Any, "*.m_Curve", List(Keyframes)),
    (CLIPS, "m_RotationCurves", List(Keyed(&["path"]))),
    (CLIPS, "m_EulerCurves", List(Keyed(&["path"]))),
    (CLIPS, "m_PositionCurves", List(Keyed(&["path"]))),
    (CLIPS, "m_ScaleCurves", List(Keyed(&["path"]))),
    (CLIPS, "m_FloatCurves", List(Keyed(CURVE_KEY))),
    (CLIPS, "m_PPtrCurves", List(Keyed(CURVE_KEY))),
    (CLIPS, "m_PPtrCurves.curve", List(Keyframes)),
    (CLIPS, "m_EditorCurves", List(Keyed(CURVE_KEY))),
    (CLIPS, "m_EulerEditorCurves", List(Keyed(CURVE_KEY))),
    (CLIPS, "m_Events", List(Independent)),

    (CONTROLLERS, "m_AnimatorParameters", List(Keyed(&["m_Name"]))),
    (CONTROLLERS, "m_AnimatorLayers", List(Keyed(&["m_Name"]))),
    (CONTROLLERS, "*.m_Controller", BackLink),
    (MACHINES, "*.m_Position", GraphPosition),
    (MACHINES, "m_AnyStatePosition", GraphPosition),
    (MACHINES, "m_EntryPosition", GraphPosition),
    (MACHINES, "m_ExitPosition", GraphPosition),
    (MACHINES, "m_ParentStateMachinePosition", GraphPosition),
    (Assets(&["AnimatorState"]), "m_Position", GraphPosition),
    // The nodes of a VFX Graph.
    (SCRIPTS, "m_UIPosition", GraphPosition),
    (MACHINES, "m_ChildStates", List(Keyed(&["m_State"]))),
    (MACHINES, "m_ChildStateMachines", List(Keyed(&["m_StateMachine"]))),
    (MACHINES, "m_AnyStateTransitions", List(Parts)),
    (MACHINES, "m_EntryTransitions", List(Parts)),
    (Assets(&["AnimatorState"]), "m_Transitions", List(Parts)),
    (Assets(&["AnimatorState", "AnimatorStateMachine"]), "m_StateMachineBehaviours", List(Parts)),
    (Assets(&["AnimatorOverrideController"]), "m_Clips", List(Keyed(&["m_OriginalClip"]))),

    (Assets(&["TagManager"]), "tags", List(Independent)),
    (Assets(&["TagManager"]), "layers", List(NamedSlots)),
    (Assets(&["TagManager"]), "m_RenderingLayers", List(NamedSlots)),
    (Assets(&["TagManager"]), "m_SortingLayers", List(Keyed(&["uniqueID"]))),
    (Assets(&["TagManager"]), "m_SortingLayers.name", Unique),
    (Assets(&["NavMeshProjectSettings", "NavMeshAreas"]), "areas", List(NamedSlots)),
    (Assets(&["QualitySettings"]), "m_QualitySettings", List(Keyed(&["name"]))),
    (Assets(&["InputManager"]), "m_Axes", List(Keyed(&["m_Name"]))),
    (Assets(&["EditorBuildSettings"]), "m_Scenes", List(Independent)),

    (Importers, "*.platformSettings", List(Keyed(&["buildTarget"]))),
    (Importers, "*.externalObjects", List(Table)),
    (Importers, "*.internalIDToNameTable", List(Table)),
    (Importers, "labels", List(Independent)),
];

/// The link that a top-level field of a node or component is. The resolver asks this of every field, so these are
/// no rows of the table.
#[inline]
pub(crate) fn node_link(class: &str, key: &str) -> Option<super::Link> {
    match key {
        field::OWNER => Some(Owner),
        field::PARENT if TRANSFORMS.covers(class) => Some(Parent),
        field::CHILDREN if TRANSFORMS.covers(class) => Some(Members),
        field::COMPONENTS if Components(&["GameObject"]).covers(class) => Some(Members),
        field::PREFAB_ASSET => Some(Asset),
        _ if field::OWNING_INSTANCE.contains(&key) => Some(Instance),
        _ => field::SOURCE_OBJECT.contains(&key).then_some(Source),
    }
}

pub(super) fn meaning(class: &str, path: &str) -> Option<Meaning> {
    let keys = keys(path);
    let last = keys.clone().next()?;
    if let Some(link) = node_link(class, last).filter(|_| keys.len() == 1) {
        return Some(Link(link));
    }
    // The engine writes no version at the top of a script, so that one is the script's own.
    if class == "MonoBehaviour" && last == field::VERSION && keys.len() == 1 {
        return None;
    }
    let is_meant = |(scope, pattern, _): &&(Scope, &str, Meaning)| {
        pattern.ends_with(last) && scope.covers(class) && is_at(pattern, keys.clone())
    };
    FIELDS.iter().find(is_meant).map(|(.., meaning)| *meaning)
}
