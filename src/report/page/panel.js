// The figures in the header, and the lists beside the graph.
"use strict";

function section(title, ...children) {
  byId("panel").append(html("section", "", html("h2", "", title), children));
}

// Left out if there are no items.
function listSection(title, items, makeRow) {
  if (items.length) section(title, html("div", "card", list(items, makeRow)));
}

// `choose` gives the selection that a click goes to.
function panelRow(choose, title, below) {
  return button(
    "row tall",
    () => goTo(choose()),
    html("code", "", title),
    typeof below === "string" ? html("small", "", below) : below,
  );
}

function fillFigures() {
  const { period_ns: period, area, latency } = report;
  const figures = [
    ["Clock", `${Math.round(1000 / Math.max(period, 1))} MHz`],
    ["Period", nanoseconds(period)],
    ["LUTs", number(area.luts)],
    ["Flip-flops", number(area.flip_flops)],
    ["DSPs", number(area.dsps)],
    ["Block RAMs", number(area.block_rams)],
    ["Latency", count(latency, "cycle")],
  ];
  for (const [name, value] of figures)
    byId("figures").append(html("div", "", html("dt", "", name), html("dd", "", value)));
}

// The help comes first, and then how the run came to fail.
function fillFailure({ message, help, line, file, waits, left_over, moving }) {
  const place =
    line && button("row", () => goTo(lineSelection({ file, line })), html("small", "", placeOf({ file, line })));
  section("The run failed", help && html("div", "cure", help), html("p", "failed", message), !waits.length && place);
  const waitRow = ({ channel, text }) =>
    button("row", () => channel !== null && goTo(channelSelection(channel), "graph"), text);
  listSection("Who waits for whom", waits, waitRow);
  listSection("Still moving", moving, (text) => html("p", "", text));
  listSection("Tokens left over", left_over, (text) => html("p", "", text));
}

function fillRun() {
  if (run.failure) fillFailure(run.failure);
  else section("Run", html("p", "", run.result));
  const warnings = run.failure ? run.messages.slice(0, -1) : run.messages;
  if (warnings.length)
    section(
      "Warnings",
      warnings.map((warning) => html("pre", "message", warning)),
    );
}

function fillDirectives() {
  const remarkRow = (remark) => html("p", "", remark.line ? `Loop at ${lineOf(remark)}: ${remark.text}` : remark.text);
  listSection("Chosen", report.choices, remarkRow);
  listSection("What stops it", report.stopped_by ? [report.stopped_by] : [], remarkRow);
  listSection("Directives", report.directives, (directive) => {
    const verdict = facts(lineOf(directive), directive.met ? "met" : "not met", directive.cause);
    const choose = () => ({ title: directive.text, facts: verdict, places: [directive] });
    return panelRow(choose, directive.text, html("small", directive.met ? "" : "failed", verdict));
  });
}

function fillResources() {
  listSection("Memories", report.memories, (memory) =>
    panelRow(() => memorySelection(memory), memoryName(memory), memory.description),
  );
  listSection("Shared units", report.units, (unit) =>
    panelRow(() => unitSelection(unit), unit.operator, unit.description),
  );
}

function fillCriticalPath() {
  const path = report.critical_path;
  const period = html("span", "badge", nanoseconds(report.period_ns));
  const whole = button(
    "row",
    () => goTo({ nodes: nodesOn(path), places: path }),
    html("b", "", "Register to register"),
    period,
  );
  section("Critical path", html("div", "card", whole, pathList(path)));
}

function fillMostStalled() {
  // A constant is always on offer, so its stalls mean nothing.
  const isSteady = (node) => node.op === "source" || node.op === "constant";
  const stalled = positions(
    channels,
    (each) => each.activity?.stalls && !isSteady(nodes[each.from]) && !isRamLink(each),
  );
  stalled.sort((a, b) => channels[b].activity.stalls - channels[a].activity.stalls);
  listSection("Most stalled", stalled, (index) => {
    const show = () => goTo(channelSelection(index), "graph");
    return button(
      "row tall stalled",
      show,
      html("code", "", channelTitle(channels[index])),
      activityBar(channels[index].activity),
    );
  });
}

function fillBuffers() {
  const buffers = positions(nodes, (node) => node.buffer);
  listSection(count(buffers.length, "buffer"), buffers, (index) => {
    const node = nodes[index];
    return panelRow(
      () => nodeSelection(index),
      words(node.detail, valueName(node)),
      facts(lineOf(node), PURPOSES[node.buffer.purpose]),
    );
  });
}

function fillFunctions() {
  listSection("Functions", roots.length > 1 ? roots : [], (root) => {
    const { luts, flip_flops, dsps } = functions[root.loop.function].area;
    const size = facts(count(luts, "LUT"), count(flip_flops, "flip-flop"), count(dsps, "DSP"));
    return panelRow(() => groupSelection(root), groupTitle(root), size);
  });
}

function fillPanel() {
  if (run) fillRun();
  section("Loops", loopTable());
  fillDirectives();
  fillResources();
  fillCriticalPath();
  fillMostStalled();
  fillBuffers();
  fillFunctions();
  const hint = !run && "Give --vectors or --random to see what moves and what stalls.";
  byId("panel").append(
    html("footer", "", words(`Clock, area and intervals are estimates for --target ${report.target}.`, hint)),
  );
}
