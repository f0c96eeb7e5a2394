// Figures over time: the charts, and the same values as a table.

const MOST_DATES = 6;
const MOST_VALUES = 18;

function timeSection(entry) {
  const title = STUDY.has_statuses ? "Use over time" : "Intake over time";
  const rows = overTime(entry);
  if (!rows?.length) return section(title, whyNoTimes());
  const partial = rows.filter((row) => row.is_partial).map(periodOf);
  const hasRates = entry === ALL && rows.some((row) => row[USE_RATE] != null);
  return section(
    title,
    html("div.charts", {}, countChart(rows), hasRates && rateChart(rows)),
    partial.length > 0 &&
      aside(
        `Hatched: the posts cover only part of ${STUDY.period === "week" ? "the week of " : ""}`,
        `${partial.join(" and ")}, as they run from ${dayName(STUDY.first_day)} to ${dayName(STUDY.last_day)}.`,
      ),
    STUDY.undated > 0 &&
      aside(`Not shown, for lack of a time: ${counted(STUDY.undated, "posts")} in the whole scan.`),
    html("details", {}, html("summary", {}, "Dates and values"), periodTable(entry, rows)),
  );
}

function whyNoTimes() {
  if (!STUDY.first_day) return aside("The scan has no times.");
  if (isWhole("periods") && isWhole("series")) return aside("None of these posts has a time.");
  return aside(
    "The page has no room for this chart. Choose a longer ",
    code("--period"),
    ", or see ",
    code("--tables"),
    ".",
  );
}

function periodTable(entry, rows) {
  const name = (row) => `${periodOf(row)}${row.is_partial ? " (part)" : ""}`;
  const columns = [
    { title: capital(STUDY.period), cell: name },
    ...STUDY.measures.map((measure) => ({
      title: COUNTS[measure].title,
      cell: (row) => countFigure(measure, entry, row),
    })),
  ];
  if (entry === ALL)
    columns.push({ title: rateTitle(), cell: (row) => rateFigure(USE_RATE, ALL, row) });
  return table({ caption: `${countsOf()}.`, nouns: "periods", columns, rows, limit: 60 });
}

const countsOf = () => `Counts of ${STUDY.has_statuses ? UNIT : "posts"}`;
const rateTitle = () => (STUDY.has_statuses ? "Use, % of posts" : "Intake, % of posts");

function countChart(rows) {
  const scale = countScale(largest(rows.map((row) => row[NAMED])));
  const width = Math.min(0.74 / rows.length, 0.1);
  const showsValues = rows.length <= MOST_VALUES && scale.ticks.at(-1) < 1000;
  return timeChart({
    rows,
    scale,
    title: `${countsOf()}, by ${STUDY.period}`,
    key: legend(showsValues && html("span", {}, `Numbers: ${COUNTS[USED].title.toLowerCase()}`)),
    describe: (row) =>
      STUDY.measures
        .map((name) => `${COUNTS[name].title.toLowerCase()} ${number(row[name])}`)
        .join(", "),
    draw: (row, x) => [
      LAYERS.map(([measure, name]) => upright(name, x, width, 0, scale.place(row[measure]))),
      showsValues &&
        row[USED] > 0 &&
        svg(
          "text.value",
          { x: at(x), y: at(1 - scale.place(row[NAMED])), dy: -4 },
          number(row[USED]),
        ),
    ],
  });
}

function rateChart(rows) {
  const [low, high] = [`${USE_RATE}_low`, `${USE_RATE}_high`];
  const scale = shareScale(largest(rows.map((row) => row[high])));
  const width = Math.min(0.4 / rows.length, 0.012);
  const radius = rows.length < 25 ? 4 : rows.length < 60 ? 2.5 : 1;
  return timeChart({
    rows,
    scale,
    title: RATES[USE_RATE].title,
    key: html("p.legend", {}, `${capital(BASES[ALL.basis].name)}, with 95% interval`),
    describe: (row) =>
      row[USE_RATE] == null
        ? TOO_LITTLE
        : estimate(...percentages(row[USE_RATE], row[low], row[high])),
    draw: (row, x) =>
      row[USE_RATE] != null && [
        upright("used span", x, width, scale.place(row[low]), scale.place(row[high])),
        svg("circle.used", { cx: at(x), cy: at(1 - scale.place(row[USE_RATE])), r: radius }),
      ],
  });
}

function upright(name, middle, width, bottom, top) {
  const box = {
    x: at(middle - width / 2),
    width: at(width),
    y: at(1 - top),
    height: at(top - bottom),
  };
  return top > bottom && svg("rect", { class: name, ...box });
}

/** Axes round what `draw(row, x)` gives. The pointer and the arrow keys read out a period. */
function timeChart({ rows, scale, title, key, describe, draw }) {
  const middle = (index) => (index + 0.5) / rows.length;
  const readout = html("p.readout", { "aria-live": "polite" });
  const cursor = svg("rect.cursor", { height: "100%", width: 0 });
  let current = -1;

  function select(index) {
    current = Math.min(Math.max(index, 0), rows.length - 1);
    const row = rows[current];
    cursor.setAttribute("x", at(current / rows.length));
    cursor.setAttribute("width", at(1 / rows.length));
    fill(readout, html("b", {}, periodOf(row), row.is_partial && " (part)"), ": ", describe(row));
  }

  function onpointermove(event) {
    const { left, width } = chart.getBoundingClientRect();
    select(Math.floor(((event.clientX - left) / width) * rows.length));
  }

  function onkeydown(event) {
    const index = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity }[
      event.key
    ];
    if (index === undefined || event.altKey) return;
    event.preventDefault();
    select(index);
  }

  const grid = scale.ticks.map((tick) => {
    const y = at(1 - scale.place(tick));
    return [
      svg("line.grid", { x2: "100%", y1: y, y2: y }),
      svg("text.level", { x: -6, y, dy: 4 }, scale.name(tick)),
    ];
  });
  const marks = rows.map((row, index) => [
    row.is_partial && [
      upright("hatched", middle(index), 1 / rows.length, 0, 1),
      svg("text", { x: at(middle(index)), y: -17 }, "part"),
    ],
    svg("g", { class: row.is_partial && "partial" }, draw(row, middle(index))),
  ]);
  const label = `${title}. The arrow keys read out each ${STUDY.period}.`;
  const events = { onpointermove, onpointerdown: onpointermove, onkeydown };
  const attributes = { role: "img", "aria-label": label, tabindex: 0, ...events };
  const chart = svg("svg.time-chart", attributes, cursor, grid, marks, dates(rows, middle));
  return html("figure", {}, html("figcaption", {}, title), key, chart, readout);
}

/** Evenly spaced dates. A narrow chart shows every second one. */
function dates(rows, middle) {
  const step = Math.ceil(rows.length / MOST_DATES);
  return rows.map((row, index) => {
    if (index % step) return null;
    const x = at(middle(index));
    return svg(
      "g.date",
      { class: index % (2 * step) > 0 && "minor" },
      svg("line.reference", { x1: x, x2: x, y1: "100%", y2: "103%" }),
      svg("text", { x, y: "100%", dy: 19 }, periodOf(row)),
    );
  });
}
