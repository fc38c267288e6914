// What the page calls things.
"use strict";

const PURPOSES = {
  written: "written in the source",
  "breaks-loop": "breaks a combinational loop",
  "meets-period": "meets the clock period",
  slack: "gives room, so that paths of unequal length keep their rate",
  "every-channel": "asked for by --buffers all",
  "shares-port": "lets accesses share a memory port",
  "holds-replies": "holds replies that come sooner than the memory's latency",
  stream: "carries a stream from one task to another",
};

const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const clip = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const words = (...parts) => parts.filter(Boolean).join(" ");
const facts = (...parts) => parts.filter(Boolean).join(" · ");
const percent = (share) => `${Math.round(100 * share)}%`;
// In single precision, so that it rounds as the summary does.
const nanoseconds = (time) => `${Math.fround(time).toFixed(1)} ns`;

const isPort = (node) => node.op === "argument" || node.op === "return";
const isMemory = (node) => node.op === "memory" || node.op === "extmemory";

const lineOf = ({ file, line }) => `line ${line}${file ? ` of ${file.split("/").at(-1)}` : ""}`;
const placeOf = ({ file, line }) => `${file ?? report.file}:${line}`;

const valueName = ({ name }) => name && (outline.is_c ? "" : "%") + name;
const memoryName = ({ name, source_name }) => (source_name ? `${source_name} (${name})` : name);
// Tuple ops have become struct ops, and go by the names that the source has for them.
const opName = ({ op, written }) => (/^struct_/.test(op) && /pack$/.exec(written) ? written : op);
const nodeTitle = (node) => words(opName(node), node.detail);
const nodeName = (node) => (isPort(node) || isMemory(node) ? memoryName(node) : valueName(node));
const opTitle = (op) => words(op.op, op.memory, op.memory && op.name && "→", valueName(op));

function channelTitle(channel) {
  const [from, to] = [nodes[channel.from], nodes[channel.to]];
  // Each task numbers its own stages, so only a line tells them apart.
  return facts(`${valueName(channel) || nodeTitle(from)} → ${nodeTitle(to)}`, to.op === "stage" && lineOf(to));
}

// A function's own entry among the loops stands for its stream of inputs.
const isFunction = (loop) => loop.parent === null;
const loopTitle = (loop) => (isFunction(loop) ? "@" + functions[loop.function].name : `loop at ${lineOf(loop)}`);

// Such as `2`, `1–3`, or `≥ 5` where that depends on the trips of inner loops.
function intervalOf({ interval, longest_interval: longest }) {
  if (longest === null) return `≥ ${number(interval)}`;
  return longest > interval ? `${number(interval)}–${number(longest)}` : number(interval);
}

function loopRate(loop) {
  const cycles = loop.longest_interval === 1 ? "cycle" : "cycles";
  return `${intervalOf(loop)} ${cycles} an ${isFunction(loop) ? "input" : "iteration"}`;
}
