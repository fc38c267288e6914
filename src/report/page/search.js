// Finds ops by line, by op and by name. Typing marks every match, and Enter goes from one to the next.
"use strict";

// Everything with a line: the ops of each stage, and the nodes themselves.
function searchable() {
  const results = groupBy(
    channels.filter(({ name }) => name),
    ({ from }) => from,
  );
  const entry = (op, node, names) => {
    const terms = [op.op, op.written, op.detail, op.memory, ...names.filter(Boolean).map((name) => `%${name}`)];
    return { node, file: op.file, line: op.line, text: words(...terms).toLowerCase() };
  };
  return nodes.flatMap((node, index) => [
    ...(node.ops ?? []).map((op) => entry(op, index, [op.name, op.memory])),
    entry(node, index, [node.name, node.source_name, ...(results.get(index) ?? []).map(({ name }) => name)]),
  ]);
}

// The places where the source has this text.
function linesWith(query) {
  const inFile = ([name, texts]) => {
    const found = Object.keys(texts).filter((line) => texts[line].toLowerCase().includes(query));
    return found.map((line) => placeOf({ file: name || undefined, line }));
  };
  return new Set(Object.entries(lines).flatMap(inFile));
}

// A line is `16`, `line 16`, `line 16 of util.h` or `util.h:16`. A name that no op has kept, such as a
// value that was fused away, finds the ops on the lines that spell it.
function find(entries, query) {
  const [, before, line, after] = /^(?:line\s*|(.*):)?(\d+)(?:\s+of\s+(.+))?$/.exec(query) ?? [];
  if (line) {
    const isInFile = ({ file }) => (file ?? report.file).toLowerCase().endsWith(before ?? after ?? "");
    return entries.filter((entry) => entry.line === Number(line) && isInFile(entry));
  }
  const withoutDialect = query.replace(/^(arith|handshake|memref|math|comb|hw|scf|affine|spirv)\./, "");
  for (const text of [query, withoutDialect]) {
    const found = entries.filter((entry) => entry.text.includes(text));
    if (found.length) return found;
  }
  const places = linesWith(query);
  return entries.filter((entry) => places.has(placeOf(entry)));
}

function enableSearch() {
  let [entries, matches, position] = [null, [], 0];
  byId("search").oninput = ({ target }) => {
    const query = target.value.trim().toLowerCase();
    const found = query ? find((entries ??= searchable()), query) : [];
    // The graph has a match for each node, and the source one for each line.
    matches = [...groupBy(found, shownView === "graph" ? ({ node }) => node : placeOf).values()].map(
      ([first]) => first,
    );
    position = 0;
    byId("found").textContent = query ? `${matches.length} found` : "";
    (found.length ? goTo : select)({ nodes: distinct(found.map(({ node }) => node)), places: matches });
  };
  byId("search").onkeydown = ({ key }) => {
    if (key !== "Enter" || !matches.length) return;
    const match = matches[position % matches.length];
    byId("found").textContent = `${(position++ % matches.length) + 1} of ${matches.length}`;
    goTo(shownView === "graph" ? nodeSelection(match.node) : lineSelection(match));
  };
}
