//! `rewarp lsp`. In the texts, `¦` marks the cursor.

mod client;

use serde_json::{Value, json};

use crate::support::Sandbox;
use client::Client;

/// Put at the start of the cursor's line, it takes other counts of bytes, characters and UTF-16 units.
const WIDE: &str = "let _grüße = \"😀漢\"; ";

struct Editor {
    client: Client,
    folder: Sandbox,
}

impl Editor {
    fn with(files: &[(&str, &str)]) -> Editor {
        Editor { client: Client::start(env!("CARGO_BIN_EXE_rewarp")), folder: Sandbox::with(files) }
    }

    fn uri(&self, name: &str) -> String {
        format!("file://{}", self.folder.path(name).display())
            .replace('é', "%C3%A9")
            .replace(' ', "%20")
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        self.client.open(&self.uri(name), text)
    }

    fn ask(&mut self, method: &str, marked: &str) -> Value {
        self.open("a.rw", &marked.replace('¦', ""));
        let params = json!({"textDocument": {"uri": self.uri("a.rw")}, "position": cursor(marked)});
        self.client.request(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn hover(&mut self, marked: &str) -> String {
        self.ask("hover", marked)["contents"]["value"].as_str().expect(marked).to_owned()
    }

    /// The name of the file that a definition is in, and the text from there on.
    fn definition(&mut self, marked: &str) -> (String, String) {
        let found = self.ask("definition", marked);
        let path = found["uri"].as_str().expect(marked).strip_prefix("file://").unwrap();
        let path = path.replace("%C3%A9", "é").replace("%20", " ");
        let text = std::fs::read_to_string(&path).unwrap_or_else(|_| marked.replace('¦', ""));
        let [line, column] = ["line", "character"]
            .map(|key| found["range"]["start"][key].as_u64().unwrap() as usize);
        let units: Vec<u16> = text.lines().nth(line).unwrap().encode_utf16().skip(column).collect();
        (path.rsplit('/').next().unwrap().to_owned(), String::from_utf16(&units).unwrap())
    }

    #[track_caller]
    fn offers(&mut self, marked: &str, wanted: &str, unwanted: &str) -> Value {
        let items = self.ask("completion", marked);
        let find =
            |label: &str| items.as_array()?.iter().find(|item| item["label"] == label).cloned();
        assert_eq!(find(unwanted), None, "{marked}");
        find(wanted).unwrap_or_else(|| panic!("no `{wanted}` for {marked}: {items}"))
    }
}

fn cursor(marked: &str) -> Value {
    let before = marked.split('¦').next().unwrap();
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({"line": before.matches('\n').count(), "character": column})
}

#[test]
fn diagnostics_follow_the_text_and_count_utf16() {
    let mut editor = Editor::with(&[]);
    for newline in ["\n", "\r\n"] {
        let marked = format!("fn f() => 1;{newline}{WIDE}fn g() => ¦lenn([]);");
        let [found] = &editor.open("a.rw", &marked.replace('¦', ""))[..] else { panic!() };
        assert_eq!(found["range"]["start"], cursor(&marked));
        assert_eq!(found["message"], "`lenn` is not defined\ndid you mean `len`?");
    }
    let uri = editor.uri("a.rw");
    assert_eq!(editor.client.change(&uri, "fn g() => len([]);"), [] as [Value; 0]);
    let marked = "\u{feff}fn g() => ¦nothing;";
    assert_eq!(
        editor.client.change(&uri, &marked.replace('¦', ""))[0]["range"]["start"],
        cursor(marked)
    );
}

#[test]
fn a_syntax_error_hides_neither_other_errors_nor_types() {
    let mut editor = Editor::with(&[]);
    let marked = "fn f() { let = ; }\nfn g(¦x: Int) -> Bool => x;\nfn h() { 1 + ; }";
    let found = editor.open("a.rw", &marked.replace('¦', ""));
    let mut lines: Vec<_> =
        found.iter().map(|found| found["range"]["start"]["line"].as_u64().unwrap()).collect();
    lines.dedup();
    assert_eq!(lines, [0, 1, 2]);
    assert_eq!(editor.hover(marked), "```rewarp\nx: Int\n```");
}

#[test]
fn an_unsaved_include_counts_and_its_errors_show_on_the_include() {
    let mut editor = Editor::with(&[("lib.rw", "fn f() => 1;")]);
    assert!(editor.open("a.rw", "\n#include \"lib.rw\"\nfn g() -> Int => f();").is_empty());
    editor.open("lib.rw", "fn f() => 1;");
    let (library, user) = (editor.uri("lib.rw"), editor.uri("a.rw"));
    let change = json!({"textDocument": {"uri": library, "version": 1}, "contentChanges": [{"text": "fn f() => x;"}]});
    editor.client.notify("textDocument/didChange", change);
    let found = editor.client.diagnostics(&user, 0);
    assert_eq!(found[0]["range"]["start"], json!({"line": 1, "character": 9}));
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], library);
}

#[test]
fn hover_gives_types_and_doc_comments() {
    let mut editor = Editor::with(&[]);
    let twice = format!(
        "/// Doubles.\nfn twice(\n  x: Int,\n) -> Int {{ return 2 * x; }}\n{WIDE}let A = tw¦ice(1);"
    );
    assert_eq!(editor.hover(&twice), "```rewarp\nfn twice(x: Int) -> Int\n```\nDoubles.");
    assert!(
        editor.hover(&format!("{WIDE}let A = le¦n([1]);")).contains("len<T>(list: List<T>) -> Int")
    );
    let op = editor.hover(&format!("{WIDE}Pattern => erase op<scf.f¦or>;"));
    assert!(op.contains("Op scf.for(lowerBound") && op.contains("A counted loop"), "{op}");
    assert!(editor.hover("fn f(op: Op<tt.load>) => op.ma¦sk;").contains("mask: Value?"));
    assert_eq!(editor.ask("hover", "// no¦thing"), Value::Null);
}

#[test]
fn definitions_are_found_across_includes_and_in_built_in_files() {
    let mut editor = Editor::with(&[("mes regles é/b.rw", "let Ü = 1; fn far() => 1;")]);
    let mut check = |marked: &str, file: &str, start: &str| {
        let (name, text) = editor.definition(marked);
        assert!(name == file && text.starts_with(start), "{marked}: {name}: {text}");
    };
    check(&format!("{WIDE}fn f(near: Int) => ne¦ar;"), "a.rw", "near: Int");
    check("#include \"mes regles é/b.rw\"\nlet A = f¦ar();", "b.rw", "far()");
    check("#include \"mes reg¦les é/b.rw\"", "b.rw", "let Ü");
    check(
        "#include \"triton/lib/pricing.rw\"\nfn f(op: Op) => pri¦ce(op);",
        "pricing.rw",
        "price(op",
    );
    check("Pattern => erase op<tt.lo¦ad>;", "tt.rw", "tt.load");
}

#[test]
fn ops_are_completed_with_their_dialect() {
    let mut editor = Editor::with(&[]);
    let marked = format!("Pattern {{\n  {WIDE}let x = op<ttg.conv¦\n}}");
    let item = editor.offers(&marked, "ttg.convert_layout", "len");
    let start = cursor(&marked.replace("ttg.conv¦", "¦"));
    assert_eq!(item["textEdit"]["range"], json!({"start": start, "end": cursor(&marked)}));
    assert_ne!(item["documentation"], "");
    editor.offers("Pattern => erase op<¦>;", "arith.addi", "ttg.blocked");
    editor.offers("fn f(op: Op) => op is tt.load | ¦", "Elementwise", "len");
    editor.offers("fn f(op: Op) => match op {\n  tt.¦\n  _ => 0,\n};", "tt.dot", "let");
    editor.offers("fn f(op: Op) => match op { ¦ };", "tt.dot", "let");
    editor.offers("Op my.own;\nPattern => erase op<my.¦", "my.own", "len");
}

#[test]
fn attributes_are_completed() {
    let mut editor = Editor::with(&[]);
    editor.offers("Pattern {\n  let x = op<tt.make_range> {¦\n}", "start", "len");
    editor.offers(
        "Pattern => replace op<a.b> with op<tt.make_range> {start = 0, e¦};",
        "end",
        "len",
    );
    editor.offers("fn f(t: Type) => t.encoding is ttg.¦;", "ttg.blocked", "ttg.convert_layout");
    editor.offers("let A = attr<¦> {};", "ttg.slice", "tt.load");
    editor.offers("let A = attr<ttg.slice> {¦};", "parent", "order");
}

#[test]
fn fields_are_completed_by_type() {
    let mut editor = Editor::with(&[]);
    let marked = format!("fn f(value: Value) {{\n  {WIDE}if value.type.¦\n  return 1;\n}}");
    assert_ne!(editor.offers(&marked, "shape", "uses")["detail"], "");
    editor.offers("fn f(op: Op) => op is tt.load && len([op.m¦", "mask", "shape");
    editor.offers("fn f(value: Value) => with_encoding(value.¦);", "type", "shape");
    editor.offers("fn f(op: Op) => match op {\n  scf.for => [op.¦\n  _ => [],\n};", "step", "mask");
    editor.offers("fn f(pair: (left: Int, right: Int)) => max(pair.¦, 1);", "right", "max");
}

#[test]
fn names_are_completed_by_scope_in_spite_of_errors() {
    let mut editor = Editor::with(&[]);
    let marked = "#include \"triton/lib/pricing.rw\"\nfn broken( {}\nfn g(other: Int) => 1;\nfn f(größe: Int) {\n  ¦\n}";
    assert_eq!(editor.offers(marked, "größe", "other")["detail"], "Int");
    assert_eq!(editor.offers(marked, "price", "Pattern")["detail"], "fn price(op: Op) -> Float");
    editor.offers(marked, "len", "shape");
    editor.offers(marked, "where", "tt.load");
    editor.offers("fn f(x: Va¦", "Value", "len");
    editor.offers("Pattern A => erase op<a.b>;\nPass P { greedy ¦ }", "A", "len");
    editor.offers("Pat¦", "Pattern", "where");
    editor.offers("#include \"triton/lib/¦", "triton/lib/pricing.rw", "len");
    for silent in ["// le¦", "let A = \"le¦\";", "Test \"t\" { before [{ le¦ }] }"] {
        assert_eq!(editor.ask("completion", silent), Value::Null, "{silent}");
    }
}

#[test]
fn formatting_and_the_outline() {
    let mut editor = Editor::with(&[]);
    let marked = "Pattern  Drop=>erase op<a.b>;\nlet A=\"😀\";¦";
    let range = json!({"start": cursor("¦"), "end": cursor(marked)});
    let formatted = "Pattern Drop => erase op<a.b>;\nlet A = \"😀\";\n";
    assert_eq!(editor.ask("formatting", marked), json!([{"range": range, "newText": formatted}]));
    assert_eq!(editor.ask("formatting", formatted), json!([]));
    assert_eq!(editor.ask("formatting", "let A ="), Value::Null);
    assert_eq!(editor.ask("documentSymbol", marked)[1]["name"], "A");
}

#[test]
fn every_cursor_of_an_unfinished_file_gets_an_answer() {
    let text = "Pattern Ü { let x = op<tt.splat>(v: Value) {a = \"😀\"}; where x.type.rank > 1; erase x; }";
    let mut editor = Editor::with(&[]);
    for (cut, _) in text.char_indices().step_by(3) {
        let uri = editor.uri("a.rw");
        editor.client.open(&uri, &text[..cut]);
        for (method, character) in [("completion", cut), ("hover", cut / 2), ("definition", 50)] {
            let params = json!({"textDocument": {"uri": uri}, "position": {"line": 0, "character": character}});
            assert_eq!(
                editor.client.request(&format!("textDocument/{method}"), params)["error"],
                Value::Null
            );
        }
    }
}

#[test]
fn bad_requests_get_errors_and_the_status_tells_how_it_ended() {
    let mut client = Editor::with(&[]).client;
    assert_eq!(client.request("workspace/nothing", json!({}))["error"]["code"], -32601);
    assert_eq!(client.request("textDocument/hover", json!(7))["error"]["code"], -32602);
    client.notify("textDocument/didOpen", json!([]));
    client.request("shutdown", Value::Null);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Editor::with(&[]).client.exit(), Some(1));
    crate::support::rewarp(&["lsp"], "not a header\r\n\r\n").exits(2).says("cannot serve");
}

#[test]
fn a_malformed_message_is_answered_and_the_server_goes_on() {
    let mut editor = Editor::with(&[]);
    for (bytes, code, id) in [
        (&b"Content-Length: 5\r\n\r\n{oops"[..], -32700, Value::Null),
        (b"Content-Length: 2\r\n\r\n\xff\xfe and more than its length", -32700, Value::Null),
        (b"junk\r\n\r\nContent-Length: 2\n\n[]", -32600, Value::Null),
        (b"Content-Length: 21\r\n\r\n{\"id\":9,\"method\":123}", -32600, json!(9)),
    ] {
        let refusal = editor.client.refusal_of(bytes);
        assert_eq!((&refusal["error"]["code"], &refusal["id"]), (&json!(code), &id));
        assert_eq!(editor.open("a.rw", "fn f() => x;").len(), 1);
    }
}

#[test]
fn every_spelling_of_a_file_uri_finds_the_includes() {
    let mut editor = Editor::with(&[("é [x]/lib.rw", "fn f() => 1;")]);
    let (text, folder) = ("#include \"lib.rw\"\nlet A = f();", editor.folder.path(""));
    let escaped = format!("{}%C3%A9%20%5Bx%5D/a.rw", folder.display());
    for start in ["file:", "file://", "file://localhost", "FILE://"] {
        assert_eq!(editor.client.open(&format!("{start}{escaped}"), text), [] as [Value; 0]);
    }
    let uri = format!("file://{}é [x]/b.rw", folder.display());
    let document = json!({"uri": uri, "languageId": "rewarp", "version": 0, "text": text});
    editor.client.notify("textDocument/didOpen", json!({"textDocument": document}));
    let answered = format!("file://{}", escaped.replace("a.rw", "b.rw"));
    assert_eq!(editor.client.diagnostics(&answered, 0), [] as [Value; 0]);
}

#[test]
fn a_burst_of_edits_is_checked_once() {
    let change = |version: i32, text: &str| {
        let document = json!({"uri": "untitled:a.rw", "version": version});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        json!({"jsonrpc": "2.0", "method": "textDocument/didChange", "params": params})
    };
    let start = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {}});
    let edits = (1..9).map(|version| change(version, "let A = ;"));
    let framed = [start].into_iter().chain(edits).chain([change(9, "let A = 1;")]).map(|message| {
        let body = message.to_string();
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    });
    let said = crate::support::rewarp(&["lsp"], &String::from_iter(framed)).stdout;
    assert_eq!(said.matches("publishDiagnostics").count(), 1, "{said}");
    assert!(said.contains(r#""diagnostics":[]"#) && said.contains(r#""version":9"#), "{said}");
}

#[test]
fn documents_outlast_the_restarts_that_free_declarations() {
    let mut client = Client::start(env!("CARGO_BIN_EXE_rewarp"));
    assert_eq!(client.open("untitled:other.rw", "fn kept() => 1;"), [] as [Value; 0]);
    client.open("untitled:my.rw", "");
    for edit in 0..40 {
        let text = format!("Op my.op{edit}(a: i32) -> (b: {});", ["i32", "?"][edit % 2]);
        assert_eq!(client.change("untitled:my.rw", &text).is_empty(), edit % 2 == 0, "{text}");
    }
    let other = json!({"textDocument": {"uri": "untitled:other.rw"}});
    assert_eq!(client.request("textDocument/documentSymbol", other)["result"][0]["name"], "kept");
    #[cfg(target_os = "linux")]
    {
        let command =
            std::fs::read_to_string(format!("/proc/{}/cmdline", client.server.id())).unwrap();
        assert!(command.contains("--resume"), "{command}");
    }
}
