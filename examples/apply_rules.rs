//! Applies a built-in pack to a file: `cargo run --example apply_rules`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = "examples/transpose.ttgir";
    let mut rules = rewarp::Rules::load(["triton/layouts"])?;
    rules.set_target("cuda:80")?;
    let rewritten = rules.apply(path, &std::fs::read_to_string(path)?)?;
    print!("{}", rewritten.text());
    eprintln!("{} firings", rewritten.firings());
    Ok(())
}
