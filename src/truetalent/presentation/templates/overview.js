import { filterRows } from "./boards.js";
import { findColumn, report, sections, sortRows } from "./data.js";
import { createElement, createLink, createNote } from "./elements.js";
import { createLegend, drawScatter, RANGE_LABEL } from "./plots.js";
import { createGlossary, createLeaderboard } from "./tables.js";

const PREVIEW_ROW_COUNT = 5;
const LUCK_STATS = ["wOBA", "ERA", "FIP"];
const summary = document.getElementById("summary");
const firstBoards = [...sections.values()].map(([board]) => board);

function createPicture() {
  const board = firstBoards.find((b) => findColumn(b, "observed") && findColumn(b, "estimate"));
  const isDrawn = ({ isRegular, cells }) =>
    (isRegular || report.isRoster) && Number.isFinite(cells.observed.value + cells.estimate.value);
  const rows = board?.rows.filter(isDrawn) ?? [];
  if (!rows.length) return null;
  const [best, luckiest] = ["estimate", "luck"].map((name) => sortRows(board, rows, name));
  const notable = new Set([best[0], luckiest[0], luckiest.at(-1), best[1], best[2], best.at(-1)]);
  const side = findColumn(board, "observed").isAscending ? "Left" : "Right";
  const subject = board.role
    ? `${report.isRoster ? "" : "regular "}${board.section.toLowerCase()}`
    : "teams";
  return createElement(
    "figure",
    {},
    drawScatter(board, rows, [...notable].filter(Boolean)),
    createElement(
      "figcaption",
      { class: "note" },
      `The ${subject}. ${side} of the dashed line, results were better than the true level. `,
      board.role && `${board.label}: ${report.glossary[board.label] ?? ""}`,
    ),
  );
}

function createPreview(board, title, isReversed = false) {
  const sign = findColumn(board, board.key)?.isAscending === isReversed ? 1 : -1;
  const isListed = (row) => board.section !== "Luck" || sign * row.cells.luck.value > 0;
  const rows = sortRows(board, filterRows(board, {}).filter(isListed), board.key, isReversed);
  if (!rows.length) return null;
  const state = { section: board.section, table: board.label, reverse: isReversed && "1" };
  const shown = report.isRoster ? rows : rows.slice(0, PREVIEW_ROW_COUNT);
  return createElement(
    "section",
    {},
    createElement("h3", {}, createLink(state, title)),
    report.isRoster && createNote(board.explanation),
    createLeaderboard(board, shown, { sort: board.key, isReversed }),
  );
}

export function renderOverview() {
  const leaders = firstBoards.filter((board) => board.key && board.section !== "Luck");
  const luck = (sections.get("Luck") ?? []).filter((board) => LUCK_STATS.includes(board.stat));
  const previews = [
    leaders.map((board) => createPreview(board, board.title)),
    luck.map((board) => [
      createPreview(board, `Luckiest regulars: ${board.stat}`),
      createPreview(board, `Unluckiest regulars: ${board.stat}`, true),
    ]),
  ];
  return [
    createElement("div", { class: "cards opening" }, summary, createPicture()),
    createElement("h2", {}, report.isRoster ? "The order" : "Leaders"),
    createLegend({
      estimate: "Estimate",
      range: RANGE_LABEL,
      observed: report.isRoster ? "So far" : "Observed",
      reference: "Average",
    }),
    createElement("div", { class: report.isRoster ? null : "cards" }, previews),
    createGlossary(["So far", "True level", "Likely rank", "Observed", "Talent", "Luck", "WAR"]),
  ];
}
