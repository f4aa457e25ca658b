for (const select of document.querySelectorAll("[data-submits]")) {
  select.addEventListener("change", () => select.form.submit());
}

for (const button of document.querySelectorAll("[data-confirm]")) {
  button.addEventListener("click", (event) => {
    if (!confirm(button.dataset.confirm)) event.preventDefault();
  });
}

// The review by keyboard. A held key decides only once.
const cards = [...document.querySelectorAll("[data-reviewed]")];
document.addEventListener("keydown", (event) => {
  if (!cards.length || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = document.activeElement.closest("[data-reviewed]") ?? cards[0];
  const key = event.key.toLowerCase();
  if (key === "j" || key === "k") cards[cards.indexOf(card) + (key === "j" ? 1 : -1)]?.focus();
  if (key === "a" || key === "r") card.querySelector(`[data-key="${key}"]`).click();
});

const job = document.getElementById("job");
async function showProgress() {
  const { running, stage, done } = await (await fetch("/training/progress")).json();
  if (!running) return location.reload();
  if (stage) {
    job.querySelector("progress").value = done;
    job.querySelector("span").textContent = `${stage} ${Math.round(100 * done)}%`;
  }
  setTimeout(showProgress, 500);
}
if (job) showProgress();
