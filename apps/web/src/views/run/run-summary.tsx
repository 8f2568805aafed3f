import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { partialRefreshInWords, type RunDetail } from '#client';
import { linkTo, runLink, versionLink } from '../../navigation/links.js';
import { Facts } from '../../ui/facts.js';
import { formatDuration, formatTime, inWords, shortId, sourceName } from '../../ui/format.js';
import { Notice } from '../../ui/notice.js';
import { Section } from '../../ui/section.js';
import { ShortList } from '../../ui/short-list.js';
import { Diagnostics } from './diagnostics.js';
import { RunAdvice } from './run-advice.js';
import { RunChecks } from './run-checks.js';
import { RunRecoveries } from './run-recoveries.js';
import { RunReview } from './run-review.js';

const UNCHECKED = {
  changes: ', not checked for uncommitted changes',
  commit: ', as the CI job says, unchecked',
};

function checkoutInWords({ commit, branch, unchecked, dirty }: NonNullable<RunDetail['git']>): string {
  const caveat = unchecked ? UNCHECKED[unchecked] : dirty ? ', with uncommitted changes' : '';
  return `${shortId(commit)}${branch ? ` on ${branch}` : ''}${caveat}`;
}

function factsOf(run: RunDetail): Record<string, ReactNode> {
  const { state, id, engine, git, appliedFrom, ciUrl, approval, approver, resumes, durationMs, startedAt } =
    run;
  const job = run.jobs.at(-1);
  const link = (href: string, text: string): ReactNode => (
    <Link key={href} className="link" href={href}>
      {text}
    </Link>
  );
  return {
    Started: formatTime(startedAt),
    Took: durationMs !== undefined && formatDuration(durationMs),
    Plan: run.effects?.text,
    Planned: run.plan && (run.planner ?? 'outside the ledger'),
    Approved: run.approvedIn ? (
      <>
        {run.approvers?.join(', ')}, in{' '}
        {link(runLink(state, run.approvedIn), `run ${shortId(run.approvedIn)}`)}
      </>
    ) : (
      approval &&
      (approver ? `${approver} (${run.overridden ? 'override' : inWords(approval.how)})` : 'not asked for')
    ),
    Applied: run.applier,
    Resumes: resumes && link(runLink(state, resumes), shortId(resumes)),
    Wrote: run.versions.length > 0 && (
      <span className="flow">
        {run.versions.map((version) => link(versionLink(state, version), `v${version}`))}
      </span>
    ),
    Commit: git ? checkoutInWords(git) : appliedFrom && 'not known for this plan',
    'Applied from': appliedFrom && checkoutInWords(appliedFrom),
    // Whoever starts a run chooses this text, so only a web address becomes a link.
    'CI job': ciUrl?.match(/^https?:\/\//) && (
      <a className="link" href={ciUrl} rel="noreferrer" target="_blank">
        {ciUrl}
      </a>
    ),
    Location: job?.mirror && <code className="wrap">{job.mirror.location}</code>,
    Unit: job?.terragrunt?.unit && <code className="wrap">{job.terragrunt.unit}</code>,
    Engine: engine && `${engine.name ?? ''} ${engine.version}`,
    Providers: job?.providers.map(({ source, version }) => `${sourceName(source)} ${version}`).join(', '),
    Arguments: job?.args.length ? <code>{job.args.join(' ')}</code> : undefined,
    'Exit code': run.exitCode,
    Events: link(linkTo('audit', { state, run: id }), 'in the audit log'),
  };
}

export function RunSummary({ run }: { run: RunDetail }): ReactNode {
  const errorsFirst = run.diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <div className="run-summary scroll padded stack" role="group" aria-label="Summary" tabIndex={0}>
      {(run.status === 'recovered' || run.status === 'dismissed') && <RunRecoveries run={run} />}
      <RunAdvice run={run} />
      {run.plan?.partial && <Notice>{partialRefreshInWords(run.plan.partial)}</Notice>}
      {run.effects?.plan === 'complete' && <RunReview run={run} />}
      <Diagnostics diagnostics={errorsFirst} run={run} />
      {run.effects?.plan === 'complete' && <RunChecks run={run} />}
      {run.cycles.map((members, index) => (
        <Section key={index} title={`Cycle ${index + 1}`} count={members.length}>
          <ShortList items={members}>{(member) => <code className="wrap">{member}</code>}</ShortList>
        </Section>
      ))}
      <Facts facts={factsOf(run)} />
    </div>
  );
}
