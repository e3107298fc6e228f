// The list of proteins, and which of them is shown.
"use strict";
const [main, tip, list] = ["main", "#tip", "tbody"].map((name) => document.querySelector(name));
const rows = [...list.rows];
let current = rows[0];

async function unpacked(number) {
    const text = atob(document.getElementById(`packed-${number}`).textContent);
    const bytes = new Blob([Uint8Array.from(text, (character) => character.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

// Shows the protein of a row, or else a message.
async function show(row, message) {
    if (row && row === current) return;
    current?.removeAttribute("aria-current");
    current = row;
    tip.hidden = true;
    if (!row) return main.replaceChildren(Object.assign(document.createElement("p"), { textContent: message }));
    row.setAttribute("aria-current", "true");
    row.scrollIntoView({ block: "nearest" });
    const markup = await unpacked(row.cells[0].textContent);
    // A later choice may have overtaken this one.
    if (row !== current) return;
    main.innerHTML = markup;
    main.scrollTop = 0;
    preparePictures();
}

// A link has a row's number, or an id. After "id=" a number is an id too.
function showLinked() {
    const link = location.hash.slice(1) || "1";
    const id = new URLSearchParams(`id=${link.replace(/^id=/, "").replace(/[+&]/g, encodeURIComponent)}`).get("id");
    const row = (/^[1-9]\d*$/.test(link) && rows[link - 1]) || rows.find((own) => own.querySelector("a").textContent === id);
    const failure = [...document.querySelectorAll("#failures dt")].find((own) => own.textContent === id);
    if (row?.hidden) filter((document.querySelector("input").value = ""));
    show(row, failure ? `${id} has no result: ${failure.nextElementSibling.textContent}` : `This page has no protein “${id}”.`);
}

function choose(row) {
    if (!row) return;
    location.hash = row.cells[0].textContent;
    show(row);
}

function step(event) {
    const way = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!way || event.target.closest("main")) return;
    event.preventDefault();
    let row = current ? current[way] : list.rows[0];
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
    document.querySelector("nav").scrollTop = 0;
}

function filter(text) {
    const wanted = text.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.cells[1].textContent.toLowerCase().includes(wanted);
}

function find(event) {
    filter(event.target.value);
    if (current && !current.hidden) return;
    const first = list.querySelector("tr:not([hidden])");
    // Typing must not fill the history.
    if (first) history.replaceState(null, "", `#${first.cells[0].textContent}`);
    show(first, "No protein matches.");
}

if (current) {
    current.setAttribute("aria-current", "true");
    addEventListener("hashchange", showLinked);
    addEventListener("keydown", step);
    list.addEventListener("click", (event) => choose(event.target.closest("tr")));
    document.querySelectorAll("th").forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
    document.querySelector("input").addEventListener("input", find);
    showLinked();
}
