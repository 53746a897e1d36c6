import { signedQuantity } from '../../../stock/index.js';
import type { Row } from '../../reading/row.js';
import type { QuantityField } from './layouts.js';

/** What a row says of the units at one location. */
export interface Quantity {
  units: number;
  /**
   * Set if `units` is what stands on the shelf: how many of them the file knows to be sold and not
   * yet shipped. Otherwise `units` are all unsold, which is our `onHand`.
   */
  committed?: number;
  /** Shopify's word for a location that never has the SKU. */
  isNotStocked?: boolean;
}

/** For a cell of unsold units. Undefined if it is blank or bad. */
export function unsoldIn<Field extends string>(
  row: Row<Field>,
  field: Field,
): Quantity | undefined {
  if (row.keyword(field) === 'not stocked') return { units: 0, isNotStocked: true };
  const units = row.integer(field, signedQuantity);
  return units === undefined ? undefined : { units };
}

/** For a file whose columns have the names and meanings of our API. */
export function ownQuantityIn(row: Row<QuantityField>): Quantity | undefined {
  // It comes first, since a count of the shelves may be written beside an export's quantities.
  const onShelf = row.integer('onShelf', signedQuantity);
  if (onShelf !== undefined) return { units: onShelf, committed: 0 };
  const [given, onHand] = [unsoldIn(row, 'quantity'), unsoldIn(row, 'onHand')];
  if (given && onHand && given.units !== onHand.units) {
    return row.error(
      'onHand',
      `differs from the column "${row.heading('quantity')}". Delete one of the two`,
    );
  }
  return given ?? onHand ?? unsoldIn(row, 'available');
}

/**
 * Shopify's "On hand" is all that is in the building: available, committed to orders, and
 * unavailable, such as damaged units. "On hand (new)" is blank until someone types a count into it.
 */
export function shopifyQuantityIn(row: Row<QuantityField>): Quantity | undefined {
  const read = (field: QuantityField): number | undefined => {
    const cell = unsoldIn(row, field);
    return cell?.isNotStocked ? undefined : cell?.units;
  };
  const [counted, current, available] = [read('onHandNew'), read('onHand'), read('available')];
  const onShelf = counted ?? current;
  if (onShelf === undefined) {
    if (available !== undefined) return { units: available };
    const fields = ['onHandNew', 'onHand', 'available'] as const;
    const notStocked = fields.find((field) => row.keyword(field) === 'not stocked');
    return notStocked && unsoldIn(row, notStocked);
  }
  const [committed, unavailable] = [read('committed'), read('unavailable')];
  // Where a column is missing, the gap between these two stands in. An older export has no
  // "On hand (new)" and is edited in "On hand", so the gap is not used if both columns are there.
  const withheld =
    current === undefined || available === undefined ? 0 : Math.max(current - available, 0);
  const unsellable =
    unavailable ?? (committed === undefined ? 0 : Math.max(withheld - committed, 0));
  return {
    units: onShelf - unsellable,
    committed: committed ?? Math.max(withheld - unsellable, 0),
  };
}
