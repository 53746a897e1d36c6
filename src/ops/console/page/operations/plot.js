import { html } from '../ui/html.js';
import { WINDOW_MS } from './history.js';

/** A small area chart of `[ageMs, height]` points. A height is from 0 to 1, or NaN for a gap. */
export function Plot({ points }) {
  const runs = [[]];
  for (const [ageMs, height] of points.filter(([ageMs]) => ageMs <= WINDOW_MS)) {
    if (Number.isNaN(height)) runs.push([]);
    else runs.at(-1).push([100 - (100 * ageMs) / WINDOW_MS, 100 - 100 * height]);
  }
  // The repeated first point makes a lone sample a dot.
  const shapes = (run) => html`
    <polygon points=${[[run[0][0], 100], ...run, [run.at(-1)[0], 100]].join(' ')} />
    <polyline points=${[run[0], ...run].join(' ')} />
  `;
  return html`
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
      ${runs.filter((run) => run.length > 0).map(shapes)}
    </svg>
  `;
}
