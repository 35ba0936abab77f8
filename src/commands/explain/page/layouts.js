// The two layouts of a conversion, over the same elements. Hue tells warps apart, and lightness lanes.

const MOST_PER_SIDE = 128;
const SHORTEST_ROW = 16;
const PICTURE_PIXELS = 256;

/** `[register, lane, warp, block]` of the first slot that holds an element. */
function holderOf(side, index) {
  const holder = [0, 0, 0, 0];
  side.owners.forEach((parts, bit) => {
    if ((index >>> bit) & 1) parts.forEach((part, level) => (holder[level] ^= part));
  });
  return holder;
}

/** The corner of the tensor that is drawn: its last dimensions across, and the others down. */
function windowOf(shape) {
  const elements = shape.reduce((product, size) => product * size, 1);
  const across = shape.reduceRight((product, size) => (product < SHORTEST_ROW ? product * size : product), 1);
  // What would be a single row is wrapped.
  const width = across < elements ? across : Math.min(elements, 2 * SHORTEST_ROW);
  const [rows, columns] = [elements / width, width].map((count) => Math.min(count, MOST_PER_SIDE));
  const cell = Math.min(PICTURE_PIXELS / Math.max(rows, columns), 32);
  return { width, rows, columns, cell, isWhole: rows * columns === elements };
}

function paint(canvas, side, { width, rows, columns, cell }, lit) {
  const scale = Math.ceil(devicePixelRatio);
  [canvas.width, canvas.height] = [columns * cell * scale, rows * cell * scale];
  canvas.style.width = `${columns * cell}px`;
  const context = canvas.getContext("2d");
  context.scale(scale, scale);
  const [, lanes, warps] = side.counts;
  const thread = ([, lane, warp, block]) => (block * warps + warp) * lanes + lane;
  const threadAt = (row, column) => thread(holderOf(side, row * width + column));
  const litThread = lit === undefined ? -1 : thread(holderOf(side, lit));
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++) {
      const own = threadAt(row, column);
      const hue = 200 + 137 * Math.floor(own / lanes);
      context.fillStyle = own === litThread ? "#111" : `hsl(${hue} 70% ${88 - (48 * (own % lanes)) / lanes}%)`;
      // A gap parts threads, where there is room for one.
      const gap = (other) => (cell >= 4 && other !== own ? 0.5 : 0);
      const [right, below] = [gap(threadAt(row, column + 1)), gap(threadAt(row + 1, column))];
      context.fillRect(column * cell, row * cell, cell - right, cell - below);
    }
  }
}

function coordinatesOf(shape, index) {
  return shape.map((size, dim) => Math.floor(index / shape.slice(dim + 1).reduce((a, b) => a * b, 1)) % size);
}

/** Draws into `sides`, and says in `note` what is under the pointer. */
function showLayouts({ shape, sides }, container, note) {
  const view = windowOf(shape);
  const corner = view.isWhole ? "" : ` The first ${view.rows} rows and ${view.columns} columns are shown.`;
  const legend = `A hue for each warp, a shade for each lane.${corner} Point at an element to see its threads.`;
  const names = ["From", "To"];
  const canvases = sides.map(() => element("canvas", {}));
  const light = (index) => {
    sides.forEach((side, which) => paint(canvases[which], side, view, index));
    const describe = (side, which) => {
      const [register, lane, warp, block] = holderOf(side, index);
      const copies = side.copies > 1 ? `, first of ${side.copies} copies` : "";
      const inBlock = side.counts[3] > 1 ? `block ${block}, ` : "";
      return `${names[which]}: ${inBlock}warp ${warp}, lane ${lane}, register ${register}${copies}`;
    };
    note.textContent = index === undefined
      ? legend
      : [`Element [${coordinatesOf(shape, index).join(", ")}]`, ...sides.map(describe)].join("\n");
  };
  for (const canvas of canvases) {
    const place = (offset, extent, count) => Math.min(Math.max(Math.floor((offset / extent) * count), 0), count - 1);
    canvas.onpointerleave = () => light();
    canvas.onpointermove = ({ offsetX, offsetY }) =>
      light(place(offsetY, canvas.clientHeight, view.rows) * view.width + place(offsetX, canvas.clientWidth, view.columns));
  }
  const figure = (side, which) =>
    element("figure", {}, canvases[which], element("figcaption", {}, `${names[which]} ${side.encoding}`));
  container.replaceChildren(...sides.map(figure));
  light();
}

