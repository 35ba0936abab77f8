use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rewarp_format::format;

/// The syntax tree without its spans.
fn meaning(text: &str) -> String {
    let (file, errors) = rewarp_syntax::parse(0, text);
    assert_eq!(errors, [], "{text}");
    let tree = format!("{file:?}");
    let mut parts = tree.split("Span {");
    let first = parts.next();
    first.into_iter().chain(parts.filter_map(|part| Some(part.split_once('}')?.1))).collect()
}

/// Those of the generator, which all start with a letter after a space.
fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line.split_once("// ")?.1.trim_end())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(13),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn meaning_and_comments_stay(text in crate::generate::file()) {
        let formatted = format(&text).expect(&text);
        prop_assert_eq!(meaning(&formatted), meaning(&text));
        prop_assert_eq!(comments(&formatted), comments(&text));
    }

    #[test]
    fn a_second_run_changes_nothing(text in crate::generate::file()) {
        let once = format(&text).expect(&text);
        let twice = format(&once).expect(&once);
        prop_assert!(once == twice, "{once}\nbecomes\n{twice}");
    }

    #[test]
    fn line_endings_change_nothing_else(text in crate::generate::file()) {
        let text = format!("// a\n{text}");
        let windows = format(&text.replace('\n', "\r\n")).expect(&text);
        prop_assert_eq!(windows, format(&text).expect(&text).replace('\n', "\r\n"));
    }
}
