//! What a rule, and all that it calls, mentions. Programs made of the same tend to concern it.

use rewarp_dsl::Program;
use rewarp_dsl::code::{Classes, Const, Evaluation, Expr, ExprKind, FunctionId, Stmt};
use rewarp_dsl::matcher::{Access, Step, StepKind, Test};
use rewarp_dsl::program::{Hint, PatternId};
use rewarp_ir::{Attr, MEANS, OpSpec, Symbol, Type};

use super::palette::{Family, remember};

#[derive(Clone, Debug, Default)]
pub(crate) struct Vocabulary {
    /// Declared ops that it tests for.
    pub ops: Vec<Symbol>,
    /// The family of each name that it tests for.
    pub families: Vec<Family>,
    pub ints: Vec<i64>,
    pub floats: Vec<f64>,
    pub strings: Vec<Symbol>,
    pub types: Vec<Type>,
    pub attrs: Vec<Attr>,
    pub attr_names: Vec<Symbol>,
    /// All hints for the rule, as one.
    pub hints: Hint,
    /// Whether a function calls itself or is an analysis, and whether the code reads constants.
    is_recursive: bool,
    reads_integers: bool,
}

impl Vocabulary {
    pub fn of(program: &Program, patterns: &[PatternId]) -> Vocabulary {
        let mut reader =
            Reader { program, vocabulary: Vocabulary::default(), functions: Vec::new() };
        let applies = |hint: &&Hint| {
            hint.patterns.is_empty() || hint.patterns.iter().any(|id| patterns.contains(id))
        };
        for hint in program.hints.iter().filter(applies) {
            reader.hint(hint);
        }
        for pattern in patterns.iter().map(|&id| &program.patterns[id]) {
            reader.steps(&pattern.steps);
            reader.statements(&pattern.rewrite);
            pattern.cheaper.iter().for_each(|price| reader.expression(price));
        }
        let mut next = 0;
        while let Some(&function) = reader.functions.get(next) {
            let body = &program.functions[function].body;
            reader.statements(body);
            if let Evaluation::Interface(interface) = &program.functions[function].evaluation {
                for clause in &interface.clauses {
                    reader.classes(&clause.ops);
                    remember(&mut reader.functions, clause.function);
                }
            }
            reader.vocabulary.is_recursive |=
                matches!(program.functions[function].evaluation, Evaluation::Analysis { .. });
            Stmt::walk(body, &mut |_| {}, &mut |expr| {
                reader.vocabulary.is_recursive |=
                    matches!(expr.kind, ExprKind::Call(callee, _) if callee == function);
            });
            next += 1;
        }
        reader.vocabulary
    }

    /// Does it follow integers through the ops that compute them?
    pub fn analyses_numbers(&self) -> bool {
        let arithmetic = self.ops.iter().filter(|name| name.dialect() == "arith").count();
        let is_scalar = self.families.iter().all(|&family| family == Family::Scalars);
        self.is_recursive && is_scalar
            || self.reads_integers && arithmetic >= if self.is_recursive { 1 } else { 5 }
    }

    /// One in how many programs should compute with integers of known range.
    pub fn rarity_of_bounded_integers(&self) -> usize {
        match (self.analyses_numbers(), self.reads_integers) {
            (true, _) => 2,
            (_, true) if self.tests_for("scf.for") => 2,
            (_, true) => 5,
            _ => 12,
        }
    }

    pub fn tests_for(&self, op: &str) -> bool {
        self.ops.iter().any(|name| *name == op)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.attr_names.iter().chain(&self.strings).any(|mentioned| *mentioned == word)
    }
}

struct Reader<'p> {
    program: &'p Program,
    vocabulary: Vocabulary,
    /// Those that have been come across.
    functions: Vec<FunctionId>,
}

impl Reader<'_> {
    fn hint(&mut self, hint: &Hint) {
        let all = &mut self.vocabulary.hints;
        all.ops.extend(&hint.ops);
        all.elements.extend(&hint.elements);
        all.sizes.extend(&hint.sizes);
        all.ranks.extend(&hint.ranks);
        all.targets.extend(hint.targets.iter().cloned());
        all.settings.extend(hint.settings.iter().cloned());
        all.examples.extend(hint.examples.iter().cloned());
        hint.values.iter().for_each(|&value| self.constant(value));
        self.classes(&Classes { names: hint.ops.clone(), traits: Vec::new() });
        self.vocabulary.families.extend(hint.targets.iter().map(|_| Family::Layouts));
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match &step.kind {
                StepKind::Read { access, .. } => self.access(*access),
                StepKind::Test { test: Test::Is(classes), .. } => self.classes(classes),
                StepKind::Test { test: Test::Equals(constant), .. } => self.constant(*constant),
                StepKind::Compute { value, .. } => self.expression(value),
                StepKind::Guard(guard) => self.expression(&guard.condition),
                StepKind::Not(steps) => self.steps(steps),
                _ => {}
            }
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            match statement {
                Stmt::Let(_, value)
                | Stmt::Assign { value, .. }
                | Stmt::Expr(value)
                | Stmt::Return(value)
                | Stmt::Visit(value)
                | Stmt::Erase(value) => self.expression(value),
                Stmt::Replace { with, .. } => self.expression(with),
                Stmt::Where(guard) => self.expression(&guard.condition),
                Stmt::For(_, head, body)
                | Stmt::While(head, body)
                | Stmt::At(head, body)
                | Stmt::Fire(head, _, body)
                | Stmt::Explore { starts: head, body, .. } => {
                    self.expression(head);
                    self.statements(body);
                }
                Stmt::If(arms, otherwise) => {
                    for (condition, body) in arms {
                        self.expression(condition);
                        self.statements(body);
                    }
                    self.statements(otherwise);
                }
                Stmt::Break | Stmt::Continue | Stmt::Minimize { .. } | Stmt::Terms(_) => {}
            }
        }
    }

    fn expression(&mut self, expression: &Expr) {
        expression.walk(&mut |part| match &part.kind {
            ExprKind::Const(constant) => self.constant(*constant),
            ExprKind::Option(option) => self.constant(self.program.options[*option].default),
            ExprKind::Call(function, _) | ExprKind::Function(function, _) => {
                remember(&mut self.functions, *function)
            }
            ExprKind::Is(_, classes) => self.classes(classes),
            ExprKind::Read(_, access) => self.access(*access),
            ExprKind::Builtin(builtin, _)
                if rewarp_rewrite::declarations()[*builtin].name() == "encoding" =>
            {
                self.vocabulary.families.push(Family::Layouts)
            }
            ExprKind::Builtin(builtin, _)
                if rewarp_rewrite::declarations()[*builtin].name() == "int" =>
            {
                self.vocabulary.reads_integers = true
            }
            ExprKind::BuildAttr(spec, _) => self.vocabulary.families.push(Family::of(spec.name)),
            ExprKind::BuildOp(op) => {
                self.vocabulary.families.push(Family::of(op.name));
                op.regions.iter().for_each(|region| self.statements(&region.body));
            }
            _ => {}
        });
    }

    fn access(&mut self, access: Access) {
        if let Access::Attr(name) = access {
            remember(&mut self.vocabulary.attr_names, name);
            self.vocabulary.families.extend(name.contains('.').then(|| Family::of(name)));
        }
    }

    fn classes(&mut self, classes: &Classes) {
        for &name in classes.names.iter().filter(|name| name.contains('.')) {
            self.vocabulary.families.push(Family::of(name));
            if let Some(spec) = self.program.registry.op(&name) {
                remember(&mut self.vocabulary.ops, name);
                self.meaning(spec);
            }
        }
    }

    /// An op belongs in programs of the ops that it is `like`, or that it means.
    fn meaning(&mut self, spec: &OpSpec) {
        self.vocabulary.families.extend(spec.models.iter().map(|&model| Family::of(model)));
        let means = self.program.export(MEANS).map(|own| &self.program.functions[own.function]);
        if let Some(Evaluation::Interface(means)) = means.map(|function| &function.evaluation) {
            for clause in means.clauses_for(spec.name, Some(spec)) {
                remember(&mut self.functions, clause);
            }
        }
    }

    fn constant(&mut self, constant: Const) {
        match constant {
            Const::Int(value) => remember(&mut self.vocabulary.ints, value),
            Const::Float(value) => remember(&mut self.vocabulary.floats, value),
            Const::String(text) => {
                remember(&mut self.vocabulary.strings, text);
                self.vocabulary.families.extend(text.contains('.').then(|| Family::of(text)));
            }
            Const::Type(ty) => {
                remember(&mut self.vocabulary.types, ty);
                let names = ty
                    .encoding()
                    .and_then(Attr::dialect_name)
                    .into_iter()
                    .chain(ty.element().dialect_name());
                self.vocabulary.families.extend(names.map(Family::of));
            }
            Const::Attr(attr) => {
                remember(&mut self.vocabulary.attrs, attr);
                let number = attr.splat_value().unwrap_or(attr);
                let parts = [
                    number.as_int().map(Const::Int),
                    number.as_float().map(Const::Float),
                    attr.ty().map(Const::Type),
                ];
                parts.into_iter().flatten().for_each(|part| self.constant(part));
            }
            Const::None | Const::Bool(_) => {}
        }
    }
}
