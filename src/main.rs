//! The `shakedown` command.

fn main() -> std::process::ExitCode {
    shakedown::run_command_line()
}
