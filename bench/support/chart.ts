import { formatNumber } from './format.js';
import type { Row } from './suite.js';

const WIDTH = 760;
const MARGIN = 16;
const LONGEST_BAR = 380;
const LINE = 20;

const escape = (text: string): string =>
  text.replaceAll('`', '').replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Each figure beside its baseline. Units differ, so each pair has its own scale, from zero. */
export function drawChart(title: string, rows: Row[]): string {
  const shapes: string[] = [];
  let y = MARGIN;
  for (const { name, value, unit, baseline } of rows) {
    if (!baseline) continue;
    shapes.push(`<text x="${MARGIN}" y="${y + 12}" font-weight="600">${escape(name)}</text>`);
    const bars = [
      { amount: value, fill: '#2563eb', label: unit },
      { amount: baseline.value, fill: '#a3adba', label: `${unit}, ${baseline.name}` },
    ];
    for (const { amount, fill, label } of bars) {
      y += LINE;
      const share = amount / Math.max(value, baseline.value) || 0;
      const width = Math.max(1, Math.round(share * LONGEST_BAR));
      shapes.push(
        `<rect x="${MARGIN}" y="${y}" width="${width}" height="15" rx="2" fill="${fill}"/>`,
        `<text x="${MARGIN + width + 6}" y="${y + 12}">${formatNumber(amount)} ${escape(label)}</text>`,
      );
    }
    y += LINE + 10;
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y}" viewBox="0 0 ${WIDTH} ${y}"`,
    ' role="img" font-family="system-ui, sans-serif" font-size="12" fill="#1f2937">',
    `<title>${escape(title)}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    ...shapes,
    '</svg>\n',
  ].join('\n');
}
