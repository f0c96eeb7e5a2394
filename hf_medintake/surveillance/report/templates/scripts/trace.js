// A figure is a button, which opens the filter and the rows behind it.

const MOST_ROW_NUMBERS = 30;
const TOO_LITTLE = "too little data";
const missing = (why) => html("span.missing", {}, why);

/** `explain` makes the dialog's content, when it is wanted. */
function figure(text, subject, explain) {
  const open = () => {
    fill(byId("trace-title"), subject);
    fill(byId("trace-body"), explain());
    byId("trace").showModal();
    byId("trace").scrollTop = 0;
  };
  return html("button.figure", { type: "button", "aria-haspopup": "dialog", onclick: open }, text);
}

function subjectOf(entry, ...details) {
  return joined([html("bdi", {}, entry.name), ...details.filter(Boolean)], " · ");
}

const periodOf = (row) => row.period && periodName(row.period, STUDY.period);

function tracedCount(count, subject) {
  if (count.value == null) return "–";
  return figure(number(count.value), subject, () => [explainCount(count), postsBehind(count)]);
}

function countFigure(name, entry, row = entry) {
  return tracedCount(namedCount(name, entry, row), subjectOf(entry, periodOf(row)));
}

/** An estimate with its interval, which may drop to the next line but is never split. */
function estimate(value, interval) {
  return html("span.estimate", {}, value, " ", html("span.interval", {}, interval));
}

function rateFigure(name, entry, row = entry) {
  const { title, part, whole } = RATES[name];
  const explain = () => [
    html("p", {}, `${title}. ${BASES[row.basis].meaning}`),
    [part, whole].map((count) => explainCount(namedCount(count, entry, row))),
    postsBehind(namedCount(part, entry, row)),
  ];
  if (row[name] == null) return missing(TOO_LITTLE);
  const [value, interval] = percentages(row[name], row[`${name}_low`], row[`${name}_high`]);
  return estimate(figure(value, subjectOf(entry, periodOf(row)), explain), interval);
}

function explainCount({ title, value, distinct, where, also, remark }) {
  const nouns = distinct === "post" ? "posts" : UNIT;
  return html(
    "div.count",
    {},
    html("h3", {}, `${title}: ${counted(value, nouns)}`),
    html(
      "p.filter",
      {},
      "Each ",
      code(distinct),
      " is counted once, if it has a row",
      filterList(where),
    ),
    also && html("p.filter", {}, "and, for the same drug, a row", filterList(also)),
    remark && html("p.remark", {}, remark),
    value > 0 && rowNumbers(where, also || remark),
  );
}

function filterList(filter) {
  const conditions = Object.entries(filter).map(([column, values]) =>
    html(
      "span.condition",
      {},
      code(column),
      column === "reactions" ? " includes " : " is ",
      values === "filled"
        ? values
        : joined(
            values.map((v) => html("bdi", {}, `${v}`)),
            " or ",
          ),
    ),
  );
  return conditions.length ? [" where ", joined(conditions, " and ")] : ".";
}

function rowNumbers(where, isNarrowed) {
  const found = [...new Set(ROWS.filter((row) => passes(row, where)).map(({ row }) => row))];
  if (!found.length) return aside("The page has no room for these rows’ numbers.");
  const more = found.length - MOST_ROW_NUMBERS;
  const ending = !HAS_EVERY_ROW ? ", among others" : more > 0 && ` and ${number(more)} more`;
  return html(
    "p.rows",
    {},
    html(
      "b",
      {},
      isNarrowed ? "Rows of the scan, before that last condition: " : "Rows of the scan: ",
    ),
    found.slice(0, MOST_ROW_NUMBERS).join(", "),
    ending,
  );
}

function postsBehind({ where, also }) {
  // The page does not know whose a post is, so it cannot apply a second filter.
  if (!POSTS.length || also) return null;
  return [html("h3", {}, "Posts"), postList(POSTS.filter((post) => passes(post, where)))];
}
