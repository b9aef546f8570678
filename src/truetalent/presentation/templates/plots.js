import { findColumn, parseNumber, report } from "./data.js";
import { createElement, createShape } from "./elements.js";

const MARGIN = { left: 50, right: 14, top: 10, bottom: 42 };
const CHARACTER_WIDTH = 6.6;
// A column with intervals -> the column of what was observed.
export const OBSERVED_NAMES = { estimate: "observed", talent_war: "war" };
export const RANGE_LABEL = `Range that holds it with a chance of ${report.probability}`;

function findExtent(values) {
  const finite = values.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const padding = 0.05 * (high - low) || 0.5;
  return [low - padding, high + padding];
}

function createScale([low, high], start, end) {
  return (value) => start + ((value - low) / (high - low)) * (end - start);
}

const isWithin = ([low, high], value) => value >= low && value <= high;

function listTicks([low, high], count, minimumStep) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const steps = [1, 2, 5, 10].map((factor) => Math.max(factor * power, minimumStep));
  const step = steps.find((size) => (high - low) / size <= count);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

const countDecimals = (sample) => sample.match(/\.(\d+)/)?.[1].length ?? 0;

// A tick takes the notation of a `sample` cell, such as .312 or 25.1%.
function formatTick(value, sample) {
  const text = value.toFixed(countDecimals(sample));
  if (sample.endsWith("%")) return `${text}%`;
  return countDecimals(sample) > 2 ? text.replace(/^(-?)0\./, "$1.") : text;
}

const listBounds = (cell) => [cell.value, parseNumber(cell.lower), parseNumber(cell.upper)];

// Return the function that draws one row's interval of the column `name`, on the scale of `rows`.
export function createIntervalDrawer(rows, name) {
  const observedName = OBSERVED_NAMES[name];
  const listValues = (row) => [
    ...listBounds(row.cells[name]),
    parseNumber(row.group?.average),
    // A few trials' observed rate would flatten every bar.
    row.isRegular || report.isRoster ? row.cells[observedName]?.value : Number.NaN,
  ];
  const extent = findExtent(rows.flatMap(listValues));
  const scale = createScale(extent, 0, 100);
  const getX = (value) => `${scale(value).toFixed(1)}%`;
  return (row) => {
    const cell = row.cells[name];
    if (cell.lower === undefined) return null;
    const [value, lower, upper] = listBounds(cell).map(getX);
    const [average, observed] = [parseNumber(row.group?.average), row.cells[observedName]?.value];
    return createShape(
      "svg",
      { class: "interval", role: "img", "aria-label": `${cell.lower} to ${cell.upper}` },
      Number.isFinite(average) &&
        createShape("line", { class: "reference", x1: getX(average), x2: getX(average), y2: 22 }),
      createShape("line", { class: "range", x1: lower, x2: upper, y1: 11, y2: 11 }),
      isWithin(extent, observed) &&
        createShape("circle", { class: "observed", cx: getX(observed), cy: 11, r: 3.5 }),
      createShape("circle", { class: "estimate", cx: value, cy: 11, r: 4 }),
    );
  };
}

export function drawPercentile(cell) {
  if (!Number.isFinite(cell.value)) return null;
  const x = `${8 + 0.84 * cell.value}%`;
  const grade = cell.value > 66 ? "high" : cell.value < 34 ? "low" : "middle";
  return createShape(
    "svg",
    { class: `interval ${grade}`, role: "img", "aria-label": `Percentile ${cell.text}` },
    createShape("line", { class: "track", x1: "8%", x2: "92%", y1: 11, y2: 11 }),
    createShape("line", { class: "bar", x1: "8%", x2: x, y1: 11, y2: 11 }),
    createShape("circle", { cx: x, cy: 11, r: 11 }),
    createShape("text", { x, y: 15 }, cell.text),
  );
}

// `drawMarks` takes the scales. The chart is redrawn at its own width, so that text keeps its size.
function createChart({ x, y, description, drawMarks }) {
  const container = createElement("div", { class: "chart" });
  const draw = (width) => {
    const height = Math.round(Math.min(Math.max(0.62 * width, 250), 370));
    const [right, bottom] = [width - MARGIN.right, height - MARGIN.bottom];
    const scaleX = createScale(x.extent, MARGIN.left, right);
    const scaleY = createScale(y.extent, bottom, MARGIN.top);
    const mapTicks = (axis, count, drawTick) =>
      listTicks(axis.extent, count, 10 ** -countDecimals(axis.sample)).map((tick) =>
        drawTick(tick, formatTick(tick, axis.sample)),
      );
    const chart = createShape(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
      mapTicks(y, 6, (tick, text) => [
        createShape("path", { class: "grid", d: `M${MARGIN.left} ${scaleY(tick)}H${right}` }),
        createShape("text", { class: "end", x: MARGIN.left - 5, y: scaleY(tick) + 4 }, text),
      ]),
      mapTicks(x, width / 60, (tick, text) =>
        createShape("text", { x: scaleX(tick), y: bottom + 17 }, text),
      ),
      createShape("text", { x: (MARGIN.left + right) / 2, y: height - 5 }, x.label),
      createShape("text", { transform: `translate(11 ${bottom / 2}) rotate(-90)` }, y.label),
      drawMarks(scaleX, scaleY, right),
    );
    container.replaceChildren(chart);
  };
  let drawnWidth = 600;
  draw(drawnWidth);
  const observer = new ResizeObserver(() => {
    const width = container.clientWidth;
    // Drawing changes the height, which must not happen while sizes are being reported.
    if (width && width !== drawnWidth) requestAnimationFrame(() => draw(width));
    drawnWidth = width || drawnWidth;
  });
  observer.observe(container);
  return container;
}

// Label `points` in order, and omit a label that would cover another.
function drawLabels(points, right) {
  const boxes = [];
  return points.map(({ x, y, name }) => {
    const text = name.length > 22 ? `${name.slice(0, 21)}…` : name;
    const width = CHARACTER_WIDTH * text.length;
    const isFree = ({ left, top }) =>
      left > MARGIN.left &&
      left + width < right &&
      top > MARGIN.top &&
      boxes.every((b) => Math.abs(b.top - top) > 13 || b.left > left + width || b.end < left);
    const box = [y - 5, y + 14]
      .flatMap((top) => [x + 6, x - 6 - width].map((left) => ({ left, top, end: left + width })))
      .find(isFree);
    if (!box) return null;
    boxes.push(box);
    const [anchor, edge] = box.left > x ? ["start", box.left] : ["end", box.end];
    return createShape("text", { class: `label ${anchor}`, x: edge, y: box.top }, text);
  });
}

export function drawScatter(board, rows, notableRows) {
  const extent = findExtent(
    rows.flatMap(({ cells }) => [cells.observed.value, cells.estimate.value]),
  );
  const buildAxis = (name) => ({
    extent,
    sample: rows[0].cells[name].text,
    label: `${board.label}: ${findColumn(board, name).label.toLowerCase()}`,
  });
  const drawMarks = (scaleX, scaleY, right) => {
    const locate = ({ cells, entry }) => ({
      x: scaleX(cells.observed.value),
      y: scaleY(cells.estimate.value),
      name: entry.name,
    });
    const drawPoint = (row) => {
      const { x, y, name } = locate(row);
      const style = notableRows.includes(row) ? "estimate" : "estimate faint";
      const point = { class: style, cx: x, cy: y, r: 3.5 };
      return createShape("circle", point, createShape("title", {}, name));
    };
    const diagonal = extent.map((value) => `${scaleX(value)} ${scaleY(value)}`).join("L");
    return [
      createShape("path", { class: "reference", d: `M${diagonal}` }),
      rows.map(drawPoint),
      drawLabels(notableRows.map(locate), right),
    ];
  };
  const description = `${board.label}, observed against talent`;
  return createChart({
    x: buildAxis("observed"),
    y: buildAxis("estimate"),
    description,
    drawMarks,
  });
}

// `seasons` has one row per season, and `projection` is the next season's cell, if there is one.
export function drawCareer(label, seasons, projection, average) {
  const years = seasons.map((row) => row.cells.season.value);
  const nextYear = years.at(-1) + 1;
  const mostTrials = Math.max(...seasons.map((row) => row.cells.trials.value));
  const values = seasons.flatMap(({ cells }) => [
    ...listBounds(cells.estimate),
    // A few trials' observed rate would flatten the band.
    cells.trials.value > mostTrials / 5 ? cells.observed.value : Number.NaN,
  ]);
  const extent = findExtent([...values, average, ...(projection ? listBounds(projection) : [])]);
  const drawMarks = (scaleX, scaleY, right) => {
    const listPoints = (index) =>
      seasons.map(
        (row, i) => `${scaleX(years[i])},${scaleY(listBounds(row.cells.estimate)[index])}`,
      );
    const drawInterval = (year, cell, style) => {
      const [y, y1, y2] = listBounds(cell).map(scaleY);
      const x = scaleX(year);
      return [
        createShape("line", { class: `range ${style}`, x1: x, x2: x, y1, y2 }),
        createShape("circle", { class: `estimate ${style}`, cx: x, cy: y, r: 4 }),
      ];
    };
    const drawObserved = ({ cells }, i) => {
      const r = 2 + 3 * Math.sqrt(cells.trials.value / mostTrials);
      const point = {
        class: "observed",
        cx: scaleX(years[i]),
        cy: scaleY(cells.observed.value),
        r,
      };
      return isWithin(extent, cells.observed.value) && createShape("circle", point);
    };
    const band = [...listPoints(1), ...listPoints(2).reverse()].join(" ");
    return [
      Number.isFinite(average) &&
        createShape("path", {
          class: "reference",
          d: `M${MARGIN.left} ${scaleY(average)}H${right}`,
        }),
      createShape("polygon", { class: "band", points: band }),
      createShape("polyline", { class: "trend", points: listPoints(0).join(" ") }),
      seasons.length === 1 && drawInterval(years[0], seasons[0].cells.estimate, ""),
      seasons.map(drawObserved),
      projection && drawInterval(nextYear, projection, "projected"),
    ];
  };
  return createChart({
    x: {
      extent: [years[0] - 0.5, nextYear + (projection ? 0.5 : -0.5)],
      sample: "0",
      label: "Season",
    },
    y: {
      extent,
      sample: seasons[0].cells.estimate.text,
      label,
    },
    description: `${label} by season, with the ${report.probability} range of talent`,
    drawMarks,
  });
}

// `items` maps a mark's class to what it shows.
export function createLegend(items) {
  const createItem = ([style, text]) =>
    text && createElement("span", {}, createElement("i", { class: style }), text);
  return createElement("p", { class: "note legend" }, Object.entries(items).map(createItem));
}
