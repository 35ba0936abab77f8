//! Structured ops: loop nests that indexing maps and a scalar body describe.

mod body;
mod formula;
mod syntax;

pub(crate) use body::Body;
pub use formula::Formula;
pub(super) use syntax::{NATIVES, parse_leading, print_leading};

use super::shapes::{self, agree};
use super::{Check, entry_arguments, yielded};
use crate::verify::{Checked, require};
use crate::{AffineExpr, AffineMap, Attr, DYNAMIC, Module, Op, OpSpec, Symbol, Type, TypeKind};

pub(super) const CHECKS: &[(&str, Check)] = &[
    ("linalg.fill", check_fill),
    ("linalg.index", check_index),
    ("linalg.map", check_map),
    ("linalg.pack", |module, op| check_packing(module, op, 0, 1)),
    ("linalg.unpack", |module, op| check_packing(module, op, 1, 0)),
];

/// A structured op sees a vector as one element.
fn is_indexed(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Tensor { .. } | TypeKind::MemRef { .. })
}

fn element(ty: Type) -> Type {
    if is_indexed(ty) { ty.element() } else { ty }
}

fn shape(ty: Type) -> &'static [i64] {
    ty.shape().filter(|_| is_indexed(ty)).unwrap_or_default()
}

/// The maps of an op without the attribute `indexing_maps`.
fn default_maps(
    spec: &OpSpec,
    types: &[Type],
    inputs: usize,
    attrs: &[(Symbol, Attr)],
) -> Option<Vec<AffineMap>> {
    let ranks: Vec<_> = types.iter().map(|&ty| shape(ty).len()).collect();
    let attr = |name: &str| attrs.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1);
    spec.formula.as_ref()?.default_maps(&ranks, inputs, attr)
}

impl Module {
    /// For a structured op, the map from its loops to each operand's indices, whether listed or implied.
    pub fn indexing_maps(&self, op: Op) -> Option<Vec<AffineMap>> {
        let spec = self.spec(op).filter(|spec| spec.formula.is_some())?;
        match self.attr(op, "indexing_maps").filter(|_| spec.attr("indexing_maps").is_some()) {
            Some(maps) => maps.as_array()?.iter().map(|map| map.as_affine_map().cloned()).collect(),
            None => self.implied_maps(op, spec),
        }
    }

    /// Is it a structured op whose custom form need not list its maps?
    #[inline]
    pub(crate) fn has_implied_maps(&self, op: Op) -> bool {
        self.spec(op)
            .filter(|spec| spec.formula.is_some())
            .is_some_and(|spec| self.implied_maps(op, spec) == self.indexing_maps(op))
    }

    fn implied_maps(&self, op: Op, spec: &OpSpec) -> Option<Vec<AffineMap>> {
        default_maps(
            spec,
            &self.types(self.operands(op)),
            self.operand_group(op, 0)?.len(),
            self.attrs(op),
        )
    }

    /// Gives a new structured op what its custom form would imply: its body, if its region is empty,
    /// and its indexing maps. Other ops are left alone. The error is worded to follow the op's name.
    pub fn complete_structured(&mut self, op: Op) -> Result<(), String> {
        let Some(spec) = self.spec(op).filter(|spec| spec.formula.is_some()) else { return Ok(()) };
        if spec.attr("indexing_maps").is_some()
            && let Some(maps) = self.indexing_maps(op)
        {
            self.set_attr(op, "indexing_maps", Attr::array(maps.into_iter().map(Attr::affine_map)));
        }
        if matches!(self.regions(op), &[region] if self.blocks(region).is_empty())
            && let Some(body) = Body::implied(spec, &self.types(self.operands(op)), self.attrs(op))?
        {
            body.build(self, op);
        }
        Ok(())
    }
}

/// The check of every op that is declared with a formula.
pub(super) fn check(module: &Module, op: Op) -> Checked {
    let types = module.types(module.operands(op));
    let maps = module.indexing_maps(op).ok_or("has attributes that give no indexing maps")?;
    require!(
        maps.len() == types.len(),
        "has {} indexing map(s) for {} operand(s)",
        maps.len(),
        types.len()
    );
    let listed = module.attr(op, "iterator_types").and_then(Attr::as_array).map(<[_]>::len);
    let loops = listed.or(maps.first().map(|map| map.dims)).unwrap_or(0);
    for (i, (map, &ty)) in maps.iter().zip(&types).enumerate() {
        require!(
            map.dims == loops && map.symbols == 0 && map.results.len() == shape(ty).len(),
            "needs a map from {loops} loop(s) to {} indices for operand {i}, not `{map}`",
            shape(ty).len()
        );
    }
    check_extents(&maps, &types, loops)?;
    let elements: Vec<_> = types.iter().map(|&ty| element(ty)).collect();
    let inputs = module.operand_group(op, 0).map_or(0, <[_]>::len);
    module.check_types("its block arguments", entry_arguments(module, op, 0), &elements)?;
    module.check_types(
        "what it yields",
        yielded(module, op, 0).unwrap_or_default(),
        &elements[inputs..],
    )
}

/// Each loop takes its extent from a dimension that it indexes alone, and stays within the others.
fn check_extents(maps: &[AffineMap], types: &[Type], loops: usize) -> Checked {
    let dimensions = || {
        let each = maps.iter().zip(types).enumerate();
        each.flat_map(|(i, (map, &ty))| {
            map.results.iter().zip(shape(ty)).map(move |(index, &size)| (i, index, size))
        })
    };
    let mut extents = vec![None; loops];
    for (i, index, size) in dimensions() {
        let AffineExpr::Dim(dim) = *index else { continue };
        let extent = extents[dim].get_or_insert(size);
        require!(
            agree(*extent, size),
            "gives loop {dim} the extent {extent}, but {size} in operand {i}"
        );
        *extent = size.max(*extent);
    }
    let extents: Vec<_> = extents
        .into_iter()
        .collect::<Option<_>>()
        .ok_or("has a loop that indexes no dimension on its own, and so has no extent")?;
    if extents.iter().any(|&extent| extent <= 0) {
        return Ok(());
    }
    let corners = [vec![0; loops], extents.iter().map(|extent| extent - 1).collect()];
    for (i, index, size) in dimensions().filter(|dimension| dimension.2 != DYNAMIC) {
        for reached in corners.iter().filter_map(|corner| index.eval(corner, &[])) {
            require!(
                (0..size).contains(&reached),
                "reaches index {reached} with `{index}` in operand {i}, whose size there is {size}"
            );
        }
    }
    Ok(())
}

fn check_fill(module: &Module, op: Op) -> Checked {
    for ty in module.types(module.named_operands(op, "inputs")) {
        require!(!is_indexed(ty), "needs a scalar to fill with, not {ty}");
    }
    check(module, op)
}

/// Unlike other elementwise ops, it neither repeats an input of rank 0 nor lets `?` stand for a size.
fn check_map(module: &Module, op: Op) -> Checked {
    let types = module.types(module.operands(op));
    if let Some(pair) = types.windows(2).find(|pair| shape(pair[0]) != shape(pair[1])) {
        return Err(format!("needs one shape throughout, but has {} and {}", pair[0], pair[1]));
    }
    check(module, op)
}

fn check_index(module: &Module, op: Op) -> Checked {
    let parent = module.parent_op(op).filter(|&parent| module.spec(parent).is_some());
    let Some(parent) = parent else { return Ok(()) };
    require!(
        module.spec(parent).is_some_and(|spec| spec.formula.is_some()),
        "must stand directly in a structured op"
    );
    let loops = module.indexing_maps(parent).and_then(|maps| Some(maps.first()?.dims));
    let dim = module.attr(op, "dim").and_then(Attr::as_int).unwrap_or(0);
    require!(
        loops.is_none_or(|loops| (dim as usize) < loops),
        "asks for loop {dim}, which does not exist"
    );
    Ok(())
}

fn check_packing(module: &Module, op: Op, plain: usize, packed: usize) -> Checked {
    let [plain, packed] = [plain, packed]
        .map(|at| module.operands(op).get(at).map_or(&[][..], |&value| shape(module.ty(value))));
    let tiles = shapes::mixed(module, op, "inner_tiles", "static_inner_tiles")?;
    let tiled = shapes::ints(module, op, "inner_dims_pos");
    require!(
        tiled.len() == tiles.len() && tiled.iter().all(|&dim| (dim as usize) < plain.len()),
        "needs one dimension in `inner_dims_pos` for each tile size"
    );
    require!(
        packed.len() == plain.len() + tiles.len()
            && packed[plain.len()..].iter().zip(&tiles).all(|(&a, &b)| agree(a, b)),
        "needs the packed shape to have {} outer dimension(s), and then the tile sizes",
        plain.len()
    );
    Ok(())
}
