//! How long the language server takes to answer a keystroke in the largest packs, over real pipes.
//!
//! `REWARP` names a program to measure in place of this build's.

#[path = "../tests/suite/lsp/client.rs"]
#[allow(dead_code)]
mod client;

use std::time::Instant;

use serde_json::json;

use client::Client;

const KEYSTROKES: usize = 50;
const EDITS: usize = 1000;
const URI: &str = "untitled:pack.rw";

fn main() {
    let program = std::env::var("REWARP").unwrap_or(env!("CARGO_BIN_EXE_rewarp").to_owned());
    println!("Milliseconds: the median on the clock, and the server's mean CPU time.");
    println!("{:<28} lines   diagnostics    completion", "");
    let is_pack = |path: &&String| {
        path.matches('/').count() == 1
            && !path.starts_with("dialects/")
            && !path.starts_with("lib/")
    };
    for path in rewarp::builtin::paths().iter().filter(is_pack) {
        let source = rewarp::builtin::file(path).expect("it was listed");
        let (text, lines) = (source.text(), source.text().lines().count());
        let mut client = Client::start(&program);
        client.open(URI, text);
        let typed = |word: &str| format!("{text}fn typed(value: Value) => value.{word}");
        let diagnostics = measure(&mut client, |client, count| {
            assert!(!client.change(URI, &typed(&format!("x{count};"))).is_empty());
        });
        client.change(URI, &typed(""));
        let position = json!({"line": lines, "character": 99});
        let cursor = json!({"textDocument": {"uri": URI}, "position": position});
        let completion = measure(&mut client, |client, _| {
            let answer = client.request("textDocument/completion", cursor.clone());
            assert!(answer["result"][0].is_object());
        });
        println!("{path:<28} {lines:5} {diagnostics} {completion}");
    }
    let dialect = rewarp::builtin::file("dialects/scf.rw").expect("it is built in");
    let mut client = Client::start(&program);
    client.open(URI, dialect.text());
    let edit = |count| {
        client.change(URI, &format!("{}Op my.op{count}();", dialect.text()));
        megabytes(&client)
    };
    let sizes = Vec::from_iter((0..EDITS).map(edit));
    let [first, last] =
        [&sizes[..100], &sizes[EDITS - 100..]].map(|part| part.iter().copied().fold(0.0, f64::max));
    println!(
        "Over {EDITS} edits of a dialect, the most memory: {first:.0} MB in the first hundred, {last:.0} MB in the last."
    );
}

fn measure(client: &mut Client, mut keystroke: impl FnMut(&mut Client, usize)) -> String {
    let cpu_before = cpu_milliseconds(client);
    let timed = |count| {
        let start = Instant::now();
        keystroke(client, count);
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..KEYSTROKES).map(timed));
    times.sort();
    let cpu = (cpu_milliseconds(client) - cpu_before) / KEYSTROKES as f64;
    format!("{:6.1} {cpu:6.1}", times[KEYSTROKES / 2].as_secs_f64() * 1e3)
}

/// That of the thread that answers, which a busy machine does not inflate. NaN except on Linux.
fn cpu_milliseconds(client: &Client) -> f64 {
    let statistics = std::fs::read_to_string(format!("/proc/{}/schedstat", client.server.id()));
    let nanoseconds = statistics.ok().and_then(|text| text.split(' ').next()?.parse().ok());
    nanoseconds.unwrap_or(f64::NAN) / 1e6
}

/// Resident memory. NaN except on Linux.
fn megabytes(client: &Client) -> f64 {
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", client.server.id())).unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok());
    kilobytes.unwrap_or(f64::NAN) / 1024.0
}
