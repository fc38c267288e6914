// The tree of functions, loops and inlined calls. The first groups are the report's loops, in order.
"use strict";

const groups = outline.groups.map((group, index) => ({ ...group, loop: loops[index], children: [], nodes: [] }));
for (const group of groups) {
  group.parent = groups[group.parent];
  group.parent?.children.push(group);
}
outline.group_of.forEach((group, node) => groups[group].nodes.push(node));
const roots = groups.filter((group) => !group.parent);

const groupTitle = (group) => (group.loop ? loopTitle(group.loop) : `${group.function}()`);
const nodesWithin = (group) => group.nodes.concat(group.children.flatMap(nodesWithin));
const shareOfRun = (cycles) => cycles / Math.max(run.cycles, 1);

// The group and those around it, from the inside out.
const ancestors = (group) => (group ? [group, ...ancestors(group.parent)] : []);

// Where the time goes: the cycles of the run, or else a guess from the intervals and the trips.
function weightOf(group) {
  if (run) return group.cycles ?? 0;
  if (!group.loop) return sum(group.children.map(weightOf));
  return ancestors(group).reduce((cycles, { loop }) => cycles * (loop?.trips ?? 1), group.loop.interval);
}
for (const group of groups) group.weight = weightOf(group);
const heaviestFirst = (some) => some.slice().sort((a, b) => b.weight - a.weight);
const inOrder = (some) => some.slice().sort((a, b) => a.first_node - b.first_node);

// The groups to open at the start: the heaviest first, while what they show fits in `room`.
function groupsToOpen(room, sizeOf) {
  const top = roots.find((root) => functions[root.loop.function].name === report.top);
  const open = new Set();
  for (let next = top ?? roots[0], waiting = roots; next; next = heaviestFirst(waiting)[0]) {
    open.add(next);
    room -= sizeOf(next);
    waiting = waiting.concat(next.children).filter((group) => !open.has(group) && sizeOf(group) <= room);
  }
  return open;
}

// The innermost group on the way that most of the time takes.
function busiestGroup() {
  let [group] = heaviestFirst(roots);
  while (group.children.length) [group] = heaviestFirst(group.children);
  return group;
}
