// Small plots for a table's cells. Positions are percentages, so they fit any width.

const at = (share) => `${(100 * share).toFixed(2)}%`;
const largest = (values) => values.reduce((most, value) => Math.max(most, value ?? 0), 0);
const drawing = (name, ...shapes) => svg(`svg.${name}`, { "aria-hidden": "true" }, shapes);
const swatch = (name) => html("span.swatch", { class: name });

/** Round whole numbers from 0 to `highest` or just beyond. */
function roundTicks(highest, mostSteps = 4) {
  const power = 10 ** Math.max(Math.floor(Math.log10(highest / mostSteps)), 0);
  const step = [1, 2, 2.5, 5, 10]
    .map((n) => n * power)
    .find((n) => n % 1 === 0 && n * mostSteps >= highest);
  return Array.from(
    { length: Math.max(Math.ceil(highest / step), 1) + 1 },
    (_, index) => index * step,
  );
}

// A scale has `ticks`, their `name`, and the `place` of a value from 0 to 1.
function countScale(highest) {
  const ticks = roundTicks(highest);
  return { ticks, name: number, place: (count) => count / ticks.at(-1) };
}

function shareScale(highest, mostSteps) {
  const ticks = roundTicks(100 * highest, mostSteps).map((tick) => tick / 100);
  return {
    ticks,
    name: (tick) => `${Math.round(100 * tick)}%`,
    place: (share) => share / ticks.at(-1),
  };
}

/** Logarithmic, from 0.1. What lies beyond either end is drawn just outside it. */
function ratioScale(highest) {
  const top = Math.min(Math.max(Math.ceil(Math.log10(highest)), 1), 3);
  return {
    ticks: Array.from({ length: top + 2 }, (_, index) => 10 ** (index - 1)),
    name: number,
    place: (value) => Math.min(Math.max((Math.log10(value) + 1) / (top + 1), -0.06), 1.06),
    reference: 1,
  };
}

/** A cell has room for two labels. */
function axis({ ticks, name, place, reference = ticks[0] }) {
  const label = (tick, dx) => svg("text", { x: at(place(tick)), y: 11, dx }, name(tick));
  return drawing("axis", label(reference, 0), label(ticks.at(-1), 8));
}

/** A column that draws `row[name]` as a dot on its interval. */
function intervalColumn(title, name, scale) {
  const x = (value) => at(scale.place(value));
  const cell = (row) =>
    drawing(
      "interval-plot",
      scale.ticks.map((tick) =>
        svg(tick === scale.reference ? "line.reference" : "line.grid", {
          x1: x(tick),
          x2: x(tick),
          y2: "100%",
        }),
      ),
      row[name] != null &&
        svg(
          "g",
          { class: name === "ror" ? (row.is_signal ? "reacted" : "plain") : "used" },
          svg("line.span", {
            x1: x(row[`${name}_low`]),
            x2: x(row[`${name}_high`]),
            y1: "50%",
            y2: "50%",
          }),
          svg("circle", { cx: x(row[name]), cy: "50%", r: 4 }),
        ),
    );
  return { title, axis: axis(scale), style: "plot", cell };
}

/** The three measures as bars, each in front of the larger one. */
function nestedBar(entry, most) {
  const bar = ([measure, name]) =>
    svg("rect", { class: name, width: at(entry[measure] / most), height: "100%" });
  return drawing("bar", LAYERS.map(bar));
}

const LAYERS = [
  [NAMED, "named"],
  [USED, "used"],
  [REACTED, "reacted"],
];

function legend(...more) {
  const keys = LAYERS.map(([measure, name]) =>
    html("span", {}, swatch(name), COUNTS[measure].title),
  );
  return html("p.legend", {}, keys, more);
}

function statusBar(entry) {
  const part = (status) =>
    entry[status] > 0 && html("span", { class: status, style: `flex: ${entry[status]}` });
  return html("div.status-bar", {}, Object.keys(STATUSES).map(part));
}

/** Use in each whole period, on a scale of its own. */
function trend(entry) {
  const counts =
    overTime(entry)
      ?.filter((row) => !row.is_partial)
      .map((row) => row[USED]) ?? [];
  if (counts.length < 2) return null;
  const most = largest(counts) || 1;
  const bars = counts
    .map((count, index) => (count ? `M${index} ${most}h.8v${-count}h-.8z` : ""))
    .join("");
  const box = {
    viewBox: `0 0 ${counts.length} ${most}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  };
  return svg("svg.trend", box, svg("path.used", { d: bars }));
}
