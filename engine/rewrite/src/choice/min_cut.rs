//! The minimum cut of a flow network.

use std::collections::VecDeque;

pub(crate) const SINK: usize = 0;
pub(crate) const SOURCE: usize = 1;
/// All finite prices together become this many units, so that the arithmetic is exact.
const TOTAL_UNITS: f64 = (1u64 << 60) as f64;
/// More than all finite prices.
const FORBIDDEN: i128 = 1 << 61;
/// More than all forbidden edges.
const INFINITE: i128 = 1 << 92;

/// Its price is paid if `from` ends up on the source's side of the cut, and `to` on the sink's.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub from: usize,
    pub to: usize,
    pub price: f64,
    /// Whether to cut it only where nothing else but an infinite price would do.
    pub is_forbidden: bool,
}

/// For each node, whether it is on the source's side. Of equally cheap cuts, this has the most nodes there.
pub(crate) fn min_cut(nodes: usize, edges: &[Edge]) -> Vec<bool> {
    Network::new(nodes, edges).cut()
}

/// Push-relabel, which unlike augmenting paths stays near linear on long chains.
struct Network {
    /// Where each node's arcs start in `arcs`.
    starts: Vec<usize>,
    arcs: Vec<Arc>,
    /// A lower bound on each node's distance to [`SINK`]; the number of nodes if there is no path.
    heights: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Arc {
    to: usize,
    reverse: usize,
    room: i128,
}

impl Network {
    fn new(nodes: usize, edges: &[Edge]) -> Network {
        let mut starts = vec![0; nodes + 1];
        edges.iter().flat_map(|edge| [edge.from, edge.to]).for_each(|node| starts[node + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let total: f64 =
            edges.iter().map(|edge| edge.price).filter(|price| price.is_finite()).sum();
        let (mut arcs, mut free) = (vec![Arc::default(); 2 * edges.len()], starts.clone());
        for &Edge { from, to, price, is_forbidden } in edges {
            let [forward, backward] = [from, to].map(|node| {
                free[node] += 1;
                free[node] - 1
            });
            let room = if price.is_finite() {
                (price / total * TOTAL_UNITS) as i128 + FORBIDDEN * i128::from(is_forbidden)
            } else {
                INFINITE
            };
            arcs[forward] = Arc { to, reverse: backward, room };
            arcs[backward] = Arc { to: from, reverse: forward, room: 0 };
        }
        Network { starts, arcs, heights: vec![0; nodes] }
    }

    fn cut(mut self) -> Vec<bool> {
        let nodes = self.heights.len();
        let (mut excess, mut active) = (vec![0; nodes], VecDeque::new());
        excess[SOURCE] = i128::MAX;
        for arc in self.starts[SOURCE]..self.starts[SOURCE + 1] {
            self.push(SOURCE, arc, &mut excess, &mut active);
        }
        // Each node goes on from the arc where it stopped, so that one with many arcs is not scanned for each push.
        let (mut work, mut current) = (usize::MAX, Vec::new());
        while let Some(node) = active.pop_back() {
            if work > self.arcs.len() {
                self.measure_heights();
                work = 0;
                current.clone_from(&self.starts);
            }
            while excess[node] > 0 && self.heights[node] < nodes {
                let (arcs, arc) = (self.starts[node]..self.starts[node + 1], current[node]);
                if arc == arcs.end {
                    work += arcs.len() + 1;
                    current[node] = arcs.start;
                    let open = self.arcs[arcs].iter().filter(|arc| arc.room > 0);
                    self.heights[node] =
                        open.map(|arc| self.heights[arc.to] + 1).fold(nodes, usize::min);
                } else if self.arcs[arc].room > 0
                    && self.heights[self.arcs[arc].to] < self.heights[node]
                {
                    self.push(node, arc, &mut excess, &mut active);
                } else {
                    current[node] += 1;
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
        if amount > 0 && excess[to] == 0 && to > SOURCE {
            active.push_front(to);
        }
        excess[to] += amount;
    }

    fn measure_heights(&mut self) {
        let nodes = self.heights.len();
        self.heights.fill(nodes);
        self.heights[SINK] = 0;
        let mut queue = VecDeque::from([SINK]);
        while let Some(node) = queue.pop_front() {
            for &Arc { to, reverse, .. } in &self.arcs[self.starts[node]..self.starts[node + 1]] {
                if to != SOURCE && self.heights[to] == nodes && self.arcs[reverse].room > 0 {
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
            let edges = terms.iter().map(|&(from, to, price)| Edge { from, to, price, is_forbidden: false });
            let answers = min_cut(NODES, &Vec::from_iter(edges));
            let choices = (0..1 << (NODES - 2)).map(|bits| Vec::from_iter((0..NODES).map(|node| (bits << 2 | 1 << SOURCE) >> node & 1 == 1)));
            let least = choices.map(|choice| total(&terms, &choice)).fold(f64::INFINITY, f64::min);
            prop_assert_eq!((answers[SINK], answers[SOURCE]), (false, true));
            prop_assert_eq!(total(&terms, &answers), least);
        }
    }
}
