// A form is sent once, however often its button is pressed.
const RESEND_AFTER_MS = 5000;

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (!form.querySelector(".while-busy")) setTimeout(() => (form.ariaBusy = null), RESEND_AFTER_MS);
});

// The server would cut off an upload that is too large, and a browser explains that badly.
document.addEventListener("change", ({ target }) => {
  if (!target.files) return;
  const limit = target.dataset.maxBytes;
  const total = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(total > limit ? `Upload at most ${limit / 1e9} GB at a time.` : "");
});

// Going back must ask the server again: the device may be in other hands by now.
addEventListener("pagehide", () => (document.body.hidden = true));
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A digit answers the question in focus and moves on to the next.
document.addEventListener("keydown", (event) => {
  const question = event.target.closest(".question");
  if (!question || !/^\d$/.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  const choice = question.querySelector(`input[type=radio][value="${event.key}"]`);
  if (!choice) return;
  event.preventDefault();
  choice.checked = true;
  const next = question.nextElementSibling;
  (next.querySelector(":checked") ?? next.querySelector("input") ?? next).focus();
});

// Drafts that staff left in this tab are not for whoever holds the device next.
if (!document.querySelector("header")) sessionStorage.clear();
