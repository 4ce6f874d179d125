// Components are not sandboxed, so text only ever goes in through textContent.
const SVG = "http://www.w3.org/2000/svg";

// Writes only what differs, since even an idle write makes the browser paint the node again.
function set(node, attributes, text) {
  for (const [name, value] of Object.entries(attributes)) {
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  }
  if (text !== undefined && node.textContent !== text) node.textContent = text;
  return node;
}

function svg(parent, tag, attributes = {}, text = undefined) {
  return set(parent.appendChild(document.createElementNS(SVG, tag)), attributes, text);
}

function html(parent, tag, attributes = {}, text = undefined) {
  return set(parent.appendChild(document.createElement(tag)), attributes, text);
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

function clamp(value, low, high) {
  return Math.min(high, Math.max(low, value));
}
