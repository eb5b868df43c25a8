// A ticker's charts: price, sentiment and volume on one time axis, each with its readout.

const MEASURES = {
  z: { title: "Sentiment z", column: "z" },
  mean: { title: "Mean score", column: "mean" },
  decayed: { title: "Decayed score", column: "net" },
};

function NoPrices({ profile: { ticker, first_price, last_price }, asOf }) {
  const known = first_price != null && !asOf;
  return html`
    <${Notice}>
      ${first_price == null ? `No prices for ${ticker}.` : "No prices for these days."}${" "}
      ${known && `Those stored run from ${periodName(first_price, last_price + DAY)}. `}
      Add them with <code>tickertone prices fetch --tickers ${ticker}</code> or${" "}
      <code>tickertone prices import</code>.
    <//>`;
}

function PriceReadout({ prices, bucket }) {
  const quote = prices.find((each) => isoDay(each.at) === isoDay(bucket));
  if (quote?.adj_close == null) return html`<span>no close on this day</span>`;
  const traded = price(quote.close);
  return html`
    <b>${price(quote.adj_close)}</b><${Signed} value=${quote.day_return} format=${percent} />
    ${traded !== price(quote.adj_close) && html`<span class="medium">quoted at ${traded}</span>`}`;
}

// Arrow keys step through the buckets, and + and − zoom.
function keyChanges(key, view) {
  const { buckets } = view;
  const steps = {
    ArrowLeft: () => neighbour(view, -1),
    ArrowRight: () => neighbour(view, 1),
    Home: () => toBucket(buckets[0]),
    End: () => toBucket(buckets.at(-1)),
    "+": () => zoomed(view, 1 / 3),
    "=": () => zoomed(view, 1 / 3),
    "-": () => zoomed(view, 3),
  };
  return steps[key]?.();
}

// `view` is what the plots draw, and they are drawn again only when it changes.
function Charts({ view, profile, measure, pricesLoaded, asOf }) {
  const { since, until, step, buckets, channels, decayed, prices, outages, chosen } = view;
  const [hovered, hover] = useState(null);
  const on = {
    hover,
    pick: (bucket) => choose(Math.max(since, Math.min(bucket, until - step))),
    zoom: (start, end) => go(toRange(floorTo(start, step), ceilTo(end, step), view)),
  };
  const onKeyDown = (event) => {
    const changes = keyChanges(event.key, view);
    if (!changes || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    hover(null);
    amend(changes);
  };
  const bucket = (hovered >= since && hovered < until ? hovered : null) ?? chosen ?? until - step;
  const find = (rows) => rows.find((row) => row.bucket === bucket);
  const pane = (name, title, readout, draw) => html`
    <div class="pane ${name}" key=${name}>
      <header><h2>${title}</h2>${readout}</header>
      <${Plot} draw=${() => draw({ ...view, on })} inputs=${[view, measure]}
        label="${title} of ${profile.ticker}" />
    </div>`;

  const { title, column } = MEASURES[measure];
  const scores = { rows: measure === "decayed" ? decayed : buckets, outages };
  const [row, own] = [find(buckets), measure === "mean" ? "mean" : "z"];
  const absent = outages.some(overlaps(bucket, bucket + step)) ? "outage" : "no posts";
  const news = channels.find((each) => each.name === "news")?.rows;
  const channelPane = (channel) => {
    const part = find(channel.rows);
    const readout = html`
      <b><${Signed} value=${part?.[own]} /></b><span>${plural(part?.posts ?? 0, "post")}</span>`;
    const draw = (view) => scorePlot(view, channel, own);
    return pane(`channel ${channel.name}`, `${capitalised(channel.name)} ${own}`, readout, draw);
  };
  const priced = prices.some((each) => each.adj_close != null);
  return html`
    <div class="readout">
      <time>${bucketName(bucket, step)} UTC</time>
      <${Choice} label="Measure" options=${Object.keys(MEASURES)} chosen=${measure}
        change=${(measure) => ({ measure })} />
    </div>
    ${pricesLoaded && !priced && html`<${NoPrices} profile=${profile} asOf=${asOf} />`}
    <div class="panes" tabindex="0" role="group" onKeyDown=${onKeyDown}
      aria-label="Charts. Arrow keys choose a bucket, and plus and minus zoom.">
      ${(pricesLoaded ? priced : profile.first_price != null) &&
        pane("prices", "Adjusted close", PriceReadout({ prices, bucket }), pricePlot)}
      ${pane("tone", title, html`<b><${Signed} value=${find(scores.rows)?.[column]} /></b>`,
        (view) => scorePlot(view, scores, column))}
      ${channels.map(channelPane)}
      ${pane("volume", "Posts",
        row
          ? html`<b>${count(row.posts)}</b><span>volume z ${signed(row.volume_z)}</span>`
          : html`<span>${view.loaded && absent}</span>`,
        (view) => volumePlot(view, news))}
    </div>`;
}
