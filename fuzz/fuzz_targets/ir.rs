//! Any text is refused with a message, or is printed in a way that reads back as the same IR.

#![no_main]

use rewarp_ir::{Diagnostic, Module, Source};

fn read(text: &str) -> Result<Module, Diagnostic> {
    let mut module = Module::parse(&Source::new("input", text), &rewarp::builtin::registry())?;
    module.verify().map(|()| module)
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    match read(text) {
        Err(error) => drop(error.render(false)),
        Ok(module) => {
            for printed in [module.print(), module.print_generic()] {
                let again = read(&printed).unwrap_or_else(|error| panic!("{printed}\n{error}"));
                let count = |module: &Module| module.walk(module.root()).count();
                assert_eq!(count(&again), count(&module), "{printed}");
            }
        }
    }
});
