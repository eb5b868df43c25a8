// Small parts that the pages share.

const Empty = ({ title, children }) => html`
  <div class="empty">${title && html`<strong>${title}</strong>`}<p>${children}</p></div>`;

const Notice = ({ children }) => html`<p class="notice">${children}</p>`;

// What stands in for a view that has no answer yet.
const Waiting = ({ error }) =>
  error
    ? html`<${Empty} title="This cannot be shown">${capitalised(error)}.<//>`
    : html`<div class="empty loading" role="status">Loading…</div>`;

const Stale = ({ error }) =>
  error && html`<p class="alert" role="alert">Not up to date: ${error}. Trying again.</p>`;

const Card = ({ id, title, aside, children }) => html`
  <section class="card" id=${id}>
    <header><h2>${title}</h2><div class="muted">${aside}</div></header>
    ${children}
  </section>`;

const Choice = ({ label, options, chosen, change }) => html`
  <nav class="choice" aria-label=${label}>
    ${options.map(
      (each) => html`<a href=${link(change(each))} aria-current=${each === chosen}>${each}</a>`,
    )}
  </nav>`;

// A button in a group. Without `changes` it does nothing, yet keeps the keyboard's focus.
const Step = ({ label, changes, move = go, children }) => html`
  <button aria-label=${label} title=${label} aria-disabled=${!changes}
    onClick=${() => changes && move(changes)}>${children}</button>`;

const Figure = ({ label, meaning, children }) => html`
  <div title=${meaning}><dt>${label}</dt><dd>${children}</dd></div>`;

const Signed = ({ value, format = signed }) =>
  html`<span class=${side(value)}>${format(value)}</span>`;

const Z = ({ value }) =>
  html`<span class="z ${side(value)} ${Math.abs(value) > SPIKE ? "spike" : ""}">
    ${signed(value)}
  </span>`;

const VolumeZ = ({ value }) =>
  html`<span class=${value > SPIKE ? "busy" : ""}>${signed(value)}</span>`;

// How a total divides into negative, neutral and positive.
const Balance = ({ total, positive, negative }) => html`
  <div class="balance" role="img"
    aria-label="${count(positive)} positive and ${count(negative)} negative of ${count(total)}">
    <i class="up" style=${{ flexGrow: positive }} />
    <i style=${{ flexGrow: total - positive - negative }} />
    <i class="down" style=${{ flexGrow: negative }} />
  </div>`;

const MEANINGS = {
  z: "How unusual the sentiment is for this ticker, in standard errors",
  mean: "The mean score of the bucket’s posts",
  authors: "How many different authors wrote the bucket’s posts",
  volume: "How unusual the number of posts is for this ticker and time of day",
  decayed: "The sum of recent scores, each halved for every 16 hours of its age",
};

const overlaps = (since, until) => (outage) => outage.since < until && outage.until > since;

// The outages of a channel, or of all, as far as they had gone by the end of the chosen period.
function useOutages(query, asOf) {
  const { data } = useView("outages", query && { channel: query.channel }, { every: 30 });
  const limit = asOf?.[1] ?? Infinity;
  const known = (outage) => ({ ...outage, until: Math.min(outage.until, limit) });
  return useMemo(() => asRows(data).filter(overlaps(0, limit)).map(known), [data, limit]);
}

const OutageNote = ({ since, until }) =>
  html`Outage: nothing was received from ${fullTime(since)} to ${fullTime(until)}.${" "}`;

// Shorter buckets leave out the posts that have a date but no time.
const DateOnly = ({ posts }) =>
  posts > 0 && html`
    <${Notice}>
      ${plural(posts, "post")} with a date but no time can be shown only by day.${" "}
      <a href=${link({ resolution: "1d", hour: null, at: null })}>Show days</a>
    <//>`;
