// A process that takes a lock and keeps it, for tests that kill or freeze it.
import { once } from 'node:events';
import { argv, stdout } from 'node:process';
import { LockService } from '../../../dist/lock/lock.service.js';

const { module, method, name, options } = JSON.parse(argv[2]);
const locks = new LockService(module);
await locks[method](name, options, async ({ fence, signal }) => {
  stdout.write(`holding ${fence}\n`);
  await once(signal, 'abort');
}).catch((error) => stdout.write(`${error.code}\n`));
await locks.onApplicationShutdown();
