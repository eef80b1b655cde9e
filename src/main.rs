fn main() -> std::process::ExitCode {
    git_exec_lead::main()
}
