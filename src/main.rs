fn main() -> std::process::ExitCode {
    tunewatch::cli::main()
}
