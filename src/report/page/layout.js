// A layered layout in near-linear time. Each loop is laid out alone, from the innermost out, and
// is then one box in the loop around it. A channel gets a lane through each row that it passes.
"use strict";

const GAP = { x: 18, lane: 9, y: 30, side: 18, top: 44, bottom: 22 };
const SWEEPS = 4;
// Lanes for each box of a group; the longest channels beyond that go straight.
const LANES_PER_BOX = 12;

// `groups` come outer before inner, each with a `leastWidth`. They and the `boxes` have a `level`: the
// position of the group around them. Gives both x and y, and returns a route for each of `edges`.
function layOut(groups, boxes, edges) {
  for (const group of groups) {
    const depth = group.level === null ? 0 : groups[group.level].depth + 1;
    Object.assign(group, { members: [], links: [], w: 0, h: 0, depth });
  }
  for (const box of boxes) groups[box.level].members.push(box);
  const courses = edges.map(({ from, to }) => courseOf(from, to, groups));
  for (const group of groups.slice().reverse()) {
    if (!group.members.length) continue;
    arrange(group);
    if (group.level !== null) groups[group.level].members.push(group);
  }
  const size = shelve(groups.filter((group) => group.level === null && group.members.length));
  for (const group of groups) {
    const lanes = group.links.flatMap((link) => link.lanes);
    for (const item of group.members.concat(lanes)) {
      item.x += group.x;
      item.y += group.y;
    }
  }
  return { routes: route(courses), ...size };
}

// A channel is a link in the innermost group that holds both its ends, and a link with one end
// in each group that it leaves or enters.
function courseOf(source, target, groups) {
  const addLink = (from, to) => {
    const group = groups[(from ?? to).level];
    group.links.push({ from, to, group, lanes: [], isBack: false });
    return group.links.at(-1);
  };
  const [leaving, entering] = [[], []];
  let [from, to] = [source, target];
  while (from.level !== to.level) {
    if (groups[from.level].depth >= groups[to.level].depth) {
      leaving.push(addLink(from, null));
      from = groups[from.level];
    } else {
      entering.push(addLink(null, to));
      to = groups[to.level];
    }
  }
  return { source, target, links: [...leaving, addLink(from, to), ...entering.reverse()] };
}

function arrange(group) {
  const { members, links } = group;
  for (const item of members) Object.assign(item, { out: [], into: [], above: [], below: [], rank: 0 });
  for (const link of links) {
    if (!link.from) link.to.isEntered = true;
    if (!link.from || !link.to) continue;
    link.from.out.push(link);
    link.to.into.push(link);
  }
  const order = orderForward(members);
  assignRanks(order);
  const rows = makeRows(order, links);
  for (let sweep = 0; sweep < SWEEPS; sweep++) sweepRows(rows, sortRow);
  for (let sweep = 0; sweep < SWEEPS; sweep++) sweepRows(rows, alignRow);

  const items = rows.flat();
  const left = items.reduce((least, item) => Math.min(least, item.x), Infinity);
  const width = largest(items.map((item) => item.x + item.w - left));
  group.w = Math.max(width + 2 * GAP.side, group.leastWidth);
  let y = GAP.top;
  for (const row of rows) {
    const height = largest(row.map((item) => item.h));
    for (const item of row) {
      item.x += (group.w - width) / 2 - left;
      if (item.isLane) item.h = height;
      item.y = y + (height - item.h) / 2;
    }
    y += height + GAP.y + Math.min(row.length, 200);
  }
  group.h = y - GAP.y + GAP.bottom;
}

// Marks the links that close cycles, by depth-first search. Returns an order for the others.
// A loop's merges and muxes come first, so what they get from a buffer is from the last iteration.
function orderForward(members) {
  const finished = [];
  const isHeader = (item) => Boolean(item.isMerge && item.isEntered);
  const urgency = (item) => 4 * isHeader(item) + 2 * !item.into.length + Boolean(item.isMerge);
  for (const root of members.slice().sort((a, b) => urgency(b) - urgency(a))) {
    if (root.visited !== undefined) continue;
    root.visited = 0;
    for (const stack = [root]; stack.length;) {
      const item = stack.at(-1);
      const link = item.out[item.visited++];
      if (!link) {
        item.isFinished = true;
        finished.push(stack.pop());
      } else if (item.isBuffer && isHeader(link.to)) {
        link.isBack = true;
      } else if (link.to.visited === undefined) {
        link.to.visited = 0;
        stack.push(link.to);
      } else {
        link.isBack = !link.to.isFinished;
      }
    }
  }
  return finished.reverse();
}

// As early as possible; then whatever has more users than sources sinks to just above its users.
function assignRanks(order) {
  const forward = (links) => links.filter((link) => !link.isBack);
  for (const item of order) {
    for (const { to } of forward(item.out)) to.rank = Math.max(to.rank, item.rank + 1);
  }
  for (const item of order.slice().reverse()) {
    const users = forward(item.out);
    if (users.length <= forward(item.into).length) continue;
    item.rank = users.reduce((least, { to }) => Math.min(least, to.rank), Infinity) - 1;
  }
}

function makeRows(order, links) {
  const rows = Array.from({ length: largest(order.map((item) => item.rank)) + 1 }, () => []);
  for (const item of order) rows[item.rank].push(item);
  // A link that goes back also passes the rows of its own ends.
  const passed = ({ from, to, isBack }) =>
    isBack ? [to.rank, Math.max(from.rank, to.rank)] : [(from?.rank ?? -1) + 1, (to?.rank ?? rows.length) - 1];
  const length = (link) => passed(link)[1] - passed(link)[0] + 1;
  let spare = 2000 + LANES_PER_BOX * order.length;
  for (const link of links.slice().sort((a, b) => length(a) - length(b))) {
    if ((spare -= length(link)) < 0) break;
    const [first, last] = passed(link);
    for (let rank = first; rank <= last; rank++) {
      link.lanes.push({ isLane: true, w: 0, h: 0, above: [], below: [] });
      rows[rank].push(link.lanes.at(-1));
    }
    const chain = link.isBack ? link.lanes : [link.from, ...link.lanes, link.to].filter(Boolean);
    for (let i = 1; i < chain.length; i++) {
      chain[i].above.push(chain[i - 1]);
      chain[i - 1].below.push(chain[i]);
    }
    if (link.isBack) {
      link.lanes[0].above.push(link.to);
      link.lanes.at(-1).below.push(link.from);
    }
  }
  rows.forEach(packRow);
  return rows;
}

const centre = (item) => item.x + item.w / 2;
const mean = (items, otherwise) =>
  items.length ? items.reduce((sum, item) => sum + centre(item), 0) / items.length : otherwise;
const spaceAfter = (item, next) => item.w + (item.isLane && next?.isLane ? GAP.lane : GAP.x);

function sweepRows(rows, improve) {
  for (const row of rows) improve(row, "above");
  for (const row of rows.slice().reverse()) improve(row, "below");
}

function packRow(row) {
  let x = 0;
  row.forEach((item, i) => {
    item.x = x;
    x += spaceAfter(item, row[i + 1]);
  });
  for (const item of row) item.x -= x / 2;
}

function sortRow(row, side) {
  for (const item of row) item.wish = mean(item[side], centre(item));
  row.sort((a, b) => a.wish - b.wish);
  packRow(row);
}

// Moves each item as near to its neighbours as the row's order allows: items that would overlap
// are pooled, and a pool stands at the mean of their wishes.
function alignRow(row, side) {
  const pools = [];
  let offset = 0;
  row.forEach((item, i) => {
    const neighbours = item.isLane && item[side].length ? item[side] : item.above.concat(item.below);
    item.offset = offset;
    const pool = { sum: mean(neighbours, centre(item)) - item.w / 2 - offset, size: 1 };
    offset += spaceAfter(item, row[i + 1]);
    while (pools.length && pools.at(-1).sum / pools.at(-1).size > pool.sum / pool.size) {
      const { sum, size } = pools.pop();
      pool.sum += sum;
      pool.size += size;
    }
    pools.push(pool);
  });
  let next = 0;
  for (const { sum, size } of pools) {
    for (const item of row.slice(next, (next += size))) item.x = sum / size + item.offset;
  }
}

// Functions stand side by side, in shelves that make the whole about square.
function shelve(groups) {
  const limit = 1.5 * Math.sqrt(groups.reduce((area, group) => area + group.w * group.h, 0));
  let [x, y, w, h] = [0, 0, 0, 0];
  for (const group of groups) {
    if (x > limit) [x, y] = [0, h + GAP.y];
    Object.assign(group, { x, y });
    [w, h] = [Math.max(w, x + group.w), Math.max(h, y + group.h)];
    x += group.w + GAP.y;
  }
  return { w, h };
}

// The vertical runs of a channel, in order: its lanes, and its ways through the rims of groups.
function runsOf({ source, target, links }) {
  const runs = [];
  for (const { from, to, group, lanes, isBack } of links) {
    if (!from) runs.push({ beside: lanes[0] ?? target, start: group.y, end: group.y + 8 });
    for (const lane of isBack ? lanes.slice().reverse() : lanes) {
      const [start, end] = isBack ? [lane.y + lane.h, lane.y] : [lane.y, lane.y + lane.h];
      runs.push({ beside: lane, start, end });
    }
    if (!to) runs.push({ beside: runs.at(-1)?.beside ?? source, start: group.y + group.h - 4, end: group.y + group.h });
  }
  return runs;
}

// For each channel, its SVG path and the point at which its token is shown.
function route(courses) {
  for (const course of courses) course.runs = runsOf(course);
  spread(
    courses,
    "source",
    "startX",
    ({ runs, source, target }) => runs.find((run) => run.beside !== source)?.beside ?? target,
  );
  spread(
    courses,
    "target",
    "endX",
    ({ runs, source, target }) => runs.findLast((run) => run.beside !== target)?.beside ?? source,
  );
  return courses.map(({ source, target, runs, startX, endX }) => {
    let [x, y, heading] = [startX, source.y + source.h, 1];
    let path = `M${x.toFixed(1)} ${y}`;
    const curve = (toX, toY, toHeading) => {
      const pull = heading === toHeading ? Math.abs(toY - y) / 2 : 22;
      path += `C${[x, y + heading * pull, toX, toY - toHeading * pull, toX, toY].map((v) => v.toFixed(1))}`;
      [x, y, heading] = [toX, toY, toHeading];
    };
    for (const { beside, start, end } of runs) {
      curve(beside === source ? startX : beside === target ? endX : beside.x, start, Math.sign(end - start));
      path += `V${(y = end)}`;
    }
    curve(endX, target.y - 5, 1);
    return { path: path + "l-2.5 -2l2.5 6l2.5 -6l-2.5 2", x: startX, y: source.y + source.h + 13 };
  });
}

// Spreads the links of each box along its edge, in the order of where they lead.
function spread(links, end, field, towards) {
  for (const [box, own] of groupBy(links, (link) => link[end])) {
    own.sort((a, b) => centre(towards(a)) - centre(towards(b)));
    own.forEach((link, i) => (link[field] = box.x + (box.w * (i + 1)) / (own.length + 1)));
  }
}
