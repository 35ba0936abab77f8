//! Enums: `type Level = thread | warp;`, `Level.warp`, and tests of their cases.

use rewarp_ir::Symbol;
use rewarp_syntax::ast::{self, ExprKind as Syntax, ItemKind, Name, Span};

use super::items::Meaning;
use super::{Checker, Typed};
use crate::code::{Classes, Const};
use crate::program::Referent;
use crate::ty::Ty;

impl Checker<'_> {
    pub(super) fn enum_type(&mut self, name: &Name, cases: &[Name]) -> Ty {
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some(twin) = cases.iter().find(|case| !seen.insert(&case.text)) {
            self.error(twin.span, format!("`{}` is given twice", twin.text));
        }
        Ty::Enum(
            Symbol::new(&name.text),
            cases.iter().map(|case| Symbol::new(&case.text)).collect(),
        )
    }

    /// `owner.case`, if `owner` names an enum.
    pub(super) fn enum_case(
        &mut self,
        owner: &ast::Expr,
        case: &Name,
        span: Span,
    ) -> Option<Typed> {
        let Syntax::Name(name) = &owner.kind else { return None };
        let id = self.find_item(name, self.cx.file).filter(|_| self.find_local(name).is_none())?;
        let ItemKind::Alias { .. } = self.item(id).kind else { return None };
        let Meaning::Type(ty) = self.meaning(id, owner.span) else { return None };
        let Ty::Enum(name, cases) = &ty else { return None };
        self.refer(owner.span, &ty, Referent::Defined(self.name_span(id)));
        self.case_classes(*name, cases, std::slice::from_ref(case));
        Some(Typed::constant(Const::String(Symbol::new(&case.text)), ty, span))
    }

    pub(super) fn case_classes(
        &mut self,
        name: Symbol,
        cases: &[Symbol],
        written: &[Name],
    ) -> Classes {
        let names = Vec::from_iter(written.iter().map(|case| Symbol::new(&case.text)));
        for (case, _) in written.iter().zip(&names).filter(|(_, case)| !cases.contains(case)) {
            self.error(case.span, format!("`{name}` has no case `{}`", case.text))
                .suggest(&case.text, cases);
        }
        Classes { names, traits: Vec::new() }
    }

    /// Whether a `match` without `_` is on an enum, so that its last arm takes what is left. Cases without an arm
    /// are an error.
    pub(super) fn covers_cases(&mut self, subject: &Typed, arms: &[ast::Arm], span: Span) -> bool {
        let (Ty::Enum(name, cases), Some(last)) = (&subject.ty, arms.last()) else { return false };
        self.case_classes(*name, cases, &last.names);
        let sure = || arms.iter().filter(|arm| arm.guard.is_none()).flat_map(|arm| &arm.names);
        let missing = cases.iter().filter(|&&case| sure().all(|name| case != name.text.as_str()));
        let missing = Vec::from_iter(missing.map(|case| format!("`{case}`")));
        if !missing.is_empty() {
            self.error(span, format!("this `match` has no arm for {}", missing.join(", ")));
        }
        true
    }
}
