// Numbers and dates as words.

const number = new Intl.NumberFormat("en-US").format;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const SINGULAR = { people: "person", classes: "class", switches: "switch" };

function counted(count, nouns) {
  return `${number(count)} ${count === 1 ? (SINGULAR[nouns] ?? nouns.slice(0, -1)) : nouns}`;
}

/** A share and its interval, in the decimals that they need. Only none is 0, and only all 100. */
function percentages(value, low, high) {
  const points = (share) => {
    if (share === 0 || share === 1) return `${100 * share}`;
    if (share < 0.0005) return "<0.1";
    if (share >= 0.9995) return ">99.9";
    return (100 * share).toFixed(share < 0.0995 || share >= 0.995 || high - low < 0.03 ? 1 : 0);
  };
  return [`${points(value)}%`, `${points(low)}–${points(high)}%`];
}

function ratio(value) {
  const digits = value < 1 ? 2 : 3;
  return value < 100 ? value.toPrecision(digits) : number(+value.toPrecision(digits));
}

const probability = (value) => (value < 0.001 ? "<0.001" : value.toFixed(3));

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** `day` is ISO, and is the period's first. */
function periodName(day, period) {
  const [year, month, date] = day.split("-").map(Number);
  if (period === "year") return `${year}`;
  if (period === "quarter") return `Q${Math.ceil(month / 3)} ${year}`;
  return `${period === "month" ? "" : `${date} `}${MONTHS[month - 1]} ${year}`;
}

const dayName = (day) => periodName(day, "day");
