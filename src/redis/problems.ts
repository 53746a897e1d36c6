/** What keeps Redis from being of full use. */
export interface RedisProblem {
  kind: 'down' | 'denied' | 'slow';
  /** Names no host, user or key, so it may be shown in public. So may `fix`. */
  cause: string;
  fix: string;
  /** As Redis or the network put it, for a log. */
  error: Error;
}

/** The server is full, cannot save, or is no longer the master. */
const REFUSES_WRITES = /^(READONLY|OOM|MISCONF|NOREPLICAS|MASTERDOWN|CLUSTERDOWN) /;
/** For a command, and for one inside a script in the words of Redis 7.0 and of later versions. */
const LACKS_RIGHT = /^NOPERM |The user executing the script|ACL failure in script/;

/** Whether Redis answered with this error, as opposed to not answering. */
export const isReply = (error: Error): boolean => error.name === 'ReplyError';

export const refusesWrites = (error: Error): boolean => REFUSES_WRITES.test(error.message);

export function outageOf(error: Error): RedisProblem {
  const down = (cause: string, fix: string): RedisProblem => ({ kind: 'down', cause, fix, error });
  const [code] = error.message.split(' ');
  if (refusesWrites(error)) {
    return down(`Redis refuses writes (${code})`, 'Give it memory and disk, and a working master');
  }
  if (/WRONGPASS|NOAUTH/.test(error.message)) {
    return down('Redis refuses our login', 'Correct the user and the password');
  }
  return down('Redis is unreachable', 'Check that it runs, and its address, database and TLS');
}

/** The problem behind an error that will go on until someone changes a setting. */
export function denialOf(error: Error): RedisProblem | undefined {
  const { message } = error;
  const denied = (cause: string, fix: string): RedisProblem => {
    return { kind: 'denied', cause, fix, error };
  };
  if (/^(MOVED|CROSSSLOT) /.test(message)) {
    return denied('Redis is a Cluster', 'Give its nodes as the nodes of a Cluster');
  }
  if (/^ERR unknown command .eval/i.test(message)) {
    return denied('Redis has scripts turned off', 'Turn EVAL and EVALSHA on');
  }
  if (!LACKS_RIGHT.test(message)) return undefined;
  if (/'eval(sha)?' command/.test(message)) {
    return denied('Our Redis user may not run scripts', 'Add +eval +evalsha to its ACL');
  }
  if (/ run (the|this) /.test(message)) {
    return denied('Our Redis user may not run a command', 'Allow those listed in docs/redis.md');
  }
  if (/ channels?\b/.test(message)) {
    return denied('Our Redis user may not use our channels', 'Add &<key prefix>* to its ACL');
  }
  return denied('Our Redis user may not use our keys', 'Add ~<key prefix>* to its ACL');
}

export function slownessOf(slowMs: number): RedisProblem {
  const cause = `Redis takes more than ${slowMs} ms to answer`;
  const fix = 'Relieve it or its network, or raise the limit if it is only far away';
  return { kind: 'slow', cause, fix, error: new Error(cause) };
}

/** No heartbeat repeats an ordinary command, so its denial is remembered for this long. */
const COMMAND_DENIAL_MS = 30_000;

type Check = 'keys' | 'channel';

/** What Redis has denied us and, as far as we know, still does. */
export class Denials {
  private readonly ofChecks = new Map<Check, RedisProblem>();
  private ofCommand?: { problem: RedisProblem; until: number };

  get current(): RedisProblem | undefined {
    if (this.ofCommand && this.ofCommand.until < performance.now()) this.ofCommand = undefined;
    return this.ofChecks.get('keys') ?? this.ofChecks.get('channel') ?? this.ofCommand?.problem;
  }

  recordCheck(check: Check, problem: RedisProblem | undefined): void {
    if (problem) this.ofChecks.set(check, problem);
    // The right that was just granted is most likely the one that the commands lacked.
    else if (this.ofChecks.delete(check)) this.ofCommand = undefined;
  }

  /** Keeps the first of a series, so that the series is reported once. */
  recordCommand(problem: RedisProblem): void {
    const until = performance.now() + COMMAND_DENIAL_MS;
    this.ofCommand = { problem: this.ofCommand?.problem ?? problem, until };
  }
}
