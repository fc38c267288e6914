//! The passes of the loop nest: what each prints, and kernels at the edges of what they assume.

use crate::support::{files_in, shakedown};

/// Each kernel has a vector file with its results.
#[test]
fn corner_cases_give_the_right_values() {
    for path in files_in("tests/data/nest/values", "mlir") {
        for period in [&[][..], &["--period", "3"], &["--period", "50"]] {
            let run = shakedown(["sim", "--runs", "4", "--max-cycles", "5000"]).args(period);
            run.arg(&path).succeeds().prints("compared with the vector file");
        }
    }
}
