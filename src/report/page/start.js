// Puts the page together, and opens it where the trouble is: at a failure, or else at the busiest loop.
"use strict";

function openAtDeadlock() {
  showView("graph");
  unfold(waitingNodes.map((index) => homes[index]));
  const boxes = boxesOf(waitingNodes);
  // A cycle of waits that is too large to read is better seen whole than in part.
  const area = boundsOf(boxes);
  if (scaleToFit(area) < READABLE_SCALE && scaleToFit(area) >= 2 * SMALLEST_TEXT_SCALE)
    centreOn(area, scaleToFit(area));
  else showReadably(wholePicture(), area, boxes[0]);
}

// A loop that starts folded stays so, and its box is marked. A program in C opens as its source.
function openAtBusiestLoop() {
  const group = busiestGroup();
  const { places, nodes: recurrence = [] } = groupSelection(group);
  const isDrawn = ancestors(group).every((each) => openGroups.has(each));
  goTo(isDrawn ? { places, nodes: recurrence, group } : { places, nodes: nodesWithin(group) }, "graph");
  if (outline.is_c) goTo(selection, "source");
}

fillFigures();
fillPanel();
redrawGraph();
enableViewport();
enableSelection();
enableSearch();
if (trace) {
  enableTimeline();
  canvas.addEventListener("viewchange", drawTokens);
  for (const update of [colourChannels, drawTokens, drawDetails]) addEventListener("cyclechange", update);
  showCycle(trace.ending === "stuck" || trace.ending === "failed" ? trace.last : 0);
}
if (waitingNodes.length) openAtDeadlock();
else if (outline.is_c && run?.failure?.line) goTo(lineSelection(run.failure), "source");
else openAtBusiestLoop();
