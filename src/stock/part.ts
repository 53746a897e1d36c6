/** The sale through which units were taken. */
export interface SaleClaim {
  id: number;
  unitPrice: string;
  /** Whose allowance they use up. Null if the sale sets no limit for the SKU. */
  customer: string | null;
}

/** Units of a reservation or an order that are alike, and so are given back in the same way. */
export interface Part {
  sku: string;
  quantity: number;
  /** Whether they moved the SKU's quantities. A later change of its policy does not alter that. */
  tracked: boolean;
  sale: SaleClaim | null;
}

/** A line as callers see it. */
export interface LineView {
  sku: string;
  quantity: number;
  flashSaleId?: number;
  unitPrice?: string;
}

export function linesOf(parts: Part[]): LineView[] {
  return parts.map(({ sku, quantity, sale }) =>
    sale ? { sku, quantity, flashSaleId: sale.id, unitPrice: sale.unitPrice } : { sku, quantity },
  );
}

export function skusOf({ parts }: { parts: Part[] }): string[] {
  return [...new Set(parts.map(({ sku }) => sku))].sort();
}
