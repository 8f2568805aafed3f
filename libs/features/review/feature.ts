import { handleCommand, handleQuery, pageOfList, type CommandContext, type Feature } from '#bus';
import { protectionOperations, reviewOperations, type Review } from '#contract';
import { findRecordedRun, OF_RUN } from '#features/runs';
import { clearApply } from './clearing/clear-apply.js';
import { protectionsFormat } from './domain/protections.js';
import { loadProtections, protect, protectionsOf, unprotect } from './protections.js';
import { giveVerdict, showReview } from './reviews.js';
import { earlierCommits, undoneRuns } from './undoing.js';

function reviewing(
  approves: boolean,
): (context: CommandContext<object>, input: { id: string; reason?: string }) => Promise<Review> {
  return async ({ ledger, caller, read }, { id, reason }) => {
    const reader = await read(OF_RUN);
    const run = await findRecordedRun(reader, id);
    return showReview(reader, await giveVerdict(ledger, caller, run, { approves, reason }));
  };
}

/** Approvals of plans, and the protections that demand them. What those forbid is in guards.ts. */
export const reviewFeature: Feature = {
  formats: [protectionsFormat],
  handlers: [
    handleQuery(
      reviewOperations.getReview,
      async (reader, { id }) => showReview(reader, await findRecordedRun(reader, id)),
      OF_RUN,
    ),
    handleCommand(reviewOperations.approveRun, reviewing(true)),
    handleCommand(reviewOperations.rejectRun, reviewing(false)),
    handleCommand(reviewOperations.clearApply, clearApply),
    handleQuery(
      reviewOperations.listEarlierCommits,
      async (reader, query) => pageOfList(await earlierCommits(reader, query.id), query),
      OF_RUN,
    ),
    handleQuery(
      reviewOperations.listUndone,
      async (reader, query) => pageOfList(await undoneRuns(reader, query.id, query.commit), query),
      OF_RUN,
    ),
    handleCommand(protectionOperations.protect, ({ ledger, caller }, given) =>
      protect(ledger, caller, given),
    ),
    handleCommand(protectionOperations.unprotect, ({ ledger, caller }, { scope }) =>
      unprotect(ledger, caller, scope),
    ),
    handleQuery(
      protectionOperations.listProtections,
      async (reader, paging) => pageOfList(await reader.inspect(loadProtections), paging),
      { fromStreams: true },
    ),
    handleQuery(
      protectionOperations.listProtectionsOfState,
      async (reader, paging) =>
        pageOfList(await reader.inspect((ledger) => protectionsOf(ledger, reader.state)), paging),
      { fromStreams: true },
    ),
  ],
};
