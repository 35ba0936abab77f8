//! Functions, Rewrites, analyses and properties: their signatures and bodies.

use std::rc::Rc;
use std::sync::Arc;

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, FunctionKind, InterfaceKind, TypeExpr, TypeKind};

use super::scope::{Frame, Mode};
use super::stmt::{may_reach_end, returns_a_value};
use super::types::{compose, primitive};
use super::{Checker, Typed};
use crate::BuiltinKind;
use crate::code::{Evaluation, Expr, ExprKind, Function, FunctionId, Stmt};
use crate::program::Export;
use crate::ty::{Bindings, FunctionTy, Ty};

pub(super) struct Signature<'a> {
    pub generics: Vec<Symbol>,
    pub params: Vec<Parameter<'a>>,
    pub result: Ty,
    pub rewrites: bool,
}

pub(super) struct Parameter<'a> {
    pub name: String,
    pub ty: Ty,
    pub default: Option<&'a ast::Expr>,
}

impl Signature<'_> {
    /// Nothing known yet of any type parameter.
    pub fn unknowns(&self) -> Bindings {
        self.generics.iter().map(|&name| (name, Ty::Never)).collect()
    }

    pub fn as_value(&self) -> Ty {
        let params = self.params.iter().map(|param| param.ty.clone()).collect();
        let ty = FunctionTy { rewrites: self.rewrites, params, result: self.result.clone() };
        Ty::Function(Arc::new(ty)).substitute(&self.unknowns())
    }

    /// Whether it only reads, and its arguments are quick to compare and cannot be changed in place.
    fn is_small_question(&self) -> bool {
        let is_single = |ty: &Ty| {
            matches!(
                ty.present(),
                Ty::Op(_)
                    | Ty::Value
                    | Ty::Handle("Use" | "Block")
                    | Ty::Type
                    | Ty::Attr(_)
                    | Ty::Int
                    | Ty::Bool
            )
        };
        !self.rewrites
            && self.params.len() <= crate::code::CACHED_ARGUMENTS
            && self.params.iter().all(|param| is_single(&param.ty))
            && self.params.iter().any(|param| !matches!(param.ty, Ty::Int | Ty::Bool))
    }

    /// Whether results are worth remembering and safe to: the arguments hold something interned,
    /// and nothing that leads to the IR.
    fn is_cacheable(&self) -> bool {
        let holds =
            |wanted: fn(&Ty) -> bool| self.params.iter().any(|param| param.ty.contains(&wanted));
        !self.rewrites
            && holds(|ty| matches!(ty, Ty::Type | Ty::Attr(_)))
            && !holds(|ty| {
                matches!(
                    ty,
                    Ty::Op(_) | Ty::Value | Ty::Handle(_) | Ty::Function(_) | Ty::Parameter(_)
                )
            })
    }
}

impl<'a> Checker<'a> {
    pub(super) fn builtin_signature(&mut self, index: usize) -> Rc<Signature<'a>> {
        fn resolve(written: &TypeExpr) -> Ty {
            match &written.kind {
                TypeKind::Named(name) => {
                    primitive(name).unwrap_or_else(|| Ty::Parameter(Symbol::new(name)))
                }
                _ => compose(written, &mut resolve),
            }
        }
        let builtin = self.environment.builtins[index];
        let signature = self.builtin_signatures.entry(index).or_insert_with(|| {
            let head = rewarp_syntax::parse_signature(0, builtin.signature)
                .expect("a test parses every builtin");
            let parameter = |param: ast::Param| Parameter {
                name: param.name.text,
                ty: param.ty.as_ref().map_or(Ty::Never, resolve),
                default: None,
            };
            Rc::new(Signature {
                generics: head.generics.iter().map(|name| Symbol::new(&name.text)).collect(),
                result: head.result.as_ref().map_or(Ty::unit(), resolve),
                params: head.params.into_iter().map(parameter).collect(),
                rewrites: builtin.kind == BuiltinKind::Rewrite,
            })
        });
        signature.clone()
    }

    /// `expected` gives the types that a nested function leaves out.
    fn signature(
        &mut self,
        function: &'a ast::Function,
        expected: Option<&FunctionTy>,
    ) -> Signature<'a> {
        let generics: Vec<Symbol> =
            function.generics.iter().map(|name| Symbol::new(&name.text)).collect();
        self.cx.generics.extend(&generics);
        let mut params = Vec::new();
        for (index, param) in function.params.iter().enumerate() {
            let written = param.ty.as_ref().map(|ty| self.plain_type(ty));
            let ty = written
                .or_else(|| expected?.params.get(index).cloned())
                .unwrap_or_else(|| self.untyped(param).ty);
            params.push(Parameter {
                name: param.name.text.clone(),
                ty,
                default: param.default.as_ref(),
            });
        }
        let result = match (&function.result, function.kind) {
            (Some(result), _) => self.plain_type(result),
            (None, FunctionKind::Property | FunctionKind::Interface(InterfaceKind::All)) => {
                Ty::Bool
            }
            (None, _) if function.body.as_deref().is_some_and(returns_a_value) => Ty::Never,
            (None, _) => Ty::unit(),
        };
        let rewrites = matches!(
            function.kind,
            FunctionKind::Rewrite | FunctionKind::Interface(InterfaceKind::Rewrite)
        );
        Signature { generics, params, result, rewrites }
    }

    pub(super) fn untyped(&mut self, param: &ast::Param) -> Typed {
        self.fail(
            param.name.span,
            format!("`{0}` needs a type, as in `{0}: Value`", param.name.text),
        )
    }

    pub(super) fn top_level_function(&mut self, function: &'a ast::Function) -> FunctionId {
        let id = self.add_function(Function::default());
        let mut signature = self.signature(function, None);
        if signature.result == Ty::Never {
            signature.result = self.top_level_body(id, function, &signature);
        } else {
            self.unchecked.push((id, function));
        }
        if function.kind == FunctionKind::Property {
            if !matches!(signature.params.as_slice(), [a, b] if a.ty == Ty::op() && b.ty == Ty::op())
            {
                self.error(
                    function.span,
                    "a Property takes the module twice: `(before: Op, after: Op)`",
                );
            }
            self.program.properties.push(id);
        } else if signature.generics.is_empty() {
            self.program.exports.push(Export { function: id, ty: signature.as_value().into() });
        }
        self.signatures.insert(id, Rc::new(signature));
        id
    }

    pub(super) fn add_function(&mut self, function: Function) -> FunctionId {
        self.program.functions.push(function);
        self.program.functions.len() - 1
    }

    /// Returns the result type.
    pub(super) fn top_level_body(
        &mut self,
        id: FunctionId,
        function: &'a ast::Function,
        signature: &Signature<'a>,
    ) -> Ty {
        self.cx.generics.clone_from(&signature.generics);
        let (mut checked, result, _) = self.body(function, signature, None);
        if let FunctionKind::Interface(kind) = function.kind {
            checked.evaluation = Evaluation::Interface(self.interface(function, kind, signature));
        } else if signature.is_cacheable() {
            checked.evaluation = Evaluation::Cached;
        } else if signature.is_small_question() {
            checked.evaluation = Evaluation::CachedUntilChange;
        }
        match (&function.initial, function.kind) {
            (Some(initial), FunctionKind::Analysis) => {
                checked.evaluation =
                    Evaluation::Analysis { initial: self.in_own_frame(initial, &result) };
            }
            (None, FunctionKind::Analysis) => {
                let problem = self.error(checked.span, "an Analysis needs a fact to start from");
                problem.note("write `from VALUE` after its result type");
            }
            (Some(initial), _) => {
                _ = self.error(initial.span, "only an Analysis starts `from` a fact")
            }
            (None, _) => {}
        }
        for param in &signature.params {
            if let Some(default) = param.default {
                self.in_own_frame(default, &param.ty);
            }
        }
        self.program.functions[id] = checked;
        result
    }

    /// Checks an expression that sees no local variable, in a form that runs in any frame.
    pub(super) fn in_own_frame(&mut self, value: &'a ast::Expr, wanted: &Ty) -> Expr {
        self.in_context(value.span.file as usize, |checker| {
            let expr = checker.expect(value, wanted);
            if checker.frame().is_variable.is_empty() {
                expr
            } else {
                checker.outline("a default", expr, Evaluation::EachCall)
            }
        })
    }

    /// A call of a new function that has the present frame and gives `value`.
    pub(super) fn outline(&mut self, name: &str, value: Expr, evaluation: Evaluation) -> Expr {
        let (span, slots) = (value.span, self.frame().is_variable.len());
        let function = Function {
            name: name.to_owned(),
            span,
            slots,
            body: vec![Stmt::Return(value)].into(),
            evaluation,
            ..Function::default()
        };
        Expr { kind: ExprKind::Call(self.add_function(function), Vec::new()), span }
    }

    /// A function written inside another, as a value.
    pub(super) fn closure(&mut self, function: &'a ast::Function, hint: Option<&Ty>) -> Typed {
        if function.kind == FunctionKind::Constraint {
            return self.fail(function.span, "a Constraint can only be called");
        }
        let expected = if let Some(Ty::Function(expected)) = hint.map(Ty::present) {
            Some(&**expected)
        } else {
            None
        };
        let mut signature = self.signature(function, expected);
        let (checked, result, frame) =
            self.body(function, &signature, expected.map(|expected| &expected.result));
        signature.result = result;
        let captured = frame.captures.into_iter().map(|(_, outside, _)| outside).collect();
        Typed::new(
            ExprKind::Function(self.add_function(checked), captured),
            signature.as_value(),
            function.span,
        )
    }

    fn body(
        &mut self,
        function: &'a ast::Function,
        signature: &Signature<'a>,
        hint: Option<&Ty>,
    ) -> (Function, Ty, Frame) {
        let span = function.name.as_ref().map_or(function.span, |name| name.span);
        let name = function.name.as_ref().map_or("fn", |name| &name.text).to_owned();
        let result = Some(&signature.result)
            .filter(|ty| **ty != Ty::Never)
            .or(hint.filter(|ty| ty.is_complete()))
            .cloned();
        self.cx.frames.push(Frame { result, ..Frame::default() });
        let body =
            self.in_mode(if signature.rewrites { Mode::Rewrite } else { Mode::Pure }, |checker| {
                for (written, param) in function.params.iter().zip(&signature.params) {
                    checker.declare_slot(&written.name, param.ty.clone(), false);
                }
                checker.native_or(function).map(|body| checker.statements(body)).unwrap_or_default()
            });
        let mut frame = self.cx.frames.pop().unwrap_or_default();
        let result = frame.result.take().or(frame.returned.take()).unwrap_or(Ty::Never);
        if !result.fits(&Ty::unit()) && function.body.as_deref().is_some_and(may_reach_end) {
            self.error(span, format!("this may end without returning its `{result}`"));
        }
        let checked = Function {
            name,
            span,
            extent: function.span,
            params: signature.params.len(),
            captures: frame.captures.iter().map(|&(.., slot)| slot).collect(),
            slots: frame.is_variable.len(),
            body: body.into(),
            evaluation: Evaluation::EachCall,
        };
        (checked, self.bounded(result, span), frame)
    }

    /// The function's body, or an error if that is C++.
    pub(super) fn native_or(&mut self, function: &'a ast::Function) -> Option<&'a [ast::Stmt]> {
        if function.body.is_none() {
            let problem = self.error(function.span, "native C++ cannot run here");
            problem.note("write the body in this language: a test as `where CONDITION;`, a computation as an `fn`");
        }
        function.body.as_deref()
    }
}
