// The search box, and the address that says which view is open.

const MOST_RESULTS = 20;
const REPORT_TITLE = document.title;
const SIZE_MEANING = `Numbers: ${STUDY.has_statuses ? `${UNIT} telling of use` : "intake posts"}.`;
const SIZE_WIDTH = `min-width: ${number(ALL[USED]).length}ch`;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const SEARCHABLE = [
  ...[...ENTRIES].sort((a, b) => b[USED] - a[USED]),
  ...[...new Set(REACTIONS.map((row) => row.reaction))].map((name) => ({
    level: "reaction",
    name,
  })),
].map((entry) => ({ entry, name: folded(entry.name) }));

/** The name itself, names that start with it or hold it, and then the drugs of such a brand or class. */
function search(words) {
  const query = folded(words.trim());
  if (!query) return entriesOf("drug");
  const starting = SEARCHABLE.filter(({ name }) => name.startsWith(query));
  const exact = starting.filter(({ name }) => name === query);
  const holding = SEARCHABLE.filter(({ name }) => name.includes(query));
  const entries = (matches) => matches.map(({ entry }) => entry);
  const theirDrugs = entries(starting)
    .flatMap(({ drugs }) => drugs ?? [])
    .map((name) => entryNamed("drug", name));
  return [...new Set([exact, starting, holding].flatMap(entries).concat(theirDrugs))].filter(
    Boolean,
  );
}

function showResults() {
  const words = byId("search").value;
  const found = search(words);
  const result = (entry) => {
    const href = address(entry.level, entry.name);
    return html(
      "li",
      {},
      html(
        "a",
        { href, "aria-current": href === openAddress && "page" },
        html(
          "span",
          {},
          html("bdi", {}, entry.name),
          !["drug", "all"].includes(entry.level) && [" ", html("small", {}, entry.level)],
        ),
        entry[USED] != null && [
          trend(entry),
          html("span.size", { style: SIZE_WIDTH }, number(entry[USED])),
        ],
      ),
    );
  };
  const shown = found.slice(0, MOST_RESULTS);
  fill(byId("results"), (words.trim() ? shown : [ALL, ...shown]).map(result));
  fill(
    byId("found"),
    !found.length && "Nothing in this report has that name.",
    shown.some((entry) => entry[USED] != null) && `${SIZE_MEANING} `,
    found.length > shown.length &&
      `${shown.length} of ${number(found.length)}; type to find the others.`,
    !isWhole("entries") && [" The page lacks the rarest names; ", code("--tables"), " writes all."],
  );
}

function onSearchKey(event) {
  const stops = [byId("search"), ...controlsIn(byId("results"))];
  const position = stops.indexOf(event.target);
  if (event.key === "Enter" && position === 0) return stops[1]?.click();
  const next = stops[position + { ArrowDown: 1, ArrowUp: -1 }[event.key]];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

let openAddress = null;

function showView() {
  const isFirst = openAddress === null;
  // Any other address is a place on the page, such as #methods.
  if (!isFirst && location.hash && !location.hash.includes("=")) return;
  const [[level, name] = []] = new URLSearchParams(location.hash.slice(1));
  const entry = entryNamed(level, name) ?? (level === "reaction" ? { level, name } : ALL);
  openAddress = address(entry.level, entry.name);
  byId("trace").close();
  fill(
    byId("view"),
    entry === ALL ? overview() : level === "reaction" ? reactionView(name) : entryView(entry),
  );
  document.title = entry === ALL ? REPORT_TITLE : `${name} · ${REPORT_TITLE}`;
  document.body.classList.toggle("is-overview", entry === ALL);
  byId("search").value = "";
  showResults();
  if (isFirst) return;
  byId("view").querySelector("h2").focus({ preventScroll: true });
  scrollTo(0, 0);
}

byId("search").addEventListener("input", showResults);
byId("finder").addEventListener("keydown", onSearchKey);
// A link to the open view changes no address, and should still end the search.
byId("results").addEventListener("click", (event) => {
  if (event.target.closest("a")?.href === location.href) showView();
});
addEventListener("hashchange", showView);
byId("finder").hidden = false;
showView();
