//! IR types as the interpreter sees them.

use std::fmt;

use rewarp_ir::{DYNAMIC, Signedness, Type, TypeKind};

use super::float::Format;
use super::machine::{MAX_LANES, Run, Stop};
use super::value::{Element, Lane, Shape, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Scalar,
    Tensor,
    /// A view of on-chip memory, or a memref.
    Shared,
    /// A tensor descriptor or block pointer; the shape and element are its window's.
    Descriptor,
    Token,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kind {
    pub class: Class,
    pub element: Element,
    pub dims: &'static [i64],
    /// Its element type says so, as that of a descriptor may.
    pub is_unsigned: bool,
    pointee: Option<Element>,
    ty: Type,
}

/// Encodings do not count.
impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        let parts = |kind: &Self| (kind.class, kind.element, kind.dims, kind.pointee);
        parts(self) == parts(other)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_tensor() { self.ty.with_encoding(None) } else { self.ty }.fmt(f)
    }
}

fn element_of(ty: Type) -> Option<Element> {
    const WIDEST: u32 = 1 << 12;
    match ty.kind() {
        TypeKind::Integer { width: width @ 1..=WIDEST, .. } => Some(Element::Int(*width)),
        TypeKind::Index => Some(Element::Int(64)),
        TypeKind::Float(kind) => Format::named(kind.name()).map(Element::Float),
        TypeKind::Dialect { name, .. } if *name == "tt.ptr" => Some(Element::Pointer),
        _ => None,
    }
}

impl Kind {
    pub fn of(ty: Type) -> Run<Self> {
        let unknown = || Stop::unsupported(format!("values of type {ty} are not modelled"));
        let (class, shaped) = match ty.kind() {
            TypeKind::Tensor { .. } => (Class::Tensor, ty),
            TypeKind::MemRef { .. } => (Class::Shared, ty),
            TypeKind::Vector { scalable, .. } if scalable.is_empty() => (Class::Tensor, ty),
            TypeKind::Dialect { name, .. } => match (name.as_str(), ty.pointee()) {
                ("tt.ptr" | "tt.tensordesc", Some(block)) if block.is_tensor() => {
                    (Class::Descriptor, block)
                }
                ("tt.tensordesc", _) => (Class::Descriptor, ty),
                ("ttg.memdesc", _) => (Class::Shared, ty),
                ("ttg.async.token", _) => (Class::Token, Type::bool()),
                _ => (Class::Scalar, ty),
            },
            _ if ty.shape().is_some() => return Err(unknown()),
            _ => (Class::Scalar, ty),
        };
        let dims = shaped.shape().unwrap_or_default();
        let lanes = dims.iter().try_fold(1i64, |count, &size| count.checked_mul(size.max(1)));
        if lanes.is_none_or(|lanes| lanes > MAX_LANES as i64) {
            return Err(Stop::unsupported(format!("{ty} has more than {MAX_LANES} elements")));
        }
        let element = element_of(shaped.element()).ok_or_else(unknown)?;
        let pointee = shaped.element().pointee().and_then(element_of);
        let is_unsigned = matches!(
            shaped.element().kind(),
            TypeKind::Integer { signedness: Signedness::Unsigned, .. }
        );
        Ok(Self { class, element, dims, is_unsigned, pointee, ty })
    }

    pub fn is_tensor(&self) -> bool {
        self.class == Class::Tensor
    }

    pub fn is_shared(&self) -> bool {
        self.class == Class::Shared
    }

    pub fn is_descriptor(&self) -> bool {
        self.class == Class::Descriptor
    }

    pub fn is_token(&self) -> bool {
        self.class == Class::Token
    }

    pub fn is_index(&self) -> bool {
        self.ty.is_index()
    }

    fn is_not(&self, what: &str) -> Stop {
        Stop::unsupported(format!("{self} is not {what}"))
    }

    /// This kind, if it is a scalar or a tensor.
    pub fn data(self) -> Run<Self> {
        matches!(self.class, Class::Scalar | Class::Tensor)
            .then_some(self)
            .ok_or_else(|| self.is_not("data"))
    }

    pub fn shape(&self) -> Run<Shape> {
        let size = |&size| usize::try_from(size).map_err(|_| self.is_not("of static shape"));
        self.dims.iter().map(size).collect()
    }

    /// The shape, with `dynamic` giving the sizes that the type leaves open.
    pub fn shape_with(&self, dynamic: impl IntoIterator<Item = i64>) -> Run<Shape> {
        let mut dynamic = dynamic.into_iter();
        let sizes =
            self.dims.iter().map(|&size| if size == DYNAMIC { dynamic.next() } else { Some(size) });
        let shape = sizes.map(|size| usize::try_from(size?).ok()).collect::<Option<_>>();
        shape.ok_or(Stop::undefined("a size is negative"))
    }

    /// The number of lanes of a tensor, not counting its dynamic dimensions.
    pub fn static_lanes(&self) -> u64 {
        self.dims.iter().filter(|&&size| size > 0).product::<i64>() as u64
    }

    pub fn format(&self) -> Run<Format> {
        if let Element::Float(format) = self.element {
            Ok(format)
        } else {
            Err(self.is_not("a float"))
        }
    }

    pub fn int_width(&self) -> Run<u32> {
        if let Element::Int(width) = self.element {
            Ok(width)
        } else {
            Err(self.is_not("an integer"))
        }
    }

    pub fn pointee(&self) -> Run<Element> {
        let narrow = self.pointee.filter(|pointee| pointee.width() <= 64);
        narrow.ok_or_else(|| self.is_not("a pointer to a number of at most 64 bits"))
    }

    pub fn filled(&self, lane: Lane) -> Run<Value> {
        Ok(match self.class {
            Class::Scalar | Class::Token => lane.into(),
            _ => Value::from(lane).spread(&self.shape()?),
        })
    }

    /// Whether a value has this kind's shape. A scalar's place may hold a lane for each of many runs.
    #[inline]
    pub fn admits(&self, value: &Value) -> bool {
        let fits = |(&size, &actual): (&i64, &usize)| size == DYNAMIC || size as usize == actual;
        !matches!(self.class, Class::Tensor | Class::Shared)
            || (self.dims.len() == value.shape().len()
                && self.dims.iter().zip(value.shape()).all(fits))
    }
}
