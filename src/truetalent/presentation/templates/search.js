import { boards, describeTeams, report, sections, talentBoards, teamNames } from "./data.js";
import { createElement, createLink } from "./elements.js";

const RESULT_LIMIT = 100;
const SUFFIXES = new Set(["jr", "sr", "ii", "iii", "iv"]);

function splitWords(text) {
  const plain = text.normalize("NFKD").replace(/[\p{M}.'’]/gu, "");
  return plain.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

// "J. T. Realmuto" is also found as "JT", and "De La Cruz" as "Delacruz".
function listKeys(text) {
  const words = splitWords(text);
  const joinFrom = (_, start) =>
    words.slice(start).map((_, i) => words.slice(start, start + i + 1).join(""));
  return words.slice(0, 8).flatMap(joinFrom);
}

// A number matches whole, so that "Batter 1" is not Batter 12. Scripts without spaces match anywhere.
function matchTerm(term, key) {
  if (/\d$/.test(term)) return key === term;
  return /^[a-z]/.test(term) ? key.startsWith(term) : key.includes(term);
}

const matchTerms = (terms, keys) => terms.every((term) => keys.some((key) => matchTerm(term, key)));

// Each player's entry is that of the first table that has him, which is of this season.
const players = new Map();
for (const { rows } of boards.filter((board) => board.section !== "Career")) {
  for (const { entry } of rows)
    if (entry.id && !players.has(entry.id)) players.set(entry.id, entry);
}
// Those who are only projected are no longer on their last team.
const activeIds = new Set(talentBoards.flatMap(({ rows }) => rows.map((row) => row.entry.id)));
const teamAliases = new Map(report.teams.map(([code, , alias]) => [code, alias]));
const teamCodes = new Set([...teamNames.keys(), ...[...players.values()].flatMap((e) => e.teams)]);

function findMatches(query) {
  const words = splitWords(query);
  const terms = words.filter((word, index) => !(index && SUFFIXES.has(word)));
  if (!terms.length) return { teams: [], found: [] };
  const joined = words.join("");
  const isCode = (code) =>
    [code, teamAliases.get(code) ?? code].some((text) => splitWords(text).join("") === joined);
  const isNamed = (code) =>
    joined.length > 2 && matchTerms(terms, listKeys(teamNames.get(code) ?? code));
  const coded = [...teamCodes].filter(isCode);
  const teams = coded.length ? coded : [...teamCodes].filter(isNamed);
  const isExact = (entry) =>
    entry.id === query.trim() || splitWords(entry.name).join("") === joined;
  // Lower is better; a player who matches in no way has the rank -1.
  const getRank = (entry) => {
    entry.keys ??= listKeys(entry.name);
    const teamKeys = () => listKeys(`${entry.teams.join(" ")} ${describeTeams(entry)}`);
    return [
      () => isExact(entry),
      () => terms.every((term) => entry.keys.includes(term)),
      () => activeIds.has(entry.id) && entry.teams.some((code) => teams.includes(code)),
      () => !coded.length && matchTerms(terms, entry.keys),
      () => !teams.length && terms.length > 1 && matchTerms(terms, [...entry.keys, ...teamKeys()]),
    ].findIndex((isMatch) => isMatch());
  };
  const found = [...players.values()]
    .map((entry) => ({ entry, rank: getRank(entry) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.entry.name.localeCompare(b.entry.name));
  return { teams, found: found.map(({ entry }) => entry) };
}

function createTeamResult(code) {
  const links = [...sections]
    .filter(([, [board]]) => board.rows.some((row) => row.entry.teams.includes(code)))
    .map(([section]) => [createLink({ section, team: code }, section), " "]);
  const name = createElement("b", {}, teamNames.get(code) ?? code);
  return createElement("li", { class: "team" }, name, " ", links);
}

function createPlayerResult(entry) {
  const details = [describeTeams(entry), entry.position].filter(Boolean).join(" · ");
  const link = createLink({ player: entry.id }, entry.name);
  return createElement("li", {}, link, " ", createElement("small", {}, details));
}

export function renderSearch(query) {
  const { teams, found } = findMatches(query);
  const count = `${found.length} ${found.length === 1 ? "player" : "players"}`;
  const remainder = found.length > RESULT_LIMIT ? `; the first ${RESULT_LIMIT} are listed` : "";
  const status =
    found.length || teams.length ? `${count}${remainder}.` : "No player or team matches.";
  return [
    createElement("h2", {}, "Search results"),
    createElement("p", { role: "status" }, status),
    createElement(
      "ul",
      { class: "results" },
      teams.map(createTeamResult),
      found.slice(0, RESULT_LIMIT).map(createPlayerResult),
    ),
  ];
}
