//! The closed set of type constraints and relations, which both checks types and infers them.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{Arity, Attr, OpSpec, Signedness, Symbol, Type, TypeKind};

/// What a declaration says of a type. A variable is a type variable, or the name of an operand or result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TypeRule {
    /// Any type.
    Any,
    /// This type.
    Exact(Type),
    /// A signless integer type.
    Int,
    /// A floating-point type.
    Float,
    /// A dialect type of this name.
    Dialect(Symbol),
    /// A type that obeys one of these rules.
    OneOf(Vec<TypeRule>),
    /// A scalar that obeys the rule, or a tensor or vector of them.
    Like(Box<TypeRule>),
    /// A tensor whose element obeys the rule.
    Tensor(Box<TypeRule>),
    /// A vector whose element obeys the rule.
    Vector(Box<TypeRule>),
    /// A memref whose element obeys the rule.
    MemRef(Box<TypeRule>),
    /// The variable's type.
    Var(Symbol),
    /// The element of the variable's type.
    ElementOf(Symbol),
    /// The variable's shape and encoding, with an element that obeys the rule.
    ShapeOf(Symbol, Box<TypeRule>),
    /// The variable's type with each pointer replaced by what it points to.
    PointeeOf(Symbol),
    /// The type of the attribute with this name.
    TypeOfAttr(Symbol),
    /// One value for each value of the named group, with the same type.
    Each(Symbol),
    /// Like `Each`, for the tensors of the group only.
    EachTensor(Symbol),
}

/// The types that an op's variables stand for.
#[derive(Clone, Debug, Default)]
pub struct Bindings<'a> {
    types: SmallVec<[(Symbol, Type); 8]>,
    attrs: &'a [(Symbol, Attr)],
}

impl<'a> Bindings<'a> {
    /// No variable bound, for an op with these attributes.
    pub fn new(attrs: &'a [(Symbol, Attr)]) -> Bindings<'a> {
        Bindings { types: SmallVec::new(), attrs }
    }

    /// The variable's type.
    pub fn get(&self, name: Symbol) -> Option<Type> {
        self.types.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    /// Binds a variable, unless it is bound.
    pub fn bind(&mut self, name: Symbol, ty: Type) {
        if self.get(name).is_none() {
            self.types.push((name, ty));
        }
    }

    /// Records that a value of `group` has type `ty`.
    pub fn observe(&mut self, group: &crate::ValueSpec, ty: Type) {
        if let TypeRule::Var(name) = group.ty {
            self.bind(name, ty);
        }
        self.bind(group.name, ty);
    }
}

impl TypeRule {
    /// The group whose types this one repeats.
    pub fn repeated_group(&self) -> Option<Symbol> {
        if let TypeRule::Each(name) | TypeRule::EachTensor(name) = *self {
            Some(name)
        } else {
            None
        }
    }

    /// Does it repeat a value of this type in that group?
    pub(crate) fn repeats(&self, ty: Type) -> bool {
        matches!(self, TypeRule::Each(_)) || ty.is_tensor()
    }

    /// The one type that obeys the rule, if the bindings decide it.
    pub fn infer(&self, bindings: &Bindings<'_>) -> Option<Type> {
        match self {
            TypeRule::Exact(ty) => Some(*ty),
            TypeRule::Var(name) => bindings.get(*name),
            TypeRule::ElementOf(name) => bindings.get(*name).map(|ty| match ty.kind() {
                TypeKind::Complex(part) => *part,
                _ => ty.element(),
            }),
            TypeRule::ShapeOf(name, element) => {
                Some(bindings.get(*name)?.with_element(element.infer(bindings)?))
            }
            TypeRule::PointeeOf(name) => {
                let pointers = bindings.get(*name)?;
                Some(pointers.with_element(pointers.element().pointee()?))
            }
            TypeRule::TypeOfAttr(name) => {
                bindings.attrs.iter().find(|entry| entry.0 == *name)?.1.ty()
            }
            _ => None,
        }
    }

    /// Does `ty` obey the rule? A relation to a variable that is not bound holds.
    pub fn accepts(&self, ty: Type, bindings: &Bindings<'_>) -> bool {
        let holds = |element: &TypeRule| element.accepts(ty.element(), bindings);
        match (self, ty.kind()) {
            (TypeRule::Any | TypeRule::Each(_) | TypeRule::EachTensor(_), _) => true,
            (TypeRule::Int, kind) => {
                matches!(kind, TypeKind::Integer { signedness: Signedness::Signless, .. })
            }
            (TypeRule::Float, _) => ty.is_float(),
            (TypeRule::Dialect(name), _) => ty.dialect_name() == Some(*name),
            (TypeRule::OneOf(rules), _) => rules.iter().any(|rule| rule.accepts(ty, bindings)),
            (
                TypeRule::Like(element) | TypeRule::Tensor(element),
                TypeKind::Tensor { .. } | TypeKind::UnrankedTensor(_),
            )
            | (TypeRule::Like(element) | TypeRule::Vector(element), TypeKind::Vector { .. })
            | (
                TypeRule::MemRef(element),
                TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. },
            ) => holds(element),
            (TypeRule::Like(scalar), _) => scalar.accepts(ty, bindings),
            (TypeRule::Tensor(_) | TypeRule::Vector(_) | TypeRule::MemRef(_), _) => false,
            (TypeRule::ShapeOf(name, element), _) => {
                holds(element)
                    && bindings
                        .get(*name)
                        .is_none_or(|model| model.with_element(ty.element()) == ty)
            }
            _ => self.infer(bindings).is_none_or(|expected| expected == ty),
        }
    }
}

impl OpSpec {
    /// The rule of a type variable.
    pub fn type_var(&self, name: Symbol) -> Option<&TypeRule> {
        self.type_vars.iter().find(|entry| entry.0 == name).map(|entry| &entry.1)
    }

    /// The result types of an op with these operand types and attributes, if the declaration decides
    /// them. Optional results are left out.
    pub fn infer_results(
        &self,
        operand_types: &[Type],
        attrs: &[(Symbol, Attr)],
    ) -> Option<SmallVec<[Type; 2]>> {
        let count = operand_types.len();
        let ranges = self
            .operand_ranges(count, attrs)
            .or_else(|| self.operand_ranges(count, &[self.segments_attr(&[], count)]))?;
        let mut bindings = Bindings::new(attrs);
        for (group, range) in self.operands.iter().zip(&ranges) {
            operand_types[range.clone()].iter().take(1).for_each(|&ty| bindings.observe(group, ty));
        }
        let mut types = SmallVec::new();
        for group in &self.results {
            match (&group.ty, group.arity) {
                (rule, _) if let Some(name) = rule.repeated_group() => {
                    let models = &operand_types[ranges[self.operand_index(&name)?].clone()];
                    types.extend(models.iter().copied().filter(|&ty| rule.repeats(ty)));
                }
                (rule, Arity::One) => {
                    let ty = rule.infer(&bindings)?;
                    bindings.observe(group, ty);
                    types.push(ty);
                }
                (_, Arity::Optional) => {}
                (_, Arity::Variadic) => return None,
            }
        }
        Some(types)
    }
}

/// The rule as a declaration writes it.
impl fmt::Display for TypeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            TypeRule::Any => f.write_str("Any"),
            TypeRule::Exact(ty) => write!(f, "{ty}"),
            TypeRule::Int => f.write_str("Int"),
            TypeRule::Float => f.write_str("Float"),
            TypeRule::Dialect(name) | TypeRule::Var(name) => f.write_str(name),
            TypeRule::OneOf(rules) => write!(
                f,
                "[{}]",
                rules.iter().map(TypeRule::to_string).collect::<Vec<_>>().join(", ")
            ),
            TypeRule::Like(element) => write!(f, "Like({element})"),
            TypeRule::Tensor(element) => write!(f, "Tensor({element})"),
            TypeRule::Vector(element) => write!(f, "Vector({element})"),
            TypeRule::MemRef(element) => write!(f, "MemRef({element})"),
            TypeRule::ElementOf(name) => write!(f, "element_of({name})"),
            TypeRule::ShapeOf(name, element) => write!(f, "shape_of({name}, {element})"),
            TypeRule::PointeeOf(name) => write!(f, "pointee_of({name})"),
            TypeRule::TypeOfAttr(name) => write!(f, "type_of({name})"),
            TypeRule::Each(name) => write!(f, "each({name})"),
            TypeRule::EachTensor(name) => write!(f, "each_tensor({name})"),
        }
    }
}
