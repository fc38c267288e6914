// Colours the channels by a run: over all of it, or in the cycle that the slider is on.
"use strict";

// In the order of the trace's state numbers.
const STATES = ["starves", "stalls", "moves"];

// The state and the token in a cycle, from a list of [cycle, state, token] changes.
function stateAt(changes, cycle) {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (changes[middle][0] <= cycle) low = middle + 1;
    else high = middle;
  }
  const [, state, token] = changes[low - 1] ?? [0, 0, ""];
  return { state: STATES[state], token };
}

// From one stage to the next goes what the first one holds.
const changesOf = (index) => (channels[index].type ? trace.channels[index] : trace.nodes[channels[index].from]);
const share = (activity, state) => activity[state] / Math.max(report.run.cycles, 1);

// The hue tells moving from stalling, and it fades as the channel starves.
function blend(activity) {
  const busy = activity.moves + activity.stalls;
  const hue = `color-mix(in oklch, var(--stalls) ${Math.round(100 * Math.sqrt(activity.stalls / Math.max(busy, 1)))}%, var(--moves))`;
  return `color-mix(in srgb, ${hue} ${Math.round(100 * Math.sqrt(1 - share(activity, "starves")))}%, var(--starves))`;
}

function drawToken(index, { state, token }) {
  const { x, y } = layout.routes[index];
  const text = clip(token, 28);
  const width = Math.max(text.length * 6 + 8, 13);
  // A stage's values are long, so they hang to one side of its other tokens.
  const shift = channels[index].type ? 0 : width / 2 - 6.5;
  const element = svg(tokenLayer, "g", { class: `token ${state}`, transform: `translate(${x + shift} ${y})` });
  svg(element, "rect", { x: -width / 2, y: -6.5, width, height: 13, rx: 6.5 });
  svg(element, "text", { y: 3.5 }, text);
}

// Cycle 0 stands for the whole run.
function showCycle(cycle) {
  cycle = Math.min(Math.max(cycle, 0), trace.cycles);
  byId("cycle").value = cycle;
  byId("now").textContent = cycle ? `cycle ${cycle} of ${report.run.cycles}` : `all ${count(report.run.cycles, "cycle")}`;
  byId("whole-run").classList.toggle("on", !cycle);
  tokenLayer.replaceChildren();
  channels.forEach(({ activity }, index) => {
    if (!activity) return;
    const now = cycle && stateAt(changesOf(index), cycle);
    channelElements[index].style.stroke = now ? `var(--${now.state})` : blend(activity);
    if (now && now.state !== "starves") drawToken(index, now);
  });
}

function activityBar(activity) {
  const part = (state) => {
    const element = html("span", state);
    element.style.flexGrow = activity[state];
    return element;
  };
  const order = STATES.slice().reverse();
  const text = order.map((state) => `${state} ${Math.round(100 * share(activity, state))}%`).join(" · ");
  return html("div", "activity", html("div", "bar", order.map(part)), html("small", "", `${count(activity.moves, "token")} · ${text}`));
}

if (trace) {
  const slider = byId("cycle");
  byId("timeline").hidden = false;
  canvas.classList.add("run");
  slider.max = trace.cycles;
  if (trace.cycles < report.run.cycles) slider.title = `The first ${trace.cycles} cycles are kept`;
  slider.oninput = () => showCycle(slider.valueAsNumber);
  byId("previous").onclick = () => showCycle(slider.valueAsNumber - 1);
  byId("next").onclick = () => showCycle(slider.valueAsNumber + 1);
  byId("whole-run").onclick = () => showCycle(0);
  showCycle(0);
}
