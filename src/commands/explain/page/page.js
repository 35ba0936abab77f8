// The list of steps, the plot, and the step that is shown. The address ends in that step's number.

const $ = (id) => document.getElementById(id);
const trace = JSON.parse($("data").textContent);
const ROW_PIXELS = 24;
const RULE_WORDS = /(\/\/.*|"(?:[^"\\]|\\.)*")|(?<!\.)\b(Pattern|let|var|where|replace|rewrite|erase|with|if|then|else|for|in|is|while|match|fn|not|return)\b/g;

/** The steps in the list, and the one that is shown. */
let listed = trace.steps;
let current;

const amount = (cost) => cost.toLocaleString("en", { maximumFractionDigits: Math.abs(cost) < 100 ? 1 : 0 });
const counted = (count, noun) => `${amount(count)} ${noun}${count === 1 ? "" : "s"}`;

function change({ cost, earlier }) {
  const delta = cost === null || earlier === null ? 0 : cost - earlier;
  if (Math.abs(delta) < 0.05) return element("span", {});
  return element("span", { className: delta < 0 ? "falls" : "rises" }, (delta < 0 ? "−" : "+") + amount(Math.abs(delta)));
}

/** Only the rows in view exist, so that any number of steps opens at once. */
function showRows() {
  const first = Math.floor($("steps").scrollTop / ROW_PIXELS);
  const rows = listed.slice(first, first + Math.ceil(innerHeight / ROW_PIXELS)).map((step) => {
    const cells = [String(step.number), trace.rules[step.rule].name].map((text) => element("span", {}, text));
    const row = element("div", { className: "row", onclick: () => show(step) }, ...cells, change(step));
    row.style.height = `${ROW_PIXELS}px`;
    row.ariaCurrent = step === current ? "step" : null;
    return row;
  });
  $("rows").style.cssText = `height: ${listed.length * ROW_PIXELS}px; padding-top: ${first * ROW_PIXELS}px`;
  $("rows").replaceChildren(...rows);
}

/** The input has the first column and the result the last. */
const columns = trace.steps.length + 2;

function showPlot() {
  const costs = [trace.before, ...trace.steps.map((step) => step.cost), trace.after];
  const peak = costs.reduce((most, cost) => Math.max(most, cost), 0);
  const stairs = costs.map((cost, at) => (cost === null ? "" : `H${at / columns}V${1 - cost / (peak || 1)}`));
  const curve = `M0 ${1 - trace.before / (peak || 1)}${stairs.join("")}H1`;
  $("curve").setAttribute("d", curve);
  $("area").setAttribute("d", `${curve}V1H0Z`);
  $("peak").textContent = `${trace.target ? "Cost" : "Size"} over the steps, 0 to ${amount(peak)} ${trace.unit}`;
}

function showRule({ place, doc, text }) {
  $("place").textContent = place;
  $("doc").textContent = doc;
  const styled = (part, at) => (at % 3 === 0 ? part : element(at % 3 === 1 ? "i" : "b", {}, part ?? ""));
  $("rule").replaceChildren(...text.split(RULE_WORDS).map(styled));
}

function showConversion(row) {
  $("conversion").hidden = !row;
  if (!row) return;
  $("diff").querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  row.ariaPressed = true;
  const conversion = trace.conversions[row.conversion];
  const { kind, ns, bytes, barriers } = conversion.price ?? {};
  const memory = bytes ? [`${amount(bytes)} bytes`, counted(barriers, "barrier")] : [];
  $("price").textContent = [conversion.shape.join("×"), ...(kind ? [kind, `${amount(ns)} ns`] : []), ...memory].join(" · ");
  showLayouts(conversion, $("sides"), $("holder"));
}

function showDiff(step) {
  const rows = diffRows(step);
  const conversions = rows.filter((row) => row.conversion !== null);
  for (const row of conversions) {
    const onclick = () => showConversion(row);
    Object.assign(row, { role: "button", tabIndex: 0, title: "Show the layouts", onclick });
    row.onkeydown = ({ key }) => key === "Enter" && onclick();
  }
  $("diff").replaceChildren();
  rows.forEach((row) => $("diff").append(row));
  $("diff").scrollTop = 0;
  const ns = (row) => trace.conversions[row.conversion].price?.ns ?? 0;
  showConversion(conversions.reduce((costliest, row) => (ns(row) > ns(costliest) ? row : costliest), conversions[0]));
}

function show(step) {
  if (!step) return;
  current = step;
  history.replaceState(null, "", `#${step.number}`);
  $("title").textContent = `Step ${step.number}: ${trace.rules[step.rule].name}`;
  const line = step.line === null ? [] : [`line ${step.line}`];
  const cost = step.cost === null ? [] : [`then ${amount(step.cost)} ${trace.unit}`];
  const size = `${amount(step.removed.length)} out, ${amount(step.added.length)} in`;
  $("facts").replaceChildren([...line, size, ...cost].join(" · "), " ", change(step));
  $("marker").setAttribute("d", `M${(step.index + 1.5) / columns} 0V1`);
  showRule(trace.rules[step.rule]);
  showDiff(step);
  const [top, list] = [listed.indexOf(step) * ROW_PIXELS, $("steps")];
  showRows();
  if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_PIXELS - list.clientHeight));
  showRows();
}

function showSummary() {
  document.title = `${trace.input}: rewarp explain`;
  $("input").textContent = trace.input;
  const costs = [trace.before, trace.after].filter((cost) => cost !== null).map(amount).join(" → ");
  $("summary").textContent =
    `${counted(trace.firings, "firing")} · ${costs} ${trace.unit}${trace.target ? ` on ${trace.target}` : ""}`;
  Object.assign($("failure"), { hidden: !trace.failure, textContent: trace.failure });
  $("step").hidden = trace.steps.length === 0;
  $("remarks").hidden = trace.remarks.length === 0;
  $("unfired").hidden = trace.unfired.length === 0;
  trace.remarks.forEach((remark) => $("remarks").append(element("pre", {}, remark)));
  for (const [title, ...reasons] of trace.unfired.map((text) => text.trimEnd().split("\n"))) {
    const parts = [element("summary", {}, title), element("pre", {}, reasons.join("\n"))];
    const open = trace.steps.length === 0;
    $("unfired").append(reasons.length ? element("details", { open }, ...parts) : element("p", {}, title));
  }
}

const move = (by) => show(by > 0 ? listed.find((step) => step.index > current.index) : listed.findLast((step) => step.index < current.index));
const addressed = () => trace.steps.find((step) => `#${step.number}` === location.hash);

// A step's change is known if the firing just before it was priced.
trace.steps.forEach((step, index) => {
  const before = trace.steps[index - 1] ?? { number: 0, cost: trace.before };
  Object.assign(step, { index, earlier: before.number === step.number - 1 ? before.cost : null });
});
$("filter").append(new Option("All rules", ""), ...trace.rules.map((rule, index) => new Option(rule.name, index)));
$("filter").onchange = ({ target: { value } }) => {
  listed = trace.steps.filter((step) => value === "" || step.rule === Number(value));
  show(listed.includes(current) ? current : listed[0]);
};
$("previous").onclick = () => move(-1);
$("next").onclick = () => move(1);
$("plot").onclick = ({ clientX }) => {
  const column = Math.floor((clientX / $("plot").clientWidth) * columns);
  show(trace.steps[Math.min(Math.max(column, 1), columns - 2) - 1]);
};
$("steps").onscroll = onresize = showRows;
onhashchange = () => show(addressed());
onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (by && !event.altKey && !event.metaKey && event.target !== $("filter")) move(by);
};
showSummary();
showPlot();
// The steps that matter to a failure are the last.
show(addressed() ?? trace.steps.at(trace.failure ? -1 : 0));
