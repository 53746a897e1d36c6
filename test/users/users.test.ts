import { expect, test } from 'vitest';
import { describeShop } from '../support/shop.js';

describeShop('users', (shop) => {
  const create = (username: string, fields = {}) =>
    shop.admin.post('/users').send({ username, email: `${username}@example.com`, ...fields });

  test('a user is created, changed and deleted, and the cached reads follow', async () => {
    await shop.service.get('/users/list').expect(200, {});
    const { body: ada } = await create('ada', { displayName: 'Ada 🦊' }).expect(201);
    expect(ada).toEqual({
      id: 1,
      username: 'ada',
      email: 'ada@example.com',
      displayName: 'Ada 🦊',
    });
    await shop.service.get('/users/list').expect(200, { 1: ada });
    await shop.service.get('/users/list').expect('Cache-Status', /hit/);

    const renamed = { ...ada, username: 'Ada', displayName: null };
    await shop.admin
      .patch('/users/1')
      .send({ username: 'Ada', displayName: null })
      .expect(200, renamed);
    await shop.service.get('/users/1').expect(200, renamed).expect('Cache-Status', /hit/);
    await shop.service.get('/users/list').expect(200, { 1: renamed });
    await shop.admin.patch('/users/1').send({}).expect(200, renamed);
    await shop.admin
      .patch('/users/1')
      .send({ ...renamed, id: 7 })
      .expect(200, renamed);

    await shop.admin.delete('/users/1').expect(204);
    await shop.service.get('/users/1').expect(404, /user_not_found/);
    await shop.service.get('/users/list').expect(200, {});
    await shop.admin.delete('/users/1').expect(404);
    await shop.admin.patch('/users/1').send({ username: 'x' }).expect(404);
  });

  test('a name or an email is taken in any letter case, but accents count', async () => {
    const { body: emile } = await create('émile').expect(201);
    await create('ÉMILE', { email: 'other@example.com' }).expect(409, /username_taken/);
    await create('other', { email: 'Émile@Example.com' }).expect(409, /email_taken/);
    await create('emile').expect(201);
    await shop.admin.patch(`/users/${emile.id}`).send({ username: 'Emile' }).expect(409);
    await create('İ'.repeat(255), { email: 'long@example.com' }).expect(201);
  });

  test('of twenty who ask for one name at once, one gets it', async () => {
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, n) => create('popular', { email: `${n}@example.com` })),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual([201, ...Array(19).fill(409)]);
  });

  test('pages hold every user once, in order of id', async () => {
    await Promise.all(['p1', 'p2', 'p3', 'p4', 'p5'].map((name) => create(name).expect(201)));
    const paged = [];
    for (let cursor = ''; cursor !== null;) {
      const { body } = await shop.service.get('/users').query({ limit: 2, cursor }).expect(200);
      paged.push(...body.items);
      cursor = body.nextCursor;
    }
    expect(paged).toEqual(Object.values((await shop.service.get('/users/list')).body));
    await shop.service.get('/users?cursor=nonsense').expect(400, /cursor/);
    await shop.service.get('/users?limit=201').expect(400, /limit/);
  });

  test('the whole list is refused past 100,000 users, and names the limit', async () => {
    await shop.sql('DELETE FROM user');
    const tens = `(${Array.from({ length: 10 }, (_, n) => `SELECT ${n} AS n`).join(' UNION ')})`;
    const crossed = [...'abcde'].map((alias) => `${tens} ${alias}`).join();
    await shop.sql(`INSERT INTO user (username, email) SELECT 'u', 'e' FROM ${crossed}`);
    await shop.admin
      .post('/admin/cache/invalidate')
      .send({ tags: ['user'] })
      .expect(200);
    const { body } = await shop.service.get('/users/list').expect(200);
    expect(Object.keys(body)).toHaveLength(100_000);
    await create('one-too-many').expect(201);
    await shop.service.get('/users/list').expect(422, /100000 users/);
  });
});
