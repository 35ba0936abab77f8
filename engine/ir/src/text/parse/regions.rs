//! Regions, blocks and their arguments.

use std::ops::Range;

use super::{Draft, Parsed, Parser, Token};
use crate::text::with_stack;
use crate::{Arity, Block, Loc, Region, Trait, Type, TypeKind};

/// An entry block's argument that custom syntax names ahead of the region.
#[derive(Clone)]
pub(crate) struct Argument {
    name: Range<usize>,
    pub ty: Type,
    pub loc: Loc,
}

impl Argument {
    pub fn typed(self, ty: Type) -> Argument {
        Argument { ty, ..self }
    }
}

impl Parser<'_> {
    /// `%name`, and the location that may follow it. The caller sets the type.
    pub fn argument_name(&mut self) -> Parsed<Argument> {
        let name = self.span();
        self.expect_token(Token::Value, "the name of an argument")?;
        Ok(Argument { name, ty: Type::new(TypeKind::None), loc: self.location()? })
    }

    /// `%name: type`, and the location that may follow it.
    pub fn argument(&mut self) -> Parsed<Argument> {
        let name = self.span();
        self.expect_token(Token::Value, "the name of an argument")?;
        self.expect(":")?;
        Ok(Argument { name, ty: self.ty()?, loc: self.location()? })
    }

    /// Adds a region without blocks to the op.
    pub fn empty_region(&mut self, draft: &mut Draft) -> Region {
        let region = self.module.alloc_region();
        draft.regions.push(region);
        region
    }

    /// Adds the region `{ ... }` to the op. With `arguments`, its entry block has no label.
    pub fn region(&mut self, draft: &mut Draft, arguments: &[Argument]) -> Parsed<Region> {
        let region = self.empty_region(draft);
        self.open_scope(region, draft.info.traits & Trait::IsolatedFromAbove.bit() != 0)?;
        let open = self.span();
        self.expect("{")?;
        with_stack(|| self.blocks(region, arguments, open))?;
        self.close_scope()?;
        Ok(region)
    }

    /// Like [`region`](Self::region), but there is always a block, and it ends in the op's declared
    /// terminator if it has no other.
    pub fn body(&mut self, draft: &mut Draft, arguments: &[Argument]) -> Parsed<Region> {
        let region = self.region(draft, arguments)?;
        let block =
            self.module.blocks(region).last().copied().unwrap_or_else(|| self.new_block(region));
        let ended = self
            .module
            .last_op(block)
            .is_some_and(|last| self.module.has_trait(last, Trait::Terminator));
        if let Some(terminator) =
            draft.info.spec.and_then(|spec| spec.terminator).filter(|_| !ended)
        {
            let info = self.module.info(terminator);
            let op = self.module.alloc_op(info, info.defaults, &[]);
            let regions = info.spec.iter().flat_map(|spec| &spec.regions);
            for _ in regions.filter(|region| region.arity != Arity::Variadic) {
                let inner = self.module.alloc_region();
                self.module.adopt_region(op, inner);
                self.new_block(inner);
            }
            self.module.link_op(op, block, None);
            draft.implied.push(op);
        }
        Ok(region)
    }

    /// Appends an empty block.
    pub fn new_block(&mut self, region: Region) -> Block {
        let block = self.module.alloc_block(region);
        self.module.blocks_mut(region).push(block);
        block
    }

    fn blocks(&mut self, region: Region, arguments: &[Argument], open: Range<usize>) -> Parsed<()> {
        let mut current = None;
        if !arguments.is_empty() {
            let entry = self.new_block(region);
            arguments.iter().try_for_each(|argument| self.define_argument(entry, argument))?;
            current = Some(entry);
        }
        loop {
            match self.token() {
                Token::RBrace => return self.expect("}"),
                Token::End => {
                    return Err(self
                        .expected("`}`")
                        .label(self.source, open, "to close this")
                        .into());
                }
                Token::Label => current = Some(self.block_header(region)?),
                _ => {
                    let block = *current.get_or_insert_with(|| self.new_block(region));
                    self.op(block)?;
                }
            }
        }
    }

    fn block_header(&mut self, region: Region) -> Parsed<Block> {
        let block = self.define_block()?;
        self.module.blocks_mut(region).push(block);
        if self.eat("(") {
            self.list_until(")", |parser| {
                parser.argument().and_then(|argument| parser.define_argument(block, &argument))
            })?;
        }
        self.expect(":").map(|()| block)
    }

    fn define_argument(&mut self, block: Block, argument: &Argument) -> Parsed<()> {
        let value = self.module.push_argument(block, argument.ty);
        if argument.loc != Loc::default() {
            self.module.argument_locs.insert(value, argument.loc);
        }
        self.define(argument.name.clone(), value, 1)
    }
}
