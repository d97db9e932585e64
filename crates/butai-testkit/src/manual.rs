//! The examples in the READMEs and under `docs/`.

use std::fs;
use std::path::Path;

/// A fenced block.
#[derive(Debug)]
pub struct Example {
    /// The page's path from the top of the repository.
    pub page: String,
    /// Its place among the page's blocks of this language, from 1.
    pub number: usize,
    /// The word after the opening fence.
    pub language: String,
    /// The lines between the fences.
    pub code: String,
    /// The text of an HTML comment just above the block.
    pub comment: String,
}

/// The top of the repository.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate lies two levels down")
}

/// Every block in one of these languages.
pub fn examples(languages: &[&str]) -> Vec<Example> {
    let docs = fs::read_dir(repository().join("docs")).expect("docs/ is readable").flatten();
    let mut pages: Vec<_> = docs.map(|it| format!("docs/{}", it.file_name().display())).collect();
    pages.extend(["README.md", "README.ja.md"].map(String::from));
    pages.retain(|page| page.ends_with(".md"));
    pages.sort();

    let mut examples = Vec::<Example>::new();
    for page in pages {
        let text = fs::read_to_string(repository().join(&page)).expect("the page is readable");
        let parts: Vec<_> = text.split("\n```").collect();
        for [before, block] in parts.as_chunks().0 {
            let (language, code) = block.split_once('\n').expect("the block is not empty");
            let comment = before.strip_suffix("-->").and_then(|it| it.rsplit_once("<!--")).unwrap_or_default().1;
            examples.push(Example {
                number: 1 + examples.iter().filter(|it| it.page == page && it.language == language).count(),
                page: page.clone(),
                language: language.into(),
                code: format!("{code}\n"),
                comment: comment.trim().into(),
            });
        }
    }
    examples.retain(|it| languages.contains(&it.language.as_str()));
    examples
}
