// Who stopped, and what they took next.

function switchTable(rows, total) {
  const people = (row) => {
    const definition = ofPeople("Switched", { next_drug: [row.next_drug] });
    const subject = subjectOf(row.entry, ["then ", html("bdi", {}, row.next_drug)]);
    return tracedCount(countOf(definition, row.people, row.entry), subject);
  };
  const pair = (row) => [link(row.entry.level, row.entry.name), " → ", link("drug", row.next_drug)];
  const days = (row) => (row.median_days == null ? "–" : number(Math.round(row.median_days)));
  const columns = [
    { title: "From and to", cell: pair },
    { title: capital(UNIT), cell: people },
    { title: "Median days between the posts", cell: days },
  ];
  const caption =
    "A switch is a stop, with another drug of the same class or reason taken in that post or within " +
    `${counted(STUDY.settings.switch_days, "days")}.`;
  return table({ caption, nouns: "switches", columns, rows, total, limit: 10 });
}

const DRUG_SWITCHES = SWITCHES.filter((row) => row.entry.level === "drug");

function stopSection(entry) {
  const outgoing = SWITCHES.filter((row) => row.entry === entry);
  const incoming = DRUG_SWITCHES.filter(
    (row) => entry.level === "drug" && row.next_drug === entry.name,
  );
  const stopped = REACTIONS.filter((row) => row.entry === entry && row.stopped > 0);
  const reactions = stopped
    .sort((a, b) => b.stopped - a.stopped)
    .slice(0, 8)
    .map((row) => [
      link("reaction", row.reaction),
      "\u00a0",
      tracedCount(stoppedCount(row), reactionSubject(row)),
    ]);
  const counts = ["ever_stopped", "stopped_with_reaction", "switched", "restarted"];
  const total = entry.next_drugs + incoming.length;
  return section(
    "Stops and switches",
    entry.ever_stopped ? countList(entry, counts) : aside("No post tells of stopping."),
    reactions.length > 0 &&
      html("p", {}, "Commonest reactions of those who stopped: ", joined(reactions, ", "), "."),
    total > 0 && switchTable([...outgoing, ...incoming], total),
  );
}

function switchSection() {
  const total = entriesOf("drug").reduce((sum, entry) => sum + entry.next_drugs, 0);
  return section("Switches", total ? switchTable(DRUG_SWITCHES, total) : aside("None was found."));
}
