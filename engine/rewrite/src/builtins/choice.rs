//! Yes-or-no choices that are made together, exactly, as a minimum cut.

use std::collections::VecDeque;

use crate::Val;
use crate::stop::Eval;
use crate::val::check_length;

const FALSE: usize = 0;
const TRUE: usize = 1;
/// All finite prices together become this many units, so that the arithmetic is exact.
const TOTAL_UNITS: f64 = (1u64 << 60) as f64;
const INFINITE: i128 = 1 << 62;

builtins! {
    /// Answers numbered questions so that the terms cost least. A term `(a, b, price)` is paid if `a` is true and `b` is
    /// false, so an infinite price means that `a` implies `b`. Number 0 is always false, and 1 is always true. Of equally
    /// cheap sets of answers, it gives the one with the most that are true.
    Function "cheapest_answers(terms: List<(Int, Int, Float)>) -> List<Bool>" |_, terms: &[Val]| {
        Network::new(&terms.iter().map(term).collect::<Eval<Vec<_>>>()?)?.cut()
    };
}

fn term(written: &Val) -> Eval<(usize, usize, f64)> {
    let parts: &[Val] = written.get()?;
    let price: f64 = parts[2].get()?;
    if price.is_nan() || price < 0.0 {
        return Err(format!("a term cannot have the price {price}").into());
    }
    Ok((parts[0].get()?, parts[1].get()?, price))
}

/// Push-relabel, which unlike augmenting paths stays near linear on long chains.
struct Network {
    /// Where each node's arcs start in `arcs`.
    starts: Vec<usize>,
    arcs: Vec<Arc>,
    /// A lower bound on each node's distance to [`FALSE`]; the number of nodes if there is no path.
    heights: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Arc {
    to: usize,
    reverse: usize,
    room: i128,
}

impl Network {
    fn new(terms: &[(usize, usize, f64)]) -> Eval<Network> {
        let nodes = terms.iter().fold(TRUE, |last, term| last.max(term.0).max(term.1)) + 1;
        check_length(nodes)?;
        let mut starts = vec![0; nodes + 1];
        terms.iter().flat_map(|term| [term.0, term.1]).for_each(|node| starts[node + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let total: f64 = terms.iter().map(|term| term.2).filter(|price| price.is_finite()).sum();
        let (mut arcs, mut free) = (vec![Arc::default(); 2 * terms.len()], starts.clone());
        for &(from, to, price) in terms {
            let [forward, backward] = [from, to].map(|node| {
                free[node] += 1;
                free[node] - 1
            });
            let room =
                if price.is_finite() { (price / total * TOTAL_UNITS) as i128 } else { INFINITE };
            arcs[forward] = Arc { to, reverse: backward, room };
            arcs[backward] = Arc { to: from, reverse: forward, room: 0 };
        }
        Ok(Network { starts, arcs, heights: vec![0; nodes] })
    }

    fn cut(mut self) -> Vec<bool> {
        let nodes = self.heights.len();
        let (mut excess, mut active) = (vec![0; nodes], VecDeque::new());
        excess[TRUE] = i128::MAX;
        for arc in self.starts[TRUE]..self.starts[TRUE + 1] {
            self.push(TRUE, arc, &mut excess, &mut active);
        }
        let mut work = usize::MAX;
        while let Some(node) = active.pop_back() {
            if work > self.arcs.len() {
                self.measure_heights();
                work = 0;
            }
            while excess[node] > 0 && self.heights[node] < nodes {
                let mut lowest = nodes;
                for arc in self.starts[node]..self.starts[node + 1] {
                    let Arc { to, room, .. } = self.arcs[arc];
                    if room > 0 && self.heights[to] < self.heights[node] {
                        self.push(node, arc, &mut excess, &mut active);
                    } else if room > 0 {
                        lowest = lowest.min(self.heights[to] + 1);
                    }
                }
                if excess[node] > 0 {
                    self.heights[node] = lowest;
                    work += self.starts[node + 1] - self.starts[node] + 1;
                }
            }
        }
        self.measure_heights();
        self.heights.iter().map(|&height| height == nodes).collect()
    }

    fn push(&mut self, from: usize, arc: usize, excess: &mut [i128], active: &mut VecDeque<usize>) {
        let Arc { to, reverse, room } = self.arcs[arc];
        let amount = room.min(excess[from]);
        self.arcs[arc].room -= amount;
        self.arcs[reverse].room += amount;
        excess[from] -= amount;
        if amount > 0 && excess[to] == 0 && to > TRUE {
            active.push_front(to);
        }
        excess[to] += amount;
    }

    fn measure_heights(&mut self) {
        let nodes = self.heights.len();
        self.heights.fill(nodes);
        self.heights[FALSE] = 0;
        let mut queue = VecDeque::from([FALSE]);
        while let Some(node) = queue.pop_front() {
            for &Arc { to, reverse, .. } in &self.arcs[self.starts[node]..self.starts[node + 1]] {
                if to != TRUE && self.heights[to] == nodes && self.arcs[reverse].room > 0 {
                    self.heights[to] = self.heights[node] + 1;
                    queue.push_back(to);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const NODES: usize = 8;

    fn total(terms: &[(usize, usize, f64)], answers: &[bool]) -> f64 {
        terms.iter().filter(|term| answers[term.0] && !answers[term.1]).map(|term| term.2).sum()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_other_answers_cost_less(terms in prop::collection::vec((0..NODES, 0..NODES, 0..9u8), 0..24)) {
            let price = |units| if units == 8 { f64::INFINITY } else { f64::from(units) };
            let terms: Vec<_> = terms.into_iter().map(|(a, b, units)| (a, b, price(units))).collect();
            let answers = Network::new(&terms).ok().unwrap().cut();
            let choices = (0..1 << (NODES - 2)).map(|bits| Vec::from_iter((0..NODES).map(|node| (bits << 2 | 1 << TRUE) >> node & 1 == 1)));
            let least = choices.map(|choice| total(&terms, &choice)).fold(f64::INFINITY, f64::min);
            prop_assert_eq!((answers[FALSE], answers[TRUE]), (false, true));
            prop_assert_eq!(total(&terms, &answers), least);
        }
    }
}
