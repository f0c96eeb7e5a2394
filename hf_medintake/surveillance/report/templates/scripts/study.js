// The study's tables, as content.py wrote them. An entry is a drug, a class, a brand, or ALL.

const { facts: STUDY, tables: TABLES } = JSON.parse(byId("study").textContent);
const UNIT = STUDY.unit; // "people", or "posts" where no author is known
const LEVELS = { drug: "drugs", class: "classes", brand: "brands" };

function records(table) {
  const { columns, rows } = TABLES[table];
  const blank = Object.fromEntries(columns.map((name) => [name, null]));
  return rows.map((row) => {
    const record = { ...blank };
    for (let index = 0; index < row.length; index++) record[columns[index]] = row[index];
    return record;
  });
}

const isWhole = (table) => TABLES[table].rows.length === TABLES[table].total;

const ALL = { level: "all", name: "All drugs", ...records("overall")[0] };
const ENTRIES = records("entries");
for (const entry of ENTRIES) {
  entry.classes = entry.level === "drug" ? entry.relatives : [];
  entry.drugs = entry.level === "drug" ? [entry.name] : entry.relatives;
}
const BY_NAME = new Map(ENTRIES.map((entry) => [`${entry.level} ${entry.name}`, entry]));
const entryNamed = (level, name) => BY_NAME.get(`${level} ${name}`);
const entriesOf = (level) => ENTRIES.filter((entry) => entry.level === level);

function withEntries(table) {
  const rows = records(table).filter((row) => row.entry < ENTRIES.length);
  for (const row of rows) row.entry = ENTRIES[row.entry];
  return rows;
}

const REACTIONS = withEntries("reactions").sort((a, b) => b.people - a.people);
const SWITCHES = withEntries("switches");
const PERIODS = isWhole("periods") ? records("periods") : [];
const ROWS = records("rows").sort((a, b) => a.row - b.row);
const HAS_EVERY_ROW = STUDY.is_every_row && isWhole("rows");
const POSTS = records("posts");
const SERIES = new Map(withEntries("series").map((series) => [series.entry, series]));

// Three counts, each a part of the one before. A scan with no statuses has only the last three.
const [NAMED, USED, REACTED] = STUDY.measures;
const [USE_RATE, REACTION_RATE] = STUDY.has_statuses
  ? ["use_rate", "used_reaction_rate"]
  : ["intake_rate", "reaction_rate"];

/** An entry's counts in every period; null if the page had no room for them. */
function overTime(entry) {
  if (entry === ALL) return PERIODS;
  const series = SERIES.get(entry);
  if (!series || !PERIODS.length) return null;
  const none = { [NAMED]: 0, [USED]: 0, [REACTED]: 0 };
  const rows = PERIODS.map(({ period, is_partial }) => ({ period, is_partial, ...none }));
  series.position.forEach((position, cell) => {
    for (const measure of STUDY.measures) rows[position][measure] = series[measure][cell];
  });
  return rows;
}

const address = (level, name) =>
  level === "all" ? "#" : `#${new URLSearchParams({ [level]: name })}`;

function link(level, name) {
  const text = html("bdi", {}, name);
  const hasView = level === "reaction" || entryNamed(level, name);
  return hasView ? html("a", { href: address(level, name) }, text) : text;
}
