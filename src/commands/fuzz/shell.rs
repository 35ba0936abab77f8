//! Runs the user's command line on one program.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rewarp_verify::check::{Reply, Rewriter, line_with_cause};

/// More than any program that is worth comparing.
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const RUST_PANIC: i32 = 101;
/// The shell's statuses for a command that it cannot run or find. Above them are those for signals.
const CANNOT_RUN: [i32; 2] = [126, 127];

pub(super) struct Shell<'a> {
    pub command: &'a str,
    pub validator: Option<&'a str>,
    pub timeout: Duration,
    /// Why a command could not be started. It ends the fuzzing.
    pub start_error: &'a OnceLock<String>,
}

impl Shell<'_> {
    fn run(&self, command: &str, input: &str) -> Reply {
        let message = match self.try_run(command, input) {
            Ok(reply) => return reply,
            Err(cause) => format!("cannot run `{command}`: {cause}"),
        };
        Reply::Failed(self.start_error.get_or_init(|| message).clone())
    }

    /// Its streams are files, so that no full pipe and no process that it leaves behind can block us.
    fn try_run(&self, command: &str, input: &str) -> io::Result<Reply> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        // The limits stop what a pipeline leaves running after a timeout, and keep cores off the disk.
        let seconds =
            (self.timeout.as_secs() + 1) * std::thread::available_parallelism()?.get() as u64;
        let script = format!("ulimit -c 0; ulimit -t {seconds}; ulimit -f 2097152\n{command}");
        let mut child = Command::new("sh")
            .args(["-c", &script])
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .spawn()?;
        let start = Instant::now();
        loop {
            if let Some(status) = child.try_wait()? {
                return reply(status, stdout, stderr);
            }
            if start.elapsed() > self.timeout {
                return child.kill().and_then(|()| child.wait()).map(|_| Reply::TimedOut);
            }
            std::thread::sleep(Duration::from_micros(200) + start.elapsed() / 20);
        }
    }
}

impl Rewriter for Shell<'_> {
    fn rewrite(&self, _pass: &str, text: &str) -> Reply {
        self.run(self.command, text)
    }

    fn accepts(&self, text: &str) -> Option<bool> {
        Some(matches!(self.run(self.validator?, text), Reply::Output(_)))
    }
}

fn reply(status: ExitStatus, stdout: File, stderr: File) -> io::Result<Reply> {
    if status.success() {
        return read(stdout).map(Reply::Output);
    }
    let message = telling_line(&read(stderr)?).unwrap_or(status.to_string());
    match status.code() {
        Some(code) if CANNOT_RUN.contains(&code) => Err(io::Error::other(message)),
        None | Some(RUST_PANIC | 129..=192) => Ok(Reply::Crashed(message)),
        Some(_) => Ok(Reply::Failed(message)),
    }
}

/// The line of a program's errors that says most.
pub(super) fn telling_line(errors: &str) -> Option<String> {
    line_with_cause(errors).or(errors.lines().next()).map(|line| line.trim().to_owned())
}

fn read(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
