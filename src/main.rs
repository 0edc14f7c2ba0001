fn main() -> std::process::ExitCode {
    tunewatch::main()
}
