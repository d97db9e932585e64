//! The headers are written by hand, as a manual. Here each C item of the Rust sources becomes an assertion that a
//! C++ compiler checks against them.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use butai_testkit::{Scratch, files_under};

use crate::toolchain::{compiler, here, run};

fn sources(folder: &str, extension: &str) -> String {
    let files =
        files_under(&here(folder)).into_iter().filter(|file| file.extension().is_some_and(|it| it == extension));
    files.map(|file| read_to_string(here(folder).join(file)).unwrap()).collect()
}

/// What stands between each `start` and the next `end`.
fn between<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).expect(end).0.trim())
}

/// Splits at the commas that are within no brackets.
fn items(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_outer_comma = |letter: char| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        letter == ',' && depth == 0
    };
    list.split(is_outer_comma).map(str::trim).filter(|item| !item.is_empty()).collect()
}

/// The C++ type of `(name: A, B) -> R`.
fn function(signature: &str) -> String {
    let (parameters, result) = signature[1..].rsplit_once(')').unwrap();
    let parameters = items(parameters).into_iter().map(|it| cpp(it.split_once(": ").map_or(it, |(_, it)| it)));
    let result = result.trim().strip_prefix("->").map_or("void".into(), cpp);
    format!("Same<{result}({})>", parameters.collect::<Vec<_>>().join(", "))
}

fn cpp(rust: &str) -> String {
    let rust = rust.trim();
    let within = |start: &str, end: &str| rust.strip_prefix(start)?.strip_suffix(end);
    if let Some(signature) = within("Option<", ">") {
        return format!(
            "{}*",
            function(signature.trim().trim_end_matches(',').strip_prefix("extern \"C\" fn").unwrap())
        );
    }
    if let Some(target) = within("In<", ">").or(within("*const ", "")) {
        return format!("{} const*", cpp(target));
    }
    if let Some(target) = within("Out<", ">").or(within("*mut ", "")) {
        return format!("{}*", cpp(target));
    }
    if let Some((item, length)) = within("[", "]").and_then(|it| it.rsplit_once("; ")) {
        return format!("Same<{}[{length}]>", cpp(item));
    }
    match rust {
        "Text" => "char const*".into(),
        "Host" => "void*".into(),
        "c_char" => "char".into(),
        "c_void" => "void".into(),
        "usize" => "size_t".into(),
        "f32" => "float".into(),
        "f64" => "double".into(),
        "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &rust[1..]),
        "i8" | "i16" | "i32" | "i64" => format!("int{}_t", &rust[1..]),
        _ if rust.starts_with("butai_") => rust.into(),
        _ => panic!("`{rust}` has no C type"),
    }
}

/// The assertions, and the names that they are about.
fn assertions(rust: &str) -> (String, BTreeSet<String>) {
    let mut code =
        String::from("#include <butai/butai.h>\n#include <type_traits>\ntemplate <class T> using Same = T;\n");
    let mut names = BTreeSet::new();
    let same = |a: &str, b: &str| format!("static_assert(std::is_same_v<{a}, {b}>);\n");
    for item in between(rust, "\n#[unsafe(no_mangle)]\n", "{") {
        let item = item.split_once("extern \"C\" fn ").unwrap().1;
        let (name, signature) = item.split_at(item.find('(').unwrap());
        code += &same(&format!("decltype({name})"), &function(signature));
        names.insert(name.into());
    }
    for item in between(rust, "\n#[repr(C)]\n", "}") {
        let (name, fields) = item.split_once("struct ").unwrap().1.split_once(" {").unwrap();
        let fields: String = fields.lines().filter(|line| !line.trim().starts_with("//")).collect();
        let (mut mirror, mut checks, mut all) = (String::new(), String::new(), Vec::new());
        for (field, rust) in items(&fields).into_iter().map(|it| it.split_once(':').unwrap()) {
            let field = field.rsplit(' ').next().unwrap();
            mirror += &format!("{} {field}; ", cpp(rust));
            checks += &same(&format!("decltype({name}::{field})"), &cpp(rust));
            checks += &format!("static_assert(offsetof({name}, {field}) == offsetof(rust_{name}, {field}));\n");
            all.push(field);
        }
        code += &format!("struct rust_{name} {{ {mirror}}};\n{checks}");
        // A further field in the header could hide in padding, but not from a structured binding.
        code += &format!("void count({name}& it_) {{ [[maybe_unused]] auto& [{}] = it_; }}\n", all.join(", "));
        names.insert(name.into());
    }
    for item in between(rust, "\npub const BUTAI_", ";") {
        let (name, value) = (item.split_once(':').unwrap().0, item.split_once('=').unwrap().1);
        code += &format!("static_assert(BUTAI_{name} =={value});\n");
        names.insert(format!("BUTAI_{name}"));
    }
    for (name, rust) in between(rust, "\npub type butai_", ";").map(|it| it.split_once(" = ").unwrap()) {
        code += &same(&format!("butai_{name}"), &cpp(rust));
        names.insert(format!("butai_{name}"));
    }
    (code, names)
}

#[test]
fn the_headers_declare_exactly_what_rust_defines() {
    let (code, defined) = assertions(&sources("src", "rs"));
    let scratch = Scratch::empty();
    scratch.write("agreement.cpp", code);
    run(compiler("g++", "c++17").arg("-fsyntax-only").arg(scratch.path("agreement.cpp")));

    let headers = run(compiler("gcc", "c99").args(["-E", "-P"]).arg(here("include/butai/butai.h")));
    let words = headers.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let declared: BTreeSet<_> = words.filter(|it| it.to_lowercase().starts_with("butai_")).map(String::from).collect();
    let odd: Vec<_> = declared.symmetric_difference(&defined).collect();
    assert!(odd.is_empty() && defined.contains("butai_release"), "on one side only: {odd:?}");
}

#[test]
fn each_header_stands_alone_as_c99() {
    let headers = files_under(&here("include")).into_iter().filter(|file| file.extension().is_some_and(|it| it == "h"));
    run(compiler("gcc", "c99").arg("-fsyntax-only").args(headers.map(|file| here("include").join(file))));
}
