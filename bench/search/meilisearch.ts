import { setTimeout as sleep } from 'node:timers/promises';
import { askJson, startMeilisearch } from '../../scripts/harness/index.js';
import type { Context } from '../support/index.js';
import {
  CARD_FIELDS,
  documentOf,
  FACET_FIELDS,
  inBatches,
  SEARCHED,
  type Engine,
} from './engine.js';
import { PAGE_SIZE } from './workloads.js';

const INDEX = '/indexes/products';

interface Task {
  taskUid: number;
}

export async function loadMeilisearch(context: Context, size: number): Promise<Engine> {
  const { url, pid } = await context.own(startMeilisearch());
  const add = (body: object[]): Promise<Task> => askJson(url, { path: `${INDEX}/documents`, body });
  async function finish({ taskUid }: Task): Promise<void> {
    for (;;) {
      const task = await askJson<{ status: string }>(url, { path: `/tasks/${taskUid}` });
      if (task.status === 'succeeded') return;
      if (task.status === 'failed') throw new Error(`Meilisearch: ${JSON.stringify(task)}`);
      await sleep(100);
    }
  }

  const settings = {
    searchableAttributes: SEARCHED,
    filterableAttributes: FACET_FIELDS,
    displayedAttributes: CARD_FIELDS,
    typoTolerance: { disableOnAttributes: ['skus'] },
  };
  await finish(await askJson(url, { method: 'PATCH', path: `${INDEX}/settings`, body: settings }));
  await finish(await add([...inBatches(size)].flat().map(documentOf)));

  return {
    url,
    pid,
    httpOf: ({ q, filters }) => ({
      path: `${INDEX}/search`,
      body: {
        q,
        limit: PAGE_SIZE,
        matchingStrategy: 'all',
        ...(filters && {
          filter: [`categories = ${filters.categoryId}`, `color = ${filters.color}`],
          facets: FACET_FIELDS,
        }),
      },
    }),
    totalOf: (answer) => (answer as { estimatedTotalHits: number }).estimatedTotalHits,
    create: (product) => add([documentOf(product)]),
  };
}
