//! Loops and branches. They carry values of any type, so their recipes only say which types agree.

use rewarp_ir::{Attr, Type};

use super::{Fit, Precedence, Recipe};
use crate::generate::sketch::{List, ListId, Role, Var};

pub(super) fn recipe(name: &str) -> Option<(Precedence, Recipe)> {
    let recipe: Recipe = match name {
        "scf.for" => counted_loop,
        "scf.if" => conditional,
        "scf.while" => open_loop,
        "scf.execute_region" => |fit| branches(fit, 1),
        "scf.index_switch" => switch,
        _ => return None,
    };
    Some((Precedence::Links, recipe))
}

impl Fit<'_, '_> {
    /// How many values `lists` carry: as many as the pattern has, or else a few.
    fn carried(&mut self, lists: &[ListId]) -> usize {
        let given =
            lists.iter().map(|&list| self.sketch.lists[list].items.len()).max().unwrap_or(0);
        let drawn = self.palette.tape.pick(&[1, 1, 2, 1, 0, 3]);
        if given > 0 && !self.palette.tape.one_in(4) { given } else { drawn }
    }

    fn set_counter(&mut self, counters: &[(Var, Role)]) -> Option<()> {
        let usual = if self.palette.family.is_triton() { Type::int(32) } else { Type::index() };
        // A narrow counter reaches the ends of its range in few trips.
        let narrow = if self.palette.family.is_triton() { usual } else { Type::int(8) };
        let ty = self.palette.tape.pick(&[usual, usual, Type::int(32), Type::int(64), narrow]);
        for (var, role) in counters {
            self.sketch.suggest(*var, role.clone());
            self.sketch.same_type(counters[0].0, *var)?;
        }
        let is_pinned = |node| {
            self.sketch.ports(node).iter().any(|&var| {
                counters
                    .iter()
                    .any(|counter| self.sketch.vars.root(var) == self.sketch.vars.root(counter.0))
            })
        };
        // A constant that the pattern spells out has the last word.
        let pinned = (0..self.sketch.nodes.len())
            .filter(|&node| is_pinned(node))
            .find_map(|node| self.sketch.attr(node, "value")?.ty());
        self.sketch.set_type(counters[0].0, self.sketch.ty(counters[0].0).or(pinned).unwrap_or(ty))
    }
}

fn counted_loop(fit: &mut Fit) -> Option<()> {
    let (arguments, yielded) = fit.region(0, "scf.yield")?;
    let lists = [fit.operands(3)?, fit.results()?, yielded[0]];
    let count = fit.carried(&lists).max(fit.sketch.lists[arguments].items.len().saturating_sub(1));
    let count = if fit.sketch.lists[arguments].is_open() {
        count
    } else {
        fit.sketch.lists[arguments].items.len().checked_sub(1)?
    };
    fit.sketch.same_types(&lists, count)?;
    let arguments = fit.sketch.exactly(arguments, fit.sketch.lists[lists[0]].items.len() + 1)?;
    let carried = fit.sketch.lists.add(List::of(arguments[1..].to_vec()));
    fit.sketch.same_types(&[lists[0], carried], 0)?;
    let bounds = [Role::Between(0, 1), Role::Between(0, 4), Role::Between(1, 2)];
    let mut counters = vec![(arguments[0], Role::Any)];
    for (group, role) in bounds.into_iter().enumerate() {
        counters.push((fit.operand(group)?, role));
    }
    fit.set_counter(&counters)
}

fn conditional(fit: &mut Fit) -> Option<()> {
    let condition = fit.operand(0)?;
    fit.sketch.set_type(condition, Type::bool())?;
    let results = fit.results()?;
    let gives_nothing =
        !fit.sketch.lists[results].is_open() && fit.sketch.lists[results].items.is_empty();
    let has_else = fit.sketch.nodes[fit.node].bodies.get(1).is_some_and(Option::is_some);
    let count = if gives_nothing && !has_else && fit.palette.tape.one_in(2) { 1 } else { 2 };
    branches(fit, count)
}

/// Each of the first `count` regions yields the results.
fn branches(fit: &mut Fit, count: usize) -> Option<()> {
    let mut lists = vec![fit.results()?];
    for region in 0..count {
        lists.push(fit.region(region, "scf.yield")?.1[0]);
    }
    let carried = fit.carried(&lists);
    fit.sketch.same_types(&lists, carried)
}

fn switch(fit: &mut Fit) -> Option<()> {
    let drawn = Attr::ints(&[0, 1, 3][..1 + fit.palette.tape.below(3)]);
    let (cases, selector) = (fit.attr("cases").unwrap_or(drawn), fit.operand(0)?);
    fit.set_attr("cases", cases)?;
    fit.sketch.set_type(selector, Type::index())?;
    branches(fit, 1 + cases.as_ints()?.len())
}

/// Where the pattern allows it, the last carried value counts the rounds, so that the loop ends.
fn open_loop(fit: &mut Fit) -> Option<()> {
    let ((before, condition), (after, yielded)) =
        (fit.region(0, "scf.condition")?, fit.region(1, "scf.yield")?);
    let (inputs, outputs) =
        ([fit.operands(0)?, before, yielded[0]], [fit.results()?, after, *condition.get(1)?]);
    let (lists, goes_on) = ([inputs, outputs].concat(), fit.first(condition[0])?);
    let count = fit.carried(&lists) + 1;
    if lists.iter().any(|&list| !fit.sketch.lists[list].is_open()) || !fit.sketch.is_free(goes_on) {
        fit.sketch.same_types(&inputs, count)?;
        return fit.sketch.same_types(&outputs, count);
    }
    fit.sketch.same_types(&lists, count)?;
    let last = |list: ListId| fit.sketch.lists[list].items.last().copied();
    let [start, tested, next, counted, passed] =
        [inputs[0], before, yielded[0], after, outputs[2]].map(last);
    let (limit, step) = (fit.free(), fit.free());
    fit.set_counter(&[
        (start?, Role::Between(0, 1)),
        (limit, Role::Between(0, 4)),
        (step, Role::Between(1, 2)),
    ])?;
    fit.sketch.same_value(tested?, passed?)?;
    let test = fit.define(goes_on, "arith.cmpi", &[tested?, limit])?;
    fit.sketch.set_attr(test, "predicate", Attr::string("slt"))?;
    fit.define(next?, "arith.addi", &[counted?, step]).map(drop)
}

/// A call of a function that is made to fit it.
pub(super) fn call(fit: &mut Fit) -> Option<()> {
    let count = fit.palette.tape.pick(&[1, 2]);
    let operands = fit.sketch.close(fit.operands(0)?, count);
    fit.sketch.close(fit.results()?, 1);
    fit.keep_defaults(fit.node);
    // With a pointer, it may have effects.
    if let Some(&last) =
        operands.last().filter(|_| fit.palette.family.is_triton() && fit.palette.tape.one_in(2))
    {
        fit.draw(last, &[], |ty| ty.element().pointee().is_some());
    }
    let name = Attr::symbol_ref(fit.palette.tape.pick(&["g", "h"]));
    fit.set_attr("callee", fit.attr("callee").unwrap_or(name))
}
