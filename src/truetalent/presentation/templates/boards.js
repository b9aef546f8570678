import { findColumn, report, sections, sortRows, teamNames } from "./data.js";
import { createElement, createNote } from "./elements.js";
import { createGlossary, createLeaderboard } from "./tables.js";

const PAGE_ROW_COUNT = 50;
const TIME_THRESHOLDS = [10, 25, 50, 100, 150, 200, 300, 400, 500, 600];
const POSITION_GROUPS = { LF: "OF", CF: "OF", RF: "OF" };

function listPositions({ position }) {
  const positions = position?.split(/[/,]\s*/) ?? [];
  return [...positions, ...positions.map((name) => POSITION_GROUPS[name] ?? name)];
}

// State key -> the values of an entry that it matches.
const FILTERS = {
  team: (entry) => entry.teams,
  position: listPositions,
  league: (entry) => entry.leagues,
};

function createSelect(label, name, options, value, updateState) {
  const select = createElement(
    "select",
    { id: `filter-${name}`, onchange: () => updateState({ [name]: select.value, reverse: "" }) },
    options.map(([key, text]) =>
      createElement("option", { value: key, selected: key === value }, text),
    ),
  );
  const caption = createElement("label", { for: select.id }, label);
  return options.length > 1 && createElement("div", { class: `select-${name}` }, caption, select);
}

function listFilterOptions(board, name, selected) {
  const values = new Set(board.rows.flatMap((row) => FILTERS[name](row.entry)));
  const describe = (value) =>
    name === "team" && teamNames.has(value) ? `${value} · ${teamNames.get(value)}` : value;
  const listed = new Set([...(values.size > 1 ? values : []), ...(selected ? [selected] : [])]);
  return [["", "All"], ...[...listed].sort().map((value) => [value, describe(value)])];
}

function listTimeOptions(board) {
  const { label } = findColumn(board, board.time);
  const isReached = (time) => board.rows.some((row) => row.cells[board.time].value >= time);
  const thresholds = TIME_THRESHOLDS.filter(isReached).map((t) => [`${t}`, `${t}+ ${label}`]);
  return [["0", "Everyone"], ["regular", "Regulars"], ...thresholds];
}

export function filterRows(board, state) {
  const time = state.time ?? board.minimumTime;
  const hasTime = (row) =>
    time === "regular" ? row.isRegular : !(row.cells[board.time]?.value < Number(time));
  const isMatch = (row) =>
    Object.entries(FILTERS).every(
      ([name, listValues]) => !state[name] || listValues(row.entry).includes(state[name]),
    );
  return board.rows.filter((row) => hasTime(row) && isMatch(row));
}

function createControls(board, state, sort, updateState) {
  const tables = sections.get(board.section).map(({ label }) => [label, label]);
  const columns = board.columns.map(({ name, label }) => [name, label]);
  const time = state.time ?? board.minimumTime;
  return createElement(
    "div",
    { class: "controls" },
    createSelect(board.groups.length ? "Stat" : "Table", "table", tables, board.label, updateState),
    board.key &&
      Object.keys(FILTERS).map((name) => {
        const label = name[0].toUpperCase() + name.slice(1);
        const options = listFilterOptions(board, name, state[name]);
        return createSelect(label, name, options, state[name], updateState);
      }),
    board.time && createSelect("Playing time", "time", listTimeOptions(board), time, updateState),
    board.key && createSelect("Sort by", "sort", columns, sort, updateState),
  );
}

export function renderBoard(state, updateState) {
  const tables = sections.get(state.section);
  const board = tables.find(({ label }) => label === state.table) ?? tables[0];
  const sort = state.sort === "name" || findColumn(board, state.sort) ? state.sort : board.key;
  const isReversed = Boolean(state.reverse);
  const rows = sortRows(board, board.key ? filterRows(board, state) : board.rows, sort, isReversed);
  const isLong = rows.length > PAGE_ROW_COUNT && !report.isRoster;
  const shown = isLong && !state.all ? rows.slice(0, PAGE_ROW_COUNT) : rows;
  const onSort = (name) =>
    updateState({ sort: name, reverse: name === sort && !isReversed && "1" });
  const toggle = {
    type: "button",
    id: "toggle",
    onclick: () => updateState({ all: !state.all && "1" }),
  };
  const stat = board.stat ?? board.label;
  return [
    createElement("h2", {}, board.title),
    createElement(
      "p",
      {},
      board.groups.length > 0 && `${stat}: ${report.glossary[stat] ?? ""} `,
      board.explanation,
    ),
    createControls(board, state, sort, updateState),
    createLeaderboard(board, shown, { sort, isReversed, onSort }),
    createElement(
      "p",
      { class: "paging" },
      createElement(
        "span",
        { role: "status" },
        rows.length ? `Showing ${shown.length} of ${rows.length}.` : "No rows match these filters.",
      ),
      isLong && createElement("button", toggle, state.all ? "Show fewer" : "Show all"),
    ),
    createGlossary(board.columns.map(({ label }) => label)),
    !report.isRoster && createNote(board.notes.join(" ")),
  ];
}
