// A table that sorts, and says how much of it is shown.

const ROWS_AT_FIRST = 25;
const ROWS_AT_A_TIME = 200;

/**
 * A column has a `title` and a `cell(row)`, and may have a `key(row)` to sort by, an `axis`, and a
 * `style`: "text", or "optional" or "plot" for one that a narrow screen drops. The first names the row.
 * `total` is how many rows the study has, if the page may hold fewer.
 */
function table({
  caption,
  nouns,
  columns,
  rows,
  total = rows.length,
  order,
  limit = ROWS_AT_FIRST,
}) {
  const body = html("tbody", { onkeydown: moveFocus });
  const footer = html("p.aside.more", { "aria-live": "polite" });
  const headings = columns.map(heading);
  let direction = -1;

  function heading(column) {
    const sort = () => {
      direction = column === order ? -direction : column.ascends ? 1 : -1;
      order = column;
      draw();
    };
    const title = column.key
      ? html("button", { type: "button", onclick: sort }, column.title)
      : column.title;
    const content = column.axis ? [html("span.unseen", {}, title), column.axis] : title;
    return html("th", { scope: "col", class: column.style }, content);
  }

  function line(row) {
    const cells = columns.map(({ cell, style }, index) =>
      html(index ? "td" : "th", { scope: !index && "row", class: style }, cell(row)),
    );
    const node = html("tr", {}, cells);
    // One stop of the Tab key for each row; the arrow keys reach the rest.
    for (const control of controlsIn(node).slice(1)) control.tabIndex = -1;
    return node;
  }

  function showMore() {
    const first = limit;
    limit += ROWS_AT_A_TIME;
    draw();
    controlsIn(body.rows[first])[0]?.focus();
  }

  function draw() {
    const sorted = order ? [...rows].sort(comparing(order.key, direction)) : rows;
    fill(body, sorted.slice(0, limit).map(line));
    headings.forEach((node, index) => {
      node.ariaSort = columns[index] !== order ? null : direction > 0 ? "ascending" : "descending";
    });
    const shown = body.rows.length;
    fill(
      footer,
      shown < total &&
        `${number(shown)} of ${counted(total, nouns)}${order ? `, by “${order.title}”` : ""}. `,
      rows.length < total && [
        `The page holds ${number(rows.length)}; `,
        code("--tables"),
        " writes all. ",
      ],
      shown < rows.length && action("Show more", showMore),
    );
  }

  draw();
  const narrowColumns = columns
    .slice(1)
    .filter(({ style }) => !["optional", "plot"].includes(style));
  const head = html("thead", {}, html("tr", {}, headings));
  const style = `--middle-columns: ${narrowColumns.length - 1}`;
  return [
    html(
      "table",
      { style, class: narrowColumns.length > 2 && "stacks" },
      html("caption", {}, caption),
      head,
      body,
    ),
    footer,
  ];
}

/** Rows with no value come last, in either direction. */
function comparing(key, direction) {
  return (first, second) => {
    const [a, b] = [key(first), key(second)];
    if (a == null || b == null) return (a == null) - (b == null);
    return direction * (typeof a === "string" ? a.localeCompare(b) : a - b);
  };
}

function moveFocus(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const cell = event.target.closest("td, th");
  const row = cell.parentElement;
  const inRow = controlsIn(row).filter((control) => control.offsetParent);
  const beside = (step) => inRow[inRow.indexOf(event.target) + step];
  const inLine = (other) => controlsIn(other?.cells[cell.cellIndex])[0] ?? controlsIn(other)[0];
  const next = {
    ArrowLeft: beside(-1),
    ArrowRight: beside(1),
    ArrowUp: inLine(row.previousElementSibling),
    ArrowDown: inLine(row.nextElementSibling),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
