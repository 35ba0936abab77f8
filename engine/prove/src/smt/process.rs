//! A solver that runs as a child process, and speaks SMT-LIB on its standard streams.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Instant;

use super::{Answer, Model, Script};

const END: &str = "end of reply";
const MEGABYTES: u32 = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Product {
    Z3,
    Bitwuzla,
}

impl Product {
    /// Its program on the `PATH`.
    pub fn find(self) -> Option<PathBuf> {
        let name = if self == Product::Z3 { "z3" } else { "bitwuzla" };
        let name = Path::new(name).with_extension(std::env::consts::EXE_EXTENSION);
        let folders = std::env::var_os("PATH")?;
        std::env::split_paths(&folders).map(|folder| folder.join(&name)).find(|path| path.is_file())
    }
}

/// It starts on first use, and again after it had to be stopped.
pub(super) struct Process {
    pub product: Product,
    program: PathBuf,
    running: Option<Running>,
    /// The last thing that went wrong other than running out of time.
    pub complaint: Option<String>,
}

struct Running {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Process {
    pub fn new(product: Product, program: PathBuf) -> Process {
        Process { product, program, running: None, complaint: None }
    }

    fn start(&self) -> std::io::Result<Running> {
        let arguments = match self.product {
            Product::Z3 => ["-in".to_owned(), format!("-memory:{MEGABYTES}")],
            Product::Bitwuzla => ["--memory-limit".to_owned(), MEGABYTES.to_string()],
        };
        let mut command = Command::new(&self.program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Ok(Running { child, input, lines })
    }

    /// The reply to some commands, unless it is late or an error.
    fn ask(&mut self, commands: &str, deadline: Instant) -> Option<String> {
        let mut running = self.running.take().map_or_else(|| self.start(), Ok);
        if let Ok(Running { input, .. }) = &mut running
            && let Err(cause) =
                input.write_all(format!("{commands}\n(echo \"{END}\")\n").as_bytes())
        {
            running = Err(cause);
        }
        let complain =
            |cause: &dyn std::fmt::Display| format!("{}: {cause}", self.program.display());
        let running = running.inspect_err(|cause| self.complaint = Some(complain(cause))).ok()?;
        let mut reply = String::new();
        loop {
            let line =
                running.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            match line.ok()? {
                line if line.trim_matches('"') == END => break,
                line if line.starts_with("(error") => {
                    self.complaint = Some(complain(&line));
                    return None;
                }
                line => reply += &(line + " "),
            }
        }
        self.running = Some(running);
        Some(reply)
    }

    /// Solves a script from scratch.
    pub fn solve(&mut self, script: &Script, deadline: Instant) -> Answer {
        let mut commands = "(reset)(set-option :produce-models true)".to_owned();
        if self.product == Product::Z3 {
            // So that it also stops if this process is killed.
            let limit = deadline.saturating_duration_since(Instant::now()).as_millis() + 1000;
            commands += &format!("(set-option :timeout {limit})");
        }
        commands.extend(script.logic.map(|logic| format!("(set-logic {logic})")));
        self.solve_with(&(commands + &script.text), script, deadline)
    }

    /// Solves the last script again, with more commands.
    pub fn solve_with(&mut self, commands: &str, script: &Script, deadline: Instant) -> Answer {
        match self.ask(&format!("{commands}{}", script.check), deadline).as_deref().map(str::trim) {
            Some("unsat") => Answer::Unsatisfiable,
            Some("sat") => {
                self.model(script, deadline).map_or(Answer::Unknown, Answer::Satisfiable)
            }
            _ => Answer::Unknown,
        }
    }

    fn model(&mut self, script: &Script, deadline: Instant) -> Option<Model> {
        let mut model = Model::default();
        if script.variables.is_empty() {
            return Some(model);
        }
        let names: Vec<_> = script.variables.iter().map(|(_, name)| name.as_str()).collect();
        let reply = self.ask(&format!("(get-value ({}))", names.join(" ")), deadline)?;
        let mut words = reply.split(['(', ')', ' ']).filter(|word| !word.is_empty());
        for (variable, name) in &script.variables {
            words.find(|word| word == name)?;
            let bits = match words.next()? {
                "true" => 1,
                "false" => 0,
                "-" => words.next()?.parse::<u128>().ok()?.wrapping_neg(),
                word if let Some(digits) = word.strip_prefix("#x") => {
                    u128::from_str_radix(digits, 16).ok()?
                }
                word if let Some(digits) = word.strip_prefix("#b") => {
                    u128::from_str_radix(digits, 2).ok()?
                }
                word => word.parse().ok()?,
            };
            model.set(*variable, bits);
        }
        Some(model)
    }
}
