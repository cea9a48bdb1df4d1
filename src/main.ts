#!/usr/bin/env node
import 'reflect-metadata';
import { program } from './cli/program';
import './features';
import { SetupError } from './platform';

program.parseAsync().catch((error: unknown) => {
  console.error(error instanceof SetupError ? error.message : (error as Error).stack);
  process.exit(1);
});
