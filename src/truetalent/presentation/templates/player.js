import { boards, describeTeams, findColumn, parseNumber, report, talentBoards } from "./data.js";
import { createElement, createNote } from "./elements.js";
import { createIntervalDrawer, createLegend, drawCareer, drawPercentile } from "./plots.js";
import { createCell, createGlossary, createHeader, createTable, describeRange } from "./tables.js";

const findRows = (board, id) => board?.rows.filter((row) => row.entry.id === id) ?? [];

const findBoard = (section, role) =>
  boards.find((board) => board.section === section && board.role === role);

function describeLuck(board, { cells }) {
  const observed = `A ${board.label} of ${cells.observed.text}`;
  if (!cells.estimate?.lower) return `${observed}, with too little to tell level from luck.`;
  const { luck, estimate } = cells;
  const isLucky = luck.value < 0 === findColumn(board, "luck").isAscending;
  const share = `${luck.text.replace("-", "")} of ${isLucky ? "good" : "bad"} luck`;
  return (
    `${observed} came from a true level of ${estimate.text} and ${luck.value ? share : "no luck"}. ` +
    `The level is between ${estimate.lower} and ${estimate.upper}, with a chance of ${report.probability}.`
  );
}

// `lines` pairs each stat's board with the player's row in one league.
function createProfile(lines) {
  const [[board, row]] = lines;
  const columns = board.columns.filter(({ name }) =>
    ["observed", "estimate", "luck"].includes(name),
  );
  const hasPercentiles = Boolean(findColumn(board, "percentile"));
  const drawRank = (line) =>
    hasPercentiles
      ? line.cells.percentile && drawPercentile(line.cells.percentile)
      : line.cells.estimate && createIntervalDrawer([line], "estimate")(line);
  const headers = [
    createHeader("Stat"),
    createHeader(hasPercentiles ? "Percentile of talent" : "Against the team", { class: "plot" }),
    columns.map(({ label }) => createHeader(label)),
    createHeader(`${report.probability} range`, { class: "secondary" }),
  ];
  const createCells = ([{ label }, line]) => [
    createCell(label),
    createCell(drawRank(line), "plot"),
    columns.map(({ name }) => createCell(line.cells[name]?.text)),
    createCell(describeRange(line.cells.estimate ?? {}), "secondary"),
  ];
  const time = board.time && `${row.cells[board.time].text} ${findColumn(board, board.time).label}`;
  const title = board.role === "batting" ? "Batting" : "Pitching";
  return createElement(
    "section",
    {},
    createElement("h3", {}, title, time && `, ${time}`),
    Number.isFinite(row.cells.observed.value) && createElement("p", {}, describeLuck(board, row)),
    createNote(`Measured against ${row.group.name}.`),
    createTable(title, headers, lines.map(createCells)),
  );
}

function createCareer(id, talentBoard, average) {
  const board = findBoard("Career", talentBoard.role);
  const rows = findRows(board, id).filter((row) => row.cells.estimate.lower);
  if (!rows.length) return null;
  // Of a season's lines in several leagues, the longest is first.
  const seasons = [...Map.groupBy(rows, (row) => row.cells.season.text).values()].map(
    ([row]) => row,
  );
  const projections = findBoard("Projections", board.role);
  const column = projections?.columns.find(({ label }) => label === board.label);
  const cell = column && findRows(projections, id)[0]?.cells[column.name];
  const projection = cell?.lower && !report.isInProgress ? cell : null;
  const headers = [...board.columns.map(({ label }) => label), "Range", "Team"];
  const createCells = ({ cells, entry }) => [
    Object.values(cells).map(({ text }) => createCell(text)),
    createCell(describeRange(cells.estimate), "secondary"),
    createCell(entry.teams.join("/")),
  ];
  return createElement(
    "section",
    {},
    createElement("h3", {}, board.title),
    createLegend({
      range: `${findColumn(board, "estimate").label}, with its ${report.probability} range`,
      observed: findColumn(board, "observed").label,
      projected: projection && "Projection",
      reference: "This season's average",
    }),
    drawCareer(board.label, seasons, projection, average),
    createElement(
      "details",
      {},
      createElement("summary", {}, "Season by season"),
      createTable(
        board.title,
        headers.map((label) => createHeader(label, { class: label === "Range" && "secondary" })),
        rows.map(createCells),
      ),
    ),
  );
}

function createFigures(board, row) {
  const createFigure = ({ name, label }) => {
    const cell = row.cells[name];
    const value = createElement(
      "dd",
      {},
      cell.text,
      createElement("small", {}, describeRange(cell)),
    );
    const attributes = { class: name === board.key && "sorted", title: report.glossary[label] };
    return (
      cell.text !== "-" && createElement("div", attributes, createElement("dt", {}, label), value)
    );
  };
  const hasRanges = Object.values(row.cells).some((cell) => cell.lower);
  return createElement(
    "section",
    {},
    createElement("h3", {}, board.title),
    createElement("dl", { class: "figures" }, board.columns.map(createFigure)),
    hasRanges && createNote(`Each range holds its value with a chance of ${report.probability}.`),
  );
}

export function renderPlayer(id) {
  const own = boards.filter((board) => board.section !== "Career" && findRows(board, id).length);
  if (!own.length) return createElement("h2", {}, "This report has no such player.");
  const { entry } = findRows(own[0], id)[0];
  const parts = [];
  const roles = Map.groupBy(
    talentBoards.filter((board) => own.includes(board)),
    (b) => b.role,
  );
  for (const tables of roles.values()) {
    const lines = tables.flatMap((board) => findRows(board, id).map((row) => [board, row]));
    const leagues = Map.groupBy(lines, ([, row]) => row.group.name);
    parts.push([...leagues.values()].map(createProfile));
    parts.push(createCareer(id, tables[0], parseNumber(lines[0][1].group.average)));
  }
  const others = own.filter((board) => !board.groups.length);
  parts.push(others.map((board) => findRows(board, id).map((row) => createFigures(board, row))));
  const details = [describeTeams(entry), entry.position, entry.leagues.join("/")].filter(Boolean);
  return [
    createElement("h2", {}, entry.name),
    createElement("p", {}, details.join(" · ")),
    createElement("div", { class: "cards" }, parts),
    createGlossary(own.flatMap((board) => [board.label, ...board.columns.map((c) => c.label)])),
  ];
}
