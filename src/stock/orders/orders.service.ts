import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { runAll } from '../../platform/database/bulk-sql.js';
import { Database } from '../../platform/database/database.js';
import { Problem } from '../../platform/problem.js';
import { Scheduler } from '../batching/scheduler.js';
import { keyedOperation, type Success } from '../operations/operation.js';
import type { FollowUpRequest } from '../operations/request.js';
import { skusOf } from '../part.js';
import { selectOrders, toOrders } from '../store/orders.js';
import { findReservations } from '../store/reservations.js';
import { findDeductionOrder } from './deduction-order.js';
import { newOrder, viewOfOrder, type Order } from './order.js';

/** What follows a sale: shipments, cancellations and returns. */
@Injectable()
export class OrdersService {
  constructor(
    private readonly database: Database,
    private readonly scheduler: Scheduler,
  ) {}

  async findOne(id: number): Promise<object> {
    return viewOfOrder(await this.load(id));
  }

  /** The batch looks for the order's row again, under the locks, and prefers it to this read. */
  async followUp(key: string, request: FollowUpRequest, actor: string | null): Promise<Success> {
    const arrivedAt = performance.now();
    const order = await this.load(request.orderId);
    const operation = { ...keyedOperation(key, request, actor), skus: skusOf(order.parts), order };
    return this.scheduler.submit(operation, arrivedAt);
  }

  private async load(id: number): Promise<Order> {
    const order = await this.database.read((db) => this.find(db, id));
    if (!order) throw Problem.notFound('order', id);
    return order;
  }

  private async find(db: EntityManager, id: number): Promise<Order | undefined> {
    const stored = toOrders(await runAll(db, selectOrders([id]))).get(id);
    if (stored) return stored;
    const reservation = (await findReservations(db, [id])).get(id);
    if (!reservation) return findDeductionOrder(db, id, this.database.forceIndex);
    return reservation.status === 'confirmed' ? newOrder(id, reservation) : undefined;
  }
}
