import { median } from './measure.js';

/**
 * The median of each rival's figures. They take turns, and every other round runs backwards, so a
 * machine that speeds up or slows down favours none of them.
 */
export async function inTurns<Name extends string>(
  rounds: number,
  rivals: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const names = Object.keys(rivals) as Name[];
  const figures = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed()) {
      figures.get(name)!.push(await rivals[name]());
    }
  }
  const medians = names.map((name) => [name, median(figures.get(name)!)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}
