import { findColumn, report } from "./data.js";
import { createElement, createLink } from "./elements.js";
import { createIntervalDrawer, createLegend, OBSERVED_NAMES, RANGE_LABEL } from "./plots.js";

export const describeRange = (cell) => cell.lower && `${cell.lower} to ${cell.upper}`;

export function createTable(label, headers, rows) {
  const table = createElement(
    "table",
    {},
    createElement("thead", {}, createElement("tr", {}, headers)),
    createElement(
      "tbody",
      {},
      rows.map((cells) => createElement("tr", {}, cells)),
    ),
  );
  const attributes = { class: "scroll", role: "region", tabindex: 0, "aria-label": label };
  return createElement("div", attributes, table);
}

export const createHeader = (label, attributes = {}) =>
  createElement("th", { scope: "col", ...attributes }, label);

export const createCell = (content, style) => createElement("td", { class: style }, content);

export function createGlossary(terms) {
  const items = [...new Set(terms)]
    .filter((term) => Object.hasOwn(report.glossary, term))
    .map((term) =>
      createElement("li", {}, createElement("b", {}, term), ": ", report.glossary[term]),
    );
  return createElement("ul", { class: "note glossary" }, items);
}

function createNameCell(entry, hasLeagues) {
  const details = [entry.teams.join("/"), entry.position, hasLeagues && entry.leagues.join("/")];
  const target = entry.id ? { player: entry.id } : entry.teams.length && { search: entry.teams[0] };
  return createCell([
    target ? createLink(target, entry.name) : entry.name,
    " ",
    createElement("small", {}, details.filter(Boolean).join(" · ")),
  ]);
}

// The sorted column if it has intervals, or else the last one that has.
function findIntervalColumn(board, sort) {
  const bounded = board.columns.filter(({ name }) =>
    board.rows.some((row) => row.cells[name].lower),
  );
  return bounded.find(({ name }) => name === sort) ?? bounded.at(-1);
}

function createIntervalLegend(board, column) {
  const observed = findColumn(board, OBSERVED_NAMES[column.name]);
  return createLegend({
    estimate: column.label,
    range: RANGE_LABEL,
    observed: observed?.label,
    reference: board.groups.length && (report.isRoster ? "Team average" : "League average"),
  });
}

// Without `onSort` the table is a preview, which has only the columns that a phone shows.
export function createLeaderboard(board, rows, { sort, isReversed, onSort }) {
  const bounded = findIntervalColumn(board, sort);
  // The rows of a table without a key have different units, so they share no scale.
  const drawInterval = bounded && board.key ? createIntervalDrawer(rows, bounded.name) : null;
  const essential = [sort, bounded?.name, "observed", "ranks", board.key];
  const isEssential = ({ name }) => essential.includes(name) || !board.key;
  const columns = onSort ? board.columns : board.columns.filter(isEssential);
  const getStyle = (column) =>
    [!isEssential(column) && "secondary", column.name === sort && "sorted"]
      .filter(Boolean)
      .join(" ");
  const createSortHeader = (column) => {
    const { name, label, isAscending } = column;
    const order = isAscending === Boolean(isReversed) ? "descending" : "ascending";
    const button = { type: "button", id: `sort-${name}`, onclick: () => onSort(name) };
    return createHeader(onSort ? createElement("button", button, label) : label, {
      class: name !== "name" && getStyle(column),
      title: report.glossary[label],
      "aria-sort": name === sort && order,
    });
  };
  const headers = [
    createSortHeader({ name: "name", label: board.heading, isAscending: true }),
    columns.map(createSortHeader),
    bounded && createHeader(`${bounded.label} range`, { class: "plot" }),
  ];
  const createCells = (row) => [
    createNameCell(row.entry, board.groups.length > 1),
    columns.map((column) => createCell(row.cells[column.name].text, getStyle(column))),
    bounded &&
      createCell(
        createElement(
          "div",
          {},
          drawInterval?.(row),
          createElement("small", {}, describeRange(row.cells[bounded.name])),
        ),
        "plot",
      ),
  ];
  return [
    onSort && drawInterval && createIntervalLegend(board, bounded),
    createTable(board.title, headers, rows.map(createCells)),
  ];
}
