// The three figures that the reader can question: the rows' scores, the features, and the outliers.

const SUPPLEMENTARY = "#882255", MOST_MATCHES = 8, MOST_ARROWS = 12, TWINS = 0.12;
const { rows: ROWS, features: FEATURES, opening: OPENING } = DATA;
const explorers = {};

function number(value) {
  if (Number.isNaN(value)) return "none";
  const size = Math.abs(value);
  return size && (size < 1e-4 || size >= 1e9) ? value.toExponential(4) : String(+value.toPrecision(size >= 1e5 ? 9 : 5));
}

function menu(title, texts, chosen, onchange) {
  const select = element("select", { onchange }, ...texts.map(text => new Option(shortened(text, 40))));
  select.selectedIndex = chosen;
  return Object.assign(element("label", {}, title, select), { chosen: () => select.selectedIndex });
}

function tick(title, checked, onchange) {
  const input = element("input", { type: "checkbox", checked, onchange });
  return Object.assign(element("label", {}, input, title), { input });
}

function controls(...parts) {
  return element("div", { className: "controls" }, ...parts.filter(Boolean));
}

function folded(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
}

/** A search box, and its matches as buttons. `entries()` gives [name, number, point] for all that can be found. */
function search(title, entries, text, choose) {
  const matches = element("div", { className: "buttons matches", role: "status" });
  let all, best = [];
  const oninput = () => {
    const wanted = folded(input.value), exact = [], partial = [];
    all ??= entries().map(entry => [folded(entry[0]), entry]);
    for (const [name, entry] of wanted ? all : []) {
      if (name === wanted || String(entry[1]) === wanted.replace(/^row /, "")) {
        exact[entry[0] === input.value.trim() ? "unshift" : "push"](entry);
      } else if (name.includes(wanted)) partial.push(entry);
    }
    best = [...exact, ...partial];
    const more = best.length - MOST_MATCHES;
    matches.replaceChildren(
      ...best.slice(0, MOST_MATCHES).map(entry => button(text(entry), () => choose(entry))),
      ...(more > 0 ? [`and ${more.toLocaleString("en")} more`] : wanted && !best.length ? ["Nothing matches."] : []));
    if (exact.length === 1 || best.length === 1) choose(best[0]);
  };
  const onkeydown = event => {
    if (event.key === "Enter" && best.length) choose(best[0]);
  };
  const input = element("input", { type: "search", autocomplete: "off", oninput, onkeydown });
  return [element("label", {}, title, input), matches];
}

/** The longest of these, passing over near twins, as neighbouring wavelengths are. */
function telling(x, y, count) {
  const length = j => Math.hypot(x[j], y[j]), order = [...Array(count).keys()].sort((a, b) => length(b) - length(a));
  if (count <= MOST_ARROWS + 4) return order;
  const chosen = [], apart = (a, b) => Math.hypot(x[a] - x[b], y[a] - y[b]) > TWINS * length(order[0]);
  for (const j of order) if (chosen.length < MOST_ARROWS && chosen.every(other => apart(j, other))) chosen.push(j);
  return chosen;
}

function ellipse(centreX, centreY, a, b, c, colour) {
  const angles = Array.from({ length: 120 }, (_, step) => step * Math.PI / 60);
  return {
    x: angles.map(t => centreX + a * Math.cos(t)),
    y: angles.map(t => centreY + b * Math.cos(t) + c * Math.sin(t)),
    colour,
  };
}

const ORIGIN = [{ axis: "x", at: 0 }, { axis: "y", at: 0 }];
const NUMERIC_FEATURES = FEATURES.names.length - FEATURES.levels;

// The rows

const FLAGS = {
  title: "outlier", names: ["within the limits", "over the T² limit", "over the Q limit", "over both"], codes: ROWS?.flags,
  colours: ["#999999", "#0072b2", "#d55e00", "#882255"], markers: [0, 1, 2, 3],
};

function rowTitle(name, row) {
  return name?.trim() && name !== String(row) ? `${name} (row ${row})` : `row ${row}`;
}

function rowLabel(i) {
  return (ROWS.namesTell && ROWS.names[i].trim()) || `row ${ROWS.numbers[i]}`;
}

function describeRow(i, axes, colouring) {
  const cell = ({ names, codes, values, dates }) => (names ? names[codes[i]] : dates ? isoDate(values[i]) : number(values[i]));
  const named = ROWS.namesTell || !ROWS.columns.slice(0, 4).some(({ title }) => title === ROWS.nameColumn);
  const columns = new Set([...ROWS.columns.slice(0, 4), ...(colouring && colouring !== FLAGS ? [colouring] : []), ...axes]);
  const lines = [...columns].filter(({ title, silent }) => !silent && !(named && title === ROWS.nameColumn))
    .map(column => `${column.name ?? column.title}: ${cell(column)}`);
  return [rowTitle(named ? ROWS.names?.[i] : "", ROWS.numbers[i]), ...lines, ...(FLAGS.codes[i] ? [`Flagged: ${cell(FLAGS)}`] : [])].join("\n");
}

function selectRow(point) {
  for (const explorer of [explorers.scores, explorers.outliers]) explorer.select(point);
}

function findRow([name, row, point]) {
  selectRow(point ?? null);
  if (point === undefined) explorers.scores.details.textContent = `${rowTitle(name, row)}\nThis row could not be scored.`;
  else for (const explorer of [explorers.scores, explorers.outliers]) explorer.reveal();
}

/** Each group's size, mean and Cholesky factor in the plane. Without groups, all rows are one. */
function moments(x, y, colouring) {
  const codes = colouring?.codes, names = colouring?.names ?? ["all rows"], radii = codes ? colouring.radii : [ROWS.radius];
  const groups = names.map((name, code) => ({
    name, colour: colourOf(codes && colouring, code), radius: radii?.[code], n: 0, x: 0, y: 0, xx: 0, xy: 0, yy: 0,
  }));
  x.forEach((_, i) => {
    const group = groups[codes?.[i] ?? 0], [dx, dy] = [x[i] - group.x, y[i] - group.y];
    group.n += 1;
    group.x += dx / group.n;
    group.y += dy / group.n;
    group.xx += dx * (x[i] - group.x);
    group.xy += dx * (y[i] - group.y);
    group.yy += dy * (y[i] - group.y);
  });
  return groups.filter(group => group.n).map(({ xx, xy, yy, ...group }) => {
    const a = Math.sqrt(xx), b = a ? xy / a : 0;
    return { ...group, factor: [a, b, Math.sqrt(Math.max(yy - b * b, 0))].map(entry => entry / Math.sqrt(group.n - 1)) };
  });
}

function featureArrows(i, j, x, y) {
  const [across, up] = [FEATURES.loadings[i], FEATURES.loadings[j]], chosen = telling(across, up, NUMERIC_FEATURES);
  const distances = x.map((_, row) => Math.hypot(x[row], y[row])).sort();
  const stretch = 0.8 * distances[Math.floor(0.99 * (x.length - 1))] / Math.hypot(across[chosen[0]], up[chosen[0]]);
  return chosen.map(feature => ({
    x: stretch * across[feature], y: stretch * up[feature], text: FEATURES.names[feature], colour: INK, arrow: true,
    about: describeFeature(feature, [i, j]),
  }));
}

function exploreScores(figure) {
  const components = ROWS.scores.map((values, j) => ({ title: DATA.titles[j], name: DATA.components[j], values, component: j }));
  const inOrder = [...ROWS.columns.filter(column => column.dates), { title: "Row", values: ROWS.numbers, silent: true }];
  const axes = [...components, ...inOrder], titles = axes.map(axis => axis.title);
  const colourings = [null, ...ROWS.columns, FLAGS, ...DISTANCES, ...components];
  const [first, second] = OPENING.components.length > 1 ? OPENING.components : [components.length, ...OPENING.components];
  const across = menu("Across", titles, first, update), up = menu("Up", titles, second, update);
  const opening = Math.max(colourings.findIndex(one => one?.title === ROWS.colour), 0);
  const colour = menu("Colour by", colourings.map(one => one?.name ?? one?.title ?? "nothing"), opening, update);
  const ticks = {
    names: tick("Names", OPENING.names || (ROWS.namesTell && ROWS.numbers.length <= 60), update),
    arrows: tick("Feature arrows", false, update),
    ellipses: tick("95% ellipses", OPENING.ellipses, update),
    centroids: tick("Group centres", OPENING.centroids, update),
    levels: tick("Categories", true, update),
    equal: tick("Equal units", OPENING.equal, update),
  };
  ticks.arrows.hidden = !NUMERIC_FEATURES;
  ticks.levels.hidden = !DATA.levels.length;
  const entries = () => [
    ...Array.from(ROWS.numbers, (row, i) => [ROWS.names?.[i] ?? "", row, i]), ...ROWS.unscored.map(([row, name]) => [name, row])];
  const [box, matches] = search(ROWS.names ? "Find a row" : "Find a row by number", entries, entry => rowTitle(...entry), findRow);
  explorers.scores = new Explorer(figure, [controls(across, up, colour), controls(...Object.values(ticks)), controls(box), matches], selectRow);

  function update() {
    const plane = [axes[across.chosen()], axes[up.chosen()]], colouring = colourings[colour.chosen()];
    const [x, y] = plane.map(axis => axis.values), [i, j] = plane.map(axis => axis.component);
    const both = i !== undefined && j !== undefined, marks = [], outlines = [], remarks = [];
    for (const name of ["arrows", "ellipses", "centroids", "levels", "equal"]) ticks[name].input.disabled = !both;
    if (colouring === FLAGS) ticks.ellipses.input.disabled = true;
    const on = name => ticks[name].input.checked && !ticks[name].input.disabled;
    const spot = (text, what, at) => ({
      x: at[0], y: at[1], text, about: [text, what, ...plane.map((axis, place) => `${axis.name}: ${number(at[place])}`)].join("\n"),
    });
    if (on("arrows")) {
      marks.push(...featureArrows(i, j, x, y));
      remarks.push("An arrow points the way in which its feature rises.");
    }
    const groups = on("ellipses") || on("centroids") ? moments(x, y, colouring) : [];
    for (const { name, n, colour, radius, factor, ...mean } of groups) {
      if (on("ellipses") && radius) outlines.push(ellipse(mean.x, mean.y, ...factor.map(entry => radius * entry), colour));
      if (on("centroids")) marks.push({ ...spot(name, `The centre of ${n.toLocaleString("en")} rows`, [mean.x, mean.y]), colour, marker: "plus" });
    }
    if (on("ellipses")) {
      const small = groups.filter(group => !group.radius).map(group => group.name);
      remarks.push("An ellipse would hold 95% of a group's new rows, if they are normally distributed.");
      if (small.length) remarks.push(`Too small for one, which takes ${ROWS.leastForEllipse} rows: ${small.join(", ")}.`);
    }
    if (on("levels") && DATA.levels.length) {
      const levels = DATA.levels.map(([name, at]) => ({ ...spot(name, "The centre of its rows", [at[i], at[j]]), colour: "white", marker: "diamond" }));
      marks.push(...levels.sort((a, b) => Math.hypot(b.x, b.y) - Math.hypot(a.x, a.y)));
    }
    explorers.scores.show({
      x, y, colouring, marks, outlines, remarks, shapes: ROWS.shapes, equal: on("equal"),
      titles: plane.map(axis => shortened(axis.title, 40)), dates: plane.map(axis => axis.dates),
      rules: ORIGIN.filter((_, place) => plane[place].component !== undefined),
      names: on("names") && (() => true), label: rowLabel, describe: point => describeRow(point, plane, colouring),
    });
  }
  update();
}

const DISTANCES = ROWS?.distances.map((values, i) => ({ title: ["T²", "Q"][i], values }));

function exploreOutliers(figure) {
  const axes = DISTANCES.map(({ title, values }, i) => {
    const limit = ROWS.limits[i], squashed = limit && extent(values)[1] > ROWS.squashed * limit;
    if (i && !limit) return { title: "Row (no residual, so no Q)", values: ROWS.numbers };
    if (!squashed) return { title, values, limit };
    const scale = value => Math.log10(1 + value / limit * 10);
    return { title: `${title}, as log₁₀(1 + 10 × ${title} / its limit)`, values: Float64Array.from(values, scale), limit: scale(limit) };
  });
  const colourings = [FLAGS, ...ROWS.columns], colour = menu("Colour by", colourings.map(one => one.title), 0, update);
  explorers.outliers = new Explorer(figure, ROWS.columns.length ? [controls(colour)] : [], selectRow);

  function update() {
    const colouring = colourings[colour.chosen()];
    explorers.outliers.show({
      x: axes[0].values, y: axes[1].values, titles: axes.map(axis => axis.title), colouring,
      rules: axes.flatMap(({ limit }, i) => (limit ? [{ axis: "xy"[i], at: limit, limit: true }] : [])),
      remarks: ["The dashed lines are the limits."],
      names: point => FLAGS.codes[point], mostNames: 15, label: rowLabel, describe: point => describeRow(point, DISTANCES, colouring),
    });
  }
  update();
}

// The features

const FEATURE_NAMES = [...FEATURES.names, ...FEATURES.supplementary];

function describeFeature(feature, components) {
  const fitted = feature < FEATURES.names.length;
  const lines = components.map(j => `${DATA.components[j]}: correlation ${FEATURES.correlations[j][feature].toFixed(3)}` +
    (fitted ? `, loading ${number(FEATURES.loadings[j][feature])}` : ""));
  return [FEATURE_NAMES[feature], ...(fitted ? [] : ["Supplementary: not fitted"]), ...lines].join("\n");
}

function exploreFeatures(figure) {
  const [across, up] = ["Across", "Up"].map((title, i) => menu(title, DATA.titles, OPENING.components[i], update));
  const [box, matches] = search("Find a feature", () => FEATURE_NAMES.map((name, j) => [name, null, j]), ([name]) => name, ([, , j]) => {
    explorers.features.select(j);
    explorers.features.reveal();
  });
  const fitted = FEATURES.names.length, codes = Uint8Array.from(FEATURE_NAMES, (_, j) => j >= fitted);
  const roles = { title: "feature", names: ["fitted", "supplementary"], codes, colours: [DATA.palette[0], SUPPLEMENTARY], markers: [0, 3] };
  explorers.features = new Explorer(figure, [controls(across, up, box), matches]);

  function update() {
    const plane = [across.chosen(), up.chosen()], [x, y] = plane.map(j => FEATURES.correlations[j]);
    const others = FEATURES.supplementary.map((_, j) => fitted + j), arrows = [...telling(x, y, NUMERIC_FEATURES), ...others];
    const marks = arrows.map(j => ({
      x: x[j], y: y[j], text: FEATURE_NAMES[j], arrow: true, dashed: j >= fitted, colour: j < fitted ? INK : SUPPLEMENTARY,
    }));
    explorers.features.show({
      x, y, marks, equal: true, square: true, rules: ORIGIN, outlines: [ellipse(0, 0, 1, 0, 1, "#888888")],
      titles: plane.map(j => `Correlation with ${DATA.titles[j]}`), colouring: others.length ? roles : null,
      names: FEATURE_NAMES.length <= 100 && (j => !arrows.includes(j)), label: j => FEATURE_NAMES[j], describe: j => describeFeature(j, plane),
    });
  }
  update();
}

for (const figure of document.querySelectorAll("figure.explorer")) {
  ({ scores: exploreScores, features: exploreFeatures, outliers: exploreOutliers })[figure.dataset.name](figure);
}
