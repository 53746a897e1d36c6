import { Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { CachedTables } from '../cache/index.js';
import { TokenDirectory } from './token-directory.js';
import { TOKEN_TABLE, TokenEntity } from './token.entity.js';
import { TokensController } from './tokens.controller.js';
import { TokensService } from './tokens.service.js';

@Module({
  imports: [TypeOrmModule.forFeature([TokenEntity])],
  controllers: [TokensController],
  providers: [TokensService, TokenDirectory],
})
export class TokensModule {
  constructor(tables: CachedTables) {
    tables.add(TOKEN_TABLE);
  }
}
