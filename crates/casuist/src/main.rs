//! The `casuist` command.

fn main() -> std::process::ExitCode {
    casuist::command_line()
}
