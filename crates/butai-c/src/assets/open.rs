//! The options, and the source that a location leads to.

use std::sync::Arc;
use std::time::Duration;

use butai_runtime::{Assets, Options, PackOptions, Reload, Source};
use butai_scene::{Axis, Direction, Space};

use super::{Opened, butai_assets};
use crate::boundary::{Failure, Growing, In, Out, Result, Text, butai_result};
use crate::values::butai_bool;

pub const BUTAI_RELOAD_NEVER: i32 = 0;
pub const BUTAI_RELOAD_ON_REQUEST: i32 = 1;
pub const BUTAI_RELOAD_ON_CHANGE: i32 = 2;

pub const BUTAI_AXES_UNITY: i32 = 0;
pub const BUTAI_AXES_GLTF: i32 = 1;
pub const BUTAI_AXES_OPENGL: i32 = 2;
pub const BUTAI_AXES_MAYA: i32 = 3;
pub const BUTAI_AXES_BLENDER: i32 = 4;
pub const BUTAI_AXES_UNREAL: i32 = 5;
pub const BUTAI_AXES_CUSTOM: i32 = 6;

const MOST_THREADS: u32 = 1024;

#[repr(C)]
pub struct butai_space {
    axes: i32,
    up: i32,
    forward: i32,
    left_handed: butai_bool,
    metres_per_unit: f64,
}

#[repr(C)]
pub struct butai_assets_options {
    size: usize,
    profile: Text,
    cache: Text,
    certificates: Text,
    space: butai_space,
    budget: u64,
    threads: u32,
    reload: i32,
    timeout_ms: u32,
    attempts: u32,
}

// SAFETY: it begins with its size, and holds only numbers and nullable pointers.
unsafe impl Growing for butai_assets_options {}

impl butai_space {
    pub(crate) fn checked(&self) -> Result<Space> {
        let named = match self.axes {
            BUTAI_AXES_UNITY => Space::UNITY,
            BUTAI_AXES_GLTF => Space::GLTF,
            BUTAI_AXES_OPENGL => Space::OPENGL,
            BUTAI_AXES_MAYA => Space::MAYA,
            BUTAI_AXES_BLENDER => Space::BLENDER,
            BUTAI_AXES_UNREAL => Space::UNREAL,
            BUTAI_AXES_CUSTOM => self.custom().ok_or_else(|| {
                Failure::argument(format_args!("up {} and forward {} make no space", self.up, self.forward))
                    .hint("x, y and z are 1, 2 and 3; `forward` may be negative, and must lie across `up`")
            })?,
            other => return Err(Failure::unknown("BUTAI_AXES_", other)),
        };
        let unit = if self.metres_per_unit == 0.0 { named.metres_per_unit } else { self.metres_per_unit };
        Space::new(named.up, named.forward, named.left_handed, unit)
            .ok_or_else(|| Failure::argument(format_args!("a unit cannot be {unit} metres long")))
    }

    fn custom(&self) -> Option<Space> {
        use Direction::{MinusX, MinusY, MinusZ, PlusX, PlusY, PlusZ};
        let (_, up) = [(1, Axis::X), (2, Axis::Y), (3, Axis::Z)].into_iter().find(|it| it.0 == self.up)?;
        let directions = [(1, PlusX), (2, PlusY), (3, PlusZ), (-1, MinusX), (-2, MinusY), (-3, MinusZ)];
        let (_, forward) = directions.into_iter().find(|it| it.0 == self.forward)?;
        Space::new(up, forward, self.left_handed != 0, 1.0)
    }
}

impl From<Space> for butai_space {
    fn from(space: Space) -> Self {
        let up = match space.up {
            Axis::X => 1,
            Axis::Y => 2,
            Axis::Z => 3,
        };
        let forward = match space.forward {
            Direction::PlusX => 1,
            Direction::PlusY => 2,
            Direction::PlusZ => 3,
            Direction::MinusX => -1,
            Direction::MinusY => -2,
            Direction::MinusZ => -3,
        };
        let (left_handed, metres_per_unit) = (space.left_handed.into(), space.metres_per_unit);
        Self { axes: BUTAI_AXES_CUSTOM, up, forward, left_handed, metres_per_unit }
    }
}

impl butai_assets_options {
    fn loading(&self) -> Result<Options> {
        let mut options = Options::default();
        options.threads = match self.threads {
            0 => options.threads,
            1..=MOST_THREADS => self.threads as usize,
            many => return Err(Failure::argument(format_args!("{many} threads are more than {MOST_THREADS}"))),
        };
        options.reload = match self.reload {
            BUTAI_RELOAD_NEVER => Reload::Never,
            BUTAI_RELOAD_ON_REQUEST => Reload::OnRequest,
            BUTAI_RELOAD_ON_CHANGE => Reload::OnChange,
            other => return Err(Failure::unknown("BUTAI_RELOAD_", other)),
        };
        options.budget = self.budget.try_into().unwrap_or(usize::MAX);
        options.space = self.space.checked()?;
        Ok(options)
    }

    fn packs(&self) -> Result<PackOptions> {
        let mut options = PackOptions::default();
        if let Some(cache) = self.cache.optional("cache")? {
            options.cache = (!cache.is_empty()).then(|| cache.into());
        }
        if self.timeout_ms != 0 {
            options.timeout = Duration::from_millis(self.timeout_ms.into());
        }
        options.retries = self.attempts.checked_sub(1).unwrap_or(options.retries);
        options.certificates = self.certificates.optional("certificates")?.map(Into::into);
        Ok(options)
    }
}

#[cfg(feature = "project")]
fn source(location: &str, profile: Option<&str>, packs: &PackOptions) -> Result<Arc<dyn Source>> {
    let mut project = butai_project::Options::default();
    (project.profile, project.cache) = (profile.map(Into::into), packs.cache.clone());
    Ok(butai_project::open_source_with(location, project, packs)?)
}

#[cfg(not(feature = "project"))]
fn source(location: &str, profile: Option<&str>, packs: &PackOptions) -> Result<Arc<dyn Source>> {
    use butai_runtime::{Error, Packs};

    if !Packs::are_at(location) {
        let failure = Failure::not_found(format_args!("{location}: there is no catalog of packs"));
        return Err(failure.hint("this build of Butai cannot open a project: name what `butai pack` wrote"));
    }
    let packs = Packs::open_with(location, packs)?;
    match profile.filter(|&wanted| packs.profile() != Some(wanted)) {
        None => Ok(Arc::new(packs)),
        Some(wanted) => Err(Error::invalid(format_args!("the packs were not built under the profile `{wanted}`"))
            .with_hint(format!("pack with `--profile {wanted}`, or ask for no profile"))
            .into()),
    }
}

#[unsafe(no_mangle)]
extern "C" fn butai_assets_open(
    location: Text,
    options: In<butai_assets_options>,
    assets: Out<butai_assets>,
) -> butai_result {
    assets.fill(|| {
        let options = options.options()?;
        let (loading, profile) = (options.loading()?, options.profile.optional("profile")?);
        let source = source(location.get("location")?, profile.filter(|it| !it.is_empty()), &options.packs()?)?;
        Ok(butai_assets::new(Opened(Some(Assets::with_options(source, loading)?))))
    })
}
