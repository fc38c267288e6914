// Pans and zooms the graph. Each change of the view is announced by a `viewchange` event on the canvas.
"use strict";

// Text is comfortable to read from the first scale on, and is not drawn below the second.
const READABLE_SCALE = 0.85;
const SMALLEST_TEXT_SCALE = 0.35;
const MARGIN = 16;
// A pointer that has moved further than this drags, and does not click.
const LONGEST_CLICK = 4;

const view = { x: 0, y: 0, scale: 1, wasDragged: false };

const overlaps = (a, b) => a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

function boundsOf(items) {
  const x = items.reduce((least, item) => Math.min(least, item.x), Infinity);
  const y = items.reduce((least, item) => Math.min(least, item.y), Infinity);
  return {
    x,
    y,
    w: largest(items.map((item) => item.x + item.w - x)),
    h: largest(items.map((item) => item.y + item.h - y)),
  };
}

// The part of the picture that a window-sized canvas would show.
function visibleArea() {
  return { x: -view.x / view.scale, y: -view.y / view.scale, w: innerWidth / view.scale, h: innerHeight / view.scale };
}

function setView(x, y, scale) {
  Object.assign(view, { x, y, scale });
  world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
  canvas.classList.toggle("far", scale < SMALLEST_TEXT_SCALE);
  const area = visibleArea();
  if (scale >= SMALLEST_TEXT_SCALE) picture.boxes.filter((box) => overlaps(box, area)).forEach(drawCaption);
  canvas.dispatchEvent(new Event("viewchange"));
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(Math.max(view.scale * factor, 0.001), 4);
  const change = scale / view.scale;
  setView(x - (x - view.x) * change, y - (y - view.y) * change, scale);
}

function scaleToFit({ w, h }) {
  return Math.max(Math.min((canvas.clientWidth - 2 * MARGIN) / w, (canvas.clientHeight - 2 * MARGIN) / h, 1.15), 0.001);
}

// An area that is too tall shows its top.
function centreOn({ x, y, w, h }, scale) {
  const top = Math.max((canvas.clientHeight - h * scale) / 2, MARGIN);
  setView((canvas.clientWidth - w * scale) / 2 - x * scale, top - y * scale, scale);
}

const wholePicture = () => ({ x: 0, y: 0, w: picture.w, h: picture.h });
const fit = () => centreOn(wholePicture(), scaleToFit(wholePicture()));

// Shows the first of the areas that fits at a readable scale, or else as much of the last as does.
function showReadably(...areas) {
  const area = areas.find((each) => scaleToFit(each) >= READABLE_SCALE) ?? areas.at(-1);
  centreOn(area, Math.max(scaleToFit(area), READABLE_SCALE));
}

// Pans as little as it takes to show the area, or its top left corner.
function keepInView({ x, y, w, h }) {
  const shift = (start, length, room) => Math.max(Math.min(0, room - MARGIN - start - length), MARGIN - start);
  const right = shift(view.x + x * view.scale, w * view.scale, canvas.clientWidth);
  const down = shift(view.y + y * view.scale, h * view.scale, canvas.clientHeight);
  setView(view.x + right, view.y + down, view.scale);
}

function startDrag(down) {
  const [x, y] = [view.x - down.clientX, view.y - down.clientY];
  const drag = new AbortController();
  const follow = (move) => {
    view.wasDragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > LONGEST_CLICK;
    if (view.wasDragged) setView(x + move.clientX, y + move.clientY, view.scale);
  };
  view.wasDragged = false;
  addEventListener("pointermove", follow, { signal: drag.signal });
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => drag.abort(), { signal: drag.signal });
}

function zoomByWheel(event) {
  event.preventDefault();
  const { left, top } = canvas.getBoundingClientRect();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.clientX - left, event.clientY - top);
}

function enableViewport() {
  canvas.addEventListener("pointerdown", startDrag);
  canvas.addEventListener("wheel", zoomByWheel, { passive: false });
  byId("zoom-in").onclick = () => zoom(1.5);
  byId("zoom-out").onclick = () => zoom(1 / 1.5);
  byId("fit").onclick = fit;
  addEventListener("resize", () => zoom(1));
}
