// Numbers and times as people read them. Times are Unix seconds, and always shown in UTC.

const HOUR = 3600;
const DAY = 24 * HOUR;
const LAST_SECOND = 2 ** 32;
const MISSING = "–";
const SPIKE = 2;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

const formatter = (options) => {
  const { format } = new Intl.NumberFormat("en-US", options);
  return (value) => (value == null ? MISSING : format(value).replace("-", "−"));
};
const TWO_PLACES = { minimumFractionDigits: 2, maximumFractionDigits: 2 };
const count = formatter({});
const brief = formatter({ notation: "compact" });
const signed = formatter({ ...TWO_PLACES, signDisplay: "exceptZero" });
const weight = formatter({ maximumFractionDigits: 2, signDisplay: "exceptZero" });
const percent = formatter({ ...TWO_PLACES, style: "percent", signDisplay: "exceptZero" });
const price = formatter({
  ...TWO_PLACES,
  minimumSignificantDigits: 3,
  maximumSignificantDigits: 3,
  roundingPriority: "morePrecision",
});
const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);
const side = (value) => (value > 0 ? "up" : value < 0 ? "down" : "flat");
const sum = (values) => values.reduce((total, value) => total + value, 0);

const floorTo = (time, step) => Math.floor(time / step) * step;
const ceilTo = (time, step) => Math.ceil(time / step) * step;
const stepOf = (resolution) => parseInt(resolution) * { m: 60, h: HOUR, d: DAY }[resolution.at(-1)];

const iso = (time) => new Date(time * 1000).toISOString();
const isoDay = (time) => iso(time).slice(0, 10);
const clockTime = (time) => iso(time).slice(11, 16);
const month = (time) => MONTHS[iso(time).slice(5, 7) - 1];
const dayMonth = (time) => `${Number(iso(time).slice(8, 10))} ${month(time)}`;
const fullDay = (time) => `${dayMonth(time)} ${iso(time).slice(0, 4)}`;
const fullTime = (time) => `${fullDay(time)} ${clockTime(time)}`;
const bucketName = (time, step) => (step < DAY ? fullTime(time) : fullDay(time));

// `until` is the first moment left out.
function periodName(since, until) {
  const [oneDay, wholeDays] = [isoDay(since) === isoDay(until - 1), !(since % DAY || until % DAY)];
  if (wholeDays) return oneDay ? fullDay(since) : `${fullDay(since)} to ${fullDay(until - 1)}`;
  return `${fullTime(since)} to ${oneDay ? clockTime(until) : fullTime(until)}`;
}

// In links, a time is 2014-01-28 or 2014-01-28T15:00. Anything else reads as undefined, and so
// does 31 February, which the browser would take for 3 March.
const writeTime = (time) => iso(time).slice(0, time % DAY ? 16 : 10);
function readTime(text = "") {
  const time = Date.parse(text.includes("T") ? `${text}Z` : `${text}T00:00Z`) / 1000;
  const valid = time >= 0 && time < LAST_SECOND - 8 * DAY && isoDay(time) === text.slice(0, 10);
  return valid ? Math.floor(time) : undefined;
}

function ago(seconds) {
  const units = [["d", DAY], ["h", HOUR], ["min", 60]];
  const [name, size] = units.find(([, size]) => seconds >= size) ?? [];
  return name ? `${Math.floor(seconds / size)} ${name} ago` : "just now";
}
