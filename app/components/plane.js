const MARGIN = { left: 62, right: 12, top: 8, bottom: 44 };
// Room inside the frame, so that a point at an axis's end is drawn whole.
const INSET = 22;
const SMALL_RADIUS = 5;
const LONGEST_NAME = 24;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const STAR = "M0-10 2.9-4 9.5-3.1 4.8 1.5 5.9 8.1 0 5-5.9 8.1-4.8 1.5-9.5-3.1-2.9-4Z";

function written(axis, value) {
  return axis.prefix + value.toLocaleString("en-US", { maximumFractionDigits: 6 }) + axis.suffix;
}

function snapped(axis, value) {
  const stepped = Number((Math.round(value / axis.step) * axis.step).toPrecision(12));
  return clamp(stepped, axis.low, axis.high);
}

// "A", or the "2" of "option 2": a last word that fits on a dot.
function endingOf(label) {
  return label.match(/(?:^| )([\p{L}\p{N}]{1,2})$/u)?.[1];
}

function ticks(axis, most) {
  const rough = (axis.high - axis.low) / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((times) => times * power >= rough);
  const first = Math.ceil(axis.low / gap);
  const count = Math.floor(axis.high / gap + 1e-9) - first + 1;
  if (count < 2 && most < 10) return ticks(axis, most + 1);
  return Array.from({ length: count }, (_, place) => (first + place) * gap + 0);
}

// Nothing is ever sent on a timer. Each message has every event that Python has yet to acknowledge,
// so a lost one needs no repeat. Python skips those that it has had, and those of another subject.
class Outbox {
  events = [];
  number = 0;
  sent = 0;
  requests = 0;

  post(event) {
    if (this.events.at(-1)?.done === false) this.events.pop();
    this.events.push({ ...event, subject: this.subject, number: ++this.number });
    // A move waits for the last reply. A release cannot, as the plane may be gone by then.
    if (event.done || this.heard >= this.sent) this.transmit();
  }

  transmit() {
    this.sent = this.number;
    this.requests++;
    this.send("events", [...this.events]);
  }

  hear({ subject, heard }) {
    if (subject !== this.subject) Object.assign(this, { subject, events: [], sent: 0 });
    Object.assign(this, { heard, number: Math.max(this.number, heard) });
    this.events = this.events.filter((event) => event.number > heard);
    if (this.events.length && heard >= this.sent) this.transmit();
  }

  unanswered(label) {
    return this.events.findLast((event) => event.kind === "move" && event.label === label);
  }
}

class Plane {
  outbox = new Outbox();
  nodes = new Map();
  held = null;

  constructor(parent) {
    const stage = html(parent, "div", { class: "stage" });
    this.root = svg(stage, "svg", { class: "plane", role: "group" });
    this.beside = html(stage, "div", { class: "readout beside" });
    this.below = html(stage, "div", { class: "readout below" });
    for (const layer of ["shading", "axes", "overlay", "stems", "points"]) {
      this[layer] = svg(this.root, "g", { class: layer });
    }
    this.root.ondblclick = (event) => {
      if (!this.data.can_add || event.target.closest(".point")) return;
      this.outbox.post({ kind: "add", label: "", ...this.under(event), done: true });
    };
    new ResizeObserver(([{ contentRect }]) => {
      this.width = contentRect.width;
      this.draw();
    }).observe(this.root);
  }

  update(data, send) {
    if (data.subject !== this.data?.subject) this.held = null;
    this.data = data;
    this.outbox.send = send;
    this.outbox.hear(data);
    set(this.root, { height: data.height, "aria-label": `${data.x.title} against ${data.y.title}` });
    drawSections(this.beside, data.beside);
    drawSections(this.below, data.below);
    this.draw();
  }

  across(value) {
    const { low, high } = this.data.x;
    return this.left + INSET + ((value - low) / (high - low)) * (this.right - this.left - 2 * INSET);
  }

  down(value) {
    const { low, high } = this.data.y;
    return this.bottom - INSET - ((value - low) / (high - low)) * (this.bottom - this.top - 2 * INSET);
  }

  under(event, grip = { x: 0, y: 0 }) {
    const box = this.root.getBoundingClientRect();
    const value = (axis, pixel, from, to) => snapped(axis, axis.low + ((pixel - from) / (to - from)) * (axis.high - axis.low));
    return {
      x: value(this.data.x, event.clientX - grip.x - box.left, this.left + INSET, this.right - INSET),
      y: value(this.data.y, event.clientY - grip.y - box.top, this.bottom - INSET, this.top + INSET),
    };
  }

  draw() {
    const { width } = this;
    if (!width) return;
    Object.assign(this, { left: MARGIN.left, top: MARGIN.top });
    Object.assign(this, { right: width - MARGIN.right, bottom: this.data.height - MARGIN.bottom });
    const { x, y, height, shading, reference, star, regions, ghosts } = this.data;
    const frame = [width, height, x, y];
    this.refill(this.axes, frame, () => this.drawAxes());
    this.refill(this.shading, [frame, shading], () => shading && this.drawShading(shading));
    this.refill(this.overlay, [frame, reference, star, regions, ghosts, this.spots()], () => {
      this.captions = [];
      regions.forEach((region) => this.drawRegion(region));
      if (reference) this.drawReference(reference);
      if (star) this.drawStar(star);
      ghosts.forEach((ghost) => this.drawGhost(ghost));
    });
    this.drawPoints();
  }

  // Draw a layer again only if what it shows has changed.
  refill(layer, shown, draw) {
    const content = JSON.stringify(shown);
    if (content === layer.content) return;
    layer.content = content;
    layer.replaceChildren();
    draw();
  }

  box(parent, style, [x1, x2], [y1, y2]) {
    const size = { width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
    return svg(parent, "rect", { class: style, x: Math.min(x1, x2), y: Math.min(y1, y2), ...size });
  }

  drawAxes() {
    const { axes, left, right, top, bottom, data } = this;
    this.box(axes, "frame", [left, right], [top, bottom]);
    for (const tick of ticks(data.x, Math.max(2, (right - left) / 70))) {
      const x = this.across(tick);
      svg(axes, "line", { class: "grid", x1: x, x2: x, y1: top, y2: bottom });
      svg(axes, "text", { x, y: bottom + 19, "text-anchor": "middle" }, written(data.x, tick));
    }
    for (const tick of ticks(data.y, Math.max(2, (bottom - top) / 60))) {
      const y = this.down(tick);
      svg(axes, "line", { class: "grid", x1: left, x2: right, y1: y, y2: y });
      svg(axes, "text", { x: left - 9, y: y + 4, "text-anchor": "end" }, written(data.y, tick));
    }
    const title = { class: "title", "text-anchor": "middle" };
    svg(axes, "text", { ...title, x: (left + right) / 2, y: bottom + 39 }, data.x.title);
    svg(axes, "text", { ...title, transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }, data.y.title);
  }

  drawShading(rows) {
    const [wide, tall] = [rows[0].length, rows.length];
    const canvas = set(document.createElement("canvas"), { width: wide, height: tall });
    const brush = canvas.getContext("2d");
    const [gain, loss] = ["--gain", "--loss"].map((name) => getComputedStyle(this.root).getPropertyValue(name));
    rows.forEach((row, up) => row.forEach((percent, along) => {
      brush.fillStyle = percent > 0 ? gain : loss;
      brush.globalAlpha = (0.85 * Math.abs(percent)) / 100;
      brush.fillRect(along, tall - 1 - up, 1, 1);
    }));
    const [width, height] = [this.right - this.left - 2 * INSET, this.bottom - this.top - 2 * INSET];
    const [cellX, cellY] = [width / (wide - 1), height / (tall - 1)];
    const place = { x: this.left + INSET - cellX / 2, y: this.top + INSET - cellY / 2, width: width + cellX, height: height + cellY };
    set(canvas, { style: "width: 100%; height: 100%; display: block" });
    svg(this.shading, "foreignObject", place).append(canvas);
  }

  drawReference(reference) {
    const { overlay, left, right, top, bottom } = this;
    const [hasX, hasY] = [reference.x !== null, reference.y !== null];
    const x = hasX ? clamp(this.across(reference.x), left, right) : left;
    const y = hasY ? clamp(this.down(reference.y), top, bottom) : bottom;
    for (const [style, sign] of [["gain", 1], ["loss", -1]]) {
      const [toRight, toTop] = [!hasX || sign * reference.better_x > 0, !hasY || sign * reference.better_y > 0];
      const [endX, endY] = [toRight ? right : left, toTop ? top : bottom];
      this.box(overlay, style, [x, endX], [y, endY]);
      if (hasX) this.box(overlay, `${style} edge`, [x, endX], [bottom, bottom + 4]);
      if (hasY) this.box(overlay, `${style} edge`, [left - 4, left], [y, endY]);
      if (Math.abs(endX - x) < 100 || Math.abs(endY - y) < 26) continue;
      const corner = { x: endX + (toRight ? -8 : 8), y: endY + (toTop ? 18 : -9) };
      svg(overlay, "text", { class: style, ...corner, "text-anchor": toRight ? "end" : "start" }, hasX && hasY ? `${style} on both` : style);
    }
    if (hasX) svg(overlay, "line", { class: "cross", x1: x, x2: x, y1: top, y2: bottom });
    if (hasY) svg(overlay, "line", { class: "cross", x1: left, x2: right, y1: y, y2: y });
    const inset = HALF_LETTER * reference.label.length + 4;
    const sides = x - left > right - x ? [left + inset, right - inset] : [right - inset, left + inset];
    const ends = hasY ? sides : [clamp(x, left + inset, right - inset)];
    const heights = !hasY ? [y - 10, top + 36] : y < top + 40 ? [y + 16] : [y - 6, y + 16];
    this.caption(reference.label, heights.flatMap((height) => ends.map((end) => [end, height])));
  }

  // Words on the plane go to whichever of their places is clearest, and notes then avoid them.
  caption(words, places) {
    const [x, y] = clearest(places, words, [...this.spots().map(dotBox), ...this.captions], this);
    this.captions.push(textBox([x, y], words));
    svg(this.overlay, "text", { class: "halo", x, y, "text-anchor": "middle" }, words);
  }

  drawRegion(region) {
    const [x, y] = [this.across(region.x), this.down(region.y)];
    const [toRight, toTop] = [region.better_x < 0, region.better_y < 0];
    const [endX, endY] = [toRight ? this.right : this.left, toTop ? this.top : this.bottom];
    svg(this.overlay, "path", { class: "region", d: `M${endX} ${y}H${x}V${endY}`, stroke: region.colour });
    // By its own corner, since the far one is usually the other region's too.
    const inset = (HALF_LETTER * region.label.length + 4) * (toRight ? 1 : -1);
    const places = [34, 56, 78].map((depth) => [x + inset, y + (toTop ? 10 - depth : depth)]);
    this.caption(region.label, places);
  }

  drawStar(star) {
    const [x, y] = [this.across(star.x), this.down(star.y)];
    svg(this.overlay, "path", { class: "star", d: STAR, transform: `translate(${x} ${y})` });
    this.caption(star.label, around([x, y], star.label, this));
  }

  drawGhost(ghost) {
    const [x, y] = [this.across(ghost.x), this.down(ghost.y)];
    svg(this.overlay, "circle", { class: "ghost", cx: x, cy: y, r: 14, stroke: ghost.colour });
    svg(this.overlay, "text", { class: "title", x, y: y + 5, "text-anchor": "middle" }, ghost.label);
  }

  // Where the user last put a point, until Python has caught up.
  position(label) {
    if (this.held?.label === label) return this.held;
    return this.outbox.unanswered(label) ?? this.data.points.find((point) => point.label === label);
  }

  spot(label) {
    const at = this.position(label);
    return [clamp(this.across(at.x), this.left, this.right), clamp(this.down(at.y), this.top, this.bottom)];
  }

  majors() {
    return this.data.points.filter((point) => !point.is_minor || point.label === this.held?.label);
  }

  spots() {
    return this.majors().map(({ label }) => this.spot(label));
  }

  drawPoints() {
    const { data, nodes } = this;
    for (const [label, node] of nodes) {
      if (data.points.some((point) => point.label === label)) continue;
      node.remove();
      nodes.delete(label);
    }
    const spots = this.spots();
    const centres = spreadOut(spots);
    // A dot that has made way for a neighbour is tied to its true spot.
    const moved = spots.map((spot, place) => [spot, centres[place]]).filter(([spot, centre]) => distance(spot, centre) > 1);
    this.refill(this.stems, moved, () => {
      for (const [[x1, y1], [x2, y2]] of moved) svg(this.stems, "line", { x1, y1, x2, y2 });
    });
    const taken = [...centres.map(dotBox), ...this.captions];
    const majors = this.majors();
    // The small dots are made first, so that they lie underneath.
    for (const point of [...data.points.filter((each) => !majors.includes(each)), ...majors]) {
      const place = majors.indexOf(point);
      if (!nodes.has(point.label)) nodes.set(point.label, this.newPoint(point.label));
      const node = nodes.get(point.label);
      const at = this.position(point.label);
      const [x, y] = centres[place] ?? this.spot(point.label);
      const where = `${written(data.x, at.x)}, ${written(data.y, at.y)}`;
      set(node, { transform: `translate(${x} ${y})`, "aria-label": `${point.label}: ${where}. Arrow keys move it.` });
      const isHeld = this.held?.label === point.label;
      node.classList.toggle("held", isHeld);
      node.classList.toggle("minor", place < 0);
      const [reach, dot, initial, note] = node.children;
      if (place < 0) {
        set(reach, { r: SMALL_RADIUS + 3 });
        set(dot, { r: SMALL_RADIUS, fill: point.colour });
        set(note, { x: 0, y: -12 }, `${shortened(point.label, LONGEST_NAME)} · ${point.note}`);
        continue;
      }
      const room = Math.min(...centres.map((other, at) => (at === place ? Infinity : distance(other, [x, y]) / 2)));
      set(reach, { r: clamp(room, RADIUS, 22) });
      set(dot, { r: RADIUS, fill: point.colour });
      const ending = endingOf(point.label);
      const isTelling = ending && !majors.some((other) => other !== point && endingOf(other.label) === ending);
      set(initial, { y: 5 }, ending ?? [...point.label][0]);
      const words = [!isTelling && shortened(point.label, LONGEST_NAME), isHeld && where, point.note].filter(Boolean).join(" · ");
      const [noteX, noteY] = clearest(around([x, y], words, this), words, taken, this);
      taken.push(textBox([noteX, noteY], words));
      set(note, { x: noteX - x, y: noteY - y }, words);
    }
  }

  newPoint(label) {
    const node = svg(this.points, "g", { class: "point", tabindex: 0, role: "button", "data-label": label });
    svg(node, "circle", { class: "reach" });
    svg(node, "circle", { class: "dot" });
    svg(node, "text", { class: "initial" });
    svg(node, "text", { class: "note" });
    let grip = null;
    const move = (to) => {
      const from = this.position(label);
      if (to.x === from.x && to.y === from.y) return;
      const drag = this.held?.label === label ? this.held.drag : this.outbox.number + 1;
      this.held = { kind: "move", label, drag, ...to };
      this.outbox.post({ ...this.held, done: false });
      this.drawPoints();
    };
    const release = () => {
      grip = null;
      if (this.held?.label !== label) return;
      this.outbox.post({ ...this.held, done: true });
      this.held = null;
      this.drawPoints();
    };
    node.onpointerdown = (event) => {
      if (event.button) return;
      const [box, [x, y]] = [this.root.getBoundingClientRect(), this.spot(label)];
      grip = { x: event.clientX - box.left - x, y: event.clientY - box.top - y };
      node.setPointerCapture(event.pointerId);
    };
    // Browsers ignore touch-action inside an SVG, and would take a finger's drag for a scroll.
    node.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    node.onpointermove = (event) => grip && move(this.under(event, grip));
    node.onlostpointercapture = node.onkeyup = release;
    node.onblur = () => grip || release();
    node.onkeydown = (event) => {
      const { x, y, can_remove } = this.data;
      const at = this.position(label);
      if (event.key in ARROWS) {
        const [along, up] = ARROWS[event.key].map((way) => way * (event.shiftKey ? 5 : 1));
        move({ x: along ? snapped(x, at.x + along * x.step) : at.x, y: up ? snapped(y, at.y + up * y.step) : at.y });
      } else if (can_remove && ["Delete", "Backspace"].includes(event.key)) {
        this.outbox.post({ kind: "remove", label, x: at.x, y: at.y, done: true });
      } else return;
      event.preventDefault();
    };
    return node;
  }
}

export default function ({ parentElement, data, setStateValue }) {
  parentElement.plane ??= new Plane(parentElement);
  parentElement.plane.update(data, setStateValue);
}
