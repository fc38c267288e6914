// The one selection, and the two views that show it: the graph and the source.
"use strict";

const NOTHING = { places: [], nodes: [], channels: [] };

// The channels of a deadlock's cycle of waits, which stay marked.
const waitingChannels = (run?.failure?.waits ?? []).flatMap((wait) => wait.channel ?? []);
const waitingNodes = waitingChannels.flatMap((index) => [channels[index].from, channels[index].to]);

let selection = NOTHING;
let shownView = "graph";

function drawDetails() {
  const { title, body, places } = selection;
  byId("details").hidden = !title;
  if (!title) return;
  const close = button("close", () => select(NOTHING), "×");
  close.setAttribute("aria-label", "Close");
  const heading = html("h3", "", title, html("small", "", selection.facts), close);
  const isInSight = shownView === "source" && places.length === 1;
  byId("details").replaceChildren(html("div", "", heading, body?.(), !isInSight && listings(places)));
}

function markSelection() {
  markInGraph("marked", selection.nodes, selection.channels);
  if (shownView === "source") markInSource(selection.places);
}

// Marks it and opens its details, and leaves the view where it is.
function select(chosen) {
  selection = { ...NOTHING, ...chosen };
  drawDetails();
  markSelection();
}

function redrawGraph() {
  drawPicture();
  markInGraph("waiting", waitingNodes, waitingChannels);
  markSelection();
  colourChannels();
}

// Opens these groups and those around them.
function unfold(some) {
  const folded = some.flatMap(ancestors).filter((group) => !openGroups.has(group));
  for (const group of folded) openGroups.add(group);
  if (folded.length) redrawGraph();
}

// The group's top stays where it is on the screen.
function toggleFold(group) {
  const top = () => {
    const { x, y, w } = picture.areaOf.get(group);
    return { x: x + w / 2, y };
  };
  const before = top();
  if (!openGroups.delete(group)) openGroups.add(group);
  redrawGraph();
  const after = top();
  setView(view.x + (before.x - after.x) * view.scale, view.y + (before.y - after.y) * view.scale, view.scale);
}

const boxesOf = (some) => some.flatMap((index) => picture.boxOf[index] ?? []);

function revealInGraph() {
  const { group, title } = selection;
  // Many matches are marked where they are, even in a folded group.
  if (group) unfold([group]);
  else if (title) unfold(selection.nodes.slice(0, 2).map((index) => homes[index]));
  const [boxes, frame] = [boxesOf(selection.nodes), picture.areaOf.get(group)];
  const areas = [frame?.w && frame, boxes.length && boundsOf(boxes), boxes[0]].filter(Boolean);
  showReadably(wholePicture(), ...areas);
}

function showView(name) {
  shownView = name;
  if (name === "source" && !byId("source").firstChild) drawSource();
  for (const each of ["graph", "source"]) {
    byId(each).toggleAttribute("hidden", each !== name);
    byId(`show-${each}`).classList.toggle("on", each === name);
  }
  byId("zoom").hidden = name !== "graph";
  byId("timeline").hidden = name !== "graph" || !trace;
}

// Selects it and brings it into view.
function goTo(chosen, name = shownView) {
  showView(name);
  select(chosen);
  if (name === "graph") revealInGraph();
  else if (selection.places.length) scrollToLine(selection.places[0], "center");
}

// The details take room from the graph, so what was clicked moves clear of them.
function clickInGraph({ target }) {
  if (view.wasDragged) return;
  const { node, channel, fold } = target.closest("[data-node], [data-channel], [data-fold]")?.dataset ?? {};
  if (fold) return toggleFold(groups[fold]);
  select(node ? nodeSelection(Number(node)) : channel ? channelSelection(Number(channel)) : NOTHING);
  if (node) keepInView(picture.boxOf[node]);
  if (channel) keepInView(dotOf(picture.edgeOf[channel]));
}

function enableSelection() {
  canvas.addEventListener("click", clickInGraph);
  addEventListener("keydown", ({ key }) => key === "Escape" && select(NOTHING));
  byId("show-graph").onclick = () => goTo(selection, "graph");
  byId("show-source").onclick = () => goTo(selection, "source");
}
