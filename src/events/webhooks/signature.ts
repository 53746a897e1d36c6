import { createHmac, randomBytes } from 'node:crypto';

// Secrets and signatures as the Standard Webhooks specification 1.0 defines them.

const PREFIX = 'whsec_';
/** Several, so that repeating a rotation whose answer was lost keeps the receiver's secret. */
const MAX_SECRETS = 5;

export interface Secret {
  value: string;
  /** When it stops signing. Null for the newest. */
  until: number | null;
}

export function newSecret(): Secret {
  return { value: PREFIX + randomBytes(32).toString('base64'), until: null };
}

/** Puts a new secret first. The earlier ones go on signing for `overlapMs` at most. */
export function rotate(secrets: Secret[], now: number, overlapMs: number): Secret[] {
  const earlier = secrets.map(({ value, until }) => ({
    value,
    until: Math.min(until ?? Infinity, now + overlapMs),
  }));
  return [newSecret(), ...inUse(earlier, now)].slice(0, MAX_SECRETS);
}

export function inUse(secrets: Secret[], now: number): Secret[] {
  return secrets.filter(({ until }) => until === null || until > now);
}

/** The headers of one attempt, with a signature for each secret. */
export function signedHeaders(id: string, body: string, secrets: Secret[]): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signatures = secrets.map(({ value }) => {
    const key = Buffer.from(value.slice(PREFIX.length), 'base64');
    return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
  });
  return {
    'webhook-id': id,
    'webhook-timestamp': timestamp,
    'webhook-signature': signatures.join(' '),
  };
}
