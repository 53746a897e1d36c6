import { createHash } from 'node:crypto';
import type { Command } from './link.js';

/** A Lua script, sent by its hash, and in full when the server does not know it. */
export class Script<Reply> {
  private readonly hash: string;

  constructor(private readonly source: string) {
    this.hash = createHash('sha1').update(source).digest('hex');
  }

  with(keys: string[], args: (string | number)[] = []): Command<Reply> {
    const all = [...keys, ...args.map(String)];
    return (client) =>
      client.evalsha(this.hash, keys.length, all as never).catch((error: Error) => {
        if (!error.message.startsWith('NOSCRIPT')) throw error;
        return client.eval(this.source, keys.length, all as never);
      }) as Promise<Reply>;
  }
}
