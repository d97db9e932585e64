//! What a recording and its objects are called.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde_json::{Map, Value, json};

use crate::{Error, Id, Result};

/// What an object is to a player in VR.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Role {
    /// The headset.
    Head,
    /// The left hand or its controller.
    LeftHand,
    /// The right.
    RightHand,
}

impl Role {
    /// `head`, `left-hand` or `right-hand`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Head => "head",
            Self::LeftHand => "left-hand",
            Self::RightHand => "right-hand",
        }
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let found = [Self::Head, Self::LeftHand, Self::RightHand].into_iter().find(|role| role.name() == text);
        found.ok_or_else(|| Error::invalid(format!("`{text}` is not a role"), "use head, left-hand or right-hand"))
    }
}

/// Names, roles and notes. They have no time: each holds for the whole recording, as it was last given.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
#[non_exhaustive]
pub struct Labels {
    /// The scene that was played: its path, GUID, address or name.
    pub scene: Option<String>,
    /// Anything else, such as the build and the player.
    pub notes: BTreeMap<String, String>,
    /// The names of objects.
    pub names: BTreeMap<Id, String>,
    /// Their roles.
    pub roles: BTreeMap<Id, Role>,
}

impl Labels {
    /// Whether nothing is labelled.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What to call an object: its name, or else its role.
    pub fn name_of(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str).or_else(|| self.roles.get(&id).map(|role| role.name()))
    }

    pub(crate) fn update(&mut self, later: Self) {
        self.scene = later.scene.or(self.scene.take());
        self.notes.extend(later.notes);
        self.names.extend(later.names);
        self.roles.extend(later.roles);
    }

    pub(crate) fn encode(&self) -> Vec<u8> {
        let names: Map<_, _> = self.names.iter().map(|(id, name)| (id.to_string(), name.as_str().into())).collect();
        let roles: Map<_, _> = self.roles.iter().map(|(id, role)| (id.to_string(), role.name().into())).collect();
        json!({"scene": self.scene, "notes": self.notes, "names": names, "roles": roles}).to_string().into()
    }

    /// Keys and roles that a later release adds are passed over.
    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        let all: Value = serde_json::from_slice(bytes).ok()?;
        let texts = |key: &str| all[key].as_object().into_iter().flatten().filter_map(|(k, v)| Some((k, v.as_str()?)));
        Some(Self {
            scene: all["scene"].as_str().map(Into::into),
            notes: texts("notes").map(|(key, text)| (key.clone(), text.into())).collect(),
            names: texts("names").filter_map(|(id, name)| Some((id.parse().ok()?, name.into()))).collect(),
            roles: texts("roles").filter_map(|(id, role)| Some((id.parse().ok()?, role.parse().ok()?))).collect(),
        })
    }
}
