//! Reading and changing the parts of lists, tuples and maps.

use std::rc::Rc;

use rewarp_dsl::bytecode::{Change, Operand, Register};
use rewarp_dsl::code::BinaryOp;

use super::frame::Frame;
use super::{Machine, operators};
use crate::Val;
use crate::stop::Eval;
use crate::val::{check_length, missing};

#[inline]
pub(super) fn index(collection: &Val, at: &Val) -> Eval<Val> {
    if let Val::Map(map) = collection {
        return Ok(map.get(at).into());
    }
    let items: &[Val] = collection.get()?;
    Ok(items[operators::position(at.get()?, items.len())?].clone())
}

pub(super) fn slice(list: &Val, [from, to]: [Option<&Val>; 2]) -> Eval<Val> {
    let items: &[Val] = list.get()?;
    let (from, to) = (from.map_or(Ok(0), Val::get)?, to.map_or(Ok(items.len()), Val::get)?);
    Ok(items
        .get(from..to)
        .ok_or_else(|| format!("{from}..{to} is no part of a list of {}", items.len()))?
        .into())
}

pub(super) fn unpack(from: Operand, to: &[Register], frame: &mut [Val]) -> Eval<()> {
    let Val::List(items) = frame.read(from) else { return Err(missing()) };
    if items.len() != to.len() {
        return Err(format!("this takes a list of {} apart into {}", items.len(), to.len()).into());
    }
    items.clone().iter().zip(to).for_each(|(item, &to)| frame.at(to).put(item.clone()));
    Ok(())
}

impl Machine<'_> {
    /// The list that a loop goes over.
    pub(super) fn elements(&mut self, collection: &Val) -> Eval<Val> {
        if let Val::List(_) = collection {
            return Ok(collection.clone());
        }
        let map: &crate::Map = collection.get()?;
        self.spend(map.len());
        Ok(if let Val::Set(_) = collection {
            Val::list(map.keys())
        } else {
            Val::list(map.entries())
        })
    }

    #[inline(never)]
    pub(super) fn assign(
        &mut self,
        slot: Register,
        first: Register,
        keys: u32,
        change: Change,
        frame: &mut [Val],
    ) -> Eval<()> {
        let (below, temporaries) = frame.split_at_mut(first as usize);
        let (path, rest) = temporaries.split_at_mut(keys as usize);
        let (mut place, value) = (below.at(slot), std::mem::take(rest.at(0)));
        if place.owns_memory() {
            // What a spent temporary still holds would have to be copied, and not changed in place.
            rest.sweep();
        }
        for key in path.iter_mut().map(std::mem::take) {
            place = match place {
                Val::List(items) => {
                    let position = operators::position(key.get()?, items.len())?;
                    &mut items.items_mut()[position]
                }
                Val::Map(map) => Rc::make_mut(map).place(key),
                _ => return Err(missing()),
            };
        }
        match (&mut *place, change) {
            (Val::List(items), Change::Append) => {
                check_length(items.len() + 1)?;
                items.items_mut().push(value);
            }
            // Adding to a key that a map lacks starts it.
            (_, Change::Append) => *place = Val::list([value]),
            (Val::None, _) | (_, Change::Set) => place.put(value),
            _ => {
                // A string that grows without end would fill memory long before its rounds use up the fuel.
                self.charge(if place.text().is_some() { place } else { &value });
                *place = operators::binary(BinaryOp::Add, std::mem::take(place), &value)?
            }
        }
        Ok(())
    }
}
