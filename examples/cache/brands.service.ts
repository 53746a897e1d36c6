import { Inject, Injectable } from '@nestjs/common';
import { Cacheable, CacheEvict, CacheService, tagOf } from 'catalog-service/cache';
import { DataSource } from 'typeorm';
import { Brand } from './brand.js';

@Injectable()
export class BrandsService {
  constructor(
    @Inject(CacheService) readonly cache: CacheService,
    @Inject(DataSource) private readonly database: DataSource,
  ) {}

  @Cacheable({ prefix: 'brand', key: (id: number) => id, tags: (id) => [tagOf('brand', id)] })
  findOne(id: number): Promise<Brand | null> {
    return this.database.manager.findOneBy(Brand, { id });
  }

  @Cacheable({ prefix: 'brands', tags: () => [tagOf('brand')] })
  findAll(): Promise<Brand[]> {
    return this.database.manager.find(Brand, { order: { id: 'ASC' } });
  }

  @CacheEvict({ tags: (_found: boolean, id: number) => [tagOf('brand', id)] })
  async rename(id: number, name: string): Promise<boolean> {
    const { affected } = await this.cache.currentTransaction.update(Brand, { id }, { name });
    return affected === 1;
  }
}
