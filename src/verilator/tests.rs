//! The bench, the shim and the loader together, on hand-made SystemVerilog.

use std::path::Path;

use super::*;
use crate::base::bits::Bits;

/// Uses the cache of the integration tests.
pub fn verilator() -> Verilator {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/tmp/cache");
    Verilator::locate(Cache::new(&root, 512)).unwrap()
}

const ACCUMULATOR: &str = "
module sum (input clock, input reset, input add, input [99:0] x, output [99:0] next);
  logic [99:0] total;
  logic [31:0] never_reset;
  assign next = total + x;
  always_ff @(posedge clock) begin
    if (reset) total <= 0; else if (add) total <= next;
    if (add) never_reset <= x[31:0];
    if (!reset) assert (x != 13) else $error(\"unlucky\");
  end
endmodule";

#[test]
fn a_design_is_driven_probed_and_stopped_by_its_assertions() {
    let mut bench = Bench::new("sum");
    let (add, x, next) = (bench.input("add", 1), bench.input("x", 100), bench.output("next", 100));
    let (total, never_reset) = (bench.probe("total", 100), bench.probe("never_reset", 32));
    let built = verilator().build(&bench, Sources { emitted: ACCUMULATOR, given: &[] }).unwrap();
    let power_up = |seed| Simulator::start(&built.library, seed).unwrap().get(never_reset);
    assert_eq!(power_up(0), power_up(0));
    assert_ne!(power_up(0), power_up(1));

    let mut simulator = Simulator::start(&built.library, 0).unwrap();
    let step = Bits::ones(70).resize(100);
    simulator.set_flag(add, true);
    simulator.set(x, &step);
    for cycle in 0..4 {
        simulator.settle().unwrap();
        assert_eq!(simulator.get(total), step.mul(&Bits::new(100, cycle)));
        assert_eq!(simulator.get(next), step.mul(&Bits::new(100, cycle + 1)));
        simulator.tick().unwrap();
    }
    simulator.set(x, &Bits::new(100, 13));
    simulator.settle().unwrap();
    assert!(simulator.tick().unwrap_err().contains("unlucky"));
}
