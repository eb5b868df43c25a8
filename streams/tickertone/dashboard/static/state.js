// All that the page shows follows from its address, and from the answers of the views.

const html = htm.bind(preact.h);
const { useEffect, useLayoutEffect, useMemo, useRef, useState } = preactHooks;

const POLL_SECONDS = 5;
// A report carries its answers. The live page has none, and asks the server.
const REPORT = JSON.parse(document.getElementById("answers").textContent);

const present = (values) => Object.entries(values).filter(([, value]) => value != null);
const readAddress = () =>
  Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));

// The address with some values changed; null removes one.
function link(changes) {
  const values = new URLSearchParams(present({ ...readAddress(), ...changes }));
  return `#${values}`.replaceAll("%3A", ":");
}
const go = (changes) => location.assign(link(changes));
// The same without a new entry in the history, for small steps that Back should skip.
const amend = (changes) => location.replace(link(changes));

const NO_RANGE = { range: null, from: null, to: null, at: null };

function useEvent(target, name, read) {
  const [value, setValue] = useState(read);
  useLayoutEffect(() => {
    const update = () => setValue(read());
    target.addEventListener(name, update);
    return () => target.removeEventListener(name, update);
  }, []);
  return value;
}

// Back and Forward return to where the page was scrolled, and a new `page` starts at its top.
// The browser cannot do this itself, since the page is short until its views have answered.
const scrolled = new Map();
history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  if (history.state) scrolled.set(history.state, [scrollY, document.body.offsetHeight]);
});
function useScrollMemory(address, page) {
  const shown = useRef(page);
  useLayoutEffect(() => {
    if (!history.state) history.replaceState(Math.random(), "");
    const [top, height] = scrolled.get(history.state) ?? (shown.current === page ? [] : [0, 0]);
    shown.current = page;
    if (top == null) return scrolled.set(history.state, [scrollY, document.body.offsetHeight]);
    document.body.style.minHeight = `${top && height}px`;
    scrollTo(0, top);
  }, [address]);
}

function reported(view, { ticker, scorer, resolution, channel, sort, bucket }) {
  const parts = [view, ticker, scorer, resolution, channel, sort, bucket];
  return REPORT[parts.filter((part) => part != null).join(" ")];
}

async function ask(url, seconds) {
  const silent = () => Promise.reject(new Error("the dashboard’s server is not answering"));
  const response = await fetch(url, { signal: AbortSignal.timeout(seconds * 1000) }).catch(silent);
  if (response.ok) return response.text().catch(silent);
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error);
}

// A view's `data`, asked for again `every` so many seconds while the tab is seen. It stays the
// same object until the answer changes, and outlives an `error`. It never outlives its question,
// but for the order and number of rows. A null query asks nothing.
function useView(view, query = {}, { every = POLL_SECONDS, timeout = 70 } = {}) {
  if (REPORT) {
    const data = query && reported(view, query);
    return { data, error: query && !data ? "this is not in the report" : null };
  }
  const url = query && `api/${view}?${new URLSearchParams(present(query))}`;
  const question = JSON.stringify({ ...query, sort: undefined, rows: undefined });
  const [state, setState] = useState({});
  useEffect(() => {
    let wanted = true;
    let timer;
    const update = (change) =>
      wanted &&
      setState((before) => {
        const kept = before.question === question ? before : {};
        return { ...kept, question, ...change(kept) };
      });
    const poll = async () => {
      try {
        const text = await ask(url, timeout);
        const changed = (kept) => (kept.text === text ? {} : { text, data: JSON.parse(text) });
        update((kept) => ({ ...changed(kept), error: null }));
        later(every);
      } catch (error) {
        update(() => ({ error: error.message }));
        later(POLL_SECONDS);
      }
    };
    const later = (wait) => {
      if (wanted) timer = setTimeout(() => (document.hidden ? later(1) : poll()), wait * 1000);
    };
    if (url) poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [url]);
  return url && state.question === question ? state : {};
}

// Views send long tables as columns.
const asRows = (columns) =>
  (Object.values(columns ?? {})[0] ?? []).map((_, index) =>
    Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[index]])),
  );
