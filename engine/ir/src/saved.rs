//! Serde for what is interned or declared. Each is saved as its text or name, and looked up again in a registry.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Attr, Origin, Registry, Source, Symbol, Type};

thread_local! {
    // Derived implementations have no way to pass a context.
    static REGISTRY: RefCell<Registry> = RefCell::default();
    static SOURCE: Cell<Option<&'static Source>> = const { Cell::new(None) };
}

/// Runs `read`, in which types, attributes and declarations are those of `registry`.
pub fn with_registry<T>(registry: &Registry, read: impl FnOnce() -> T) -> T {
    let outer = REGISTRY.replace(registry.clone());
    let result = read();
    REGISTRY.set(outer);
    result
}

/// The registry that is being read with.
pub fn registry() -> Registry {
    REGISTRY.with_borrow(Registry::clone)
}

/// Runs `read`, in which declarations are from this file.
pub fn with_source<T>(source: &'static Source, read: impl FnOnce() -> T) -> T {
    let outer = SOURCE.replace(Some(source));
    let result = read();
    SOURCE.set(outer);
    result
}

fn look_up<'de, D: Deserializer<'de>, T>(
    from: D,
    find: impl FnOnce(&str, &Registry) -> Option<T>,
) -> Result<T, D::Error> {
    let text = <&str>::deserialize(from)?;
    // Finding it may read further declarations, and so change the registry for a while.
    let found = find(text, &registry());
    found.ok_or_else(|| de::Error::custom(format_args!("`{text}` is not known")))
}

macro_rules! saved_as_text {
    ($($ty:ty: $find:expr;)*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.serialize_str(&self.to_string())
            }
        }

        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                look_up(from, $find)
            }
        }
    )*};
}

saved_as_text! {
    Type: |text, registry| Type::parse(text, registry).ok();
    Attr: |text, registry| Attr::parse(text, registry).ok();
}

impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        <&str>::deserialize(from).map(Symbol::new)
    }
}

impl Serialize for Origin {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        (&self.doc, self.place.as_ref().map(|place| &place.1)).serialize(to)
    }
}

impl<'de> Deserialize<'de> for Origin {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (doc, range) = <(String, Option<Range<usize>>)>::deserialize(from)?;
        Ok(Origin { doc, place: SOURCE.get().cloned().zip(range) })
    }
}

/// For `#[serde(with)]` on a reference to an attribute's declaration.
#[allow(missing_docs)]
pub mod attribute {
    use serde::{Deserializer, Serialize, Serializer};

    use crate::AttrSpec;

    pub fn serialize<S: Serializer>(spec: &AttrSpec, to: S) -> Result<S::Ok, S::Error> {
        spec.name.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<&'static AttrSpec, D::Error> {
        super::look_up(from, |name, registry| registry.attr(name))
    }
}

/// For `#[serde(with)]` on an enum's shared declaration.
#[allow(missing_docs)]
pub mod enumeration {
    use std::sync::Arc;

    use serde::{Deserializer, Serialize, Serializer};

    use crate::EnumSpec;

    pub fn serialize<S: Serializer>(spec: &Arc<EnumSpec>, to: S) -> Result<S::Ok, S::Error> {
        spec.name.serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<EnumSpec>, D::Error> {
        super::look_up(from, |name, registry| registry.enumeration(name).cloned())
    }
}
