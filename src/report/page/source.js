// The source, with each line's figures beside it. Functions and loops fold.
"use strict";

// A source with no more lines than this starts unfolded.
const MOST_LINES_UNFOLDED = 120;
// A longer stretch outside the functions starts folded, unless the circuit has something of it.
const LONGEST_IDLE_STRETCH = 6;

const opsOf = (node) => node.ops ?? (node.op === "stage" ? [] : [node]);
const allOps = nodes.flatMap((node, index) => opsOf(node).map((op) => ({ ...op, node: index })));

// By `placeOf`. An inlined loop has a group for each copy.
const opsAt = groupBy(allOps, placeOf);
const loopsAt = groupBy(
  groups.filter(({ loop }) => loop && !isFunction(loop)),
  ({ loop }) => placeOf(loop),
);
const memoriesAt = groupBy(report.memories, placeOf);
const definitionsAt = groupBy(outline.definitions, placeOf);
const criticalAt = groupBy(
  report.critical_path.filter((step) => step.delay_ns),
  placeOf,
);

const isShort = sum(Object.values(lines).map((each) => Object.keys(each).length)) <= MOST_LINES_UNFOLDED;
const busyFunctions = new Set(ancestors(busiestGroup()).map((group) => group.function));

// Filled as lines are drawn, by `placeOf`; and each fold that has been drawn, with its lines.
const lineElements = new Map();
const sourceFolds = [];

// The last line of the function or loop that starts on `first`: where its braces close, or where the
// one statement of a loop without braces ends.
function endOfBlock(texts, first, isLoop) {
  let depth = 0;
  for (let line = first; line in texts; line++) {
    const code = texts[line].replace(/"(\\.|[^"\\])*"|'(\\.|[^'\\])'|\/\*.*?\*\/|\/\/.*/g, "").trim();
    depth += code.split(/[{(]/).length - code.split(/[})]/).length;
    if (depth < 0) break;
    if (depth === 0 && (code.includes("}") || (isLoop && code.endsWith(";")))) return line;
  }
  return first;
}

// The groups that hold a function's stages, without those that lie inside another such.
function groupsOfFunction(name) {
  const isOwn = (group) => group.function === name;
  return groups.filter((group) => isOwn(group) && !ancestors(group.parent).some(isOwn));
}

function gutterOf(place) {
  const [copies, [definition] = []] = [loopsAt.get(place), definitionsAt.get(place)];
  if (copies) return groupFigures(copies);
  if (definition) return groupFigures(groupsOfFunction(definition.name));
  const memories = (memoriesAt.get(place) ?? []).map((memory) => `${memory.name}: ${memory.form_text}`);
  const ops = distinct((opsAt.get(place) ?? []).map(opName));
  return html("small", "", (memories.length ? memories : ops).join(", "));
}

function noteOf(place) {
  const copies = loopsAt.get(place) ?? [];
  const [{ loop } = {}] = heaviestFirst(copies);
  const delay = largest((criticalAt.get(place) ?? []).map((step) => step.delay_ns));
  return facts(
    copies.length > 1 && `${copies.length} copies`,
    loop && isSlow(loop) && loop.cause,
    delay > 0 && `${nanoseconds(delay)} of the critical path`,
  );
}

const isBuilt = (place) => opsAt.has(place) || loopsAt.has(place) || memoriesAt.has(place) || definitionsAt.has(place);

function sourceRow(className, gutter, line, toggle, ...text) {
  const margin = [html("span", "gutter", gutter), html("span", "number", line), toggle ?? html("span", "fold")];
  return html("div", `line ${className}`, margin, text);
}

function sourceLine(file, line, toggle) {
  const place = placeOf({ file, line });
  const text = [html("code", "", lines[file ?? ""][line]), html("small", "note", noteOf(place))];
  const element = sourceRow(isBuilt(place) ? "" : "idle", gutterOf(place), String(line), toggle, text);
  lineElements.set(place, element);
  return Object.assign(element, { onclick: () => select(lineSelection({ file, line })) });
}

function sourceFold(file, first, last, makeHead, isOpen) {
  const element = foldable(makeHead, () => sourceRows(file, first, last, false), isOpen);
  sourceFolds.push({ file, first, last, element });
  return element;
}

// The lines from `first` through `last`. `isOutermost` says that they lie in no function.
function sourceRows(file, first, last, isOutermost) {
  const [texts, rows] = [lines[file ?? ""], []];
  for (let next = first; next <= last;) {
    const [line, place] = [next, placeOf({ file, line: next })];
    const [definition] = definitionsAt.get(place) ?? [];
    let end = line;
    if (definition || loopsAt.has(place)) {
      end = Math.min(endOfBlock(texts, line, !definition), last);
      const isOpen = isShort || !definition || busyFunctions.has(definition.name);
      const head = (toggle) => sourceLine(file, line, toggle);
      rows.push(end > line ? sourceFold(file, line + 1, end, head, isOpen) : head());
    } else if (isOutermost && !isBuilt(place)) {
      while (end < last && !isBuilt(placeOf({ file, line: end + 1 }))) end++;
      const head = (toggle) => sourceRow("idle", null, null, toggle, html("small", "", count(end - line + 1, "line")));
      const isLong = end - line >= LONGEST_IDLE_STRETCH;
      rows.push(isLong ? sourceFold(file, line, end, head, false) : sourceRows(file, line, end, false));
    } else if (line in texts) {
      rows.push(sourceLine(file, line));
    }
    next = end + 1;
  }
  return rows;
}

function drawSource() {
  for (const [name, texts] of Object.entries(lines)) {
    const last = largest(Object.keys(texts).map(Number));
    const heading = html(
      "div",
      "heading",
      html("span", "gutter", figureHeadings()),
      html("span", "name", name || report.file),
    );
    if (last) byId("source").append(html("section", "", heading, sourceRows(name || undefined, 1, last, true)));
  }
}

// Unfolds what hides the first place, and marks them all.
function markInSource(places) {
  const [{ file, line } = {}] = places;
  // Unfolding adds the folds inside to the list that is being walked.
  for (const fold of sourceFolds)
    if (fold.file === file && fold.first <= line && line <= fold.last) fold.element.unfold();
  for (const element of byId("source").querySelectorAll(".marked")) element.classList.remove("marked");
  for (const place of places) lineElements.get(placeOf(place))?.classList.add("marked");
}

function scrollToLine(place, block) {
  lineElements.get(placeOf(place))?.scrollIntoView({ block, inline: "start" });
}
