//! Finds, reads and parses a rule file's includes.

use std::cell::OnceCell;

use rewarp_ir::{Diagnostic, Registry, Source};
use rewarp_syntax::ast::{self, ItemKind, Name};

use crate::Environment;
use crate::problem::Problems;

const EDITION: i64 = 1;
const MAX_INCLUDE_DEPTH: usize = 100;

/// The text of a rule file.
#[derive(Clone)]
pub struct RuleFile {
    pub source: Source,
    /// Equal for two ways to name one file, which is included once.
    pub identity: String,
    /// Shipped with the engine, and so known to be free of errors.
    pub built_in: bool,
}

/// Where included files come from.
pub trait Includes {
    /// The file that `#include "path"` means in `from`, or why there is none.
    fn find(&self, path: &str, from: &RuleFile) -> Result<RuleFile, String>;

    /// The dialects that an upstream `.td` file defines, if the file is known.
    fn dialects_of(&self, path: &str) -> Option<Vec<String>>;

    /// The path of a library that defines a name, for the message that says it is not defined.
    fn library_of(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// The built-in library that declares an interface.
    fn library_of_interface(&self, _name: &str) -> Option<RuleFile> {
        None
    }

    /// The names of the built-in interfaces, for the message that says a clause is for none.
    fn interface_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// The files of the built-in dialects, whose declarations hold clauses for interfaces.
    fn dialect_files(&self) -> Vec<RuleFile> {
        Vec::new()
    }
}

/// Why a file is part of a program.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It is the first file, or that one includes it.
    Included,
    /// Only for its interfaces, its clauses, and what those use.
    Extension,
    /// A built-in dialect, of which only functions and declarations with clauses have been parsed.
    Dialect,
}

pub(crate) struct Loaded {
    pub origin: RuleFile,
    pub tree: ast::File,
    pub role: Role,
    /// The index of each `#include` item that added a file or named one again, with that file.
    pub includes: Vec<(usize, usize)>,
    /// For plain PDLL, the dialects whose `.td` files it includes.
    pub td_dialects: Vec<String>,
    /// Whether it, or a file that it includes, could not be read whole. Any name may be what was lost.
    pub lacks_names: bool,
    newlines: OnceCell<Vec<usize>>,
}

impl Loaded {
    pub fn new(origin: RuleFile, tree: ast::File, role: Role) -> Loaded {
        let (includes, td_dialects, lacks_names, newlines) = Default::default();
        Loaded { origin, tree, role, includes, td_dialects, lacks_names, newlines }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        let newlines = self.newlines.get_or_init(|| {
            self.origin.source.text().match_indices('\n').map(|(at, _)| at).collect()
        });
        newlines.partition_point(|&newline| newline < offset) + 1
    }

    pub fn is_pdll(&self) -> bool {
        self.origin.source.name().ends_with(".pdll")
    }
}

pub(crate) fn load(
    file: RuleFile,
    environment: &Environment<'_>,
    problems: &mut Problems,
) -> Vec<Loaded> {
    let mut loader = Loader { files: Vec::new(), includes: environment.includes, problems };
    loader.add(file, 0);
    loader.add_extensions(environment);
    loader.files
}

/// The built-in declarations with those of these files added.
pub(crate) fn declarations(files: &[Loaded], built_in: &Registry) -> (Registry, Vec<Diagnostic>) {
    let (mut registry, mut diagnostics) = (built_in.clone(), Vec::new());
    for file in files.iter().rev().filter(|file| file.role == Role::Included) {
        let items = file.tree.items.iter();
        let written: Vec<_> = items
            .filter_map(
                |item| if let ItemKind::Declaration(own) = &item.kind { Some(own) } else { None },
            )
            .collect();
        if !written.is_empty() {
            let (declared, problems) =
                crate::declare::declare(&file.origin.source, written, &registry);
            registry = registry.extended(declared);
            diagnostics.extend(problems);
        }
    }
    (registry, diagnostics)
}

pub(crate) struct Loader<'a> {
    pub files: Vec<Loaded>,
    includes: &'a dyn Includes,
    pub problems: &'a mut Problems,
}

impl Loader<'_> {
    pub fn position(&self, wanted: &RuleFile) -> Option<usize> {
        self.files.iter().position(|file| file.origin.identity == wanted.identity)
    }

    pub fn add(&mut self, origin: RuleFile, depth: usize) -> usize {
        if let Some(known) = self.position(&origin) {
            return known;
        }
        let id = self.files.len();
        let (tree, errors) = rewarp_syntax::parse(id as u32, origin.source.text());
        // Errors silence reports of unknown names, but the one at a cursor is wanted.
        let lacks_names = !errors.is_empty() && !origin.source.text().contains(crate::CURSOR);
        for error in errors {
            self.problems.error(error.span, error.message);
        }
        self.files.push(Loaded {
            lacks_names,
            ..Loaded::new(origin, ast::File::default(), Role::Included)
        });
        for (index, item) in tree.items.iter().enumerate() {
            match &item.kind {
                ItemKind::Include(path) if path.text.ends_with(".td") => self.include_td(id, path),
                ItemKind::Include(path) if depth == MAX_INCLUDE_DEPTH => {
                    self.problems.error(
                        path.span,
                        format!("includes are nested more than {MAX_INCLUDE_DEPTH} deep"),
                    );
                }
                ItemKind::Include(path) => {
                    match self.includes.find(&path.text, &self.files[id].origin) {
                        Ok(found) => {
                            let included = self.add(found, depth + 1);
                            self.files[id].lacks_names |= self.files[included].lacks_names;
                            self.files[id].includes.push((index, included));
                        }
                        Err(cause) => {
                            self.files[id].lacks_names = true;
                            _ = self.problems.error(
                                path.span,
                                format!("cannot include `{}`: {cause}", path.text),
                            )
                        }
                    }
                }
                &ItemKind::Edition(edition) if edition != EDITION => {
                    let message = format!(
                        "this release reads edition {EDITION} of the language, not {edition}"
                    );
                    self.problems.error(item.span, message);
                }
                _ => {}
            }
        }
        self.files[id].tree = tree;
        id
    }

    fn include_td(&mut self, file: usize, path: &Name) {
        match self.includes.dialects_of(&path.text) {
            Some(dialects) => self.files[file].td_dialects.extend(dialects),
            None => {
                let message = format!("`{}` is not the definition of a known dialect", path.text);
                self.problems
                    .error(path.span, message)
                    .note("declare ops with `Op` in a rule file, and include that");
            }
        }
    }
}
