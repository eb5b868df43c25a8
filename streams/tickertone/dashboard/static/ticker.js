// One ticker's page: its charts, the posts behind a chosen bucket, and the panels below.

const strength = (row) => Math.max(Math.abs(row.z), row.volume_z);
const largestFirst = (rows, size) =>
  rows.toSorted((a, b) => size(b) - size(a) || b.posts - a.posts || b.bucket - a.bucket);
const within = (since, until) => (row) => row.bucket >= since && row.bucket < until;

// The buckets and outages of one channel, or of all. A null query asks for nothing.
function useSeries(query, asOf) {
  const { data, error } = useView("series", query);
  return { name: query?.channel, data, error, outages: useOutages(query, asOf) };
}

// Everything that the charts draw. Until the range's own answers have come, it is empty.
function useChartView(profile, range, { about, address, selection }, measure) {
  const { series, step, asOf } = selection;
  const { ticker } = profile;
  const { until } = range;
  const query = { ticker, ...series, since: range.since, until };
  const both = !series.channel && about.channels.length > 1;
  const all = useSeries(query, asOf);
  const parts = ["social", "news"].map((channel) =>
    useSeries(both ? { ...query, channel } : null, asOf),
  );
  const net = useView("decayed", measure === "decayed" ? query : null, { every: 30 }).data;
  // The line runs on to the closes on either side of the range.
  const start = Math.max(0, range.since - 7 * DAY);
  const end = Math.min(until + 7 * DAY, asOf?.[1] ?? Infinity);
  const quotes = useView("prices", { ticker, since: start, until: end }, { every: 30 });
  const at = readTime(address.at);

  const view = useMemo(() => {
    const cut = all.data?.cut_before > range.since ? all.data.cut_before : null;
    const since = cut && cut < until ? cut : range.since;
    const shown = ({ name, data, outages }) => ({
      name,
      rows: asRows(data?.buckets).filter(within(since, until)),
      outages: outages.filter(overlaps(since, until)),
    });
    const { rows: buckets, outages } = shown(all);
    const spikes = largestFirst(buckets, strength);
    const onTheDay = asOf && (spikes.find(within(...asOf))?.bucket ?? asOf[0]);
    const usual = onTheDay >= since && onTheDay < until ? onTheDay : spikes[0]?.bucket;
    const channels = parts.map(shown);
    return {
      ...{ ...range, since, cut, buckets, outages, loaded: Boolean(all.data) },
      chosen: at == null ? usual : floorTo(at, step),
      channels: channels.every((each) => each.rows.length) ? channels : [],
      decayed: asRows(net?.buckets).filter(within(since, until)),
      prices: asRows(quotes.data).filter((row) => row.at > start && row.at <= end),
      calls: profile.calls.map((call) => call.held_at ?? call.day + DAY / 2),
    };
  }, [
    ...[all, ...parts].flatMap(({ data, outages }) => [data, outages]),
    ...[net, quotes.data, profile, at, asOf?.[0], ...Object.values(range)],
  ]);
  return { view, all, net, pricesLoaded: Boolean(quotes.data) };
}

function Legend({ view: { buckets, channels, outages, calls, since, until } }) {
  const keys = [
    ["accent", "unusual volume", buckets.some((row) => row.volume_z > SPIKE)],
    ["news", "news", channels.length],
    ["outage", "outage: nothing received", outages.length],
    ["call", "earnings call", calls.some((time) => time >= since && time < until)],
  ];
  return html`
    <span class="legend">
      ${keys.map(([kind, label, used]) => used > 0 && html`
        <span><i class=${kind} />${label}</span>`)}
    </span>`;
}

function Heading({ profile: { ticker, name }, about, selection, view }) {
  return html`
    <div class="heading">
      <h1>${ticker} <small>${name}</small></h1>
      <div class="controls">
        ${selection.asOf && html`<${AsOf} about=${about} selection=${selection} />`}
        ${about.scorers.length > 0 && html`
          <${SeriesChoice} about=${about} series=${selection.series} />`}
        ${view && html`<${RangeChoice} view=${view} />`}
      </div>
    </div>`;
}

const Panels = ({ profile: { aspects, calls }, about, until, children }) => html`
  <div class="panels">
    ${children}
    ${aspects && html`<${Aspects} ...${aspects} />`}
    ${calls.length > 0 && html`<${Calls} calls=${calls} labels=${about.calls} until=${until} />`}
  </div>`;

function TickerWithPosts({ profile, ...page }) {
  const { about, address, selection } = page;
  const { series, step, asOf } = selection;
  const { ticker } = profile;
  const limit = asOf?.[1] ?? LAST_SECOND - 7 * DAY;
  const end = asOf ? limit : ceilTo(about.now, step);
  const range = rangeOf(address, profile, { end, limit, step });
  const measure = Object.hasOwn(MEASURES, address.measure) ? address.measure : "z";
  const { view, all, net, pricesLoaded } = useChartView(profile, range, page, measure);
  const posts = sum(view.buckets.map((row) => row.posts));
  const held = view.cut >= view.until ? "Left out:" : `${plural(posts, "post")},`;
  const leftOut = (what, before) => html`
    <${Notice}>
      ${what} before ${bucketName(before, step)} are left out${REPORT
        ? " of this report. The dashboard has them."
        : ". Choose a shorter or an earlier range to see them."}
    <//>`;
  return html`
    <${Heading} profile=${profile} about=${about} selection=${selection} view=${view} />
    <${Stale} error=${all.error} />
    <div class="ticker">
      <section class="card" id="charts" aria-busy=${!view.loaded}>
        ${view.cut && leftOut("Buckets", view.cut)}
        ${net?.cut_before > view.since && leftOut("Decayed scores", net.cut_before)}
        ${REPORT && measure === "decayed" && !net && html`
          <${Notice}>
            A report holds the decayed score only by day, over all channels.${" "}
            <a href=${link({ resolution: "1d", channel: null, at: null })}>Show that</a>
          <//>`}
        <${DateOnly} posts=${all.data?.date_only} />
        <${Charts} ...${{ view, profile, measure, pricesLoaded, asOf }} />
        <footer>
          <span>${view.loaded ? held : "Loading"} ${periodName(view.since, view.until)}</span>
          <${Legend} view=${view} />
          <span class="for-mouse">Click a bar for its posts. Drag to zoom.</span>
          <span class="for-touch">Tap a bar for its posts. + and − zoom.</span>
        </footer>
      </section>
      <${Posts} query=${{ ticker, ...series }} view=${view} />
      <${Panels} profile=${profile} about=${about} until=${view.until}>
        <${Spikes} view=${view} />
        <${LeadLag} query=${{ ticker, scorer: series.scorer, until: asOf?.[1] }} />
      <//>
    </div>`;
}

function Ticker(page) {
  const { about, address, selection } = page;
  const [scorer, until] = [selection.series.scorer, selection.asOf?.[1]];
  const query = { ticker: address.ticker.slice(0, 200), scorer, until };
  const { data: profile, error } = useView("ticker", query);
  if (REPORT ? !profile : profile?.stored === false) {
    return html`<${NotFound} typed=${query.ticker} />`;
  }
  if (!profile) return html`<${Waiting} error=${error} />`;
  if (profile.first != null) return html`<${TickerWithPosts} profile=${profile} ...${page} />`;
  const when = until ? ` up to ${fullDay(until - 1)}` : "";
  return html`
    <${Heading} profile=${profile} about=${about} selection=${selection} />
    <${Empty} title="No posts about ${profile.ticker}${when}">
      ${about.scorers.length > 1 && `None was scored by ${scorer}. Another scorer may have some.`}
    <//>
    <${Panels} profile=${profile} about=${about} until=${until ?? Infinity} />`;
}
