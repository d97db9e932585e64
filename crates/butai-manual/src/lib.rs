//! Pastes an example from the manual into a test, which supplies the game around it and checks what it did.
//!
//! A doctest would need those surroundings in the page, where Markdown has no way to hide them.

use proc_macro::TokenStream;

/// `example!("docs/loading.md", 2);` stands for the statements of that page's second block of Rust.
#[proc_macro]
pub fn example(arguments: TokenStream) -> TokenStream {
    let arguments: Vec<_> = arguments.into_iter().map(|it| it.to_string()).collect();
    let [page, _, number] = &arguments[..] else { panic!("expected a page and a number") };
    let path = format!("{}/../../{}", env!("CARGO_MANIFEST_DIR"), page.trim_matches('"'));
    let text = std::fs::read_to_string(&path).expect("the page can be read");
    let rest = text.split("```rust\n").nth(number.parse().expect("a number")).expect("the page has that many blocks");
    let (code, _) = rest.split_once("```").expect("the block ends");
    // Including the page makes cargo build the test again when it changes.
    format!("const _: &str = include_str!({path:?});\n{code}").parse().expect("the block is Rust")
}
