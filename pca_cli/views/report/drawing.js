// A scatter plot that answers. Bokeh draws it, on a plain canvas, which needs neither WebGL nor eval.
//
// A view is { x, y, titles, dates, equal, colouring, shapes, describe(i), label(i), names, marks, outlines, rules }.
// Marks are named spots beside the points: { x, y, text, about, colour, marker, arrow, dashed }.

const MARKERS = ["circle", "triangle", "square", "diamond", "inverted_triangle", "plus", "star", "hex", "square_pin",
  "triangle_pin", "circle_cross", "square_x"];
const SYMBOLS = [..."●▲■◆▼✚★⬢✦⏶⊕⊠"];
const INK = "#222222", FAINT = "#bbbbbb", FONT = "sans-serif", NAME_SIZE = 12;
const THIN_FROM = 12_000; // points. Past this, a point that another of its colour would cover is left out until zoomed in on
const CELL = 3; // pixels, within which one point covers another
const REACH = 14; // pixels from a point at which the pointer still means it
const MOST_NAMES = 80;
const BORDERS = { min_border_left: 58, min_border_right: 18, min_border_top: 8, min_border_bottom: 44 };
const TOOLTIP = document.querySelector("[role=tooltip]");
const RULER = Object.assign(element("canvas").getContext("2d"), { font: `bold ${NAME_SIZE}px ${FONT}` });

Bokeh.logger.set_level("warn");
addEventListener("scroll", () => (TOOLTIP.hidden = true));

function extent(...lists) {
  let low = Infinity, high = -Infinity;
  for (const list of lists) {
    for (const value of list) {
      if (value < low) low = value;
      if (value > high) high = value;
    }
  }
  if (!(low <= high)) return [-1, 1];
  return low < high ? [low, high] : [low - (Math.abs(low) || 1), high + (Math.abs(low) || 1)];
}

function shortened(text, most = 26) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 11).join("")}…${letters.slice(-10).join("")}`;
}

function plain(text) {
  return new Bokeh.PlainText({ text }); // a bare string between $$ would be taken for TeX
}

function fields(...names) {
  return Object.fromEntries(names.map(name => [name, { field: name }]));
}

function source(rows, ...names) {
  return new Bokeh.ColumnDataSource({ data: Object.fromEntries(names.map(name => [name, rows.map(row => row[name])])) });
}

function discard(plotView) {
  const owner = plotView.model.document;
  owner.clear();
  Bokeh.documents.splice(Bokeh.documents.indexOf(owner), 1);
}

/** One Bokeh plot of a view, at one size. */
class Drawing {
  constructor(view, hidden, width, ranges = null, backend = "canvas") {
    Object.assign(this, { view, hidden });
    this.width = width - BORDERS.min_border_left - BORDERS.min_border_right;
    this.height = Math.round(this.width * (this.width < 400 ? 1 : view.square ? 0.8 : 0.72));
    this.home = this.homeRanges();
    [this.xs, this.ys] = (ranges ?? this.home).map(([start, end]) => new Bokeh.Range1d({ start, end }));
    this.plot = Bokeh.Plotting.figure({
      ...BORDERS, frame_width: this.width, frame_height: this.height, x_range: this.xs, y_range: this.ys,
      x_axis_type: view.dates?.[0] ? "datetime" : "linear", y_axis_type: view.dates?.[1] ? "datetime" : "linear",
      tools: [], toolbar_location: null, output_backend: backend, outline_line_color: "#dddddd", lod_threshold: 2500,
      lod_factor: 4, lod_timeout: 200, context_menu: null,
    });
    [this.plot.below[0], this.plot.left[0]].forEach((axis, i) => axis.setv({
      axis_label: plain(view.titles[i]), axis_label_text_font_style: "normal", axis_label_text_font_size: "14px",
      axis_label_text_color: INK, axis_label_text_font: FONT, major_label_text_font: FONT,
      major_label_text_font_size: "12px", minor_tick_line_color: null,
    }));
    this.plot.below[0].ticker.desired_num_ticks = this.width < 400 ? 4 : 6;
    this.plot.grid.grid_line_color = "#f2f2f2";
    this.addLayers();
    this.refresh();
  }

  get ranges() {
    return [this.xs, this.ys].map(range => [range.start, range.end]);
  }

  homeRanges() {
    const { x, y, marks, outlines, rules, equal } = this.view, sides = [this.width, this.height];
    const extents = [["x", x], ["y", y]].map(([axis, values]) => extent(
      values, marks.map(mark => mark[axis]), ...outlines.map(line => line[axis]),
      rules.filter(rule => rule.limit && rule.axis === axis).map(rule => rule.at)));
    const units = extents.map(([low, high], i) => 1.18 * (high - low) / sides[i]);
    return extents.map(([low, high], i) => {
      const half = (equal ? Math.max(...units) : units[i]) * sides[i] / 2;
      return [(low + high) / 2 - half, (low + high) / 2 + half];
    });
  }

  /** From the data's units to pixels from the frame's upper left corner. */
  toPixels(ranges = this.ranges) {
    const [[left, right], [bottom, top]] = ranges;
    return [x => (x - left) / (right - left) * this.width, y => (top - y) / (top - bottom) * this.height];
  }

  addLayers() {
    const { plot, view } = this, { colouring, marks } = view;
    for (const { axis, at, limit } of view.rules) {
      const look = limit ? { line_color: INK, line_dash: "dashed" } : { line_color: FAINT };
      plot.add_layout(new Bokeh.Span({ location: at, dimension: axis === "x" ? "height" : "width", level: "underlay", ...look }));
    }
    this.cloud = source([], "x", "y", "fill_color", "marker", "value");
    const look = { size: Math.max(Math.min(130 / Math.sqrt(view.x.length), 9), 4.5), fill_alpha: 0.8, line_color: null };
    if (colouring?.values) {
      const [low, high] = extent(colouring.values);
      const transform = new Bokeh.LinearColorMapper({ palette: DATA.shades, low, high, nan_color: FAINT });
      look.fill_color = { field: "value", transform };
      plot.add_layout(new Bokeh.ColorBar({
        color_mapper: transform, title: plain(shortened(colouring.title, 40)), title_text_font_style: "normal", height: 10,
        major_label_text_font_size: "12px", padding: 4,
        ...(colouring.dates && { ticker: new Bokeh.DatetimeTicker({ desired_num_ticks: 4 }), formatter: new Bokeh.DatetimeTickFormatter() }),
      }), "below");
    }
    plot.scatter({ ...fields("x", "y", "fill_color", "marker"), ...look, source: this.cloud });
    for (const { x, y, colour } of view.outlines) {
      if (view.x.length > 1000) plot.patch({ x, y, line_color: "white", line_width: 4, fill_color: null }); // to show on a dense cloud
      plot.patch({ x, y, line_color: colour, line_width: 1.3, fill_color: colour, fill_alpha: view.square ? 0 : 0.07 });
    }
    for (const { x, y, colour, dashed } of marks.filter(mark => mark.arrow)) {
      const end = new Bokeh.VeeHead({ size: 8, fill_color: colour, line_color: colour });
      plot.add_layout(new Bokeh.Arrow({
        x_start: 0, y_start: 0, x_end: x, y_end: y, end, line_color: colour, line_dash: dashed ? "dashed" : "solid",
      }));
    }
    const spots = source(marks.filter(mark => mark.marker), "x", "y", "marker", "colour");
    plot.scatter({ ...fields("x", "y", "marker"), fill_color: { field: "colour" }, size: 12, line_color: INK, source: spots });
    const placed = ["x", "y", "text", "x_offset", "y_offset", "text_color", "text_font_style"];
    this.names = source([], ...placed);
    plot.text({
      ...fields(...placed), source: this.names, text_font_size: `${NAME_SIZE}px`, text_font: FONT, text_align: "center",
      text_baseline: "middle", background_fill_color: "white", background_fill_alpha: view.x.length > 100 ? 0.7 : 0,
    });
    this.ring = source([], "x", "y");
    plot.scatter({ ...fields("x", "y"), size: 18, fill_color: null, line_color: INK, line_width: 2, source: this.ring });
  }

  /** For a saved figure. On the page, the key is made of buttons. */
  addLegend() {
    const items = keysOf(this.view).flatMap(({ groups, entries }) => [
      new Bokeh.LegendItem({ label: { value: shortened(groups.title) } }),
      ...entries.filter(({ code }) => groups !== this.view.colouring || !this.hidden.has(code)).map(({ name, colour, marker }) => {
        const sample = this.plot.scatter({ x: [NaN], y: [NaN], fill_color: colour, line_color: null, marker: MARKERS[marker] });
        return new Bokeh.LegendItem({ label: { value: shortened(name) }, renderers: [sample], index: 0 });
      }),
    ]);
    const look = { location: "top_left", border_line_color: null, spacing: 0, ncols: Math.ceil(items.length / 18) };
    if (items.length) this.plot.add_layout(new Bokeh.Legend({ items, ...look }), "right");
  }

  /** Choose the points and the names for the present ranges. */
  refresh() {
    const { x, y, colouring, shapes } = this.view, codes = colouring?.codes;
    let drawn = [];
    for (let i = 0; i < x.length; i++) if (!Number.isNaN(x[i] + y[i]) && !this.hidden.has(codes?.[i])) drawn.push(i);
    if (drawn.length > THIN_FROM) drawn = this.uncovered(drawn);
    if (drawn.length !== this.drawn?.length || drawn.some((i, place) => i !== this.drawn[place])) {
      this.drawn = drawn;
      this.cloud.data = {
        x: Float64Array.from(drawn, i => x[i]),
        y: Float64Array.from(drawn, i => y[i]),
        value: Float64Array.from(drawn, i => colouring?.values?.[i] ?? NaN),
        fill_color: drawn.map(i => colourOf(colouring, codes?.[i] ?? 0)),
        marker: drawn.map(i => MARKERS[shapes ? shapes.codes[i] : colouring?.markers?.[codes[i]] ?? 0]),
      };
    }
    this.placeNames();
  }

  /** One point for each cell: of the frame, and outside it of the whole plot, so that a drag finds something there. */
  uncovered(points) {
    const { x, y } = this.view, across = Math.ceil(this.width / CELL), cells = across * Math.ceil(this.height / CELL);
    const grids = [this.toPixels(), this.toPixels(this.home)], taken = new Int32Array(2 * cells).fill(-1);
    const inside = [];
    for (const i of points) {
      for (let grid = 0; grid < 2; grid++) {
        const left = grids[grid][0](x[i]), down = grids[grid][1](y[i]);
        if (left < 0 || left >= this.width || down < 0 || down >= this.height) continue;
        const cell = grid * cells + Math.floor(down / CELL) * across + Math.floor(left / CELL);
        // The winner is as good as random, so that a table sorted by group favours none.
        if (taken[cell] < 0 || Math.imul(i + 1, 0x9e3779b1) > Math.imul(taken[cell] + 1, 0x9e3779b1)) taken[cell] = i;
        if (!grid) inside.push(i);
        break;
      }
    }
    const kept = (from, to) => Array.from(taken.subarray(from, to).filter(i => i >= 0));
    return [...kept(cells), ...(inside.length > THIN_FROM ? kept(0, cells) : inside)].sort((a, b) => a - b);
  }

  /** The drawn points in the frame, from the outermost in. */
  outermost() {
    const { x, y } = this.view, [across, down] = this.toPixels();
    const inside = this.drawn.filter(i => this.holds(across(x[i]), down(y[i])));
    const mean = values => inside.reduce((sum, i) => sum + values[i], 0) / inside.length;
    const [middleX, middleY] = this.view.square ? [across(0), down(0)] : [across(mean(x)), down(mean(y))];
    const far = new Map(inside.map(i => [i, Math.hypot(across(x[i]) - middleX, down(y[i]) - middleY)]));
    return inside.sort((a, b) => far.get(b) - far.get(a));
  }

  holds(left, down) {
    return left >= 0 && left <= this.width && down >= 0 && down <= this.height;
  }

  /** Beside its spot, each name that covers no other. Zooming in makes room for more. */
  placeNames() {
    const { view } = this, [across, down] = this.toPixels(), boxes = [], names = [];
    const points = view.names ? this.outermost().filter(view.names).slice(0, view.mostNames ?? MOST_NAMES) : [];
    const spots = [...view.marks, ...points.map(i => ({ x: view.x[i], y: view.y[i], text: view.label(i), point: true }))];
    const dots = spots.map(spot => [across(spot.x), down(spot.y), 3, 3]);
    spots.forEach((spot, number) => {
      const text = shortened(spot.text).replace(/\s/g, " "), [left, top] = dots[number];
      const wide = RULER.measureText(text).width * (spot.point ? 0.46 : 0.5) + 1, high = NAME_SIZE / 2 + 1;
      const gap = spot.marker ? 10 : 7, [outX, outY] = [spot.x < 0 ? -1 : 1, spot.y < 0 ? 1 : -1];
      // Towards the origin, a name would lie along its own arrow.
      const ways = [[outX, 0], [0, outY], [0, -outY], [-outX * 0.7, outY], [-outX * 0.7, -outY], ...(spot.arrow ? [] : [[-outX, 0]])];
      const offset = ways.map(([i, j]) => [i * (wide + gap), j * (high + gap - 1)]).find(
        ([i, j]) => this.holds(left + i - wide, top + j - high) && this.holds(left + i + wide, top + j + high) &&
          ![...boxes, ...dots].some(([x, y, w, h]) => Math.abs(left + i - x) < wide + w && Math.abs(top + j - y) < high + h));
      if (!offset || !this.holds(left, top)) return;
      boxes.push([left + offset[0], top + offset[1], wide, high]);
      names.push({
        ...spot, text, x_offset: offset[0], y_offset: offset[1], text_color: spot.arrow ? spot.colour : INK,
        text_font_style: spot.point ? "normal" : "bold",
      });
    });
    this.names.data = source(names, ...Object.keys(this.names.data)).data;
  }

  /** The point or mark nearest to this pixel, with the other points that lie on the same spot. */
  at(left, top) {
    const { x, y, marks } = this.view, [across, down] = this.toPixels(), near = [];
    const consider = (spotX, spotY, found) => {
      const [dx, dy] = [across(spotX) - left, down(spotY) - top];
      if (dx * dx + dy * dy < REACH * REACH) near.push({ dx, dy, distance: Math.hypot(dx, dy), ...found });
    };
    if (!this.holds(left, top)) return null;
    for (const mark of marks) if (mark.about) consider(mark.x, mark.y, { mark });
    for (const i of this.drawn) if (Math.abs(across(x[i]) - left) < REACH) consider(x[i], y[i], { point: i });
    const [first, ...rest] = near.sort((a, b) => a.distance - b.distance);
    const beneath = rest.filter(other => !other.mark && Math.hypot(other.dx - first.dx, other.dy - first.dy) < CELL);
    return first && { ...first, beneath: beneath.map(other => other.point) };
  }
}

function colourOf(colouring, code) {
  return colouring?.colours?.[code] ?? DATA.palette[code % DATA.palette.length];
}

function keysOf({ colouring, shapes }) {
  const key = (groups, look) => ({ groups, entries: groups.names.map((name, code) => ({ name, code, ...look(code) })) });
  return [
    colouring?.names && key(colouring, code => ({ colour: colourOf(colouring, code), marker: shapes ? 0 : colouring.markers[code] })),
    shapes && key(shapes, code => ({ colour: INK, marker: code })),
  ].filter(Boolean);
}
