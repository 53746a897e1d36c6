import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonAnswer, type JsonRequest, sendJson } from '../../../scripts/harness/index.js';

const PATIENCE_MS = 1000;
/** The pause grows with each try, so that an outage does not end in a storm of retries. */
const PAUSE_MS = 50;
const MAX_PAUSE_MS = 500;
const GIVE_UP_MS = 120_000;

/** Undefined for a 503 and for a lost connection, neither of which tells what happened. */
type Try = Promise<JsonAnswer | undefined>;

/** Sends each request to the next replica, and again to another until one gives a verdict. */
export class RetryingClient {
  /** Tries after a request's first. */
  retries = 0;
  private turn = 0;
  /** Replicas that owe a late answer. They are passed over while any other is not. */
  private readonly silent = new Set<string>();

  constructor(
    private readonly replicas: { url: string }[],
    private readonly token?: string,
  ) {}

  /**
   * A refusal leaves the key unused, so an earlier try that is still waiting in a frozen replica may
   * yet succeed. Such a refusal is final only once those tries have ended and it is given again.
   */
  async send(request: JsonRequest, patienceMs = PATIENCE_MS): Promise<JsonAnswer> {
    const deadline = performance.now() + GIVE_UP_MS;
    let earlier: Try[] = [];
    for (let tries = 1; performance.now() < deadline; tries++) {
      const url = this.nextUrl();
      const attempt: Try = sendJson(url, { token: this.token, ...request }).then(
        (answer) => (answer.status === 503 ? undefined : answer),
        () => undefined,
      );
      const answer = await this.within(patienceMs, url, attempt);
      if (answer && (earlier.length === 0 || answer.status !== 409)) return answer;
      if (answer) {
        await Promise.all(earlier);
        earlier = [];
      } else {
        earlier.push(attempt);
      }
      this.retries++;
      await sleep(Math.min(tries * PAUSE_MS, MAX_PAUSE_MS));
    }
    throw new Error(`No replica answered ${request.path}`);
  }

  /** For a write with no key: a try that was given up on could undo a later write. */
  sendOneAtATime(request: JsonRequest): Promise<JsonAnswer> {
    return this.send(request, GIVE_UP_MS);
  }

  private nextUrl(): string {
    const responsive = this.replicas.filter(({ url }) => !this.silent.has(url));
    const candidates = responsive.length > 0 ? responsive : this.replicas;
    return candidates[this.turn++ % candidates.length]!.url;
  }

  private within(patienceMs: number, url: string, attempt: Try): Try {
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.silent.add(url);
        resolve(undefined);
      }, patienceMs);
      void attempt.then((answer) => {
        clearTimeout(timer);
        this.silent.delete(url);
        resolve(answer);
      });
    });
  }
}
