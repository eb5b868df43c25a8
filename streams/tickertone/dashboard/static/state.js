// All that the page shows follows from its address, and from the answers of the views.

const html = htm.bind(preact.h);
const { useEffect, useLayoutEffect, useRef, useState } = preactHooks;

const POLL_SECONDS = 5;
// A report carries its answers. The live page has none, and asks the server.
const ANSWERS = JSON.parse(document.getElementById("answers").textContent);

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const present = (values) => Object.entries(values).filter(([, value]) => value != null);

// The address with some values changed; null removes one.
function link(changes) {
  const values = new URLSearchParams(present({ ...readAddress(), ...changes }));
  return `#${values}`.replaceAll("%3A", ":");
}
const go = (changes) => location.assign(link(changes));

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

function reported(view, { ticker, scorer, resolution, bucket }) {
  const parts = [view, ticker, scorer, resolution, bucket].filter((part) => part != null);
  return ANSWERS[parts.join(" ")];
}

async function ask(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(70_000) }).catch(() => {
    throw new Error("the dashboard’s server is not answering");
  });
  if (response.ok) return response.text();
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error);
}

// A view's `data`, kept fresh while the tab is seen. It stays the same object until the answer
// changes, and outlives an `error`. It is dropped when anything but the range is asked anew.
// A costly view is asked rarely, and at once when its `cue` changes.
function useView(view, query = {}, seconds = POLL_SECONDS, cue = null) {
  if (ANSWERS) {
    const data = reported(view, query);
    return { data, error: data ? null : "this is not in the report; the dashboard has everything" };
  }
  const url = `api/${view}?${new URLSearchParams(present(query))}`;
  const subject = JSON.stringify({ ...query, since: null, until: null });
  const [state, setState] = useState({});
  useEffect(() => {
    let wanted = true;
    let timer;
    const update = (change) =>
      wanted &&
      setState((before) => {
        const kept = before.subject === subject ? before : {};
        return { ...kept, subject, ...change(kept) };
      });
    const poll = async () => {
      try {
        const text = await ask(url);
        const changed = (kept) => (kept.text === text ? {} : { text, data: JSON.parse(text) });
        update((kept) => ({ ...changed(kept), error: null }));
        later(seconds);
      } catch (error) {
        update(() => ({ error: error.message }));
        later(POLL_SECONDS);
      }
    };
    const later = (wait) => {
      if (wanted) timer = setTimeout(() => (document.hidden ? later(1) : poll()), wait * 1000);
    };
    poll();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [url, cue]);
  return state.subject === subject ? state : {};
}
