//! Prints a design as SystemVerilog, through the templates in `rtl_templates/`.
//!
//! The design must be materialized: every channel has exactly one use.

mod bus_ports;
mod cell;
mod constants;
mod contents;
mod expression;
mod files;
mod function;
mod header;
mod instance;
mod library;
mod lines;
mod manifest;
mod module;
mod ops;
mod pipeline;
mod text;
mod types;
mod wrapper;

use slotmap::SecondaryMap;

use crate::base::diagnostic::{Diagnostic, Source};
use crate::graph::{ChannelId, Design, Hierarchy, NodeId};
use crate::interface::{CLOCK, Interface, names};
use files::File;
use function::{ChannelNames, Signature};
use library::Library;
use manifest::Manifest;
use text::Text;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Also give a file for each module.
    pub split: bool,
    /// Add protocol assertions, which synthesis does not see.
    pub assertions: bool,
    /// Add a wrapper whose channels are AXI4-Stream interfaces.
    pub axi_stream: bool,
    /// Add a wrapper in which each memory has this many RAM ports, 1 or 2.
    pub ram_ports: Option<u8>,
    /// Write no `initial`: reset restores what is written, and the other memories are logic.
    pub reset_state: bool,
}

#[derive(Clone, Debug)]
pub struct Rtl {
    /// One self-contained file.
    pub text: Text,
    /// One for each name that had to change.
    pub warnings: Vec<Diagnostic>,
    /// With `Options::split`: the types, each module, and their list.
    pub files: Vec<File>,
    pub manifest: Manifest,
    /// By position in `Design::functions`.
    names: Vec<Names>,
}

/// What one function's module calls its parts.
#[derive(Clone, Debug, Default)]
struct Names {
    channels: ChannelNames,
    instances: SecondaryMap<NodeId, String>,
}

/// The signals of one channel.
#[derive(Clone, Debug)]
pub struct Wires {
    pub data: Option<String>,
    pub valid: String,
    pub ready: String,
}

impl Rtl {
    /// For the outermost module, in the language that goes with a file's `extension`.
    pub fn clock_constraint(&self, period: f32, extension: &str) -> String {
        let clock = self.manifest.wrapper.as_ref().map_or(CLOCK, |wrapper| wrapper.clock);
        files::clock_constraint(clock, period, extension)
    }

    /// The C header with the map of the control registers, if the design has them.
    pub fn header(&self) -> Option<String> {
        self.manifest.control.as_ref().map(|control| control.header(&self.manifest.module))
    }

    /// Nothing for a channel that is tied off.
    pub fn channel(&self, function: usize, channel: ChannelId) -> Option<Wires> {
        let names = &self.names[function].channels;
        let (name, has_data) = names.contains(channel).then(|| names.get(channel))?;
        let (valid, ready) = (format!("{name}_valid"), format!("{name}_ready"));
        Some(Wires { data: has_data.then(|| name.to_owned()), valid, ready })
    }

    /// The name of an `Op::Instance` in its function's module.
    pub fn instance(&self, function: usize, node: NodeId) -> &str {
        &self.names[function].instances[node]
    }
}

pub fn emit(design: &Design, top: usize, source: &Source, options: &Options) -> Rtl {
    let order = Hierarchy::below(design, [top]).callees_first;
    let outside = || order.iter().copied().filter(|&at| design.functions[at].graph().is_none());
    let spelling = |position: usize| names::legal(&design.functions[position].name);
    let mut library = Library::new(prefix(&spelling(top), outside().map(spelling)), source);
    library.has_initial = !options.reset_state;
    let (signatures, warnings) = declare(&mut library, design, &order);
    let signature = |position: usize| signatures[position].as_ref().expect("the top reaches it");

    let mut names = vec![Names::default(); design.functions.len()];
    for &position in &order {
        let (function, own) = (&design.functions[position], signature(position));
        if let Some(graph) = function.graph() {
            names[position] =
                function::write(&mut library, (function, graph), own, &signatures, options);
        }
    }
    let wrapper = (options.axi_stream || options.ram_ports.is_some())
        .then(|| wrapper::write(&mut library, signature(top), options));

    let outside_modules = outside().map(|position| signature(position).module.clone()).collect();
    let manifest = Manifest::new(signature(top), &library.types, outside_modules, wrapper);
    let parts = library.finish();
    let files = if options.split { parts.split(&manifest.module) } else { Vec::new() };
    Rtl { text: parts.joined(), warnings, files, manifest, names }
}

/// What every generated module and type starts with, and no outside module does.
fn prefix(top: &str, outside: impl Iterator<Item = String>) -> String {
    let underscores = |rest: &str| rest.len() - rest.trim_start_matches('_').len();
    let most = outside.filter_map(|module| module.strip_prefix(top).map(underscores)).max();
    format!("{top}{}", "_".repeat(most.unwrap_or(0).max(1) + 1))
}

/// Names every module, port and type. `order` ends with the top.
fn declare(
    library: &mut Library,
    design: &Design,
    order: &[usize],
) -> (Vec<Option<Signature>>, Vec<Diagnostic>) {
    let functions = || order.iter().rev().map(|&position| (position, &design.functions[position]));
    let modules = visible_modules(library, design, order);
    let (mut interfaces, mut warnings) = (Vec::new(), Vec::new());
    for (position, function) in functions() {
        interfaces.push(match &modules[position] {
            Some(module) => {
                let interface = Interface::of_module(function, module.clone());
                warnings.extend(interface.renames.iter().map(|own| own.warning(function.span)));
                interface
            }
            None => Interface::of(function),
        });
    }
    let ports = || interfaces.iter().flat_map(|interface| &interface.channels);
    interfaces
        .iter()
        .flat_map(Interface::signals)
        .for_each(|signal| library.scope.reserve(&signal));
    ports().for_each(|port| library.define_type(&port.ty, &port.name));

    let mut signatures: Vec<_> = design.functions.iter().map(|_| None).collect();
    for ((position, function), interface) in functions().zip(interfaces) {
        for (_, channel) in function.graph().into_iter().flat_map(|graph| graph.channels()) {
            library.define_type(&channel.ty, channel.name.as_deref().unwrap_or("tuple"));
        }
        let module = modules[position]
            .clone()
            .unwrap_or_else(|| library.module_name(&function.name, "function"));
        signatures[position] = Some(Signature { module, interface });
    }
    (signatures, warnings)
}

/// By position in the design, the names that users see: of the top and of outside modules. The top
/// chooses first, and then those whose names can stay, so that a changed name displaces none of them.
fn visible_modules(library: &mut Library, design: &Design, order: &[usize]) -> Vec<Option<String>> {
    let (&top, others) = order.split_last().expect("the order ends with the top");
    let name = |position: usize| &*design.functions[position].name;
    let outside = others.iter().rev().filter(|&&at| design.functions[at].graph().is_none());
    let (kept, changed): (Vec<usize>, Vec<usize>) =
        outside.partition(|&&at| names::legal(name(at)) == name(at));
    let mut modules = vec![None; design.functions.len()];
    for position in [top].into_iter().chain(kept).chain(changed) {
        modules[position] = Some(library.scope.fresh(name(position)));
    }
    modules
}
