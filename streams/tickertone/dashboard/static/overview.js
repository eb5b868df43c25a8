// The first page: which tickers stand out in the newest bucket.

const PAGE_ROWS = 40;

// A z from an older bucket ranks below every current one.
const ifCurrent = (row, value) => (row.current && value != null ? value : -Infinity);
const ORDERS = {
  z: (row) => ifCurrent(row, row.z == null ? null : Math.abs(row.z)),
  volume: (row) => ifCurrent(row, row.volume_z),
  posts: (row) => ifCurrent(row, row.posts),
  total: (row) => row.total,
  change: (row) => (row.day_return == null ? -Infinity : Math.abs(row.day_return)),
};
const ranked = (rows, by) => rows.toSorted((a, b) => by(b) - by(a) || b.total - a.total);

// A row leads to its own bucket: in the usual range, or in one that ends on the chosen day.
function rowLink({ ticker, bucket }) {
  const { day, resolution = "1d" } = readAddress();
  const [to, length] = [readTime(day) + DAY, resolution === "1d" ? 183 * DAY : 7 * DAY];
  const range = to ? { from: writeTime(to - length), to: writeTime(to) } : {};
  return link({ ...NO_RANGE, ...range, ticker, at: writeTime(bucket) });
}

// Bars from a baseline. `heights` are fractions of the room above it; null is a gap.
function Sparkline({ slots, at, heights, baseline, kinds }) {
  const bar = (height, index) => {
    const size = Math.max(1, Math.min(1, Math.abs(height)) * baseline);
    const top = height < 0 ? baseline : baseline - size;
    return html`
      <rect class=${kinds[index]} x=${at[index] * 5} y=${top} width="4" height=${size} />`;
  };
  return html`
    <svg class="sparkline" viewBox="0 0 ${slots * 5} 28" preserveAspectRatio="none"
      aria-hidden="true">
      <path d="M0 ${baseline}H${slots * 5}" />
      ${heights.map((height, index) => height != null && bar(height, index))}
    </svg>`;
}

function Row({ row, slots, step, newest }) {
  const busiest = Math.max(5, ...row.posts_history);
  const kind = (z) => side(z) + (Math.abs(z) > SPIKE ? "" : " faint");
  const href = rowLink(row);
  return html`
    <tr class=${row.current ? "" : "stale"}
      onClick=${({ target }) => target.closest("a") || location.assign(href)}>
      <th scope="row"><a href=${href}>${row.ticker}</a><small>${row.name}</small></th>
      <td><${Z} value=${row.z} /></td>
      <td class="history">
        <${Sparkline} slots=${slots} at=${row.slots} baseline=${14}
          heights=${row.z_history.map((z) => (z == null ? null : z / 4))}
          kinds=${row.z_history.map(kind)} />
      </td>
      <td class="wide">${signed(row.mean)}</td>
      <td>${count(row.posts)}</td>
      <td class="medium ${row.current && row.volume_z > SPIKE ? "busy" : ""}">
        ${signed(row.volume_z)}
      </td>
      <td class="history medium">
        <${Sparkline} slots=${slots} at=${row.slots} baseline=${27}
          heights=${row.posts_history.map((posts) => posts / busiest)} kinds=${[]} />
      </td>
      <td class="wide">${count(row.total)}</td>
      <td class="wide price" title=${row.day && fullDay(row.day)}>${price(row.close)}</td>
      <td class="medium price"><${Signed} value=${row.day_return} format=${percent} /></td>
      <td class="wide muted">
        ${step < DAY && newest - row.bucket < DAY ? clockTime(row.bucket) : dayMonth(row.bucket)}
      </td>
    </tr>`;
}

function Leaders({ rows }) {
  const leader = (label, value, show) => {
    const [row] = ranked(rows, (row) => ifCurrent(row, value(row)));
    if (!(ifCurrent(row, value(row)) > 0)) {
      return html`<div class="card tile"><h2>${label}</h2><b class="flat">${MISSING}</b></div>`;
    }
    return html`
      <a class="card tile" href=${rowLink(row)}>
        <h2>${label}</h2><b>${row.ticker}</b> <b>${show(row)}</b>
        <small>${[row.name, plural(row.posts, "post")].filter(Boolean).join(" · ")}</small>
      </a>`;
  };
  const z = (row) => html`<${Signed} value=${row.z} />`;
  return html`
    <div class="tiles">
      ${leader("Highest z", (row) => row.z, z)}
      ${leader("Lowest z", (row) => -row.z, z)}
      ${leader("Highest volume z", (row) => row.volume_z, (row) => signed(row.volume_z))}
      ${leader("Most posts", (row) => row.posts, (row) => count(row.posts))}
    </div>`;
}

function Tickers({ data, order, resolution }) {
  const [shown, setShown] = useState(PAGE_ROWS);
  const { rows, slots, step, bucket, tickers, posts } = data;
  const span = `${slots} × ${resolution}`;
  const heading = (label, classes, title, sort) => html`
    <th class=${classes} title=${title} aria-sort=${sort === order ? "descending" : null}>
      ${sort ? html`<a href=${link({ sort })}>${label}</a>` : label}
    </th>`;
  const priced = rows.some((row) => row.close != null);
  const listed = Math.min(shown, rows.length);
  return html`
    <section class="card">
      <table class="tickers ${priced ? "" : "unpriced"}">
        <thead><tr>
          ${heading("Ticker")}
          ${heading("z", "", "Sentiment against the ticker’s previous 20 days", "z")}
          ${heading(`z, ${span}`, "history")}
          ${heading("Mean", "wide", "The mean score of the bucket’s posts")}
          ${heading("Posts", "", "In the ticker’s latest bucket", "posts")}
          ${heading("Volume z", "medium", "Posts against the usual for this time of day", "volume")}
          ${heading(`Posts, ${span}`, "history medium")}
          ${heading("Total", "wide", `Posts in ${span}`, "total")}
          ${heading("Close", "wide price")}
          ${heading("Change", "medium price", "From the close before", "change")}
          ${heading("Bucket", "wide", "The ticker’s latest bucket with posts")}
        </tr></thead>
        <tbody>
          ${ranked(rows, ORDERS[order]).slice(0, shown).map((row) => html`
            <${Row} key=${row.ticker} row=${row} slots=${slots} step=${step} newest=${bucket} />`)}
        </tbody>
      </table>
      <footer>
        <span>
          ${count(listed)} of the ${plural(tickers, "ticker")} with posts in ${span}${" "}
          (${plural(posts, "mention")}). Dimmed rows have none in the last two buckets.
        </span>
        ${listed < rows.length && html`
          <button onClick=${() => setShown(shown + 3 * PAGE_ROWS)}>Show more</button>`}
      </footer>
    </section>`;
}

// Its value is set only when the day changes, so that a refresh cannot undo half-typed digits.
function AsOf({ day }) {
  const input = useRef();
  useLayoutEffect(() => {
    if (input.current.value !== day) input.current.value = day;
  }, [day]);
  const pick = ({ target: { value } }) => readTime(value) && go({ day: value });
  return html`
    <label class="muted">As of <input type="date" ref=${input} onInput=${pick} /></label>`;
}

function Overview({ about, address, scorer, resolution }) {
  const day = ANSWERS ? undefined : readTime(address.day);
  const { data, error } = useView("overview", { scorer, resolution, until: day && day + DAY });
  const order = Object.hasOwn(ORDERS, address.sort) ? address.sort : "z";
  const open = data?.bucket + data?.step > about.clock;
  return html`
    <div class="heading">
      <h1>
        Overview
        ${data?.bucket && html`
          <small>${bucketName(data.bucket, data.step)} UTC${open && ", still open"}</small>`}
      </h1>
      <div class="controls">
        ${!ANSWERS && html`<${AsOf} day=${isoDay(day ?? about.now - 1)} />`}
        ${day && html`<a class="button" href=${link({ day: null })}>Latest</a>`}
        <${SeriesChoice} about=${about} scorer=${scorer} resolution=${resolution} />
      </div>
    </div>
    <${data ? Stale : Waiting} error=${error} />
    ${data?.rows.length === 0 && html`
      <${Empty} title="No posts here">
        Nothing was scored by ${scorer} at ${resolution}${day && ` up to ${fullDay(day)}`}.
      <//>`}
    ${data?.rows.length > 0 && html`
      <${Leaders} rows=${data.rows} />
      <${Tickers} data=${data} order=${order} resolution=${resolution} />`}`;
}
