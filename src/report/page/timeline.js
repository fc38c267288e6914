// The slider, and what each channel does: over the whole run, or in the cycle that the slider is on.
// Each move of the slider is announced by a `cyclechange` event on the window.
"use strict";

// In the order of the trace's state numbers.
const STATES = ["starves", "stalls", "moves"];

// Null stands for the whole run.
let shownCycle = null;

// The state and the token in the shown cycle, from a list of [cycle, state, token] changes.
function stateIn(changes) {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (changes[middle][0] <= shownCycle) low = middle + 1;
    else high = middle;
  }
  const [, state, token] = changes[low - 1] ?? [0, 0, ""];
  return { state: STATES[state], token };
}

// From one stage to the next goes what the first one holds.
const channelState = (index) =>
  stateIn(channels[index].type ? trace.channels[index] : trace.nodes[channels[index].from]);

// The hue tells moving from stalling, and it fades as the channel starves.
function blend({ moves, stalls, starves }) {
  const hue = `color-mix(in oklch, var(--stalls) ${percent(Math.sqrt(stalls / Math.max(moves + stalls, 1)))}, var(--moves))`;
  return `color-mix(in srgb, ${hue} ${percent(Math.sqrt(1 - shareOfRun(starves)))}, var(--starves))`;
}

function colourChannels() {
  for (const { channel, element } of picture.edges) {
    const { activity } = channels[channel];
    if (activity) element.style.stroke = shownCycle ? `var(--${channelState(channel).state})` : blend(activity);
  }
}

function activityBar(activity) {
  const part = (state) => {
    const element = html("span", state);
    element.style.flexGrow = activity[state];
    return element;
  };
  const order = STATES.slice().reverse();
  const shares = order.map((state) => `${state} ${percent(shareOfRun(activity[state]))}`);
  return html(
    "div",
    "activity",
    html("div", "bar", order.map(part)),
    html("small", "", facts(count(activity.moves, "token"), ...shares)),
  );
}

// The slider's first position stands for the whole run.
function showCycle(cycle) {
  shownCycle = cycle < trace.first ? null : Math.min(cycle, trace.last);
  byId("cycle").value = shownCycle ?? trace.first - 1;
  byId("now").textContent = shownCycle
    ? `cycle ${number(shownCycle)} of ${number(run.cycles)}`
    : `all ${count(run.cycles, "cycle")}`;
  byId("whole-run").classList.toggle("on", !shownCycle);
  dispatchEvent(new Event("cyclechange"));
}

// Where the slider starts and stops, and why.
function extentOfSlider() {
  const size = "to keep this page small; `shakedown sim --vcd` writes more";
  const endings = {
    finished: "where the last result leaves",
    stuck: "the first in which nothing moves any more, at the ports or inside",
    failed: "where the failed run ended",
    cut: size,
  };
  const start = trace.first > 1 && `It starts at cycle ${number(trace.first)}, ${size}.`;
  return words(`The slider stops at cycle ${number(trace.last)}, ${endings[trace.ending]}.`, start);
}

function enableTimeline() {
  const slider = Object.assign(byId("cycle"), { min: trace.first - 1, max: trace.last });
  canvas.classList.add("run");
  byId("extent").textContent = extentOfSlider();
  slider.oninput = () => showCycle(slider.valueAsNumber);
  byId("previous").onclick = () => showCycle(slider.valueAsNumber - 1);
  byId("next").onclick = () => showCycle(slider.valueAsNumber + 1);
  byId("whole-run").onclick = () => showCycle(0);
}
