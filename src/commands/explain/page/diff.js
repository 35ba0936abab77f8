// A firing's lines in reading order, with the words that changed marked.

/** An element whose children are elements or text. No string is ever read as markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** What an op's old and new lines have in common: its results, or else its name and first operand. */
function identity(text) {
  return /^\s*(%[^=]*=|[^:,]*)/.exec(text)[1];
}

/** Each removed line goes above the one that takes its place; those without one come first. */
function pairLines(step) {
  const waiting = new Map();
  for (const line of step.removed.toReversed()) {
    const key = identity(line[0]);
    (waiting.get(key) ?? waiting.set(key, []).get(key)).push(line);
  }
  const pairs = step.added.map((added) => [waiting.get(identity(added[0]))?.pop(), added]);
  const paired = new Set(pairs.map(([removed]) => removed));
  return step.removed.filter((line) => !paired.has(line)).map((line) => [line]).concat(pairs);
}

/** Marks the words of a line that the other one has less often. */
function marked(text, other) {
  const words = (line) => line.match(/[%#]?[\w.$]+|[^\w%#]+|./gu) ?? [];
  if (other === undefined) return [text];
  const counts = new Map();
  for (const word of words(other)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return words(text).map((word) => {
    const left = counts.get(word) ?? 0;
    counts.set(word, left - 1);
    return left > 0 || !/\w/.test(word) ? word : element("mark", {}, word);
  });
}

/** The rows of a step. A row that is a conversion has the index of that as its `conversion`. */
function diffRows(step) {
  const row = (className, sign, line, other) =>
    line ? [element("div", { className, conversion: line[1] }, sign, ...marked(line[0], other?.[0]))] : [];
  return pairLines(step).flatMap(([removed, added]) =>
    [...row("removed", "- ", removed, added), ...row("added", "+ ", added, removed)]);
}

