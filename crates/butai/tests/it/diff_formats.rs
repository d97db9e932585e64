//! The reports of `butai diff`, with names that look like markup.

use butai_testkit::Scratch;
use butai_testkit::yaml::{file, node};
use insta::assert_snapshot;

use crate::run::butai;

const AWKWARD: &str = r#""<img src=x onerror=document.title=1> `@team` [a](b) \x1B[2J\x9B\u202E""#;

fn renamed(count: i64) -> Scratch {
    let scratch = Scratch::empty();
    let side = |first: &str, others: &str| {
        let name = |at| if at == 1 { first.into() } else { format!("{others}{at}") };
        file(&(1..=count).map(|at| node(at * 10, &name(at), 0, &[], &[])).collect::<Vec<_>>())
    };
    scratch.write("a", side("Plain", "Boat"));
    scratch.write("b", side(AWKWARD, "Ship").replacen("x: 1,", "x: 1.0000001,", 1));
    scratch
}

#[test]
fn no_control_character_is_printed() {
    let scratch = renamed(1);
    for format in ["--all", "--json", "--markdown"] {
        let printed = butai(&scratch, &["diff", "--files", "a", "b", format]).ok().stdout;
        assert!(printed.contains("[2J"), "{printed}");
        assert!(!printed.contains(['\x1B', '\u{9B}', '\u{202E}']), "{printed:?}");
    }
}

#[test]
fn markdown_keeps_names_in_code_and_fits_a_comment() {
    assert_snapshot!(butai(&renamed(2), &["diff", "--files", "a", "b", "--markdown"]), @r"
    **2 changes in 1 file, and 1 of save noise**

    #### `b`

    - `` <img src=x onerror=document.title=1> `@team` [a](b) \u{1b}[2J\u{9b}\u{202e} ``: renamed from `Plain`
    - `Ship2`: renamed from `Boat2`

    <sub>save noise: rounding 1</sub>
    ");
    let long = butai(&renamed(5000), &["diff", "--files", "a", "b", "--markdown"]).ok().stdout;
    assert!((30_000..=60_000).contains(&long.len()) && long.contains("more lines"), "{} bytes", long.len());
}

/// Uses the page as a reader would, and leaves what it saw in the title.
const READER: &str = r#"<script>
const seen = () => [...document.querySelectorAll("li")].filter((line) => line.checkVisibility()).length;
const type = (text) => { search.value = text; search.dispatchEvent(new Event("input")); return seen(); };
const counts = [seen(), type("SHIP2"), type("onerror"), type("nowhere"), type(""), (noise.click(), seen())];
const foreign = document.querySelectorAll("img, a, [src], [href]").length;
document.title = `lines ${counts}; foreign ${foreign}; ${document.querySelector("h3").textContent.slice(0, 4)}`;
</script>"#;

#[test]
fn the_page_searches_in_chromium_and_names_stay_text() {
    let scratch = renamed(3);
    butai(&scratch, &["diff", "--files", "a", "b", "--html", "page.html"]).ok();
    scratch.write("read.html", scratch.read("page.html") + READER);

    assert_eq!(crate::browser::title(&scratch, "read.html"), "lines 3,1,1,0,3,4; foreign 0; &lt;img");
}
