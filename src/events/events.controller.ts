import { Controller, Get, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Endpoint } from '../platform/http/endpoint.js';
import { digits } from '../platform/schemas.js';
import { CURSOR_PATTERN } from './cursor.js';
import { EventFeed } from './event-feed.js';
import { EVENT_TYPES, eventAnswer, eventType, type EventType } from './event.js';

/** Below the time that the proxy waits for an answer. */
const MAX_WAIT_MS = 8000;

const eventsQuery = z.strictObject({
  after: z
    .string()
    .refine((after) => after === 'now' || CURSOR_PATTERN.test(after), {
      error: 'must be `now`, or a cursor that the feed returned',
    })
    .optional()
    .describe('The `cursor` of the page before, or `now`. Without it: the oldest event kept.'),
  last: digits(z.int().min(1).max(1000))
    .optional()
    .describe('Without `after`: start this many events, of any type, before the end'),
  types: z
    .string()
    .refine((list) => list.split(',').every((type) => eventType.safeParse(type).success), {
      error: `must be some of these, comma-separated: ${EVENT_TYPES.join(', ')}`,
    })
    .optional()
    .describe('Comma-separated, such as `product.created,product.deleted`. Without it: all.'),
  limit: digits(z.int().min(1).max(1000)).default(100),
  waitMs: digits(z.int().min(0).max(MAX_WAIT_MS))
    .default(0)
    .describe('If there is no event yet, how long to wait for one'),
});
type EventsQuery = z.output<typeof eventsQuery>;

const eventsAnswer = z.object({
  items: z.array(eventAnswer),
  cursor: z.string().describe('Pass it as `after`, also when `items` is empty'),
});

@Controller('events')
export class EventsController {
  constructor(private readonly feed: EventFeed) {}

  @Get()
  @Endpoint({
    summary: 'Follow what changes in the catalog and in stock',
    scope: 'events:read',
    returns: eventsAnswer,
    problems: { 410: ['cursor_expired'] },
  })
  async read(
    @Query({ schema: eventsQuery }) query: EventsQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const hangUp = new AbortController();
    reply.raw.once('close', () => hangUp.abort());
    const { entries, cursor } = await this.feed.read({
      ...query,
      after: await this.startOf(query),
      types: query.types?.split(',') as EventType[] | undefined,
      signal: hangUp.signal,
    });
    const items = entries.map((entry) => entry.json).join();
    reply.type('application/json; charset=utf-8').send(`{"items":[${items}],"cursor":"${cursor}"}`);
  }

  private async startOf({ after, last }: EventsQuery): Promise<string | undefined> {
    if (after === 'now') return this.feed.end();
    return after === undefined && last ? this.feed.beforeLast(last) : after;
  }
}
