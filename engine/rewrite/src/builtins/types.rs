//! Types.

use rewarp_ir::{Attr, DYNAMIC, MAX_RANK, Type, TypeKind};

use crate::Val;
use crate::nesting::bounded_type;
use crate::stop::Eval;

/// MLIR's limit on the width of an integer type.
const MAX_WIDTH: u32 = (1 << 24) - 1;

builtins! {
    /// Its sizes; none for a scalar. A size that is written `?` is `dynamic()`.
    Field "shape(of: Type) -> List<Int>" |_, of: Type| of.shape().unwrap_or_default();
    /// How many dimensions it has; 0 for a scalar.
    Field "rank(of: Type) -> Int" |_, of: Type| of.rank().unwrap_or(0);
    /// How many elements it has, unless a size is dynamic.
    Field "size(of: Type) -> Int?" |_, of: Type| of.element_count();
    /// The type of its elements. A scalar is its own.
    Field "element(of: Type) -> Type" |_, of: Type| of.element();
    /// The width of a number, or of an element that is one. `index` has 64 bits.
    Field "bits(of: Type) -> Int?" |_, of: Type| of.element().bit_width();
    /// A tensor's layout.
    Field "encoding(of: Type) -> Attr?" |_, of: Type| of.encoding();
    /// What a pointer, or an element that is one, points to.
    Field "pointee(of: Type) -> Type?" |_, of: Type| of.element().pointee();
    /// The parameters of a dialect's type, after its shape.
    Field "params(of: Type) -> List<Attr>" |_, of: Type| Val::list(of.params().iter().map(|param| param.value));
    /// What a function type takes.
    Field "inputs(of: Type) -> List<Type>" |_, of: Type| of.as_function().unwrap_or_default().0;
    /// What a function type gives.
    Field "outputs(of: Type) -> List<Type>" |_, of: Type| of.as_function().unwrap_or_default().1;
    /// The size that is known only at run time, in a shape or among static offsets and sizes.
    Function "dynamic() -> Int" |_| DYNAMIC;
    /// The signless integer type of this width.
    Function "integer_type(bits: Int) -> Type" |_, bits: u32| Type::int(Some(bits).filter(|&bits| bits <= MAX_WIDTH).ok_or("no integer type is this wide")?);
    /// A tensor type without an encoding.
    Function "tensor_type(shape: List<Int>, element: Type) -> Type" |_, shape: Vec<i64>, element: Type| Type::tensor(checked(&shape)?, scalar(element)?, None);
    /// A tensor type.
    Function "tensor_type(shape: List<Int>, element: Type, encoding: Attr?) -> Type" |_, shape: Vec<i64>, element: Type, encoding: Option<Attr>| Type::tensor(checked(&shape)?, scalar(element)?, encoding);
    /// A vector type.
    Function "vector_type(shape: List<Int>, element: Type) -> Type" |_, shape: Vec<i64>, element: Type| Type::vector(checked(&shape)?, scalar(element)?);
    /// A function type.
    Function "function_type(inputs: List<Type>, outputs: List<Type>) -> Type" |_, inputs: Vec<Type>, outputs: Vec<Type>| bounded_type(Type::function(&inputs, &outputs))?;
    /// The type with another shape.
    Function "with_shape(like: Type, shape: List<Int>) -> Type" |_, like: Type, shape: Vec<i64>| like.with_shape(checked(&shape)?);
    /// The type with other elements. A scalar is replaced whole.
    Function "with_element(like: Type, element: Type) -> Type" |_, like: Type, element: Type| like.with_element(if like.is_tensor() { scalar(element)? } else { bounded_type(element)? });
    /// The type with another encoding. One that can have none stays as it is.
    Function "with_encoding(like: Type, encoding: Attr?) -> Type" |_, like: Type, encoding: Option<Attr>| like.with_encoding(encoding);
}

fn checked(shape: &[i64]) -> Eval<&[i64]> {
    match shape.iter().find(|&&size| size < 0 && size != DYNAMIC) {
        Some(size) => Err(format!("a shape cannot have the size {size}").into()),
        None if shape.len() > MAX_RANK => {
            Err(format!("a shape may have {MAX_RANK} dimensions").into())
        }
        None => Ok(shape),
    }
}

fn scalar(element: Type) -> Eval<Type> {
    match element.kind() {
        TypeKind::Tensor { .. } | TypeKind::UnrankedTensor(_) | TypeKind::Function { .. } => {
            Err(format!("{element} cannot be the type of an element").into())
        }
        _ => Ok(element),
    }
}
