//! Every integration test, one module a topic, in one binary so that it is linked once.

mod buffers;
mod c;
mod check;
mod command_line;
mod docs;
mod floats;
mod index_width;
mod input;
mod kernels;
mod layers;
mod memories;
mod nest;
mod passes;
mod ram_passes;
mod random_graphs;
mod released;
mod report;
mod rtl;
mod schedule;
mod shaders;
mod sim;
mod support;
mod targets;
mod tasks;
mod tool_faults;
mod tuning;
