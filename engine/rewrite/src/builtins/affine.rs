//! Affine arithmetic on the IR's integers and sizes. An `Int` is an `Affine`, and `+`, `-` and `*` apply.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp, Attr, Op, Value};

use crate::Val;
use crate::stop::Eval;
use crate::sum::{Atom, Sum, Variable};

builtins! {
    /// An integer value, as an unknown.
    Function "variable(value: Value) -> Affine" |_, value: Value| Sum::from(Atom::Variable(Variable { value, dimension: None }));
    /// The size of one dimension of a value, as an unknown.
    Function "variable(value: Value, dimension: Int) -> Affine" |_, value: Value, dimension: usize| {
        Sum::from(Atom::Variable(Variable { value, dimension: Some(dimension) }))
    };
    /// The quotient by a positive number, rounded down.
    Function "floor_div(a: Affine, b: Int) -> Affine" |_, a: Sum, b: Sum| divide(a, AffineOp::FloorDiv, &b)?;
    /// The quotient by a positive number, rounded up.
    Function "ceil_div(a: Affine, b: Int) -> Affine" |_, a: Sum, b: Sum| divide(a, AffineOp::CeilDiv, &b)?;
    /// The remainder by a positive number, which is never negative.
    Function "modulo(a: Affine, b: Int) -> Affine" |_, a: Sum, b: Sum| divide(a, AffineOp::Mod, &b)?;

    /// Its value, if it has no unknowns.
    Field "int(of: Affine) -> Int?" |_, of: Sum| of.as_constant();
    /// What it adds to its terms.
    Field "addend(of: Affine) -> Int" |_, of: Sum| of.constant;
    /// Each unknown or division that it adds up, with its factor. Those of older values come first.
    Field "terms(of: Affine) -> List<(Affine, Int)>" |_, of: Sum| {
        Val::list(of.terms.into_iter().map(|(term, factor)| (Sum::from(term.atom), factor)))
    };
    /// Its unknowns, those in divisions included, each once.
    Field "unknowns(of: Affine) -> List<Affine>" |_, of: Sum| {
        let mut leaves = of.leaves();
        leaves.sort();
        leaves.dedup();
        Val::list(leaves.into_iter().cloned().map(Sum::from))
    };
    /// The largest number in it, without its sign.
    Field "magnitude(of: Affine) -> Int" |_, of: Sum| of.magnitude();
    /// The value that it is, or that it is a size of.
    Field "value(of: Affine) -> Value?" |_, of: Sum| as_variable(&of).map(|variable| variable.value);
    /// The dimension that it is the size of.
    Field "dimension(of: Affine) -> Int?" |_, of: Sum| as_variable(&of).and_then(|variable| variable.dimension);
    /// The input of a map that it is. Symbols are numbered after dimensions.
    Field "input(of: Affine) -> Int?" |_, of: Sum| if let Some(&Atom::Input(input)) = of.as_atom() { Some(input) } else { None };
    /// Its parts, if it is one division: `kind` is `floordiv`, `ceildiv` or `mod`.
    Field "division(of: Affine) -> (kind: String, dividend: Affine, divisor: Int)?" |_, of: Sum| match of.as_atom() {
        Some(Atom::Division(operator, dividend, divisor)) => {
            let kind = match operator {
                AffineOp::FloorDiv => "floordiv",
                AffineOp::CeilDiv => "ceildiv",
                _ => "mod",
            };
            Val::list([kind.into(), dividend.clone().into(), Val::Int(*divisor)])
        }
        _ => Val::None,
    };

    /// The results of an affine map, over its inputs. `none` if one multiplies or divides by an input.
    Field "expressions(of: Attr) -> List<Affine>?" |_, of: Attr| of.as_affine_map().and_then(|map| {
        map.results.iter().map(|result| Sum::of_expr(result, map.dims)).collect::<Option<Vec<_>>>()
    });
    /// How many dimensions and symbols an affine map takes.
    Field "input_count(of: Attr) -> Int?" |_, of: Attr| of.as_affine_map().map(|map| map.dims + map.symbols);
    /// The expression with these in place of its inputs; `none` if that is too large to hold.
    Function "substitute(expression: Affine, inputs: List<Affine>) -> Affine?" |_, expression: Sum, inputs: Vec<Sum>| {
        expression.substitute(&|atom| match atom {
            Atom::Input(input) => inputs.get(*input).cloned(),
            _ => Some(atom.clone().into()),
        })
    };
    /// The map that gives `results` when it is applied to `unknowns`.
    Function "affine_map(unknowns: List<Affine>, results: List<Affine>) -> Attr" |_, unknowns: Vec<Sum>, results: Vec<Sum>| {
        let dim = |atom: &Atom| unknowns.iter().position(|unknown| unknown.as_atom() == Some(atom)).map(AffineExpr::Dim);
        let results = results.iter().map(|result| result.to_expr(&dim)).collect::<Option<_>>();
        Attr::affine_map(AffineMap { dims: unknowns.len(), symbols: 0, results: results.ok_or("a result has an unknown that is not listed")? })
    };
    /// The map from a structured op's loops to each operand's indices, whether it is listed or implied.
    Function "indexing_maps(of: Op) -> List<Attr>?" |m, of: Op| {
        m.module.indexing_maps(of).map(|maps| Val::list(maps.into_iter().map(Attr::affine_map)))
    };
}

fn divide(dividend: Sum, operator: AffineOp, divisor: &Sum) -> Eval<Sum> {
    Ok(dividend
        .apply(operator, divisor)
        .ok_or("the divisor is not positive, or the dividend has too many terms")?)
}

fn as_variable(sum: &Sum) -> Option<Variable> {
    if let Some(&Atom::Variable(variable)) = sum.as_atom() { Some(variable) } else { None }
}
