import { describe } from 'vitest';
import { apiBrowser } from './console/api-browser.suite.js';
import { merchant } from './console/merchant.suite.js';
import { operator } from './console/operator.suite.js';
import { outages } from './console/outages.suite.js';
import { productPage } from './console/product-page.suite.js';
import { ConsoleShop } from './console/shop.js';
import { storefront } from './console/storefront.suite.js';
import { tokens } from './console/tokens.suite.js';

describe('in Chromium', () => {
  const shop = new ConsoleShop();
  describe('the storefront', () => storefront(shop));
  describe('a product’s page', () => productPage(shop));
  describe('a token', () => tokens(shop));
  describe('a merchant', () => merchant(shop));
  describe('an operator', () => operator(shop));
  describe('the API browser', () => apiBrowser(shop));
  describe('the console in an outage', () => outages(shop));
});
