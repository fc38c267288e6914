//! The diagram in Graphviz's DOT, with a cluster for each function and loop.

use std::fmt::{self, Display, Formatter};

use super::Report;
use super::diagram::{Channel, Counts, Node};

/// Graphviz refuses a quoted string of more than 16 kB.
const MOST_STAGE_OPS: usize = 24;

pub struct Dot<'a>(pub &'a Report<'a>);

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph {{")?;
        writeln!(f, "  fontname=sans")?;
        writeln!(f, "  node [shape=box, style=rounded, fontname=sans]")?;
        writeln!(f, "  edge [fontname=sans, fontsize=10]")?;
        self.clusters(f)?;
        self.0.diagram.channels.iter().try_for_each(|channel| edge(f, channel))?;
        writeln!(f, "}}")
    }
}

impl Dot<'_> {
    fn clusters(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Report { figures, diagram, .. } = self.0;
        let mut members = vec![Vec::new(); figures.loops.len()];
        diagram.nodes.iter().enumerate().for_each(|(i, node)| members[node.level].push(i));
        // `None` closes a cluster.
        let (mut children, mut pending) = (vec![Vec::new(); members.len()], Vec::new());
        for (level, found) in figures.loops.iter().enumerate().rev() {
            found.parent.map_or(&mut pending, |parent| &mut children[parent]).push(Some(level));
        }
        while let Some(next) = pending.pop() {
            let Some(level) = next else {
                writeln!(f, "  }}")?;
                continue;
            };
            let found = &figures.loops[level];
            let title = match found.parent {
                Some(_) => format!("{}: {}", figures.title(found), found.rate()),
                None => figures.title(found),
            };
            writeln!(f, "  subgraph cluster_{level} {{\n    label={}", quoted(&title))?;
            for &node in &members[level] {
                writeln!(f, "    n{node} [label={}]", quoted(&label(&diagram.nodes[node])))?;
            }
            pending.push(None);
            pending.append(&mut children[level]);
        }
        Ok(())
    }
}

fn label(node: &Node) -> String {
    let words = [Some(node.op), node.detail.as_deref(), node.buffer.as_ref().map(|b| b.purpose)];
    let mut lines = vec![words.into_iter().flatten().collect::<Vec<_>>().join(" ")];
    lines.extend(node.name.clone());
    let ops = node.ops.iter().take(MOST_STAGE_OPS);
    lines.extend(ops.map(|op| format!("{}, line {}", op.op, op.line)));
    match node.ops.len() {
        0 => lines.push(format!("line {}", node.line)),
        ops if ops > MOST_STAGE_OPS => lines.push(format!("and {} more", ops - MOST_STAGE_OPS)),
        _ => {}
    }
    lines.join("\n")
}

fn edge(f: &mut Formatter<'_>, channel: &Channel) -> fmt::Result {
    let colour = match channel.activity {
        None => "black",
        Some(Counts { moves, stalls, .. }) if stalls > moves => "darkorange",
        Some(Counts { moves, starves, .. }) if starves > moves => "grey60",
        Some(_) => "seagreen",
    };
    let label = quoted(channel.ty.as_deref().unwrap_or_default());
    writeln!(f, "  n{} -> n{} [label={label}, color={colour}]", channel.from, channel.to)
}

/// In a label Graphviz reads backslash escapes and HTML entities.
fn quoted(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", escaped.replace('\n', r"\n"))
}
