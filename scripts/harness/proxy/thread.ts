import { type MessagePort, parentPort, receiveMessageOnPort } from 'node:worker_threads';
import { type Ports, Relay } from './relay.js';

/** A call of one of a relay's methods. Its result comes back under the same id. */
export interface Command {
  id: number;
  method: keyof Relay;
  args: unknown[];
}

parentPort!.on('message', ({ ports, channel }: { ports: Ports; channel: MessagePort }) => {
  // A fault must hold for all that the test sends after it, so commands overtake the sockets' events.
  const relay = new Relay(ports, () => {
    for (let next; (next = receiveMessageOnPort(channel));) obey(next.message as Command);
  });

  function obey({ id, method, args }: Command): void {
    const outcome: unknown = Reflect.apply(relay[method], relay, args);
    Promise.resolve(outcome).then(
      (result) => channel.postMessage({ id, result }),
      (error: unknown) => channel.postMessage({ id, error }),
    );
  }
  channel.on('message', obey);
});
