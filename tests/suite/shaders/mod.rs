//! SPIR-V and dxsa input.

mod binaries;
mod flat;
mod glsl;
mod limits;
mod quality;
mod random_dxsa;
mod spelling;
mod spirv_ops;

use crate::support::run_data_tests;

#[test]
fn spirv_data() {
    run_data_tests("shaders/spirv");
}

#[test]
fn dxsa_data() {
    run_data_tests("shaders/dxsa");
}
