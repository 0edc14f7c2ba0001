//! Holds the code to the order of modules that the architecture page gives.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// What a module may not import although it stands above it. The screen knows the engine only
/// through the protocol, so it is the same code with a distant one.
const BARRED: [(&str, &[&str]); 1] = [("tui", &["engine", "library", "analysis"])];

/// Words and punctuation, without comments and without the insides of strings and characters.
fn tokens(mut code: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let past = |text: &str, from: usize, end: &str| {
        let found = text[from..].find(end);
        found.map_or(text.len(), |at| from + at + end.len())
    };
    let mut tokens = Vec::new();
    while let Some(first) = code.chars().next() {
        let word = &code[..code.find(|letter| !is_word(letter)).unwrap_or(code.len())];
        let hashes = code[word.len()..]
            .bytes()
            .take_while(|&byte| byte == b'#')
            .count();
        let length = if code.starts_with("//") {
            past(code, 2, "\n")
        } else if code.starts_with("/*") {
            past(code, 2, "*/")
        } else if ["r", "br"].contains(&word) && code[word.len() + hashes..].starts_with('"') {
            let end = format!("\"{}", "#".repeat(hashes));
            past(code, word.len() + hashes + 1, &end)
        } else if first == '"' {
            let mut escaped = true;
            let end = code.bytes().position(|byte| {
                let is_end = byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                is_end
            });
            end.map_or(code.len(), |end| end + 1)
        } else if code.starts_with("'\\") {
            past(code, 3, "'")
        } else if first == '\'' && code.chars().nth(2) == Some('\'') {
            past(code, 1, "'")
        } else {
            let length = if code.starts_with("::") {
                2
            } else {
                word.len().max(first.len_utf8())
            };
            tokens.extend((!first.is_whitespace()).then(|| &code[..length]));
            length
        };
        code = &code[length..];
    }
    tokens
}

/// What the code names at the root of the crate. `depth` is how many modules deep its file is.
fn imports(code: &str, depth: usize) -> BTreeSet<&str> {
    let (tokens, mut found) = (tokens(code), BTreeSet::new());
    // For each open brace, whether it began a module.
    let mut braces = Vec::new();
    for (place, &token) in tokens.iter().enumerate() {
        let rest = &tokens[place..];
        match token {
            "{" => braces.push(place >= 2 && tokens[place - 2] == "mod"),
            "}" => drop(braces.pop()),
            "crate" if rest.get(1) == Some(&"::") => found.extend(first_names(&rest[2..])),
            "super" => {
                let steps = depth + braces.iter().filter(|&&is_module| is_module).count();
                if rest.starts_with(&["super", "::"].repeat(steps)) {
                    found.extend(first_names(&rest[2 * steps..]));
                }
            }
            _ => {}
        }
    }
    found
}

/// The first name of a path, or of each path in a group.
fn first_names<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    if tokens.first() != Some(&"{") {
        return tokens.iter().take(1).copied().collect();
    }
    let (mut names, mut level) = (Vec::new(), 0);
    for (place, &token) in tokens.iter().enumerate() {
        level += i32::from(token == "{") - i32::from(token == "}");
        match (level, token) {
            (0, _) => break,
            (1, "{" | ",") => names.extend(first_names(&tokens[place + 1..])),
            _ => {}
        }
    }
    names.retain(|&name| name != "}");
    names
}

/// What `code` in `module` imports and may not. Only modules may be named: a glob or a re-export
/// at the root could stand for any of them.
fn faults<'a>(order: &[&str], module: &str, code: &'a str, depth: usize) -> Vec<&'a str> {
    let own_place = order.iter().position(|&name| name == module).unwrap();
    let barred = BARRED.iter().filter(|(name, _)| *name == module);
    let barred: Vec<_> = barred.flat_map(|(_, barred)| barred.iter()).collect();
    let is_allowed = |name: &&str| order[..=own_place].contains(name) && !barred.contains(&name);
    let imports = imports(code, depth).into_iter();
    imports.filter(|name| !is_allowed(name)).collect()
}

#[test]
fn a_module_imports_only_those_above_it() {
    let page = include_str!("../docs/architecture.md");
    let table = page
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = table.filter_map(|line| line.split('`').nth(1)).collect();

    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
    for file in walkdir::WalkDir::new(&source).into_iter().flatten() {
        let path = file.path().strip_prefix(&source).unwrap().to_str().unwrap();
        let Some(name) = path.strip_suffix(".rs") else {
            continue;
        };
        let modules: Vec<_> = name.split('/').filter(|&part| part != "mod").collect();
        if ["lib", "main"].contains(&modules[0]) {
            continue;
        }
        assert!(order.contains(&modules[0]), "the page lacks {}", modules[0]);
        seen.insert(modules[0].to_owned());
        let code = fs::read_to_string(file.path()).unwrap();
        let faults = faults(&order, modules[0], &code, modules.len());
        found.extend(faults.iter().map(|fault| format!("{path} imports {fault}")));
    }
    assert_eq!(seen.len(), order.len(), "the page has a module too many");
    assert!(found.is_empty(), "{found:#?}");
}

/// The tests are built with every module public, so the compiler cannot see to either of these.
#[test]
fn without_the_internals_every_module_is_there_and_the_short_examples_need_none() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let examples = [
        include_str!("../examples/compare.rs"),
        include_str!("../examples/watch_station.rs"),
    ];
    let examples = examples.concat().replace("tunewatch::", "crate::");
    let used = imports(&examples, 1);
    assert!(used.contains("Library"));
    for entry in fs::read_dir(source).unwrap().flatten() {
        let path = entry.path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        let is_private = include_str!("../src/lib.rs").contains(&format!("\nmod {module};"));
        assert!(
            is_private || ["lib", "main"].contains(&module),
            "lib.rs lacks `mod {module};`"
        );
        assert!(!used.contains(module), "an example uses {module}");
    }
}

#[test]
fn the_check_sees_every_way_to_import_and_nothing_else() {
    let order = ["model", "library", "engine", "tui", "cli"];
    let cases: [(&str, &str, &[&str]); 11] = [
        ("library", "use crate::engine::Store;", &["engine"]),
        ("library", "use crate::{model, engine};", &["engine"]),
        (
            "library",
            "use crate::{\n model::{a, tui},\n cli::{b},\n};",
            &["cli"],
        ),
        ("library", "fn f() { crate :: cli::main() }", &["cli"]),
        ("library", "use crate::*;", &["*"]),
        ("library", "use super::{super_song, cli};", &[]),
        ("library", "use super::super::{engine};", &["engine"]),
        (
            "library",
            "mod t { use super::super::cli; } use super::super::tui;",
            &["tui"],
        ),
        (
            "library",
            "// crate::cli\nf(\"\\\" crate::cli\", r#\"\" crate::cli\"#);",
            &[],
        ),
        (
            "library",
            "fn f<'a>() { g('\"', '\\''); crate::cli::h(\"\") }",
            &["cli"],
        ),
        (
            "tui",
            "use crate::{engine, library::Library, model};",
            &["engine", "library"],
        ),
    ];
    for (module, code, expected) in cases {
        assert_eq!(faults(&order, module, code, 2), expected, "{code}");
    }
}
