//! Types: interned, structured, and equal when their values are.

use crate::intern::{Interner, interned_handle};
use crate::{Attr, FloatKind, Param, Symbol};

/// The size of a dimension that is known only at run time, written `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// An interned type. `Display` gives its MLIR text, without aliases.
#[derive(Clone, Copy)]
pub struct Type(&'static TypeKind);
interned_handle!(Type);

/// Whether an integer type is written `i`, `si` or `ui`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Signedness {
    Signless,
    Signed,
    Unsigned,
}

/// What a [`Type`] is made of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum TypeKind {
    Integer {
        width: u32,
        signedness: Signedness,
    },
    Index,
    Float(FloatKind),
    None,
    Complex(Type),
    Tensor {
        shape: Vec<i64>,
        element: Type,
        encoding: Option<Attr>,
    },
    UnrankedTensor(Type),
    /// `scalable` lists the dimensions written in brackets.
    Vector {
        shape: Vec<i64>,
        element: Type,
        scalable: Vec<usize>,
    },
    MemRef {
        shape: Vec<i64>,
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    },
    UnrankedMemRef {
        element: Type,
        space: Option<Attr>,
    },
    Function {
        inputs: Vec<Type>,
        results: Vec<Type>,
    },
    Tuple(Vec<Type>),
    /// `!name<params>`; with `shaped`, `!name<4x8xf16, params>`, whose first parameter is its encoding.
    Dialect {
        name: Symbol,
        shaped: Option<(Vec<i64>, Type)>,
        params: Vec<Param>,
    },
}

impl Type {
    /// Interns a type.
    pub fn new(kind: TypeKind) -> Type {
        static TYPES: Interner<TypeKind> = Interner::new();
        Type(TYPES.intern(kind))
    }

    /// The type's structure.
    #[inline]
    pub fn kind(self) -> &'static TypeKind {
        self.0
    }

    /// The signless integer type `i<width>`.
    pub fn int(width: u32) -> Type {
        Type::new(TypeKind::Integer { width, signedness: Signedness::Signless })
    }

    /// `i1`.
    pub fn bool() -> Type {
        Type::int(1)
    }

    /// `index`.
    pub fn index() -> Type {
        Type::new(TypeKind::Index)
    }

    /// A floating-point type.
    pub fn float(kind: FloatKind) -> Type {
        Type::new(TypeKind::Float(kind))
    }

    /// A ranked tensor type.
    pub fn tensor(shape: &[i64], element: Type, encoding: Option<Attr>) -> Type {
        Type::new(TypeKind::Tensor { shape: shape.to_vec(), element, encoding })
    }

    /// A vector type of fixed size.
    pub fn vector(shape: &[i64], element: Type) -> Type {
        Type::new(TypeKind::Vector { shape: shape.to_vec(), element, scalable: Vec::new() })
    }

    /// A function type.
    pub fn function(inputs: &[Type], results: &[Type]) -> Type {
        Type::new(TypeKind::Function { inputs: inputs.to_vec(), results: results.to_vec() })
    }

    /// A dialect type with positional parameters, such as a pointer and its pointee.
    pub fn dialect(name: impl Into<Symbol>, params: &[Attr]) -> Type {
        let params = params.iter().copied().map(Param::positional).collect();
        Type::new(TypeKind::Dialect { name: name.into(), shaped: None, params })
    }

    /// Is this an integer type, `index` excluded?
    pub fn is_int(self) -> bool {
        matches!(self.0, TypeKind::Integer { .. })
    }

    /// Is this `i1`?
    pub fn is_bool(self) -> bool {
        matches!(self.0, TypeKind::Integer { width: 1, signedness: Signedness::Signless })
    }

    /// Is this `index`?
    pub fn is_index(self) -> bool {
        matches!(self.0, TypeKind::Index)
    }

    /// Is this a floating-point type?
    pub fn is_float(self) -> bool {
        matches!(self.0, TypeKind::Float(_))
    }

    /// Is this a ranked tensor type?
    pub fn is_tensor(self) -> bool {
        matches!(self.0, TypeKind::Tensor { .. })
    }

    /// The format of a floating-point type.
    pub fn as_float(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = self.0 { Some(*kind) } else { None }
    }

    /// The inputs and results of a function type.
    pub fn as_function(self) -> Option<(&'static [Type], &'static [Type])> {
        if let TypeKind::Function { inputs, results } = self.0 {
            Some((inputs, results))
        } else {
            None
        }
    }

    /// Bits in a scalar of this type; `index` counts as 64.
    pub fn bit_width(self) -> Option<u32> {
        match self.0 {
            TypeKind::Integer { width, .. } => Some(*width),
            TypeKind::Index => Some(64),
            TypeKind::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    /// The dimensions of a ranked tensor, vector, memref or shaped dialect type.
    pub fn shape(self) -> Option<&'static [i64]> {
        match self.0 {
            TypeKind::Tensor { shape, .. }
            | TypeKind::Vector { shape, .. }
            | TypeKind::MemRef { shape, .. }
            | TypeKind::Dialect { shaped: Some((shape, _)), .. } => Some(shape),
            _ => None,
        }
    }

    /// The number of dimensions, for a type that has a shape.
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// The product of a static shape; 1 for a type without a shape; `None` if dynamic or past `i64`.
    pub fn element_count(self) -> Option<i64> {
        let mut sizes = self.shape().unwrap_or_default().iter();
        sizes.try_fold(1i64, |count, &size| if size < 0 { None } else { count.checked_mul(size) })
    }

    /// The element type of a shaped type; any other type is its own element.
    pub fn element(self) -> Type {
        match self.0 {
            TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. }
            | TypeKind::Dialect { shaped: Some((_, element)), .. } => *element,
            _ => self,
        }
    }

    /// The encoding of a tensor or shaped dialect type.
    pub fn encoding(self) -> Option<Attr> {
        match self.0 {
            TypeKind::Tensor { encoding, .. } => *encoding,
            TypeKind::Dialect { shaped: Some(_), params, .. } => {
                params.first().map(|param| param.value)
            }
            _ => None,
        }
    }

    /// The full name of a dialect type, without the `!`.
    pub fn dialect_name(self) -> Option<Symbol> {
        if let TypeKind::Dialect { name, .. } = self.0 { Some(*name) } else { None }
    }

    /// The parameters of a dialect type, after its shape; empty for other types.
    pub fn params(self) -> &'static [Param] {
        if let TypeKind::Dialect { params, .. } = self.0 { params } else { &[] }
    }

    /// The type that a pointer-like dialect type wraps: its first parameter.
    pub fn pointee(self) -> Option<Type> {
        self.params().first()?.value.as_type()
    }

    /// This type with another element; a type without elements is replaced whole.
    pub fn with_element(self, new: Type) -> Type {
        let mut kind = self.0.clone();
        match &mut kind {
            TypeKind::Tensor { element, .. }
            | TypeKind::UnrankedTensor(element)
            | TypeKind::Vector { element, .. }
            | TypeKind::MemRef { element, .. }
            | TypeKind::UnrankedMemRef { element, .. }
            | TypeKind::Dialect { shaped: Some((_, element)), .. } => *element = new,
            _ => return new,
        }
        Type::new(kind)
    }

    /// This type with another shape; a type without one is returned as it is.
    pub fn with_shape(self, new: &[i64]) -> Type {
        let mut kind = self.0.clone();
        match &mut kind {
            TypeKind::Tensor { shape, .. }
            | TypeKind::Vector { shape, .. }
            | TypeKind::MemRef { shape, .. }
            | TypeKind::Dialect { shaped: Some((shape, _)), .. } => *shape = new.to_vec(),
            _ => return self,
        }
        Type::new(kind)
    }

    /// This type with another encoding; a type that cannot have one is returned as it is.
    pub fn with_encoding(self, new: impl Into<Option<Attr>>) -> Type {
        let mut kind = self.0.clone();
        match (&mut kind, new.into()) {
            (TypeKind::Tensor { encoding, .. }, new) => *encoding = new,
            (TypeKind::Dialect { shaped: Some(_), params, .. }, new) => {
                params.splice(..params.len().min(1), new.map(Param::positional));
            }
            _ => return self,
        }
        Type::new(kind)
    }
}
