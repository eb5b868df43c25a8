// Finding a ticker by its symbol, a former symbol or a name, however it is spelt.

const SUGGESTIONS = 8;
const [EXACT, PARTIAL] = [1, 5]; // The worst rank of each kind of match.

const simplified = (text) => text.normalize("NFD").toLowerCase().replace(/[^\p{L}\d]/gu, "");

// How many letters must be changed, added, dropped or swapped to make one text of the other.
function editDistance(a, b) {
  const table = Array.from({ length: a.length + 1 }, (_, i) => [i]);
  for (let j = 1; j <= b.length; j++) {
    table[0][j] = j;
    for (let i = 1; i <= a.length; i++) {
      const swapped = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      table[i][j] = Math.min(
        table[i - 1][j] + 1,
        table[i][j - 1] + 1,
        table[i - 1][j - 1] + (a[i - 1] !== b[j - 1]),
        swapped && i > 1 ? table[i - 2][j - 2] + 1 : Infinity,
      );
    }
  }
  return table[a.length][b.length];
}

// Lower is better. A company's name beats a stray cashtag such as $APPLE, unless that was typed.
function rank({ ticker, name, spellings }, typed, wanted) {
  const [symbol, ...others] = spellings;
  if (symbol === wanted) return name || typed.replace("$", "") === ticker ? 0 : 1;
  if (others.includes(wanted)) return 0.5;
  if (symbol.startsWith(wanted)) return name ? 2 : 4;
  if (others.some((each) => each.startsWith(wanted))) return 3;
  if (wanted.length > 3 && others.some((each) => each.includes(wanted))) return 5;
  const allowed = Math.min(2, Math.floor(wanted.length / 3));
  const near = spellings.filter((each) => Math.abs(each.length - wanted.length) <= allowed);
  const distance = Math.min(...near.map((each) => editDistance(each, wanted)));
  return distance <= allowed ? PARTIAL + distance + (name ? 0 : 0.5) : Infinity;
}

// The nearest tickers, or undefined until their list has come.
function useMatches(typed, needed = true) {
  const { data } = useView("tickers", needed ? {} : null, { every: 30 });
  const spelt = ([ticker, name, ...others]) => {
    return { ticker, name, spellings: [ticker, name ?? "", ...others].map(simplified) };
  };
  const tickers = useMemo(() => data?.tickers.map(spelt), [data]);
  return useMemo(() => {
    const wanted = simplified(typed);
    return tickers
      ?.map((each) => ({ ...each, rank: wanted ? rank(each, typed, wanted) : Infinity }))
      .filter((each) => each.rank < Infinity)
      .sort((a, b) => a.rank - b.rank || a.ticker.length - b.ticker.length)
      .slice(0, SUGGESTIONS);
  }, [tickers, typed]);
}

function Search() {
  const input = useRef();
  const [typed, setTyped] = useState("");
  const [focused, setFocused] = useState(false);
  const [moved, setMoved] = useState(null);
  const matches = useMatches(typed, focused) ?? [];
  const active = moved ?? (matches[0]?.rank <= PARTIAL ? 0 : -1);
  const type = (text) => [setTyped(text), setMoved(null)];
  const open = (ticker) => {
    type("");
    if (ticker) go({ ...NO_RANGE, ticker });
  };
  const onKeyDown = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) setMoved(Math.max(0, Math.min(active + by, matches.length - 1)));
    else if (event.key === "Escape") type("");
    else if (event.key === "Enter") {
      const text = event.target.value;
      open((text === typed && matches[active]?.ticker) || text.trim());
    } else return;
    event.preventDefault();
  };
  useEffect(() => {
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target.matches("input")) return;
      event.preventDefault();
      input.current.focus();
    });
  }, []);
  const listed = focused && matches.length > 0;
  return html`
    <div role="search">
      <input type="search" role="combobox" ref=${input} value=${typed} autocomplete="off"
        placeholder="Ticker or company" aria-label="Find a ticker or company"
        aria-controls="matches" aria-expanded=${listed}
        aria-activedescendant=${listed && active >= 0 ? `match-${active}` : null}
        onInput=${({ target }) => type(target.value)} onKeyDown=${onKeyDown}
        onFocus=${() => setFocused(true)} onBlur=${() => setFocused(false)} />
      <ul class="popup" id="matches" role="listbox" hidden=${!listed}
        onMouseDown=${(event) => event.preventDefault()}>
        ${matches.map(({ ticker, name }, index) => html`
          <li role="option" id="match-${index}" aria-selected=${index === active}
            onClick=${() => [open(ticker), input.current.blur()]}>
            <b>${ticker}</b> <small>${name}</small>
          </li>`)}
      </ul>
    </div>`;
}

// The address names no stored ticker: go to the one that it means, or offer the nearest.
function NotFound({ typed }) {
  const matches = useMatches(typed);
  const meant = matches?.[0]?.rank <= EXACT ? matches[0].ticker : null;
  const elsewhere = meant && meant !== typed;
  useEffect(() => void (elsewhere && amend({ ticker: meant })), [meant, typed]);
  if (!matches || elsewhere) return html`<${Waiting} />`;
  if (meant && REPORT) {
    return html`
      <${Empty} title="${meant} is not in this report">
        Open it in the dashboard, or run <code>tickertone report --tickers ${meant}</code>.
      <//>`;
  }
  return html`
    <${Empty} title="No posts about “${typed}”">
      No stored ticker has that symbol or name.${matches.length > 0 && " Did you mean:"}
      <span class="suggestions">
        ${matches.map(({ ticker, name }) => html`
          <a class="button" href=${link({ ticker })}><b>${ticker}</b> <small>${name}</small></a>`)}
      </span>
    <//>`;
}
