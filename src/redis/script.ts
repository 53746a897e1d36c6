import { createHash } from 'node:crypto';
import type { Command } from './link.js';

/** A Lua script, sent by its hash, and in full when the server does not know it. */
export class Script<Reply> {
  private readonly hash: string;

  constructor(private readonly source: string) {
    this.hash = createHash('sha1').update(source).digest('hex');
  }

  with(keys: string[], args: (string | number)[] = []): Command<Reply> {
    return (client) => {
      const all = [...keys, ...args] as never;
      return client.evalsha(this.hash, keys.length, all).catch((error: Error) => {
        if (!error.message.startsWith('NOSCRIPT')) throw error;
        return client.eval(this.source, keys.length, all);
      }) as Promise<Reply>;
    };
  }
}
