// The frame around both pages: search, freshness and theme.

const DARK = matchMedia("(prefers-color-scheme: dark)");

function Suggestions() {
  const { data } = useView("tickers", {}, 60);
  return data?.tickers.map(([ticker, name]) => html`<option value=${ticker}>${name}</option>`);
}

function Search() {
  const [used, setUsed] = useState(false);
  const open = (input) => {
    const ticker = input.value.trim().replace(/^\$/, "").toUpperCase();
    input.value = "";
    if (ticker) go({ ...NO_RANGE, ticker });
  };
  const submit = (event) => {
    event.preventDefault();
    open(event.target.elements.ticker);
  };
  const suggested = ({ inputType = "insertReplacementText", target }) =>
    inputType === "insertReplacementText" && open(target);
  return html`
    <form role="search" onSubmit=${submit}>
      <input type="search" name="ticker" list="tickers" placeholder="Find a ticker"
        aria-label="Find a ticker" autocomplete="off" onFocus=${() => setUsed(true)}
        onInput=${suggested} />
      <datalist id="tickers">${used && html`<${Suggestions} />`}</datalist>
    </form>`;
}

function Freshness({ about: { archive, clock, now, feeds, generated }, offline }) {
  const feed = ({ name, state, received_at, newest_post }) =>
    archive && state !== "live"
      ? html`<span class="badge">${name}: last post ${fullDay(newest_post)}</span>`
      : html`
        <span class="badge ${state}" title="Last received ${ago(clock - received_at)}">
          ${name} ${state}: last post ${ago(clock - newest_post)}
        </span>`;
  return html`
    <div class="freshness">
      ${generated && html`<span class="badge generated">generated data</span>`}
      ${ANSWERS && html`<span class="badge">report of ${bucketName(clock, HOUR)} UTC</span>`}
      ${archive && html`<span class="badge">archive: shown as of ${fullDay(now - 1)}</span>`}
      ${offline
        ? html`<span class="badge silent">offline since ${clockTime(clock)} UTC</span>`
        : feeds.map(feed)}
    </div>`;
}

function Page({ about, address }) {
  if (!about.scorers.length) {
    return html`
      <${Empty} title="No sentiment yet">
        Run <code>tickertone replay FILE</code> or start a worker, and posts will appear here.
      <//>`;
  }
  const { scorer = about.scorers[0], resolution = "1d" } = address;
  if (!about.scorers.includes(scorer) || !about.resolutions.includes(resolution)) {
    return html`
      <${Empty} title="This database has no ${scorer} scores at ${resolution}">
        <a class="button" href=${link({ scorer: null, resolution: null })}>Show what it has</a>
      <//>`;
  }
  const page = address.ticker ? Ticker : Overview;
  return html`<${page} ...${{ about, address, scorer, resolution }} />`;
}

function App() {
  const address = useEvent(window, "hashchange", readAddress);
  const prefersDark = useEvent(DARK, "change", () => DARK.matches);
  const { data: about, error } = useView("about");
  const dark = address.theme ? address.theme === "dark" : prefersDark;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.title = [address.ticker, "tickertone"].filter(Boolean).join(" · ");
  useLayoutEffect(() => void scrollTo(0, 0), [address.ticker]);
  return html`
    <header class="bar">
      <a class="brand" href=${link({ ...NO_RANGE, ticker: null })}>ticker<span>tone</span></a>
      <${Search} />
      ${about && html`<${Freshness} about=${about} offline=${error} />`}
      <a class="button theme" href=${link({ theme: dark ? "light" : "dark" })}>
        ${dark ? "Light" : "Dark"}
      </a>
    </header>
    <main>
      ${about && html`<${Page} about=${about} address=${address} />`}
      ${!about && html`<${Waiting} error=${error} />`}
    </main>`;
}

preact.render(html`<${App} />`, document.getElementById("app"));
