//! A function as a kernel: its ports, and the globals that it uses.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::bindings::{self, View};
use super::constants;
use super::locals::Declaration;
use super::lowering::Lowering;
use super::memory::Pointer;
use super::module::{Function, Module};
use super::scalars::{self, unsupported_value};
use super::symbols::{global_type, symbol_name};
use crate::base::diagnostic::excerpt;
use crate::base::{Name, limits, types};
use crate::frontend::Program;
use crate::frontend::bit_ops::unpack;
use crate::frontend::shaders::{Growth, Result};
use crate::graph::{ParamKind, input_name};
use crate::kernel::ir::{Builder, Value};
use crate::syntax::{Operation, Type};

/// The words of buffers, by their names.
type Sizes = BTreeMap<String, u64>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// An argument of each call.
    BuiltIn,
    Buffer,
    /// Starts afresh in each call.
    Private,
    /// Is kept from call to call, because the invocations of a group run one after another.
    Workgroup,
}

struct Global<'t> {
    op: &'t Operation,
    name: &'t Name,
    ty: &'t Type,
    role: Role,
}

impl<'t> Global<'t> {
    fn new(op: &'t Operation) -> Result<Self> {
        let (ty, class) = global_type(op)?;
        let role = match &**class {
            "Input" if op.attributes.get("built_in").is_some() => Role::BuiltIn,
            "StorageBuffer" | "Uniform" | "UniformConstant" | "PushConstant" | "CrossWorkgroup" => {
                Role::Buffer
            }
            "Private" => Role::Private,
            "Workgroup" => Role::Workgroup,
            _ => {
                let class = excerpt(class);
                return Err(op.error(format!(
                    "is in the storage class `{class}`, which compute shaders lack"
                )));
            }
        };
        if role != Role::Private && op.attributes.get("initializer").is_some() {
            return Err(op.error("has an initializer, which only a `Private` variable may"));
        }
        Ok(Self { op, name: symbol_name(op)?, ty, role })
    }
}

/// The function's arguments, then the built-in ids, then the buffers.
#[derive(Default)]
struct Params {
    list: Vec<(Option<Name>, ParamKind)>,
    /// One for each argument that is a pointer.
    arguments: Vec<Pointer>,
    /// One for each global that is a buffer.
    globals: FxHashMap<Name, Pointer>,
    /// The positions in `list` of the buffers that hold an `f32`.
    with_floats: Vec<usize>,
}

impl Params {
    fn new(function: &Function<'_>, globals: &[Global<'_>], sizes: &Sizes) -> Result<Self> {
        let mut params = Self::default();
        for ty in &function.ty.inputs {
            match ty.as_pointer() {
                Some((ty, _)) => {
                    let pointers =
                        params.add_buffer(None, &[View { op: function.op, ty }], sizes)?;
                    params.arguments.extend(pointers);
                }
                None => params.list.push((None, ParamKind::Channel(port_type(function.op, ty)?))),
            }
        }
        for global in globals.iter().filter(|global| global.role == Role::BuiltIn) {
            params.list.push((None, ParamKind::Channel(port_type(global.op, global.ty)?)));
        }
        let buffers = globals.iter().filter(|global| global.role == Role::Buffer);
        for views in bindings::group(buffers.map(|&Global { op, ty, .. }| View { op, ty }))? {
            let pointers =
                params.add_buffer(Some(symbol_name(views[0].op)?.clone()), &views, sizes)?;
            for (view, pointer) in views.iter().zip(pointers) {
                params.globals.insert(symbol_name(view.op)?.clone(), pointer);
            }
        }
        Ok(params)
    }

    fn add_buffer(
        &mut self,
        name: Option<Name>,
        views: &[View<'_>],
        sizes: &Sizes,
    ) -> Result<Vec<Pointer>> {
        let position = self.list.len();
        let words = sizes.get(&*name.clone().unwrap_or_else(|| input_name(position))).copied();
        let (memory, pointers) = bindings::declare(views, position, words)?;
        if views.iter().any(|view| scalars::has_single(view.ty)) {
            self.with_floats.push(position);
        }
        self.list.push((name, ParamKind::Memory(memory)));
        Ok(pointers)
    }
}

fn port_type(op: &Operation, ty: &Type) -> Result<types::Type> {
    let port = unsupported_value(ty)
        .map_or_else(|| Ok(scalars::port_type(ty)), |why| Err(op.error(why)))?;
    match port.width() > limits::TOKEN_WIDTH {
        true => Err(op.error(format!("passes a value of more than {} bits", limits::TOKEN_WIDTH))),
        false => Ok(port),
    }
}

pub fn add_kernel<'t>(
    module: &Module<'t>,
    function: &Function<'t>,
    sizes: &Sizes,
    program: &mut Program,
    growth: &mut Growth,
) -> Result<()> {
    let (name, span) = (function.name.clone(), function.op.span);
    let globals =
        module.globals_of(function).into_iter().map(Global::new).collect::<Result<Vec<_>>>()?;
    let Params { list, arguments, globals: buffers, with_floats } =
        Params::new(function, &globals, sizes)?;
    let results = function.ty.results.iter().map(|ty| port_type(function.op, ty));
    let results = results.collect::<Result<Vec<_>>>()?;
    let kinds = list.iter().map(|(_, kind)| kind.clone()).collect();
    let builder =
        Builder::new(name.clone(), span, kinds, results.iter().map(|ty| ty.width()).collect());

    let mut lowering = Lowering::new(module, builder, &mut program.kernels.memories, growth);
    lowering.globals = buffers;
    lowering.enter(function, &globals, arguments)?;
    let mut scalars = lowering.inline(function.op, function)?.into_iter();
    let mut builder = lowering.builder;
    let packed = function
        .ty
        .results
        .iter()
        .map(|ty| builder.concat(&Vec::from_iter(scalars.by_ref().take(scalars::count(ty)))));
    let packed: Vec<Value> = packed.collect();
    builder.ret(&packed);
    program.kernels.functions.push(builder.finish());
    let signature = program.declare_kernel(name, span, list, results);
    with_floats.into_iter().for_each(|buffer| signature.params[buffer].float_words = true);
    Ok(())
}

impl Lowering<'_, '_> {
    /// Binds the arguments, of which `buffers` are the pointers, and the globals that are no buffers.
    fn enter(
        &mut self,
        function: &Function<'_>,
        globals: &[Global<'_>],
        buffers: Vec<Pointer>,
    ) -> Result<()> {
        let (mut channels, mut buffers) =
            (self.builder.arguments().into_iter(), buffers.into_iter());
        let mut next_channel = |builder: &mut Builder, ty: &Type| {
            unpack(
                builder,
                channels.next().expect("`Params` has a channel for it"),
                &scalars::widths(ty),
            )
        };
        for &argument in &function.body.blocks[0].arguments {
            let ty = self.ty(argument);
            if ty.as_pointer().is_some() {
                self.pointers.extend(buffers.next().map(|buffer| (argument, buffer)));
            } else {
                let scalars = next_channel(&mut self.builder, ty);
                self.bind(&[argument], &scalars);
            }
        }
        for &Global { op, name, ty, role } in globals {
            self.builder.span = op.span;
            if role == Role::Buffer {
                continue;
            }
            let persistent = role == Role::Workgroup;
            let pointer = self.declare(Declaration {
                op,
                name: name.clone(),
                ty,
                contents: &[],
                persistent,
            })?;
            let first_value = match role {
                Role::BuiltIn => Some(next_channel(&mut self.builder, ty)),
                _ => self.initializer(op, ty)?,
            };
            match first_value {
                Some(scalars) => pointer.store(&mut self.builder, &mut self.sites, &scalars),
                None if persistent => {}
                None => drop(self.clear(&pointer)),
            }
            self.globals.insert(name.clone(), pointer);
        }
        Ok(())
    }

    fn initializer(&mut self, global: &Operation, ty: &Type) -> Result<Option<Vec<Value>>> {
        let Some(symbol) = global.attributes.get("initializer") else { return Ok(None) };
        unsupported_value(ty).map_or(Ok(()), |why| Err(global.error(why)))?;
        let scalars = constants::evaluate(&self.module.symbols, global, symbol, ty)?;
        Ok(Some(scalars.into_iter().map(|bits| self.builder.constant(bits)).collect()))
    }
}
