// Every page works without this script. It only spares reloads and arithmetic.

const POLL_MS = 600;
const RETRY_MS = 2000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// While a page has a live part, fetch it again and replace the parts that have changed.
async function keepUp() {
  const shown = new Map(all("[data-part]").map((part) => [part.id, part.outerHTML]));
  const offline = document.getElementById("offline");
  while (document.querySelector("[data-live]")) {
    await sleep(offline.hidden ? POLL_MS : RETRY_MS);
    const fresh = await fetchPage();
    offline.hidden = Boolean(fresh);
    for (const part of fresh ? all("[data-part]", fresh) : []) {
      if (shown.has(part.id) && shown.get(part.id) !== part.outerHTML) {
        shown.set(part.id, part.outerHTML);
        replace(document.getElementById(part.id), part);
      }
    }
    if (fresh) document.title = fresh.title;
  }
}

async function fetchPage() {
  // A refused query box stands at the address that its form was sent to.
  const address = document.querySelector(".query-box") ? "/" : location.pathname + location.search;
  try {
    const response = await fetch(address);
    if ([401, 404].includes(response.status)) location.assign(address);
    return response.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return null;
  }
}

// What was open stays open, and the keyboard keeps its place.
function replace(old, part) {
  const controls = "a, button, summary";
  const focused = all(controls, old).indexOf(document.activeElement);
  const id = document.activeElement.id;
  const folds = all("details", part);
  all("details", old).forEach((fold, place) => folds[place]?.toggleAttribute("open", fold.open));
  old.replaceWith(part);
  if (focused < 0) return;
  const same = id ? document.getElementById(id) : all(controls, part)[focused];
  (same ?? part.querySelector(controls))?.focus({ preventScroll: true });
}

function countCalls(form) {
  const boxes = all("[type=checkbox]", form);
  if (!boxes.length) return;
  const { queries, most, price } = form.dataset;
  const update = () => {
    const chosen = boxes.filter((box) => box.checked).length;
    const calls = Math.min(chosen * queries, most);
    const cost = calls * price;
    const money = cost > 0 && cost < 0.1 ? Number(cost.toPrecision(2)) : cost.toFixed(2);
    form.querySelector("[data-chosen]").textContent = chosen;
    form.querySelector("[data-calls]").value =
      `${calls.toLocaleString("en")} search call${calls === 1 ? "" : "s"}` +
      (price ? `, costing ${money}` : "");
  };
  const toggle = form.querySelector("[data-toggle-all]");
  toggle.hidden = false;
  toggle.addEventListener("click", () => {
    const checked = !boxes.every((box) => box.checked);
    for (const box of boxes) box.checked = checked;
    update();
  });
  form.addEventListener("change", update);
  addEventListener("pageshow", update);
}

function countDown(clock) {
  const end = performance.now() + 1000 * clock.dataset.countdown;
  setInterval(() => {
    clock.textContent = Math.max(Math.ceil((end - performance.now()) / 1000), 0);
  }, 200);
}

function offerBack(button) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

function offerDismissal(button) {
  button.hidden = false;
  button.addEventListener("click", () => button.closest(".toast").remove());
}

// A form that is on its way shows it, and is not sent a second time.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method === "post" && form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 30_000); // the visitor may have cancelled it
});
addEventListener("pageshow", () => all("form").forEach((form) => (form.ariaBusy = null)));

all(".query-box").forEach(countCalls);
all("[data-countdown]").forEach(countDown);
all("[data-back]").forEach(offerBack);
all("[data-dismiss]").forEach(offerDismissal);
keepUp();
