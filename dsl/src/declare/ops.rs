//! The declarations of ops.

use rewarp_ir::{
    Arity, AttrField, Formula, OpSpec, PartSpec, Symbol, Syntax, Trait, ValueSpec, did_you_mean,
};
use rewarp_syntax::ast::{Clause, Declaration, Field, Span, Suffix, Term, TermKind};

use super::types::Variables;
use super::{Declared, Declarer, symbol};

const CLAUSES: [&str; 14] = [
    "like",
    "form_of",
    "types",
    "attrs",
    "traits",
    "regions",
    "successors",
    "terminator",
    "parents",
    "pure_if",
    "impure_if",
    "legacy",
    "computes",
    "syntax",
];

fn arity(term: &Term) -> Arity {
    match term.suffix {
        None => Arity::One,
        Some(Suffix::Optional) => Arity::Optional,
        Some(Suffix::Variadic) => Arity::Variadic,
    }
}

impl Declarer<'_> {
    pub(super) fn ops(&mut self, declaration: &Declaration) -> Declared<()> {
        let spec = self.op_spec(declaration)?;
        for name in &declaration.names {
            let origin = self.origin(name, declaration);
            self.made.ops.push(OpSpec { name: symbol(name), origin, ..spec.clone() });
        }
        Ok(())
    }

    fn op_spec(&self, declaration: &Declaration) -> Declared<OpSpec> {
        let clauses = |word: &'static str| {
            declaration.clauses.iter().filter(move |clause| clause.word.text == word)
        };
        let fields = |word| clauses(word).flat_map(|clause| &clause.fields);
        let mut spec = match clauses("like").chain(clauses("form_of")).next() {
            Some(clause) => self.model(clause)?.clone(),
            None => OpSpec::new(symbol(&declaration.names[0])),
        };
        // The model's clauses speak of its own parts, and of what it computes.
        let is_another_op = declaration.params.is_some()
            || declaration.results.is_some()
            || clauses("regions").chain(clauses("computes")).next().is_some();
        // A built-in op has a meaning of its own. The first release's dialects say `like` of many.
        let is_built_in = |name| {
            let name = symbol(name);
            name != spec.name && self.registry.op(&name).is_some_and(|op| op.models.is_empty())
        };
        if clauses("like").next().is_some()
            && !is_another_op
            && !self.trusted
            && !declaration.names.iter().any(is_built_in)
        {
            spec.models.push(spec.name);
        } else {
            (spec.models, spec.interfaces) = Default::default();
        }
        let own_clauses = declaration.interface_clauses.iter();
        spec.interfaces.extend(own_clauses.map(|clause| symbol(&clause.interface)));

        for field in fields("attrs") {
            let field = self.attr_field(field)?;
            spec.attrs.retain(|old| old.name != field.name);
            spec.attrs.push(field);
        }

        for field in fields("legacy") {
            let mut field = self.attr_field(field)?;
            let default = field.default.take();
            spec.legacy_attrs.push((field.name, default));
            spec.attrs.push(AttrField { optional: true, ..field });
        }

        let written = [&declaration.params, &declaration.results].into_iter().flatten().flatten();
        let labels =
            written.chain(fields("types")).filter_map(|field| field.name.as_ref().map(symbol));
        let inherited = spec.operands.iter().chain(&spec.results).map(|group| group.name);
        let variables = Variables {
            types: labels
                .chain(inherited)
                .chain(spec.type_vars.iter().map(|entry| entry.0))
                .collect(),
            attrs: spec.attrs.iter().map(|field| field.name).collect(),
        };
        for field in fields("types") {
            let name = self.label(field)?;
            spec.type_vars.retain(|old| old.0 != name);
            spec.type_vars.push((name, self.type_rule(&field.term, &variables)?));
        }
        for (fields, groups) in
            [(&declaration.params, &mut spec.operands), (&declaration.results, &mut spec.results)]
        {
            if let Some(fields) = fields {
                *groups = self.value_specs(fields, &variables)?;
            }
        }
        declaration.clauses.iter().try_for_each(|clause| self.op_clause(clause, &mut spec))?;

        if clauses("syntax").next().is_some() {
            spec.syntax =
                clauses("syntax").map(|clause| self.syntax(clause)).collect::<Declared<_>>()?;
        }
        let spans = clauses("syntax").map(|clause| clause.span);
        for (syntax, span) in
            spec.syntax.iter().zip(spans.chain(std::iter::repeat(declaration.names[0].span)))
        {
            if !self.trusted {
                syntax.check(&spec).map_err(|message| self.error(span, message))?;
            }
        }
        Ok(spec)
    }

    /// The op that `like` or `form_of` names.
    fn model(&self, clause: &Clause) -> Declared<&OpSpec> {
        let term = self.only_term(clause)?;
        let name = self.word(term)?;
        let own = self.made.ops.iter().rfind(|spec| spec.name == name);
        own.or_else(|| self.registry.op(name)).ok_or_else(|| {
            self.error(term.span, format!("no op `{name}` is declared before this one"))
                .suggest(name, self.made.ops.iter().map(|spec| spec.name))
        })
    }

    fn value_specs(&self, fields: &[Field], variables: &Variables) -> Declared<Vec<ValueSpec>> {
        let mut groups: Vec<ValueSpec> = Vec::with_capacity(fields.len());
        for field in fields {
            let name = self.label(field)?;
            if let Some(default) = &field.default {
                return self.fail(
                    default.span,
                    "only an attribute has a default; declare it after `attrs`",
                );
            }
            if groups.iter().any(|group| group.name == name) {
                return self.fail(field.term.span, format!("`{name}` is declared twice"));
            }
            let ty = self.type_rule(&field.term, variables)?;
            let arity =
                if ty.repeated_group().is_some() { Arity::Variadic } else { arity(&field.term) };
            groups.push(ValueSpec { name, arity, ty });
        }
        Ok(groups)
    }

    fn op_clause(&self, clause: &Clause, spec: &mut OpSpec) -> Declared<()> {
        let only = || Ok(Symbol::new(self.word(self.only_term(clause)?)?));
        match clause.word.text.as_str() {
            "like" | "form_of" | "types" | "attrs" | "legacy" | "syntax" => {}
            "traits" => {
                for (name, field) in self.words(clause)?.into_iter().zip(&clause.fields) {
                    self.check_trait(name, field.term.span)?;
                    spec.traits.push(name);
                }
            }
            "regions" => spec.regions = self.parts(clause)?,
            "successors" => spec.successors = self.parts(clause)?,
            "terminator" => spec.terminator = Some(only()?),
            "parents" => spec.parents = self.words(clause)?,
            "computes" => spec.formula = Some(self.formula(clause, spec)?),
            "pure_if" => spec.pure_if = Some(only()?),
            "impure_if" => spec.impure_if = Some(only()?),

            _ => return Err(self.unknown_clause(clause, &CLAUSES)),
        }
        if ["pure_if", "impure_if"].contains(&clause.word.text.as_str())
            && let Some(name) =
                self.words(clause)?.into_iter().find(|name| spec.attr(name).is_none())
        {
            return self.fail(clause.span, format!("`{name}` is not an attribute of this op"));
        }
        Ok(())
    }

    /// Any name may be a trait, for rules to ask about, but not a near miss of one that the engine acts on.
    fn check_trait(&self, name: Symbol, span: Span) -> Declared<()> {
        let known = || Trait::ALL.iter().map(|known| known.name());
        if self.trusted || known().any(|known| name == known) {
            return Ok(());
        }
        match did_you_mean(
            &name,
            known().filter(|known| {
                strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()) <= 1
            }),
        ) {
            Some(close) => Err(self
                .error(span, format!("there is no trait `{name}`"))
                .note(format!("did you mean `{close}`?"))),
            None => Ok(()),
        }
    }

    /// Indexing, and a body unless the op is `like` one that has it.
    fn formula(&self, clause: &Clause, spec: &OpSpec) -> Declared<Formula> {
        let text = |field| self.string(self.bare(field)?);
        let (indexing, body) = match &clause.fields[..] {
            [indexing] => (text(indexing)?, None),
            [indexing, body] => (text(indexing)?, Some(text(body)?)),
            _ => {
                return self.fail(clause.span, "`computes` takes the indexing, and perhaps a body");
            }
        };
        Formula::parse(indexing, body, spec.formula.as_ref())
            .map_err(|message| self.error(clause.span, message))
    }

    fn parts(&self, clause: &Clause) -> Declared<Vec<PartSpec>> {
        let mut parts = Vec::new();
        for (position, field) in clause.fields.iter().enumerate() {
            let term = self.bare(field)?;
            if arity(term) == Arity::Variadic && position + 1 < clause.fields.len() {
                return self.fail(term.span, "only the last may stand for several");
            }
            parts.push(PartSpec { name: self.word(term)?.into(), arity: arity(term) });
        }
        Ok(parts)
    }

    fn syntax(&self, clause: &Clause) -> Declared<Syntax> {
        if let Some(fence) = &clause.fence {
            return Ok(Syntax::Format(fence.text.split_whitespace().collect::<Vec<_>>().join(" ")));
        }
        let term = self.only_term(clause)?;
        match &term.kind {
            TermKind::Call(name, arguments) if name.text == "native" && arguments.len() == 1 => {
                Ok(Syntax::Native(self.word(self.bare(&arguments[0])?)?.into()))
            }
            _ => self.string(term).map(|format| Syntax::Format(format.to_owned())),
        }
    }
}
