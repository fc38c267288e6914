//! The `shakedown` command.

/// Faster than the system's on many small values, and it maps memory in large pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const KEPT_FOR_MS: std::ffi::c_long = 10_000;

fn main() -> std::process::ExitCode {
    // Memory that one pass frees is kept for the next, rather than unmapped and faulted in again.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, KEPT_FOR_MS);
    shakedown::run_command_line()
}
