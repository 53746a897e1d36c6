import { randomUUID } from 'node:crypto';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll } from 'vitest';
import {
  type Cluster,
  LOOPBACK,
  type Receiver,
  startCluster,
  startProxy,
  startReceiver,
  type TcpProxy,
} from '../../../scripts/harness/index.js';
import { sharedServers } from '../../support/servers.js';
import { clientOf } from '../../support/shop.js';
import { button, type OpenOptions, useBrowser } from './browser.js';
import { fillCatalog } from './catalog.js';

const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="4" height="3"/>';

/** Two built replicas behind nginx, and a browser. The fields are set once the tests run. */
export class ConsoleShop {
  cluster!: Cluster<any, any>;
  databaseLink!: TcpProxy;
  /** Another origin than the shop's. */
  pictureHost!: Receiver;
  admin!: ReturnType<typeof clientOf>;
  ids!: Awaited<ReturnType<typeof fillCatalog>>;
  readonly openAt = useBrowser();

  constructor() {
    beforeAll(() => this.start());
    afterAll(async () => {
      await this.cluster?.stop();
      await Promise.all([this.databaseLink?.stop(), this.pictureHost?.stop()]);
    });
  }

  private async start() {
    const servers = await sharedServers();
    this.databaseLink = await startProxy(servers.mysql.port);
    this.pictureHost = await startReceiver(({ response }) =>
      response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(PICTURE),
    );
    this.cluster = await startCluster({
      ...servers,
      replicas: 2,
      env: (_, { DATABASE_URL }) => ({
        DATABASE_URL: this.databaseLink.route(DATABASE_URL),
        WEBHOOK_HOSTS: LOOPBACK,
      }),
    });
    this.admin = clientOf(this.cluster.url, this.cluster.adminToken);
    this.ids = await fillCatalog(this);
  }

  post = async (path: string, body: object) =>
    (await this.admin.post(path).set('idempotency-key', randomUUID()).send(body).expect(201)).body;

  create = async (path: string, body: object): Promise<number> => (await this.post(path, body)).id;

  open = (place = '', options?: OpenOptions) =>
    this.openAt(`${this.cluster.url}/${place}`, options);

  connect = async (page: Page, token = this.cluster.adminToken) => {
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await button(page, 'Disconnect').waitFor();
  };

  openAsAdmin = async (place: string, options?: OpenOptions) => {
    const page = await this.open(place, options);
    await this.connect(page);
    return page;
  };
}
