import { Body, Controller, Get, Inject, NotFoundException, Param, Patch } from '@nestjs/common';
import { z } from 'zod';
import type { Brand } from './brand.js';
import { BrandsService } from './brands.service.js';

const brandId = { schema: z.coerce.number().pipe(z.int32()) };
const renaming = z.object({ name: z.string().min(1).max(255) });

@Controller('brands')
export class BrandsController {
  constructor(@Inject(BrandsService) private readonly brands: BrandsService) {}

  @Get()
  findAll(): Promise<Brand[]> {
    return this.brands.findAll();
  }

  @Get(':id')
  async findOne(@Param('id', brandId) id: number): Promise<Brand> {
    const brand = await this.brands.findOne(id);
    if (!brand) throw new NotFoundException();
    return brand;
  }

  @Patch(':id')
  async rename(
    @Param('id', brandId) id: number,
    @Body({ schema: renaming }) { name }: z.output<typeof renaming>,
  ): Promise<Brand> {
    if (!(await this.brands.rename(id, name))) throw new NotFoundException();
    return { id, name };
  }
}
