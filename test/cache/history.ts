import fc from 'fast-check';
import { setTimeout as sleep } from 'node:timers/promises';
import { times } from '../support/steps.js';
import { isStale, type Node } from './support.js';

type Nodes = Pick<Node, 'http'>[];

/** A subject has one writer, which stores v1, v2, … in turn, and several views that show it. */
interface Subject {
  url: string;
  field: string;
  views: string[];
}

async function shopSubjects(nodes: Nodes): Promise<Subject[]> {
  // The menu names the second level, but not the roots.
  const { body: roots } = await nodes[0].http.get('/categories');
  const categoryId = roots[0].children[0].id;
  return [
    {
      url: `/categories/${categoryId}`,
      field: 'name',
      views: ['/index/catalog.json', '/categories', `/categories/${categoryId}`],
    },
    {
      url: '/products/1',
      field: 'name',
      views: ['/products/1', '/products?limit=3', '/search?q=mug-blue'],
    },
    { url: '/users/1', field: 'displayName', views: ['/users/1', '/users/list'] },
  ];
}

interface Write {
  url: string;
  version: number;
  answeredAt: number;
}

interface Read {
  url: string;
  view: string;
  version: number;
  beganAt: number;
}

/** Runs writers and readers on every replica until `during` ends, and records what they saw. */
export async function recordHistory(
  rig: { nodes: Nodes; subjects?: Subject[] },
  seed: number,
  during: (history: History) => Promise<void>,
) {
  const subjects = rig.subjects ?? (await shopSubjects(rig.nodes));
  const history = new History();
  const choices = fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns: 10_007 });
  let [running, turn] = [true, 0];
  const pick = <T>(options: T[]) => options[choices[turn++ % choices.length] % options.length];
  // A dead replica or a 503 proves nothing either way, so neither is recorded.
  const answered = async <T extends { status: number }>(request: PromiseLike<T>) => {
    const answer = await Promise.resolve(request).catch(() => undefined);
    if (answer?.status === 200) return answer;
    if (answer && answer.status !== 503) history.unexpected.push(answer.status);
    await sleep(20);
  };

  const writers = subjects.map(async ({ url, field }) => {
    for (let version = 1; running; version++) {
      const request = pick(rig.nodes)
        .http.patch(url)
        .send({ [field]: `<v${version}>` });
      if (await answered(request))
        history.writes.push({ url, version, answeredAt: performance.now() });
    }
  });
  // Readers keep to one replica each, so that a frozen one does not gather them all.
  const readers = times(6, async (lane) => {
    while (running) {
      const { url, views } = pick(subjects);
      const [view, beganAt] = [pick(views), performance.now()];
      const answer = await answered(rig.nodes[lane % 3].http.get(view));
      const version = Number(/<v(\d+)>/.exec(answer?.text ?? '')?.[1] ?? 0);
      if (answer && isStale(answer)) history.markedStale++;
      else if (answer) history.reads.push({ url, view, version, beganAt });
      // Still dozens of reads within each write's lease, and time left for a replica to restart.
      await sleep(10);
    }
  });
  try {
    await during(history);
  } finally {
    running = false;
    await Promise.all([...writers, ...readers]);
  }
  return history;
}

class History {
  writes: Write[] = [];
  reads: Read[] = [];
  unexpected: number[] = [];
  markedStale = 0;

  /** Unmarked answers that are older than a write answered before they were asked for. */
  get violations() {
    return this.reads.filter((read) =>
      this.writes.some(
        (write) =>
          write.url === read.url && write.answeredAt < read.beganAt && write.version > read.version,
      ),
    );
  }
}
