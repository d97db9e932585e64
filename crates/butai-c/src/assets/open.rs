//! The options, and the source that a location leads to.

use std::sync::Arc;
use std::time::Duration;

use butai_runtime::{Assets, Options, PackOptions, Reload, Source};

use super::{Opened, butai_assets, butai_space};
use crate::boundary::{Failure, Growing, In, Out, Result, Text, butai_result};

pub const BUTAI_RELOAD_NEVER: i32 = 0;
pub const BUTAI_RELOAD_ON_REQUEST: i32 = 1;
pub const BUTAI_RELOAD_ON_CHANGE: i32 = 2;

const MOST_THREADS: u32 = 1024;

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
unsafe impl Growing for butai_assets_options {
    const FIRST: usize = std::mem::offset_of!(Self, attempts) + size_of::<u32>();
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
