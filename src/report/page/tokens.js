// Draws the tokens of one cycle. Each is a dot on its channel, with a label where one covers no box
// and no other token. A label is never cut short, since it would then read as another number.
"use strict";

const DOT_RADIUS = 4;
const LABEL = { character: 6.1, line: 12, padding: 3, longest: 44 };
// A label moves along its channel in such steps, until it finds room.
const LABEL_STEP = 14;
const MOST_LABEL_STEPS = 12;

const dotOf = ({ x, y }) => ({ x: x - DOT_RADIUS, y: y - DOT_RADIUS, w: 2 * DOT_RADIUS, h: 2 * DOT_RADIUS });

// A stage's values stand beside the stage. Any other label lies on its channel, or touches it.
function* placesFor(edge, w, h) {
  if (!channels[edge.channel].type) {
    const { from } = edge;
    const y = from.y + from.h - h;
    yield { x: from.x + from.w + 2, y, w, h };
    yield { x: from.x - w - 2, y, w, h };
  }
  const beside = ({ x, y }) =>
    [x - w / 2, x - DOT_RADIUS, x + DOT_RADIUS - w].map((left) => ({ x: left, y: y - h / 2, w, h }));
  yield* beside(edge);
  const steps = Math.min(edge.element.getTotalLength() / LABEL_STEP - 1, MOST_LABEL_STEPS);
  for (let step = 2; step <= steps; step++) yield* beside(edge.element.getPointAtLength(step * LABEL_STEP));
}

// `taken` has what the label must not cover, apart from its own dot, and gains the label.
function drawLabel({ edge, token, element, dot }, taken) {
  // A float's bits are left to the details.
  const rows = token.replace(/ \(0x\w+\)/g, "").split("\n");
  const longest = largest(rows.map((row) => row.length));
  if (!longest || longest > LABEL.longest) return;
  const [w, h] = [longest * LABEL.character + 2 * LABEL.padding, rows.length * LABEL.line + 1];
  for (const place of placesFor(edge, w, h)) {
    if (taken.some((other) => other !== dot && overlaps(place, other))) continue;
    taken.push(place);
    svg(element, "rect", { x: place.x, y: place.y, width: w, height: h, rx: 4 });
    rows.forEach((row, i) =>
      svg(element, "text", { x: place.x + LABEL.padding, y: place.y + 10 + i * LABEL.line }, row),
    );
    return;
  }
}

function drawTokens() {
  picture.tokenLayer.replaceChildren();
  if (!shownCycle) return;
  const area = visibleArea();
  const hasTokens = ({ channel }) => channels[channel].activity && !isRamLink(channels[channel]);
  const all = picture.edges
    .filter(hasTokens)
    .map((edge) => ({ edge, dot: dotOf(edge), ...channelState(edge.channel) }));
  const tokens = all.filter(({ state }) => state !== "starves");
  for (const token of tokens) {
    const { x, y, channel } = token.edge;
    token.element = svg(picture.tokenLayer, "g", { class: `token ${token.state}`, "data-channel": channel });
    svg(token.element, "circle", { cx: x, cy: y, r: DOT_RADIUS });
  }
  if (view.scale < SMALLEST_TEXT_SCALE) return;
  const visible = tokens.filter(({ dot }) => overlaps(dot, area));
  const around = { x: area.x - area.w / 2, y: area.y - area.h / 2, w: 2 * area.w, h: 2 * area.h };
  const titles = picture.frames.map(({ x, y, leastWidth }) => ({ x, y: y + 6, w: leastWidth, h: 18 }));
  const taken = [...picture.boxes, ...titles, ...tokens.map(({ dot }) => dot)].filter((each) => overlaps(each, around));
  for (const token of visible) drawLabel(token, taken);
}
