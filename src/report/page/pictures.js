// The residues of the pictures, by pointer and by keyboard, and saving a picture.
const RESIDUES_PER_LINE = 40;

function preparePictures() {
    for (const picture of main.querySelectorAll("svg")) picture.tabIndex = 0;
    prepareMap(main.querySelector(".map"));
}

function residueAt(position) {
    return main.querySelector(`.sequence [data-at="${position}"]`);
}

function numberAt(position) {
    return residueAt(position).dataset.number ?? position;
}

function nameAt(position) {
    return residueAt(position).textContent + numberAt(position);
}

function mark(position, name) {
    for (const own of main.querySelectorAll(`[data-at="${position}"]`)) own.classList.add(name);
}

function unmark() {
    for (const element of main.querySelectorAll(".hovered, .partner")) element.classList.remove("hovered", "partner");
    tip.hidden = true;
}

function showTip(text, { x, y }) {
    tip.textContent = text;
    tip.hidden = false;
    tip.style.left = `${Math.min(x + 14, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.min(y + 18, innerHeight - tip.offsetHeight - 4)}px`;
}

function describe(element, point) {
    unmark();
    if (!element) return;
    const { at, strand, partners, note, aside } = residueAt(element.dataset.at).dataset;
    mark(at, "hovered");
    partners?.split(" ").forEach((partner) => mark(partner, "partner"));
    const facts = [nameAt(at), aside, strand && `strand ${strand}`].filter(Boolean);
    showTip(`${facts.join(", ")}\n${note ?? "no partner"}`, point);
}

// The arrows go along the chain, and Enter goes to a partner.
function walk(event) {
    const picture = event.target.closest("svg:not(.map)");
    const residues = [...(picture?.querySelectorAll(":not(.ghost) > [data-at]") ?? [])];
    if (!residues.length || (event.type === "focusin" && !picture.matches(":focus-visible"))) return;
    residues.sort((one, other) => one.dataset.at - other.dataset.at);
    const placeOf = (position) => residues.findIndex((own) => own.dataset.at === position);
    const line = picture.matches(".sequence") ? RESIDUES_PER_LINE : 1;
    const place = Math.max(0, placeOf(picture.dataset.cursor));
    const partners = residueAt(residues[place].dataset.at).dataset.partners?.split(" ").filter((own) => placeOf(own) >= 0) ?? [];
    const partner = partners.find((own) => own !== picture.dataset.before) ?? partners[0];
    const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -line, ArrowDown: line, Home: -Infinity, End: Infinity, Enter: partner ? placeOf(partner) - place : 0 };
    if (event.key === "Escape") unmark();
    if (event.type === "keydown" && !(event.key in moves)) return;
    event.preventDefault();
    const next = residues[Math.max(0, Math.min(residues.length - 1, place + (moves[event.key] ?? 0)))];
    Object.assign(picture.dataset, { before: residues[place].dataset.at, cursor: next.dataset.at });
    next.scrollIntoView({ block: "nearest" });
    describe(next, next.getBoundingClientRect());
}

function save(event) {
    const kind = event.target.dataset.save;
    if (!kind) return;
    const picture = event.target.closest("figure").querySelector("svg").cloneNode(true);
    picture.querySelector(".cursor")?.remove();
    const { width, height } = picture.viewBox.baseVal;
    picture.prepend(svgElement("rect", { width, height, fill: "#ffffff", stroke: "none" }));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" }));
    link.download = `${main.querySelector("h2").textContent.replace(/[^\w-]/g, "_").slice(0, 60)}-${kind}.svg`;
    link.click();
}

function svgElement(name, attributes, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    element.textContent = text;
    return element;
}

main?.addEventListener("mousemove", (event) => event.target.closest(".map") || describe(event.target.closest("[data-at]"), event));
main?.addEventListener("mousedown", ({ target }) => {
    const at = target.closest("[data-at]")?.dataset.at;
    if (at) target.closest("svg").dataset.cursor = at;
});
for (const kind of ["mouseleave", "focusout"]) main?.addEventListener(kind, unmark);
for (const kind of ["keydown", "focusin"]) main?.addEventListener(kind, walk);
main?.addEventListener("click", save);
