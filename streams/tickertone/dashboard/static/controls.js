// Small parts that the pages share.

const Empty = ({ title, children }) => html`
  <div class="empty">${title && html`<strong>${title}</strong>`}<p>${children}</p></div>`;

// What stands in for a view that has no answer yet.
const Waiting = ({ error }) =>
  error
    ? html`<${Empty} title="This cannot be shown"><span class="sentence">${error}.</span><//>`
    : html`<div class="empty loading" role="status">Loading…</div>`;

const Stale = ({ error }) =>
  error && html`<p class="alert" role="alert">Not up to date: ${error}. Trying again.</p>`;

const Card = ({ id, title, aside, children }) => html`
  <section class="card" id=${id}>
    <header><h2>${title}</h2><span class="muted">${aside}</span></header>
    ${children}
  </section>`;

const Choice = ({ label, options, chosen, change }) => html`
  <nav class="choice" aria-label=${label}>
    ${options.map(
      (each) => html`<a href=${link(change(each))} aria-current=${each === chosen}>${each}</a>`,
    )}
  </nav>`;

const SeriesChoice = ({ about, scorer, resolution }) => html`
  <${Choice} label="Scorer" options=${about.scorers} chosen=${scorer}
    change=${(scorer) => ({ scorer })} />
  <${Choice} label="Resolution" options=${about.resolutions} chosen=${resolution}
    change=${(resolution) => ({ resolution, at: null })} />`;

const Signed = ({ value, format = signed }) =>
  html`<span class=${side(value)}>${format(value)}</span>`;

const Z = ({ value }) =>
  html`<span class="z ${side(value)} ${Math.abs(value) > SPIKE ? "spike" : ""}">
    ${signed(value)}
  </span>`;

// How a total divides into negative, neutral and positive.
const Balance = ({ total, positive, negative }) => html`
  <div class="balance" role="img"
    aria-label="${count(positive)} positive and ${count(negative)} negative of ${count(total)}">
    <i class="up" style=${{ flexGrow: positive }} />
    <i style=${{ flexGrow: total - positive - negative }} />
    <i class="down" style=${{ flexGrow: negative }} />
  </div>`;
