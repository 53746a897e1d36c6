import { Controller, Get } from '@nestjs/common';
import type { Cached } from '../../cache/index.js';
import { CachedEndpoint } from '../../caching/index.js';
import { menuSchema, type Menu } from './menu.js';
import { MenuService } from './menu.service.js';

@Controller('index')
export class MenuController {
  constructor(private readonly menus: MenuService) {}

  @Get(['catalog.json', 'json/catalog.json'])
  @CachedEndpoint({
    summary: 'The storefront menu: the first three levels of the visible tree',
    access: 'public',
    returns: menuSchema,
  })
  menu(): Promise<Cached<Menu>> {
    return this.menus.menu();
  }
}
