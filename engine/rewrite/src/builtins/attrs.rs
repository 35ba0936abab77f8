//! Attributes and constants.

use rewarp_ir::{Attr, Module, Op, Symbol, Trait, Type, Value};

use crate::eval::{access, codec};
use crate::nesting::bounded_attr;
use crate::stop::Eval;
use crate::{Map, Val};

builtins! {
    /// The integer that it holds, alone or as a splat. `true` is 1.
    Field "int(of: Attr) -> Int?" |_, of: Attr| codec::integer(of);
    /// The float that it holds, alone or as a splat.
    Field "float(of: Attr) -> Float?" |_, of: Attr| codec::float(of);
    /// The boolean that it holds.
    Field "bool(of: Attr) -> Bool?" |_, of: Attr| of.splat_value().unwrap_or(of).as_bool();
    /// The text of a string, a keyword or a symbol.
    Field "string(of: Attr) -> String?" |_, of: Attr| of.as_str();
    /// The integers of an array, or of dense elements of rank 1.
    Field "ints(of: Attr) -> List<Int>?" |_, of: Attr| of.as_ints();
    /// The items of an array.
    Field "items(of: Attr) -> List<Attr>?" |_, of: Attr| of.as_array();
    /// The one value of dense elements that are all the same.
    Field "splat(of: Attr) -> Attr?" |_, of: Attr| of.splat_value();
    /// The type of a number or of dense elements, or the type that it holds.
    Field "type(of: Attr) -> Type?" |_, of: Attr| of.ty().or(of.as_type());
    /// The named entries of a dictionary or of a dialect's attribute, as they are written.
    Field "fields(of: Attr) -> Map<String, Attr>" |_, of: Attr| of.fields().collect::<Map>();
    /// The parameters of a dialect's attribute.
    Field "params(of: Attr) -> List<Attr>" |_, of: Attr| Val::list(of.params().iter().map(|param| param.value));
    /// All its attributes by name.
    Field "attrs(of: Op) -> Map<String, Attr>" |m, of: Op| m.module.attrs(of).iter().copied().collect::<Map>();
    /// An op's attribute, declared or not.
    Function "attribute(of: Op, name: String) -> Attr?" |m, of: Op, name: Symbol| m.module.attr(of, name);
    /// An entry of a dictionary or a field of a dialect's attribute, declared or not.
    Function "attribute(of: Attr?, name: String) -> Attr?" |m, of: Option<Attr>, name: Symbol| of.and_then(|of| access::field(m.module, of, name));
    /// The attribute that a constant gives.
    Field "constant(of: Value) -> Attr?" |m, of: Value| constant(m.module, of);
    /// The value of an integer constant, alone or as a splat.
    Field "int(of: Value) -> Int?" |m, of: Value| constant(m.module, of).and_then(codec::integer);
    /// The value of a float constant, alone or as a splat.
    Field "float(of: Value) -> Float?" |m, of: Value| constant(m.module, of).and_then(codec::float);
    /// A boolean, a 64-bit number, a string, a type or a list of those, as an attribute.
    Function "to_attr<T>(value: T) -> Attr" |_, value: &Val| codec::plain(value)?;
    /// An integer of a type, wrapped to its width, and a splat if the type has a shape.
    Function "number_attr(value: Int, like: Type) -> Attr" |_, value: &Val, like: Type| codec::constant(value, like)?;
    /// A float of a type, rounded to it, and a splat if the type has a shape.
    Function "number_attr(value: Float, like: Type) -> Attr" |_, value: &Val, like: Type| codec::constant(value, like)?;
    /// A dictionary.
    Function "dictionary_attr(entries: Map<String, Attr>) -> Attr" |_, entries: &Map| {
        let entries = entries.entries().map(|(name, attr)| Ok((name.get()?, attr.get()?)));
        bounded_attr(Attr::dictionary(entries.collect::<Eval<Vec<_>>>()?))?
    };
    /// Dense elements under another type: of any shape for a splat, and of the same size otherwise.
    Function "with_type(elements: Attr, like: Type) -> Attr?" |_, elements: Attr, like: Type| elements.with_type(like);
}

fn constant(module: &Module, value: Value) -> Option<Attr> {
    module.attr(
        module.defining_op(value).filter(|&op| module.has_trait(op, Trait::ConstantLike))?,
        "value",
    )
}
