//! The lines of tests/language/values.txt.

use rewarp_rewrite::{Machine, Val};

use super::{compile, parse, read, settings};

const HEAD: &str = r#"fn line(root: Op) -> String {
  let f: Op<func.func> = find_symbol(root, "f");
  let (x, tile, open, p) = f.body.arguments;
  let (two, half) = [one.0 for one in f.body.ops[..2]];
  let add: Op<arith.addi> = named(root, "arith.addi");
  let less: Op<arith.cmpi> = named(root, "arith.cmpi");
  let loop: Op<scf.for> = named(root, "scf.for");
  let square: Op<arith.muli> = named(root, "arith.muli");
  let load: Op<tt.load> = named(root, "tt.load");
  let odd = named(root, "ex.odd");"#;

#[test]
fn expressions_have_their_values() {
    let (prelude, table) = (read("prelude.rw"), read("values.txt"));
    let mut module = parse(&read("fixture.mlir")).unwrap();
    let root = Val::Op(module.root());
    let mut faults = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (expression, expected) = line.split_once(" ==> ").expect(line);
        let actual = match compile(&format!("{prelude}\n{HEAD}\n  return show({expression});\n}}"))
        {
            Ok((program, _)) => {
                let function = program.export("line").unwrap().function;
                let value = Machine::new(&program, &mut module, &settings())
                    .evaluate(function, std::slice::from_ref(&root));
                value.map(|value| value.show(&module)).map_err(|error| error.message)
            }
            Err(error) => Ok(error.to_string()),
        };
        let is_right = match (&actual, expected.strip_prefix("error: ")) {
            (Err(message), Some(words)) => message.contains(words),
            (actual, _) => actual.as_deref() == Ok(expected),
        };
        if !is_right {
            faults.push(format!(
                "{line}\n  gives {}",
                actual.unwrap_or_else(|message| format!("error: {message}"))
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
