//! Particle effects.
//!
//! Nothing is simulated. A particle is a function of the effect, its own number and its age, so an instance holds
//! only a time, and the frame rate cannot change what is seen.

mod definition;
mod fields;
mod motion;

use butai_runtime::{Asset, Context, Data, Error, Flow, Kind, Parameters, Result, Step};
use butai_scene::{Conversion, Space};

use self::definition::Definition;
use self::motion::Moment;
pub use self::motion::Particle;
use crate::{Linked, Texture};

/// A particle effect, from an `.effect` file.
#[derive(Debug)]
pub struct Effect {
    definition: Definition,
    /// From the file's axes to the game's.
    conversion: Conversion,
    texture: Option<Linked<Texture>>,
}

impl Effect {
    /// The most particles that one instance has at a time. A file that could have more is refused.
    pub const MOST_PARTICLES: usize = 100_000;

    /// The seconds for which one run emits. A loop has this period.
    pub fn duration(&self) -> f64 {
        self.definition.duration
    }

    /// The seconds until the last particle of a single run must have died.
    pub fn length(&self) -> f64 {
        self.definition.length()
    }

    /// The picture on each particle.
    pub fn texture(&self) -> Option<&Linked<Texture>> {
        self.texture.as_ref()
    }

    /// Whether particles add their light to what is behind them. Otherwise they cover it by their alpha.
    pub fn is_additive(&self) -> bool {
        self.definition.is_additive
    }

    /// What an instance with these parameters shows `seconds` after its start. For a renderer with no manager.
    pub fn particles_at<'a>(
        &'a self,
        seconds: f64,
        parameters: &Parameters<ParticleParameters>,
    ) -> impl Iterator<Item = Particle> + use<'a> {
        let mut moment = Moment::new(self, parameters);
        moment.time = seconds * parameters.rate();
        if parameters.looping && moment.period > 0.0 && moment.time >= 0.0 {
            let run = (moment.time / moment.period + 1e-7).floor();
            (moment.run, moment.time) = (run as u64, moment.time - run * moment.period);
        }
        let is_cut = parameters.duration.is_some_and(|span| moment.time >= span.seconds());
        moment.particles(self).take(if is_cut { 0 } else { usize::MAX })
    }
}

impl Asset for Effect {
    const EXTENSIONS: &'static [&'static str] = &["effect"];

    fn load(context: &mut Context<'_>) -> Result<Self> {
        let text = context.text();
        if text
            .as_ref()
            .map_or_else(|_| context.bytes().is_ok_and(|it| it.starts_with(b"EFKE")), |it| it.starts_with("EFKE"))
        {
            return Err(Error::invalid("this is an Effekseer effect, and `Effect` reads `.effect` files")
                .with_hint("load it as `EffekseerEffect`"));
        }
        let definition = Definition::parse(&text?, context.catalog())?;
        let texture = definition.texture.map(|id| context.load(id).into());
        Ok(Self { definition, conversion: Space::UNITY.to(context.space()), texture })
    }
}

/// The kind whose instances play an [`Effect`].
///
/// ```
/// # use butai_formats::Particles;
/// # use butai_runtime::{Assets, Manager};
/// # fn frame(assets: &Assets) -> butai_runtime::Result<()> {
/// let mut effects = Manager::new(assets, Particles::default());
/// let sparks = effects.emit("sparks")?;
/// effects.parameters_mut(sparks)?.looping = true;
///
/// effects.update(1.0 / 60.0);
/// for particle in effects.iter().flat_map(|(_, _, emitter)| emitter.particles()) {
///     println!("{:?} {}", particle.position, particle.size);
/// }
/// # Ok(()) }
/// ```
#[derive(Default, Debug)]
#[non_exhaustive]
pub struct Particles;

/// What [`Particles`] adds to an instance's parameters.
#[derive(Clone, PartialEq, Debug, Default)]
#[non_exhaustive]
pub struct ParticleParameters {
    /// Mixed with the file's seed, so that two instances can differ. The default is 0.
    pub seed: u32,
}

/// One running [`Effect`].
#[derive(Debug)]
pub struct Emitter {
    effect: Data<Effect>,
    moment: Moment,
    is_looping: bool,
}

impl Emitter {
    /// The effect, for its texture and blending.
    pub fn effect(&self) -> &Data<Effect> {
        &self.effect
    }

    /// The live particles as of the last update, worked out as they are read, with no allocation.
    pub fn particles(&self) -> impl Iterator<Item = Particle> + '_ {
        self.moment.particles(&self.effect)
    }
}

impl Kind for Particles {
    type Data = Effect;
    type Parameters = ParticleParameters;
    type State = Emitter;

    fn start(&mut self, effect: &Data<Effect>, parameters: &Parameters<ParticleParameters>) -> Result<Emitter> {
        Ok(Emitter { effect: effect.clone(), moment: Moment::new(effect, parameters), is_looping: parameters.looping })
    }

    fn length(&self, emitter: &Emitter) -> Option<f64> {
        Some(if emitter.is_looping { emitter.effect.duration() } else { emitter.effect.length() })
    }

    fn apply(&mut self, emitter: &mut Emitter, parameters: &Parameters<ParticleParameters>, _: bool) {
        let (old, mut new) = (emitter.moment, Moment::new(&emitter.effect, parameters));
        (new.time, new.run) = (old.time, old.run);
        // The runs that are over keep their places when a loop is let go.
        if !parameters.looping && old.run > 0 {
            new.period = old.period;
        }
        (emitter.moment, emitter.is_looping) = (new, parameters.looping);
    }

    #[inline]
    fn advance(&mut self, emitter: &mut Emitter, _: &Parameters<ParticleParameters>, step: Step) -> Flow {
        emitter.moment.time = step.time;
        Flow::Running
    }

    fn count_runs(&mut self, emitter: &mut Emitter, ended: u64) {
        emitter.moment.run = ended;
    }

    fn restart(&mut self, emitter: &mut Emitter, _: &Parameters<ParticleParameters>, time: f64) {
        emitter.moment.time = time;
    }
}
