// Draws the diagram, and pans and zooms it.
"use strict";

const CHARACTER = 6.7;
const LINE = 15;
const MOST_STAGE_OPS = 8;
const SMALLEST_READABLE_SCALE = 0.35;

function captionOf(node) {
  const rows = (node.ops ?? []).map((op) => `${clip(words(op.op, valueName(op)), 22)} · ${lineOf(op)}`);
  if (rows.length > MOST_STAGE_OPS) rows.splice(MOST_STAGE_OPS - 1, Infinity, `and ${rows.length - MOST_STAGE_OPS + 1} more`);
  if (node.buffer) rows.push(node.buffer.purpose.replace("-", " "));
  else if (node.name && node.op !== "fork") rows.push(clip(valueName(node), 22));
  return [clip(nodeTitle(node), 26), ...rows];
}

function kindOf(node) {
  if (node.op === "stage" || node.op === "instance") return "stage";
  if (node.buffer) return "buffer";
  if (isPort(node)) return "port";
  if (isMemory(node) || node.op === "load" || node.op === "store") return "memory";
  return /fork|merge|mux|br$|sink|source|never|sync|join|struct/.test(node.op) ? "control" : "compute";
}

function makeBoxes() {
  const boxes = nodes.map((node) => {
    const caption = captionOf(node);
    const w = Math.ceil(largest(caption.map((row) => row.length)) * CHARACTER) + 20;
    const [isMerge, isBuffer] = [/mux|merge/.test(node.op), Boolean(node.buffer)];
    return { caption, isMerge, isBuffer, level: node.loop, w: Math.max(w, node.op === "stage" ? 150 : 0), h: caption.length * LINE + 10 };
  });
  // A memory is drawn in a loop if nothing outside that loop uses it, and a sink beside its source.
  const sunk = ({ to }) => nodes[to].op === "sink";
  const users = nodes.map(() => new Set());
  for (const { from, to } of channels.filter((channel) => !sunk(channel))) {
    users[from].add(nodes[to].loop);
    users[to].add(nodes[from].loop);
  }
  nodes.forEach((node, i) => {
    if (isMemory(node) && users[i].size === 1) [boxes[i].level] = users[i];
  });
  for (const { from, to } of channels.filter(sunk)) boxes[to].level = boxes[from].level;
  return boxes;
}

// The frames lie below the channels, and the titles above them.
function drawGroups(parent, draw) {
  layout.groups.forEach((group, level) => {
    const loop = loops[level];
    const kind = isFunction(loop) ? "function" : loop.interval > 1 ? "loop slow" : "loop";
    if (group.members.length) draw(svg(parent, "g", { class: `group ${kind}` }), group, loop);
  });
}

function drawFrame(parent, { x, y, w, h }) {
  svg(parent, "rect", { x, y, width: w, height: h, rx: 10 });
}

function drawTitle(parent, { x, y }, loop) {
  svg(parent, "text", { x: x + 12, y: y + 19 }, words(clip(loopTitle(loop), 36), !isFunction(loop) && `· ${loopRate(loop)}`));
}

function drawNode(parent, box, index) {
  const attributes = { class: `node ${kindOf(nodes[index])}`, "data-node": index, transform: `translate(${box.x} ${box.y})` };
  const element = svg(parent, "g", attributes);
  svg(element, "rect", { width: box.w, height: box.h, rx: isPort(nodes[index]) ? 14 : 5 });
  return element;
}

const boxes = makeBoxes();
const layout = layOut(boxes);
const canvas = byId("graph");
const world = svg(canvas, "g", {});
drawGroups(world, drawFrame);
const channelElements = layout.routes.map((route, i) => svg(world, "path", { class: "channel", "data-channel": i, d: route.path }));
drawGroups(world, drawTitle);
const nodeElements = boxes.map((box, i) => drawNode(world, box, i));
const tokenLayer = svg(world, "g", { id: "tokens" });

const view = { x: 0, y: 0, scale: 1, isFitted: true };

// Text costs the browser most, so a node gets its caption only once it can be read.
function captionVisibleNodes() {
  const [left, top] = [-view.x / view.scale, -view.y / view.scale];
  const [right, bottom] = [left + innerWidth / view.scale, top + innerHeight / view.scale];
  boxes.forEach((box, index) => {
    if (box.x > right || box.x + box.w < left || box.y > bottom || box.y + box.h < top) return;
    box.caption.splice(0).forEach((row, i) => svg(nodeElements[index], "text", { x: box.w / 2, y: 16 + i * LINE }, row));
  });
}

function setView(x, y, scale) {
  Object.assign(view, { x, y, scale, isFitted: false });
  world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  canvas.classList.toggle("far", scale < SMALLEST_READABLE_SCALE);
  if (scale >= SMALLEST_READABLE_SCALE) captionVisibleNodes();
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, 0.001), 4);
  const change = scale / view.scale;
  setView(x - (x - view.x) * change, y - (y - view.y) * change, scale);
}

// Centres these boxes. If they do not fit at the scale `least`, centres the first.
function reveal(items, least = 0) {
  if (!items.length) return;
  const bound = (pick, value) => items.map(value).reduce((a, b) => pick(a, b));
  const [left, top] = [bound(Math.min, (item) => item.x), bound(Math.min, (item) => item.y)];
  const [right, bottom] = [bound(Math.max, (item) => item.x + item.w), bound(Math.max, (item) => item.y + item.h)];
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  const scale = Math.max(Math.min((width - 32) / (right - left), (height - 32) / (bottom - top), 1.15), 0.001);
  if (scale < least && items.length > 1) return reveal(items.slice(0, 1));
  setView((width - (left + right) * scale) / 2, (height - (top + bottom) * scale) / 2, scale);
}

function fit() {
  reveal([{ x: 0, y: 0, w: layout.w, h: layout.h }]);
  view.isFitted = true;
}

// How far the pointer has moved since it went down, which tells a drag from a click.
let dragged = 0;
canvas.addEventListener("pointerdown", (down) => {
  const [x, y] = [view.x - down.clientX, view.y - down.clientY];
  const drag = new AbortController();
  const follow = (move) => {
    dragged = Math.max(dragged, Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY));
    setView(x + move.clientX, y + move.clientY, view.scale);
  };
  dragged = 0;
  addEventListener("pointermove", follow, { signal: drag.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
});
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX - left, event.clientY - top);
}, { passive: false });
byId("zoom-in").onclick = () => zoom(1.5);
byId("zoom-out").onclick = () => zoom(1 / 1.5);
byId("fit").onclick = fit;
addEventListener("resize", () => (view.isFitted ? fit() : zoom(1)));
