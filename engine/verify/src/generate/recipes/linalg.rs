//! Structured ops. Their indexing maps turn the extents of their loops into every operand's shape.

use rewarp_ir::{AffineExpr, AffineMap, AffineOp, Attr, DYNAMIC, OpSpec, Type};

use super::{Fit, Recipe, Urgency};
use crate::generate::catalog;
use crate::generate::palette::Palette;
use crate::generate::sketch::{Role, Var, ensure};

/// The most points of a loop nest, which keeps it quick to run.
const MOST_POINTS: i64 = 1 << 13;

pub(super) fn recipe(spec: &OpSpec) -> Option<(Urgency, Recipe)> {
    spec.formula.as_ref().map(|_| (Urgency::Narrow, structured as Recipe))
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
        self.words
            .mentions("lowering_config")
            .then(|| Attr::parse(&text, self.world.registry).ok())?
    }
}

fn structured(fit: &mut Fit) -> Option<()> {
    let spec = fit.sketch.nodes[fit.node].spec?;
    let has_own_body = !spec.formula.as_ref()?.gives_body();
    let (arguments, yielded) = if has_own_body || fit.sketch.nodes[fit.node].bodies[0].is_some() {
        Some(fit.region(0, "linalg.yield")?)
    } else {
        None
    }
    .unzip();
    let given = |fit: &Fit, list| fit.sketch.lists[list].items.len();
    let is_generic = fit.name() == "linalg.generic";
    let outputs = [fit.operands(1)?, fit.results()?];
    let wanted = yielded
        .as_ref()
        .map_or(0, |yielded| given(fit, yielded[0]))
        .max(1 + usize::from(is_generic && fit.palette.tape.one_in(8)));
    fit.sketch.same_types(
        &outputs,
        if arguments.is_some_and(|list| given(fit, list) > 0) {
            wanted.min(yielded.as_ref().map_or(1, |yielded| given(fit, yielded[0]).max(1)))
        } else {
            wanted
        },
    )?;
    let outputs = fit.sketch.close(outputs[0], 0);
    let listed: Option<Vec<_>> = fit
        .attr("indexing_maps")
        .and_then(|maps| maps.as_array()?.iter().map(|map| map.as_affine_map().cloned()).collect());
    let total = listed
        .as_ref()
        .map(Vec::len)
        .or(arguments.map(|list| given(fit, list)).filter(|&count| count > 0));
    let usual = if is_generic {
        fit.palette.tape.pick(&[1, 2, 1, 2, 3])
    } else {
        spec.formula.as_ref()?.inputs().max(1)
    };
    let inputs = fit.sketch.close(
        fit.operands(0)?,
        total.map_or(Some(usual), |total| total.checked_sub(outputs.len()))?,
    );
    let operands = [&inputs[..], &outputs].concat();
    let mut maps = match listed {
        Some(maps) => maps,
        None if is_generic => fit.draw_maps(&inputs, &outputs)?,
        None => fit.implied_maps(spec, &operands, inputs.len())?,
    };
    ensure(maps.len() == operands.len() && !outputs.is_empty())?;
    let reduced = reduced_loops(&maps, outputs.len());
    let shapes = fit.shapes(&maps, &operands)?;
    let takes_scalars = is_generic || fit.name() == "linalg.fill";
    let is_scalar = |at: usize| {
        takes_scalars
            && at < inputs.len()
            && shapes[at].is_empty()
            && fit.sketch.ty(operands[at]).is_none_or(|ty| !ty.is_tensor())
    };
    let mut parts: Vec<_> = (0..operands.len())
        .map(|at| (operands[at], Some(&shapes[at][..]).filter(|_| !is_scalar(at))))
        .collect();
    let arguments =
        arguments.map_or(Some(Vec::new()), |list| fit.sketch.exactly(list, operands.len()))?;
    let yielded =
        yielded.map_or(Some(Vec::new()), |lists| fit.sketch.exactly(lists[0], outputs.len()))?;
    parts.extend(arguments.iter().chain(&yielded).map(|&var| (var, None)));
    let element = fit.common_element(&parts, |ty| {
        ty.bit_width() >= Some(8) && (has_own_body || !ty.is_index())
    })?;
    let is_reduction = reduced.contains(&true);
    for (at, &output) in outputs.iter().enumerate() {
        let dynamic = maps[inputs.len() + at]
            .results
            .iter()
            .zip(&shapes[inputs.len() + at])
            .filter(|dim| *dim.1 == DYNAMIC);
        let source = |(index, _)| {
            inputs.iter().zip(&maps).find_map(|(&input, map)| {
                Some((input, map.results.iter().position(|other| other == index)?))
            })
        };
        let is_read = is_reduction || fit.palette.tape.one_in(6);
        fit.sketch.suggest(
            output,
            Role::Destination { sizes: dynamic.filter_map(source).collect(), is_read },
        );
        if let Some(&result) = yielded.get(at).filter(|&&result| fit.sketch.is_free(result)) {
            let carried = Some(arguments[inputs.len() + at]).filter(|_| is_read);
            fit.formula(result, &arguments[..inputs.len()], carried, (element, reduced.len()))?;
        }
    }
    if let Some(tiling) = fit.palette.tiling(&reduced).filter(|_| {
        fit.sketch.needs_attr(fit.node, "lowering_config") || fit.palette.tape.one_in(3)
    }) {
        fit.set_attr("lowering_config", tiling)?;
    }
    fit.keep_defaults(fit.node);
    if is_generic {
        let kinds = reduced
            .iter()
            .map(|&is_reduced| Attr::string(if is_reduced { "reduction" } else { "parallel" }));
        fit.set_attr("iterator_types", Attr::array(kinds))?;
        fit.set_attr("indexing_maps", Attr::array(maps.drain(..).map(Attr::affine_map)))?;
    }
    Some(())
}

impl Fit<'_, '_> {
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
