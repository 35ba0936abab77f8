// The list of steps, the plot, and the address, which ends in a step's number or in the name of a view.

const ROW_PIXELS = 24;

/** The steps in the list, and the one that is shown. */
let listed = trace.steps;
let current;

/** Only the rows in view exist, so that any number of steps opens at once. */
function showRows() {
  const first = Math.floor($("steps").scrollTop / ROW_PIXELS);
  const rows = listed.slice(first, first + Math.ceil(innerHeight / ROW_PIXELS)).map((step) => {
    const cells = [String(step.number), trace.rules[step.rule].name].map((text) => element("span", {}, text));
    const row = element("div", { className: "row", onclick: () => go(step.number) }, ...cells, signed(step.change));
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
  const stairs = costs.map((cost, at) => `H${at / columns}V${1 - cost / (peak || 1)}`);
  const curve = `M0 ${1 - trace.before / (peak || 1)}${stairs.join("")}H1`;
  $("curve").setAttribute("d", curve);
  $("area").setAttribute("d", `${curve}V1H0Z`);
  $("peak").textContent = `${trace.target ? "Cost" : "Size"} over the steps, 0 to ${amount(peak)} ${trace.unit}`;
}

/** Adds to the browser's history, so that Back returns to what was shown before. */
function go(name) {
  if (name === undefined || location.hash === `#${name}`) return;
  history.pushState(null, "", `#${name}`);
  showAddressed();
}

function absence(name) {
  if (!/^\d+$/.test(name)) return `This page has no part “${name}”.`;
  const isFiltered = Number(name) >= 1 && Number(name) <= trace.firings;
  return isFiltered ? `Step ${name} was left out by --rule or --at.` : `There is no step ${name}: the run has ${counted(trace.firings, "firing")}.`;
}

function showAddressed() {
  // The steps that matter to a failure are the last.
  const name = location.hash.slice(1) || String((trace.failure && trace.steps.at(-1)?.number) || "overview");
  const text = new Map([["input", ["The input", trace.inputText, trace.inputLine]], ["output", ["The result, as rewarp opt prints it", trace.outputText, 1]]]).get(name);
  current = trace.steps.find((step) => String(step.number) === name);
  const view = current ? "step" : text ? "ir" : "summary-view";
  for (const section of ["step", "ir", "summary-view"]) $(section).hidden = section !== view;
  Object.assign($("notice"), { hidden: view !== "summary-view" || name === "overview", textContent: absence(name) });
  for (const link of $("views").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  $("marker").setAttribute("d", current ? `M${(current.index + 1.5) / columns} 0V1` : "");
  $("content").scrollTop = 0;
  if (current) showStep(current);
  else showConversion(text ? undefined : $("left").querySelector("[role=button]"));
  if (text) showText(...text);
  const [top, list] = [listed.indexOf(current) * ROW_PIXELS, $("steps")];
  showRows();
  if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_PIXELS - list.clientHeight));
  showRows();
}

function move(by) {
  const at = current?.index ?? -1;
  go((by > 0 ? listed.find((step) => step.index > at) : listed.findLast((step) => step.index < at))?.number);
}

trace.steps.forEach((step, index) => Object.assign(step, { index, change: sum(step.repriced.map((op) => op.after - op.before)) }));
document.title = `${trace.input}: rewarp explain`;
$("file").textContent = trace.input;
$("summary").textContent =
  `${counted(trace.firings, "firing")} · ${amount(trace.before)} → ${amount(trace.after)} ${trace.unit}${trace.target ? ` on ${trace.target}` : ""}`;
Object.assign($("failure"), { hidden: !trace.failure, textContent: trace.failure });
$("filter").append(new Option("All rules", ""), ...trace.rules.map((rule, index) => new Option(rule.name, index)));
$("filter").onchange = ({ target: { value } }) => {
  listed = trace.steps.filter((step) => value === "" || step.rule === Number(value));
  if (listed.includes(current)) showAddressed();
  else go(listed[0]?.number);
};
$("previous").onclick = () => move(-1);
$("next").onclick = () => move(1);
$("plot").onclick = ({ clientX }) => {
  const column = Math.floor((clientX / $("plot").clientWidth) * columns);
  go(trace.steps[Math.min(Math.max(column, 1), columns - 2) - 1]?.number);
};
$("steps").onscroll = onresize = showRows;
onhashchange = showAddressed;
onkeydown = (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const hasModifier = event.altKey || event.metaKey || event.ctrlKey || event.shiftKey;
  if (!by || hasModifier || event.target.matches("input, canvas, #ir-text")) return;
  // Otherwise the key would also scroll a pane or change the filter.
  event.preventDefault();
  move(by);
};
fillOverview();
showPlot();
showAddressed();
