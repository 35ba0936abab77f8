// What the main part shows: the overview, a step, or the text of the IR.

const RULE_WORDS = /(\/\/.*|"(?:[^"\\]|\\.)*")|(?<!\.)\b(Pattern|let|var|where|replace|rewrite|erase|fire|explore|visit|minimize|pay|require|with|if|then|else|for|in|is|while|match|fn|not|return)\b/g;
/** A longer diff first shows only its conversions, or else its start. */
const LONG_DIFF = 150;
const COSTS_SHOWN = 4;

/** Shows the layouts of the conversion that a row stands for. */
function showConversion(row) {
  $("conversion").hidden = !row;
  document.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
  if (!row) return;
  row.ariaPressed = true;
  const conversion = trace.conversions[row.line.conversion];
  const { kind, ns, bytes, barriers } = conversion.price ?? {};
  const memory = bytes ? [`${amount(bytes)} bytes`, counted(barriers, "barrier")] : [];
  $("op").textContent = row.line.text.trim().split(" : ")[0];
  $("price").textContent = [conversion.shape.join("×"), ...(kind ? [kind, `${amount(ns)} ns a run`] : []), ...memory].join(" · ");
  showLayouts(conversion);
}

/** Makes buttons of the rows that are conversions, and gives those. */
function offerConversions(rows) {
  const conversions = rows.filter((row) => row.line.conversion !== null);
  for (const row of conversions) {
    const onclick = () => {
      showConversion(row);
      $("conversion").scrollIntoView({ block: "nearest" });
    };
    Object.assign(row, { role: "button", tabIndex: 0, title: "Show the layouts", onclick });
    row.onkeydown = ({ key }) => key === "Enter" && onclick();
  }
  return conversions;
}

function showDiff(step, isWhole) {
  const pairs = pairLines(step);
  const converting = pairs.filter((pair) => pair.some((line) => line && line.conversion !== null));
  const shown = isWhole || pairs.length <= LONG_DIFF ? pairs : (converting.length ? converting : pairs).slice(0, LONG_DIFF);
  const rows = diffRows(shown);
  $("diff").replaceChildren();
  rows.forEach((row) => $("diff").append(row));
  $("diff").scrollTop = 0;
  const lines = step.removed.length + step.added.length;
  $("whole").hidden = shown === pairs;
  $("whole").textContent = `Show all ${amount(lines)} lines, not only these ${amount(rows.length)}`;
  $("whole").onclick = () => showDiff(step, true);
  const conversions = offerConversions(rows);
  const ns = (row) => trace.conversions[row.line.conversion].price?.ns ?? 0;
  showConversion(conversions.reduce((costliest, row) => (ns(row) > ns(costliest) ? row : costliest), conversions[0]));
}

/** The largest changes of cost: by line, and then by the op's name. */
function costRows(step) {
  const largestFirst = (ops, key) =>
    [...Map.groupBy(ops, key)]
      .map(([what, group]) => ({ what, group, change: sum(group.map((op) => op.after - op.before)) }))
      .sort((a, b) => Math.abs(b.change) - Math.abs(a.change));
  const lines = largestFirst(step.repriced, (op) => `${op.name} (${op.position})`);
  const names = largestFirst(lines.splice(COSTS_SHOWN).flatMap(({ group }) => group), (op) => `${op.name} elsewhere`);
  const others = largestFirst(names.splice(COSTS_SHOWN).flatMap(({ group }) => group), () => "other ops");
  return [...lines, ...names, ...others].map(({ what, group, change }) => {
    const [before, after] = ["before", "after"].map((side) => amount(sum(group.map((op) => op[side]))));
    const runs = [...new Set(group.flatMap((op) => op.runs).filter((count) => count > 0))];
    const often = runs.some((count) => count !== 1) ? `, run ${runs.map(amount).join(" or ")} times` : "";
    return [change, `${group.length > 1 ? `${group.length} × ` : ""}${what}${often}: ${before} → ${after}`];
  });
}

function showCosts(step) {
  $("costs").hidden = !trace.target || step.repriced.length === 0;
  $("cost-rows").replaceChildren(changes(costRows(step)));
  $("choice").hidden = !step.choice;
  if (!step.choice) return;
  const [change, terms] = step.choice;
  const clash = step.change >= LEAST && change < 0 ? " That is why it takes a step whose estimated time rises." : "";
  $("verdict").replaceChildren("The rule decides by prices of its own, which may weigh more than time. By those, this step is ", signed(change), ` ns.${clash}`);
  $("terms").replaceChildren(changes(terms));
}

function showStep(step) {
  const { name, place, doc, text } = trace.rules[step.rule];
  $("title").textContent = `Step ${step.number}: ${name}`;
  const line = step.line === null ? "" : `line ${step.line} · `;
  $("facts").replaceChildren(line, signed(step.change), ` ${trace.unit}, to ${amount(step.cost)}`);
  $("touched").textContent = diffSummary(step);
  $("place").textContent = place;
  $("doc").replaceChildren(...doc.split(/\n\s*\n/).map((paragraph) => element("p", {}, paragraph)));
  const styled = (part, at) => (at % 3 === 0 ? part : element(at % 3 === 1 ? "i" : "b", {}, part ?? ""));
  $("rule").replaceChildren(...text.split(RULE_WORDS).map(styled));
  showCosts(step);
  showDiff(step);
}

function showText(title, text, firstLine) {
  const lines = text.trimEnd().split(/\r?\n/);
  const width = String(firstLine + lines.length).length;
  $("ir-title").textContent = title;
  $("ir-text").textContent = lines.map((line, at) => `${String(firstLine + at).padStart(width)}  ${line}`).join("\n");
}

function conversionLeft(line, rank) {
  const row = element("div", { line }, line.text);
  offerConversions([row]);
  const cost = trace.target ? ` · ${amount(line.ns)} ns${line.runs === 1 ? "" : ` in ${amount(line.runs)} runs`}` : "";
  const why = line.why ?? `Ask with \`rewarp explain --at '${line.place}'\`.`;
  const reason = why ? element("pre", {}, why) : element("p", {}, "No choice of these rules weighed it.");
  const parts = [element("summary", {}, line.position + cost), element("div", { className: "lines" }, row), reason];
  return element("details", { open: rank === 0 }, ...parts);
}

/** Once, as the page opens. */
function fillOverview() {
  const last = trace.steps.at(-1);
  const rest = trace.after - (last?.cost ?? trace.before);
  const isWhole = trace.steps.length === trace.firings;
  $("rest").hidden = !isWhole || Math.abs(rest) < LEAST;
  $("rest").replaceChildren("Beside the steps, erasing dead ops and effects on ops that no step touched come to ", signed(rest), ` ${trace.unit}.`);
  $("left").hidden = trace.left.length === 0;
  $("left-title").textContent = `${counted(trace.left.length, "conversion")} left`;
  trace.left.forEach((line, rank) => $("left").append(conversionLeft(line, rank)));
  $("remarks").hidden = trace.remarks.length === 0;
  trace.remarks.forEach((remark) => $("remarks").append(element("pre", {}, remark)));
  $("unfired").hidden = trace.unfired.length === 0;
  for (const [title, ...reasons] of trace.unfired.map((text) => text.trimEnd().split("\n"))) {
    const parts = [element("summary", {}, title.replace(/:$/, "")), element("pre", {}, reasons.join("\n"))];
    const open = trace.steps.length === 0;
    $("unfired").append(reasons.length ? element("details", { open }, ...parts) : element("p", {}, title));
  }
}

