//! Builtins on lists and maps whose elements, or whose lengths, are unknown.

use rewarp_dsl::code::BinaryOp;

use crate::rule::expr::first_present;
use crate::rule::operators::{length, positions};
use crate::rule::path::{Path, Run};
use crate::rule::symbolic::{FLOAT, Item, Symbolic, int};
use crate::term::Term;

impl Path<'_, '_> {
    pub(super) fn on_collections(
        &mut self,
        name: &str,
        arguments: &[Symbolic],
    ) -> Run<Option<Symbolic>> {
        let Some((subject, rest)) = arguments.split_first() else { return Ok(None) };
        let is_collection =
            matches!(subject.clone().split().1, Symbolic::List(_) | Symbolic::Map(_));
        if !is_collection || subject.known().is_some() && name != "len" && rest.is_empty() {
            return Ok(None);
        }
        let items = self.items(subject.clone())?;
        let is_map = matches!(subject.clone().split().1, Symbolic::Map(_));
        Ok(Some(match (name, rest) {
            ("len", []) => length(&items).into(),
            ("keys" | "values", []) => {
                let part = Symbolic::from(int(u8::from(name == "values")));
                let parts = items.into_iter().map(|(_, entry)| self.index(entry, part.clone()));
                Symbolic::list(parts.collect::<Run<Vec<_>>>()?)
            }
            _ if is_map => return Ok(None),
            ("any" | "all", []) => {
                let wanted = name == "any";
                let mut is_found = Term::from(false);
                for (is_there, item) in items {
                    let holds =
                        self.under(is_there, |path| path.scalar(item)).unwrap_or(false.into());
                    is_found = is_found | is_there & holds.equals(wanted.into());
                }
                is_found.equals(wanted.into()).into()
            }
            ("first", []) => first_present(&items),
            ("last", []) => items.iter().fold(Symbolic::None, |earlier, (is_there, item)| {
                Symbolic::merge(*is_there, item, &earlier)
            }),
            ("sum" | "product", []) => self.total(name == "sum", items)?,
            ("min" | "max", []) => self.extreme(name == "max", &items, None)?,
            ("min_by" | "max_by", [key]) => self.extreme(name == "max_by", &items, Some(key))?,
            ("reversed", []) => Symbolic::sparse(items.into_iter().rev()),
            ("present", []) => Symbolic::sparse(items.into_iter().map(|(is_there, item)| {
                let (is_present, item) = item.split();
                (is_there & is_present, item)
            })),
            ("flatten", []) => {
                let mut all = Vec::new();
                for (is_there, list) in items {
                    let inner = self.under(is_there, |path| path.items(list)).unwrap_or_default();
                    all.extend(
                        inner.into_iter().map(|(is_inside, item)| (is_there & is_inside, item)),
                    );
                }
                Symbolic::sparse(all)
            }
            ("enumerate", []) => {
                let numbered = positions(&items).into_iter().zip(items);
                Symbolic::sparse(
                    numbered.map(|(at, (is_there, item))| {
                        (is_there, Symbolic::list([at.into(), item]))
                    }),
                )
            }
            ("zip", [other]) => {
                let pairs =
                    self.elements(subject.clone())?.into_iter().zip(self.elements(other.clone())?);
                Symbolic::list(pairs.map(|(a, b)| Symbolic::list([a, b])))
            }
            ("index_of", [wanted]) => {
                let mut matches = Vec::new();
                for (at, (is_there, item)) in positions(&items).into_iter().zip(&items) {
                    matches.push((*is_there & self.equal(item, wanted)?, at.into()));
                }
                first_present(&matches)
            }
            ("unique", []) => {
                let mut kept: Vec<Item> = Vec::new();
                for (mut is_new, item) in items {
                    for (is_kept, earlier) in &kept {
                        is_new = is_new & !(*is_kept & self.equal(earlier, &item)?);
                    }
                    kept.push((is_new, item));
                }
                Symbolic::sparse(kept)
            }
            ("replaced", [index, element]) => {
                self.with_entry(subject.clone(), index.clone(), element.clone())?
            }
            _ => return Ok(None),
        }))
    }

    fn total(&mut self, adds: bool, items: Vec<Item>) -> Run<Symbolic> {
        let is_float = |item: &Item| matches!(item.1.clone().split().1, Symbolic::Scalar(term) if term.sort == FLOAT);
        let start = if items.iter().any(is_float) {
            Term::constant(0, FLOAT)
        } else {
            int(u8::from(!adds))
        };
        let operator = if adds { BinaryOp::Add } else { BinaryOp::Multiply };
        items.into_iter().try_fold(start.into(), |total: Symbolic, (is_there, item)| {
            self.branch(is_there, |path, is_there| match is_there {
                true => path.binary(operator, total.clone(), item.clone()),
                false => Ok(total.clone()),
            })
        })
    }

    /// The first of the least items, or the last of the greatest.
    fn extreme(
        &mut self,
        is_greatest: bool,
        items: &[Item],
        key: Option<&Symbolic>,
    ) -> Run<Symbolic> {
        let (mut best, mut best_key) = (Symbolic::None, Symbolic::None);
        for (is_there, item) in items {
            let compared = self.under(*is_there, |path| {
                let own = key
                    .map_or(Ok(item.clone()), |key| path.apply(key.clone(), vec![item.clone()]))?;
                let has_order = path.order(own.clone(), own.clone())?.1;
                path.fail_if(!has_order)?;
                let (has_rival, rival) = best_key.clone().split();
                let is_less = path.under(has_rival, |path| path.order(own.clone(), rival));
                let wins = is_less.map_or(true.into(), |order| {
                    !has_rival | order.0.equals((!is_greatest).into())
                });
                Ok((own, *is_there & wins))
            });
            if let Some((own, wins)) = compared {
                (best, best_key) =
                    (Symbolic::merge(wins, item, &best), Symbolic::merge(wins, &own, &best_key));
            }
        }
        Ok(best)
    }
}
