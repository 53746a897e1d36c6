import { ensurePrograms, TEST_PROGRAMS } from './harness/index.js';

// Apart, because conda has no browser, and its PostgreSQL is of no use to root.
await ensurePrograms(...TEST_PROGRAMS);
await ensurePrograms('postgres');
await ensurePrograms('chromium');
