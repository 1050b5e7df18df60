"use strict";
// The page's data, and saving tables and still figures. Names reach the page only as text nodes and canvas text.

const ARRAYS = { f8: Float64Array, f4: Float32Array, u4: Uint32Array, u1: Uint8Array };

function unpacked(_, value) {
  if (typeof value?.packed !== "string") return value;
  const text = atob(value.bytes), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new ARRAYS[value.packed](bytes.buffer);
}

const DATA = JSON.parse(document.getElementById("data").textContent, unpacked);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(text, onclick, ariaLabel = null) {
  return element("button", { type: "button", onclick, ariaLabel }, text);
}

function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${DATA.stem}-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function isoDate(time) {
  return Number.isNaN(time) ? "" : new Date(time).toISOString().slice(0, 19).replace("T00:00:00", "").replace("T", " ");
}

// Tables

const FORMULA = new RegExp(DATA.formula, "s");

function csvCell(value, single = false) {
  if (typeof value !== "string") return value == null || Number.isNaN(value) ? "" : single ? +value.toPrecision(7) : value;
  const text = FORMULA.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function csv({ header, columns }) {
  const lines = [header.map(name => csvCell(name)).join(",")];
  for (let i = 0; i < (columns[0]?.length ?? 0); i++) {
    lines.push(columns.map(column => csvCell(column[i], column instanceof Float32Array)).join(","));
  }
  const text = lines.join("\n") + "\n";
  // Excel takes a file without the mark for its own code page.
  return new Blob([/[^\0-\x7f]/.test(text) ? "\ufeff" : "", text], { type: "text/csv" });
}

function cellsOf({ names, codes, values, dates }) {
  return names ? Array.from(codes, code => names[code]) : dates ? Array.from(values, isoDate) : values;
}

function scoresTable() {
  const { numbers, names, nameColumn, columns, scores, unscored } = DATA.rows;
  const others = columns.filter(column => column.title !== nameColumn);
  const cells = [numbers, ...(names ? [names] : []), ...others.map(cellsOf), ...scores];
  // A row without scores keeps its place, so that the table lines up with the data.
  const order = [...numbers.keys(), ...unscored].sort((a, b) => (a[0] ?? numbers[a]) - (b[0] ?? numbers[b]));
  const placed = (column, j) => {
    const cell = at => (Array.isArray(at) ? (j < (names ? 2 : 1) ? at[j] : NaN) : column[at]);
    return (column instanceof Float32Array ? Float32Array : Array).from(order, cell);
  };
  return {
    header: ["row", ...(names ? [nameColumn] : []), ...others.map(column => column.title), ...DATA.components],
    columns: cells.map(placed),
  };
}

function table(name) {
  if (name === "scores") return scoresTable();
  if (name !== "loadings") return DATA.tables[name];
  return { header: ["feature", ...DATA.components], columns: [DATA.features.names, ...DATA.features.loadings] };
}

for (const control of document.querySelectorAll("[data-table]")) {
  control.onclick = () => save(csv(table(control.dataset.table)), `${control.dataset.table}.csv`);
  control.parentElement.hidden = false;
}

// Still figures

const PNG_SCALE = 4;

function saveButtons(what, asPng, asSvg) {
  return [button("Save PNG", asPng, `Save PNG: ${what}`), button("Save SVG", asSvg, `Save SVG: ${what}`)];
}

function savePng(image, name) {
  const canvas = element("canvas", { width: PNG_SCALE * image.naturalWidth, height: PNG_SCALE * image.naturalHeight });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob(blob => save(blob, `${name}.png`));
}

for (const figure of document.querySelectorAll("figure.still")) {
  const image = figure.querySelector("img"), name = figure.dataset.name;
  const bytes = () => unpacked("", { packed: "u1", bytes: image.src.split(",")[1] });
  const asSvg = () => save(new Blob([bytes()], { type: "image/svg+xml" }), `${name}.svg`);
  figure.append(element("p", { className: "buttons" }, ...saveButtons(image.alt, () => savePng(image, name), asSvg)));
}
