// The sheet's pages work without this script. It shows cells as they are filled, and spares clicks.

const POLL_MS = 1000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

async function fetchPage() {
  try {
    const response = await fetch(location.href);
    if ([401, 404].includes(response.status)) location.reload();
    return response.ok && (await parse(response));
  } catch {
    return null;
  }
}

// Counts a visitor's changes to cells, which a page that was fetched before them would undo.
let changes = 0;
const cellWatcher = new MutationObserver(() => (changes += 1));

async function refresh() {
  cellWatcher.takeRecords(); // the change that led here is in the page that is fetched
  const before = changes;
  const fresh = await fetchPage();
  byId("offline").hidden = Boolean(fresh);
  if (!fresh || before !== changes) return;
  const focused = document.activeElement.id;
  for (const part of all("[data-follows]", fresh)) {
    if (!byId(part.id).isEqualNode(part)) byId(part.id).replaceWith(part);
  }
  updateRows(fresh.getElementById("rows"));
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  cellWatcher.takeRecords();
}

// A cell's link stays the same element, so it keeps the focus and its open panel.
function updateRows(fresh) {
  const rows = byId("rows");
  for (const cell of all("td[id]", fresh)) {
    const old = byId(cell.id);
    const kind = (each) => [...each.classList].find((name) => name.startsWith("is-"));
    if (!old || (kind(old) === kind(cell) && old.textContent === cell.textContent)) continue;
    old.classList.replace(kind(old), kind(cell));
    old.firstElementChild.replaceChildren(...cell.firstElementChild.cloneNode(true).childNodes);
  }
  for (const row of fresh.rows) {
    const old = byId(row.id)?.cells[0]; // it may have gained a link to its name's bearers
    if (old && old.textContent !== row.cells[0].textContent && !old.matches(":focus-within")) {
      old.replaceWith(row.cells[0].cloneNode(true));
    }
  }
  // Rows neither move nor go while the visitor works among them.
  if (rows.contains(document.activeElement) || !byId("evidence").hidden) return;
  const ids = (body) => [...body.rows].map((row) => row.id).join();
  if (ids(rows) !== ids(fresh)) rows.replaceChildren(...fresh.rows);
}

async function followFill() {
  while (document.querySelector("[data-filling]")) {
    await sleep(POLL_MS);
    if (!document.hidden) await refresh();
  }
}

function applyAtOnce(form) {
  const apply = byId("filter-apply");
  let byPointer = false; // arrow keys pass through a list's options, and must not reload the page
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", () => (byPointer = false));
  form.addEventListener("change", ({ target }) => byPointer && target.matches("select") && apply.click());
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}

function takeFiles(form) {
  const input = form.elements.file;
  const zone = input.closest(".drop");
  const check = () => {
    const { megabytes } = input.dataset;
    const tooLarge = input.files[0]?.size > megabytes * 2 ** 20;
    input.setCustomValidity(tooLarge ? `An upload has at most ${megabytes} MB. Split the sheet, or use l2q fill.` : "");
    if (input.files.length) form.requestSubmit();
  };
  input.addEventListener("change", check);
  addEventListener("pageshow", () => (input.value = "")); // or it would win over pasted text
  form.elements.text.addEventListener("input", () => {
    input.value = "";
    check();
  });
  form.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("is-target");
  });
  form.addEventListener("dragleave", () => zone.classList.remove("is-target"));
  form.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("is-target");
    input.files = event.dataTransfer.files;
    check();
  });
}

// The cost and the inferred types follow the choice of columns.
function repriceOnChange(form) {
  let queue = Promise.resolve();
  const reprice = async () => {
    const body = new URLSearchParams(new FormData(form));
    body.delete("added");
    const fresh = await parse(await fetch(form.getAttribute("action"), { method: "POST", body }));
    const [cap, freshCap] = [form, fresh].map((root) => root.querySelector("[name=most_calls]"));
    const lowered = cap && cap.value !== cap.defaultValue && cap.value;
    if (!fresh.getElementById("start")) return location.reload();
    for (const id of ["start", "warnings"]) {
      const part = fresh.getElementById(id);
      if (!byId(id).isEqualNode(part)) byId(id).replaceChildren(...part.childNodes);
    }
    if (lowered && freshCap?.max) freshCap.value = Math.min(lowered, freshCap.max);
    for (const list of all(".asked select", fresh)) {
      const own = all(".asked select").find((each) => each.ariaLabel === list.ariaLabel);
      if (own) own.options[0].text = list.options[0].text;
    }
  };
  form.querySelector(".asked")?.addEventListener("change", () => {
    queue = queue.then(reprice).catch(() => {}); // the button still updates it
  });
}

all(".filters").forEach(applyAtOnce);
all(".new-sheet").forEach(takeFiles);
all(".preview").forEach(repriceOnChange);
if (byId("rows")) {
  cellWatcher.observe(byId("rows"), { childList: true, subtree: true });
  addEventListener("cells-changed", refresh);
  followFill();
}
