# Each target first installs the system packages that it lacks.

INSTALL := sh scripts/install-tools.sh
# The build that the tests use, so that the demo and the tests need only one.
SHAKEDOWN := cargo run --locked --quiet --
CHECK_TOOLS := verilator c++
ICE40_TOOLS := yosys nextpnr-ice40 icepack
TEST_TOOLS := $(CHECK_TOOLS) $(ICE40_TOOLS) iverilog glslangValidator glslc mlir-translate-22 chromium dot \
    clang-16 clang-19 clang-22 csmith

.PHONY: bench bitstream calibrate demo test lint

# Builds a Handshake graph with tuples and a C function, and checks each in Verilator.
demo:
	@$(INSTALL) $(CHECK_TOOLS) clang
	cargo build --locked
	$(SHAKEDOWN) build examples/gcd.mlir -o build/gcd.sv
	$(SHAKEDOWN) check examples/gcd.mlir
	$(SHAKEDOWN) build examples/c/dot.c -o build/dot.sv
	$(SHAKEDOWN) check examples/c/dot.c

# Takes an example all the way to build/ice40/board.bin.
bitstream:
	@$(INSTALL) $(ICE40_TOOLS)
	cargo build --locked
	sh examples/ice40/flow.sh target/debug/shakedown build/ice40

# Prints the tables of docs/reference/performance.md. TABLES and DESIGNS choose some by name, and
# FOLDERS puts other designs in the place of the examples. A clock rate is the median of SEEDS placements.
bench: TABLES ?= $(if $(FOLDERS),examples,all)
bench: SEEDS ?= 1
bench:
	@$(INSTALL) $(CHECK_TOOLS) $(if $(FOLDERS),clang) $(if $(filter all circt,$(TABLES)),mlir-translate-22) >&2
	@cargo build --locked --release
	@REQUIREMENTS=benches/requirements.txt ENVIRONMENT=target/nextpnr sh scripts/python.sh \
	    benches/figures/main.py $(TABLES) --designs $(DESIGNS) --folders $(FOLDERS) --seeds $(SEEDS)

# Measures the small circuits behind each FPGA family's figures, into tests/data/targets.
calibrate:
	@$(INSTALL) $(ICE40_TOOLS)
	@REQUIREMENTS=benches/requirements.txt ENVIRONMENT=target/nextpnr sh scripts/python.sh -c ''
	for family in ecp5 ice40 xc7; do \
	    PATH="$(CURDIR)/target/nextpnr/bin:$$PATH" python3 -B scripts/calibrate/main.py $$family || exit; \
	done

# The unit tests need a second build of the library, and optimizing that takes longer than they run.
test:
	@$(INSTALL) $(TEST_TOOLS)
	cargo test --locked --test suite
	cargo test --locked --doc
	cargo test --locked --lib --config profile.dev.package.shakedown.opt-level=0

lint:
	cargo fmt --check
	sh scripts/python.sh -m ruff check --no-cache tests/axi
	sh scripts/python.sh -m mypy --strict --ignore-missing-imports --cache-dir target/mypy tests/axi
	sh scripts/python.sh -m ruff check --no-cache scripts/calibrate
	sh scripts/python.sh -m mypy --strict --cache-dir target/mypy scripts/calibrate
	sh scripts/python.sh -m ruff check --no-cache benches/figures
	sh scripts/python.sh -m mypy --strict --ignore-missing-imports --cache-dir target/mypy benches/figures
	cargo clippy --all-targets --locked -- -D warnings
	RUSTDOCFLAGS="-D warnings" cargo doc --no-deps --lib --locked
