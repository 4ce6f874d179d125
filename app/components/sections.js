const CURVE = { width: 170, height: 118, pad: 7 };
// The least that a curve's scale spans, so that turning a dial moves the curve and not the scale.
const USUAL = { low: -2.3, high: 1.3 };
const ROOM_FOR_TEXT = 0.13;

function bars(parent, section) {
  const grid = html(parent, "div", { class: "bars" });
  const hasNotes = section.bars.some((bar) => bar.note !== null);
  grid.classList.toggle("noted", hasNotes);
  for (const bar of section.bars) {
    html(grid, "span", { title: bar.label }, bar.label);
    const track = html(grid, "div", { class: "track" });
    for (const { fraction, colour, text } of bar.pieces) {
      const piece = html(track, "div", { class: "piece", title: text }, fraction > ROOM_FOR_TEXT ? text : "");
      Object.assign(piece.style, { width: `${100 * fraction}%`, background: colour });
    }
    if (bar.mark !== null) html(track, "div", { class: "mark" }).style.left = `${100 * bar.mark}%`;
    if (bar.seen) {
      const [at, low, high] = bar.seen.map((fraction) => 100 * fraction);
      Object.assign(html(track, "div", { class: "whisker" }).style, { left: `${low}%`, width: `${high - low}%` });
      html(track, "div", { class: "seen" }).style.left = `${at}%`;
    }
    html(grid, "span", { class: "figure" }, bar.text);
    if (hasNotes) html(grid, "small", {}, bar.note ?? "");
  }
  if (section.foot) html(parent, "footer", {}, section.foot);
}

function strips(parent, section) {
  const grid = html(parent, "div", { class: "bars strips" });
  const left = (place) => `${50 + 50 * place}%`;
  for (const { label, dots, text, mark } of section.strips) {
    html(grid, "span", { title: label }, label);
    const line = html(grid, "div", { class: "line" });
    if (mark !== null) html(line, "div", { class: "mark" }).style.left = left(mark);
    dots.forEach(([place, colour, title], number) => {
      // Dots on one spot are stacked, so that none is hidden.
      const stack = [...dots.keys()].filter((other) => Math.abs(dots[other][0] - place) < 0.01);
      const top = `${50 + Math.min(25, 70 / stack.length) * (stack.indexOf(number) - (stack.length - 1) / 2)}%`;
      Object.assign(html(line, "i", { title }).style, { left: left(place), top, background: colour });
    });
    html(grid, "small", {}, text);
  }
  const ends = html(grid, "div", { class: "ends" });
  for (const end of section.ends) html(ends, "small", {}, end);
}

function curves(parent, section) {
  const { width, height, pad } = CURVE;
  const row = html(parent, "div", { class: "curves" });
  const all = section.curves.flatMap((curve) => curve.ys);
  const [low, high] = [Math.min(USUAL.low, ...all), Math.max(USUAL.high, ...all)];
  const down = (y) => pad + ((high - y) / (high - low)) * (height - 2 * pad);
  for (const { title, xs, ys, dots } of section.curves) {
    const across = (x) => pad + ((x - xs[0]) / (xs.at(-1) - xs[0])) * (width - 2 * pad);
    const picture = svg(row, "svg", { viewBox: `0 0 ${width} ${height}`, height, role: "img", "aria-label": title });
    svg(picture, "line", { x1: 0, x2: width, y1: down(0), y2: down(0) });
    svg(picture, "line", { x1: across(0), x2: across(0), y1: 0, y2: height });
    for (const [side, sign] of [["loss", -1], ["gain", 1]]) {
      const points = xs.flatMap((x, place) => (sign * x > -1e-9 ? `${across(x)},${down(ys[place])}` : []));
      svg(picture, "polyline", { points: points.join(" "), style: `stroke: var(--${side})` });
    }
    svg(picture, "text", { x: 0, y: down(0) - 5 }, "loss");
    svg(picture, "text", { x: width, y: down(0) + 14, "text-anchor": "end" }, "gain");
    svg(picture, "text", { x: width, y: height - 3, "text-anchor": "end", style: "fill: var(--text); font-size: 14px" }, shortened(title, 24));
    for (const [x, y, colour] of dots) svg(picture, "circle", { cx: across(x), cy: down(y), r: 5.5, fill: colour });
  }
}

function table(parent, section) {
  const grid = html(html(parent, "div", { class: "scroll" }), "table");
  grid.style.minWidth = `${3 * section.rows[0].length}em`;
  grid.classList.toggle("lead", section.lead);
  section.rows.forEach((cells, place) => {
    const row = html(grid, "tr");
    for (const cell of cells) html(row, place ? "td" : "th", {}, cell);
  });
}

function drawSections(root, sections) {
  const draft = root.cloneNode();
  for (const section of sections) {
    const part = html(draft, "section", { "aria-label": section.title });
    const header = html(part, "header");
    html(header, "strong", {}, section.title);
    html(header, "span", {}, section.aside);
    ({ bars, curves, strips, table })[section.kind](part, section);
  }
  patch(root, draft);
}

// Make `shown` match `draft`, touching only what differs, so that little is painted again.
function patch(shown, draft) {
  if (shown.isEqualNode(draft)) return;
  const attributes = Object.fromEntries([...draft.attributes].map(({ name, value }) => [name, value]));
  if (!draft.children.length) return set(shown, attributes, draft.textContent);
  set(shown, attributes);
  const outline = (node) => [...node.children].map((child) => [child.tagName, ...child.getAttributeNames()]).join();
  if (outline(shown) !== outline(draft)) return shown.replaceChildren(...draft.children);
  [...draft.children].forEach((child, place) => patch(shown.children[place], child));
}
