//! Statistics, on motion whose figures are known.

use butai_replay::{Id, Role};

use crate::aligning::real;
use crate::game::{at, open, record};

#[test]
fn each_fault_of_tracking_is_found_once_and_kept_out_of_the_path() {
    let mut recording = record(|recorder| {
        recorder.set_role(5.into(), Role::Head);
        for frame in (0..1000).filter(|it| !(800..830).contains(it) && !(900..950).contains(it)) {
            let (time, x) = (f64::from(frame) / 50.0, f64::from(frame) / 25.0);
            match frame {
                300 => recorder.teleport(time, 3.into()),
                950 => {
                    recorder.pause(18.0);
                    recorder.resume(time);
                }
                _ => {}
            }
            let spike = if frame == 200 { x + 1.0 } else { x };
            let stuck = if (400..450).contains(&frame) { 16.0 } else { x };
            let all = [x, spike, stuck, if frame >= 300 { x + 50.0 } else { x }, 0.0, 0.0];
            let there = (0..6).filter(|id| *id != 0 || !(100..120).contains(&frame));
            let (ids, poses): (Vec<_>, Vec<_>) = there.map(|id| (Id::from(id as i64), at(all[id]))).unzip();
            recorder.frame(time, &ids, &poses).unwrap();
        }
    });
    let stats = recording.stats().unwrap();
    assert_eq!((stats.rate.round(), &stats.gaps[..]), (50.0, &[[15.98, 16.6]][..]));
    let [plain, spiked, stuck, teleported, scenery, head] = &stats.objects[..] else { panic!("{stats:?}") };
    assert_eq!((&plain.gaps[..], plain.span), (&[[1.98, 2.4]][..], [0.0, 19.98]));
    assert!((plain.metres - 0.04 * f64::from(999 - 21 - 31 - 51)).abs() < 1e-3, "{plain:?}");
    assert_eq!(Vec::from_iter(spiked.jumps.iter().map(|it| (it.time, it.metres.round()))), [(4.0, 1.0), (4.02, 1.0)]);
    assert_eq!((&stuck.frozen[..], stuck.jumps.len()), (&[[8.0, 8.98]][..], 1));
    assert!(teleported.jumps.is_empty() && scenery.frozen.is_empty() && head.frozen.len() == 3);
    assert!([plain, spiked, stuck, teleported].iter().all(|it| (it.top_speed - 2.0).abs() < 1e-2), "{stats:?}");
}

#[test]
fn only_the_recordings_from_vr_have_a_head_and_hands() {
    for (name, is_vr) in [("vr_saber", true), ("vr_room", true), ("mocap_body", false), ("crowd_corridor", false)] {
        let Some(bytes) = real(name) else { return };
        let (roles, is_guess) = open(bytes).likely_roles().unwrap();
        let expected = if is_vr { vec![Role::Head, Role::LeftHand, Role::RightHand] } else { vec![] };
        assert_eq!((roles.into_values().collect(), is_guess), (expected, is_vr), "{name}");
    }
}
