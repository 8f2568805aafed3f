import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Impact, ImpactedObject, ImpactEffect } from '#client';
import { runLink } from '../../navigation/links.js';
import { Badge, type Tone } from '../../ui/badge.js';
import { objectName } from '../../ui/format.js';
import { Name } from '../../ui/name.js';
import { ShortList } from '../../ui/short-list.js';

const EFFECTS: Readonly<Record<ImpactEffect, readonly [string, Tone]>> = {
  replace: ['replaced', 'bad'],
  destroy: ['destroyed', 'bad'],
  update: ['updated', 'warn'],
  read: ['read again', 'plain'],
  none: ['unchanged', 'plain'],
  unknown: ['may change', 'plain'],
};

function orderOf({ destroyStep, createStep, createBeforeDestroy, effect }: ImpactedObject): string {
  const destroy = destroyStep && `destroy #${destroyStep}`;
  const create = createStep && `${effect === 'read' ? 'read' : 'create'} #${createStep}`;
  return (createBeforeDestroy ? [create, destroy] : [destroy, create]).filter(Boolean).join(', ');
}

interface Props {
  state: string;
  impact: Impact;
  /** Where an object's name leads, if anywhere. */
  linkOf?: (node: string) => string;
}

export function ImpactList({ state, impact, linkOf }: Props): ReactNode {
  return (
    <>
      <ShortList items={impact.objects}>
        {(object) => (
          <>
            {linkOf ? (
              <Link className="link" href={linkOf(objectName(object))}>
                <Name>{objectName(object)}</Name>
              </Link>
            ) : (
              <Name>{objectName(object)}</Name>
            )}
            <div className="flow muted">
              <Badge tone={EFFECTS[object.effect][1]}>{EFFECTS[object.effect][0]}</Badge>
              {orderOf(object)}
              {object.shownBy && (
                <Link className="link" href={runLink(state, object.shownBy)}>
                  as planned
                </Link>
              )}
            </div>
          </>
        )}
      </ShortList>
      {impact.objects.some(({ effect }) => effect === 'unknown') && (
        <p className="muted">
          Only a plan can tell whether a dependant is replaced, updated or left alone. The numbers give the
          order, were all replaced.
        </p>
      )}
    </>
  );
}
