// Numbers and times as people read them. Times are Unix seconds, and always shown in UTC.

const HOUR = 3600;
const DAY = 24 * HOUR;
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
const side = (value) => (value > 0 ? "up" : value < 0 ? "down" : "flat");
const sum = (values) => values.reduce((total, value) => total + value, 0);

const iso = (time) => new Date(time * 1000).toISOString();
const isoDay = (time) => iso(time).slice(0, 10);
const clockTime = (time) => iso(time).slice(11, 16);
const month = (time) => MONTHS[iso(time).slice(5, 7) - 1];
const dayMonth = (time) => `${Number(iso(time).slice(8, 10))} ${month(time)}`;
const fullDay = (time) => `${dayMonth(time)} ${iso(time).slice(0, 4)}`;
const bucketName = (time, step) => fullDay(time) + (step < DAY ? ` ${clockTime(time)}` : "");

// In links, a time is 2014-01-28 or 2014-01-28T15:00. One that is not valid reads as undefined.
const writeTime = (time) => iso(time).slice(0, time % DAY ? 16 : 10);
const readTime = (text = "") => {
  const time = Date.parse(text.includes("T") ? `${text}Z` : `${text}T00:00Z`) / 1000;
  return time > 0 && time < 2 ** 32 ? Math.floor(time) : undefined;
};

const stepOf = (resolution) => parseInt(resolution) * { m: 60, h: HOUR, d: DAY }[resolution.at(-1)];

function ago(seconds) {
  const units = [["d", DAY], ["h", HOUR], ["min", 60]];
  const [name, size] = units.find(([, size]) => seconds >= size) ?? [];
  return name ? `${Math.floor(seconds / size)} ${name} ago` : "just now";
}
