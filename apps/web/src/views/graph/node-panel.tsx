import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Impact, StateGraph } from '#client';
import { TaintAction } from '../../actions/taint-action.js';
import { UntaintAction } from '../../actions/untaint-action.js';
import { linkTo, objectLink } from '../../navigation/links.js';
import { useView } from '../../navigation/use-view.js';
import { providerName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Name } from '../../ui/name.js';
import { Section } from '../../ui/section.js';
import { ImpactList } from './impact-list.js';
import { NodeLinks } from './node-links.js';
import { ReaderList } from './reader-list.js';
import type { Branch } from './tree.js';
import { usersOf } from './use-impact.js';

interface Props {
  state: string;
  graph: StateGraph;
  branch: Branch;
  impact: UseQueryResult<Impact>;
  isLatest: boolean;
}

export function NodePanel({ state, graph, branch, impact, isLatest }: Props): ReactNode {
  const { address, deposed, tainted, provider } = (branch.children.length === 0 && branch.nodes[0]) || {};
  const { linkWith } = useView();
  const at = isLatest ? undefined : graph.version;
  const Edit = tainted ? UntaintAction : TaintAction;
  const members = branch.kind === 'provider' ? usersOf(graph, branch) : branch.children;
  return (
    <>
      <h2>
        <Name>{branch.kind === 'provider' ? `provider ${branch.label}` : branch.id}</Name>
      </h2>
      {provider && <p className="muted">Provider {providerName(provider)}</p>}
      {branch.kind === 'state' && branch.label !== state && (
        <Link className="button" href={linkTo('graph', { state: branch.label })}>
          Open its graph
        </Link>
      )}
      {address !== undefined && (
        <div className="flow">
          <Link className="button" href={objectLink(state, { address, deposed }, at)}>
            Attributes and history
          </Link>
          {isLatest && branch.kind === 'resource' && !deposed && <Edit state={state} address={address} />}
        </div>
      )}
      {branch.target !== undefined && (
        <Section title="If it is replaced" count={impact.data?.objects.length}>
          <Loaded query={impact}>
            {(loaded) => <ImpactList state={state} impact={loaded} linkOf={(node) => linkWith({ node })} />}
          </Loaded>
        </Section>
      )}
      {impact.data && <ReaderList impact={impact.data} linked />}
      {branch.target === undefined && members.length > 0 && (
        <Section title={branch.kind === 'provider' ? 'Manages' : 'Holds'} count={members.length}>
          <NodeLinks ids={members.map(({ id }) => id)} />
        </Section>
      )}
    </>
  );
}
