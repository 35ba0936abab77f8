//! Lists, sets and maps.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use crate::eval::operators::position;
use crate::stop::Eval;
use crate::val::check_length;
use crate::{Machine, Map, Val};

/// Up to this many elements, comparing them all beats a table.
const FEW: usize = 6;

builtins! {
    /// How many elements it has.
    Function "len<T>(list: List<T>) -> Int" |_, list: &[Val]| list.len();
    /// How many keys it has.
    Function "len<K, V>(map: Map<K, V>) -> Int" |_, map: &Map| map.len();
    /// How many elements it has.
    Function "len<T>(set: Set<T>) -> Int" |_, set: &Map| set.len();
    /// The set of a list's elements.
    Function "set<T>(elements: Set<T>) -> Set<T>" |_, elements: &Val| elements;
    /// The elements of `a` that are also in `b`.
    Function "intersection<T>(a: Set<T>, b: Set<T>) -> Set<T>" |_, a: &Map, b: &Map| Val::set(a.keys().filter(|item| b.get(item).is_some()).cloned());
    /// How many characters it has.
    Function "len(text: String) -> Int" |_, text: &str| text.chars().count();
    /// Does one hold? Of a comprehension, it stops at the first.
    Function "any(conditions: List<Bool>) -> Bool" |_, conditions: Vec<bool>| conditions.contains(&true);
    /// Do all hold? Of a comprehension, it stops at the first that does not.
    Function "all(conditions: List<Bool>) -> Bool" |_, conditions: Vec<bool>| !conditions.contains(&false);
    /// The first element that is not `none`. Of a comprehension, it stops there.
    Function "first<T>(list: List<T>) -> T?" |_, list: &[Val]| list.iter().find(|item| !item.is_none());
    /// The last element.
    Function "last<T>(list: List<T>) -> T?" |_, list: &[Val]| list.last();
    /// The sum; 0 for none.
    Function "sum(list: List<Int>) -> Int" |_, list: Vec<i64>| list.into_iter().try_fold(0, i64::checked_add).ok_or("the sum overflows 64 bits")?;
    /// The sum; 0.0 for none.
    Function "sum(list: List<Float>) -> Float" |_, list: Vec<f64>| list.into_iter().fold(0.0, |sum, x| sum + x);
    /// The product; 1 for none.
    Function "product(list: List<Int>) -> Int" |_, list: Vec<i64>| list.into_iter().try_fold(1, i64::checked_mul).ok_or("the product overflows 64 bits")?;
    /// The smallest element.
    Function "min<T>(list: List<T>) -> T?" |_, list: &[Val]| ranked(list, list)?.first().copied();
    /// The largest element.
    Function "max<T>(list: List<T>) -> T?" |_, list: &[Val]| ranked(list, list)?.last().copied();
    /// The first element with the smallest key.
    Function "min_by<T, K>(list: List<T>, key: fn(T) -> K) -> T?" |m, list: &[Val], key: &Val| ranked(list, &keys(m, list, key)?)?.first().copied();
    /// The last element with the largest key.
    Function "max_by<T, K>(list: List<T>, key: fn(T) -> K) -> T?" |m, list: &[Val], key: &Val| ranked(list, &keys(m, list, key)?)?.last().copied();
    /// Numbers, strings, or lists or tuples of them, in rising order.
    Function "sorted<T>(list: List<T>) -> List<T>" |_, list: &[Val]| ranked(list, list)?;
    /// In rising order of keys. Equal ones keep their order.
    Function "sorted_by<T, K>(list: List<T>, key: fn(T) -> K) -> List<T>" |m, list: &[Val], key: &Val| ranked(list, &keys(m, list, key)?)?;
    /// Back to front.
    Function "reversed<T>(list: List<T>) -> List<T>" |_, list: &[Val]| Val::list(list.iter().rev());
    /// Without repeats, in the order of first appearance.
    Function "unique<T>(list: List<T>) -> List<T>" |_, list: &[Val]| {
        let mut seen = FxHashSet::default();
        let is_new = |&(at, item): &(usize, _)| if list.len() > FEW { seen.insert(item) } else { !list[..at].contains(item) };
        Val::list(list.iter().enumerate().filter(is_new).map(|(_, item)| item))
    };
    /// Without the elements that are `none`.
    Function "present<T>(list: List<T?>) -> List<T>" |_, list: &[Val]| Val::list(list.iter().filter(|item| !item.is_none()));
    /// The lists, one after another.
    Function "flatten<T>(lists: List<List<T>>) -> List<T>" |_, lists: Vec<&[Val]>| {
        check_length(lists.iter().map(|list| list.len()).sum())?;
        lists.concat()
    };
    /// Pairs, as many as the shorter list has elements.
    Function "zip<A, B>(a: List<A>, b: List<B>) -> List<(A, B)>" |_, a: &[Val], b: &[Val]| Val::list(a.iter().zip(b));
    /// Each element after its index.
    Function "enumerate<T>(list: List<T>) -> List<(Int, T)>" |_, list: &[Val]| Val::list(list.iter().enumerate());
    /// Where the element first is.
    Function "index_of<T>(list: List<T>, element: T) -> Int?" |_, list: &[Val], element: &Val| list.iter().position(|item| item == element);
    /// The list with one element changed.
    Function "replaced<T>(list: List<T>, index: Int, element: T) -> List<T>" |_, list: Vec<&Val>, index: i64, element: &Val| {
        let (at, mut list) = (position(index, list.len())?, list);
        list[at] = element;
        list
    };
    /// The list with one more element, at `index`.
    Function "inserted<T>(list: List<T>, index: Int, element: T) -> List<T>" |_, list: &[Val], index: i64, element: &Val| {
        let (before, after) = list.split_at(position(index, list.len() + 1)?);
        Val::list(before.iter().chain([element]).chain(after))
    };
    /// The list without the element at `index`.
    Function "removed<T>(list: List<T>, index: Int) -> List<T>" |_, list: &[Val], index: i64| {
        let at = position(index, list.len())?;
        [&list[..at], &list[at + 1..]].concat()
    };
    /// The map without a key.
    Function "removed<K, V>(map: Map<K, V>, key: K) -> Map<K, V>" |_, map: &Map, key: &Val| map.without(key);
    /// Its keys, in the order in which they were added.
    Function "keys<K, V>(map: Map<K, V>) -> List<K>" |_, map: &Map| Val::list(map.keys());
    /// Its values, in the order of its keys.
    Function "values<K, V>(map: Map<K, V>) -> List<V>" |_, map: &Map| Val::list(map.entries().map(|entry| entry.1));
    /// `starts` and all that `next` leads to from them, nearest first, each once. This is how a slice is taken.
    Function "reachable<T>(starts: List<T>, next: fn(T) -> List<T>) -> List<T>" |m, starts: &[Val], next: &Val| reachable(m, starts, next)?;
}

fn keys(machine: &mut Machine<'_>, list: &[Val], key: &Val) -> Eval<Vec<Val>> {
    list.iter().map(|item| machine.apply(key, std::slice::from_ref(item))).collect()
}

/// The items in the order of their keys.
fn ranked<'v>(items: &'v [Val], keys: &[Val]) -> Eval<Vec<&'v Val>> {
    if keys.iter().any(|key| key.order(key).is_none()) {
        return Err(
            "only numbers other than NaN, strings, and lists or tuples of them have an order"
                .into(),
        );
    }
    let mut pairs: Vec<_> = items.iter().zip(keys).collect();
    pairs.sort_by(|a, b| a.1.order(b.1).unwrap_or(Ordering::Equal));
    Ok(pairs.into_iter().map(|pair| pair.0).collect())
}

fn reachable(machine: &mut Machine<'_>, starts: &[Val], next: &Val) -> Eval<Vec<Val>> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<Val> =
        starts.iter().filter(|start| seen.insert((*start).clone())).cloned().collect();
    let mut visited = 0;
    while visited < found.len() {
        let neighbours = machine.apply(next, &found[visited..=visited])?;
        found.extend(
            neighbours
                .get::<&[Val]>()?
                .iter()
                .filter(|neighbour| seen.insert((*neighbour).clone()))
                .cloned(),
        );
        visited += 1;
    }
    Ok(found)
}
