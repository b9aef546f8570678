// The address's fragment is the whole state, so links, Back and reload all work alike.
import { renderBoard } from "./boards.js";
import { sections } from "./data.js";
import { createElement, createLink, formatHash } from "./elements.js";
import { renderOverview } from "./overview.js";
import { renderPlayer } from "./player.js";
import { renderSearch } from "./search.js";

const main = document.querySelector("main");
const searchInput = document.getElementById("search");
const reportTitle = document.title;

const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function renderNavigation(state) {
  const { team, league } = state;
  const isOverview = !(state.player || state.search || sections.has(state.section));
  const links = ["", ...sections.keys()].map((section) => {
    const link = createLink(section ? { section, team, league } : {}, section || "Overview");
    if (section ? section === state.section : isOverview) link.setAttribute("aria-current", "page");
    return link;
  });
  document.querySelector("nav").replaceChildren(...links);
}

function renderView(state) {
  if (state.player) return renderPlayer(state.player);
  if (state.search) return renderSearch(state.search);
  return sections.has(state.section) ? renderBoard(state, updateState) : renderOverview();
}

function renderPage() {
  const state = readState();
  renderNavigation(state);
  main.replaceChildren(createElement("div", {}, renderView(state)));
  if (searchInput.value !== (state.search ?? "")) searchInput.value = state.search ?? "";
  const heading = (state.player || state.section) && main.querySelector("h2").textContent;
  document.title = heading ? `${heading} · ${reportTitle}` : reportTitle;
}

// A filter or a sort replaces the history entry, and its control keeps its position and focus.
function updateState(changes) {
  const { id } = document.activeElement;
  const getTop = () => document.getElementById(id)?.getBoundingClientRect().top;
  const top = getTop();
  history.replaceState(history.state, "", formatHash({ ...readState(), ...changes }));
  renderPage();
  document.getElementById(id)?.focus({ preventScroll: true });
  if (changes.all === false) scrollBy(0, getTop() - top || 0);
}

function savePosition(focusedLink) {
  const index = [...main.querySelectorAll("a")].indexOf(focusedLink);
  history.replaceState({ scrollY, index }, "");
}

function showEntry() {
  renderPage();
  (main.querySelectorAll("a")[history.state?.index] ?? main).focus({ preventScroll: true });
  scrollTo(0, history.state?.scrollY ?? 0);
}

// One history entry holds a whole search, however many keys it took.
searchInput.addEventListener("input", () => {
  const hash = formatHash({ search: searchInput.value });
  if (history.state?.isSearch && !searchInput.value) return history.back();
  if (readState().search) {
    history.replaceState({ isSearch: history.state?.isSearch }, "", hash);
  } else {
    savePosition();
    history.pushState({ isSearch: true }, "", hash);
  }
  renderPage();
  scrollTo(0, 0);
});
searchInput.form.addEventListener("submit", (event) => {
  event.preventDefault();
  const links = readState().search ? main.querySelectorAll("a") : [];
  if (links.length === 1) links[0].click();
  else links[0]?.focus();
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) savePosition(link);
});
addEventListener("beforeunload", () => savePosition());
addEventListener("hashchange", () => {
  const isTyping = document.activeElement === searchInput && !readState().player;
  showEntry();
  if (isTyping) searchInput.focus({ preventScroll: true });
});
history.scrollRestoration = "manual";
renderPage();
scrollTo(0, history.state?.scrollY ?? 0);
