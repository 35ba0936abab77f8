//! How long the language server takes to answer a keystroke in the largest packs, over real pipes.
//!
//! `REWARP` names a program to measure in place of this build's.

#[path = "../tests/suite/lsp/client.rs"]
#[allow(dead_code)]
mod client;

use std::time::Instant;

use serde_json::json;

const KEYSTROKES: usize = 100;
const URI: &str = "untitled:pack.rw";

fn main() {
    let program = std::env::var("REWARP").unwrap_or(env!("CARGO_BIN_EXE_rewarp").to_owned());
    let mut packs = rewarp::builtin::paths();
    packs.retain(|path| !path.starts_with("dialects/"));
    let mut sources = Vec::from_iter(packs.iter().filter_map(|path| rewarp::builtin::file(path)));
    sources.sort_by_key(|source| std::cmp::Reverse(source.text().len()));
    println!("{:<32} lines   first  diagnostics  completion  (ms: median, 95th percentile)", "");
    for source in &sources[..3] {
        let mut client = client::Client::start(&program);
        let (text, lines) = (source.text(), source.text().lines().count());
        let first = milliseconds(|| assert!(client.open(URI, text).is_empty()));
        let typed =
            |count: usize| format!("{text}fn typed(value: Value) => value.{}", "x".repeat(count));
        let diagnostics =
            spread(|count| assert!(!client.change(URI, &(typed(count + 1) + ";")).is_empty()));
        client.change(URI, &typed(0));
        let cursor =
            json!({"textDocument": {"uri": URI}, "position": {"line": lines, "character": 99}});
        let completion = spread(|_| {
            assert!(
                client.request("textDocument/completion", cursor.clone())["result"][0].is_object()
            )
        });
        println!("{:<32} {lines:5} {first:7.1}  {diagnostics}  {completion}", source.name());
    }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

fn spread(mut work: impl FnMut(usize)) -> String {
    let mut times = Vec::from_iter((0..KEYSTROKES).map(|count| milliseconds(|| work(count))));
    times.sort_by(f64::total_cmp);
    format!("{:5.1} {:5.1}", times[KEYSTROKES / 2], times[KEYSTROKES * 95 / 100])
}
