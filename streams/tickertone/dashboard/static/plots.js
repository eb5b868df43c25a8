// The canvases. A bucket is a bar, so one with no posts is a gap and never a zero.
// uPlot draws the axes and lines. Bars are drawn here, by the rule that also finds them again.

const AXIS_WIDTH = 58;
const DRAG_PIXELS = 8;
const PRICE_ROOM = { min: { pad: 0.1 }, max: { pad: 0.1 } };
// Finer than uPlot's own, which can leave a low pane with no label but 0.
const SCORE_STEPS = [0.5, 1, 2, 3, 4, 5, 8, 10, 15, 20, 30, 50, 100, 200, 500, 1e3, 2e3, 5e3, 2e4];
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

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

// The columns of the canvas that a period covers: at least one, and `right` is the first left out.
function columns(plot, since, until) {
  const [left, right] = [since, until].map((time) => Math.round(plot.valToPos(time, "x", true)));
  return [left, Math.max(right, left + 1)];
}

// The start of the bucket under the pointer. Where bars share a pixel, it is the one on top; where
// they are too thin to aim at, the nearest to a mouse and the tallest under a finger.
function bucketUnder(plot, event, { rows, step, height }) {
  const canvas = plot.ctx.canvas.getBoundingClientRect();
  const x = Math.floor(event.clientX * devicePixelRatio) - Math.round(canvas.x * devicePixelRatio);
  const level = plot.posToVal((event.clientY - canvas.y) * devicePixelRatio, "y", true);
  const width = plot.valToPos(step, "x") - plot.valToPos(0, "x");
  const finger = event.pointerType === "touch" && width < 6;
  const reach = devicePixelRatio * (finger ? 8 : width * devicePixelRatio < 1 ? 2 : 0);
  const distance = ({ bucket }) => {
    const [left, right] = columns(plot, bucket, bucket + step);
    return Math.max(left - x, x - right + 1, 0);
  };
  const size = (row) => (finger ? Math.abs(height(row)) : Math.sign(level) * height(row));
  const [found] = rows
    .filter((row) => distance(row) <= reach)
    .sort((a, b) => (finger ? 0 : distance(a) - distance(b)) || size(b) - size(a));
  return found?.bucket ?? floorTo(plot.posToVal(x + 0.5, "x", true), step);
}

function listen(plot, { on, step }, rows, height) {
  const under = (event) => bucketUnder(plot, event, { rows, step, height });
  let pressed;
  Object.assign(plot.over, {
    onpointermove: (event) => event.pointerType !== "touch" && on.hover(under(event)),
    onpointerleave: () => on.hover(null),
    onpointerdown: (event) => (pressed = event.button === 0 ? event.clientX : undefined),
    onpointerup: (event) =>
      Math.abs(event.clientX - pressed) < DRAG_PIXELS && on.pick(under(event)),
  });
}

function band(plot, [left, right], fill) {
  plot.ctx.fillStyle = fill;
  plot.ctx.fillRect(left, plot.bbox.top, right - left, plot.bbox.height);
}

function hatching({ ctx }) {
  const size = Math.round(7 * devicePixelRatio);
  const tile = new OffscreenCanvas(size, size).getContext("2d");
  tile.fillStyle = colour("outage");
  for (let x = 0; x < size; x++) tile.fillRect(x, size - 1 - x, 1, devicePixelRatio);
  return ctx.createPattern(tile.canvas, "repeat");
}

function dashes({ ctx }, from, to, stroke) {
  Object.assign(ctx, { strokeStyle: colour(stroke), lineWidth: devicePixelRatio });
  ctx.setLineDash([4 * devicePixelRatio, 4 * devicePixelRatio]);
  ctx.beginPath();
  ctx.moveTo(...from);
  ctx.lineTo(...to);
  ctx.stroke();
}

// The tallest are drawn last, so that none is hidden by a neighbour in the same pixel.
function bars(plot, step, rows, height, colourOf) {
  const fills = {};
  const y = (value) => Math.round(plot.valToPos(value, "y", true));
  for (const row of rows.toSorted((a, b) => Math.abs(height(a)) - Math.abs(height(b)))) {
    const [left, right] = columns(plot, row.bucket, row.bucket + step);
    const gap = right - left < 3 ? 0 : Math.max(1, Math.round((right - left) / 5));
    const extent = y(height(row)) - y(0) || -1;
    plot.ctx.fillStyle = fills[colourOf(row)] ??= colour(colourOf(row));
    plot.ctx.fillRect(left + Math.floor(gap / 2), y(0), right - left - gap, extent);
  }
}

function axis(options) {
  const font = `11px ${getComputedStyle(document.body).fontFamily}`;
  const grid = { stroke: colour("grid"), width: 1 };
  return { font, grid, stroke: colour("muted"), ticks: { show: false }, ...options };
}

const timeTicks = (plot, ticks, _axis, _space, step) =>
  ticks.map((time) => {
    if (plot.valToPos(time, "x") < 12) return ""; // It would be cut off.
    if (time % DAY) return clockTime(time);
    return step < 28 * DAY ? dayMonth(time) : `${month(time)} ${iso(time).slice(0, 4)}`;
  });

// uPlot's options and data for one of the panes that share a time axis. The pane has the `rows`
// that can be picked, their `height`, what to `paint`, and perhaps a `line` through `points`.
function timePlot(view, pane) {
  const { since, until, step, chosen, on } = view;
  const { rows = view.buckets, height = strength, outages = view.outages, paint, labelled } = pane;
  const { line = {}, points = [[since, until], [null, null]], range, format, incrs } = pane;
  const draw = (plot) => {
    const { ctx, bbox } = plot;
    ctx.save();
    ctx.beginPath();
    ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
    ctx.clip();
    for (const each of outages) band(plot, columns(plot, each.since, each.until), hatching(plot));
    if (chosen != null) {
      const [left, right] = columns(plot, chosen, chosen + step);
      const margin = Math.max(0, (7 * devicePixelRatio - (right - left)) / 2);
      band(plot, [left - margin, right + margin], colour("chosen"));
    }
    paint?.(plot);
    ctx.restore();
  };
  const zoom = (plot) => {
    const { left, width } = plot.select;
    if (width > 0) on.zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
  };
  const values = (_, ticks) => ticks.map(format);
  const options = {
    tzDate: (time) => uPlot.tzDate(new Date(time * 1000), "Etc/UTC"),
    padding: [8, 0, labelled ? 0 : 8, 14],
    cursor: {
      y: false,
      points: { show: false },
      sync: { key: "time", setSeries: false, filters: { pub: (type) => type.match(/move|leave/) } },
      drag: { setScale: false, dist: DRAG_PIXELS },
    },
    scales: { x: { range: [since, until] }, y: { range } },
    axes: [
      axis({ values: labelled ? timeTicks : () => [], size: labelled ? 28 : 0, space: 76 }),
      axis({ side: 1, size: AXIS_WIDTH, space: 20, values, ...(incrs && { incrs }) }),
    ],
    series: [{}, { points: { show: false }, ...line }],
    hooks: {
      ready: [(plot) => listen(plot, view, rows, height)],
      setSelect: [zoom],
      drawAxes: [draw],
    },
  };
  return [options, points];
}

function pricePlot(view) {
  const { prices, calls, since, until } = view;
  // The scale has room for the line's way to the closes just outside the range.
  const drawn = prices
    .filter((row, at) => !(prices[at + 1]?.at <= since || prices[at - 1]?.at >= until))
    .flatMap((row) => row.adj_close ?? []);
  const [low, high] = [Math.min(...drawn), Math.max(...drawn)];
  const isolated = (plot) =>
    plot.data[1].flatMap((close, at, all) =>
      close != null && (all.length < 25 || (all[at - 1] ?? all[at + 1]) == null) ? [at] : [],
    );
  const paint = (plot) => {
    for (const x of calls.map((time) => plot.valToPos(time, "x", true))) {
      dashes(plot, [x, 0], [x, plot.bbox.top + plot.bbox.height], "warn");
    }
  };
  return timePlot(view, {
    line: {
      stroke: colour("price"),
      fill: colour("price-fill"),
      width: 1.5,
      points: { show: false, filter: isolated, size: 5, fill: colour("price") },
    },
    points: [prices.map((row) => row.at), prices.map((row) => row.adj_close)],
    range: drawn.length ? uPlot.rangeNum(low, high, PRICE_ROOM) : [0, 1],
    format: price,
    outages: [],
    paint,
  });
}

// `name` is z, mean or net.
function scorePlot(view, { rows, outages }, name) {
  const height = (row) => row[name] ?? 0;
  const faint = (row) => (name === "z" && Math.abs(row.z) <= SPIKE ? "-faint" : "");
  const sizes = rows.map((row) => Math.abs(height(row)));
  const most = 1.08 * Math.max(name === "z" ? SPIKE + 1 : 1, ...sizes);
  const paint = (plot) => {
    const { left, width } = plot.bbox;
    for (const level of name === "z" ? [-SPIKE, SPIKE] : []) {
      const y = plot.valToPos(level, "y", true);
      dashes(plot, [left, y], [left + width, y], "rule");
    }
    bars(plot, view.step, rows, height, (row) => (row[name] < 0 ? "down" : "up") + faint(row));
  };
  const scale = { range: [-most, most], format: weight, incrs: SCORE_STEPS };
  return timePlot(view, { rows, outages, height, paint, ...scale });
}

// The `news` among the posts is drawn over the foot of each bar.
function volumePlot(view, news = []) {
  const height = (row) => row.posts;
  const paint = (plot) => {
    const kind = (row) => (row.volume_z > SPIKE ? "accent" : "volume");
    bars(plot, view.step, view.buckets, height, kind);
    bars(plot, view.step, news, height, () => "news");
  };
  const range = [0, 1.05 * Math.max(4, ...view.buckets.map(height))];
  const format = (posts) => (posts % 1 ? "" : brief(posts));
  return timePlot(view, { height, paint, range, format, labelled: true });
}
