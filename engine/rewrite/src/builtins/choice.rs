//! Choices: what goes with `minimize`.

use rewarp_ir::{Op, Place, Symbol};

use crate::Val;
use crate::choice::Note;
use crate::choice::min_cut::{Edge, SOURCE, min_cut};
use crate::stop::Eval;
use crate::val::check_length;

builtins! {
    /// Gives `rewarp explain` the reason why an op stays as it is: a string, or a tuple of the parts of a phrase. Unlike a remark, nothing else shows it.
    Rewrite "note<T>(about: Op, reason: T)" |m, about: Op, reason: &Val| {
        if let Some(log) = &mut m.log {
            log.notes.push(Note { rule: m.ledger.rule, about, reason: reason.clone() });
        }
    };
    /// Is the op at a [place](explain.md#places), such as "kernel.py:42 tt.reduce"?
    Function "is_at(op: Op, place: String) -> Bool" |m, op: Op, place: Symbol| {
        if !m.places.contains_key(&place) {
            m.places.insert(place, place.parse::<Place>()?.locate(m.module));
        }
        m.places[&place].has(m.module, op, None)
    };
    /// The minimum cut of a network whose nodes are numbered: for each node, is it on the side of the source, node 1,
    /// and not of the sink, node 0? An edge is `(from, to, capacity)`. Of equal cuts, it gives the largest source side.
    Function "min_cut(terms: List<(Int, Int, Float)>) -> List<Bool>" |_, edges: &[Val]| {
        let edges = edges.iter().map(edge).collect::<Eval<Vec<_>>>()?;
        let nodes = edges.iter().fold(SOURCE, |last, edge| last.max(edge.from).max(edge.to)) + 1;
        check_length(nodes)?;
        min_cut(nodes, &edges)
    };
}

fn edge(written: &Val) -> Eval<Edge> {
    let parts: &[Val] = written.get()?;
    let price: f64 = parts[2].get()?;
    if price.is_nan() || price < 0.0 {
        return Err(format!("a term cannot have the price {price}").into());
    }
    Ok(Edge { from: parts[0].get()?, to: parts[1].get()?, price, is_forbidden: false })
}
