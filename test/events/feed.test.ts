import { describe } from 'vitest';
import { describeShop, useShop } from '../support/shop.js';
import { expiry } from './expiry.suite.js';
import { numbering, slowCommits } from './numbering.suite.js';
import { pages } from './pages.suite.js';
import { stockEvents } from './stock-events.suite.js';
import { longPolls, shutdown } from './long-polls.suite.js';

// In this order: `pages` starts on an empty feed, and `expiry` prunes the backlog of `numbering`.
describeShop('the feed', (shop) => {
  describe('pages', () => pages(shop));
  describe('numbering', () => numbering(shop));
  describe('long polls', () => longPolls(shop));
  describe('expiry', () => expiry(shop));
  describe('stock events', () => stockEvents(shop));
});

describe('a transaction that is slow to commit', () => slowCommits(useShop('mysql')));

describe('a feed that stops', shutdown);
