import type { Redis } from 'ioredis';

/** Redis turns away a script with this first line whenever it would turn away a write. */
const SCRIPT = '#!lua\nreturn 1';
const REFUSALS = /^(READONLY|OOM|MISCONF|NOREPLICAS|MASTERDOWN) /;

/** Rejects if the server is gone or refuses all writes. It writes nothing itself. */
export async function checkWritable(client: Redis): Promise<void> {
  await client.eval(SCRIPT, 0).catch((error: Error) => {
    if (error.name !== 'ReplyError' || REFUSALS.test(error.message)) throw error;
  });
}
