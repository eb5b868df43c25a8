// The cards below a ticker's charts.

const SPIKES = 5;
const METHODS = { pearson: "Pearson’s r", spearman: "Spearman’s r" };

// A correlation as a bar, with its interval as a line. `most` is the size of r at either edge.
function Correlation({ row: { r, low, high, significant }, most }) {
  const stretch = (from, to) => ({
    left: `${50 + (50 * Math.min(from, to)) / most}%`,
    width: `${(50 * Math.abs(to - from)) / most}%`,
  });
  const interval = `between ${signed(low)} and ${signed(high)}`;
  return html`
    <td class=${significant ? "busy" : ""} title=${interval}>
      <div class="correlation">
        <span role="img" aria-label=${interval}>
          <i style=${stretch(0, r)} /><u style=${stretch(low, high)} />
        </span>
        ${signed(r)}
      </div>
    </td>`;
}

// Both methods are shown, since the verdict quotes whichever is stronger.
function Lags({ rows }) {
  const most = Math.max(...rows.map(({ low, high }) => Math.max(-low, high)), 0.01);
  const when = (lag) =>
    lag ? `${plural(Math.abs(lag), "day")} ${lag < 0 ? "before" : "after"}` : "same day";
  return html`
    <table>
      <thead><tr>
        <th>Return</th>${Object.values(METHODS).map((label) => html`<th>${label}</th>`)}
      </tr></thead>
      <tbody>
        ${[...new Set(rows.map((row) => row.lag))].map((lag) => html`
          <tr>
            <th scope="row">${when(lag)}</th>
            ${Object.keys(METHODS).map((method) => {
              const row = rows.find((row) => row.lag === lag && row.method === method);
              return row ? html`<${Correlation} row=${row} most=${most} />` : html`<td />`;
            })}
          </tr>`)}
      </tbody>
    </table>`;
}

function LeadLag({ query }) {
  const { data, error } = useView("lead_lag", query, { every: 60 });
  const days = data?.lags.length > 0 && Math.max(...data.lags.map((row) => row.pairs));
  return html`
    <${Card} id="lead-lag" title="Lead and lag" aside=${days && plural(days, "trading day")}>
      ${!data && html`<${Waiting} error=${error} />`}
      ${data && !data.verdict && html`<${Empty}>This needs daily prices for ${query.ticker}.<//>`}
      ${data?.verdict && html`<p class="verdict">${data.verdict}</p>`}
      ${days && html`
        <${Lags} rows=${data.lags} />
        <p class="muted">
          Each day’s mean score, over all channels, against the returns around it. Blue is
          significant. Intervals allow for the lags tried, not for how many tickers you look at.
        </p>`}
    <//>`;
}

function Spikes({ view: { buckets, chosen, since, until, step, loaded } }) {
  const line = (row) => html`
    <tr aria-current=${row.bucket === chosen} onClick=${() => choose(row.bucket)}>
      <th scope="row"><a href=${link(toBucket(row))}>${bucketName(row.bucket, step)}</a></th>
      <td><${Z} value=${row.z} /></td>
      <td>${count(row.posts)}</td>
      <td><${VolumeZ} value=${row.volume_z} /></td>
    </tr>`;
  const table = (title, rows, size) =>
    rows.length > 0 && html`
      <table>
        <thead><tr><th>${title}</th><th>z</th><th>Posts</th><th>Volume z</th></tr></thead>
        <tbody>${largestFirst(rows, size).slice(0, SPIKES).map(line)}</tbody>
      </table>`;
  return html`
    <${Card} id="spikes" title="Largest spikes" aside=${periodName(since, until)}>
      ${!loaded && html`<${Waiting} />`}
      ${loaded && !buckets.length && html`<${Empty}>None in this range.<//>`}
      ${table("In sentiment", buckets, (row) => Math.abs(row.z))}
      ${table("In volume", buckets.filter((row) => row.volume_z > 0), (row) => row.volume_z)}
    <//>`;
}

const Aspects = ({ days, until, rows }) => html`
  <${Card} id="aspects" title="Aspects" aside="${days} days to ${fullDay(until - 1)}">
    <table>
      <thead><tr><th>Aspect</th><th>Positive</th><th>Negative</th><th>All</th><td /></tr></thead>
      <tbody>
        ${rows.map((row) => html`
          <tr>
            <th scope="row">${row.aspect}<small>${row.class}</small></th>
            <td class="up">${count(row.positive)}</td>
            <td class="down">${count(row.negative)}</td>
            <td>${count(row.total)}</td>
            <td class="history"><${Balance} ...${row} /></td>
          </tr>`)}
      </tbody>
    </table>
  <//>`;

function Call({ call, scores, open }) {
  const question = (label, said) => said && html`
    <h3>${label}: ${said.speaker}, degree ${signed(said.degree)}</h3>
    <p dir="auto">${said.text}</p>`;
  return html`
    <details open=${open}>
      <summary>
        <b>${fullDay(call.day)}</b> ${call.title}${" "}
        <span class="muted">${plural(call.questions, "question")} · ${call.tones}</span>
      </summary>
      <dl class="figures explained">
        ${Object.entries(scores).map(([name, [label, meaning]]) => html`
          <${Figure} label=${label}>
            <${Signed} value=${call[name]} /><small>${meaning}</small>
          <//>`)}
      </dl>
      ${question("Strongest winning question", call.winning)}
      ${question("Strongest losing question", call.losing)}
    </details>`;
}

// Every call is listed, and the last one before the end of the range is open.
function Calls({ calls, labels, until }) {
  const nearest = calls.find((call) => call.day < until) ?? calls.at(-1);
  return html`
    <${Card} id="calls" title="Earnings calls" aside=${plural(calls.length, "call")}>
      ${calls.map((call) => html`
        <${Call} call=${call} scores=${labels.scores} open=${call === nearest} />`)}
      <p class="muted">${labels.terms}</p>
    <//>`;
}
