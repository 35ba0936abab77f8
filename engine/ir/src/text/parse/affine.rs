//! Affine maps and integer sets.

use super::{Operand, Parsed, Parser, Token};
use crate::{AffineExpr, AffineMap, AffineOp, AffineSet, Attr, AttrKind};

/// Operators in one expression. Its tree is as deep as it is long, and is walked recursively.
const MAX_OPERATORS: usize = 2000;

#[derive(Default)]
struct Inputs<'s> {
    dims: Vec<&'s str>,
    symbols: Vec<&'s str>,
    operators: usize,
    /// The values of the dimensions and of the symbols, if the expression names values.
    values: Option<[Vec<Operand>; 2]>,
}

fn negated(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOp::Mul, expr, AffineExpr::Constant(-1))
}

impl<'s> Parser<'s> {
    pub(super) fn affine_attr(&mut self) -> Parsed<Attr> {
        let is_set = self.take() == "affine_set";
        self.expect("<")?;
        let name = |parser: &mut Self| parser.expect_token(Token::Word, "a name");
        let dims = self.delimited("(", ")", name)?;
        let symbols = if self.at("[") { self.delimited("[", "]", name)? } else { Vec::new() };
        let mut inputs = Inputs { dims, symbols, ..Inputs::default() };
        self.expect(if is_set { ":" } else { "->" })?;
        let mut equalities = Vec::new();
        let results = self.delimited("(", ")", |parser| {
            inputs.operators = 0;
            let lhs = parser.affine_sum(&mut inputs)?;
            if !is_set {
                return Ok(lhs);
            }
            let relation = parser.token();
            if !matches!(relation, Token::Greater | Token::Less | Token::Equal) {
                return Err(parser.expected("`>=`, `<=` or `==`"));
            }
            parser.take();
            parser.expect("=")?;
            let rhs = parser.affine_sum(&mut inputs)?;
            equalities.push(relation == Token::Equal);
            let (larger, smaller) = if relation == Token::Less { (rhs, lhs) } else { (lhs, rhs) };
            Ok(AffineExpr::binary(AffineOp::Add, larger, negated(smaller)))
        })?;
        self.expect(">")?;
        let map = AffineMap { dims: inputs.dims.len(), symbols: inputs.symbols.len(), results };
        Ok(Attr::new(if is_set {
            AttrKind::AffineSet(AffineSet { map, equalities })
        } else {
            AttrKind::AffineMap(map)
        }))
    }

    /// `%i + 1, symbol(%n)` up to a `]`: a map, and its operands in the order of their first use.
    pub fn affine_subscripts(&mut self) -> Parsed<(AffineMap, Vec<Operand>)> {
        let mut inputs = Inputs { values: Some(Default::default()), ..Inputs::default() };
        let mut results = Vec::new();
        while if results.is_empty() { !self.at("]") } else { self.eat(",") } {
            results.push(self.affine_sum(&mut inputs)?);
        }
        let map = AffineMap { dims: inputs.dims.len(), symbols: inputs.symbols.len(), results };
        Ok((map, inputs.values.unwrap_or_default().concat()))
    }

    /// The position of the next value among `names`, which it joins at its first use.
    fn affine_value(
        &mut self,
        names: &mut Vec<&'s str>,
        values: &mut Vec<Operand>,
    ) -> Parsed<usize> {
        let (name, operand) = (self.spelling(), self.operand()?);
        Ok(names.iter().position(|known| *known == name).unwrap_or_else(|| {
            names.push(name);
            values.push(operand);
            names.len() - 1
        }))
    }

    fn affine_sum(&mut self, inputs: &mut Inputs<'s>) -> Parsed<AffineExpr> {
        let mut sum = self.affine_product(inputs)?;
        while self.at("+") || self.at("-") {
            let subtract = self.take() == "-";
            let term = self.affine_product(inputs)?;
            sum =
                AffineExpr::binary(AffineOp::Add, sum, if subtract { negated(term) } else { term });
        }
        Ok(sum)
    }

    fn affine_product(&mut self, inputs: &mut Inputs<'s>) -> Parsed<AffineExpr> {
        let mut product = self.affine_factor(inputs)?;
        loop {
            let op = match self.spelling() {
                "*" => AffineOp::Mul,
                "mod" => AffineOp::Mod,
                "floordiv" => AffineOp::FloorDiv,
                "ceildiv" => AffineOp::CeilDiv,
                _ => return Ok(product),
            };
            self.take();
            product = AffineExpr::binary(op, product, self.affine_factor(inputs)?);
        }
    }

    fn affine_factor(&mut self, inputs: &mut Inputs<'s>) -> Parsed<AffineExpr> {
        inputs.operators += 1;
        if inputs.operators > MAX_OPERATORS {
            return Err(self.error(
                self.span(),
                format!("an affine expression may have {MAX_OPERATORS} terms at most"),
            ));
        }
        match self.token() {
            Token::Integer => self.integer().map(AffineExpr::Constant),
            Token::Minus if self.peek() == Token::Integer => {
                self.integer().map(AffineExpr::Constant)
            }
            Token::Minus => self
                .expect("-")
                .and_then(|()| self.nested(|parser| parser.affine_factor(inputs)))
                .map(negated),
            Token::LParen => {
                self.take();
                let sum = self.nested(|parser| parser.affine_sum(inputs))?;
                self.expect(")").map(|()| sum)
            }
            _ if let Some([dims, symbols]) = &mut inputs.values => {
                if !self.eat("symbol") {
                    return self.affine_value(&mut inputs.dims, dims).map(AffineExpr::Dim);
                }
                self.expect("(")?;
                let position = self.affine_value(&mut inputs.symbols, symbols)?;
                self.expect(")").map(|()| AffineExpr::Symbol(position))
            }
            _ => {
                let position = |names: &[&str]| names.iter().position(|name| self.at(name));
                let input = position(&inputs.dims)
                    .map(AffineExpr::Dim)
                    .or(position(&inputs.symbols).map(AffineExpr::Symbol));
                let input = input.ok_or_else(|| {
                    self.expected("a number, or one of the map's dimensions or symbols")
                })?;
                self.take();
                Ok(input)
            }
        }
    }
}
