//! The channels that each op asks for. Each message is a sentence with the op's name left off.

use smallvec::SmallVec;

use crate::base::diagnostic::excerpt;
use crate::base::types::{MemoryType, Type};
use crate::base::{bits_to_count, count};
use crate::graph::{
    Body, Buffer, ChannelId, Compute, Design, Function, Graph, MemoryPorts, Node, Op, ParamKind,
};

type Checked = Result<(), String>;

/// A node's inputs or its outputs.
struct Side<'a> {
    noun: &'static str,
    types: SmallVec<[&'a Type; 4]>,
}

impl<'a> Side<'a> {
    fn new(noun: &'static str, graph: &'a Graph, channels: &[ChannelId]) -> Self {
        Self { noun, types: channels.iter().map(|&channel| &graph[channel].ty).collect() }
    }

    fn exactly(&self, wanted: usize) -> Checked {
        let found = self.types.len();
        require(found == wanted, || format!("needs {}, but has {found}", count(wanted, self.noun)))
    }

    fn at_least(&self, wanted: usize) -> Checked {
        let found = self.types.len();
        let message = || format!("needs at least {}, but has {found}", count(wanted, self.noun));
        require(found >= wanted, message)
    }

    fn only(&self) -> Result<&'a Type, String> {
        self.exactly(1).map(|()| self.types[0])
    }

    fn holds(&self, position: usize, holds: bool, wanted: impl FnOnce() -> String) -> Checked {
        require(holds, || {
            let (noun, found) = (self.noun, excerpt(self.types[position]));
            format!("needs {} as {noun} {position}, but has `{found}`", wanted())
        })
    }

    fn is(&self, position: usize, wanted: &Type) -> Checked {
        self.holds(position, self.types[position] == wanted, || format!("`{}`", excerpt(wanted)))
    }

    fn is_integer(&self, position: usize) -> Checked {
        self.holds(position, self.types[position].is_integer(), || "an integer".into())
    }

    /// An integer that can name each of `choices` inputs.
    fn selects(&self, position: usize, choices: usize) -> Checked {
        self.is_integer(position)?;
        let bits = bits_to_count(choices as u64);
        let wanted = || format!("at least {} for {choices} inputs", count(bits as usize, "bit"));
        self.holds(position, self.types[position].width() >= bits, wanted)
    }

    fn all_from(&self, first: usize, wanted: &Type) -> Checked {
        (first..self.types.len()).try_for_each(|position| self.is(position, wanted))
    }

    fn are<'t>(&self, wanted: impl IntoIterator<Item = &'t Type, IntoIter: Clone>) -> Checked {
        let wanted = wanted.into_iter();
        self.exactly(wanted.clone().count())?;
        wanted.enumerate().try_for_each(|(position, ty)| self.is(position, ty))
    }
}

fn require(holds: bool, message: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(message()) }
}

pub fn check(design: &Design, function: &Function, graph: &Graph, node: &Node) -> Checked {
    let inputs = &Side::new("operand", graph, node.inputs());
    let outputs = &Side::new("result", graph, node.outputs());
    let param = |position: usize| function.params.get(position).map(|param| &param.kind);
    let no_port = || "names no such port of its function".to_owned();
    let check_outside = |position, ports| match param(position) {
        Some(ParamKind::Memory(ty)) => check_memory(ty, ports, inputs, outputs),
        _ => Err(no_port()),
    };
    match &node.op {
        Op::Input(position) => match param(*position) {
            Some(ParamKind::Channel(ty)) => inputs.exactly(0).and(outputs.are([ty])),
            _ => Err(no_port()),
        },
        Op::Output(position) => {
            let wanted = &function.outputs.get(*position).ok_or_else(no_port)?.ty;
            let found = outputs.exactly(0).and(inputs.only())?;
            require(found == wanted, || {
                let (wanted, found) = (excerpt(wanted), excerpt(found));
                format!("needs `{wanted}` as operand {position}, but has `{found}`")
            })
        }
        Op::Compute(compute) => check_compute(compute, inputs, outputs),
        Op::Fork | Op::LazyFork => outputs.at_least(1).and(outputs.all_from(0, inputs.only()?)),
        Op::Unpack => inputs.only().and_then(|_| outputs.are(tuple_fields(inputs)?)),
        Op::StructExplode => inputs.only().and_then(|_| outputs.are(struct_fields(inputs)?)),
        Op::Sync => inputs.at_least(1).and(outputs.are(inputs.types.iter().copied())),
        Op::Merge => inputs.at_least(1).and(inputs.all_from(0, outputs.only()?)),
        Op::ControlMerge => {
            inputs.at_least(1).and(outputs.exactly(2))?;
            inputs.all_from(0, outputs.types[0]).and(outputs.selects(1, inputs.types.len()))
        }
        Op::Mux => {
            inputs.at_least(2)?;
            inputs.selects(0, inputs.types.len() - 1).and(inputs.all_from(1, outputs.only()?))
        }
        Op::CondBranch => {
            inputs.exactly(2)?;
            inputs.is(0, &Type::BOOL).and(outputs.are([inputs.types[1]; 2]))
        }
        Op::Branch => outputs.are([inputs.only()?]),
        Op::Buffer(buffer) => {
            outputs.are([inputs.only()?]).and(check_buffer(buffer, inputs.types[0]))
        }
        Op::Source => inputs.exactly(0).and(outputs.are([&Type::None])),
        Op::Never => inputs.exactly(0).and(outputs.exactly(1)),
        Op::Sink => inputs.exactly(1).and(outputs.exactly(0)),
        Op::Load | Op::Store => check_access(inputs, outputs),
        Op::Memory(memory) => {
            let (contents, width) = (&memory.contents, memory.ty.element.width());
            let fills = [0, memory.ty.size()].contains(&(contents.len() as u64))
                && contents.iter().all(|element| element.width() == width);
            require(fills, || format!("has contents that do not fill `{}`", memory.ty))?;
            check_memory(&memory.ty, memory.ports, inputs, outputs)
        }
        Op::ExtMemory { param, ports, .. } => check_outside(*param, *ports),
        Op::Instance { callee, memories } => check_instance(
            design.functions.get(*callee).ok_or("names no function")?,
            &Vec::from_iter(memories.iter().filter_map(|&own| param(own)?.memory())),
            inputs,
            outputs,
        ),
        Op::Pipeline(pipeline) => {
            inputs.exactly(pipeline.ready.len()).and(outputs.exactly(pipeline.outputs.len()))?;
            let memory = pipeline.stands_for.filter(|_| !pipeline.faces_bus);
            memory.map_or(Ok(()), |(param, ports)| check_outside(param, ports))
        }
    }
}

fn check_compute(compute: &Compute, inputs: &Side<'_>, outputs: &Side<'_>) -> Checked {
    let result = outputs.only()?;
    let field = |position: usize| match inputs.types[0] {
        whole @ Type::Struct(_) if position < whole.fields().len() => {
            Ok(&whole.fields()[position].ty)
        }
        whole => Err(format!("finds no struct field {position} in `{}`", excerpt(whole))),
    };
    match compute {
        Compute::Arith(operator) => operator.check(&inputs.types, result),
        Compute::Constant(value) => {
            require(inputs.types.len() <= 1, || "needs at most one operand".into())?;
            let wanted = || count(value.width() as usize, "bit");
            outputs.holds(0, result.width() == value.width(), wanted)
        }
        Compute::Join => outputs.is(0, &Type::None),
        Compute::Pack => inputs.are(tuple_fields(outputs)?),
        Compute::StructCreate => inputs.are(struct_fields(outputs)?),
        Compute::StructExtract(position) => {
            inputs.exactly(1)?;
            outputs.is(0, field(*position)?)
        }
        Compute::StructInject(position) => {
            inputs.exactly(2)?;
            inputs.is(1, field(*position)?).and(outputs.is(0, inputs.types[0]))
        }
    }
}

/// The fields of the side's first channel.
fn tuple_fields<'a>(side: &Side<'a>) -> Result<impl Iterator<Item = &'a Type> + Clone, String> {
    side.holds(0, matches!(side.types[0], Type::Tuple(_)), || "a tuple".into())?;
    Ok(side.types[0].fields().iter().map(|field| &field.ty))
}

fn struct_fields<'a>(side: &Side<'a>) -> Result<impl Iterator<Item = &'a Type> + Clone, String> {
    side.holds(0, matches!(side.types[0], Type::Struct(_)), || "a struct".into())?;
    Ok(side.types[0].fields().iter().map(|field| &field.ty))
}

fn check_buffer(buffer: &Buffer, ty: &Type) -> Checked {
    require(buffer.slots > 0, || "needs a slot".into())?;
    let fits = buffer.initial.len() <= buffer.slots as usize;
    require(fits, || "has more initial tokens than slots".into())?;
    let typed = buffer.initial.iter().all(|token| token.width() == ty.width());
    require(typed, || format!("has an initial token that is no `{}`", excerpt(ty)))
}

fn check_access(inputs: &Side<'_>, outputs: &Side<'_>) -> Checked {
    inputs.at_least(3)?;
    let data = inputs.types.len() - 2;
    (0..data).try_for_each(|address| inputs.is_integer(address))?;
    inputs.is(data + 1, &Type::None)?;
    outputs.are([inputs.types[data]].into_iter().chain(inputs.types[..data].iter().copied()))
}

fn check_memory(
    ty: &MemoryType,
    ports: MemoryPorts,
    inputs: &Side<'_>,
    outputs: &Side<'_>,
) -> Checked {
    let MemoryPorts { loads, stores } = ports;
    let counts = inputs.exactly(ports.input_count()).and(outputs.exactly(ports.output_count()));
    counts.map_err(|why| {
        format!("with {} and {} {why}", count(loads, "load"), count(stores, "store"))
    })?;
    for store in 0..stores {
        inputs.is(ports.store_data(store), &ty.element)?;
        inputs.is_integer(ports.store_address(store))?;
    }
    for load in 0..loads {
        inputs.is_integer(ports.load_address(load))?;
        outputs.is(ports.load_data(load), &ty.element)?;
    }
    outputs.all_from(loads, &Type::None)
}

fn check_instance(
    callee: &Function,
    memories: &[&MemoryType],
    inputs: &Side<'_>,
    outputs: &Side<'_>,
) -> Checked {
    let wanted = Vec::from_iter(callee.params.iter().filter_map(|param| param.kind.memory()));
    let channels = Vec::from_iter(callee.params.iter().filter_map(|param| param.kind.channel()));
    let is_kernel = matches!(callee.body, Body::Kernel);
    let checked = require(wanted.is_empty() || is_kernel, || {
        "is not supported: only the top function and a kernel can take a memref".into()
    })
    .and(require(wanted == memories, || match &wanted[..] {
        [] => "takes no memref".into(),
        _ => format!("needs the memrefs `{}`", excerpt(crate::base::listed(&wanted))),
    }))
    .and(inputs.are(channels))
    .and(outputs.are(callee.outputs.iter().map(|output| &output.ty)));
    checked.map_err(|why| format!("of `@{}` {why}", excerpt(&callee.name)))
}
