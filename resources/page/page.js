"use strict";

// Text from the profile goes into the page only as textContent or as a title, and never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const rowHeight = 20;
const narrowestShare = 0.001;
const rowsAtFirst = 100;

function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function paint(element, colours) {
    Object.assign(element.style, {background: colours.fill, color: colours.text});
}

// The boxes come in pre-order, and each starts where its previous sibling ends.
function placedBoxes() {
    const starts = [0];
    return data.flame.boxes.map(([depth, index, width, tone, figures]) => {
        const start = starts[depth];
        starts[depth] += width;
        starts[depth + 1] = start;
        return {depth, start, width, tone, figures, ...data.flame.functions[index]};
    });
}

const boxes = placedBoxes();
const tables = [];
let zoomed = boxes[0];
let matches = null;

function zoomTo(box) {
    zoomed = box;
    showFlame();
}

function showFlame() {
    const flame = byId("flame");
    const hadFocus = flame.contains(document.activeElement);
    let deepest = 0;
    flame.replaceChildren();
    for (const box of boxes) {
        const from = Math.max((box.start - zoomed.start) / zoomed.width, 0);
        const to = Math.min((box.start + box.width - zoomed.start) / zoomed.width, 1);
        if (!(to - from >= narrowestShare)) {
            continue;
        }
        const element = add(flame, "button", {
            className: "box" + (!matches ? "" : matches(box.name) ? " match" : " other"),
            textContent: to - from > 0.015 ? box.brief : "",
            title: [box.name, box.module, box.figures].filter(Boolean).join("\n"),
            onclick: () => zoomTo(box),
        });
        paint(element, data.flame.tones[box.tone]);
        Object.assign(element.style, {
            left: `${100 * from}%`,
            width: `${100 * (to - from)}%`,
            top: `${box.depth * rowHeight}px`,
        });
        if (box === zoomed && hadFocus) {
            element.focus({preventScroll: true});
        }
        deepest = Math.max(deepest, box.depth);
    }
    flame.style.height = `${(deepest + 1) * rowHeight}px`;
    byId("reset").disabled = zoomed === boxes[0];
}

// A match inside another counts once.
function matchedShare() {
    let covered = 0;
    let end = 0;
    for (const box of boxes.slice(1)) {
        if (box.start >= end && matches(box.name)) {
            covered += box.width;
            end = box.start + box.width;
        }
    }
    return covered / boxes[0].width;
}

function search(test) {
    matches = test;
    const share = matches ? matchedShare() : 0;
    byId("matches").textContent =
        !matches ? "" : share > 0 ? `Matches take ${(100 * share).toFixed(1)} % of the width` : "No box matches";
    showFlame();
    tables.forEach((showRows) => showRows());
}

function addTable({title, columns, rows, footer}) {
    const section = add(byId("tables"), "section");
    add(section, "h2", {textContent: title});
    const table = add(section, "table");
    const headings = add(add(table, "thead"), "tr");
    const body = add(table, "tbody");
    const more = add(section, "button");
    add(section, "p", {className: "note", textContent: footer});
    const classOf = (index) => (columns[index].isNumber ? "number" : "");
    let most = rowsAtFirst;

    function showRows() {
        const kept = rows.filter((row) => !matches || matches(row.texts[columns.length - 1]));
        body.replaceChildren();
        for (const row of kept.slice(0, most)) {
            const line = add(body, "tr");
            row.texts.forEach((text, index) => add(line, "td", {className: classOf(index), textContent: text}));
        }
        Object.assign(more, {hidden: kept.length <= most, textContent: `Show all ${kept.length}`});
    }

    // Figures start from the greatest and names from A. Unknown figures stay last.
    function sortBy(index, heading) {
        const {isNumber} = columns[index];
        const before = heading.getAttribute("aria-sort");
        const ascends = before ? before === "descending" : !isNumber;
        const sign = ascends ? 1 : -1;
        Array.from(headings.children).forEach((other) => other.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
        const byName = (a, b) => sign * a.texts[index].localeCompare(b.texts[index]);
        const byFigure = ({figures: a}, {figures: b}) =>
            (a[index] === null) - (b[index] === null) || sign * (a[index] - b[index]);
        rows.sort(isNumber ? byFigure : byName);
        showRows();
    }

    columns.forEach((column, index) => {
        const heading = add(headings, "th", {className: classOf(index), title: column.meaning});
        add(heading, "button", {textContent: column.heading});
        heading.onclick = () => sortBy(index, heading);
    });
    more.onclick = () => {
        most = Infinity;
        showRows();
    };
    tables.push(showRows);
}

function addSource({name, notices, rows}, index) {
    const source = add(byId("sources"), "details", {open: index === 0});
    add(source, "summary", {textContent: name});
    add(source, "p", {className: "note", textContent: notices.join(" "), hidden: notices.length === 0});
    const table = add(source, "table");
    const addRow = (tag, texts, className) => {
        const line = add(table, "tr", {className});
        return texts.map((textContent, at) => add(line, tag, {className: at < 4 ? "number" : "", textContent}));
    };
    addRow("th", ["Line", "Self", "Total", "Total %", "Source"], "");
    for (const {texts, isCode, colours} of rows) {
        const cells = addRow("td", texts, isCode ? "code" : "note");
        if (colours) {
            paint(cells[2], colours);
        }
    }
}

function addFinding({title, text, name}) {
    const finding = add(byId("findings"), "button", {className: "finding"});
    add(finding, "strong", {textContent: title});
    add(finding, "span", {textContent: text});
    finding.onclick = () => {
        byId("search").value = name;
        zoomed = boxes[0];
        search(name ? (other) => other === name : null);
    };
}

document.title = byId("title").textContent = data.title;
byId("lines").textContent = data.lines.join("\n");
byId("findings").textContent = data.noFindings;
byId("flame-footer").textContent = `Click a box to zoom to it. ${data.flame.footer}`;
byId("reset").onclick = () => zoomTo(boxes[0]);
byId("search").oninput = () => {
    const wanted = byId("search").value.toLowerCase();
    search(wanted ? (name) => name.toLowerCase().includes(wanted) : null);
};
data.flame.legend.forEach((colours) => paint(add(byId("legend"), "span", {textContent: colours.label}), colours));
data.findings.forEach(addFinding);
byId("sources").hidden = !data.sources;
(data.sources || []).forEach(addSource);
if (data.sources && data.sources.length === 0) {
    add(byId("sources"), "p", {className: "note", textContent: "No source file was found."});
}
data.tables.forEach(addTable);
search(null);
