//! Top-level names. An item is checked when it is first used, so the order of items is free.

use rewarp_syntax::ast::{self, ExprKind as Syntax, FunctionKind, ItemKind, Name, Span, UnaryOp};
use rustc_hash::FxHashMap;

use super::{Checker, Typed};
use crate::code::{Const, Evaluation, ExprKind, FunctionId};
use crate::program::{PatternId, Referent, RuleOption};
use crate::ty::Ty;

const ERRORS_WITH_SUGGESTIONS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ItemId {
    pub file: usize,
    pub index: usize,
}

/// What checking has made of an item.
#[derive(Clone)]
pub(super) enum Meaning {
    /// Its type is still being worked out.
    Pending,
    Function(FunctionId),
    Value(Typed),
    Type(Ty),
    Pattern(PatternId),
    /// Has no value, or has an error.
    Other,
}

fn name_of(item: &ast::Item) -> Option<&Name> {
    match &item.kind {
        ItemKind::Pattern(ast::Pattern { name, .. })
        | ItemKind::Function(ast::Function { name, .. }) => name.as_ref(),
        ItemKind::Constant { name, .. }
        | ItemKind::Option { name, .. }
        | ItemKind::Alias { name, .. }
        | ItemKind::Pass { name, .. } => Some(name),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn check_items(&mut self) {
        (0..self.files.len()).for_each(|file| self.index_names(file));
        let mut order = Vec::new();
        self.list_items(0, &mut vec![false; self.files.len()], &mut order);
        for &id in &order {
            let is_library = id.file != 0 && self.files[id.file].origin.built_in;
            let trusted = is_library && !self.environment.thorough;
            let on_demand = match &self.item(id).kind {
                // What holds of a pack need not hold of a file that builds on it.
                ItemKind::Function(function) if function.kind == FunctionKind::Property => {
                    if is_library {
                        continue;
                    }
                    false
                }
                ItemKind::Function(_) | ItemKind::Constant { .. } | ItemKind::Alias { .. } => true,
                _ => false,
            };
            if !(trusted && on_demand) {
                self.meaning(id, self.item(id).span);
            }
        }
        self.check_clauses();
        self.check_passes(&order);
        self.check_tests_and_hints(&order);
        while let Some((id, function)) = self.unchecked.pop() {
            let signature = self.signatures[&id].clone();
            self.in_context(function.span.file as usize, |checker| {
                checker.top_level_body(id, function, &signature)
            });
        }
    }

    fn index_names(&mut self, file: usize) {
        let mut names = FxHashMap::default();
        for (index, item) in self.files[file].tree.items.iter().enumerate() {
            let Some(name) = name_of(item) else { continue };
            if let Some(first) = names.insert(name.text.as_str(), ItemId { file, index }) {
                let first = self.name_span(first);
                self.error(name.span, format!("`{}` is defined twice", name.text))
                    .related(first, "first here");
            }
        }
        self.names.push(names);
        let mut visible = vec![file];
        let mut next = 0;
        while let Some(&including) = visible.get(next) {
            for &(_, included) in self.files[including].includes.iter().rev() {
                if !visible.contains(&included) {
                    visible.push(included);
                }
            }
            next += 1;
        }
        // PDLL includes text, so a file may rely on what its includer has brought in.
        if self.files[file].is_pdll() {
            visible.extend(0..self.files.len());
        }
        self.visible.push(visible);
    }

    pub(super) fn list_items(&self, file: usize, seen: &mut [bool], order: &mut Vec<ItemId>) {
        if std::mem::replace(&mut seen[file], true) {
            return;
        }
        let mut includes = self.files[file].includes.iter().peekable();
        for index in 0..self.files[file].tree.items.len() {
            match includes.next_if(|(at, _)| *at == index) {
                Some(&(_, included)) => self.list_items(included, seen, order),
                None => order.push(ItemId { file, index }),
            }
        }
    }

    pub(super) fn item(&self, id: ItemId) -> &'a ast::Item {
        &self.files[id.file].tree.items[id.index]
    }

    pub(super) fn name_span(&self, id: ItemId) -> Span {
        name_of(self.item(id)).map_or(self.item(id).span, |name| name.span)
    }

    /// A file's own names hide those that it includes, so a library may grow without breaking it.
    pub(super) fn find_item(&self, name: &str, file: usize) -> Option<ItemId> {
        self.files_seen_from(file).find_map(|file| self.names[file].get(name).copied())
    }

    /// A clause also sees what the library of its interface sees.
    fn files_seen_from(&self, file: usize) -> impl Iterator<Item = usize> {
        let library = self.cx.library.filter(|_| file == self.cx.file);
        [file].into_iter().chain(library).flat_map(|file| &self.visible[file]).copied()
    }

    pub(super) fn item_names(&self, file: usize) -> Vec<&'a str> {
        // Each suggestion reads every name, which for a file full of errors would be quadratic.
        if self.problems.errors > ERRORS_WITH_SUGGESTIONS {
            return Vec::new();
        }
        let items = self.files_seen_from(file).flat_map(|file| &self.files[file].tree.items);
        items.filter_map(name_of).map(|name| name.text.as_str()).collect()
    }

    pub(super) fn meaning(&mut self, id: ItemId, used_at: Span) -> Meaning {
        match self.meanings.get(&id) {
            Some(Meaning::Pending) => {
                let definition = self.name_span(id);
                let problem = self.error(used_at, "this depends on itself");
                problem.related(definition, "a function may, if it declares its result type");
                return Meaning::Other;
            }
            Some(meaning) => return meaning.clone(),
            None => self.meanings.insert(id, Meaning::Pending),
        };
        let item = self.item(id);
        let meaning = self.in_context(id.file, |checker| match &item.kind {
            ItemKind::Pattern(pattern) => Meaning::Pattern(checker.pattern(pattern, item.span)),
            ItemKind::Function(function) if function.kind == FunctionKind::Constraint => {
                checker.check_constraint_alone(function);
                Meaning::Other
            }
            ItemKind::Function(function) => Meaning::Function(checker.top_level_function(function)),
            ItemKind::Constant { name, ty, value } => {
                Meaning::Value(checker.constant(name, ty.as_ref(), value))
            }
            ItemKind::Option { name, ty, choices, default, with } => {
                Meaning::Value(checker.option(name, ty.as_ref(), choices, default, with.as_ref()))
            }
            ItemKind::Alias {
                name,
                ty: ast::TypeExpr { kind: ast::TypeKind::Cases(cases), .. },
            } => Meaning::Type(checker.enum_type(name, cases)),
            ItemKind::Alias { ty, .. } => Meaning::Type(checker.plain_type(ty)),
            _ => Meaning::Other,
        });
        self.meanings.insert(id, meaning.clone());
        meaning
    }

    /// The value that a top-level name stands for.
    pub(super) fn item_value(&mut self, id: ItemId, span: Span) -> Typed {
        let meaning = match (&self.item(id).kind, self.as_constraint(id)) {
            (_, Some(_)) => return self.fail(span, "a Constraint can only be called"),
            (ItemKind::Function(_) | ItemKind::Constant { .. } | ItemKind::Option { .. }, _) => {
                self.meaning(id, span)
            }
            _ => return self.fail(span, format!("`{}` is not a value", self.program.text(span))),
        };
        let value = match meaning {
            Meaning::Value(value) => value.at(span),
            Meaning::Function(function) => Typed::new(
                ExprKind::Function(function, Vec::new()),
                self.signatures[&function].as_value(),
                span,
            ),
            _ => Typed::error(span),
        };
        self.refer(span, &value.ty, Referent::Defined(self.name_span(id)));
        value
    }

    pub(super) fn as_constraint(&self, id: ItemId) -> Option<&'a ast::Function> {
        match &self.item(id).kind {
            ItemKind::Function(function) if function.kind == FunctionKind::Constraint => {
                Some(function)
            }
            _ => None,
        }
    }

    fn constant(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::TypeExpr>,
        value: &'a ast::Expr,
    ) -> Typed {
        let value = match ty.map(|ty| self.plain_type(ty)) {
            Some(ty) => Typed { expr: self.expect(value, &ty), ty },
            None => self.named_value(value),
        };
        match value.expr.kind {
            ExprKind::Const(_) => value,
            _ => Typed {
                expr: self.outline(&name.text, value.expr, Evaluation::Cached),
                ty: value.ty,
            },
        }
    }

    fn option(
        &mut self,
        name: &Name,
        ty: Option<&'a ast::TypeExpr>,
        choices: &[Name],
        default: &ast::Expr,
        with: Option<&(Name, Vec<ast::Expr>)>,
    ) -> Typed {
        let ty = ty.map_or(Ty::String, |ty| self.plain_type(ty));
        if !matches!(ty, Ty::Int | Ty::Float | Ty::Bool | Ty::String | Ty::Enum(..) | Ty::Never) {
            return self.fail(
                name.span,
                format!("an option is an Int, a Float, a Bool, a String or an enum, not `{ty}`"),
            );
        }
        let choices = match &ty {
            Ty::Enum(_, cases) => cases.iter().map(|case| case.to_string()).collect(),
            _ => choices.iter().map(|choice| choice.text.clone()).collect(),
        };
        let mut option = RuleOption {
            name: name.text.clone(),
            span: name.span,
            ty,
            choices,
            forbiddable: Vec::new(),
            default: Const::None,
            tries: Vec::new(),
        };
        match literal_text(default)
            .ok_or("a default is a literal".to_owned())
            .and_then(|text| option.parse(&text))
        {
            Ok(value) => option.default = value,
            Err(message) => _ = self.error(default.span, message),
        }
        if let Some((word, _)) = with.filter(|(word, _)| word.text != "tune") {
            self.error(word.span, "an option takes only `with tune(...)`");
        }
        for written in with.iter().flat_map(|(_, values)| values) {
            let text = literal_text(written).ok_or("a value to try is a literal".to_owned());
            match text.and_then(|text| option.parse(&text)) {
                Ok(value) => option.tries.push(value),
                Err(message) => _ = self.error(written.span, message),
            }
        }
        let value =
            Typed::new(ExprKind::Option(self.program.options.len()), option.ty.clone(), name.span);
        self.program.options.push(option);
        value
    }
}

fn literal_text(literal: &ast::Expr) -> Option<String> {
    match &literal.kind {
        Syntax::Int(value) => Some(value.to_string()),
        Syntax::Float(value) => Some(format!("{value:?}")),
        Syntax::String(text) | Syntax::Name(text) => Some(text.clone()),
        Syntax::Field(_, case) => Some(case.text.clone()),
        Syntax::Unary(UnaryOp::Negate, value) => Some(format!("-{}", literal_text(value)?)),
        _ => None,
    }
}
