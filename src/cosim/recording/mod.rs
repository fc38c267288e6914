//! Replays one run to record it, as waves or as counts for a report.

pub mod activity;
pub mod waves;
