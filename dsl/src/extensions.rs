//! Finds the files that a program does not include, but whose interfaces or clauses it needs.

use rewarp_syntax::ast::{self, FunctionKind, ItemKind};

use crate::load::{Loaded, Loader, Role};
use crate::{Environment, RuleFile};

impl Loaded {
    /// The interfaces that it declares, each with the index of its item.
    pub fn interfaces(&self) -> impl Iterator<Item = (usize, &ast::Name)> {
        self.tree.items.iter().enumerate().filter_map(|(index, item)| match &item.kind {
            ItemKind::Function(ast::Function {
                kind: FunctionKind::Interface(_), name, ..
            }) => Some((index, name.as_ref()?)),
            _ => None,
        })
    }

    /// The names of the interfaces that it has clauses for.
    pub fn clause_names(&self) -> impl Iterator<Item = &ast::Name> {
        let bodies = self.tree.items.iter().flat_map(|item| match &item.kind {
            ItemKind::Declaration(declaration) => declaration.interface_clauses.as_slice(),
            _ => &[],
        });
        bodies.map(|clause| &clause.interface)
    }
}

/// Are the clauses of this file checked even if nothing calls their interfaces?
pub(crate) fn is_checked_whole(files: &[Loaded], file: usize, thorough: bool) -> bool {
    files[file].role == Role::Included && (file == 0 || thorough || !files[file].origin.built_in)
}

impl Loader<'_> {
    /// Adds the earlier rule files, the libraries that the clauses are for, and the built-in clauses.
    pub(crate) fn add_extensions(&mut self, environment: &Environment<'_>) {
        let included = self.files.len();
        let wanted: Vec<String> = (0..included)
            .filter(|&file| is_checked_whole(&self.files, file, environment.thorough))
            .flat_map(|file| self.files[file].clause_names())
            .map(|name| name.text.clone())
            .collect();
        for file in environment.extensions {
            self.add(file.clone(), 0);
        }
        for name in wanted {
            if !self.interface_names().contains(&name)
                && let Some(library) = environment.includes.library_of_interface(&name)
            {
                self.add(library, 0);
            }
        }
        self.files[included..].iter_mut().for_each(|file| file.role = Role::Extension);

        let interfaces = self.interface_names();
        if !interfaces.is_empty() {
            for dialect in environment.includes.dialect_files() {
                self.add_clauses_of(dialect, &interfaces);
            }
        }
    }

    fn interface_names(&self) -> Vec<String> {
        let declared = self.files.iter().flat_map(Loaded::interfaces);
        declared.map(|(_, name)| name.text.clone()).collect()
    }

    /// Parses only the declarations that seem to have one of the clauses, and the functions. The file
    /// is formatted, so each item starts a line.
    fn add_clauses_of(&mut self, dialect: RuleFile, interfaces: &[String]) {
        let text = dialect.source.text();
        let is_head = |&at: &usize| {
            text[..at]
                .strip_suffix([' '])
                .or(text[..at].strip_suffix(" ="))
                .is_some_and(|before| interfaces.iter().any(|name| before.ends_with(name.as_str())))
        };
        let heads: Vec<usize> =
            text.match_indices(['{', '>']).map(|(at, _)| at).filter(is_head).collect();
        if heads.is_empty() || self.position(&dialect).is_some() {
            return;
        }
        let lines = text.match_indices('\n').map(|(newline, _)| newline + 1);
        let starts = lines.filter(|&start| text[start..].starts_with(char::is_alphabetic));
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
        let mut tree = ast::File::default();
        for range in bounds.windows(2).map(|pair| pair[0]..pair[1]) {
            if text[range.start..].starts_with("fn ")
                || heads.iter().any(|head| range.contains(head))
            {
                let (part, errors) =
                    rewarp_syntax::parse_range(self.files.len() as u32, text, range);
                tree.items.extend(part.items);
                for error in errors {
                    self.problems.error(error.span, error.message);
                }
            }
        }
        self.files.push(Loaded::new(dialect, tree, Role::Dialect));
    }
}
