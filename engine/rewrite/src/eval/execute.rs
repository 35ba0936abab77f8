//! The loop that runs instructions.

use std::rc::Rc;

use rewarp_dsl::bytecode::{Address, Chunk, Instruction as I, IrList, Operand, Register};
use rewarp_dsl::code::{BinaryOp, Classes};
use rewarp_dsl::matcher::{Access, Select};
use rewarp_ir::{Op, Value};
use smallvec::SmallVec;

use super::call::with_stack_room;
use super::frame::Frame;
use super::{Machine, access, codec, collections, operators};
use crate::list::Items;
use crate::stop::{Eval, Stop};
use crate::val::{Closure, check_length, missing};
use crate::{Map, Val};

impl Machine<'_> {
    /// Runs from an entry of the chunk, and takes its result.
    #[inline]
    pub(super) fn run_entry(
        &mut self,
        chunk: &Chunk,
        entry: usize,
        frame: &mut [Val],
    ) -> Eval<Val> {
        self.execute(chunk, chunk.entries[entry] as usize, frame)?;
        Ok(std::mem::take(frame.at(chunk.result)))
    }

    /// As `execute`, for a block such as `fire`. Each takes native stack, and they nest without a call between.
    pub(super) fn execute_scope(
        &mut self,
        chunk: &Chunk,
        next: usize,
        frame: &mut [Val],
    ) -> Eval<usize> {
        with_stack_room(|| self.execute(chunk, next, frame))
    }

    /// Runs up to a `Leave`, and gives the address after that. The rarer instructions are apart, to keep this small.
    #[inline(never)]
    pub(super) fn execute(
        &mut self,
        chunk: &Chunk,
        mut next: usize,
        frame: &mut [Val],
    ) -> Eval<usize> {
        let code = &chunk.code[..];
        loop {
            let address = next;
            next += 1;
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(stop) => return Err(locate(stop, chunk, address)),
                    }
                };
            }
            macro_rules! set {
                ($to:expr, $value:expr) => {{
                    let value = $value;
                    frame.at($to).put(value)
                }};
            }
            let mut jump_if = |holds: bool, target: Address| {
                if holds {
                    next = target as usize;
                }
            };
            match code[address] {
                I::Copy { to, from } => set!(to, frame.read(from).clone()),
                I::Const { to, value } => set!(to, value.into()),
                I::List { to, ref items } => set!(to, self.list(items, frame)),
                I::Push { list, item } => {
                    let item = frame.read(item).clone();
                    if let Val::List(list) = frame.at(list) {
                        attempt!(check_length(list.len() + 1));
                        list.items_mut().push(item);
                    }
                }
                I::Unpack { from, ref to } => attempt!(collections::unpack(from, to, frame)),
                I::Call { to, function, first, count } => {
                    let callee = &mut frame[first as usize..];
                    set!(to, attempt!(self.call(function as usize, callee, count as usize, &[])))
                }
                I::Builtin1 { to, index, argument } => {
                    set!(to, attempt!(self.builtin(index, &[frame.read(argument)])))
                }
                I::Builtin2 { to, index, arguments: [first, second] } => {
                    set!(
                        to,
                        attempt!(self.builtin(index, &[frame.read(first), frame.read(second)]))
                    )
                }
                I::Read { to, of, ref access } => {
                    let of = frame.read(of);
                    if self.analyses.is_reading() {
                        self.note_access(of, **access);
                    }
                    set!(to, access::read(self.module, of, **access))
                }
                I::Count { to, of, list } => {
                    set!(to, attempt!(self.ir_list(frame.read(of), list)).len().into())
                }
                I::Item { to, of, list, at } => {
                    let (values, at) = (
                        attempt!(self.ir_list(frame.read(of), list)),
                        attempt!(frame.read(at).get()),
                    );
                    set!(to, values[attempt!(operators::position(at, values.len()))].into())
                }
                I::Index { to, of, at } => {
                    set!(to, attempt!(collections::index(frame.read(of), frame.read(at))))
                }
                I::Binary { to, operator, left, right, is_spent } => {
                    match operators::on_numbers(operator, frame.read(left), frame.read(right)) {
                        Some(value) => set!(to, value),
                        None => {
                            set!(to, attempt!(self.binary(operator, left, right, is_spent, frame)))
                        }
                    }
                }
                I::Require { value, was_read } => {
                    if frame.read(value).is_none() {
                        attempt!(Err(self.absent(was_read)))
                    }
                }
                I::Jump { target } => jump_if(true, target),
                I::JumpIf { test, when, target } => {
                    jump_if(attempt!(frame.read(test).get::<bool>()) == when, target)
                }
                I::JumpIfNone { value, when, target } => {
                    jump_if(frame.read(value).is_none() == when, target)
                }
                I::JumpIfIs { value, ref classes, when, target } => {
                    jump_if(access::is(self.module, frame.read(value), classes) == when, target)
                }
                I::JumpIfEqual { left, right, when, target } => {
                    let left = frame.read(left);
                    self.charge(left);
                    jump_if(operators::equal(left, frame.read(right)) == when, target)
                }
                I::JumpIfIn { item, collection, when, target } => {
                    let collection = frame.read(collection);
                    self.charge(collection);
                    jump_if(
                        attempt!(operators::contains(collection, frame.read(item))) == when,
                        target,
                    )
                }
                I::Iterate { state, target } => {
                    if !matches!(frame.at(state), Val::List(_)) {
                        set!(state, attempt!(self.elements(frame.read(state.into()))));
                    }
                    set!(state + 1, Val::Int(0));
                    jump_if(true, target);
                }
                I::Next { state, to, target } => {
                    let item = match &mut frame[state as usize..state as usize + 2] {
                        [Val::List(items), Val::Int(position)] => {
                            *position += 1;
                            let Some(item) = items.get(*position as usize - 1) else { continue };
                            item.clone()
                        }
                        [Val::Int(end), Val::Int(position)] if *position >= *end => continue,
                        [Val::Int(_), Val::Int(position)] => {
                            Val::Int(std::mem::replace(position, *position + 1))
                        }
                        _ => attempt!(Err(missing())),
                    };
                    set!(to, item);
                    attempt!(self.burn_fuel());
                    jump_if(true, target);
                }
                I::Round { is_counted } => attempt!(self.charge_round(is_counted)),
                I::Leave => return Ok(next),
                I::Assign { slot, first, keys, change } => {
                    attempt!(self.assign(slot, first, keys, change, &mut frame[..chunk.registers]))
                }
                I::BeginTerm => self.begin_term(),
                I::Ask { question, key, is_list, is_first, answer, target } => {
                    let is_absent =
                        attempt!(self.ask(question, frame.read(key), is_list, is_first, answer));
                    jump_if(is_absent, target)
                }
                I::EndClause { answer, target } => jump_if(!self.end_clause(answer), target),
                I::AddTerm { price, ref span, target } => jump_if(
                    !attempt!(self.add_term(price.map(|price| frame.read(price)), **span)),
                    target,
                ),
                _ => next = attempt!(self.execute_rare(chunk, address, frame)),
            }
        }
    }

    /// Runs one instruction, and gives the address of the next.
    #[inline(never)]
    fn execute_rare(&mut self, chunk: &Chunk, address: usize, frame: &mut [Val]) -> Eval<usize> {
        let next = address + 1;
        let jump_if = |holds: bool, target: Address| Ok(if holds { target as usize } else { next });
        let (to, value): (Register, Val) = match chunk.code[address] {
            I::Option { to, index } => (to, self.options[index as usize].clone()),
            I::Closure { to, function, ref captured } => {
                let captured = captured.iter().map(|&value| frame.read(value).clone()).collect();
                (to, Val::Function(Rc::new(Closure { function: function as usize, captured })))
            }
            I::EmptyMap { to } => (to, Map::default().into()),
            I::CallValue { to, function, first, count } => {
                let Val::Function(closure) = frame.read(function).clone() else {
                    return Err(missing());
                };
                (
                    to,
                    self.call(
                        closure.function,
                        &mut frame[first as usize..],
                        count as usize,
                        &closure.captured,
                    )?,
                )
            }
            I::Builtin { to, index, ref arguments } => {
                let arguments: SmallVec<[_; 6]> =
                    arguments.iter().map(|&value| frame.read(value)).collect();
                (to, self.builtin(index, &arguments)?)
            }
            I::Slice { to, of, ref ends } => {
                let part = collections::slice(
                    frame.read(of),
                    ends.map(|end| end.map(|end| frame.read(end))),
                )?;
                self.charge(&part);
                (to, part)
            }
            I::Negate { to, of } => match frame.read(of) {
                Val::Float(value) => (to, (-value.0).into()),
                value => (to, operators::binary(BinaryOp::Subtract, Val::Int(0), value)?),
            },
            I::ToFloat { to, of } => {
                (to, frame.read(of).get::<Option<i64>>()?.map(|int| int as f64).into())
            }
            I::Collect { to, of } => {
                let collected = match frame.read(of) {
                    Val::List(items) => Val::set(items.iter().cloned()),
                    Val::Set(set) => Val::list(set.keys()),
                    absent => absent.clone(),
                };
                self.charge(&collected);
                (to, collected)
            }
            I::Decode { to, of, ref codec } => (to, codec::decode(frame.read(of).get()?, codec)),
            I::BuildAttr { to, ref attr } => (to, self.build_attr(attr, frame)?.into()),
            I::BuildOp { to, ref op } => (to, self.build_op(op, frame)?.into()),
            I::AddBlock { to, op, region } => {
                let region = self.module.regions(frame.at(op).get()?)[region as usize];
                (to, self.module.add_block(region, &[]).into())
            }
            I::AddArguments { to, block, types } => {
                (to, self.add_arguments(frame.at(block).get()?, frame.read(types))?)
            }
            I::BeginReplace { op, outer } => {
                (outer, std::mem::replace(&mut self.origin, frame.at(op).get()?).into())
            }

            I::JumpIfWithin { item, first, when, target } => {
                let item: Option<i64> = frame.read(item).get()?;
                let range = frame.at(first).get::<i64>()?..frame.at(first + 1).get()?;
                return jump_if(item.is_some_and(|item| range.contains(&item)) == when, target);
            }
            I::NextFound { to, target } => {
                let found = self.exploration.next().map(|item| frame.at(to).put(item));
                return jump_if(found.is_some(), target);
            }
            I::Describe { name, subject, target } => {
                return jump_if(
                    !self.describe(name, subject.map(|subject| frame.read(subject))),
                    target,
                );
            }
            I::Decline => {
                return Err(Stop::decline(chunk.places(address).next().unwrap_or_default()));
            }
            I::At { place } => {
                let point = self.point_at(frame.read(place))?;
                self.points.push(point);
                let end = self.execute_scope(chunk, next, frame);
                self.points.pop();
                return end;
            }
            I::Fire { op, ref assigned, target } => {
                let end = self.fire(frame.read(op).get()?, assigned, chunk, address, frame)?;
                return Ok(end.unwrap_or(target as usize));
            }
            I::Explore { is_depth_first } => {
                return self
                    .explore(is_depth_first, |machine| machine.execute_scope(chunk, next, frame));
            }
            I::Minimize => {
                return self.minimize(|machine| machine.execute_scope(chunk, next, frame));
            }
            ref effect => return self.execute_effect(effect, chunk, address, frame).map(|()| next),
        };
        frame.at(to).put(value);
        Ok(next)
    }

    fn execute_effect(
        &mut self,
        effect: &I,
        chunk: &Chunk,
        address: usize,
        frame: &mut [Val],
    ) -> Eval<()> {
        match *effect {
            I::Insert { map, key, value } => {
                let (key, value) = (frame.read(key).clone(), frame.read(value).clone());
                if let Val::Map(map) = frame.at(map) {
                    Rc::make_mut(map).insert(key, value);
                }
            }
            I::Cast { value, ref classes } => self.cast(frame.read(value), classes)?,
            I::Remark { text } => {
                frame.read(text).get::<&str>()?;
                self.remarks.push((self.origin, frame.read(text).clone()));
            }
            I::Visit { items } => self.visit(frame.read(items))?,
            I::Detail { details } => self.add_details(frame.read(details).get()?),
            I::Solve { ref questions } => self.solve_choice(
                questions,
                chunk.places(address).next().unwrap_or_default(),
                frame,
            )?,
            I::Terminate { block } => self.terminate(frame.at(block).get()?),
            I::Erase { op } => self.erase(frame.read(op).get()?)?,
            I::Replace { op, outer, with, is_pdll } => {
                self.origin = frame.at(outer).get()?;
                self.replace(frame.at(op).get()?, frame.read(with), is_pdll)?
            }
            I::RecordTest { condition, holds } => {
                self.recording.iter_mut().for_each(|recording| recording.add_test(condition, holds))
            }
            I::RecordOperands { left, right, place } => {
                let (left, right) = (frame.read(left), frame.read(right));
                self.recording
                    .iter_mut()
                    .for_each(|recording| recording.add_operands(place, left, right))
            }
            I::Witness { ref condition, slots, has_remark } => {
                self.witness(condition, &frame[..slots as usize], has_remark)
            }
            _ => unreachable!("the callers run every other instruction"),
        }
        Ok(())
    }

    #[inline(always)]
    fn list(&self, items: &[Operand], frame: &[Val]) -> Val {
        let item = |operand| frame.read(operand).clone();
        Val::List(match *items {
            [] => self.empty_list.clone(),
            [a] => Items::from_buf_and_len([item(a), Val::None, Val::None], 1).into(),
            [a, b] => Items::from_buf_and_len([item(a), item(b), Val::None], 2).into(),
            _ => items.iter().copied().map(item).collect::<Items>().into(),
        })
    }

    #[inline(always)]
    fn builtin(&mut self, index: u16, arguments: &[&Val]) -> Eval<Val> {
        if self.analyses.is_reading() {
            self.note_builtin(index.into(), arguments);
        }
        (self.builtins[usize::from(index)].run)(self, arguments)
    }

    #[inline(always)]
    fn ir_list(&mut self, of: &Val, list: IrList) -> Eval<&[Value]> {
        if self.analyses.is_reading() {
            self.note_access(of, Access::Operand(Select::All));
        }
        Ok(match list {
            IrList::Operands => self.module.operands(of.get()?),
            IrList::Results => self.module.results(of.get()?),
            IrList::Arguments => self.module.arguments(of.get()?),
        })
    }

    #[inline(never)]
    fn binary(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
        is_spent: bool,
        frame: &mut [Val],
    ) -> Eval<Val> {
        let left = if is_spent {
            std::mem::take(frame.at(left.register))
        } else {
            frame.read(left).clone()
        };
        self.charge(&left);
        self.charge(frame.read(right));
        operators::binary(operator, left, frame.read(right))
    }

    fn cast(&self, value: &Val, classes: &Classes) -> Eval<()> {
        let Some(name) = value.get::<Op>().ok().map(|op| self.module.name(op)) else {
            return Ok(());
        };
        if classes.names.contains(&name) {
            return Ok(());
        }
        let wanted: Vec<_> = classes.names.iter().map(|name| name.as_str()).collect();
        Err(format!("expected `Op<{}>`, found `{name}`", wanted.join(" | ")).into())
    }

    #[cold]
    fn absent(&self, was_read: bool) -> Stop {
        match self.untyped.last() {
            _ if !was_read => missing(),
            Some(&op) => self.needs_types(op),
            None => "the op has no such value, or not exactly one".into(),
        }
    }
}

#[cold]
fn locate(stop: Stop, chunk: &Chunk, address: usize) -> Stop {
    let mut places = chunk.places(address);
    let own = places.next().unwrap_or_default();
    let is_call = matches!(chunk.code[address], I::Call { .. } | I::CallValue { .. });
    places.fold(if is_call { stop.called_from(own) } else { stop.at(own) }, Stop::called_from)
}
