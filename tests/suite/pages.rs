//! Runs the examples on the manual's pages, each page in a folder of its own.
//!
//! - A block opened with `rw`, `pdll` or `mlir` is saved under the file name that follows, if any.
//!   Rules have to pass `check` without a warning, and `test`; IR has to parse. `continued` after
//!   the name adds to the file, and `wrong` only saves it.
//! - In a `console` block, each `$ rewarp ...` line is run, and has to print the lines below it on
//!   standard output and then standard error. A line `...` stands for any lines.
//!
//! With `BLESS=1`, output that differs is written into the page.

use std::fs;
use std::path::Path;

use crate::support::{ROOT, Sandbox};

#[test]
fn layout_rules() {
    check("docs/layout-rules.md");
}

#[test]
fn iree_packs() {
    check("docs/packs/iree.md");
}

#[test]
fn adding_ops() {
    check("docs/adding-ops.md");
}

#[test]
fn ranges() {
    check("docs/ranges.md");
}

#[test]
fn tutorial() {
    check("docs/tutorial.md");
}

#[test]
fn choices() {
    check("docs/choices.md");
}

#[test]
fn explain() {
    check("docs/explain.md");
}

#[test]
fn language() {
    check("docs/language.md");
}

#[test]
fn refuting_a_rule() {
    check("docs/refuting-a-rule.md");
}

pub fn check(page: &str) {
    let path = Path::new(ROOT).join(page);
    let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let folder = Sandbox::with(&[]);
    let (mut faults, mut examples) = (Vec::new(), 0);
    let mut parts: Vec<String> = text.split("\n```").map(str::to_owned).collect();
    for block in parts.iter_mut().skip(1).step_by(2) {
        let (head, body) = block.split_once('\n').unwrap_or((block, ""));
        match head.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["console"] => *block = format!("console{}", session(&folder, body, &mut faults)),
            [kind @ ("rw" | "pdll" | "mlir"), words @ ..] => {
                faults.extend(file(&folder, kind, words, body))
            }
            _ => continue,
        }
        examples += 1;
    }
    let blessed = parts.join("\n```");
    if std::env::var_os("BLESS").is_some() && blessed != text {
        fs::write(path, blessed).unwrap();
    }
    assert!(examples > 0, "{page} has no example");
    assert!(faults.is_empty(), "{page}:\n{}", faults.join("\n\n"));
}

/// What the command prints, and its exit status.
fn rewarp(folder: &Sandbox, arguments: &[&str]) -> (String, i32) {
    let ran = folder.run(arguments);
    (ran.stdout + &ran.stderr, ran.status)
}

fn file(folder: &Sandbox, kind: &str, words: &[&str], body: &str) -> Option<String> {
    let name = words.first().map_or(format!("example.{kind}"), |name| name.to_string());
    let earlier =
        if words.contains(&"continued") { folder.read(&name) + "\n" } else { String::new() };
    folder.write(&name, &(earlier + body + "\n"));
    if words.contains(&"wrong") {
        return None;
    }
    let commands: &[&str] = match kind {
        "mlir" => &["opt"],
        _ if body.contains("Test \"") => &["check", "test"],
        _ => &["check"],
    };
    commands.iter().find_map(|&command| {
        let (text, status) = rewarp(folder, &[command, &name]);
        (status != 0 || (command == "check" && !text.is_empty()))
            .then(|| format!("rewarp {command} {name}\n{text}"))
    })
}

/// The block as it should be.
fn session(folder: &Sandbox, body: &str, faults: &mut Vec<String>) -> String {
    let mut right = String::new();
    for exchange in format!("\n{body}").split("\n$ ").skip(1) {
        let (command, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let arguments = command
            .strip_prefix("rewarp ")
            .unwrap_or_else(|| panic!("`{command}` belongs in an `sh` block"));
        // Every other piece is between single quotes.
        let pieces = arguments.split('\'').enumerate();
        let arguments: Vec<&str> =
            pieces
                .flat_map(|(index, piece)| {
                    if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() }
                })
                .collect();
        let (actual, _) = rewarp(folder, &arguments);
        let [wanted, got] = [expected, &actual]
            .map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
        let is_right = fits(&wanted, &got);
        if !is_right {
            faults.push(format!("$ {command}\nshould print\n{expected}\nand prints\n{actual}"));
        }
        let shown = if is_right { expected } else { actual.trim_end() };
        right += &format!("\n$ {command}{}{shown}", if shown.is_empty() { "" } else { "\n" });
    }
    right
}

fn fits(wanted: &[&str], got: &[&str]) -> bool {
    match wanted.split_first() {
        None => got.is_empty(),
        Some((gap, rest)) if gap.trim() == "..." => {
            (0..=got.len()).any(|skipped| fits(rest, &got[skipped..]))
        }
        Some((line, rest)) => got.first() == Some(line) && fits(rest, &got[1..]),
    }
}
