//! Lines and letters, in the stand-in font.

use butai_scene::ui::UiClass;
use butai_testkit::ui::Ui;
use butai_ui::{Font, Letter, Rect, Text};
use glam::{Vec2, Vec3};

use crate::resolved;

const PRO: &str = "TextMeshProUGUI";

fn letters(class: &str, fields: &str, size: [f32; 2]) -> Vec<Letter> {
    let mut ui = Ui::default();
    ui.add("Label").with(class, fields);
    let resolved = resolved(&ui, "A.prefab");
    let component = &resolved.scene().nodes().next().unwrap().components()[1];
    let text = Text::read(component, UiClass::of(component)).unwrap();
    text.letters(&Font::stand_in(), Rect { min: Vec2::ZERO, size: size.into() })
}

fn lines(letters: &[Letter]) -> Vec<String> {
    let line = |line: &[Letter]| line.iter().map(|it| it.letter).filter(|it| !it.is_whitespace()).collect();
    letters.chunk_by(|a, b| a.origin.y == b.origin.y).map(line).collect()
}

#[test]
fn lines_break_between_words_and_within_japanese() {
    let wrapped =
        |text: &str, more: &str| lines(&letters(PRO, &format!("m_text: {text}; m_fontSize: 10; {more}"), [52.0, 99.0]));
    assert_eq!(wrapped("one two three four", ""), ["onetwo", "threefour"]);
    assert_eq!(wrapped("one two three four", "m_enableWordWrapping: 0"), ["onetwothreefour"]);
    assert_eq!(wrapped("a<br>b", ""), ["a", "b"]);
    // No line starts with a full stop.
    assert_eq!(wrapped("こんにちは。世界です", ""), ["こんにち", "は。世界で", "す"]);
}

#[test]
fn lines_that_do_not_fit_are_shown_dropped_or_cut() {
    let shown = |mode: u8| {
        lines(&letters(
            PRO,
            &format!("m_text: one two three four; m_fontSize: 10; m_overflowMode: {mode}"),
            [52.0, 14.0],
        ))
    };
    assert_eq!([shown(0).len(), shown(3).len()], [2, 1]);
    assert!(shown(1).len() == 1 && shown(1)[0].ends_with('…'));
}

#[test]
fn alignment_puts_a_line_against_its_side() {
    for (anchor, share) in [(0, 0.0), (4, 0.5), (8, 1.0)] {
        let fields = format!("m_Text: Hi; m_FontData: {{m_FontSize: 20, m_Alignment: {anchor}}}");
        let letters = letters("Text", &fields, [200.0, 100.0]);
        let width: f32 = letters.iter().map(|it| it.advance).sum();
        assert!((letters[0].origin.x - (200.0 - width) * share).abs() < 0.6, "{letters:?}");
        assert!((letters[0].origin.y - (82.0 - 77.0 * share)).abs() < 1.5, "{letters:?}");
    }
}

#[test]
fn auto_size_takes_the_greatest_size_that_fits() {
    let fields = "m_text: Continue; m_enableAutoSizing: 1; m_fontSizeMin: 4; m_fontSizeMax: 60";
    let last = *letters(PRO, fields, [100.0, 100.0]).last().unwrap();
    assert!((99.0..=100.1).contains(&(last.origin.x + last.advance)), "{last:?}");
    assert_eq!(letters(PRO, fields, [900.0, 100.0])[0].size, 60.0);
}

#[test]
fn tags_style_letters_and_unknown_ones_are_text() {
    let text = "m_text: a<b>b</b><color=#ff0000>c</color><size=200%>d</size><what>; m_fontSize: 10";
    let styled = letters(PRO, text, [900.0, 99.0]);
    assert_eq!(lines(&styled), ["abcd<what>"]);
    assert_eq!([0, 1, 2].map(|at| styled[at].style.is_bold), [false, true, false]);
    assert_eq!([2, 3].map(|at| styled[at].style.color), [Some(Vec3::X), None]);
    assert_eq!([3, 4].map(|at| styled[at].size), [20.0, 10.0]);
    assert_eq!(lines(&letters(PRO, "m_text: <b>b; m_isRichText: 0", [900.0, 99.0])), ["<b>b"]);
}

#[test]
fn any_text_gives_finite_places() {
    let pieces =
        ["<size=", "-9", "1e30", "%", ">", "<", "</", "color", "<space=", "<pos=", "em", " ", "語", "a", "\\\\u"];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..60 {
        let text: String = (0..14).map(|_| *random.choice(&pieces).unwrap()).collect();
        let fields = format!("m_text: \"{text}\"; m_enableAutoSizing: {}; m_overflowMode: 1", random.u8(..2));
        let letters = letters(PRO, &fields, [random.f32() * 80.0, 40.0]);
        assert!(letters.iter().all(|it| it.origin.is_finite() && it.size.is_finite()), "{text}");
    }
}
