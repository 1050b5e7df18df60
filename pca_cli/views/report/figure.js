// A figure to explore: a drawing with its key, its buttons, and the pointer's and the keyboard's ways in.

const HINT = "Point at a dot to see what it is, and click to keep that. Drag to move; after a click, the wheel zooms. " +
  "Keys: arrows move, + and − zoom, 0 resets, N and P step through the dots.";
const THINNED = "Points that others would cover appear as you zoom in.";
const SAVED_WIDTH = 660, ZOOM = 1.6, STEP = 0.15, SETTLING = 120, MOST_BENEATH = 5;

class Explorer {
  constructor(figure, controls, onSelect = point => this.select(point)) {
    Object.assign(this, { figure, onSelect, hidden: new Set(), selected: null, busy: Promise.resolve() });
    this.still = figure.querySelector("img");
    const hint = element("p", { className: "hint", id: `${figure.id}-hint` }, HINT), what = `the ${figure.dataset.name}`;
    this.stage = element("div", { className: "stage", tabIndex: 0, role: "application" });
    this.stage.setAttribute("aria-describedby", hint.id);
    this.key = element("div", { className: "key" });
    this.details = element("p", { className: "details", role: "status" });
    this.parts = element("div", {}, ...controls,
      element("div", { className: "board" }, this.stage, element("div", { className: "side" }, this.key, this.details)),
      element("p", { className: "buttons" },
        button("Zoom in", () => this.zoom(1 / ZOOM), `Zoom in on ${what}`),
        button("Zoom out", () => this.zoom(ZOOM), `Zoom out of ${what}`),
        button("Reset", () => this.moveTo(this.drawing.home), `Reset ${what}`),
        ...saveButtons(what, () => this.save("png"), () => this.save("svg"))),
      hint);
    figure.append(this.parts);
    this.listen();
  }

  /** The reader's zoom lasts for as long as the axes do. */
  show(view) {
    const old = this.view;
    this.view = { marks: [], outlines: [], rules: [], remarks: [], ...view };
    if (old?.colouring !== view.colouring) this.hidden.clear();
    this.stage.ariaLabel = `Scatter plot of ${view.titles[1]} against ${view.titles[0]}`;
    this.showKey();
    this.draw(old?.equal === view.equal && old?.titles.join() === view.titles.join());
  }

  draw(sameAxes) {
    // One after another, since Bokeh builds a plot in several turns.
    this.busy = this.busy.then(async () => {
      const old = this.drawing, moved = sameAxes && old && old.ranges.join() !== old.home.join();
      this.stage.style.minHeight = `${this.stage.offsetHeight}px`;
      if (old) discard(old.plotView);
      this.stage.replaceChildren();
      this.drawnWidth = this.stage.clientWidth;
      const drawing = new Drawing(this.view, this.hidden, Math.max(this.drawnWidth, 240), moved ? old.ranges : null);
      drawing.tools = [new Bokeh.PanTool(), new Bokeh.WheelZoomTool({ zoom_on_axis: false, speed: 1 / 400 })];
      drawing.plot.add_tools(...drawing.tools);
      drawing.plot.toolbar.setv({ active_drag: null, active_scroll: null });
      for (const range of [drawing.xs, drawing.ys]) range.change.connect(() => this.moved());
      drawing.plotView = await Bokeh.Plotting.show(drawing.plot, this.stage);
      this.drawing = drawing;
      this.stage.style.minHeight = "";
      this.still.hidden = true;
      this.arm();
      this.select(this.selected);
      this.figure.dataset.drawn = this.view.titles.join(" | ");
    }).catch(error => {
      [this.still.hidden, this.parts.hidden] = [false, true];
      throw error;
    });
  }

  showKey() {
    const toggle = code => event => {
      event.currentTarget.ariaPressed = this.hidden.delete(code) || !this.hidden.add(code);
      this.drawing.refresh();
    };
    this.key.replaceChildren(...keysOf(this.view).flatMap(({ groups, entries }) => [
      element("strong", {}, groups.title),
      ...entries.map(({ name, code, colour, marker }) => {
        const symbol = element("i", { ariaHidden: true, style: `color: ${colour}` }, SYMBOLS[marker]);
        const toggles = { type: "button", title: "Hide or show", ariaPressed: !this.hidden.has(code), onclick: toggle(code) };
        return groups === this.view.colouring ? element("button", toggles, symbol, name) : element("span", {}, symbol, name);
      }),
    ]), ...[...this.view.remarks, ...(this.view.x.length > THIN_FROM ? [THINNED] : [])].map(remark => element("p", { className: "aside" }, remark)));
  }

  /** The wheel and a finger scroll the page until the figure has the focus. */
  arm() {
    const focused = this.stage.matches(":focus-within"), [pan, wheel] = this.drawing?.tools ?? [];
    if (pan) [pan.active, wheel.active] = [focused || matchMedia("(hover: hover)").matches, focused];
  }

  listen() {
    const { stage } = this;
    let pressed = null;
    stage.addEventListener("focusin", () => this.arm());
    stage.addEventListener("focusout", () => setTimeout(() => this.arm()));
    stage.addEventListener("pointermove", event => this.point(event), true);
    stage.addEventListener("pointerleave", () => (TOOLTIP.hidden = true));
    stage.addEventListener("pointerdown", event => (pressed = event), true);
    stage.addEventListener("pointerup", event => {
      stage.focus({ preventScroll: true });
      if (!pressed || Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) > 5) return;
      const found = this.under(event);
      this.onSelect(found?.point ?? null);
      if (found) this.details.textContent = this.answer(found);
    }, true);
    stage.addEventListener("keydown", event => this.press(event));
    new ResizeObserver(() => {
      if (this.drawing && stage.clientWidth !== this.drawnWidth && !matchMedia("print").matches) this.draw(false);
    }).observe(stage);
  }

  under(event) {
    if (!this.drawing) return null;
    const { el, frame } = this.drawing.plotView, corner = el.getBoundingClientRect();
    return this.drawing.at(event.clientX - corner.left - frame.bbox.left, event.clientY - corner.top - frame.bbox.top);
  }

  answer({ mark, point, beneath }) {
    const { describe, label } = this.view, more = beneath.length - MOST_BENEATH;
    const others = beneath.slice(0, MOST_BENEATH).map(label).join(", ") + (more > 0 ? ` and ${more} more` : "");
    return (mark ? mark.about : describe(point)) + (others ? `\nAlso here: ${others}` : "");
  }

  point(event) {
    const found = !event.buttons && this.under(event);
    TOOLTIP.hidden = !found;
    if (!found) return;
    TOOLTIP.textContent = this.answer(found);
    TOOLTIP.style.left = "0";
    TOOLTIP.style.left = `${Math.max(Math.min(event.clientX + 14, innerWidth - TOOLTIP.offsetWidth - 20), 0)}px`;
    const above = event.clientY - TOOLTIP.offsetHeight - 12;
    TOOLTIP.style.top = `${above < 0 ? event.clientY + 18 : above}px`;
  }

  press(event) {
    const action = {
      ArrowLeft: () => this.pan(-STEP, 0), ArrowRight: () => this.pan(STEP, 0),
      ArrowUp: () => this.pan(0, STEP), ArrowDown: () => this.pan(0, -STEP),
      "+": () => this.zoom(1 / ZOOM), "=": () => this.zoom(1 / ZOOM), "-": () => this.zoom(ZOOM),
      0: () => this.moveTo(this.drawing.home), n: () => this.step(1), p: () => this.step(-1),
      Escape: () => this.onSelect(null),
    }[event.key.length > 1 ? event.key : event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    TOOLTIP.hidden = true;
    action();
  }

  step(by) {
    const order = this.drawing.outermost(), place = order.indexOf(this.selected);
    if (order.length) this.onSelect(order.at(place < 0 ? Math.min(by, 0) : (place + by) % order.length));
  }

  get spot() {
    const spot = [this.view.x[this.selected], this.view.y[this.selected]];
    return this.selected === null || Number.isNaN(spot[0] + spot[1]) ? null : spot;
  }

  select(point) {
    this.selected = point;
    this.details.textContent = point === null ? "" : this.view.describe(point);
    const { drawing, spot } = this;
    if (drawing) drawing.ring.data = { x: spot ? [spot[0]] : [], y: spot ? [spot[1]] : [] };
  }

  /** Bring the selected point into the frame. */
  reveal() {
    const { drawing, spot } = this;
    if (this.hidden.delete(this.view.colouring?.codes?.[this.selected])) {
      this.showKey();
      drawing.refresh();
    }
    if (spot && !this.holds(spot)) this.zoom(1, spot);
  }

  holds(spot) {
    return this.drawing.ranges.every(([start, end], i) => start <= spot[i] && spot[i] <= end);
  }

  /** On the selected point, if it is in the frame. */
  zoom(factor, centre = this.spot && this.holds(this.spot) && factor < 1 ? this.spot : null) {
    this.moveTo(this.drawing.ranges.map(([start, end], i) => {
      const middle = centre?.[i] ?? (start + end) / 2, half = factor * (end - start) / 2;
      return [middle - half, middle + half];
    }));
  }

  pan(...shares) {
    this.moveTo(this.drawing.ranges.map(([start, end], i) => [start, end].map(edge => edge + shares[i] * (end - start))));
  }

  moveTo(ranges) {
    [this.drawing.xs, this.drawing.ys].forEach((range, i) => range.setv({ start: ranges[i][0], end: ranges[i][1] }));
    clearTimeout(this.settling);
    this.drawing.refresh();
  }

  moved() {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.drawing.refresh(), SETTLING);
  }

  /** The present view, drawn again with its key inside it. The PNG comes from the SVG, and so is sharp on any screen. */
  async save(form) {
    await this.busy;
    const { view, hidden, drawing: shown } = this, holder = element("div", { className: "offstage" });
    const moved = shown.ranges.join() !== shown.home.join();
    const drawing = new Drawing(view, hidden, moved ? this.drawnWidth : SAVED_WIDTH, moved ? shown.ranges : null, "svg");
    drawing.ring.data = { ...shown.ring.data };
    drawing.addLegend();
    document.body.append(holder);
    const plotView = await Bokeh.Plotting.show(drawing.plot, holder);
    // Bokeh first measures the legend before its styles apply, and leaves it far too much room.
    await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    plotView.invalidate_layout();
    await plotView.ready;
    const svg = await plotView.export("svg").to_blob(), name = this.figure.dataset.name;
    discard(plotView);
    holder.remove();
    if (form === "svg") return save(svg, `${name}.svg`);
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(await svg.text())}` });
    await image.decode();
    savePng(image, name);
  }
}
