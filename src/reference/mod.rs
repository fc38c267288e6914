//! Runs the input as written, token by token, with no time.
