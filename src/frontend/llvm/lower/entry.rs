//! The top function: from its channels to the IR's parameters, and from its result to a channel.

use super::{Context, Held, Lowering};
use crate::base::bits::Bits;
use crate::base::operator::Operator;
use crate::frontend::bit_ops::with_number;
use crate::frontend::llvm::Result;
use crate::frontend::llvm::pointers::Targets;
use crate::frontend::llvm::ports::{Passing, Port};
use crate::kernel::ir::{Builder, Edge, Value, Variable};

pub fn declare(context: &Context<'_>) -> Builder {
    let (ports, span) = (context.ports, context.analysis.routines[0].routine.span);
    let results = ports.result.iter().map(|port| port.ty.token().width()).collect();
    Builder::new(ports.name.clone(), span, ports.kinds(), results)
}

impl Lowering<'_> {
    pub(super) fn top(&mut self) -> Result<()> {
        let ports = self.context.ports;
        for port in ports.params.iter().chain(&ports.streams).chain(&ports.result) {
            if let Passing::Behind(param, object) | Passing::Memory(param, object) = port.passing {
                let pointer = self.constant_pointer(Targets::start_of(object));
                self.define(param, Held::Pointer(pointer));
            }
        }
        let channels =
            ports.params.iter().filter(|port| !matches!(port.passing, Passing::Memory(..)));
        for (port, token) in channels.zip(self.builder.arguments()) {
            self.builder.name(token, port.name.clone());
            self.unpack_argument(port, token)?;
        }
        self.context.directives.settled.iter().try_for_each(|own| self.directive(own))?;
        self.run_constructors()?;
        let values = self.body()?;
        let result =
            ports.result.as_ref().map(|port| self.pack_result(port, &values)).transpose()?;
        self.builder.ret(result.as_slice());
        Ok(())
    }

    fn unpack_argument(&mut self, port: &Port, token: Value) -> Result<()> {
        let bytes = port.ty.unpack(&mut self.builder, token);
        let pieces = match port.passing {
            Passing::Pieces(ref pieces) => pieces,
            Passing::Behind(_, object) | Passing::Memory(_, object) => {
                let pointer = self.constant_pointer(Targets::start_of(object));
                return self.store(&pointer, bytes);
            }
        };
        for &(param, offset) in pieces {
            let ty = &self.routine.locals[param.index()].ty;
            let piece = match offset {
                0 => bytes,
                _ => with_number(&mut self.builder, Operator::ShrU, bytes, 8 * offset as i64),
            };
            let piece = self.builder.resize(piece, ty.width() as u32);
            let held = self.hold(piece, ty, &Targets::numeric())?;
            self.define(param, held);
        }
        Ok(())
    }

    fn pack_result(&mut self, port: &Port, values: &[Value]) -> Result<Value> {
        let declared = (&self.routine.result, &self.facts.result);
        let bytes = match (&port.passing, self.receive(declared, &mut values.iter().copied())) {
            (&Passing::Behind(_, object), _) => {
                let pointer = self.constant_pointer(Targets::start_of(object));
                self.load(&pointer, port.ty.bytes)?
            }
            (_, Some(Held::Bits(value))) => value,
            (_, Some(Held::Pointer(pointer))) => self.address(pointer),
            (_, None) => {
                return Err(self.error("the function returns nothing, though its type does"));
            }
        };
        let offset = port.ty.first_register(self.builder.width(bytes).into());
        let mut bytes = self.builder.resize(bytes, 8 * port.ty.bytes as u32);
        if offset > 0 {
            bytes = with_number(&mut self.builder, Operator::Shl, bytes, 8 * offset as i64);
        }
        Ok(port.ty.pack(&mut self.builder, bytes))
    }

    /// The first call runs the constructors of the globals, as a program does ahead of `main`.
    fn run_constructors(&mut self) -> Result<()> {
        if self.context.constructors.is_empty() {
            return Ok(());
        }
        let (name, initial) = (Some("is_constructed".into()), Bits::from_bool(false));
        let is_done = self.builder.add_variable(Variable { name, initial, persistent: true });
        let [first_call, onward] = [(); 2].map(|()| self.builder.add_block(&[]));
        let (was_done, yes) = (self.builder.get(is_done), self.builder.integer(1, 1));
        self.builder.set(is_done, yes);
        self.builder.branch(was_done, Edge::new(onward, &[]), Edge::new(first_call, &[]));
        self.builder.switch_to(first_call);
        for &constructor in self.context.constructors {
            self.call_routine(constructor, &[])?;
        }
        self.builder.jump(onward, &[]);
        self.builder.switch_to(onward);
        Ok(())
    }
}
