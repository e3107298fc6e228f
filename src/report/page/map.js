// Zooms and pans the map, and tells of the pair under the pointer or the keyboard's cursor.
const FEWEST_SHOWN = 12;
const SMALLEST_CELL = 2.5;

// By "i,j", what is known of each pair that is drawn.
function pairNotes(plane) {
    const notes = new Map();
    for (const [i, j, probability] of plane.dataset.likely.split(" ").map((text) => text.split(","))) {
        if (j) notes.set(`${i},${j}`, [`probability ${Number(probability).toFixed(2)}`]);
    }
    for (const { x, y, dataset } of plane.querySelectorAll(".bridge")) {
        const pair = `${x.baseVal.value + 1},${y.baseVal.value + 1}`;
        notes.set(pair, [`bridge, ${dataset.note}`, ...(notes.get(pair) ?? [])]);
    }
    return notes;
}

function prepareMap(map) {
    const length = main.querySelectorAll(".sequence [data-at]").length;
    if (!map || !length) return;
    const [plane, axes, frame] = [".plane", ".axes", ".frame"].map((name) => map.querySelector(name));
    const [left, top, side] = [frame.x, frame.y, frame.width].map((own) => own.baseVal.value);
    const [notes, cursor] = [pairNotes(plane), svgElement("rect", { class: "cursor", width: 1, height: 1 })];
    const clip = svgElement("clipPath", { id: "frame" });
    const clipped = svgElement("g", { "clip-path": "url(#frame)" });
    clip.append(frame.cloneNode());
    plane.replaceWith(clip, clipped);
    clipped.append(plane);
    // The corner and the width of what is shown, and the cursor's column and row, in residues.
    let [corner, shown, cell] = [[0, 0], length, [1, 1]];
    const within = (value, least, most) => Math.max(least, Math.min(most, value));
    const pointAt = ({ x, y }) => {
        const point = new DOMPoint(x, y).matrixTransform(plane.getScreenCTM().inverse());
        return [point.x, point.y];
    };

    function draw() {
        const scale = side / shown;
        corner = corner.map((value) => within(value, 0, length - shown));
        plane.setAttribute("transform", `translate(${left - corner[0] * scale} ${top - corner[1] * scale}) scale(${scale})`);
        plane.querySelector(".cells").setAttribute("stroke-width", Math.max(0, SMALLEST_CELL / scale - 1));
        plane.querySelector(".diagonal").setAttribute("stroke-width", 6 / scale);
        const step = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000].find((own) => shown / own <= 9) ?? 10000;
        axes.replaceChildren();
        corner.forEach((start, axis) => {
            for (let position = Math.ceil((start + 0.5) / step) * step; position - 0.5 <= start + shown; position += step) {
                const offset = (position - 0.5 - start) * scale;
                const d = axis ? `M${left} ${top + offset}h${side}` : `M${left + offset} ${top}v${side}`;
                const place = axis ? { x: left - 4, y: top + offset + 4, "text-anchor": "end" } : { x: left + offset, y: top - 5 };
                axes.append(svgElement("path", { d, style: frame.getAttribute("style") }), svgElement("text", place, numberAt(position)));
            }
        });
    }

    // The point `fixed` keeps its place on the screen.
    function zoom(factor, fixed) {
        const next = within(shown / factor, Math.min(FEWEST_SHOWN, length), length);
        corner = corner.map((start, axis) => fixed[axis] - ((fixed[axis] - start) * next) / shown);
        shown = next;
        draw();
    }

    function describePair(point) {
        const [i, j] = cell.toSorted((one, other) => one - other);
        unmark();
        mark(i, "hovered");
        mark(j, "partner");
        cursor.setAttribute("transform", `translate(${cell[0] - 1} ${cell[1] - 1})`);
        plane.append(cursor);
        const text = `${nameAt(i)} with ${nameAt(j)}\n${notes.get(`${i},${j}`)?.join(", ") ?? "no bridge"}`;
        showTip(i === j ? nameAt(i) : text, point ?? cursor.getBoundingClientRect());
    }

    // Where cells are drawn larger than their places, the nearest that covers the point is meant.
    function cellAt(point) {
        const exact = point.map((value) => within(Math.ceil(value), 1, length));
        const reach = Math.max(0.5, (SMALLEST_CELL * shown) / side / 2);
        let [best, least] = [exact, reach];
        for (const key of reach > 0.5 ? notes.keys() : []) {
            const pair = key.split(",").map(Number).sort((one, other) => (one - other) * (point[0] < point[1] ? 1 : -1));
            const distance = Math.max(...pair.map((position, axis) => Math.abs(position - 0.5 - point[axis])));
            if (distance < least) [best, least] = [pair, distance];
        }
        return best;
    }

    map.addEventListener("mousemove", (event) => {
        const point = pointAt(event);
        if (event.buttons === 1) {
            const before = pointAt({ x: event.x - event.movementX, y: event.y - event.movementY });
            corner = corner.map((start, axis) => start + before[axis] - point[axis]);
            return draw();
        }
        if (point.some((value, axis) => value < corner[axis] || value > corner[axis] + shown)) return unmark();
        cell = cellAt(point);
        describePair(event);
    });
    map.addEventListener("dblclick", (event) => zoom(event.shiftKey ? 0.5 : 2, pointAt(event)));
    // A plain turn of the wheel scrolls the page. A pinch comes with Ctrl.
    map.addEventListener("wheel", (event) => {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        zoom(Math.exp(-within(event.deltaY, -50, 50) / 100), pointAt(event));
    });
    map.addEventListener("keydown", (event) => {
        const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
        const factor = { "+": 2, "=": 2, "-": 0.5, 0: 0 }[event.key];
        if (event.key === "Escape") unmark();
        if (event.ctrlKey || event.metaKey || (!move && factor === undefined)) return;
        event.preventDefault();
        cell = cell.map((position, axis) => within(position + (move?.[axis] ?? 0) * (event.shiftKey ? 10 : 1), 1, length));
        zoom(factor ?? 1, cell.map((position) => position - 0.5));
        corner = corner.map((start, axis) => within(start, cell[axis] - shown, cell[axis] - 1));
        draw();
        describePair();
    });
    for (const button of map.closest("figure").querySelectorAll("[data-zoom]")) {
        button.addEventListener("click", () => zoom(Number(button.dataset.zoom), corner.map((start) => start + shown / 2)));
    }
}

if (main?.querySelector("svg")) preparePictures();
