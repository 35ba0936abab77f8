// A firing's lines in reading order, with the words that changed marked.

/** Lines with more pairs of words than this are compared by position. */
const MOST_PAIRS = 250_000;
const NAMES_IN_SUMMARY = 4;

/** What an op's old and new lines have in common: its results, or else its name and first operand. */
function identity(line) {
  return /^\s*(%[^=]*=|[^:,]*)/.exec(line.text)[1];
}

/** Each removed line goes above the one that takes its place; those without one come first. */
function pairLines(step) {
  const stay = new Set(step.added.map((line) => line.op));
  const changed = new Map(step.removed.filter((line) => stay.has(line.op)).map((line) => [line.op, line]));
  const erased = Map.groupBy(step.removed.filter((line) => !stay.has(line.op)).reverse(), identity);
  const pairs = step.added.map((added) => [changed.get(added.op) ?? erased.get(identity(added))?.pop(), added]);
  const paired = new Set(pairs.map(([removed]) => removed));
  return step.removed.filter((line) => !paired.has(line)).map((line) => [line]).concat(pairs);
}

/** For each word, whether it is in the longest sequence that both lists have in the same order. */
function common(own, other) {
  if (own.length * other.length > MOST_PAIRS) return own.map((word, at) => word === other[at]);
  const longest = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--) {
    for (let j = other.length - 1; j >= 0; j--) {
      longest[i][j] = own[i] === other[j] ? longest[i + 1][j + 1] + 1 : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  let j = 0;
  return own.map((word, i) => {
    while (j < other.length && word !== other[j] && longest[i][j + 1] > longest[i + 1][j]) j++;
    return word === other[j] && ++j > 0;
  });
}

function marked(text, other) {
  if (other === undefined) return [text];
  // With its punctuation as one word, a list cannot be matched up by its commas alone.
  const split = (line) => line.split(/([%#]?[\p{L}\p{N}_.$]+)/u);
  const words = (parts) => parts.filter((_, at) => at % 2);
  const parts = split(text);
  const kept = common(words(parts), words(split(other)));
  return parts.map((part, at) => (at % 2 && !kept[at >> 1] ? element("mark", {}, part) : part));
}

/** The rows of some pairs. Each has its `line`. */
function diffRows(pairs) {
  const row = (className, sign, line, other) =>
    line ? [element("div", { className, line }, sign, ...marked(line.text, other?.text))] : [];
  return pairs.flatMap(([removed, added]) => [...row("removed", "- ", removed, added), ...row("added", "+ ", added, removed)]);
}

/** As in `Erases 2 ttg.convert_layout. Changes 40 arith.mulf, 3 tt.reduce.` */
function diffSummary(step) {
  const [was, is] = [step.removed, step.added].map((lines) => new Set(lines.map((line) => line.op)));
  const sentence = (verb, lines) => {
    const groups = [...Map.groupBy(lines, (line) => line.name)].sort((a, b) => b[1].length - a[1].length);
    const named = groups.slice(0, NAMES_IN_SUMMARY).map(([name, group]) => `${amount(group.length)} ${name}`);
    const others = sum(groups.slice(NAMES_IN_SUMMARY).map(([, group]) => group.length));
    return lines.length ? [`${verb} ${[...named, ...(others ? [counted(others, "other")] : [])].join(", ")}.`] : [];
  };
  return [
    ...sentence("Erases", step.removed.filter((line) => !is.has(line.op))),
    ...sentence("Builds", step.added.filter((line) => !was.has(line.op))),
    ...sentence("Changes", step.added.filter((line) => was.has(line.op))),
  ].join(" ");
}

