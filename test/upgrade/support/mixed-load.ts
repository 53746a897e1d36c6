import { expect } from 'vitest';
import { retryOn503 } from '../../support/steps.js';
import { ask, type Request } from './client.js';

type Replica = { url: string };

const BUYERS = 8;
/** `scarce` sells out, and `plenty` keeps orders going through after that. */
export const ON_HAND = { scarce: 40, plenty: 1_000_000 };
type Sku = keyof typeof ON_HAND;

const askPatiently = (replica: Replica, request: Request) =>
  retryOn503(() => ask(replica, request));

/** Buyers and an editor who work on one product through two replicas, and check each answer. */
export class MixedLoad {
  /** Units in the orders that were answered as sold. */
  readonly sold = { scarce: 0, plenty: 0 };
  private edits = 0;
  private orders = 0;

  private constructor(
    private readonly replicas: [Replica, Replica],
    private readonly productId: number,
  ) {}

  static async prepare(replicas: [Replica, Replica]): Promise<MixedLoad> {
    const body = { name: 'Under load', variants: variantsAt(0) };
    const product = await ask(replicas[0], { path: '/products', body });
    const items = Object.entries(ON_HAND).map(([sku, onHand]) => ({ sku, onHand }));
    const count = await ask(replicas[1], { path: '/stock/counts', key: 'load', body: { items } });
    expect([product.status, count.status]).toEqual([201, 201]);
    return new MixedLoad(replicas, product.body.id);
  }

  /** Keeps the load up while `work` runs, and until every buyer and the editor have had turns. */
  async during(work: () => Promise<unknown>): Promise<void> {
    let isOver = false;
    const repeat = async (step: () => Promise<void>) => {
      for (let turn = 0; turn < 6 || !isOver; turn++) await step();
    };
    const tasks = [
      work().finally(() => (isOver = true)),
      repeat(() => this.edit()),
      ...Array.from({ length: BUYERS }, () => repeat(() => this.buy())),
    ];
    await Promise.allSettled(tasks);
    await Promise.all(tasks);
  }

  /** Read your writes: what one replica has answered, the other shows at once. */
  private async edit(): Promise<void> {
    const [writer, reader] = this.inTurn(++this.edits);
    const path = `/products/${this.productId}`;
    const body = { name: `Edit ${this.edits}`, variants: variantsAt(this.edits) };
    expect(await askPatiently(writer, { method: 'PATCH', path, body })).toMatchObject({
      status: 200,
    });
    for (const replica of [reader, writer]) {
      expect((await askPatiently(replica, { path })).body).toMatchObject(body);
      for (const list of ['/products?sku=plenty', `/products?q=plenty+edit+${this.edits}`]) {
        expect((await askPatiently(replica, { path: list })).body).toMatchObject({ items: [body] });
      }
    }
    // Only the second replica, of this version, has the route. It sees the release's edits too.
    expect((await askPatiently(this.replicas[1], { path: '/search?q=plenty' })).body).toMatchObject(
      {
        items: [{ name: body.name, minPrice: `${this.edits}.00` }],
      },
    );
  }

  private async buy(): Promise<void> {
    const number = ++this.orders;
    const skus: Sku[] = number % 5 < 3 ? ['plenty', 'scarce'] : ['plenty'];
    const body = { items: skus.map((sku) => ({ sku, quantity: 1 })) };
    const kind = number % 3 === 0 ? 'reservations' : 'deductions';
    const request = { path: `/stock/${kind}`, key: `order-${number}`, body };

    // One key to both at once, as when a proxy sends a slow request on to the next replica.
    const replicas = this.inTurn(number);
    const answers = await Promise.all(replicas.map((each) => askPatiently(each, request)));
    const accepted = answers.filter(({ status }) => status === 201);
    for (const { body } of answers.filter((answer) => !accepted.includes(answer))) {
      expect(body).toMatchObject({ code: 'insufficient_stock', shortages: [{ sku: 'scarce' }] });
    }
    if (accepted.length === 0) return;
    const { id } = accepted[0]!.body;
    expect(accepted.at(-1)!.body.id, `both answers to ${request.key}`).toBe(id);

    if (kind === 'reservations') {
      const step = number % 4 < 3 ? 'confirm' : 'release';
      const path = `/stock/reservations/${id}/${step}`;
      const ends = replicas.map((each) => askPatiently(each, { method: 'POST', path }));
      expect(await Promise.all(ends)).toMatchObject([{ status: 200 }, { status: 200 }]);
      if (step === 'release') return;
    }
    for (const sku of skus) this.sold[sku]++;
  }

  private inTurn(turn: number): [Replica, Replica] {
    const [one, other] = this.replicas;
    return turn % 2 === 0 ? [one, other] : [other, one];
  }
}

/** Each edit changes the prices, and two in three change the order. */
function variantsAt(edit: number) {
  const variants = Object.keys(ON_HAND).map((sku) => ({ sku, price: `${edit}.00` }));
  return edit % 3 === 0 ? variants.reverse() : variants;
}
