//! A link's options, and the settings that it declares.

use butai_link::{Options, Setting};
use butai_scene::Color;

use crate::assets::butai_space;
use crate::boundary::{Failure, Growing, In, Result, Text};
use crate::values::butai_bool;

pub const BUTAI_SETTING_BOOL: i32 = 1;
pub const BUTAI_SETTING_INT: i32 = 2;
pub const BUTAI_SETTING_FLOAT: i32 = 3;
pub const BUTAI_SETTING_COLOR: i32 = 4;
pub const BUTAI_SETTING_CHOICE: i32 = 5;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct butai_link_setting {
    name: Text,
    label: Text,
    kind: i32,
    value: [f64; 3],
    min: f64,
    max: f64,
    choices: In<Text>,
    choice_count: usize,
}

#[repr(C)]
pub struct butai_link_options {
    size: usize,
    address: Text,
    token: Text,
    name: Text,
    folders: In<Text>,
    folder_count: usize,
    meta_extension: Text,
    settings: In<butai_link_setting>,
    setting_count: usize,
    space: butai_space,
    message_limit: u64,
    memory_limit: u64,
    node_limit: u32,
    frames: butai_bool,
}

// SAFETY: it begins with its size, and holds only numbers and nullable pointers.
unsafe impl Growing for butai_link_options {
    const FIRST: usize = std::mem::offset_of!(Self, frames) + size_of::<butai_bool>();
}

fn texts<'a>(list: &'a In<Text>, name: &str, count: usize) -> Result<Vec<&'a str>> {
    list.slice(name, count)?.iter().map(|it| it.get(name)).collect()
}

impl butai_link_setting {
    fn checked(&self) -> Result<Setting> {
        let (name, Self { value: [value, g, b], min, max, .. }) = (self.name.get("name")?, *self);
        let unfit = |what| Failure::argument(format_args!("the default of the setting `{name}` is {what}"));
        let setting = match self.kind {
            BUTAI_SETTING_INT | BUTAI_SETTING_FLOAT if !(min..=max).contains(&value) => {
                return Err(unfit("outside its range"));
            }
            BUTAI_SETTING_BOOL => Setting::bool(name, value != 0.0),
            BUTAI_SETTING_INT => Setting::int(name, value as i32, min as i32..=max as i32),
            BUTAI_SETTING_FLOAT => Setting::float(name, value as f32, min as f32..=max as f32),
            BUTAI_SETTING_COLOR => Setting::color(name, Color::from_linear([value, g, b, 1.0].map(|it| it as f32))),
            BUTAI_SETTING_CHOICE => {
                let choices = texts(&self.choices, "choices", self.choice_count)?;
                Setting::choice(
                    name,
                    choices.get(value as usize).ok_or_else(|| unfit("none of its choices"))?,
                    &choices,
                )
            }
            other => return Err(Failure::unknown("BUTAI_SETTING_", other)),
        };
        Ok(setting.with_label(self.label.optional("label")?.unwrap_or(name)))
    }
}

impl butai_link_options {
    pub(super) fn checked(&self) -> Result<Options> {
        let mut options = Options::default();
        if let Some(address) = self.address.optional("address")? {
            let wrong =
                |_| Failure::argument(format_args!("`{address}` is no address")).hint("write it as 127.0.0.1:7431");
            options.address = address.parse().map_err(wrong)?;
        }
        options.token = self.token.optional("token")?.map(Into::into);
        options.name = self.name.optional("name")?.map_or(options.name, Into::into);
        options.meta_extension =
            self.meta_extension.optional("meta_extension")?.map_or(options.meta_extension, Into::into);
        options.folders = texts(&self.folders, "folders", self.folder_count)?.into_iter().map(Into::into).collect();
        let settings = self.settings.slice("settings", self.setting_count)?;
        options.settings = settings.iter().map(butai_link_setting::checked).collect::<Result<_>>()?;
        (options.space, options.frames) = (self.space.checked()?, self.frames != 0);
        let given = |limit: u64| (limit != 0).then(|| usize::try_from(limit).unwrap_or(usize::MAX));
        options.message_limit = given(self.message_limit).unwrap_or(options.message_limit);
        options.node_limit = given(self.node_limit.into()).unwrap_or(options.node_limit);
        options.memory_limit = if self.memory_limit == 0 { options.memory_limit } else { self.memory_limit };
        Ok(options)
    }
}
