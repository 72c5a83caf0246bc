//! The source keeps the layout that `docs/architecture.md` describes.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may import only those after it.
const ORDER: [&str; 16] = [
    "cli", "savings", "host", "caveman", "exec", "run", "person", "rewrite", "catalog", "store",
    "agent", "engine", "language", "text", "screen", "sys",
];

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        let is_source = path.extension().is_some_and(|extension| extension == "rs");
        return if is_source { vec![path.into()] } else { Vec::new() };
    }
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    entries
        .filter(|path| path.file_stem().unwrap() != "tests")
        .flat_map(|p| rust_files(&p))
        .collect()
}

/// Each place in a module's code, less its tests and comments, that matches.
fn uses(module: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let mut found = Vec::new();
    for path in rust_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
        let text = fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (line, number) in code.lines().zip(1..) {
            if !line.trim_start().starts_with("//") && pattern.is_match(line) {
                found.push(format!("{}:{number}: {line}", path.display()));
            }
        }
    }
    found
}

#[track_caller]
fn assert_none(found: Vec<String>) {
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn every_module_has_its_place() {
    let source = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    for entry in source.map(Result::unwrap).filter(|entry| entry.path().is_dir()) {
        assert!(ORDER.contains(&entry.file_name().to_str().unwrap()), "{entry:?}");
    }
}

#[test]
fn imports_run_one_way() {
    for (position, module) in ORDER.iter().enumerate().skip(1) {
        // `crate::{..}` would hide a module from this test.
        let above = format!(r"crate::(\{{|({})\b)", ORDER[..position].join("|"));
        assert_none(uses(module, &above));
    }
}

#[test]
fn the_runtime_the_pty_the_parser_and_unsafe_code_each_stay_in_one_module() {
    for (pattern, owner) in [
        (r"\btokio::", "exec"),
        (r"\bportable_pty\b", "exec"),
        (r"\bunsafe(_code| \{| fn| impl| extern|\()", "exec"),
        (r"\bvte::", "screen"),
    ] {
        assert!(!uses(owner, pattern).is_empty(), "{pattern} finds nothing");
        for module in ORDER.iter().filter(|module| **module != owner) {
            assert_none(uses(module, pattern));
        }
    }
}

#[test]
fn unix_calls_stay_behind_exec_and_sys() {
    let pattern = r"\bos::(unix|fd|linux|macos)\b|\bstd::(\{.*)?\bos\b|\b(libc|rustix)::";
    assert!(!uses("sys", pattern).is_empty());
    for module in ORDER.iter().filter(|module| !["exec", "sys"].contains(module)) {
        assert_none(uses(module, pattern));
    }
}

#[test]
fn pure_modules_do_no_io_read_no_clock_and_start_no_thread() {
    for module in ["rewrite", "engine", "language", "text", "screen"] {
        assert_none(uses(module, r"\b(fs|env|process)::|\b(Instant|SystemTime)\b|\be?println!"));
        // The shell parser recurses without a limit, and gets a larger stack by a thread that it waits for.
        let threads =
            uses(module, r"\bthread::|\bstd::sync::(\{.*)?(Arc|Mutex|RwLock|mpsc|atomic)");
        assert_none(threads.into_iter().filter(|place| !place.contains("src/rewrite/")).collect());
    }
}
