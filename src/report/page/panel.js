// The figures, the lists beside the graph, the search, and the details of what is clicked.
"use strict";

const ROWS_AT_ONCE = 12;

let marked = [];

function mark(indices) {
  for (const element of marked) element.classList.remove("marked");
  marked = indices.map((index) => nodeElements[index]);
  for (const element of marked) element.classList.add("marked");
}

function revealNodes(indices) {
  mark(indices);
  reveal(indices.map((index) => boxes[index]), SMALLEST_READABLE_SCALE);
}

// `named` holds anything with a line. Each file gets a listing of its own.
function listings(named) {
  const context = new Set(named.map(placeOf)).size > 1 ? 0 : 2;
  return [...new Set(named.map(({ file }) => file))].map((file) => {
    const own = new Set(named.filter((each) => each.file === file).map(({ line }) => line));
    const shown = new Set([...own].flatMap((line) => Array.from({ length: 2 * context + 1 }, (_, i) => line - context + i)));
    const texts = lines[file ?? ""];
    const row = (line) => html("div", own.has(line) ? "own" : "", html("span", "", String(line)), texts[line]);
    return html("pre", "source", file && html("div", "", file), [...shown].filter((line) => line in texts).sort((a, b) => a - b).map(row));
  });
}

function showDetails(title, facts, activity, named) {
  const close = html("button", "close", "×");
  close.onclick = hideDetails;
  const heading = html("h3", "", title, html("small", "", facts.filter(Boolean).join(" · ")), close);
  const parts = [heading, activity && activityBar(activity), ...listings(named)];
  byId("details").replaceChildren(...parts.filter(Boolean));
  byId("details").hidden = false;
}

function hideDetails() {
  byId("details").hidden = true;
  mark([]);
}

function showNode(index) {
  const node = nodes[index];
  const { buffer, ops } = node;
  const facts = [placeOf(node), buffer && PURPOSES[buffer.purpose], buffer?.initial_tokens && count(buffer.initial_tokens, "initial token")];
  const channel = channels.find(({ from }) => from === index) ?? channels.find(({ to }) => to === index);
  mark([index]);
  showDetails(words(nodeTitle(node), valueName(node)), facts, node.activity ?? channel?.activity, ops ?? [node]);
}

function showChannel(index) {
  const { from, to, type, activity } = channels[index];
  const cycle = byId("cycle").valueAsNumber;
  const now = activity && cycle && stateAt(changesOf(index), cycle);
  const facts = [type, `${nodeTitle(nodes[from])} → ${nodeTitle(nodes[to])}`, now && words(`cycle ${cycle}:`, now.token, now.state)];
  mark([from, to]);
  showDetails(valueName(channels[index]) || "channel", facts, activity, [nodes[from], nodes[to]]);
}

function row(className, onclick, ...children) {
  return Object.assign(html("button", `row ${className}`, ...children), { onclick });
}

// A long list shows a few rows, and more on request.
function list(items, makeRow) {
  const more = row("more", () => extend(4 * shown));
  const element = html("div", "", more);
  let shown = 0;
  const extend = (number) => {
    for (const item of items.slice(shown, (shown += number))) more.before(makeRow(item));
    more.textContent = `${items.length - shown} more…`;
    if (shown >= items.length) more.remove();
  };
  extend(ROWS_AT_ONCE);
  return element;
}

function pathList(steps) {
  const slowest = largest(steps.map((step) => step.delay_ns));
  return list(steps, (step) => {
    const title = words(step.op, valueName(step));
    const delay = step.delay_ns ? nanoseconds(step.delay_ns) : "";
    const show = () => {
      showDetails(title, [placeOf(step), delay], null, [step]);
      revealNodes(step.nodes);
    };
    const className = slowest && step.delay_ns === slowest ? "step slowest" : "step";
    return row(className, show, html("code", "", title), html("small", "", lineOf(step)), html("span", "delay", delay));
  });
}

const nodesOn = (steps) => steps.flatMap((step) => step.nodes);

function loopCard(level) {
  const loop = loops[level];
  const show = () => {
    showDetails(loopTitle(loop), [loopRate(loop), loop.trips && count(loop.trips, "trip")], null, [loop]);
    mark(nodesOn(loop.recurrence));
    if (layout.groups[level].members.length) reveal([layout.groups[level]]);
  };
  const title = words(loopTitle(loop), functions.length > 1 && !isFunction(loop) && `in @${functions[loop.function].name}`);
  const cause = loop.lacks_room ? "Limited by room: more buffer slots on this cycle would help." : "Limited by this recurrence:";
  // Delays do not matter where the cycle waits for room.
  const steps = loop.recurrence.map((step) => (loop.lacks_room ? { ...step, delay_ns: 0 } : step));
  const head = row("", show, html("b", "", title), html("span", loop.interval > 1 ? "badge slow" : "badge", loopRate(loop)));
  const { memory, operator } = loop.limit ?? {};
  if (memory || operator) return html("div", "card", head, html("p", "", memory ? `Limited by the ports of ${memory}.` : `Limited by a shared ${operator}.`));
  return html("div", "card", head, loop.recurrence.length > 0 && [html("p", "", cause), pathList(steps)]);
}

function nodeRow(index, ...children) {
  const show = () => {
    showNode(index);
    revealNodes([index]);
  };
  return row("tall", show, ...children);
}

function section(title, ...children) {
  byId("panel").append(html("section", "", html("h2", "", title), ...children));
}

function fillFigures() {
  const { period_ns: period, area, latency } = report;
  const figures = [
    ["Clock", `${Math.round(1000 / Math.max(period, 1))} MHz`],
    ["Period", nanoseconds(period)],
    ["LUTs", area.luts],
    ["Flip-flops", area.flip_flops],
    ["DSPs", area.dsps],
    ["Block RAMs", area.block_rams],
    ["Latency", count(latency, "cycle")],
  ];
  for (const [name, value] of figures) byId("figures").append(html("div", "", html("dt", "", name), html("dd", "", value.toLocaleString("en"))));
}

function fillRun() {
  const { passed, result, messages } = report.run;
  section("Run", html("p", passed ? "" : "failed", result), messages.map((message) => html("pre", "message", message)));
}

function fillPanel() {
  if (report.run && !report.run.passed) fillRun();
  // The rate of a function's inputs leaves out the trips of its loops, so it would mislead.
  const levels = [...loops.keys()].filter((level) => !isFunction(loops[level]) || !hasLoops(level));
  levels.sort((a, b) => loops[b].interval - loops[a].interval);
  section("Rates", list(levels, loopCard));

  const remarkRow = (remark) => html("p", "", remark.line ? `Loop at ${lineOf(remark)}: ${remark.text}` : remark.text);
  if (report.choices.length) section("Chosen", html("div", "card", list(report.choices, remarkRow)));
  if (report.stopped_by) section("What stops it", html("div", "card", remarkRow(report.stopped_by)));

  const directiveRow = (directive) => {
    const verdict = directive.met ? "met" : "not met";
    const show = () => showDetails(directive.text, [placeOf(directive), verdict], null, [directive]);
    return row("tall", show, html("code", "", directive.text), html("small", directive.met ? "" : "failed", [lineOf(directive), verdict, directive.cause].filter(Boolean).join(" · ")));
  };
  if (report.directives.length) section("Directives", html("div", "card", list(report.directives, directiveRow)));

  const path = report.critical_path;
  const whole = row("", () => revealNodes(nodesOn(path)), html("b", "", "Register to register"), html("span", "badge plain", nanoseconds(report.period_ns)));
  section("Critical path", html("div", "card", whole, pathList(path)));

  const buffers = [...nodes.keys()].filter((index) => nodes[index].buffer);
  const bufferRow = (index) => {
    const node = nodes[index];
    return nodeRow(index, html("code", "", words(node.detail, valueName(node))), html("small", "", `${lineOf(node)} · ${PURPOSES[node.buffer.purpose]}`));
  };
  if (buffers.length) section(count(buffers.length, "buffer"), html("div", "card", list(buffers, bufferRow)));

  // A constant is always on offer, so its stalls mean nothing.
  const isSteady = (node) => node.op === "source" || node.op === "constant";
  const stalled = channels.filter(({ from, activity }) => activity?.stalls && !isSteady(nodes[from]));
  stalled.sort((a, b) => b.activity.stalls - a.activity.stalls);
  const stallRow = (channel) => {
    const title = `${valueName(channel) || nodeTitle(nodes[channel.from])} → ${nodeTitle(nodes[channel.to])}`;
    return nodeRow(channel.from, html("code", "", title), activityBar(channel.activity));
  };
  if (stalled.length) section("Most stalled", html("div", "card", list(stalled, stallRow)));

  const functionRow = (level) => {
    const { area } = functions[loops[level].function];
    const size = [count(area.luts, "LUT"), count(area.flip_flops, "flip-flop"), count(area.dsps, "DSP")].join(" · ");
    return row("tall", () => reveal([layout.groups[level]]), html("code", "", loopTitle(loops[level])), html("small", "", size));
  };
  const roots = [...loops.keys()].filter((level) => isFunction(loops[level]));
  if (roots.length > 1) section("Functions", html("div", "card", list(roots, functionRow)));

  if (report.run?.passed) fillRun();
  const hint = report.run ? "" : " Give --vectors or --random to see what moves and what stalls.";
  byId("panel").append(html("footer", "", `Clock and area are estimates for --target ${report.target}.${hint}`));
  if (levels.length) mark(nodesOn(loops[levels[0]].recurrence));
}

// Typing marks every match; Enter goes from one to the next.
function enableSearch() {
  const texts = nodes.map((node) => [node, ...(node.ops ?? [])].map((op) => words(nodeTitle(op), valueName(op))).join(" ").toLowerCase());
  let [matches, position] = [[], 0];
  byId("search").oninput = ({ target }) => {
    const query = target.value.trim().toLowerCase();
    const isOnLine = (node) => [node, ...(node.ops ?? [])].some((op) => op.line === Number(query));
    matches = [...nodes.keys()].filter((i) => query && (/^\d+$/.test(query) ? isOnLine(nodes[i]) : texts[i].includes(query)));
    position = 0;
    byId("found").textContent = query ? `${matches.length} found` : "";
    revealNodes(matches);
  };
  byId("search").onkeydown = ({ key }) => {
    if (key !== "Enter" || !matches.length) return;
    const index = matches[position % matches.length];
    byId("found").textContent = `${(position++ % matches.length) + 1} of ${matches.length}`;
    showNode(index);
    revealNodes([index]);
  };
}

canvas.addEventListener("click", ({ target }) => {
  if (dragged > 4) return;
  const { node, channel } = target.closest("[data-node], [data-channel]")?.dataset ?? {};
  if (node) showNode(Number(node));
  else if (channel) showChannel(Number(channel));
  else hideDetails();
});
addEventListener("keydown", ({ key }) => key === "Escape" && hideDetails());

fillFigures();
fillPanel();
enableSearch();
fit();
