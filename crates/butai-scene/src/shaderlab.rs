//! The tokens of a `.shader` file, for the index and for the renderer.

/// Words, strings and single signs, without comments and the blocks of program code.
pub fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    const SKIPPED: [(&str, &str); 8] = [
        ("//", "\n"),
        ("/*", "*/"),
        ("CGPROGRAM", "ENDCG"),
        ("CGINCLUDE", "ENDCG"),
        ("HLSLPROGRAM", "ENDHLSL"),
        ("HLSLINCLUDE", "ENDHLSL"),
        ("GLSLPROGRAM", "ENDGLSL"),
        ("GLSLINCLUDE", "ENDGLSL"),
    ];
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some((inside, end)) = SKIPPED.iter().find_map(|(start, end)| Some((rest.strip_prefix(start)?, end))) {
            rest = inside.split_once(end)?.1.trim_start();
        }
        let length = match rest.chars().next()? {
            '"' => rest[1..].find('"')? + 2,
            letter if is_in_word(letter) => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()),
            sign => sign.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

/// Whether a name can hold this letter.
pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
