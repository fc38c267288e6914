//! The command line: arguments, files, messages and exit statuses.

pub fn run() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
