// The two layouts of a conversion, over the same elements. Hue tells warps apart, and lightness lanes.

const MOST_COLUMNS = 64;
const MOST_ROWS = 72;
const SHORTEST_ROW = 16;
/** Of a cell in the canvas, which the page then scales. */
const CELL_PIXELS = 12;

/** `[register, lane, warp, block]` of the first slot that holds an element. */
function holderOf(side, index) {
  const holder = [0, 0, 0, 0];
  side.owners.forEach((parts, bit) => {
    if ((index >>> bit) & 1) parts.forEach((part, level) => (holder[level] ^= part));
  });
  return holder;
}

/**
 * How a tensor is drawn: its last dimensions across, and the others down. Long rows are cut into bands, one below
 * another. If there is still too much, one part is shown at a time.
 */
function viewOf(shape) {
  const elements = shape.reduce((product, size) => product * size, 1);
  const across = shape.reduceRight((product, size) => (product < SHORTEST_ROW ? product * size : product), 1);
  // What would be a single row is wrapped.
  const width = across < elements ? across : Math.min(elements, 2 * SHORTEST_ROW);
  const [rows, columns] = [elements / width, width].map((count) => Math.min(count, MOST_COLUMNS));
  const bands = Math.min(width / columns, 2 ** Math.floor(Math.log2((MOST_ROWS + 1) / (rows + 1))));
  return { elements, width, rows, columns, bands, height: bands * (rows + 1) - 1 };
}

/** The element that a cell shows, in the part that holds the element `near`. Between two bands, there is none. */
function elementAt({ width, rows, columns, bands }, near, y, x) {
  const start = (position, size) => position - (position % size);
  const [top, left] = [start(Math.floor(near / width), rows), start(near % width, columns * bands)];
  const [band, row] = [Math.floor(y / (rows + 1)), y % (rows + 1)];
  return row < rows ? (top + row) * width + left + band * columns + x : undefined;
}

function paint(canvas, side, view, near, chosen) {
  [canvas.width, canvas.height] = [view.columns * CELL_PIXELS, view.height * CELL_PIXELS];
  const context = canvas.getContext("2d");
  const [, lanes, warps] = side.counts;
  const threadOf = (index) => {
    const [, lane, warp, block] = holderOf(side, index);
    return (block * warps + warp) * lanes + lane;
  };
  const lit = chosen === undefined ? -1 : threadOf(chosen);
  for (let y = 0; y < view.height; y++) {
    for (let x = 0; x < view.columns; x++) {
      const index = elementAt(view, near, y, x);
      if (index === undefined) break;
      const own = threadOf(index);
      const shade = `hsl(${200 + 137 * Math.floor(own / lanes)} 70% ${88 - (48 * (own % lanes)) / lanes}%)`;
      context.fillStyle = index === chosen ? "#e00" : own === lit ? "#111" : shade;
      // A gap parts threads.
      const [right, below] = [1, view.width].map((step) => Number(threadOf(index + step) !== own));
      context.fillRect(x * CELL_PIXELS, y * CELL_PIXELS, CELL_PIXELS - right, CELL_PIXELS - below);
    }
  }
}

function coordinatesOf(shape, index) {
  return shape.map((size, dim) => Math.floor(index / shape.slice(dim + 1).reduce((a, b) => a * b, 1)) % size);
}

/** The element whose coordinates have been typed, if they are those of one. */
function typedElement(shape, text) {
  const typed = (text.match(/-?\d+/g) ?? []).map(Number);
  const fits = typed.length === shape.length && typed.every((coordinate, dim) => coordinate >= 0 && coordinate < shape[dim]);
  return fits ? typed.reduce((index, coordinate, dim) => index * shape[dim] + coordinate, 0) : undefined;
}

function legendOf(shape, view, near) {
  const [first, last] = [[0, 0], [view.height - 1, view.columns - 1]].map(([y, x]) => elementAt(view, near, y, x));
  const [from, to] = [first, last].map((index) => `[${coordinatesOf(shape, index).join(", ")}]`);
  const part = last - first + 1 < view.elements ? ` Shown: ${from} to ${to}; choose an element to see its part.` : "";
  const bands = view.bands > 1 ? ` Each band goes on for ${view.columns} more columns.` : "";
  return `A hue for each warp, a shade for each lane.${bands}${part}`;
}

/** Draws both layouts. An element is chosen by pointing, touching, the arrow keys or typing. */
function showLayouts({ shape, sides }) {
  const view = viewOf(shape);
  const names = ["From", "To"];
  const canvases = names.map((name) => element("canvas", { tabIndex: 0, ariaLabel: `${name} layout; the arrow keys choose an element` }));
  let near = 0;
  const choose = (index, isTyped) => {
    near = index ?? near;
    sides.forEach((side, which) => paint(canvases[which], side, view, near, index));
    const describe = (side, which) => {
      const [register, lane, warp, block] = holderOf(side, index);
      const copies = side.copies > 1 ? `, first of ${side.copies} copies` : "";
      const inBlock = side.counts[3] > 1 ? `block ${block}, ` : "";
      return `${names[which]}: ${inBlock}warp ${warp}, lane ${lane}, register ${register}${copies}`;
    };
    const advice = isTyped && $("element").value ? `There is no such element in ${shape.join("×")}.` : "Point at an element, or type its coordinates.";
    $("holder").textContent = index === undefined ? advice : sides.map(describe).join("\n");
    $("legend").textContent = legendOf(shape, view, near);
    if (!isTyped) $("element").value = index === undefined ? "" : coordinatesOf(shape, index).join(", ");
  };
  for (const canvas of canvases) {
    const cell = (offset, extent, count) => Math.min(Math.max(Math.floor((offset / extent) * count), 0), count - 1);
    canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) =>
      choose(elementAt(view, near, cell(offsetY, canvas.clientHeight, view.height), cell(offsetX, canvas.clientWidth, view.columns)));
    canvas.onkeydown = (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -view.width, ArrowDown: view.width }[event.key];
      if (!by) return;
      event.preventDefault();
      choose(near + by >= 0 && near + by < view.elements ? near + by : near);
    };
  }
  $("element").placeholder = shape.map(() => 0).join(", ");
  $("element").oninput = () => choose(typedElement(shape, $("element").value), true);
  const figure = (side, which) => element("figure", {}, element("b", {}, names[which]), canvases[which], element("figcaption", {}, side.encoding));
  $("sides").replaceChildren(...sides.map(figure));
  choose();
}

