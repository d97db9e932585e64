//! Recording and playing back.

use butai_manual::example;
use butai_project::Project;
use butai_replay::{Id, Input, Player, Pose, Recorder, Recording, Settings};
use butai_scene::{AssetId, Patch};

use crate::in_folder;

#[test]
fn what_is_recorded_is_played() {
    in_folder(|_| {
        let prefab = Project::open("game")?.find("crate")?.resolve()?;
        let (now, id, door) = (3.0, Id::from(7), prefab.find("Crate/Lid")?.object());
        let prefab_guid: AssetId = "d17ed393718893a295cee8a376903077".parse()?;
        let (ids, poses) = ([id], [Pose { position: [1.0, 2.0, 3.0], ..Pose::IDENTITY }]);
        example!("docs/replay.md", 1);
        assert_eq!(status.frames, 1);

        let (recorded_car, ghost_car, delta_seconds, mut drawn) = (id, Id::from(8), 0.1, Vec::new());
        let mut draw = |ids: &[Id], poses: &[Pose]| drawn.push((ids[0], poses[0].position));
        example!("docs/replay.md", 2);
        assert_eq!(drawn, [(ghost_car, [1.0, 2.0, 3.0])]);
        Ok(())
    });
}
