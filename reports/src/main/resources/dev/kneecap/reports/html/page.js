// The page is complete without this script, which only switches the latency and shows tips at once.
const choice = document.querySelector(".switch select");
choice.closest(".switch").hidden = choice.length < 2;
choice.addEventListener("change", () => {
  for (const part of document.querySelectorAll("[data-view]")) {
    part.hidden = part.dataset.view !== choice.value;
  }
});

for (const point of document.querySelectorAll(".hit")) {
  point.setAttribute("aria-label", point.textContent);
  point.setAttribute("role", "img");
  point.tabIndex = 0;
  point.replaceChildren();
}

const tip = document.getElementById("tip");
function showTip({ target }) {
  tip.hidden = !target.matches?.(".hit");
  if (!tip.hidden) {
    const margin = 8;
    const at = target.getBoundingClientRect();
    tip.textContent = target.getAttribute("aria-label");
    const furthest = document.documentElement.clientWidth - tip.offsetWidth - margin;
    const above = at.top - tip.offsetHeight - margin;
    tip.style.left = Math.max(margin, Math.min(at.left - tip.offsetWidth / 2, furthest)) + "px";
    tip.style.top = (above < 0 ? at.bottom + margin : above) + "px";
  }
}
for (const event of ["pointerover", "focusin"]) {
  document.addEventListener(event, showTip);
}
document.addEventListener("scroll", () => showTip({ target: document.querySelector(".hit:hover") ?? document.activeElement }));
