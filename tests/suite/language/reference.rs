//! docs/builtins.md is what the engine declares.

use std::fs;

use rewarp_dsl::{BuiltinDecl, BuiltinKind};

use crate::support::ROOT;

const HEAD: &str = "\
# Builtins

The functions and fields that every rule file has. A field is written `x.name`, where `x` has the type
before the dot. Those marked `Rewrite` change the IR, so only a rewrite may call them. `T?` is a `T` or
`none`. [The language](language.md) describes the types.

`BLESS=1 cargo test --test suite builtins_page` writes this page from the engine's declarations.
";

fn entry(builtin: &BuiltinDecl) -> String {
    let signature = builtin.signature;
    let written = match (builtin.kind, signature.split_once("(of: ")) {
        (BuiltinKind::Field, Some((name, rest))) => {
            let (owner, result) = rest.split_once(") -> ").unwrap();
            format!("{owner}.{name}: {result}")
        }
        (BuiltinKind::Rewrite, _) => format!("Rewrite {signature}"),
        _ => signature.to_owned(),
    };
    format!("| `{written}` | {} |\n", builtin.doc.replace('|', "\\|"))
}

#[test]
fn builtins_page_is_current() {
    let folder = fs::read_dir(format!("{ROOT}/engine/rewrite/src/builtins")).unwrap();
    let tables: Vec<String> =
        folder.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect();
    let (mut page, mut topic) = (HEAD.to_owned(), "");
    for builtin in rewarp_rewrite::declarations() {
        let table = tables
            .iter()
            .find(|table| table.contains(&format!("\"{}\"", builtin.signature)))
            .unwrap();
        // A table's file opens with its topic.
        let own = table["//! ".len()..].split([':', '.', '\n']).next().unwrap();
        if std::mem::replace(&mut topic, own) != own {
            page += &format!("\n## {own}\n\n| Builtin | Meaning |\n|---|---|\n");
        }
        page += &entry(builtin);
    }
    let path = format!("{ROOT}/docs/builtins.md");
    if std::env::var_os("BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().replace("\r\n", "\n") == page;
    assert!(is_current, "run `BLESS=1 cargo test --test suite builtins_page`");
}
