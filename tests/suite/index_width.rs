//! `--index-width` changes the ports and nothing inside.

use crate::support::{files_in, shakedown};

#[test]
fn values_are_resized_at_the_ports() {
    for file in files_in("tests/data/index_width", "mlir") {
        shakedown(["sim", "--index-width", "2"]).arg(&file).succeeds();
        shakedown(["sim"]).arg(&file).exits_with(1);
    }
}

#[test]
fn outside_modules_get_the_width_too() {
    let source = "handshake.func private @outside(index) -> index
        handshake.func @top(%a: index) -> index {
          %b = instance @outside(%a) : (index) -> index
          return %b : index
        }";
    for width in ["5", "80"] {
        let printed = shakedown(["opt", "-", "--index-width", width]).stdin(source).succeeds();
        let printed = printed.prints(&format!(": (i{width}) -> ")).prints(&format!("%a: i{width}"));
        shakedown(["build", "-"]).stdin(printed.stdout).succeeds();
    }
}
