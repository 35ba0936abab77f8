//! The built-in packs as `build.rs` checked them.

use rewarp_dsl::{Program, RuleFile};
use rewarp_ir::Registry;

use super::builtin;

/// What checking `file` would give, if that is known.
pub(crate) fn program(file: &RuleFile, registry: &Registry) -> Option<Program> {
    // Other files, or users' declarations, could give it another meaning.
    if !file.built_in || registry.is_extended() {
        return None;
    }
    let saved = builtin::saved(
        file.source.name().strip_prefix("rules/").filter(|path| !path.starts_with("dialects/"))?,
    )?;
    Program::restore(saved, registry, |name| builtin::file(name.strip_prefix("rules/")?))
}

#[cfg(test)]
mod tests {
    use rewarp_dsl::declare;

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
            let builtins = rewarp_rewrite::declarations();
            assert!(saved.save(builtins) == checked.save(builtins), "{pack}");
        }
    }

    #[test]
    fn each_dialect_is_saved_as_its_text_declares() {
        let registry = builtin::registry();
        for path in builtin::paths_under("dialects") {
            let source = Box::leak(Box::new(builtin::file(&path).unwrap()));
            let shown = |parts: Vec<rewarp_ir::Deferred>| {
                Vec::from_iter(
                    parts
                        .iter()
                        .map(|part| format!("{:?}", (&part.names, (part.declare)(&registry)))),
                )
            };
            let saved = declare::restore(builtin::saved(&path).unwrap(), source);
            assert_eq!(shown(saved), shown(declare::declare_lazily(source)), "{path}");
        }
    }
}
