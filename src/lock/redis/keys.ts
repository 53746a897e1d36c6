/**
 * The names of all keys and channels. Processes of version 0.1 use the same ones, among them
 * "line" and "ticket", so renaming one would split the locks during a rolling upgrade.
 */
export class Keys {
  /** The last fencing token, of any resource. */
  readonly fence: string;
  /** Followed by a process's id, the channel of that process's wake-ups. */
  readonly channelPrefix: string;

  /** On Redis Cluster the prefix has a hash tag, so that a script may use any keys together. */
  constructor(readonly prefix: string) {
    this.fence = `${prefix}fence`;
    this.channelPrefix = `${prefix}wake:`;
  }

  /** The state of a resource, such as "mutex:report", and its wait queue. */
  stateAndQueue(resource: string): [string, string] {
    return [this.prefix + resource, `${this.prefix}line:${resource}`];
  }

  /** Version 0.1 drops a waiter from the queue unless this key exists. */
  waiter(id: string): string {
    return `${this.prefix}ticket:${id}`;
  }

  /** When a writer last released this read-write lock. */
  reopenedAt(resource: string): string {
    return `${this.prefix}reopened:${resource}`;
  }

  /** The reply to a change, which keeps a repeat of that change from taking effect. */
  dedup(id: string): string {
    return `${this.prefix}dedup:${id}`;
  }
}
