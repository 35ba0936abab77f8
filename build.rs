//! Lists the built-in files for `src/library/builtin.rs`, with the packs and dialects in a form that no run has to check again.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rewarp_dsl::{Environment, Includes, RuleFile, declare};
use rewarp_ir::{Registry, Source};

struct RulesFolder;

impl Includes for RulesFolder {
    fn find(&self, path: &str, _from: &RuleFile) -> Result<RuleFile, String> {
        read(path).map_err(|cause| cause.to_string())
    }

    fn dialect_files(&self) -> Vec<RuleFile> {
        let mut files = list("dialects").expect("the dialects have been listed before");
        files.sort();
        files.iter().filter_map(|file| read(&format!("dialects/{file}")).ok()).collect()
    }

    fn dialects_of(&self, _path: &str) -> Option<Vec<String>> {
        None
    }
}

fn read(path: &str) -> io::Result<RuleFile> {
    let name = format!("rules/{path}");
    let source = Source::new(&name, fs::read_to_string(&name)?);
    Ok(RuleFile { source, identity: name, built_in: true })
}

/// The names of the entries of a folder under `rules`.
fn list(folder: &str) -> io::Result<Vec<String>> {
    let entries = fs::read_dir(Path::new("rules").join(folder))?;
    entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

/// The path of each rule file in a folder under `rules`, at any depth.
fn rule_files(folder: &str) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for name in list(folder)?.into_iter().filter(|name| !name.starts_with('.')) {
        let path = format!("{folder}{name}");
        if Path::new("rules").join(&path).is_dir() {
            found.extend(rule_files(&format!("{path}/"))?);
        } else if name.ends_with(".rw") {
            found.push(path);
        }
    }
    Ok(found)
}

fn dialect(name: &str) -> io::Result<&'static Source> {
    Ok(Box::leak(Box::new(read(&format!("dialects/{name}.rw"))?.source)))
}

fn registry() -> io::Result<Registry> {
    let files = list("dialects")?;
    let names = files.iter().filter_map(|file| file.strip_suffix(".rw")).map(str::to_owned);
    Ok(Registry::new(names.collect(), |name| {
        dialect(name).map(declare::declare_lazily).unwrap_or_default()
    }))
}

/// What loads faster than the text of a dialect or a pack.
fn precompile(path: &str, environment: &Environment) -> Result<Vec<u8>, Box<dyn Error>> {
    let (folder, file) = path.split_once('/').unwrap_or_default();
    if folder == "dialects" {
        return Ok(declare::save(dialect(file.trim_end_matches(".rw"))?, &environment.registry)?);
    }
    let is_pack = !["compat", "lib", "tiling"].contains(&folder)
        && !file.contains('/')
        && !file.ends_with(".test.rw");
    // The verifier runs this library.
    if is_pack || path == "lib/ops.rw" {
        let (program, diagnostics) = rewarp_dsl::compile(read(path)?, environment);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            println!("cargo::warning=rules/{path} has an error: {}", error.message);
        } else if !program.registry.is_extended() {
            return Ok(program.save(environment.builtins)?);
        }
    }
    Ok(Vec::new())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let output = PathBuf::from(env::var("OUT_DIR")?);
    let environment = Environment {
        builtins: rewarp_rewrite::declarations(),
        registry: registry()?,
        includes: &RulesFolder,
        extensions: &[],
        thorough: false,
    };
    let (mut paths, mut rows) = (rule_files("")?, String::new());
    paths.sort();
    for (number, path) in paths.iter().enumerate() {
        let (text, saved) =
            (std::path::absolute(format!("rules/{path}"))?, format!("{number}.saved"));
        fs::write(output.join(&saved), precompile(path, &environment)?)?;
        rows += &format!(
            "Embedded {{ path: {path:?}, text: include_str!({text:?}), saved: include_bytes!({saved:?}) }},\n"
        );
    }
    Ok(fs::write(output.join("embedded.rs"), format!("&[{rows}]"))?)
}
