use rewarp_format::format;

/// Formatted text, which must also be what comes of joining the lines that are not set apart.
const TIDY: &str = include_str!("tidy.rw");

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(format(text).unwrap(), expected);
}

#[test]
fn tidy_text_stays() {
    check(TIDY, TIDY);
}

#[test]
fn long_lines_are_broken() {
    for item in TIDY.split("\n\n").filter(|item| !item.contains("//")) {
        let joined: Vec<&str> = item.lines().map(str::trim).collect();
        check(&joined.join("  "), &format!("{}\n", item.trim_end()));
    }
}

#[test]
fn spacing() {
    check(
        "fn  f < T >( a:List < T >,b : Int?= - 1 , )->Int=>a [ 0 .. b ] .0.1- -b*f ( ! a ) ;",
        "fn f<T>(a: List<T>, b: Int? = -1) -> Int => a[0..b].0.1 - -b * f(!a);\n",
    );
    check(
        "Pattern{erase op <a.b|c.d> (x:Value <t>){ k , .. rest }->( t );}Op a.b(x:T *);",
        "Pattern { erase op<a.b | c.d>(x: Value<t>) {k, ..rest} -> (t); }\nOp a.b(x: T*);\n",
    );
}

#[test]
fn blank_lines_shrink_to_one_and_leave_the_ends_of_blocks() {
    check(
        "\u{feff}\n\nfn f() {\n\n\ta();\n\n\n\tb();\n\n}\n\n\n// end \t\n\n",
        "fn f() {\n  a();\n\n  b();\n}\n\n// end\n",
    );
    check(" \n", "");
}

#[test]
fn what_the_author_opened_stays_open() {
    check("let A = [\n(1, 2), (3, 4)];", "let A = [\n  (1, 2),\n  (3, 4),\n];\n");
    check("let A = f(\n1, 2);", "let A = f(1, 2);\n");
}

#[test]
fn a_new_comma_comes_before_the_comment() {
    check("let A = f(a, // one\nb // two\n);", "let A = f(\n  a,  // one\n  b,  // two\n);\n");
}

#[test]
fn embedded_ir_is_untouched() {
    let ir = "[{ \n\t%0 = a.b   // é\n\n\n      }]";
    check(&format!("Test \"t\"{{before{ir}}}"), &format!("Test \"t\" {{\n  before {ir}\n}}\n"));
}

#[test]
fn a_comma_that_makes_a_keyword_a_name_stays() {
    check("let A = f(erase,);", "let A = f(erase,);\n");
}

#[test]
fn what_cannot_be_formatted_is_refused() {
    let message = |text| format(text).unwrap_err().remove(0).message;
    assert_eq!(message("let A = ;"), "expected an expression, found `;`");
    assert_eq!(message("let A = 1 . 5;"), "this file would read differently once formatted");
}

#[test]
fn the_deepest_nesting_is_no_trouble() {
    let text = format!("let A = {}1{};", "f(a, ".repeat(290), ")".repeat(290));
    let once = format(&text).unwrap();
    check(&once, &once);
}
