//! Numbers and other attributes: edge values, those that the rules mention, and near repeats.

use rewarp_dsl::code::Const;
use rewarp_ir::{
    AffineMap, Attr, AttrClass, AttrField, AttrKind, EnumSpec, FloatKind, Symbol, Type,
};

use super::palette::{Palette, is_memref};
use super::sketch::Role;

impl Palette<'_> {
    /// The value of a constant op of type `ty`.
    pub fn constant(&mut self, ty: Type, role: &Role) -> Option<Attr> {
        const LONGEST_LIST: i64 = 16;
        let first = self.number_for(ty.element(), role)?;
        if ty.shape().is_none() {
            return Some(first);
        }
        let count = ty.element_count().filter(|_| ty.dialect_name().is_none() && !is_memref(ty))?;
        if count > LONGEST_LIST || self.gpu.is_some() || !self.tape.one_in(4) {
            return Some(Attr::splat(ty, first));
        }
        let rest = (1..count).map(|_| self.number_for(ty.element(), role));
        let values = std::iter::once(Some(first)).chain(rest).map(|number| number?.scalar_bits());
        Some(Attr::dense(ty, values.collect::<Option<_>>()?))
    }

    fn number_for(&mut self, ty: Type, role: &Role) -> Option<Attr> {
        match *role {
            Role::Equal(Const::Int(value)) if !ty.is_float() => Some(Attr::int(value, ty)),
            // A guard that asks for 0.0 also gets -0.0.
            Role::Equal(Const::Float(value)) if ty.is_float() => Some(Attr::float(
                if value == 0.0 && self.tape.one_in(2) { -value } else { value },
                ty,
            )),
            Role::Between(low, high) if !ty.is_float() && !self.tape.one_in(16) => {
                Some(Attr::int(self.tape.between(low, high), ty))
            }
            Role::Within(low, high) if !ty.is_float() => {
                let fits =
                    |number: &Attr| number.as_int().is_some_and(|n| (low..=high).contains(&n));
                (0..16).filter_map(|_| self.number(ty)).find(fits).or_else(|| self.number(ty))
            }
            _ => self.number(ty),
        }
    }

    pub fn number(&mut self, ty: Type) -> Option<Attr> {
        let number = match ty.as_float() {
            Some(kind) => Attr::float(self.float(kind), ty),
            None => Attr::int(self.integer(ty.bit_width()?), ty),
        };
        self.numbers.push(number);
        Some(number)
    }

    pub fn integer(&mut self, width: u32) -> i64 {
        let width = i64::from(width.clamp(1, 64));
        let (kind, variant, bit) =
            (self.tape.below(16), self.tape.below(8), self.tape.between(0, width - 1));
        let earlier = self.tape.choose(&self.numbers).and_then(Attr::as_int);
        let mentioned = self.tape.choose(&self.vocabulary.ints);
        let (power, least) = (1i64 << bit, -1i64 << (width - 1));
        let near = |n: i64| {
            [n, n, n, n, n.wrapping_add(1), n.wrapping_sub(1), n.wrapping_neg(), !n][variant]
        };
        match (kind, earlier, mentioned) {
            (0..3, _, Some(mentioned)) => near(mentioned),
            (3 | 4, Some(earlier), _) => near(earlier),
            // Shifts and masks that belong together.
            (5, Some(n @ 0..64), _) => {
                [width - n, 1 << n, (1i64 << n).wrapping_sub(1), -1 << n][variant % 4]
            }
            (0..8, ..) => [1, 0, 2, -1, 3, 4, 8, -2][variant],
            (8 | 9, ..) => bit,
            (10 | 11, ..) => near(power),
            (12, ..) => [least, least, least, least, !least, !least, !least, least + 1][variant],
            (13, ..) => [width, width - 1, width, width - 1, -1, 0, -1, 255][variant],
            (14, ..) => self.tape.between(-20, 100),
            _ => self.tape.bits() as i64,
        }
    }

    fn float(&mut self, kind: FloatKind) -> f64 {
        let (choice, variant) = (self.tape.below(16), self.tape.below(8));
        let earlier = self.tape.choose(&self.numbers).and_then(Attr::as_float);
        let mentioned = self.tape.choose(&self.vocabulary.floats);
        let near = |x: f64| [x, x, x, x, x, -x, -x, 1.0 / x][variant];
        let exponents = 1i64 << ((kind.width() - kind.mantissa_bits()).clamp(2, 12) - 2);
        match (choice, earlier, mentioned) {
            (0..3, _, Some(mentioned)) => near(mentioned),
            (3 | 4, Some(earlier), _) => near(earlier),
            (0..9, ..) => [1.0, 0.0, -0.0, -1.0, 2.0, 0.5, 3.0, 4.0][variant],
            (9, ..) => [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][variant % 3],
            (10, ..) => near(2f64.powi(self.tape.between(-4, 6) as i32)),
            // Where powers of two, or their reciprocals, leave the range.
            (11, ..) => near(2f64.powi((exponents - self.tape.between(0, 3)) as i32)),
            (12, ..) => {
                kind.decode(1 << self.tape.below(kind.mantissa_bits() as usize + 1).min(63))
            }
            (13 | 14, ..) => self.tape.between(-40, 100) as f64 / self.tape.pick(&[1.0, 10.0]),
            _ => kind.decode(self.tape.bits() >> (64 - kind.width().min(64))),
        }
    }

    /// A value for a declared attribute, or `None` to leave it out.
    pub fn field(&mut self, field: &AttrField) -> Option<Attr> {
        // These are new in MLIR, or only valid in rare cases.
        let is_exotic = ["roundingmode", "nonNeg", "branch_weights", "force_warp_shuffle"]
            .contains(&field.name.as_str())
            || matches!(field.kind, AttrClass::Any);
        let left_out = if self.vocabulary.mentions(&field.name) {
            2
        } else if is_exotic {
            4
        } else {
            3
        };
        let is_left_out = self.tape.below(4) < left_out;
        (!field.optional || !is_left_out).then(|| self.attr(&field.kind)).flatten()
    }

    pub fn attr(&mut self, class: &AttrClass) -> Option<Attr> {
        let mentioned: Vec<_> =
            self.vocabulary.attrs.iter().copied().filter(|&attr| class.accepts(attr)).collect();
        if let Some(attr) = self.tape.choose(&mentioned).filter(|_| self.tape.one_in(3)) {
            return Some(attr);
        }
        Some(match class {
            AttrClass::Unit => Attr::unit(),
            AttrClass::Bool => Attr::bool(self.tape.one_in(2)),
            AttrClass::Int(ty) if self.tape.one_in(2) => self.number(*ty)?,
            AttrClass::Int(ty) => Attr::int(self.tape.between(0, 3), *ty),
            AttrClass::Float(ty) => self.number(*ty)?,
            AttrClass::Any => {
                let ty = self.element();
                self.number(ty)?
            }
            AttrClass::String => Attr::string(&self.word()),
            AttrClass::Keyword => Attr::keyword(self.word()),
            AttrClass::SymbolRef => Attr::symbol_ref(self.word()),
            AttrClass::Type => Attr::of_type(self.element()),
            AttrClass::AffineMap => Attr::affine_map(AffineMap::identity(self.rank())),
            AttrClass::Dictionary => Attr::dictionary([]),
            AttrClass::DenseArray(element) => {
                let values: Vec<_> = (0..self.rank()).map(|_| self.tape.between(0, 3)).collect();
                Attr::new(AttrKind::DenseArray { element: *element, values })
            }
            AttrClass::Array(item) => {
                Attr::array((0..self.rank()).map(|_| self.attr(item)).collect::<Option<Vec<_>>>()?)
            }
            AttrClass::Enum(spec) => self.case(spec)?,
            AttrClass::Dialect(name) => {
                let spec = self.world.registry.attr(name)?;
                let fields =
                    spec.fields.iter().filter_map(|field| Some((field.name, self.field(field)?)));
                spec.build(&fields.collect::<Vec<_>>()).ok()?
            }
        })
    }

    fn word(&mut self) -> Symbol {
        self.tape.choose(&self.vocabulary.strings).unwrap_or_else(|| Symbol::new("word"))
    }

    /// One case, or for flags some of them. Those that the rules mention are likelier.
    fn case(&mut self, spec: &EnumSpec) -> Option<Attr> {
        let all: Vec<_> = spec.cases.iter().map(|case| case.0).collect();
        let mentioned: Vec<_> =
            all.iter().copied().filter(|case| self.vocabulary.strings.contains(case)).collect();
        let count = if spec.separator.is_some() { self.tape.pick(&[1, 1, 2, 3]) } else { 1 };
        let mut case = |_| {
            self.tape.choose(&mentioned).filter(|_| self.tape.one_in(2)).or(self.tape.choose(&all))
        };
        let cases: Vec<_> = (0..count).map(&mut case).collect::<Option<_>>()?;
        spec.attr_of(&spec.join(&cases))
    }
}
