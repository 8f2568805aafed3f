// The thread for heavy states. It is a second reader of the store and writer of the read models, as another process
// with the same data directory would be, so nothing but speed depends on which work comes here.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { Pipeline } from '#bus';
import type { RestOperation } from '#contract';
import { stringifyJson } from '#core';
import { dataDirectory } from '#local';
import { ReadModels } from '#store';
import { HANDLERS, PROJECTIONS, reactorsOf } from '../features.js';
import { openLedger } from '../open-ledger.js';
import {
  asBuffer,
  HEAVY_OPERATIONS,
  sendable,
  WORKER_THREAD,
  type FromWorker,
  type Job,
  type ToWorker,
  type WorkerSettings,
} from './messages.js';

const port = parentPort as MessagePort;
const send = (message: FromWorker): void => port.postMessage(message);

interface Opened {
  readonly models: ReadModels;
  readonly pipeline: Pipeline;
}

async function open({ env, waitingWriters }: WorkerSettings): Promise<Opened> {
  const ledger = await openLedger(env);
  try {
    const models = await ReadModels.open(ledger, {
      projections: PROJECTIONS,
      directory: dataDirectory(env),
      onError: (error, where) => send({ reported: sendable(error), where }),
      waiting: { counts: waitingWriters, thread: WORKER_THREAD },
      joins: true,
    });
    for (const reactor of reactorsOf(models)) models.addReactor(reactor);
    return { models, pipeline: new Pipeline(HANDLERS, { ledger, models }) };
  } catch (error) {
    await ledger.store.close();
    throw error;
  }
}

let opening: Promise<Opened> | undefined;

async function perform(job: Job): Promise<unknown> {
  // After a failure, such as an outage of the store, the next job tries again.
  const { models, pipeline } = await (opening ??= open(workerData as WorkerSettings).catch(
    (error: unknown) => {
      opening = undefined;
      throw error;
    },
  ));
  if (job.kind === 'check') return models.isFileSound();
  if (job.kind === 'turn') return models.takeTurn(job.consumer, job.partition, job.upTo);
  const operation = HEAVY_OPERATIONS[job.operation] as RestOperation;
  const { file } = job.input;
  const input = file ? { ...job.input, file: asBuffer(file) } : job.input;
  const result = await pipeline.run({ operation, caller: job.caller, input });
  const isJson = operation.result.kind !== 'file' && operation.result.kind !== 'nothing';
  return isJson ? new TextEncoder().encode(stringifyJson(result)) : result;
}

async function stop(): Promise<void> {
  const opened = await opening?.catch(() => undefined);
  await opened?.models.close();
  await opened?.models.ledger.store.close();
}

port.on('message', (message: ToWorker) => {
  if (message === 'stop') return void stop().finally(() => process.exit());
  const { id, job } = message;
  perform(job).then(
    (result) => send({ id, result }),
    (error: unknown) => send({ id, error: sendable(error) }),
  );
});
