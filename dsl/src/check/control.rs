//! `fire`, `explore` and `visit`.

use rewarp_syntax::ast::{self, Name, Span};

use super::Checker;
use crate::code::Stmt;
use crate::ty::Ty;

impl<'a> Checker<'a> {
    pub(super) fn fire(&mut self, op: &'a ast::Expr, body: &'a [ast::Stmt]) -> Stmt {
        let op = self.expect(op, &Ty::op());
        let first_own = self.frame().is_variable.len();
        let body = self.block(body);
        let mut assigned = Vec::new();
        let mut note = |statement: &Stmt| match statement {
            Stmt::Assign { slot, .. } if *slot < first_own => assigned.push(*slot),
            _ => {}
        };
        Stmt::walk(&body, &mut note, &mut |_| {});
        Stmt::Fire(op, assigned, body)
    }

    pub(super) fn explore(
        &mut self,
        order: Option<&Name>,
        binding: &'a ast::Binding,
        starts: &'a ast::Expr,
        body: &'a [ast::Stmt],
    ) -> Stmt {
        if let Some(order) = order.filter(|order| order.text != "depth_first") {
            self.error(order.span, "expected `depth_first`, or no order for breadth first");
        }
        let (starts, element) = self.iterable(starts);
        let element = element.widened();
        let outer = self.frame().explored.replace(element.clone());
        let (binding, body) = self
            .in_block(|checker| (checker.bind(binding, element, false), checker.loop_body(body)));
        self.frame().explored = outer;
        Stmt::Explore { binding, starts, is_depth_first: order.is_some(), body }
    }

    pub(super) fn visit(&mut self, items: &'a ast::Expr, span: Span) -> Stmt {
        match self.frame().explored.clone() {
            Some(element) => Stmt::Visit(self.expect(items, &Ty::list(element))),
            None => Stmt::Expr(self.fail(span, "this belongs inside an `explore`").expr),
        }
    }
}
