// The page's data. Python formats every number, and the page parses them only to sort and draw.

export const report = JSON.parse(document.getElementById("payload").textContent);

const teamLeagues = new Map(report.teams.map(([code, , , league]) => [code, league]));

export const entries = report.entries.map(([id, name, team, position, league]) => ({
  id,
  name: name ?? id ?? team ?? "",
  teams: team?.split("/") ?? [],
  position,
  leagues: (league ?? teamLeagues.get(team))?.split("/") ?? [],
}));

export const parseNumber = (text) => Number.parseFloat(text?.replace(/[$,]/g, ""));

function parseCell(cell) {
  const [text, lower, upper] = Array.isArray(cell) ? cell : [cell];
  return { text, lower, upper, value: parseNumber(text) };
}

export const boards = report.boards.map((board) => ({
  ...board,
  rows: board.rows.map(([entry, isRegular, group, ...cells]) => ({
    entry: entries[entry],
    isRegular,
    group: board.groups[group],
    cells: Object.fromEntries(board.columns.map(({ name }, i) => [name, parseCell(cells[i])])),
  })),
}));

export const findColumn = (board, name) => board.columns.find((column) => column.name === name);

export const talentBoards = boards.filter((board) => board.groups.length);

// Luck has no data of its own: it shows the tables of talent with other defaults.
const luckBoards = talentBoards
  .filter((board) => findColumn(board, "luck") && !report.isRoster)
  .map((board) => ({
    ...board,
    section: "Luck",
    stat: board.label,
    label: board.title,
    title: `Luck of ${board.section.toLowerCase()}: ${board.label}`,
    explanation: "Luck is observed minus talent. The luckiest come first.",
    key: "luck",
    minimumTime: "regular",
  }));

export const sections = Map.groupBy(
  [...talentBoards, ...luckBoards, ...boards.filter((board) => !board.groups.length)].filter(
    (board) => board.section !== "Career",
  ),
  (board) => board.section,
);

export const teamNames = new Map(report.teams.map(([code, name]) => [code, name]));

export const describeTeams = (entry) =>
  entry.teams.map((code) => teamNames.get(code) ?? code).join(" and ");

// Best first, or worst first if `isReversed`. Missing numbers come last either way.
export function sortRows(board, rows, name, isReversed = false) {
  const direction = isReversed ? -1 : 1;
  if (name === "name") {
    return rows.toSorted((a, b) => direction * a.entry.name.localeCompare(b.entry.name));
  }
  const column = findColumn(board, name);
  if (!column) return rows;
  const sign = column.isAscending ? direction : -direction;
  return rows.toSorted((a, b) => {
    const [first, second] = [a.cells[name].value, b.cells[name].value];
    return Number.isNaN(first) - Number.isNaN(second) || sign * (first - second) || 0;
  });
}
