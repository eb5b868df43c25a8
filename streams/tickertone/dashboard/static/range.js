// The stretch of time that a ticker's charts show, and the ways to change it.

const RANGES = { "1D": 1, "1W": 7, "1M": 31, "3M": 92, "6M": 183, "1Y": 366, All: Infinity };
const FEWEST_BUCKETS = 3;

// A preset ends at `end`, or at the ticker's last post if it would otherwise hold none. A link to
// a bucket that names no range gets one around that bucket. Nothing after `limit` is ever shown.
function rangeOf(address, { first, last }, { end, limit, step }) {
  const [from, to, at] = [address.from, address.to, address.at].map((text) => readTime(text));
  const usual = step === DAY ? "6M" : step < HOUR ? "1D" : "1W";
  const name = Object.hasOwn(RANGES, address.range) ? address.range : usual;
  const length = RANGES[name] * DAY;
  const whole = (since, until, name) => {
    until = Math.min(ceilTo(until, step), limit);
    since = floorTo(since < until ? since : until - RANGES[usual] * DAY, step);
    return { since: Math.max(0, since), until, name, step, first, end };
  };
  if (from != null || to != null) return whole(from ?? to - RANGES[usual] * DAY, to ?? end);
  const stale = name === "All" || last <= end - length;
  const until = ceilTo(stale && limit > end ? Math.min(last, end) : end, step);
  const since = Math.max(until - length, Math.min(first, until - 14 * step));
  if (at < since && !address.range) return whole(at - length / 2, at + length / 2);
  return whole(since, until, name);
}

// The changes to the address that show another range. The chosen bucket stays if it is inside.
function toRange(since, until, { chosen }) {
  const at = chosen >= since && chosen < until ? writeTime(chosen) : null;
  return { range: null, from: writeTime(Math.max(0, since)), to: writeTime(until), at };
}

const toBucket = (row) => row && { at: writeTime(row.bucket) };

const neighbour = ({ buckets, chosen }, direction) =>
  toBucket(
    direction < 0
      ? buckets.findLast((row) => row.bucket < chosen)
      : buckets.find((row) => row.bucket > chosen),
  );

// Zoom about the chosen bucket, within the ticker's history. It is undefined at either limit.
function zoomed(view, factor) {
  const { since, until, step, first, end, chosen } = view;
  const [earliest, latest] = [Math.min(first, since), Math.max(end, until)];
  const wanted = Math.max(ceilTo((until - since) * factor, step), FEWEST_BUCKETS * step);
  const length = Math.min(wanted, latest - earliest);
  if ((length - (until - since)) * (factor - 1) <= 0) return;
  const centred = ceilTo((chosen ?? (since + until) / 2) - length / 2, step);
  const start = Math.max(earliest, Math.min(centred, latest - length));
  return toRange(start, start + length, view);
}

function shifted({ since, until, step, first, end }, direction) {
  const room = direction < 0 ? since - first : end - until;
  const by = direction * Math.min(ceilTo((until - since) / 2, step), room);
  if (room > 0) return toRange(since + by, until + by, {});
}

function RangeChoice({ view }) {
  const options = Object.keys(RANGES).filter((each) => RANGES[each] * DAY > view.step);
  return html`
    <${Choice} label="Range" options=${options} chosen=${view.name}
      change=${(range) => ({ ...NO_RANGE, range })} />
    <div class="choice" role="group" aria-label="Move the range">
      <${Step} label="Earlier" changes=${shifted(view, -1)}>‹<//>
      <${Step} label="Later" changes=${shifted(view, 1)}>›<//>
      <${Step} label="Zoom out" changes=${zoomed(view, 3)}>−<//>
      <${Step} label="Zoom in" changes=${zoomed(view, 1 / 3)}>+<//>
    </div>`;
}
