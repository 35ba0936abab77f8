//! Output destroys nothing, and a stream that fails is no panic.

#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use crate::support::Sandbox;

const IR: &str =
    "func.func @f(%x: i8) -> i8 {\n  %y = arith.addi %x, %x : i8\n  return %y : i8\n}\n";
const RULE: &str = "Pattern Wrong => replace op<arith.addi>(x: Value, _) with x;\n";
const LAYOUT: &str = "tensor<32xf32, #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], \
                      warpsPerCTA = [1], order = [0]}>>";

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.mlir", IR), ("my.rw", RULE), ("out.mlir", "precious\n")])
}

fn command(sandbox: &Sandbox, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rewarp"));
    command.args(arguments).current_dir(sandbox.path("")).env_remove("REWARP_RULES");
    command
}

fn hidden_files(sandbox: &Sandbox) -> usize {
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with('.')).count()
}

/// Starts a command that stops when it reads the pipe `name`, and returns once it has.
fn paused_at(sandbox: &Sandbox, name: &str, arguments: &[&str]) -> (Child, File) {
    assert!(Command::new("mkfifo").arg(sandbox.path(name)).status().unwrap().success());
    let child = command(sandbox, arguments).stderr(Stdio::piped()).spawn().unwrap();
    (child, File::options().write(true).open(sandbox.path(name)).unwrap())
}

#[test]
fn no_output_replaces_an_input_or_another_kind_of_file() {
    let files = [
        ("in.mlir", IR),
        ("in.txt", IR),
        ("my.rw", RULE),
        ("rule.inc", RULE),
        ("outer.rw", "#include \"rule.inc\"\n"),
        ("sub/in.mlir", IR),
        ("sub/sub/in.mlir", IR),
    ];
    let sandbox = Sandbox::with(&files);
    symlink("rule.inc", sandbox.path("link")).unwrap();
    for arguments in [
        &["opt", "in.mlir", "-r", "my.rw", "-o", "my.rw"][..],
        &["opt", "in.mlir", "-o", "my.rw"],
        &["opt", "in.mlir", "-r", "outer.rw", "-o", "./link"],
        &["opt", "sub", "-r", "my.rw", "--out-dir", "."],
        &["verify", "-r", "my.rw", "--save", "in.mlir"],
        &["fuzz", "-r", "my.rw", "--save", "in.txt"],
        &["explain", "in.txt", "-r", "my.rw", "--html", "in.txt"],
        &["layout", LAYOUT, "--svg", "in.mlir"],
    ] {
        sandbox.run(arguments).exits(2);
        for (name, text) in files {
            assert_eq!(sandbox.read(name), text, "{arguments:?}");
        }
    }
}

#[test]
fn a_result_may_replace_its_own_input() {
    let sandbox = sandbox();
    sandbox.run(&["opt", "in.mlir", "-r", "my.rw", "-o", "./in.mlir"]).exits(0);
    assert!(sandbox.read("in.mlir").contains("return %x"));
}

#[test]
fn an_edit_made_meanwhile_is_kept() {
    let tested =
        format!("#include \"pipe\"\nTest \"t\" {{\n  before [{{{IR}}}]\n  after [{{\n}}]\n}}\n");
    let sandbox = Sandbox::with(&[("t.rw", &tested)]);
    let (child, mut pipe) = paused_at(&sandbox, "pipe", &["test", "--bless", "t.rw"]);
    let edited = tested + "// saved meanwhile\n";
    sandbox.write("t.rw", &edited);
    pipe.write_all(RULE.as_bytes()).unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("has changed since it was read"));
    assert_eq!((output.status.code(), sandbox.read("t.rw")), (Some(2), edited));
    assert_eq!(hidden_files(&sandbox), 0);
}

#[test]
fn permissions_owners_and_links_are_respected() {
    let sandbox = sandbox();
    let out = sandbox.path("out.mlir");
    fs::set_permissions(&out, Permissions::from_mode(0o444)).unwrap();
    sandbox.run(&["opt", "in.mlir", "-o", "out.mlir"]).exits(2).says("read-only");
    assert_eq!(sandbox.read("out.mlir"), "precious\n");

    fs::set_permissions(&out, Permissions::from_mode(0o640)).unwrap();
    // Only root can do this; for anyone else the owner to keep is their own.
    _ = chown(&out, Some(1234), Some(4321));
    let owner = || out.metadata().map(|file| (file.uid(), file.gid(), file.mode())).unwrap();
    let before = owner();
    for (link, target) in [("link", "out.mlir"), ("dangling", "new.mlir")] {
        symlink(target, sandbox.path(link)).unwrap();
        sandbox.run(&["opt", "in.mlir", "-o", link]).exits(0);
        assert!(sandbox.path(link).is_symlink() && sandbox.read(target) == IR);
    }
    assert_eq!(owner(), before);
}

#[test]
fn output_goes_through_a_stream_that_the_shell_opened() {
    let sandbox = sandbox();
    let log = || File::options().append(true).open(sandbox.path("out.mlir")).unwrap();
    let opt = |output| command(&sandbox, &["opt", "in.mlir", "-o", output]);
    assert!(opt("/dev/stdout").stdout(log()).status().unwrap().success());
    assert!(opt("/dev/stderr").stderr(log()).status().unwrap().success());
    assert!(opt("/dev/fd/0").stdin(log()).status().unwrap().success());
    assert_eq!(sandbox.read("out.mlir"), format!("precious\n{IR}{IR}{IR}"));
    sandbox.run(&["opt", "in.mlir", "-o", "/dev/full"]).exits(2).says("cannot write /dev/full");
}

#[test]
fn a_closed_or_full_stream_is_no_panic() {
    let sandbox = sandbox();
    sandbox.write("bad.rw", "fn f() => x;");
    sandbox.write("debug.rw", &RULE.replace("with x", "with debug(x)"));
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let full = || Stdio::from(File::options().write(true).open("/dev/full").unwrap());
    for (arguments, status) in [
        (&["check", "bad.rw"][..], 1),
        (&["opt", "in.mlir", "-r", "debug.rw"], 0),
        (&["opt", "in.mlir", "-r", "my.rw", "--stats"], 0),
        (&["verify", "in.mlir", "-r", "my.rw", "--save", "saved.rw"], 1),
    ] {
        for stderr in [closed(), full()] {
            let ran = command(&sandbox, arguments).stdout(closed()).stderr(stderr).status();
            assert_eq!(ran.unwrap().code(), Some(status), "{arguments:?}");
        }
    }
    let ran = command(&sandbox, &["opt", "in.mlir"]).stdout(full()).stderr(full()).status();
    assert_eq!(ran.unwrap().code(), Some(2));
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let sandbox = sandbox();
    let line = format!("\"a.b\"() {{a = \"{}\"}} : () -> ()\n", "x".repeat(40));
    sandbox.write("in.mlir", &line.repeat(50_000));
    // The signal may come too late, when the result is whole.
    let mut child = command(&sandbox, &["opt", "in.mlir", "-o", "out.mlir"]).spawn().unwrap();
    while hidden_files(&sandbox) == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    if child.try_wait().unwrap().is_none() {
        Command::new("sh").args(["-c", &format!("kill {}", child.id())]).status().unwrap();
    }
    let status = child.wait().unwrap();
    assert!(status.success() || status.signal() == Some(15), "{status}");
    assert!([sandbox.read("in.mlir"), "precious\n".into()].contains(&sandbox.read("out.mlir")));
    assert_eq!(hidden_files(&sandbox), 0);
}
