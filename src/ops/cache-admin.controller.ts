import { Body, Controller, Post } from '@nestjs/common';
import { z } from 'zod';
import { ALL, CachedTables, CacheService } from '../cache/index.js';
import { CacheWarmer } from '../caching/index.js';
import { Endpoint } from '../platform/http/endpoint.js';
import { Problem } from '../platform/problem.js';

const tag = z
  .string()
  .max(100)
  .regex(/^[a-z_]+(:[1-9]\d*)?$/, 'must be a table, such as product, or a row, such as product:7');

const invalidationSchema = z
  .strictObject({ tags: z.array(tag).min(1).max(10_000).optional(), all: z.boolean().optional() })
  .refine(({ tags, all }) => all || tags, 'must hold "tags", or "all": true');
type Invalidation = z.output<typeof invalidationSchema>;

const invalidatedSchema = z.object({ invalidated: z.array(z.string()) });
const warmedSchema = z.object({
  loaded: z.record(z.string(), z.int()).describe('How many entries of each kind are ready'),
});

@Controller('admin/cache')
export class CacheAdminController {
  constructor(
    private readonly cache: CacheService,
    private readonly tables: CachedTables,
    private readonly warmer: CacheWarmer,
  ) {}

  @Post('invalidate')
  @Endpoint({
    summary: 'Void cache entries on every replica',
    description: 'Answers once no replica will serve the old entries.',
    returns: invalidatedSchema,
  })
  async invalidate(
    @Body({ schema: invalidationSchema }) { tags = [], all }: Invalidation,
  ): Promise<z.output<typeof invalidatedSchema>> {
    // A misspelt tag would void nothing, and the caller would never learn of it.
    const known = [ALL, ...this.tables.tagNames];
    const unknown = tags.find((each) => !known.includes(each.split(':')[0]!));
    if (unknown) throw Problem.invalid('tags', `${unknown} is not one of ${known.join(', ')}`);
    const invalidated = all ? [ALL] : tags;
    await this.cache.invalidate(invalidated);
    return { invalidated };
  }

  @Post('warm')
  @Endpoint({ summary: 'Load the hot entries ahead of a rush', returns: warmedSchema })
  async warm(): Promise<z.output<typeof warmedSchema>> {
    return { loaded: await this.warmer.warm() };
  }
}
