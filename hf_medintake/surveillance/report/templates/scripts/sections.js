// The other sections, of which views.js makes the pages.

function tiles(entry) {
  const tile = (style, value, words, detail) =>
    html("div", { class: style }, html("strong", {}, value), words, html("small", {}, detail));
  const it = entry === ALL ? "a drug" : "it";
  const count = (name) => countFigure(name, entry);
  const nouns = (name, plural) => counted(entry[name], plural).split(" ")[1];
  const basis = entry[USE_RATE] != null && `${BASES[entry.basis].name}, 95% CI`;
  const content = STUDY.has_statuses
    ? [
        tile(
          "",
          count(NAMED),
          `${nouns(NAMED, UNIT)} named ${it}`,
          UNIT === "people"
            ? ["in ", count("posts"), ` ${nouns("posts", "posts")}`]
            : "no author is known",
        ),
        tile("use", count(USED), `used ${it}`, "taking or stopped"),
        tile("reaction", count(REACTED), "had a reaction", `of those who used ${it}`),
        tile("use", rateFigure(USE_RATE, entry), "of posts tell of use", basis),
      ]
    : [
        tile("", count(NAMED), `${nouns(NAMED, "posts")} named ${it}`),
        tile(
          "use",
          count(USED),
          "labelled intake",
          entry.takers != null && ["takers: ", count("takers")],
        ),
        tile("reaction", count(REACTED), "had a reaction", "of the intake posts"),
        tile("use", rateFigure(USE_RATE, entry), "of posts are intake", basis),
      ];
  return [
    html("div.tiles", {}, content),
    html("p.aside.hint", {}, "Counts are the model’s. Select one to see the rows behind it."),
  ];
}

function countList(entry, names) {
  const item = (name) =>
    html(
      "div",
      {},
      html("dt", {}, name in STATUSES && swatch(name), COUNTS[name].title),
      html("dd", {}, countFigure(name, entry)),
    );
  return html("dl.counts", {}, names.map(item));
}

function statusSection(entry) {
  return section(
    UNIT === "people" ? "People by their latest statement" : "Posts by status",
    statusBar(entry),
    countList(entry, Object.keys(STATUSES)),
  );
}

/** Radio buttons that choose whether `content(level)` is of drugs, classes or brands. */
function byLevel(name, content) {
  const panel = html("div", {}, content("drug"));
  const levels = Object.keys(LEVELS).filter((level) => STUDY.entry_counts[level] > 0);
  const choice = (level) => {
    const onchange = () => fill(panel, content(level));
    const input = html("input", { type: "radio", name, checked: level === "drug" && "", onchange });
    return html("label", {}, input, capital(LEVELS[level]));
  };
  const group = { role: "radiogroup", "aria-label": `Show ${name} by` };
  return [levels.length > 1 && html("div.levels", group, levels.map(choice)), panel];
}

function entryTable(level, rows, total) {
  const count = (name, style) => ({
    title: COUNTS[name].title,
    cell: (entry) => countFigure(name, entry),
    key: (entry) => entry[name],
    style,
  });
  const most = largest(rows.map((entry) => entry[NAMED]));
  const signals = ({ signals }) =>
    signals > 0 && [" ", html("span.signal", {}, counted(signals, "signals"))];
  const order = count(USED);
  const columns = [
    {
      title: capital(level),
      cell: (e) => [link(level, e.name), signals(e)],
      key: (e) => e.name,
      ascends: true,
    },
    {
      title: "Plot of the counts",
      axis: [],
      style: "plot",
      cell: (entry) => nestedBar(entry, most),
    },
    count(NAMED),
    order,
    count(REACTED),
    ...(STUDY.has_statuses ? [count("ever_stopped"), count("switched", "optional")] : []),
    ...(!STUDY.has_statuses && ALL.takers != null ? [count("takers")] : []),
    {
      title: rateTitle(),
      cell: (entry) => rateFigure(USE_RATE, entry),
      key: (entry) => entry[USE_RATE],
    },
    ...(PERIODS.length > 2 && level !== "brand"
      ? [{ title: `By ${STUDY.period}`, style: "plot", cell: trend }]
      : []),
  ];
  const basis = BASES[STUDY.labelled_posts ? "validated" : "counted"].name;
  const caption = legend(html("span", {}, `${countsOf()}, and a ${basis} with its 95% interval.`));
  return table({ caption, nouns: LEVELS[level], columns, rows, total, order });
}

function rateSection(entry) {
  const rates = Object.entries(RATES).filter(([, { part }]) => entry[part] != null);
  const rows = rates.map(([name, rate]) => ({
    name,
    ...rate,
    rate: entry[name],
    rate_low: entry[`${name}_low`],
    rate_high: entry[`${name}_high`],
  }));
  const columns = [
    { title: "Rate", cell: (row) => row.title },
    { title: "Counted", cell: (row) => countFigure(row.part, entry) },
    { title: "Out of", cell: (row) => countFigure(row.whole, entry) },
    { title: capital(BASES[entry.basis].name), cell: (row) => rateFigure(row.name, entry) },
    intervalColumn("Plot of the rate", "rate", shareScale(1, 2)),
  ];
  return section("Rates", table({ caption: BASES[entry.basis].meaning, columns, rows }));
}

function accuracySection() {
  const rows = records("accuracy");
  if (!rows.length) return null;
  const value = ({ measure, value, low, high }) => {
    if (value == null) return missing(TOO_LITTLE);
    if (!measure.endsWith("kappa")) return estimate(...percentages(value, low, high));
    return estimate(value.toFixed(2), `${low.toFixed(2)} to ${high.toFixed(2)}`);
  };
  const columns = [
    {
      title: "Measure",
      cell: (row) => `${capital(row.outcome)}: ${row.measure.replace("_", " ")}`,
    },
    { title: "Value, with 95% interval", cell: value },
    { title: "Labels", cell: (row) => number(row.labels) },
  ];
  const caption = `The scan against ${counted(STUDY.labelled_posts, "posts")} of the labelled sample.`;
  return section("Validation", table({ caption, columns, rows }));
}

function timelineSection(entry) {
  const rows = records("timeline").filter((row) => passes(row, filterOf(entry)));
  if (!rows.length) return null;
  const day = (name) => (row) => (row[name] ? dayName(row[name]) : "–");
  const columns = [
    {
      title: "User",
      cell: (row) => html("bdi", {}, row.user),
      key: (row) => row.user,
      ascends: true,
    },
    { title: "Drug", cell: (row) => link("drug", row.drug), style: "text" },
    { title: "Latest", cell: (row) => STATUSES[row.status] ?? "–", style: "text" },
    { title: "First intake", cell: day("first_intake") },
    { title: "Last intake", cell: day("last_intake"), style: "optional" },
    { title: "Intake posts", cell: (row) => number(row.count), key: (row) => row.count },
    {
      title: "Posts with a reaction",
      cell: (row) => number(row.posts_with_reaction),
      style: "optional",
    },
  ];
  const caption =
    TABLES.timeline.rows.length === STUDY.timeline_rows
      ? "Dates are those of the posts."
      : [
          "The page holds only the users and drugs with most intake posts; ",
          code("--timeline"),
          " writes all.",
        ];
  return section("Who took what, and when", table({ caption, nouns: "rows", columns, rows }));
}

function postSection(filter) {
  return (
    POSTS.length > 0 && section("Posts", postList(POSTS.filter((post) => passes(post, filter))))
  );
}
