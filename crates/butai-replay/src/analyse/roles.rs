//! Telling a head and two hands by how they move, for pictures of a recording that has no roles.

use std::collections::BTreeMap;

use butai_scene::Space;
use glam::{Quat, Vec3};

use crate::{Id, Recording, RelativeTo, Result, Role};

const MOMENTS: usize = 32;
/// How far a hand is from its head at most, in metres.
const REACH: f32 = 1.3;

impl Recording {
    /// The recorded roles. With none, a guess, which needs just three objects: one mostly above the others, and those
    /// within reach and mostly to either side of it. The flag tells a guess.
    #[doc(hidden)]
    pub fn likely_roles(&mut self) -> Result<(BTreeMap<Id, Role>, bool)> {
        let (roles, settings) = (self.labels()?.roles, *self.settings());
        if !roles.is_empty() || settings.relative_to != RelativeTo::World {
            return Ok((roles, false));
        }
        let (conversion, mut votes) = (settings.space.to(Space::UNITY), BTreeMap::<[Id; 3], usize>::new());
        for nth in 0..MOMENTS {
            let state =
                self.state_at(self.start() + (self.end() - self.start()) * (nth as f64 + 0.5) / MOMENTS as f64)?;
            let &[a, b, c] = state.ids() else { return Ok((roles, false)) };
            let mut three = [(a, 0), (b, 1), (c, 2)].map(|(id, at)| {
                let place = conversion.transform(state.poses()[at].into());
                (id, Vec3::from(place.position), Quat::from(place.rotation))
            });
            three.sort_by(|a, b| b.1.y.total_cmp(&a.1.y));
            let [(head, centre, turn), mut left, mut right] = three;
            if (left.1 - right.1).dot(turn * Vec3::X) > 0.0 {
                std::mem::swap(&mut left, &mut right);
            }
            if [left, right].iter().all(|it| it.1.distance(centre) < REACH && it.1.y < centre.y - 0.05) {
                *votes.entry([head, left.0, right.0]).or_default() += 1;
            }
        }
        let Some((ids, _)) = votes.into_iter().find(|it| 2 * it.1 > MOMENTS) else { return Ok((roles, false)) };
        Ok((ids.into_iter().zip([Role::Head, Role::LeftHand, Role::RightHand]).collect(), true))
    }
}
