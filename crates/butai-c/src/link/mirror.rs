//! What a mirror has beyond a scene.

use butai_formats::Sampling;
use butai_link::{Mirror, SettingValue};
use butai_scene::Reference;

use super::options::{
    BUTAI_SETTING_BOOL, BUTAI_SETTING_CHOICE, BUTAI_SETTING_COLOR, BUTAI_SETTING_FLOAT, BUTAI_SETTING_INT,
};
use crate::boundary::{Failure, In, Out, Result, Text, butai_result};
use crate::data::{butai_data, butai_sampling};
use crate::values::{butai_bool, butai_bytes, butai_guid, butai_reference, butai_string};

#[repr(C)]
pub struct butai_mirror {
    document: butai_string,
    seconds: f64,
    frame: f64,
    rate: f64,
    is_playing: butai_bool,
}

#[repr(C)]
pub struct butai_setting_value {
    kind: i32,
    value: [f64; 3],
    choice: butai_string,
}

#[repr(C)]
pub struct butai_texture_file {
    name: butai_string,
    path: butai_string,
    bytes: butai_bytes,
    problem: butai_string,
    asset: butai_guid,
    is_srgb: butai_bool,
    sampling: butai_sampling,
}

/// Runs the body of a function that reads a mirror.
fn read<T>(mirror: butai_data, output: Out<T>, body: impl FnOnce(&Mirror) -> Result<T>) -> butai_result {
    output.fill(|| body(mirror.get()?.get("a link's mirror")?))
}

#[unsafe(no_mangle)]
extern "C" fn butai_data_mirror(data: butai_data, mirror: Out<butai_mirror>) -> butai_result {
    read(data, mirror, |it| {
        let (document, time) = (it.document().into(), it.time());
        Ok(butai_mirror {
            document,
            seconds: time.seconds,
            frame: time.frame,
            rate: time.rate,
            is_playing: time.playing.into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_mirror_setting(mirror: butai_data, name: Text, value: Out<butai_setting_value>) -> butai_result {
    read(mirror, value, |mirror| {
        let name = name.get("name")?;
        let number = |kind, number| butai_setting_value { kind, value: [number, 0.0, 0.0], choice: "".into() };
        Ok(match mirror.setting(name) {
            Some(&SettingValue::Bool(it)) => number(BUTAI_SETTING_BOOL, it.into()),
            Some(&SettingValue::Int(it)) => number(BUTAI_SETTING_INT, it.into()),
            Some(&SettingValue::Float(it)) => number(BUTAI_SETTING_FLOAT, it.into()),
            Some(SettingValue::Color(it)) => butai_setting_value {
                value: [0, 1, 2].map(|at| it.to_linear()[at].into()),
                ..number(BUTAI_SETTING_COLOR, 0.0)
            },
            Some(SettingValue::Choice(it)) => {
                butai_setting_value { choice: it.as_str().into(), ..number(BUTAI_SETTING_CHOICE, 0.0) }
            }
            _ => {
                return Err(Failure::not_found(format_args!("the link has no setting `{name}`"))
                    .hint("declare it in the options"));
            }
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_mirror_texture(
    mirror: butai_data,
    texture: In<butai_reference>,
    file: Out<butai_texture_file>,
) -> butai_result {
    read(mirror, file, |mirror| {
        let it = mirror.texture(texture.get("texture")?.checked()?);
        let it = it.ok_or_else(|| Failure::not_found("the reference names no texture here"))?;
        let mut sampling = Sampling::default();
        (sampling.wrap, sampling.nearest) = (it.wrap(), it.is_nearest());
        Ok(butai_texture_file {
            name: it.name().into(),
            path: it.path().into(),
            bytes: it.bytes().unwrap_or_default().into(),
            problem: it.bytes().err().unwrap_or_default().into(),
            asset: it.asset().map(Into::into).unwrap_or_default(),
            is_srgb: it.is_srgb().into(),
            sampling: sampling.into(),
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn butai_mirror_map(
    mirror: butai_data,
    material: In<butai_reference>,
    role: Text,
    texture: Out<butai_reference>,
) -> butai_result {
    read(mirror, texture, |mirror| {
        let material = mirror.material(material.get("material")?.checked()?);
        let material = material.ok_or_else(|| Failure::not_found("the reference names no material here"))?;
        Ok(material.maps.get(role.get("role")?).map_or(Reference::Null, |it| it.texture).into())
    })
}
