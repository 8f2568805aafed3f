import { deflateRawSync, inflateRawSync } from 'node:zlib';

/** A longer envelope is left as it is. */
export const MAX_PACKED_BYTES = 64 * 1024;

/** What packed envelopes have in common. It is part of the stored format, so it can never change. */
const DICTIONARY = [
  '"pastRejections":[{"print":"","number":"doubts":{"count":"targeting":"inline":"',
  '"head":{"state":"","key":"-0","job":{"grant":{"role":"planner","scope":"*","hash":"","startedWith":""},',
  '"leaseMs":30000,"tapped":true,"version":1,"actor":"","commit":""},"lastSeenAt":"Z","records":,"nextCall":',
  ',"openMutations":[],"artifacts":{"plan-json":{"key":"]},"plan-file":{"key":"]}},"mutatedAt":0,"settledAt":0,',
  '"ending":{"outcome":"planned","exitCode":0}}}"data":{"outcome":"succeeded","exitCode":0},',
  '"data":{"lockId":"","data":{"id":"","operation":"OperationTypePlan","who":"","engineVersion":"1.","created":"',
  'Z","request":"","endedRuns":[""]},"head":{"generation":0,"lock":{"id":"","acquiredAt":"Z"},"pastLocks":["',
  '"],"latest":{"document":{"key":"-0","packs":[]},"size":,"digest":"","serial":"","lineage":"","version":},',
  '"latestLockId":"","highestSerial":"","runLocks":[{"runId":"","lock":{"id":"',
  '"data":{"mode":"normal","refreshed":true,"version":"refresh-only","json":{"key":"},"digest":"',
  '"data":{"kind":"plan-file","payload":{"key":"data":{"kind":"plan-json","payload":{"key":"',
  '],"fingerprint":""},"changes":{}}}","data":{"first":500,"count":500,"payload":{"key":"',
  '-0","recipe":[]},"mutates":false,"declaresRules":false,"nextCall":',
  '{"v":1,"format":2,"time":"2027-01-01T00:00:00.000Z","actor":"admin","runId":"","state":"',
].join('');

/** The stream's name holds the id of its run, or that of its state's key. */
const dictionaryOf = (stream: string): Buffer => Buffer.from(DICTIONARY + stream);

export function packEnvelope(stream: string, json: Buffer): string {
  return deflateRawSync(json, { dictionary: dictionaryOf(stream) }).toString('base64');
}

export function unpackEnvelope(stream: string, packed: string): Buffer {
  const options = { dictionary: dictionaryOf(stream), maxOutputLength: MAX_PACKED_BYTES, chunkSize: 2048 };
  return inflateRawSync(Buffer.from(packed, 'base64'), options);
}
