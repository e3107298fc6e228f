"use strict";
const [main, tip, list] = ["main", "#tip", "tbody"].map((name) => document.querySelector(name));
const rows = [...list.rows];
let current = rows[0];

async function unpacked(number) {
    const text = atob(document.getElementById(`packed-${number}`).textContent);
    const bytes = new Blob([Uint8Array.from(text, (character) => character.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

async function showChosen() {
    const number = Number(location.hash.slice(1)) || 1;
    const row = rows[number - 1];
    if (!row || row === current) return;
    current.removeAttribute("aria-current");
    current = row;
    row.setAttribute("aria-current", "true");
    row.scrollIntoView({ block: "nearest" });
    const markup = await unpacked(number);
    // A later choice may have overtaken this one.
    if (row !== current) return;
    main.innerHTML = markup;
    main.scrollTop = 0;
    tip.hidden = true;
}

function choose(row) {
    if (row) location.hash = row.cells[0].textContent;
}

function step(event) {
    const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!way) return;
    event.preventDefault();
    let row = current[way];
    while (row?.hidden) row = row[way];
    choose(row);
}

// Empty cells come last either way.
function sortBy(heading) {
    const column = heading.cellIndex;
    const isDescending = heading.ariaSort ? heading.ariaSort === "ascending" : column > 1 && heading.textContent !== "E-value";
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = isDescending ? "descending" : "ascending";
    const compare = column === 1 ? new Intl.Collator(undefined, { numeric: true }).compare : (one, other) => one - other;
    const keyed = rows.map((row) => [row.cells[column].textContent, row]);
    keyed.sort(([one], [other]) => !one - !other || compare(one, other) * (isDescending ? -1 : 1));
    list.replaceChildren();
    for (const [, row] of keyed) list.append(row);
}

function filter(event) {
    const wanted = event.target.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.cells[1].textContent.toLowerCase().includes(wanted);
}

function unmark() {
    for (const element of main.querySelectorAll(".hovered, .partner")) element.classList.remove("hovered", "partner");
    tip.hidden = true;
}

function hover(event) {
    unmark();
    const at = event.target.closest("[data-at]")?.dataset.at;
    if (!at) return;
    const residue = main.querySelector(`.sequence [data-at="${at}"]`);
    const { strand, partners, note } = residue.dataset;
    const mark = (position, name) => main.querySelectorAll(`g[data-at="${position}"]`).forEach((own) => own.classList.add(name));
    mark(at, "hovered");
    partners?.split(" ").forEach((partner) => mark(partner, "partner"));
    tip.textContent = `${residue.textContent}${at}${strand ? `, strand ${strand}` : ""}\n${note ?? "no partner"}`;
    tip.hidden = false;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
}

function save(event) {
    const kind = event.target.dataset.save;
    if (!kind) return;
    const picture = event.target.closest("figure").querySelector("svg").cloneNode(true);
    const style = document.createElementNS(picture.namespaceURI, "style");
    style.textContent = document.getElementById("picture-style").textContent;
    picture.prepend(style);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" }));
    link.download = `${main.querySelector("h2").textContent.replace(/[^\w-]/g, "_").slice(0, 60)}-${kind}.svg`;
    link.click();
}

if (current) {
    current.setAttribute("aria-current", "true");
    addEventListener("hashchange", showChosen);
    addEventListener("keydown", step);
    list.addEventListener("click", (event) => choose(event.target.closest("tr")));
    document.querySelectorAll("th").forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
    document.querySelector("input").addEventListener("input", filter);
    main.addEventListener("mouseover", hover);
    main.addEventListener("mouseleave", unmark);
    main.addEventListener("click", save);
    showChosen();
}
