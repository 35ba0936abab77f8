//! What a structured op computes, as its declaration says it: how loops index operands, and its body.

use serde::{Deserialize, Serialize};

use crate::{AffineExpr, AffineMap, AffineOp, Attr, Symbol};

/// The two strings of a `computes` clause, parsed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    indexing: Indexing,
    pub(super) body: Option<Term>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Indexing {
    /// Only the attribute `indexing_maps` says.
    Listed,
    Elementwise,
    Transpose,
    Broadcast,
    Reduce,
    /// `i j k: i k, k j -> i j`. Inputs that are left out are scalars.
    Spelled {
        loops: usize,
        inputs: Vec<Vec<Index>>,
        output: Vec<Index>,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum Index {
    Loop(usize),
    /// `h+y` stands for `h * stride + y * dilation`.
    Window(usize, usize),
}

/// A scalar expression over the operands' elements.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Term {
    /// `a`, `b`, ...
    Input(usize),
    Out,
    Call(Symbol, Vec<Term>),
    /// `$kind`: the function that this enum attribute names, of all inputs.
    Chosen(Symbol),
}

const MAX_TEXT: usize = 400;

impl Formula {
    /// Reads a `computes` clause. Without `body` it takes that of `model`, or else the op's text gives one.
    pub fn parse(
        indexing: &str,
        body: Option<&str>,
        model: Option<&Formula>,
    ) -> Result<Formula, String> {
        if indexing.len().max(body.map_or(0, str::len)) > MAX_TEXT {
            return Err(format!("a formula may have {MAX_TEXT} characters at most"));
        }
        let indexing = match indexing {
            "indexing_maps" => Indexing::Listed,
            "elementwise" => Indexing::Elementwise,
            "transpose" => Indexing::Transpose,
            "broadcast" => Indexing::Broadcast,
            "reduce" => Indexing::Reduce,
            spelled => Indexing::spelled(spelled)?,
        };
        let body = body.map(|mut text| match (Term::parse(&mut text)?, text) {
            (term, "") => Ok(term),
            (_, rest) => Err(format!("cannot read `{rest}`")),
        });
        Ok(Formula { indexing, body: body.transpose()?.or_else(|| model?.body.clone()) })
    }

    /// Does it spell out the op's body?
    pub fn gives_body(&self) -> bool {
        self.body.is_some()
    }

    /// How many inputs it refers to.
    pub fn inputs(&self) -> usize {
        fn of(term: &Term) -> usize {
            match term {
                Term::Input(input) => input + 1,
                Term::Call(_, arguments) => arguments.iter().map(of).max().unwrap_or(0),
                Term::Out | Term::Chosen(_) => 0,
            }
        }
        let indexed =
            if let Indexing::Spelled { inputs, .. } = &self.indexing { inputs.len() } else { 0 };
        self.body.as_ref().map_or(0, of).max(indexed)
    }

    /// The maps of an op that lists none. It has operands of these ranks, the first `inputs` of
    /// which are inputs.
    pub fn default_maps(
        &self,
        ranks: &[usize],
        inputs: usize,
        attr: impl Fn(&str) -> Option<Attr>,
    ) -> Option<Vec<AffineMap>> {
        let map = |dims, results| AffineMap { dims, symbols: 0, results };
        let listed = |name| Some(attr(name)?.as_ints()?.into_iter().map(|dim| dim as usize));
        let without_dimensions = |loops| {
            let dropped: Vec<_> = listed("dimensions")?.collect();
            let kept = (0..loops).filter(|dim| !dropped.contains(dim));
            let kept: Vec<_> = kept.map(AffineExpr::Dim).collect();
            (kept.len() + dropped.len() == loops).then(|| map(loops, kept))
        };
        let (first, last) = (*ranks.first()?, *ranks.last()?);
        Some(match &self.indexing {
            Indexing::Listed => return None,
            Indexing::Elementwise => {
                let whole =
                    |&rank| if rank == 0 { map(last, vec![]) } else { AffineMap::identity(last) };
                ranks.iter().map(whole).collect()
            }
            Indexing::Transpose => {
                // MLIR has no map for an empty permutation, and crashes on one.
                let order: Vec<_> =
                    listed("permutation").filter(|order| order.len() > 0)?.collect();
                let source = |dim| order.iter().position(|&from| from == dim).map(AffineExpr::Dim);
                let input = (0..order.len()).map(source).collect::<Option<_>>()?;
                vec![map(order.len(), input), AffineMap::identity(order.len())]
            }
            Indexing::Broadcast => vec![without_dimensions(last)?, AffineMap::identity(last)],
            Indexing::Reduce => {
                let mut maps = vec![AffineMap::identity(first); inputs];
                maps.resize(ranks.len(), without_dimensions(first)?);
                maps
            }
            Indexing::Spelled { loops, inputs: spelled, output } => {
                let operand = |indices: &Vec<Index>| {
                    let mut windows = 0..;
                    let results = indices.iter().map(|&index| index.expr(&mut windows, &attr));
                    Some(map(*loops, results.collect::<Option<_>>()?))
                };
                let mut maps = spelled.iter().map(operand).collect::<Option<Vec<_>>>()?;
                maps.resize(inputs.max(maps.len()), map(*loops, vec![]));
                maps.push(operand(output)?);
                maps
            }
        })
    }
}

impl Indexing {
    fn spelled(text: &str) -> Result<Indexing, String> {
        let parts =
            text.split_once(':').and_then(|(loops, rest)| Some((loops, rest.split_once("->")?)));
        let (loops, (inputs, output)) = parts.ok_or(
            "expected `indexing_maps`, `elementwise`, `transpose`, `broadcast`, `reduce`, \
             or loops and indices, as in `i j k: i k, k j -> i j`",
        )?;
        let loops: Vec<_> = loops.split_whitespace().collect();
        let position = |name: &str| {
            loops.iter().position(|&own| own == name).ok_or(format!("there is no loop `{name}`"))
        };
        let index = |word: &str| match word.split_once('+') {
            Some((outer, inner)) => Ok(Index::Window(position(outer)?, position(inner)?)),
            None => position(word).map(Index::Loop),
        };
        let operand =
            |text: &str| text.split_whitespace().map(index).collect::<Result<_, String>>();
        Ok(Indexing::Spelled {
            loops: loops.len(),
            inputs: inputs.split(',').map(operand).collect::<Result<_, _>>()?,
            output: operand(output)?,
        })
    }
}

impl Index {
    /// `windows` counts the operand's windows, each of which has its own stride and dilation.
    fn expr(
        self,
        windows: &mut std::ops::RangeFrom<usize>,
        attr: impl Fn(&str) -> Option<Attr>,
    ) -> Option<AffineExpr> {
        let (outer, inner, window) = match self {
            Index::Loop(dim) => return Some(AffineExpr::Dim(dim)),
            Index::Window(outer, inner) => (outer, inner, windows.next()?),
        };
        let scaled = |dim, name| {
            let factor = attr(name).map_or(Some(1), |list| list.as_ints()?.get(window).copied())?;
            Some(AffineExpr::binary(
                AffineOp::Mul,
                AffineExpr::Dim(dim),
                AffineExpr::Constant(factor),
            ))
        };
        Some(AffineExpr::binary(
            AffineOp::Add,
            scaled(outer, "strides")?,
            scaled(inner, "dilations")?,
        ))
    }
}

impl Term {
    fn parse(text: &mut &str) -> Result<Term, String> {
        fn eat(text: &mut &str, mark: char) -> bool {
            text.strip_prefix(mark).map(|rest| *text = rest.trim_start()).is_some()
        }
        let is_chosen = eat(text, '$');
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
        let word = &text[..end];
        *text = text[end..].trim_start();
        Ok(match word.as_bytes() {
            _ if is_chosen => Term::Chosen(word.into()),
            [_, ..] if eat(text, '(') => {
                let mut arguments = vec![Term::parse(text)?];
                while eat(text, ',') {
                    arguments.push(Term::parse(text)?);
                }
                if !eat(text, ')') {
                    return Err(format!("`{word}(` is never closed"));
                }
                Term::Call(word.into(), arguments)
            }
            b"out" => Term::Out,
            [letter @ b'a'..=b'z'] => Term::Input(usize::from(letter - b'a')),
            _ => {
                return Err(format!(
                    "expected `a`, `b`, ..., `out` or a call, found `{word}{text}`"
                ));
            }
        })
    }
}
