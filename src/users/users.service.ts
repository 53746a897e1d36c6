import { Injectable } from '@nestjs/common';
import {
  CacheableResponse,
  Cached,
  CacheEvict,
  CachePut,
  CacheService,
  tagOf,
} from '../cache/index.js';
import { checkIfMatch } from '../caching/index.js';
import { Database } from '../platform/database/database.js';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { id } from '../platform/schemas.js';
import { deleteUser, findUser, findUsers, insertUser, lockUser, updateUser } from './user-store.js';
import type { NewUser, User, UserChanges, UsersById } from './user.schemas.js';

const MAX_LISTED = 100_000;

@Injectable()
export class UsersService {
  constructor(
    readonly cache: CacheService,
    private readonly database: Database,
  ) {}

  async byId(): Promise<Cached<UsersById>> {
    const detail = `This list holds ${MAX_LISTED} users at most. Page through GET /users instead.`;
    return (await this.loadAll()).orThrow(() => new Problem(422, 'too_many_users', detail));
  }

  @CacheableResponse({ prefix: 'user', key: (id: number) => id, tags: (id) => [tagOf('user', id)] })
  async findOne(id: number): Promise<Cached<User | null>> {
    return Cached.of(await this.database.read((db) => findUser(db, id)));
  }

  @CacheableResponse({
    prefix: 'user-page',
    key: ({ limit, cursor = '' }: PageQuery) => `${limit}:${cursor}`,
    tags: () => [tagOf('user')],
  })
  async page({ limit, cursor }: PageQuery): Promise<Cached<Page<User>>> {
    const afterId = readCursor(cursor, id) ?? 0;
    const users = await this.database.read((db) => findUsers(db, afterId, limit + 1));
    return Cached.of(toPage(users, limit, (user) => user.id));
  }

  @CacheEvict({ tags: (user: User) => [tagOf('user', user.id)] })
  create(user: NewUser): Promise<User> {
    return this.database.transaction((tx) => insertUser(tx, user));
  }

  @CachePut({
    tags: (user: User) => [tagOf('user', user.id)],
    reload: (users: UsersService, user) => users.findOne(user.id),
  })
  update(id: number, changes: UserChanges, ifMatch?: string): Promise<User> {
    return this.database.transaction(async (tx) => {
      const user = await lockUser(tx, id, this.database.forUpdate);
      await checkIfMatch(ifMatch, user);
      return updateUser(tx, user, changes);
    });
  }

  @CacheEvict({ tags: (_: void, id: number) => [tagOf('user', id)] })
  remove(id: number, ifMatch?: string): Promise<void> {
    return this.database.transaction(async (tx) => {
      await checkIfMatch(ifMatch, await lockUser(tx, id, this.database.forUpdate));
      await deleteUser(tx, id);
    });
  }

  /** Null if there are too many, so that the refusal is cached too. */
  @CacheableResponse({ prefix: 'users', tags: () => [tagOf('user')] })
  private async loadAll(): Promise<Cached<UsersById | null>> {
    const users = await this.database.read((db) => findUsers(db, 0, MAX_LISTED + 1));
    const fits = users.length <= MAX_LISTED;
    return Cached.of(fits ? Object.fromEntries(users.map((user) => [user.id, user])) : null);
  }
}
