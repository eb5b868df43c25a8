// The frame around both pages: search, freshness and theme.

const DARK = matchMedia("(prefers-color-scheme: dark)");
const STATES = ["silent", "behind", "live", "archive"];

// One badge for each state, the worst first, however many sources there are.
function Feeds({ feeds, clock }) {
  const groups = STATES.map((state) => [state, feeds.filter((feed) => feed.state === state)]);
  const badge = ([state, group]) =>
    group.length > 0 && html`
      <span class="badge ${state}">
        ${group.length > 1 ? plural(group.length, "source") : group[0].name} ${state}
      </span>`;
  const close = ({ key, currentTarget }) => key === "Escape" && (currentTarget.open = false);
  return html`
    <details class="feeds" onKeyDown=${close}>
      <summary title="Show every source">${groups.map(badge)}</summary>
      <div class="popup" tabindex="0"><table>
        <thead><tr>
          <th>Source</th><th>State</th><th>Last received</th><th>Newest post</th>
        </tr></thead>
        <tbody>
          ${groups.flatMap(([, group]) => group).map((feed) => html`
            <tr>
              <th scope="row">${feed.name}</th>
              <td><span class="badge ${feed.state}">${feed.state}</span></td>
              <td>${ago(clock - feed.received_at)}</td>
              <td>${ago(clock - feed.newest_post)}</td>
            </tr>`)}
        </tbody>
      </table></div>
    </details>`;
}

function Freshness({ about: { archive, clock, now, feeds, generated }, offline, wentBack }) {
  const watched = !generated && !offline && feeds.some((feed) => feed.state !== "archive");
  return html`
    <div class="freshness">
      ${offline && html`<span class="badge silent">offline since ${clockTime(clock)} UTC</span>`}
      ${watched && html`<${Feeds} feeds=${feeds} clock=${clock} />`}
      ${generated && html`<span class="badge generated">generated data</span>`}
      ${REPORT && html`<span class="badge">report of ${fullTime(clock)} UTC</span>`}
      ${archive && !wentBack && html`<span class="badge">posts end on ${fullDay(now - 1)}</span>`}
    </div>`;
}

function Page({ about, address }) {
  const [fault, mend] = faultOf(address, about) ?? [];
  if (fault) {
    return html`
      <${Empty} title="This address cannot be shown">
        ${fault} <a href=${link(mend)}>Leave it out</a>
      <//>`;
  }
  if (!address.ticker && !about.scorers.length) {
    return html`
      <${Empty} title="No sentiment yet">
        Run <code>tickertone replay FILE</code> or start a worker, and posts will appear here.
        To see a stored earnings call, search for its ticker.
      <//>`;
  }
  const page = address.ticker ? Ticker : Overview;
  return html`<${page} about=${about} address=${address} selection=${select(address, about)} />`;
}

function App() {
  const address = useEvent(window, "hashchange", readAddress);
  const prefersDark = useEvent(DARK, "change", () => DARK.matches);
  const { data: about, error } = useView("about", {}, { timeout: 8 });
  const dark = address.theme ? address.theme === "dark" : prefersDark;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.title = [address.ticker, "tickertone"].filter(Boolean).join(" · ");
  useScrollMemory(address, address.ticker);
  const home = link({ ...NO_RANGE, ticker: null, rows: null });
  return html`
    <header class="bar">
      <a class="brand" href=${home}>ticker<span>tone</span></a>
      <${Search} />
      ${about && html`<${Freshness} about=${about} offline=${error} wentBack=${address.day} />`}
      <a class="button theme" href=${link({ theme: dark ? "light" : "dark" })}>
        ${dark ? "Light" : "Dark"}
      </a>
    </header>
    <main>
      <${about ? Stale : Waiting} error=${error} />
      ${about && html`<${Page} about=${about} address=${address} />`}
    </main>`;
}

preact.render(html`<${App} />`, document.getElementById("app"));
