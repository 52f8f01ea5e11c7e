// The session page: its timer, and following what tablets and other screens do. All times are the server's.
const REFRESH_EVERY_MS = 2000;
const DOUBLE_CLICK_MS = 600;

let run, serverAheadS;

function adopt(element) {
  run = element;
  // The second half of a double click must not land on the button that has just taken the first one's place.
  const buttons = run.querySelectorAll(".presses button");
  for (const button of buttons) button.disabled = true;
  setTimeout(() => {
    for (const button of buttons) button.disabled = false;
    if (document.activeElement === document.body) run.querySelector("[data-main]")?.focus({ preventScroll: true });
  }, DOUBLE_CLICK_MS);
}

function setClock(element) {
  serverAheadS = element.dataset.now - Date.now() / 1000;
}

function tick() {
  const timer = run.querySelector(".timer[data-since]");
  if (!timer) return;
  const elapsed = Math.max(0, Date.now() / 1000 + serverAheadS - timer.dataset.since);
  const left = Math.ceil(timer.dataset.length - elapsed);
  const seconds = Math.abs(left);
  timer.textContent = `${left < 0 ? "+" : ""}${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  run.querySelector("progress").value = elapsed;
  run.querySelector(".now").classList.toggle("over", left <= 0);
}

async function refresh() {
  const response = await fetch(run.dataset.source).catch(() => null);
  if (!response?.ok || response.redirected) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("run");
  setClock(fresh);
  if (fresh.dataset.state === run.dataset.state || run.querySelector("[aria-busy]")) return;
  run.replaceWith(fresh);
  adopt(fresh);
  tick();
}

// A half-written note outlasts a press of Stop.
function keepDraft(note) {
  const key = `note ${note.dataset.session}`;
  note.value ||= sessionStorage.getItem(key) ?? "";
  note.addEventListener("input", () => sessionStorage.setItem(key, note.value));
  note.form.addEventListener("submit", () => sessionStorage.removeItem(key));
}

adopt(document.getElementById("run"));
setClock(run);
tick();
keepDraft(document.getElementById("note"));
setInterval(tick, 200);
setInterval(() => document.hidden || refresh(), REFRESH_EVERY_MS);
