// The report's data, and what the other scripts share. Users' text only ever becomes text nodes.
"use strict";

const { report, trace, lines } = JSON.parse(document.getElementById("data").textContent);
const { nodes, channels, loops, functions } = report;

const PURPOSES = {
  "written": "written in the source",
  "breaks-loop": "breaks a combinational loop",
  "meets-period": "meets the clock period",
  "slack": "gives room, so that paths of unequal length keep their rate",
  "every-channel": "asked for by --buffers all",
  "shares-port": "lets accesses share a memory port",
  "holds-replies": "holds replies that come sooner than the memory's latency",
};

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const clip = (text, length) => (text.length > length ? text.slice(0, length - 1) + "…" : text);
const words = (...parts) => parts.filter(Boolean).join(" ");
// In single precision, so that it rounds as the summary does.
const nanoseconds = (time) => `${Math.fround(time).toFixed(1)} ns`;
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

function svg(parent, tag, attributes, text) {
  const element = document.createElementNS(byId("graph").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

const isFunction = (loop) => loop.parent === null;
const hasLoops = (level) => level + 1 < loops.length && !isFunction(loops[level + 1]);
const isPort = (node) => node.op === "argument" || node.op === "return";
const isMemory = (node) => node.op === "memory" || node.op === "extmemory";
const nodeTitle = (node) => words(node.op, node.detail);
const hasPortName = (item) => "loop" in item && (isPort(item) || item.op === "extmemory");
const valueName = (item) => (item.name ? (hasPortName(item) ? "" : "%") + item.name : "");
const lineOf = ({ file, line }) => `line ${line}${file ? ` of ${file}` : ""}`;
const placeOf = ({ file, line }) => `${file ?? report.file}:${line}`;
const loopTitle = (loop) => (isFunction(loop) ? "@" + functions[loop.function].name : `loop at ${lineOf(loop)}`);
const loopRate = (loop) => `${count(loop.interval, "cycle")} an ${isFunction(loop) ? "input" : "iteration"}`;
