// What the address selects: a scorer, channel and resolution, and a day or an hour to go back to.

// The whole buckets of a day that make up about an hour each, as [since, until] within the day.
function hoursOf(step) {
  const length = ceilTo(HOUR, step);
  const starts = Array.from({ length: Math.ceil(DAY / length) }, (_, index) => index * length);
  return starts.map((start) => [start, Math.min(start + length, DAY)]);
}

// `14` or `14:30`, as seconds since midnight.
const readHour = (text) =>
  text && readTime(`1970-01-01T${(text.includes(":") ? text : `${text}:00`).padStart(5, "0")}`);

// Why the address cannot be shown, and the changes that mend it. Nothing is guessed in its place.
function faultOf(address, { scorers, channels, resolutions }) {
  const { day, hour, from, to } = address;
  const fault = (key, problem) => [`“${key}=${address[key]}” ${problem}.`, { [key]: null }];
  for (const key of ["day", "from", "to", "at"]) {
    const time = readTime(address[key]);
    if (address[key] && (time == null || (key === "day" && time % DAY))) {
      return fault(key, `is not a date such as 2014-01-28${key === "day" ? "" : "T15:00"}`);
    }
  }
  if (hour && readHour(hour) == null) return fault("hour", "is not an hour from 0 to 23");
  if (hour && !day) return fault("hour", "needs a day");
  if (hour && resolutions.length < 2) return fault("hour", "needs buckets shorter than a day");
  if (day && REPORT) return fault("day", "needs the dashboard: a report cannot go back in time");
  if (readTime(from) >= readTime(to)) return fault("to", `is not after ${from}`);
  const stored = { scorer: scorers, channel: channels, resolution: resolutions };
  for (const [key, values] of Object.entries(stored)) {
    if (address[key] && !values.includes(address[key])) {
      return fault(key, `is not in this database, which has ${values.join(", ") || "none"}`);
    }
  }
}

// `series` is what the views are asked about. `asOf` is the chosen [since, until], if any, and
// nothing after it is shown. A live overview is hourly, so that it can span the last 24 hours.
function select(address, { scorers, resolutions, archive }) {
  const [day, hour] = [readTime(address.day), readHour(address.hour)];
  const hourly = resolutions.includes("1h") ? "1h" : resolutions.at(-2);
  const rolling = !address.ticker && day == null && !archive;
  const wanted = address.resolution ?? ((rolling && hourly) || "1d");
  const resolution = hour != null && wanted === "1d" ? hourly : wanted;
  const step = stepOf(resolution);
  const within = hour == null ? [0, DAY] : hoursOf(step).findLast(([start]) => start <= hour);
  return {
    series: { scorer: address.scorer ?? scorers[0], resolution, channel: address.channel },
    step,
    hourly,
    asOf: day == null ? undefined : within.map((time) => day + time),
  };
}

function SeriesChoice({ about, series }) {
  const { scorers, channels, resolutions } = about;
  const { scorer, channel = "all", resolution } = series;
  return html`
    <${Choice} label="Scorer" options=${scorers} chosen=${scorer}
      change=${(scorer) => ({ scorer })} />
    ${channels.length > 1 && html`
      <${Choice} label="Channel" options=${["all", ...channels]} chosen=${channel}
        change=${(channel) => ({ channel: channel === "all" ? null : channel })} />`}
    <${Choice} label="Resolution" options=${resolutions} chosen=${resolution}
      change=${(resolution) => ({ resolution, at: null, hour: null })} />`;
}

// The date is set only when it changes, so that a refresh cannot undo half-typed digits.
function AsOf({ about, selection: { series, step, asOf } }) {
  const input = useRef();
  const day = isoDay(asOf?.[0] ?? about.now - 1);
  useLayoutEffect(() => {
    if (input.current.value !== day) input.current.value = day;
  }, [day]);
  const move = (changes) => go({ ...NO_RANGE, day, resolution: series.resolution, ...changes });
  const pickDay = ({ target: { value } }) => readTime(value) && move({ day: value });
  const hour = asOf && asOf[1] - asOf[0] < DAY ? clockTime(asOf[0]) : "";
  return html`
    <label class="muted">As of <input type="date" ref=${input} onInput=${pickDay} /></label>
    ${step < DAY && html`
      <select aria-label="Hour" value=${hour}
        onChange=${({ target }) => move({ hour: target.value || null })}>
        <option value="">All hours</option>
        ${hoursOf(step).map(([start]) => html`<option>${clockTime(start)}</option>`)}
      </select>`}
    ${asOf && html`
      <a class="button" href=${link({ ...NO_RANGE, day: null, hour: null })}>Latest</a>`}`;
}
