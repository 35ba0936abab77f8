//! What a declaration says of the type of an operand or result.

use rewarp_ir::{Symbol, Type, TypeRule};
use rewarp_syntax::ast::{Field, Name, Term, TermKind};

use super::{Declared, Declarer};

const WORDS: [&str; 6] = ["Any", "Int", "Float", "Tensor", "Vector", "MemRef"];
const CALLS: [&str; 10] = [
    "Like",
    "Tensor",
    "Vector",
    "MemRef",
    "element_of",
    "shape_of",
    "pointee_of",
    "type_of",
    "each",
    "each_tensor",
];

/// The names that the type rules of one op may refer to.
pub(super) struct Variables {
    pub types: Vec<Symbol>,
    pub attrs: Vec<Symbol>,
}

impl Declarer<'_> {
    pub(super) fn type_rule(&self, term: &Term, variables: &Variables) -> Declared<TypeRule> {
        let any = || Box::new(TypeRule::Any);
        Ok(match &term.kind {
            TermKind::Name(word) => match word.as_str() {
                word if variables.types.iter().any(|name| *name == word) => {
                    TypeRule::Var(word.into())
                }
                "Any" => TypeRule::Any,
                "Int" => TypeRule::Int,
                "Float" => TypeRule::Float,
                "Tensor" => TypeRule::Tensor(any()),
                "Vector" => TypeRule::Vector(any()),
                "MemRef" => TypeRule::MemRef(any()),
                word if word.contains('.') => TypeRule::Dialect(word.into()),
                word => TypeRule::Exact(Type::scalar(word).ok_or_else(|| {
                    let known = variables.types.iter().map(|name| name.as_str()).chain(WORDS);
                    self.error(term.span, format!("there is no type `{word}`"))
                        .suggest(word, known)
                        .note(format!("a type variable is declared by `types {word}: Any;`"))
                })?),
            },
            TermKind::String(text) => TypeRule::Exact(
                Type::parse(text, self.registry)
                    .map_err(|error| self.error(term.span, error.message))?,
            ),
            TermKind::List(terms) => TypeRule::OneOf(
                terms
                    .iter()
                    .map(|term| self.type_rule(term, variables))
                    .collect::<Declared<_>>()?,
            ),
            TermKind::Call(name, arguments) => self.type_relation(name, arguments, variables)?,
            TermKind::Int(_) => return self.fail(term.span, "expected a type"),
        })
    }

    fn type_relation(
        &self,
        name: &Name,
        arguments: &[Field],
        variables: &Variables,
    ) -> Declared<TypeRule> {
        let rule = |field| Ok(Box::new(self.type_rule(self.bare(field)?, variables)?));
        let one_of = |field, known: &[Symbol], what| {
            let term = self.bare(field)?;
            let word = self.word(term)?;
            known.iter().copied().find(|name| *name == word).ok_or_else(|| {
                self.error(term.span, format!("`{word}` is not {what} of this op"))
                    .suggest(word, known)
            })
        };
        let variable =
            |field| one_of(field, &variables.types, "an operand, result or type variable");
        Ok(match (name.text.as_str(), arguments) {
            ("Like", [element]) => TypeRule::Like(rule(element)?),
            ("Tensor", [element]) => TypeRule::Tensor(rule(element)?),
            ("Vector", [element]) => TypeRule::Vector(rule(element)?),
            ("MemRef", [element]) => TypeRule::MemRef(rule(element)?),
            ("element_of", [of]) => TypeRule::ElementOf(variable(of)?),
            ("shape_of", [of, element]) => TypeRule::ShapeOf(variable(of)?, rule(element)?),
            ("pointee_of", [of]) => TypeRule::PointeeOf(variable(of)?),
            ("type_of", [of]) => {
                TypeRule::TypeOfAttr(one_of(of, &variables.attrs, "an attribute")?)
            }
            ("each", [of]) => TypeRule::Each(variable(of)?),
            ("each_tensor", [of]) => TypeRule::EachTensor(variable(of)?),
            (word, _) if CALLS.contains(&word) => {
                let count = if word == "shape_of" { "two arguments" } else { "one argument" };
                return self.fail(name.span, format!("`{word}` takes {count}"));
            }
            (word, _) => return Err(self.unknown(name.span, "type relation", word, &CALLS)),
        })
    }
}
