//! The sizes past which input is refused. `docs/reference/limits.md` lists them for users.

/// Bits in one integer.
pub const INTEGER_WIDTH: u32 = 65_536;
/// Operations in the kernels and shaders of one file, as written and after inlining.
pub const KERNEL_OPERATIONS: usize = 1 << 18;
/// Operations that the shaders of one file are spelled out in, with every constant and every read
/// or write of a variable.
pub const SHADER_OPERATIONS: usize = 1 << 20;
/// Operations that LLVM IR is spelled out in, with its accesses and vectors taken apart.
pub const LLVM_OPERATIONS: usize = 1 << 20;
/// Bytes in one input file.
pub const FILE_BYTES: usize = 128 << 20;
/// Operations and blocks in one file.
pub const FILE_OPERATIONS: usize = 1_200_000;
/// Results and arguments in one file.
pub const FILE_VALUES: usize = 1 << 22;
/// Names of values in one file, where they are defined and where they are used.
pub const FILE_MENTIONS: usize = 1 << 22;
/// Aliases of types and attributes in one file.
pub const FILE_ALIASES: usize = 1 << 20;
/// Entries of all the lists in one file: operands, types, attributes and dense elements.
pub const FILE_LIST_ENTRIES: usize = 1 << 23;
/// Entries of one dictionary of attributes.
pub const DICTIONARY_ENTRIES: usize = 65_536;
/// Numbers, inputs and operators in one affine expression.
pub const AFFINE_TERMS: usize = 65_536;
/// Errors that are shown for one file.
pub const ERRORS_SHOWN: usize = 50;
/// Levels of regions, types and attributes inside each other.
pub const NESTING: usize = 256;
/// Types and dimensions in one type, after aliases are expanded.
pub const TYPE_PARTS: usize = 65_536;
/// Values in one attribute alias, after the aliases in it are expanded.
pub const ATTRIBUTE_PARTS: usize = 1 << 25;
/// Elements in one memory inside the design.
pub const MEMORY_ELEMENTS: u64 = 1 << 24;
/// Bits in one memory inside the design.
pub const MEMORY_BITS: u64 = 1 << 30;
/// Elements in all the memories of one file that do not start at zero.
pub const INITIAL_ELEMENTS: u64 = 1 << 24;
/// Elements in one memref argument.
pub const EXTERNAL_MEMORY_ELEMENTS: u64 = 1 << 48;
/// Cycles that a memory argument is said to take to answer.
pub const MEMORY_LATENCY: u32 = 1024;
/// Banks of one memory argument.
pub const MEMORY_BANKS: u32 = 256;
/// Loads and stores of a graph on one RAM argument, times the sum of its banks and its latency.
pub const ARBITRATED_ACCESSES: u64 = 1 << 16;
/// Bits in one tuple or struct.
pub const TOKEN_WIDTH: u32 = 1 << 20;
/// Results of one fork.
pub const FORK_RESULTS: usize = 1 << 20;
/// Slots in one buffer.
pub const BUFFER_SLOTS: u32 = 1 << 20;
/// The tokens that a stream between tasks holds. Its buffer has a slot more.
pub const STREAM_DEPTH: u32 = BUFFER_SLOTS - 1;
/// Slots times width in one buffer, which is the widest wire that Yosys takes.
pub const BUFFER_BITS: u64 = 1 << 24;
/// Words in a shader's buffer whose size the source leaves open.
pub const OPEN_BUFFER_WORDS: u64 = 1 << 16;
/// Lanes of one vector in a kernel, and products in one contraction.
pub const VECTOR_LANES: u64 = 1 << 12;
/// Bytes of the blobs that `dense_resource` names in one file, counted for each use.
pub const RESOURCE_BYTES: usize = 1 << 25;
/// Bytes of a SPIR-V binary.
pub const SPIRV_BINARY_BYTES: usize = 1 << 24;
/// Scalars in one SPIR-V value.
pub const SPIRV_VALUE_SCALARS: u64 = 1 << 16;
/// Levels of `if`, `loop` and `switch` in one dxsa routine, as in Direct3D.
pub const DXSA_NESTING: usize = 64;
/// Levels of dxsa subroutine calls, as in Direct3D.
pub const DXSA_CALL_DEPTH: usize = 32;
/// Combinations of memories that one access or call of a kernel may choose among at run time.
pub const MEMORY_CHOICES: usize = 256;
/// Blocks of one kernel, each counted once for every memref that is live there, is chosen at run time
/// and may be an allocation.
pub const LIVE_MEMREF_BLOCKS: usize = 1 << 24;
/// Levels of loops inside each other in one kernel.
pub const LOOP_DEPTH: usize = 256;
/// Blocks of one kernel, each counted once for every loop around it.
pub const LOOP_BLOCKS: usize = 1 << 20;
/// Values of variables that the branches of one kernel hand on.
pub const BRANCH_VALUES: usize = 1 << 20;
/// Operations in one kernel once its branches have become selects.
pub const PREDICATED_OPERATIONS: usize = 1 << 19;
/// Partial products and steps of division in one pipeline.
pub const ARITHMETIC_STEPS: u64 = 1 << 16;
/// Dependences between the accesses of one pipeline to memories with banks, counted in each bank.
pub const BANK_DEPENDENCES: u64 = 1 << 21;
/// Registers that carry values between the stages of one pipeline, and its address comparators.
pub const PIPELINE_REGISTERS: u64 = 1_000_000;
/// Ops in a simulated design with its instances expanded. A buffer stage counts as an op, and so
/// do 64 words of a memory.
pub const SIMULATED_OPERATIONS: usize = 4_000_000;
/// 64-bit words in all memref arguments of a simulated design, and in the tokens of a vector file.
pub const SIMULATED_WORDS: u64 = 1 << 24;
