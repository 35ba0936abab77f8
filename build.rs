//! Rebuilds when the embedded rule files change.

fn main() {
    println!("cargo::rerun-if-changed=rules");
}
