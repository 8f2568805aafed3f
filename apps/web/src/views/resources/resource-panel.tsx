import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { LedgerClient, ObjectIdentity, ResourceDetail } from '#client';
import { TaintAction } from '../../actions/taint-action.js';
import { UntaintAction } from '../../actions/untaint-action.js';
import { orNull } from '../../data/or-null.js';
import { useLedger } from '../../data/use-ledger.js';
import { linkTo } from '../../navigation/links.js';
import { Facts } from '../../ui/facts.js';
import { objectName, providerName } from '../../ui/format.js';
import { Loaded } from '../../ui/loaded.js';
import { Name } from '../../ui/name.js';
import { Notice } from '../../ui/notice.js';
import { ObjectLink } from '../../ui/object-link.js';
import { Marks } from '../findings/marks.js';
import { useMarks } from '../findings/use-marks.js';
import { isDataSource } from '../graph/address-steps.js';
import { Attributes } from './attributes.js';
import { ChangeHistory } from './change-history.js';
import { HiddenValues } from './hidden-values.js';
import { ResourceFindings } from './resource-findings.js';
import { useStory } from './use-story.js';

interface Props {
  state: string;
  version: number;
  isLatest: boolean;
  object: ObjectIdentity;
}

/** Null when that version has no such object. */
async function loadDetail(
  client: LedgerClient,
  { state, version, object }: Props,
): Promise<ResourceDetail | null> {
  const found = await orNull(
    client.resources.show(state, { address: object.address, at: String(version) }).all(),
  );
  return found?.find((candidate) => objectName(candidate) === objectName(object)) ?? null;
}

export function ResourcePanel(props: Props): ReactNode {
  const { state, version, isLatest, object } = props;
  const { address, deposed } = object;
  const name = objectName(object);
  const marksOf = useMarks(state, isLatest);
  const detail = useLedger([state, 'object', name, version], (client) => loadDetail(client, props), {
    smooth: true,
  });
  const story = useStory(state, object, version);
  const today = story.data?.address;
  const found = detail.data;
  const isEditable = isLatest && found?.provider && deposed === undefined && !isDataSource(address);
  const Edit = found?.tainted ? UntaintAction : TaintAction;

  return (
    <>
      <div className="bar">
        <h2>
          <Name>{name}</Name>
        </h2>
        {found && <Marks marks={marksOf(found)} />}
        <span className="push" />
        {found?.provider && (
          <Link
            className="button"
            href={linkTo('graph', { state, at: isLatest ? undefined : version, node: name })}
          >
            <Workflow /> Show in graph
          </Link>
        )}
        {isEditable && <Edit state={state} address={address} />}
      </div>
      <div className="scroll padded stack" role="group" aria-label="Resource" tabIndex={0}>
        {today !== undefined && today !== address && (
          <Notice>
            This object has moved to <ObjectLink state={state} object={{ address: today }} />.
          </Notice>
        )}
        <Loaded query={detail}>
          {(shown) =>
            shown ? (
              <>
                <Facts
                  facts={{
                    Provider: providerName(shown.provider),
                    'Depends on': shown.dependencies.length > 0 && (
                      <code>{shown.dependencies.join(', ')}</code>
                    ),
                    Lifecycle: shown.createBeforeDestroy && 'create before destroy',
                  }}
                />
                <Attributes state={state} object={shown} blame={story.data?.blame ?? []} />
                {deposed === undefined && (
                  <HiddenValues state={state} address={shown.address} version={shown.version} />
                )}
              </>
            ) : (
              <Notice>
                Version {version} has no such object. Move the slider to a time when it was there.
              </Notice>
            )
          }
        </Loaded>
        {today !== undefined && <ResourceFindings state={state} address={today} />}
        <Loaded query={story}>{({ blame }) => <ChangeHistory state={state} blame={blame} />}</Loaded>
      </div>
    </>
  );
}
