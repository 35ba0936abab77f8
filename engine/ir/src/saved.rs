//! Serde for what is interned or declared. Each is saved as its text or name, and looked up again in a registry.

use std::cell::RefCell;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Attr, AttrSpec, Registry, Symbol, Type};

thread_local! {
    // Derived implementations have no way to pass a context.
    static REGISTRY: RefCell<Registry> = RefCell::default();
}

/// Runs `read`, in which types, attributes and declarations are those of `registry`.
pub fn with_registry<T>(registry: &Registry, read: impl FnOnce() -> T) -> T {
    let outer = REGISTRY.replace(registry.clone());
    let result = read();
    REGISTRY.set(outer);
    result
}

fn look_up<'de, D: Deserializer<'de>, T>(
    from: D,
    find: impl FnOnce(&str, &Registry) -> Option<T>,
) -> Result<T, D::Error> {
    let text = <&str>::deserialize(from)?;
    let found = REGISTRY.with_borrow(|registry| find(text, registry));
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
    Symbol: |text, _| Some(Symbol::new(text));
    Type: |text, registry| Type::parse(text, registry).ok();
    Attr: |text, registry| Attr::parse(text, registry).ok();
}

impl Serialize for AttrSpec {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(to)
    }
}

impl<'de> Deserialize<'de> for &'static AttrSpec {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        look_up(from, |name, registry| registry.attr(name))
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
