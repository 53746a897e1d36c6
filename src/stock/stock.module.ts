import { Module } from '@nestjs/common';
import { EventsModule } from '../events/index.js';
import { AvailabilityService } from './availability.service.js';
import { Backlog } from './batching/backlog.js';
import { BatchWriter } from './batching/batch-writer.js';
import { Scheduler } from './batching/scheduler.js';
import { ExpirySweeper } from './expiry-sweeper.js';
import { AvailabilityController } from './http/availability.controller.js';
import { LocationsController } from './http/locations.controller.js';
import { StockOperationsController } from './http/operations.controller.js';
import { OrdersController } from './http/orders.controller.js';
import { ReservationsController } from './http/reservations.controller.js';
import { StockController } from './http/stock.controller.js';
import { LocationsService } from './locations/locations.service.js';
import { OrdersService } from './orders/orders.service.js';
import { ReservationsService } from './reservations.service.js';
import { RetentionJob } from './retention/retention-job.js';
import { SaleRegistry } from './sales/sale-registry.js';
import { SaleScreen } from './sales/sale-screen.js';
import { SkuRegistry } from './sku-registry.js';
import { StockAudit } from './audit/stock-audit.js';
import { StockClock } from './stock-clock.js';
import { StockCounters } from './stock-counters.js';
import { StockEditor } from './stock-editor.js';
import { StockService } from './stock.service.js';

@Module({
  imports: [EventsModule],
  controllers: [
    StockController,
    LocationsController,
    StockOperationsController,
    ReservationsController,
    OrdersController,
    AvailabilityController,
  ],
  providers: [
    AvailabilityService,
    Backlog,
    BatchWriter,
    ExpirySweeper,
    LocationsService,
    OrdersService,
    ReservationsService,
    RetentionJob,
    SaleRegistry,
    SaleScreen,
    Scheduler,
    SkuRegistry,
    StockAudit,
    StockClock,
    StockCounters,
    StockEditor,
    StockService,
  ],
  exports: [RetentionJob, SaleRegistry, SkuRegistry, StockCounters, StockEditor],
})
export class StockModule {}
