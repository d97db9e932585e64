//! Particle effects, and Effekseer's.

use butai_formats::{Effect, EffekseerEffect};

use super::butai_data;
use crate::boundary::{Out, Text, butai_result, list};
use crate::values::{butai_bool, butai_bytes, butai_string};

const EFFEKSEER: &str = "an Effekseer effect";

#[repr(C)]
pub struct butai_effect {
    duration: f64,
    length: f64,
    is_additive: butai_bool,
}

#[unsafe(no_mangle)]
extern "C" fn butai_data_effect(data: butai_data, effect: Out<butai_effect>) -> butai_result {
    effect.fill(|| {
        data.get()?.get("a particle effect").map(|it: &Effect| butai_effect {
            duration: it.duration(),
            length: it.length(),
            is_additive: it.is_additive().into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_effect_texture(effect: butai_data, texture: Out<butai_data>) -> butai_result {
    texture.fill(|| {
        let found = effect.get()?.get::<Effect>("a particle effect")?.texture().map(|it| it.get()).transpose()?;
        Ok(found.map(butai_data::of).unwrap_or_default())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_data_effekseer(data: butai_data, bytes: Out<butai_bytes>) -> butai_result {
    bytes.fill(|| Ok(data.get()?.get::<EffekseerEffect>(EFFEKSEER)?.bytes().into()))
}

#[unsafe(no_mangle)]
extern "C" fn butai_effekseer_paths(
    effect: butai_data,
    paths: Out<butai_string>,
    capacity: usize,
    count: Out<usize>,
) -> butai_result {
    list(paths, capacity, count, |items| {
        items.extend(effect.get()?.get::<EffekseerEffect>(EFFEKSEER)?.files(), |(path, _)| path.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_effekseer_file(effect: butai_data, path: Text, bytes: Out<butai_data>) -> butai_result {
    bytes.fill(|| Ok(butai_data::of(effect.get()?.get::<EffekseerEffect>(EFFEKSEER)?.file(path.get("path")?)?)))
}
