//! The built-in packs as `build.rs` checked them.

use include_dir::{Dir, include_dir};
use rewarp_dsl::{Program, RuleFile};
use rewarp_ir::Registry;

use super::builtin;

static SAVED: Dir<'_> = include_dir!("$OUT_DIR/packs");

/// What checking `file` would give, if that is known.
pub(crate) fn program(file: &RuleFile, registry: &Registry) -> Option<Program> {
    // Other files, or users' declarations, could give it another meaning.
    if !file.built_in || builtin::folder().is_some() || registry.is_extended() {
        return None;
    }
    let saved = SAVED.get_file(file.source.name().strip_prefix("rules/")?)?;
    Program::restore(saved.contents(), registry, |name| builtin::file(name.strip_prefix("rules/")?))
}

#[cfg(test)]
mod tests {
    use crate::library::{builtin, includes, rules};

    #[test]
    fn each_pack_is_saved_as_its_text_checks() {
        let registry = builtin::registry();
        for pack in includes::packs() {
            let file = includes::find(&pack).unwrap();
            let saved = super::program(&file, &registry).expect(&pack);
            let checked = rules::compile(file, &registry, &includes::SearchPath, false).0;
            let shown = |program: &rewarp_dsl::Program| {
                format!("{:?}", (&program.functions, &program.patterns, &program.hints))
            };
            assert!(shown(&saved) == shown(&checked), "{pack}");
            assert!(saved.save() == checked.save(), "{pack}");
        }
    }
}
