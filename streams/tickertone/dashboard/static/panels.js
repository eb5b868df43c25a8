// The cards below a ticker's charts.

function LeadLag({ ticker, scorer, method }) {
  const { data, error } = useView("lead_lag", { ticker, scorer }, 300);
  const lags = data?.lags.filter((row) => row.method === method) ?? [];
  const days = lags.length > 0 && `${count(Math.max(...lags.map((row) => row.pairs)))} days`;
  const aside = days && html`
    <${Choice} label="Method" options=${["pearson", "spearman"]} chosen=${method}
      change=${(method) => ({ method })} />`;
  return html`
    <${Card} id="lead-lag" title="Lead and lag" aside=${aside}>
      ${!data && html`<${Waiting} error=${error} />`}
      ${data && !data.verdict && html`<${Empty}>This needs daily prices for ${ticker}.<//>`}
      ${days && html`
        <${Plot} draw=${() => lagPlot(lags)} inputs=${[data, method]} label=${data.verdict} />
        <div class="directions muted">
          <span>← returns first</span><span>trading days</span><span>sentiment first →</span>
        </div>`}
      ${data?.verdict && html`<p class="verdict">${data.verdict}</p>`}
      ${days && html`
        <p class="muted">
          Daily mean score against returns, over all ${days}; blue is significant. Intervals allow
          for the lags tried, not for how many tickers you look at.
        </p>`}
    <//>`;
}

const Spikes = ({ rows, chosen, step }) => html`
  <${Card} id="spikes" title="Largest spikes in range">
    <table>
      <thead><tr><th>Bucket</th><th>z</th><th>Posts</th><th>Volume z</th></tr></thead>
      <tbody>
        ${rows.map((row) => html`
          <tr aria-current=${row.bucket === chosen} onClick=${() => choose(row.bucket)}>
            <th scope="row">
              <a href=${link({ at: writeTime(row.bucket) })}>${bucketName(row.bucket, step)}</a>
            </th>
            <td><${Z} value=${row.z} /></td>
            <td>${count(row.posts)}</td>
            <td class=${row.volume_z > SPIKE ? "busy" : ""}>${signed(row.volume_z)}</td>
          </tr>`)}
      </tbody>
    </table>
  <//>`;

// On a narrow screen the posts are out of sight, so choosing a bucket brings them in.
function choose(bucket) {
  go({ at: writeTime(bucket) });
  const heading = document.querySelector("#posts > header");
  heading.scrollIntoView({ behavior: "smooth", block: "nearest" });
}

const Aspects = ({ days, until, rows }) => html`
  <${Card} id="aspects" title="Aspects" aside="${days} days to ${fullDay(until - 1)}">
    <table>
      <thead><tr><th>Aspect</th><th>Positive</th><th>Negative</th><th>All</th><th /></tr></thead>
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

const CALL_TONES = {
  global_tone: "Q&A",
  majority_tone: "Analysts",
  weighted_tone: "Weighted",
  baseline_tone: "Whole call",
};

function Call({ call, open }) {
  const question = (label, said) => said && html`
    <h3>${label}: ${said.speaker}</h3><p dir="auto">${said.text}</p>`;
  return html`
    <details open=${open}>
      <summary>
        <b>${fullDay(call.day)}</b> ${call.title}${" "}
        <span class="muted">${plural(call.questions, "question")} · ${call.tones}</span>
      </summary>
      <dl class="figures">
        ${Object.entries(CALL_TONES).map(([name, label]) => html`
          <div><dt>${label}</dt><dd><${Signed} value=${call[name]} /></dd></div>`)}
      </dl>
      ${question("Strongest winning question", call.winning)}
      ${question("Strongest losing question", call.losing)}
    </details>`;
}

// The last few calls before the end of the range, or failing those, the first few after it.
function Calls({ calls, until }) {
  const held = calls.filter((call) => call.day < until);
  const nearest = held.length ? held.slice(0, 5) : calls.slice(-5);
  const aside = `${nearest.length} of ${calls.length}, dashed on the price chart`;
  return html`
    <${Card} id="calls" title="Earnings calls" aside=${aside}>
      ${nearest.map((call, index) => html`<${Call} call=${call} open=${index === 0} />`)}
    <//>`;
}
