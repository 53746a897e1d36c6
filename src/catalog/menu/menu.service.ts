import { Injectable } from '@nestjs/common';
import { CacheableResponse, Cached, CacheService, tagOf } from '../../cache/index.js';
import { CategoryTrees } from '../categories/category-trees.js';
import { MENU_DEPTH, toMenu, type Menu } from './menu.js';

@Injectable()
export class MenuService {
  constructor(
    readonly cache: CacheService,
    private readonly trees: CategoryTrees,
  ) {}

  @CacheableResponse({ prefix: 'menu', tags: () => [tagOf('category')], staleIfDown: true })
  async menu(): Promise<Cached<Menu>> {
    const roots = await this.trees.find(MENU_DEPTH, 'public');
    return Cached.ofLarge(toMenu(roots));
  }
}
