//! Calls: named and default arguments, overloads and type parameters.

use std::rc::Rc;

use rewarp_syntax::ast::{self, Argument, ExprKind as Syntax, FunctionKind, ItemKind, Span};

use super::function::{Parameter, Signature};
use super::items::Meaning;
use super::scope::Mode;
use super::{Checker, Typed};
use crate::BuiltinKind;
use crate::code::{Expr, ExprKind, Fold};
use crate::program::Referent;
use crate::ty::Ty;

/// A builtin's index and signature.
pub(super) type Overload<'a> = (usize, Rc<Signature<'a>>);

/// A call's arguments, with the values of those that have been checked.
struct Arguments<'a> {
    written: &'a [Argument],
    checked: Vec<Option<Typed>>,
    span: Span,
}

impl<'a> Checker<'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a ast::Expr,
        written: &'a [Argument],
        span: Span,
    ) -> Typed {
        let arguments = Arguments { written, checked: vec![None; written.len()], span };
        match &callee.kind {
            Syntax::Function(inline) if inline.kind == FunctionKind::Constraint => {
                self.call_constraint(inline, self.cx.scope.clone(), written, span)
            }
            Syntax::Name(name) => match self.find_constraint(name, callee.span) {
                Some((constraint, scope)) => self.call_constraint(constraint, scope, written, span),
                None => self.call_by_name(name, callee, arguments),
            },
            _ => self.call_value(callee, arguments),
        }
    }

    fn call_value(&mut self, callee: &'a ast::Expr, arguments: Arguments<'a>) -> Typed {
        let function = Self::required(self.expr(callee, None));
        let Ty::Function(ty) = &function.ty else {
            self.check_for_errors(arguments.written);
            return self.unfit(&function, "cannot be called");
        };
        let parameter = |ty: &Ty| Parameter { name: "_".to_owned(), ty: ty.clone(), default: None };
        let params = ty.params.iter().map(parameter).collect();
        let signature = Signature {
            generics: Vec::new(),
            params,
            result: ty.result.clone(),
            rewrites: ty.rewrites,
        };
        self.apply(&signature, arguments, |arguments| {
            ExprKind::CallValue(Box::new(function.expr), arguments)
        })
    }

    fn call_by_name(
        &mut self,
        name: &str,
        callee: &'a ast::Expr,
        arguments: Arguments<'a>,
    ) -> Typed {
        if self.find_local(name).is_some_and(|local| matches!(local.ty(), Some(Ty::Set(_)))) {
            return self.membership(callee, arguments.written, arguments.span);
        }
        // A variable such as `len` or `max` does not hide the function of that name from a call.
        if self
            .find_local(name)
            .is_some_and(|local| matches!(local.ty(), Some(Ty::Function(_) | Ty::Never)))
        {
            return self.call_value(callee, arguments);
        }
        if let Some(item) = self.find_item(name, self.cx.file) {
            let ItemKind::Function(_) = self.item(item).kind else {
                return self.call_value(callee, arguments);
            };
            let Meaning::Function(id) = self.meaning(item, callee.span) else {
                return Typed::error(arguments.span);
            };
            let signature = self.signatures[&id].clone();
            self.refer(callee.span, &signature.as_value(), Referent::Defined(self.name_span(item)));
            return self.apply(&signature, arguments, |arguments| ExprKind::Call(id, arguments));
        }
        let overloads = self.overloads(name, |kind| kind != BuiltinKind::Field);
        let Some((first, signature)) = overloads.first() else {
            return self.call_value(callee, arguments);
        };
        if let ([Argument { name: None, value: only }], Some(fold)) =
            (arguments.written, lazy_fold(name))
            && let Syntax::Comprehension { key: None, value, clauses } = &only.kind
        {
            self.refer(callee.span, &signature.as_value(), Referent::Builtin(*first));
            return self.comprehension(fold, None, value, clauses, None, arguments.span);
        }
        self.call_builtin(&overloads, callee.span, arguments)
    }

    pub(super) fn overloads(
        &mut self,
        name: &str,
        wanted: impl Fn(BuiltinKind) -> bool,
    ) -> Vec<Overload<'a>> {
        let mut named = self.builtins.get(name).cloned().unwrap_or_default();
        named.retain(|&index| wanted(self.environment.builtins[index].kind));
        named.into_iter().map(|index| (index, self.builtin_signature(index))).collect()
    }

    fn call_builtin(
        &mut self,
        overloads: &[Overload<'a>],
        at: Span,
        mut arguments: Arguments<'a>,
    ) -> Typed {
        if overloads.len() > 1 {
            for (argument, checked) in arguments.written.iter().zip(&mut arguments.checked) {
                *checked = (!is_closure(&argument.value)).then(|| self.expr(&argument.value, None));
            }
        }
        let given: Vec<Ty> = arguments
            .checked
            .iter()
            .map(|value| value.as_ref().map_or(Ty::Never, |value| value.ty.clone()))
            .collect();
        let only = if let [only] = overloads { Some(only) } else { None };
        let Some((index, signature)) = only.or_else(|| choose(overloads, &given)) else {
            let given = given.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ");
            let problem = self.problems.error(
                arguments.span,
                format!("`{}` does not take ({given})", self.program.text(at)),
            );
            for (index, _) in overloads {
                problem.note(format!("there is `{}`", self.environment.builtins[*index].signature));
            }
            return Typed::error(arguments.span);
        };
        self.refer(at, &signature.as_value(), Referent::Builtin(*index));
        self.apply(signature, arguments, |arguments| ExprKind::Builtin(*index, arguments))
    }

    /// For each parameter, the position of its argument.
    fn arrange(
        &mut self,
        params: &[Parameter<'a>],
        arguments: &Arguments<'a>,
    ) -> Option<Vec<Option<usize>>> {
        let mut positions = vec![None; params.len()];
        let mut fits = arguments.written.len() <= params.len();
        for (position, argument) in arguments.written.iter().enumerate().take(params.len()) {
            let named = argument
                .name
                .as_ref()
                .map(|name| (name, params.iter().position(|param| param.name == name.text)));
            let index = match named {
                None => position,
                Some((_, Some(index))) => index,
                Some((name, None)) => {
                    let known: Vec<_> = params.iter().map(|param| &param.name).collect();
                    self.error(name.span, format!("there is no parameter `{}`", name.text))
                        .suggest(&name.text, &known);
                    return None;
                }
            };
            fits &= positions[index].replace(position).is_none();
        }
        if !fits
            || positions
                .iter()
                .zip(params)
                .any(|(given, param)| given.is_none() && param.default.is_none())
        {
            let wanted: Vec<_> =
                params.iter().map(|param| format!("{}: {}", param.name, param.ty)).collect();
            let given = count_of_arguments(arguments.written.len());
            self.error(
                arguments.span,
                format!("this takes ({}), and is given {given}", wanted.join(", ")),
            );
            return None;
        }
        Some(positions)
    }

    fn apply(
        &mut self,
        signature: &Signature<'a>,
        mut arguments: Arguments<'a>,
        call: impl FnOnce(Vec<Expr>) -> ExprKind,
    ) -> Typed {
        let span = arguments.span;
        let Some(positions) = self.arrange(&signature.params, &arguments) else {
            if arguments.checked.iter().all(Option::is_none) {
                self.check_for_errors(arguments.written);
            }
            return Typed::error(span);
        };
        if signature.rewrites && self.cx.mode != Mode::Rewrite {
            let problem = self.error(span, "this changes the IR, which only a rewrite may do");
            problem.note("call it after `with`, or from a `Rewrite`");
        }
        let mut bindings = signature.unknowns();
        // Nested functions go last, so that the other arguments can give their parameters' types.
        for closures in [false, true] {
            for (position, param) in positions.iter().zip(&signature.params) {
                let Some(position) =
                    position.filter(|&at| is_closure(&arguments.written[at].value) == closures)
                else {
                    continue;
                };
                let (written, hint) =
                    (&arguments.written[position].value, param.ty.substitute(&bindings));
                let value = arguments.checked[position]
                    .get_or_insert_with(|| self.expr(written, Some(&hint)));
                param.ty.infer(&value.ty, &mut bindings);
            }
        }
        let values =
            positions.into_iter().zip(&signature.params).filter_map(|(position, param)| {
                let wanted = param.ty.substitute(&bindings);
                match position {
                    Some(position) => {
                        Some(self.convert(arguments.checked[position].take()?, &wanted))
                    }
                    None => Some(self.default_argument(param.default?, &wanted)),
                }
            });
        let kind = call(values.collect());
        Typed::new(kind, self.bounded(signature.result.substitute(&bindings), span), span)
    }

    fn default_argument(&mut self, default: &'a ast::Expr, wanted: &Ty) -> Expr {
        const MAX_DEPTH: usize = 4;
        if self.defaults.len() == MAX_DEPTH {
            return self
                .fail(default.span, format!("defaults may rely on other defaults {MAX_DEPTH} deep"))
                .expr;
        }
        self.defaults.push(default.span);
        let value = self.in_own_frame(default, wanted);
        self.defaults.pop();
        value
    }

    /// Reports what is wrong within the arguments of a call that cannot be made.
    pub(super) fn check_for_errors(&mut self, arguments: &'a [Argument]) {
        for argument in arguments.iter().filter(|argument| !is_closure(&argument.value)) {
            self.expr(&argument.value, Some(&Ty::Never));
        }
    }
}

/// The first overload that takes the arguments as they are, or else after conversions.
pub(super) fn choose<'o, 'a>(
    overloads: &'o [Overload<'a>],
    given: &[Ty],
) -> Option<&'o Overload<'a>> {
    [Ty::fits, Checker::converts].into_iter().find_map(|accepts: fn(&Ty, &Ty) -> bool| {
        overloads.iter().find(|(_, signature)| {
            let takes = |(given, param): (&Ty, &Parameter<'_>)| {
                accepts(given, &param.ty.substitute(&signature.unknowns()))
            };
            signature.params.len() == given.len() && given.iter().zip(&signature.params).all(takes)
        })
    })
}

fn is_closure(expr: &ast::Expr) -> bool {
    matches!(expr.kind, Syntax::Function(_))
}

pub(super) fn count_of_arguments(count: usize) -> String {
    format!("{count} argument{}", if count == 1 { "" } else { "s" })
}

/// The builtins that need not see the whole of a comprehension.
fn lazy_fold(name: &str) -> Option<Fold> {
    match name {
        "any" => Some(Fold::Any),
        "all" => Some(Fold::All),
        "first" => Some(Fold::First),
        _ => None,
    }
}
