//! Random rule files, from a grammar whose tokens are parted by random space and comments.

use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Each `$name` is a choice among the alternatives of that name. The first ends the recursion.
const GRAMMAR: &[(&str, &[&str])] = &[
    ("file", &["", "$item", "$item $item $item"]),
    (
        "item",
        &[
            "#include $string",
            "#edition 1",
            "Pattern $name with benefit ( 2 ) , recursion $block",
            "Pattern => $edit ;",
            "Pattern => rewrite $name with $block ;",
            "$kind $name $params -> $type $block",
            "$kind $name < T , U > $params => $expr ;",
            "Analysis $name $params -> $type from $or => $expr ;",
            "Constraint $name $params $fence ;",
            "let $name : $type = $expr ;",
            "Option $name : $string | $string = $string ;",
            "type $name = $type ;",
            "Pass $name { once $name ; repeat { greedy $name , $name , $name ; cse ; } }",
            "Test $string { set $name = - 1 ; before $fence after $fence }",
            "Op $dotted | $dotted ( $fields ) -> ( $fields ) { attrs $field , $field ; syntax $fence }",
            "Enum $dotted ( $fields ) ;",
        ],
    ),
    ("kind", &["fn", "Constraint", "Rewrite"]),
    ("params", &["( )", "( $name : $type )", "( $name : $type , $name : $type = $expr $comma )"]),
    ("fields", &["", "$field $comma", "$field , $field , $field $comma"]),
    ("field", &["$name", "$name : $dotted *", "$name : [ $name , 1 ] ? = $name ( $fields )"]),
    (
        "type",
        &[
            "Int",
            "Value ?",
            "List < $type >",
            "Map < Op < $dotted > , $type >",
            "Value < $name >",
            "( $name : $type , $type $comma )",
            "fn ( $type ) -> Int",
            "[ Value , $name ]",
        ],
    ),
    ("block", &["{ }", "{ $statement }", "{ $statement $statement $statement }"]),
    (
        "statement",
        &[
            "return ;",
            "return $expr ;",
            "let $name : $type = $expr ;",
            "var ( $name , _ ) = $expr ;",
            "$name [ $expr ] += $expr ;",
            "$postfix ;",
            "where $or ;",
            "where $or else $string ;",
            "if $or $block",
            "if $or $block else if $or $block else $block",
            "while $or $block",
            "for $name in $or $block",
            "at $name $block",
            "not $postfix ;",
            "$edit ;",
            "rewrite $name with $block",
            "fn $name $params $block",
        ],
    ),
    ("edit", &["erase $name", "replace $expr with $expr", "replace $op with $op where $or"]),
    ("expr", &["$or", "$or", "$or", "if $or then $expr else $expr", "fn $params => $expr"]),
    ("or", &["$sum", "$sum", "$sum && $sum", "$sum == $sum || $sum is $dotted | $dotted && $sum"]),
    (
        "sum",
        &[
            "$postfix",
            "$postfix",
            "$postfix",
            "- $postfix",
            "! $postfix ?? $postfix",
            "$postfix + $postfix * - $postfix - $postfix",
            "( $sum ) .. $postfix",
        ],
    ),
    (
        "postfix",
        &[
            "$name",
            "$name",
            "2.5",
            "$string",
            "( $op )",
            "$name . 0 . 1",
            "$name . $name [ $expr ]",
            "$name [ 1 .. ]",
            "$name ( $expr $comma )",
            "$name ( $expr , $name = $expr ) . $name ( )",
            "$name ( $expr for $name in $or )",
            "( $expr )",
            "( $expr , $expr $comma )",
            "[ : ]",
            "[ $name , 1 , $name , 20 , $name $comma ]",
            "[ $or : $expr $comma ]",
            "[ $expr , $expr ]",
            "[ $expr for $name in $or if $or let $name = $or ]",
            "type < $string >",
            "match $name { $dotted | $dotted if $or => $expr , _ => $expr $comma }",
            "attr < $dotted > { $name = $expr }",
            "fn $params $block ( $name )",
        ],
    ),
    (
        "op",
        &[
            "op < $dotted > ( )",
            "op < $dotted | $dotted > ( $name : $type , $expr ) { $name = $expr , .. $name $comma } -> ( $expr )",
            "op < > ( $expr ) do ( $name : Value ) $block",
        ],
    ),
    ("dotted", &["tt . load", "scf . for", "amdg . buffer_load_to_local"]),
    (
        "name",
        &["x", "größe", "encoding", "a_rather_long_name", "a_name_that_takes_a_third_of_a_line"],
    ),
    ("string", &["\"\"", "\"é//\\\"\"", "\"one-string-that-takes-up-about-half-of-a-whole-line\""]),
    ("fence", &["[{}]", "[{\n\t%0=a.b{c=[{d}]}//é\n\n\n}]"]),
    ("comma", &["", ","]),
];

const GAPS: &[&str] = &["\n", "\t", "\n\n\n", "// a\n", "\n/// b, ]\n", " // c\n\n  // d \n\n"];

fn expand(
    template: &'static str,
    depth: usize,
    picks: &mut dyn Iterator<Item = Index>,
) -> Vec<&'static str> {
    let expand_word = |word: &'static str| match word.strip_prefix('$') {
        None => vec![word],
        Some(name) => {
            let choices = GRAMMAR.iter().find(|rule| rule.0 == name).expect(name).1;
            let may_recur = depth < 9 || matches!(name, "name" | "dotted" | "string");
            let pick = picks.next().filter(|_| may_recur);
            expand(pick.map_or(choices[0], |pick| *pick.get(choices)), depth + 1, picks)
        }
    };
    template.split(' ').filter(|word| !word.is_empty()).flat_map(expand_word).collect()
}

pub fn file() -> impl Strategy<Value = String> {
    let picks = prop::collection::vec(any::<Index>(), 0..250);
    let gaps = prop::collection::vec((any::<Index>(), select(GAPS)), 0..6);
    (picks, gaps).prop_map(|(picks, gaps)| {
        let tokens = expand("$item $file", 0, &mut picks.into_iter());
        let mut after = vec![" "; tokens.len()];
        gaps.into_iter().for_each(|(at, gap)| *at.get_mut(&mut after) = gap);
        tokens.into_iter().zip(after).flat_map(|(token, gap)| [token, gap]).collect()
    })
}
