//! The functions and fields that rules can use: each one's signature, documentation and code.
//!
//! A builtin reads the IR only through an argument that is part of it, since a function of types
//! and attributes alone is evaluated once.

/// A table of builtins. Each has a doc comment, a kind, a signature in the rule language, and a
/// closure over the machine and the arguments as Rust values. Its body may fail with `?`.
macro_rules! builtins {
    ($($(#[doc = $doc:literal])+ $kind:ident $signature:literal |$machine:pat_param $(, $name:ident: $ty:ty)*| $body:expr;)*) => {
        pub(super) const TABLE: &[$crate::builtins::Builtin] = &[$($crate::builtins::Builtin {
            declaration: rewarp_dsl::BuiltinDecl {
                kind: rewarp_dsl::BuiltinKind::$kind,
                signature: $signature,
                doc: concat!($($doc),+).trim_ascii(),
            },
            run: |machine, arguments| {
                let &[$($name),*] = arguments else { unreachable!("a test counts the parameters of {}", $signature) };
                $(let $name: $ty = $name.get()?;)*
                let $machine = &mut *machine;
                let made = $crate::Val::from($body);
                machine.charge(&made);
                Ok(made)
            },
            #[cfg(test)]
            arity: <[&str]>::len(&[$(stringify!($name)),*]),
        }),*];
    };
}

mod affine;
mod allocation;
mod attrs;
mod choice;
mod collections;
mod costs;
mod edits;
mod fixed_width;
mod graph;
mod layouts;
mod numbers;
mod types;

use std::sync::LazyLock;

use rewarp_dsl::BuiltinDecl;

use crate::stop::Eval;
use crate::{Machine, Val};

/// Of overloads that fit a call equally well, the first is taken.
const TABLES: &[&[Builtin]] = &[
    numbers::TABLE,
    fixed_width::TABLE,
    collections::TABLE,
    types::TABLE,
    attrs::TABLE,
    graph::TABLE,
    edits::TABLE,
    affine::TABLE,
    layouts::TABLE,
    costs::TABLE,
    choice::TABLE,
    allocation::TABLE,
];

#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    declaration: BuiltinDecl,
    pub run: fn(&mut Machine<'_>, &[&Val]) -> Eval<Val>,
    #[cfg(test)]
    arity: usize,
}

pub(crate) fn all() -> &'static [Builtin] {
    static ALL: LazyLock<Vec<Builtin>> = LazyLock::new(|| TABLES.concat());
    &ALL
}

/// What the checker has to know of the builtins.
pub fn declarations() -> &'static [BuiltinDecl] {
    static DECLARATIONS: LazyLock<Vec<BuiltinDecl>> =
        LazyLock::new(|| all().iter().map(|builtin| builtin.declaration).collect());
    &DECLARATIONS
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_signature_parses_and_has_as_many_parameters_as_its_code() {
        for builtin in super::all() {
            let signature = builtin.declaration.signature;
            let head = rewarp_syntax::parse_signature(0, signature);
            assert_eq!(head.ok().map(|head| head.params.len()), Some(builtin.arity), "{signature}");
        }
    }
}
