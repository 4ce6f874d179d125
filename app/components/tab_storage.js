// The browser gives each tab its own sessionStorage, and a duplicated tab a copy. A tab that closes
// leaves its text in localStorage, for the next new tab.
const DAY_MS = 86_400_000;

function newId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// What closed tabs left, newest first. The rest is too old, and is cleared.
function leftBehind(place, days) {
  const found = [];
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith("sda-"))) {
    const left = JSON.parse(localStorage.getItem(key));
    if (Date.now() - left.closed > days * DAY_MS) localStorage.removeItem(key);
    else if (key.startsWith(place)) found.push(left);
  }
  return found.sort((first, second) => second.closed - first.closed);
}

function openTab(place, days) {
  const left = leftBehind(place, days);
  const { id, text } = JSON.parse(sessionStorage.getItem(place)) ?? left[0] ?? { text: "{}" };
  // A reloaded tab left its own text a moment ago. A duplicate's original is still open.
  const tab = left.some((closed) => closed.id === id) ? { id, text } : { id: newId(), text, copy_of: id };
  const claim = () => localStorage.removeItem(place + tab.id);
  claim();
  window.addEventListener("pageshow", claim);
  window.addEventListener("pagehide", () => {
    if (tab.text === "{}") return;
    localStorage.setItem(place + tab.id, JSON.stringify({ id: tab.id, text: tab.text, closed: Date.now() }));
  });
  return tab;
}

export default function ({ data, setStateValue }) {
  const tabs = (window.sdaTabs ??= {});
  if (data.text === undefined) {
    let tab = { id: newId(), text: "{}" };
    try {
      tab = tabs[data.place] ??= openTab(data.place, data.days);
    } finally {
      // The page waits for this, even in a browser that blocks storage.
      if (tab.session !== data.session) setStateValue("tab", { id: tab.id, text: tab.text, copy_of: tab.copy_of });
      Object.assign(tab, { session: data.session, version: 0 });
    }
    return;
  }
  const tab = tabs[data.place];
  if (tab?.session !== data.session || data.version <= tab.version) return;
  Object.assign(tab, { text: data.text, version: data.version, copy_of: undefined });
  sessionStorage.setItem(data.place, JSON.stringify({ id: tab.id, text: tab.text }));
}
