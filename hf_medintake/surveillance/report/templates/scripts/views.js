// What the page shows for each address: everything, one entry, or one reaction.

const heading = (name, kind) => [
  html("h2", { tabindex: -1 }, html("bdi", {}, name)),
  kind && html("p.kind", {}, kind),
];
const links = (level, names) =>
  joined(
    names.map((name) => link(level, name)),
    ", ",
  );

function overview() {
  const entries = (level) => entryTable(level, entriesOf(level), STUDY.entry_counts[level]);
  return [
    heading(ALL.name),
    tiles(ALL),
    section(STUDY.has_statuses ? "Use by drug" : "Intake by drug", byLevel("figures", entries)),
    timeSection(ALL),
    STUDY.has_statuses && [signalSection(), switchSection()],
    rateSection(ALL),
    accuracySection(),
    timelineSection(ALL),
    postSection({}),
  ];
}

function entryView(entry) {
  const { level, name, classes, drugs } = entry;
  const parts = {
    drug: entriesOf("brand").filter((brand) => brand.drugs.includes(name)),
    class: entriesOf("drug").filter((drug) => drug.classes.includes(name)),
    brand: [],
  }[level];
  const kind = {
    drug: ["Drug", classes.length > 0 && [" · ", links("class", classes)]],
    class: `Class · ${counted(drugs.length, "drugs")} in this scan`,
    brand: ["Brand of ", links("drug", drugs)],
  }[level];
  return [
    heading(name, kind),
    tiles(entry),
    level !== "brand" && timeSection(entry),
    STUDY.has_statuses && [reactionSection(entry), stopSection(entry), statusSection(entry)],
    parts.length > 0 && section(capital(LEVELS[parts[0].level]), entryTable(parts[0].level, parts)),
    rateSection(entry),
    timelineSection(entry),
    postSection(filterOf(entry)),
  ];
}

function reactionView(reaction) {
  const content = (level) => {
    const rows = REACTIONS.filter((row) => row.reaction === reaction && row.entry.level === level);
    if (!rows.length) return aside(`None of the ${LEVELS[level]} has it.`);
    return reactionTable({ ...REACTION_ENTRY, title: capital(level) }, LEVELS[level], rows);
  };
  return [
    heading(reaction, "Reaction"),
    section(
      "Compared between drugs",
      byLevel("reactions", content),
      !isWhole("reactions") &&
        aside("The page may lack the rarest pairs; ", code("--tables"), " writes all."),
      aside(signalRule()),
    ),
    postSection(told({ reaction })),
  ];
}
