//! Components that play something: sounds and effects.

use super::{Draft, Fields};
use crate::{Node, NodeId, Object, PropertiesBuilder, Reference};

/// What an AudioSource plays.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct AudioView {
    /// Whether it is switched on.
    pub enabled: bool,
    /// The sound.
    pub clip: Reference,
    /// Whether it starts by itself.
    pub plays_at_start: bool,
    /// Whether it repeats.
    pub looping: bool,
    /// Whether it is silenced.
    pub muted: bool,
    /// The factor on its amplitude.
    pub volume: f32,
    /// The factor on its rate, and so on its pitch.
    pub speed: f32,
    /// How much its place matters: from 0, heard alike everywhere, to 1.
    pub spatial_blend: f32,
    /// The distance at which it starts to fade, in the scene's unit.
    pub near: f32,
    /// The distance at which it stops fading.
    pub far: f32,
}

/// What a ParticleSystem plays, or a script with an `effectAsset`, such as Effekseer's emitter.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub struct EffectView {
    /// Whether it is switched on.
    pub enabled: bool,
    /// The effect's asset. For a ParticleSystem it is the component itself, which holds the parameters.
    pub effect: Reference,
    /// Whether it starts by itself.
    pub plays_at_start: bool,
    /// Whether it repeats.
    pub looping: bool,
    /// The factor on its rate.
    pub speed: f32,
}

impl<'a> Node<'a> {
    /// The node's sounds.
    pub fn sounds(self) -> impl Iterator<Item = AudioView> + 'a {
        Fields::each(self).filter(|it| it.class() == "AudioSource").map(|source| AudioView {
            enabled: source.is_enabled(),
            // Unity 6 keeps the clip in a new field, and leaves the old one null.
            clip: match source.reference("m_Resource") {
                Reference::Null => source.reference("m_audioClip"),
                clip => clip,
            },
            plays_at_start: source.flag("m_PlayOnAwake", true),
            looping: source.flag("Loop", false),
            muted: source.flag("Mute", false),
            volume: source.parse("m_Volume", 1.0),
            speed: source.parse("m_Pitch", 1.0),
            spatial_blend: (source.get("panLevelCustomCurve"))
                .and_then(|curve| curve.get("m_Curve[0].value")?.text()?.parse().ok())
                .unwrap_or(0.0),
            near: source.length("MinDistance", 1.0),
            far: source.length("MaxDistance", 500.0),
        })
    }

    /// The node's effects.
    pub fn effects(self) -> impl Iterator<Item = EffectView> + 'a {
        Fields::each(self).filter_map(|it| {
            let (effect, [start, looping, speed], default) = match it.class() {
                "ParticleSystem" => {
                    (Reference::Local(it.component.id()), ["playOnAwake", "looping", "simulationSpeed"], true)
                }
                "MonoBehaviour" => (it.get("effectAsset")?.reference()?, ["playOnStart", "isLooping", "speed"], false),
                _ => return None,
            };
            let (plays_at_start, looping) = (it.flag(start, default), it.flag(looping, default));
            Some(EffectView { enabled: it.is_enabled(), effect, plays_at_start, looping, speed: it.parse(speed, 1.0) })
        })
    }
}

impl AudioView {
    /// A sound that plays once at the start, alike everywhere.
    pub fn new(clip: Reference) -> Self {
        Self {
            enabled: true,
            clip,
            plays_at_start: true,
            looping: false,
            muted: false,
            volume: 1.0,
            speed: 1.0,
            spatial_blend: 0.0,
            near: 1.0,
            far: 500.0,
        }
    }

    /// The component from which [`Node::sounds`] reads this.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        let draft = Draft::new(builder)
            .flag("m_Enabled", self.enabled)
            .reference("m_audioClip", self.clip)
            .flag("m_PlayOnAwake", self.plays_at_start)
            .text("m_Volume", self.volume)
            .text("m_Pitch", self.speed)
            .flag("Loop", self.looping)
            .flag("Mute", self.muted)
            .text("MinDistance", self.near)
            .text("MaxDistance", self.far);
        draft.0.open_map("panLevelCustomCurve", 0);
        draft.0.open_list("m_Curve", 0);
        draft.numbers("", ["time", "value"], [0.0, self.spatial_blend]).finish(id, "AudioSource")
    }
}

impl EffectView {
    /// An effect that plays once at the start.
    pub fn new(effect: Reference) -> Self {
        Self { enabled: true, effect, plays_at_start: true, looping: false, speed: 1.0 }
    }

    /// A script component, with no script, from which [`Node::effects`] reads this.
    pub fn to_component(&self, id: NodeId, builder: &mut PropertiesBuilder) -> Object {
        Draft::new(builder)
            .flag("m_Enabled", self.enabled)
            .reference("effectAsset", self.effect)
            .flag("playOnStart", self.plays_at_start)
            .flag("isLooping", self.looping)
            .text("speed", self.speed)
            .finish(id, "MonoBehaviour")
    }
}
