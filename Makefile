# Each target first installs the system packages that it lacks.

INSTALL := sh scripts/install-tools.sh
SHAKEDOWN := cargo run --release --locked --quiet --
CHECK_TOOLS := verilator c++
TEST_TOOLS := $(CHECK_TOOLS) yosys iverilog glslangValidator mlir-translate-22

.PHONY: demo test lint

# Builds an example with tuples and a loop, and checks it in Verilator.
demo:
	@$(INSTALL) $(CHECK_TOOLS)
	cargo build --release --locked
	$(SHAKEDOWN) build examples/gcd.mlir -o build/gcd.sv
	$(SHAKEDOWN) check examples/gcd.mlir

test:
	@$(INSTALL) $(TEST_TOOLS)
	cargo test --release --locked

lint:
	cargo fmt --check
	cargo clippy --all-targets --locked -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --no-deps --lib --locked
