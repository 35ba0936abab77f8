fn main() -> std::process::ExitCode {
    rewarp::main()
}
