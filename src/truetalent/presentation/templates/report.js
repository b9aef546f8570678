"use strict";
// Users' text reaches the page through textContent only.
const visibleRowCount = Number(document.body.dataset.visibleRowCount);
const searchInput = document.getElementById("search");
const dialog = document.querySelector("dialog");
const playerDetails = JSON.parse(document.getElementById("player-details").textContent);

const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const listTexts = (cells) => Array.from(cells, (cell) => cell.textContent);

function createElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

function filterRows(board) {
  const terms = normalizeText(searchInput.value).split(/[\s,]+/);
  const isShort = board.body.rows.length <= 2 * visibleRowCount;
  const limit = board.isExpanded || isShort ? Infinity : visibleRowCount;
  let matchCount = 0;
  for (const row of board.body.rows) {
    row.searchText ??= normalizeText(listTexts(row.cells).join(" "));
    const isMatch = terms.every((term) => row.searchText.includes(term));
    matchCount += isMatch;
    row.hidden = !isMatch || matchCount > limit;
  }
  const isLong = matchCount > visibleRowCount && !isShort;
  const summary = isLong ? `${Math.min(matchCount, limit)} of ${matchCount} rows` : "";
  board.status.textContent = matchCount ? summary : "No rows match the search.";
  board.toggle.hidden = !isLong;
  board.toggle.textContent = board.isExpanded ? "Show fewer" : "Show all";
}

function sortRows(board, header) {
  const isText = header.classList.contains("text");
  const order = header.getAttribute("aria-sort");
  const sign = order === "descending" || (isText && !order) ? 1 : -1;
  for (const other of board.headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const collator = new Intl.Collator();
  const entries = Array.from(board.body.rows, (row) => {
    const text = row.cells[header.cellIndex].textContent;
    return { row, text, number: parseFloat(text.replaceAll(",", "")) };
  });
  // Missing numbers come last in both directions.
  entries.sort((a, b) =>
    isText
      ? sign * collator.compare(a.text, b.text)
      : isNaN(a.number) - isNaN(b.number) || sign * (a.number - b.number) || 0,
  );
  board.body.replaceChildren(...entries.map((entry) => entry.row));
  filterRows(board);
}

function initializeBoard(element) {
  const board = {
    title: element.querySelector("h3").textContent,
    headers: element.querySelectorAll("th"),
    body: element.querySelector("tbody"),
    status: element.querySelector("[role=status]"),
    toggle: element.querySelector(".controls button"),
    isExpanded: false,
  };
  for (const header of board.headers) header.addEventListener("click", () => sortRows(board, header));
  board.toggle.addEventListener("click", () => {
    board.isExpanded = !board.isExpanded;
    filterRows(board);
  });
  searchInput.addEventListener("input", () => filterRows(board));
  filterRows(board);
  return board;
}

const boards = Array.from(document.querySelectorAll(".board"), initializeBoard);

function buildTable({ title, labels, rows }) {
  const buildRow = (tag, texts) => createElement("tr", ...texts.map((text) => createElement(tag, text)));
  const head = createElement("thead", buildRow("th", labels));
  const body = createElement("tbody", ...rows.map((row) => buildRow("td", row)));
  const container = createElement("div", createElement("table", head, body));
  container.className = "scroll";
  container.tabIndex = 0;
  return [createElement("h3", title), container];
}

function showPlayer() {
  const index = location.hash.match(/^#player-(\d+)$/)?.[1];
  const selector = `a[href="#player-${index}"]`;
  const link = index && document.querySelector(selector);
  if (!link) return dialog.close();
  const tables = playerDetails.map((table) => ({ ...table, rows: table.rows[index] ?? [] }));
  for (const { title, headers, body } of boards) {
    const row = body.querySelector(selector)?.closest("tr");
    if (row) tables.push({ title, labels: listTexts(headers).slice(1), rows: [listTexts(row.cells).slice(1)] });
  }
  document.getElementById("player-name").textContent = link.textContent;
  const shown = tables.filter((table) => table.rows.length);
  document.getElementById("player-view").replaceChildren(...shown.flatMap(buildTable));
  if (!dialog.open) dialog.showModal();
}

dialog.addEventListener("close", () => history.replaceState(null, "", location.pathname));
addEventListener("hashchange", showPlayer);
showPlayer();
