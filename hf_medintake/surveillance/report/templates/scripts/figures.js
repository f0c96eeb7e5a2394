// What each figure counts: the distinct people or posts in the rows that pass a filter.
// A filter gives the values that each column may have. `also` is one for a second row of the same
// person and drug, and a `remark` says whatever else narrows the count.

const STATUSES = {
  taking: "Taking",
  stopped: "Stopped",
  planned: "Planned",
  not_taken: "Not taken",
  other_person: "Someone else",
  general: "General talk",
};
const USE = { status: ["taking", "stopped"] };
const INTAKE = { label: ["intake"] };
const REACTION = { has_reaction: [true] };
const STOP = { status: ["stopped"] };

const latest = (status) => ({ is_latest: [true], status: [status] });

const ofPosts = (title, where) => ({ title, distinct: "post", where });
const ofPeople = (title, where, more) => ({ title, distinct: "person", where, ...more });

const COUNTS = {
  posts: ofPosts("Posts", {}),
  used: ofPosts("Posts of use", USE),
  used_with_reaction: ofPosts("Posts of use with a reaction", { ...USE, ...REACTION }),
  intake: ofPosts("Intake posts", INTAKE),
  reactions: ofPosts("With a reaction", { ...INTAKE, ...REACTION }),
  people: ofPeople("Named", {}),
  people_used: ofPeople("Used", USE),
  people_with_reaction: ofPeople("With a reaction", { ...USE, ...REACTION }),
  takers: ofPeople("Takers", INTAKE, { remark: "Posts with no known author are left out." }),
  ever_stopped: ofPeople("Ever stopped", STOP),
  stopped_with_reaction: ofPeople("Stopped, with a reaction", STOP, {
    also: { ...USE, ...REACTION },
  }),
  restarted: ofPeople("Restarted", STOP, { also: latest("taking") }),
  switched: ofPeople("Switched", { next_drug: "filled" }),
};
for (const [status, title] of Object.entries(STATUSES))
  COUNTS[status] = ofPeople(title, latest(status));

/** `is_latest` is for one drug, under any of its names. */
function definitionOf(name, level) {
  const { title, where } = COUNTS[name];
  if (level === "class" && name in STATUSES && name !== "taking") {
    const order = Object.keys(STATUSES).join(", ");
    return ofPeople(title, where, {
      remark: `Someone with several drugs counts under the first of: ${order}.`,
    });
  }
  if (level === "brand" && (name in STATUSES || name === "restarted")) {
    const status = name in STATUSES ? name : "taking";
    const remark = `Only those count whose latest statement about this brand is “${status}”.`;
    return ofPeople(title, { status: where.status }, { remark });
  }
  return COUNTS[name];
}

const RATES = {
  use_rate: { title: "Posts that tell of the author’s use", part: "used", whole: "posts" },
  used_reaction_rate: {
    title: "Posts of use that have a reaction",
    part: "used_with_reaction",
    whole: "used",
  },
  intake_rate: {
    title: "Posts that tell of an occasion of intake",
    part: "intake",
    whole: "posts",
  },
  reaction_rate: { title: "Intake posts that have a reaction", part: "reactions", whole: "intake" },
};

const BASES = {
  counted: {
    name: "counted share",
    meaning:
      "A counted share takes the model’s labels as they are. " +
      `Its 95% interval allows for the sampling of ${UNIT}, and not for the model’s errors.`,
  },
  validated: {
    name: "validated estimate",
    meaning:
      "A validated estimate corrects the model’s counts with the labelled sample. " +
      "Its 95% interval allows for sampling and for the model’s errors.",
  },
  "too few labels": {
    name: "too few labels",
    meaning: "Too few of these posts are in the labelled sample to give an estimate.",
  },
};

function filterOf(entry, period) {
  const filters = {
    all: {},
    drug: { drug: [entry.name] },
    class: { drug: entry.drugs },
    brand: { brand: [entry.name] },
  };
  return { ...filters[entry.level], ...(period && { period: [period] }) };
}

/** A count with its value, narrowed to an entry and, if `row` is a period's, to that period. */
function countOf(definition, value, entry, row = {}) {
  const scope = filterOf(entry, row.period);
  const { where, also } = definition;
  return {
    ...definition,
    value,
    where: { ...scope, ...where },
    also: also && { ...scope, ...also },
  };
}

function namedCount(name, entry, row = entry) {
  return countOf(definitionOf(name, entry.level), row[name], entry, row);
}

function passes(row, filter) {
  return Object.entries(filter).every(([column, values]) =>
    values === "filled"
      ? row[column] != null
      : [row[column]].flat().some((v) => values.includes(v)),
  );
}
