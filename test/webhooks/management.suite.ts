import { expect, it } from 'vitest';
import { HOUR, type Webhooks } from './webhooks-of.js';
import { arrived, hold, subjects } from './support.js';

export function management({
  shop,
  moveClock,
  changeSettings,
  ownReceiver,
  subscribe,
  emit,
}: Webhooks) {
  it('checks the host when a URL is saved, and again at each delivery', async () => {
    const { receiver, patch, shows, caughtUp } = await subscribe();
    const other = await ownReceiver();
    const refused = { status: 422, body: { code: 'host_not_allowed' } };
    const create = (url: string) => shop.admin.post('/admin/webhooks').send({ url });
    const byName = `http://localhost:${other.port}/`;
    expect(await create(byName)).toMatchObject(refused);
    expect(await create(`http://127.0.0.1@localhost:${other.port}/`)).toMatchObject(refused);
    expect(await patch({ url: byName })).toMatchObject(refused);

    const restore = changeSettings({ WEBHOOK_HOSTS: [`127.0.0.1:${other.port}`] });
    expect(await create(receiver.url)).toMatchObject(refused);
    const ids = await emit();
    await shows({ lastFailure: { reason: 'host_not_allowed' } });
    expect(receiver.requests).toEqual([]);
    restore();
    moveClock(HOUR);
    await caughtUp();
    expect(subjects(receiver)).toEqual(ids);
  });

  it('lets no answer in flight undo a change of its URL or its cursor', async () => {
    const { receiver, patch, caughtUp, read } = await subscribe(hold);
    const next = await ownReceiver(hold);
    const ids = await emit(3);
    const [toOld] = await arrived(receiver, 1);
    await patch({ url: next.url }).expect(200);
    toOld.response.writeHead(410).end();

    const [toNew] = await arrived(next, 1);
    await patch({ after: 'now' }).expect(200);
    next.answer = 200;
    toNew.response.end();
    const [later] = await emit();
    await arrived(next, 2);
    await caughtUp();
    expect(subjects(next)).toEqual([ids[0], later]);
    expect(await read()).toMatchObject({ status: 'active' });
  });

  it('sends nothing more once it is paused or deleted', async () => {
    const [paused, deleted, witness] = [
      await subscribe(hold),
      await subscribe(hold),
      await subscribe(),
    ];
    await emit(2);
    const held = [...(await arrived(paused.receiver, 1)), ...(await arrived(deleted.receiver, 1))];
    await paused.patch({ status: 'paused' }).expect(200);
    await shop.admin.delete(deleted.path).expect(204);
    for (const { response } of held) response.end();
    await emit();
    await arrived(witness.receiver, 3);
    await paused.shows({ status: 'paused', lag: { events: 2 } });
    expect([paused, deleted].map(({ receiver }) => receiver.requests.length)).toEqual([1, 1]);
    await shop.admin.get(deleted.path).expect(404);
  });

  it('takes back what it shows, pages its list, and refuses bad input', async () => {
    const [one, two] = [await subscribe(), await subscribe()];
    const shown = await one.read();
    expect((await one.patch(shown).expect(200)).body).toEqual(shown);
    const page = (await shop.admin.get('/admin/webhooks?limit=1')).body;
    const rest = (await shop.admin.get(`/admin/webhooks?cursor=${page.nextCursor}`)).body;
    expect([...page.items, ...rest.items].map(({ id }) => id)).toEqual([one.id, two.id]);

    const { port } = one.receiver;
    for (const [field, value] of [
      ['url', `ftp://127.0.0.1:${port}/`],
      ['url', `http://a:%zz@127.0.0.1:${port}/`],
      ['types', []],
      ['types', ['product.renamed']],
      ['status', 'disabled'],
      ['after', 'yesterday'],
      ['secret', 'mine'],
    ] as const) {
      expect((await one.patch({ [field]: value }).expect(400)).body.detail).toContain(field);
    }
    await shop.admin.get(`${one.path}?verbose=1`).expect(400);
    expect(await one.read()).toEqual(shown);
  });

  it('allows 50, however many are asked for at once', async () => {
    const { url } = await ownReceiver();
    const create = () => shop.admin.post('/admin/webhooks').send({ url });
    for (let n = 0; n < 46; n++) await create().expect(201);
    const answers = await Promise.all(Array.from({ length: 8 }, create));
    const refused = answers.filter(({ status }) => status !== 201);
    expect(refused.map(({ body }) => body.code)).toEqual(Array(4).fill('too_many_webhooks'));
  });
}
