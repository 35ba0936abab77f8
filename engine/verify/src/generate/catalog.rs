//! The ops that random programs are made of, beside those that the rules mention.

use rewarp_dsl::code::Classes;
use rewarp_ir::{OpSpec, Registry, Symbol, Trait, Type};

use super::palette::Family;
use super::tape::Tape;
use super::vocabulary::Vocabulary;

/// In each list, an op is as likely as it is frequent.
const ARITHMETIC: &str = "arith.addi arith.addf arith.addi arith.addf arith.subi arith.muli arith.muli arith.mulf arith.mulf \
    arith.subf arith.andi arith.ori arith.xori arith.shli arith.shrsi arith.shrui arith.divsi arith.divui arith.remsi arith.remui \
    arith.maxsi arith.minsi arith.minui arith.cmpi arith.cmpi arith.cmpf arith.select arith.select arith.divf arith.negf \
    arith.maximumf arith.minnumf arith.extsi arith.extui arith.trunci arith.extf arith.extf arith.truncf arith.sitofp \
    arith.fptosi arith.bitcast arith.index_cast math.absf math.exp math.sqrt math.fma";
const CONTROL: &str = "scf.for scf.if scf.for scf.if scf.for scf.while";
const TENSORS: &str = "linalg.generic linalg.generic linalg.generic linalg.generic linalg.generic tensor.pad tensor.pad tensor.pad \
    linalg.fill linalg.matmul linalg.transpose linalg.broadcast linalg.reduce linalg.copy linalg.add linalg.map linalg.conv_2d \
    linalg.conv_2d_nhwc_hwcf tensor.extract_slice tensor.insert_slice tensor.extract tensor.collapse_shape tensor.expand_shape \
    linalg.pack memref.load memref.store";
const KERNELS: &str = "tt.load tt.load tt.load tt.store tt.addptr tt.addptr tt.splat tt.splat tt.make_range tt.make_range \
    tt.expand_dims tt.expand_dims tt.broadcast tt.broadcast tt.reduce tt.reduce tt.dot tt.dot tt.trans tt.reshape tt.reshape \
    tt.join tt.split tt.scan tt.atomic_rmw tt.fp_to_fp tt.gather tt.get_program_id";
const LAYOUTS: &str = "ttg.convert_layout ttg.convert_layout ttg.convert_layout ttg.convert_layout ttg.convert_layout \
    ttg.convert_layout ttg.local_alloc ttg.local_load ttg.local_load ttg.local_store";

fn names(list: &'static str) -> Vec<&'static str> {
    list.split_whitespace().collect()
}

fn lists(family: Family) -> &'static [&'static str] {
    match family {
        Family::Scalars => &[
            ARITHMETIC, ARITHMETIC, ARITHMETIC, ARITHMETIC, ARITHMETIC, ARITHMETIC, ARITHMETIC,
            CONTROL,
        ],
        Family::Tensors => {
            &[TENSORS, TENSORS, TENSORS, TENSORS, TENSORS, TENSORS, ARITHMETIC, CONTROL]
        }
        Family::Kernels => {
            &[ARITHMETIC, KERNELS, ARITHMETIC, KERNELS, ARITHMETIC, KERNELS, KERNELS, CONTROL]
        }
        Family::Layouts => {
            &[ARITHMETIC, KERNELS, LAYOUTS, ARITHMETIC, KERNELS, LAYOUTS, KERNELS, CONTROL]
        }
    }
}

/// Can the op stand in the middle of a function's block?
fn stands_alone(spec: &OpSpec) -> bool {
    let special = [Trait::Terminator, Trait::FunctionLike, Trait::SymbolTable, Trait::CallLike];
    spec.parents.is_empty() && !special.iter().any(|special| spec.has_trait(special.name()))
}

pub(super) fn suits(family: Family, name: Symbol) -> bool {
    match Family::of(name) {
        Family::Tensors => family == Family::Tensors,
        needed => needed <= family,
    }
}

/// An op for a program of this family.
pub(super) fn any_op(
    tape: &mut Tape,
    registry: &Registry,
    vocabulary: &Vocabulary,
    family: Family,
) -> Option<Symbol> {
    let list = tape.pick(lists(family));
    let usual = Symbol::new(tape.pick(&names(list)));
    let (mentioned, hinted) = (tape.choose(&vocabulary.ops), tape.choose(&vocabulary.hints.ops));
    let preferred = [None, mentioned, hinted, hinted.or(mentioned), None, hinted][tape.below(6)];
    let fits = |name: &Symbol| suits(family, *name) && registry.op(name).is_some_and(stands_alone);
    preferred.filter(fits).or(Some(usual).filter(fits))
}

pub(super) fn arithmetic_op(tape: &mut Tape) -> Symbol {
    Symbol::new(tape.pick(&names(ARITHMETIC)))
}

/// An op whose region a pattern could stand in.
pub(super) fn control_op(tape: &mut Tape, vocabulary: &Vocabulary) -> Symbol {
    let all = names(CONTROL);
    let mentioned: Vec<_> =
        all.iter().copied().filter(|&name| vocabulary.ops.contains(&Symbol::new(name))).collect();
    Symbol::new(tape.choose(&mentioned).filter(|_| !tape.one_in(4)).unwrap_or(tape.pick(&all)))
}

/// An op that has one of these names or traits; any op, if there are none.
pub(super) fn op_of(
    tape: &mut Tape,
    registry: &Registry,
    vocabulary: &Vocabulary,
    classes: &Classes,
) -> Option<Symbol> {
    let has_trait = |spec: &OpSpec| classes.traits.iter().any(|&wanted| spec.has_trait(wanted));
    if classes.traits.is_empty() || !classes.names.is_empty() && tape.one_in(2) {
        let family = tape.choose(&vocabulary.families).unwrap_or(Family::Scalars);
        return tape.choose(&classes.names).or_else(|| any_op(tape, registry, vocabulary, family));
    }
    let family = vocabulary.families.iter().copied().max().unwrap_or(Family::Scalars);
    let known = lists(family)
        .iter()
        .flat_map(|list| names(list))
        .map(Symbol::new)
        .chain(vocabulary.ops.iter().copied());
    let mut fitting: Vec<_> =
        known.filter(|name| registry.op(name).is_some_and(has_trait)).collect();
    if fitting.is_empty() || tape.one_in(8) {
        let declared = registry.dialects().into_iter().flat_map(|dialect| registry.ops(&dialect));
        fitting = declared
            .filter(|spec| has_trait(spec) && (fitting.is_empty() || suits(family, spec.name)))
            .map(|spec| spec.name)
            .collect();
    }
    tape.choose(&fitting)
}

/// An op of two operands that is defined on all numbers of this type.
pub(super) fn total_op(tape: &mut Tape, element: Type) -> &'static str {
    match element.is_float() {
        true => {
            tape.pick(&["arith.addf", "arith.mulf", "arith.subf", "arith.mulf", "arith.maximumf"])
        }
        false => {
            tape.pick(&["arith.addi", "arith.muli", "arith.subi", "arith.xori", "arith.maxsi"])
        }
    }
}
