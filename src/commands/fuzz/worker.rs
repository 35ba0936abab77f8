//! Talks to a compiler that stays alive between programs, as `python -m rewarp.triton fuzz` does.
//!
//! A request is a line of JSON: a `text`, with a `pass` to run alone or a `seed` for a way through all passes, or with
//! neither to have it verified. Each line of the answer is a pair of an event and a text, up to the event `end`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use rewarp_verify::check::{Reply, Rewriter, Step};
use serde_json::{Value, json};

use super::shell::telling_line;

pub(super) struct Workers<'a> {
    pub command: &'a str,
    pub idle: Mutex<Vec<Worker>>,
    /// Why a worker could not be reached. It ends the fuzzing.
    pub start_error: &'a OnceLock<String>,
}

pub(super) struct Worker {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Worker {
    fn start(command: &str) -> io::Result<Worker> {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -c 0\n{command}")]);
        let mut child = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Worker { child, answers })
    }

    /// The steps, or why there were none.
    fn ask(&mut self, request: &Value) -> io::Result<Result<Vec<Step>, String>> {
        let requests = self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        requests.write_all(format!("{request}\n").as_bytes())?;
        let (mut steps, mut input, mut pass, mut refusal) = (Vec::new(), String::new(), None, None);
        loop {
            let mut line = String::new();
            self.answers.read_line(&mut line)?;
            let (event, text): (String, String) = serde_json::from_str(&line)?;
            let message = || telling_line(&text).unwrap_or_default();
            let reply = match event.as_str() {
                "input" => {
                    input = text;
                    continue;
                }
                "pass" => {
                    pass = Some(text);
                    continue;
                }
                "output" => Reply::Output(text),
                "unchanged" => Reply::Output(input.clone()),
                "failed" => Reply::Failed(message()),
                "crashed" => Reply::Crashed(message()),
                "hung" => Reply::TimedOut,
                _ => return Ok(refusal.filter(|_| steps.is_empty()).map_or(Ok(steps), Err)),
            };
            match (pass.take(), reply) {
                (Some(pass), reply) => {
                    let next = if let Reply::Output(output) = &reply {
                        output.clone()
                    } else {
                        String::new()
                    };
                    steps.push(Step { pass, input: std::mem::replace(&mut input, next), reply });
                }
                (None, Reply::Failed(message) | Reply::Crashed(message)) => refusal = Some(message),
                (None, _) => refusal = Some("an earlier pass hangs".to_owned()),
            }
        }
    }
}

impl Drop for Worker {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

impl Workers<'_> {
    fn ask(&self, request: &Value) -> Result<Vec<Step>, String> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let worker = idle().pop();
        let answer =
            worker.map_or_else(|| Worker::start(self.command), Ok).and_then(|mut worker| {
                let answer = worker.ask(request)?;
                idle().push(worker);
                Ok(answer)
            });
        answer.unwrap_or_else(|cause| {
            Err(self
                .start_error
                .get_or_init(|| format!("`{}` gave no answer: {cause}", self.command))
                .clone())
        })
    }
}

impl Rewriter for Workers<'_> {
    fn rewrite(&self, pass: &str, text: &str) -> Reply {
        match self.ask(&json!({ "text": text, "pass": pass })).map(|mut steps| steps.pop()) {
            Ok(Some(step)) => step.reply,
            refused => Reply::Failed(refused.err().unwrap_or_default()),
        }
    }

    fn accepts(&self, text: &str) -> Option<bool> {
        Some(self.ask(&json!({ "text": text })).is_ok())
    }

    fn steps(&self, text: &str, seed: u64) -> Result<Vec<Step>, String> {
        self.ask(&json!({ "text": text, "seed": seed }))
    }
}
