//! Makes the top's channels AXI4-Stream interfaces, and marks the last element of a streamed memory.

use super::unit::{Unit, port_node};
use crate::base::bits::Bits;
use crate::base::bits_to_count;
use crate::base::diagnostic::{Diagnostic, Span, excerpt};
use crate::base::types::Type;
use crate::graph::pipeline::Start;
use crate::graph::{Body, Carries, Function, Graph, ParamKind, Wiring, logic};
use crate::interface::{ChannelPort, Interface, Role};
use crate::target::Target;

pub fn attach(top: &mut Function, target: &Target) -> Result<(), Diagnostic> {
    let params = top.params.iter_mut().filter(|param| param.kind.channel().is_some());
    let wirings =
        params.map(|own| &mut own.wiring).chain(top.outputs.iter_mut().map(|own| &mut own.wiring));
    wirings.filter(|wiring| **wiring == Wiring::Plain).for_each(|wiring| *wiring = Wiring::Stream);
    let interface = Interface::of(top);
    for port in interface.channels.iter().filter(|port| port.wiring == Wiring::Stream) {
        check(port, top.span)?;
        let (Carries::Elements(param), None, Body::Graph(graph)) =
            (port.carries, port.ty.field("last"), &mut top.body)
        else {
            continue;
        };
        let ty = with_last(&port.ty);
        match port.role {
            Role::Input(position) => top.params[position].kind = ParamKind::Channel(ty.clone()),
            Role::Output(position) => top.outputs[position].ty = ty.clone(),
            _ => continue,
        }
        frame(graph, port, ty, interface.memory_of(param).ty.size(), target);
    }
    Ok(())
}

fn check(port: &ChannelPort, span: Span) -> Result<(), Diagnostic> {
    let bytes = port.payload_signals()[0].width / 8;
    for (name, due, why) in
        [("last", 1, "TLAST has 1"), ("keep", bytes, "TKEEP has one for each byte of TDATA")]
    {
        if let Some(width) = port.ty.field(name).map(|own| own.ty.width()).filter(|&own| own != due)
        {
            let message = format!(
                "the field `{name}` of `{}` has {width} bits, but {why}",
                excerpt(&port.source_name)
            );
            let help = format!("give it {due}, or another name if it is data");
            return Err(Diagnostic::error(span, message).with_help(help));
        }
    }
    Ok(())
}

/// The element's bits with one more below them.
fn with_last(element: &Type) -> Type {
    let mut fields =
        Vec::from_iter(element.fields().iter().map(|own| (own.name.clone(), own.ty.clone())));
    if fields.is_empty() {
        fields.push(("data".into(), element.clone()));
    }
    Type::structure(fields.into_iter().chain([("last".into(), Type::BOOL)]))
}

/// Puts a unit behind a port that now has the type `framed`. It drops an input's `last`, since the
/// kernel counts the elements itself, and sets an output's on each `size`th element.
fn frame(graph: &mut Graph, port: &ChannelPort, framed: Type, size: u64, target: &Target) {
    let id = port_node(graph, port.role);
    let node = graph[id].clone();
    let (outer, mut unit) =
        (graph.add_channel(framed, Some(port.source_name.clone())), Unit::new(node.span));
    graph.remove_node(id);
    let (from, to) =
        if port.is_input() { (outer, node.outputs()[0]) } else { (node.inputs()[0], outer) };
    let (inlet, outlet) = (unit.input(graph, from), unit.output(graph, to));
    let moves = unit.accept(&inlet, outlet.ready);
    unit.offer(&outlet, inlet.valid);
    let data = if port.is_input() {
        graph.add_node(node.op, &[], &[outer], node.span);
        logic::extract(&mut unit.net, inlet.data, 1, port.ty.width())
    } else {
        graph.add_node(node.op, &[outer], &[], node.span);
        let (net, bits) = (&mut unit.net, bits_to_count(size).max(1));
        let count = net.register(bits, Start::Reset(Bits::zero(bits)));
        let is_last = logic::equals(net, count, size as i64 - 1);
        let (zero, more) = (net.number(bits, 0), logic::add(net, count, 1));
        let next = net.select(is_last, zero, more);
        net.drive(count, next, moves);
        net.named(count, "elements_sent");
        unit.concat(&[inlet.data, is_last])
    };
    unit.show(&outlet, data);
    unit.finish(graph, target);
}
