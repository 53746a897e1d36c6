import { Injectable } from '@nestjs/common';
import { Cached, type Payload } from '../cache/index.js';
import { Overload } from '../platform/overload.js';
import { Problem } from '../platform/problem.js';
import { LiveIndex, type IndexReport, type Patience } from './following/live-index.js';
import { SaleFollower } from './following/sale-follower.js';
import { StockFollower } from './following/stock-follower.js';
import type { SearchRequest } from './search-query.js';
import type { SearchAnswer } from './search.schemas.js';
import { TimeSlices } from './time-slices.js';

/** Long, since only a stale answer can stand in. A proxy waits 10 s. */
const PATIENCE: Patience = { changesMs: 4000, rebuildMs: 8000 };
/** Enough for a small shop never to be seen unready. */
const PATIENCE_OF_READINESS: Patience = { changesMs: 1000, rebuildMs: 1000 };

export type SearchReport = IndexReport & { answers: { current: number; stale: number } };

/** Answers each search from the index. It keeps no answers, so a write voids none. */
@Injectable()
export class SearchService {
  private readonly answers = { current: 0, stale: 0 };
  private readonly slices: TimeSlices;

  constructor(
    private readonly live: LiveIndex,
    private readonly stock: StockFollower,
    private readonly sales: SaleFollower,
    overload: Overload,
  ) {
    this.slices = new TimeSlices(overload);
  }

  get report(): SearchReport {
    return { ...this.live.report, answers: { ...this.answers } };
  }

  /** Refuses until the index is built for the first time. */
  async assertReady(): Promise<void> {
    if (this.live.state === 'building') await this.live.catchUp(PATIENCE_OF_READINESS);
    if (this.live.state === 'building') throw stillBuilding();
  }

  async search(request: SearchRequest): Promise<Cached<SearchAnswer>> {
    const { live, stock, sales } = this;
    const isCurrent =
      (live.isCurrent && stock.isFresh() && sales.isCurrent()) ||
      (await live.catchUp(PATIENCE, () => [stock.catchUp(), sales.catchUp()]));
    const payload = await this.slices.run(() => this.answer(request));
    this.answers[isCurrent ? 'current' : 'stale']++;
    return new Cached(payload, isCurrent ? 'memory' : 'stale');
  }

  private answer(request: SearchRequest): Payload {
    const { live, sales } = this;
    if (live.state === 'building') throw stillBuilding();
    if (live.state === 'off') {
      throw new Problem(503, 'search_off', 'This shop has more products than search may hold.');
    }
    sales.applyPeriod();
    const { total, items, facets, correctedQuery } = live.index.search(request);
    return Cached.of({ total, page: request.page, items, facets, correctedQuery }).payload;
  }
}

function stillBuilding(): Problem {
  return new Problem(503, 'index_building', 'The search index is being built. Try again shortly.');
}
