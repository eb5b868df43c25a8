// The first page: what was unusual over the last 24 hours, or on a chosen day.

const PAGE_ROWS = 40;
const SCREEN_ROWS = 20;
const MOST_ROWS = 1000;
const ORDERS = ["z", "volume", "posts", "total", "change"];

// A row leads to its own bucket. A report has pages for only some of the tickers that it ranks.
function rowLink({ ticker, bucket }, { scorer, resolution }) {
  if (REPORT && !reported("ticker", { ticker, scorer })) return null;
  return link({ ...NO_RANGE, rows: null, ticker, resolution, at: writeTime(bucket) });
}

// A bucket's time, with its date if that is not the day on which the period ends.
const timeIn = (until, bucket) =>
  (isoDay(bucket) === isoDay(until - 1) ? "" : `${dayMonth(bucket)} `) + clockTime(bucket);

// Bars from a baseline. `heights` are fractions of the room above it.
function Sparkline({ page: { slots, gaps }, row, heights, baseline, kinds }) {
  const band = (kind) => (slot) =>
    html`<rect class=${kind} x=${slot * 5 - 0.5} width="5" height="28" />`;
  const bar = (height, index) => {
    const size = Math.max(1, Math.min(1, Math.abs(height)) * baseline);
    const top = height < 0 ? baseline : baseline - size;
    return html`
      <rect class=${kinds[index]} x=${row.slots[index] * 5} y=${top} width="4" height=${size} />`;
  };
  return html`
    <svg class="sparkline" viewBox="0 0 ${slots * 5} 28" preserveAspectRatio="none"
      aria-hidden="true">
      ${gaps.map(band("outage"))}${band("chosen")(row.slot)}
      <path d="M0 ${baseline}H${slots * 5}" />
      ${heights.map(bar)}
    </svg>`;
}

function Row({ row, net, page, series }) {
  const busiest = Math.max(5, ...row.posts_history);
  const kind = (z) => side(z) + (Math.abs(z) > SPIKE ? "" : " faint");
  const href = rowLink(row, series);
  return html`
    <tr onClick=${({ target }) => !href || target.closest("a") || location.assign(href)}>
      <th scope="row">
        ${href ? html`<a href=${href}>${row.ticker}</a>` : row.ticker}<small>${row.name}</small>
      </th>
      <td class="intraday muted">${timeIn(page.until, row.bucket)}</td>
      <td><${Z} value=${row.z} /></td>
      <td class="history">
        <${Sparkline} page=${page} row=${row} baseline=${14}
          heights=${row.z_history.map((z) => z / 4)} kinds=${row.z_history.map(kind)} />
      </td>
      <td class="wide">${signed(row.mean)}</td>
      <td>${count(row.posts)}</td>
      <td class="medium">${count(row.authors)}</td>
      <td class="medium"><${VolumeZ} value=${row.volume_z} /></td>
      <td class="history wide">
        <${Sparkline} page=${page} row=${row} baseline=${27}
          heights=${row.posts_history.map((posts) => posts / busiest)} kinds=${[]} />
      </td>
      <td class="intraday wide">${count(row.total)}</td>
      <td class="medium"><${Signed} value=${net} /></td>
      <td class="wide price">${price(row.close)}</td>
      <td class="medium price"><${Signed} value=${row.day_return} format=${percent} /></td>
    </tr>`;
}

// Decayed scores are slower to work out, so each screenful of rows asks for its own.
function Rows({ rows, page, series }) {
  const tickers = rows.map((row) => row.ticker).sort().join();
  const query = { ...series, tickers, until: page.until };
  const { data } = useView("decayed_rows", query, { every: 15 });
  return rows.map((row) => html`
    <${Row} key=${row.ticker} net=${data?.[row.ticker]} ...${{ row, page, series }} />`);
}

function Leaders({ data: { leaders, until }, series, step }) {
  const leader = (label, row, value, ofBucket = true) => {
    if (!row) {
      return html`<div class="card tile"><h2>${label}</h2><b class="flat">${MISSING}</b></div>`;
    }
    const when = step < DAY && timeIn(until, row.bucket);
    const facts = ofBucket ? [when, plural(row.posts, "post")] : [];
    return html`
      <a class="card tile" href=${rowLink(row, series)}>
        <h2>${label}</h2><b>${row.ticker}</b> <b>${value(row)}</b>
        <small>${[...facts, row.name].filter(Boolean).join(" · ")}</small>
      </a>`;
  };
  const z = (row) => html`<${Signed} value=${row.z} />`;
  return html`
    <div class="tiles">
      ${leader("Highest z", leaders.highest, z)}
      ${leader("Lowest z", leaders.lowest, z)}
      ${leader("Highest volume z", leaders.volume, (row) => signed(row.volume_z))}
      ${leader("Most posts", leaders.total, (row) => count(row.total), false)}
    </div>`;
}

function Tickers({ data, outages, about, series, step, order }) {
  const { rows, slots, since, until, tickers, posts } = data;
  const starts = Array.from({ length: slots }, (_, slot) => until - (slots - slot) * step);
  const lost = (start) => outages.some((each) => each.since <= start && start + step <= each.until);
  const gaps = starts.flatMap((start, slot) => (lost(start) ? [slot] : []));
  const page = { slots, until, gaps };
  const span = `${slots} × ${series.resolution}`;
  const heading = (label, classes, title, sort) => html`
    <th class=${classes} title=${title} aria-sort=${sort === order ? "descending" : null}>
      ${sort ? html`<a href=${link({ sort })}>${label}</a>` : label}
    </th>`;
  const several = until - since > step;
  const priced = rows.some((row) => row.close != null);
  const more = !REPORT && rows.length < Math.min(tickers, MOST_ROWS);
  return html`
    <section class="card">
      <table class="tickers ${priced ? "" : "unpriced"} ${several ? "" : "one-bucket"}">
        <thead><tr>
          ${heading("Ticker")}
          ${heading("At", "intraday", "The start of the ticker’s strongest bucket")}
          ${heading("z", "", MEANINGS.z, "z")}
          ${heading(`z, ${span}`, "history")}
          ${heading("Mean", "wide", MEANINGS.mean)}
          ${heading("Posts", "", "In the bucket", "posts")}
          ${heading("Authors", "medium", MEANINGS.authors)}
          ${heading("Volume z", "medium", MEANINGS.volume, "volume")}
          ${heading(`Posts, ${span}`, "history wide")}
          ${heading("Total", "intraday wide", "Posts in the whole period", "total")}
          ${heading("Decayed", "medium", `${MEANINGS.decayed}, at the period’s end`)}
          ${heading("Close", "wide price", "The close within the period, as quoted")}
          ${heading("Change", "medium price", "From the close before, adjusted", "change")}
        </tr></thead>
        <tbody>
          ${Object.values(Object.groupBy(rows, (_, at) => Math.floor(at / SCREEN_ROWS))).map(
            (rows) => html`<${Rows} ...${{ rows, page, series }} />`,
          )}
        </tbody>
      </table>
      <footer>
        <span>
          ${rows.length < tickers && `${count(rows.length)} of the `}
          ${plural(tickers, "ticker")} with posts${" "}
          (${plural(posts, "mention")})${about.narrowed && ", among those chosen by --tickers"}.
          ${several && " Each row is the ticker’s strongest bucket."}
        </span>
        ${more && html`
          <button onClick=${() => amend({ rows: rows.length + 3 * PAGE_ROWS })}>Show more</button>`}
      </footer>
    </section>`;
}

function NoPosts({ data: { since, until, day_before }, series: { scorer, channel } }) {
  const back = { day: isoDay(day_before ?? 0), hour: null };
  return html`
    <${Empty} title="No ${channel ?? ""} posts for ${periodName(since, until)}">
      ${day_before == null
        ? `Nothing was scored by ${scorer} before then either.`
        : html`The last day with posts scored by ${scorer} is${" "}
            <a href=${REPORT ? null : link(back)}>${fullDay(day_before)}</a>.`}
    <//>`;
}

const ReportContents = ({ about: { included } }) => html`
  <p class="muted contents">
    This report has pages for ${plural(included.length, "ticker")}:${" "}
    ${included.map((ticker) => html`<a href=${link({ ticker })}>${ticker}</a>${" "}`)}
  </p>`;

function Overview({ about, address, selection }) {
  const { series, step, asOf } = selection;
  const sort = ORDERS.includes(address.sort) ? address.sort : "z";
  const rows = Math.min(Math.max(parseInt(address.rows) || PAGE_ROWS, 1), MOST_ROWS);
  const [since, until] = asOf ?? [];
  const { data, error } = useView("overview", { ...series, since, until, sort, rows });
  const outages = useOutages(series, asOf);
  const rolling = !asOf && !about.archive && step < DAY;
  const open = data?.since <= about.clock && about.clock < data?.until;
  return html`
    <div class="heading">
      <h1>
        ${rolling ? "Last 24 hours" : "Overview"}
        ${data && html`
          <small>${periodName(data.since, data.until)} UTC${open && ", still open"}</small>`}
      </h1>
      <div class="controls">
        ${!REPORT && html`<${AsOf} about=${about} selection=${selection} />`}
        <${SeriesChoice} about=${about} series=${series} />
      </div>
    </div>
    ${data
      ? html`
        <${Stale} error=${error} />
        ${outages.filter(overlaps(data.since, data.until)).map((outage) => html`
          <${Notice}><${OutageNote} ...${outage} /><//>`)}
        <${DateOnly} posts=${data.date_only} />
        ${data.rows.length
          ? html`
            <${Leaders} data=${data} series=${series} step=${step} />
            <${Tickers} ...${{ data, outages, about, series, step }} order=${sort} />`
          : html`<${NoPosts} data=${data} series=${series} />`}`
      : html`<${Waiting} error=${error} />`}
    ${REPORT && html`<${ReportContents} about=${about} />`}`;
}
