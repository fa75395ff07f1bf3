/* Expressions that look into a page. */
export const SHOWN = "view.to - view.from";
export const PINNED = "state.pinned.kind.name";
export const PINNED_SHOWS = "state.pinned.start >= view.from && state.pinned.end <= view.to";

export function slice(name, index = 0) {
    return `matching({ name: "${name}" })[${index}]`;
}

/** Where the middle of a piece is in the window. */
export function positionOf(piece) {
    return `{
        const { row, start, end } = ${piece}, box = canvas.getBoundingClientRect();
        return [box.left + xOf((start + end) / 2), box.top - frame.scrollTop + (row.plotTop + row.bottom) / 2];
    }`;
}

/** The texts that a painting of the timeline writes. */
export const LABELS = `{
    const texts = [], { prototype } = CanvasRenderingContext2D, { fillText } = prototype;
    prototype.fillText = (text) => texts.push(text);
    draw();
    prototype.fillText = fillText;
    return texts;
}`;
