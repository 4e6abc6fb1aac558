// Opens a cell's page beside the table, and moves and reviews by keyboard.

const POLL_MS = 600;
const DOUBTS = "td:is(.is-unsure, .is-not-found, .is-incomplete)";
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const aside = byId("evidence");

let current = null; // the id of the cell that the keys act on
let queue = Promise.resolve(); // so that a key acts on its own cell, however fast the next comes
let typedAhead = null; // what is typed for a correction before its field is there
let shownState = null; // of its cell, when the panel was loaded
let isPolling = false;
const reviewed = []; // the cells' ids, for undoing

function later(task) {
  queue = queue.then(task).catch((error) => tell(error.message));
}

async function load(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The app does not answer.");
  });
  if (response.status === 401) location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.ok) return page;
  throw new Error(page.querySelector("main [role=alert]")?.textContent ?? response.statusText);
}

function tell(...content) {
  byId("cell-news").firstElementChild.replaceChildren(...content);
  byId("cell-news").hidden = false;
}

// The table

function select(cell) {
  current = cell.id;
  markCurrent();
  cell.querySelector("a").focus({ preventScroll: true });
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function markCurrent() {
  all("td.is-current").forEach((cell) => cell.classList.remove("is-current"));
  if (!aside.hidden) byId(current)?.classList.add("is-current");
}

function open(cell) {
  select(cell);
  later(() => current === cell.id && show(cell.id));
}

function move([down, right]) {
  const cell = byId(current);
  const row = cell && all("#rows tr")[cell.parentElement.sectionRowIndex + down];
  const next = cell ? row?.cells[cell.cellIndex + right] : document.querySelector("#rows td");
  if (next?.matches("td")) (aside.hidden ? select : open)(next);
}

function openNextDoubt() {
  const cells = all("#rows td");
  const rest = cells.slice(cells.indexOf(byId(current)) + 1);
  const next = rest.find((cell) => cell.matches(DOUBTS));
  if (next) open(next);
  else later(seekDoubt);
}

// This page is read again first, since reviewed rows may have left its filter and made room.
async function seekDoubt() {
  for (let address = location.pathname + location.search; address; ) {
    const page = await load(address);
    const found = all(DOUBTS, page).find((cell) => !byId(cell.id));
    if (found) {
      history.pushState(null, "", `${address}#${found.id}`);
      return location.reload();
    }
    address = page.getElementById("page-next")?.getAttribute("href");
  }
  const first = all(DOUBTS).find((cell) => cell.id !== current);
  tell(`There is no further gap or doubt${first ? ", so this is the page's first" : ""}.`);
  if (first) open(first);
}

const stateOf = (cell) => cell && `${cell.classList[0]} ${cell.textContent}`;

function putCell(fresh) {
  const old = byId(fresh.id);
  if (!old || stateOf(old) === stateOf(fresh)) return;
  const hadFocus = old.contains(document.activeElement);
  old.replaceWith(fresh);
  markCurrent();
  if (hadFocus) fresh.querySelector("a").focus({ preventScroll: true });
}

// sheet.js then reads the cells and their counts again.
const refreshTable = () => dispatchEvent(new Event("cells-changed"));

// The panel

async function show(id, address) {
  if (!address && !aside.hidden && byId("panel")?.dataset.cell === id) return;
  place(await load(address ?? byId(id).querySelector("a").href));
}

function place(page) {
  const panel = page.getElementById("panel");
  const hadFocus = aside.contains(document.activeElement);
  const wasHidden = aside.hidden;
  aside.replaceChildren(panel);
  aside.hidden = false;
  all("td[id]", page).forEach(putCell);
  shownState = stateOf(byId(panel.dataset.cell));
  markCurrent();
  if (byId(current) && (hadFocus || wasHidden)) select(byId(current));
  scrollToMark();
  byId("cell-said").textContent = all(".value, .badge", panel).map((e) => e.textContent).join(". ");
}

// A run or a judging may change the open cell. A correction that is being typed is left alone.
async function followCell() {
  const cell = byId(byId("panel")?.dataset.cell);
  if (!cell || stateOf(cell) === shownState || document.activeElement.matches("input")) return;
  await show(cell.id, cell.querySelector("a").href);
}

function scrollToMark() {
  const source = document.querySelector("#evidence details[open] [aria-current]");
  source?.scrollIntoView({ block: "nearest" });
  const text = document.querySelector("#panel .sheet");
  const mark = text?.querySelector("mark");
  if (!mark) return;
  const room = Math.max(text.clientHeight - mark.offsetHeight, 0);
  text.scrollTop = mark.offsetTop - room / 3;
}

function close() {
  aside.hidden = true;
  aside.replaceChildren();
  if (byId(current)) select(byId(current));
}

async function send(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const id = byId("panel").dataset.cell;
  const page = await load(form.action, { method: "POST", body });
  if (form.matches("[data-judging]")) return void followJudging(form.action, page);
  if (!form.action.endsWith("/undo")) reviewed.push(id);
  else if (reviewed.includes(id)) reviewed.splice(reviewed.lastIndexOf(id), 1);
  byId("cell-news").hidden = true;
  place(page);
  refreshTable();
}

async function followJudging(address, page) {
  if (isPolling) return;
  isPolling = true;
  try {
    while (page.querySelector("[data-live]")) {
      tell(...page.getElementById("judging").children);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      page = await load(address);
    }
    refreshTable();
    const changed = new Set(all("[data-cell]", page).map((item) => item.dataset.cell));
    all("#rows td").forEach((cell) => cell.classList.toggle("is-changed", changed.has(cell.id)));
    tell(...page.getElementById("judging").children);
  } catch (error) {
    tell(error.message);
  } finally {
    isPolling = false;
  }
}

// The keys

function controlOf(key) {
  if (key !== "s") return all("[data-key]").find((control) => control.dataset.key === key);
  const sources = all("[data-source]");
  return sources[(sources.findIndex((link) => link.ariaCurrent) + 1) % sources.length];
}

function edit(field, text) {
  field.focus();
  if (text) field.value = text;
  else field.select();
}

function act(key) {
  const id = current;
  if (key === "e") typedAhead = "";
  later(async () => {
    try {
      await show(id);
      if (key === "u" && !controlOf(key) && byId(reviewed.at(-1))) {
        select(byId(reviewed.at(-1)));
        await show(current);
      }
      const control = controlOf(key);
      if (key === "e") edit(control, typedAhead);
      else if (control?.form) await send(control.form, control);
      else if (control?.matches("[data-inside]")) await show(id, control.href);
      else control?.click();
    } finally {
      if (key === "e") typedAhead = null;
    }
  });
}

function onKeyInTable(event) {
  const { key, target } = event;
  if (target.closest("input, select, textarea")) {
    if (key === "Escape" && aside.contains(target)) select(byId(current));
    return;
  }
  if (!target.matches("body, main") && !target.closest(".workspace")) return;
  if (typedAhead !== null) typedAhead += key.length === 1 ? key : "";
  else if (key in MOVES && !aside.contains(target)) move(MOVES[key]);
  else if (key === "n") openNextDoubt();
  else if (key === "Escape") later(close);
  else if (key === "Enter" && target.matches(".is-current a")) byId("panel").focus();
  else if (byId(current) && /^[abejsux1-9]$/.test(key)) event.repeat || act(key);
  else return;
  event.preventDefault();
}

function onKeyOnPage(event) {
  const control = !event.target.closest("input") && !event.repeat && controlOf(event.key);
  if (!control) return;
  event.preventDefault();
  if (event.key === "e") edit(control);
  else control.click();
}

function onClick(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const control = event.target.closest("a, button");
  if (control?.matches("#rows a.cell")) open(control.closest("td"));
  else if (control?.matches("[data-inside]")) later(() => show(current, control.href));
  else if (control?.matches("[data-close]")) later(close);
  else if (control?.matches("[data-next]")) openNextDoubt();
  else if (control?.matches("#cell-news button")) byId("cell-news").hidden = true;
  else return;
  event.preventDefault();
}

document.body.classList.add("has-keys");
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  (aside ? onKeyInTable : onKeyOnPage)(event);
});
if (aside) {
  aside.ariaLabel = "Evidence";
  byId("keys").hidden = false;
  addEventListener("click", onClick);
  addEventListener("focusin", ({ target }) => {
    if (target.matches("#rows a.cell") && target.parentElement.id !== current) {
      (aside.hidden ? select : open)(target.parentElement);
    }
  });
  aside.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    select(byId(current));
    later(() => event.target.isConnected && send(event.target, event.submitter));
  });
  const cellWatcher = new MutationObserver(() => later(followCell));
  cellWatcher.observe(byId("rows"), { childList: true, subtree: true });
  const linked = byId(location.hash.slice(1));
  if (linked?.matches("#rows td")) open(linked);
} else {
  scrollToMark();
}
