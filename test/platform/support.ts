import { Logger } from '@nestjs/common';
import { inspect } from 'node:util';
import { onTestFinished, vi } from 'vitest';

/** Records what in-process shops log during this test. Gives the lines that contain some text. */
export function logged(level: 'log' | 'warn' | 'error') {
  const spy = vi.spyOn(Logger.prototype, level).mockReturnValue();
  onTestFinished(() => spy.mockRestore());
  return (text: string) =>
    spy.mock.calls.map((call) => inspect(call)).filter((line) => line.includes(text));
}
