// The trace, and small helpers.

const $ = (id) => document.getElementById(id);
const trace = JSON.parse($("data").textContent);

/** An element whose children are elements or text. No string is ever read as markup. */
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const amount = (cost) => cost.toLocaleString("en", { maximumFractionDigits: Math.abs(cost) < 100 ? 1 : 0, signDisplay: "negative" });
const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Less than this is rounding. */
const LEAST = 0.05;

function signed(change) {
  if (Math.abs(change) < LEAST) return element("span", { className: "faint" }, "0");
  const [className, sign] = change < 0 ? ["falls", "−"] : ["rises", "+"];
  return element("span", { className }, sign + amount(Math.abs(change)));
}

/** A table of `[change, text]`. */
function changes(rows) {
  const row = ([change, text]) => element("tr", {}, element("td", {}, signed(change)), element("td", {}, text));
  return element("table", {}, ...rows.map(row));
}

