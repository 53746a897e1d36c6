export const WINDOW_MS = 60_000;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** A small area chart of `[ageMs, height]` points. A height is from 0 to 1, or NaN for a gap. */
export function plot(points) {
  const runs = [[]];
  for (const [ageMs, height] of points) {
    if (Number.isNaN(height)) runs.push([]);
    else runs.at(-1).push([100 - (100 * ageMs) / WINDOW_MS, 100 - 100 * height]);
  }
  const shapes = runs
    .filter((run) => run.length > 0)
    .flatMap((run) => [
      shape('polygon', { points: [[run[0][0], 100], ...run, [run.at(-1)[0], 100]].join(' ') }),
      // The repeated first point makes a lone sample a dot.
      shape('polyline', { points: [run[0], ...run].join(' ') }),
    ]);
  const frame = { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': true };
  return shape('svg', frame, ...shapes);
}
