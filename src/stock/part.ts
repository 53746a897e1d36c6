import type { Allocation } from './locations/allocator.js';

/** The sale through which units were taken. */
export interface SaleClaim {
  id: number;
  unitPrice: string;
  /** Whose allowance they use up. */
  customer: string | null;
}

/** Units of a reservation or an order that are alike, and so are given back in the same way. */
export interface Part {
  sku: string;
  quantity: number;
  /** Null if the SKU was untracked, and they moved no stock. A later policy does not alter that. */
  location: string | null;
  sale: SaleClaim | null;
}

export interface OrderLine {
  sku: string;
  quantity: number;
  flashSaleId?: number;
}

/** Picks units of a reservation or an order. Where it names no sale or location, any will do. */
export interface PickingLine extends OrderLine {
  location?: string;
}

/** A line as callers see it: the parts that have one SKU and one price. */
export interface LineView extends OrderLine {
  unitPrice?: string;
  allocations: Allocation[];
}

/** In the order of their first parts. */
export function partsByLine<P extends Part>(parts: P[]): P[][] {
  const lines: P[][] = [];
  for (const part of parts) {
    const line = lines.find(
      ([first]) => first!.sku === part.sku && first!.sale?.id === part.sale?.id,
    );
    if (line) line.push(part);
    else lines.push([part]);
  }
  return lines;
}

export function lineOf(parts: Part[]): LineView {
  const { sku, sale } = parts[0]!;
  const quantity = unitsIn(parts);
  const allocations: Allocation[] = [];
  for (const { location, quantity } of parts) {
    const same = allocations.find((each) => each.location === location);
    if (same) same.quantity += quantity;
    else if (location !== null) allocations.push({ location, quantity });
  }
  if (!sale) return { sku, quantity, allocations };
  return { sku, quantity, flashSaleId: sale.id, unitPrice: sale.unitPrice, allocations };
}

export function linesOf(parts: Part[]): LineView[] {
  return partsByLine(parts).map(lineOf);
}

export function unitsIn(parts: { quantity: number }[]): number {
  return parts.reduce((sum, { quantity }) => sum + quantity, 0);
}

/** Removes up to `quantity` units from `parts`, first to last, and returns them. Emptied parts stay. */
export function takeUnits<P extends { quantity: number }>(parts: P[], quantity: number): P[] {
  const taken: P[] = [];
  for (const part of parts) {
    const units = Math.min(quantity, part.quantity);
    if (units > 0) taken.push({ ...part, quantity: units });
    part.quantity -= units;
    quantity -= units;
  }
  return taken;
}

/** Copies, with those that are alike made one, and none that is empty. */
export function merged(parts: Part[]): Part[] {
  const alike = new Map<string, Part>();
  for (const part of parts) {
    const key = JSON.stringify([part.sku, part.location, part.sale?.id, part.sale?.customer]);
    alike.set(key, { ...part, quantity: part.quantity + (alike.get(key)?.quantity ?? 0) });
  }
  return [...alike.values()].filter(({ quantity }) => quantity > 0);
}

/** Sorted, and each once. */
export function skusOf(lines: { sku: string }[], others: string[] = []): string[] {
  return [...new Set([...lines.map(({ sku }) => sku), ...others])].sort();
}

/** So that a line does not take the only units that a narrower one can have. */
export function narrowestFirst(lines: PickingLine[]): PickingLine[] {
  const width = (line: PickingLine): number => (line.location ? 0 : 2) + (line.flashSaleId ? 0 : 1);
  return lines.toSorted((a, b) => width(a) - width(b));
}

/** The parts that a line can pick from. Ordinary ones are first, since no line can name them. */
export function pickable<P extends Part>(line: PickingLine, parts: P[]): P[] {
  const { sku, flashSaleId, location } = line;
  return parts
    .filter((part) => part.sku === sku && (!flashSaleId || flashSaleId === part.sale?.id))
    .filter((part) => !location || part.location === null || part.location === location)
    .sort((a, b) => Number(a.sale !== null) - Number(b.sale !== null));
}
