import { describeShop } from '../support/shop.js';
import { eventsSuite } from './events.suite.js';
import { productsSuite } from './products.suite.js';
import { routesSuite } from './routes.suite.js';

describeShop('flash sales', (shop) => {
  routesSuite(shop);
  eventsSuite(shop);
  productsSuite(shop);
});
