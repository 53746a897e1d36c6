import { currencyDigits, parsePrice, priceRule } from '../../../../catalog/products/money.js';
import type { Variant } from '../../../../catalog/products/product.schemas.js';
import { quote, type Findings } from '../../findings.js';
import { signsOf } from '../currency-signs.js';
import { given, type FileVariant } from '../file-product.js';

export interface PriceContext {
  findings: Findings;
  /** Of the product. */
  currency: string;
  /** The stored prices are in another. */
  changesCurrency: boolean;
  roundPrices: boolean;
}

type Prices = Pick<Variant, 'price' | 'compareAtPrice'>;

/** A variant's prices after its row, with the digits of the currency. */
export function mergePrices(
  row: FileVariant,
  stored: Prices | undefined,
  context: PriceContext,
): Prices {
  const { findings } = context;
  const fault = faultOf(row, stored, context);
  if (fault) findings.error(row.line, fault);
  else if (row.hasBlankPrice) findings.warn(row.line, 'The price is blank, so it stays as it is.');

  const before = stored ?? { price: '0', compareAtPrice: null };
  const { price, compareAtPrice } =
    row.regularPrice === undefined && row.salePrice === undefined
      ? {
          price: row.price ?? before.price,
          compareAtPrice: given(row.compareAtPrice, before.compareAtPrice),
        }
      : fromRegularAndSale(row, before, findings);
  const prices = {
    price: inCurrency(price, row.line, context),
    compareAtPrice: compareAtPrice && inCurrency(compareAtPrice, row.line, context),
  };
  if (Number(prices.price) === 0 && Number(stored?.price ?? compareAtPrice) > 0) {
    findings.warn(row.line, 'The price becomes 0, so this variant is given away.');
  }
  return prices;
}

function faultOf(
  row: FileVariant,
  stored: Prices | undefined,
  { currency, changesCurrency }: PriceContext,
): string | undefined {
  const foreign = row.currencySigns?.find((sign) => !signsOf(currency).includes(sign));
  if (foreign) return `This price is in ${quote(foreign)}, and its product in ${currency}.`;

  const lacksPrice = (row.price ?? row.regularPrice) === undefined;
  if (!stored && lacksPrice) {
    const reason = row.hasBlankPrice ? 'its price is blank' : 'the row gives none';
    return `A new variant needs a price, and ${reason}.`;
  }
  if (!stored || !changesCurrency) return undefined;
  const remedy = `so the row must give it in ${currency}`;
  if (lacksPrice) return `The price ${stored.price} is in another currency, ${remedy}.`;
  if (!stored.compareAtPrice || given(row.compareAtPrice, row.salePrice) !== undefined)
    return undefined;
  return `The compare-at price ${stored.compareAtPrice} is in another currency, ${remedy}, or clear it.`;
}

/** During a sale, the regular price is the compare-at price. A file may have only one of the two. */
function fromRegularAndSale(row: FileVariant, before: Prices, findings: Findings): Prices {
  const wasOnSale = Number(before.compareAtPrice) > Number(before.price);
  const regularBefore = wasOnSale ? before.compareAtPrice! : before.price;
  const regular = row.regularPrice ?? regularBefore;
  const sale = given(row.salePrice, wasOnSale ? before.price : null);
  if (sale === null) return { price: regular, compareAtPrice: null };
  if (Number(sale) >= Number(regular)) {
    const message = `The sale price ${sale} is not below the regular price, so the price is ${regular}.`;
    findings.warn(row.line, message);
    return { price: regular, compareAtPrice: null };
  }
  if (row.salePrice === undefined && Number(regular) !== Number(regularBefore)) {
    findings.warn(row.line, `The file has no sale prices, so this still sells at ${sale}.`);
  }
  return { price: sale, compareAtPrice: regular };
}

function inCurrency(plain: string, line: number, context: PriceContext): string {
  const { findings, currency, roundPrices } = context;
  const exact = parsePrice(plain, currency);
  if (exact) return exact;
  const rounded = parsePrice(roundHalfUp(plain, currencyDigits(currency)), currency);
  if (rounded && roundPrices) {
    findings.warn(line, `The price ${plain} is rounded to ${rounded}.`);
  } else {
    const remedy = rounded ? ` With roundPrices=true (--round-prices) it becomes ${rounded}.` : '';
    findings.error(line, `The price ${plain} ${priceRule(currency)}.${remedy}`);
  }
  return rounded ?? plain;
}

/** In whole numbers, since as a float 1.005 is below the half. */
function roundHalfUp(plain: string, digits: number): string {
  if (plain.startsWith('-')) return plain;
  const [whole, fraction = ''] = plain.split('.');
  const tenths = BigInt(whole + fraction.slice(0, digits + 1).padEnd(digits + 1, '0'));
  const figures = String((tenths + 5n) / 10n).padStart(digits + 1, '0');
  return digits === 0 ? figures : `${figures.slice(0, -digits)}.${figures.slice(-digits)}`;
}
