#!/usr/bin/env node
import 'reflect-metadata';
import { program } from './cli/program.js';

try {
  await program.parseAsync();
} catch (error) {
  console.error(`catalog-service: ${(error as Error).message}`);
  // A start that failed half-way may have left connections open.
  process.exit(1);
}
