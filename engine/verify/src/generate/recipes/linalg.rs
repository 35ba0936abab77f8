//! Structured ops. Their indexing maps turn the extents of their loops into every operand's shape.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp, Attr, DYNAMIC, Formula, OpSpec, Type};

use super::{Fit, Precedence, Recipe};
use crate::generate::catalog;
use crate::generate::palette::Palette;
use crate::generate::sketch::{Role, Var, ensure};

/// The most points of a loop nest, which keeps it quick to run.
const MOST_POINTS: i64 = 1 << 13;

pub(super) fn recipe(spec: &OpSpec) -> Option<(Precedence, Recipe)> {
    spec.formula.as_ref().map(|_| (Precedence::Narrow, structured as Recipe))
}

/// For each loop, whether the last `outputs` operands leave it out.
pub(in crate::generate) fn reduced_loops(maps: &[AffineMap], outputs: usize) -> Vec<bool> {
    let is_kept = |dim| {
        maps.iter().rev().take(outputs).any(|map| map.results.contains(&AffineExpr::Dim(dim)))
    };
    (0..maps.first().map_or(0, |map| map.dims)).map(|dim| !is_kept(dim)).collect()
}

impl Palette<'_> {
    /// IREE's tile sizes for loops that are reductions or not.
    pub(in crate::generate) fn tiling(&mut self, reduced: &[bool]) -> Option<Attr> {
        let mut sizes = |level| {
            let size = |&is_reduced: &bool| {
                if is_reduced == level { self.tape.pick(&[4, 2, 3, 1, 8, 5, 0]) } else { 0 }
            };
            reduced.iter().map(size).collect::<Vec<_>>()
        };
        let text = format!(
            "#iree_gpu.lowering_config<{{reduction = {:?}, thread = {:?}}}>",
            sizes(true),
            sizes(false)
        );
        self.vocabulary
            .mentions("lowering_config")
            .then(|| Attr::parse(&text, self.world.registry).ok())?
    }
}

/// The values of a structured op. One whose body is implied has no arguments and yields nothing here.
struct Nest {
    inputs: Vec<Var>,
    outputs: Vec<Var>,
    arguments: Vec<Var>,
    yielded: Vec<Var>,
}

fn structured(fit: &mut Fit) -> Option<()> {
    let (spec, is_generic) = (fit.sketch.nodes[fit.node].spec?, fit.name() == "linalg.generic");
    let listed = fit.attr("indexing_maps").and_then(Attr::as_array);
    let nest = fit.nest(spec.formula.as_ref()?, listed.map(<[_]>::len))?;
    let operands = [&nest.inputs[..], &nest.outputs].concat();
    let maps = match listed {
        Some(maps) => maps.iter().map(|map| map.as_affine_map().cloned()).collect::<Option<_>>()?,
        None if is_generic => fit.draw_maps(&nest.inputs, &nest.outputs)?,
        None => fit.implied_maps(spec, &operands, nest.inputs.len())?,
    };
    ensure(maps.len() == operands.len() && !nest.outputs.is_empty())?;
    let (reduced, shapes) =
        (reduced_loops(&maps, nest.outputs.len()), fit.shapes(&maps, &operands)?);
    fit.set_elements(&nest, &shapes)?;
    fit.fill_outputs(&nest, &maps, &reduced)?;
    let is_tiled = fit.sketch.needs_attr(fit.node, "lowering_config") || fit.palette.tape.one_in(3);
    if let Some(tiling) = fit.palette.tiling(&reduced).filter(|_| is_tiled) {
        fit.set_attr("lowering_config", tiling)?;
    }
    fit.keep_defaults(fit.node);
    if is_generic {
        let kind =
            |&is_reduced: &bool| Attr::string(if is_reduced { "reduction" } else { "parallel" });
        fit.set_attr("iterator_types", Attr::array(reduced.iter().map(kind)))?;
        fit.set_attr("indexing_maps", Attr::array(maps.into_iter().map(Attr::affine_map)))?;
    }
    Some(())
}

impl Fit<'_, '_> {
    /// Decides how many values there are. The op may list a map for each of `listed` operands.
    fn nest(&mut self, formula: &Formula, listed: Option<usize>) -> Option<Nest> {
        let has_body = !formula.gives_body() || self.sketch.nodes[self.node].bodies[0].is_some();
        let body = if has_body { Some(self.region(0, "linalg.yield")?) } else { None };
        let body = body.map(|(arguments, yielded)| [arguments, yielded[0]]);
        let [arguments, yielded] =
            body.map_or([0; 2], |lists| lists.map(|list| self.sketch.lists[list].items.len()));
        let is_generic = self.name() == "linalg.generic";
        let has_two = is_generic && arguments + yielded == 0 && self.palette.tape.one_in(8);
        self.sketch.same_types(
            &[self.operands(1)?, self.results()?],
            yielded.max(1 + usize::from(has_two)),
        )?;
        let outputs = self.sketch.close(self.operands(1)?, 0);
        let count = match listed.or(Some(arguments).filter(|&count| count > 0)) {
            Some(total) => total.saturating_sub(outputs.len()),
            None if is_generic => self.palette.tape.pick(&[1, 2, 1, 2, 3]),
            None => formula.inputs().max(1),
        };
        let inputs = self.sketch.close(self.operands(0)?, count);
        let Some([arguments, yielded]) = body else {
            return Some(Nest { inputs, outputs, arguments: Vec::new(), yielded: Vec::new() });
        };
        let arguments = self.sketch.exactly(arguments, inputs.len() + outputs.len())?;
        Some(Nest {
            yielded: self.sketch.exactly(yielded, outputs.len())?,
            inputs,
            outputs,
            arguments,
        })
    }

    /// Mostly one element type for all. A body that the pattern spells out may convert, and so does an implied one.
    fn set_elements(&mut self, nest: &Nest, shapes: &[Vec<i64>]) -> Option<()> {
        let takes_scalars = matches!(self.name().as_str(), "linalg.generic" | "linalg.fill");
        let mut groups = Vec::new();
        for (at, &operand) in nest.inputs.iter().chain(&nest.outputs).enumerate() {
            let output = at.checked_sub(nest.inputs.len());
            let is_scalar = takes_scalars
                && output.is_none()
                && shapes[at].is_empty()
                && !self.sketch.ty(operand).is_some_and(Type::is_tensor);
            let elements = nest
                .arguments
                .get(at)
                .into_iter()
                .chain(output.and_then(|output| nest.yielded.get(output)));
            let whole = (operand, Some(&shapes[at][..]).filter(|_| !is_scalar));
            groups.push(
                [whole].into_iter().chain(elements.map(|&var| (var, None))).collect::<Vec<_>>(),
            );
        }
        let (is_implied, is_mixed) = (nest.yielded.is_empty(), self.palette.tape.one_in(3));
        let converts = self.sketch.nodes[self.node].spec?.attr("cast").is_some();
        let groups = match groups.split_at(nest.inputs.len()) {
            (inputs, outputs) if is_mixed && is_implied && converts => {
                vec![inputs.concat(), outputs.concat()]
            }
            _ if is_mixed
                && !is_implied
                && !nest.yielded.iter().any(|&var| self.sketch.is_free(var)) =>
            {
                groups
            }
            _ => vec![groups.concat()],
        };
        let is_allowed = |ty: Type| ty.bit_width() >= Some(8) && !(is_implied && ty.is_index());
        groups.iter().try_for_each(|parts| self.common_element(parts, is_allowed).map(drop))
    }

    /// Says what each output starts as, and computes what the pattern leaves open of the body.
    fn fill_outputs(&mut self, nest: &Nest, maps: &[AffineMap], reduced: &[bool]) -> Option<()> {
        let (count, is_reduction) = (nest.inputs.len(), reduced.contains(&true));
        let source = |index: &AffineExpr| {
            let mut inputs = nest.inputs.iter().zip(maps);
            inputs.find_map(|(&input, map)| {
                Some((input, map.results.iter().position(|other| other == index)?))
            })
        };
        for (at, &output) in nest.outputs.iter().enumerate() {
            let dynamic = maps[count + at]
                .results
                .iter()
                .zip(self.shape(output)?)
                .filter(|dim| *dim.1 == DYNAMIC);
            let is_read = is_reduction || self.palette.tape.one_in(6);
            self.sketch.suggest(
                output,
                Role::Destination {
                    sizes: dynamic.filter_map(|dim| source(dim.0)).collect(),
                    is_read,
                },
            );
            if let Some(&result) =
                nest.yielded.get(at).filter(|&&result| self.sketch.is_free(result))
            {
                let carried = Some(nest.arguments[count + at]).filter(|_| is_read);
                self.formula(
                    result,
                    &nest.arguments[..count],
                    carried,
                    (self.element(output)?, reduced.len()),
                )?;
            }
        }
        Some(())
    }

    /// The maps of a named op, whose attributes are drawn on the way.
    fn implied_maps(
        &mut self,
        spec: &OpSpec,
        operands: &[Var],
        inputs: usize,
    ) -> Option<Vec<AffineMap>> {
        let (first, last) = (*operands.first()?, *operands.last()?);
        let known = [last, first].map(|var| self.shape(var).map(<[i64]>::len));
        let rank = known[0].or(known[1].filter(|&rank| rank > 0)).unwrap_or(self.palette.rank());
        let mut ranks = vec![rank; operands.len()];
        match self.name().as_str() {
            "linalg.fill" => ranks[0] = 0,
            "linalg.transpose" => drop(self.order("permutation", rank)?),
            name @ ("linalg.broadcast" | "linalg.reduce") => {
                let (full, thin) = if name == "linalg.reduce" {
                    (known[1], known[0])
                } else {
                    (known[0], known[1])
                };
                let count =
                    self.attr("dimensions").and_then(Attr::as_ints).map_or(1, |given| given.len());
                let full = full.or(thin.map(|thin| thin + count)).unwrap_or(rank.max(count + 1));
                let drawn = Attr::ints(&[self.palette.tape.below(full) as i64]);
                self.set_attr("dimensions", self.attr("dimensions").unwrap_or(drawn))?;
                ranks.fill(full);
            }
            _ => {}
        }
        let maps =
            |fit: &Self| spec.formula.as_ref()?.default_maps(&ranks, inputs, |name| fit.attr(name));
        let windows = maps(self)?
            .first()?
            .results
            .iter()
            .filter(|index| matches!(index, AffineExpr::Binary(..)))
            .count();
        for name in ["strides", "dilations"].into_iter().filter(|name| spec.attr(name).is_some()) {
            let factors = (0..windows).map(|_| self.palette.tape.pick(&[1, 2, 1, 3])).collect();
            self.set_attr(
                name,
                self.attr(name).unwrap_or(Attr::dense(
                    Type::tensor(&[windows as i64], Type::int(64), None),
                    factors,
                )),
            )?;
        }
        maps(self)
    }

    /// Maps for a generic op that suit the shapes that are known.
    fn draw_maps(&mut self, inputs: &[Var], outputs: &[Var]) -> Option<Vec<AffineMap>> {
        // Each loop's extent, if a known shape gives it, and whether it is a reduction.
        let mut loops: Vec<(Option<i64>, bool)> = Vec::new();
        let operands = [inputs, outputs].concat();
        let mut indices: Vec<Option<Vec<usize>>> = vec![None; operands.len()];
        let has_output = outputs.iter().any(|&var| self.shape(var).is_some());
        for at in (0..operands.len()).rev() {
            let Some(shape) = self.shape(operands[at]) else { continue };
            let mut own = Vec::new();
            for &size in shape {
                let same: Vec<_> = (0..loops.len())
                    .filter(|dim| loops[*dim].0 == Some(size) && !own.contains(dim))
                    .collect();
                let is_reduced = at < inputs.len() && (has_output || self.palette.tape.one_in(4));
                own.push(self.palette.tape.choose(&same).unwrap_or_else(|| {
                    loops.push((Some(size), is_reduced));
                    loops.len() - 1
                }));
            }
            indices[at] = Some(own);
        }
        if loops.is_empty() && !has_output {
            loops.resize(self.palette.rank(), (None, false));
        }
        let has_open_input = indices[..inputs.len()].contains(&None);
        if has_open_input && self.palette.tape.one_in(3) {
            loops.push((None, true));
        }
        let mut order: Vec<_> = (0..loops.len()).collect();
        if self.palette.tape.one_in(4) {
            self.palette.tape.shuffle(&mut order);
        }
        let mut is_first = true;
        let mut maps = Vec::new();
        for (at, known) in indices.into_iter().enumerate() {
            let (is_input, tape) = (at < inputs.len(), &mut *self.palette.tape);
            let is_open_input = is_input && known.is_none();
            // The first open input spans the whole nest, so that each loop has an extent.
            let is_whole = is_open_input && std::mem::take(&mut is_first);
            let mut own = known.unwrap_or_else(|| {
                (0..loops.len())
                    .filter(
                        |&dim| if is_input { is_whole || !tape.one_in(3) } else { !loops[dim].1 },
                    )
                    .collect()
            });
            if is_open_input && tape.one_in(4) {
                tape.shuffle(&mut own);
            }
            let mut results: Vec<_> =
                own.into_iter().map(|dim| AffineExpr::Dim(order[dim])).collect();
            if is_open_input && !is_whole && results.len() > 1 && tape.one_in(3) {
                let (outer, inner) = (results.remove(0), results.pop()?);
                let (op, factor) = tape.pick(&[
                    (AffineOp::Mul, 1),
                    (AffineOp::Mul, 2),
                    (AffineOp::Mul, 3),
                    (AffineOp::Mul, 1),
                    (AffineOp::FloorDiv, 2),
                    (AffineOp::Mod, 3),
                ]);
                results.push(AffineExpr::binary(
                    AffineOp::Add,
                    AffineExpr::binary(op, outer, AffineExpr::Constant(factor)),
                    inner,
                ));
            }
            maps.push(AffineMap { dims: loops.len(), symbols: 0, results });
        }
        Some(maps)
    }

    /// The shape of each operand, for extents that suit those that are known.
    fn shapes(&mut self, maps: &[AffineMap], operands: &[Var]) -> Option<Vec<Vec<i64>>> {
        let known = maps
            .iter()
            .zip(operands)
            .filter_map(|(map, &var)| Some(map.results.iter().zip(self.shape(var)?)));
        let known: Vec<_> = known.flatten().map(|(index, &size)| (index, size)).collect();
        let given =
            |dim| known.iter().find(|known| *known.0 == AffineExpr::Dim(dim)).map(|known| known.1);
        let windows: Vec<_> = maps
            .iter()
            .flat_map(|map| &map.results)
            .filter(|index| !matches!(index, AffineExpr::Dim(_)))
            .collect();
        let (count, mut extents) = (maps[0].dims, Vec::new());
        let reach = |index: &AffineExpr, extents: &[i64]| {
            let last = |dim: usize| extents.get(dim).map_or(0, |extent| extent.max(&1) - 1);
            // A remainder peaks before the end of a loop.
            (0..3)
                .map(|back| {
                    index.eval(
                        &(0..count).map(|dim| (last(dim) - back).max(0)).collect::<Vec<_>>(),
                        &[],
                    )
                })
                .max()
                .flatten()
                .map(|most| most + 1)
        };
        for dim in 0..count {
            let moves = |index: &&AffineExpr| {
                reach(index, &[vec![1; dim], vec![9]].concat()) != reach(index, &[])
            };
            let mut extent = if windows.iter().any(moves) {
                self.palette.tape.pick(&[3, 2, 4, 1, 5, 7])
            } else {
                self.palette.size()
            };
            let points = extents
                .iter()
                .fold(1i64, |points, &extent: &i64| points.saturating_mul(extent.max(1)));
            let overruns = |extent| {
                known.iter().any(|&(index, size)| {
                    size != DYNAMIC
                        && reach(index, &[&extents[..], &[extent]].concat()) > Some(size)
                })
            };
            while extent > 1
                && (points.saturating_mul(extent) > MOST_POINTS >> (count - 1 - dim).min(8)
                    || overruns(extent))
            {
                extent /= 2;
            }
            extents.push(given(dim).unwrap_or(extent));
        }
        let fits = |&(index, size): &(&AffineExpr, i64)| {
            size == DYNAMIC || reach(index, &extents) <= Some(size)
        };
        ensure(known.iter().all(fits))?;
        let size = |index: &AffineExpr| {
            if let AffineExpr::Dim(dim) = index {
                Some(extents[*dim])
            } else {
                reach(index, &extents).filter(|&size| size > 0)
            }
        };
        let shape = |(map, &var): (&AffineMap, _)| {
            self.shape(var).map_or_else(
                || map.results.iter().map(size).collect(),
                |shape| Some(shape.to_vec()),
            )
        };
        maps.iter().zip(operands).map(shape).collect()
    }

    /// Defines `result` from the inputs' elements, and from what the output holds if that is `carried`.
    fn formula(
        &mut self,
        result: Var,
        inputs: &[Var],
        carried: Option<Var>,
        (element, loops): (Type, usize),
    ) -> Option<()> {
        let mut terms = inputs.to_vec();
        if self.name() == "linalg.generic"
            && loops > 0
            && self.palette.tape.one_in(5)
            && !element.is_index()
        {
            let (index, mut number) = (self.free(), self.free());
            let (node, dim) =
                (self.define(index, "linalg.index", &[])?, self.palette.tape.below(loops));
            self.sketch.set_attr(node, "dim", Attr::i64(dim as i64))?;
            self.sketch.nodes[node].parent = Some((self.node, 0));
            self.sketch
                .set_type(number, if element.is_float() { Type::int(32) } else { element })?;
            self.define(number, "arith.index_cast", &[index])?;
            if element.is_float() {
                let integer =
                    std::mem::replace(&mut number, self.sketch.add_var(Default::default()));
                self.sketch.set_type(number, element)?;
                self.define(number, "arith.sitofp", &[integer])?;
            }
            terms.push(number);
        }
        if terms.len() == 1 && self.name() != "linalg.reduce" && !self.palette.tape.one_in(3)
            || terms.is_empty()
        {
            terms.push(self.free());
        }
        let mut sum = terms[0];
        for &term in &terms[1..] {
            let (next, name) = (self.free(), catalog::total_op(self.palette.tape, element));
            self.sketch.set_type(next, element)?;
            let node = self.define(next, name, &[sum, term])?;
            self.keep_defaults(node);
            sum = next;
        }
        match carried {
            Some(carried) => self.combine(result, [sum, carried], element),
            None => self.sketch.same_value(result, sum),
        }
    }
}
