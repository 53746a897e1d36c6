import { levelAt, levelsOf, type CountLine, type StockedItem } from '../../../stock/index.js';
import { quote, type Findings } from '../findings.js';
import type { FileCount } from './read-counts.js';

/** Units of a SKU at a location other than the one that a line changes. */
interface Elsewhere {
  line: number;
  sku: string;
  location: string;
}

const keyOf = (sku: string, location: string): string => `${location} ${sku}`;

/** Compares a file's counts with the stock, one by one, and keeps those that change it. */
export class Comparison {
  readonly changed: (CountLine & { line: number })[] = [];
  unchanged = 0;
  private readonly counted = new Map<string, FileCount>();
  private readonly elsewhere: Elsewhere[] = [];

  constructor(
    private readonly hasTotals: boolean,
    private readonly findings: Findings,
  ) {}

  add(count: FileCount, item: StockedItem, location: string): void {
    const { line } = count;
    const { sku } = item;
    if (this.isRepeat(count, sku, location)) return;
    const level = levelAt(item, location);
    const others = levelsOf(item).filter((each) => each.location !== location && each.onHand !== 0);
    if (this.hasTotals && others.length > 0) {
      const fault = `${quote(sku)} has stock at several locations, and a product file gives only the total.`;
      return this.findings.error(line, `${fault} Use a stock file with a "location" column.`);
    }

    // The file's committed units and our unshipped ones are taken to be of the same orders.
    const sold = count.committed === undefined ? 0 : Math.max(count.committed, level.unshipped);
    const wanted = count.units - sold;
    const mayBeNegative = item.inventoryPolicy === 'continue' || wanted === level.onHand;
    const onHand = mayBeNegative ? wanted : Math.max(wanted, 0);
    if (onHand !== wanted) {
      this.findings.warn(
        line,
        `The negative quantity ${wanted} becomes 0: the policy is ${item.inventoryPolicy}.`,
      );
    }
    if (onHand === level.onHand) return void this.unchanged++;

    // Stock takes off its unshipped units once it has locked the row, as an order may come first.
    const isOfShelf =
      count.committed !== undefined && sold === level.unshipped && onHand >= 0 && onHand === wanted;
    this.changed.push({
      line,
      sku,
      location,
      ...(isOfShelf ? { onShelf: count.units } : { onHand }),
    });
    this.findings.change({
      line,
      action: 'update',
      item: sku,
      location,
      field: 'onHand',
      from: level.onHand,
      to: onHand,
    });
    for (const other of others) this.elsewhere.push({ line, sku, location: other.location });
    if (item.inventoryPolicy === 'untracked') {
      this.findings.warn(
        line,
        `${quote(sku)} is untracked, so it sells without limit whatever its count.`,
      );
    } else if (level.reserved > 0 && onHand < level.reserved) {
      this.findings.warn(
        line,
        `${quote(sku)} has ${level.reserved} units on hold, more than this count. The holds stay.`,
      );
    }
  }

  /** As when a product file put all units at `default`, and this file counts them where they are. */
  warnOfUncountedUnits(): void {
    const uncounted = this.elsewhere.filter(
      ({ sku, location }) => !this.counted.has(keyOf(sku, location)),
    );
    const [first] = uncounted;
    if (!first) return;
    const more = new Set(uncounted.map(({ sku }) => sku)).size - 1;
    const units = `${quote(first.sku)} also has units at ${quote(first.location)}, which this file does not count`;
    this.findings.warn(
      first.line,
      `${units}. They stay.${more > 0 ? ` So it is with ${more} more SKUs.` : ''}`,
    );
  }

  /** Two counts of one place may be two bins to add up, or a correction. Only the sender knows. */
  private isRepeat(count: FileCount, sku: string, location: string): boolean {
    const first = this.counted.get(keyOf(sku, location));
    if (!first) {
      this.counted.set(keyOf(sku, location), count);
      return false;
    }
    const repeat = `${quote(sku)} at ${quote(location)} is also counted on line ${first.line}`;
    if (first.units === count.units && first.committed === count.committed) {
      this.findings.warn(count.line, `${repeat}. The two are not added up.`);
    } else {
      this.findings.error(count.line, `${repeat}, with another quantity.`);
    }
    return true;
  }
}
