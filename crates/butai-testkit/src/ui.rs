//! User interfaces, written as Unity writes them.

use crate::yaml;

/// The scripts of uGUI and TextMeshPro, each with a field that Unity always writes for it.
const SCRIPTS: [(&str, &str, &str); 17] = [
    ("Image", "fe87c0e1cc204ed48ad3b37840f39efc", "m_Sprite: {fileID: 0}"),
    ("RawImage", "1344c3c82d62a2a41a3576d8abb8e3ea", "m_Texture: {fileID: 0}"),
    ("Text", "5f7201a12d95ffc409449d95f23cf332", "m_FontData: {m_FontSize: 14}"),
    ("TextMeshProUGUI", "f4688fdb7df04437aeb418b961361dc5", "m_text: "),
    ("TextMeshPro", "9541d86e2fd84c1d9990edf0852d74ab", "m_text: "),
    ("Mask", "31a19414c41e5ae4aae2af33fee712f6", "m_ShowMaskGraphic: 1"),
    ("RectMask2D", "3312d7739989d2b4e91e6319e9a96d76", "m_Padding: {x: 0, y: 0, z: 0, w: 0}"),
    ("Shadow", "cfabb0440166ab443bba8876756fdfa9", "m_EffectDistance: {x: 1, y: -1}"),
    ("CanvasScaler", "0cd44c1031e13a943bb63640046fad76", "m_UiScaleMode: 0"),
    ("HorizontalLayoutGroup", "30649d3a9faa99c48a7b1166b86bf2a0", "m_ChildAlignment: 0"),
    ("VerticalLayoutGroup", "59f8146938fff824cb5fd77236b75775", "m_ChildAlignment: 0"),
    ("GridLayoutGroup", "8a8695521f0d02e499659fee002a26c2", "m_ChildAlignment: 0"),
    ("LayoutElement", "306cc8c2b49d7114eaa3623786fc2126", "m_IgnoreLayout: 0"),
    ("ContentSizeFitter", "3245ec927659c4140ac4f8d17403cc18", "m_HorizontalFit: 0"),
    ("AspectRatioFitter", "86710e43de46f6f4bac7c8e50813a599", "m_AspectMode: 0"),
    ("Slider", "67db9e8f0e2ae9c40bc1e2b64352a6b4", "m_FillRect: {fileID: 0}"),
    ("Button", "4e29b1a8efbd4b44bb3f3716e73f07ff", "m_TargetGraphic: {fileID: 0}"),
];
const CLASSES: [(&str, u32); 4] = [("Canvas", 223), ("CanvasGroup", 225), ("MeshRenderer", 23), ("Camera", 20)];

/// A hierarchy of RectTransforms. The GameObject that is added `n`th has the id `100 * n`; its RectTransform and
/// components have the next ones.
#[derive(Clone, Default)]
pub struct Ui(Vec<Element>);

/// One node of a [`Ui`]. It starts with no size, in the middle of its parent.
#[derive(Clone)]
pub struct Element {
    path: String,
    is_active: bool,
    rect: String,
    components: Vec<(String, String)>,
}

impl Element {
    /// Sets a pair of the RectTransform, such as `m_Pivot`.
    pub fn set(&mut self, key: &str, [x, y]: [f32; 2]) -> &mut Self {
        self.rect += &format!("{key}: {{x: {x}, y: {y}}}\n");
        self
    }

    /// Sets its anchored position and its size delta.
    pub fn at(&mut self, position: [f32; 2], size: [f32; 2]) -> &mut Self {
        self.set("m_AnchoredPosition", position).set("m_SizeDelta", size)
    }

    /// Sets both anchors.
    pub fn anchored(&mut self, low: [f32; 2], high: [f32; 2]) -> &mut Self {
        self.set("m_AnchorMin", low).set("m_AnchorMax", high)
    }

    /// Switches it off.
    pub fn off(&mut self) -> &mut Self {
        self.is_active = false;
        self
    }

    /// Adds a component. `fields` are parted by `; `.
    pub fn with(&mut self, class: &str, fields: &str) -> &mut Self {
        self.components.push((class.into(), fields.replace("; ", "\n")));
        self
    }
}

impl Ui {
    /// Adds a node below the one that its path names.
    pub fn add(&mut self, path: &str) -> &mut Element {
        self.0.push(Element { path: path.into(), is_active: true, rect: String::new(), components: Vec::new() });
        self.0.last_mut().expect("it was just added")
    }

    /// The objects, for [`yaml::file`].
    pub fn objects(&self) -> Vec<String> {
        let numbered = || self.0.iter().zip((100..).step_by(100));
        let parent_of = |element: &Element| element.path.rsplit_once('/').map(|(parent, _)| parent.to_owned());
        let write = |(element, id): (&Element, i64)| {
            let father = numbered().find(|(it, _)| Some(&it.path) == parent_of(element).as_ref());
            let children = numbered().filter(|(it, _)| parent_of(it).as_ref() == Some(&element.path));
            let children: Vec<_> = children.map(|(_, id)| id + 1).collect();
            let ids: Vec<_> = (id + 2..).take(element.components.len()).collect();
            let name = element.path.rsplit('/').next().unwrap_or_default();
            let node = yaml::node(id, name, father.map_or(0, |(_, id)| id + 1), &children, &ids)
                .replace("!u!4 ", "!u!224 ")
                .replace("\nTransform:", "\nRectTransform:")
                .replace("m_IsActive: 1", &format!("m_IsActive: {}", u8::from(element.is_active)));
            let rect: String = element.rect.lines().map(|line| format!("  {line}\n")).collect();
            let components =
                element.components.iter().zip(ids).map(|((class, fields), own)| component(class, own, id, fields));
            node + &rect + &components.collect::<String>()
        };
        numbered().map(write).collect()
    }

    /// The whole file.
    pub fn text(&self) -> String {
        yaml::file(&self.objects())
    }
}

fn component(class: &str, id: i64, owner: i64, fields: &str) -> String {
    let head = format!("m_GameObject: {{fileID: {owner}}}");
    if let Some((_, class_id)) = CLASSES.iter().find(|(name, _)| *name == class) {
        return yaml::object(*class_id, class, id, &format!("{head}\n{fields}"));
    }
    let (_, guid, usual) = SCRIPTS.iter().find(|(name, ..)| *name == class).expect("a known component");
    let is_given = usual.split(':').next().is_some_and(|key| fields.contains(&format!("{key}:")));
    let usual = if is_given { String::new() } else { format!("{usual}\n") };
    let script = format!("m_Script: {{fileID: 11500000, guid: {guid}, type: 3}}");
    yaml::object(114, "MonoBehaviour", id, &format!("{head}\n{script}\n{usual}{fields}"))
}
