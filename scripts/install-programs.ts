import { ensurePrograms } from './harness/index.js';

// Apart, because conda has the servers but no browser.
await ensurePrograms('mysql', 'redis', 'nginx', 'openssl');
await ensurePrograms('chromium');
