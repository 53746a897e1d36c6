import { Injectable } from '@nestjs/common';
import { CacheableResponse, Cached, CacheService, tagOf } from '../../cache/index.js';
import { Database } from '../../platform/database/database.js';
import { findTree } from '../categories/category-views.js';
import { MENU_DEPTH, toMenu, type Menu } from './menu.js';

@Injectable()
export class MenuService {
  constructor(
    readonly cache: CacheService,
    private readonly database: Database,
  ) {}

  @CacheableResponse({ prefix: 'menu', tags: () => [tagOf('category')], staleIfDown: true })
  async menu(): Promise<Cached<Menu>> {
    const roots = await this.database.read((db) => findTree(db, MENU_DEPTH, 'public'));
    return Cached.of(toMenu(roots));
  }
}
