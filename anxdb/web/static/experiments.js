// Fills in each experiment's state, and follows one that is running.
const REFRESH_EVERY_MS = 5000;
const TONES = { finished: "good", running: "running", stale: "warn", interrupted: "warn" };

async function refresh(table) {
  const experiments = await (await fetch(table.dataset.states)).json();
  for (const { experiment_id, state, cells, stale_report } of experiments) {
    const row = document.getElementById(`experiment-${experiment_id}`);
    if (!row) continue;
    Object.assign(row.querySelector(".tag"), { textContent: state, className: `tag ${TONES[state]}` });
    row.querySelector(".stale-report")?.toggleAttribute("hidden", !stale_report);
    row.querySelector("output").value = row.querySelector("progress").value = cells;
  }
  if (experiments.some(({ state }) => state === "running")) setTimeout(refresh, REFRESH_EVERY_MS, table);
}

document.querySelectorAll("[data-states]").forEach(refresh);
