// Draws the diagram: a frame for each open group, and one box for each folded group and each node.
"use strict";

const CHARACTER = 6.7;
const LINE = 15;
const MOST_STAGE_OPS = 8;
// Groups start folded where they would bring the boxes past this number.
const MOST_BOXES_AT_START = 80;
// With more links than this, the RAMs are left to the table of memories. Each stage names its own.
const MOST_RAM_LINKS = 32;

const canvas = byId("graph");
const world = svg(canvas, "g", {});
const openGroups = groupsToOpen(MOST_BOXES_AT_START, (group) => group.nodes.length + group.children.length);

const isRamLink = ({ from, to, type }) => !type && (isMemory(nodes[from]) || isMemory(nodes[to]));
const ramLinks = channels.filter(isRamLink);
const undrawn = new Set(
  ramLinks.length > MOST_RAM_LINKS ? ramLinks.map(({ from, to }) => (isMemory(nodes[from]) ? from : to)) : [],
);
const homes = homeGroups();

// What is drawn now. `boxOf` is by node, `edgeOf` by channel, and `areaOf` has each group's frame or box.
let picture;

// A memory is drawn in a loop if nothing outside that loop uses it, and a sink beside its source.
function homeGroups() {
  const own = outline.group_of.map((group) => groups[group]);
  const isSunk = ({ to }) => nodes[to].op === "sink";
  const users = nodes.map(() => new Set());
  for (const { from, to } of channels.filter((channel) => !isSunk(channel))) {
    users[from].add(own[to]);
    users[to].add(own[from]);
  }
  for (const index of positions(nodes, isMemory)) if (users[index].size === 1) [own[index]] = users[index];
  for (const { from, to } of channels.filter(isSunk)) own[to] = own[from];
  return own;
}

function captionOf(node) {
  const rows = (node.ops ?? []).map((op) => facts(clip(opTitle(op), 26), clip(lineOf(op), 24)));
  if (rows.length > MOST_STAGE_OPS)
    rows.splice(MOST_STAGE_OPS - 1, Infinity, `and ${rows.length - MOST_STAGE_OPS + 1} more`);
  if (node.buffer?.purpose === "stream") rows.push(clip(words("stream", valueName(node)), 22));
  else if (node.buffer) rows.push(node.buffer.purpose.replace("-", " "));
  else if (node.name && node.op !== "fork") rows.push(clip(nodeName(node), 22));
  return [clip(nodeTitle(node), 26), ...rows];
}

function kindOf(node) {
  if (node.op === "stage" || node.op === "instance") return "stage";
  if (node.buffer) return "buffer";
  if (isPort(node)) return "port";
  if (isMemory(node) || node.op === "load" || node.op === "store") return "memory";
  return /fork|merge|mux|br$|sink|source|never|sync|join|struct/.test(node.op) ? "control" : "compute";
}

function makeBox(caption, kind, level) {
  const w = Math.ceil(largest(caption.map((row) => row.length)) * CHARACTER) + 20;
  return { caption, kind, level, w: Math.max(w, kind === "stage" ? 150 : 0), h: caption.length * LINE + 10 };
}

function nodeBox(index, level) {
  const node = nodes[index];
  const box = makeBox(captionOf(node), kindOf(node), level);
  return { ...box, node: index, isMerge: /mux|merge/.test(node.op), isBuffer: Boolean(node.buffer) };
}

const rateOf = ({ loop }) => loop && !isFunction(loop) && loopRate(loop);

function foldedBox(group, level) {
  const inside = nodesWithin(group);
  const size = count(inside.length, inside.every((index) => nodes[index].op === "stage") ? "stage" : "node");
  const time = group.cycles > 0 && `${percent(shareOfRun(group.cycles))} of the run`;
  const caption = [`▸ ${clip(groupTitle(group), 40)}`, rateOf(group), facts(size, time)].filter(Boolean);
  return { ...makeBox(caption, "folded", level), group };
}

// The frames, boxes and edges that the open groups show.
function unfoldedParts() {
  const [frames, boxes, boxOf, areaOf] = [[], [], [], new Map()];
  const members = groupBy(
    positions(nodes, (_, index) => !undrawn.has(index)),
    (index) => homes[index],
  );
  const hide = (group, box) => {
    areaOf.set(group, box);
    for (const index of members.get(group) ?? []) boxOf[index] = box;
    for (const child of group.children) hide(child, box);
  };
  const add = (group, level) => {
    const isOpen = openGroups.has(group);
    if (isOpen || level === null) {
      const title = facts(words(isOpen && "▾", clip(groupTitle(group), 40)), rateOf(group));
      areaOf.set(group, { group, level, title, leastWidth: title.length * 7.5 + 24 });
      level = frames.push(areaOf.get(group)) - 1;
    }
    if (!isOpen) return hide(group, boxes[boxes.push(foldedBox(group, level)) - 1]);
    for (const index of members.get(group) ?? []) boxes.push((boxOf[index] = nodeBox(index, level)));
    for (const child of group.children) add(child, level);
  };
  for (const root of roots) add(root, null);
  return { frames, boxes, boxOf, areaOf, edges: edgesBetween(boxes, boxOf) };
}

// One edge stands for all the channels between a folded group and another box.
function edgesBetween(boxes, boxOf) {
  const numbers = new Map(boxes.map((box, index) => [box, index]));
  const all = channels.map(({ from, to }, channel) => ({ from: boxOf[from], to: boxOf[to], channel }));
  const shown = all.filter(({ from, to }) => from && to && (from !== to || !from.group));
  const keyOf = ({ from, to, channel }) =>
    from.group || to.group ? `${numbers.get(from)} ${numbers.get(to)}` : channel;
  return [...groupBy(shown, keyOf).values()].map(([first]) => first);
}

function frameElement({ group }) {
  const { loop } = group;
  const kind = !loop ? "call" : isFunction(loop) ? "function" : isSlow(loop) ? "loop slow" : "loop";
  return svg(world, "g", { class: `group ${kind}` });
}

// An outer loop that only waits for its inner loops is not slow by itself.
const isSlow = (loop) => Boolean(loop.waits_for || (loop.limit && loop.limit.kind !== "inner-loops"));

function drawBox(box) {
  const target = box.group ? { "data-fold": groups.indexOf(box.group) } : { "data-node": box.node };
  box.element = svg(world, "g", { class: `node ${box.kind}`, ...target, transform: `translate(${box.x} ${box.y})` });
  svg(box.element, "rect", { width: box.w, height: box.h, rx: box.kind === "port" ? 14 : 5 });
}

// The frames lie below the channels, and their titles above them.
function drawPicture() {
  const parts = unfoldedParts();
  const { routes, w, h } = layOut(parts.frames, parts.boxes, parts.edges);
  const frames = parts.frames.filter((frame) => frame.members.length);
  world.replaceChildren();
  for (const frame of frames)
    svg(frameElement(frame), "rect", { x: frame.x, y: frame.y, width: frame.w, height: frame.h, rx: 10 });
  const haloLayer = svg(world, "g", {});
  const edgeOf = [];
  parts.edges.forEach((edge, index) => {
    const element = svg(world, "path", { class: "channel", "data-channel": edge.channel, d: routes[index].path });
    edgeOf[edge.channel] = Object.assign(edge, routes[index], { element });
  });
  for (const frame of frames) {
    svg(
      frameElement(frame),
      "text",
      { x: frame.x + 12, y: frame.y + 19, "data-fold": groups.indexOf(frame.group) },
      frame.title,
    );
  }
  parts.boxes.forEach(drawBox);
  picture = { ...parts, frames, edgeOf, haloLayer, tokenLayer: svg(world, "g", { id: "tokens" }), w, h };
}

// Text costs the browser most, so a box gets its caption only once it can be read.
function drawCaption(box) {
  box.caption.splice(0).forEach((row, i) => svg(box.element, "text", { x: box.w / 2, y: 16 + i * LINE }, row));
}

// Gives a class to the boxes of these nodes and a halo to these channels, and takes both from all others.
function markInGraph(className, markedNodes, markedChannels) {
  for (const element of world.querySelectorAll(`.halo.${className}`)) element.remove();
  for (const element of world.querySelectorAll(`.${className}`)) element.classList.remove(className);
  for (const index of markedNodes) picture.boxOf[index]?.element.classList.add(className);
  for (const channel of markedChannels.filter((index) => picture.edgeOf[index])) {
    svg(picture.haloLayer, "path", {
      class: `halo ${className}`,
      "data-channel": channel,
      d: picture.edgeOf[channel].path,
    });
  }
}
