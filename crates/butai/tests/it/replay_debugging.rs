//! `butai replay diff --align`, `stats`, and clips.

use butai_replay::{Id, Pose, Recorder, Role, Settings};
use butai_testkit::Scratch;
use insta::assert_snapshot;
use serde_json::json;

use crate::run::butai;

const HOSTILE: &str = "</script><img src=x onerror=\"document.title='run'\">";

/// A head and a hand for ten seconds, on two machines. On the client the hand leaps at 7 s.
fn two_machines() -> Scratch {
    let scratch = Scratch::empty();
    for (name, rate, lag, ids) in [("host.replay", 60, 0.0, [0, 1]), ("client.replay", 30, 0.08, [10, 11])] {
        let (mut recorder, ids) =
            (Recorder::create(scratch.path(name), Settings::default()).unwrap(), ids.map(Id::from));
        recorder.set_role(ids[0], Role::Head);
        recorder.set_name(ids[1], "Sword");
        recorder.set_name(ids[0], &format!("{HOSTILE}{rate}"));
        for time in (0..=10 * rate).map(|frame| f64::from(frame) / f64::from(rate)) {
            let leap = if lag > 0.0 && (7.0..7.21).contains(&time) { 1.0 } else { 0.0 };
            let wave = (time * time / 5.0).sin() as f32;
            let poses = [[wave / 4.0, 1.7, time as f32 / 20.0], [0.3 + leap, 1.2 + wave / 3.0, 0.4]];
            recorder.frame(time + lag, &ids, &poses.map(|position| Pose { position, ..Pose::IDENTITY })).unwrap();
            if time == 2.0 {
                recorder.marker(time + lag, HOSTILE);
            }
        }
        recorder.stop().unwrap();
    }
    scratch
}

#[test]
fn align_lists_the_spans_and_says_when_nothing_was_compared() {
    let scratch = two_machines();
    let diff = |more: &[&str]| {
        butai(&scratch, &[&["replay", "diff", "host.replay", "client.replay", "--align"], more].concat())
    };
    assert_snapshot!(diff(&[]), @"
    they part in 1 span
         7.000 s to 7.200 s     1.00 m    0.0°  Sword (1 = 11)
    clock     client.replay is host.replay +0.0800 s
    compared  10.0 s of 2 pairs: 1 by name, 1 by motion
    allowed   2.0 mm and 0.5°, more in fast motion; they are typically 0.0 mm and 0.0° apart
    ");
    let found = diff(&["--json"]).ok().json();
    assert_eq!(
        (&found["offset"], &found["spans"][0]["id"], &found["same"]),
        (&json!(0.08), &json!("1"), &json!(false))
    );
    assert_eq!([&["--exit-code"][..], &["--exit-code", "--metres", "1.1"]].map(|it| diff(it).status), [1, 0]);

    let apart = diff(&["--offset", "-50", "--exit-code"]);
    assert!(apart.status == 1 && apart.stdout.starts_with("nothing was compared"));
    assert!(diff(&["--pair", "0=99"]).stderr.contains("0=99 was never compared"));
    butai(&scratch, &["replay", "trim", "host.replay", "--to", "2", "-o", "early"]).ok();
    butai(&scratch, &["replay", "trim", "host.replay", "--from", "8", "-o", "late"]).ok();
    assert!(butai(&scratch, &["replay", "diff", "early", "late"]).stdout.starts_with("nothing was compared"));
    assert_eq!(butai(&scratch, &["replay", "diff", "early", "late", "--json"]).json()["compared"], false);
}

#[test]
fn stats_go_on_past_a_file_that_is_no_recording() {
    let scratch = two_machines();
    scratch.write("notes.txt", "not a recording at all");
    let run = butai(&scratch, &["replay", "stats", "host.replay", "notes.txt", "client.replay", "--json"]);
    assert!(run.status == 1 && run.stderr.contains("notes.txt"));
    let jumps = |at: usize| run.json()["recordings"][at]["objects"][1]["jumps"].as_array().unwrap().len();
    assert_eq!([0, 1].map(jumps), [0, 2]);
    assert!(
        butai(&scratch, &["replay", "stats", "client.replay"])
            .ok()
            .stdout
            .contains("Sword (11): 2 jumps (up to 1.00 m")
    );
}

#[test]
fn a_dash_is_standard_output() {
    let scratch = two_machines();
    let rows = butai(&scratch, &["replay", "export", "client.replay", "-o", "-", "--format", "csv"]).ok().stdout;
    assert!(rows.lines().count() == 1 + 2 * 301 && !scratch.path("-").exists());
    let both = butai(&scratch, &["replay", "export", "host.replay", "client.replay", "-o", "-", "--format", "csv"])
        .ok()
        .stdout;
    assert_eq!(both.lines().count(), 1 + 2 * 601 + 2 * 301 + 2);
}

#[test]
fn a_gif_has_the_frames_of_its_span_and_shows_where_the_two_part() {
    use image::AnimationDecoder;

    let scratch = two_machines();
    butai(&scratch, &["replay", "export", "host.replay", "client.replay", "--from", "6", "--to", "8", "-o", "bug.gif"])
        .ok();
    let file = std::io::Cursor::new(std::fs::read(scratch.path("bug.gif")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(file).unwrap().into_frames().collect_frames().unwrap();
    assert_eq!((frames.len(), frames[0].delay().numer_denom_ms()), (51, (40, 1)));
    let count = |at: usize, color: [u8; 4]| {
        frames[at].buffer().enumerate_pixels().filter(|it| it.1 < 440 && it.2.0 == color).count()
    };
    assert_eq!([0, 27, 50].map(|at| count(at, [245, 85, 85, 255]) > 100), [false, true, false]);
    assert!(frames[0].buffer() != frames[5].buffer());
    assert!(
        butai(&scratch, &["replay", "export", "host.replay", "--from", "20", "-o", "none.gif"])
            .stderr
            .contains("no pose lies")
    );
}

/// Uses the page as a person would, and tells in the title what it saw.
const VIEWER: &str = r##"<script>
const seen = [], picture = () => canvas.toDataURL(), clock = () => document.querySelector("output").value;
const hasChanged = act => { const before = picture(); act(); return picture() !== before; };
seen.push(hasChanged(() => tick(playedAt + 200)), clock());
seen.push(hasChanged(() => { slider.value = 300; slider.dispatchEvent(new Event("input")); }), clock(), find("#play").textContent);
seen.push(hasChanged(() => canvas.dispatchEvent(new PointerEvent("pointermove", { buttons: 1, movementX: 80 }))));
seen.push(hasChanged(() => canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: 100 }))));
find("#marks").lastChild.click();
seen.push(clock());
find("#marks").firstChild.click();
seen.push(find("#marker").textContent.slice(1, 8), find("#names span").textContent.slice(1, 8));
seen.push(document.images.length, performance.getEntriesByType("resource").length);
document.title = seen.join("; ");
</script>"##;

#[test]
fn the_page_plays_scrubs_and_orbits_in_chromium_and_names_stay_text() {
    let scratch = two_machines();
    butai(&scratch, &["replay", "export", "host.replay", "client.replay", "-o", "bug.html"]).ok();
    scratch.write("seen.html", scratch.read("bug.html") + VIEWER);
    let expected = "true; 0.20 s; true; 5.00 s; Play; true; true; 7.10 s; /script; /script; 0; 0";
    assert_eq!(crate::browser::title(&scratch, "seen.html"), expected);
}
