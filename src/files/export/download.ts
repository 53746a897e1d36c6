import type { FastifyReply } from 'fastify';
import { once } from 'node:events';
import type { OutgoingHttpHeaders } from 'node:http';
import { supervise } from '../../platform/async.js';

/** The client left, or stopped reading. */
export class DownloadAbandoned extends Error {}

/** A CSV answer that is sent in pieces. Until the first, a failure can still be an error answer. */
export class Download {
  constructor(
    private readonly reply: FastifyReply,
    private readonly fileName: string,
    private readonly stallLimitMs: number,
  ) {}

  get hasBegun(): boolean {
    return this.reply.raw.headersSent;
  }

  async write(piece: Buffer): Promise<void> {
    const { raw } = this.reply;
    this.assertOpen();
    this.begin();
    if (raw.write(piece)) return;
    await supervise(once(raw, 'drain'), (waitedMs) => {
      this.assertOpen();
      if (waitedMs >= this.stallLimitMs) throw new DownloadAbandoned('The client stopped reading');
    });
  }

  end(): void {
    this.begin();
    this.reply.raw.end();
  }

  /** A reset, since to an HTTP/1.0 client or proxy an orderly close is the end of the file. */
  cutOff(): void {
    this.reply.raw.socket?.resetAndDestroy();
  }

  private begin(): void {
    if (this.hasBegun) return;
    const { reply } = this;
    reply.type('text/csv; charset=utf-8');
    reply.header('content-disposition', `attachment; filename="${this.fileName}"`);
    reply.hijack().raw.writeHead(200, reply.getHeaders() as OutgoingHttpHeaders);
  }

  private assertOpen(): void {
    const { destroyed, writableEnded } = this.reply.raw;
    if (destroyed || writableEnded) throw new DownloadAbandoned('The client left');
  }
}
