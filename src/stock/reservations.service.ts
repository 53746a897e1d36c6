import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import { Database } from '../platform/database/database.js';
import { readCursor, toPage, type Page, type PageQuery } from '../platform/pagination.js';
import { Problem } from '../platform/problem.js';
import { id as idSchema } from '../platform/schemas.js';
import { Scheduler } from './batching/scheduler.js';
import { SharedReader } from './batching/shared-reader.js';
import { keyedOperation, type Success } from './operations/operation.js';
import type { EditRequest, Step } from './operations/request.js';
import { skusOf } from './part.js';
import { isOverdue, viewOf, type Reservation } from './reservation.js';
import { StockClock } from './stock-clock.js';
import { findReservations, searchReservations } from './store/reservations.js';
import type { ReservationFilter } from './store/reservations.js';

/** An edit may repeat these, as when it sends back what it has read. */
interface FixedFields {
  reference?: string | null;
  awaitsShipment?: boolean;
  locations?: string[];
  split?: boolean;
}

/** Reservations after they are made. One reservation is returned as JSON. */
@Injectable()
export class ReservationsService {
  private readonly reader = new SharedReader((ids: number[]) =>
    this.database.read((db) => findReservations(db, ids), { pool: 'checkout' }),
  );

  constructor(
    private readonly database: Database,
    private readonly scheduler: Scheduler,
    private readonly clock: StockClock,
  ) {}

  /** It says `expired` only once that is committed, or a confirmation could still come first. */
  async findOne(id: number): Promise<string> {
    const reservation = await this.load(id);
    if (isOverdue(reservation, this.clock.now())) return this.step(id, { kind: 'expire' }, null);
    return JSON.stringify({ id, ...viewOf(reservation) });
  }

  async search(query: PageQuery & ReservationFilter): Promise<Page<object>> {
    const afterId = readCursor(query.cursor, idSchema) ?? 0;
    const found = await this.database.snapshot((db) =>
      searchReservations(db, query, afterId, query.limit + 1, this.database.forceIndex),
    );
    const views = found.map((reservation) => ({ id: reservation.id, ...viewOf(reservation) }));
    return toPage(views, query.limit, (view) => view.id);
  }

  /** This read only finds which SKUs to lock. The batch reads the status again, under the locks. */
  async step(id: number, request: Step, actor: string | null): Promise<string> {
    const arrivedAt = performance.now();
    const operation = {
      request,
      skus: skusOf((await this.load(id)).parts),
      reservationId: id,
      actor,
    };
    return (await this.scheduler.submit(operation, arrivedAt)).answer();
  }

  async edit(
    key: string,
    request: EditRequest,
    fixed: FixedFields,
    actor: string | null,
  ): Promise<Success> {
    const arrivedAt = performance.now();
    const reservation = await this.load(request.reservationId);
    refuseChanges(reservation, fixed);
    const { id, parts, options } = reservation;
    const operation = keyedOperation(key, request, actor);
    const skus = skusOf(parts, operation.skus);
    const customer = request.customer ?? options.customer;
    return this.scheduler.submit({ ...operation, skus, reservationId: id, customer }, arrivedAt);
  }

  private async load(id: number): Promise<Reservation> {
    const reservation = (await this.reader.read([id])).get(id);
    if (!reservation) throw Problem.notFound('reservation', id);
    return reservation;
  }
}

function refuseChanges({ reference, options }: Reservation, sent: FixedFields): void {
  const stored: FixedFields = { reference, awaitsShipment: false, split: true, ...options };
  const errors = (Object.keys(sent) as (keyof FixedFields)[])
    .filter((field) => !isDeepStrictEqual(sent[field], stored[field]))
    .map((field) => ({ field, message: 'cannot be changed by an edit' }));
  if (errors.length > 0) throw Problem.invalidFields(errors);
}
