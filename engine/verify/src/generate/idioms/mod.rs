//! Whole programs for ops that are only right in concert, which random growth seldom gets right:
//! barriers and asynchronous copies, and loops over tiles. Each is written as text.

mod forall;
pub(super) mod kernel;
mod pipeline;
mod shared_memory;
mod tiles;

use std::fmt::Write;

use super::palette::Palette;
use super::vocabulary::Vocabulary;

#[derive(Clone, Copy, PartialEq)]
enum Idiom {
    Synchronization,
    SharedMemory,
    Forall,
    Tiles,
}

fn idiom_for(vocabulary: &Vocabulary) -> Option<Idiom> {
    let names =
        || vocabulary.ops.iter().chain(vocabulary.strings.iter().filter(|s| s.contains('.')));
    let mentions =
        |words: &[&str]| names().any(|name| words.iter().any(|word| name.contains(word)));
    if mentions(&["barrier", "async", "ttng.warp_group_dot"]) {
        Some(Idiom::Synchronization)
    } else if mentions(&["ttg.local_", "ttg.memdesc_"]) {
        Some(Idiom::SharedMemory)
    } else if mentions(&["scf.forall", "parallel_insert_slice"]) {
        Some(Idiom::Forall)
    } else {
        mentions(&["tt.load", "tt.store", "tt.reduce", "tt.make_range"]).then_some(Idiom::Tiles)
    }
}

/// How many of a rule's new programs, out of twelve, should be idioms.
pub(super) fn share(vocabulary: &Vocabulary) -> usize {
    match idiom_for(vocabulary) {
        Some(Idiom::Tiles) => 3,
        // A rule that knows so many ops is about something else.
        Some(_) if vocabulary.ops.len() > 24 => 1,
        Some(Idiom::Synchronization) => 7,
        Some(_) => 2,
        None => 0,
    }
}

/// The text of a module of about `size` ops beyond the fewest.
pub(super) fn program(palette: &mut Palette, size: usize) -> Option<String> {
    match idiom_for(palette.vocabulary)? {
        Idiom::Forall => Some(forall::program(palette.tape)),
        Idiom::Tiles => tiles::program(palette),
        idiom => shared_memory::program(palette, size, idiom == Idiom::Synchronization),
    }
}

/// A function's arguments and body so far.
#[derive(Default)]
struct FunctionText {
    arguments: Vec<String>,
    body: String,
    values: usize,
}

impl FunctionText {
    fn line(&mut self, op: impl std::fmt::Display) {
        _ = writeln!(self.body, "{op}");
    }

    /// Adds an op with one result, and returns that.
    fn value(&mut self, op: impl std::fmt::Display) -> String {
        self.values += 1;
        let name = format!("%{}", self.values);
        self.line(format_args!("{name} = {op}"));
        name
    }

    fn argument(&mut self, ty: &str) -> String {
        let name = format!("%arg{}", self.arguments.len());
        self.arguments.push(format!("{name}: {ty}"));
        name
    }
}
