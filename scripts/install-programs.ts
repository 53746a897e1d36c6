import { ensurePrograms, TEST_PROGRAMS } from './harness/index.js';

// Apart, because conda has the servers but no browser.
await ensurePrograms(...TEST_PROGRAMS);
await ensurePrograms('chromium');
