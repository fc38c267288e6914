//! The dataflow graph: the one form that passes rewrite, the model runs and the emitter prints.

mod body;
mod design;
pub mod flat;
mod hierarchy;
mod inline;
pub mod logic;
mod memory_ports;
pub mod netlist;
mod op;
pub mod pipeline;
pub mod print;
mod verify;

pub use body::{ChannelId, Graph, Node, NodeId, Port};
pub use design::{
    Body, BusPort, Carries, Design, Function, Output, Param, ParamKind, Wiring, input_name,
    output_name,
};
pub use hierarchy::Hierarchy;
pub use memory_ports::MemoryPorts;
pub use op::{Buffer, BufferKind, Compute, Memory, Op, Purpose};
pub use print::print;
pub use verify::verify;
