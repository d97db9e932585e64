//! A stored scene, and a stored patch with a change of each kind.

use butai_scene::{Patch, PropertyPath, Reference, Scene, Space};

use super::read;

const BEFORE: &str = "\
&10 GameObject Boat Dock.unity:3
  m_Name=Boat@5
&11 Transform Boat:Transform Dock.unity:9
&30 Ferry Boat:Ferry Dock.unity:22
  m_Script=cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd:11500000@25 speed.x=1.5@26 cargo[0]=tea@27 cargo[1]=rice@27 cargo[2]=silk@27 pilot=&20@28 old=1@29
&20 GameObject Mast Dock.unity:13
  m_Name=Mast@15
&21 Transform Mast:Transform Dock.unity:18
&9:2 GameObject 浮標 Buoy.prefab:3
  m_Name=浮標@37 from abababababababababababababababab@39
&9:3 Transform 浮標:Transform Buoy.prefab:8
&-5 RenderSettings RenderSettings Dock.unity:40
  m_Fog=0@42
&6 LightmapSettings LightmapSettings Dock.unity:43
  a=0@45
";

const AFTER: &str = "\
&10 GameObject Boat Dock.unity:3
  m_Name=Boat@5
&11 Transform Boat:Transform Dock.unity:9
&30 Ferry Boat:Ferry Dock.unity:22
  m_Script=cdcdcdcdcdcdcdcdcdcdcdcdcdcdcdcd:11500000@25 pilot=null@28 speed.x=2@29 cargo[0]=rice@27 cargo[1]=silk@27 cargo[2]=salt@30
&20 GameObject Boat/Mast Dock.unity:13
  m_Name=Mast@15
&21 Transform Boat/Mast:Transform Dock.unity:18
&9:2 GameObject 浮標 Buoy.prefab:3
  m_Name=浮標@37 from efefefefefefefefefefefefefefefef@40
&9:3 Transform 浮標:Transform Buoy.prefab:8
&-5 OcclusionCullingSettings OcclusionCullingSettings Dock.unity:40
  m_Fog=0@42
&7 NavMeshSettings NavMeshSettings Dock.unity:44
  b=1@46
";

/// Each object, and each of its values with its line.
fn told(scene: &Scene) -> String {
    let mut text = String::new();
    for found in scene.objects() {
        let (object, properties) = (found.object(), found.object().properties());
        text +=
            &format!("&{} {} {} {}\n ", object.id(), object.object_type().name(), found.path(), properties.origin());
        PropertyPath::walk(properties.fields(), |path, value| {
            let target = || match value.reference()? {
                Reference::Local(id) => Some(format!("&{id}")),
                other => Some(other.asset().map_or("null".into(), |(asset, id)| format!("{asset}:{id}"))),
            };
            if let Some(leaf) = value.text().map(String::from).or_else(target) {
                text += &format!(" {}={leaf}@{}", path(), value.origin().line());
            }
            true
        });
        if let Some(instance) = found.node().and_then(|it| it.instance()).filter(|_| found.component_index().is_none())
        {
            text += &format!(" from {}@{}", instance.source(), instance.line());
        }
        text = text.trim_end().to_owned() + "\n";
    }
    text
}

#[test]
fn a_scene_opens_and_its_patch_applies() {
    let mut scene = Scene::decode(&read("0.1/dock.scene")).unwrap();
    assert_eq!(scene.space(), Space::UNITY);
    assert_eq!(told(&scene), BEFORE);
    scene.apply(&Patch::decode(&read("0.1/dock.patch")).unwrap()).unwrap();
    assert_eq!(told(&scene), AFTER);
}
