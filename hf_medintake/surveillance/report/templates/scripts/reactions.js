// Named reactions, with their reporting odds ratios.

const told = (row) => ({ ...USE, reactions: [row.reaction] });
const reactionSubject = (row) => subjectOf(row.entry, html("bdi", {}, row.reaction));
const reactionCount = (row) =>
  countOf(ofPeople("With this reaction", told(row)), row.people, row.entry);

function stoppedCount(row) {
  // The stop may be told under any of the drug's names.
  return {
    ...reactionCount(row),
    title: "With this reaction, and stopped",
    value: row.stopped,
    also: STOP,
  };
}

function shareFigure(row) {
  if (row.share == null) return missing(TOO_LITTLE);
  const explain = () => [
    html("p", {}, BASES.counted.meaning),
    [reactionCount(row), namedCount("people_used", row.entry)].map(explainCount),
    postsBehind(reactionCount(row)),
  ];
  const [share, interval] = percentages(row.share, row.share_low, row.share_high);
  return estimate(figure(share, reactionSubject(row), explain), interval);
}

function ratioFigure(row) {
  if (row.ror == null) return missing(row.people < STUDY.settings.min_count ? "too few" : "–");
  const interval = `${ratio(row.ror_low)}–${ratio(row.ror_high)}`;
  const explain = () => [
    html("p", {}, "Reporting odds ratio ", estimate(ratio(row.ror), `95% interval ${interval}`)),
    html(
      "p",
      {},
      `p ${probability(row.p)}; q, which allows for all the pairs tested, ${probability(row.q)}.`,
    ),
    aside(signalRule()),
    twoByTwo(row),
    explainCount(reactionCount(row)),
    postsBehind(reactionCount(row)),
  ];
  return estimate(figure(ratio(row.ror), reactionSubject(row), explain), interval);
}

function twoByTwo({ entry, a, b, c, d }) {
  const columns = ["Used", "This reaction", "Not this reaction"].map((title, index) => ({
    title,
    cell: (cells) => (index ? number(cells[index]) : html("bdi", {}, cells[0])),
  }));
  const among = STUDY.settings.signals_among === "users" ? "" : " and named a reaction to it";
  const caption = `Reports: one for each ${SINGULAR[UNIT] ?? "post"} and each drug that they used${among}.`;
  return table({
    caption,
    columns,
    rows: [
      [entry.name, a, b],
      [comparator(), c, d],
    ],
  });
}

const comparator = () => STUDY.settings.comparator?.join(", ") || "the other drugs";

function signalRule() {
  const { min_count, fdr } = STUDY.settings;
  return (
    `A signal is a reaction that is told more often than with ${comparator()}, by at least ` +
    `${counted(min_count, UNIT)}, at a false discovery rate of ${+(100 * fdr).toPrecision(6)}%. ` +
    "It is a lead to follow, not a risk or a cause."
  );
}

const signalMark = (row) => row.is_signal && [" ", html("span.signal", {}, "signal")];

const REACTION_NAME = {
  title: "Reaction",
  cell: (row) => [link("reaction", row.reaction), signalMark(row)],
  key: (row) => row.reaction,
  ascends: true,
};
const REACTION_ENTRY = {
  title: "Drug",
  cell: (row) => [link(row.entry.level, row.entry.name), signalMark(row)],
  key: (row) => row.entry.name,
  ascends: true,
};
const REACTION_PAIR = {
  title: "Drug and reaction",
  cell: (row) => [link(row.entry.level, row.entry.name), " · ", link("reaction", row.reaction)],
};

function reactionTable(nameColumn, nouns, rows, options) {
  const sortable = (title, name, cell, more) => ({ title, cell, key: (row) => row[name], ...more });
  const people = sortable(capital(UNIT), "people", (row) =>
    tracedCount(reactionCount(row), reactionSubject(row)),
  );
  const columns = [
    nameColumn,
    people,
    sortable("Of those who used", "share", shareFigure),
    intervalColumn(
      "Plot of the share",
      "share",
      shareScale(largest(rows.map((row) => row.share_high)), 2),
    ),
    sortable("Stopped", "stopped", (row) => tracedCount(stoppedCount(row), reactionSubject(row))),
    sortable("Reporting odds ratio", "ror", ratioFigure),
    intervalColumn("Plot of the ratio", "ror", ratioScale(largest(rows.map((row) => row.ror)))),
    sortable("q", "q", (row) => (row.q == null ? "–" : probability(row.q)), {
      style: "optional",
      ascends: true,
    }),
  ];
  const caption = `Counted from the model’s labels, with 95% intervals. Ratios are against ${comparator()}.`;
  return table({ caption, nouns, columns, rows, ...options });
}

function reactionSection(entry) {
  const rows = REACTIONS.filter((row) => row.entry === entry);
  const total = entry.named_reactions;
  return section(
    "Reactions and signals",
    total
      ? [reactionTable(REACTION_NAME, "reactions", rows, { total }), aside(signalRule())]
      : aside("No reaction is named."),
  );
}

function signalSection() {
  const content = (level) => {
    const rows = REACTIONS.filter((row) => row.is_signal && row.entry.level === level);
    const total = signalsOf(level);
    if (!total) return aside(`None among the ${LEVELS[level]}.`);
    return reactionTable(
      REACTION_PAIR,
      "signals",
      rows.sort((a, b) => a.q - b.q),
      { total, limit: 15 },
    );
  };
  return section("Signals", byLevel("signals", content), aside(signalRule()));
}

const signalsOf = (level) => entriesOf(level).reduce((sum, entry) => sum + entry.signals, 0);
