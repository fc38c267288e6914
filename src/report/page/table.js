// The table of loops, and its columns, which the source has too.
"use strict";

// A longer table starts partly folded, and has the busiest loops first.
const MOST_ROWS_IN_ORDER = 16;
const INDENT = 7;
const DEEPEST_INDENT = 6;

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

function figureHeadings() {
  const titles = ["interval", run && "iterations", run && "cycles"].filter(Boolean);
  return [html("span", "figure narrow", "trips"), titles.map((title) => html("span", "figure", title))];
}

// Of one group, or of all the copies of one loop or function: the busiest has the say on trips and interval.
function groupFigures(copies) {
  const [{ loop } = {}] = heaviestFirst(copies);
  const cell = (className, value) =>
    html("span", `figure ${className}`, value >= 1e7 ? COMPACT.format(value) : value && number(value));
  const total = (values) =>
    values.some((value) => value !== null && value !== undefined)
      ? sum(values.map((value) => value ?? 0)) || "0"
      : null;
  const interval =
    loop &&
    (loop.interval < 1e5
      ? intervalOf(loop)
      : `${loop.longest_interval === loop.interval ? "" : "≥ "}${COMPACT.format(loop.interval)}`);
  const estimates = loop && [
    cell("narrow", loop.trips),
    html("span", `figure ${isSlow(loop) ? "slow" : ""}`, interval),
  ];
  if (!run) return estimates;
  const cycles = total(copies.map((group) => group.cycles));
  const share = cell("share", cycles);
  share.style.setProperty("--share", percent(shareOfRun(cycles)));
  return [estimates, loop && cell("", total(copies.map((group) => group.loop?.iterations))), share];
}

function loopTable() {
  const isLong = groups.length > MOST_ROWS_IN_ORDER;
  const open = groupsToOpen(2 * MOST_ROWS_IN_ORDER, (group) =>
    isLong ? Math.min(group.children.length, ROWS_AT_ONCE) + 2 : 0,
  );
  const rows = (some) =>
    list(isLong ? heaviestFirst(some) : inOrder(some), row, isLong ? ROWS_AT_ONCE / 2 : MOST_ROWS_IN_ORDER);
  const entry = (group, toggle) => {
    const { loop } = group;
    const name = loop && !isFunction(loop) ? `line ${loop.line}` : groupTitle(group);
    const title = Object.assign(html("button", "name", name), { title: groupTitle(group) });
    const cause = loop && isSlow(loop) && html("small", "", loop.cause);
    const element = html("div", "entry", toggle ?? html("span", "fold"), title, groupFigures([group]), cause);
    element.style.setProperty("--indent", `${INDENT * Math.min(ancestors(group).length - 1, DEEPEST_INDENT)}px`);
    return Object.assign(element, { onclick: () => goTo(groupSelection(group)) });
  };
  const row = (group) =>
    group.children.length
      ? foldable(
          (toggle) => entry(group, toggle),
          () => rows(group.children),
          open.has(group),
        )
      : entry(group);
  return Object.assign(
    html("div", "card", html("div", "heading", html("span", "name"), figureHeadings()), rows(roots)),
    { id: "loops" },
  );
}
