//! Names, roles and notes.

use butai_replay::{Id, Labels, Precision, Recorder, Role};

use crate::game::{bytes_of, every_frame, frames, open, walk};

fn label_and_walk(recorder: &mut Recorder) {
    recorder.set_scene("Assets/港.unity");
    recorder.set_name(1.into(), "first \"BRCK\"");
    recorder.set_role(Id { instance: -5, object: 7 }, Role::LeftHand);
    walk(recorder, 0..50);
    recorder.set_name(1.into(), "later");
    recorder.set_note("build", "1.2");
    walk(recorder, 50..500);
}

fn expected() -> Labels {
    let mut labels = Labels::default();
    labels.scene = Some("Assets/港.unity".into());
    labels.names.insert(1.into(), "later".into());
    labels.roles.insert(Id { instance: -5, object: 7 }, Role::LeftHand);
    labels.notes.insert("build".into(), "1.2".into());
    labels
}

#[test]
fn labels_outlast_a_crash_a_trim_and_a_rolling_buffer() {
    let bytes = bytes_of(every_frame(Precision::Exact), label_and_walk);
    let (mut part, mut crashed) = (Vec::new(), open(bytes[..bytes.len() * 2 / 3].to_vec()));
    crashed.trim(crashed.end() - 0.5, crashed.end(), &mut part).unwrap();
    let mut rolling = Recorder::rolling(1.0, every_frame(Precision::Exact)).unwrap();
    label_and_walk(&mut rolling);
    for mut recording in [open(bytes.clone()), crashed, open(part), rolling.recent().wait().unwrap()] {
        assert_eq!((recording.labels().unwrap(), recording.warnings().len()), (expected(), 0));
    }
    let mut plain = open(bytes_of(every_frame(Precision::Exact), |it| walk(it, 0..500)));
    assert!(plain.labels().unwrap().is_empty() && frames(&mut plain) == frames(&mut open(bytes)));
}

#[test]
fn one_damaged_block_of_labels_loses_none() {
    let bytes = bytes_of(every_frame(Precision::Exact), label_and_walk);
    let blocks: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"BRLB")).collect();
    assert!(blocks.len() >= 2);
    for &at in &blocks {
        let mut damaged = bytes.clone();
        damaged[at + 20] ^= 1;
        let mut recording = open(damaged);
        assert_eq!(recording.labels().unwrap(), expected());
        assert_eq!(recording.warnings().len(), usize::from(Some(&at) == blocks.last()));
    }
}
