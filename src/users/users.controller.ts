import { Body, Controller, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import type { Cached } from '../cache/index.js';
import {
  CachedEndpoint,
  ConditionalEndpoint,
  EndpointWithEtag,
  IfMatch,
} from '../caching/index.js';
import { pageOf, pageQuery, type Page, type PageQuery } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { idParam } from '../platform/schemas.js';
import { newUserSchema, userChangesSchema, usersByIdSchema, userSchema } from './user.schemas.js';
import type { NewUser, User, UserChanges, UsersById } from './user.schemas.js';
import { UsersService } from './users.service.js';

const notFound = { 404: ['user_not_found'] };
const taken = { 409: ['username_taken', 'email_taken'] };

@Controller('users')
export class UsersController {
  constructor(private readonly users: UsersService) {}

  @Get('list')
  @CachedEndpoint({
    summary: 'Every user, keyed by id',
    scope: 'users:read',
    returns: usersByIdSchema,
    problems: { 422: ['too_many_users'] },
  })
  byId(): Promise<Cached<UsersById>> {
    return this.users.byId();
  }

  @Get()
  @CachedEndpoint({ summary: 'A page of users', scope: 'users:read', returns: pageOf(userSchema) })
  page(@Query({ schema: pageQuery }) query: PageQuery): Promise<Cached<Page<User>>> {
    return this.users.page(query);
  }

  @Get(':id')
  @CachedEndpoint({
    summary: 'One user',
    scope: 'users:read',
    returns: userSchema,
    problems: notFound,
  })
  async findOne(@Param('id', { schema: idParam }) id: number): Promise<Cached<User>> {
    return (await this.users.findOne(id)).orThrow(() => Problem.notFound('user', id));
  }

  @Post()
  @EndpointWithEtag({
    summary: 'Create a user',
    scope: 'users:write',
    status: 201,
    returns: userSchema,
    problems: taken,
  })
  create(@Body({ schema: newUserSchema }) user: NewUser): Promise<User> {
    return this.users.create(user);
  }

  @Patch(':id')
  @ConditionalEndpoint({
    summary: 'Change a user',
    scope: 'users:write',
    returns: userSchema,
    problems: { ...notFound, ...taken },
  })
  update(
    @Param('id', { schema: idParam }) id: number,
    @Body({ schema: userChangesSchema }) changes: UserChanges,
    @IfMatch() ifMatch?: string,
  ): Promise<User> {
    return this.users.update(id, changes, ifMatch);
  }

  @Delete(':id')
  @ConditionalEndpoint({
    summary: 'Delete a user',
    scope: 'users:write',
    status: 204,
    problems: notFound,
  })
  remove(@Param('id', { schema: idParam }) id: number, @IfMatch() ifMatch?: string): Promise<void> {
    return this.users.remove(id, ifMatch);
  }
}
