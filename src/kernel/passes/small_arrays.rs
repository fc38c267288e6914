//! Scalar replacement: a local memory becomes one variable for each element, where registers are the
//! cheaper form.
//!
//! ```text
//! store %x, @m[1]          set m_1, %x
//! %y = load @m[%i]    =>   %y = select %i, get m_1, get m_0      (of two elements)
//! ```

use rustc_hash::FxHashMap;

use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::limits::KERNEL_OPERATIONS;
use crate::base::operator::Predicate;
use crate::kernel::ir::{
    Action, BlockId, Builder, Function, Instruction, LocalMemory, MemoryRef, Value, Variable,
    VariableId,
};

/// The most elements of a small memory. With a computed address, each access costs a multiplexer
/// over all of them.
const ELEMENTS: u64 = 16;
/// The most bits of a small memory that is written and has more than four elements.
const WRITTEN_BITS: u64 = 256;

/// A memory qualifies if it is small, or if all its addresses are constants.
pub fn replace_by_variables(function: Function, memories: &[LocalMemory]) -> Function {
    let mut constants = vec![None; function.values.len()];
    for instruction in function.instructions() {
        if let Action::Constant { result, value } = &instruction.action {
            constants[result.index()] = Some(value.to_u64().unwrap_or(u64::MAX));
        }
    }
    let mut arrays = choose(&function, memories, &constants);
    let blocks = function.blocks.len();
    let mut builder = Builder::resume(function);
    let mut loaded = FxHashMap::default();
    for block in (0..blocks).map(BlockId::new) {
        for Instruction { action, span } in builder.rewrite(block) {
            builder.span = span;
            let Some((array, address)) = local_access(&action)
                .and_then(|(local, address)| Some((arrays[local].as_mut()?, address)))
            else {
                builder.push(action);
                continue;
            };
            let address =
                constants[address.index()].map_or(Address::Computed(address), Address::Fixed);
            match action {
                Action::Load { result, .. } => {
                    loaded.insert(result, array.load(&mut builder, address));
                }
                _ => array.store(&mut builder, address, action.operands()[1]),
            }
        }
    }
    let mut function = builder.finish();
    function.map_operands(|value| loaded.get(&value).copied().unwrap_or(value));
    function
}

fn local_access(action: &Action) -> Option<(usize, Value)> {
    let access = action.access()?;
    match access.memory {
        MemoryRef::Local(local) => Some((local, access.address)),
        MemoryRef::Param(_) => None,
    }
}

fn choose<'a>(
    function: &Function,
    memories: &'a [LocalMemory],
    constants: &[Option<u64>],
) -> Vec<Option<Array<'a>>> {
    let (mut computed, mut written) = (vec![0u64; memories.len()], vec![false; memories.len()]);
    for action in function.instructions().map(|instruction| &instruction.action) {
        if let Some((local, address)) = local_access(action) {
            computed[local] += u64::from(constants[address.index()].is_none());
            written[local] |= matches!(action, Action::Store { .. });
        }
    }
    let mut growth = 0;
    let chosen = memories.iter().enumerate().map(|(local, memory)| {
        let size = memory.ty.size();
        let bits = size.saturating_mul(memory.ty.element.width().into());
        let small = size <= ELEMENTS && (size <= 4 || !written[local] || bits <= WRITTEN_BITS);
        growth += if small { computed[local] * size } else { 0 };
        let affordable = small && growth <= KERNEL_OPERATIONS as u64 / 8;
        (computed[local] == 0 || affordable)
            .then(|| Array { memory, elements: FxHashMap::default() })
    });
    chosen.collect()
}

#[derive(Clone, Copy)]
enum Address {
    Fixed(u64),
    Computed(Value),
}

/// An address out of range is the kernel's fault, so it may reach any element or none.
struct Array<'a> {
    memory: &'a LocalMemory,
    elements: FxHashMap<u64, VariableId>,
}

impl Array<'_> {
    fn element(&mut self, builder: &mut Builder, index: u64) -> VariableId {
        *self.elements.entry(index).or_insert_with(|| {
            let name = Some(format!("{}_{index}", self.memory.name).into());
            let initial = self.memory.initial(index);
            builder.add_variable(Variable { name, initial, persistent: true })
        })
    }

    fn load(&mut self, builder: &mut Builder, address: Address) -> Value {
        let size = self.memory.ty.size();
        let address = match address {
            Address::Computed(address) if size > 1 => builder.resize(address, bits_to_count(size)),
            Address::Computed(_) => return self.load(builder, Address::Fixed(0)),
            Address::Fixed(index) => {
                let element = self.element(builder, index);
                return builder.get(element);
            }
        };
        let mut level: Vec<Value> =
            (0..size).map(|index| self.load(builder, Address::Fixed(index))).collect();
        for position in 0..bits_to_count(size) {
            let bit = builder.extract(address, position, 1);
            let pick = |pair: &[Value]| builder.select(bit, pair[pair.len() - 1], pair[0]);
            level = level.chunks(2).map(pick).collect();
        }
        level[0]
    }

    fn store(&mut self, builder: &mut Builder, address: Address, value: Value) {
        let size = self.memory.ty.size();
        let address = match address {
            Address::Computed(address) if size > 1 => builder.resize(address, bits_to_count(size)),
            Address::Computed(_) => return self.store(builder, Address::Fixed(0), value),
            Address::Fixed(index) => {
                let element = self.element(builder, index);
                return builder.set(element, value);
            }
        };
        for index in 0..size {
            let here = builder.constant(Bits::new(bits_to_count(size), index));
            let hit = builder.compare(Predicate::Eq, address, here);
            let old = self.load(builder, Address::Fixed(index));
            let new = builder.select(hit, value, old);
            self.store(builder, Address::Fixed(index), new);
        }
    }
}
