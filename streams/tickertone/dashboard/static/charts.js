// The canvas charts. A bucket is a bar, so one with no posts is a gap and never a zero.

const AXIS_WIDTH = 58;
const PRICE_ROOM = { min: { pad: 0.1 }, max: { pad: 0.1 } };
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function axis(options) {
  const font = `11px ${getComputedStyle(document.body).fontFamily}`;
  const grid = { stroke: colour("grid"), width: 1 };
  return { font, grid, stroke: colour("muted"), ticks: { show: false }, ...options };
}

// `draw()` gives uPlot's options and data, and is called again when `inputs` change.
function Plot({ draw, inputs, label }) {
  const box = useRef();
  useLayoutEffect(() => {
    const size = () => ({ width: box.current.clientWidth, height: box.current.clientHeight });
    const [options, data] = draw();
    const plot = new uPlot({ ...size(), legend: { show: false }, ...options }, data, box.current);
    const observer = new ResizeObserver(() => plot.setSize(size()));
    observer.observe(box.current);
    return () => {
      observer.disconnect();
      plot.destroy();
    };
  }, [document.documentElement.dataset.theme, ...inputs]);
  return html`<div class="plot" ref=${box} role="img" aria-label=${label} />`;
}

const timeTicks = (plot, ticks, _axis, _space, step) =>
  ticks.map((time) => {
    if (plot.valToPos(time, "x") < 12) return ""; // It would be cut off.
    if (time % DAY) return clockTime(time);
    return step < 28 * DAY ? dayMonth(time) : `${month(time)} ${iso(time).slice(0, 4)}`;
  });

// Options for one of the panes that share a time axis. `on` has `hover`, `pick` and `zoom`.
function timePane({ since, until, on }, { series, range, format, labelled, decorate }) {
  const timeAt = (plot, left) => plot.posToVal(left, "x");
  const reach = (plot) => timeAt(plot, 5) - timeAt(plot, 0);
  const listen = (plot) => {
    plot.over.addEventListener("click", ({ clientX }) => {
      const left = clientX - plot.over.getBoundingClientRect().left;
      on.pick(timeAt(plot, left), reach(plot));
    });
  };
  const hover = (plot) =>
    on.hover(plot.cursor.left < 0 ? null : timeAt(plot, plot.cursor.left), reach(plot));
  const zoom = (plot) => {
    const { left, width } = plot.select;
    if (width > 0) on.zoom(timeAt(plot, left), timeAt(plot, left + width));
  };
  return {
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
    padding: [8, 0, labelled ? 0 : 8, 14],
    cursor: {
      y: false,
      points: { show: false },
      sync: { key: "time", setSeries: false },
      drag: { setScale: false, dist: 8 },
    },
    scales: { x: { range: [since, until] }, y: { range } },
    axes: [
      axis({ values: labelled ? timeTicks : () => [], size: labelled ? 28 : 0, space: 76 }),
      axis({ side: 1, size: AXIS_WIDTH, space: 26, values: (_, ticks) => ticks.map(format) }),
    ],
    series: [{}, series],
    hooks: { ready: [listen], setCursor: [hover], setSelect: [zoom], drawAxes: [decorate] },
  };
}

function rule(plot, from, to, stroke) {
  const { ctx } = plot;
  ctx.save();
  Object.assign(ctx, { strokeStyle: stroke, lineWidth: devicePixelRatio });
  ctx.setLineDash([4 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
  ctx.restore();
}

function shadeChosen(plot, { chosen, step }) {
  if (!chosen) return;
  const [start, end] = [chosen, chosen + step].map((time) => plot.valToPos(time, "x", true));
  const width = Math.max(end - start, 7 * devicePixelRatio);
  plot.ctx.save();
  plot.ctx.fillStyle = colour("chosen");
  plot.ctx.fillRect((start + end - width) / 2, 0, width, plot.bbox.top + plot.bbox.height + 8);
  plot.ctx.restore();
}

// uPlot sizes bars by the closest two, so an empty point goes one step before the first.
function bars({ buckets, step, since }, name, colourOf) {
  const middles = buckets.map((row) => row.bucket + step / 2);
  const palette = {};
  const fills = buckets.map(colourOf).map((name) => (palette[name] ??= colour(name)));
  const values = () => [null, ...fills];
  const paths = uPlot.paths.bars({ size: [0.78, 40, 1], disp: { fill: { unit: 3, values } } });
  const data = [
    [(middles[0] ?? since) - step, ...middles],
    [null, ...buckets.map((row) => row[name])],
  ];
  return [{ paths, width: 0, points: { show: false } }, data];
}

function pricePane(view) {
  const { prices, calls, since, until } = view;
  const isolated = (plot) =>
    plot.data[1].flatMap((close, at, all) =>
      close != null && (all.length < 25 || (all[at - 1] ?? all[at + 1]) == null) ? [at] : [],
    );
  const series = {
    stroke: colour("price"),
    fill: colour("price-fill"),
    width: 1.5,
    points: { show: false, filter: isolated, size: 5, fill: colour("price") },
  };
  const decorate = (plot) => {
    shadeChosen(plot, view);
    for (const time of calls.filter((time) => time >= since && time < until)) {
      const x = plot.valToPos(time, "x", true);
      rule(plot, [x, 0], [x, plot.bbox.top + plot.bbox.height], colour("warn"));
    }
  };
  const range = (_, low, high) => (low == null ? [0, 1] : uPlot.rangeNum(low, high, PRICE_ROOM));
  const data = [prices.map((row) => row.at), prices.map((row) => row.close)];
  return [timePane(view, { series, range, format: price, decorate }), data];
}

// `name` is z or mean.
function tonePane(view, name) {
  const faint = (row) => (name === "z" && Math.abs(row.z) <= SPIKE ? "-faint" : "");
  const [series, data] = bars(view, name, (row) => (row[name] < 0 ? "down" : "up") + faint(row));
  const range = (_, low, high) => {
    const most = 1.08 * Math.max(-low, high, name === "z" ? SPIKE + 1 : 1);
    return [-most, most];
  };
  const decorate = (plot) => {
    shadeChosen(plot, view);
    for (const level of name === "z" ? [-SPIKE, SPIKE] : []) {
      const y = plot.valToPos(level, "y", true);
      rule(plot, [plot.bbox.left, y], [plot.bbox.left + plot.bbox.width, y], colour("rule"));
    }
  };
  return [timePane(view, { series, range, format: weight, decorate }), data];
}

function volumePane(view) {
  const [series, data] = bars(view, "posts", (row) => (row.volume_z > SPIKE ? "accent" : "volume"));
  const range = (_, low, high) => [0, Math.max(4, 1.05 * high)];
  const format = (posts) => (posts % 1 ? "" : brief(posts));
  const decorate = (plot) => shadeChosen(plot, view);
  return [timePane(view, { series, range, format, labelled: true, decorate }), data];
}

// Each lag's r as a bar, with its interval as a whisker.
function lagPlot(lags) {
  const most = 1.1 * Math.max(...lags.map(({ low, high }) => Math.max(-low, high)));
  const values = () => lags.map((row) => colour(row.significant ? "accent" : "volume"));
  const whiskers = (plot) => {
    const { ctx } = plot;
    const pixel = devicePixelRatio;
    ctx.save();
    ctx.fillStyle = colour("text");
    for (const { lag, low, high } of lags) {
      const x = Math.round(plot.valToPos(lag, "x", true));
      const [top, bottom] = [high, low].map((r) => Math.round(plot.valToPos(r, "y", true)));
      ctx.fillRect(x, top, pixel, bottom - top);
      for (const y of [top, bottom]) ctx.fillRect(x - 3 * pixel, y, 7 * pixel, pixel);
    }
    ctx.restore();
  };
  const labels = (_, ticks) => ticks.map(weight);
  const paths = uPlot.paths.bars({ size: [0.6, 36], disp: { fill: { unit: 3, values } } });
  const options = {
    cursor: { show: false },
    scales: {
      x: { time: false, range: [lags[0].lag - 0.6, lags.at(-1).lag + 0.6] },
      y: { range: [-most, most] },
    },
    axes: [
      axis({ incrs: [1], space: 10, size: 26, values: labels, grid: { show: false } }),
      axis({ side: 1, size: 44, values: labels }),
    ],
    series: [{}, { paths, width: 0, points: { show: false } }],
    hooks: { draw: [whiskers] },
  };
  return [options, [lags.map((row) => row.lag), lags.map((row) => row.r)]];
}
