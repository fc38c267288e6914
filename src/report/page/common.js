// The report's data, and helpers that build elements. Users' text only ever becomes text nodes.
"use strict";

const { report, trace, outline, lines } = JSON.parse(document.getElementById("data").textContent);
const { nodes, channels, loops, functions, run } = report;

const ROWS_AT_ONCE = 12;

const byId = (id) => document.getElementById(id);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const distinct = (values) => [...new Set(values)];
const positions = (items, test) => [...items.keys()].filter((index) => test(items[index], index));

// The items in lists by their keys.
function groupBy(items, keyOf) {
  const lists = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!lists.has(key)) lists.set(key, []);
    lists.get(key).push(item);
  }
  return lists;
}

// Children may be lists, and those that are empty or false are left out.
function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function svg(parent, tag, attributes, text) {
  const element = document.createElementNS(byId("graph").namespaceURI, tag);
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function button(className, onclick, ...children) {
  return Object.assign(html("button", className, children), { onclick });
}

// A long list shows a few rows, and more on request.
function list(items, makeRow, atOnce = ROWS_AT_ONCE) {
  const more = button("row more", () => extend(4 * shown));
  const element = html("div", "", more);
  let shown = 0;
  const extend = (number) => {
    for (const item of items.slice(shown, (shown += number))) more.before(makeRow(item));
    more.textContent = `${items.length - shown} more…`;
    if (shown >= items.length) more.remove();
  };
  extend(atOnce);
  return element;
}

// A head with a body that folds. `makeHead` gets the button that folds it, and `makeBody` is called
// when it is first open. Returns the element, with a method `unfold`.
function foldable(makeHead, makeBody, isOpen) {
  let body;
  const toggle = button("fold", (event) => {
    event.stopPropagation();
    setOpen(!isOpen);
  });
  const element = html("div", "foldable", makeHead(toggle));
  const setOpen = (open) => {
    isOpen = open;
    if (open) body ??= element.appendChild(html("div", "inside", makeBody()));
    if (body) body.hidden = !open;
    toggle.textContent = open ? "▾" : "▸";
    toggle.setAttribute("aria-expanded", open);
    toggle.setAttribute("aria-label", open ? "Fold" : "Unfold");
  };
  setOpen(isOpen);
  return Object.assign(element, { unfold: () => setOpen(true) });
}
