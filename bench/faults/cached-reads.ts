import { setTimeout as sleep } from 'node:timers/promises';
import { askJson, type Cluster } from '../../scripts/harness/index.js';
import { RetryingClient } from '../../test/stock/traffic/retrying-client.js';
import { anyOf } from '../../test/stock/traffic/shopper.js';

const PRODUCTS = 4;
const READERS = 256;
const EDIT_PAUSE_MS = 100;

/** Something with one editor, who names it v1, v2 and so on, and the answers that show its name. */
interface Subject {
  path: string;
  views: string[];
  /** The latest version whose write has been answered. */
  version: number;
}

const nameOf = (version: number): string => `Edited v${version}v`;

/** Reads of products, lists, searches and the menu, each held against the edits answered before it. */
export class CachedReads {
  reads = 0;
  edits = 0;
  /** Last good copies, served while the database was away. They say so in `Cache-Status`. */
  markedStale = 0;
  readonly stale: string[] = [];
  readonly client: RetryingClient;
  private readonly subjects: Subject[] = [];

  constructor(private readonly cluster: Cluster) {
    this.client = new RetryingClient(cluster.replicas);
  }

  async prepare(): Promise<void> {
    const { url, adminToken: token } = this.cluster;
    const create = async (path: string, body: object) =>
      (await askJson(url, { path, token, body })).id;
    const name = nameOf(0);
    const id = await create('/categories', {
      name,
      parentId: await create('/categories', { name: 'Root' }),
    });
    const path = `/categories/${id}`;
    this.subjects.push({ path, views: [path, '/categories', '/index/catalog.json'], version: 0 });

    for (let n = 0; n < PRODUCTS; n++) {
      const sku = `edited${n}`;
      const path = `/products/${await create('/products', { name, variants: [{ sku, price: '1' }] })}`;
      const views = [path, `/products?sku=${sku}`, `/products?q=${sku}`, `/search?q=${sku}`];
      this.subjects.push({ path, views, version: 0 });
    }
  }

  /** `isAhead` holds the readers back, so that reads are spread over the whole run. */
  async run(goesOn: () => boolean, isAhead: () => boolean): Promise<void> {
    const editors = this.subjects.map(async (subject) => {
      while (goesOn()) await this.edit(subject);
    });
    const readers = Array.from({ length: READERS }, async () => {
      while (goesOn()) await (isAhead() ? sleep(20) : this.read(anyOf(this.subjects)));
    });
    await Promise.all([...editors, ...readers]);
  }

  private async edit(subject: Subject): Promise<void> {
    const { path } = subject;
    const body = { name: nameOf(subject.version + 1) };
    const request = { method: 'PATCH', path, body, token: this.cluster.adminToken };
    const { status, text } = await this.client.sendOneAtATime(request);
    if (status !== 200) throw new Error(`PATCH ${path}: ${text}`);
    subject.version++;
    this.edits++;
    // The editor's own read is the one most likely to meet an old entry.
    await this.read(subject);
    await sleep(EDIT_PAUSE_MS);
  }

  private async read({ views, version }: Subject): Promise<void> {
    const path = anyOf(views);
    const { status, headers, text } = await this.client.send({ path });
    const shown = /Edited v(\d+)v/.exec(text)?.[1];
    if (status !== 200 || !shown) throw new Error(`${path}: ${status} ${text}`);
    this.reads++;
    if (headers['cache-status']?.includes('detail=stale')) this.markedStale++;
    else if (Number(shown) < version) this.stale.push(`${path} shows v${shown} after v${version}`);
  }
}
