//! Aliases: those of the source that are still needed, and new ones for what has none.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Place, Printer, Writer};
use crate::dialects;
use crate::text::AliasValue;
use crate::{Attr, AttrKind, Module, Type, TypeKind};

/// The types and attributes in a module, at any depth.
#[derive(Default)]
struct Reached {
    types: FxHashSet<Type>,
    attrs: FxHashSet<Attr>,
    /// Each attribute after those in it.
    order: Vec<Attr>,
}

impl Reached {
    fn in_module(module: &Module) -> Reached {
        let mut reached = Reached::default();
        for op in module.walk(module.root()) {
            if module.has_implied_maps(op) {
                let written =
                    module.attrs(op).iter().filter(|entry| !entry.0.ends_with("indexing_maps"));
                written.for_each(|entry| reached.attr(entry.1));
            } else if let Some(is_spelled_out) = dialects::spelled_out_maps(module.name(op)) {
                let written = module
                    .attrs(op)
                    .iter()
                    .filter(|entry| !entry.1.as_affine_map().is_some_and(is_spelled_out));
                written.for_each(|entry| reached.attr(entry.1));
            } else {
                reached.attr(module.attr_dictionary(op));
            }
            module.results(op).iter().for_each(|&value| reached.ty(module.ty(value)));
            module
                .nested_blocks(op)
                .flat_map(|block| module.arguments(block))
                .for_each(|&value| reached.ty(module.ty(value)));
        }
        reached
    }

    fn ty(&mut self, ty: Type) {
        if self.types.contains(&ty) {
            return;
        }
        self.types.insert(ty);
        self.ty(ty.element());
        ty.params().iter().for_each(|param| self.attr(param.value));
        match ty.kind() {
            TypeKind::Tensor { encoding: extra, .. }
            | TypeKind::UnrankedMemRef { space: extra, .. } => {
                extra.iter().for_each(|&attr| self.attr(attr))
            }
            TypeKind::MemRef { layout, space, .. } => {
                layout.iter().chain(space).for_each(|&attr| self.attr(attr))
            }
            TypeKind::Function { inputs, results } => {
                inputs.iter().chain(results).for_each(|&ty| self.ty(ty))
            }
            TypeKind::Tuple(types) => types.iter().for_each(|&ty| self.ty(ty)),
            TypeKind::Complex(element) => self.ty(*element),
            _ => {}
        }
    }

    fn attr(&mut self, attr: Attr) {
        if self.attrs.contains(&attr) {
            return;
        }
        self.attrs.insert(attr);
        attr.ty().or(attr.as_type()).into_iter().for_each(|ty| self.ty(ty));
        attr.as_array().unwrap_or_default().iter().for_each(|&item| self.attr(item));
        attr.as_dictionary().unwrap_or_default().iter().for_each(|entry| self.attr(entry.1));
        attr.params().iter().for_each(|param| self.attr(param.value));
        self.order.push(attr);
    }
}

/// Numbers and lists also stand where a dialect's grammar takes no alias, so they are always spelled out.
fn may_have_alias(attr: Attr) -> bool {
    matches!(
        attr.kind(),
        AttrKind::Dialect { .. }
            | AttrKind::AffineMap(_)
            | AttrKind::AffineSet(_)
            | AttrKind::Dense { .. }
    )
}

impl Writer {
    /// Uses an alias from here on, unless its value has one.
    pub(super) fn learn_alias(&mut self, name: &str, value: &AliasValue) {
        match *value {
            AliasValue::Attr(attr) if may_have_alias(attr) => {
                _ = self.attr_aliases.entry(attr).or_insert_with(|| name.to_owned())
            }
            AliasValue::Type(ty) if ty.bit_width().is_none() => {
                _ = self.type_aliases.entry(ty).or_insert_with(|| name.to_owned())
            }
            _ => {}
        }
    }

    fn define_alias(&mut self, name: &str, value: &AliasValue) {
        self.display(format_args!("{name} = "));
        match value {
            AliasValue::Attr(attr) => self.attr_in_full(*attr, Place::Alone),
            AliasValue::Type(ty) => self.type_in_full(*ty),
            AliasValue::Location(text) => self.display(format_args!("loc({text})")),
        }
        self.text("\n");
        self.learn_alias(name, value);
    }
}

impl Printer<'_> {
    pub(super) fn leading_aliases(&mut self) {
        let module = self.module;
        let mut reached = Reached::in_module(module);
        let in_ops = reached.order.len();
        let aliases = &module.spelling.aliases;
        for alias in aliases.iter().filter(|alias| alias.pinned) {
            match alias.value {
                AliasValue::Attr(attr) => reached.attr(attr),
                AliasValue::Type(ty) => reached.ty(ty),
                AliasValue::Location(_) => {}
            }
        }
        for alias in aliases {
            let needed = match alias.value {
                AliasValue::Attr(attr) => {
                    alias.pinned
                        || may_have_alias(attr)
                            && reached.attrs.contains(&attr)
                            && !self.attr_aliases.contains_key(&attr)
                }
                AliasValue::Type(ty) => {
                    alias.pinned
                        || ty.bit_width().is_none()
                            && reached.types.contains(&ty)
                            && !self.type_aliases.contains_key(&ty)
                }
                AliasValue::Location(_) => !alias.trailing,
            };
            if needed {
                self.define_alias(&alias.name, &alias.value);
            }
        }
        // A name that the source used is not given to something else, even if it is now free.
        let mut taken: FxHashSet<String> = aliases.iter().map(|alias| alias.name.clone()).collect();
        let mut next = FxHashMap::<&str, usize>::default();
        for &attr in &reached.order[..in_ops] {
            let stem = match attr.kind() {
                _ if self.attr_aliases.contains_key(&attr) => None,
                AttrKind::AffineMap(_) => Some("map"),
                AttrKind::AffineSet(_) => Some("set"),
                AttrKind::Dialect { name, .. } => {
                    module.registry().attr(name).and_then(|spec| Some(spec.alias?.as_str()))
                }
                _ => None,
            };
            let Some(stem) = stem else { continue };
            let number = next.entry(stem).or_default();
            let name = loop {
                let name =
                    if *number == 0 { format!("#{stem}") } else { format!("#{stem}{number}") };
                *number += 1;
                if taken.insert(name.clone()) {
                    break name;
                }
            };
            self.define_alias(&name, &AliasValue::Attr(attr));
        }
    }

    pub(super) fn trailing_aliases(&mut self) {
        let aliases = self.module.spelling.aliases.iter();
        for alias in
            aliases.filter(|alias| alias.trailing && matches!(alias.value, AliasValue::Location(_)))
        {
            self.define_alias(&alias.name, &alias.value);
        }
    }
}
