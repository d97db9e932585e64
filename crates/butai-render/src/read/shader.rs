//! How a project's shader or Shader Graph blends, uses depth and is queued. Its code is not run.

use butai_formats::{Material, Transparency};
use butai_runtime::{Asset, Context, Result};
use butai_scene::Color;
use butai_scene::shaderlab::tokens;
use foldhash::HashMap;
use serde_json::Value;

use crate::gpu::{Blending, Finish};

/// Unity's `BlendMode`, in order.
const FACTORS: [&str; 11] = [
    "Zero",
    "One",
    "DstColor",
    "SrcColor",
    "OneMinusDstColor",
    "SrcAlpha",
    "OneMinusSrcColor",
    "DstAlpha",
    "OneMinusDstAlpha",
    "SrcAlphaSaturate",
    "OneMinusSrcAlpha",
];
const ZERO: i32 = 0;
const ONE: i32 = 1;
const DST_COLOR: i32 = 2;
const SRC_COLOR: i32 = 3;
const ONE_MINUS_DST_COLOR: i32 = 4;
const SRC_ALPHA: i32 = 5;
const ONE_MINUS_SRC_COLOR: i32 = 6;
const ONE_MINUS_SRC_ALPHA: i32 = 10;
/// Unity's `CompareFunction`, of which the first and the last let everything pass.
const TESTS: [&str; 9] = ["Off", "Never", "Less", "Equal", "LEqual", "Greater", "NotEqual", "GEqual", "Always"];
const QUEUES: [(&str, i32); 5] =
    [("Background", 1000), ("Geometry", 2000), ("AlphaTest", 2450), ("Transparent", 3000), ("Overlay", 4000)];
/// Passes with these in their `LightMode` draw no colour of the surface.
const SIDE_PASSES: [&str; 6] = ["shadow", "meta", "depth", "forwardadd", "motion", "selection"];

/// A number of Unity's, or the property of the material that has it.
#[derive(Clone, PartialEq, Debug)]
enum Setting {
    Fixed(i32),
    Property(String),
}

#[derive(Clone, Default, Debug)]
struct State {
    blend: Option<[Setting; 2]>,
    writes_depth: Option<Setting>,
    depth_test: Option<Setting>,
    cull: Option<Setting>,
    color_mask: Option<Setting>,
    queue: Option<i32>,
    is_side_pass: bool,
}

/// That of the pass which draws the surface.
#[derive(Default, Debug)]
pub(crate) struct Shader {
    /// `None` if the file does not tell.
    state: Option<State>,
    defaults: HashMap<String, i32>,
    is_cutout: bool,
    is_unlit: bool,
    /// Whether the file is none of a shader's.
    pub is_unread: bool,
}

impl Asset for Shader {
    const EXTENSIONS: &'static [&'static str] = &["shader", "shadergraph"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let text = context.text()?;
        Ok(if context.entry().path().ends_with("graph") { Self::of_graph(&text) } else { Self::of_shaderlab(&text) })
    }
}

/// The setting at the start of `rest`, whose words are `names`; and what follows it.
fn setting<'t, 'a>(rest: &'t [&'a str], names: &[&str]) -> Option<(Setting, &'t [&'a str])> {
    match rest {
        ["[", name, "]", rest @ ..] => Some((Setting::Property((*name).into()), rest)),
        [word, rest @ ..] => {
            Some((Setting::Fixed(names.iter().position(|name| name.eq_ignore_ascii_case(word))? as i32), rest))
        }
        [] => None,
    }
}

impl State {
    /// Takes on the command that `word` starts, if it starts one.
    fn obey(&mut self, word: &str, rest: &[&str]) -> Option<()> {
        let only = |names: &[&str]| setting(rest, names).map(|(setting, _)| setting);
        let tag = || rest.get(1).map(|value| value.trim_matches('"').to_ascii_lowercase());
        match &*word.to_ascii_lowercase() {
            "blend" if only(&["Off"]) == Some(Setting::Fixed(0)) => self.blend = None,
            "blend" => {
                let (source, rest) = setting(rest.strip_prefix(&["0"]).unwrap_or(rest), &FACTORS)?;
                self.blend = Some([source, setting(rest, &FACTORS)?.0]);
            }
            "zwrite" => self.writes_depth = only(&["Off", "On"]).or_else(|| only(&["False", "True"])),
            "ztest" => self.depth_test = only(&TESTS),
            "cull" => self.cull = only(&["Off", "Front", "Back"]),
            "colormask" => self.color_mask = only(&["0"]),
            "\"lightmode\"" => {
                self.is_side_pass = tag().is_some_and(|mode| SIDE_PASSES.iter().any(|it| mode.contains(it)))
            }
            "\"queue\"" => {
                let tag = tag()?.replace(' ', "");
                let (name, offset) = tag.split_at(tag.find(['+', '-']).unwrap_or(tag.len()));
                let start = QUEUES.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, start)| *start);
                self.queue = start.or(name.parse().ok()).map(|start| start.saturating_add(offset.parse().unwrap_or(0)));
            }
            _ => {}
        }
        Some(())
    }
}

impl Shader {
    fn of_shaderlab(text: &str) -> Self {
        let words: Vec<_> = tokens(text).collect();
        let (mut shader, mut passes) = (Self::default(), Vec::<State>::new());
        // Each open block with its name. What a block sets holds for those within it.
        let (mut blocks, mut property) = (Vec::<(String, State)>::new(), "");
        let surface = text.lines().find_map(|line| line.trim_start().strip_prefix("#pragma surface"));
        for (at, &word) in words.iter().enumerate() {
            let (before, rest) = (words[at.saturating_sub(1)], &words[at + 1..]);
            match (word, blocks.last_mut()) {
                ("{", outer) => {
                    let state = outer.map(|(_, state)| state.clone()).unwrap_or_default();
                    blocks.push((before.to_ascii_lowercase(), state));
                }
                ("}", _) => match blocks.pop() {
                    Some((name, state)) if name == "tags" => {
                        blocks.last_mut().into_iter().for_each(|outer| outer.1 = state.clone())
                    }
                    Some((name, state)) if name == "pass" => passes.push(state),
                    Some((name, state)) if name == "subshader" => {
                        passes.splice(..0, surface.map(|_| state));
                        break;
                    }
                    _ => {}
                },
                ("(", Some((name, _)))
                    if name == "properties" && rest.first().is_some_and(|it| it.starts_with('"')) =>
                {
                    property = before
                }
                ("=", Some((name, _))) if name == "properties" => {
                    shader
                        .defaults
                        .extend(rest.first().and_then(|number| Some((property.into(), number.parse().ok()?))));
                }
                (_, Some((name, state))) if name != "properties" => _ = state.obey(word, rest),
                _ => {}
            }
        }
        // One that only writes depth, or draws an outline or the backs, often comes first.
        passes.retain(|pass| !pass.is_side_pass);
        let rank = |pass: &State| (pass.color_mask == Some(Setting::Fixed(0)), pass.cull == Some(Setting::Fixed(1)));
        shader.state = passes.into_iter().min_by_key(rank);
        for option in surface.into_iter().flat_map(str::split_whitespace).skip(2) {
            let factors = match option {
                "alpha" | "alpha:auto" | "alpha:blend" | "alpha:fade" | "alpha:premul" | "decal:blend" => {
                    [SRC_ALPHA, ONE_MINUS_SRC_ALPHA]
                }
                "decal:add" => [ONE, ONE],
                _ => {
                    shader.is_cutout |= option.starts_with("alphatest:");
                    continue;
                }
            };
            if let Some(state) = &mut shader.state {
                (state.blend, state.writes_depth) = (Some(factors.map(Setting::Fixed)), Some(Setting::Fixed(0)));
            }
        }
        // Another file may hold the lighting.
        let is_own = |line: &str| {
            !line.contains("#include") || ["UnityCG.", "UnityUI.", "/Core.hlsl"].iter().any(|it| line.contains(it))
        };
        let count = |mark| words.iter().filter(|&&word| word == mark).count();
        shader.is_unread = !text.is_empty() && (count("{") == 0 || count("{") > count("}"));
        shader.is_unlit = surface.is_none()
            && text.lines().all(is_own)
            && !text.to_ascii_lowercase().replace("lightmode", "").contains("light");
        shader
    }

    /// Since version 10 of the package a graph is a run of JSON objects. Before, it is one, with each node in a string.
    fn of_graph(text: &str) -> Self {
        let mut objects: Vec<Value> =
            serde_json::Deserializer::from_str(text).into_iter().map_while(Result::ok).collect();
        let old_node = |node: &Value| {
            let mut fields: Value = serde_json::from_str(node["JSONnodeData"].as_str()?).ok()?;
            fields.as_object_mut()?.insert("m_Type".into(), node["typeInfo"]["fullName"].clone());
            Some(fields)
        };
        let old_nodes = objects.iter().filter_map(|graph| graph["m_SerializableNodes"].as_array()).flatten();
        objects.extend(old_nodes.filter_map(old_node).collect::<Vec<_>>());
        let is = |object: &Value, name: &str| object["m_Type"].as_str().is_some_and(|class| class.contains(name));
        let has = |name: &str| objects.iter().any(|object| is(object, name));
        let settings = objects.iter().filter(|object| object["m_SurfaceType"].is_number());
        let Some(target) = settings.min_by_key(|object| !is(object, "Universal")) else {
            return Self { is_unread: !text.is_empty() && objects.is_empty(), ..Self::default() };
        };
        let (number, is_sprite) = (|key: &str| target[key].as_i64(), has("SpriteLit") || has("SpriteUnlit"));
        let is_blended = is_sprite || number("m_SurfaceType") == Some(1);
        // HDRP numbers its modes otherwise.
        let factors = match number("m_AlphaMode").or(number("m_BlendMode").map(|mode| if mode == 1 { 2 } else { 0 })) {
            Some(1) => [ONE, ONE_MINUS_SRC_ALPHA],
            Some(2) => [SRC_ALPHA, ONE],
            Some(3) => [DST_COLOR, ZERO],
            _ => [SRC_ALPHA, ONE_MINUS_SRC_ALPHA],
        };
        let writes_depth = match number("m_ZWriteControl") {
            Some(1) => true,
            Some(2) => false,
            _ => !is_blended || target["m_TransparentZWrite"] == true,
        };
        let is_two_sided = is_sprite || target["m_TwoSided"] == true || number("m_RenderFace") == Some(0);
        let is_cutout = target["m_AlphaClip"] == true || target["m_AlphaTest"] == true;
        let state = State {
            blend: is_blended.then(|| factors.map(Setting::Fixed)),
            writes_depth: Some(Setting::Fixed(writes_depth.into())),
            depth_test: number("m_ZTestMode").map(|test| Setting::Fixed(test as i32)),
            cull: is_two_sided.then_some(Setting::Fixed(0)),
            queue: Some(if is_blended { 3000 } else { 2000 + 450 * i32::from(is_cutout) }),
            ..State::default()
        };
        // Then the material says all this itself.
        let state = (target["m_AllowMaterialOverride"] != true).then_some(state);
        Self {
            state,
            is_cutout,
            is_unlit: is_sprite || has("UnlitSubTarget") || has("UnlitMasterNode"),
            ..Self::default()
        }
    }

    /// Corrects what was guessed of a material from its properties alone.
    pub fn apply(&self, material: &mut Material) -> Finish {
        let Some(state) = &self.state else { return Finish::default() };
        let value = |setting: &Setting| match setting {
            Setting::Fixed(number) => Some(*number),
            Setting::Property(name) => material.number(name).map(|it| it as i32).or(self.defaults.get(name).copied()),
        };
        let [cull, writes_depth, depth_test, color_mask] =
            [&state.cull, &state.writes_depth, &state.depth_test, &state.color_mask]
                .map(|it| it.as_ref().and_then(value));
        let factors = state.blend.as_ref().and_then(|[source, target]| Some([value(source)?, value(target)?]));
        let queue = material.render_queue.or(state.queue);
        // Only the code tells whether it clips, but those that do have a queue of their own.
        let is_cutout = self.is_cutout
            || matches!(material.transparency, Transparency::Cutout(_))
            || matches!(queue, Some(2450..=2500));
        let (transparency, blending) = match factors.unwrap_or([ONE, ZERO]) {
            _ if color_mask == Some(0) => (Transparency::Blend, Blending::Weighted),
            [DST_COLOR, _] | [ZERO, SRC_COLOR] => (Transparency::Blend, Blending::Multiplied),
            [SRC_ALPHA, ONE] => (Transparency::Additive, Blending::Weighted),
            [_, ONE | ONE_MINUS_SRC_COLOR] | [ONE_MINUS_DST_COLOR, _] => (Transparency::Additive, Blending::Unweighted),
            [_, ZERO] if is_cutout => {
                (Transparency::Cutout(material.number("_Cutoff").unwrap_or(0.5)), Blending::Weighted)
            }
            [_, ZERO] => (Transparency::Opaque, Blending::Weighted),
            // A shader that blends with `One` has nearly always multiplied by alpha itself.
            _ => (Transparency::Blend, Blending::Weighted),
        };
        if color_mask == Some(0) {
            material.base_color = Color::from_srgb([0.0; 4]);
        }
        (material.transparency, material.render_queue, material.double_sided) =
            (transparency, queue, cull.is_some_and(|it| it < 2));
        material.unlit |= self.is_unlit;
        let ignores_depth = matches!(depth_test, Some(0 | 8));
        Finish { blending, writes_depth: Some(writes_depth != Some(0)), ignores_depth, distance_field: None }
    }
}
