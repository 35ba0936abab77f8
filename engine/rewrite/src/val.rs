//! Run-time values, and their conversions to and from Rust's.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rewarp_dsl::code::{Const, FunctionId};
use rewarp_ir::{Attr, Block, InsertPoint, Module, Op, Region, Symbol, Type, Use, Value};
use rewarp_layout::Layout;

use crate::list::Items;
use crate::stop::{Eval, Stop};
use crate::sum::Sum;
use crate::{List, Map};

/// The most elements of a list, and bytes of a string.
const MAX_LENGTH: usize = 1 << 24;

/// A value of the rule language. Floats are equal if their bits are.
#[derive(Debug, Default)]
// With a tag of one byte, copies go by odd pieces.
#[repr(u64)]
pub enum Val {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Float(Bits),
    String(Symbol),
    Value(Value),
    Type(Type),
    Attr(Attr),
    Op(Op),
    Block(Block),
    Region(Region),
    Use(Op, u32),
    Point(InsertPoint),
    /// A list or a tuple.
    List(List),
    /// A string that a rule has computed. Unlike a symbol, it is freed.
    Text(Rc<String>),
    Map(Rc<Map>),
    /// Its elements are the keys.
    Set(Rc<Map>),
    Function(Rc<Closure>),
    Layout(Arc<Layout>),
    /// One with unknowns; the others are `Int`s.
    Affine(Rc<Sum>),
}

#[derive(Clone, Copy, Debug)]
pub struct Bits(pub f64);

impl Clone for Val {
    #[inline(always)]
    fn clone(&self) -> Val {
        match *self {
            Val::None => Val::None,
            Val::Bool(value) => Val::Bool(value),
            Val::Int(value) => Val::Int(value),
            Val::Float(value) => Val::Float(value),
            Val::String(text) => Val::String(text),
            Val::Value(value) => Val::Value(value),
            Val::Type(ty) => Val::Type(ty),
            Val::Attr(attr) => Val::Attr(attr),
            Val::Op(op) => Val::Op(op),
            Val::Use(op, index) => Val::Use(op, index),
            Val::List(ref list) => Val::List(list.clone()),
            _ => self.clone_rare(),
        }
    }
}

impl PartialEq for Val {
    #[inline]
    fn eq(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::None, Val::None) => true,
            (Val::Int(a), Val::Int(b)) => a == b,
            (Val::String(a), Val::String(b)) => a == b,
            (Val::Value(a), Val::Value(b)) => a == b,
            (Val::Type(a), Val::Type(b)) => a == b,
            (Val::Attr(a), Val::Attr(b)) => a == b,
            (Val::Op(a), Val::Op(b)) => a == b,
            (Val::Use(a, i), Val::Use(b, j)) => (a, i) == (b, j),
            (Val::List(a), Val::List(b)) => a == b,
            _ => self.equals_rare(other),
        }
    }
}

impl Eq for Val {}

impl Hash for Val {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Val::None => state.write_u8(2),
            Val::Bool(value) => value.hash(state),
            Val::Int(value) => value.hash(state),
            Val::Float(value) => value.0.to_bits().hash(state),
            Val::Value(value) => value.hash(state),
            Val::Type(ty) => ty.hash(state),
            Val::Attr(attr) => attr.hash(state),
            Val::Op(op) => op.hash(state),
            Val::Use(op, index) => (op, index).hash(state),
            Val::List(list) => list.hash(state),
            _ => self.hash_rare(state),
        }
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Closure {
    pub(crate) function: FunctionId,
    pub(crate) captured: Vec<Val>,
}

impl Drop for Closure {
    // A loop can chain closures to any depth.
    fn drop(&mut self) {
        if !self.captured.is_empty() {
            stacker::maybe_grow(64 << 10, 4 << 20, || self.captured.clear());
        }
    }
}

impl Val {
    pub fn list<T: Into<Val>>(items: impl IntoIterator<Item = T>) -> Val {
        Val::List(items.into_iter().map(Into::into).collect::<Items>().into())
    }

    // The rarer kinds are kept out of line, which keeps the evaluator's loop small.
    #[inline(never)]
    fn clone_rare(&self) -> Val {
        match self {
            Val::Block(block) => Val::Block(*block),
            Val::Region(region) => Val::Region(*region),
            Val::Point(point) => Val::Point(*point),
            Val::Text(text) => Val::Text(text.clone()),
            Val::Map(map) => Val::Map(map.clone()),
            Val::Set(set) => Val::Set(set.clone()),
            Val::Function(closure) => Val::Function(closure.clone()),
            Val::Layout(layout) => Val::Layout(layout.clone()),
            Val::Affine(sum) => Val::Affine(sum.clone()),
            common => common.clone(),
        }
    }

    #[inline(never)]
    fn equals_rare(&self, other: &Val) -> bool {
        match (self, other) {
            (Val::Bool(a), Val::Bool(b)) => a == b,
            (Val::Float(a), Val::Float(b)) => a.0.to_bits() == b.0.to_bits(),
            (Val::Block(a), Val::Block(b)) => a == b,
            (Val::Region(a), Val::Region(b)) => a == b,
            (Val::Point(a), Val::Point(b)) => a == b,
            (Val::Text(_), _) | (_, Val::Text(_)) => self.text() == other.text(),
            (Val::Map(a), Val::Map(b)) | (Val::Set(a), Val::Set(b)) => a == b,
            (Val::Function(a), Val::Function(b)) => a == b,
            (Val::Layout(a), Val::Layout(b)) => a == b,
            (Val::Affine(a), Val::Affine(b)) => a == b,
            _ => false,
        }
    }

    #[inline(never)]
    fn hash_rare(&self, state: &mut impl Hasher) {
        match self {
            Val::Block(block) => block.hash(state),
            Val::Region(region) => region.hash(state),
            Val::Point(point) => point.hash(state),
            Val::Map(map) | Val::Set(map) => map.hash(state),
            Val::Function(closure) => closure.hash(state),
            Val::Layout(layout) => layout.hash(state),
            Val::Affine(sum) => sum.hash(state),
            _ => self.text().hash(state),
        }
    }

    /// The characters, if it is a string.
    #[inline]
    pub fn text(&self) -> Option<&str> {
        match self {
            Val::String(text) => Some(text),
            Val::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn set(items: impl IntoIterator<Item = Val>) -> Val {
        Val::Set(Rc::new(items.into_iter().map(|item| (item, ())).collect()))
    }

    #[inline(always)]
    pub(crate) fn owns_memory(&self) -> bool {
        use Val::*;
        matches!(self, List(_) | Text(_) | Map(_) | Set(_) | Function(_) | Layout(_) | Affine(_))
    }

    /// As an assignment, but without a call if the old value owns nothing.
    #[inline(always)]
    pub(crate) fn put(&mut self, value: Val) {
        if self.owns_memory() {
            match std::mem::take(self) {
                Val::List(list) => drop(list),
                other => drop(other),
            }
        }
        std::mem::forget(std::mem::replace(self, value));
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        matches!(self, Val::None)
    }

    #[inline]
    pub(crate) fn get<'v, T: FromVal<'v>>(&'v self) -> Eval<T> {
        T::from_val(self)
    }

    /// Numbers, strings, and lists of them like words in a dictionary. NaN is in no order.
    pub(crate) fn order(&self, other: &Val) -> Option<Ordering> {
        match (self, other) {
            (Val::Bool(a), Val::Bool(b)) => Some(a.cmp(b)),
            (Val::Int(a), Val::Int(b)) => Some(a.cmp(b)),
            (Val::Float(a), Val::Float(b)) => a.0.partial_cmp(&b.0),
            (Val::List(a), Val::List(b)) => {
                let mut orders = a.iter().zip(b.iter()).map(|(a, b)| a.order(b));
                orders
                    .find(|order| *order != Some(Ordering::Equal))
                    .unwrap_or(Some(a.len().cmp(&b.len())))
            }
            _ => Some(self.text()?.cmp(other.text()?)),
        }
    }

    /// The op that it is, or is a result or an operand of.
    pub fn nearest_op(&self, module: &Module) -> Option<Op> {
        match self {
            Val::Op(op) | Val::Use(op, _) => Some(*op),
            Val::Value(value) => module.defining_op(*value),
            _ => None,
        }
    }

    /// The value as a person would want to read it.
    pub fn show(&self, module: &Module) -> String {
        let joined = |parts: Vec<String>| format!("[{}]", parts.join(", "));
        match self {
            Val::None => "none".to_owned(),
            Val::Bool(value) => value.to_string(),
            Val::Int(value) => value.to_string(),
            Val::Float(value) => format!("{:?}", value.0),
            Val::String(text) => text.to_string(),
            Val::Text(text) => text.to_string(),
            Val::Value(value) => module.value_to_string(*value),
            Val::Type(ty) => module.type_to_string(*ty),
            Val::Attr(attr) => attr.to_string(),
            Val::Op(op) => module.op_summary(*op),
            Val::Block(block) => format!("a block of {}", module.name(module.block_owner(*block))),
            Val::Region(region) => {
                format!("a region of {}", module.name(module.region_owner(*region)))
            }
            Val::Use(op, index) => format!("operand {index} of {}", module.name(*op)),
            Val::Point(_) => "a point".to_owned(),
            Val::List(items) => joined(items.iter().map(|item| item.show(module)).collect()),
            Val::Map(map) => joined(
                map.entries()
                    .map(|(key, value)| format!("{}: {}", key.show(module), value.show(module)))
                    .collect(),
            ),
            Val::Set(set) => joined(set.keys().map(|item| item.show(module)).collect()),
            Val::Function(_) => "a function".to_owned(),
            Val::Layout(layout) => format!("{layout:?}"),
            Val::Affine(sum) => sum.show(|variable| {
                let name = module.value_to_string(variable.value);
                variable
                    .dimension
                    .map_or_else(|| name.clone(), |dimension| format!("size({name}, {dimension})"))
            }),
        }
    }
}

/// Refuses a list or string that a runaway rule would fill memory with.
pub(crate) fn check_length(length: usize) -> Eval<()> {
    if length <= MAX_LENGTH {
        Ok(())
    } else {
        Err(format!("a list or string may have {MAX_LENGTH} elements, not {length}").into())
    }
}

/// A Rust type that an argument can be read as. Types were checked, so only `none` can be amiss.
pub(crate) trait FromVal<'v>: Sized {
    fn from_val(value: &'v Val) -> Eval<Self>;
}

#[cold]
pub(crate) fn missing() -> Stop {
    "this is `none`, and a value is needed".into()
}

macro_rules! conversions {
    ($($ty:ty: $pattern:pat => $value:expr, $name:ident => $val:expr;)*) => {$(
        impl FromVal<'_> for $ty {
            #[inline]
            fn from_val(value: &Val) -> Eval<$ty> {
                if let $pattern = value { Ok($value) } else { Err(missing()) }
            }
        }

        impl From<$ty> for Val {
            #[inline]
            fn from($name: $ty) -> Val {
                $val
            }
        }
    )*};
}

conversions! {
    bool: Val::Bool(x) => *x, x => Val::Bool(x);
    i64: Val::Int(x) => *x, x => Val::Int(x);
    f64: Val::Float(x) => x.0, x => Val::Float(Bits(x));
    Value: Val::Value(x) => *x, x => Val::Value(x);
    Type: Val::Type(x) => *x, x => Val::Type(x);
    Attr: Val::Attr(x) => *x, x => Val::Attr(x);
    Op: Val::Op(x) => *x, x => Val::Op(x);
    Block: Val::Block(x) => *x, x => Val::Block(x);
    Region: Val::Region(x) => *x, x => Val::Region(x);
    InsertPoint: Val::Point(x) => *x, x => Val::Point(x);
    Use: Val::Use(op, index) => Use { op: *op, index: *index as usize }, x => Val::Use(x.op, x.index as u32);
    Arc<Layout>: Val::Layout(x) => x.clone(), x => Val::Layout(x);
    usize: Val::Int(x) => usize::try_from(*x).map_err(|_| format!("{x} is negative"))?, x => Val::Int(x as i64);
    u32: Val::Int(x) => u32::try_from(*x).map_err(|_| format!("{x} is out of range"))?, x => Val::Int(x.into());
}

impl<'v> FromVal<'v> for &'v Val {
    #[inline]
    fn from_val(value: &'v Val) -> Eval<Self> {
        Ok(value)
    }
}

impl<'v> FromVal<'v> for &'v str {
    #[inline]
    fn from_val(value: &'v Val) -> Eval<Self> {
        value.text().ok_or_else(missing)
    }
}

/// For a name in the IR. It keeps a computed string for good.
impl FromVal<'_> for Symbol {
    #[inline]
    fn from_val(value: &Val) -> Eval<Symbol> {
        if let Val::String(text) = value { Ok(*text) } else { value.get().map(Symbol::new) }
    }
}

impl From<Symbol> for Val {
    #[inline]
    fn from(text: Symbol) -> Val {
        Val::String(text)
    }
}

impl<'v> FromVal<'v> for &'v [Val] {
    #[inline]
    fn from_val(value: &'v Val) -> Eval<Self> {
        if let Val::List(items) = value { Ok(items) } else { Err(missing()) }
    }
}

impl<'v> FromVal<'v> for &'v Map {
    #[inline]
    fn from_val(value: &'v Val) -> Eval<Self> {
        if let Val::Map(map) | Val::Set(map) = value { Ok(map) } else { Err(missing()) }
    }
}

impl<'v, T: FromVal<'v>> FromVal<'v> for Vec<T> {
    fn from_val(value: &'v Val) -> Eval<Self> {
        value.get::<&[Val]>()?.iter().map(T::from_val).collect()
    }
}

impl<'v, T: FromVal<'v>> FromVal<'v> for Option<T> {
    fn from_val(value: &'v Val) -> Eval<Self> {
        if value.is_none() { Ok(None) } else { T::from_val(value).map(Some) }
    }
}

impl FromVal<'_> for Sum {
    fn from_val(value: &Val) -> Eval<Sum> {
        match value {
            Val::Affine(sum) => Ok((**sum).clone()),
            _ => value.get::<i64>().map(Sum::from),
        }
    }
}

impl From<Sum> for Val {
    fn from(sum: Sum) -> Val {
        sum.as_constant().map_or_else(|| Val::Affine(Rc::new(sum)), Val::Int)
    }
}

impl From<()> for Val {
    fn from((): ()) -> Val {
        Val::None
    }
}

impl From<&Val> for Val {
    #[inline]
    fn from(value: &Val) -> Val {
        value.clone()
    }
}

impl From<&str> for Val {
    fn from(text: &str) -> Val {
        Val::String(Symbol::new(text))
    }
}

impl From<String> for Val {
    fn from(text: String) -> Val {
        Val::Text(Rc::new(text))
    }
}

impl From<Map> for Val {
    fn from(map: Map) -> Val {
        Val::Map(Rc::new(map))
    }
}

impl From<Layout> for Val {
    fn from(layout: Layout) -> Val {
        Val::Layout(Arc::new(layout))
    }
}

impl<T: Into<Val>> From<Option<T>> for Val {
    #[inline]
    fn from(value: Option<T>) -> Val {
        value.map_or(Val::None, Into::into)
    }
}

impl<T: Into<Val>> From<Vec<T>> for Val {
    fn from(items: Vec<T>) -> Val {
        Val::list(items)
    }
}

impl<T: Into<Val> + Clone> From<&[T]> for Val {
    fn from(items: &[T]) -> Val {
        Val::list(items.iter().cloned())
    }
}

impl<A: Into<Val>, B: Into<Val>> From<(A, B)> for Val {
    fn from((a, b): (A, B)) -> Val {
        Val::list([a.into(), b.into()])
    }
}

impl From<Const> for Val {
    #[inline]
    fn from(constant: Const) -> Val {
        match constant {
            Const::None => Val::None,
            Const::Bool(value) => value.into(),
            Const::Int(value) => value.into(),
            Const::Float(value) => value.into(),
            Const::String(value) => value.into(),
            Const::Type(value) => value.into(),
            Const::Attr(value) => value.into(),
        }
    }
}
