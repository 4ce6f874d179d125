// Keeps dots, and the words beside them, from hiding one another. Places are [x, y], in pixels.
const RADIUS = 14;
const HALF_LETTER = 3.4;

function distance([x1, y1], [x2, y2]) {
  return Math.hypot(x2 - x1, y2 - y1);
}

// Dots that overlap push each other apart. The rest stay where they are.
function spreadOut(spots) {
  const centres = spots.map((spot) => [...spot]);
  for (let round = 0; round < 50; round++) {
    centres.forEach((one, place) => centres.slice(0, place).forEach((other) => {
      const apart = distance(one, other);
      if (apart >= 2 * RADIUS) return;
      // Dots on one spot have no line between them, so each takes a direction of its own.
      const angle = apart ? Math.atan2(one[1] - other[1], one[0] - other[0]) : 2.4 * (place - 1);
      [Math.cos(angle), Math.sin(angle)].forEach((part, axis) => {
        one[axis] += part * (RADIUS - apart / 2);
        other[axis] -= part * (RADIUS - apart / 2);
      });
    }));
  }
  return centres;
}

function dotBox([x, y]) {
  return { left: x - RADIUS, right: x + RADIUS, top: y - RADIUS, bottom: y + RADIUS };
}

function textBox([x, y], words) {
  const half = HALF_LETTER * words.length;
  return { left: x - half, right: x + half, top: y - 11, bottom: y + 3 };
}

function overlap(one, other) {
  const wide = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const tall = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return Math.max(wide, 0) * Math.max(tall, 0);
}

// Where a dot's words may go: above it, below it or beside it.
function around([x, y], words, frame) {
  const half = HALF_LETTER * words.length;
  const inside = clamp(x, frame.left + half, frame.right - half);
  const aside = half + RADIUS + 4;
  return [[inside, y - 20], [inside, y + 30], [x + aside, y + 4], [x - aside, y + 4]];
}

// The first of the places at which the words are least hidden.
function clearest(places, words, taken, frame) {
  const hidden = (place) => {
    const box = textBox(place, words);
    const outside = overlap(box, box) - overlap(box, frame);
    return Math.round(taken.reduce((sum, other) => sum + overlap(box, other), outside));
  };
  return places.reduce((best, place) => (hidden(place) < hidden(best) ? place : best));
}
