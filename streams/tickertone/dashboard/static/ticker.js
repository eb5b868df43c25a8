// One ticker: price, z and volume on one time axis, and the posts behind a chosen bucket.

const RANGES = { "1D": 1, "1W": 7, "1M": 31, "3M": 92, "6M": 183, "1Y": 366, All: Infinity };
const MEASURES = ["z", "mean"];

const asRows = (columns) =>
  Object.values(columns)[0].map((_, index) =>
    Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[index]])),
  );
const strength = (row) => Math.max(Math.abs(row.z), row.volume_z);
const byStrength = (a, b) => strength(b) - strength(a) || b.posts - a.posts;

// A preset ends now, or at the ticker's last post if it would otherwise hold none.
function rangeOf(address, { first, last }, now, step) {
  const whole = (since, until) => [Math.floor(since / step) * step, Math.ceil(until / step) * step];
  const [from, to] = [address.from, address.to].map((text) => readTime(text));
  if (from < to) return [...whole(from, to), null];
  const usual = step === DAY ? "6M" : step < HOUR ? "1D" : "1W";
  const name = Object.hasOwn(RANGES, address.range) ? address.range : usual;
  const length = RANGES[name] * DAY;
  const [, until] = whole(0, last > now - length && name !== "All" ? now : Math.min(last, now));
  return [...whole(Math.max(until - length, Math.min(first, until - 14 * step)), until), name];
}

function RangeChoice({ since, until, name, step }) {
  const shift = (direction) => {
    const by = direction * Math.ceil((until - since) / step / 2) * step;
    return link({ ...NO_RANGE, from: writeTime(since + by), to: writeTime(until + by) });
  };
  const options = Object.keys(RANGES).filter((each) => RANGES[each] * DAY > step);
  return html`
    <${Choice} label="Range" options=${options} chosen=${name}
      change=${(range) => ({ ...NO_RANGE, range })} />
    <nav class="choice" aria-label="Move the range">
      <a href=${shift(-1)} aria-label="Earlier">‹</a><a href=${shift(1)} aria-label="Later">›</a>
    </nav>`;
}

// Where bars are thinner than a fingertip, the strongest within `reach` is the one meant.
function bucketAt({ buckets, step }, time, reach) {
  const within = (row) => Math.abs(row.bucket + step / 2 - time) <= Math.max(reach, step / 2);
  return buckets.filter(within).sort(byStrength)[0];
}

function Charts({ view, data, ticker, wanted }) {
  const { since, until, step, buckets, prices, chosen } = view;
  const [pointer, setPointer] = useState(null);
  const on = {
    hover: (time, reach) => setPointer(time && [time, reach]),
    pick: (time, reach) => {
      const row = bucketAt(view, time, reach);
      if (row) choose(row.bucket);
    },
    zoom: (start, end) => {
      const [from, to] = [Math.floor(start / step), Math.ceil(end / step)];
      go({ ...NO_RANGE, from: writeTime(from * step), to: writeTime(to * step) });
    },
  };
  const row = pointer ? bucketAt(view, ...pointer) : buckets.find((row) => row.bucket === chosen);
  const start = row?.bucket ?? Math.floor((pointer?.[0] ?? until - 1) / step) * step;
  const quote = prices.findLast((each) => each.at < start - (start % DAY) + DAY);
  const withZ = buckets.filter((row) => row.z != null).length;
  const usual = 2 * withZ > buckets.length ? "z" : "mean";
  const measure = withZ && MEASURES.includes(wanted) ? wanted : usual;
  const other = measure === "z" ? "mean" : "z";
  const pane = (name, label, readout, draw) => html`
    <div class="pane ${name}">
      <header><h2>${label}</h2>${readout}</header>
      <${Plot} draw=${() => draw({ ...view, on })} inputs=${[data, since, until, chosen, measure]}
        label="${label} of ${ticker}" />
    </div>`;
  const closes = prices.some((each) => each.close != null);
  return html`
    ${closes
      ? pane("prices", "Daily close", html`
          <b>${price(quote?.close)}</b><${Signed} value=${quote?.day_return} format=${percent} />
          <time>${quote && fullDay(quote.at)}</time>`, pricePane)
      : html`<p class="notice">No prices for these days. Add them with${" "}
          <code>tickertone prices fetch</code> or <code>tickertone prices import</code>.</p>`}
    ${pane("tone", measure === "z" ? "Sentiment z" : "Mean score", html`
      <b><${Signed} value=${row?.[measure]} /></b>
      <span>${withZ
        ? html`<a href=${link({ measure: other })} title="Draw ${other}">${other}</a>
            ${" "}${signed(row?.[other])}`
        : "too little history for z"}</span>
      <time>${bucketName(start, step)}</time>`, (view) => tonePane(view, measure))}
    ${pane("volume", "Posts", html`
      <b>${count(row?.posts)}</b><span>volume z ${signed(row?.volume_z)}</span>`, volumePane)}`;
}

function Series({ profile, query, since, until, at, measure, children }) {
  const { data, error } = useView("series", { ...query, since, until });
  if (!data) return html`<${Waiting} error=${error} />`;
  const step = stepOf(query.resolution);
  const buckets = asRows(data.buckets).filter(({ bucket }) => bucket >= since && bucket < until);
  const near = (time) => time > since - 7 * DAY && time < until + 7 * DAY;
  const prices = asRows(data.prices).filter((row) => near(row.at));
  const hasPosts = ({ bucket }) => !ANSWERS || reported("posts", { ...query, bucket });
  const spikes = buckets.filter(hasPosts).sort(byStrength).slice(0, 8);
  const row = buckets.find(({ bucket }) => bucket === at) ?? spikes[0];
  const calls = profile.calls.map((call) => call.held_at ?? call.day + DAY / 2);
  const view = { since, until, step, buckets, prices, calls, chosen: row?.bucket };
  return html`
    <${Stale} error=${error} />
    <div class="ticker">
      <section class="card" id="charts">
        <${Charts} view=${view} data=${data} ticker=${query.ticker} wanted=${measure} />
        <footer>
          <span>
            ${plural(sum(buckets.map((row) => row.posts)), "post")}, ${fullDay(since)} to${" "}
            ${fullDay(until - 1)} UTC.${" "}
            ${data.cut_before > since && html`
              <b>Buckets before ${bucketName(data.cut_before, step)} are left out.</b>`}
          </span>
          <span class="medium">Click a bar for its posts. Drag to zoom.</span>
        </footer>
      </section>
      <${Posts} query=${query} row=${row} step=${step} />
      <div class="panels">
        ${spikes.length > 0 && html`<${Spikes} rows=${spikes} chosen=${row.bucket} step=${step} />`}
        ${children}
      </div>
    </div>`;
}

function Ticker({ about, address, scorer, resolution }) {
  const { data: profile, error } = useView("ticker", { ticker: address.ticker, scorer }, 30);
  if (!profile) return html`<${Waiting} error=${error} />`;
  const { ticker, name, first, calls, aspects } = profile;
  const step = stepOf(resolution);
  const [since, until, range] = first == null ? [] : rangeOf(address, profile, about.now, step);
  const method = address.method === "spearman" ? "spearman" : "pearson";
  const others = html`
    ${aspects && html`<${Aspects} ...${aspects} />`}
    ${calls.length > 0 && html`<${Calls} calls=${calls} until=${until ?? about.now} />`}`;
  return html`
    <div class="heading">
      <h1>${ticker} <small>${name}</small></h1>
      <div class="controls">
        <${SeriesChoice} about=${about} scorer=${scorer} resolution=${resolution} />
        ${until && html`<${RangeChoice} ...${{ since, until, step }} name=${range} />`}
      </div>
    </div>
    ${until
      ? html`
        <${Series} profile=${profile} query=${{ ticker, scorer, resolution }} since=${since}
          until=${until} at=${readTime(address.at)} measure=${address.measure}>
          <${LeadLag} ticker=${ticker} scorer=${scorer} method=${method} />
          ${others}
        <//>`
      : html`
        <${Empty} title="No posts about ${ticker}">Nothing about it was scored by ${scorer}.<//>
        <div class="panels">${others}</div>`}`;
}
