//! What is printed reads back the same, and no text makes the parser panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngAlgorithm, TestRng};
use rewarp::builtin;
use rewarp_ir::{
    Arity, Attr, AttrClass, Bindings, DYNAMIC, FloatKind, InsertPoint, Module, OpSpec, OpState,
    Source, Symbol, Syntax, Type, TypeRule, ValueSpec,
};

use crate::ir_text::{SAMPLES, read};
use crate::support::seeded;

fn scalar() -> impl Strategy<Value = Type> {
    prop_oneof![
        (1..=64u32).prop_map(Type::int),
        select(FloatKind::ALL.to_vec())
            .prop_filter("held in 64 bits", |kind| kind.width() <= 64)
            .prop_map(Type::float),
        Just(Type::index()),
    ]
}

fn number(ty: Type, bits: i64) -> Attr {
    let width = ty.bit_width().filter(|_| ty.is_float()).unwrap_or(64);
    Attr::from_bits(bits & (u64::MAX >> (64 - width)) as i64, ty)
}

fn attribute() -> impl Strategy<Value = Attr> {
    let numbers = prop::collection::vec(any::<i64>(), 6);
    let leaf = prop_oneof![
        (scalar(), any::<i64>()).prop_map(|(ty, bits)| number(ty, bits)),
        (scalar(), numbers).prop_map(|(ty, bits)| {
            let values = bits.iter().filter_map(|&bits| number(ty, bits).scalar_bits());
            Attr::dense(Type::tensor(&[2, 3], ty, None), values.collect())
        }),
        prop::collection::vec(any::<i64>(), 0..4)
            .prop_map(|values| Attr::dense_array(Type::int(16), &values)),
        any::<String>().prop_map(|text| Attr::string(&text)),
        any::<String>().prop_map(|text| Attr::symbol_ref(text.as_str())),
        scalar().prop_map(Attr::of_type),
    ];
    leaf.prop_recursive(3, 24, 4, |inner| {
        let shape = prop::collection::vec(prop_oneof![0..100i64, Just(DYNAMIC)], 0..3);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Attr::array),
            prop::collection::vec((".{1,4}", inner.clone()), 0..4).prop_map(|entries| {
                Attr::dictionary(entries.iter().map(|(name, value)| (Symbol::new(name), *value)))
            }),
            (shape, scalar(), inner).prop_map(|(shape, element, encoding)| {
                let tensor = Type::tensor(&shape, element, Some(encoding));
                Attr::of_type(Type::function(&[tensor], &[Type::function(&[], &[element])]))
            }),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn attributes_and_types_read_back(attr in attribute()) {
        prop_assert_eq!(Attr::parse(&attr.to_string(), &builtin::registry()), Ok(attr));
    }

    #[test]
    fn damaged_text_is_refused_or_prints_stably(sample in select(&SAMPLES[..]), from: Index, to: Index, cut in 0..3usize) {
        let mut words: Vec<_> = sample.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        let (word, to) = (*from.get(&words), to.index(words.len()));
        words.splice(to..words.len().min(to + cut), [word]);
        match read(&words.concat()) {
            Ok(module) => prop_assert_eq!(read(&module.print()).unwrap().print_generic(), module.print_generic()),
            Err(error) => prop_assert!(!error.labels.is_empty(), "{error}"),
        }
    }
}

/// Makes ops that have the operands, attributes and results of their declarations, mostly of fitting types.
struct Maker {
    rng: TestRng,
    types: Vec<Type>,
}

impl Maker {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.next_u32() as usize % items.len()]
    }

    fn attr(&mut self, class: &AttrClass) -> Attr {
        let parse = |text: &str| Attr::parse(text, &builtin::registry()).unwrap();
        match class {
            AttrClass::Unit => Attr::unit(),
            AttrClass::Bool => Attr::bool(self.pick(&[true, false])),
            AttrClass::Int(ty) => Attr::int(self.pick(&[0, 1, -3]), *ty),
            AttrClass::Float(ty) => Attr::float(0.5, *ty),
            AttrClass::Any => Attr::int(7, Type::int(32)),
            AttrClass::String => Attr::string("a \"b\""),
            AttrClass::DenseArray(element) => Attr::dense_array(*element, &[1, 0]),
            AttrClass::Array(item) => Attr::array([self.attr(item)]),
            AttrClass::Dictionary => parse("{k}"),
            AttrClass::Type => parse("f32"),
            AttrClass::SymbolRef => parse("@name"),
            AttrClass::AffineMap => parse("affine_map<(d0) -> (d0)>"),
            AttrClass::Keyword => Attr::keyword("word"),
            AttrClass::Enum(spec) => spec.attr_of(&self.pick(&spec.cases).0).unwrap(),
            AttrClass::Dialect(name) => parse(&format!("#{name}<word>")),
        }
    }

    fn types(
        &mut self,
        spec: &OpSpec,
        group: &ValueSpec,
        bindings: &mut Bindings<'_>,
    ) -> Vec<Type> {
        let bound = if let TypeRule::Var(name) = group.ty { spec.type_var(name) } else { None };
        let obeys = |ty: &Type| {
            bound.into_iter().chain([&group.ty]).all(|rule| rule.accepts(*ty, bindings))
        };
        let candidates = group.ty.infer(bindings).into_iter().chain(self.types.iter().copied());
        let fitting: Vec<_> = candidates.filter(obeys).collect();
        let ty = if fitting.is_empty() { self.types[0] } else { self.pick(&fitting) };
        let count = self.pick(match group.arity {
            Arity::One => &[1][..],
            Arity::Optional => &[0, 1],
            Arity::Variadic => &[0, 1, 2],
        });
        (0..count).map(|_| ty).inspect(|&ty| bindings.observe(group, ty)).collect()
    }

    fn module(&mut self, spec: &OpSpec) -> Module {
        let mut module = Module::new(&builtin::registry());
        let end = InsertPoint::End(module.body());
        let mut attrs = Vec::new();
        for field in &spec.attrs {
            let is_legacy = spec.legacy_attrs.iter().any(|legacy| legacy.0 == field.name);
            if !is_legacy
                && field.name != rewarp_ir::OPERAND_SEGMENTS
                && (!field.optional || self.pick(&[true, false]))
            {
                attrs.push((field.name, self.attr(&field.kind)));
            }
        }
        let mut state = OpState { attrs: attrs.clone(), ..OpState::new(spec.name) };
        let mut bindings = Bindings::new(&attrs);
        for group in &spec.operands {
            let types = self.types(spec, group, &mut bindings);
            let source = module.build(OpState::new("test.source").results(&types), end);
            state = state.operand_group(module.results(source));
        }
        for group in &spec.results {
            state = state.results(&self.types(spec, group, &mut bindings));
        }
        module.build(state, end);
        module.build(OpState::new("test.source").results(&[Type::index()]), end);
        module
    }
}

/// Random ops of each declaration that has a format, and neither regions nor successors.
fn declared_ops(each: usize) -> impl Iterator<Item = (&'static OpSpec, Vec<Module>)> {
    let registry = builtin::registry();
    let scalars = ["i32", "i1", "i8", "i64", "index", "f32", "!tt.ptr<f32>"];
    let shaped = ["tensor<4x{}>", "vector<4x{}>", "memref<4x{}>"]
        .map(|shape| scalars.map(|scalar| shape.replace("{}", scalar)));
    let others = ["!tt.tensordesc<4xf32>", "!ttg.memdesc<4xf32, #a.b, #a.c>"];
    let texts =
        scalars.into_iter().chain(others).chain(shaped.iter().flatten().map(String::as_str));
    let mut maker = Maker {
        rng: TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        types: texts.map(|text| Type::parse(text, &registry).unwrap()).collect(),
    };
    let specs = registry.dialects().into_iter().flat_map(move |dialect| registry.ops(&dialect));
    specs
        .filter(|spec| spec.regions.len() + spec.successors.len() == 0)
        .filter(|spec| matches!(spec.syntax.first(), Some(Syntax::Format(_))))
        .map(move |spec| (spec, (0..each).map(|_| maker.module(spec)).collect()))
}

#[test]
fn every_format_reads_back_what_it_prints() {
    let (mut custom, mut faults) = (0, Vec::new());
    for (spec, modules) in declared_ops(8) {
        for module in modules {
            let text = module.print();
            custom += usize::from(!text.contains(&format!("\"{}\"", spec.name)));
            match Module::parse(&Source::new("printed", &text), module.registry()) {
                Ok(again) if again.print_generic() == module.print_generic() => {}
                other => faults.push(format!("{module:?}{text}{other:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert!(custom > 2000, "only {custom} ops were printed in custom form");
}
