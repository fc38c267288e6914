// What can be selected, and what the details say of each. A selection has these fields:
//   title, facts     for the heading; a selection without a title only marks
//   body()           called again whenever the slider moves
//   places           the source lines, of which the first is the main one
//   nodes, channels  what is marked in the graph
//   group            the frame to show, if not the nodes
"use strict";

const nodesOn = (steps) => steps.flatMap((step) => step.nodes);
const placesOfNode = (node) => (node.ops?.length ? node.ops : [node]);

// `places` holds anything with a line. Each file gets a listing of its own.
function listings(places) {
  const context = distinct(places.map(placeOf)).length > 1 ? 0 : 2;
  return [...groupBy(places, ({ file }) => file)].map(([file, inFile]) => {
    const own = new Set(inFile.map(({ line }) => line));
    const around = (line) => Array.from({ length: 2 * context + 1 }, (_, i) => line - context + i);
    const texts = lines[file ?? ""];
    const shown = distinct([...own].flatMap(around)).filter((line) => line in texts);
    const row = (line) => html("div", own.has(line) ? "own" : "", html("span", "", String(line)), texts[line]);
    return html("pre", "listing", file && html("div", "", file), shown.sort((a, b) => a - b).map(row));
  });
}

function stateText({ state, token }) {
  return words(`cycle ${number(shownCycle)}:`, token.replaceAll("\n", ", "), state);
}

function activityNow(activity, stateNow) {
  return activity && [activityBar(activity), shownCycle && html("code", "now", stateText(stateNow()))];
}

function channelRow(index) {
  const { activity } = channels[index];
  const now = shownCycle && activity && html("small", "", stateText(channelState(index)));
  return button("row", () => goTo(channelSelection(index)), html("code", "", channelTitle(channels[index])), now);
}

function nodeRow(index, ...children) {
  return button("row", () => goTo(nodeSelection(index), "graph"), html("code", "", nodeTitle(nodes[index])), children);
}

function pathList(steps, showsDelays = true) {
  const slowest = showsDelays && largest(steps.map((step) => step.delay_ns));
  return list(steps, (step) => {
    const delay = showsDelays && step.delay_ns > 0 && nanoseconds(step.delay_ns);
    const show = () =>
      goTo({ title: opTitle(step), facts: facts(placeOf(step), delay), places: [step], nodes: step.nodes });
    const className = slowest && step.delay_ns === slowest ? "row step slowest" : "row step";
    return button(
      className,
      show,
      html("code", "", opTitle(step)),
      html("small", "", lineOf(step)),
      html("span", "delay", delay),
    );
  });
}

function nodeSelection(index) {
  const node = nodes[index];
  const { buffer, activity } = node;
  const initial = buffer?.initial_tokens && count(buffer.initial_tokens, "initial token");
  const own = positions(channels, ({ from, to, type }) => type && (from === index || to === index));
  return {
    title: words(nodeTitle(node), nodeName(node)),
    facts: facts(placeOf(node), buffer && PURPOSES[buffer.purpose], initial),
    body: () =>
      node.op === "stage" ? activityNow(activity, () => stateIn(trace.nodes[index])) : list(own, channelRow),
    places: placesOfNode(node),
    nodes: [index],
  };
}

function channelSelection(index) {
  const { from, to, type, activity } = channels[index];
  return {
    title: channelTitle(channels[index]),
    facts: type,
    body: () => activityNow(activity, () => channelState(index)),
    places: [nodes[from], nodes[to]],
    nodes: [from, to],
    channels: [index],
  };
}

function groupSelection(group) {
  const { loop, cycles } = group;
  const time = run && cycles !== null && `${count(cycles, "cycle")}, ${percent(shareOfRun(cycles))} of the run`;
  if (!loop) {
    const places = outline.definitions.filter(({ name }) => name === group.function);
    return { title: groupTitle(group), facts: facts("inlined here", time), places, group };
  }
  const measured = loop.measured_interval && `most often ${count(loop.measured_interval, "cycle")} apart`;
  const seen = facts(
    loop.iterations > 0 && count(loop.iterations, isFunction(loop) ? "call" : "iteration"),
    measured,
    time,
  );
  return {
    title: words(loopTitle(loop), !isFunction(loop) && group.function && `in ${group.function}`),
    facts: facts(loopRate(loop), loop.trips && count(loop.trips, "trip")),
    // Delays do not matter where the cycle waits for room.
    body: () => [
      seen && html("p", "", `In the run: ${seen}`),
      loop.cause && html("p", "", `Limited by ${loop.cause}`),
      pathList(loop.recurrence, !loop.lacks_room),
    ],
    places: [loop],
    nodes: nodesOn(loop.recurrence),
    group,
  };
}

function memorySelection(memory) {
  const own = new Set(memory.nodes);
  const links = channels.filter(({ from, to }) => own.has(from) || own.has(to));
  const users = distinct(links.map(({ from, to }) => (own.has(from) ? to : from)));
  return {
    title: `memory ${memoryName(memory)}`,
    facts: memory.description,
    body: () => list(users, (index) => nodeRow(index, html("small", "", lineOf(nodes[index])))),
    places: [memory],
    nodes: memory.nodes.concat(users),
  };
}

function unitSelection(unit) {
  const places = new Set(unit.users.map(placeOf));
  const users = allOps.filter((op) => op.op === unit.operator && places.has(placeOf(op)));
  return {
    title: `shared ${unit.operator}`,
    facts: unit.description,
    places: unit.users,
    nodes: users.map((op) => op.node),
  };
}

function lineSelection(place) {
  const [copies, [memory] = []] = [loopsAt.get(placeOf(place)), memoriesAt.get(placeOf(place))];
  if (copies) return groupSelection(heaviestFirst(copies)[0]);
  if (memory && !definitionsAt.has(placeOf(place))) return memorySelection(memory);
  const byNode = groupBy(opsAt.get(placeOf(place)) ?? [], (op) => op.node);
  const opsRow = ([index, ops]) => nodeRow(index, html("small", "", ops.map(opTitle).join(", ")));
  return {
    title: placeOf(place),
    facts: !byNode.size && "no op of the circuit comes from this line",
    body: () => list([...byNode], opsRow),
    places: [place],
    nodes: [...byNode.keys()],
  };
}
