//! Checks the built-in packs and saves them for `src/library/precompiled.rs`, so that no run has to check them again.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use rewarp_dsl::declare::declare_lazily;
use rewarp_dsl::{Environment, Includes, RuleFile};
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

fn registry() -> io::Result<Registry> {
    let files = list("dialects")?;
    let names = files.iter().filter_map(|file| file.strip_suffix(".rw")).map(str::to_owned);
    Ok(Registry::new(names.collect(), |name| {
        let file = read(&format!("dialects/{name}.rw"));
        file.map(|file| declare_lazily(Box::leak(Box::new(file.source)))).unwrap_or_default()
    }))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let output = PathBuf::from(env::var("OUT_DIR")?).join("packs");
    if output.exists() {
        fs::remove_dir_all(&output)?;
    }
    let environment = Environment {
        builtins: rewarp_rewrite::declarations(),
        registry: registry()?,
        includes: &RulesFolder,
        extensions: &[],
        thorough: false,
    };
    // The verifier runs this library.
    let mut paths = vec!["lib/ops.rw".to_owned()];
    for folder in list("")? {
        if !["compat", "dialects", "lib", "tiling"].contains(&&*folder)
            && Path::new("rules").join(&folder).is_dir()
        {
            let is_pack = |file: &String| file.ends_with(".rw") && !file.ends_with(".test.rw");
            let packs = list(&folder)?.into_iter().filter(is_pack);
            paths.extend(packs.map(|file| format!("{folder}/{file}")));
        }
    }
    for path in paths {
        let (program, diagnostics) = rewarp_dsl::compile(read(&path)?, &environment);
        if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
            println!("cargo::warning=rules/{path} has an error: {}", error.message);
        } else if !program.registry.is_extended() {
            let saved = output.join(path);
            fs::create_dir_all(saved.parent().unwrap_or(&output))?;
            fs::write(saved, program.save()?)?;
        }
    }
    Ok(())
}
